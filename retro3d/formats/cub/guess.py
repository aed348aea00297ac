"""Heuristics that guess the start, and whether a custom character is a wall, door or sprite."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from retro3d.formats.cub import cells
from retro3d.formats.cub.hints import Hint, Hints
from retro3d.formats.cub.layout import Layout, Mask, beside, char_stats, label_regions, outside
from retro3d.formats.cub.model import Guess

_DOORS_BESIDE_D = "dOo"  # beside D, these are the door's other states
_COMMON_DOORS = _DOORS_BESIDE_D + "2Cc|-"
_COMMON_COINS = "Cc$*"  # coins lie in lines, as walls do
_COMMON_STARTS = "Pp@nswe^v<>"
_LIGHT = Guess("floor", "only a LIGHT line names it")
_MAX_FLOODED_CELLS = 2**26  # in all the flood fills that try one character at a time


def is_standard(char: str, guess: Guess) -> bool:
    """Return whether a guess is what the format says anyway, and so needs no warning."""
    return (char in "Dd" and guess.kind == "door") or guess == _LIGHT


def mostly_between_posts(layout: Layout, char: str) -> bool:
    """Return whether most of a character's cells lie between two plain walls."""
    is_wall = np.isin(layout.chars, [ord("1"), ord(" ")])
    return char_stats(layout.chars, [char], is_wall, np.zeros_like(is_wall))[char].posts >= 0.7


def _corridor_fraction(is_wall: Mask) -> float:
    """Return the fraction of open cells that lie in a corridor one cell wide."""
    is_open = ~is_wall[1:-1, 1:-1]
    north, south = is_wall[:-2, 1:-1], is_wall[2:, 1:-1]
    west, east = is_wall[1:-1, :-2], is_wall[1:-1, 2:]
    is_narrow = is_open & (north == south) & (west == east) & (north != west)
    return np.count_nonzero(is_narrow) / (np.count_nonzero(is_open) or 1)


