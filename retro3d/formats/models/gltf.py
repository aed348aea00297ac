"""Read glTF 2 and GLB files into parts that stand in their rest pose, bound to a skeleton."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.models.gltf_file import GltfFile, Json, check_numbers
from retro3d.formats.models.gltf_materials import (
    Material,
    linear_to_srgb,
    read_material,
    vertex_alphas,
)
from retro3d.formats.models.gltf_skeleton import Hierarchy
from retro3d.formats.models.parts import (
    Part,
    UnsupportedError,
    check_size,
    normalize_ints,
    validate,
)
from retro3d.formats.models.resources import Resources
from retro3d.formats.models.skeleton import Binding, rest_matrices

_TRIANGLES, _STRIP, _FAN = 4, 5, 6  # primitive modes


class _Primitive(NamedTuple):
    """This is a piece of a mesh, before any node has placed it. `Binding` explains its fields."""

    part: Part
    morphs: NDArray[np.float32]
    joints: NDArray[np.int64] | None = None  # These count within a skin.
    weights: NDArray[np.floating] | None = None


def read_gltf(path: Path, resources: Resources) -> list[Part]:
    file = GltfFile(path, resources)
    if not file.tree.get("meshes"):
        return []
    if "EXT_mesh_gpu_instancing" in file.tree.get("extensionsUsed", ()):
        resources.warn("only one of each set of GPU instances is shown")
    hierarchy = Hierarchy(file)
    uses = Counter(hierarchy.nodes[node]["mesh"] for node in hierarchy.shown)
    sources = {mesh: _triangle_primitives(file, mesh) for mesh in uses}
    _check_limits(file, sources, uses)

    material = cache(partial(read_material, file))
    meshes = {
        mesh: [_read_masked(file, each, material) for each in given]
        for mesh, given in sources.items()
    }
    skeleton = hierarchy.read_skeleton()
    matrices, parts = rest_matrices(skeleton.nodes), []
    for node in hierarchy.shown:
        skin = hierarchy.skins.get(hierarchy.nodes[node].get("skin", -1))
        for primitive in meshes[hierarchy.nodes[node]["mesh"]]:
            part = primitive.part
            geometry = len(part.faces), part.vertices, part.normals
            morphs = primitive.morphs, hierarchy.morph_weights[node].start
            binding = Binding(
                skeleton, node, *geometry, *_influences(primitive, node, skin), *morphs
            )
            parts.append(_at_rest(part, binding, matrices))
    return parts


def _triangle_primitives(file: GltfFile, mesh: int) -> list[Json]:
    """Remove those of a mesh's primitives that have no triangles, and return the rest."""
    given = file.item("meshes", mesh)["primitives"]
    kept = [each for each in given if each.get("mode", _TRIANGLES) in (_TRIANGLES, _STRIP, _FAN)]
    if len(kept) < len(given):
        file.resources.warn("its points and lines are left out")
    given[:] = [p for p in kept if "POSITION" in p["attributes"] and _face_count(file, p)]
    return given


def _face_count(file: GltfFile, primitive: Json) -> int:
    indices = primitive.get("indices", -1)
    corners = file.count(indices if indices >= 0 else primitive["attributes"]["POSITION"])
    return corners // 3 if primitive.get("mode", _TRIANGLES) == _TRIANGLES else max(corners - 2, 0)


def _check_limits(file: GltfFile, meshes: dict[int, list[Json]], uses: Counter[int]) -> None:
    """Add up every copy of every mesh before any is decoded, since a small file can hold many."""
    triangles = vertices = numbers = primitives = 0
    for mesh, copies in uses.items():
        for primitive in meshes[mesh]:
            vertex_count = copies * file.count(primitive["attributes"]["POSITION"])
            arrays = len(primitive["attributes"]) + 2 * len(primitive.get("targets", ()))
            triangles += copies * _face_count(file, primitive)
            vertices += vertex_count
            numbers += 3 * vertex_count * arrays
            primitives += copies
    check_size(triangles, vertices)
    check_numbers(numbers)
    if primitives > limits.MODEL_PARTS:
        raise UnsupportedError(f"has more than the limit of {limits.MODEL_PARTS:,} parts")


