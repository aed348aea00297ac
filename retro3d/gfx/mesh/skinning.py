"""Morph targets and linear blend skinning, straight into the layout that the rasterizer reads.

Vertices go in blocks of eight. Neighbors follow the same few joints, so each block lists its
joints with eight weights for each. That needs no gathers, and allows any number of influences.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.models.skeleton import Binding
from retro3d.geometry.vector import ORIGIN, Vector
from retro3d.geometry.vector_helpers import cross, dot, scaled
from retro3d.gfx.mesh.clusters import CLUSTER, GEOMETRY, Geometry, _bound_axis, bound_clusters
from retro3d.gfx.mesh.transform import load_vectors
from retro3d.kernels.jit import helper, kernel, signed
from retro3d.kernels.pointers import address_of
from retro3d.kernels.records import Records
from retro3d.kernels.signatures import Array1D, Array2D, Array3D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    floats,
    gather,
    load,
    multiply_add,
    square_root,
    store,
    where,
)

_MAX_COORDINATE = 1e18  # Beyond this, float32 would overflow in a product.


class BlockLists(NamedTuple):
    """This is a sparse table: each block of vertices has a list of entries."""

    starts: Array1D[np.int64]  # where each block's entries begin, and where the last one's end
    keys: Array1D[np.int64]  # each entry's joint, or the offset of its morph weight
    values: Array2D[np.float32]  # each entry's rows of LANES numbers, end to end


class Skin(NamedTuple):
    """A Skin holds what `deform` needs to know of one mesh."""

    blocks: Array2D[np.float32]  # for each block, rows of x, y and z, and then the normals' rows
    joints: BlockLists  # of weights
    morphs: BlockLists  # of what to add to a block
    faces: Array2D[np.uint32]  # as in `Geometry`
    ranges: Annotated[Records, CLUSTER]
    header: Annotated[Records, GEOMETRY]


class Deformed(NamedTuple):
    """These are the arrays of a mesh that differ from one pose to another."""

    vertices: Array2D[np.float32]
    normals: Array2D[np.float32]
    boxes: Array2D[np.float32]
    header: Annotated[Records, GEOMETRY]


def make_skin(
    bindings: Sequence[Binding], geometry: Geometry, sources: Array1D[np.uint32]
) -> tuple[Skin, Any]:
    """Lay out a part's bindings in its mesh's order. The header points into the second result."""
    rows = np.zeros((len(sources), 6), np.float32)
    joints, morphs = [], []
    order = np.argsort(sources)
    starts = np.cumsum([0, *(len(binding.vertices) for binding in bindings)])
    copies = np.split(order, np.searchsorted(sources[order], starts[1:-1]))
    for binding, start, new in zip(bindings, starts, copies, strict=False):
        old = sources[new] - start
        # A mirror's cofactor matrix turns normals inward, so they start out reversed.
        signs = np.repeat([1, -1 if binding.is_mirrored else 1], 3)
        normals = 0 * binding.vertices if binding.normals is None else binding.normals
        rows[new] = np.hstack([binding.vertices[old], normals[old]]) * signs
        vertex, influence = np.nonzero(binding.weights[old])
        at = old[vertex], influence
        joints.append((new[vertex], binding.joints[at], binding.weights[at][:, None]))
        target, vertex = np.nonzero(binding.morphs[:, old].any(axis=2))
        offsets = binding.morphs[target, old[vertex]] * signs
        morphs.append((new[vertex], binding.first_weight + target, offsets))

    blocks = rows.reshape(-1, LANES, 6).transpose(0, 2, 1).reshape(-1, 6 * LANES).copy()
    lists = _list_by_block(joints, len(blocks)), _list_by_block(morphs, len(blocks))
    clusters = bound_clusters(geometry, ORIGIN)
    return Skin(blocks, *lists, geometry.faces, clusters.ranges, clusters.header), clusters


def _list_by_block(entries: Sequence[tuple[NDArray[Any], ...]], block_count: int) -> BlockLists:
    """Group arrays of vertices, keys and rows of values by their block and key."""
    vertices, keys, values = map(np.concatenate, zip(*entries, strict=True))
    pairs, entry = np.unique(((vertices // LANES) << 32) | keys, return_inverse=True)
    table = np.zeros((len(pairs), values.shape[1], LANES), np.float32)
    np.add.at(table.transpose(0, 2, 1), (entry, vertices % LANES), values)
    starts = np.searchsorted(pairs >> 32, np.arange(block_count + 1))
    return BlockLists(starts, pairs & 0xFFFFFFFF, table.reshape(-1, values.shape[1] * LANES))


@helper
def _add_scaled(total: Vector, vector: Vector, factor: Lanes) -> Vector:
    return Vector(
        multiply_add(vector.x, factor, total.x),
        multiply_add(vector.y, factor, total.y),
        multiply_add(vector.z, factor, total.z),
    )


@helper
def _column(matrix: Array2D[np.float32], n: int) -> Vector:
    return Vector(matrix[0, n], matrix[1, n], matrix[2, n])


@helper
def _store_scaled(rows: Array2D[np.float32], first: int, vector: Vector, factor: Lanes) -> None:
    store(rows[0], first, vector.x * factor)
    store(rows[1], first, vector.y * factor)
    store(rows[2], first, vector.z * factor)


@helper
def _skin_block(
    skin: Skin,
    block: int,
    properties: Array1D[np.float64],
    matrices: Array3D[np.float32],
    out: Deformed,
) -> None:
    # Blend the joints' matrices, column by column.
    x_axis = y_axis = z_axis = moved = Vector(floats(0), floats(0), floats(0))
    for entry in range(skin.joints.starts[block], skin.joints.starts[block + 1]):
        matrix = matrices[np.uintp(skin.joints.keys[np.uintp(entry)])]
        weights = load(skin.joints.values, entry * LANES)
        x_axis = _add_scaled(x_axis, _column(matrix, 0), weights)
        y_axis = _add_scaled(y_axis, _column(matrix, 1), weights)
        z_axis = _add_scaled(z_axis, _column(matrix, 2), weights)
        moved = _add_scaled(moved, _column(matrix, 3), weights)

    point = _morphed(skin, block, 0, properties)
    moved = _add_scaled(moved, x_axis, point.x)
    moved = _add_scaled(moved, y_axis, point.y)
    moved = _add_scaled(moved, z_axis, point.z)
    # NaN keeps a bad vertex out of its cluster's box, and its faces out of the picture.
    factor = where(dot(moved, moved) < _MAX_COORDINATE**2, floats(1), floats(math.nan))
    _store_scaled(out.vertices, block * LANES, moved, factor)

    if skin.header[0].has_vertex_normals:
        # Multiply by the cofactor matrix, which keeps normals perpendicular under any scale.
        given = _morphed(skin, block, 3 * LANES, properties)
        normal = cross(z_axis, _add_scaled(scaled(x_axis, given.y), y_axis, 0.0 - given.x))
        normal = _add_scaled(normal, cross(x_axis, y_axis), given.z)
        _store_scaled(out.normals, block * LANES, normal, 1.0 / square_root(dot(normal, normal)))


@helper
def _morphed(skin: Skin, block: int, offset: int, properties: Array1D[np.float64]) -> Vector:
    """Return a block's points or normals, with each morph target added by its weight."""
    vector = load_vectors(skin.blocks, LANES, block * 6 * LANES + offset)
    for entry in range(skin.morphs.starts[block], skin.morphs.starts[block + 1]):
        weight = properties[skin.morphs.keys[entry]]
        if weight != 0:
            change = load_vectors(skin.morphs.values, LANES, entry * 6 * LANES + offset)
            vector = _add_scaled(vector, change, floats(weight))
    return vector


