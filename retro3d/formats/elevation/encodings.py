"""How samples stand for heights, and how to tell where the file does not say."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.elevation.model import FOOT, Raster

#: Meters for each step of the 24-bit number R, G, B, and the height of black.
COLOR_CODES = {"terrain-rgb": (0.1, -10_000.0), "terrarium": (1 / 256, -32_768.0)}
_DEEPEST_SEA, LOWEST_LAND, _HIGHEST_LAND = -11_500, -450, 9000
_SAMPLED_ROWS = 256
_OVERSHOOT = 0.5  # past black or white, as a filter or erosion may leave
_MIN_PAINT_RED = 3  # a single flat color with more is taken for paint
_TINT = 12  # of 255: how far apart a gray pixel's channels may be after lossy compression
#: What programs write for a void, whether or not the file says so.
_VOID_MARKS = (-99_999, -32_768, -32_767, -9999, 32_767, 65_535)


def guess_encoding(raster: Raster) -> tuple[str, str]:
    """The encoding, and a note if it could well be another."""
    samples = raster.samples
    if samples.ndim == 3:
        if not _is_gray(samples):
            return _guess_color_code(raster), ""
        samples = samples[..., 0]
    if samples.dtype.kind == "f":
        known = ~_is_void(samples) if raster.voids is None else ~(_is_void(samples) | raster.voids)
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
    """Gray spreads over 16 bits, and Everest would take up a seventh of them."""
    heights = samples.astype(np.int16)  # land below the sea wraps around
    known = ~_is_void(heights)
    lowest, highest = heights.min(where=known, initial=0), heights.max(where=known, initial=0)
    return bool(lowest >= LOWEST_LAND and 0 < highest <= _HIGHEST_LAND)


def _some_rows(samples: NDArray[Any]) -> NDArray[Any]:
    return samples[:: len(samples) // _SAMPLED_ROWS + 1]


def _is_gray(pixels: NDArray[Any]) -> bool:
    tints = np.ptp(_some_rows(pixels), axis=2)
    return bool(np.mean(tints > _TINT * 257 ** (pixels.itemsize - 1)) < 0.01)


def _guess_color_code(raster: Raster) -> str:
    """The one that gives heights which are found on Earth, and which change smoothly."""
    pixels = _some_rows(raster.samples)
    known = np.ones(pixels.shape[:2], bool) if raster.voids is None else ~_some_rows(raster.voids)
    known &= pixels.any(axis=2)  # some tiles have black for no data
    for name in COLOR_CODES if pixels.dtype == np.uint8 and known.any() else ():
        lowest, highest = np.quantile(_decode_colors(pixels, name)[known], [0.001, 0.999])
        is_earthly = lowest >= _DEEPEST_SEA and highest <= _HIGHEST_LAND
        if is_earthly and _counts_up(pixels, known, lowest, highest):
            return name
    raise ValueError(
        "it is a color picture that encodes no heights. To drape it over the land, give it as "
        "--colormap; to fly over its brightness, add --encoding gray"
    )


def _counts_up(
    pixels: NDArray[np.uint8], known: NDArray[np.bool_], lowest: float, highest: float
) -> bool:
    """Whether the channels are the digits of one number: where one goes up, the next wraps.

    In a picture they rise and fall together instead.
    """
    inside = known[:, 1:] & known[:, :-1]
    steps = np.diff(pixels.astype(np.int16), axis=1)[inside]
    for digit in (0, 1):
        carries = steps[np.abs(steps[:, digit]) == 1]
        if len(carries) and np.mean(carries[:, digit] * carries[:, digit + 1]) < -16:
            return True
        if len(carries) and digit == 0:
            return False
    # With no carry to go by: level land, whole meters with no blue, or steep land.
    reds, _, blues = pixels[known].T
    is_level = highest - lowest < 26 and (highest > lowest or reds[0] < _MIN_PAINT_RED)
    return bool(lowest >= LOWEST_LAND and (is_level or not blues.any() or _is_noise(steps[:, 2])))


def _is_noise(steps: NDArray[Any]) -> bool:
    """As the last digit is, on steep land."""
    return bool(np.abs(steps).sum() > 40 * len(steps))


def _decode_colors(pixels: NDArray[np.uint8], code: str) -> NDArray[np.float32]:
    step, black = COLOR_CODES[code]
    number = pixels[..., 0].astype(np.int32) << 16 | pixels[..., 1].astype(np.int32) << 8
    heights = (number + pixels[..., 2] + round(black / step)).astype(np.float32)
    return heights * np.float32(step)


def _is_void(samples: NDArray[Any]) -> NDArray[np.bool_]:
    voids = np.zeros(samples.shape, bool)
    if samples.dtype.kind == "f" or samples.itemsize > 2:
        voids = ~((samples > -1e9) & (samples < 1e9))
    lowest, highest = float(np.fmin.reduce(samples, None)), float(np.fmax.reduce(samples, None))
    for mark in _VOID_MARKS:
        if lowest <= mark <= highest:
            voids |= samples == mark
    return voids


def decode(raster: Raster, encoding: str) -> NDArray[np.float32]:
    """A new array of meters, or of brightness from 0 to 1, with NaN for voids."""
    samples, voids = raster.samples, raster.voids
    if encoding == "gray8":
        if "raw" not in raster.format:
            raise ValueError("it is not a raw file, as --encoding gray8 needs")
        first_bytes = samples.view(np.uint8).ravel()[: samples.size].reshape(samples.shape)
        return first_bytes.astype(np.float32) / np.float32(255)
    if encoding in COLOR_CODES:
        if samples.ndim != 3 or samples.dtype != np.uint8:
            raise ValueError(f"it is not an 8-bit color picture, as --encoding {encoding} needs")
        heights, marked = _decode_colors(samples, encoding), ~samples.any(axis=2)
    else:
        if samples.ndim == 3:  # a gray picture's alpha is no sign of a void
            samples, voids = _brightness(samples), None if encoding == "gray" else voids
        heights, marked = _decode_numbers(samples, encoding, raster.encoding is None)
    heights[marked if voids is None else marked | voids] = np.nan
    return _as_brightness(heights) if encoding == "gray" else heights


def _as_brightness(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """A slight overshoot is cut off. Numbers on another scale would be cut flat, so are fitted."""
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
    voids = _is_void(heights if samples.dtype.kind == "f" else samples)
    if encoding == "feet":
        heights *= np.float32(FOOT)
    return heights, voids


def _brightness(pixels: NDArray[Any]) -> NDArray[Any]:
    """With the weights of ITU-R 601, in the samples' own type."""
    luma = np.zeros(pixels.shape[:2], np.float32)
    for channel, weight in enumerate((0.299, 0.587, 0.114)):
        luma += pixels[..., channel] * np.float32(weight)
    return luma if pixels.dtype.kind == "f" else luma.round().astype(pixels.dtype)