class Guesser:
    """A Guesser decides each of `chars`. The player stands on the first `start`."""

    def __init__(
        self,
        layout: Layout,
        known: Mapping[str, cells.Kind],
        chars: Sequence[str],
        start: str,
        hints: Hints,
    ) -> None:
        self._codes, self._known, self._chars, self._hints = layout.chars, known, chars, hints
        self._start = next(layout.positions(layout.chars == ord(start), 1))
        self._plain_floor = int(np.count_nonzero(layout.chars == ord("0")))
        self.guesses: dict[str, Guess] = {}
        self._beside_outside = beside(outside(layout))
        self._is_edge = self._beside_outside & self._mask_of(chars)
        if self._is_edge.any():
            self._is_edge &= self._reached()
        self._measure()

    def guess(self, lights: Collection[str], expects_door: bool) -> dict[str, Guess]:
        """Apply the rules of docs/reference/cub-format.md. Each decides some of the rest.

        `expects_door` says that the file names a door image.
        """
        for rule in (
            self.follow_hints,
            self.find_outer_walls,
            lambda: self.find_lights(lights),
            self.find_lines,
            lambda: self.find_doors(expects_door),
            self.find_other_walls,
        ):
            if self.undecided:
                rule()
        self.stop_leaks()
        sprite = Guess("sprite", "it stands on the floor")
        return {char: self.guesses.get(char, sprite) for char in self._chars}

    @property
    def undecided(self) -> list[str]:
        return [char for char in self._chars if char not in self.guesses]

    def _measure(self) -> None:
        self._stats = char_stats(self._codes, self._chars, self._walls(), self._is_edge)

    def _mask_of(self, chars: Iterable[str]) -> Mask:
        table = np.zeros(int(self._codes.max()) + 1, bool)
        table[[ord(char) for char in chars if ord(char) < len(table)]] = True
        return table[self._codes]

    def _guessed(self, kind: str) -> list[str]:
        return [char for char, guess in self.guesses.items() if guess.kind == kind]

    def _walls(self, more: Iterable[str] = ()) -> Mask:
        stated = [char for char, kind in self._known.items() if cells.is_sealed(kind)]
        return self._mask_of([*stated, *self._guessed("wall"), *more])

    def _reached(self, more_walls: Iterable[str] = ()) -> Mask:
        """Return the cells that the player can walk to, if `more_walls` are walls too."""
        areas = label_regions(~self._walls(more_walls))
        reached: Mask = areas == areas[self._start]
        return reached

    def follow_hints(self) -> None:
        for char, hint in self._hints.named.items():
            if not hint.kind or char not in self._chars:
                continue
            if hint.kind == "door" or not self._stats[char].edge:
                self.guesses[char] = Guess(hint.kind, f"the line {hint.word} says so")
        if "D" in self.undecided:
            others = (s.doorway >= 0.75 for char, s in self._stats.items() if char != "D")
            if self._stats["D"].in_gap or self._stats["D"].edge or not any(others):
                self.guesses["D"] = Guess("door", "that is the usual letter")

    def find_outer_walls(self) -> None:
        for char in self.undecided:
            stats = self._stats[char]
            is_spread = stats.cluster > 0.5 or char in "._"
            fills_rooms = is_spread and stats.cells > 4 * self._plain_floor
            if fills_rooms and stats.edge < 0.1 and not (char.isalpha() or char in _COMMON_COINS):
                self.guesses[char] = Guess("floor", "it fills the rooms")
            elif stats.edge and stats.posts < (0.6 if char in _COMMON_DOORS else 0.7):
                self.guesses[char] = Guess("wall", "the map needs it to close")

    def find_lights(self, lights: Collection[str]) -> None:
        for char in self.undecided:
            if char in lights and char not in cells.BONUS_CELLS and char not in self._hints.named:
                self.guesses[char] = _LIGHT

    def _runs_in_lines(self, char: str) -> bool:
        """Return whether a character forms walls, and not just rows of enemies or coins."""
        stats = self._stats[char]
        if char.isdigit():
            return stats.line >= 0.6
        is_sprite = char in _COMMON_COINS and stats.in_gap < 0.75
        if is_sprite or stats.cluster >= 0.3 or self._is_named(char):
            return False
        if self._guessed("wall"):
            return stats.line >= 0.6
        return stats.line >= 0.85 and stats.cells >= 3  # fewer just end a row of others

    def _is_named(self, char: str) -> bool:
        return self._hints.by_initial(char) is not None

    def find_lines(self) -> None:
        """Take lines for walls, unless they would shut the player out of much of the map."""
        lines = list(filter(self._runs_in_lines, self.undecided))
        if not lines:
            return
        lines.sort(key=lambda char: -self._stats[char].cells)
        is_floor = ~self._mask_of(self._chars)
        total = before = np.count_nonzero(self._reached() & is_floor)
        for number, char in enumerate(lines):
            stats, reachable = self._stats[char], before
            if number * self._codes.size < _MAX_FLOODED_CELLS:
                reachable = np.count_nonzero(self._reached(char) & is_floor)
            if reachable < before and stats.in_gap >= 0.75:
                self.guesses[char] = Guess("door", "it is the way through a wall")
            elif reachable > 0.6 * total and reachable > 1:
                self.guesses[char] = Guess("wall", "it runs in lines")
                before = reachable
            elif stats.cluster >= 0.5 and char.isdigit():
                self.guesses[char] = Guess("floor", "it fills the rooms")

    def find_doors(self, expects_door: bool) -> None:
        """Take characters between posts for doors, unless corridors make that a likely accident."""
        self._measure()
        corridors = _corridor_fraction(self._walls())
        for char in filter(self._is_between_posts, self.undecided):
            stats = self._stats[char]
            chance = corridors ** (stats.cells * stats.posts)
            if stats.doorway >= 0.4 or chance < 0.1 or char in _DOORS_BESIDE_D:
                self._take_as_door(char)
        if not self._has_door():
            for char in filter(self._is_between_posts, self.undecided):
                if not self._is_named(char):
                    self._take_as_door(char)
        if expects_door and not self._has_door():
            posts = {c: self._stats[c].in_gap for c in self.undecided if not self._is_named(c)}
            if max(posts.values(), default=0) >= 0.3:
                self._take_as_door(max(posts, key=posts.__getitem__))

    def _has_door(self) -> bool:
        stated = (kind.shape == cells.Shape.PANEL for kind in self._known.values())
        return any(stated) or bool(self._guessed("door"))

    def _is_between_posts(self, char: str) -> bool:
        common = _DOORS_BESIDE_D if "D" in self._guessed("door") else _COMMON_DOORS
        return self._stats[char].posts >= (0.5 if char in common else 0.7)

    def _take_as_door(self, char: str) -> None:
        self.guesses[char] = Guess("open door" if char in "Oo" else "door", "it sits between posts")

    def find_other_walls(self) -> None:
        digits_are_walls = sum(char.isdigit() for char in self._guessed("wall")) >= 2
        for char in self.undecided:
            stats = self._stats[char]
            if stats.cells >= 3 and stats.inlaid >= 0.4 and stats.inlaid + stats.doorway >= 0.9:
                self.guesses[char] = Guess("wall", "it is set into walls")
            elif char.isdigit() and digits_are_walls and not stats.posts:
                self.guesses[char] = Guess("wall", "other digits are walls")

    def stop_leaks(self) -> None:
        """Make walls of the characters that stand between the player and an unclosed area."""
        is_floor = ~self._walls(self._chars) | self._mask_of(self._guessed("floor"))
        leaks = is_floor & self._beside_outside
        if not leaks.any() or not (leaks := leaks & self._reached()).any():
            return
        areas = label_regions(is_floor)
        if areas[self._start] not in areas[leaks]:
            doors = set("Dd2").intersection(self._guessed("door"))  # a door closes nothing
            touching = np.unique(self._codes[beside(np.isin(areas, areas[leaks]))])
            for char in set(map(chr, touching)).intersection(self._chars).difference(doors):
                self.guesses[char] = Guess("wall", "the map needs it to close")


