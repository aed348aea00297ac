"""The vertex stage: projecting a cluster's vertices, and lighting it. Both go eight at a time."""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.gfx.mesh.clipping import outcodes_of
from retro3d.gfx.mesh.clusters import CLUSTER_VERTICES
from retro3d.gfx.mesh.commands import FLOAT32, POINT_LIGHT, POSE, UINT32
from retro3d.gfx.mesh.transform import (
    PIXEL_CENTER,
    dot,
    instance_axes,
    load_vectors,
    transform,
    unrotate,
    vector_of,
)
from retro3d.gfx.mesh.workspace import Cluster
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.pointers import address_of, array_at
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    float_bits,
    floats,
    gather,
    join_channels,
    lane,
    load,
    maximum,
    minimum,
    multiply_add,
    round_down,
    square_root,
    store,
    store_rows,
)

#: Adding this to a level from 0 to 255 leaves that level, rounded, in the float's second byte.
_BYTE_BIAS = 2.0**15 + 0.5


class _Light(NamedTuple):
    red: Lanes
    green: Lanes
    blue: Lanes


@helper
def project_vertices(work: Record, cluster: Cluster) -> None:
    """Write the cluster's vertices to `work.screen`, after those that are there."""
    row_length, first = signed(cluster.geometry.vertex_count), signed(work.vertex_count)
    vertices = array_at(cluster.geometry.vertices, 3 * row_length, FLOAT32)
    middle_x = floats(work.width / 2 - PIXEL_CENTER)
    middle_y = floats(work.height / 2 - PIXEL_CENTER)
    for n in range(0, cluster.vertex_count, LANES):
        point = load_vectors(vertices, row_length, cluster.first_vertex + n)
        point = transform(cluster.instance.matrix, point)

        # The perspective divide.
        inv_depth = 1.0 / point.z
        x = multiply_add(point.x, inv_depth, middle_x)
        y = multiply_add(point.y, inv_depth, middle_y)
        store_rows(work.screen, first + n, x, y, inv_depth, inv_depth)

        if cluster.needs_clipping:
            store(work.clip_space[0], n, point.x)
            store(work.clip_space[1], n, point.y)
            store(work.clip_space[2], n, point.z)
            store(work.outcodes, n, outcodes_of(work, point, cluster.draw.near))

    # Rare steps have loops of their own. Inside another, the compiler would run them regardless.
    if cluster.draw.snaps:
        for n in range(first, first + cluster.vertex_count):
            for axis in range(2):
                snapped = round_down(floats(work.screen[n, axis]) + 1.0) - PIXEL_CENTER
                work.screen[n, axis] = lane(snapped, 0)


@helper
def _times(vectors: Vector, factors: Vector) -> Vector:
    return Vector(vectors.x * factors.x, vectors.y * factors.y, vectors.z * factors.z)


@helper
def _normal_scale(scale: Vector) -> Vector:
    """Return what a scale does to normals, which tip away from an axis that is stretched.

    These are the cofactors of the scale's matrix. Unlike its inverse, they exist for a scale of 0.
    """
    x, y, z = scale.y * scale.z, scale.x * scale.z, scale.x * scale.y
    largest = max(abs(x), abs(y), abs(z))
    largest = -largest if (scale.x < 0) ^ (scale.y < 0) ^ (scale.z < 0) else largest
    return Vector(x / largest, y / largest, z / largest)


@helper
def _stretch_normals(
    work: Record, normals: Array1D[np.float32], row_length: int, count: int, scale: Vector
) -> None:
    """Write to `work.normals` the unit normals of a mesh that is scaled unevenly."""
    normal_scale = _normal_scale(scale)
    for n in range(0, count, LANES):
        normal = _times(load_vectors(normals, row_length, n), normal_scale)
        inv_length = 1.0 / square_root(dot(normal, normal))
        for axis in range(3):
            store(work.normals[axis], n, normal[axis] * inv_length)


@helper
def _surface_points(cluster: Cluster, n: int) -> Vector:
    """Return eight vertices, or the centers of eight faces, from the cluster's nth on."""
    geometry, row_length = cluster.geometry, signed(cluster.geometry.vertex_count)
    vertices = array_at(geometry.vertices, 3 * row_length, FLOAT32)
    if geometry.has_vertex_normals:
        return load_vectors(vertices, row_length, cluster.first_vertex + n)
    faces = array_at(geometry.faces, 3 * signed(geometry.face_count), UINT32)
    x = y = z = floats(0)
    for corner in range(3):
        indices = load(faces, corner * signed(geometry.face_count) + cluster.first_face + n)
        x += gather(vertices, indices, cluster.first_vertex)
        y += gather(vertices, indices, row_length + cluster.first_vertex)
        z += gather(vertices, indices, 2 * row_length + cluster.first_vertex)
    return Vector(x * (1 / 3), y * (1 / 3), z * (1 / 3))


