"""Guess what a command line that failed was meant to be."""

import difflib
import os
from itertools import takewhile
from pathlib import Path

from retro3d.app.video_mode import command_line
from retro3d.bundled import MAPS
from retro3d.errors import printable
from retro3d.scenes.registry import COMMANDS, OPENERS
from retro3d.scenes.viewer.options import PICTURE_SUFFIXES


def suggestion(words: list[str]) -> str:
    """Return a line to add to the command's error message, or nothing."""
    start = ["retro3d"]
    if words[:1] == ["compare"]:
        start, words = [*start, "compare"], words[1:]
    command, rest = (words[0], words[1:]) if words and words[0] in COMMANDS else (None, words)
    name = next(iter(_until_option(rest)), "")

    def advice(goal: str, *meant: str) -> str:
        return f"\nTo {goal}, run: {printable(command_line([*start, *meant]))}"

    opener = _opener(command, Path(name).suffix.lower())
    if opener == "fly":
        return advice("fly over it", "fly", "--heightmap", name)
    if opener and opener != command:
        return advice("open it", opener, name)
    if command == "fly" and (place := _unquoted_place(rest)):
        return advice("fly there", "fly", "--place", place)
    if command and name and (match := _similar_name(command, name)):
        return f"\nDid you mean '{printable(match)}'?"
    return ""


def _until_option(words: list[str]) -> list[str]:
    return list(takewhile(lambda word: not word.startswith("-"), words))


def _opener(command: str | None, suffix: str) -> str | None:
    """Return the command that opens a file with this suffix, given the one that was typed."""
    if suffix == ".py":
        return "run"
    if suffix in PICTURE_SUFFIXES and command in (None, "view"):
        return "view"
    if suffix in OPENERS and suffix not in (".zip", ".gz"):  # An archive may hold anything.
        return OPENERS[suffix].name
    return command if suffix[1:2].isalpha() else None  # Coordinates have a dot too.


def _unquoted_place(words: list[str]) -> str:
    """Return the name of a place that lacks its `--place`, or the quotes around its words."""
    if "--place" not in words:
        return " ".join(_until_option(words))
    name = _until_option(words[words.index("--place") + 1 :])
    return " ".join(name) if len(name) > 1 else ""


def _similar_name(command: str, name: str) -> str | None:
    """Return the file that a missing name lacks the suffix of, or else a bundled map like it."""
    suffixes = COMMANDS[command].suffixes or (".py",)
    bundled = [path.stem for path in MAPS.iterdir() if path.suffix in suffixes]
    if name in bundled or os.path.lexists(name):
        return None
    completed = [name + suffix for suffix in suffixes if os.path.lexists(name + suffix)]
    return next(iter(completed or difflib.get_close_matches(name, bundled, 1)), None)
