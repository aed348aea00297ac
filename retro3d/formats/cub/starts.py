"""Choosing the character that the player starts on."""

from collections.abc import Collection

import numpy as np

from retro3d.formats.cub.hints import Hints
from retro3d.formats.cub.layout import Layout
from retro3d.formats.cub.pockets import outside
from retro3d.formats.cub.regions import beside

_USUAL_STARTS = "Pp@nswe^v<>"


def choose_start(layout: Layout, stated: Collection[str], hints: Hints) -> str:
    """One of N, S, W and E if it can be, or else another letter. N if there is none at all."""
    counts = layout.counts()

    def is_thing(char: str) -> bool:
        is_named = char in hints.named and hints.named[char].kind not in ("", "wall")
        return is_named and char not in hints.players

    # Where there are several, the player is the one that is there once; E may be an enemy.
    compass = [char for char in "NSWE" if char in counts]
    best = min(compass, key=lambda char: (is_thing(char), counts[char] > 1), default="")
    if best and counts[best] == 1 and not is_thing(best):
        return best

    at_edge = set(map(chr, np.unique(layout.chars[beside(outside(layout))])))
    others = [
        char
        for char in counts
        if (char.isalpha() or char in _USUAL_STARTS or char in hints.players)
        and char not in {*stated, *at_edge, *"NSWEDd"}
        and not is_thing(char)
    ]
    if best:
        others = [c for c in others if c in hints.players or (c == "P" and counts[c] == 1)]

    def unlikeness(char: str) -> tuple[bool, bool, bool, int]:
        return char not in hints.players, counts[char] > 1, char not in _USUAL_STARTS, counts[char]

    return min(others, key=unlikeness, default=best or "N")
