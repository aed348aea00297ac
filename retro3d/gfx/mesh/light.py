"""Colored light on points with normals: a smooth mesh's vertices, or a flat one's faces."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.vector import Vector
from retro3d.gfx.color import Rgb, pack_rgb, unpack_rgb
from retro3d.gfx.mesh.copies import transform
from retro3d.kernels.jit import helper
from retro3d.kernels.simd import LANES, Lanes, floats, load, maximum, square_root, store
from retro3d.kernels.threads import parallel_job

#: The sun's `place` is the direction towards it, and its `reach` is 0.
LAMP = np.dtype([("place", "f8", 3), ("color", "f4", 3), ("reach", "f4")])


class MeshLighting(NamedTuple):
    ambient: Rgb
    lamps: NDArray[np.void]
    eye: Vector


class Surfels(NamedTuple):
    """Bits of surface. Each array has a column for each, padded to a multiple of LANES."""

    points: NDArray[np.float32]
    normals: NDArray[np.float32]
    colors: NDArray[np.uint32]


@helper
def load_vectors(rows: NDArray[np.float32], first: int) -> Vector:
    return Vector(load(rows[0], first), load(rows[1], first), load(rows[2], first))


@helper
def _dot(a: Vector, b: Vector) -> Lanes:
    return a.x * b.x + a.y * b.y + a.z * b.z


@helper
def _falling_on(lamp: np.void, eye: Vector, point: Vector, normal: Vector) -> Lanes:
    """Lambert's law: the cosine between the normal and the way to the lamp, less with distance."""
    x, y, z = lamp["place"][0], lamp["place"][1], lamp["place"][2]
    if lamp["reach"] == 0:
        return _dot(normal, Vector(floats(x), floats(y), floats(z)))
    way = Vector(x - eye.x - point.x, y - eye.y - point.y, z - eye.z - point.z)
    squared = _dot(way, way)
    left = maximum(1.0 - squared * (1 / lamp["reach"] ** 2), 0.0)
    return _dot(normal, way) / square_root(squared) * left * left


@helper
def _light_at(lighting: MeshLighting, point: Vector, normal: Vector, side: float) -> Rgb:
    ambient, per_length = lighting.ambient, side / square_root(_dot(normal, normal))
    red, green, blue = floats(ambient.red), floats(ambient.green), floats(ambient.blue)
    for n in range(len(lighting.lamps)):
        lamp = lighting.lamps[n]
        strength = maximum(_falling_on(lamp, lighting.eye, point, normal) * per_length, 0.0)
        red += strength * lamp["color"][0]
        green += strength * lamp["color"][1]
        blue += strength * lamp["color"][2]
    return Rgb(red, green, blue)


@parallel_job
def illuminate(
    surfels: Surfels,
    placements: NDArray[np.void],
    lighting: MeshLighting,
    lit: NDArray[np.uint32],
    first_block: int,
    stop_block: int,
) -> None:
    """`lit` is (sides, copies, surfels). A second side is the back. A block is eight surfels."""
    blocks_per_copy = len(surfels.colors) // LANES
    for block in range(first_block, stop_block):
        copy, n = block // blocks_per_copy, block % blocks_per_copy * LANES
        point = transform(placements[copy]["to_world"], load_vectors(surfels.points, n))
        normal = transform(placements[copy]["normal_to_world"], load_vectors(surfels.normals, n))
        own = unpack_rgb(load(surfels.colors, n))
        for side in range(len(lit)):
            light = _light_at(lighting, point, normal, 1.0 - 2.0 * side)
            color = Rgb(own.red * light.red, own.green * light.green, own.blue * light.blue)
            store(lit[side, copy], n, pack_rgb(color))
