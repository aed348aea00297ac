"""Lenient texture loading: finding misnamed files, and cutting sprite sheets into frames."""

import os
import re
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import printable, shorten
from retro3d.formats.cub import cells
from retro3d.formats.cub.elements import IMAGE_NAME, MAX_FRAMES, Span, image_names
from retro3d.formats.cub.model import Assumptions, CubMap, Frames, Plan, Report, Topic
from retro3d.formats.cub.project import foreign_image_warnings, project_images
from retro3d.formats.cub.textures import TextureLoader, build_map, drawn_texels
from retro3d.formats.image import Picture
from retro3d.formats.source import FilePath

_MAX_FRAMES_ACROSS = 32
_SMALLEST_FRAME = 8  # pixels on a side, where no line states the frames
_SMALLEST_STATED_SIZE = 16  # smaller numbers count frames
_MAX_ASPECT_RATIO = 4  # a frame's longer side over its shorter one
_MAX_COVERAGE = 0.85  # the fraction of a sheet that its foreground may cover
_MIN_OVERLAP = 0.4  # intersection over union, of the foregrounds of two frames
_LONGEST_PATH = 1024
# As in `a.png 4`, `a.png 4x2` and `a.png frames=4`. Any further numbers are not about frames.
_FRAME_NUMBERS = re.compile(
    r"[\s,;:]+(?:frames?[\s=:]+)?(\d{1,4})(?:[\s,x]+(\d{1,4}))?(?:\s+[-\d.]+)*$", re.I | re.A
)


class Grid(NamedTuple):
    """A Grid says how the frames are arranged in a sprite sheet."""

    columns: int
    rows: int


SINGLE_FRAME = Grid(1, 1)


