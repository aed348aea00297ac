"""PLY files, as scanners and voxel editors write them.

The header lists elements, such as vertex and face, and each element's properties. The body then
holds a row for each vertex and each face, in binary or as text.
"""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.models.mtl import pack_levels
from retro3d.formats.models.parts import ModelMaterial, Part, UnsupportedError, check_size, pack_rgb
from retro3d.formats.models.polygons import triangulate, weld
from retro3d.formats.models.resources import Resources
from retro3d.formats.numbers import Rows, parse_rows
from retro3d.formats.source import read_bytes

# PLY has its own names for these types, and also accepts names such as uint8, which NumPy knows.
_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8"}
_TYPE = r"(u?(?:char|short|int(?:8|16|32|64)?)|float(?:16|32|64)?|double)"
_PROPERTY = re.compile(rf"property (?:list {_TYPE} )?{_TYPE} (?:diffuse_)?(\S+)")
# A binary body may begin with LF, which is not part of the line end if lines end in CR alone.
_END_HEADER = re.compile(rb"\n[ \t]*end_header[ \t]*\r?\n|\r[ \t]*end_header[ \t]*[\r\n]")
_UV_NAMES = ("s", "t"), ("u", "v"), ("texture_u", "texture_v")
_CUT_OFF = "it ends before its last face"

#: This maps a property's name to its values. A property that is not a list has one in each row.
_Table = dict[str, Rows]


