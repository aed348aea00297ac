"""Scan conversion: walking down triangles' edges, and queueing the span that each covers in a row.

A shaded span is cut into pieces of up to 8 pixels, or 16 in a wide triangle. The queue lets the
later stages be plain loops, with no branch that depends on a triangle's shape.
"""

from typing import NamedTuple

from retro3d.gfx.mesh.fragments import draw_pieces
from retro3d.gfx.mesh.setup import set_up
from retro3d.gfx.mesh.shading import Material, material_of
from retro3d.gfx.mesh.workspace import (
    ALL_LANES,
    COLOR_A,
    FACE_COLOR,
    QUEUED_PIECES,
    QUEUED_PLANES,
    SMALL_HEIGHT,
    Outline,
    append_set_bits,
    load_outlines,
)
from retro3d.kernels.jit import helper, signed, subroutine
from retro3d.kernels.records import Record
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    any_set,
    bits,
    ceiling,
    clamp,
    floats,
    greatest,
    ints,
    load,
    maximum,
    minimum,
    multiply_add,
    ramp,
    store,
    where,
)


class _Queue(NamedTuple):
    """A _Queue counts the waiting pieces. They are written eight at a time, empty ones too."""

    slots: int  # how many items of the `work.piece_...` arrays are written
    pieces: int  # how many of those are not empty, and so are listed in `work.queued`
    piece_length: int  # the most pixels that one has


class _Rows(NamedTuple):
    y: Lanes
    first_pixel: Lanes  # the index in the frame of the row's column 0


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
    work: Record,
    material: Material,
    slot: int,
    outline: Outline,
    rows: _Rows,
    x: Lanes,
    offset: int,
    length: Lanes,
) -> None:
    """Fill eight slots with pieces that start `offset` pixels into the spans that start at x."""
    dx, dy = floats(x) - outline.anchor.x, rows.y - outline.anchor.y
    plane = outline.inv_depth
    inv_depth = multiply_add(dx, plane.ddx, multiply_add(dy, plane.ddy, plane.at_anchor))
    store(work.piece_pixel, slot, rows.first_pixel + x + offset)
    store(work.piece_length, slot, length)
    store(work.span_inv_depth, slot, inv_depth)
    if material.is_flat:
        return

    store(work.piece_offset, slot, floats(offset))
    if offset:
        dx, inv_depth = dx + offset, multiply_add(offset, plane.ddx, inv_depth)

    # The perspective divide, at the piece's first and last pixels.
    depth = last_depth = floats(1)
    if not material.is_affine:
        depth = 1.0 / inv_depth
        last_depth = 1.0 / multiply_add(length - 1, plane.ddx, inv_depth)
    store(work.piece_dx, slot, dx * depth)
    store(work.piece_dy, slot, dy * depth)
    store(work.piece_last_depth, slot, last_depth)


@helper
def _scan_together(work: Record, material: Material, queue: _Queue, first_triangle: int) -> _Queue:
    """Walk down eight small triangles in step, one in each lane. Each span is a single piece."""
    outline, width = load_outlines(work, ALL_LANES), floats(work.width)
    first_row, heights = load(work.first_rows, 0), load(work.heights, 0)
    rows = _Rows(floats(first_row), first_row * work.width)
    slot, covered_rows = queue.slots, ints(0)
    for step in range(greatest(heights)):
        x, length = _span(outline, rows.y, width)
        _write_pieces(work, material, slot, outline, rows, x, 0, length)
        store(work.piece_triangle, slot, ramp() + first_triangle)
        covered_rows |= where(minimum(length, heights - step) > 0, 1 << step, 0)
        rows = _Rows(rows.y + 1.0, rows.first_pixel + work.width)
        slot += LANES

    # Queue them a triangle at a time, since the order decides between equal depths. A triangle has
    # a bit for each row that it covers, and one call appends eight rows.
    pieces, ninth_row = queue.pieces, queue.slots + 8 * LANES
    store(work.covered_rows, 0, covered_rows)
    for n in range(LANES):
        covered = signed(work.covered_rows[n])
        pieces = append_set_bits(work.queued, pieces, covered & 255, queue.slots + n, LANES)
        if slot > ninth_row:
            pieces = append_set_bits(work.queued, pieces, covered >> 8, ninth_row + n, LANES)
    return _Queue(slot, pieces, queue.piece_length)


