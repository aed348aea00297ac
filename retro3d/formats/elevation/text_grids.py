"""Clean and check grids in text before GDAL reads them, since it takes any stray word for 0."""

import math
import re
from codecs import BOM_UTF8

import numpy as np

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.elevation.model import check_size
from retro3d.formats.numbers import NUMBER, explain_bad_numbers, normalize_nans

_NAMES = rb"ncols|nrows|[xy]llcorner|[xy]llcenter|cellsize|d[xy]|nodata_value|nodata"
ESRI_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(%b)[ \t]+(\S+)" % _NAMES, re.IGNORECASE)
_DECIMAL_COMMA = re.compile(rb",(?![0-9]{3}\b)")  # Such a comma can't be a thousands separator.
_XYZ_SEPARATORS = str.maketrans(",;", "  ")


def _text_of(data: bytes) -> str:
    if len(data) > limits.IMAGE_FILE_BYTES:
        raise ValueError(f"as text, it is past the limit of {limits.IMAGE_FILE_BYTES >> 20} MB")
    # Old files end in Ctrl-Z.
    return normalize_nans(data.removeprefix(BOM_UTF8).decode("latin-1").strip("\x1a \t\r\n"))


def _count_numbers(text: str, role: str) -> int:
    with explain_bad_numbers([text], role):
        return len(np.fromstring(text, np.float32, sep=" "))


def has_unclear_commas(data: bytes) -> bool:
    """Return whether every comma could mark thousands as well as decimals."""
    return b"," in data and not _DECIMAL_COMMA.search(data)


def clean_esri_grid(data: bytes) -> bytes:
    """Return an ESRI ASCII grid with a whole header, and with exactly one number for each cell."""
    data = data.replace(b",", b".")  # ArcGIS writes decimal commas in some locales.
    header: dict[str, float] = {}
    offset = 0
    while line := ESRI_HEADER.match(data, offset):
        name, value = line[1].decode().lower(), _text_of(line[2])
        if name in header:
            raise ValueError(f"its header has {name} twice")
        is_finite = re.fullmatch(NUMBER, value) and math.isfinite(float(value))
        if not (is_finite or re.fullmatch(r"nodata\w* ([-+]?nan|-?inf)", f"{name} {value}", re.I)):
            raise ValueError(f"its {name} is '{shorten(value)}', not a number")
        header[name], offset = float(value), line.end()
    if not header.keys() >= {"ncols", "nrows"}:
        raise ValueError("it does not begin with an ESRI grid's header, with ncols and nrows")
    rows, columns = int(header["nrows"]), int(header["ncols"])
    check_size(rows, columns)
    body = _text_of(data[offset:]).lower().replace("-nan", "nan")
    if (count := _count_numbers(body, "a height")) != rows * columns:
        raise ValueError(f"its header says {columns}x{rows}, but it has {count:,} heights")
    body = re.sub("[-+]?inf(inity)?|nan", "-99999.0", body) if "n" in body else body
    return f"{_standard_header(header, rows, columns)}{body}\n".encode()


def _standard_header(header: dict[str, float], rows: int, columns: int) -> str:
    """Spell a header in one way. With no cell size, it gets the transform that means none."""
    size = header.get("cellsize", header.get("dx", header.get("dy")))
    east, south = (1, -1) if size is None else (header.get("dx", size), header.get("dy", size))
    if size is not None and min(east, south) <= 0:
        raise ValueError(f"its cells would be {east:g} by {south:g}")
    x, y = (
        header[f"{axis}llcenter"] - side / 2
        if f"{axis}llcenter" in header
        else header.get(f"{axis}llcorner", 0)
        for axis, side in (("x", east), ("y", south))
    )
    x, y = (0, rows) if size is None else (x, y)
    text = f"ncols {columns}\nnrows {rows}\nxllcorner {x}\nyllcorner {y}\ndx {east}\ndy {south}\n"
    nodata = header.get("nodata_value", header.get("nodata", math.nan))
    return f"{text}nodata_value {nodata}\n" if math.isfinite(nodata) else text


def clean_xyz(data: bytes) -> bytes:
    """Return lines of x, y and z, with decimal points. The first line may name the columns."""
    text = _text_of(data).replace("\r", "\n").replace('"', "")
    first, _, rest = text.partition("\n")
    names, body = ("", text) if re.match(r"[-+.\d]", first) else (f"{first}\n", rest.lstrip())
    line = body.partition("\n")[0]
    if len(re.split(r"(?<!,)[\s;]+", line.strip())) >= 3:  # Commas don't part these columns.
        body = body.replace(",", ".")
    body = body.translate(_XYZ_SEPARATORS)
    width = len(body.partition("\n")[0].split())
    if _count_numbers(body, "a number") % max(width, 3) or width < 3:
        raise ValueError("each of its lines must have an x, a y and a height; is it cut off?")
    return f"{names.translate(_XYZ_SEPARATORS)}{body}\n".encode()
