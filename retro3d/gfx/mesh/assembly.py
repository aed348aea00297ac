"""From faces to the triangles that may show, each with the rows that it covers.

Faces go in chunks, each with a place of its own to write to, so that threads need not take turns.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.mesh.clipping import clip
from retro3d.gfx.mesh.copies import Viewport
from retro3d.gfx.mesh.vertices import front_and_back, places_of
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    bits,
    ceiling,
    clamp,
    greatest,
    ints,
    lane,
    least,
    load,
    maximum,
    minimum,
    multiply_colors,
    round_down,
    store,
    store_rows,
    total,
    where,
)
from retro3d.kernels.threads import parallel_job

BLOCKS_PER_CHUNK = 32  # of eight faces
#: Clipping may give each face two more vertices, and two more triangles.
VERTICES_PER_CHUNK, TRIANGLES_PER_CHUNK = (
    2 * BLOCKS_PER_CHUNK * LANES,
    (3 * BLOCKS_PER_CHUNK + 1) * LANES,
)
#: A span starts at the first pixel whose center is at or past its edge: the top-left rule. The
#: hair more keeps rounding from moving an edge off a center that it passes through.
CENTER = 0.5 + 2**-13
SEEN_FROM_BEHIND = 1 << 24  # in a triangle's color
ROW_BITS = 16
#: `count` is of its triangles, and `work` is about how many steps of eight pixels they will take.
CHUNK = np.dtype([(name, "i8") for name in ("count", "top", "bottom", "work")])


class Faces(NamedTuple):
    corners: NDArray[np.uint32]  # (3, faces), padded to a multiple of LANES with faces of no area
    colors: NDArray[np.uint32]  # (sides, copies, faces); one side, or one copy, stands for all
    vertices_per_copy: int
    is_two_sided: bool


class Triangles(NamedTuple):
    """What one stage hands the next. Nothing checks the indices in it."""

    places: NDArray[np.float32]  # a Place for each vertex
    paints: NDArray[np.float32]  # a Paint for each, or no rows at all
    corners: NDArray[np.int32]  # three vertices and a color for each triangle
    rows: NDArray[np.int32]  # its first row, and its stop << ROW_BITS; the same if it does not show
    chunks: NDArray[np.void]


class _Block(NamedTuple):
    a: Lanes
    b: Lanes
    c: Lanes
    front: Lanes
    back: Lanes
    tint: int
    handedness: float
    is_two_sided: bool


@helper
def first_center(place: Lanes, center: float, first: int, stop: int) -> Lanes:
    """The first pixel whose center is at or past a place, held to first..stop."""
    return ceiling(clamp(place - center, first, stop))


@helper
def _admit(block: _Block, viewport: Viewport, out: Triangles, chunk_number: int, count: int) -> int:
    """Write the first `count` triangles if any shows. Returns a bit for each to be clipped."""
    a, b, c = (
        places_of(out.places, block.a),
        places_of(out.places, block.b),
        places_of(out.places, block.c),
    )
    behind = a.is_behind + b.is_behind + c.is_behind
    # y points down, so counter-clockwise is negative. A bad vertex makes the area infinite or NaN.
    area = ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) * block.handedness
    size = maximum(0.0 - area, area * (1.0 if block.is_two_sided else -1.0))
    size = where(behind == 0.0, where(size < np.inf, size, 0.0), 0.0)
    left = clamp(minimum(minimum(a.x, b.x), c.x), 0, viewport.width)
    right = clamp(maximum(maximum(a.x, b.x), c.x), 0, viewport.width)
    columns = round_down(CENTER - left) - round_down(CENTER - right)
    top = first_center(minimum(minimum(a.y, b.y), c.y), 0.5, 0, viewport.height)
    bottom = first_center(maximum(maximum(a.y, b.y), c.y), 0.5, 0, viewport.height)
    height = where(minimum(size, columns) > 0.0, bottom - top, 0)
    if bits(height > 0):
        chunk = out.chunks[chunk_number]
        at = chunk_number * TRIANGLES_PER_CHUNK + chunk["count"]
        color = multiply_colors(where(area > 0.0, block.back, block.front), block.tint)
        color |= where(area > 0.0, SEEN_FROM_BEHIND, 0)
        store_rows(out.corners, at, block.a, block.b, block.c, color)
        store(out.rows, at, top | top + height << ROW_BITS)
        chunk["count"] += count
        chunk["top"] = min(chunk["top"], least(where(height > 0, top, viewport.height)))
        chunk["bottom"] = max(chunk["bottom"], greatest(where(height > 0, bottom, 0)))
        chunk["work"] += total(height * ((ints(columns) >> 4) + 3))
    crosses = behind * (3.0 - behind) > 0.0
    return bits(crosses) if bits(behind > 0.0) else 0


@helper
def _admit_clipped(
    block: _Block, which: int, viewport: Viewport, out: Triangles, chunk: int, spare: int
) -> None:
    corners = lane(block.a, which), lane(block.b, which), lane(block.c, which)
    quad = clip(out.places, out.paints, corners, viewport.near, spare)
    front, back = ints(lane(block.front, which)), ints(lane(block.back, which))
    for piece in range(1, 3):
        a, b, c = ints(quad[0]), ints(quad[piece]), ints(quad[piece + 1])
        _admit(
            _Block(a, b, c, front, back, block.tint, block.handedness, block.is_two_sided),
            viewport,
            out,
            chunk,
            1,
        )


@helper
def _read_block(faces: Faces, placements: NDArray[np.void], copy: int, first: int) -> _Block:
    placement, base = placements[copy], copy * faces.vertices_per_copy
    front, back = front_and_back(faces.colors, copy, first)
    return _Block(
        load(faces.corners[0], first) + base,
        load(faces.corners[1], first) + base,
        load(faces.corners[2], first) + base,
        front,
        back,
        placement["tint"],
        placement["handedness"],
        faces.is_two_sided,
    )


@parallel_job
def assemble(
    faces: Faces,
    placements: NDArray[np.void],
    viewport: Viewport,
    out: Triangles,
    first_chunk: int,
    stop_chunk: int,
) -> None:
    blocks_per_copy = faces.corners.shape[1] // LANES
    blocks = blocks_per_copy * len(placements)
    for number in range(first_chunk, stop_chunk):
        chunk = out.chunks[number]
        chunk["count"], chunk["top"], chunk["bottom"], chunk["work"] = 0, viewport.height, 0, 0
        spare = len(placements) * faces.vertices_per_copy + number * VERTICES_PER_CHUNK
        for n in range(number * BLOCKS_PER_CHUNK, min((number + 1) * BLOCKS_PER_CHUNK, blocks)):
            block = _read_block(
                faces, placements, n // blocks_per_copy, n % blocks_per_copy * LANES
            )
            crossing = _admit(block, viewport, out, number, LANES)
            for which in range(LANES if crossing else 0):
                if crossing >> which & 1:
                    _admit_clipped(block, which, viewport, out, number, spare)
                    spare += 2


@kernel
def extent_of(chunks: NDArray[np.void]) -> tuple[int, int, int]:
    """The first row that any triangle covers, the stop, and all the work."""
    top, bottom, work = 1 << ROW_BITS, 0, 0
    for n in range(len(chunks)):
        chunk = chunks[n]
        top, bottom, work = (
            min(top, chunk["top"]),
            max(bottom, chunk["bottom"]),
            work + chunk["work"],
        )
    return top, bottom, work
