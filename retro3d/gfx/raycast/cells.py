"""The world as the raycaster sees it: square cells, with x growing east and y south."""

from typing import NamedTuple

import numpy as np

from retro3d.kernels.signatures import Array1D, Array2D

#: A cell's shape is what a ray meets in it. A prop is a sprite in the middle of the cell. A panel
#: is a thin sliding door through the middle. A block is a wall that fills the cell.
EMPTY, PROP, PANEL_ALONG_X, PANEL_ALONG_Y, BLOCK = range(5)
#: A face is named for the direction of the rays that hit it, so NORTH is a block's south side.
NORTH, SOUTH, WEST, EAST = range(4)
WIDE_OPEN = 255
#: A ring of blocks surrounds a map, so no ray leaves the arrays. Map cell (0, 0) is at (1, 1).
RING = 1
MAX_TILES = 256
COORDINATE_BITS = 14


class Cells(NamedTuple):
    """Cells holds the map, as three (rows, columns) arrays that may change between frames.

    The outermost cells must be blocks and stay so, since nothing else stops a ray.
    """

    shapes: Array2D[np.uint8]
    tiles: Array2D[np.uint8]  # the index of each cell's material
    slides: Array2D[np.uint8]  # how far a door has opened, from 0 to WIDE_OPEN


class VisibleProps(NamedTuple):
    """VisibleProps lists the props that rays crossed, by cell index: `y * columns + x`."""

    cells: Array1D[np.int32]
    is_listed: Array1D[np.uint8]  # one flag for each cell, so that none is listed twice


def orient_doors(shapes: Array2D[np.uint8]) -> None:
    """Turn each door to span the gap between its posts: walls, or failing that other doors.

    The array's outermost cells only serve as posts.
    """
    post = np.array([0, 0, 1, 1, 2], np.uint8)[shapes]  # how well each cell serves as a post
    ys, xs = np.nonzero(post[1:-1, 1:-1] == 1)
    ys, xs = ys + 1, xs + 1
    along_x = post[ys, xs - 1] + post[ys, xs + 1]
    along_y = post[ys - 1, xs] + post[ys + 1, xs]
    shapes[ys, xs] = np.where(along_y > along_x, PANEL_ALONG_Y, PANEL_ALONG_X)


def check_layer(name: str, layer: Array2D[np.uint8], shape: tuple[int, ...]) -> None:
    """Raise ValueError unless a kernel can safely read the array as one byte for each cell."""
    is_bytes = isinstance(layer, np.ndarray) and layer.dtype == np.uint8
    if not (is_bytes and layer.shape == shape and layer.flags.c_contiguous):
        raise ValueError(f"{name} must be a C-contiguous uint8 array of the shape {shape}")


def check_grid(grid: Cells) -> None:
    """Raise ValueError unless the arrays match and no ray can leave the grid."""
    shape = np.shape(grid.shapes)
    if len(shape) != 2 or min(shape) < 3 or max(shape) > 2**COORDINATE_BITS:
        raise ValueError(f"a grid has two sides of 3 to {2**COORDINATE_BITS} cells, not {shape}")
    for name, layer in grid._asdict().items():
        check_layer(f"the grid's {name}", layer, shape)
    if grid.shapes.max() > BLOCK:
        raise ValueError(f"the grid's shapes must be from 0 to {BLOCK}, not {grid.shapes.max()}")
    if (grid.shapes[[0, -1]] != BLOCK).any() or (grid.shapes[:, [0, -1]] != BLOCK).any():
        raise ValueError("the grid's outermost cells must all be blocks")
