"""Swept tests, which find when a point that moves in a straight line is inside a shape.

Each returns the times of entering and leaving. If the point misses, the first is the later one.
"""

import math

import numpy as np

from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record, Records, record_type

Interval = tuple[float, float]  # a start and an end, in seconds
INSTANT = 1e-9  # Events that are within this many seconds of each other happen together.
TIME_EPSILON = INSTANT / 1000  # A difference of this many seconds is only rounding.
_RELATIVE_ERROR = 1e-12  # of a squared distance
_MIN_SPEED = 1e-12  # pixels a second
_MIN_OVERLAP = 1e-9  # Squares that overlap by fewer pixels only touch.

#: A track is one aircraft's flight, in a straight line at a constant speed.
TRACK = record_type(
    x=float,  # the position at take-off
    y=float,
    vx=float,
    vy=float,
    takeoff=float,
    arrival=float,
    crash=float,  # This time is infinite until a crash is certain.
    shelter_changes=float,  # `sheltered` holds until this time.
    sheltered=bool,  # whether it is in a tower's area
)


def plan_tracks(aircraft: Records) -> Records:
    """Return a track for each aircraft. One that can't move arrives as it takes off."""
    dx, dy = aircraft["x_to"] - aircraft["x_from"], aircraft["y_to"] - aircraft["y_from"]
    distance, speed = np.hypot(dx, dy), aircraft["speed"]
    moves = (distance > 0) & (speed > 0)
    duration = np.divide(distance, speed, out=np.zeros_like(speed), where=moves)
    tracks = np.zeros(len(aircraft), TRACK)
    for name, change in ("vx", dx), ("vy", dy):
        tracks[name] = np.divide(change, distance, out=np.zeros_like(speed), where=moves) * speed
    tracks["x"], tracks["y"] = aircraft["x_from"], aircraft["y_from"]
    tracks["takeoff"], tracks["arrival"] = aircraft["delay"], aircraft["delay"] + duration
    tracks["crash"], tracks["shelter_changes"] = np.inf, -np.inf
    return tracks


@helper
def position(track: Record, time: float) -> tuple[float, float]:
    flown = time - track.takeoff
    return track.x + track.vx * flown, track.y + track.vy * flown


@helper
def time_in_circle(x: float, y: float, vx: float, vy: float, radius: float) -> Interval:
    """Return when a moving point is within `radius` of the origin: a ray-circle intersection."""
    squared_radius, squared_speed = radius * radius, vx * vx + vy * vy
    # A point exactly on the edge must count as inside, however it was rounded.
    slack = _RELATIVE_ERROR * (squared_radius + 1)
    if squared_speed < _MIN_SPEED * _MIN_SPEED:
        return (-np.inf, np.inf) if x * x + y * y <= squared_radius + slack else (np.inf, -np.inf)
    # The path cuts a chord from the circle, and is closest to the center at the chord's middle.
    middle_time = -(x * vx + y * vy) / squared_speed
    cross = x * vy - y * vx
    squared_half_chord = squared_radius - cross * cross / squared_speed
    if squared_half_chord < -slack:
        return np.inf, -np.inf
    # A graze lasts only an instant, since the square root would magnify its rounding error.
    half = math.sqrt(squared_half_chord / squared_speed) if squared_half_chord > slack else 0.0
    half += TIME_EPSILON / 10
    return middle_time - half, middle_time + half


@helper
def time_in_square(x: float, y: float, vx: float, vy: float, half_side: float) -> Interval:
    """Return when a moving point is strictly inside a square at the origin: the slab method."""
    x_enters, x_leaves = time_in_slab(x, vx, half_side)
    y_enters, y_leaves = time_in_slab(y, vy, half_side)
    return max(x_enters, y_enters), min(x_leaves, y_leaves)


@helper
def time_in_slab(offset: float, velocity: float, half_width: float) -> Interval:
    """Return when a point that moves along one axis is less than `half_width` from zero."""
    speed = abs(velocity)
    if speed < _MIN_SPEED:
        return (-np.inf, np.inf) if abs(offset) < half_width - _MIN_OVERLAP else (np.inf, -np.inf)
    to_middle = -offset if velocity > 0 else offset
    return (to_middle - half_width) / speed, (to_middle + half_width - _MIN_OVERLAP) / speed
