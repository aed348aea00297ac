"""Build balanced k-d trees in flat arrays, and walk them depth first.

The root is node 1, and the children of node n are 2n and 2n + 1. The second half of the nodes are
leaves. Each leaf holds a row of items; a few items repeat, so that all rows are equally long.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper

ROOT = 1
STACK_SIZE = 64  # A walk keeps at most one node for each level.
MARGIN = 1e-5  # Bounds are too large by this many pixels, so that rounding hides nothing.
_MAX_LEAF_SIZE = 8


def root_row(count: int) -> tuple[NDArray[np.intp], int]:
    """Return the root's row of item indices, and how many levels the tree will have."""
    splits = (max(count - 1, 0) // _MAX_LEAF_SIZE).bit_length()
    length = -(-count // 2**splits) * 2**splits
    return (np.arange(length) * count // max(length, 1)).reshape(1, length), splits + 1


def split_rows(rows: NDArray[np.intp], axes: Sequence[NDArray[np.float64]]) -> NDArray[np.intp]:
    """Return the next level's rows, by splitting each at the median of its widest axis."""
    values = np.array(axes)
    widest = np.ptp(values, axis=2).argmax(axis=0)
    half = rows.shape[1] // 2
    order = values[widest, np.arange(len(rows))].argpartition(half, axis=1)
    return np.take_along_axis(rows, order, axis=1).reshape(-1, half)


def midrange(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the value halfway between each row's extremes, as a column."""
    return (values.min(axis=1, keepdims=True) + values.max(axis=1, keepdims=True)) / 2


@helper
def push_children(stack: NDArray[np.intp], depth: int, node: int, left_first: bool) -> int:
    """Push a node's two children, and return the stack's new depth."""
    first = 2 * node if left_first else 2 * node + 1
    stack[depth], stack[depth + 1] = first ^ 1, first  # `^ 1` gives a node's sibling.
    return depth + 2
