"""ESRI's ASCII grid: a header of names and values, and then every height from the north-west."""

import math
import re
from pathlib import Path

import numpy as np

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.elevation.model import (
    FOOT,
    Raster,
    Spacing,
    check_shape,
    looks_like_degrees,
    spacing_of_degrees,
)
from retro3d.formats.elevation.voids import is_marked
from retro3d.formats.numbers import NUMBER, naming_bad_numbers, with_plain_nans
from retro3d.formats.source import read_bytes

_NAMES = rb"ncols|nrows|[xy]llcorner|[xy]llcenter|cellsize|d[xy]|nodata_value|nodata"
HEADER_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(%b)[ \t]+(\S+)" % _NAMES, re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r",(?![0-9]{3}\b)")  # one that can't mark thousands


def read_ascii_grid(data: bytes, path: Path) -> Raster:
    header, place = {}, 0
    while line := HEADER_LINE.match(data, place):
        name = line[1].decode().lower()
        if name in header:
            raise ValueError(f"its header has {name} twice")
        header[name], place = line[2].decode("latin-1").replace(",", "."), line.end()
    if not header:
        raise ValueError("it does not begin with the header of an ESRI grid, such as 'ncols 240'")
    rows, columns = int(_number(header, "nrows")), int(_number(header, "ncols"))
    check_shape(rows, columns)
    text = data[place:].decode("latin-1")
    samples = _read_heights(text, rows, columns)
    voids = is_marked(samples, header.get("nodata_value") or header.get("nodata", ""))
    raster = Raster(samples, "ESRI ASCII grid", "meters", voids)
    if "," in text and not _DECIMAL_COMMA.search(text):
        raster.notes.append("commas taken for decimal points (remove them if they mark thousands)")
    if header.keys() & {"cellsize", "dx", "dy"}:
        _place(raster, header, _projection_beside(path))
    return raster


def _number(header: dict[str, str], *names: str) -> float:
    """The value of the first of these names that the header has."""
    name = next((name for name in names if name in header), None)
    if name is None:
        raise ValueError(f"its header lacks {names[0]}")
    if not (re.fullmatch(NUMBER, header[name]) and math.isfinite(float(header[name]))):
        raise ValueError(f"its {name} is '{shorten(header[name])}', not a number")
    return float(header[name])


def _read_heights(text: str, rows: int, columns: int) -> np.ndarray:
    # ArcGIS writes decimal commas where Windows is set to them, and old files end in Ctrl-Z.
    text = with_plain_nans(text.replace(",", ".").rstrip("\x1a \t\r\n"))
    with naming_bad_numbers([text], "a height"):
        heights = np.fromstring(text, np.float32, sep=" ")
    if len(heights) != rows * columns:
        raise ValueError(f"its header says {columns}x{rows}, but it has {len(heights):,} heights")
    return heights.reshape(rows, columns)


def _projection_beside(path: Path) -> str:
    for beside in path.with_suffix(".prj"), path.with_suffix(".PRJ"):
        if beside.is_file():
            return read_bytes(beside, limits.TEXT_FILE_BYTES)[:20_000].decode("latin-1").upper()
    return ""


def _place(raster: Raster, header: dict[str, str], projection: str) -> None:
    """The grid names no unit. A .prj file may, in well-known text or in Arc/Info's older form."""
    east, south = _number(header, "dx", "cellsize"), _number(header, "dy", "cellsize")
    x, y = (
        _number({"none": "0"} | header, *(axis + "ll" + at for at in ("corner", "center")), "none")
        for axis in "xy"
    )
    y += south * (len(raster.samples) - ("yllcenter" in header)) / 2
    is_projected = re.search(r"PROJCS|PROJCRS|UNITS\s+(METER|FEET)", projection)
    if not is_projected and ("GEOG" in projection or looks_like_degrees(east, x, y)):
        raster.spacing, raster.latitude = spacing_of_degrees(east, south, y), y
        if "GEOG" not in projection:
            raster.notes.append("cells taken for degrees (--cell-size)")
        return
    units = re.findall(rf'UNIT\["[^"]*",\s*({NUMBER})', projection.split("VERT")[0])
    unit = float(units[-1]) if units else FOOT if re.search(r"\bUNITS\s+FEET", projection) else 1
    raster.spacing = Spacing(east * unit, south * unit)
    if re.search(r'ZUNITS\s+FEET|VERT.*UNIT\["[^"]*FOOT', projection, re.DOTALL):
        raster.encoding = "feet"
    elif unit < 0.5 and "VERT" not in projection:
        raster.notes.append("cells are in feet, but heights taken for meters (--encoding feet)")
