"""Sprite sheets: pictures that hold several frames, in a row, a column or a grid."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.cub.values import MAX_FRAMES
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
