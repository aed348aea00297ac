"""Laying a mesh out in clusters: small groups of neighboring faces, each with a bounding box.

One test of a box can reject a whole cluster, and a cluster's vertices fit in the nearest cache.
The technique is also known as meshlets.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.kernels.jit import helper, kernel, signed
from retro3d.kernels.pointers import address_of
from retro3d.kernels.records import Records, record_type
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    floats,
    greatest,
    ints,
    least,
    load,
    maximum,
    minimum,
    store,
    where,
)

CLUSTER_FACES = 64
CLUSTER_VERTICES = 3 * CLUSTER_FACES + 2 * LANES  # at most
#: While faces are sorted, each is one integer: its center's x, y and z on a grid, and its index.
_GRID_BITS, _INDEX_BITS = 13, 24
_GRID_MASK = (1 << _GRID_BITS) - 1
MAX_FACES = 1 << _INDEX_BITS

CLUSTER = record_type(first_vertex=np.uint32, vertex_count=np.uint32)
#: The addresses of a mesh's arrays, as in `Geometry`. An array that is missing has the address 0.
GEOMETRY = record_type(
    ("origin", "f8", 3),  # what the vertices are measured from
    *((name, "i8") for name in ("vertices", "faces", "colors", "vertex_colors", "uvs", "normals")),
    ("clusters", "i8"),
    ("boxes", "i8"),  # the centers' x, y and z and then the half sizes, each in a row
    *((name, "u4") for name in ("vertex_count", "face_count", "cluster_count")),
    ("is_two_sided", "?"),
    ("has_vertex_normals", "?"),
)


class Geometry(NamedTuple):
    """A mesh as kernels take it. They trust its indices.

    There are n vertices and m faces, both multiples of LANES. Each run of CLUSTER_FACES faces is a
    cluster, and must keep to a range of CLUSTER_VERTICES vertices.
    """

    vertices: Array2D[np.float32]  # (3, n)
    faces: Array2D[np.uint32]  # (3, m)
    colors: Array1D[np.uint32]  # 0xRRGGBB for each face
    is_two_sided: bool = False
    vertex_colors: Array1D[np.uint32] = np.zeros(0, np.uint32)  # 0xAARRGGBB
    uvs: Array2D[np.float32] = np.zeros((0, 2), np.float32)  # (n, 2), in 65536ths
    normals: Array2D[np.float32] = np.zeros((3, 0), np.float32)  # (3, n) or (3, m), of length 1
    has_vertex_normals: bool = False


class Clusters(NamedTuple):
    """The arrays that `bound_clusters` fills."""

    header: Annotated[Records, GEOMETRY]
    faces: Array2D[np.uint32]  # with indices that count from their cluster's first vertex
    ranges: Annotated[Records, CLUSTER]
    boxes: Array2D[np.float32]


def padded(count: int) -> int:
    """Round up to a multiple of LANES."""
    return -(-count // LANES) * LANES


def bound_clusters(geometry: Geometry, origin: Vector) -> Clusters:
    """Find each cluster's vertices and box. The header points into both sets of arrays."""
    count = -(-geometry.faces.shape[1] // CLUSTER_FACES)
    clusters = Clusters(
        np.zeros(1, GEOMETRY),
        np.empty_like(geometry.faces),
        np.empty(count, CLUSTER),
        np.zeros((6, count + LANES), np.float32),
    )
    if _bound(geometry, origin, clusters) > CLUSTER_VERTICES:
        raise ValueError("the vertices of neighboring faces lie too far apart in their array")
    return clusters


def split_into_clusters(
    vertices: Array2D[np.float64], faces: Array2D[np.uint32]
) -> tuple[Array1D[np.uint32], Array1D[np.uint32], Array2D[np.uint32]]:
    """Sort (m, 3) faces into clusters, and give each cluster its own copy of its vertices.

    Returns which face and which vertex belongs at each new index, and the faces of a `Geometry`.
    """
    order = np.arange(len(faces))
    if len(faces) > CLUSTER_FACES:
        _sort_faces(vertices, faces, order)
        # Within a cluster the faces keep their order, which decides between equal depths.
        full = len(order) // CLUSTER_FACES * CLUSTER_FACES
        order[:full].reshape(-1, CLUSTER_FACES).sort()
        order[full:].sort()
    sources = np.empty(3 * len(faces) + LANES, np.uint32)
    new_faces = np.zeros((3, padded(len(faces))), np.uint32)
    count = _copy_vertices(faces, order, np.full(len(vertices), -1), sources, new_faces)
    return order.astype(np.uint32), sources[:count].copy(), new_faces


@helper
def _coordinate(key: int, axis: int) -> int:
    return (key >> (_INDEX_BITS + axis * _GRID_BITS)) & _GRID_MASK


@helper
def _rank(key: int, axis: int) -> int:
    """Return what orders faces along an axis. The index breaks ties."""
    return (_coordinate(key, axis) << _INDEX_BITS) | (key & (MAX_FACES - 1))


@helper
def _longest_axis(keys: Array1D[np.int64]) -> int:
    longest = length = 0
    for axis in range(3):
        low, high = _GRID_MASK, 0
        for n in range(len(keys)):
            low = min(low, _coordinate(keys[n], axis))
            high = max(high, _coordinate(keys[n], axis))
        if high - low > length:
            longest, length = axis, high - low
    return longest


@helper
def _select(keys: Array1D[np.int64], axis: int, count: int) -> None:
    """Move the `count` lowest along an axis to the front. This is Hoare's quickselect."""
    start, stop, random = 0, len(keys), 1
    while start < count < stop:
        random = random * 48271 % 0x7FFFFFFF
        pivot = _rank(keys[start + random % (stop - start)], axis)
        middle = start
        for n in range(start, stop):  # it always swaps, since a branch would be mispredicted
            key = keys[np.uintp(n)]
            keys[np.uintp(n)] = keys[np.uintp(middle)]
            keys[np.uintp(middle)] = key
            middle += int(_rank(key, axis) < pivot)
        if middle < count:
            start = middle
        else:
            stop = middle


@kernel
def _sort_faces(
    vertices: Array2D[np.float64], faces: Array2D[np.uint32], keys: Array1D[np.int64]
) -> None:
    """Order faces as the leaves of a k-d tree. `keys` holds their indices, before and after."""
    # Put each face's center on a grid, which is as fine along every axis.
    size = 0.0
    for n in range(len(vertices)):
        for axis in range(3):
            offset = abs(vertices[n, axis] - vertices[0, axis])
            size = max(size, offset if offset < math.inf else 0.0)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        for axis in range(3):
            center = (vertices[a, axis] + vertices[b, axis] + vertices[c, axis]) / 3
            fraction = 0.5 + 0.5 * (center - vertices[0, axis]) / np.float64(size)
            cell = int(fraction * _GRID_MASK) if 0.0 <= fraction <= 1.0 else 0
            keys[face] |= cell << (_INDEX_BITS + axis * _GRID_BITS)

    # Halve each group across its longest side, down to single clusters.
    half = CLUSTER_FACES
    while 2 * half < len(keys):
        half *= 2
    while half >= CLUSTER_FACES:
        for start in range(0, len(keys) - half, 2 * half):
            group = keys[start : start + 2 * half]
            _select(group, _longest_axis(group), half)
        half //= 2
    for face in range(len(keys)):
        keys[face] &= MAX_FACES - 1


@kernel
def _copy_vertices(
    faces: Array2D[np.uint32],
    order: Array1D[np.int64],
    new_indices: Array1D[np.int64],
    sources: Array1D[np.uint32],
    new_faces: Array2D[np.uint32],
) -> int:
    """Renumber the vertices as each cluster first uses them, and return how many that makes."""
    count = 0
    for first_face in range(0, len(faces), CLUSTER_FACES):
        first_vertex = count
        for face in range(first_face, min(first_face + CLUSTER_FACES, len(faces))):
            for corner in range(3):
                vertex = faces[order[face], corner]
                if new_indices[vertex] < first_vertex:
                    new_indices[vertex] = count
                    sources[count] = vertex
                    count += 1
                new_faces[corner, face] = new_indices[vertex]
        while count % LANES:
            sources[count] = sources[count - 1]
            count += 1
    return count


@helper
def _corners(faces: Array2D[np.uint32], first: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Return eight faces' vertex indices, and a mask of the faces that are only padding."""
    a, b, c = load(faces[0], first), load(faces[1], first), load(faces[2], first)
    return a, b, c, (a == b) & (a == c)


@helper
def _bound_axis(values: Array1D[np.float32], start: int, stop: int) -> tuple[float, float]:
    """Return the center and half the size of the range of some values, leaving out NaN."""
    lows, highs = floats(math.inf), floats(-math.inf)
    for n in range(start, stop, LANES):
        lows = minimum(lows, load(values, n))
        highs = maximum(highs, load(values, n))
    low, high = np.float64(least(lows)), np.float64(greatest(highs))
    return (low + high) / 2, (high - low) / 2


@helper
def _address_if_any(array: Array1D[np.generic]) -> int:
    return address_of(array) if array.size else 0


@kernel
def _bound(geometry: Geometry, origin: Vector, out: Clusters) -> int:
    """Fill `out`, and return the most vertices that a cluster has."""
    face_count, max_vertices = geometry.faces.shape[1], 0
    for cluster in range(len(out.ranges)):
        start = cluster * CLUSTER_FACES
        faces = range(start, min(start + CLUSTER_FACES, face_count), LANES)

        # Find the range of vertices that the faces use.
        lowest, highest = ints(geometry.vertices.shape[1]), ints(0)
        for face in faces:
            a, b, c, is_padding = _corners(geometry.faces, face)
            lowest = where(is_padding, lowest, minimum(minimum(lowest, a), minimum(b, c)))
            highest = where(is_padding, highest, maximum(maximum(highest, a), maximum(b, c)))
        first = signed(least(lowest)) & -LANES
        stop = max(signed(greatest(highest)) + 1, first)
        out.ranges[cluster].first_vertex = first
        out.ranges[cluster].vertex_count = stop - first
        max_vertices = max(max_vertices, stop - first)

        for face in faces:
            a, b, c, is_padding = _corners(geometry.faces, face)
            store(out.faces[0], face, where(is_padding, 0, a - first))
            store(out.faces[1], face, where(is_padding, 0, b - first))
            store(out.faces[2], face, where(is_padding, 0, c - first))
        for axis in range(3):
            center, half_size = _bound_axis(geometry.vertices[axis], first, stop)
            out.boxes[axis, cluster] = center
            out.boxes[3 + axis, cluster] = half_size

    header = out.header[0]
    for axis in range(3):
        header.origin[axis] = origin[axis]
    header.vertices = address_of(geometry.vertices)
    header.faces = address_of(out.faces)
    header.colors = address_of(geometry.colors)
    header.vertex_colors = _address_if_any(geometry.vertex_colors)
    header.uvs = _address_if_any(geometry.uvs)
    header.normals = _address_if_any(geometry.normals)
    header.clusters = address_of(out.ranges)
    header.boxes = address_of(out.boxes)
    header.vertex_count = geometry.vertices.shape[1]
    header.face_count = face_count
    header.cluster_count = len(out.ranges)
    header.is_two_sided = geometry.is_two_sided
    header.has_vertex_normals = geometry.has_vertex_normals
    return max_vertices
