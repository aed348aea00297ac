"""Running a frame's list of draws, a band of rows at a time.

A band's pixels stay in the cache while everything that reaches into it is drawn. No two threads
share a band, and a pixel's color does not depend on where the bands end.
"""

import threading
from typing import Annotated

import numpy as np

from retro3d.gfx.framebuffer import NO_CLEAR, Framebuffer, clear_range
from retro3d.gfx.mesh import culling
from retro3d.gfx.mesh.assembly import assemble
from retro3d.gfx.mesh.clusters import CLUSTER, CLUSTER_FACES, GEOMETRY, MAX_FACES
from retro3d.gfx.mesh.commands import DRAW, FLOAT32, UINT32
from retro3d.gfx.mesh.culling import INDEX_MASK, DrawList, begin, cull, guard_band, sort
from retro3d.gfx.mesh.spans import rasterize
from retro3d.gfx.mesh.workspace import MATERIAL, TRIANGLE_FIELDS, VERTEX_A, WORKSPACE, Cluster
from retro3d.kernels import threads
from retro3d.kernels.binding import bind
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.pointers import array_at
from retro3d.kernels.records import Record, Records, aligned_zeros
from retro3d.kernels.simd import LANES, any_set, float_bits, floats, lane, load, minimum
from retro3d.kernels.threads import Task, parallel_job

_BAND_PIXELS = 120_000
_PARTS_PER_THREAD = 2
#: Small clusters wait to be rasterized together until they make this many triangles, which fills
#: the lanes of setup.
_BATCH_TRIANGLES = 32
_FIRST_CAPACITY = 2**14  # visible clusters


@helper
def _clear_band(work: Record, color: int) -> None:
    first, count = signed(work.top) * work.width, signed(work.bottom - work.top) * work.width
    pixels = array_at(work.pixels + 4 * first, count, UINT32)
    clear_range(pixels, array_at(work.depth + 4 * first, count, FLOAT32), color)


@helper
def _is_occluded(work: Record, entry: Record, top: int, bottom: int) -> bool:
    """Return whether all that is drawn in a cluster's box is nearer than any of the cluster.

    This is occlusion culling. A cluster that shows seldom takes more than one row to find out.
    """
    width = signed(work.width)
    depth = array_at(work.depth, width * work.height + LANES, FLOAT32)
    for row in range(top, bottom):
        farthest = floats(np.inf)
        for at in range(row * width + entry.left, row * width + entry.right, LANES):
            farthest = minimum(farthest, load(depth, at))
        if any_set(farthest < entry.max_inv_depth):
            return False
    return True


@helper
def _cluster_of(draws: DrawList, entry: Record) -> Cluster:
    instance = draws.instances[entry.instance]
    draw = array_at(instance.draw, 1, DRAW)[0]
    geometry = array_at(draw.geometry, 1, GEOMETRY)[0]
    vertices = array_at(geometry.clusters, geometry.cluster_count, CLUSTER)[entry.cluster]
    first_face = signed(entry.cluster) * CLUSTER_FACES
    return Cluster(
        instance,
        draw,
        geometry,
        signed(vertices.first_vertex),
        signed(vertices.vertex_count),
        first_face,
        min(CLUSTER_FACES, signed(geometry.face_count) - first_face),
        entry.needs_clipping,
    )


@helper
def _sort_triangles(work: Record, sign: int) -> None:
    """Sort the waiting triangles from near to far if `sign` is 1, and from far to near if -1."""
    count, triangles = signed(work.triangle_count), work.triangles
    for n in range(count):
        depth = floats(0)
        for corner in range(VERTEX_A, VERTEX_A + 3):
            depth += 1.0 / floats(work.screen[triangles[corner, n], 2])
        work.sort_keys[n] = ((sign * signed(lane(float_bits(depth), 0))) << 32) | n
    sort(work.sort_keys[:count])
    for field in range(TRIANGLE_FIELDS):
        for n in range(count):
            work.sorted_field[n] = triangles[field, work.sort_keys[n] & INDEX_MASK]
        for n in range(count):
            triangles[field, n] = work.sorted_field[n]