def grid_from_numbers(sheet: Picture, numbers: Sequence[int]) -> Grid:
    """Interpret the numbers after a path, in the way that gives the squarest frames.

    They may be columns and rows in either order, a frame's size, or a count and then a speed.
    """
    height, width = sheet.shape
    first, second = max(numbers[0], 1), max(numbers[1], 1) if numbers[1:] else 1
    grids = [Grid(first, second), Grid(second, first), Grid(first, 1), Grid(1, first)]
    if len(numbers) == 1:
        grids.append(SINGLE_FRAME)  # a lone number may as well be a scale
    elif min(first, second) >= _SMALLEST_STATED_SIZE and width % first == height % second == 0:
        grids.insert(0, Grid(width // first, height // second))
    fitting = [
        grid
        for grid in grids
        if grid.columns <= min(width, MAX_FRAMES) and grid.rows <= min(height, MAX_FRAMES)
        if _aspect_ratio(sheet, grid) <= _MAX_ASPECT_RATIO
    ]
    return min(fitting, key=lambda grid: _aspect_ratio(sheet, grid), default=SINGLE_FRAME)


def detect_grid(sheet: Picture, is_billboard: bool) -> Grid:
    """Detect a sheet's grid: similar shapes with gaps between them, or a strip of squares."""
    height, width = sheet.shape
    if is_billboard and (is_foreground := _foreground(sheet)).mean() <= _MAX_COVERAGE:
        rows = _count_frames(is_foreground.T)
        grid = Grid(_count_frames(is_foreground[: height // rows]), rows)
        if grid != SINGLE_FRAME and _aspect_ratio(sheet, grid) <= _MAX_ASPECT_RATIO:
            return grid
    # A lamp post is tall too, so a billboard's column of frames needs gaps.
    grid = Grid(width // height, 1) if width > height else Grid(1, height // width)
    is_strip = 3 <= max(grid) <= MAX_FRAMES and _aspect_ratio(sheet, grid) == 1
    is_strip &= min(width, height) >= _SMALLEST_FRAME and not (is_billboard and grid.rows > 1)
    return grid if is_strip else SINGLE_FRAME


def _aspect_ratio(sheet: Picture, grid: Grid) -> float:
    width, height = sheet.shape[1] * grid.rows, sheet.shape[0] * grid.columns
    return float(max(width, height) / min(width, height))


def _foreground(sheet: Picture) -> NDArray[np.bool_]:
    """Return the opaque pixels or, if all are opaque, those that differ from the corner."""
    is_opaque = sheet >= 2**31
    return np.not_equal(sheet, sheet[0, 0]) if is_opaque.all() else is_opaque


def _count_frames(is_foreground: NDArray[np.bool_]) -> int:
    """Return the most frames across that look alike and have no cut through a shape."""
    width = is_foreground.shape[1]
    is_filled = np.count_nonzero(is_foreground, axis=0) > 0
    for count in range(min(_MAX_FRAMES_ACROSS, width // _SMALLEST_FRAME), 1, -1):
        cuts = np.arange(1, count) * width // count
        if (is_filled[cuts - 1] & is_filled[cuts]).any():
            continue
        first, *others = (is_foreground[:, x : x + width // count] for x in (0, *cuts))
        overlaps = [_overlap(first, other) for other in others]
        if min(overlaps) > 0 and np.mean(overlaps) >= _MIN_OVERLAP:
            return count
    return 1


def _overlap(one: NDArray[np.bool_], other: NDArray[np.bool_]) -> float:
    return float(np.count_nonzero(one & other) / (np.count_nonzero(one | other) or 1))


class LooseTextureLoader(TextureLoader):
    """A LooseTextureLoader searches harder. Only an exceeded limit is an error to it."""

    def __init__(self, report: Report, other_levels: Sequence[CubMap], notes: Assumptions) -> None:
        super().__init__(report, other_levels)
        self._notes = notes
        self._list = cache(_list_folder)

    def frames(self, path: Span, count: int, may_be_list: bool) -> Frames:
        """Return a texture's frames. Without `may_be_list`, only its first file is used."""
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
        if numbers and len(frames) == 1:
            grid = grid_from_numbers(frames[0], numbers)
            if grid != SINGLE_FRAME:
                return self._cut(name, frames[0], grid)
        if numbers and numbers[0] > 1:
            self._notes.add(Topic.READ, f"'{shorten(path.text, 60)}' without its numbers")
        return frames

    def cut_sheets(self, images: dict[str, Frames], plan: Plan, stated: Collection[str]) -> None:
        """Cut the sheets that no `CELL` line names. The plan keeps each grid, for replays."""
        kinds = plan.kinds | {"sprite texture": cells.SPRITE, "door texture": cells.DOOR}
        for slot, frames in images.items():
            shape = kinds.get(slot, cells.FLOOR).shape
            if len(frames) != 1 or slot in stated or shape == cells.Shape.FLAT:
                continue
            name, numbers = split_numbers(plan.textures[slot][0])
            grid = detect_grid(frames[0], shape == cells.Shape.BILLBOARD)
            if grid != SINGLE_FRAME and numbers != [1, 1]:
                images[slot] = self._cut(name, frames[0], grid)
                plan.textures[slot] = f"{name} {grid.columns} {grid.rows}", 1

    def _cut(self, name: str, sheet: Picture, grid: Grid) -> Frames:
        """Return the frames of a sheet's only column, or else of its top row."""
        self._notes.add(Topic.SHEET, f"{shorten(name, 80)} as {grid.columns}x{grid.rows}")
        height, width = sheet.shape[0] // grid.rows, sheet.shape[1] // grid.columns
        if grid.columns == 1:
            return tuple(np.vsplit(sheet[: height * grid.rows], grid.rows))
        return tuple(np.hsplit(sheet[:height, : width * grid.columns], grid.columns))

    def _fail(self, code: str, path: Span, cause: str) -> tuple[()]:
        self._notes.add(Topic.STAND_IN, f"{path.text} {cause}".strip())
        return ()

    def _files(self, name: str) -> list[Path]:
        """Return the image that `name` means, or a folder's images in numeric order."""
        if exact := self._find(name):
            return [exact]
        parts = PurePosixPath(name).parts
        if len(name) > _LONGEST_PATH or name.strip("./ ") == "" or len(image_names(name)) > 1:
            return []
        found = next(filter(None, (self._follow(top, parts) for top in self._folders)), None)
        if found and os.path.isdir(found):  # noqa: PTH112
            names = filter(IMAGE_NAME.search, self._list(found))
            return [found / name for name in sorted(names, key=lambda name: (len(name), name))]
        if found := found or self._search_project(parts):
            shown = "/".join(found.parts[-min(len(parts), 3) :])
            self._notes.add(Topic.FOUND, f"{name} as {shown}")
        return [found] if found else []

    def _follow(self, folder: Path, parts: Sequence[str]) -> Path | None:
        """Follow a path while ignoring letter case and the image's file extension."""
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

    def _search_project(self, parts: Sequence[str]) -> Path | None:
        """Return the project's image of that name whose folders match best."""
        wanted = [part.lower() for part in reversed(parts[:-1])]

        def similarity(path: Path) -> tuple[int, bool]:
            folders = [part.lower() for part in reversed(path.parts[:-1])]
            return sum(map(str.__eq__, wanted, folders)), path.name == parts[-1]

        matches = [path for path in self._project_images if _stem(path.name) == _stem(parts[-1])]
        return max(matches, key=similarity, default=None)

    @cached_property
    def _project_images(self) -> list[Path]:
        return project_images(self._report.path)


def _list_folder(folder: Path) -> list[str]:
    try:
        return sorted(file.name for file in folder.iterdir())
    except (OSError, ValueError):
        return []


def split_numbers(text: str) -> tuple[str, list[int]]:
    """Split text into an image's path and the one or two numbers that may follow it."""
    match = _FRAME_NUMBERS.search(text) if len(text) <= _LONGEST_PATH else None
    if not match or not IMAGE_NAME.search(text[: match.start()]):
        return text, []
    return text[: match.start()], [int(number) for number in match.groups() if number]


def _stem(name: str) -> str:
    return IMAGE_NAME.sub("", name).lower()


def load_plan_textures(
    plan: Plan, path: FilePath, other_levels: Sequence[CubMap]
) -> tuple[CubMap, list[str]]:
    """Load a recorded plan's textures. Return the map, and warnings about missing ones."""
    loader = LooseTextureLoader(Report(os.fspath(path)), other_levels, Assumptions())
    textures = {key: (Span(name, 1, 1), count) for key, (name, count) in plan.textures.items()}
    images = loader.load_all(textures)
    cub = build_map(plan, images, loader.files)
    if drawn_texels(cub) > limits.MAP_TEXELS:
        images = {}
        cub = build_map(plan, images, {})
    lost = {name for slot, (name, _) in plan.textures.items() if not images.get(slot)}
    warnings = foreign_image_warnings(cub, path)
    if not lost:
        return cub, warnings
    names = shorten(", ".join(sorted(lost)), 200)
    cause = f"stand-ins are drawn for textures that are missing or unusable: {names}"
    return cub, [*warnings, printable(f"{os.fspath(path)}: {cause}")]
