"""Read the picture that `--colormap` drapes over the land, which may be a satellite's bands."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.elevation.download import open_download
from retro3d.formats.elevation.georeference import place
from retro3d.formats.elevation.model import Spacing
from retro3d.formats.elevation.placement import Placement
from retro3d.formats.elevation.reader import read_raster, reporting_faults
from retro3d.formats.source import FilePath

_BRIGHT_QUANTILE, _BRIGHT_LEVEL = 0.98, 230  # Clouds and glints may be brighter than white.


class ColorRaster(NamedTuple):
    """A ColorRaster holds a picture in 8 bits, and where it lies if it says so."""

    pixels: NDArray[np.uint8]  # (rows, columns, 3)
    voids: NDArray[np.bool_] | None
    spacing: Spacing | None
    placement: Placement | None
    notes: list[str]


def read_colors(path: FilePath) -> ColorRaster:
    """Read a picture of any depth and any number of bands, or raise UnreadableError."""
    with reporting_faults(path, "colormap"):
        download = open_download(path)
        raster = read_raster(download, limits.IMAGE_SIDE, wants_color=True)
        place(raster, download)
        samples, voids = np.atleast_3d(raster.samples), raster.voids
        if samples.dtype.kind == "f":
            voids = ~np.isfinite(samples).all(axis=2) | (False if voids is None else voids)
        if samples.dtype != np.uint8:
            white = _white_level(samples, voids)
            pixels = np.empty(samples.shape, np.uint8)
            for row, levels in zip(pixels, samples, strict=True):
                row[:] = np.nan_to_num(levels * np.float32(255 / white)).clip(0, 255).round()
            raster.notes += [f"{white:.4g} taken for white"] * (white not in (1, 255, 65535))
            samples = pixels
    pixels = np.broadcast_to(samples, (*samples.shape[:2], 3))
    return ColorRaster(pixels, voids, raster.spacing, raster.placement, raster.notes)


def _white_level(samples: NDArray[np.generic], voids: NDArray[np.bool_] | None) -> float:
    """Return the sample that stands for white. Satellites use only a small part of their range."""
    rows = slice(None, None, len(samples) // 256 + 1)
    known = samples[rows] if voids is None else samples[rows][~voids[rows]]
    bright = float(np.quantile(known.astype(float), _BRIGHT_QUANTILE)) if known.size else 0
    for white in 1, 255, 65535:
        if white / 2 < bright <= white:
            return white
    return max(bright, 1e-9) * 255 / _BRIGHT_LEVEL
