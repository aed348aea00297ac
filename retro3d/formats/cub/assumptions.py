"""What `play` assumed about a file, in a few lines however much that is."""

import os
from collections.abc import Mapping, Sequence
from enum import Enum

from retro3d.errors import printable, shorten
from retro3d.formats.cub.model import Guess

_MAX_ITEMS, _LONGEST_ITEM, _LINE_WIDTH = 6, 110, 150


class Topic(Enum):
    """How its line starts in the terminal, and all that the window says of it."""

    MAP = "in the map", "map mended"
    UNKNOWN = "{count} unknown element{s} skipped", "{count} line{s} skipped"
    FAULTY = "{count} faulty line{s} skipped", "{count} faulty line{s}"
    READ = "read loosely", "elements read loosely"
    DEFAULT = "defaults for what is missing", "{count} default{s} used"
    FOUND = "found under another name", "{count} texture{s} found elsewhere"
    SHEET = "cut into frames", "{count} sheet{s} cut"
    STAND_IN = "stand-ins for missing or unusable textures", "{count} texture{s} missing"

    def __init__(self, start: str, brief: str) -> None:
        self.start, self.brief = start, brief


class Assumptions:
    def __init__(self) -> None:
        self._items: dict[Topic, dict[str, None]] = {topic: {} for topic in Topic}
        self.guesses: Mapping[str, Guess] = {}
        self.legend_file = ""
        self.outside: Sequence[str] = ()  # the pictures from outside the map's project

    def add(self, topic: Topic, item: str) -> None:
        self._items[topic][shorten(item, _LONGEST_ITEM)] = None

    def warnings(self, path: str) -> list[str]:
        """One message with a line for each topic, or none."""
        lines = [_line(topic, list(items)) for topic, items in self._items.items() if items]
        if self.legend_file:
            lines.insert(0, f"characters as {self.legend_file} says")
        if self.guesses:
            lines.insert(0, f"guessed {self._guessed()}; L in the window or --cell changes that")
        if self.outside:
            lines.append(_name_outside(self.outside))
        if not lines:
            return []
        head = f"{path}: played with these assumptions"
        return ["\n  ".join(map(printable, [head, *lines]))]

    def brief(self) -> str:
        """For the window."""
        parts = [_counted(t.brief, len(items)) for t, items in self._items.items() if items]
        sentences = [f"{', '.join(parts).capitalize()}."] if parts else []
        if self.guesses:
            sentences.insert(0, f"Guessed {shorten(' '.join(self.guesses), 30)} (L: legend).")
        if self.outside:
            names = shorten(", ".join(map(os.path.basename, self.outside)), 60)
            sentences.insert(0, printable(f"From outside the project: {names}."))
        return " ".join(sentences)

    def _guessed(self) -> str:
        by_kind: dict[str, list[str]] = {}
        for char, guess in self.guesses.items():
            by_kind.setdefault(guess.kind, []).append(f"'{char}'")
        return ", ".join(f"{' '.join(chars)} as {kind}" for kind, chars in by_kind.items())


def outside_warnings(path: str, pictures: Sequence[str]) -> list[str]:
    """For a map about which nothing else is assumed."""
    return [printable(f"{path}: {_name_outside(pictures)}")] if pictures else []


def _name_outside(pictures: Sequence[str]) -> str:
    """None is left out, since any may be private and end up in a saved picture."""
    return f"pictures from outside the map's project: {', '.join(pictures)}"


def _counted(text: str, count: int) -> str:
    return text.format(count=count, s="s" * (count > 1))


def _line(topic: Topic, items: list[str]) -> str:
    shown = items[:_MAX_ITEMS]
    while len(shown) > 1 and sum(map(len, shown)) > _LINE_WIDTH:
        shown.pop()
    more = f" and {len(items) - len(shown)} more" if len(items) > len(shown) else ""
    joint = "; " if any(" " in item for item in shown) else ", "
    return f"{_counted(topic.start, len(items))}: {joint.join(shown)}{more}"
