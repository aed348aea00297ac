"""The parts of the cockpit that never move, painted once for each size of frame."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import dimmed, gradient
from retro3d.gfx.draw2d.shapes import draw_lines
from retro3d.gfx.draw2d.text import draw_text
from retro3d.gfx.framebuffer import Framebuffer

CLEAR = 0x000001  # the color key for where the world shows through
MARKS, AMBER, GREEN = 0xE8ECE0, 0xFFD850, 0xB0FFB8
_METAL = gradient(np.linspace(0, 1, 25), {0: 0x0C0E14, 0.5: 0x3C4454, 0.85: 0x98A4B8, 1: 0xD8E0EC})
_FACE = 0x101418
_WINGS = np.array([(-0.7, 0, -0.25, 0), (-0.25, 0, 0, 0.2), (0, 0.2, 0.25, 0), (0.25, 0, 0.7, 0)])


class Dial(NamedTuple):
    """A Dial is the center and size of a round instrument, in pixels."""

    x: int
    y: int
    half_width: int
    radius: int

    @property
    def box(self) -> tuple[slice, slice]:
        x, y, half_width, radius = self
        return slice(y - radius, y + radius), slice(x - half_width, x + half_width)

    @property
    def glass(self) -> float:
        """Return the fraction of the radius that is inside the bezel."""
        return 1 - max(0.1, 2 / (self.radius + 1))

    def coordinates(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return the x of each column and the y of each row of the box, from -1 to 1."""
        xs, ys = (
            (np.arange(-n, n, dtype=np.float32) + 0.5) / n for n in (self.half_width, self.radius)
        )
        return xs, ys[:, None]

    def point(self, degrees: float, fraction: float) -> tuple[float, float]:
        """Return the pixel at an angle clockwise from the top, and a fraction of the radius."""
        angle = math.radians(degrees)
        return (
            self.x + fraction * self.half_width * math.sin(angle),
            self.y - fraction * self.radius * math.cos(angle),
        )

    def spoke(self, degrees: float, start: float, end: float) -> tuple[float, float, float, float]:
        return *self.point(degrees, start), *self.point(degrees, end)


class Scale(NamedTuple):
    """A Scale maps values from `low` to `high` onto a dial from `start` to `end` degrees."""

    low: float
    high: float
    start: float
    end: float
    labels: tuple[str, ...]  # evenly spaced

    def degrees(self, value: float) -> float:
        t = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return self.start + t * (self.end - self.start)


HEIGHT = Scale(0, 1000, 0, 360, ("0", "2", "4", "6", "8", ""))  # meters, for the long hand


def _metal(light: NDArray[np.floating]) -> NDArray[np.uint32]:
    """Return shades of metal. They are banded, to match the rest of the art."""
    return _METAL.take((light * len(_METAL)).astype(int), mode="clip")


def paint_shell(frame: Framebuffer, panel_top: int, lean: float, curve: float) -> None:
    """Paint the bow of the canopy, and the panel under its glare shield.

    The bow's top is `lean` of the way to the middle. With a `curve` of 1 it is two straight posts.
    """
    x = (np.arange(frame.width) + 0.5) / frame.width * 2 - 1
    y = (np.arange(frame.height)[:, None] + 0.5) / frame.height
    bow = (np.abs(x) - (1.0 - lean * (1 - y / 0.8).clip(0) ** curve)) * frame.aspect / 0.085 + 0.6
    is_bow = (bow > 0) & (bow < 1)
    bow = bow[is_bow]
    frame.pixels[is_bow] = _metal(0.3 + 0.42 * np.exp(-(((bow - 0.18) / 0.16) ** 2)) - 0.18 * bow)
    first = max(panel_top - frame.height // 12 - 1, 0)
    hump = 0.035 * ((0.42 - np.abs(x)) / 0.14).clip(0, 1)
    under = (y[first:] - panel_top / frame.height + 0.035 + hump - 0.03 * x**4) / 0.03
    light = np.where(under < 1, 0.1 + 0.5 * (under < 0.25), 0.56 - 0.34 * np.exp(1 - under.clip(1)))
    np.copyto(frame.pixels[first:], _metal(light - 0.018 * under - 0.1 * x * x), where=under > 0)


def paint_bezel(frame: Framebuffer, dial: Dial) -> None:
    xs, ys = dial.coordinates()
    distance = np.hypot(xs, ys)
    inner = dial.glass
    light = np.where(distance > (1 + inner) / 2, 0.9 - 0.25 * (xs + ys), 0.1)
    pixels = frame.pixels[dial.box]
    pixels[distance < 1] = _metal(light[distance < 1])
    pixels[distance < inner] = _FACE


def paint_scale(frame: Framebuffer, dial: Dial, scale: Scale) -> None:
    steps, size = len(scale.labels) - 1, max(dial.radius // 40, 1)
    between = 4 if dial.radius >= 26 else 2 if dial.radius >= 13 else 1
    angles = np.linspace(scale.start, scale.end, steps * between + 1)
    ticks = [
        dial.spoke(angle, 0.79 if n % between else 0.7, 0.84) for n, angle in enumerate(angles)
    ]
    draw_lines(frame, ticks, MARKS, size)
    for angle, label in zip(angles[::between], scale.labels, strict=True):
        if label and dial.radius >= 26:
            x, y = dial.point(angle, 0.52)
            draw_text(frame, x + 1, y - 3 * size, label, MARKS, size, "center", None)


def paint_wings(frame: Framebuffer, dial: Dial) -> None:
    x, y, half_width, radius = dial
    wings = _WINGS * (half_width, radius, half_width, radius) + (x, y, x, y)
    draw_lines(frame, wings, AMBER, radius // 14 + 1)


class Overlay:
    """An Overlay stores the cockpit for quick copying: full rows, and single pixels above them."""

    def __init__(self, painted: NDArray[np.uint32], solid_from: int) -> None:
        self._solid_from, self._rows = solid_from, painted[solid_from:].copy()
        self._indices = np.flatnonzero(painted[:solid_from] != CLEAR)
        self._colors = painted.ravel()[self._indices]

    def draw(self, frame: Framebuffer) -> None:
        frame.pixels[self._solid_from :] = self._rows
        frame.pixels.ravel()[self._indices] = self._colors


def dim(pixels: NDArray[np.uint32], light: float) -> None:
    is_painted = pixels != CLEAR
    pixels[is_painted] = dimmed(pixels[is_painted].astype(np.int64), np.array(light))
