"""Draw the birds, and the followed bird's trail and force arrows."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import BLACK, WHITE, gradient
from retro3d.gfx.draw2d.shapes import draw_lines, path_segments
from retro3d.gfx.draw2d.sprites import draw_sprites, sized_sprite
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.boids.flock import AIRBORNE, VX, VY, Flock, Y, drag_at
from retro3d.scenes.boids.landscape import SideCamera

#: This gradient colors the birds, from the slowest starter to the fastest.
PLUMAGE = {0.0: 0x7038D8, 0.35: 0x30E0C0, 0.7: 0xFFFFFF, 1.0: 0xF860B0}
ARROW_COLORS = {"velocity": 0x1838E8, "lift": 0x10A020, "weight": BLACK, "drag": 0xE81818}
GOLD, _FLAPPING = 0xFFD840, 0xFF5828
_FLAP_SECONDS, _GLIDING_FRAME = 0.24, 1
_TRAIL_POINTS = 400
_LARGE_BIRDS = 20  # Hundreds of birds merge into a ribbon, so this many are large and outlined.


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
