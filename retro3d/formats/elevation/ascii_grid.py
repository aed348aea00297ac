"""ESRI ASCII grids: a header of names and values, then rows of heights from north to south."""

import math
import re
from pathlib import Path

import numpy as np

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.elevation import model
from retro3d.formats.elevation.model import FOOT, MIXED_UNITS_NOTE, Raster, Spacing, check_shape
from retro3d.formats.elevation.voids import nodata_mask
from retro3d.formats.numbers import NUMBER, explain_bad_numbers, normalize_nans
from retro3d.formats.source import read_bytes

_NAMES = rb"ncols|nrows|[xy]llcorner|[xy]llcenter|cellsize|d[xy]|nodata_value|nodata"
HEADER_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(%b)[ \t]+(\S+)" % _NAMES, re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r",(?![0-9]{3}\b)")  # Such a comma can't be a thousands separator.


def read_ascii_grid(data: bytes, path: Path) -> Raster:
    header, offset = {}, 0
    while line := HEADER_LINE.match(data, offset):
        name = line[1].decode().lower()
        if name in header:
            raise ValueError(f"its header has {name} twice")
        header[name] = line[2].decode("latin-1").replace(",", ".")
        offset = line.end()
    if not header:
        raise ValueError("it does not begin with the header of an ESRI grid, such as 'ncols 240'")
    rows, columns = int(_header_number(header, "nrows")), int(_header_number(header, "ncols"))
    check_shape(rows, columns)
    text = data[offset:].decode("latin-1")
    samples = _read_heights(text, rows, columns)
    voids = nodata_mask(samples, header.get("nodata_value") or header.get("nodata", ""))
    raster = Raster(samples, "ESRI ASCII grid", "meters", voids)
    if "," in text and not _DECIMAL_COMMA.search(text):
        raster.notes.append("commas taken for decimal points (remove them if they mark thousands)")
    if header.keys() & {"cellsize", "dx", "dy"}:
        _georeference(raster, header, _read_prj(path))
    return raster


def _header_number(header: dict[str, str], *names: str) -> float:
    """Return the value of the first of these names that is in the header."""
    name = next((name for name in names if name in header), None)
    if name is None:
        raise ValueError(f"its header lacks {names[0]}")
    if not (re.fullmatch(NUMBER, header[name]) and math.isfinite(float(header[name]))):
        raise ValueError(f"its {name} is '{shorten(header[name])}', not a number")
    return float(header[name])


def _read_heights(text: str, rows: int, columns: int) -> np.ndarray:
    # ArcGIS writes decimal commas in some locales, and old files end in Ctrl-Z.
    text = normalize_nans(text.replace(",", ".").rstrip("\x1a \t\r\n"))
    with explain_bad_numbers([text], "a height"):
        heights = np.fromstring(text, np.float32, sep=" ")
    if len(heights) != rows * columns:
        raise ValueError(f"its header says {columns}x{rows}, but it has {len(heights):,} heights")
    return heights.reshape(rows, columns)


def _read_prj(path: Path) -> str:
    for sidecar in path.with_suffix(".prj"), path.with_suffix(".PRJ"):
        if sidecar.is_file():
            return read_bytes(sidecar, limits.TEXT_FILE_BYTES)[:20_000].decode("latin-1").upper()
    return ""


def _georeference(raster: Raster, header: dict[str, str], projection: str) -> None:
    """Set the spacing and latitude. Only a .prj file, in WKT or Arc/Info form, names the unit."""
    east, south = _header_number(header, "dx", "cellsize"), _header_number(header, "dy", "cellsize")
    with_default = header | {"default": "0"}
    x, y = (_header_number(with_default, f"{a}llcorner", f"{a}llcenter", "default") for a in "xy")
    y += south * (len(raster.samples) - ("yllcenter" in header)) / 2  # Move to the middle row.
    is_projected = re.search(r"PROJCS|PROJCRS|UNITS\s+(METER|FEET)", projection)
    if not is_projected and ("GEOG" in projection or model.looks_like_degrees(east, x, y)):
        raster.spacing, raster.latitude = model.spacing_of_degrees(east, south, y), y
        if "GEOG" not in projection:
            raster.spacing_notes.append("cells taken for degrees (--cell-size)")
        return
    units = re.findall(rf'UNIT\["[^"]*",\s*({NUMBER})', projection.split("VERT")[0])
    unit = float(units[-1]) if units else FOOT if re.search(r"\bUNITS\s+FEET", projection) else 1
    raster.spacing = Spacing(east * unit, south * unit)
    if re.search(r'ZUNITS\s+FEET|VERT.*UNIT\["[^"]*FOOT', projection, re.DOTALL):
        raster.encoding = "feet"
    elif unit < 0.5 and "VERT" not in projection:
        raster.encoding_notes.append(MIXED_UNITS_NOTE)
