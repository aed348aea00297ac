"""The flight's HUD: readouts, a heading tape, the position and warnings."""

import math

import numpy as np

from retro3d.formats.coordinates import format_coordinates
from retro3d.geometry.geography import Origin
from retro3d.geometry.placement import Rect
from retro3d.geometry.vector import Vector
from retro3d.gfx.draw2d.text import LINE_HEIGHT
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.flight.cockpit import AMBER, GREEN, MARKS
from retro3d.scenes.flight.light_aircraft import LightAircraft, ground_problem
from retro3d.scenes.flight.state import FlightState
from retro3d.ui.layout import (
    BOTTOM,
    BOTTOM_LINE,
    CENTER,
    LEFT,
    MARGIN,
    MIDDLE,
    RIGHT,
    TOP,
    Label,
    anchor,
    anchor_at,
    shade,
    to_pixels,
    width_in_dots,
)

_RED = 0xFF5040
_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_TAPE_SPAN = 40  # degrees to each side
_READOUT_TOP = -22  # dots from the bottom edge
_LOW = 60  # meters; a clearance under this shows in amber
_WARNING_SECONDS = 3.0  # before an impact
_DIVE = 5 / 3  # times the sink rate that a landing may have
_LANDING_THROTTLE = 0.3
_HEADER = 24  # dots; the compass and the position are above this
_CREDIT_SECONDS = 4.0
_FIX_SQUARE = 50.0  # meters
_FLASH_SECONDS = 0.35
_RETICLE = np.array([(-10, 0, -4, 0), (-4, 0, 0, 3), (0, 3, 4, 0), (4, 0, 10, 0)])


class Fix:
    """A Fix is where on the Earth the aircraft is. It is worked out again only after a move."""

    def __init__(self, origin: Origin | None) -> None:
        self._origin, self._square = origin, (math.inf, math.inf)
        self.text = ""  # the latitude over the longitude
        self.north = 0.0  # the world's heading that is true north

    def follow(self, position: Vector) -> None:
        x, _, z = position
        if self._origin and (square := (x // _FIX_SQUARE, z // _FIX_SQUARE)) != self._square:
            self._square, self.north = square, self._origin.north_at(x, z)
            self.text = format_coordinates(*self._origin.coordinates(x, z)).replace(" ", "\n")


def free_room(frame: Framebuffer, notice: Label | None, bottom: int) -> Rect:
    """Return the part of the frame that is below the compass and any notice, down to a row."""
    top = to_pixels(frame, _HEADER + (LINE_HEIGHT if notice else 0))
    return Rect(0, top, frame.width, bottom - top)


def notice_for(flight: FlightState, clearance: float) -> Label | None:
    """Return the line that goes under the compass, if the pilot should be told something."""
    aircraft, (x, _, z) = flight.aircraft, flight.position
    if not flight.race:  # A race has advice of its own there.
        if flight.landed:
            return "S brakes, W takes off", AMBER
        is_landing = clearance < _LOW and aircraft.throttle < _LANDING_THROTTLE
        if is_landing and isinstance(aircraft, LightAircraft):
            problem = ground_problem(flight.ground, x, z)
            return (problem, AMBER) if problem else ("Level ground", GREEN)
        if not (flight.look.is_ahead or flight.shows_map):
            return "C looks ahead", AMBER
    credit = flight.land.stream.credit
    is_due = flight.seconds < _CREDIT_SECONDS or (flight.shows_map and not flight.is_on_approach)
    return (credit, MARKS) if credit and is_due else None


def draw_hud(
    frame: Framebuffer, flight: FlightState, fix: Fix, clearance: float, notice: Label | None
) -> None:
    if flight.crashed:
        _draw_crash(frame, flight.seconds - flight.seconds_flown, flight.landing_problem)
        return
    aircraft = flight.aircraft
    if flight.shows_cockpit:
        anchor(frame, CENTER, MIDDLE).lines(_RETICLE, GREEN)
    _draw_readouts(frame, flight, clearance, flight.shows_cockpit or flight.shows_map)
    _draw_heading(frame, (aircraft.heading - fix.north) % 360)
    if fix.text:  # In a race it goes under the count of rings.
        anchor(frame, RIGHT, TOP).text(-MARGIN, 14 if flight.race else 3, fix.text, GREEN)
    sinking = -aircraft.climb_rate
    if sinking > _DIVE * aircraft.max_sink_rate and clearance < _WARNING_SECONDS * sinking:
        anchor(frame, CENTER, 0.3).text(0, 0, "PULL UP", _RED)
    elif notice:
        anchor(frame, CENTER, TOP).text(0, _HEADER, *notice)


def _draw_readouts(frame: Framebuffer, flight: FlightState, clearance: float, in_row: bool) -> None:
    aircraft, is_wide = flight.aircraft, width_in_dots(frame) >= 240
    speed_unit, height_unit = (" km/h", " m") if is_wide else ("", "")
    is_low = clearance < _LOW and not flight.landed
    speed = f"SPD {3.6 * aircraft.speed:.0f}{speed_unit}"
    altitude = f"ALT {aircraft.pose.position.y:.0f}{height_unit}", GREEN
    above = f"AGL {max(clearance, 0):.0f}{height_unit}", AMBER if is_low else GREEN
    left, right = anchor(frame, LEFT, BOTTOM), anchor(frame, RIGHT, BOTTOM)
    if in_row:
        left.text(MARGIN, BOTTOM_LINE + 1, speed, GREEN)
        anchor(frame, CENTER, BOTTOM).text(0, BOTTOM_LINE + 1, *above)
        right.text(-MARGIN, BOTTOM_LINE + 1, *altitude)
    else:
        left.text(MARGIN, _READOUT_TOP, speed, GREEN)
        right.stack(-MARGIN, _READOUT_TOP, [altitude, above])


def _draw_heading(frame: Framebuffer, heading: float) -> None:
    """Draw a tape with a mark every 15 degrees. Every third is a point of the compass."""
    top, dot = anchor(frame, CENTER, TOP), frame.ui_scale
    pixels_per_degree = min(frame.width / 5, to_pixels(frame, 70)) / _TAPE_SPAN
    first, last = math.ceil((heading - _TAPE_SPAN) / 15), int((heading + _TAPE_SPAN) // 15)
    for mark in range(first, last + 1):
        x = round(top.x + (15 * mark - heading) * pixels_per_degree)
        if mark % 3:
            frame.pixels[5 * dot : 8 * dot, max(x, 0) : x + dot] = GREEN
        else:
            anchor_at(frame, x, 0, "center").text(0, 3, _COMPASS[mark // 3 % 8], GREEN)
    top.text(0, 13, f"{round(heading) % 360:03}°")


def _draw_crash(frame: Framebuffer, seconds: float, problem: str) -> None:
    if seconds < _FLASH_SECONDS:
        shade(frame, 0xFFF0C0, 0.8 * (1 - max(seconds, 0) / _FLASH_SECONDS))
    banner = anchor(frame, CENTER, BOTTOM)
    banner.text(0, -48, problem, _RED)
    banner.text(0, -36, "CRASHED", AMBER, size=2)
    banner.text(0, -15, "R restarts")
