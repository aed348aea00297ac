"""The arrows on the followed bird, and their legend."""

import math

import numpy as np

from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.draw2d.shapes import draw_lines
from retro3d.gfx.draw2d.text import LINE_HEIGHT
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.boids.flock import AIRBORNE, VX, VY, Flock, Y, drag_at
from retro3d.ui.layout import MARGIN, RIGHT, TOP, anchor

COLORS = {"velocity": 0x1838E8, "lift": 0x10A020, "weight": BLACK, "drag": 0xE81818}
_LEGEND_LEFT = -96  # dots from the right edge, which leaves room for the heights


def draw_arrows(frame: Framebuffer, x: float, y: float, flock: Flock, number: int) -> None:
    """Forces share one scale, on which the bird's weight is an eighth of the frame."""
    physics, bird = flock.physics, flock.state[:, number]
    if not bird[AIRBORNE]:
        return
    vx, vy = bird[VX], bird[VY]
    pull = drag_at(bird[Y], physics) * math.hypot(vx, vy) / physics.gravity
    lift = pull * physics.lift_ratio
    arrows = {
        "velocity": (vx / 12, vy / 12),
        "lift": (-lift * vy, lift * vx),
        "weight": (0, -1),
        "drag": (-pull * vx, -pull * vy),
    }
    unit, segments, colors = frame.height / 8, [], []
    for name, (right, up) in arrows.items():
        if (length := math.hypot(right, up)) > 1e-3:
            along = complex(right, -up) / length
            tail = along * unit / 3  # clear of the bird, so that even drag's short arrow shows
            tip = tail + along * unit * min(length, 3)
            barbs = [tip - along * complex(1, side) * unit / 9 for side in (-0.6, 0.6)]
            segments += [(start.real, start.imag, tip.real, tip.imag) for start in (tail, *barbs)]
            colors += [COLORS[name]] * 3
    stretch = (1 / frame.pixel_aspect, 1) * 2
    lines, thickness = np.array(segments) * stretch + (x, y, x, y), max(frame.height // 135, 1)
    draw_lines(frame, lines, WHITE, thickness + 2)  # so that black shows on a black sky
    draw_lines(frame, lines, colors, thickness)


def draw_legend(frame: Framebuffer) -> None:
    corner = anchor(frame, RIGHT, TOP).moved(_LEGEND_LEFT, MARGIN, "left")
    corner.plate(0, 0, 54, len(COLORS) * LINE_HEIGHT + 3, WHITE, 0.8)
    for row, (name, color) in enumerate(COLORS.items()):
        corner.text(3, 2 + row * LINE_HEIGHT, f"→ {name}", color, outline=None)
