"""The flight's HUD: readouts, a heading tape and warnings. instruments.py draws the dials."""

import math

import numpy as np

from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.flight.aircraft import MIN_SPEED, Aircraft
from retro3d.scenes.flight.cockpit import AMBER, GREEN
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
_WARNING_SECONDS, _MIN_DIVE = 3.0, 15.0  # time to impact, and sink rate in meters a second
_FLASH_SECONDS = 0.35
_RETICLE = np.array([(-10, 0, -4, 0), (-4, 0, 0, 3), (0, 3, 4, 0), (4, 0, 10, 0)])


def draw_hud(frame: Framebuffer, flight: FlightState) -> None:
    if flight.crashed:
        _draw_crash(frame, flight.seconds - flight.seconds_flown)
        return
    aircraft, clearance = flight.aircraft, flight.ground.clearance(flight.position)
    if flight.in_cockpit:
        anchor(frame, CENTER, MIDDLE).lines(_RETICLE, GREEN)
    _draw_readouts(frame, aircraft, clearance, flight.in_cockpit)
    _draw_heading(frame, aircraft.heading)
    sinking = -aircraft.speed * aircraft.pose.orientation.forward.y
    if sinking > _MIN_DIVE and clearance < _WARNING_SECONDS * sinking:
        anchor(frame, CENTER, 0.3).text(0, 0, "PULL UP", _RED)


def _draw_readouts(frame: Framebuffer, aircraft: Aircraft, clearance: float, in_row: bool) -> None:
    is_wide = width_in_dots(frame) >= 240
    speed_unit, height_unit = (" km/h", " m") if is_wide else ("", "")
    is_low = clearance < _LOW and aircraft.speed >= MIN_SPEED  # slower means landed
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


def _draw_crash(frame: Framebuffer, seconds: float) -> None:
    if seconds < _FLASH_SECONDS:
        shade(frame, 0xFFF0C0, 0.8 * (1 - max(seconds, 0) / _FLASH_SECONDS))
    banner = anchor(frame, CENTER, BOTTOM)
    banner.text(0, -36, "CRASHED", AMBER, size=2)
    banner.text(0, -15, "R restarts")
