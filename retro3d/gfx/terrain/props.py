"""What stands on the land. A hash of each spot on a lattice says what is there."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.vector import Vector
from retro3d.gfx.terrain.cover import ZONES, Cover, byte_of, sample, zone_of
from retro3d.gfx.terrain.facets import (
    MATERIAL_SHIFT,
    Frustum,
    is_in_view,
    light_on,
)
from retro3d.gfx.terrain.footing import cells_under, footing_in
from retro3d.gfx.terrain.grid import HEIGHT, Focus, Grids, stored_at
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Records
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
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
from retro3d.kernels.threads import parallel_job

MAX_VERTICES, MAX_FACES, VARIANTS = 24, 24, 4
_ROOM = 2**15  # faces, and as many vertices
#: A kind of prop. Its model is one unit tall, and each of a face's materials is the first of
#: VARIANTS. One grows wherever the cover's byte at `channel` exceeds its zone's threshold.
SPECIES = np.dtype(
    [
        ("spacing", "f8"),  # meters
        ("reach", "f8"),  # how far off it shows, in pixels of focal length
        ("height", "f8"),
        ("channel", "i8"),
        ("least_threshold", "i8"),
        ("thresholds", "u1", ZONES),
        ("vertex_count", "i8"),
        ("face_count", "i8"),
        ("vertices", "f4", (3, MAX_VERTICES)),
        ("normals", "f4", (3, MAX_FACES)),
        ("faces", "i4", (3, MAX_FACES)),
        ("materials", "i4", MAX_FACES),
    ]
)
#: Eight props between the two halves of the work. Each field is LANES long.
_X, _Y, _Z, _SIZE, _SUNLIGHT, _COSINE, _SINE, _VARIANT, _SOWN = range(0, 9 * LANES, LANES)
#: The props of every so many rows, which one thread writes.
PLOT = np.dtype(
    [
        ("vertex_count", "i8"),
        ("face_count", "i8"),
        ("sown", "f4", _SOWN),
        ("vertices", "f4", (3, _ROOM)),
        ("faces", "u4", (3, _ROOM)),
        ("colors", "u4", _ROOM),
    ]
)
_JITTER = 0.6  # of the spacing
_GROWTH = 5.0  # a prop grows over the last fifth of its reach
_SHORE = 3.0  # meters above the sea


class Scatter(NamedTuple):
    grids: Grids
    focus: Focus
    sea_level: float
    top: float
    eye: Vector
    frustum: Frustum
    focal_length: float  # in pixels
    sun: Vector
    cover: Cover
    clearings: Array2D[np.float64]  # (n, 3) of x, z and radius


@helper
def _scrambled(columns: Lanes, row: int) -> Lanes:
    mixed = (columns + (row * 7919 & 0xFFFFFF)) * 0x1E3779B1 + (row & 0xFFFFFF)
    mixed = (mixed ^ mixed >> 15) * 0x2C1B3C6D
    return (mixed ^ mixed >> 12) * 0x297A2D39


@helper
def _share(chance: Lanes, shift: int) -> Lanes:
    """Six of a hash's bits, from 0 to 1."""
    return floats(chance >> shift & 63) * (1 / 63)


@helper
def _cover_at(cover: Cover, place: float, offsets: Lanes) -> Lanes:
    """The columns or rows of the cover's texels, at some meters past a place in the world."""
    texel, side = place / cover.texel, 1 << cover.texture.bits
    return ints(offsets * (1 / cover.texel) + (texel - side * np.floor(texel / side)))


@helper
def _nearness(scatter: Scatter, place: Vector, reach: Lanes) -> Lanes:
    """From 0 at a prop's reach, to 1 at the eye."""
    drop = place.y - scatter.eye.y
    return 1.0 - square_root(place.x * place.x + drop * drop + place.z * place.z) / reach


@helper
def _cleared(scatter: Scatter, x: Lanes, z: Lanes, margin: float, size: Lanes) -> Lanes:
    for n in range(len(scatter.clearings)):
        circle = scatter.clearings[n]
        across, down = x - (circle[0] - scatter.eye.x), z - (circle[1] - scatter.eye.z)
        size = where(across * across + down * down < (circle[2] + margin) ** 2, 0.0, size)
    return size


