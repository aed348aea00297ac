"""The map that M opens: relief around the aircraft, with names, the course and a scale."""

import math

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.placement import Rect
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.draw2d.shapes import draw_lines, path_segments
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.flight.airstrip import LENGTH
from retro3d.scenes.flight.cockpit import AMBER
from retro3d.scenes.flight.labels import MapLabel, is_free, labels_near
from retro3d.scenes.flight.relief import Relief
from retro3d.scenes.flight.state import FlightState
from retro3d.scenes.land.fields import Land
from retro3d.ui.layout import BOTTOM, LEFT, MARGIN, RIGHT, anchor, anchor_at, width_in_dots

_CLOSEST_SPAN = 5400.0  # meters from top to bottom, roughly
_MAX_TEXELS = 400  # from top to bottom
_SHEETS_PER_FRAME = 2
_CANDIDATES, _DOTS_PER_NAME = 80, 16
_STALK, _GAP = 2, 3  # dots
_ARROW = np.array([(0, -6), (4, 5), (0, 2), (-4, 5), (0, -6)]) @ (1, 1j)  # dots, as x + y * 1j
_SCALE_LENGTHS = [digit * 10**power for power in range(1, 7) for digit in (1, 2, 5)]  # meters
_FOOTER_TOP = -24  # dots from the bottom edge


class ReliefMap:
    def __init__(self, land: Land) -> None:
        self._land, self._relief = land, Relief(land)
        self._labels: list[MapLabel] = []
        self._labeled: tuple[float, ...] = ()  # the zoom and the square that they were chosen for

    def _power(self, frame: Framebuffer, flight: FlightState) -> int:
        """Return how many times a cell is doubled to make a pixel's width. It may be negative."""
        pixel = _CLOSEST_SPAN / frame.height * frame.pixel_aspect
        return round(math.log2(pixel / self._land.cell)) + round(flight.map_zoom)

    def draw(self, frame: Framebuffer, flight: FlightState, is_live: bool) -> None:
        """Draw the relief. In a live picture it fills in over several frames."""
        power, (x, _, z) = self._power(frame, flight), flight.position
        # A texel is at least a cell, and in a large frame it is several pixels.
        thinning = math.ceil(
            math.log2(max(frame.height, frame.width / 2, _MAX_TEXELS) / _MAX_TEXELS)
        )
        level = max(power + thinning, 0)
        pixel, texel = self._land.cell * 2.0**power, self._land.cell * 2**level
        columns = _texels(x, frame.width, pixel, texel)
        rows = _texels(z, frame.height, pixel / frame.pixel_aspect, texel)
        budget = _SHEETS_PER_FRAME if is_live else None
        frame.pixels[:] = self._relief.window(level, columns, rows, budget)

    def draw_marks(self, frame: Framebuffer, flight: FlightState, room: Rect, north: float) -> None:
        """Draw what goes over the relief. Names keep within `room`."""
        pixel, center = self._land.cell * 2.0 ** self._power(frame, flight), flight.position

        def to_pixel(point: Vector) -> tuple[float, float]:
            tall = pixel / frame.pixel_aspect
            x, y = point.x // pixel - center.x // pixel, point.z // tall - center.z // tall
            return x + frame.width // 2, y + frame.height // 2

        if route := flight.route:
            ahead = route.path[len(flight.race.splits) if flight.race else 0 :]
            _stroke(frame, [to_pixel(point) for point in ahead], AMBER)
            _stroke(frame, [to_pixel(route.airstrip.point(at)) for at in (0, LENGTH)], WHITE)
        middle, dot = anchor_at(frame, *to_pixel(center), "center"), frame.ui_scale
        taken: list[Rect] = []
        for label in self._labels_around(center, pixel * frame.width) * flight.shows_names:
            x, y = to_pixel(label.point)
            box = label.box(frame, x, y, _STALK)
            is_crowded = len(taken) >= width_in_dots(frame) // _DOTS_PER_NAME
            if not is_crowded and is_free(box, room, taken, _GAP * dot):
                label.draw(frame, x, y, _STALK)
                taken.append(box)
        _draw_arrow(frame, middle.x, middle.y, flight.aircraft.heading, 0xFF3828)
        _draw_scale(frame, pixel)
        corner = anchor(frame, RIGHT, BOTTOM).moved(-MARGIN - 5, _FOOTER_TOP + 3)
        _draw_arrow(frame, corner.x, corner.y, north, WHITE)
        corner.text(-8, -3, "+/- zoom  N" if width_in_dots(frame) >= 240 else "N")

    def _labels_around(self, center: Vector, width: float) -> list[MapLabel]:
        square = width / 8
        if (key := (width, center.x // square, center.z // square)) != self._labeled:
            self._labeled = key
            labels = labels_near(self._land, center, 0.7 * width, _CANDIDATES, near=width / 2)
            # An order that does not depend on the aircraft keeps the names steady as it moves.
            self._labels = sorted(labels, key=lambda label: (-label.feature.fame, label.feature))
        return self._labels


def _texels(center: float, count: int, pixel: float, texel: float) -> NDArray[np.intp]:
    """Return the texel under each pixel of a line. Moving by whole pixels avoids shimmer."""
    meters = (np.arange(count) - count // 2 + center // pixel) * pixel
    return np.floor(meters / texel + 0.5).astype(np.intp)


def _stroke(frame: Framebuffer, points: list[tuple[float, float]], color: int) -> None:
    """Draw a path with a dark edge."""
    for ink, dots in (BLACK, 3), (color, 1):
        draw_lines(frame, path_segments(points), ink, dots * frame.ui_scale)


def _draw_arrow(frame: Framebuffer, x: float, y: float, heading: float, color: int) -> None:
    points = _ARROW * np.exp(1j * math.radians(heading)) * frame.ui_scale
    _stroke(frame, [(x + p.real, y + p.imag * frame.pixel_aspect) for p in points], color)


def _draw_scale(frame: Framebuffer, meters_per_pixel: float) -> None:
    fitting = [length for length in _SCALE_LENGTHS if length < meters_per_pixel * frame.width / 4]
    length = max(fitting, default=1)
    left = anchor(frame, LEFT, BOTTOM).moved(MARGIN + 1, _FOOTER_TOP)
    (x, top), (_, bottom) = left.pixel(0, 3), left.pixel(0, 6)
    right = x + length / meters_per_pixel
    _stroke(frame, [(x, top), (x, bottom), (right, bottom), (right, top)], WHITE)
    text = f"{length // 1000} km" if length >= 1000 else f"{length} m"
    anchor_at(frame, right, left.y).text(5, 0, text)
