"""Draw the followed bird's readout and charts, the arrows' legend and the winner."""

import math

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.draw2d.shapes import draw_figure, path_segments
from retro3d.gfx.draw2d.text import LINE_HEIGHT, text_width
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.boids.flock import AIRBORNE, FLAPS, Flock, X, Y
from retro3d.scenes.boids.history import Series
from retro3d.scenes.boids.view import ARROW_COLORS, GOLD
from retro3d.ui.layout import (
    LEFT,
    MARGIN,
    RIGHT,
    TOP,
    Anchor,
    anchor,
    height_in_dots,
    width_in_dots,
)

HEIGHT_COLOR, SPEED_COLOR, _RANGE_COLOR = 0x78E890, 0x88C8FF, 0xB0B8C8
_CHART_WIDTH, _CHART_HEIGHT, _CURVE_HEIGHT = 136, 27, 12  # in dots
_MIN_WIDTH, _MIN_HEIGHT = 256, 180  # A frame of fewer dots has no room for charts.
_LEGEND_WIDTH, _RULER_WIDTH = 54, 42
_CURVE_POINTS = 256


def draw_readout(
    frame: Framebuffer, flock: Flock, followed: int, series: Series, warp: str, with_charts: bool
) -> None:
    bird = flock.state[:, followed].tolist()
    temperature, pressure, density = flock.constants.air(bird[Y])
    rank = 1 + np.count_nonzero(flock.state[X] > bird[X])
    corner = anchor(frame, LEFT, TOP).moved(MARGIN, MARGIN)
    corner.text(0, 0, f"Bird {followed + 1}, started at {series.speed[0]:.1f} m/s", GOLD)
    lines = [
        f"{bird[X]:.0f} m, place {rank} of {len(flock.start_speeds)}",
        f"{series.time[-1]:.0f} s, {bird[FLAPS]:.0f} flaps  {warp}",
    ]
    corner.text(0, LINE_HEIGHT, "\n".join(lines))
    charts = (
        (f"Height {series.height[-1]:.1f} m", series.height, HEIGHT_COLOR),
        (f"Speed {series.speed[-1]:.1f} m/s", series.speed, SPEED_COLOR),
        (f"Energy {series.energy[-1]:.0f} J", series.energy, GOLD),
    )
    with_charts &= width_in_dots(frame) >= _MIN_WIDTH and height_in_dots(frame) >= _MIN_HEIGHT
    below = _small_print(corner.moved(0, 3 * LINE_HEIGHT))
    for label, values, color in charts:
        if with_charts:
            _draw_chart(below.moved(0, 1), label, series.time, values, color)
            below = below.moved(0, _CHART_HEIGHT + 1)
        else:
            below.text(0, 0, label)
            below = below.moved(0, LINE_HEIGHT)
    below.text(0, 3, f"T {temperature:.1f} K\nP {pressure:.0f} Pa\nρ {density:.3f} kg/m³")
    if with_charts and bird[AIRBORNE]:
        _draw_legend(frame)
    if flock.has_landed:
        _draw_winner(frame, flock)


def _small_print(corner: Anchor) -> Anchor:
    """Halve an anchor's dots if the frame allows it, so that the details leave the birds room."""
    return Anchor(corner.frame, corner.x, corner.y, math.ceil(corner.scale / 2), corner.align)


def _draw_legend(frame: Framebuffer) -> None:
    right = _small_print(anchor(frame, RIGHT, TOP).moved(-_RULER_WIDTH, MARGIN))
    corner = right.moved(-_LEGEND_WIDTH, 0, "left")
    corner.plate(0, 0, _LEGEND_WIDTH, len(ARROW_COLORS) * LINE_HEIGHT + 3, WHITE, 0.8)
    for row, (name, color) in enumerate(ARROW_COLORS.items()):
        corner.text(3, 2 + row * LINE_HEIGHT, f"→ {name}", color, outline=None)


def _draw_winner(frame: Framebuffer, flock: Flock) -> None:
    winner = flock.leader
    lines = [
        (f"Winner: bird {winner + 1}", GOLD),
        (f"{flock.state[X, winner]:.0f} m, from {flock.start_speeds[winner]:.1f} m/s", GOLD),
        ("L: follow it", WHITE),
        ("R: fly again", WHITE),
    ]
    anchor(frame, 0.7, 0.55).stack(0, 0, lines)


def _draw_chart(
    corner: Anchor, label: str, times: NDArray[np.float64], values: NDArray[np.float64], color: int
) -> None:
    """Chart the whole flight so far, scaled to fit between its minimum and its maximum."""
    low, high = values.item(values.argmin()), values.item(values.argmax())
    corner.plate(0, 0, _CHART_WIDTH, _CHART_HEIGHT, BLACK, 0.85)
    corner.text(3, 2, label, color, outline=None)
    extent = f"{low:.0f}-{high:.0f}"
    if round(low) < round(high) and text_width(label) + text_width(extent) <= _CHART_WIDTH - 10:
        corner.moved(_CHART_WIDTH - 3, 2, "right").text(0, 0, extent, _RANGE_COLOR, outline=None)
    shown = slice(None, None, -math.ceil(len(times) / _CURVE_POINTS))  # It counts back from now.
    segments = path_segments(np.array([times[shown], values[shown] - low]).T)
    dot = corner.scale
    zoom_x = dot * (_CHART_WIDTH - 6) / (times[-1] or 1)
    # The range is at least 1, or rounding errors in a steady value would fill the chart.
    zoom_y = -dot * _CURVE_HEIGHT / max(high - low, 1)
    origin = corner.pixel(3, _CHART_HEIGHT - 3)
    draw_figure(corner.frame, segments, color, dot, origin, (zoom_x, zoom_y))
