"""Position the station, the rival and the course's rings. None reacts to the player."""

import math
from random import Random

from retro3d.geometry.camera import Pose
from retro3d.geometry.quaternion import Quaternion, look_rotation, rotation_about
from retro3d.geometry.vector import FORWARD, ORIGIN, UP, Vector
from retro3d.scenes.course.race import Ring, rings_along

STATION = Vector(26.0, 8.0, -95.0)
_STATION_TILT = Quaternion.about(UP, -50)
_STATION_SPIN = 6.0  # degrees a second
_CIRCUIT_RATE = 0.8  # radians a second
_RINGS, _RING_RADIUS = 14, 3.2
_LAP_RADIUS, _WEAVE, _CLIMB = 85.0, 10.0, 22.0
_FIRST_LEG, _FIRST_ANGLE, _LAP = 36.0, math.radians(152), math.radians(320)


def station_pose(seconds: float) -> Pose:
    return Pose(STATION, _STATION_TILT * rotation_about(FORWARD, _STATION_SPIN * seconds))


def _circuit(seconds: float) -> Vector:
    angle = _CIRCUIT_RATE * seconds + 0.6
    x, z = -3 - 11 * math.sin(angle), -32 + 19 * math.cos(angle)
    return Vector(x, 2 + 2.5 * math.sin(2 * angle), z)


def rival_pose(seconds: float) -> Pose:
    """Return the rival's pose on its circuit, banked into each turn."""
    before, now, after = (_circuit(seconds + offset) for offset in (-0.1, 0, 0.1))
    acceleration = (before + after - now * 2) * 100
    return Pose(now, look_rotation(after - before, UP * 9 + acceleration))


def lay_rings(seed: int) -> tuple[Ring, ...]:
    """Return the course, which is one lap that winds around the station."""
    rng = Random(seed)
    phase, waves = rng.uniform(0, math.tau), rng.uniform(1.5, 3)
    path = [ORIGIN, FORWARD * _FIRST_LEG]
    for index in range(_RINGS):
        t = index / (_RINGS - 1)
        angle = _FIRST_ANGLE + _LAP * t
        ease_in = min((index + 1) / 3, 1)  # The first rings stray less from the straight start.
        radius = _LAP_RADIUS * (0.4 + 0.6 * ease_in) + ease_in * rng.uniform(-_WEAVE, _WEAVE)
        height = ease_in * _CLIMB * (0.3 + 0.7 * math.sin(phase + waves * math.tau * t))
        path.append(STATION + Vector(radius * math.cos(angle), height, radius * math.sin(angle)))
    return rings_along(path, _RING_RADIUS)
