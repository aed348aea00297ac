"""Procedural scattering of props: the trees, rocks and houses that stand on the land.

No prop is stored. Each type has a jittered grid of sites, and a hash of a site's column and row
gives its prop's offset, size and rotation. The land cover decides whether the prop is there.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.gfx.mesh.clusters import CLUSTER_FACES
from retro3d.gfx.terrain.cover import ZONES, Cover, channel, sample, zone_of
from retro3d.gfx.terrain.gbuffer import MATERIAL_SHIFT, light_level
from retro3d.gfx.terrain.grid import (
    HEIGHT,
    Focus,
    Grids,
    cells_under,
    sample_ground,
    stored_point,
    water_level_in,
)
from retro3d.gfx.terrain.rings import Frustum, is_in_frustum
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Records
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    any_set,
    bits,
    floats,
    gather,
    ints,
    load,
    minimum,
    ramp,
    square_root,
    store,
    where,
)
from retro3d.kernels.threads import parallel_job, unchecked

MAX_VERTICES, MAX_FACES, VARIANTS = 32, 40, 4
_BATCH_CAPACITY = 2**15  # faces, and as many vertices
PROP_TYPE = np.dtype(
    [
        ("spacing", "f8"),  # meters between sites
        ("range", "f8"),  # the draw distance, in meters for each pixel of focal length
        ("height", "f8"),  # meters; the model itself is one unit tall
        ("channel", "i8"),  # a prop stands where this channel of the cover exceeds a threshold
        ("min_threshold", "i8"),
        ("thresholds", "u1", ZONES),
        ("vertex_count", "i8"),
        ("face_count", "i8"),
        ("vertices", "f4", (3, MAX_VERTICES)),
        ("normals", "f4", (3, MAX_FACES)),
        ("faces", "i4", (3, MAX_FACES)),
        ("materials", "i4", MAX_FACES),  # each is the first of VARIANTS in a row
    ]
)
_INSTANCE_FIELDS = "x", "y", "z", "scale", "sunlight", "cosine", "sine", "variant"
#: A batch holds the triangles that one thread writes, and the eight instances that it is at.
BATCH = np.dtype(
    [
        ("vertex_count", "i8"),
        ("face_count", "i8"),
        *((name, "f4", LANES) for name in _INSTANCE_FIELDS),
        ("vertices", "f4", (3, _BATCH_CAPACITY)),
        ("faces", "u4", (3, _BATCH_CAPACITY)),
        ("colors", "u4", _BATCH_CAPACITY),
    ]
)
_BELT_ROWS = 8  # A belt is this many rows of sites, which are scattered together.
_JITTER = 0.6  # as a fraction of the spacing
_GROWTH = 5.0  # a prop grows from nothing over the last fifth of its draw distance
_MIN_HEIGHT = 3.0  # meters above the water


class Scatter(NamedTuple):
    """Scatter holds everything about a frame that decides where props stand."""

    grids: Grids
    focus: Focus
    bottom: float  # no dry land is lower
    top: float  # no land is higher
    camera: Vector
    frustum: Frustum
    focal_length: float  # in pixels
    sun: Vector
    cover: Cover
    clearings: Array2D[np.float64]  # (n, 3): the x, z and radius of circles with no props


@unchecked
@parallel_job
def scatter_props(
    scatter: Scatter,
    prop_types: Annotated[Records, PROP_TYPE],
    batches: Annotated[Records, BATCH],
    start: int,
    stop: int,
) -> None:
    """Fill batches with the props that may be visible. They take the belts of sites in turn."""
    for index in range(start, stop):
        batch = batches[index]
        batch["vertex_count"] = batch["face_count"] = 0
        for n in range(len(prop_types)):
            prop = prop_types[n]
            middle = math.floor(scatter.camera.z / prop["spacing"])
            rows = math.ceil(prop["range"] * scatter.focal_length / prop["spacing"])
            first = middle - rows + index * _BELT_ROWS
            for row in range(first, middle + rows + 1, len(batches) * _BELT_ROWS):
                _scatter_belt(scatter, prop, row, batch)
                _end_cluster(batch)


@helper
def _end_cluster(batch: np.void) -> None:
    """Fill up the last cluster and its block of vertices, or its box would reach the next belt."""
    face, vertex = batch["face_count"], batch["vertex_count"]
    batch["face_count"] = -(-face // CLUSTER_FACES) * CLUSTER_FACES
    batch["vertex_count"] = -(-vertex // LANES) * LANES
    for axis in range(3):
        batch["faces"][axis][face : batch["face_count"]] = 0
        vertices = batch["vertices"][axis]
        vertices[vertex : batch["vertex_count"]] = vertices[max(vertex - 1, 0)]


@helper
def _scatter_belt(scatter: Scatter, prop: np.void, first_row: int, batch: np.void) -> None:
    """Go along some rows of sites square by square, so that the rasterizer's clusters are small."""
    camera, spacing = scatter.camera, prop["spacing"]
    radius = prop["range"] * scatter.focal_length
    # Clip the belt to the sphere of the draw distance.
    z = (first_row + _BELT_ROWS / 2) * spacing - camera.z
    nearest_z = max(abs(z) - _BELT_ROWS / 2 * spacing, 0.0)
    half_chord = math.sqrt(max(radius * radius - nearest_z * nearest_z, 0.0))
    low, high = max(scatter.bottom, camera.y - radius), min(scatter.top, camera.y + radius)
    first = math.floor((camera.x - half_chord) / spacing) & -LANES
    stop = math.ceil((camera.x + half_chord) / spacing) if low <= high else first
    # Cull eight sites at a time, by a box around all that could stand on them.
    margin = prop["height"] * 1.2
    half_size = Vector(LANES / 2 * spacing + margin, (high - low) / 2 + margin, spacing + margin)
    half_square = Vector(half_size.x, half_size.y, half_size.z + _BELT_ROWS / 2 * spacing)
    frustum = Frustum(scatter.frustum.sides, camera.y, min(scatter.frustum.distance, radius))
    for column in range(first, stop, LANES):
        x, y = (column + LANES / 2) * spacing - camera.x, (low + high) / 2
        if not is_in_frustum(frustum, Vector(x, y, z), half_square):
            continue
        for row in range(first_row, first_row + _BELT_ROWS):
            if is_in_frustum(frustum, Vector(x, y, row * spacing - camera.z), half_size):
                _scatter_sites(scatter, prop, column, row, batch)


