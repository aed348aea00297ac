"""Cells with no height: finding them, and filling them from the land around them."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import shorten

_MAX_PASSES, _FEWEST_PASSES, _CELLS_PER_LEVEL = 40, 2, 4_000_000
_FEWEST_SHADES, _MAX_MARGIN = 100, 0.4


def is_marked(samples: NDArray[Any], mark: str) -> NDArray[np.bool_] | None:
    """Where the samples have a file's own value for no data, which it gives as text."""
    if not mark or "nan" in mark.lower() or "#" in mark:  # as in 1.#QNAN; NaN is always a void
        return None
    try:
        value = float(mark)
    except ValueError:
        raise ValueError(f"its value for no data is '{shorten(mark)}', not a number") from None
    marked: NDArray[np.bool_] = samples == value
    return marked


def union(*masks: NDArray[np.bool_] | None) -> NDArray[np.bool_] | None:
    given = [mask for mask in masks if mask is not None]
    return reduce(np.logical_or, given) if given else None


def white_margins(gray: NDArray[np.float32]) -> NDArray[np.bool_] | None:
    """The blank bars beside a map that was saved from a window, which would be sheer walls."""
    rows, columns = _white_rows(gray), _white_rows(gray.T)
    if not (rows.any() or columns.any()):
        return None
    margins: NDArray[np.bool_] = rows[:, None] | columns
    inside = gray[~margins]
    is_map = len(np.unique(inside[:: len(inside) // 10_000 + 1])) > _FEWEST_SHADES
    return margins if is_map and margins.mean() < _MAX_MARGIN else None


def _white_rows(gray: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Those at each end, if what follows is much darker."""
    is_white, is_margin = gray.min(axis=1) == 1, np.zeros(len(gray), bool)
    for step in 1, -1:
        count = int(is_white[::step].argmin())
        if count and np.median(gray[::step][count : count + 3][-1]) < 0.75:
            is_margin[::step][: count + 2] = True  # the bar's own edge is blurred
    return is_margin


def fill_voids(heights: NDArray[np.float32]) -> NDArray[np.float32]:
    """Stretch a smooth sheet over each patch of NaN. At least one height must be known.

    Multigrid: a copy of half the size is filled first, and gives each void a first guess. Then
    each takes the mean of its four neighbors, over and over.
    """
    voids = np.isnan(heights)
    if not voids.any():
        return heights
    coarse = fill_voids(_halved(heights))
    rows, columns = np.nonzero(voids)
    filled = np.pad(heights, 1)
    cells, width = filled.ravel(), filled.shape[1]
    places = (rows + 1) * width + columns + 1
    cells[places] = coarse[rows // 2, columns // 2]
    del rows, columns
    for _ in range(min(max(_CELLS_PER_LEVEL // len(places), _FEWEST_PASSES), _MAX_PASSES)):
        filled[0], filled[-1] = filled[1], filled[-2]
        filled[:, 0], filled[:, -1] = filled[:, 1], filled[:, -2]
        around = cells[places - 1] + cells[places + 1]
        cells[places] = (around + cells[places - width] + cells[places + width]) / 4
    return filled[1:-1, 1:-1]


def _halved(heights: NDArray[np.float32]) -> NDArray[np.float32]:
    """Midway between the highest and lowest known height in each square of four."""
    even = np.pad(heights, [(0, side % 2) for side in heights.shape], "edge")
    corners = even[::2, ::2], even[::2, 1::2], even[1::2, ::2], even[1::2, 1::2]
    return (reduce(np.fmax, corners) + reduce(np.fmin, corners)) * np.float32(0.5)
