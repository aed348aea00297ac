"""Find voids, which are cells with no height, and fill them from the surrounding terrain."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

_MAX_PASSES, _MIN_PASSES, _CELLS_PER_LEVEL = 40, 2, 4_000_000
_MIN_SHADES, _MAX_MARGIN = 100, 0.4
_BATCH = 2**20  # voids that are worked on at once, which keeps the memory use low
_MIN_SEA_AREA, _MIN_LOW_SHORE = 250_000.0, 0.25  # square meters, and a fraction of the shore
_TIDE, _BEACH, _BEACH_SLOPE = 5.0, 10.0, 0.1  # A low shore is within these of the sea's level.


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
    filled = np.pad(heights, 1)
    cells, width = filled.ravel(), filled.shape[1]
    batches, batch_rows = [], _BATCH // width + 1
    for top in range(0, len(voids), batch_rows):
        rows, columns = np.nonzero(voids[top : top + batch_rows])
        rows += top
        batches.append(((rows + 1) * width + columns + 1).astype(np.int32))
        cells[batches[-1]] = coarse[rows // 2, columns // 2]
    count = sum(map(len, batches))
    for _ in range(min(max(_CELLS_PER_LEVEL // count, _MIN_PASSES), _MAX_PASSES)):
        filled[0], filled[-1] = filled[1], filled[-2]
        filled[:, 0], filled[:, -1] = filled[:, 1], filled[:, -2]
        # Each batch is stored one late, so that the next still reads the last pass's heights.
        last, means = batches[0][:0], cells[:0]
        for indices in batches:
            around = cells[indices - 1] + cells[indices + 1]
            around = around + cells[indices - width] + cells[indices + width]
            cells[last] = means
            last, means = indices, around / 4
        cells[last] = means
    return filled[1:-1, 1:-1]


def _downsample(heights: NDArray[np.float32]) -> NDArray[np.float32]:
    """Halve the size, taking the midrange of the known heights in each 2x2 block."""
    even = np.pad(heights, [(0, side % 2) for side in heights.shape], "edge")
    corners = even[::2, ::2], even[::2, 1::2], even[1::2, ::2], even[1::2, 1::2]
    return (reduce(np.fmax, corners) + reduce(np.fmin, corners)) * np.float32(0.5)


def sea_voids(
    heights: NDArray[np.float32], spacing: tuple[float, float], sea_level: float
) -> NDArray[np.bool_]:
    """Return a mask of the voids that are the sea: large patches whose shore is often low."""
    voids = np.isnan(heights)
    # A run is a row's unbroken stretch of voids. Its stop is the column after its last.
    rows, edges = np.nonzero(np.diff(voids, axis=1, prepend=False, append=False))
    rows, starts, stops = rows[::2], edges[::2], edges[1::2]
    patches = _join_runs(rows, starts, stops, heights.shape[1] + 1)
    # Sample the shore at both ends of each run, and above and below its middle.
    middles = (starts + stops) // 2
    shore = heights[
        np.clip([rows, rows, rows - 1, rows + 1], 0, heights.shape[0] - 1),
        np.clip([starts - 1, stops, middles, middles], 0, heights.shape[1] - 1),
    ] - np.float32(sea_level)
    is_low = (shore > -_TIDE) & (shore < _BEACH + _BEACH_SLOPE * max(spacing))
    lows, shores, cells = (
        np.bincount(patches, counts)
        for counts in (is_low.sum(axis=0), np.isfinite(shore).sum(axis=0), stops - starts)
    )
    is_sea = (lows > _MIN_LOW_SHORE * shores) & (cells * spacing[0] * spacing[1] > _MIN_SEA_AREA)
    voids[voids] = np.repeat(is_sea[patches], stops - starts)
    return voids


def _join_runs(
    rows: NDArray[np.intp], starts: NDArray[np.intp], stops: NDArray[np.intp], stride: int
) -> NDArray[np.intp]:
    """Label the connected components: give each run the number of the first run in its patch."""
    starts, stops = rows * stride + starts, rows * stride + stops
    # List each pair of a run and one that touches it from the row below.
    firsts = np.searchsorted(stops, starts + stride, "right")
    counts = np.searchsorted(starts, stops + stride) - firsts
    uppers = np.repeat(np.arange(len(starts)), counts)
    lowers = np.arange(len(uppers)) + np.repeat(firsts - counts.cumsum() + counts, counts)
    labels = np.arange(len(starts))
    while (labels[uppers] != labels[lowers]).any():
        # Hook each label to the lowest that it touches, then follow the hooks to their ends.
        pairs = np.sort([labels[uppers], labels[lowers]], axis=0)
        np.minimum.at(labels, pairs[1], pairs[0])
        while (labels != labels[labels]).any():
            labels = labels[labels]
    return labels
