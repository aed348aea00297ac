"""Read elevation from a file of any known format, or from an array."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from retro3d import limits
from retro3d.errors import FileError
from retro3d.formats.elevation import geotiff, grids, tiff
from retro3d.formats.elevation.encodings import decode, guess_encoding
from retro3d.formats.elevation.model import CELL_RANGE, Elevation, Raster, Spacing
from retro3d.formats.source import FilePath, UnreadableError, read_bytes

_BY_SUFFIX = {
    ".hgt": grids.read_hgt,
    ".asc": grids.read_ascii_grid,
    ".npy": grids.read_npy,
    **dict.fromkeys((".raw", ".r16", ".r32"), grids.read_raw),
}
_ARCHIVES = (b"PK\3\4", b"\x1f\x8b\x08")
# Each encoding has a template that adds it to the name of a format.
ENCODINGS = {
    "terrain-rgb": "Terrain-RGB {}",
    "terrarium": "Terrarium {}",
    "gray": "gray {}",
    "gray8": "8-bit gray in {}",
    "feet": "{} in feet",
    "meters": "{}",
}


def read_elevation(path: FilePath, encoding: str = "auto") -> Elevation:
    """Read an elevation file, or raise UnreadableError."""
    data = read_bytes(path, limits.IMAGE_FILE_BYTES)
    try:
        with np.errstate(all="ignore"):
            return _to_elevation(_read_raster(data, Path(path)), encoding)
    except FileError:
        raise
    except ValueError as error:
        raise UnreadableError(path, f"is not a usable heightmap: {error}") from None
    except (OverflowError, TypeError):  # A tag has the wrong type, or a huge value.
        raise UnreadableError(path, "is not a usable heightmap: its header is damaged") from None


def elevation_of_array(rows: ArrayLike, encoding: str = "auto") -> Elevation:
    """Decode an array of samples, or raise ValueError."""
    try:
        array = np.asanyarray(rows)
    except ValueError:
        raise ValueError("the array is not a usable heightmap: its rows differ in length") from None
    try:
        with np.errstate(all="ignore"):
            return _to_elevation(grids.raster_of_array(array), encoding)
    except ValueError as error:
        raise ValueError(f"the array is not a usable heightmap: {error}") from None


def _read_raster(data: bytes, path: Path) -> Raster:
    """Choose a reader by content where possible, since people rename files without converting."""
    suffix = path.suffix.lower()
    if not data:
        raise ValueError("it is empty")
    if data.startswith(_ARCHIVES):
        raise ValueError("it is an archive; unpack it first")
    if data.startswith(tiff.SIGNATURES):
        pages = tiff.read_pages(data)
        if not geotiff.is_plain_image(pages[0]):
            return geotiff.read_geotiff(pages)
    elif data.startswith(b"\x93NUMPY"):
        return grids.read_npy(data, path)
    elif grids.ASCII_HEADER.match(data):
        return grids.read_ascii_grid(data, path)
    elif suffix in _BY_SUFFIX and not data.startswith(grids.PNG_SIGNATURE):
        return _BY_SUFFIX[suffix](data, path)
    return grids.read_image_raster(data, path)


def _to_elevation(raster: Raster, encoding: str) -> Elevation:
    notes = raster.notes
    if encoding == "auto":
        encoding, note = (raster.encoding, "") if raster.encoding else guess_encoding(raster)
        notes = [*notes, *raster.encoding_notes, *filter(None, [note])]
    heights = decode(raster, encoding)
    if np.isnan(heights).all():
        raise ValueError("every cell of it is a void")
    spacing = raster.spacing
    if spacing:
        if not all(CELL_RANGE[0] <= side <= CELL_RANGE[1] for side in spacing):
            raise ValueError("its cells would be {:g} by {:g} m".format(*spacing))
        # Round it, so that small differences between systems' cosines can't change a run.
        spacing = Spacing(*(float(f"{side:.7g}") for side in spacing))
    name = ENCODINGS[encoding].format(raster.format)
    return Elevation(
        heights, encoding, name, spacing, raster.latitude, tuple(notes), tuple(raster.spacing_notes)
    )
