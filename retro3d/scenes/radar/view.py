"""Drawing the airspace at one moment."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.raster.color import gradient
from retro3d.raster.framebuffer import Framebuffer
from retro3d.raster.shapes import draw_lines, ellipse_segments
from retro3d.raster.sprites import Sprite, draw_sprites, sized_sprite, square_size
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
_CROWD = 1000  # with more aircraft than this, marks that stayed would bury the map
_MARK_TINTS = gradient(np.arange(_MARK_SECONDS + 1), {2: RED, _MARK_SECONDS: 0x983838})


@lru_cache(maxsize=16)
def _hollow_square(height: int, pixel_aspect: float) -> Sprite:
    box = np.full((*square_size(height, pixel_aspect)[::-1], 4), 255, np.uint8)
    box[1:-1, 1:-1] = 0
    return Sprite(box)


def _sprite(name: str, zoom_x: float, zoom_y: float) -> Sprite:
    side, fewest = _SIZES[name]
    size = max(round(side * zoom_y), fewest), zoom_y / zoom_x
    return _hollow_square(*size) if name == "hitbox" else sized_sprite(name, *size)


class View:
    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic
        flights = traffic.flights
        self._marks_last = _MARK_SECONDS if len(flights) > _CROWD else np.inf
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
            (traffic.crashes <= time) & (traffic.crashes > time - self._marks_last)
        )
        ages, wrecks = time - traffic.crashes[recent], self._places(recent, traffic.crashes[recent])
        stamp("cross", wrecks, tints=_MARK_TINTS.take(ages.astype(np.intp), mode="clip"))
        if "sprites" in layers:
            stamp("tower", towers.T)
        if "hitboxes" in layers:
            areas = towers[:, [0, 1, 2, 2]] * (*zoom, *zoom) + (rect.x, rect.y, 0, 0)
            draw_lines(frame, ellipse_segments(*areas.T), _AREA, max(frame.ui_scale // 2, 1))
            gone = np.flatnonzero((traffic.leaves <= time) & traffic.flies)
            tints = np.where(traffic.crashes[gone] <= time, RED, GREEN)
            stamp("hitbox", self._places(gone, traffic.leaves[gone]), tints=tints)
            stamp("hitbox", places, tints=_YELLOW)
        if "sprites" in layers:
            stamp("aircraft", places, angles=self._headings[flying])
        stamp("burst", wrecks[:, ages < _BURST_SECONDS])

    def _places(
        self, which: NDArray[np.intp], times: NDArray[np.float64] | float
    ) -> NDArray[np.float64]:
        motion = self._motion.take(which, axis=1)
        return motion[:2] + motion[2:] * (times - self._traffic.takeoffs[which])