class _Property(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    size_dtype: np.dtype[Any] | None  # Only a list has a size, which comes before its values.


class _Element(NamedTuple):
    rows: int
    properties: list[_Property]


def read_ply(path: Path, resources: Resources) -> list[Part]:
    """Return the faces as one part, with their texture or their colors."""
    data = read_bytes(path, limits.MODEL_TEXT_BYTES)
    if not (end := _END_HEADER.search(data)):
        raise ValueError("it has no complete PLY header")
    header = [line.decode("utf-8", "surrogateescape") for line in data[: end.end()].splitlines()]
    elements, is_text = _parse_header(header)
    if not elements.get("face", _Element(0, [])).rows or "vertex" not in elements:
        raise UnsupportedError("holds no triangles, only a cloud of points; export it as a mesh")
    check_size(elements["face"].rows, elements["vertex"].rows)
    body = data[end.end() :]
    found = _read_text(body, elements, len(header) + 1) if is_text else _read_binary(body, elements)
    tables: dict[str, _Table] = {}
    while not tables.keys() >= {"vertex", "face"}:
        name, tables[name] = next(found)

    names = re.findall(r"(?im)^comment TextureFile +(.*\S)", "\n".join(header))
    if len(names) > 1:
        resources.warn("it has several textures, which are left out; export it as OBJ")
    texture = resources.texture(names[0]) if len(names) == 1 else None
    material = ModelMaterial(0xFFFFFF, texture=texture)
    return [_make_part(tables["vertex"], tables["face"], material, resources)]


def _parse_header(lines: list[str]) -> tuple[dict[str, _Element], bool]:
    """Return the elements by name, and whether the body is text."""
    elements: dict[str, _Element] = {}
    properties: list[_Property] = []
    encoding = ""
    for number, line in enumerate(lines, 1):
        line = " ".join(line.lower().split())
        if match := re.match(r"format (ascii|binary_little|binary_big)", line):
            encoding = match[1]
        elif match := re.fullmatch(r"element (\S+) ([0-9]{1,18})", line):
            properties = []
            elements[match[1]] = _Element(int(match[2]), properties)
        elif match := _PROPERTY.fullmatch(line):
            order: Literal["<", ">"] = ">" if encoding == "binary_big" else "<"
            types = (_TYPES.get(name, name) for name in (match[1] or "int", match[2]))
            size, value = (np.dtype(name).newbyteorder(order) for name in types)
            properties.append(_Property(match[3], value, size if match[1] else None))
        elif line.startswith(("format", "element", "property")):
            raise ValueError(f"line {number} can't be read: '{shorten(line, 40)}'")
    if not encoding:
        raise ValueError("its header names no format")
    return elements, encoding == "ascii"


def _read_text(
    body: bytes, elements: dict[str, _Element], first_line: int
) -> Iterator[tuple[str, _Table]]:
    """Yield each element's name and table, from a body that has one row on each line."""
    body = body.replace(b"\r\n", b"\n").replace(b"\r", b"\n").rstrip(b"\0\x1a") + b"\n"
    numbers = parse_rows(body, count(first_line))
    starts, unread = numbers.starts, np.flatnonzero(numbers.sizes)
    for name, element in elements.items():
        rows, unread = np.split(unread, [element.rows])
        if len(rows) < element.rows:
            raise ValueError(_CUT_OFF)
        # Read one property of all rows at a time.
        offsets, ends, table = starts[rows], starts[rows] + numbers.sizes[rows], {}
        for field in element.properties:
            sizes = np.ones(len(rows), np.intp)
            if field.size_dtype is not None:
                sizes = _cast(numbers.values.take(offsets, mode="clip"), np.dtype(np.intp), "size")
                offsets = offsets + 1
            if (is_short := (sizes < 0) | (sizes > ends - offsets)).any():
                raise ValueError(f"line {first_line + rows[is_short.argmax()]} has too few numbers")
            values = numbers.values[_spread(offsets, sizes)]
            if field.name in ("red", "green", "blue"):
                values = _cast(values, field.dtype, "color")
            table[field.name] = Rows(values, sizes)
            offsets = offsets + sizes
        yield name, table


def _cast(values: NDArray[Any], dtype: np.dtype[Any], role: str) -> NDArray[Any]:
    """Convert numbers to a type. Without this check, 0.5 would become 0, and 300 the byte 44."""
    converted = values.astype(dtype)
    if dtype.kind != "f" and len(invalid := values[converted != values]):
        kind = "0 to 255" if dtype == np.uint8 else "a whole number"
        raise UnsupportedError(f"has a {role} of {invalid[0]:g}, where its header says {kind}")
    return converted


def _read_binary(body: bytes, elements: dict[str, _Element]) -> Iterator[tuple[str, _Table]]:
    """Yield each element's name and table, from a body whose rows lie end to end."""
    start = 0
    for name, element in elements.items():
        if element.rows * max(len(element.properties), 1) > len(body) - start:
            raise ValueError(_CUT_OFF)
        offsets, table = _row_offsets(body, start, element), {}
        for field in element.properties:
            sizes = np.ones(element.rows, np.intp)
            if field.size_dtype is not None:
                sizes = _at_every_byte(body, field.size_dtype)[offsets].astype(np.intp)
                offsets = offsets + field.size_dtype.itemsize
            if field.name.startswith("vertex_ind"):
                check_size(int(sizes.sum()) - 2 * len(sizes))
            indices = _spread(offsets, sizes, field.dtype.itemsize)
            table[field.name] = Rows(_at_every_byte(body, field.dtype)[indices], sizes)
            offsets = offsets + sizes * field.dtype.itemsize
        start = int(offsets.max(initial=start))
        yield name, table


def _row_offsets(body: bytes, start: int, element: _Element) -> NDArray[np.intp]:
    """Return where each binary row begins, which depends on the sizes of the lists before it."""

    def skip_row(offset: int) -> tuple[int, list[tuple[int, np.dtype[Any]]]]:
        """Return where the row ends, and the offset and type of each of its lists' sizes."""
        lists = []
        for _, dtype, size_dtype in element.properties:
            size = 1
            if size_dtype is not None:
                lists.append((offset, size_dtype))
                digits = body[offset : (offset := offset + size_dtype.itemsize)]
                size = int.from_bytes(digits, "big" if size_dtype.byteorder == ">" else "little")
            offset += size * dtype.itemsize
        if offset > len(body):
            raise ValueError(_CUT_OFF)
        return offset, lists

    if not element.rows:
        return np.empty(0, np.intp)
    # Usually every row's lists are as long as the first row's, so the rows are evenly spaced.
    end, lists = skip_row(start)
    steps = np.arange(element.rows) * (end - start)
    if end + steps[-1] <= len(body) and not any(
        np.ptp(_at_every_byte(body, dtype)[offset + steps]) for offset, dtype in lists
    ):
        return start + steps
    offsets = [start]
    for _ in range(element.rows):
        offsets.append(skip_row(offsets[-1])[0])
    return np.array(offsets[:-1])


def _at_every_byte(body: bytes, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Return a view whose item n is the number that begins at byte n."""
    return np.ndarray(max(len(body) - dtype.itemsize + 1, 0), dtype, body, strides=(1,))


def _spread(starts: NDArray[np.intp], sizes: NDArray[np.intp], step: int = 1) -> NDArray[np.intp]:
    """Return the offsets of all the values in lists that have these starts and sizes."""
    return (starts - (sizes.cumsum() - sizes) * step).repeat(sizes) + np.arange(sizes.sum()) * step


def _columns(table: _Table, *names: str) -> NDArray[Any] | None:
    """Return the named properties side by side, or None if one is missing."""
    if not all(name in table and (table[name].sizes == 1).all() for name in names):
        return None
    return np.column_stack([table[name].values for name in names])


def _colors(table: _Table) -> NDArray[np.uint32] | None:
    if (levels := _columns(table, "red", "green", "blue")) is None:
        return None
    if levels.dtype.kind == "f":
        return pack_levels(levels)
    return pack_rgb(levels / (65535 if levels.itemsize == 2 else 255))


def _make_part(vertex: _Table, face: _Table, material: ModelMaterial, resources: Resources) -> Part:
    positions = _columns(vertex, "x", "y", "z")
    polygons = face.get("vertex_indices", face.get("vertex_index"))
    if positions is None or polygons is None:
        raise ValueError("its header lacks x, y, z or vertex_indices")
    positions = positions.astype(float)
    indices = _cast(polygons.values, np.dtype(np.intp), "corner")
    if ((indices < 0) | (indices >= len(positions))).any():
        raise ValueError("a face names a vertex that is not there")
    is_face = polygons.sizes >= 3
    sizes, corners = polygons.sizes[is_face], np.flatnonzero(is_face.repeat(polygons.sizes))
    if not len(sizes):
        raise UnsupportedError("holds no triangles")
    if not is_face.all():
        resources.warn("its faces with under three corners are left out")
    check_size(int((sizes - 2).sum()))
    corners = corners[triangulate(positions, Rows(indices[corners], sizes), resources)].ravel()
    indices = indices[corners]

    if material.texture is not None or resources.is_retextured:
        if "texcoord" in face and (face["texcoord"].sizes == 2 * polygons.sizes).all():
            uvs = face["texcoord"].values.astype(float).reshape(-1, 2)[corners]
            _, uv_indices = np.unique(uvs[:, 0] + 1j * uvs[:, 1], return_inverse=True)
            kept, faces = weld(indices, uv_indices)
            return Part(material, positions[indices[kept]], faces, uvs=_flip_v(uvs[kept]))
        for names in _UV_NAMES:
            if (pairs := _columns(vertex, *names)) is not None:
                return Part(material, positions, indices.reshape(-1, 3), uvs=_flip_v(pairs))
        resources.warn("its faces have no UVs, so its texture is left out")
    white = ModelMaterial(0xFFFFFF)
    if (colors := _colors(vertex)) is not None:
        return Part(white, positions, indices.reshape(-1, 3), colors=colors)
    if (colors := _colors(face)) is not None:
        colors = colors.repeat(polygons.sizes)[corners]
        kept, faces = weld(indices, colors.astype(np.intp))
        return Part(white, positions[indices[kept]], faces, colors=colors[kept])
    return Part(ModelMaterial(), positions, indices.reshape(-1, 3))


def _flip_v(uvs: NDArray[np.floating]) -> NDArray[np.floating]:
    """Convert from PLY's UVs, in which v points up."""
    return uvs * (1, -1) + (0, 1)
