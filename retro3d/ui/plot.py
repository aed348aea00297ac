"""Charts, drawn with the engine's own lines and text."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.geometry.placement import Rect
from retro3d.gfx.draw2d.shapes import draw_line, draw_lines, fill_rect, path_segments
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.ui.layout import Align, Anchor

PAPER, GRID, INK = 0x14161E, 0x30343F, 0xD8DCE8


def round_step(rough: float) -> float:
    """Round a step up to 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(rough))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)


def _ticks(low: float, high: float) -> NDArray[np.floating]:
    span = max(high - low, 1e-4 * abs(high)) or 1.0
    step = round_step(span / 6)
    first = math.floor(low / step)
    return step * np.arange(first, max(math.ceil(high / step), first + 1) + 1, dtype=float)


class Plot:
    """A Plot has axes that cover `bounds`: (left, right, bottom, top) in the data's units."""

    def __init__(
        self,
        frame: Framebuffer,
        area: Rect,
        bounds: tuple[float, float, float, float],
        titles: tuple[str, str],
        scale: int = 2,
    ) -> None:
        self._frame, self._scale = frame, scale
        xs, ys = _ticks(*bounds[:2]), _ticks(*bounds[2:])
        left, top = self._anchor(area.x, area.y).pixel(44, 20)
        right, bottom = self._anchor(area.x + area.width, area.y + area.height).pixel(-24, -28)
        self._zoom = np.array([(right - left) / np.ptp(xs), (top - bottom) / np.ptp(ys)])
        self._origin = (left, bottom) - self._zoom * (xs[0], ys[0])
        fill_rect(frame, *area, PAPER)
        for value, x in zip(xs, np.linspace(left, right, len(xs)), strict=True):
            draw_line(frame, x, top, x, bottom, GRID)
            self._anchor(x, bottom, "center").text(0, 4, f"{value:.6g}", INK)
        for value, y in zip(ys, np.linspace(bottom, top, len(ys)), strict=True):
            draw_line(frame, left, y, right, y, GRID)
            self._anchor(left, y, "right").text(-4, -3, f"{value:.6g}", INK)
        x_title, y_title = titles
        self._anchor((left + right) // 2, bottom, "center").text(0, 16, x_title, INK)
        self._anchor(left, area.y).text(0, 6, y_title, INK)

    def _anchor(self, x: float, y: float, align: Align = "left") -> Anchor:
        return Anchor(self._frame, x, y, self._scale, align)

    def curve(self, points: ArrayLike, color: int, thickness: int = 1) -> None:
        segments = path_segments(self._origin + self._zoom * np.asarray(points))
        draw_lines(self._frame, segments, color, thickness)

    def mark(self, x: float, y: float, label: str, color: int) -> None:
        left, top = self._origin + self._zoom * (x, y)
        point = self._anchor(left, top, "center")
        point.plate(0, -2, 4, 4, color)
        point.text(0, -12, label, color)
