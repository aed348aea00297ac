"""Encodings map samples to heights. This module decodes them, and guesses an unstated one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.elevation.model import FOOT, Raster

# These pack a height into 24 bits of RGB. Each has its meters per unit and its height for black.
_RGB_ENCODINGS = {"terrain-rgb": (0.1, -10_000.0), "terrarium": (1 / 256, -32_768.0)}
_DEEPEST_SEA, LOWEST_LAND, _HIGHEST_LAND = -11_500, -450, 9000
_SAMPLED_ROWS = 256
_OVERSHOOT = 0.5  # A filter or erosion may leave values this far past black or white.
_MAX_FLAT_RED = 3  # A single flat color with this much red is not taken for a height.
_GRAY_TOLERANCE = 12  # Lossy compression moves a gray pixel's channels up to this far apart.
# Programs write these values for a void, whether or not the file declares them.
_NODATA_VALUES = (-99_999, -32_768, -32_767, -9999, 32_767, 65_535)


def guess_encoding(raster: Raster) -> tuple[str, str]:
    """Return the likeliest encoding, and a note for the user if the guess is uncertain."""
    samples = raster.samples
    if samples.ndim == 3:
        if not _is_gray(samples):
            return _guess_rgb_encoding(raster), ""
        samples = samples[..., 0]
    if samples.dtype.kind == "f":
        known = ~void_mask(samples)
        if raster.voids is not None:
            known &= ~raster.voids
        highest = samples.max(where=known, initial=0)
        if 0 < highest <= 1 and samples.min(where=known, initial=0) == 0:
            return "gray", "values from 0 to 1, taken for gray (--encoding meters)"
        return "meters", ""
    if samples.dtype.kind == "i" or samples.itemsize > 2:
        return "meters", ""
    if samples.itemsize == 2 and _holds_meters(samples):
        return "meters", "dark enough to be taken for meters (--encoding gray)"
    return "gray", ""


def _holds_meters(samples: NDArray[np.uint16]) -> bool:
    """Guess whether 16-bit samples are meters. Even Everest uses only a seventh of the range."""
    heights = samples.astype(np.int16)  # Heights below sea level were stored wrapped around.
    known = ~void_mask(heights)
    lowest, highest = heights.min(where=known, initial=0), heights.max(where=known, initial=0)
    return bool(lowest >= LOWEST_LAND and 0 < highest <= _HIGHEST_LAND)


def _sample_rows(samples: NDArray[Any]) -> NDArray[Any]:
    return samples[:: len(samples) // _SAMPLED_ROWS + 1]


def _is_gray(pixels: NDArray[Any]) -> bool:
    spreads = np.ptp(_sample_rows(pixels), axis=2)
    return bool(np.mean(spreads > _GRAY_TOLERANCE * 257 ** (pixels.itemsize - 1)) < 0.01)


def _guess_rgb_encoding(raster: Raster) -> str:
    """Return the RGB encoding that gives smoothly changing heights within the Earth's range."""
    pixels = _sample_rows(raster.samples)
    known = np.ones(pixels.shape[:2], bool) if raster.voids is None else ~_sample_rows(raster.voids)
    known &= pixels.any(axis=2)  # Some tiles use black for nodata.
    for name in _RGB_ENCODINGS if pixels.dtype == np.uint8 and known.any() else ():
        lowest, highest = np.quantile(_decode_rgb(pixels, name)[known], [0.001, 0.999])
        is_plausible = lowest >= _DEEPEST_SEA and highest <= _HIGHEST_LAND
        if is_plausible and _has_carries(pixels, known, lowest, highest):
            return name
    raise ValueError(
        "it is a color picture that encodes no heights. To drape it over the land, give it as "
        "--colormap; to fly over its brightness, add --encoding gray"
    )


