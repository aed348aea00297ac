"""Interpret a GeoTIFF's tags, which give the spacing, the units and the voids of its samples."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.elevation import model
from retro3d.formats.elevation.model import EARTH_RADIUS, FOOT, SURVEY_FOOT, Raster, Spacing
from retro3d.formats.elevation.tiff import Page, Tag
from retro3d.formats.elevation.voids import nodata_mask, union

_Transform = tuple[complex, complex, complex]
# These are the IDs of GeoKeys, from the GeoTIFF specification.
_MODEL, _GEOGRAPHIC_SYSTEM, _ANGLE_UNIT, _PROJECTION = 1024, 2048, 2054, 3072
_LENGTH_UNIT, _LENGTH_UNIT_SIZE, _VERTICAL_SYSTEM, _VERTICAL_UNIT = 3076, 3077, 4096, 4099
_PROJECTED, _GEOGRAPHIC = 1, 2
# These tables are keyed by EPSG code. The first three give the size of a unit.
_METERS = {9001: 1.0, 9002: FOOT, 9003: SURVEY_FOOT, 9005: 0.30479727, 9036: 1000.0, 9096: 0.9144}
_DEGREES = {9101: math.degrees(1), 9103: 1 / 60, 9104: 1 / 3600, 9105: 0.9}
_VERTICAL_METERS = {5702: SURVEY_FOOT, 6360: SURVEY_FOOT, 8052: SURVEY_FOOT, 8228: FOOT, 8050: FOOT}
_MERCATOR = (3857, 3395, 3785)
_UTM = range(25828, 25839), range(26901, 26924), range(32601, 32761)
_RGB, _PALETTE = 2, 3  # values of Tag.PHOTOMETRIC
_MASK, _OVERVIEW = 4, 1  # bits of Tag.SUBFILE


def is_plain_image(page: Page) -> bool:
    """Return whether the page is an ordinary image, which is better left to Pillow."""
    is_georeferenced = Tag.PIXEL_SCALE in page.tags or Tag.TRANSFORM in page.tags
    is_8_bit = page.integer(Tag.BITS, 1) <= 8 and page.integer(Tag.SAMPLE_FORMAT, 1) == 1
    return page.integer(Tag.PHOTOMETRIC) >= _PALETTE or (is_8_bit and not is_georeferenced)


def read_geotiff(pages: list[Page]) -> Raster:
    page, keys = pages[0], _geo_keys(pages[0])
    bands, gaps = page.read()
    is_color = page.integer(Tag.PHOTOMETRIC) == _RGB and bands.shape[2] >= 3
    raster = Raster(bands[..., :3] if is_color else bands[..., 0], "TIFF")
    raster.voids = union(gaps, *_void_masks(pages, bands))
    if not is_color:
        raster.voids = union(raster.voids, nodata_mask(raster.samples, page.text(Tag.NODATA)))
        if bands.shape[2] > 1:
            raster.notes.append(f"the first of {bands.shape[2]} bands")
    if transform := _geotransform(page):
        raster.format, raster.encoding = "GeoTIFF", None if is_color else "meters"
        _georeference(raster, page, keys, transform)
    if not is_color:
        _apply_units(raster, page, keys)
    return raster


def _geo_keys(page: Page) -> dict[int, Any]:
    """Return the numeric GeoKeys. Each entry has four fields: ID, tag, count and value."""
    directory, numbers = page.numbers(Tag.GEO_KEYS), page.numbers(Tag.GEO_NUMBERS)
    keys = {}
    for key, tag, value in zip(directory[4::4], directory[5::4], directory[7::4], strict=False):
        if tag == 0 or (tag == Tag.GEO_NUMBERS and value < len(numbers)):
            keys[key] = numbers[value] if tag else value
    return keys


def _void_masks(pages: list[Page], bands: NDArray[Any]) -> list[NDArray[np.bool_]]:
    """Return the masks of voids that an alpha band or a separate mask page gives."""
    masks = [bands[..., -1] == 0] if pages[0].numbers(Tag.EXTRA_BANDS)[-1:] in ([1], [2]) else []
    for page in pages[1:]:
        is_mask = (page.integer(Tag.SUBFILE) & (_MASK | _OVERVIEW)) == _MASK
        if is_mask and page.shape == pages[0].shape:
            return [*masks, page.read()[0][..., 0] == 0]
    return masks


def _geotransform(page: Page) -> _Transform | None:
    """Return the center, and the steps to the next column and row, each as east + north * 1j."""
    scale, tie = page.numbers(Tag.PIXEL_SCALE), page.numbers(Tag.TIE_POINTS) or [0] * 6
    matrix = page.numbers(Tag.TRANSFORM)
    if len(scale) >= 2 and len(tie) >= 6 and scale[0]:
        column_step, row_step = complex(scale[0], 0), complex(0, -scale[1])
        corner = complex(tie[3], tie[4]) - column_step * tie[0] - row_step * tie[1]
    elif len(matrix) == 16:
        column_step, row_step, corner = (complex(matrix[n], matrix[n + 4]) for n in (0, 1, 3))
    else:
        return None
    rows, columns = page.shape
    return corner + (column_step * columns + row_step * rows) / 2, column_step, row_step


def _georeference(raster: Raster, page: Page, keys: dict[int, Any], transform: _Transform) -> None:
    """Set the spacing and the latitude, and flip the samples so that north is first."""
    center, column_step, row_step = transform
    if column_step.imag or row_step.real:
        raster.notes.append("its grid is rotated, so its first row is taken for north")
    flip = np.s_[:: -1 if row_step.imag > 0 else 1, :: -1 if column_step.real < 0 else 1]
    raster.samples = raster.samples[flip]
    raster.voids = None if raster.voids is None else raster.voids[flip]
    model_type = keys.get(_MODEL)
    has_unit = _PROJECTION in keys or _LENGTH_UNIT in keys
    if model_type not in (_PROJECTED, _GEOGRAPHIC) and not has_unit:
        is_degrees = model.looks_like_degrees(abs(column_step), center.real, center.imag)
        model_type = _GEOGRAPHIC if is_degrees or _GEOGRAPHIC_SYSTEM in keys else _PROJECTED
        unit_name = "degrees" if model_type == _GEOGRAPHIC else "meters"
        raster.spacing_notes.append(f"cells taken for {unit_name} (--cell-size)")
    if model_type == _GEOGRAPHIC:
        unit = _DEGREES.get(keys.get(_ANGLE_UNIT, 0), 1.0)
        raster.latitude = center.imag * unit
        east, south = abs(column_step) * unit, abs(row_step) * unit
        raster.spacing = model.spacing_of_degrees(east, south, raster.latitude)
        return
    unit, projection = _length_unit(page, keys), keys.get(_PROJECTION)
    is_named = _LENGTH_UNIT in keys or page.text(Tag.GEO_TEXT) or projection in _MERCATOR
    is_utm = any(projection in zones for zones in _UTM)
    if model_type == keys.get(_MODEL) and not (is_named or is_utm):
        raster.spacing_notes.append("cells taken for meters (--cell-size)")
    if projection in _MERCATOR or re.search("(Pseudo|Web).Mercator", page.text(Tag.GEO_TEXT)):
        # Mercator's scale is true only at the equator.
        latitude = math.atan(math.sinh(center.imag * unit / EARTH_RADIUS))
        raster.latitude = math.degrees(latitude)
        unit *= math.cos(latitude)
    raster.spacing = Spacing(abs(column_step) * unit, abs(row_step) * unit)


def _length_unit(page: Page, keys: dict[int, Any]) -> float:
    """Return meters per horizontal unit. It may appear only in a name: "Texas Central (ftUS)"."""
    if unit := _METERS.get(keys.get(_LENGTH_UNIT, 0)) or keys.get(_LENGTH_UNIT_SIZE):
        return float(unit)
    if _LENGTH_UNIT in keys:
        raise ValueError(f"its unit of length, number {keys[_LENGTH_UNIT]}, is not known")
    name = page.text(Tag.GEO_TEXT).split(" + ")[0]  # The vertical system's name follows.
    return SURVEY_FOOT if "(ftUS)" in name else FOOT if "(ft)" in name else 1.0


def _apply_units(raster: Raster, page: Page, keys: dict[int, Any]) -> None:
    """Apply the vertical scale, offset and unit, from GDAL's metadata tag or the GeoKeys."""
    pattern = r'<Item name="(\w+)" sample="0" role="\w+">([^<]*)<'
    items = dict(re.findall(pattern, page.text(Tag.METADATA)))
    scale, offset = float(items.get("SCALE", 1)), float(items.get("OFFSET", 0))
    z_scale, tie = page.numbers(Tag.PIXEL_SCALE)[2:3], page.numbers(Tag.TIE_POINTS)
    if "SCALE" not in items and _VERTICAL_SYSTEM in keys and any(z_scale) and len(tie) >= 6:
        scale, offset = z_scale[0], tie[5] - tie[2] * z_scale[0]
    name = items.get("UNITTYPE", "").strip().lower()
    if re.fullmatch(r"[cdm]m|(centi|deci|milli)met\w+", name):
        size = {"d": 0.1, "c": 0.01, "m": 0.001}[name[0]]
        scale, offset = scale * size, offset * size
    if (scale, offset) != (1, 0):
        raster.samples = raster.samples.astype(np.float32) * np.float32(scale) + np.float32(offset)
        raster.encoding = "meters"
    unit = _METERS.get(keys.get(_VERTICAL_UNIT, 0))
    unit = unit or _VERTICAL_METERS.get(keys.get(_VERTICAL_SYSTEM, 0))
    is_named_feet = re.search(r"\+.*\(ft", page.text(Tag.GEO_TEXT)) or re.search("ft|f[eo]+t", name)
    if unit in (FOOT, SURVEY_FOOT) or is_named_feet:
        raster.encoding = "feet"
    elif not (unit or name or _VERTICAL_SYSTEM in keys) and _length_unit(page, keys) < 0.5:
        raster.encoding_notes.append(model.MIXED_UNITS_NOTE)
