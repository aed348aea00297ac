"""Read elevation from a file of any known format, or from an array."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d import limits
from retro3d.errors import FileError
from retro3d.formats.elevation import grids
from retro3d.formats.elevation.datasets import read_dataset
from retro3d.formats.elevation.download import Download, open_download
from retro3d.formats.elevation.encodings import decode, guess_encoding
from retro3d.formats.elevation.gdal import choose_driver
from retro3d.formats.elevation.georeference import place
from retro3d.formats.elevation.model import Elevation, Raster, Spacing, check_size, shrink, step_for
from retro3d.formats.image import NotAnImageError
from retro3d.formats.source import FilePath, UnreadableError

_BY_SUFFIX = {
    ".hgt": grids.read_hgt,
    ".npy": grids.read_npy,
    **dict.fromkeys((".raw", ".r16", ".r32"), grids.read_raw),
}
_KNOWN = "GeoTIFF, .hgt, .dem, .asc, .bil, .flt, .xyz, DTED, netCDF, .npy, raw or a common image"
# Each encoding has a template that adds it to the name of a format.
ENCODINGS = {
    "terrain-rgb": "Terrain-RGB {}",
    "terrarium": "Terrarium {}",
    "gray": "gray {}",
    "gray8": "8-bit gray in {}",
    "feet": "{} in feet",
    "meters": "{}",
}


def read_elevation(path: FilePath, encoding: str = "auto", file_count: int = 1) -> Elevation:
    """Read an elevation file, or raise UnreadableError.

    A large one is averaged down, until `file_count` such files fit in the largest heightmap.
    """
    max_side = limits.IMAGE_SIDE // math.ceil(math.sqrt(file_count))
    with reporting_faults(path, "heightmap"):
        download = open_download(path)
        raster = read_raster(download, max_side)
        encoding = _decode_in_place(raster, encoding, max_side)
        place(raster, download)
        return _to_elevation(raster, encoding)


def read_heights(path: FilePath, encoding: str, max_side: int) -> NDArray[np.float32]:
    """Read only a file's heights, for a recording that knows the rest."""
    with reporting_faults(path, "heightmap"):
        raster = read_raster(open_download(path), max_side)
        _decode_in_place(raster, encoding, max_side)
        return raster.samples


@contextmanager
def reporting_faults(path: FilePath, role: str) -> Iterator[None]:
    """Within the block, whatever is wrong with a file becomes an UnreadableError that names it."""
    try:
        with np.errstate(all="ignore"):
            yield
    except NotAnImageError:
        cause = f"it is not {_KNOWN}; convert it to GeoTIFF with gdal_translate or QGIS"
        raise UnreadableError(path, f"is not a usable {role}: {cause}") from None
    except FileError:
        raise
    except ValueError as error:
        raise UnreadableError(path, f"is not a usable {role}: {error}") from None
    except (OverflowError, TypeError):  # A field has the wrong type, or a huge value.
        raise UnreadableError(path, f"is not a usable {role}: its header is damaged") from None


def elevation_of_array(rows: ArrayLike, encoding: str = "auto") -> Elevation:
    """Decode an array of samples, or raise ValueError."""
    try:
        array = np.asanyarray(rows)
    except ValueError:
        raise ValueError("the array is not a usable heightmap: its rows differ in length") from None
    try:
        with np.errstate(all="ignore"):
            raster = grids.raster_of_array(array)
            return _to_elevation(raster, _decode_in_place(raster, encoding, limits.IMAGE_SIDE))
    except ValueError as error:
        raise ValueError(f"the array is not a usable heightmap: {error}") from None


def read_raster(download: Download, max_side: int, wants_color: bool = False) -> Raster:
    """Read samples of any format, with north first."""
    name, data = download.name, download.data
    if not data:
        raise ValueError("it is empty")
    if driver := choose_driver(download):
        raster = read_dataset(download, driver, max_side, wants_color)
        _turn_north_up(raster)
        return raster
    if data.startswith(b"\x93NUMPY"):
        return grids.read_npy(data, name)
    if name.suffix.lower() in _BY_SUFFIX and not data.startswith(grids.PNG_SIGNATURE):
        return _BY_SUFFIX[name.suffix.lower()](data, name)
    return grids.read_image_raster(data, name)


def _turn_north_up(raster: Raster) -> None:
    """Flip a raster whose rows run northwards, or whose columns run westwards."""
    if not raster.georeference:
        return
    a, b, x, d, e, y = raster.georeference.transform[:6]
    rows, columns = (side * raster.step for side in raster.samples.shape[:2])
    flip = np.s_[:: -1 if e > 0 else 1, :: -1 if a < 0 else 1]
    if e > 0:
        x, y, b, e = x + b * rows, y + e * rows, -b, -e
    if a < 0:
        x, y, a, d = x + a * columns, y + d * columns, -a, -d
    raster.samples = raster.samples[flip]
    raster.voids = None if raster.voids is None else raster.voids[flip]
    raster.georeference = raster.georeference._replace(transform=(a, b, x, d, e, y))


def _decode_in_place(raster: Raster, encoding: str, max_side: int) -> str:
    """Replace a raster's samples with heights within `max_side`, and return the encoding used."""
    if encoding != "auto":
        raster.encoding_notes = []
        if raster.georeference:
            raster.georeference = raster.georeference._replace(has_vertical_unit=True)
    else:
        encoding, note = (raster.encoding, "") if raster.encoding else guess_encoding(raster)
        raster.encoding_notes += filter(None, [note])
    raster.samples = decode(raster, encoding)
    if (step := step_for(raster.samples.shape, max_side)) > 1:
        raster.samples, raster.step = shrink(raster.samples, step), step
        raster.spacing = raster.spacing and Spacing(*(side * step for side in raster.spacing))
        check_size(*raster.samples.shape)
    if np.isnan(raster.samples).all():
        raise ValueError("every cell of it is a void")
    return encoding


def _to_elevation(raster: Raster, encoding: str) -> Elevation:
    return Elevation(
        raster.samples,
        encoding,
        ENCODINGS[encoding].format(raster.format),
        raster.spacing,
        raster.placement,
        raster.step,
        (*raster.notes, *raster.encoding_notes),
        tuple(raster.spacing_notes),
    )
