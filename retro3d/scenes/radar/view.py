"""Draw the world map, the traffic on it and the HUD."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.bundled import ASSETS
from retro3d.formats.image import read_gray
from retro3d.geometry.placement import Rect, fit_rect
from retro3d.gfx.color import WHITE, gradient
from retro3d.gfx.draw2d.shapes import draw_lines, ellipse_segments
from retro3d.gfx.draw2d.sprites import Sprite, draw_sprites, sized_sprite
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.radar.collisions import BOX_SIDE, DIAMETER
from retro3d.scenes.radar.entry import Rules
from retro3d.scenes.radar.grid import CELL_SIZE
from retro3d.scenes.radar.traffic import Traffic
from retro3d.ui.layout import MARGIN, RIGHT, TOP, anchor, draw_labels

RED, GREEN, YELLOW, _AREA = 0xFF4838, 0x48F060, 0xF0E060, 0x68C8F8
_SEA, _COAST, _LAND, _GRID, _BORDER = 0x0A1C38, 0x4C9070, 0x245C48, 0x385878, 0x060E1C
#: Each icon has a height in the airspace, and a minimum in the frame that still shows its shape.
_ICON_HEIGHTS = {"aircraft": (39, 9), "tower": (42, 9), "burst": (51, 9), "cross": (21, 5)}
_BURST_SECONDS, _CROSS_SECONDS = 0.5, 8.0
_CROSS_TINTS = gradient(np.arange(_CROSS_SECONDS + 1), {2: RED, _CROSS_SECONDS: 0x983838})
_HITBOX_OPACITY = 140  # This dims the white sprite inside a hitbox, so that the yellow rim shows.
_CROWD = 1000  # With more aircraft than this, crosses that stayed would bury the map.


def draw_airspace(
    frame: Framebuffer, traffic: Traffic, rules: Rules, time: float, layers: set[str]
) -> None:
    painter = _Painter(frame, rules)
    frame.pixels = _world_map(frame.width, frame.height, painter.rect, rules.size, "grid" in layers)
    (flying,) = traffic.is_airborne(time).nonzero()
    is_shown = traffic.crashes <= time
    if len(traffic.crashes) > _CROWD:
        is_shown &= traffic.crashes > time - _CROSS_SECONDS
    (crashed,) = is_shown.nonzero()
    both = traffic.positions(np.concatenate([flying, crashed]), time)
    positions, wrecks = both[:, : len(flying)], both[:, len(flying) :]
    ages = time - traffic.crashes[crashed]
    painter.icons("cross", wrecks, tints=_CROSS_TINTS.take(ages.astype(np.intp), mode="clip"))
    if "sprites" in layers:
        painter.icons("tower", np.array([traffic.towers["x"], traffic.towers["y"]]))
        painter.icons("aircraft", positions, angles=traffic.headings[flying])
    painter.icons("burst", wrecks.compress(ages < _BURST_SECONDS, axis=1))
    if "hitboxes" in layers:
        painter.areas(traffic.towers)
        ended = np.flatnonzero((traffic.ends <= time) & traffic.flies)
        tints = np.where(traffic.crashes[ended] <= time, RED, GREEN)
        painter.hitboxes(traffic.positions(ended, time), tints)
        painter.hitboxes(positions, YELLOW, _HITBOX_OPACITY)


def draw_counts(frame: Framebuffer, total: int, flying: int, crashed: int, waiting: int) -> None:
    counts = [
        (f"Flying {flying}", WHITE),
        (f"Crashed {crashed}", RED | 0x008080),
        (f"Landed {total - flying - crashed - waiting}", GREEN),
        (f"Waiting {waiting}", 0xC0D0E8),
    ]
    draw_labels(frame, counts)


def draw_chronometer(frame: Framebuffer, time: float) -> None:
    minutes, tenths = divmod(int(time * 10 + 1e-6), 600)
    anchor(frame, RIGHT, TOP).text(-MARGIN, MARGIN, f"{minutes}:{tenths / 10:04.1f}", size=2)


class _Painter:
    """A _Painter draws in the airspace's coordinates, which it letterboxes into a frame."""

    def __init__(self, frame: Framebuffer, rules: Rules) -> None:
        self._frame, self._is_square = frame, rules.square_hitboxes
        width, height = rules.size
        aspect = width / height / frame.pixel_aspect
        self.rect = fit_rect(rules.size, aspect, Rect(0, 0, frame.width, frame.height), "nearest")
        self._zoom_x, self._zoom_y = self.rect.width / width, self.rect.height / height

    def icons(self, name: str, centers: NDArray[np.float64], **options: Any) -> None:
        if not centers.size:
            return
        size, min_height = _ICON_HEIGHTS[name]
        height = max(round(size * self._zoom_y), min_height)
        self._draw(sized_sprite(name, height, self._zoom_y / self._zoom_x), centers, **options)

    def hitboxes(self, centers: NDArray[np.float64], tints: ArrayLike, opacity: int = 0) -> None:
        """Draw hitboxes at their true size, so that two that meet in the frame do collide."""
        side = BOX_SIDE if self._is_square else DIAMETER
        width, height = (max(round(side * zoom), 1) for zoom in (self._zoom_x, self._zoom_y))
        self._draw(_outline(width, height, self._is_square, opacity), centers, tints=tints)

    def areas(self, towers: NDArray[np.void]) -> None:
        xs, ys = towers["x"] * self._zoom_x + self.rect.x, towers["y"] * self._zoom_y + self.rect.y
        radii = towers["radius"]
        outlines = ellipse_segments(xs, ys, radii * self._zoom_x, radii * self._zoom_y)
        draw_lines(self._frame, outlines, _AREA, max(self._frame.ui_scale // 2, 1))

    def _draw(self, sprite: Sprite, centers: NDArray[np.float64], **options: Any) -> None:
        width, height = sprite.size
        lefts = centers[0] * self._zoom_x + (self.rect.x + 0.5 - width / 2)
        tops = centers[1] * self._zoom_y + (self.rect.y + 0.5 - height / 2)
        draw_sprites(self._frame, sprite, lefts, tops, **options)


@lru_cache(maxsize=16)
def _outline(width: int, height: int, is_square: bool, opacity: int) -> Sprite:
    """Return the white rim of a rectangle or an ellipse, filled with black of this opacity."""
    ys, xs = np.ogrid[-1 : height + 1, -1 : width + 1]
    u, v = abs(2 * xs + 1 - width) / width, abs(2 * ys + 1 - height) / height
    inside = (np.maximum(u, v) if is_square else np.hypot(u, v)) <= 1
    core = inside[:-2, 1:-1] & inside[2:, 1:-1] & inside[1:-1, :-2] & inside[1:-1, 2:]
    rgba = np.zeros((height, width, 4), np.uint8)
    rgba[core] = 0, 0, 0, opacity
    rgba[inside[1:-1, 1:-1] & ~core] = 255
    return Sprite(rgba)


@lru_cache(maxsize=12)
def _world_map(
    width: int, height: int, rect: Rect, airspace: tuple[int, int], with_grid: bool
) -> NDArray[np.uint32]:
    """Return the pixels of a frame of this size, with the map in `rect`."""
    from PIL import Image

    mask = np.rint(read_gray(ASSETS / "world.png") * 255).astype(np.uint8)
    land = Image.fromarray(mask).resize((rect.width, rect.height), Image.Resampling.HAMMING)
    inside = Framebuffer(rect.width, rect.height)
    inside.pixels = gradient(np.arange(256), {24: _SEA, 160: _COAST, 255: _LAND})[np.asarray(land)]
    if with_grid:
        xs = np.arange(0, airspace[0], CELL_SIZE) * rect.width / airspace[0]
        ys = np.arange(0, airspace[1], CELL_SIZE) * rect.height / airspace[1]
        lines = [(x, 0, x, rect.height) for x in xs] + [(0, y, rect.width, y) for y in ys]
        draw_lines(inside, lines, _GRID)
    pixels = np.full((height, width), _BORDER, np.uint32)
    pixels[rect.y : rect.y + rect.height, rect.x : rect.x + rect.width] = inside.pixels
    return pixels