@helper
def _corner(vertices: Array2D[np.float32], indices: Lanes) -> Vector:
    x, y, z = vertices[0], vertices[1], vertices[2]
    return Vector(gather(x, indices), gather(y, indices), gather(z, indices))


@helper
def _write_face_normals(faces: Array2D[np.uint32], out: Deformed) -> None:
    for face in range(0, faces.shape[1], LANES):
        a = _corner(out.vertices, load(faces[0], face))
        b = _corner(out.vertices, load(faces[1], face))
        c = _corner(out.vertices, load(faces[2], face))
        normal = cross(_add_scaled(b, a, floats(-1)), _add_scaled(c, a, floats(-1)))
        _store_scaled(out.normals, face, normal, 1.0 / square_root(dot(normal, normal)))


@kernel
def deform(
    skin: Skin,
    properties: Array1D[np.float64],
    joint_matrices: Array3D[np.float32],
    out: Deformed,
    bounds: Array2D[np.float64],
) -> int:
    """Fill `out`, widen `bounds` to hold the mesh, and return the address of its header."""
    for block in range(len(skin.blocks)):
        _skin_block(skin, block, properties, joint_matrices, out)
    if not skin.header[0].has_vertex_normals:
        _write_face_normals(skin.faces, out)

    # Find each cluster's box.
    for cluster in range(len(skin.ranges)):
        first = signed(skin.ranges[cluster].first_vertex)
        stop = first + signed(skin.ranges[cluster].vertex_count)
        for axis in range(3):
            center, half_size = _bound_axis(out.vertices[axis], first, stop)
            out.boxes[axis, cluster] = center
            out.boxes[3 + axis, cluster] = half_size
            if half_size >= 0:
                bounds[0, axis] = min(bounds[0, axis], center - half_size)
                bounds[1, axis] = max(bounds[1, axis], center + half_size)

    # The faces, colors and texture coordinates are shared with every other pose.
    out.header[0] = skin.header[0]
    header = out.header[0]
    header.vertices = address_of(out.vertices)
    header.normals = address_of(out.normals)
    header.boxes = address_of(out.boxes)
    return address_of(out.header)
