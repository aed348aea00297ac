"""Projected 3D lines: cut at the near plane, and handed to the line rasterizer."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.lines import LineEnd, LineStyle, stroke_thin
from retro3d.gfx.mesh.clipping import cut_at_near, place_at
from retro3d.kernels.jit import kernel


class Edges(NamedTuple):
    corners: NDArray[np.uint32]  # (corners, faces); a line is a face of two
    colors: NDArray[np.uint32]
    is_additive: bool
    lift: float  # as in Pen
    is_closed: bool  # whether each edge is met once in each direction, and so can skip one


@kernel
def stroke_edges(
    pixels: NDArray[np.uint32],
    depth: NDArray[np.float32],
    places: NDArray[np.float32],
    edges: Edges,
    near: float,
) -> None:
    for face in range(len(edges.colors)):
        pen = LineStyle(edges.colors[face], edges.is_additive, edges.lift)
        for corner in range(len(edges.corners)):
            i, j = edges.corners[corner - 1, face], edges.corners[corner, face]
            if i == j or (edges.is_closed and i > j):
                continue
            a, b = place_at(places, i), place_at(places, j)
            if a.is_behind:
                a, b = b, a
            if b.is_behind:
                b, _ = cut_at_near(a, b, near)
            if not a.is_behind and math.isfinite((b.x - a.x) + (b.y - a.y)):
                stroke_thin(
                    pixels, depth, LineEnd(a.x, a.y, a.nearness), LineEnd(b.x, b.y, b.nearness), pen
                )
