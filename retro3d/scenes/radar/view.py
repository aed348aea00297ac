"""Drawing the airspace at one moment."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.raster.color import gradient
from retro3d.raster.framebuffer import Framebuffer
from retro3d.raster.shapes import draw_lines, ellipse_segments
from retro3d.raster.sprites import Sprite, bundled_art, draw_sprites
from retro3d.scenes.radar.backdrop import HEIGHT, WIDTH, airspace_rect, world_map
from retro3d.scenes.radar.traffic import Traffic

RED, GREEN, _YELLOW, _AREA = 0xFF4838, 0x48F060, 0xF0E060, 0x68C8F8
#: In the airspace's pixels, and the fewest of the frame's that still show the shape.
_SIZES = {
    "aircraft": (39, 9),
    "tower": (42, 9),
    "burst": (51, 9),
    "cross": (21, 5),
    "hitbox": (20, 3),
}
_BURST_SECONDS, _MARK_SECONDS = 0.5, 8.0
_MARK_TINTS = gradient(np.arange(_MARK_SECONDS + 1), {2: RED, _MARK_SECONDS: 0x702830})


@lru_cache(maxsize=64)
def _sprite(name: str, zoom_x: float, zoom_y: float) -> Sprite:
    side, fewest = _SIZES[name]
    height = max(round(side * zoom_y), fewest)
    width = min(max(round(height * zoom_x / zoom_y), 1), 4 * height)
    if name == "hitbox":
        box = np.full((height, width, 4), 255, np.uint8)
        box[1:-1, 1:-1] = 0
        return Sprite(box)
    return Sprite(bundled_art(name), (width, height))


class View:
    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic
        flights = traffic.flights
        self._motion = np.array([flights[name] for name in ("x", "y", "vx", "vy")])
        self._headings = np.degrees(np.arctan2(-flights["vy"], flights["vx"]))

    def draw(self, frame: Framebuffer, time: float, layers: set[str]) -> None:
        rect = airspace_rect(frame.width, frame.height, frame.pixel_aspect)
        zoom = rect.width / WIDTH, rect.height / HEIGHT
        frame.pixels = world_map(frame.width, frame.height, rect, "grid" in layers)
        traffic, towers = self._traffic, self._traffic.towers

        def stamp(name: str, places: NDArray[np.float64], **options: Any) -> None:
            sprite = _sprite(name, *zoom)
            xs, ys = (places[n] * zoom[n] + (rect[n] + 0.5 - sprite.size[n] / 2) for n in (0, 1))
            draw_sprites(frame, sprite, xs, ys, **options)

        flying = np.flatnonzero((traffic.takeoffs <= time) & (traffic.leaves > time))
        places = self._places(flying, time)
        recent = np.flatnonzero(
            (traffic.crashes <= time) & (traffic.crashes > time - _MARK_SECONDS)
        )
        ages, wrecks = time - traffic.crashes[recent], self._places(recent, traffic.crashes[recent])
        stamp("cross", wrecks, tints=_MARK_TINTS[ages.astype(np.intp)])
        if "hitboxes" in layers:
            areas = towers[:, [0, 1, 2, 2]] * (*zoom, *zoom) + (rect.x, rect.y, 0, 0)
            draw_lines(frame, ellipse_segments(*areas.T), _AREA, frame.ui_scale)
            gone = np.flatnonzero((traffic.leaves <= time) & traffic.flies)
            tints = np.where(traffic.crashes[gone] <= time, RED, GREEN)
            stamp("hitbox", self._places(gone, traffic.leaves[gone]), tints=tints)
        if "sprites" in layers:
            stamp("tower", towers.T)
            stamp("aircraft", places, angles=self._headings[flying])
        if "hitboxes" in layers:
            stamp("hitbox", places, tints=_YELLOW)
        stamp("burst", wrecks[:, ages < _BURST_SECONDS])

    def _places(
        self, which: NDArray[np.intp], times: NDArray[np.float64] | float
    ) -> NDArray[np.float64]:
        motion = self._motion.take(which, axis=1)
        return motion[:2] + motion[2:] * (times - self._traffic.takeoffs[which])
