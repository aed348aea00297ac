"""The world as the raycaster sees it: square cells, with x growing east and y south."""

from typing import NamedTuple

import numpy as np

from retro3d.kernels.signatures import Array2D

#: What a ray meets in a cell. A prop is a sprite that stands in the middle. A door's panel runs
#: through the middle, along x or along y.
EMPTY, PROP, PANEL_ALONG_X, PANEL_ALONG_Y, BLOCK = range(5)
#: The face seen when looking north, south, west and east.
NORTH, SOUTH, WEST, EAST = range(4)
WIDE_OPEN = 255
MAX_TILES = 256
COORDINATE_BITS = 14


class Grid(NamedTuple):
    """Each array is (rows, columns) of bytes, and may change between frames.

    The outermost cells must be blocks and stay so, since nothing else stops a ray.
    """

    shapes: Array2D[np.uint8]
    tiles: Array2D[np.uint8]  # the number of each cell's material
    slides: Array2D[np.uint8]  # how far a door has opened, from 0 to WIDE_OPEN


def check_layer(name: str, layer: Array2D[np.uint8], shape: tuple[int, ...]) -> None:
    is_bytes = isinstance(layer, np.ndarray) and layer.dtype == np.uint8
    if not (is_bytes and layer.shape == shape and layer.flags.c_contiguous):
        raise ValueError(f"{name} must be a C-contiguous uint8 array of the shape {shape}")


def check_grid(grid: Grid) -> None:
    shape = np.shape(grid.shapes)
    if len(shape) != 2 or min(shape) < 3 or max(shape) > 2**COORDINATE_BITS:
        raise ValueError(f"a grid has two sides of 3 to {2**COORDINATE_BITS} cells, not {shape}")
    for name, layer in grid._asdict().items():
        check_layer(f"the grid's {name}", layer, shape)
    if grid.shapes.max() > BLOCK:
        raise ValueError(f"the grid's shapes must be from 0 to {BLOCK}, not {grid.shapes.max()}")
    if (grid.shapes[[0, -1]] != BLOCK).any() or (grid.shapes[:, [0, -1]] != BLOCK).any():
        raise ValueError("the grid's outermost cells must all be blocks")
