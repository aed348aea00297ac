"""Find voids, which are cells with no height, and fill them from the surrounding terrain."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import shorten

_MAX_PASSES, _MIN_PASSES, _CELLS_PER_LEVEL = 40, 2, 4_000_000
_MIN_SHADES, _MAX_MARGIN = 100, 0.4


def nodata_mask(samples: NDArray[Any], nodata: str) -> NDArray[np.bool_] | None:
    """Return a mask of the samples that equal the file's nodata value, which is given as text."""
    if not nodata or "nan" in nodata.lower() or "#" in nodata:  # NaN or 1.#QNAN is always a void.
        return None
    try:
        value = float(nodata)
    except ValueError:
        raise ValueError(f"its value for no data is '{shorten(nodata)}', not a number") from None
    marked: NDArray[np.bool_] = samples == value
    return marked


def union(*masks: NDArray[np.bool_] | None) -> NDArray[np.bool_] | None:
    given = [mask for mask in masks if mask is not None]
    return reduce(np.logical_or, given) if given else None


def white_margins(gray: NDArray[np.float32]) -> NDArray[np.bool_] | None:
    """Return a mask of the white bars around a screenshot of a map, which would become cliffs."""
    rows, columns = _margin_rows(gray), _margin_rows(gray.T)
    if not (rows.any() or columns.any()):
        return None
    margins: NDArray[np.bool_] = rows[:, None] | columns
    inside = gray[~margins]
    is_map = len(np.unique(inside[:: len(inside) // 10_000 + 1])) > _MIN_SHADES
    return margins if is_map and margins.mean() < _MAX_MARGIN else None


def _margin_rows(gray: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Return a mask of the white rows at the top and bottom that border much darker rows."""
    is_white, is_margin = gray.min(axis=1) == 1, np.zeros(len(gray), bool)
    for step in 1, -1:
        count = int(is_white[::step].argmin())
        if count and np.median(gray[::step][count : count + 3][-1]) < 0.75:
            is_margin[::step][: count + 2] = True  # Include the bar's blurred edge.
    return is_margin


def fill_voids(heights: NDArray[np.float32]) -> NDArray[np.float32]:
    """Fill each patch of NaN smoothly. At least one height must be known.

    This solves Laplace's equation from coarse to fine. A half-size copy is filled first, for an
    initial guess. Jacobi iterations then set each void to the mean of its four neighbors.
    """
    voids = np.isnan(heights)
    if not voids.any():
        return heights
    coarse = fill_voids(_downsample(heights))
    rows, columns = np.nonzero(voids)
    filled = np.pad(heights, 1)
    cells, width = filled.ravel(), filled.shape[1]
    indices = (rows + 1) * width + columns + 1
    cells[indices] = coarse[rows // 2, columns // 2]
    del rows, columns
    for _ in range(min(max(_CELLS_PER_LEVEL // len(indices), _MIN_PASSES), _MAX_PASSES)):
        filled[0], filled[-1] = filled[1], filled[-2]
        filled[:, 0], filled[:, -1] = filled[:, 1], filled[:, -2]
        around = cells[indices - 1] + cells[indices + 1]
        cells[indices] = (around + cells[indices - width] + cells[indices + width]) / 4
    return filled[1:-1, 1:-1]


def _downsample(heights: NDArray[np.float32]) -> NDArray[np.float32]:
    """Halve the size, taking the midrange of the known heights in each 2x2 block."""
    even = np.pad(heights, [(0, side % 2) for side in heights.shape], "edge")
    corners = even[::2, ::2], even[::2, 1::2], even[1::2, ::2], even[1::2, 1::2]
    return (reduce(np.fmax, corners) + reduce(np.fmin, corners)) * np.float32(0.5)
