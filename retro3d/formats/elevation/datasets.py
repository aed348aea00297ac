"""Read the samples, voids and units of a raster that GDAL has opened."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.elevation.download import Download
from retro3d.formats.elevation.encodings import void_mask
from retro3d.formats.elevation.gdal import FORMATS, Dataset, open_dataset, sidecar_text
from retro3d.formats.elevation.grids import read_image_raster
from retro3d.formats.elevation.model import Georeference, Raster, check_size, shrink, step_for
from retro3d.formats.elevation.text_grids import has_unclear_commas

_STRIP_SAMPLES = 2**22  # Reading a strip at a time keeps the memory use low.
_RGB = ["red", "green", "blue"]
_SUBUNITS = {"d": 0.1, "c": 0.01, "m": 0.001}


def read_dataset(download: Download, driver: str, max_side: int, wants_color: bool) -> Raster:
    """Read the first band or the colors, averaged down to at most `max_side` samples a side."""
    with open_dataset(download, driver) as dataset:
        _check(dataset, len(download.data))
        georeference = _georeference(dataset)
        if _is_plain_image(dataset, wants_color):
            raster = read_image_raster(download.data, download.name)
            raster.encoding = "meters" if georeference and raster.samples.ndim == 2 else None
        else:
            raster = _read_bands(dataset, max_side, wants_color)
        if raster.samples.ndim == 2 and _is_in_feet(dataset, download):
            raster.encoding = "feet"
        elif georeference:
            is_stated = any(dataset.units) or "VERT" in _wkt(dataset)
            georeference = georeference._replace(has_vertical_unit=is_stated)
    raster.georeference = georeference
    if driver == "AAIGrid" and has_unclear_commas(download.data):
        raster.notes.append("commas taken for decimal points (remove them if they mark thousands)")
    return raster


def _check(dataset: Dataset, file_bytes: int) -> None:
    check_size(*dataset.shape)
    if not dataset.count or "complex" in dataset.dtypes[0]:
        raise ValueError("it holds no plain numbers")
    pixel_bytes = dataset.count * np.dtype(dataset.dtypes[0]).itemsize
    if math.prod(dataset.block_shapes[0]) * pixel_bytes > limits.RASTER_BLOCK_BYTES:
        limit = limits.RASTER_BLOCK_BYTES >> 20
        raise ValueError(f"one strip or tile of it is past the limit of {limit} MB")
    if dataset.driver in ("EHdr", "ENVI") and math.prod(dataset.shape) * pixel_bytes > file_bytes:
        raise ValueError("it is cut off, or its .hdr belongs to another file")


def _wkt(dataset: Dataset) -> str:
    return str(dataset.crs.to_wkt()) if dataset.crs else ""


def _georeference(dataset: Dataset) -> Georeference | None:
    if dataset.transform.is_identity:
        return None
    is_degrees = dataset.driver == "netCDF" and "degrees_east" in dataset.tags().values()
    return Georeference(dataset.transform, dataset.crs or ("EPSG:4326" if is_degrees else None))


def _is_plain_image(dataset: Dataset, wants_color: bool) -> bool:
    """Return whether it is a TIFF of an ordinary picture, which is better left to Pillow."""
    if dataset.driver != "GTiff":
        return False
    structure = dataset.tags(ns="IMAGE_STRUCTURE")
    if dataset.colorinterp[0].name == "palette" and "MINISWHITE" not in structure:
        return True
    if wants_color and dataset.count > 2:
        return False
    is_8_bit = dataset.dtypes[0] == "uint8"
    return "SOURCE_COLOR_SPACE" in structure or (is_8_bit and dataset.transform.is_identity)


def _choose_bands(dataset: Dataset, wants_color: bool) -> tuple[list[int], str]:
    """Return the numbers of one band or of red, green and blue, and a note if they are a guess."""
    count = dataset.count
    roles = [role.name for role in dataset.colorinterp]
    for names in roles, [str(name).lower() for name in dataset.descriptions]:
        if set(_RGB) <= set(names) and (wants_color or names is roles):
            return [names.index(color) + 1 for color in _RGB], ""
    if not wants_color or count < 3:
        return [1], f"the first of {count} bands" * (count > 1)
    # Satellites list their bands by wavelength, and Sentinel-2's twelve begin before blue.
    bands = [1, 2, 3] if count < 5 else [3, 2, 1] if count < 12 else [4, 3, 2]
    return bands, "bands {}, {} and {} taken for red, green and blue".format(*bands)


def _read_bands(dataset: Dataset, max_side: int, wants_color: bool) -> Raster:
    bands, note = _choose_bands(dataset, wants_color)
    step = step_for(dataset.shape, max_side)
    has_place = not dataset.transform.is_identity
    if step > 1 and not wants_color and (len(bands) > 1 or not has_place):
        step = 1  # These samples must be decoded before they can be averaged.
        check_size(dataset.height, dataset.width, limits.IMAGE_SIDE)
    rows, columns = (side // step for side in dataset.shape)
    check_size(rows, columns)
    # A strip is a whole number of steps, and of the file's own blocks if they are not too tall.
    unit = step * (height if (height := dataset.block_shapes[0][0]) <= 512 else 1)
    strip_rows = unit * max(_STRIP_SAMPLES // (unit * dataset.width), 1)
    samples, voids = None, np.zeros((rows, columns), bool)
    for top in range(0, rows * step, strip_rows):
        window = (top, min(top + strip_rows, rows * step)), (0, columns * step)
        strip, is_void = _read_strip(dataset, bands, window, wants_color)
        if step > 1:
            strip, is_void = _shrink_strip(strip, is_void, step)
        if samples is None:
            samples = np.empty((rows, columns, len(bands)), strip.dtype)
        place = slice(top // step, (top + strip_rows) // step)
        samples[place], voids[place] = strip.transpose(1, 2, 0), is_void
    assert samples is not None
    name = "GeoTIFF" if has_place and dataset.driver == "GTiff" else FORMATS[dataset.driver]
    is_measured = has_place or dataset.driver != "GTiff" or _scale_and_offset(dataset) != (1, 0)
    raster = Raster(samples, name, voids=voids, step=step, notes=[note] if note else [])
    if len(bands) == 1:
        raster.samples, raster.encoding = samples[..., 0], "meters" if is_measured else None
    return raster


def _read_strip(
    dataset: Dataset, bands: list[int], window: Any, wants_color: bool
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Return (bands, rows, columns) samples, and a mask of the voids that the file declares."""
    samples = dataset.read(bands, window=window)
    if dataset.driver == "AAIGrid":
        samples = samples.astype(np.float32)
    voids = _omitted_blocks(dataset, window, samples)
    if dataset.nodata is not None and (len(bands) == 1 or wants_color):
        voids |= (samples == dataset.nodata).all(axis=0)
    if dataset.colorinterp[-1].name == "alpha":
        voids |= dataset.read(dataset.count, window=window) == 0
    elif [flag.name for flag in dataset.mask_flag_enums[0]] == ["per_dataset"]:
        voids |= dataset.read_masks(1, window=window) == 0
    if len(bands) == 1 and not wants_color:
        if dataset.driver == "EHdr" and samples.dtype == np.uint16:
            samples = samples.view(np.int16)  # Few headers say that heights have a sign.
        scale, offset = _scale_and_offset(dataset)
        if (scale, offset) != (1, 0):
            samples = samples.astype(np.float32) * np.float32(scale) + np.float32(offset)
    return samples, voids


