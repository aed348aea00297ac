"""Straight flights in continuous time: when one is under a tower, and when two collide."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.jit import helper

CONTACT = 21.0  # pixels between centers
INSTANT = 1e-9  # seconds within which things happen together
_HAIR = INSTANT / 1000  # seconds; a difference this small is rounding
_ROUNDING = 1e-12  # of a squared distance, as a share of it
_STILL = 1e-12  # pixels a second

#: `x` and `y` are the place at take-off. `sheltered` is whether it is under a tower, and holds
#: until `shelter_changes`. `crash` is infinite until a crash is certain.
FLIGHT = np.dtype(
    [
        (name, "f8")
        for name in ("x", "y", "vx", "vy", "takeoff", "arrival", "crash", "shelter_changes")
    ]
    + [("sheltered", "?")],
    align=True,
)
Flight = Any  # one record of FLIGHT


class Airspace(NamedTuple):
    flights: NDArray[np.void]
    towers: NDArray[np.float64]


def plan_flights(aircraft: NDArray[np.float64]) -> NDArray[np.void]:
    """One that can't go anywhere arrives as it takes off, and so is never airborne."""
    x, y, x_to, y_to, speed, delay = aircraft.T
    distance = np.hypot(x_to - x, y_to - y)
    moves = (distance > 0) & (speed > 0)
    duration = np.divide(distance, speed, out=np.zeros_like(speed), where=moves)
    flights = np.zeros(len(aircraft), FLIGHT)
    for name, change in ("vx", x_to - x), ("vy", y_to - y):
        flights[name] = np.divide(change, distance, out=np.zeros_like(speed), where=moves) * speed
    flights["x"], flights["y"], flights["takeoff"], flights["arrival"] = (
        x,
        y,
        delay,
        delay + duration,
    )
    flights["crash"], flights["shelter_changes"] = np.inf, -np.inf
    return flights


@helper
def later(a: float, b: float) -> float:
    return a if a > b else b


@helper
def sooner(a: float, b: float) -> float:
    return a if a < b else b


@helper
def lasts_until(leaves: float, time: float) -> bool:
    """Whether one that leaves the sky then is still there for a collision at `time`.

    Every such test goes through here. Two spellings could round apart, and never agree.
    """
    return leaves + INSTANT >= time


@helper
def position(flight: Flight, time: float) -> tuple[float, float]:
    return flight.x + flight.vx * (time - flight.takeoff), flight.y + flight.vy * (
        time - flight.takeoff
    )


@helper
def _time_within(x: float, y: float, vx: float, vy: float, radius: float) -> tuple[float, float]:
    """From when to when a moving point is within `radius` of the origin; backwards if never."""
    squared_radius, squared_speed = radius * radius, vx * vx + vy * vy
    # What is exactly on the edge must count as inside, whichever way the rounding went.
    slack = _ROUNDING * (squared_radius + 1)
    if squared_speed < _STILL * _STILL:
        return (-np.inf, np.inf) if x * x + y * y <= squared_radius + slack else (np.inf, -np.inf)
    nearest, miss = -(x * vx + y * vy) / squared_speed, x * vy - y * vx
    room = squared_radius - miss * miss / squared_speed
    if room < -slack:
        return np.inf, -np.inf
    # A graze lasts an instant. The square root would blow rounding up into a real stretch of time.
    half = (math.sqrt(room / squared_speed) if room > slack else 0.0) + _HAIR / 10
    return nearest - half, nearest + half


@helper
def shelter(flight: Flight, towers: NDArray[np.float64], time: float) -> tuple[bool, float]:
    """Whether it is under a tower at `time`, and until when that holds. Areas that touch chain."""
    if time < flight.shelter_changes:
        return flight.sheltered, flight.shelter_changes
    since = time - flight.takeoff
    until, next_entry, sheltered, grew = since, np.inf, False, True
    while grew:
        grew = False
        for n in range(len(towers)):
            x, y = flight.x - towers[n, 0], flight.y - towers[n, 1]
            enters, leaves = _time_within(x, y, flight.vx, flight.vy, towers[n, 2])
            if enters > until + INSTANT:
                next_entry = sooner(next_entry, enters)
            elif leaves > until:
                until, sheltered, grew = leaves, True, True
    return sheltered, flight.takeoff + (until if sheltered else next_entry - INSTANT)


@helper
def collision(a: Flight, b: Flight, towers: NDArray[np.float64], now: float) -> float:
    """The first instant from `now` on at which two would collide if left alone, or infinity."""
    both_up = later(a.takeoff, b.takeoff)
    (ax, ay), (bx, by) = position(a, both_up), position(b, both_up)
    meets, parts = _time_within(ax - bx, ay - by, a.vx - b.vx, a.vy - b.vy, CONTACT)
    time, parts = later(both_up + later(meets, 0.0), now), both_up + parts
    if time > parts:
        return np.inf
    a_sheltered, a_until = shelter(a, towers, time)
    b_sheltered, b_until = shelter(b, towers, time)
    if a_sheltered and b_sheltered:
        time = sooner(a_until, b_until)
        parts -= INSTANT  # at the very edge of the area they are still safe
    return time if time <= parts and time < sooner(a.arrival, b.arrival) - _HAIR else np.inf
