"""The Terrarium format, the numbering of web map tiles, and sources of tiles.

At zoom z, the Web Mercator map of the Earth is cut into 2**z by 2**z tiles, counted from the
northwest. A pixel's height in meters is `red * 256 + green + blue / 256 - 32768`.
"""

import io
import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import FileError, shorten
from retro3d.formats.elevation.voids import fill_voids
from retro3d.formats.source import UnreadableError, read_bytes

SIDE = 256  # pixels
DEFAULT_TEMPLATE = "https://s3.amazonaws.com/elevation-tiles-prod/terrarium/{z}/{x}/{y}.png"
CREDIT = (
    "attribution for Mapzen's Terrain Tiles (USGS, NOAA and others): "
    "https://github.com/tilezen/joerd/blob/master/docs/attribution.md"
)
DEEPEST, HIGHEST = -11_500.0, 9000.0  # meters
_MAX_VOID_FRACTION = 0.02  # Real tiles have a few wild pixels, where their sources meet.


class TileKey(NamedTuple):
    zoom: int
    x: int
    y: int

    def __str__(self) -> str:
        return f"{self.zoom}/{self.x}/{self.y}"

    @property
    def parent(self) -> "TileKey":
        return TileKey(self.zoom - 1, self.x // 2, self.y // 2)

    def fill_in(self, template: str) -> str:
        for name, number in zip("zxy", self, strict=True):
            template = template.replace(f"{{{name}}}", str(number))
        return template


class Tile(NamedTuple):
    png: bytes
    heights: NDArray[np.float32]  # (SIDE, SIDE), with north in the first row


def decode_tile(png: bytes) -> Tile:
    """Decode a tile, or raise ValueError if it is not a whole and plausible one."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(png), formats=["PNG"])
            image.verify()  # Decoding alone would not test the checksums.
            image = Image.open(io.BytesIO(png), formats=["PNG"])
            is_right_size = image.size in ((SIDE, SIDE), (2 * SIDE, 2 * SIDE))
            pixels = np.asarray(image.convert("RGBA"), np.float32) if is_right_size else None
    except Exception:  # Pillow raises many types of error on damaged data.
        raise ValueError("it is no PNG file, or a damaged one") from None
    if pixels is None:
        raise ValueError(f"it is {image.width}x{image.height} pixels, not 256x256 or 512x512")
    red, green, blue, alpha = np.moveaxis(pixels, 2, 0)
    heights = (red - 128) * 256 + green + blue / 256
    voids = (heights < DEEPEST) | (heights > HIGHEST) | (alpha < 255)
    if voids.mean() > _MAX_VOID_FRACTION or image.mode not in ("RGB", "RGBA", "P"):
        raise ValueError("its colors are not heights in the Terrarium encoding")
    heights[voids] = np.nan
    shrunk = Image.fromarray(fill_voids(heights)).reduce(len(heights) // SIDE)
    return Tile(png, np.asarray(shrunk))


class TileSource(ABC):
    """A TileSource loads tiles. Several threads may use it at once."""

    name: str  # for messages

    @abstractmethod
    def load(self, key: TileKey) -> Tile | None:
        """Return a tile, or None if the source has none there. Raise FileError if it fails."""

    def mark_needed(self, keys: Iterable[TileKey]) -> None:  # noqa: B027
        """Note that a run depends on these tiles. The others are only scenery."""


class TileFolder(TileSource):
    def __init__(self, template: str) -> None:
        self.name, self._template = shorten(template, 200), os.path.abspath(template)  # noqa: PTH100

    def load(self, key: TileKey) -> Tile | None:
        path = Path(key.fill_in(self._template))
        if not os.path.lexists(path):
            return None
        try:
            return decode_tile(read_bytes(path, limits.TILE_BYTES))
        except FileError:
            raise
        except ValueError as error:
            raise UnreadableError(path, f"is not a usable tile: {error}") from None


def open_tiles(template: str | None) -> TileSource:
    """Return the source that a template names, or else `RETRO3D_TILES`, or else the default."""
    origin = "tiles" if template else "RETRO3D_TILES"
    template = template or os.environ.get("RETRO3D_TILES") or DEFAULT_TEMPLATE
    if not all(field in template for field in ("{z}", "{x}", "{y}")):
        example = "as in http://localhost:8000/{z}/{x}/{y}.png"
        raise ValueError(f"{origin} must be a URL or a path with {{z}}, {{x}} and {{y}}, {example}")
    scheme, is_url, _ = template.partition("://")
    if not is_url:
        return TileFolder(os.path.expanduser(template))  # noqa: PTH111
    if scheme.lower() not in ("http", "https"):
        raise ValueError(f"{origin} must begin with http:// or https://, or be a plain path")
    from retro3d.formats.tiles.server import TileServer

    return TileServer(template)
