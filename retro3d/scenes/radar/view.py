"""Drawing the airspace at one moment."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.gfx.color import gradient
from retro3d.gfx.draw2d.shapes import draw_lines, ellipse_segments
from retro3d.gfx.draw2d.sprites import Sprite, draw_sprites, sized_sprite
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.radar.backdrop import airspace_rect, world_map
from retro3d.scenes.radar.rules import BOX_SIDE, CONTACT, Rules
from retro3d.scenes.radar.traffic import Traffic

if TYPE_CHECKING:
    from retro3d.scenes.radar.scene import Radar


Places = NDArray[np.float64]  # a row of xs and a row of ys

RED, GREEN, YELLOW, _AREA = 0xFF4838, 0x48F060, 0xF0E060, 0x68C8F8
#: In the airspace's pixels, and the fewest of the frame's that still show the shape.
_SIZES = {
    "aircraft": (39, 9),
    "tower": (42, 9),
    "burst": (51, 9),
    "cross": (21, 5),
}
_BURST_SECONDS, _MARK_SECONDS = 0.5, 8.0
_SHADE = 140  # dims the white sprite inside a hitbox, so that the yellow rim shows
_CROWD = 1000  # with more aircraft than this, marks that stayed would bury the map
_MARK_TINTS = gradient(np.arange(_MARK_SECONDS + 1), {2: RED, _MARK_SECONDS: 0x983838})


@lru_cache(maxsize=16)
def _outline(width: int, height: int, is_box: bool, shade: int) -> Sprite:
    """The rim of a rectangle, or of the ellipse within it, around black of opacity `shade`."""
    ys, xs = np.ogrid[-1 : height + 1, -1 : width + 1]
    across, down = abs(2 * xs + 1 - width) / width, abs(2 * ys + 1 - height) / height
    inside = (np.maximum(across, down) if is_box else np.hypot(across, down)) <= 1
    core = inside[:-2, 1:-1] & inside[2:, 1:-1] & inside[1:-1, :-2] & inside[1:-1, 2:]
    rgba = np.zeros((height, width, 4), np.uint8)
    rgba[core] = 0, 0, 0, shade
    rgba[inside[1:-1, 1:-1] & ~core] = 255
    return Sprite(rgba)


class _Painter:
    """Draws on a frame in the airspace's coordinates."""

    def __init__(self, frame: Framebuffer, rules: Rules) -> None:
        self._frame, self._boxes = frame, rules.boxes
        self.rect = airspace_rect(frame, rules.size)
        width, height = rules.size
        self._zoom_x, self._zoom_y = self.rect.width / width, self.rect.height / height

    def icons(self, name: str, places: Places, **options: Any) -> None:
        side, fewest = _SIZES[name]
        height = max(round(side * self._zoom_y), fewest)
        self._stamp(sized_sprite(name, height, self._zoom_y / self._zoom_x), places, **options)

    def hitboxes(self, places: Places, tints: ArrayLike, shade: int = 0) -> None:
        """At their true size: two that meet on the frame meet in the rules."""
        side = BOX_SIDE if self._boxes else CONTACT
        width, height = (max(round(side * zoom), 1) for zoom in (self._zoom_x, self._zoom_y))
        self._stamp(_outline(width, height, self._boxes, shade), places, tints=tints)

    def areas(self, towers: NDArray[np.void]) -> None:
        xs, ys = towers["x"] * self._zoom_x + self.rect.x, towers["y"] * self._zoom_y + self.rect.y
        radii = towers["radius"]
        outlines = ellipse_segments(xs, ys, radii * self._zoom_x, radii * self._zoom_y)
        draw_lines(self._frame, outlines, _AREA, max(self._frame.ui_scale // 2, 1))

    def _stamp(self, sprite: Sprite, places: Places, **options: Any) -> None:
        (xs, ys), (width, height) = places, sprite.size
        lefts = xs * self._zoom_x + (self.rect.x + 0.5 - width / 2)
        tops = ys * self._zoom_y + (self.rect.y + 0.5 - height / 2)
        draw_sprites(self._frame, sprite, lefts, tops, **options)


class RadarView:
    def __init__(self, traffic: Traffic, rules: Rules) -> None:
        self._traffic, self._rules = traffic, rules
        tracks = traffic.sky.tracks
        self._marks_last = _MARK_SECONDS if len(tracks) > _CROWD else np.inf
        self._origins = np.array([tracks["x"], tracks["y"]])
        self._velocities = np.array([tracks["vx"], tracks["vy"]])
        self._headings = np.degrees(np.arctan2(-tracks["vy"], tracks["vx"]))

    def draw(self, frame: Framebuffer, radar: "Radar", blend: float) -> None:
        time, layers = radar.time - (radar.time - radar.time_before) * (1 - blend), radar.layers
        traffic, painter = self._traffic, _Painter(frame, self._rules)
        frame.pixels = world_map(
            frame.width, frame.height, painter.rect, self._rules.size, "grid" in layers
        )
        flying = np.flatnonzero((traffic.takeoffs <= time) & (traffic.leaves > time))
        places = self._places(flying, time)
        recent = np.flatnonzero(
            (traffic.crashes <= time) & (traffic.crashes > time - self._marks_last)
        )
        ages, wrecks = time - traffic.crashes[recent], self._places(recent, traffic.crashes[recent])
        painter.icons("cross", wrecks, tints=_MARK_TINTS.take(ages.astype(np.intp), mode="clip"))
        if "sprites" in layers:
            painter.icons("tower", np.array([traffic.towers["x"], traffic.towers["y"]]))
            painter.icons("aircraft", places, angles=self._headings[flying])
        painter.icons("burst", wrecks[:, ages < _BURST_SECONDS])
        if "hitboxes" in layers:
            painter.areas(traffic.towers)
            gone = np.flatnonzero((traffic.leaves <= time) & traffic.flies)
            tints = np.where(traffic.crashes[gone] <= time, RED, GREEN)
            painter.hitboxes(self._places(gone, traffic.leaves[gone]), tints)
            painter.hitboxes(places, YELLOW, _SHADE)

    def _places(self, which: NDArray[np.intp], times: NDArray[np.float64] | float) -> Places:
        flown = times - self._traffic.takeoffs[which]
        return self._origins.take(which, axis=1) + self._velocities.take(which, axis=1) * flown
