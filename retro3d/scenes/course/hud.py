"""A race's clock, splits and result, and the pointer to where to go next."""

import math

import numpy as np

from retro3d.geometry.camera import Camera, focal_length
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.draw2d.shapes import draw_lines
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.course.ghost import Attempt
from retro3d.scenes.course.race import PENALTY, Race, clock_text
from retro3d.scenes.course.rings import GHOST_COLOR, ring_thickness
from retro3d.ui.layout import (
    CENTER,
    LEFT,
    MARGIN,
    RIGHT,
    TOP,
    Label,
    anchor,
    height_in_dots,
    width_in_dots,
)

_GOLD, _AHEAD, _BEHIND = 0xFFE040, 0x80FF90, 0xFF8070
_SPLIT_SECONDS = 4.0
_POINTER_RADIUS = 0.62  # as a fraction of the distance from the center to the edges
_CHEVRON = np.array([(-5, -5, 0, 0), (0, 0, -5, 5)])  # dots; it points along x
_POINTER_GAP = 5  # dots, so that it does not hide what it points at
_SPECK = 2.0  # dots for each meter; a ghost that is drawn smaller gets a mark
_WIDE = 240  # dots


def draw_race(frame: Framebuffer, race: Race, ghost: Attempt | None, title: str) -> None:
    """Draw the clock and the splits, or after the finish the result under `title`."""
    if race.result is not None:
        _draw_result(frame, race, race.result, ghost, title)
        return
    count = f"{len(race.splits)}/{len(race.rings)}"
    is_wide = width_in_dots(frame) >= _WIDE
    anchor(frame, RIGHT, TOP).text(-MARGIN, MARGIN, f"Ring {count}" if is_wide else count, _GOLD)
    labels = [(clock_text(race.seconds)[: None if is_wide else -3], WHITE)]
    if race.splits and race.seconds - race.splits[-1] < _SPLIT_SECONDS:
        if len(race.splits) - 1 in race.missed:
            labels.append((f"Missed +{PENALTY:g}", _BEHIND))
        else:
            labels.append((clock_text(race.splits[-1]), _GOLD))
        if ghost and len(race.splits) in ghost.splits:
            labels.append(_gap(race.splits[-1], ghost.splits[len(race.splits)]))
    anchor(frame, LEFT, TOP).stack(MARGIN, MARGIN, labels)


def _gap(seconds: float, ghost_seconds: float) -> Label:
    gap = round(seconds - ghost_seconds, 2) + 0.0  # never -0.00
    return f"{gap:+.2f}", _BEHIND if gap > 0 else _AHEAD


def _draw_result(
    frame: Framebuffer, race: Race, result: float, ghost: Attempt | None, title: str
) -> None:
    lines = [(f"{clock_text(result)}  {race.score}", WHITE)]
    if ghost and ghost.result:
        gap, color = _gap(result, ghost.result)
        lines += [(f"Ghost {clock_text(ghost.result)}", GHOST_COLOR), (gap, color)]
    lines.append(("R restarts", WHITE))
    banner = anchor(frame, CENTER, 0.18)
    banner.text(0, 0, title, _GOLD, size=2)
    banner.stack(0, 20, lines)
    if width_in_dots(frame) >= 300 and height_in_dots(frame) >= 180:
        splits = [
            (f"{index + 1:2} {clock_text(at)}", _BEHIND if index in race.missed else WHITE)
            for index, at in enumerate(race.splits)
        ]
        anchor(frame, LEFT, TOP).stack(MARGIN, MARGIN, splits, step=9)


def _project(frame: Framebuffer, camera: Camera, point: Vector) -> tuple[float, float, float, bool]:
    """Return a point's x and y from the center, its pixels per meter, and whether it is ahead."""
    right, up, back = camera.orientation.inverse().rotate(point - camera.position)
    scale = focal_length(camera, frame.width) / max(-back, 1e-6)
    return right * scale, -up * scale * frame.pixel_aspect, scale, back < 0


def _draw_chevron(
    frame: Framebuffer, x: float, y: float, angle: float, color: int, size: float = 1.0
) -> None:
    """Draw an arrowhead whose tip is x and y pixels from the center."""
    dot = size * frame.ui_scale
    cos, sin = math.cos(angle) * dot, math.sin(angle) * dot
    tip = frame.width / 2 + x, frame.height / 2 + y
    ends = _CHEVRON.reshape(-1, 2) @ [(cos, sin), (-sin, cos)] + tip
    for ink, dots in (BLACK, 4), (color, 2):
        draw_lines(frame, ends.reshape(-1, 4), ink, round(dots * dot))


def draw_ghost_mark(frame: Framebuffer, camera: Camera, ghost: Vector) -> None:
    """Mark a ghost that is so far ahead that it is only a speck."""
    x, y, scale, is_ahead = _project(frame, camera, ghost)
    is_in_view = is_ahead and abs(x) < frame.width / 2 and abs(y) < frame.height / 2
    if is_in_view and scale < _SPECK * frame.ui_scale:
        _draw_chevron(frame, x, y - _POINTER_GAP * frame.ui_scale, math.pi / 2, GHOST_COLOR, 0.6)


def draw_pointer(frame: Framebuffer, camera: Camera, target: Vector, radius: float) -> None:
    """Point down at a target that is ahead, or towards any other from an ellipse."""
    x, y, scale, is_ahead = _project(frame, camera, target)
    half_width, half_height = frame.width / 2, frame.height / 2
    distance = math.hypot(x / half_width, y / half_height) / _POINTER_RADIUS
    if distance < 1 and is_ahead:
        outside = radius * scale * (1 + ring_thickness(radius * scale)) if radius else 0.0
        y -= outside * frame.pixel_aspect + _POINTER_GAP * frame.ui_scale
        if y < -0.7 * half_height:  # it fills the view
            return
        angle = math.pi / 2
    else:
        x, y = (x / distance, y / distance) if distance else (_POINTER_RADIUS * half_width, 0.0)
        angle = math.atan2(y, x)
    _draw_chevron(frame, x, y, angle, _GOLD)
