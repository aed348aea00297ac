"""A .cub file as plain data, and the report on it."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import printable, shorten
from retro3d.formats.cub.cells import MANDATORY_CELLS, Kind
from retro3d.formats.image import Picture
from retro3d.formats.source import Fault, format_fault

FACES = ("NO", "SO", "WE", "EA")
MAX_OF_ONE_FAULT = 50
FileVersion = tuple[str, int, int]  # the real path, the size and the time of the last change


class Tile(NamedTuple):
    """What one map character is. With no frames it takes the map's wall or floor."""

    kind: Kind
    frames: tuple[Picture, ...] = ()
    mark: str = ""  # the character to show, for a thing that has no picture


class CellLight(NamedTuple):
    """What each cell of one character gives off."""

    color: int
    radius: float  # cells
    flickers: bool = False


class Guess(NamedTuple):
    """What a character is taken for, where the map does not state it."""

    kind: str
    reason: str
    picture: str = ""


class CellChoice(NamedTuple):
    """What the player says that a character is. With no picture it keeps the one that it had."""

    kind: str
    picture: str = ""
    frames: int = 1


@dataclass(frozen=True)
class Plan:
    """All that a file says, with its textures only named. A recording holds this."""

    grid: NDArray[np.uint8]  # (rows, columns) of indices into `kinds`
    kinds: dict[str, Kind]  # of each character in use, the blank first
    start: tuple[float, float, float]
    #: A path and a number of frames, for a character or for a subject such as "north texture".
    textures: dict[str, tuple[str, int]]
    colors: dict[str, int]
    window_size: tuple[int, int] | None
    lights: dict[str, CellLight] = field(default_factory=dict)  # by character in use
    #: The characters whose meaning the map does not state, with the blank if it stands for floor
    #: inside the walls. None if the map was read as `check` reads it.
    guessed: str | None = None
    other_start: str = ""  # the character that the player starts on, unless it is N, S, E or W


@dataclass(frozen=True)
class CubMap:
    grid: NDArray[np.uint8]  # (rows, columns) of indices into `tiles`; tile 0 is the outside
    tiles: tuple[Tile, ...]
    start: tuple[float, float, float]  # x, y, angle
    faces: tuple[Picture, ...]  # in the order of FACES
    floor: int | Picture
    ceiling: int | Picture
    plan: Plan
    has_sky: bool = False  # the ceiling is a panorama
    window_size: tuple[int, int] | None = None
    files: dict[FileVersion, Picture] = field(default_factory=dict)  # every texture that it names
    guesses: dict[str, Guess] = field(default_factory=dict)
    choices: dict[str, CellChoice] = field(default_factory=dict)  # these overrule the guesses
    brief: str = ""  # all that was assumed, in one short line

    @property
    def ambient(self) -> int | None:
        """The color of the light that is everywhere, if the map gives one."""
        return self.plan.colors.get("ambient color")

    @property
    def lights(self) -> dict[str, CellLight]:
        return self.plan.lights

    @property
    def legend(self) -> dict[str, str]:
        """The kind of each character in use, but for those that every map has."""
        return {
            char: "enemy" if kind.breed else kind.name.removeprefix("open ")
            for char, kind in self.plan.kinds.items()
            if MANDATORY_CELLS.get(char) != kind
        }

    def places(self, char: str) -> NDArray[np.intp]:
        """The x and y of each cell that holds a character."""
        return np.argwhere(self.grid == list(self.plan.kinds).index(char))[:, ::-1]


@dataclass
class Report:
    """Everything that is wrong with one file."""

    path: str
    strict: bool = False
    lines: list[str] = field(default_factory=list)
    errors: list[Fault] = field(default_factory=list)
    warnings: list[Fault] = field(default_factory=list)
    _counts: Counter[tuple[str, bool]] = field(default_factory=Counter)

    def add(self, fault: Fault, warning: bool = False) -> None:
        warning = warning and not self.strict
        self._counts[fault.code, warning] += 1
        count = self._counts[fault.code, warning]
        if count == MAX_OF_ONE_FAULT + 1:
            fault = Fault(fault.code, fault.line, fault.column, "more faults of this kind follow")
        if count <= MAX_OF_ONE_FAULT + 1:
            (self.warnings if warning else self.errors).append(fault)

    def error(self, code: str, line: int, column: int, message: str) -> None:
        self.add(Fault(code, line, column, message))

    def warn(self, code: str, line: int, column: int, message: str) -> None:
        self.add(Fault(code, line, column, message), warning=True)

    def describe(self, faults: list[Fault]) -> list[str]:
        return [format_fault(self.path, self.lines, fault) for fault in faults]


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
