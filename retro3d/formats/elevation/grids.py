"""Heightmaps that need no GDAL: bare squares of samples, NumPy arrays and ordinary images."""

import io
import math
import re
from contextlib import suppress
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.elevation.model import Georeference, Raster, Spacing, check_size
from retro3d.formats.image import open_image

PNG_SIGNATURE = b"\x89PNG"
_NODATA, _HIGHEST_PEAK = 32767, 9000  # as absolute values in a .hgt file
_BIT_DEPTH, _COLOR_TYPE = 24, 25  # offsets in a PNG's header
# For each PNG color type: the Pillow raw mode that gives the low bytes, and their channels.
_LOW_BYTES = {2: ("RGB;16L", [0, 1, 2]), 4: ("RGBA", [1, 1, 1]), 6: ("RGBA;16L", [0, 1, 2])}
_EQUATOR_DEGREE = 111_319.5, 110_574.3  # meters east and south


def check_shape(rows: int, columns: int) -> None:
    check_size(rows, columns, limits.IMAGE_SIDE)


def _as_square(data: bytes, dtype: str) -> NDArray[Any] | None:
    """View headerless data as a square of samples, or return None if its size is not a square."""
    size = np.dtype(dtype).itemsize
    side = math.isqrt(len(data) // size)
    if side < 2 or side * side * size != len(data):
        return None
    check_shape(side, side)
    return np.frombuffer(data, dtype).reshape(side, side)


def _roughness(samples: NDArray[Any], gap: int = 1) -> float:
    """Return the mean difference between samples that are `gap` columns apart."""
    rows = samples[:: len(samples) // 64 + 1].astype(float)
    return float(np.abs(rows[:, gap:] - rows[:, :-gap]).mean())


def _is_swapped(samples: NDArray[Any]) -> bool:
    """Detect the wrong byte order, in which terrain looks like noise."""
    return 4 * _roughness(samples.byteswap()) < _roughness(samples)


def _is_padded(samples: NDArray[Any]) -> bool:
    """Detect 8-bit heights that fill only the first half of a file sized for 16 bits."""
    first, second = samples.view(np.uint8).reshape(2, -1)
    return bool(first.any() and not second.any() and not _is_swapped(samples.byteswap()))


def _is_little_endian(samples: NDArray[Any]) -> bool:
    """Detect a byte-swapped .hgt file. Voids are ignored, since swapping makes them look smooth."""
    rows = samples[:: len(samples) // 64 + 1]
    big, little = (np.where(abs(r.astype(int)) < _NODATA, r, 0) for r in (rows, rows.byteswap()))
    # Byte-swapped lowland looks like mountains, except that it moves in steps of 256 m.
    is_unlikely = abs(big).max() > _HIGHEST_PEAK or np.isin(big & 255, (0, 255)).all()
    return bool(is_unlikely and 4 * _roughness(little) < _roughness(big))


def read_hgt(data: bytes, path: PurePath) -> Raster:
    """Read a one-degree SRTM tile. Its name, such as N44W072, gives the southwest corner."""
    samples = _as_square(data, ">i2")
    if len(data) == 2 * 3601 * 1801:  # Some tiles past 50 degrees have half the columns.
        samples = np.frombuffer(data, ">i2").reshape(3601, 1801)
    if samples is None:
        raise ValueError(f"{len(data):,} bytes are not a square of 16-bit heights; is it cut off?")
    raster = Raster(samples, "SRTM .hgt", "meters")
    if _is_little_endian(samples):
        raster = Raster(samples.byteswap(), "little-endian .hgt", "meters")
    east, south = (1 / (side - 1) for side in samples.shape[::-1])
    if corner := re.search(r"([NS])([0-8]\d|90)_?([EW])(\d{3})", path.name.upper()):
        latitude = int(corner[2]) * (1 if corner[1] == "N" else -1)
        longitude = int(corner[4]) * (1 if corner[3] == "E" else -1)
        # The outer samples lie on the whole degrees.
        transform = east, 0, longitude - east / 2, 0, -south, latitude + 1 + south / 2
        raster.georeference = Georeference(transform, "EPSG:4326")
    else:
        raster.spacing = Spacing(east * _EQUATOR_DEGREE[0], south * _EQUATOR_DEGREE[1])
        note = "no latitude in its name, so cells as at the equator (--cell-size)"
        raster.spacing_notes.append(note)
    return raster


def read_raw(data: bytes, path: PurePath) -> Raster:
    """Read a square from Unity, Unreal or World Machine, which is usually 16-bit little-endian."""
    suffix = path.suffix.lower()
    if suffix == ".r32" and (samples := _as_square(data, "<f4")) is not None:
        return Raster(samples, "32-bit raw", is_raw=True)
    if suffix != ".r32" and (samples := _as_square(data, "<u2")) is not None:
        if _is_swapped(samples):
            return Raster(samples.byteswap(), "16-bit big-endian raw", "gray", is_raw=True)
        raster = Raster(samples, "16-bit raw", "gray", is_raw=True)
        if _is_padded(samples):
            note = "half of it is empty, and the rest may be 8-bit (--encoding gray8)"
            raster.encoding_notes.append(note)
        return raster
    if suffix == ".raw" and (samples := _as_square(data, "u1")) is not None:
        # Reject 32-bit samples, in which bytes four apart are more alike than neighbors.
        steps = [_roughness(samples, gap) for gap in (1, 4) if gap < len(samples)]
        if steps[0] <= 1.5 * steps[-1]:
            return Raster(samples, "8-bit raw", "gray", is_raw=True)
    bits = {".r32": "32", ".r16": "16"}.get(suffix, "8- or 16")
    raise ValueError(f"its {len(data):,} bytes are not a square of {bits}-bit heights")


def read_npy(data: bytes, path: PurePath) -> Raster:
    """Read a .npy file. `np.load` is avoided because it allocates whatever the header claims."""
    file = io.BytesIO(data)
    try:
        is_first_version = np.lib.format.read_magic(file) == (1, 0)
        formats = np.lib.format.read_array_header_1_0, np.lib.format.read_array_header_2_0
        shape, is_fortran_order, dtype = formats[not is_first_version](file)
    except Exception:  # The header is parsed as Python, which can fail in many ways.
        raise ValueError("it is not a NumPy array, or is damaged") from None
    _check_array(shape, dtype)
    if len(data) - file.tell() < math.prod(shape) * dtype.itemsize:
        raise ValueError("it is cut off")
    samples = np.frombuffer(data, dtype, math.prod(shape), file.tell())
    return raster_of_array(samples.reshape(shape, order="F" if is_fortran_order else "C"))


def _check_array(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "uif":
        raise ValueError(f"it holds {dtype.name}, not integers or floats")
    is_color = len(shape) == 3 and shape[2] in (3, 4) and dtype == np.uint8
    is_one_band = len(shape) == 3 and 1 in (shape[0], shape[2])
    if not (len(shape) == 2 or is_color or is_one_band):
        raise ValueError(f"its shape is {shape}, not (rows, columns)")
    check_shape(*(shape[1:] if is_one_band and shape[0] == 1 and not is_color else shape[:2]))


def raster_of_array(array: NDArray[Any]) -> Raster:
    _check_array(array.shape, array.dtype)
    if array.ndim == 3 and array.shape[2] in (3, 4) and array.dtype == np.uint8:
        return Raster(np.asarray(array[..., :3]), "NumPy array")
    if array.ndim == 3:
        array = array[0] if len(array) == 1 else array[..., 0]
    voids = np.ma.getmaskarray(array) if np.ma.is_masked(array) else None
    encoding = None if array.dtype.kind == "f" else "meters"
    return Raster(np.asarray(array), "NumPy array", encoding, voids)


def read_image_raster(data: bytes, path: PurePath) -> Raster:
    """Read an ordinary image at its full bit depth."""
    image = open_image(path, lambda width, height: check_shape(height, width), data)
    if isinstance(image, np.ndarray):
        return Raster(image[..., None].view(np.uint8)[..., 2::-1], "XPM")
    name = image.format or "image"
    if image.mode in ("F", "L"):
        return Raster(np.asarray(image), name)
    if image.mode.startswith("I"):
        return Raster(np.asarray(image).clip(0, 65535).astype(np.uint16), f"16-bit {name}")
    pixels = np.asarray(image.convert("RGBA"))
    samples: NDArray[Any] = pixels[..., :3]
    is_16_bit_png = data.startswith(PNG_SIGNATURE) and data[_BIT_DEPTH] == 16
    if is_16_bit_png and data[_COLOR_TYPE] in _LOW_BYTES:
        samples = (samples.astype(np.uint16) << 8) | _low_bytes(data)
        name = "16-bit PNG"
    return Raster(samples, name, voids=pixels[..., 3] == 0)


def _low_bytes(data: bytes) -> NDArray[np.uint8]:
    """Decode a 16-bit color PNG again for its low bytes, since Pillow keeps only the high ones."""
    from PIL import Image, ImageOps

    raw_mode, channels = _LOW_BYTES[data[_COLOR_TYPE]]
    image: Any = Image.open(io.BytesIO(data), formats=["PNG"])
    image.tile = [tile._replace(args=raw_mode) for tile in image.tile]
    with suppress(Exception):  # Rotate it as `open_image` rotated the high bytes.
        ImageOps.exif_transpose(image, in_place=True)
    return np.asarray(image)[..., channels]
