"""Drawing triangles a band of rows at a time, so that the band's pixels stay in the cache.

Most triangles are a few pixels large, and cost more to set up than to fill. So eight are set up
and stepped down together, one in each lane, and only their spans go one by one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import WHITE
from retro3d.gfx.mesh.assembly import (
    CENTER,
    ROW_BITS,
    TRIANGLES_PER_CHUNK,
    Triangles,
    first_center,
)
from retro3d.gfx.mesh.effects import Effects
from retro3d.gfx.mesh.fragments import BATCH, BandTarget, collect, fill_flat, put_batch
from retro3d.gfx.mesh.sampling import Sampler
from retro3d.gfx.mesh.setup import (
    Corners,
    Point,
    basis_of,
    crossings,
    outline_of,
    plane_through,
    value_at,
)
from retro3d.gfx.mesh.shading import PLANES_LENGTH, Eight, Planes, shade, store_planes
from retro3d.gfx.mesh.spans import (
    MAX_STEPS,
    STEP_LENGTH,
    STEPS_PER_FILL,
    Queue,
    Span,
    list_spans,
    queue_spans,
)
from retro3d.gfx.mesh.vertices import places_of
from retro3d.kernels.jit import helper
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    bits,
    floats,
    gather,
    gather_rows,
    greatest,
    load,
    maximum,
    minimum,
    ramp,
    store,
    where,
)
from retro3d.kernels.threads import parallel_job

Paints = NDArray[np.float32] | None  # a Paint for each vertex, unless the faces are flat
#: What a thread works in. `chosen` is the triangles that reach into its band, a chunk at a time.
WORKSPACE = np.dtype(
    [
        ("whole_steps", "i4", MAX_STEPS * STEP_LENGTH),
        ("real_steps", "f4", MAX_STEPS * STEP_LENGTH),
        ("whole_planes", "i4", STEPS_PER_FILL * PLANES_LENGTH),
        ("real_planes", "f4", STEPS_PER_FILL * PLANES_LENGTH),
        ("order", "u4", MAX_STEPS * LANES + 1),
        ("chosen", "i4", TRIANGLES_PER_CHUNK + 2 * LANES),
        ("batch", BATCH),
    ]
)


class Target(NamedTuple):
    pixels: NDArray[np.uint32]
    depth: NDArray[np.float32]
    layout: NDArray[np.int64]  # the top of the first band, and the rows in each


class _Band(NamedTuple):
    top: int
    bottom: int
    width: int
    canvas: BandTarget
    triangles: Triangles
    chosen: NDArray[np.int32]
    queue: Queue
    planes: Planes
    batch: np.void


class _Queued(NamedTuple):
    """How much of the queue, of its order and of the planes is in use."""

    steps: int
    spans: int
    planes: int


@helper
def _rows_in(band: _Band, packed: Lanes) -> tuple[Lanes, Lanes]:
    return maximum(packed & (1 << ROW_BITS) - 1, band.top), minimum(packed >> ROW_BITS, band.bottom)


@helper
def _choose(band: _Band, chunk_number: int, count: int) -> int:
    """Add a chunk's triangles that reach into the band to the `count` chosen. Returns the sum."""
    chunk, first = band.triangles.chunks[chunk_number], chunk_number * TRIANGLES_PER_CHUNK
    if chunk["top"] >= band.bottom or chunk["bottom"] <= band.top:
        return count
    stop = first + chunk["count"]
    for block in range(first, stop, LANES):
        top, bottom = _rows_in(band, load(band.triangles.rows, block, stop - block))
        reaching = bits(top < bottom)
        for n in range(LANES if reaching else 0):
            band.chosen[np.uintp(count)] = block + n
            count += reaching >> n & 1
    return count


