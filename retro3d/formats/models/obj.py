"""Wavefront OBJ files.

A large file has millions of lines, so none of them is parsed alone. The lines are sorted by their
keyword, and NumPy parses all those of one keyword together.
"""

import codecs
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.models.mtl import apply_material, load_materials, pack_levels
from retro3d.formats.models.parts import ModelMaterial, Part, UnsupportedError, check_size
from retro3d.formats.models.polygons import triangulate, weld
from retro3d.formats.models.resources import Resources
from retro3d.formats.numbers import Rows, count_words, normalize_nans, parse_rows
from retro3d.formats.source import read_bytes

_VERTEX_KEYWORDS = "v", "vt", "vn"  # These are in the order of a corner's indices.
_PLAIN_WHITESPACE = {b"\t": b" ", b"\v": b" ", b"\f": b" ", b"\r": b"\n"}
_CORNER_TO_ROW = bytes.maketrans(b" /", b"\n ")
_CONTINUED_LINES = re.compile(rb"(?m)^(?!#)(?:.*\\\n)+.*")
_NOT_A_CORNER = re.compile(rb"(?<!\S)(?![-+]?\d+(?:/(?:[-+]?\d+)?)*(?!\S))\S+")


class _Statements:
    """Statements finds the lines of an OBJ file by their keyword. Lines count from 1."""

    def __init__(self, text: bytes) -> None:
        # The padding gives every line an end before it, and room for the longest keyword.
        self._characters = np.frombuffer(bytearray().join([b"\n", text, b"\n      "]), np.uint8)
        self._ends = np.flatnonzero(self._characters == ord("\n"))
        self._initials = self._characters[self._ends[:-1] + 1] | 0x20  # This bit gives lowercase.

    def find(self, keyword: str) -> NDArray[np.intp]:
        """Return the numbers of the lines that begin with the keyword, in any letter case."""
        found = np.flatnonzero(self._initials == ord(keyword[0]))
        for column, letter in enumerate(keyword[1:], 2):
            found = found[(self._characters[self._ends[found] + column] | 0x20) == ord(letter)]
        return found[self._characters[self._ends[found] + len(keyword) + 1] <= ord(" ")] + 1

    def names(self, lines: NDArray[np.intp]) -> list[str]:
        """Return what follows each line's keyword. A name may look like "Material #1"."""
        rows = self._join(lines).decode("utf-8", "surrogateescape").split("\n")[:-1]
        return [" ".join(row.split()[1:]) for row in rows]

    def numbers(self, keyword: str, lines: NDArray[np.intp]) -> bytes:
        """Return the lines as one text, without their comments. This erases their keyword."""
        for column in range(len(keyword)):
            self._characters[self._ends[lines - 1] + 1 + column] = ord(" ")
        text = self._join(lines)
        if b"#" in text:
            text = re.sub("#.*", "", normalize_nans(text.decode("latin-1"))).encode("latin-1")
        return text

    def _join(self, lines: NDArray[np.intp]) -> bytes:
        if not len(lines):
            return b""
        starts, stops = self._ends[lines - 1] + 1, self._ends[lines] + 1
        span = self._characters[starts[0] : stops[-1]]
        if lines[-1] - lines[0] >= len(lines):  # Other lines lie between these.
            runs = np.diff(np.column_stack([starts, stops]).ravel())
            span = span[(np.arange(len(runs)) % 2 == 0).repeat(runs)]
        return span.tobytes()


