"""The dials and their needles: five on the cockpit's panel, or two in the chase view's corners."""

import math

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.placement import Rect
from retro3d.gfx.color import WHITE, gradient
from retro3d.gfx.draw2d.shapes import draw_lines
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.flight import cockpit
from retro3d.scenes.flight.aircraft import Aircraft
from retro3d.scenes.flight.appearance import Appearance
from retro3d.scenes.flight.cockpit import AMBER, CLEAR, GREEN, HEIGHT, Dial, Overlay
from retro3d.scenes.flight.moving_map import MovingMap
from retro3d.scenes.land.fields import Land
from retro3d.ui.layout import BOTTOM, LEFT, MARGIN, anchor, width_in_dots

MIN_FRAME_SIZE = 48  # pixels; a smaller frame has no dials
_SKY, _EARTH, _MARKER = 0x4890E8, 0x885020, 0xFF3828
_DEGREES_PER_RADIUS, _BANDS_PER_RADIUS = 60, 80
_BALL_EXTENT = 3  # radii above and below the horizon, which is as far as any pitch can show


def _open_glass(painted: Framebuffer, dial: Dial) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Clear a dial's face, except its wings. Return the pixels' indices and (2, n) coordinates."""
    xs, ys = dial.coordinates()
    is_glass = (np.hypot(xs, ys) < dial.glass) & (painted.pixels[dial.box] != AMBER)
    painted.pixels[dial.box][is_glass] = CLEAR
    rows, columns = np.nonzero(is_glass)
    pixels = (rows + dial.box[0].start) * painted.width + columns + dial.box[1].start
    return pixels, np.array([xs[columns], ys[rows, 0]])


class _Horizon:
    """The artificial horizon is a ball of sky and earth that stays level behind a pair of wings."""

    def __init__(self, painted: Framebuffer, dial: Dial) -> None:
        cockpit.paint_wings(painted, dial)
        self._pixels, coordinates = _open_glass(painted, dial)
        self._coordinates = np.insert(coordinates, 2, 1, axis=0) * np.float32(_BANDS_PER_RADIUS)
        line = 0.5 * (dial.radius // 24 + 1) / dial.radius
        stops = {-1.6: 0x2058B0, -0.6: _SKY, -line - 0.01: _SKY, -line: WHITE, line: WHITE}
        stops |= {line + 0.01: _EARTH, 0.6: _EARTH, 1.6: 0x503018}
        bands = np.linspace(-_BALL_EXTENT, _BALL_EXTENT, 2 * _BALL_EXTENT * _BANDS_PER_RADIUS)
        self._colors = gradient(bands, stops)

    def draw(self, frame: Framebuffer, aircraft: Aircraft) -> None:
        bank = math.radians(aircraft.pose.orientation.bank)
        tilt = math.sin(bank), math.cos(bank), _BALL_EXTENT - aircraft.pitch / _DEGREES_PER_RADIUS
        bands = np.array(tilt, np.float32).dot(self._coordinates).astype(np.intp)
        frame.pixels.ravel()[self._pixels] = self._colors.take(bands, mode="clip")


class Instruments:
    def __init__(
        self, frame: Framebuffer, land: Land, appearance: Appearance, in_cockpit: bool, light: float
    ) -> None:
        """Paint the fixed parts for frames of this size. `light` is their brightness, up to 1."""
        painted = Framebuffer(frame.width, frame.height, frame.pixel_aspect)
        painted.pixels.fill(CLEAR)
        self._gauges: list[Dial] = []
        if in_cockpit:
            speed, climb, ball, self._map_dial, height = dials = _panel_dials(frame)
            self._gauges, solid_from = [speed, climb, height], speed.y - speed.radius
            cockpit.paint_shell(painted, solid_from - frame.ui_scale, *appearance.canopy)
        else:
            ball, self._map_dial = dials = _corner_dials(frame)
            solid_from = frame.height
        for dial in dials:
            cockpit.paint_bezel(painted, dial)
        if light < 1:
            cockpit.dim(painted.pixels, light)
        self._scales = appearance.speed_scale, appearance.climb_scale, HEIGHT
        for dial, scale in zip(self._gauges, self._scales, strict=False):
            cockpit.paint_scale(painted, dial, scale)
        #: The instruments cover the rows from `top` down, and these boxes.
        self.top = solid_from - frame.height // 14 if in_cockpit else ball.y + ball.radius
        self.boxes = [Rect(x - w, y - h, 2 * w, 2 * h) for x, y, w, h in dials]
        self._throttle = _paint_throttle(painted, in_cockpit)
        self._horizon = _Horizon(painted, ball)
        self._map_pixels, coordinates = _open_glass(painted, self._map_dial)
        self._map = MovingMap(land, coordinates, 2 * self._map_dial.radius)
        self._overlay = Overlay(painted.pixels, solid_from)

    def draw(self, frame: Framebuffer, aircraft: Aircraft) -> None:
        self._overlay.draw(frame)
        self._horizon.draw(frame, aircraft)
        frame.pixels.ravel()[self._map_pixels] = self._map.around(aircraft.pose.position)
        x, y, width, rows = self._throttle
        frame.pixels[y : y + rows, x : x + round(width * aircraft.throttle)] = GREEN
        lines, colors = _arrow(self._map_dial, aircraft.heading), [_MARKER] * 4
        if self._gauges:
            lines, colors = lines + self._needles(aircraft), [*colors, AMBER, AMBER, WHITE, AMBER]
        draw_lines(frame, lines, colors, self._map_dial.radius // 24 + 1)

    def _needles(self, aircraft: Aircraft) -> list[tuple[float, ...]]:
        (speed, climb, height), position = self._gauges, aircraft.pose.position
        speed_scale, climb_scale, _ = self._scales
        return [
            speed.spoke(speed_scale.degrees(3.6 * aircraft.speed), -0.15, 0.74),
            climb.spoke(climb_scale.degrees(aircraft.climb_rate), -0.15, 0.74),
            height.spoke(HEIGHT.degrees(position.y / 10 % 1000), 0, 0.42),
            height.spoke(HEIGHT.degrees(position.y % 1000), -0.15, 0.74),
        ]


def _arrow(dial: Dial, heading: float) -> list[tuple[float, ...]]:
    size = max(0.2, 3 / dial.radius)
    nose, tail = dial.point(heading, size), dial.point(heading, -0.2 * size)
    left, right = dial.point(heading - 140, size), dial.point(heading + 140, size)
    return [nose + left, nose + right, tail + left, tail + right]


def _paint_throttle(painted: Framebuffer, in_cockpit: bool) -> Rect:
    if in_cockpit:  # between two readouts, if there is room
        bottom, width = anchor(painted, 0.315, BOTTOM), 30 if width_in_dots(painted) >= 300 else 0
    else:
        bottom, width = anchor(painted, LEFT, BOTTOM).moved(MARGIN, -1), 40
    if width:
        bottom.bar(0, -10, width, 6, 0, GREEN)
    return bottom.rect(0, -10, width, 6)


def _dial(frame: Framebuffer, x: float, bottom: int, radius: int) -> Dial:
    half_width = min(max(round(radius / frame.pixel_aspect), 2), frame.width // 10)
    x = min(max(x, half_width), frame.width - half_width)
    return Dial(round(x), bottom - radius, half_width, radius)


def _panel_dials(frame: Framebuffer) -> tuple[Dial, ...]:
    """Lay out five dials in a row, above the readouts."""
    radius = max(int(min(frame.height / 10.5, frame.width * frame.pixel_aspect / 10.6)), 3)
    radius = min(radius, frame.height // 10)
    bottom = frame.height - 14 * frame.ui_scale
    step = min(frame.width / 5, 3.3 * radius / frame.pixel_aspect)
    return tuple(_dial(frame, frame.width / 2 + n * step, bottom, radius) for n in range(-2, 3))


def _corner_dials(frame: Framebuffer) -> tuple[Dial, ...]:
    radius = max(min(frame.height // 11, frame.width // 12), 3)
    inset = MARGIN * frame.ui_scale + radius / frame.pixel_aspect
    bottom = frame.height - 26 * frame.ui_scale
    return tuple(_dial(frame, x, bottom, radius) for x in (inset, frame.width - inset))
