"""Sprite sheets: pictures that hold several frames, in a row, a column or a grid."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import printable, shorten
from retro3d.formats.cub.elements import IMAGE_NAME, MAX_FRAMES, Value, image_names
from retro3d.formats.cub.model import Assumptions, CubMap, Plan, Report, Topic, outside_warnings
from retro3d.formats.cub.project import project_pictures
from retro3d.formats.cub.textures import TextureFinder, drawn_texels, dress, pictures_from_outside
from retro3d.formats.image import Picture

_MAX_ACROSS = 32
_SMALLEST_FRAME = 8  # pixels on a side, where no line states the frames
_SMALLEST_STATED_SIZE = 16  # smaller numbers count frames
_MAX_STRETCH = 4  # a frame's longer side over its shorter one
_MAX_COVER = 0.85  # of a sheet, by its figures
_MIN_OVERLAP = 0.4  # between the figures of two frames


class Grid(NamedTuple):
    columns: int
    rows: int


WHOLE = Grid(1, 1)


def stated_grid(sheet: Picture, numbers: Sequence[int]) -> Grid:
    """Of the things that the numbers after a path may mean, the one with the squarest frames.

    They may be columns and rows in either order, a frame's size, or a count and then a speed.
    """
    height, width = sheet.shape
    first, second = max(numbers[0], 1), max(numbers[1], 1) if numbers[1:] else 1
    grids = [Grid(first, second), Grid(second, first), Grid(first, 1), Grid(1, first)]
    if len(numbers) == 1:
        grids.append(WHOLE)  # a lone number may as well be a scale
    elif min(first, second) >= _SMALLEST_STATED_SIZE and width % first == height % second == 0:
        grids.insert(0, Grid(width // first, height // second))
    fitting = [
        grid
        for grid in grids
        if grid.columns <= min(width, MAX_FRAMES) and grid.rows <= min(height, MAX_FRAMES)
        if _stretch(sheet, grid) <= _MAX_STRETCH
    ]
    return min(fitting, key=lambda grid: _stretch(sheet, grid), default=WHOLE)


def evident_grid(sheet: Picture, is_billboard: bool) -> Grid:
    """Similar figures at even steps with gaps between them, or else a long strip of squares."""
    height, width = sheet.shape
    if is_billboard and (is_figure := _figure(sheet)).mean() <= _MAX_COVER:
        rows = _count_frames(is_figure.T)
        grid = Grid(_count_frames(is_figure[: height // rows]), rows)
        if grid != WHOLE and _stretch(sheet, grid) <= _MAX_STRETCH:
            return grid
    # A lamp post is tall too, so a billboard's column of frames needs gaps.
    grid = Grid(width // height, 1) if width > height else Grid(1, height // width)
    is_strip = 3 <= max(grid) <= MAX_FRAMES and _stretch(sheet, grid) == 1
    is_strip &= min(width, height) >= _SMALLEST_FRAME and not (is_billboard and grid.rows > 1)
    return grid if is_strip else WHOLE


def cut(sheet: Picture, grid: Grid) -> tuple[Picture, ...]:
    """The frames of a single column, or else of the top row: other rows show other actions."""
    if grid == WHOLE:
        return (sheet,)
    height, width = sheet.shape[0] // grid.rows, sheet.shape[1] // grid.columns
    if grid.columns == 1:
        return tuple(np.vsplit(sheet[: height * grid.rows], grid.rows))
    return tuple(np.hsplit(sheet[:height, : width * grid.columns], grid.columns))


def _stretch(sheet: Picture, grid: Grid) -> float:
    width, height = sheet.shape[1] * grid.rows, sheet.shape[0] * grid.columns
    return float(max(width, height) / min(width, height))


def _figure(sheet: Picture) -> NDArray[np.bool_]:
    """The opaque pixels, or, if all are, those that differ from the corner."""
    is_opaque = sheet >= 2**31
    return np.not_equal(sheet, sheet[0, 0]) if is_opaque.all() else is_opaque


def _count_frames(is_figure: NDArray[np.bool_]) -> int:
    """The most frames side by side such that no cut goes through a figure, and all are alike."""
    width = is_figure.shape[1]
    is_filled = np.count_nonzero(is_figure, axis=0) > 0
    for count in range(min(_MAX_ACROSS, width // _SMALLEST_FRAME), 1, -1):
        cuts = np.arange(1, count) * width // count
        if (is_filled[cuts - 1] & is_filled[cuts]).any():
            continue
        first, *others = (is_figure[:, x : x + width // count] for x in (0, *cuts))
        overlaps = [_overlap(first, other) for other in others]
        if min(overlaps) > 0 and np.mean(overlaps) >= _MIN_OVERLAP:
            return count
    return 1


def _overlap(one: NDArray[np.bool_], other: NDArray[np.bool_]) -> float:
    return float(np.count_nonzero(one & other) / (np.count_nonzero(one | other) or 1))


_LONGEST_PATH = 1024
# As in `a.png 4`, `a.png 4x2` and `a.png frames=4`. Any further numbers are not about frames.
_FRAME_NUMBERS = re.compile(
    r"[\s,;:]+(?:frames?[\s=:]+)?(\d{1,4})(?:[\s,x]+(\d{1,4}))?(?:\s+[-\d.]+)*$", re.I | re.A
)


class LooseFinder(TextureFinder):
    """Only a limit is an error here. A texture that can't be had gives no frames, and a note."""

    def __init__(self, report: Report, other_levels: Sequence[CubMap], notes: Assumptions) -> None:
        super().__init__(report, other_levels)
        self._notes = notes
        self._listings: dict[Path, list[str]] = {}

    def frames(self, path: Value, count: int = 1, may_be_list: bool = True) -> tuple[Picture, ...]:
        """With `may_be_list`, each file that it names is a frame; otherwise the first counts."""
        name, numbers = split_numbers(path.text.replace("\\", "/"))
        files = self._files(name)
        if not files and name.strip():
            names = image_names(name) or name.split()[:1]
            files = [file for part in names[:MAX_FRAMES] for file in self._files(part)]
            if files and (not may_be_list or len(names) < len(name.split())):
                shown = files[0].name + " and others" * (may_be_list and len(files) > 1)
                self._notes.add(Topic.READ, f"'{shorten(name, 60)}' as {shown}")
        if not files:
            return self._fail("missing-texture", path, "")
        files = files[: MAX_FRAMES if may_be_list else 1]
        frames = tuple(frame for file in files for frame in self._frames_in(file, path, count))
        if numbers and len(frames) == 1 and (grid := stated_grid(frames[0], numbers)) != WHOLE:
            return self.cut(name, frames[0], grid)
        if numbers and numbers[0] > 1:
            self._notes.add(Topic.READ, f"'{shorten(path.text, 60)}' without its numbers")
        return frames

    def cut(self, name: str, sheet: Picture, grid: Grid) -> tuple[Picture, ...]:
        self._notes.add(Topic.SHEET, f"{shorten(name, 80)} as {grid.columns}x{grid.rows}")
        return cut(sheet, grid)

    def _fail(self, code: str, path: Value, cause: str) -> tuple[()]:
        if "the limit of" in cause:
            return super()._fail(code, path, cause)
        self._notes.add(Topic.STAND_IN, f"{path.text} {cause}".strip())
        return ()

    def _files(self, name: str) -> list[Path]:
        """One image, or those in a folder in the order of their numbers."""
        if exact := self._find(name):
            return [exact]
        parts = PurePosixPath(name).parts
        if len(name) > _LONGEST_PATH or name.strip("./ ") == "" or len(image_names(name)) > 1:
            return []
        found = next(filter(None, (self._follow(top, parts) for top in self._folders)), None)
        if found and os.path.isdir(found):  # noqa: PTH112
            names = filter(IMAGE_NAME.search, self._list(found))
            return [found / name for name in sorted(names, key=lambda name: (len(name), name))]
        if found := found or self._elsewhere(parts):
            shown = "/".join(found.parts[-min(len(parts), 3) :])
            self._notes.add(Topic.FOUND, f"{name} as {shown}")
        return [found] if found else []

    def _follow(self, folder: Path, parts: Sequence[str]) -> Path | None:
        """Go down a path in any letter case, to a file with any image's ending."""
        for number, part in enumerate(parts, 1):
            names = self._list(folder)
            matches = [part] if part in ("..", "/") or part in names else []
            matches += [name for name in names if name.lower() == part.lower()]
            if number == len(parts):
                matches += [n for n in names if IMAGE_NAME.search(n) and _stem(n) == _stem(part)]
            if not matches:
                return None
            folder /= matches[0]
        return folder

    def _elsewhere(self, parts: Sequence[str]) -> Path | None:
        """The project's picture of that name whose folders agree best."""
        wanted = [part.lower() for part in reversed(parts[:-1])]

        def likeness(path: Path) -> tuple[int, bool]:
            folders = [part.lower() for part in reversed(path.parts[:-1])]
            return sum(map(str.__eq__, wanted, folders)), path.name == parts[-1]

        namesakes = [path for path in self._pictures if _stem(path.name) == _stem(parts[-1])]
        return max(namesakes, key=likeness, default=None)

    @cached_property
    def _pictures(self) -> list[Path]:
        return project_pictures(self._report.path)

    def _list(self, folder: Path) -> list[str]:
        if folder not in self._listings:
            try:
                self._listings[folder] = sorted(file.name for file in folder.iterdir())
            except (OSError, ValueError):
                self._listings[folder] = []
        return self._listings[folder]