@helper
def _point_light_strength(light: Array1D[np.float32], point: Vector, normal: Vector) -> Lanes:
    """Apply Lambert's law, with a falloff of (1 - (distance / radius)²)²."""
    to_light = Vector(light[0] - point.x, light[1] - point.y, light[2] - point.z)
    squared_distance = dot(to_light, to_light)
    falloff = maximum(1.0 - squared_distance * light[3], 0.0)
    return maximum(dot(normal, to_light) / square_root(squared_distance) * falloff * falloff, 0.0)


@helper
def _add_light(light: _Light, color: Array1D[np.float32], strength: Lanes) -> _Light:
    return _Light(
        multiply_add(strength, color[0], light.red),
        multiply_add(strength, color[1], light.green),
        multiply_add(strength, color[2], light.blue),
    )


@helper
def _lit_channel(levels: Lanes, light: Lanes) -> Lanes:
    return float_bits(minimum(multiply_add(levels & 255, light, _BYTE_BIAS), _BYTE_BIAS + 255))


@helper
def light_cluster(work: Record, cluster: Cluster) -> None:
    """Write `work.lit_colors` for each vertex (Gouraud shading), or else for each face.

    The lights are turned to match the mesh, which is less work than turning every normal.
    """
    draw, geometry = cluster.draw, cluster.geometry
    pose = array_at(cluster.instance.pose, 1, POSE)[0]
    axes, scale = instance_axes(draw, pose), vector_of(pose.scale)
    sun = unrotate(axes, vector_of(draw.sun_direction))
    point_lights = array_at(draw.point_lights, draw.point_light_count, POINT_LIGHT)
    for n in range(len(point_lights)):
        (x, y, z), position = vector_of(point_lights[n].position), vector_of(pose.position)
        local = unrotate(axes, Vector(x - position.x, y - position.y, z - position.z))
        for axis in range(3):
            work.point_lights[n, axis] = local[axis] - geometry.origin[axis] * scale[axis]
        work.point_lights[n, 3] = 1 / np.float64(point_lights[n].radius) ** 2

    if geometry.has_vertex_normals:
        first, count = cluster.first_vertex, cluster.vertex_count
        row_length, colors_address = signed(geometry.vertex_count), geometry.vertex_colors
    else:
        first, count = cluster.first_face, cluster.face_count
        row_length, colors_address = signed(geometry.face_count), geometry.colors
    normals = array_at(geometry.normals, 3 * row_length, FLOAT32)[first:]
    colors = array_at(colors_address, row_length, UINT32)
    sign = -1.0 if scale.x < 0 else 1.0
    if not (scale.x == scale.y == scale.z):
        _stretch_normals(work, normals, row_length, count, scale)
        normals = array_at(address_of(work.normals), 3 * CLUSTER_VERTICES, FLOAT32)
        row_length, sign = CLUSTER_VERTICES, 1.0

    for side in range(1 + int(geometry.is_two_sided)):
        signs = Vector(sign, sign, sign)
        side_sun = _times(sun, signs)
        for n in range(0, count, LANES):
            normal = load_vectors(normals, row_length, n)

            # Add up the ambient light, the sun by Lambert's law, and the point lights.
            light = _Light(
                floats(draw.ambient[0]), floats(draw.ambient[1]), floats(draw.ambient[2])
            )
            light = _add_light(light, draw.sun_color, maximum(dot(normal, side_sun), 0.0))
            if len(point_lights):
                point, normal = _times(_surface_points(cluster, n), scale), _times(normal, signs)
                for k in range(len(point_lights)):
                    strength = _point_light_strength(work.point_lights[k], point, normal)
                    light = _add_light(light, point_lights[k].color, strength)

            color = load(colors, first + n)
            red = _lit_channel(color >> 16, light.red)
            green = _lit_channel(color >> 8, light.green)
            blue = _lit_channel(color, light.blue)
            store(work.lit_colors[side], n, join_channels(red, green, blue) | (color & 0xFF000000))
        sign = -sign  # The back's normals point the other way.
