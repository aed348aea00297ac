"""STL and PLY, as scanners, voxel editors and CAD programs write them."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.models.parts import (
    ModelMaterial,
    Part,
    RefusedError,
    check_size,
    packed,
    shares,
)
from retro3d.formats.models.references import References
from retro3d.formats.numbers import naming_bad_numbers, with_plain_nans
from retro3d.formats.source import read_bytes

_STL_HEAD, _STL_FACE = 84, 50  # bytes
_PLAIN = ModelMaterial()
_BYTE_CHANNEL = re.compile(r"\b(?:uchar|uint8)(?=\s+(?:red|green|blue|alpha)\b)")


def read_stl(path: Path, references: References) -> list[Part]:
    from trimesh.exchange.stl import load_stl_ascii, load_stl_binary

    data = read_bytes(path, limits.MODEL_TEXT_BYTES)
    triangles = int.from_bytes(data[_STL_HEAD - 4 : _STL_HEAD], "little")
    length = _STL_HEAD + _STL_FACE * triangles
    if triangles and length <= len(data):  # text read as a count is far larger than any file
        check_size(triangles)
        if len(data) - length >= _STL_FACE:
            references.warn(f"its header counts {triangles:,} triangles, and the rest is left out")
        loaded = load_stl_binary(io.BytesIO(data[:length]))
    elif _last_line(data).lstrip().lower().startswith(b"endsolid"):
        # Its names may be in any encoding. Its normals, which we don't use, may read -1.#IND.
        text = data.lower().replace(b"normal", b"").replace(b"\r", b"\n").decode("latin-1")
        with naming_bad_numbers(row[1] for row in re.finditer(r"\svertex\s(.*)", text)):
            loaded = load_stl_ascii(io.BytesIO(text.encode()))
    else:
        raise ValueError("it ends before its last triangle")
    solids = loaded.get("geometry", {"": loaded}).values()
    return [Part(_PLAIN, solid["vertices"], solid["faces"]) for solid in solids]


def _last_line(data: bytes) -> bytes:
    return data.rstrip(b"\0 \t\r\n").rpartition(b"\n")[2].rpartition(b"\r")[2]


def read_ply(path: Path, references: References) -> list[Part]:
    from trimesh.exchange.ply import load_ply
    from trimesh.geometry import triangulate_quads

    head, mark, body = read_bytes(path, limits.MODEL_TEXT_BYTES).partition(b"end_header")
    if b"\n" not in head:  # its lines end in CR alone
        ends = -1 if b"format ascii" in head else 1
        head, body = head.replace(b"\r", b"\n"), body.replace(b"\r", b"\n", ends)
    header = head.decode("utf-8", "surrogateescape")
    # Some scanners say diffuse_red. A comment may be in any encoding.
    tidy = re.sub(r"(?m)^comment.*\n|\bdiffuse_", "", header.lower())
    _check_counts(tidy, body)
    names = re.findall(r"(?im)^comment TextureFile +(.*\S)", header)
    if len(names) > 1:
        references.warn("it has several textures, which are left out; export it as OBJ")
    picture = references.picture(names[0]) if len(names) == 1 else None
    text, byte_channels = "", 0
    if "format ascii" in tidy:
        text = with_plain_nans(re.sub(r"\n\s+", "\n", body.decode("latin-1")))  # no blank rows
        body = text.encode("latin-1")
        # Read as bytes, a level of 0.5 would become 0 and one of 300 would become 44.
        tidy, byte_channels = _BYTE_CHANNEL.subn("double", tidy)
    try:
        file = io.BytesIO(tidy.encode("utf-8", "replace") + mark + body)
        with naming_bad_numbers([text]):
            mesh = load_ply(file, fix_texture=picture is not None, skip_materials=True)
    except ValueError as error:
        if "unexpected length" not in str(error):
            raise
        cause = "is cut off, or mixes triangles with other polygons; export it as triangles"
        raise RefusedError(cause) from None
    for key in mesh.keys() & {"vertex_colors", "face_colors"} if byte_channels else ():
        mesh[key] = _as_bytes(mesh[key])
    vertices, faces = mesh["vertices"], triangulate_quads(mesh["faces"])
    if picture is not None and "visual" in mesh:
        uvs = mesh["visual"].uv * (1, -1) + (0, 1)  # PLY counts v upwards
        return [Part(ModelMaterial(0xFFFFFF, picture=picture), vertices, faces, uvs=uvs)]
    return [_colored(Part(_PLAIN, vertices, faces), mesh)]


def _check_counts(header: str, body: bytes) -> None:
    counts = {name: int(n) for name, n in re.findall(r"(?m)^element +(\w+) +(\d+)", header)}
    if counts.get("vertex") and not counts.get("face"):
        raise RefusedError("holds no triangles, only a cloud of points; export it as a mesh")
    check_size(counts.get("face", 0), counts.get("vertex", 0))
    if "format ascii" in header and body.rstrip().count(b"\n") < sum(counts.values()):
        raise ValueError("it ends before its last face")
    if "format ascii" in header and counts.get("face") == 1 and re.search("list.*texcoord", header):
        raise RefusedError("has only one textured face, which is not read from text; export an OBJ")


def _as_bytes(levels: NDArray[np.floating] | None) -> NDArray[np.uint8] | None:
    if levels is None:
        return None
    if len(wrong := levels[levels != levels.astype(np.uint8)]):
        raise RefusedError(f"has a color of {wrong[0]:g}, where its header says 0 to 255 (uchar)")
    return levels.astype(np.uint8)


def _colored(part: Part, mesh: dict[str, Any]) -> Part:
    if (colors := mesh.get("vertex_colors")) is not None:
        return part._replace(material=ModelMaterial(0xFFFFFF), colors=packed(shares(colors)))
    if (colors := mesh.get("face_colors")) is None:
        return part
    corners, shades = part.vertices[part.faces.ravel()], packed(shares(colors)).repeat(3)
    return Part(
        ModelMaterial(0xFFFFFF), corners, np.arange(len(corners)).reshape(-1, 3), colors=shades
    )
