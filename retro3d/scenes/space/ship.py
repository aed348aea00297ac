"""The arcade ship and its chase camera. Inputs and velocity are smoothed, but not turning."""

import math

from retro3d.controls import Controls
from retro3d.geometry.camera import Pose
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.smoothing import smooth_damp
from retro3d.geometry.vector import FORWARD, ORIGIN, Vector

SPEED, REVERSE_SHARE, SIDEWAYS_SHARE = 20.0, 1 / 3, 1 / 2
TURN_RATE, LEVEL_RATE, STEEP = 180.0, 90.0, 0.8
YAW_LEAN, STRAFE_LEAN = 30.0, 15.0
_INPUT_RESPONSE, _VELOCITY_RESPONSE, _LEAN_RESPONSE = 10.0, 2.5, 10.0
_CAMERA_OFFSET, _CAMERA_AIM = Vector(0.0, 1.0, 3.0), Vector(0.0, 0.0, -25.0)


class Ship:
    def __init__(self) -> None:
        self.pose, self.velocity = Pose(), ORIGIN
        self.lean = 0.0  # degrees; of the model alone
        self._thrust = ORIGIN  # along its own axes
        self._turning = ORIGIN  # pitch, yaw and roll

    @property
    def model_pose(self) -> Pose:
        position, orientation = self.pose
        return Pose(position, orientation * Quaternion.about(FORWARD, self.lean))

    def tick(self, controls: Controls, dt: float) -> None:
        thrust = Vector(controls.strafe, controls.rise, controls.forward)
        turning = Vector(controls.pitch, controls.turn, controls.roll)
        self._thrust = strafe, rise, ahead = smooth_damp(self._thrust, thrust, _INPUT_RESPONSE, dt)
        self._turning = smooth_damp(self._turning, turning, _INPUT_RESPONSE, dt)

        position, orientation = self.pose
        ahead *= 1 if ahead > 0 else REVERSE_SHARE
        wanted = orientation.rotate(Vector(strafe * SIDEWAYS_SHARE, rise * SIDEWAYS_SHARE, -ahead))
        self.velocity = smooth_damp(self.velocity, wanted * SPEED, _VELOCITY_RESPONSE, dt)

        pitch, yaw, roll = self._turning * TURN_RATE
        if abs(orientation.forward.y) <= STEEP:
            # Upside down the wings are level too, so go by the bank and not by their slope.
            off_level = math.sin(math.radians(min(max(orientation.bank, -90), 90)))
            roll -= LEVEL_RATE * off_level * (1 - max(abs(self._turning.x), abs(self._turning.z)))
        orientation = orientation.turned(pitch * dt, yaw * dt, roll * dt)
        self.pose = Pose(position + self.velocity * dt, orientation)
        lean = YAW_LEAN * self._turning.y + STRAFE_LEAN * strafe
        self.lean = smooth_damp(self.lean, lean, _LEAN_RESPONSE, dt)


class ChaseCamera:
    """Its up follows the ship's and not the world's, so it does not flip going over the top."""

    def __init__(self, ship: Pose) -> None:
        self._position, self._target = ship.place(_CAMERA_OFFSET), ship.place(_CAMERA_AIM)
        self._up = ship.orientation.up

    @property
    def pose(self) -> Pose:
        return Pose(self._position, Quaternion.facing(self._target - self._position, self._up))

    def tick(self, ship: Pose, dt: float) -> None:
        self._position = smooth_damp(self._position, ship.place(_CAMERA_OFFSET), 10, dt)
        self._target = smooth_damp(self._target, ship.place(_CAMERA_AIM), 5, dt)
        self._up = smooth_damp(self._up, ship.orientation.up, 5, dt)
