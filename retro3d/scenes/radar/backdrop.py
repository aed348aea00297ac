"""The world map, and how the airspace lies on a frame."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from retro3d.bundled import ASSETS
from retro3d.formats.image import read_gray
from retro3d.geometry.placement import Rect, place
from retro3d.gfx.color import gradient
from retro3d.gfx.draw2d.shapes import draw_lines
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.radar.grid import CELL

_SEA, _COAST, _LAND, _GRID, _BEYOND = 0x0A1C38, 0x4C9070, 0x245C48, 0x385878, 0x060E1C


def airspace_rect(frame: Framebuffer, airspace: tuple[int, int]) -> Rect:
    """All of it, at its true shape."""
    width, height = airspace
    shape = width / height / frame.pixel_aspect
    return place(airspace, shape, Rect(0, 0, frame.width, frame.height), "nearest")


@lru_cache(maxsize=1)
def _land_mask() -> NDArray[np.uint8]:
    return np.rint(read_gray(ASSETS / "world.png") * 255).astype(np.uint8)


@lru_cache(maxsize=12)
def world_map(
    width: int, height: int, rect: Rect, airspace: tuple[int, int], with_grid: bool
) -> NDArray[np.uint32]:
    from PIL import Image

    mask = Image.fromarray(_land_mask())
    land = np.asarray(mask.resize((rect.width, rect.height), Image.Resampling.HAMMING))
    inside = Framebuffer(rect.width, rect.height)
    inside.pixels = gradient(np.arange(256), {24: _SEA, 160: _COAST, 255: _LAND})[land]
    if with_grid:
        across, down = airspace
        xs = np.arange(0, across, CELL) * rect.width / across
        ys = np.arange(0, down, CELL) * rect.height / down
        columns = [(x, 0, x, rect.height) for x in xs]
        rows = [(0, y, rect.width, y) for y in ys]
        draw_lines(inside, columns + rows, _GRID)
    pixels = np.full((height, width), _BEYOND, np.uint32)
    pixels[rect.y : rect.y + rect.height, rect.x : rect.x + rect.width] = inside.pixels
    return pixels
