"""Draw the race from the side: the landscape, its rulers, the birds, a trail and force arrows."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import BLACK, WHITE, gradient
from retro3d.gfx.draw2d.shapes import draw_lines, fill_rect, path_segments
from retro3d.gfx.draw2d.sprites import draw_sprites, sized_sprite
from retro3d.gfx.draw2d.text import text_width
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.boids.flock import AIRBORNE, VX, VY, Flock, Y, drag_at
from retro3d.ui.layout import anchor_at, to_pixels
from retro3d.ui.plot import round_step

#: The keys are heights, as fractions of the height at which the air ends.
_SKY = {0: 0xD0E8F4, 0.004: 0x88BCF0, 0.013: 0x4C8CE0, 0.1: 0x3468C8, 0.4: 0x14286C, 0.9: 0x030410}
#: From far to near, each range has a color, a height in meters, and a speed relative to the ground.
_HILLS = (0xA0C0DC, 17.0, 0.22), (0x78A8A8, 11.0, 0.3), (0x589860, 6.5, 0.36), (0x408048, 3.5, 0.7)
_GRASS, _SOIL = 0x58A840, 0x2C5C2C
_LOWEST_CLOUD, _HIGHEST_CLOUD = 120.0, 9000.0
#: This gradient colors the birds, from the slowest starter to the fastest.
PLUMAGE = {0.0: 0x7038D8, 0.35: 0x30E0C0, 0.7: 0xFFFFFF, 1.0: 0xF860B0}
ARROW_COLORS = {"velocity": 0x1838E8, "lift": 0x10A020, "weight": BLACK, "drag": 0xE81818}
GOLD, _FLAPPING = 0xFFD840, 0xFF5828
_FLAP_SECONDS, _GLIDING_FRAME = 0.24, 1
_TRAIL_POINTS = 400
_LARGE_BIRDS = 20  # Hundreds of birds merge into a ribbon, so this many are large and outlined.


class SideCamera(NamedTuple):
    """A SideCamera is an orthographic projection from meters to pixels."""

    left: float  # the pixel column of x = 0
    ground: float  # the pixel row of height 0
    zoom_x: float
    zoom_y: float

    def pixels(self, x: Any, height: Any) -> tuple[Any, Any]:
        return self.left + x * self.zoom_x, self.ground - height * self.zoom_y


def aim_camera(frame: Framebuffer, x: float, height: float, span: float) -> SideCamera:
    """Show `span` meters from top to bottom around a point, but little below the ground."""
    zoom_y = frame.height / span
    zoom_x = zoom_y / frame.pixel_aspect
    ground = frame.height / 2 + max(height, 0.38 * span) * zoom_y
    return SideCamera(0.66 * frame.width - x * zoom_x, ground, zoom_x, zoom_y)


def draw_landscape(frame: Framebuffer, camera: SideCamera, air_height: float) -> None:
    rows = np.arange(frame.height) + 0.5
    # Far hills sink more slowly than the ground, which keeps a horizon in view.
    horizon = 0.84 * frame.height
    bases = [horizon + (camera.ground - horizon) * parallax**2 for _, _, parallax in _HILLS]
    # The sky darkens with height, and fades to haze at the farthest hills.
    heights = (camera.ground - rows) / camera.zoom_y
    clearness = np.clip(1.6 * ((bases[0] - rows) / frame.height), 0, 1)
    frame.pixels = gradient(heights / air_height * clearness, _SKY)[:, None]
    _draw_clouds(frame, camera, min(_HIGHEST_CLOUD, 0.3 * air_height))
    xs = (np.arange(frame.width) + 0.5 - frame.width / 2) / camera.zoom_x
    for (color, height, parallax), base in zip(_HILLS, bases, strict=True):
        # A ridge is a sum of sines. Only the rows that it can cross need a test for each pixel.
        phase = (xs + parallax * (frame.width / 2 - camera.left) / camera.zoom_x) / height / 2.5
        ridge = 1 + 0.55 * np.sin(phase) + 0.3 * np.sin(2.3 * phase + 1) + 0.1 * np.sin(5.1 * phase)
        skyline = (base - ridge * height * camera.zoom_y).astype(np.float32)
        top = int(min(max(base - 2 * height * camera.zoom_y, 0), frame.height))
        bottom = int(min(max(base + 1, 0), frame.height))
        is_hill = rows[top:bottom, None].astype(np.float32) > skyline
        np.copyto(frame.pixels[top:bottom], np.uint32(color), where=is_hill)
        frame.pixels[bottom:] = color
    fill_rect(frame, 0, round(camera.ground), frame.width, frame.height, _SOIL)
    fill_rect(frame, 0, round(camera.ground), frame.width, math.ceil(frame.height / 90), _GRASS)


def _draw_clouds(frame: Framebuffer, camera: SideCamera, highest: float) -> None:
    """Draw clouds on a jittered grid: one in each cell, moved by a hash of the cell."""
    spacing = 0.55 * frame.height / camera.zoom_y
    first_x = -camera.left / camera.zoom_x // spacing - 1
    first_y = (camera.ground - frame.height) / camera.zoom_y // spacing
    columns = min(int(frame.width / camera.zoom_x / spacing), 64) + 3
    cells = np.indices((columns, 4)).reshape(2, -1) + np.array([[first_x], [first_y]])
    jitter = np.sin(12.9 * cells[0] + 78.2 * cells[1] + [[0], [1]]) * 437.5 % 0.8
    xs, ys = spacing * (cells + jitter)
    shown = (ys > _LOWEST_CLOUD + 0.2 * spacing) & (ys < highest)
    sprite = sized_sprite("cloud", frame.height // 5, frame.pixel_aspect)
    draw_sprites(frame, sprite, *camera.pixels(xs[shown], ys[shown]))


def draw_rulers(frame: Framebuffer, camera: SideCamera) -> None:
    """Mark distances along the ground or the frame's bottom, and heights at the right."""
    ticks = []
    baseline = min(camera.ground, frame.height - to_pixels(frame, 16))
    step = round_step(to_pixels(frame, 50) / camera.zoom_x)
    first = math.floor(-camera.left / camera.zoom_x / step)
    for mark in range(first, first + int(frame.width / camera.zoom_x / step) + 3):
        x, _ = camera.pixels(mark * step, 0)
        tick = anchor_at(frame, x, baseline, "center")
        ticks.append((*tick.pixel(0, -3), *tick.pixel(0, 3)))
        label = _meters(mark * step)
        half_width = to_pixels(frame, text_width(label)) / 2
        if half_width <= x <= frame.width - half_width:  # Clipped, it would be another number.
            tick.text(0, 6, label)
    step = round_step(to_pixels(frame, 40) / camera.zoom_y)
    last = math.floor(camera.ground / camera.zoom_y / step)
    for mark in range(max(last - int(frame.height / camera.zoom_y / step), 1), last + 1):
        _, y = camera.pixels(0, mark * step)
        tick = anchor_at(frame, frame.width, y, "right")
        ticks.append((*tick.pixel(-4, 0), *tick.pixel(0, 0)))
        if to_pixels(frame, 3) <= y < baseline - to_pixels(frame, 4):
            tick.text(-6, -3, _meters(mark * step))
    draw_lines(frame, ticks, WHITE, frame.ui_scale)