def assign_images(guesses: dict[str, Guess], hints: Hints) -> dict[str, Guess]:
    """Give the guesses images: by name, then by initial, then by elimination."""

    def take(char: str, hint: Hint) -> None:
        guess = guesses[char]._replace(image=hints.use(hint).image)
        if hint.kind == "enemy" and guess.kind == "sprite":
            guess = Guess("enemy", f"the line {hint.word} says so", hint.image)
        guesses[char] = guess

    def lacking(*kinds: str) -> list[str]:
        return [c for c, guess in guesses.items() if guess.kind in kinds and not guess.image]

    for char, hint in hints.named.items():
        if char in guesses:
            take(char, hint)
    for char in lacking("sprite", "enemy"):
        if match := hints.by_initial(char):
            take(char, match)
    for char, hint in zip(lacking("enemy"), hints.of_kind("enemy")[:1], strict=False):
        take(char, hint)
    has_enemy = any(guess.kind == "enemy" for guess in guesses.values())
    spare = [*hints.of_kind("enemy")[: not has_enemy], *hints.of_kind("sprite")]
    if len(lacking("sprite")) == len(spare) == 1:
        take(lacking("sprite")[0], spare[0])
    for char in lacking("sprite"):
        if match := hints.by_unknown_word(char):
            take(char, match)
    return guesses


def choose_start(layout: Layout, stated: Collection[str], hints: Hints) -> str:
    """Return the start character: N, S, W or E if possible, or else another. The fallback is N."""
    counts = layout.counts()

    def is_sprite(char: str) -> bool:
        is_named = char in hints.named and hints.named[char].kind not in ("", "wall")
        return is_named and char not in hints.players

    # Where there are several, the player is the one that occurs once, since E may be an enemy.
    compass = [char for char in "NSWE" if char in counts]
    best = min(compass, key=lambda char: (is_sprite(char), counts[char] > 1), default="")
    if best and counts[best] == 1 and not is_sprite(best):
        return best

    at_edge = set(map(chr, np.unique(layout.chars[beside(outside(layout))])))
    others = [
        char
        for char in counts
        if (char.isalpha() or char in _COMMON_STARTS or char in hints.players)
        and char not in {*stated, *at_edge, *"NSWEDd"}
        and not is_sprite(char)
    ]
    if best:
        others = [c for c in others if c in hints.players or (c == "P" and counts[c] == 1)]

    def rank(char: str) -> tuple[bool, bool, bool, int]:
        return char not in hints.players, counts[char] > 1, char not in _COMMON_STARTS, counts[char]

    return min(others, key=rank, default=best or "N")