@helper
def _scatter_sites(scatter: Scatter, prop: np.void, column: int, row: int, batch: np.void) -> None:
    """Append the props of eight sites, if the batch has room for them."""
    if max(batch["face_count"], batch["vertex_count"]) + LANES * MAX_FACES > _BATCH_CAPACITY:
        return
    mask = _make_instances(scatter, prop, column, row, batch)
    for instance in range(LANES if mask else 0):
        if (mask >> instance) & 1:
            _append_instance(prop, instance, scatter.sun, batch)


@helper
def _make_instances(scatter: Scatter, prop: np.void, column: int, row: int, batch: np.void) -> int:
    """Store the instances of eight sites in the batch. Return a bit for each that has a prop."""
    cover, grids = scatter.cover, scatter.grids
    spacing = prop["spacing"]
    # Jitter the sites. The spacing salts the hash, so that each type has a pattern of its own.
    hashes = _hash(ramp() + (column & 0xFFFFFF), row + int(spacing) * 4099)
    x = (floats(ramp()) + _random(hashes, 26) * _JITTER) * spacing
    z = _random(hashes, 20) * (_JITTER * spacing)

    # Stop early if the cover is too thin for any zone.
    u, v = _cover_texel(cover, column * spacing, x), _cover_texel(cover, row * spacing, z)
    texels = sample(cover.texture, u, v, ints(0))
    density = channel(texels, prop["channel"])
    is_candidate = density > prop["min_threshold"]
    if not any_set(is_candidate):
        return 0

    # Make the positions camera-relative. A larger prop is drawn from farther away.
    left, top = column * spacing - scatter.camera.x, row * spacing - scatter.camera.z
    x, z = x + left, z + top
    size = _random(hashes, 14)
    radius = (size * 0.4 + 0.6) * (prop["range"] * scatter.focal_length)
    max_distance = max(abs(left), abs(left + LANES * spacing), abs(top) + spacing)
    cells = cells_under(grids, scatter.focus, x, z, max_distance)

    # Stop early if one corner of each cell shows it to be out of range or under water.
    corner = stored_point(grids, cells.level, cells.column, cells.row)[HEIGHT]
    is_candidate &= _closeness(scatter, Vector(x, corner, z), radius + cells.width) > 0.0
    if not any_set(is_candidate):
        return 0
    water = water_level_in(grids, cells)
    if not any_set(is_candidate & (corner > water - cells.width / 2)):
        return 0

    # Each limit shrinks a prop gradually. A hard cut would pop as the ground under it morphs.
    ground = sample_ground(grids, scatter.focus, cells)
    threshold = gather(prop["thresholds"], zone_of(cover, ground.height, ground.steepness, texels))
    growth = floats(density - threshold) * 0.08
    growth = minimum(growth, ground.height - water - _MIN_HEIGHT)
    growth = minimum(growth, _closeness(scatter, Vector(x, ground.height, z), radius) * _GROWTH)
    growth = _zero_in_clearings(scatter, x, z, prop["height"], growth)

    # A random vector, once normalized, gives a rotation with no trigonometry.
    cosine, sine = _random(hashes, 8) - 0.5, _random(hashes, 2) - 0.5
    length = square_root(cosine * cosine + sine * sine)
    store(batch["x"], 0, x)
    store(batch["y"], 0, ground.height)
    store(batch["z"], 0, z)
    store(batch["scale"], 0, minimum(growth, 1.0) * (size * 0.5 + 0.7) * prop["height"])
    store(batch["sunlight"], 0, ground.sunlight)
    store(batch["cosine"], 0, cosine / length)
    store(batch["sine"], 0, sine / length)
    store(batch["variant"], 0, floats((hashes >> 11) & (VARIANTS - 1)))
    return bits(growth > 0.05)


