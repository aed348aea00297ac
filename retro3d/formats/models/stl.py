"""STL files, which list each triangle's three corners, in binary or as text."""

import io
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.models.parts import ModelMaterial, Part, check_size
from retro3d.formats.models.resources import Resources
from retro3d.formats.numbers import parse_rows
from retro3d.formats.source import read_bytes

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def read_stl(path: Path, resources: Resources) -> list[Part]:
    """Return the triangles as one part. Their normals are ignored, since they are often wrong."""
    data = read_bytes(path, limits.MODEL_TEXT_BYTES)
    count = int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    spare_bytes = len(data) - _HEADER_BYTES - count * _FACET.itemsize
    if not data.strip() or count == spare_bytes == 0:
        return []
    if count and spare_bytes >= 0:  # In a text file, the count is impossibly large.
        check_size(count)
        if spare_bytes >= _FACET.itemsize:
            resources.warn(f"its header counts {count:,} triangles, and the rest is left out")
        corners = np.frombuffer(data, _FACET, count, _HEADER_BYTES)["corners"].reshape(-1, 3).copy()
    else:
        corners = _parse_text(data.lower().replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    return [Part(ModelMaterial(), corners, np.arange(len(corners)).reshape(-1, 3))]


def _parse_text(text: bytes) -> NDArray[np.floating]:
    if not text.rstrip(b"\0 \t\n").rpartition(b"\n")[2].lstrip().startswith(b"endsolid"):
        raise ValueError("it ends before its last triangle")
    text = re.sub(rb"solid.*", b"", text)  # A solid's name may contain any keyword.
    check_size(0, text.count(b"vertex"))
    lines = (number for number, line in enumerate(io.BytesIO(text), 1) if b"vertex" in line)
    rows = parse_rows(b"".join(re.findall(rb"vertex(.*\n)", text)), lines)
    if (rows.sizes != 3).any():
        line = list(lines)[(rows.sizes != 3).argmax()]
        raise ValueError(f"line {line}: a vertex needs three numbers")
    if len(rows.sizes) % 3 or text.count(b"endloop") not in (0, len(rows.sizes) // 3):
        raise ValueError("a facet does not have three vertices")
    return rows.columns(3)
