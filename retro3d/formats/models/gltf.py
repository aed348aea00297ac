"""glTF 2 and GLB: every node's triangles, in their places."""

import base64
import io
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.models.gltf_materials import GltfPaint, Json, from_linear, paint_of
from retro3d.formats.models.parts import Part, RefusedError, check_size, checked, shares
from retro3d.formats.models.references import References
from retro3d.formats.source import UnreadableError, read_bytes

_TRIANGLES, _STRIP = 4, 5
_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}


def read_gltf(path: Path, references: References) -> list[Part]:
    tree, chunk = _unwrapped(read_bytes(path, limits.MODEL_BYTES))
    if not str(tree["asset"]["version"]).startswith("2"):
        raise RefusedError("is glTF 1; export it as glTF 2")
    if used := _COMPRESSIONS.intersection(tree.get("extensionsRequired", ())):
        raise RefusedError(f"is compressed with {min(used)}; export it without compression")
    if not tree.get("meshes"):
        return []
    tree["buffers"] = _buffers(tree, chunk, references)
    paints: dict[int | None, GltfPaint] = {}
    primitives = _primitives(tree, references)
    for number in dict.fromkeys(primitive.get("material") for primitive in primitives):
        paints[number] = paint_of(tree, number, references)
    loaded = _geometry(tree, paints)
    local = {
        name: checked(_part(tree, mesh, primitive, paints[primitive.get("material")]))
        for (name, mesh), primitive in zip(loaded["geometry"].items(), primitives, strict=True)
        if len(mesh["faces"])
    }
    in_world, places = {loaded["base_frame"]: np.eye(4)}, []
    for edge in loaded["graph"]:  # a parent comes before its children
        in_world[edge["frame_to"]] = matrix = in_world[edge["frame_from"]] @ edge["matrix"]
        if edge.get("geometry") in local:
            places.append((local[edge["geometry"]], matrix))
    check_size(sum(len(p.faces) for p, _ in places), sum(len(p.vertices) for p, _ in places))
    return [_placed(part, matrix) for part, matrix in places]


def _unwrapped(data: bytes) -> tuple[Json, bytes]:
    """A GLB is a head, and then chunks: the JSON, and usually a buffer."""
    if not data.startswith(b"glTF"):
        if b"{" not in data[:64]:
            raise RefusedError("is not a glTF or GLB file, in spite of its name")
        return json.loads(data), b""
    version, length, json_length = struct.unpack_from("<3I", data, 4)
    if version == 2 and length > len(data):
        raise ValueError(f"it is cut off after {len(data):,} of {length:,} bytes")
    tree = json.loads(data[20 : 20 + json_length].rstrip(b"\0"))
    return tree, data[28 + json_length :]


def _buffers(tree: Json, chunk: bytes, references: References) -> list[bytes]:
    buffers: list[bytes] = []
    room = limits.MODEL_BYTES
    for buffer in tree.get("buffers", ()):
        uri = buffer.get("uri")
        if uri is None:
            buffers.append(chunk)
        elif uri.startswith("data:"):
            buffers.append(base64.b64decode(uri.partition(",")[2]))
        else:
            try:
                path = references.find(unquote(uri))
            except UnreadableError as error:
                cause = f"needs the file '{shorten(uri)}', which {error.cause}"
                raise RefusedError(cause) from None
            buffers.append(read_bytes(path, room))
            room -= len(buffers[-1])
    return buffers


def _primitives(tree: Json, references: References) -> list[Json]:
    """Those that are triangles, in order. The rest are taken out of the tree."""
    kept = []
    for mesh in tree.get("meshes", ()):
        given = mesh["primitives"]
        mesh["primitives"] = [p for p in given if p.get("mode", _TRIANGLES) in (_TRIANGLES, _STRIP)]
        if len(mesh["primitives"]) < len(given):
            references.warn("its points, lines and triangle fans are left out")
        kept += mesh["primitives"]
    if tree.get("skins") or any(
        "weights" in mesh and any(mesh["weights"]) for mesh in tree["meshes"]
    ):
        references.warn("it is shown at rest, without its skeleton or morphs")
    if "EXT_mesh_gpu_instancing" in tree.get("extensionsUsed", ()):
        references.warn("only one of each set of GPU instances is shown")
    return kept