@helper
def _append_instance(prop: np.void, instance: int, sun: Vector, batch: np.void) -> None:
    """Append one instance's triangles. Spare lanes spill over to where the next one will go."""
    scale = batch["scale"][instance]
    cosine, sine = batch["cosine"][instance], batch["sine"][instance]
    vertex, face = batch["vertex_count"], batch["face_count"]
    # Rotate the vertices about y, scale them and translate them.
    for n in range(0, prop["vertex_count"], LANES):
        x, y, z = _load_rotated(prop["vertices"], n, cosine, sine)
        store(batch["vertices"][0], vertex + n, x * scale + batch["x"][instance])
        store(batch["vertices"][1], vertex + n, y * scale + batch["y"][instance])
        store(batch["vertices"][2], vertex + n, z * scale + batch["z"][instance])
    # Copy the faces, and give each its G-buffer word.
    for n in range(0, prop["face_count"], LANES):
        for corner in range(3):
            store(batch["faces"][corner], face + n, load(prop["faces"][corner], n) + vertex)
        normal = _load_rotated(prop["normals"], n, cosine, sine)
        material = load(prop["materials"], n) + signed(batch["variant"][instance])
        light = light_level(normal, sun, floats(batch["sunlight"][instance]))
        store(batch["colors"], face + n, (material << MATERIAL_SHIFT) | light)
    batch["vertex_count"] = vertex + prop["vertex_count"]
    batch["face_count"] = face + prop["face_count"]


@helper
def _load_rotated(vectors: Array2D[np.float32], first: int, cosine: float, sine: float) -> Vector:
    x, y, z = load(vectors[0], first), load(vectors[1], first), load(vectors[2], first)
    return Vector(x * cosine + z * sine, y, z * cosine - x * sine)


@helper
def _hash(columns: Lanes, row: int) -> Lanes:
    mixed = (columns + ((row * 7919) & 0xFFFFFF)) * 0x1E3779B1 + (row & 0xFFFFFF)
    mixed = (mixed ^ (mixed >> 15)) * 0x2C1B3C6D
    return (mixed ^ (mixed >> 12)) * 0x297A2D39


@helper
def _random(hashes: Lanes, shift: int) -> Lanes:
    """Return six bits of each hash as a number from 0 to 1."""
    return floats((hashes >> shift) & 63) * (1 / 63)


@helper
def _cover_texel(cover: Cover, start: float, offsets: Lanes) -> Lanes:
    """Return the cover's columns or rows at `start + offsets` meters, wrapping in float64."""
    texel = start / cover.meters_per_texel
    side = 1 << cover.texture.bits
    return ints(offsets * (1 / cover.meters_per_texel) + (texel - side * np.floor(texel / side)))


@helper
def _closeness(scatter: Scatter, position: Vector, radius: Lanes) -> Lanes:
    """Return 1 at the camera, falling to 0 at `radius` from it."""
    y = position.y - scatter.camera.y
    return 1.0 - square_root(position.x * position.x + y * y + position.z * position.z) / radius


@helper
def _zero_in_clearings(scatter: Scatter, x: Lanes, z: Lanes, margin: float, growth: Lanes) -> Lanes:
    for n in range(len(scatter.clearings)):
        circle = scatter.clearings[n]
        dx, dz = x - (circle[0] - scatter.camera.x), z - (circle[1] - scatter.camera.z)
        growth = where(dx * dx + dz * dz < (circle[2] + margin) ** 2, 0.0, growth)
    return growth