def _accessors(attributes: Json) -> dict[str, int]:
    """Leave out the attributes that are absent, which UniGLTF writes as -1."""
    return {name: accessor for name, accessor in attributes.items() if accessor >= 0}


def _read_masked(
    file: GltfFile, source: Json, material_of: Callable[[int, float], Material]
) -> _Primitive:
    """Read a primitive, less what the alpha test takes away for its vertices' alpha."""
    index, accessor = source.get("material", -1), source["attributes"].get("COLOR_0", -1)
    levels = normalize_ints(file.array(accessor)) if accessor >= 0 else None
    alphas = np.ones(1) if levels is None else vertex_alphas(levels)
    material = material_of(index, 1.0)
    if material.min_alpha:
        material = material_of(index, float(alphas.max()))
    primitive = _read_primitive(file, source, material, levels)
    if levels is None or alphas.min() >= (material.min_alpha or 0):
        return primitive
    return _clipped(primitive, levels, alphas - (material.min_alpha or 0))


def _clipped(
    primitive: _Primitive, colors: NDArray[np.floating], margins: NDArray[np.floating]
) -> _Primitive:
    """Keep the part of each face where `margins`, interpolated from its corners, is at least 0."""
    part, morphs, joints, weights = primitive
    is_kept = margins[part.faces] >= 0
    is_cut = is_kept.any(axis=1) & ~is_kept.all(axis=1)
    # Rotate each face that is cut, so that corner `a` is alone on its side of the cut.
    is_alone = is_kept[is_cut] == (is_kept[is_cut].sum(axis=1, keepdims=True) == 1)
    order = (is_alone.argmax(axis=1)[:, None] + np.arange(3)) % 3
    a, b, c = np.take_along_axis(part.faces[is_cut], order, axis=1).T
    # Add a vertex where the cut crosses each of its two edges.
    starts, ends = np.concatenate([a, a]), np.concatenate([b, c])
    t = (margins[starts] / (margins[starts] - margins[ends]))[:, None].astype(np.float32)
    ab, ac = len(margins) + np.arange(len(starts)).reshape(2, -1)

    def extended(rows: Any) -> Any:
        if rows is None:
            return None
        old = rows[..., starts, :]
        return np.concatenate([rows, old + (rows[..., ends, :] - old) * t], axis=-2)

    tips, bases = np.array([[a, ab, ac]]), np.array([[ab, b, c], [ab, c, ac]])
    pieces = [*tips[..., margins[a] >= 0], *bases[..., margins[a] < 0]]
    faces = np.concatenate([part.faces[is_kept.all(axis=1)], *(each.T for each in pieces)])
    if joints is not None and weights is not None:  # A new vertex has the joints of both ends.
        joints = np.block([[joints, joints], [joints[starts], joints[ends]]])
        weights = np.block([[weights, 0 * weights], [weights[starts] * (1 - t), weights[ends] * t]])
    part = part._replace(
        vertices=extended(part.vertices),
        faces=faces if len(faces) else 0 * part.faces[:1],  # A part needs a face, if an empty one.
        normals=extended(part.normals),
        uvs=extended(part.uvs),
        colors=linear_to_srgb(extended(colors)),
    )
    return _Primitive(part, extended(morphs), joints, weights)


