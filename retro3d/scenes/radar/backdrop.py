"""The world map, and how the airspace lies on a frame."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from retro3d.bundled import ASSETS
from retro3d.geometry.placement import Rect, place
from retro3d.raster.color import gradient
from retro3d.raster.framebuffer import Framebuffer
from retro3d.raster.shapes import draw_lines
from retro3d.scenes.radar.sections import SECTION

WIDTH, HEIGHT = 1950, 1080
_SEA, _COAST, _LAND, _GRID, _BEYOND = 0x0A1C38, 0x4C9070, 0x245C48, 0x385878, 0x060E1C


def airspace_rect(width: int, height: int, pixel_aspect: float) -> Rect:
    """All of it, at its true shape."""
    return place(
        (WIDTH, HEIGHT), WIDTH / HEIGHT / pixel_aspect, Rect(0, 0, width, height), "nearest"
    )


@lru_cache(maxsize=12)
def world_map(width: int, height: int, rect: Rect, with_grid: bool) -> NDArray[np.uint32]:
    from PIL import Image

    with Image.open(ASSETS / "world.png") as mask:
        land = np.asarray(mask.convert("L").resize(rect[2:], Image.Resampling.HAMMING))
    inside = Framebuffer(rect.width, rect.height)
    inside.pixels = gradient(np.arange(256), {24: _SEA, 160: _COAST, 255: _LAND})[land]
    if with_grid:
        columns = [
            (x, 0, x, rect.height) for x in np.arange(0, WIDTH, SECTION) * rect.width / WIDTH
        ]
        rows = [(0, y, rect.width, y) for y in np.arange(0, HEIGHT, SECTION) * rect.height / HEIGHT]
        draw_lines(inside, columns + rows, _GRID)
    pixels = np.full((height, width), _BEYOND, np.uint32)
    pixels[rect.y : rect.y + rect.height, rect.x : rect.x + rect.width] = inside.pixels
    return pixels