def _has_carries(
    pixels: NDArray[np.uint8], known: NDArray[np.bool_], lowest: float, highest: float
) -> bool:
    """Return whether the channels behave like the digits of one number.

    When one digit goes up by one, the next wraps around. In a photograph, the channels rise and
    fall together instead.
    """
    inside = known[:, 1:] & known[:, :-1]
    steps = np.diff(pixels.astype(np.int16), axis=1)[inside]
    for digit in (0, 1):
        carries = steps[np.abs(steps[:, digit]) == 1]
        if len(carries) and np.mean(carries[:, digit] * carries[:, digit + 1]) < -16:
            return True
        if len(carries) and digit == 0:
            return False
    # With no carries, accept flat land, integer meters (no blue) or steep land (noisy blue).
    reds, _, blues = pixels[known].T
    is_level = highest - lowest < 26 and (highest > lowest or reds[0] < _MAX_FLAT_RED)
    is_steep = np.abs(steps[:, 2]).sum() > 40 * len(steps)
    return bool(lowest >= LOWEST_LAND and (is_level or not blues.any() or is_steep))


def _decode_rgb(pixels: NDArray[np.uint8], encoding: str) -> NDArray[np.float32]:
    step, black = _RGB_ENCODINGS[encoding]
    number = (pixels[..., 0].astype(np.int32) << 16) | (pixels[..., 1].astype(np.int32) << 8)
    heights = (number + pixels[..., 2] + round(black / step)).astype(np.float32)
    return heights * np.float32(step)


def void_mask(samples: NDArray[Any]) -> NDArray[np.bool_]:
    """Return a mask of the samples that are voids whether or not the file declares them."""
    voids = np.zeros(samples.shape, bool)
    if samples.dtype.kind == "f" or samples.itemsize > 2:
        voids = ~((samples > -1e9) & (samples < 1e9))
    lowest, highest = float(np.fmin.reduce(samples, None)), float(np.fmax.reduce(samples, None))
    for nodata in _NODATA_VALUES:
        if lowest <= nodata <= highest:
            voids |= samples == nodata
    return voids


def decode(raster: Raster, encoding: str) -> NDArray[np.float32]:
    """Return a new array of meters, or of brightness from 0 to 1, with NaN for voids."""
    samples, voids = raster.samples, raster.voids
    if encoding == "gray8":
        if not raster.is_raw:
            raise ValueError("it is not a raw file, as --encoding gray8 needs")
        first_bytes = samples.view(np.uint8).ravel()[: samples.size].reshape(samples.shape)
        return first_bytes.astype(np.float32) / np.float32(255)
    if encoding in _RGB_ENCODINGS:
        if samples.ndim != 3 or samples.dtype != np.uint8:
            raise ValueError(f"it is not an 8-bit color picture, as --encoding {encoding} needs")
        heights, marked = _decode_rgb(samples, encoding), ~samples.any(axis=2)
    else:
        if samples.ndim == 3:  # In a gray image, transparency does not mark a void.
            samples, voids = _luma(samples), None if encoding == "gray" else voids
        heights, marked = _decode_numbers(samples, encoding, raster.encoding is None)
    heights[marked if voids is None else marked | voids] = np.nan
    return _fit_to_unit_range(heights) if encoding == "gray" else heights


def _fit_to_unit_range(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Clamp values that slightly overshoot 0 to 1, and rescale any that are on another scale."""
    lowest, highest = np.fmin.reduce(values, None), np.fmax.reduce(values, None)
    if lowest < -_OVERSHOOT or highest > 1 + _OVERSHOOT:
        values = (values - lowest) / (highest - lowest or 1)
    return values.clip(0, 1)


def _decode_numbers(
    samples: NDArray[Any], encoding: str, may_wrap: bool
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    if encoding == "gray" and samples.dtype.kind != "f" and samples.itemsize <= 2:
        white = np.float32(np.iinfo(samples.dtype).max)
        return samples.astype(np.float32, order="C") / white, np.zeros(samples.shape, bool)
    if may_wrap and samples.dtype.str.endswith("u2") and _holds_meters(samples):
        voids = samples == 65_535
        samples = np.where(voids, np.int16(-32_768), samples.astype(np.int16))
    heights = samples.astype(np.float32, order="C")
    voids = void_mask(heights if samples.dtype.kind == "f" else samples)
    if encoding == "feet":
        heights *= np.float32(FOOT)
    return heights, voids


def _luma(pixels: NDArray[Any]) -> NDArray[Any]:
    """Return the ITU-R BT.601 luma, in the samples' own dtype."""
    luma = np.zeros(pixels.shape[:2], np.float32)
    for channel, weight in enumerate((0.299, 0.587, 0.114)):
        luma += pixels[..., channel] * np.float32(weight)
    return luma if pixels.dtype.kind == "f" else luma.round().astype(pixels.dtype)
