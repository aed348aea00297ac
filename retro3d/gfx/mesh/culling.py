"""From a frame's draws to the list of clusters that are in view: frustum culling and sorting.

Draws keep their order. Within an opaque instance the clusters go from near to far, so that the
depth test hides as much as it can. Within an alpha-blended call they go from far to near.
"""

from typing import Annotated, NamedTuple

import numpy as np

from retro3d import limits
from retro3d.geometry.vector import Vector
from retro3d.geometry.vector_helpers import vector_of
from retro3d.gfx.framebuffer import NO_CLEAR
from retro3d.gfx.mesh.clusters import CLUSTER_FACES, GEOMETRY
from retro3d.gfx.mesh.commands import (
    ALPHA_BLEND,
    DRAW,
    DRAW_BYTES,
    FLOAT32,
    OPAQUE,
    POSE,
    POSE_BYTES,
)
from retro3d.gfx.mesh.shading import TEXTURE
from retro3d.gfx.mesh.transform import load_vectors, transform, write_matrix
from retro3d.gfx.mesh.workspace import SORTED_CLUSTERS
from retro3d.kernels.jit import helper, kernel, signed, subroutine
from retro3d.kernels.pointers import address_of, array_at
from retro3d.kernels.records import Record, Records, record_type
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    absolute,
    bits,
    clamp,
    float_bits,
    ints,
    lane,
    maximum,
    minimum,
    ramp,
)

MAX_PARTS = 32
INDEX_MASK = 0xFFFFFFFF  # A sort key has an index in its low half.
_STRIP_ROWS = 4
_TINY_AREA = 1000  # pixels in a cluster's box
_LARGE_AREA = 12_000  # The faces of a cluster that covers more pixels are worth sorting.
#: Rough costs in nanoseconds: of a face, a pixel of a cluster's box, and a pixel to be cleared.
_FACE_COST, _PIXEL_COST, _CLEAR_COST = 20.0, 0.6, 0.15
_MIN_PART_COST = 12_000.0

