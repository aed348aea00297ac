"""What all aircraft share, and the jet's flight model. x is east, y up and z south."""

import math
from abc import ABC, abstractmethod

from retro3d.geometry.camera import Pose
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.smoothing import TICK, smooth_damp
from retro3d.geometry.vector import UP, Vector

MIN_SPEED, MAX_SPEED = 50.0, 250.0  # meters a second
CEILING = 20_000.0  # meters
PITCH_RATE, ROLL_RATE = 45.0, 90.0  # degrees a second
TURN_RATE = 32.0  # degrees a second, with the wings vertical
_THROTTLE_RATE = 0.5
_BRAKING = 16.0  # meters a second squared
_STICK_RESPONSE, _ENGINE_RESPONSE, _SETTLING = 8.0, 0.8, 5.0  # rates for smooth_damp


class Aircraft(ABC):
    name: str  # the value of `--aircraft`
    max_speed: float  # these three are in meters a second
    max_landing_speed: float
    max_sink_rate: float  # at a touchdown
    max_landing_bank: float  # degrees

    def __init__(self, position: Vector, heading: float) -> None:
        self.pose = Pose(position, Quaternion.about(UP, -heading))
        self.throttle = 0.4
        self.speed = self._cruising_speed()
        self._pitching = self._rolling = 0.0

    @property
    def heading(self) -> float:
        """The heading is in degrees clockwise from the world's -z."""
        forward = self.pose.orientation.forward
        return round(math.degrees(math.atan2(forward.x, -forward.z)), 9) % 360

    @property
    def pitch(self) -> float:
        return math.degrees(math.asin(min(max(self.pose.orientation.forward.y, -1), 1)))

    @property
    def climb_rate(self) -> float:
        """The climb rate is in meters a second, and is negative in a descent."""
        return self.speed * self.pose.orientation.forward.y

    def touchdown_problem(self, sink_rate: float) -> str:
        """Return what is wrong with meeting the ground as the aircraft flies now, or nothing."""
        if self.speed > self.max_landing_speed:
            return "Too fast"
        if sink_rate > self.max_sink_rate:
            return "Too steep"
        if abs(self.pose.orientation.bank) > self.max_landing_bank:
            return "Wings not level"
        return ""

    @abstractmethod
    def _cruising_speed(self) -> float:
        """Return the speed that the throttle holds in level flight."""

    def _move_controls(self, pitch: float, roll: float, throttle: float) -> None:
        self.throttle = min(max(self.throttle + throttle * _THROTTLE_RATE * TICK, 0), 1)
        self._pitching = smooth_damp(self._pitching, pitch, _STICK_RESPONSE, TICK)
        self._rolling = smooth_damp(self._rolling, roll, _STICK_RESPONSE, TICK)


class Jet(Aircraft):
    """The jet has an arcade flight model: it goes where its nose points."""

    name = "jet"
    max_speed, max_landing_speed, max_sink_rate, max_landing_bank = MAX_SPEED, 100.0, 9.0, 15.0

    def _cruising_speed(self) -> float:
        return MIN_SPEED + (MAX_SPEED - MIN_SPEED) * self.throttle

    def tick(self, pitch: float, roll: float, throttle: float) -> None:
        self._move_controls(pitch, roll, throttle)
        self.speed = smooth_damp(self.speed, self._cruising_speed(), _ENGINE_RESPONSE, TICK)
        (x, y, z), attitude = self.pose
        pitch, roll = self._pitching * PITCH_RATE * TICK, self._rolling * ROLL_RATE * TICK
        attitude = attitude.turned(pitch, 0, roll)
        # A banked wing pulls the aircraft around the vertical, which leaves its pitch alone.
        attitude = Quaternion.about(UP, attitude.right.y * TURN_RATE * TICK) * attitude
        dx, dy, dz = attitude.forward * (self.speed * TICK)
        self.pose = Pose(Vector(x + dx, min(y + dy, CEILING), z + dz), attitude)

    def roll_out(self, direction: Vector, room: float) -> None:
        """Roll for one tick on the ground: level off, and brake to a stop within `room` meters."""
        braking = max(_BRAKING, self.speed**2 / (2 * max(room - 5, 0.1)))
        self.throttle = 0.0
        self.speed = max(self.speed - braking * TICK, 0.0)
        position, attitude = self.pose
        attitude = attitude.lerp(
            Quaternion.facing(direction), smooth_damp(0.0, 1.0, _SETTLING, TICK)
        )
        self.pose = Pose(position + direction * (self.speed * TICK), attitude)
