"""The files that the recordings in heightmaps/ were flown over. They must never change."""

from pathlib import Path

import numpy as np
from PIL import Image

from tests.elevation_files import DECIMETERS, DEGREES, ascii_grid, geo_keys, write_tiff

_UTM = {33550: [30.0, 30.0, 0.0], 33922: [0.0, 0.0, 0.0, 700_000.0, 5_200_000.0, 0.0]}
_MERCATOR = {33550: [76.0, 76.0, 0.0], 33922: [0.0, 0.0, 0.0, 1_190_000.0, 5_907_000.0, 0.0]}
_SOUTH_FIRST = {34264: [90.0, 0, 0, 6e6, 0, 120.0, 0, 2e6, *[0] * 7, 1]}


def _island(side):
    """Ridges in whole meters, with no data for their sea. Integers are the same on every system."""
    z, x = np.indices((side, side + 3))
    heights = 9 * abs(x % 61 - 30) + 11 * abs((z + x // 3) % 47 - 23) + 600 * x // side - 250
    return np.where((heights > 0) & ((x * 7 + z * 13) % 501 > 0), heights, -9999)


def write_heightmaps(side):
    """Write each file into the current folder. A recording holds those under 512 a side."""
    heights = _island(side)
    write_tiff(heights.astype("i2"), DEGREES | geo_keys(model=2), name="degrees.tif")
    utm = _UTM | geo_keys(model=1, projection=32632) | {42113: "-9999", 42112: DECIMETERS}
    write_tiff(np.where(heights > 0, heights * 10, -9999).astype(">i2"), utm, 2, 64, name="utm.tif")
    mercator = _MERCATOR | geo_keys(model=1, projection=3857)
    write_tiff((heights.clip(0) / 3).astype("f4"), mercator, name="mercator.tif")
    feet = _SOUTH_FIRST | geo_keys(model=1, unit=9003, vertical_unit=9003)
    write_tiff(heights.astype("f8"), feet, name="feet.tif")
    np.where(heights > 0, heights, -32768)[:, :side].astype(">i2").tofile("N46E007.hgt")
    place = "xllcorner 8\nyllcorner 60\ncellsize 0.001\nNODATA_value -9998.9\n"
    Path("grid.asc").write_text(ascii_grid(heights + 0.1, place).replace(".", ","))
    Image.fromarray(np.full((4, 4, 3), (200, 90, 40), np.uint8)).save("colors.png")
