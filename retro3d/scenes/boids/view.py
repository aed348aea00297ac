"""Draw the race from the side: the rulers, the birds, a trail and force arrows."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import BLACK, WHITE, gradient
from retro3d.gfx.draw2d.shapes import draw_figure, path_segments
from retro3d.gfx.draw2d.sprites import draw_sprites, sized_sprite
from retro3d.gfx.draw2d.text import draw_text, text_width
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.boids.flock import AIRBORNE, VX, VY, Flock, X, Y, drag_at
from retro3d.scenes.boids.landscape import SideCamera
from retro3d.ui.plot import round_step

#: This gradient colors the birds, from the slowest starter to the fastest.
PLUMAGE = {0.0: 0x7038D8, 0.35: 0x30E0C0, 0.7: 0xFFFFFF, 1.0: 0xF860B0}
ARROW_COLORS = {"velocity": 0x1838E8, "lift": 0x10A020, "weight": BLACK, "drag": 0xE81818}
GOLD, _FLAPPING = 0xFFD840, 0xFF5828
_FLAP_SECONDS, _GLIDING_FRAME = 0.24, 1
_TRAIL_POINTS = 400
_BARB = complex(1, 0.6) / 9  # from the end of an arrow's barb to its tip
_LARGE_BIRDS = 20  # Hundreds of birds merge into a ribbon, so this many are large and outlined.


def draw_rulers(frame: Framebuffer, camera: SideCamera) -> None:
    """Mark distances along the ground or the frame's bottom, and heights at the right."""
    ticks, width, height, dot = [], frame.width, frame.height, frame.ui_scale
    baseline = min(camera.ground, height - 16 * dot)
    step = round_step(50 * dot / camera.zoom_x)
    first = math.floor(-camera.left / camera.zoom_x / step)
    for mark in range(first, first + int(width / camera.zoom_x / step) + 3):
        x, _ = camera.pixels(mark * step, 0)
        ticks.append((x, baseline - 3 * dot, x, baseline + 3 * dot))
        label = _meters(mark * step)
        half_width = text_width(label) * dot / 2
        if half_width <= x <= width - half_width:  # Clipped, it would be another number.
            draw_text(frame, x, baseline + 6 * dot, label, WHITE, dot, "center")
    step = round_step(40 * dot / camera.zoom_y)
    last = math.floor(camera.ground / camera.zoom_y / step)
    for mark in range(max(last - int(height / camera.zoom_y / step), 1), last + 1):
        _, y = camera.pixels(0, mark * step)
        ticks.append((width - 4 * dot, y, width, y))
        if 3 * dot <= y < baseline - 4 * dot:
            label = _meters(mark * step)
            draw_text(frame, width - 6 * dot, y - 3 * dot, label, WHITE, dot, "right")
    draw_figure(frame, ticks, WHITE, dot)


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
        ("leader", followed, frame.height // 11, GOLD),
    )
    xs, ys = camera.pixels(xy[X], xy[Y])
    angles = np.degrees(np.arctan2(state[VY], state[VX], dtype=np.float32))
    for name, which, height, tints in groups if len(plumage) > 1 else groups[-1:]:
        sprite = sized_sprite(name, height, frame.pixel_aspect)
        if is_flapping:  # `[()]` turns a lone tint into a number, which is quicker to draw.
            tints = np.where(state[AIRBORNE, which], _FLAPPING, tints)[()]
        width, height = sprite.size
        lefts, tops = xs[which] - width / 2, ys[which] - height / 2
        draw_sprites(frame, sprite, lefts, tops, tints, angles[which], wings)


def draw_trail(
    frame: Framebuffer, camera: SideCamera, path: NDArray[np.float32], end: NDArray[np.float64]
) -> None:
    segments = path_segments(np.concatenate([path[-_TRAIL_POINTS:-1], end[None]]))
    origin, zoom = (camera.left, camera.ground), (camera.zoom_x, -camera.zoom_y)
    draw_figure(frame, segments, GOLD, frame.ui_scale, origin, zoom)


def draw_arrows(frame: Framebuffer, x: float, y: float, flock: Flock, index: int) -> None:
    """Draw a bird's velocity and forces. Its weight is an eighth of the frame's height long."""
    physics, bird = flock.physics, flock.state[:, index].tolist()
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
            for start in tail, tip - along * unit * _BARB, tip - along * unit * _BARB.conjugate():
                segments.append((start.real, start.imag, tip.real, tip.imag))
                colors.append(ARROW_COLORS[name])
    lines, thickness = np.array(segments), max(frame.height // 135, 1)
    place = (x, y), (1 / frame.pixel_aspect, 1)
    draw_figure(frame, lines, WHITE, thickness + 2, *place)  # This shows black on a black sky.
    draw_figure(frame, lines, colors, thickness, *place)