#: The frame that is being drawn, and how far its list of draws has been taken.
TARGET = record_type(
    *((name, "i8") for name in ("pixels", "depth", "next_draw", "stop_draw")),  # addresses
    *((name, "i8") for name in ("next_pose", "width", "height", "visible_count")),
    *((name, "i8") for name in ("clear_color", "next_clear_color")),
    ("pixel_aspect", "f8"),
    ("part_rows", "i8", MAX_PARTS + 1),  # where each thread's part of the frame starts
    ("strip_costs", "f8", limits.FRAME_HEIGHT // _STRIP_ROWS + 2),
)
#: One mesh at one pose.
INSTANCE = record_type(
    ("matrix", "f4", (3, 4)),
    *((name, "i8") for name in ("draw", "pose", "texture")),  # addresses
    ("tint", "u4"),  # 0xAARRGGBB
    ("material", "u4"),  # the first of the consecutive instances that are shaded alike
    ("blend", "u1"),
    ("is_mirrored", "?"),
    ("is_flat", "?"),  # whether each face is just one opaque color
)
VISIBLE_CLUSTER = record_type(
    *((name, "i4") for name in ("left", "right", "top", "bottom")),  # its box on screen
    ("max_inv_depth", "f4"),
    ("instance", "u4"),
    ("cluster", "u4"),
    # Clusters with one number have their faces sorted together: from near to far if it is
    # positive, from far to near if it is negative, and not at all if it is 0.
    ("sort_batch", "i4"),
    ("needs_clipping", "?"),
)


class DrawList(NamedTuple):
    """What `cull` hands to the later stages."""

    target: Annotated[Records, TARGET]
    instances: Annotated[Records, INSTANCE]
    visible: Annotated[Records, VISIBLE_CLUSTER]
    order: Array1D[np.int64]  # sort keys for `visible`


@subroutine
def sort(keys: Array1D[np.int64]) -> None:
    """Sort in place with Shellsort, which needs no memory and is quick for short lists."""
    gap = len(keys)
    while gap > 1:
        gap = gap // 3 + 1
        for n in range(gap, len(keys)):
            key, slot = keys[np.uintp(n)], n
            while slot >= gap and keys[np.uintp(slot - gap)] > key:
                keys[np.uintp(slot)] = keys[np.uintp(slot - gap)]
                slot -= gap
            keys[np.uintp(slot)] = key


@helper
def guard_band(target: Record) -> float:
    """Return how many pixels from the frame's middle a vertex may lie without being clipped."""
    return max(target.width, target.height) + 64.0


@helper
def _extent(row: Array1D[np.float32], half_sizes: Vector) -> Lanes:
    """Return how far boxes reach from their centers, along one row of a matrix."""
    x, y, z = half_sizes
    return absolute(x * row[0]) + absolute(y * row[1]) + absolute(z * row[2])


@helper
def _projected(center: Lanes, extent: Lanes, inv_near: Lanes, inv_far: Lanes) -> Lanes:
    """Return the least and the greatest offsets on screen, along one axis, with a margin."""
    low, high = center - extent, center + extent
    return minimum(low * inv_near, low * inv_far) - 1.0, maximum(
        high * inv_near, high * inv_far
    ) + 2.0


@helper
def _list_clusters(
    draws: DrawList, draw: Record, geometry: Record, instance: int, count: int
) -> int:
    """Add an instance's clusters that are in view to the `count` listed, and return the sum."""
    target, matrix = draws.target[0], draws.instances[instance].matrix
    row_length = signed(geometry.cluster_count) + LANES
    boxes = array_at(geometry.boxes, 6 * row_length, FLOAT32)
    for first in range(0, geometry.cluster_count, LANES):
        # Find the boxes around eight clusters in clip space (Arvo's method), and then on screen.
        center = transform(matrix, load_vectors(boxes, row_length, first))
        half_sizes = load_vectors(boxes, row_length, 3 * row_length + first)
        depth_extent = _extent(matrix[2], half_sizes) + absolute(center.z) * 1e-4
        nearest, farthest = center.z - depth_extent, center.z + depth_extent
        inv_near, inv_far = 1.0 / maximum(nearest, draw.near), 1.0 / farthest
        x0, x1 = _projected(center.x, _extent(matrix[0], half_sizes), inv_near, inv_far)
        y0, y1 = _projected(center.y, _extent(matrix[1], half_sizes), inv_near, inv_far)
        left = ints(clamp(x0 + target.width / 2, 0, target.width))
        right = ints(clamp(x1 + target.width / 2, 0, target.width))
        top = ints(clamp(y0 + target.height / 2, 0, target.height))
        bottom = ints(clamp(y1 + target.height / 2, 0, target.height))

        is_in_view = (left < right) & (top < bottom) & (farthest >= draw.near)
        in_view = bits(is_in_view & (ramp() + first < geometry.cluster_count))
        reach = maximum(0.0 - minimum(x0, y0), maximum(x1, y1))
        unclipped = bits((nearest > draw.near) & (reach < guard_band(target)))
        is_blended = draws.instances[instance].blend == ALPHA_BLEND
        is_opaque = draws.instances[instance].blend == OPAQUE
        keys = 0 - float_bits(maximum(center.z, 0.0) if is_blended else inv_near)
        for n in range(min(LANES, signed(geometry.cluster_count) - first)):
            if (in_view >> n) & 1:
                entry = draws.visible[np.uintp(count)]
                entry.left, entry.right = lane(left, n), lane(right, n)
                entry.top, entry.bottom = lane(top, n), lane(bottom, n)
                entry.max_inv_depth = lane(inv_near, n)
                entry.instance = instance
                entry.cluster = first + n
                area = signed(entry.right - entry.left) * signed(entry.bottom - entry.top)
                entry.sort_batch = count + 1 if is_opaque and area > _LARGE_AREA else 0
                entry.needs_clipping = not (unclipped >> n) & 1
                # Tiny clusters hide little, and are read fastest in their order in memory.
                key = 0 if is_opaque and area < _TINY_AREA else signed(lane(keys, n))
                draws.order[np.uintp(count)] = (key << 32) | count
                count += 1
    return count


@helper
def _is_shaded_alike(a: Record, b: Record) -> bool:
    first, second = array_at(a.draw, 1, DRAW)[0], array_at(b.draw, 1, DRAW)[0]
    return (
        (a.texture, a.blend, a.is_flat) == (b.texture, b.blend, b.is_flat)
        and first.is_affine == second.is_affine
        and first.fog_color == second.fog_color
        and first.fog_start == second.fog_start
        and first.fog_density == second.fog_density
    )


@helper
def _write_instance(draws: DrawList, index: int, draw: Record, geometry: Record) -> None:
    """Write the instance for the target's next pose."""
    target, instance = draws.target[0], draws.instances[index]
    instance.draw = target.next_draw
    instance.pose = target.next_draw + DRAW_BYTES + target.next_pose * POSE_BYTES
    pose = array_at(instance.pose, 1, POSE)[0]
    focal = target.width / 2 / draw.half_width
    origin = vector_of(geometry.origin)
    write_matrix(instance.matrix, draw, pose, origin, (focal, focal * target.pixel_aspect))
    instance.is_mirrored = (pose.scale[0] < 0) ^ (pose.scale[1] < 0) ^ (pose.scale[2] < 0)

    # A sheet's frames are textures of one size that lie one after another.
    instance.texture = draw.texture
    if draw.texture:
        texture = array_at(draw.texture, 1, TEXTURE)[0]
        instance.texture += 4 * signed(texture.length) * signed(pose.sheet_frame)
    alpha = int(255 * np.float64(draw.opacity) * draw.mesh_opacity + 0.5)
    is_blended = draw.blend == OPAQUE and (alpha < 255 or draw.is_translucent)
    instance.blend = ALPHA_BLEND if is_blended else draw.blend
    has_varyings = geometry.vertex_colors != 0 or draw.fog_density != 0
    instance.is_flat = instance.blend == OPAQUE and not has_varyings
    # A flat face's color is stored as it is, so its tint clears the top byte.
    instance.tint = (0 if instance.is_flat else alpha << 24) | signed(pose.tint)
    instance.material = index
    if index and _is_shaded_alike(instance, draws.instances[index - 1]):
        instance.material = draws.instances[index - 1].material


@helper
def _sort_group(draws: DrawList, start: int, stop: int) -> None:
    """Sort some listed clusters. If they are alpha-blended, put them in batches too."""
    if start == stop:
        return
    sort(draws.order[start:stop])
    if draws.instances[draws.visible[start].instance].blend == ALPHA_BLEND:
        for n in range(start, stop):
            batch = -1 - (n - (n - start) % SORTED_CLUSTERS)
            draws.visible[draws.order[n] & INDEX_MASK].sort_batch = batch


@helper
def _share_rows(draws: DrawList, max_parts: int) -> tuple[int, float]:
    """Split the rows that need work into parts of equal cost. Return their count and total cost."""
    target = draws.target[0]
    strips = (target.height + _STRIP_ROWS - 1) // _STRIP_ROWS
    costs = target.strip_costs
    for strip in range(strips + 1):
        costs[strip] = 0.0

    # Note how the cost of a strip changes at the top and the bottom of each cluster.
    first, stop, total = strips, 0, 0.0
    if target.clear_color != NO_CLEAR:
        first, stop = 0, strips
        costs[0] = _CLEAR_COST * target.width * _STRIP_ROWS
        total = costs[0] * strips
    for n in range(target.visible_count):
        entry = draws.visible[n]
        top = signed(entry.top) // _STRIP_ROWS
        bottom = (signed(entry.bottom) + _STRIP_ROWS - 1) // _STRIP_ROWS
        area = signed(entry.right - entry.left) * signed(entry.bottom - entry.top)
        cost = _FACE_COST * CLUSTER_FACES + _PIXEL_COST * area
        costs[top] += cost / (bottom - top)
        costs[bottom] -= cost / (bottom - top)
        first, stop, total = min(first, top), max(stop, bottom), total + cost

    parts = max(min(max_parts, int(total / _MIN_PART_COST)), 1)
    strip, strip_cost, so_far = first, 0.0, 0.0
    for part in range(parts):
        target.part_rows[part] = min(strip * _STRIP_ROWS, target.height)
        while strip < stop and so_far < total * (part + 1) / parts:
            strip_cost += costs[strip]
            so_far += strip_cost
            strip += 1
    target.part_rows[parts] = min(stop * _STRIP_ROWS, target.height)
    return parts, total / 1000


@kernel
def begin(
    targets: Annotated[Records, TARGET],
    commands: Array1D[np.uint8],
    pixels: Array2D[np.uint32],
    depth: Array2D[np.float32],
    pixel_aspect: float,
    clear_color: int,
) -> None:
    """Aim the target at a frame, and at the start of its list of draws."""
    target = targets[0]
    target.pixels, target.depth = address_of(pixels), address_of(depth)
    target.height, target.width = pixels.shape
    target.pixel_aspect = pixel_aspect
    target.next_clear_color = clear_color
    target.next_draw, target.next_pose = address_of(commands), 0
    target.stop_draw = target.next_draw + len(commands)


@kernel
def cull(draws: DrawList, max_parts: int) -> tuple[int, float, bool]:
    """List visible clusters from the next draw on, until the draws end or the list is full.

    Returns how many parts to draw them in, their cost in microseconds, and whether draws remain.
    """
    target = draws.target[0]
    target.clear_color = target.next_clear_color
    target.next_clear_color = NO_CLEAR  # If the list fills up, only its first round clears.
    count = instances = group_start = 0
    group_call = -1  # the call whose alpha-blended clusters are waiting to be sorted
    while target.next_draw < target.stop_draw:
        draw = array_at(target.next_draw, 1, DRAW)[0]
        geometry = array_at(draw.geometry, 1, GEOMETRY)[0]
        if target.next_pose == draw.pose_count:
            target.next_draw += DRAW_BYTES + target.next_pose * POSE_BYTES
            target.next_pose = 0
            continue
        if count + signed(geometry.cluster_count) >= len(draws.visible):
            break
        _write_instance(draws, instances, draw, geometry)
        call = signed(draw.call) if draws.instances[instances].blend == ALPHA_BLEND else -1
        if call < 0 or call != group_call:
            _sort_group(draws, group_start, count)
            group_start, group_call = count, call
        before = count
        count = _list_clusters(draws, draw, geometry, instances, count)
        instances += int(count > before)
        target.next_pose += 1
    _sort_group(draws, group_start, count)
    target.visible_count = count
    parts, cost = _share_rows(draws, max_parts)
    return parts, cost, target.next_draw < target.stop_draw
