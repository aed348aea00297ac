"""The parts of the cockpit that never move, painted once for each size of frame."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import dimmed, gradient
from retro3d.gfx.draw2d.shapes import draw_lines
from retro3d.gfx.draw2d.text import draw_text
from retro3d.gfx.framebuffer import Framebuffer

CLEAR = 0x000001  # where the world shows
MARKS, AMBER, GREEN = 0xE8ECE0, 0xFFD850, 0xB0FFB8
_METAL = gradient(np.linspace(0, 1, 25), {0: 0x0C0E14, 0.5: 0x3C4454, 0.85: 0x98A4B8, 1: 0xD8E0EC})
_FACE = 0x101418
_WINGS = np.array([(-0.7, 0, -0.25, 0), (-0.25, 0, 0, 0.2), (0, 0.2, 0.25, 0), (0.25, 0, 0.7, 0)])


class Dial(NamedTuple):
    """In pixels."""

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
        """The share of the radius that is inside the bezel."""
        return 1 - max(0.1, 2 / (self.radius + 1))

    def places(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Of its box's columns and rows, from -1 to 1."""
        across, down = (
            (np.arange(-n, n, dtype=np.float32) + 0.5) / n for n in (self.half_width, self.radius)
        )
        return across, down[:, None]

    def point(self, degrees: float, reach: float) -> tuple[float, float]:
        """Clockwise from the top, and a share of the way to the rim."""
        turn = math.radians(degrees)
        return (
            self.x + reach * self.half_width * math.sin(turn),
            self.y - reach * self.radius * math.cos(turn),
        )

    def spoke(self, degrees: float, start: float, end: float) -> tuple[float, float, float, float]:
        return *self.point(degrees, start), *self.point(degrees, end)


class Scale(NamedTuple):
    """A dial's markings: values from `low` to `high` run from `start` to `end` degrees."""

    low: float
    high: float
    start: float
    end: float
    labels: tuple[str, ...]  # evenly spaced

    def degrees(self, value: float) -> float:
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)


SPEED = Scale(0, 1000, -150, 150, ("0", "2", "4", "6", "8", "10"))  # km/h
CLIMB = Scale(-100, 100, -240, 60, ("-", "5", "0", "5", "+"))  # meters a second
HEIGHT = Scale(0, 1000, 0, 360, ("0", "2", "4", "6", "8", ""))  # meters, for the long hand


def _metal(light: NDArray[np.floating]) -> NDArray[np.uint32]:
    """In steps, as the rest of the art is."""
    return _METAL.take((light * len(_METAL)).astype(int), mode="clip")


def paint_shell(frame: Framebuffer, panel_top: int) -> None:
    """The panel under its glare shield, and the bow of the canopy."""
    x = (np.arange(frame.width) + 0.5) / frame.width * 2 - 1
    y = (np.arange(frame.height)[:, None] + 0.5) / frame.height
    bow = (np.abs(x) - (1.0 - 0.3 * (1 - y / 0.8).clip(0) ** 2.4)) * frame.aspect / 0.085 + 0.6
    is_bow = (bow > 0) & (bow < 1)
    bow = bow[is_bow]
    frame.pixels[is_bow] = _metal(0.3 + 0.42 * np.exp(-(((bow - 0.18) / 0.16) ** 2)) - 0.18 * bow)
    first = max(panel_top - frame.height // 12 - 1, 0)
    hump = 0.035 * ((0.42 - np.abs(x)) / 0.14).clip(0, 1)
    under = (y[first:] - panel_top / frame.height + 0.035 + hump - 0.03 * x**4) / 0.03
    light = np.where(under < 1, 0.1 + 0.5 * (under < 0.25), 0.56 - 0.34 * np.exp(1 - under.clip(1)))
    np.copyto(frame.pixels[first:], _metal(light - 0.018 * under - 0.1 * x * x), where=under > 0)


def paint_bezel(frame: Framebuffer, dial: Dial) -> None:
    across, down = dial.places()
    distance = np.hypot(across, down)
    inner = dial.glass
    light = np.where(distance > (1 + inner) / 2, 0.9 - 0.25 * (across + down), 0.1)
    pixels = frame.pixels[dial.box]
    pixels[distance < 1] = _metal(light[distance < 1])
    pixels[distance < inner] = _FACE


def paint_scale(frame: Framebuffer, dial: Dial, scale: Scale) -> None:
    steps, size = len(scale.labels) - 1, max(dial.radius // 40, 1)
    between = 4 if dial.radius >= 26 else 2 if dial.radius >= 13 else 1
    turns = np.linspace(scale.start, scale.end, steps * between + 1)
    ticks = [dial.spoke(turn, 0.79 if n % between else 0.7, 0.84) for n, turn in enumerate(turns)]
    draw_lines(frame, ticks, MARKS, size)
    for turn, label in zip(turns[::between], scale.labels, strict=True):
        if label and dial.radius >= 26:
            x, y = dial.point(turn, 0.52)
            draw_text(frame, x + 1, y - 3 * size, label, MARKS, size, "center", None)


def paint_wings(frame: Framebuffer, dial: Dial) -> None:
    x, y, half_width, radius = dial
    wings = _WINGS * (half_width, radius, half_width, radius) + (x, y, x, y)
    draw_lines(frame, wings, AMBER, radius // 14 + 1)


class Overlay:
    """A painted frame, kept as what is quickest to copy: whole rows, and single pixels above."""

    def __init__(self, painted: NDArray[np.uint32], solid_from: int) -> None:
        self._solid_from, self._rows = solid_from, painted[solid_from:].copy()
        self._places = np.flatnonzero(painted[:solid_from] != CLEAR)
        self._colors = painted.ravel()[self._places]

    def draw(self, frame: Framebuffer) -> None:
        frame.pixels[self._solid_from :] = self._rows
        frame.pixels.ravel()[self._places] = self._colors


def dim(pixels: NDArray[np.uint32], light: float) -> None:
    is_painted = pixels != CLEAR
    pixels[is_painted] = dimmed(pixels[is_painted].astype(np.int64), np.array(light))