@helper
def _scan_alone(work: Record, material: Material, queue: _Queue, triangle: int) -> _Queue:
    """Walk down one triangle, with a row in each lane."""
    n, (slot, pieces, piece_length) = triangle % LANES, queue
    outline, width = load_outlines(work, n), floats(work.width)
    stop_row = signed(work.first_rows[n]) + signed(work.heights[n])
    for first_row in range(work.first_rows[n], stop_row, LANES):
        row = ramp() + first_row
        rows = _Rows(floats(row), row * work.width)
        x, length = _span(outline, rows.y, width)
        length = where(row < stop_row, length, 0)
        offset = 0
        while any_set(length > 0):
            lengths = minimum(length, piece_length)
            _write_pieces(work, material, slot, outline, rows, x, offset, lengths)
            store(work.piece_triangle, slot, triangle)
            pieces = append_set_bits(work.queued, pieces, bits(length > 0), slot, 1)
            slot += LANES
            offset += piece_length
            length -= piece_length
            if slot >= QUEUED_PIECES:
                draw_pieces(work, material.instance, pieces, piece_length)
                slot = pieces = 0
    return _Queue(slot, pieces, piece_length)


@helper
def _queue_for(work: Record, instance: Record, queue: _Queue, piece_length: int) -> _Queue:
    """Return a queue for pieces of this length. Those of another are drawn first."""
    if queue.piece_length == piece_length:
        return queue
    if queue.pieces:
        draw_pieces(work, instance, queue.pieces, queue.piece_length)
    return _Queue(0, 0, piece_length)


@helper
def _are_gray(work: Record, start: int, stop: int) -> bool:
    """Return whether some triangles have no hue, as under white light. One plane is then enough."""
    hues = ints(0)
    for field in range(COLOR_A, FACE_COLOR + 1):
        for first in range(start, stop, LANES):
            colors = load(work.triangles[field], first)
            hues |= where(ramp() < stop - first, colors ^ (colors >> 8), 0)
    return not any_set((hues & 0xFFFF) != 0)


@subroutine
def rasterize(work: Record, instance: Record, start: int, stop: int) -> None:
    """Draw some of the waiting triangles, which all have one instance's material."""
    material = material_of(instance)
    work.is_gray = material.is_solid and not material.is_flat and _are_gray(work, start, stop)
    work.needs_correcting = False
    queue, slot = _Queue(0, 0, LANES), 0  # This `slot` counts stored planes, and not pieces.
    for first in range(start, stop, LANES):
        widest = set_up(work, material, first, stop - first, slot)

        # Most triangles are a few pixels large, and would leave most lanes idle on their own.
        is_large = (load(work.heights, 0) > SMALL_HEIGHT) | (widest > material.piece_length - 0.1)
        if any_set(is_large):
            for n in range(min(LANES, stop - first)):
                queue = _queue_for(work, instance, queue, signed(work.piece_lengths[n]))
                queue = _scan_alone(work, material, queue, slot + n)
        else:
            queue = _queue_for(work, instance, queue, material.piece_length)
            queue = _scan_together(work, material, queue, slot)

        # Draw when the planes or the pieces fill their arrays, and after the last triangle.
        slot += LANES
        if slot == QUEUED_PLANES or queue.slots >= QUEUED_PIECES or first + LANES >= stop:
            draw_pieces(work, instance, queue.pieces, queue.piece_length)
            queue, slot = _Queue(0, 0, LANES), 0
            work.needs_correcting = False