@helper
def _scan_eight(
    paints: Paints,
    sampler: Sampler | None,
    effects: Effects | None,
    band: _Band,
    chosen: range,
    queued: _Queued,
) -> _Queued:
    """Set up the first eight of some chosen triangles, and queue their spans."""
    triangles, step = band.triangles, queued.steps
    is_used = ramp() < chosen.stop - chosen.start
    numbers = where(is_used, load(band.chosen, chosen.start), band.chosen[chosen.start])
    i, j, k, color = gather_rows(triangles.corners, numbers)
    a, b, c = (
        places_of(triangles.places, i),
        places_of(triangles.places, j),
        places_of(triangles.places, k),
    )
    outline, basis = outline_of(a, b, c), basis_of(a, b, c)
    nearness, source = plane_through(basis, a.nearness, b.nearness, c.nearness), color & WHITE
    if paints is not None:
        eight = Eight(Corners(i, j, k), Corners(a.nearness, b.nearness, c.nearness), color, basis)
        store_planes(paints, sampler, effects, eight, band.planes, queued.planes)
        source = ramp() + queued.planes

    row, bottom = _rows_in(band, where(is_used, gather(triangles.rows, numbers), 0))
    for _ in range(greatest(bottom - row)):
        y = floats(row) + 0.5
        one, other = crossings(outline, y)
        left = first_center(minimum(one, other), CENTER, 0, band.width)
        right = first_center(maximum(one, other), CENTER, 0, band.width)
        first, length = row * band.width + left, where(row < bottom, right - left, 0)
        place = Point(floats(left) + (0.5 - basis.anchor.x), y - basis.anchor.y)
        spans = Span(
            first, length, source, value_at(nearness, place), nearness.across, place.x, place.y
        )
        queue_spans(band.queue, step, spans)
        row, step = row + 1, step + STEP_LENGTH
    listed = list_spans(band.queue, queued.steps, step, queued.spans)
    return _Queued(step, listed, queued.planes + PLANES_LENGTH)


@helper
def _fill(
    paints: Paints, sampler: Sampler | None, effects: Effects | None, band: _Band, count: int
) -> None:
    if paints is None:
        fill_flat(effects, band.canvas, band.queue, count)
        return
    next_span = 0
    while next_span < count:
        collected = collect(band.canvas, band.queue, range(next_span, count), band.batch)
        shade(sampler, effects, band.planes, band.batch, collected)
        put_batch(effects, band.canvas, band.batch, collected.blocks)
        next_span = collected.next_span


@helper
def _draw_band(
    paints: Paints, sampler: Sampler | None, effects: Effects | None, band: _Band
) -> None:
    chunks, queued = len(band.triangles.chunks), _Queued(0, 0, 0)
    next_chunk = taken = count = 0
    while taken < count or next_chunk < chunks:
        while count - taken < LANES and next_chunk < chunks:
            store(band.chosen, 0, load(band.chosen, taken))  # those left over go first
            count, taken = _choose(band, next_chunk, count - taken), 0
            next_chunk += 1
        if taken < count:
            queued = _scan_eight(paints, sampler, effects, band, range(taken, count), queued)
            taken = min(taken + LANES, count)
        if queued.steps >= STEPS_PER_FILL * STEP_LENGTH or (
            taken == count and next_chunk == chunks
        ):
            _fill(paints, sampler, effects, band, queued.spans)
            queued = _Queued(0, 0, 0)


@parallel_job
def draw_bands(
    paints: Paints,
    sampler: Sampler | None,
    effects: Effects | None,
    triangles: Triangles,
    target: Target,
    workspaces: NDArray[np.void],
    first_band: int,
    stop_band: int,
) -> None:
    own = workspaces[first_band]
    queue = Queue(own["whole_steps"], own["real_steps"], own["order"])
    planes = Planes(own["real_planes"], own["whole_planes"])
    (height, width), first_row, rows = target.pixels.shape, target.layout[0], target.layout[1]
    for number in range(first_band, stop_band):
        top = first_row + number * rows
        bottom = min(top + rows, height)
        canvas = BandTarget(target.pixels, target.depth, bottom * width)
        band = _Band(
            top, bottom, width, canvas, triangles, own["chosen"], queue, planes, own["batch"]
        )
        _draw_band(paints, sampler, effects, band)