def split_numbers(text: str) -> tuple[str, list[int]]:
    """An image's path, and the one or two numbers that may follow it."""
    match = _FRAME_NUMBERS.search(text) if len(text) <= _LONGEST_PATH else None
    if not match or not IMAGE_NAME.search(text[: match.start()]):
        return text, []
    return text[: match.start()], [int(number) for number in match.groups() if number]


def _stem(name: str) -> str:
    return IMAGE_NAME.sub("", name).lower()


def dress_with_stand_ins(
    plan: Plan, path: str | PathLike[str], other_levels: Sequence[CubMap]
) -> tuple[CubMap, list[str]]:
    """A map with those textures that are found from `path`, and a warning about the rest."""
    finder = LooseFinder(Report(os.fspath(path)), other_levels, Assumptions())
    pictures = {
        subject: finder.frames(Value(name, 1, 1), frames, may_be_list=len(subject) == 1)
        for subject, (name, frames) in plan.textures.items()
    }
    cub = dress(plan, pictures, finder.files)
    if drawn_texels(cub) > limits.MAP_TEXELS:
        pictures = {}
        cub = dress(plan, pictures, {})
    lost = {name for subject, (name, _) in plan.textures.items() if not pictures.get(subject)}
    warnings = outside_warnings(os.fspath(path), pictures_from_outside(cub, path))
    if not lost:
        return cub, warnings
    names = shorten(", ".join(sorted(lost)), 200)
    cause = f"stand-ins are drawn for textures that are missing or unusable: {names}"
    return cub, [*warnings, printable(f"{os.fspath(path)}: {cause}")]
