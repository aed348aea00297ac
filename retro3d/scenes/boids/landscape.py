"""The boids' world seen from the side: sky, clouds, hills, ground and distance marks."""

import math
from typing import Any, NamedTuple

import numpy as np

from retro3d.gfx.color import WHITE, gradient
from retro3d.gfx.draw2d.shapes import draw_lines, fill_rect
from retro3d.gfx.draw2d.sprites import draw_sprites, sized_sprite
from retro3d.gfx.draw2d.text import text_width
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.ui.layout import (
    anchor_at,
    to_pixels,
)
from retro3d.ui.plot import round_step

#: By height, as a share of where the air ends.
_SKY = {
    0.0: 0xD0E8F4,
    0.004: 0x88BCF0,
    0.013: 0x4C8CE0,
    0.1: 0x3468C8,
    0.4: 0x14286C,
    0.9: 0x030410,
}


class _Hills(NamedTuple):
    color: int
    height: float  # meters
    pace: float  # how fast they go by, as a share of the ground's speed


#: From far to near.
_HILLS = (
    _Hills(0xA0C0DC, 17.0, 0.22),
    _Hills(0x78A8A8, 11.0, 0.3),
    _Hills(0x589860, 6.5, 0.36),
    _Hills(0x408048, 3.5, 0.7),
)
_GRASS, _SOIL = 0x58A840, 0x2C5C2C
_LOWEST_CLOUD, _HIGHEST_CLOUD = 120.0, 9000.0


class SideCamera(NamedTuple):
    """From meters to pixels."""

    left: float  # the pixel of x = 0
    ground: float  # and of height 0
    zoom_x: float
    zoom_y: float

    def pixels(self, x: Any, height: Any) -> tuple[Any, Any]:
        return self.left + x * self.zoom_x, self.ground - height * self.zoom_y


def aim_camera(frame: Framebuffer, x: float, height: float, span: float) -> SideCamera:
    """`span` meters from top to bottom, around a point, but never looking far below the ground."""
    zoom_y = frame.height / span
    zoom_x, middle = zoom_y / frame.pixel_aspect, max(height, 0.38 * span)
    return SideCamera(
        0.66 * frame.width - x * zoom_x, frame.height / 2 + middle * zoom_y, zoom_x, zoom_y
    )


def draw_landscape(frame: Framebuffer, camera: SideCamera, air_height: float) -> None:
    rows, level = np.arange(frame.height) + 0.5, 0.84 * frame.height
    heights = (camera.ground - rows) / camera.zoom_y
    above_horizon = (level + (camera.ground - level) * _HILLS[0].pace ** 2 - rows) / frame.height
    frame.pixels = gradient(heights / air_height * np.clip(1.6 * above_horizon, 0, 1), _SKY)[
        :, None
    ]
    _draw_clouds(frame, camera, min(_HIGHEST_CLOUD, 0.3 * air_height))
    across = (np.arange(frame.width) + 0.5 - frame.width / 2) / camera.zoom_x
    for color, height, pace in _HILLS:
        foot = level + (camera.ground - level) * pace**2
        top, bottom = (
            int(min(max(y, 0), frame.height)) for y in (foot - 2 * height * camera.zoom_y, foot + 1)
        )
        phase = (across + pace * (frame.width / 2 - camera.left) / camera.zoom_x) / height / 2.5
        ridge = 1 + 0.55 * np.sin(phase) + 0.3 * np.sin(2.3 * phase + 1) + 0.1 * np.sin(5.1 * phase)
        skyline = (foot - ridge * height * camera.zoom_y).astype(np.float32)
        np.copyto(
            frame.pixels[top:bottom],
            np.uint32(color),
            where=rows[top:bottom, None].astype(np.float32) > skyline,
        )
        frame.pixels[bottom:] = color
    fill_rect(frame, 0, round(camera.ground), frame.width, frame.height, _SOIL)
    fill_rect(frame, 0, round(camera.ground), frame.width, math.ceil(frame.height / 90), _GRASS)


def _draw_clouds(frame: Framebuffer, camera: SideCamera, highest: float) -> None:
    """One in each square of a lattice, each pushed aside by an amount of its own."""
    spacing = 0.55 * frame.height / camera.zoom_y
    first_x, first_y = (
        -camera.left / camera.zoom_x // spacing,
        (camera.ground - frame.height) / camera.zoom_y // spacing,
    )
    columns = min(int(frame.width / camera.zoom_x / spacing), 64) + 3
    xs, ys = np.indices((columns, 4)).reshape(2, -1) + np.array([[first_x - 1], [first_y]])
    xs, ys = (
        spacing * (lattice + np.sin(12.9 * xs + 78.2 * ys + n) * 437.5 % 0.8)
        for n, lattice in enumerate((xs, ys))
    )
    shown = (ys > _LOWEST_CLOUD + 0.2 * spacing) & (ys < highest)
    draw_sprites(
        frame,
        sized_sprite("cloud", frame.height // 5, frame.pixel_aspect),
        *camera.pixels(xs[shown], ys[shown]),
    )


def draw_marks(frame: Framebuffer, camera: SideCamera) -> None:
    """Distances along the ground or the frame's foot, and heights at the right."""
    ticks = []
    foot = min(camera.ground, frame.height - to_pixels(frame, 16))
    step = round_step(to_pixels(frame, 50) / camera.zoom_x)
    first = math.floor(-camera.left / camera.zoom_x / step)
    for mark in range(first, first + int(frame.width / camera.zoom_x / step) + 3):
        x, _ = camera.pixels(mark * step, 0)
        place = anchor_at(frame, x, foot, "center")
        ticks.append((*place.pixel(0, -3), *place.pixel(0, 3)))
        label = _meters(mark * step)
        reach = to_pixels(frame, text_width(label)) / 2
        if reach <= x <= frame.width - reach:  # cut short, it would read as another number
            place.text(0, 6, label)
    step = round_step(to_pixels(frame, 40) / camera.zoom_y)
    last = math.floor(camera.ground / camera.zoom_y / step)
    for mark in range(max(last - int(frame.height / camera.zoom_y / step), 1), last + 1):
        _, y = camera.pixels(0, mark * step)
        place = anchor_at(frame, frame.width, y, "right")
        ticks.append((*place.pixel(-4, 0), *place.pixel(0, 0)))
        if to_pixels(frame, 3) <= y < foot - to_pixels(frame, 4):
            place.text(-6, -3, _meters(mark * step))
    draw_lines(frame, ticks, WHITE, frame.ui_scale)


def _meters(length: float) -> str:
    return f"{length / 1000:.6g} km" if abs(length) >= 1000 else f"{length:g} m"