def _omitted_blocks(dataset: Dataset, window: Any, samples: NDArray[Any]) -> NDArray[np.bool_]:
    """Return a mask of the blocks that a sparse TIFF leaves out, which GDAL reads as 0."""
    omitted = np.zeros(samples.shape[1:], bool)
    if dataset.driver == "GTiff" and dataset.nodata is None and not samples.all():
        (top, bottom), (_, right) = window
        height, width = dataset.block_shapes[0]
        for row in range(top // height, math.ceil(bottom / height)):
            for column in range(math.ceil(right / width)):
                if not dataset.get_tag_item(f"BLOCK_OFFSET_{column}_{row}", "TIFF", bidx=1):
                    rows = slice(max(row * height - top, 0), (row + 1) * height - top)
                    omitted[rows, column * width : (column + 1) * width] = True
    return omitted


def _shrink_strip(
    samples: NDArray[Any], voids: NDArray[np.bool_], step: int
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Average each band without its voids. Colors keep their type, which gives their range."""
    numbers = samples.astype(np.float32)
    is_color = len(samples) > 1
    numbers[:, voids if is_color else voids | void_mask(numbers[0])] = np.nan
    means = np.array([shrink(band, step) for band in numbers])
    return np.nan_to_num(means).astype(samples.dtype) if is_color else means, np.isnan(means[0])


def _unit_name(dataset: Dataset) -> str:
    return str(dataset.units[0] or "").strip().lower()


def _scale_and_offset(dataset: Dataset) -> tuple[float, float]:
    name = _unit_name(dataset)
    size = _SUBUNITS[name[0]] if re.fullmatch(r"[cdm]m|(centi|deci|milli)met\w+", name) else 1
    return dataset.scales[0] * size, dataset.offsets[0] * size


def _is_in_feet(dataset: Dataset, download: Download) -> bool:
    """Look for feet in the band's unit and in the vertical system, which may be in a .prj."""
    systems = _wkt(dataset) + sidecar_text(download, ".prj")
    in_systems = re.search(r'ZUNITS\s+FEET|VERT[^\]]*\].*?UNIT\["[^"]*FOOT', systems, re.I | re.S)
    return bool(in_systems or re.search("ft|f[eo]+t", _unit_name(dataset)))