@helper
def _sow(scatter: Scatter, kind: np.void, column: int, row: int, sown: NDArray[np.float32]) -> int:
    """Work out eight spots of a row. Returns a bit for each that has a prop, left in `sown`."""
    cover, grids, spacing = scatter.cover, scatter.grids, kind["spacing"]
    chance = _scrambled(ramp() + (column & 0xFFFFFF), row + int(spacing) * 4099)
    x = (floats(ramp()) + _share(chance, 26) * _JITTER) * spacing
    z = _share(chance, 20) * (_JITTER * spacing)
    u, v = _cover_at(cover, column * spacing, x), _cover_at(cover, row * spacing, z)
    texels = sample(cover.texture, u, v, ints(0))
    richness, luck = byte_of(texels, kind["channel"]), _share(chance, 14)
    is_likely = richness > kind["least_threshold"]
    if not bits(is_likely):
        return 0

    left, top = column * spacing - scatter.eye.x, row * spacing - scatter.eye.z
    x, z, reach = x + left, z + top, (luck * 0.4 + 0.6) * (kind["reach"] * scatter.focal_length)
    farthest = max(abs(left), abs(left + LANES * spacing), abs(top) + spacing)
    cells = cells_under(grids, scatter.focus, x, z, farthest)
    # One corner's height rules out most of what is left: under water, or too far below.
    rough = stored_at(grids, cells.level, cells.column, cells.row)[HEIGHT]
    is_likely &= _nearness(scatter, Vector(x, rough, z), reach + cells.width) > 0.0
    if not bits(is_likely & (rough > scatter.sea_level - cells.width / 2)):
        return 0

    ground = footing_in(grids, scatter.focus, cells)
    threshold = gather(kind["thresholds"], zone_of(cover, ground.height, ground.steepness, texels))
    # Each limit is a ramp, since the ground under a prop changes a little as it eases.
    size = minimum(floats(richness - threshold) * 0.08, ground.height - scatter.sea_level - _SHORE)
    size = minimum(size, _nearness(scatter, Vector(x, ground.height, z), reach) * _GROWTH)
    size = _cleared(scatter, x, z, kind["height"], size)
    cosine, sine = _share(chance, 8) - 0.5, _share(chance, 2) - 0.5
    length = square_root(cosine * cosine + sine * sine)
    store(sown, _X, x)
    store(sown, _Y, ground.height)
    store(sown, _Z, z)
    store(sown, _SIZE, minimum(size, 1.0) * (luck * 0.5 + 0.7) * kind["height"])
    store(sown, _SUNLIGHT, ground.sunlight)
    store(sown, _COSINE, cosine / length)
    store(sown, _SINE, sine / length)
    store(sown, _VARIANT, floats(chance >> 11 & VARIANTS - 1))
    return bits(size > 0.05)


@helper
def load_vectors(rows: NDArray[np.float32], first: int) -> Vector:
    return Vector(load(rows[0], first), load(rows[1], first), load(rows[2], first))


@helper
def _plant(kind: np.void, own: NDArray[np.float32], sun: Vector, plot: np.void) -> None:
    """Write one prop's model. Its last lanes run over, where the next prop will write."""
    size, cosine, sine = own[_SIZE], own[_COSINE], own[_SINE]
    vertex, face = plot["vertex_count"], plot["face_count"]
    for n in range(0, kind["vertex_count"], LANES):
        x, y, z = load_vectors(kind["vertices"], n)
        store(plot["vertices"][0], vertex + n, (x * cosine + z * sine) * size + own[_X])
        store(plot["vertices"][1], vertex + n, y * size + own[_Y])
        store(plot["vertices"][2], vertex + n, (z * cosine - x * sine) * size + own[_Z])
    for n in range(0, kind["face_count"], LANES):
        for corner in range(3):
            store(plot["faces"][corner], face + n, load(kind["faces"][corner], n) + vertex)
        x, y, z = load_vectors(kind["normals"], n)
        normal = Vector(x * cosine + z * sine, y, z * cosine - x * sine)
        material = load(kind["materials"], n) + signed(own[_VARIANT])
        light = light_on(normal, sun, floats(own[_SUNLIGHT]))
        store(plot["colors"], face + n, material << MATERIAL_SHIFT | light)
    plot["vertex_count"] = vertex + kind["vertex_count"]
    plot["face_count"] = face + kind["face_count"]


@helper
def _add_row(scatter: Scatter, kind: np.void, row: int, plot: np.void) -> None:
    eye, spacing, reach = scatter.eye, kind["spacing"], kind["reach"] * scatter.focal_length
    low, high = max(scatter.sea_level, eye.y - reach), min(scatter.top, eye.y + reach)
    margin, z = kind["height"] * 1.2, row * spacing - eye.z
    half = Vector(LANES / 2 * spacing + margin, (high - low) / 2 + margin, spacing + margin)
    chord = math.sqrt(max(reach * reach - z * z, 0.0))
    first = math.floor((eye.x - chord) / spacing) & -LANES
    stop = math.ceil((eye.x + chord) / spacing) if low <= high else first
    for column in range(first, stop, LANES):
        center = Vector((column + LANES / 2) * spacing - eye.x, (low + high) / 2, z)
        has_room = max(plot["face_count"], plot["vertex_count"]) + LANES * MAX_FACES <= _ROOM
        if has_room and is_in_view(scatter.frustum, center, half):
            sown = _sow(scatter, kind, column, row, plot["sown"])
            for prop in range(LANES if sown else 0):
                if sown >> prop & 1:
                    _plant(kind, plot["sown"][prop:], scatter.sun, plot)


@parallel_job
def add_props(
    scatter: Scatter,
    species: Annotated[Records, SPECIES],
    plots: Annotated[Records, PLOT],
    start: int,
    stop: int,
) -> None:
    """Write the props that may show. The plots take the lattices' rows in turn."""
    for number in range(start, stop):
        plot = plots[number]
        plot["vertex_count"] = plot["face_count"] = 0
        for n in range(len(species)):
            kind = species[n]
            middle = math.floor(scatter.eye.z / kind["spacing"])
            rows = math.ceil(kind["reach"] * scatter.focal_length / kind["spacing"])
            for row in range(middle - rows + number, middle + rows + 1, len(plots)):
                _add_row(scatter, kind, row, plot)
