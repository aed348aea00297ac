"""Vertices to the screen. Each becomes a row of four floats, which one read fetches whole."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.vector import Vector
from retro3d.gfx.mesh.copies import Viewport, transform
from retro3d.gfx.mesh.light import load_vectors
from retro3d.kernels.jit import helper
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    floats,
    gather_rows,
    load,
    round_down,
    store_rows,
    where,
)
from retro3d.kernels.threads import parallel_job


class Place(NamedTuple):
    """A vertex on screen. One behind the near plane has x * depth, y * depth and depth instead."""

    x: Lanes
    y: Lanes
    nearness: Lanes  # 1 / depth, which unlike depth is linear on screen
    is_behind: Lanes  # 1 or 0


class Paint(NamedTuple):
    """What a vertex gives the faces around it. A float32 holds a 0xRRGGBB exactly."""

    u: Lanes
    v: Lanes
    front: Lanes
    back: Lanes


class Attributes(NamedTuple):
    uvs: NDArray[np.float32]  # (2, vertices)
    colors: NDArray[np.uint32]  # (sides, copies, vertices); one side, or one copy, stands for all


@helper
def places_of(places: NDArray[np.float32], vertices: Lanes) -> Place:
    x, y, nearness, is_behind = gather_rows(places, vertices)
    return Place(x, y, nearness, is_behind)


@helper
def paints_of(paints: NDArray[np.float32], vertices: Lanes) -> Paint:
    u, v, front, back = gather_rows(paints, vertices)
    return Paint(u, v, front, back)


@helper
def front_and_back(colors: NDArray[np.uint32], copy: int, first: int) -> tuple[Lanes, Lanes]:
    """Eight colors for each side, from an array of (sides, copies, n)."""
    copy = min(copy, colors.shape[1] - 1)
    return load(colors[0, copy], first), load(colors[len(colors) - 1, copy], first)


@helper
def _place(view: Vector, viewport: Viewport) -> Place:
    middle_x, middle_y = viewport.width / 2, viewport.height / 2
    right, down, depth = view.x * viewport.focal_x, view.y * -viewport.focal_y, 0.0 - view.z
    x, y = right / depth + middle_x, down / depth + middle_y
    if viewport.snaps:
        x, y = round_down(x + 0.5), round_down(y + 0.5)
    in_front = depth >= viewport.near  # false for NaN
    return Place(
        where(in_front, x, right + depth * middle_x),
        where(in_front, y, down + depth * middle_y),
        where(in_front, 1.0 / depth, depth),
        where(in_front, 0.0, 1.0),
    )


@parallel_job
def project(
    points: NDArray[np.float32],
    attributes: Attributes,
    placements: NDArray[np.void],
    viewport: Viewport,
    places: NDArray[np.float32],
    paints: NDArray[np.float32],
    first_block: int,
    stop_block: int,
) -> None:
    """`points` is (3, n). Each copy gets n places, and n paints unless `paints` is empty."""
    blocks_per_copy, (uvs, colors) = points.shape[1] // LANES, attributes
    for block in range(first_block, stop_block):
        copy, n = block // blocks_per_copy, block % blocks_per_copy * LANES
        place = _place(transform(placements[copy]["to_view"], load_vectors(points, n)), viewport)
        store_rows(places, block * LANES, place.x, place.y, place.nearness, place.is_behind)
        if len(paints):
            front, back = front_and_back(colors, copy, n)
            u, v = load(uvs[0], n), load(uvs[1], n)
            store_rows(paints, block * LANES, u, v, floats(front), floats(back))
