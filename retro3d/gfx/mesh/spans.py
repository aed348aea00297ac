"""Scan conversion: walking down triangles' edges, and queueing the span that each covers in a row.

A shaded span is cut into pieces of up to eight pixels. The queue lets the later stages be plain
loops, with no branch that depends on a triangle's shape.
"""

from typing import NamedTuple

from retro3d import limits
from retro3d.gfx.mesh.fragments import draw_pieces
from retro3d.gfx.mesh.setup import Outline, Plane, Point, set_up
from retro3d.gfx.mesh.shading import material_of
from retro3d.gfx.mesh.workspace import QUEUED_PIECES, QUEUED_PLANES, append_set_bits
from retro3d.kernels.jit import helper, signed, subroutine
from retro3d.kernels.records import Record
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    bits,
    ceiling,
    clamp,
    floats,
    greatest,
    ints,
    maximum,
    minimum,
    multiply_add,
    ramp,
    store,
    where,
)


class _Queue(NamedTuple):
    """How many of the slots for pieces are in use, and how many of those are not empty."""

    slots: int
    pieces: int


@helper
def _span(outline: Outline, y: Lanes, width: Lanes) -> tuple[Lanes, Lanes]:
    """Return the first column that a triangle covers in a row, and how many it covers.

    A pixel whose center is on an edge goes to the triangle on its right: the top-left rule.
    """
    top, middle = outline.top, outline.middle
    long = multiply_add(y - top.y, outline.long_slope, top.x)
    upper = multiply_add(y - top.y, outline.upper_slope, top.x)
    lower = multiply_add(y - middle.y, outline.lower_slope, middle.x)
    short = where(y < middle.y, upper, lower)
    left = ceiling(clamp(minimum(long, short), 0.0, width))
    return left, ceiling(clamp(maximum(long, short), 0.0, width)) - left


@helper
def _write_pieces(
    work: Record, slot: int, outline: Outline, triangle: Lanes, start: Point, length: Lanes
) -> None:
    """Fill eight slots. `start` is the column and row of each piece's first pixel."""
    dx, dy = floats(start.x) - outline.anchor.x, floats(start.y) - outline.anchor.y
    plane = outline.inv_depth
    inv_depth = multiply_add(dx, plane.ddx, multiply_add(dy, plane.ddy, plane.at_anchor))
    store(work.piece_pixel, slot, start.y * work.width + start.x)
    store(work.piece_length, slot, length)
    store(work.piece_triangle, slot, triangle)
    store(work.piece_inv_depth, slot, inv_depth)
    store(work.piece_dx, slot, dx)
    store(work.piece_dy, slot, dy)


@helper
def _scan_together(
    work: Record, queue: _Queue, outline: Outline, first_triangle: int, top: Lanes, height: Lanes
) -> _Queue:
    """Walk down eight small triangles in step, one in each lane. Each span is a single piece."""
    slot, covered_rows, width = queue.slots, ints(0), floats(work.width)
    for step in range(greatest(height)):
        row = top + step
        left, length = _span(outline, floats(row), width)
        _write_pieces(work, slot, outline, ramp() + first_triangle, Point(left, row), length)
        covered_rows |= where(minimum(length, height - step) > 0, 1 << step, 0)
        slot += LANES

    # Queue them a triangle at a time, since the order decides between equal depths.
    pieces = queue.pieces
    store(work.row_ranges, 0, covered_rows)
    for n in range(LANES):
        rows = signed(work.row_ranges[0, n])
        pieces = append_set_bits(work.queued, pieces, rows, queue.slots + n, LANES)
    return _Queue(slot, pieces)


@helper
def _store_outlines(work: Record, outline: Outline) -> None:
    top, middle, long, upper, lower, anchor, inv_depth = outline
    edges = (top.x, top.y, middle.x, middle.y, long, upper, lower, anchor.x, anchor.y)
    fields = (*edges, inv_depth.at_anchor, inv_depth.ddx, inv_depth.ddy)
    for n in range(len(fields)):
        store(work.outlines[n], 0, fields[n])


@helper
def _one_outline(work: Record, n: int) -> Outline:
    """Return the nth stored outline, in every lane."""
    field = work.outlines[:, n]
    return Outline(
        Point(floats(field[0]), floats(field[1])),
        Point(floats(field[2]), floats(field[3])),
        floats(field[4]),
        floats(field[5]),
        floats(field[6]),
        Point(floats(field[7]), floats(field[8])),
        Plane(floats(field[9]), floats(field[10]), floats(field[11])),
    )


@helper
def _scan_alone(
    work: Record, instance: Record, queue: _Queue, triangle: int, max_length: int
) -> _Queue:
    """Walk down one triangle, with a row in each lane."""
    n, (slot, pieces), width = triangle % LANES, queue, floats(work.width)
    outline, bottom = _one_outline(work, n), signed(work.row_ranges[1, n])
    for first_row in range(work.row_ranges[0, n], bottom, LANES):
        row = ramp() + first_row
        left, length = _span(outline, floats(row), width)
        length = where(row < bottom, length, 0)
        while bits(length > 0):
            start = Point(left, row)
            _write_pieces(work, slot, outline, ints(triangle), start, minimum(length, max_length))
            pieces = append_set_bits(work.queued, pieces, bits(length > 0), slot, 1)
            slot += LANES
            left += max_length
            length -= max_length
            if slot >= QUEUED_PIECES:
                draw_pieces(work, instance, pieces)
                slot = pieces = 0
    return _Queue(slot, pieces)


@subroutine
def rasterize(work: Record, instance: Record, start: int, stop: int) -> None:
    """Draw some of the waiting triangles, which all have one instance's material."""
    material, queue, slot = material_of(instance), _Queue(0, 0), 0
    max_length = limits.FRAME_WIDTH if material.is_flat else LANES
    for first in range(start, stop, LANES):
        outline, bottom_y, widest = set_up(work, material, first, slot)
        top = ceiling(clamp(outline.top.y, work.top, work.bottom))
        bottom = ceiling(clamp(bottom_y, work.top, work.bottom))
        is_drawn = (ramp() < stop - first) & (widest > 0.0)
        height = where(is_drawn, bottom - top, 0)

        # Most triangles are a few pixels large, and would leave most lanes idle on their own.
        if not bits(is_drawn & ((height > LANES) | (widest > max_length - 0.1))):
            queue = _scan_together(work, queue, outline, slot, top, height)
        else:
            _store_outlines(work, outline)
            store(work.row_ranges[0], 0, top)
            store(work.row_ranges[1], 0, top + height)
            for triangle in range(slot, slot + min(LANES, stop - first)):
                queue = _scan_alone(work, instance, queue, triangle, max_length)

        slot += LANES
        if slot == QUEUED_PLANES or queue.slots >= QUEUED_PIECES or first + LANES >= stop:
            draw_pieces(work, instance, queue.pieces)
            queue, slot = _Queue(0, 0), 0
