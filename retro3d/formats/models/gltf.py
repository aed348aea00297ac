"""Read glTF 2 and GLB files, flattening the node hierarchy into world-space triangles."""

import base64
import io
import json
import math
import struct
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.image import Picture
from retro3d.formats.models import parts
from retro3d.formats.models.parts import ModelMaterial, Part, UnsupportedError, check_size
from retro3d.formats.models.resources import Resources
from retro3d.formats.source import UnreadableError, read_bytes

Json = dict[str, Any]
_CLAMP_TO_EDGE, _MIRRORED_REPEAT = 33071, 33648
_MAX_UV = 1 - 2**-15  # Exactly 1 would wrap around to the first texel.
_MAX_TRANSMISSION = 0.7  # Without reflections, clearer glass would be invisible.
_TRIANGLES, _STRIP = 4, 5  # primitive modes
_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}


class _Material(NamedTuple):
    """This holds a material, its fallbacks, and how its texture is mapped."""

    material: ModelMaterial
    untextured: ModelMaterial  # for faces with no UVs
    vertex_colored: ModelMaterial  # for faces with vertex colors and no UVs
    uv_set: str = ""
    transform: Json = {}  # noqa: RUF012
    wraps: tuple[int, int] = (0, 0)  # for u and v

    def transform_uvs(self, uvs: NDArray[np.floating]) -> NDArray[np.floating]:
        """Apply KHR_texture_transform and the wrap modes, for a renderer that only repeats."""
        angle = self.transform.get("rotation", 0)
        rotation = [[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]
        uvs = uvs * self.transform.get("scale", 1) @ rotation + self.transform.get("offset", 0)
        for coordinates, wrap in zip(uvs.T, self.wraps, strict=True):
            if wrap == _CLAMP_TO_EDGE:
                coordinates.clip(0, _MAX_UV, out=coordinates)
            elif wrap == _MIRRORED_REPEAT:
                coordinates /= 2
        return uvs


def read_gltf(path: Path, resources: Resources) -> list[Part]:
    tree, chunk = _parse_container(read_bytes(path, limits.MODEL_BYTES))
    if not str(tree["asset"]["version"]).startswith("2"):
        raise UnsupportedError("is glTF 1; export it as glTF 2")
    if used := _COMPRESSIONS.intersection(tree.get("extensionsRequired", ())):
        raise UnsupportedError(f"is compressed with {min(used)}; export it without compression")
    if not tree.get("meshes"):
        return []
    tree["buffers"] = _load_buffers(tree, chunk, resources)
    primitives = _triangle_primitives(tree, resources)
    indices = dict.fromkeys(primitive.get("material") for primitive in primitives)
    materials = {index: _read_material(tree, index, resources) for index in indices}
    loaded = _load_geometry(tree, materials)
    local = {
        name: _make_part(tree, mesh, primitive, materials[primitive.get("material")])
        for (name, mesh), primitive in zip(loaded["geometry"].items(), primitives, strict=True)
        if len(mesh["faces"])
    }
    world_matrices, instances = {loaded["base_frame"]: np.eye(4)}, []
    for edge in loaded["graph"]:  # A parent comes before its children.
        matrix = world_matrices[edge["frame_from"]] @ edge["matrix"]
        world_matrices[edge["frame_to"]] = matrix
        if edge.get("geometry") in local:
            instances.append((local[edge["geometry"]], matrix))
    check_size(sum(len(p.faces) for p, _ in instances), sum(len(p.vertices) for p, _ in instances))
    return [_transform(part, matrix) for part, matrix in instances]


def _parse_container(data: bytes) -> tuple[Json, bytes]:
    """Return the JSON, and the binary chunk if the file is a GLB."""
    if not data.startswith(b"glTF"):
        if b"{" not in data[:64]:
            raise UnsupportedError("is not a glTF or GLB file, in spite of its name")
        return json.loads(data), b""
    version, length, json_length = struct.unpack_from("<3I", data, 4)
    if version == 2 and length > len(data):
        raise ValueError(f"it is cut off after {len(data):,} of {length:,} bytes")
    tree = json.loads(data[20 : 20 + json_length].rstrip(b"\0"))
    return tree, data[28 + json_length :]


def _load_buffers(tree: Json, chunk: bytes, resources: Resources) -> list[bytes]:
    buffers: list[bytes] = []
    bytes_left = limits.MODEL_BYTES
    for buffer in tree.get("buffers", ()):
        uri = buffer.get("uri")
        if uri is None:
            buffers.append(chunk)
        elif uri.startswith("data:"):
            buffers.append(base64.b64decode(uri.partition(",")[2]))
        else:
            try:
                path = resources.find(unquote(uri))
            except UnreadableError as error:
                cause = f"needs the file '{shorten(uri)}', which {error.cause}"
                raise UnsupportedError(cause) from None
            buffers.append(read_bytes(path, bytes_left))
            bytes_left -= len(buffers[-1])
    return buffers


def _triangle_primitives(tree: Json, resources: Resources) -> list[Json]:
    """Return the triangle primitives in order, and remove all others from the tree."""
    kept = []
    for mesh in tree.get("meshes", ()):
        given = mesh["primitives"]
        mesh["primitives"] = [p for p in given if p.get("mode", _TRIANGLES) in (_TRIANGLES, _STRIP)]
        if len(mesh["primitives"]) < len(given):
            resources.warn("its points, lines and triangle fans are left out")
        kept += mesh["primitives"]
    if tree.get("skins") or any(any(mesh.get("weights", ())) for mesh in tree["meshes"]):
        resources.warn("it is shown at rest, without its skeleton or morphs")
    if "EXT_mesh_gpu_instancing" in tree.get("extensionsUsed", ()):
        resources.warn("only one of each set of GPU instances is shown")
    return kept


def _load_geometry(tree: Json, materials: dict[int | None, _Material]) -> Json:
    """Strip the tree down to its triangles and nodes, and have trimesh decode it."""
    from trimesh.exchange.gltf import load_gltf

    accessors: dict[int, int] = {}  # This maps the old index of each used accessor to its new one.

    def keep(number: int) -> int:
        return accessors.setdefault(number, len(accessors))

    def strip(primitive: Json) -> Json:
        given, uv_set = primitive["attributes"], materials[primitive.get("material")].uv_set
        # trimesh leaves attributes whose names start with "_" unconverted.
        names = {"NORMAL": "_NORMAL", "COLOR_0": "_COLOR", uv_set: "_UV"}
        kept = {ours: keep(given[name]) for name, ours in names.items() if name in given}
        indices = {"indices": keep(primitive["indices"])} if "indices" in primitive else {}
        kept["POSITION"] = keep(given["POSITION"])
        return {"attributes": kept, "mode": primitive.get("mode", _TRIANGLES), **indices}

    meshes = [{"primitives": list(map(strip, mesh["primitives"]))} for mesh in tree["meshes"]]
    used = [tree["accessors"][number] for number in accessors]
    if any("sparse" in accessor or "bufferView" not in accessor for accessor in used):
        raise UnsupportedError("stores vertices sparsely; export it without sparse accessors")
    check_size(0, sum(accessor["count"] for accessor in used) // 5)
    stripped_tree = {
        "buffers": [{"uri": str(number)} for number in range(len(tree["buffers"]))],
        "bufferViews": tree["bufferViews"],
        "accessors": used,
        "meshes": meshes,
        **_hierarchy(tree),
    }
    # Use memoryviews, so that slicing copies nothing.
    buffers = {str(number): memoryview(data) for number, data in enumerate(tree["buffers"])}
    return load_gltf(io.StringIO(json.dumps(stripped_tree)), buffers)


def _hierarchy(tree: Json) -> Json:
    """Return the nodes and root list of the default scene, in the form that trimesh needs."""
    kept = "children", "mesh", "matrix", "translation", "rotation", "scale"
    given = tree.get("nodes") or [{"mesh": number} for number in range(len(tree["meshes"]))]
    nodes = [{key: node[key] for key in kept if key in node} for node in given]
    children = [child for node in nodes for child in node.get("children", ())]
    if len(set(children)) < len(children):
        raise ValueError("a node has two parents")
    scene = (tree.get("scenes") or [{}])[tree.get("scene", 0)]
    roots = set(scene.get("nodes") or range(len(nodes))) - set(children)
    # trimesh drops the transform of a node with an empty mesh, but its children need it.
    for node in nodes:
        if "mesh" in node and not tree["meshes"][node["mesh"]]["primitives"]:
            del node["mesh"]
    return {"nodes": nodes, "scenes": [{"nodes": sorted(roots, reverse=True)}]}


def _make_part(tree: Json, mesh: Json, primitive: Json, source: _Material) -> Part:
    def values(name: str, raw: NDArray[Any]) -> NDArray[np.floating]:
        is_normalized = tree["accessors"][primitive["attributes"][name]].get("normalized")
        return parts.normalize_ints(raw) if is_normalized else raw.astype(np.float32, copy=False)

    raw = mesh.get("vertex_attributes", {})
    normals, uvs, colors, material = raw.get("_NORMAL"), None, None, source.material
    if "_UV" in raw and material.texture is not None:
        uvs = source.transform_uvs(values(source.uv_set, raw["_UV"]))
    if "_COLOR" in raw:
        colors = _linear_to_srgb(parts.normalize_ints(raw["_COLOR"]))
    if uvs is None:
        material = source.untextured if colors is None else source.vertex_colored
    vertices = values("POSITION", mesh["vertices"])
    return parts.validate(Part(material, vertices, mesh["faces"], normals, uvs, colors))


def _transform(part: Part, matrix: NDArray[np.float64]) -> Part:
    """Transform a part by a 4x4 matrix, and reverse its winding if the matrix mirrors it."""
    x, y, z = matrix[:3, :3].T
    sign = -1 if np.cross(x, y) @ z < 0 else 1
    normals = part.normals
    if normals is not None:  # The cofactor matrix keeps normals perpendicular under any scale.
        cofactors = np.array([np.cross(y, z), np.cross(z, x), np.cross(x, y)])
        normals = normals @ (sign * cofactors / (np.abs(cofactors).max() or 1))
    vertices = part.vertices @ matrix[:3, :3].T + matrix[:3, 3]
    return part._replace(vertices=vertices, faces=part.faces[:, ::sign], normals=normals)


def _linear_to_srgb(linear: ArrayLike) -> NDArray[np.uint32]:
    """Convert glTF's linear colors to packed sRGB."""
    levels = np.nan_to_num(np.asarray(linear, float)).clip(0, 1)
    srgb = np.where(levels < 0.0031308, 12.92 * levels, 1.055 * levels ** (1 / 2.4) - 0.055)
    return parts.pack_rgb(srgb)


def _read_material(tree: Json, index: int | None, resources: Resources) -> _Material:
    """Reduce a PBR material to a base color, an opacity and a texture."""
    if index is None:
        plain = ModelMaterial(is_two_sided=False)
        return _Material(plain, plain, replace(plain, color=0xFFFFFF))
    source = tree["materials"][index]
    base, extensions = source.get("pbrMetallicRoughness", {}), source.get("extensions", {})
    legacy = extensions.get("KHR_materials_pbrSpecularGlossiness", {})
    *rgb, alpha = legacy.get("diffuseFactor") or base.get("baseColorFactor", (1, 1, 1, 1))
    info = legacy.get("diffuseTexture") or base.get("baseColorTexture")
    if not any(rgb):  # Scans and hand-painted models are often emissive, to avoid shading.
        rgb, info = source.get("emissiveFactor", rgb), source.get("emissiveTexture", info)

    mode = source.get("alphaMode", "OPAQUE")
    opacity = min(max(0.0, float(alpha)), 1.0) if mode == "BLEND" else 1.0
    glass = extensions.get("KHR_materials_transmission", {})
    if "transmissionTexture" not in glass:  # With such a texture, most of it may be opaque.
        opacity *= 1 - _MAX_TRANSMISSION * min(max(0.0, glass.get("transmissionFactor", 0)), 1.0)
    plain = ModelMaterial(int(_linear_to_srgb(rgb)), opacity, None, bool(source.get("doubleSided")))

    texture = tree["textures"][info["index"]] if info else {}
    if (pixels := _load_texture(tree, texture, resources)) is None:
        return _Material(plain, plain, plain)
    sampler = tree["samplers"][texture["sampler"]] if "sampler" in texture else {}
    wraps = sampler.get("wrapS", 0), sampler.get("wrapT", 0)
    min_alpha = {"OPAQUE": 0, "MASK": source.get("alphaCutoff", 0.5) / (alpha or 1e-9)}.get(mode)
    pixels = resources.variant(pixels, _bake_sampler, min_alpha, *wraps)
    transform = info.get("extensions", {}).get("KHR_texture_transform", {})
    uv_set = f"TEXCOORD_{transform.get('texCoord', info.get('texCoord', 0))}"
    return _Material(replace(plain, texture=pixels), plain, plain, uv_set, transform, wraps)


def _load_texture(tree: Json, texture: Json, resources: Resources) -> Picture | None:
    """Load a texture's image from a buffer view, a data URI or a file."""
    candidates = texture, *texture.get("extensions", {}).values()
    index = next((each["source"] for each in candidates if "source" in each), None)
    if index is None:
        return None
    image = tree["images"][index]
    name, uri = str(image.get("name", f"number {index}")), image.get("uri")
    if uri is None:
        view = tree["bufferViews"][image["bufferView"]]
        start, buffer = view.get("byteOffset", 0), tree["buffers"][view["buffer"]]
        return resources.texture(name, buffer[start : start + view["byteLength"]])
    if uri.startswith("data:"):
        return resources.texture(name, base64.b64decode(uri.partition(",")[2]))
    return resources.texture(unquote(uri))


def _bake_sampler(pixels: Picture, min_alpha: float | None, *wraps: int) -> Picture:
    """Bake the alpha test into a texture, and append a flipped copy along each mirrored axis."""
    if min_alpha is not None:
        is_opaque = (pixels >> 24) >= 255 * min_alpha
        pixels = np.where(is_opaque, pixels | 0xFF000000, pixels & 0xFFFFFF)
    for axis, wrap in zip((1, 0), wraps, strict=True):
        if wrap == _MIRRORED_REPEAT:
            if 2 * pixels.shape[axis] > limits.IMAGE_SIDE:
                pixels = pixels.take(np.arange(0, pixels.shape[axis], 2), axis)
            pixels = np.concatenate([pixels, np.flip(pixels, axis)], axis)
    return pixels
