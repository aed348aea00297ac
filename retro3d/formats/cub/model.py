"""The data that a .cub file is read into, and the reports of its problems and our assumptions."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import printable, shorten
from retro3d.formats.cub.cells import DOOR, MANDATORY_CELLS, OPEN_DOOR, Kind
from retro3d.formats.image import Picture
from retro3d.formats.source import Diagnostic

FACES = ("NO", "SO", "WE", "EA")
MAX_PROBLEMS_PER_CODE = 50
Frames = tuple[Picture, ...]  # of an animation; a still image has one
FileVersion = tuple[str, int, int]  # the real path, the size and the time of the last change
_MAX_ITEMS, _LONGEST_ITEM, _LINE_WIDTH = 6, 110, 150


class Tile(NamedTuple):
    """A Tile is a character's kind and images. With no frames it uses the map's wall or floor."""

    kind: Kind
    frames: Frames = ()
    mark: str = ""  # the character to show, for a sprite that has no image


class CellLight(NamedTuple):
    """A CellLight is the light that every cell of one character gives off."""

    color: int
    radius: float  # cells
    flickers: bool = False


class Guess(NamedTuple):
    """A Guess is the kind that we infer for a character whose meaning the map does not state."""

    kind: str
    reason: str
    image: str = ""


class CellChoice(NamedTuple):
    """A CellChoice is the player's meaning for a character, and optionally an image's path."""

    kind: str
    image: str = ""
    frames: int = 1


@dataclass(frozen=True)
class Plan:
    """A Plan is a parsed map whose textures are named but not loaded. Recordings store it."""

    grid: NDArray[np.uint8]  # (rows, columns) of indices into `kinds`
    kinds: dict[str, Kind]  # of each character in use, the blank first
    start: tuple[float, float, float]
    #: A path and a number of frames, for a character or for a slot such as "north texture".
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
    """A CubMap is a map with its textures loaded, ready to be played."""

    grid: NDArray[np.uint8]  # (rows, columns) of indices into `tiles`; tile 0 is the outside
    tiles: tuple[Tile, ...]
    start: tuple[float, float, float]  # x, y, angle
    faces: tuple[Picture, ...]  # in the order of FACES
    floor: int | Picture
    ceiling: int | Picture
    plan: Plan
    has_sky: bool = False  # the ceiling is a panorama
    window_size: tuple[int, int] | None = None
    files: dict[FileVersion, Picture] = field(default_factory=dict)  # every file that it loaded
    guesses: dict[str, Guess] = field(default_factory=dict)
    choices: dict[str, CellChoice] = field(default_factory=dict)  # these overrule the guesses
    summary: str = ""  # a one-line summary of what was assumed

    @property
    def ambient(self) -> int | None:
        """The color of the ambient light, if the map gives one."""
        return self.plan.colors.get("ambient color")

    @property
    def lights(self) -> dict[str, CellLight]:
        return self.plan.lights

    @property
    def legend(self) -> dict[str, str]:
        """The kind of each character in use, apart from those that every map has."""
        return {
            char: "enemy" if kind.enemy_type else (DOOR if kind == OPEN_DOOR else kind).name
            for char, kind in self.plan.kinds.items()
            if MANDATORY_CELLS.get(char) != kind
        }

    def positions(self, char: str) -> NDArray[np.intp]:
        """Return the x and y of each cell that holds a character."""
        return np.argwhere(self.grid == list(self.plan.kinds).index(char))[:, ::-1]


@dataclass
class Report:
    """A Report collects the errors and warnings about one file."""

    path: str
    strict: bool = False
    lines: list[str] = field(default_factory=list)
    errors: list[Diagnostic] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)
    _counts: Counter[tuple[str, bool]] = field(default_factory=Counter)

    def add(self, problem: Diagnostic, warning: bool = False) -> None:
        """Record a problem, unless there are too many like it. Strict mode has no warnings."""
        warning = warning and not self.strict
        self._counts[problem.code, warning] += 1
        count = self._counts[problem.code, warning]
        if count == MAX_PROBLEMS_PER_CODE + 1:
            problem = replace(problem, message="more problems like this follow", drawing="")
        if count <= MAX_PROBLEMS_PER_CODE + 1:
            (self.warnings if warning else self.errors).append(problem)

    def error(self, code: str, line: int, column: int, message: str) -> None:
        self.add(Diagnostic(code, line, column, message))

    def warn(self, code: str, line: int, column: int, message: str) -> None:
        self.add(Diagnostic(code, line, column, message), warning=True)

    def describe(self, problems: list[Diagnostic]) -> list[str]:
        return [problem.format(self.path, self.lines) for problem in problems]


class Topic(Enum):
    """A Topic groups assumptions. It has a heading for the terminal, and a form for the window."""

    MAP = "in the map", "map repaired"
    UNKNOWN = "{count} unknown element{s} skipped", "{count} line{s} skipped"
    INVALID = "{count} invalid line{s} skipped", "{count} invalid line{s}"
    READ = "read loosely", "elements read loosely"
    DEFAULT = "defaults for what is missing", "{count} default{s} used"
    FOUND = "found under another name", "{count} texture{s} found elsewhere"
    SHEET = "cut into frames", "{count} sheet{s} cut"
    STAND_IN = "stand-ins for missing or unusable textures", "{count} texture{s} missing"

    def __init__(self, heading: str, summary: str) -> None:
        self.heading, self.summary = heading, summary


class Assumptions:
    """Assumptions collects what the lenient reader assumed, and sums it up in a few lines."""

    def __init__(self) -> None:
        self._items: dict[Topic, dict[str, None]] = {topic: {} for topic in Topic}
        self.guesses: Mapping[str, Guess] = {}
        self.legend_file = ""
        self.outside: Sequence[str] = ()  # the images from outside the map's project

    def add(self, topic: Topic, item: str) -> None:
        self._items[topic][shorten(item, _LONGEST_ITEM)] = None

    def warnings(self, path: str) -> list[str]:
        """Return one warning with a line for each topic, or none if nothing was assumed."""
        lines = [_topic_line(topic, list(items)) for topic, items in self._items.items() if items]
        if self.legend_file:
            lines.insert(0, f"characters as {self.legend_file} says")
        if self.guesses:
            lines.insert(0, f"guessed {self._guessed()}; L in the window or --cell changes that")
        if self.outside:
            lines.append(name_outside(self.outside))
        if not lines:
            return []
        head = f"{path}: played with these assumptions"
        return ["\n  ".join(map(printable, [head, *lines]))]

    def summary(self) -> str:
        """Return a summary that is short enough for the window."""
        parts = [_counted(t.summary, len(items)) for t, items in self._items.items() if items]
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


def name_outside(images: Sequence[str]) -> str:
    """Name every image, since any may be private and could end up in a screenshot."""
    return f"pictures from outside the map's project: {', '.join(images)}"


def _counted(text: str, count: int) -> str:
    return text.format(count=count, s="s" * (count > 1))


def _topic_line(topic: Topic, items: list[str]) -> str:
    shown = items[:_MAX_ITEMS]
    while len(shown) > 1 and sum(map(len, shown)) > _LINE_WIDTH:
        shown.pop()
    more = f" and {len(items) - len(shown)} more" if len(items) > len(shown) else ""
    joint = "; " if any(" " in item for item in shown) else ", "
    return f"{_counted(topic.heading, len(items))}: {joint.join(shown)}{more}"