def _read_primitive(
    file: GltfFile, primitive: Json, material: Material, levels: NDArray[np.floating] | None
) -> _Primitive:
    given = _accessors(primitive["attributes"])
    vertices = file.floats(given["POSITION"])
    part = Part(material.untextured, vertices, _faces(file, primitive, len(vertices)))
    if "NORMAL" in given:
        part = part._replace(normals=file.floats(given["NORMAL"]))
    if levels is not None:
        part = part._replace(colors=linear_to_srgb(levels), opacities=material.opacities(levels))
        part = part._replace(material=material.vertex_colored)
    if material.uv_set in given:
        part = part._replace(uvs=material.transform_uvs(file.floats(given[material.uv_set])))
        if material.textured.texture is not None:
            part = part._replace(material=material.textured)

    targets = [_accessors(target) for target in primitive.get("targets", ())]
    morphs = np.zeros((len(targets), len(vertices), 6), np.float32)
    for morph, target in zip(morphs, targets, strict=True):
        for name, columns in ("POSITION", morph[:, :3]), ("NORMAL", morph[:, 3:]):
            if name in target:
                columns[:] = np.nan_to_num(file.floats(target[name]))

    sets = list(takewhile(lambda n: {f"JOINTS_{n}", f"WEIGHTS_{n}"} <= given.keys(), count()))
    if not sets:
        return _Primitive(validate(part), morphs)
    joints = np.hstack([file.array(given[f"JOINTS_{n}"]) for n in sets]).astype(np.int64)
    weights = np.hstack([file.floats(given[f"WEIGHTS_{n}"]) for n in sets]).clip(0)
    if not joints.shape == weights.shape == (len(vertices), 4 * len(sets)):
        raise ValueError("its lists of vertices differ in length")
    weights[~weights.any(axis=1), 0] = 1  # A vertex with no weights follows its first joint.
    weights /= weights.sum(axis=1, keepdims=True)
    return _Primitive(validate(part), morphs, np.where(weights > 0, joints, 0), weights)


def _faces(file: GltfFile, primitive: Json, vertex_count: int) -> NDArray[Any]:
    """Return a list, a strip or a fan of triangles as (n, 3) vertex indices."""
    accessor, mode = primitive.get("indices", -1), primitive.get("mode", _TRIANGLES)
    indices = file.array(accessor).ravel() if accessor >= 0 else np.arange(vertex_count)
    indices = indices.astype(np.int64, casting="same_kind")
    if mode == _TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    faces = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    if mode == _FAN:
        faces[:, 0] = indices[0]
    else:  # Every other triangle of a strip runs clockwise.
        faces[1::2] = faces[1::2][:, [0, 2, 1]]
    return faces


def _influences(
    primitive: _Primitive, node: int, skin: range | None
) -> tuple[NDArray[np.integer], NDArray[np.floating]]:
    """Return each vertex's joints and their weights. A skinned mesh ignores its own node."""
    if skin is None or primitive.joints is None or primitive.weights is None:
        shape = len(primitive.part.vertices), 1
        return np.broadcast_to(node, shape), np.broadcast_to(1.0, shape)
    if not 0 <= primitive.joints.min() <= primitive.joints.max() < len(skin):
        raise ValueError("a vertex names a joint that is not there")
    return primitive.joints + skin.start, primitive.weights


def _at_rest(part: Part, binding: Binding, joint_matrices: NDArray[np.float64]) -> Part:
    """Morph and skin a part into its rest pose. `gfx.mesh.skinning` does this for other poses."""
    morph_weights = binding.skeleton.nodes.properties[binding.first_weight :]
    vertices, normals = part.vertices, part.normals
    for morph, weight in zip(binding.morphs, morph_weights, strict=False):
        if weight:
            vertices = vertices + weight * morph[:, :3]
            normals = None if normals is None else normals + weight * morph[:, 3:]

    # Blend a matrix for each vertex, or take one for all if the part is rigid.
    rows = slice(1 if binding.joints.shape[1] == 1 else None)
    influences = zip(binding.joints[rows].T, binding.weights[rows].T, strict=True)
    matrices: Any = sum(joint_matrices[j, :3] * weights[:, None, None] for j, weights in influences)
    axes = matrices[..., :3].transpose(0, 2, 1)
    vertices = np.einsum("...i,...ij->...j", vertices, axes) + matrices[..., 3]

    # The cofactor matrix keeps normals perpendicular under any scale.
    cofactors = np.cross(axes[:, [1, 2, 0]], axes[:, [2, 0, 1]])
    is_mirrored = bool(np.sum(cofactors[:, 0] * axes[:, 0]) < 0)
    if normals is not None:
        cofactors /= (np.abs(cofactors).max() or 1) * (-1 if is_mirrored else 1)
        normals = np.einsum("...i,...ij->...j", normals, cofactors)
    faces = part.faces[:, ::-1] if is_mirrored else part.faces
    bindings = (binding._replace(is_mirrored=is_mirrored),)
    return part._replace(vertices=vertices, faces=faces, normals=normals, bindings=bindings)