def _meters(length: float) -> str:
    return f"{length / 1000:.6g} km" if abs(length) >= 1000 else f"{length:g} m"


@lru_cache(maxsize=1)
def _plumage(count: int) -> NDArray[np.uint32]:
    return gradient(np.linspace(0, 1, count), PLUMAGE)


def draw_birds(
    frame: Framebuffer, camera: SideCamera, flock: Flock, xy: NDArray[np.float64], followed: int
) -> None:
    """Draw the flock at `xy`, which is a row of xs and a row of heights."""
    state, plumage = flock.state, _plumage(len(flock.start_speeds))
    since_flap = flock.seconds - flock.last_flap
    is_flapping = since_flap < _FLAP_SECONDS
    wings = int(4 * since_flap / _FLAP_SECONDS) if is_flapping else _GLIDING_FRAME
    large = slice(None, None, math.ceil(len(plumage) / _LARGE_BIRDS))
    groups = (
        ("bird", slice(None), frame.height // 48, plumage),
        ("leader", large, frame.height // 18, plumage[large]),
        ("leader", [followed], frame.height // 11, GOLD),
    )
    for name, which, height, tints in groups if len(plumage) > 1 else groups[-1:]:
        sprite = sized_sprite(name, height, frame.pixel_aspect)
        xs, ys = camera.pixels(*xy[:, which])
        if is_flapping:
            tints = np.where(state[AIRBORNE, which], _FLAPPING, tints)
        angles = np.degrees(np.arctan2(state[VY, which], state[VX, which], dtype=np.float32))
        lefts, tops = xs - sprite.size[0] / 2, ys - sprite.size[1] / 2
        draw_sprites(frame, sprite, lefts, tops, tints=tints, angles=angles, frames=wings)


def draw_trail(
    frame: Framebuffer, camera: SideCamera, path: NDArray[np.float32], end: NDArray[np.float64]
) -> None:
    xs, ys = camera.pixels(*np.vstack([path[-_TRAIL_POINTS:-1], end]).T)
    draw_lines(frame, path_segments(np.stack([xs, ys], axis=1)), GOLD, frame.ui_scale)


def draw_arrows(frame: Framebuffer, x: float, y: float, flock: Flock, index: int) -> None:
    """Draw a bird's velocity and forces. Its weight is an eighth of the frame's height long."""
    physics, bird = flock.physics, flock.state[:, index]
    if not bird[AIRBORNE]:
        return
    vx, vy = bird[VX], bird[VY]
    damping = drag_at(bird[Y], physics) * math.hypot(vx, vy) / physics.gravity
    lift = damping * physics.lift_ratio
    arrows = {
        "velocity": (vx / 12, vy / 12),
        "lift": (-lift * vy, lift * vx),
        "weight": (0, -1),
        "drag": (-damping * vx, -damping * vy),
    }
    unit, segments, colors = frame.height / 8, [], []
    for name, (right, up) in arrows.items():
        if (length := math.hypot(right, up)) > 1e-3:
            along = complex(right, -up) / length  # Multiplying complex numbers rotates them.
            tail = along * unit / 3  # It starts clear of the bird, so that short arrows show.
            tip = tail + along * unit * min(length, 3)
            barbs = [tip - along * complex(1, side) * unit / 9 for side in (-0.6, 0.6)]
            segments += [(start.real, start.imag, tip.real, tip.imag) for start in (tail, *barbs)]
            colors += [ARROW_COLORS[name]] * 3
    stretch = (1 / frame.pixel_aspect, 1) * 2
    lines, thickness = np.array(segments) * stretch + (x, y, x, y), max(frame.height // 135, 1)
    draw_lines(frame, lines, WHITE, thickness + 2)  # This outline shows black on a black sky.
    draw_lines(frame, lines, colors, thickness)