def _geometry(tree: Json, paints: dict[int | None, GltfPaint]) -> Json:
    """What trimesh makes of a tree with nothing in it but the triangles and their nodes."""
    from trimesh.exchange.gltf import load_gltf

    accessors: dict[int, int] = {}  # those in use, numbered anew

    def keep(number: int) -> int:
        return accessors.setdefault(number, len(accessors))

    def bare(primitive: Json) -> Json:
        given, uv_set = primitive["attributes"], paints[primitive.get("material")].uv_set
        names = {"NORMAL": "_NORMAL", "COLOR_0": "_COLOR", uv_set: "_UV"}  # "_" ones come raw
        kept = {ours: keep(given[name]) for name, ours in names.items() if name in given}
        indices = {"indices": keep(primitive["indices"])} if "indices" in primitive else {}
        kept["POSITION"] = keep(given["POSITION"])
        return {"attributes": kept, "mode": primitive.get("mode", _TRIANGLES), **indices}

    meshes = [{"primitives": list(map(bare, mesh["primitives"]))} for mesh in tree["meshes"]]
    used = [tree["accessors"][number] for number in accessors]
    if any("sparse" in accessor or "bufferView" not in accessor for accessor in used):
        raise RefusedError("stores vertices sparsely; export it without sparse accessors")
    check_size(0, sum(accessor["count"] for accessor in used) // 5)
    bare_tree = {
        "buffers": [{"uri": str(number)} for number in range(len(tree["buffers"]))],
        "bufferViews": tree["bufferViews"],
        "accessors": used,
        "meshes": meshes,
        **_hierarchy(tree),
    }
    # Views of a buffer, so that slicing copies nothing.
    buffers = {str(number): memoryview(data) for number, data in enumerate(tree["buffers"])}
    return load_gltf(io.StringIO(json.dumps(bare_tree)), buffers)


def _hierarchy(tree: Json) -> Json:
    kept = "children", "mesh", "matrix", "translation", "rotation", "scale"
    given = tree.get("nodes") or [{"mesh": number} for number in range(len(tree["meshes"]))]
    nodes = [{key: node[key] for key in kept if key in node} for node in given]
    children = [child for node in nodes for child in node.get("children", ())]
    if len(set(children)) < len(children):
        raise ValueError("a node has two parents")
    scene = (tree.get("scenes") or [{}])[tree.get("scene", 0)]
    roots = set(scene.get("nodes") or range(len(nodes))) - set(children)
    # trimesh forgets the place of a node whose mesh is empty, which its children need.
    for node in nodes:
        if "mesh" in node and not tree["meshes"][node["mesh"]]["primitives"]:
            del node["mesh"]
    return {"nodes": nodes, "scenes": [{"nodes": sorted(roots, reverse=True)}]}


def _part(tree: Json, mesh: Json, primitive: Json, paint: GltfPaint) -> Part:
    def values(name: str, raw: NDArray[Any]) -> NDArray[np.floating]:
        is_share = tree["accessors"][primitive["attributes"][name]].get("normalized")
        return shares(raw) if is_share else raw.astype(np.float32, copy=False)

    raw = mesh.get("vertex_attributes", {})
    normals, uvs, colors, material = raw.get("_NORMAL"), None, None, paint.material
    if "_UV" in raw and material.picture is not None:
        uvs = paint.place(values(paint.uv_set, raw["_UV"]))
    if "_COLOR" in raw:
        colors = from_linear(shares(raw["_COLOR"]))
    if uvs is None:
        material = paint.untextured if colors is None else paint.under_colors
    vertices = values("POSITION", mesh["vertices"])
    return Part(material, vertices, mesh["faces"], normals, uvs, colors)


def _placed(part: Part, matrix: NDArray[np.float64]) -> Part:
    (x, y, z), normals, faces = matrix[:3, :3].T, part.normals, part.faces
    is_mirrored = np.cross(x, y) @ z < 0
    if normals is not None:  # by the cofactors, which keep them upright on a stretched face
        cofactors = np.array([np.cross(y, z), np.cross(z, x), np.cross(x, y)])
        normals = normals @ (
            cofactors / (np.abs(cofactors).max() or 1) * (-1 if is_mirrored else 1)
        )
    vertices = part.vertices @ matrix[:3, :3].T + matrix[:3, 3]
    return part._replace(
        vertices=vertices, faces=faces[:, ::-1] if is_mirrored else faces, normals=normals
    )
