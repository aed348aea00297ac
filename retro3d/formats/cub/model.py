"""A .cub file as plain data, and the report on it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