def read_obj(path: Path, resources: Resources) -> list[Part]:
    """Return one part for each material and set of vertex attributes."""
    statements = _Statements(_plain_text(read_bytes(path, limits.MODEL_TEXT_BYTES)))
    lines = {keyword: statements.find(keyword) for keyword in (*_VERTEX_KEYWORDS, "f", "usemtl")}
    check_size(len(lines["f"]), max(len(lines[keyword]) for keyword in _VERTEX_KEYWORDS))
    if not len(lines["f"]):
        return []
    corners, sizes = _parse_faces(statements.numbers("f", lines["f"]), lines)
    v, vt, vn = (
        parse_rows(statements.numbers(keyword, lines[keyword]), lines[keyword])
        for keyword in _VERTEX_KEYWORDS
    )
    _refuse(v.sizes < 3, lines["v"], "a vertex has under three numbers")
    positions, uvs, normals = v.columns(3), vt.columns(2), vn.columns(3)
    colors = v.columns(6, default=1)[:, 3:] if v.sizes.max() >= 6 else None
    triangles = triangulate(positions, Rows(corners[0], sizes), resources)

    # Each face takes the material of the last `usemtl` above it.
    names = ["", *statements.names(lines["usemtl"])]
    ids = {name: index for index, name in enumerate(dict.fromkeys(names))}
    last_usemtl = lines["usemtl"].searchsorted(lines["f"])
    face_materials = np.array([ids[name] for name in names])[last_usemtl]
    names = list(ids)
    used = [names[index] for index in np.flatnonzero(np.bincount(face_materials))]
    materials = load_materials(used, statements.names(statements.find("mtllib")), resources)

    # A face has UVs or normals only if all of its corners do.
    has_uvs, has_normals = np.logical_and.reduceat(corners[1:] >= 0, sizes.cumsum() - sizes, axis=1)
    groups = (face_materials * 4 + has_uvs * 2 + has_normals).repeat(sizes - 2)
    order = groups.argsort(kind="stable")
    parts = []
    for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        material, attributes = divmod(groups[members[0]], 4)
        indices = corners.take(triangles.take(members, axis=0).ravel(), axis=1)
        kept, faces = weld(*(indices[n] for n in np.flatnonzero([1, *divmod(attributes, 2)])))
        position, uv, normal = indices[:, kept]
        part = Part(ModelMaterial(), positions[position], faces)
        is_finite = np.isfinite(part.vertices).all(axis=1)
        _refuse(~is_finite, lines["v"][position], "a vertex is not a finite number")
        if attributes & 2:
            part = part._replace(uvs=uvs[uv])
        if attributes & 1:
            part = part._replace(normals=normals[normal])
        # Exporters write all white when there are no vertex colors.
        if colors is not None and (colors[position] != 1).any():
            part = part._replace(colors=pack_levels(colors[position]))
        parts.append(apply_material(part, materials.get(names[material], {}), resources))
    return parts


def _plain_text(data: bytes) -> bytes:
    """Return the text with one statement on a line, no indents, and only spaces and line feeds."""
    if b"\0" in data:
        raise UnsupportedError("is a binary or UTF-16 file; save it as UTF-8 text")
    if not data.isascii():
        data = data.removeprefix(codecs.BOM_UTF8).replace("\N{NO-BREAK SPACE}".encode(), b" ")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    for whitespace, plain in _PLAIN_WHITESPACE.items():
        data = data.replace(whitespace, plain)
    if b"\\" in data and b"\\\n" in data:  # Searching for one byte is much quicker than for two.
        # Blank lines follow the joined line, so that later lines keep their numbers.
        data = _CONTINUED_LINES.sub(
            lambda lines: lines[0].replace(b"\\\n", b" ") + b"\n" * lines[0].count(b"\n"), data
        )
    return re.sub(rb"\n  *", b"\n", data).lstrip(b" ")


def _parse_faces(
    text: bytes, lines: dict[str, NDArray[np.intp]]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the corners' v, vt and vn indices as three rows, and each face's number of corners.

    The indices count from 0, and are negative where a corner has no such UV or normal.
    """
    sizes = count_words(text)
    _refuse(sizes < 3, lines["f"], "a face has under three corners")
    check_size(int((sizes - 2).sum()))
    try:
        characters = np.frombuffer(text, np.uint8)
        before_slashes = characters[:-1] * (characters[1:] == ord("/"))
        if (before_slashes == ord(" ")).any():
            raise ValueError("a corner has no vertex")
        # Each corner, such as 7/8/9 or 7//9, becomes a row of its own.
        filled = text.replace(b"//", b"/0/") if (before_slashes == ord("/")).any() else text
        rows = parse_rows(filled.translate(_CORNER_TO_ROW), dtype=np.intp)
    except ValueError:
        if not (word := _NOT_A_CORNER.search(text)):
            raise
        line = lines["f"][text.count(b"\n", 0, word.start())]
        quoted = shorten(word[0].decode(errors="replace"), 20)
        raise ValueError(f"line {line} has '{quoted}' where a corner belongs") from None
    corners = Rows(rows.values, rows.sizes[rows.sizes > 0]).columns(3).T.copy()
    for indices, keyword in zip(corners, _VERTEX_KEYWORDS, strict=True):
        # A negative index counts back from the face's own line.
        if (is_relative := indices < 0).any():
            indices += is_relative * (lines[keyword].searchsorted(lines["f"]).repeat(sizes) + 1)
        indices[(indices < 0) | (indices > len(lines[keyword]))] = 0
        indices -= 1
    _refuse(corners[0] < 0, lines["f"].repeat(sizes), "a face names a vertex that is not there")
    return corners, sizes


def _refuse(is_bad: NDArray[np.bool_], lines: NDArray[np.intp], cause: str) -> None:
    """Raise a ValueError that names the first bad line, if there is one."""
    if is_bad.any():
        raise ValueError(f"line {lines[is_bad.argmax()]}: {cause}")
