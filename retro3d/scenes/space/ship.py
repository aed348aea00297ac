"""Simulate the arcade ship and its chase camera, with exponential smoothing for inertia."""

import math
from typing import NamedTuple

from retro3d.controls import Controls
from retro3d.geometry.camera import Pose
from retro3d.geometry.quaternion import look_rotation, rotation_about
from retro3d.geometry.smoothing import smooth_damp
from retro3d.geometry.vector import FORWARD, ORIGIN, Vector

_REVERSE_THRUST, _SIDE_THRUST = 1 / 3, 1 / 2  # as fractions of the forward thrust
_STEEP = 0.8  # Beyond this sine of its pitch, the ship does not roll itself level.
_LEAN_RESPONSE = 10.0
_CAMERA_OFFSET, _CAMERA_AIM = Vector(0.0, 1.0, 3.0), Vector(0.0, 0.0, -25.0)


class Handling(NamedTuple):
    """These numbers tune the ship. entry.py describes each, and has its default."""

    speed: float
    turn_rate: float
    level_rate: float
    lean: float
    input_response: float
    velocity_response: float
    camera_response: float


class Ship:
    def __init__(self, handling: Handling) -> None:
        self.handling = handling
        self.pose, self.velocity = Pose(), ORIGIN
        self.lean = 0.0  # degrees of roll, which only the drawn model has
        self._moving = ORIGIN  # the smoothed input along the ship's own axes
        self._turning = ORIGIN  # the smoothed pitch, yaw and roll input

    @property
    def model_pose(self) -> Pose:
        position, orientation = self.pose
        return Pose(position, orientation * rotation_about(FORWARD, self.lean))

    @property
    def throttle(self) -> float:
        """Return how hard the engine is pushing, from 0 to 1."""
        return min(self._local_thrust.length(), 1.0)

    @property
    def _local_thrust(self) -> Vector:
        strafe, rise, forward = self._moving
        forward *= 1 if forward > 0 else _REVERSE_THRUST
        return Vector(strafe * _SIDE_THRUST, rise * _SIDE_THRUST, -forward)

    def tick(self, controls: Controls, dt: float) -> None:
        handling = self.handling
        moving = Vector(controls.strafe, controls.rise, controls.forward)
        turning = Vector(controls.pitch, controls.turn, controls.roll)
        self._moving = smooth_damp(self._moving, moving, handling.input_response, dt)
        self._turning = smooth_damp(self._turning, turning, handling.input_response, dt)

        position, orientation = self.pose
        target = orientation.rotate(self._local_thrust) * handling.speed
        self.velocity = smooth_damp(self.velocity, target, handling.velocity_response, dt)

        pitch, yaw, roll = self._turning * handling.turn_rate
        if abs(orientation.forward.y) <= _STEEP:
            # Roll toward level by the bank angle. The wings' slope is zero upside down too.
            off_level = math.sin(math.radians(min(max(orientation.bank, -90), 90)))
            hands_off = 1 - max(abs(self._turning.x), abs(self._turning.z))
            roll -= handling.level_rate * off_level * hands_off
        orientation = orientation.turned(pitch * dt, yaw * dt, roll * dt)
        self.pose = Pose(position + self.velocity * dt, orientation)
        lean = handling.lean * (self._turning.y + self._moving.x / 2)
        self.lean = smooth_damp(self.lean, lean, _LEAN_RESPONSE, dt)


class ChaseCamera:
    """A ChaseCamera trails the ship. Its up follows the ship's, so it never flips in a loop."""

    def __init__(self, ship: Pose, response: float) -> None:
        self._response = response
        self._position, self._target = ship.to_world(_CAMERA_OFFSET), ship.to_world(_CAMERA_AIM)
        self._up = ship.orientation.up

    @property
    def pose(self) -> Pose:
        return Pose(self._position, look_rotation(self._target - self._position, self._up))

    def tick(self, ship: Pose, dt: float) -> None:
        rate = self._response
        self._position = smooth_damp(self._position, ship.to_world(_CAMERA_OFFSET), rate, dt)
        self._target = smooth_damp(self._target, ship.to_world(_CAMERA_AIM), rate / 2, dt)
        self._up = smooth_damp(self._up, ship.orientation.up, rate / 2, dt)
