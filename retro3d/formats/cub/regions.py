"""Connected areas of a grid, in NumPy alone: a flood fill in Python is too slow for large maps."""

import numpy as np
from numpy.typing import NDArray


def label_regions(mask: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Number the areas of set cells that join in four directions. Other cells get 0."""
    starts_run = mask.copy()
    starts_run[:, 1:] &= ~mask[:, :-1]
    runs = np.cumsum(starts_run, dtype=np.int32).reshape(mask.shape) * mask
    # Two runs that touch do so where one of them starts.
    touching = mask[:-1] & mask[1:] & (starts_run[:-1] | starts_run[1:])
    upper, lower = runs[:-1][touching], runs[1:][touching]

    # Union-find on all pairs at once: hook each root to a lower one, then flatten the trees.
    root = np.arange(runs.max() + 1, dtype=np.int32)
    while len(upper):
        np.minimum.at(root, np.maximum(upper, lower), np.minimum(upper, lower))
        while not np.array_equal(higher := root[root], root):
            root = higher
        upper, lower = root[upper], root[lower]
        apart = upper != lower
        upper, lower = upper[apart], lower[apart]
    return root[runs]


def beside(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The cells that have a set neighbor in one of four directions."""
    near = np.zeros_like(mask)
    near[1:] |= mask[:-1]
    near[:-1] |= mask[1:]
    near[:, 1:] |= mask[:, :-1]
    near[:, :-1] |= mask[:, 1:]
    return near