@helper
def _rasterize_waiting(work: Record, draws: DrawList, sign: int) -> None:
    """Draw the waiting triangles, in runs of one material. Unless `sign` is 0, sort them."""
    if sign:
        _sort_triangles(work, sign)
    materials, count, start = work.triangles[MATERIAL], signed(work.triangle_count), 0
    for stop in range(1, count + 1):
        if stop == count or materials[stop] != materials[stop - 1]:
            rasterize(work, draws.instances[materials[stop - 1]], start, stop)
            start = stop
    work.vertex_count = work.triangle_count = 0


@helper
def _draw_band(work: Record, draws: DrawList) -> None:
    """Draw the clusters that reach into the band. One more turn draws the last that wait."""
    count, batch = draws.target[0].visible_count, 0
    for n in range(count + 1):
        entry = draws.visible[draws.order[n] & INDEX_MASK if n < count else 0]
        top, bottom = max(signed(entry.top), work.top), min(signed(entry.bottom), work.bottom)
        if n < count and top >= bottom:
            continue
        is_full = batch == 0 and work.triangle_count >= _BATCH_TRIANGLES
        if is_full or n == count or entry.sort_batch != batch:
            _rasterize_waiting(work, draws, min(max(batch, -1), 1))
        batch = signed(entry.sort_batch)
        if n < count and not _is_occluded(work, entry, top, bottom):
            assemble(work, _cluster_of(draws, entry))


@parallel_job
def _draw_parts(
    draws: DrawList, workspaces: Annotated[Records, WORKSPACE], first_part: int, stop_part: int
) -> None:
    target, work = draws.target[0], workspaces[first_part]
    work.pixels, work.depth = target.pixels, target.depth
    work.width, work.height = target.width, target.height
    work.guard_band = guard_band(target)
    work.vertex_count = work.triangle_count = 0
    top = target.part_rows[first_part]
    rows = target.part_rows[stop_part] - top
    bands = min(-(-rows * target.width // _BAND_PIXELS), rows)
    for band in range(bands):
        work.top = top + rows * band // bands
        work.bottom = top + rows * (band + 1) // bands
        if target.clear_color != NO_CLEAR:
            _clear_band(work, target.clear_color)
        _draw_band(work, draws)


class _Stages:
    """The two kernels, bound to memory that has room for `capacity` visible clusters."""

    def __init__(self, capacity: int, max_parts: int) -> None:
        self.capacity, self.max_parts = capacity, max_parts
        draws = DrawList(
            np.zeros(1, culling.TARGET),
            np.zeros(capacity, culling.INSTANCE),
            np.zeros(capacity, culling.VISIBLE_CLUSTER),
            np.zeros(capacity, np.int64),
        )
        pixels, depth = np.zeros((1, 1), np.uint32), np.zeros((1, 1), np.float32)
        self.begin = bind(begin, draws.target, then=(np.zeros(0, np.uint8), pixels, depth, 1.0, 0))
        self.cull = bind(cull, draws, max_parts)
        self.draw_parts = Task(_draw_parts, draws, aligned_zeros(max_parts, WORKSPACE))


_per_thread = threading.local()


def execute(frame: Framebuffer, commands: list[bytes], clear_color: int) -> None:
    """Clear a frame unless the color is NO_CLEAR, and carry out a list of draws on it."""
    draws = np.frombuffer(b"".join(commands), np.uint8)
    max_parts = min(_PARTS_PER_THREAD * threads.MAX_THREADS, culling.MAX_PARTS)
    max_parts = max_parts if threads.MAX_THREADS > 1 else 1
    stages, capacity = getattr(_per_thread, "stages", None), _FIRST_CAPACITY
    while True:
        if not stages or stages.capacity < capacity or stages.max_parts != max_parts:
            stages = _per_thread.stages = _Stages(capacity, max_parts)
        stages.begin(draws, frame._pixels, frame._depth, frame._pixel_aspect, clear_color)
        parts, cost, has_more = stages.cull()
        if not has_more or stages.capacity > MAX_FACES // CLUSTER_FACES:
            break
        capacity = 4 * stages.capacity
    stages.draw_parts.run(parts, cost, finely=True)
    while has_more:  # Even the largest list was filled, so go on from where it ended.
        parts, cost, has_more = stages.cull()
        stages.draw_parts.run(parts, cost, finely=True)
