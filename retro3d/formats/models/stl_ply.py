"""STL and PLY files, as scanners, voxel editors and CAD programs write them."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.models import parts
from retro3d.formats.models.parts import ModelMaterial, Part, UnsupportedError, check_size
from retro3d.formats.models.resources import Resources
from retro3d.formats.numbers import explain_bad_numbers, normalize_nans
from retro3d.formats.source import read_bytes

_STL_HEADER_BYTES, _STL_FACE_BYTES = 84, 50
_DEFAULT_MATERIAL = ModelMaterial()
_BYTE_CHANNEL = re.compile(r"\b(?:uchar|uint8)(?=\s+(?:red|green|blue|alpha)\b)")


def read_stl(path: Path, resources: Resources) -> list[Part]:
    from trimesh.exchange.stl import load_stl_ascii, load_stl_binary

    data = read_bytes(path, limits.MODEL_TEXT_BYTES)
    triangles = int.from_bytes(data[_STL_HEADER_BYTES - 4 : _STL_HEADER_BYTES], "little")
    length = _STL_HEADER_BYTES + _STL_FACE_BYTES * triangles
    if triangles and length <= len(data):  # In a text file, the count is impossibly large.
        check_size(triangles)
        if len(data) - length >= _STL_FACE_BYTES:
            resources.warn(f"its header counts {triangles:,} triangles, and the rest is left out")
        loaded = load_stl_binary(io.BytesIO(data[:length]))
    elif _last_line(data).lstrip().lower().startswith(b"endsolid"):
        # Names may be in any encoding, and the unused normals may be spelled -1.#IND.
        text = data.lower().replace(b"normal", b"").replace(b"\r", b"\n").decode("latin-1")
        with explain_bad_numbers(row[1] for row in re.finditer(r"\svertex\s(.*)", text)):
            loaded = load_stl_ascii(io.BytesIO(text.encode()))
    else:
        raise ValueError("it ends before its last triangle")
    solids = loaded.get("geometry", {"": loaded}).values()
    return [Part(_DEFAULT_MATERIAL, solid["vertices"], solid["faces"]) for solid in solids]


def _last_line(data: bytes) -> bytes:
    return data.rstrip(b"\0 \t\r\n").rpartition(b"\n")[2].rpartition(b"\r")[2]


def read_ply(path: Path, resources: Resources) -> list[Part]:
    from trimesh.exchange.ply import load_ply
    from trimesh.geometry import triangulate_quads

    head, mark, body = read_bytes(path, limits.MODEL_TEXT_BYTES).partition(b"end_header")
    if b"\n" not in head:  # The lines end in CR alone.
        ends = -1 if b"format ascii" in head else 1
        head, body = head.replace(b"\r", b"\n"), body.replace(b"\r", b"\n", ends)
    header = head.decode("utf-8", "surrogateescape")
    # Drop comments, which may be in any encoding, and rename scanners' diffuse_red to red.
    clean_header = re.sub(r"(?m)^comment.*\n|\bdiffuse_", "", header.lower())
    _check_counts(clean_header, body)
    names = re.findall(r"(?im)^comment TextureFile +(.*\S)", header)
    if len(names) > 1:
        resources.warn("it has several textures, which are left out; export it as OBJ")
    texture = resources.texture(names[0]) if len(names) == 1 else None
    text, byte_channels = "", 0
    if "format ascii" in clean_header:
        # Remove blank lines, which trimesh would count as rows.
        text = normalize_nans(re.sub(r"\n\s+", "\n", body.decode("latin-1")))
        body = text.encode("latin-1")
        # Parse colors as floats, or else 0.5 would silently become 0, and 300 would become 44.
        clean_header, byte_channels = _BYTE_CHANNEL.subn("double", clean_header)
    try:
        file = io.BytesIO(clean_header.encode("utf-8", "replace") + mark + body)
        with explain_bad_numbers([text]):
            mesh = load_ply(file, fix_texture=texture is not None, skip_materials=True)
    except ValueError:
        if "format binary" not in clean_header:
            raise
        cause = "is cut off, damaged, or mixes triangles with other polygons; export triangles"
        raise UnsupportedError(cause) from None
    for key in mesh.keys() & {"vertex_colors", "face_colors"} if byte_channels else ():
        mesh[key] = _as_bytes(mesh[key])
    vertices, faces = mesh["vertices"], triangulate_quads(mesh["faces"])
    if texture is not None and "visual" in mesh:
        uvs = mesh["visual"].uv * (1, -1) + (0, 1)  # In PLY, v points up.
        return [Part(ModelMaterial(0xFFFFFF, texture=texture), vertices, faces, uvs=uvs)]
    return [_with_colors(Part(_DEFAULT_MATERIAL, vertices, faces), mesh)]


def _check_counts(header: str, body: bytes) -> None:
    counts = {name: int(n) for name, n in re.findall(r"(?m)^element +(\w+) +(\d+)", header)}
    if counts.get("vertex") and not counts.get("face"):
        raise UnsupportedError("holds no triangles, only a cloud of points; export it as a mesh")
    check_size(counts.get("face", 0), counts.get("vertex", 0))
    if "format ascii" in header and body.rstrip().count(b"\n") < sum(counts.values()):
        raise ValueError("it ends before its last face")
    if "format ascii" in header and counts.get("face") == 1 and re.search("list.*texcoord", header):
        raise UnsupportedError("has only one textured face, which can't be read; export an OBJ")


def _as_bytes(levels: NDArray[np.floating] | None) -> NDArray[np.uint8] | None:
    if levels is None:
        return None
    if len(invalid := levels[levels != levels.astype(np.uint8)]):
        raise UnsupportedError(f"has a color of {invalid[0]:g}, where its header says 0 to 255")
    return levels.astype(np.uint8)


def _with_colors(part: Part, mesh: dict[str, Any]) -> Part:
    if (colors := mesh.get("vertex_colors")) is not None:
        colors = parts.pack_rgb(parts.normalize_ints(colors))
        return part._replace(material=ModelMaterial(0xFFFFFF), colors=colors)
    if (colors := mesh.get("face_colors")) is None:
        return part
    # Give each face its own three vertices, so that they can take its color.
    corners = part.vertices[part.faces.ravel()]
    faces = np.arange(len(corners)).reshape(-1, 3)
    colors = parts.pack_rgb(parts.normalize_ints(colors)).repeat(3)
    return Part(ModelMaterial(0xFFFFFF), corners, faces, colors=colors)
