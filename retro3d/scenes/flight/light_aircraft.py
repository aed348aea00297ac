"""The light aircraft's flight model. It levels itself, lands on any level ground and takes off."""

import math

from retro3d.geometry.camera import Pose
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.smoothing import TICK, smooth_damp
from retro3d.geometry.vector import UP, Vector
from retro3d.scenes.flight.aircraft import CEILING, Aircraft
from retro3d.scenes.land.ground import Ground

GEAR = 1.45  # meters; the aircraft's center is this high when it stands
_MAX_SLOPE = 12.0  # degrees, of the ground at a touchdown
LIFT_SPEED = 28.0  # meters a second; at less than this the wings can't hold the aircraft up
_IDLE_SPEED, _MIN_SPEED = 20.0, 17.0
_CLIMB_COST = 45.0  # a climb lowers the speed by this times the sine of the pitch
_SINK_FACTOR = 0.05  # the sink rate is this times the square of the speed that is lacking
_PITCH_RATE, _ROLL_RATE, _STEERING_RATE = 22.0, 70.0, 35.0  # degrees a second
_MAX_DIVE, _MAX_CLIMB, _MAX_BANK, _LIFT_OFF_PITCH = 30.0, 18.0, 55.0, 8.0  # degrees
_TURN_PULL = 15.0  # meters a second squared, in a bank of 45°; half as much again as in nature
_ENGINE_RESPONSE, _PITCH_LEVELING, _BANK_LEVELING, _SETTLING = 0.4, 0.25, 0.6, 8.0  # rates
_THRUST, _BRAKING = 5.0, 4.0  # meters a second squared, on the ground
_MAX_TAXI_SLOPE, _SAFE_BUMP = 22.0, 9.0  # degrees, and meters a second


class LightAircraft(Aircraft):
    name = "light"
    max_speed, max_landing_speed, max_sink_rate, max_landing_bank = 65.0, 50.0, 7.0, 20.0

    def __init__(self, position: Vector, heading: float) -> None:
        super().__init__(position, heading)
        self.is_on_ground = False
        self.crash = ""  # what went wrong, once something has
        self._heading, self._pitch, self._bank = heading, 0.0, 0.0

    @property
    def climb_rate(self) -> float:
        lacking = 0.0 if self.is_on_ground else max(LIFT_SPEED - self.speed, 0.0)
        return super().climb_rate - _SINK_FACTOR * lacking**2

    def _cruising_speed(self) -> float:
        return _IDLE_SPEED + (self.max_speed - _IDLE_SPEED) * self.throttle

    def tick(self, ground: Ground, pitch: float, roll: float, throttle: float) -> None:
        self._move_controls(pitch, roll, throttle)
        if self.is_on_ground:
            self._taxi(ground)
        else:
            self._fly(ground)

    def _fly(self, ground: Ground) -> None:
        # The stick turns the aircraft, which drifts back to level as far as the stick is let go.
        pitch = smooth_damp(self._pitch, 0.0, _PITCH_LEVELING * (1 - abs(self._pitching)), TICK)
        bank = smooth_damp(self._bank, 0.0, _BANK_LEVELING * (1 - abs(self._rolling)), TICK)
        self._pitch = min(max(pitch + self._pitching * _PITCH_RATE * TICK, -_MAX_DIVE), _MAX_CLIMB)
        self._bank = min(max(bank + self._rolling * _ROLL_RATE * TICK, -_MAX_BANK), _MAX_BANK)
        turn = _TURN_PULL * math.tan(math.radians(self._bank)) / max(self.speed, LIFT_SPEED)
        self._heading += math.degrees(turn) * TICK
        speed = self._cruising_speed() - _CLIMB_COST * math.sin(math.radians(self._pitch))
        self.speed = smooth_damp(self.speed, max(speed, _MIN_SPEED), _ENGINE_RESPONSE, TICK)
        attitude = Quaternion.about(UP, -self._heading).turned(self._pitch, 0, 0)
        velocity = (attitude.forward * self.speed)._replace(y=self.climb_rate)
        start = self.pose.position
        x, y, z = start + velocity * TICK
        self.pose = Pose(Vector(x, min(y, CEILING), z), attitude.turned(0, 0, self._bank))
        if wheels := ground.first_hit(start - UP * GEAR, Vector(x, y - GEAR, z)):
            sink_rate = -velocity.dot(ground.normal(wheels.x, wheels.z))
            problem = ground_problem(ground, wheels.x, wheels.z)
            self.crash = problem or self.touchdown_problem(sink_rate)
            self.is_on_ground = not self.crash
            position = wheels + UP * (GEAR * self.is_on_ground)
            self.pose = self.pose._replace(position=position)

    def _taxi(self, ground: Ground) -> None:
        """Roll over the ground. The stick steers, and the throttle sets the speed."""
        self._heading += self._rolling * _STEERING_RATE * TICK
        wanted = self.max_speed * self.throttle - self.speed
        self.speed += min(max(wanted, -_BRAKING * TICK), _THRUST * TICK)
        level, (position, attitude) = Quaternion.about(UP, -self._heading), self.pose
        x, _, z = position + level.forward * (self.speed * TICK)
        normal = ground.normal(x, z)
        along = level.right.cross(normal) * -1
        obstacle = ground_problem(ground, x, z, _MAX_TAXI_SLOPE)
        if obstacle and self.speed > _MIN_SPEED and along.y <= 0:
            self._lift_off(0.0)  # It runs off a shore or over an edge.
        elif obstacle:
            self.crash = obstacle if self.speed > _SAFE_BUMP else ""
            self.speed, (x, _, z) = 0.0, position
        elif self.speed > LIFT_SPEED + 2 and (self._pitching > 0.3 or self.throttle > 0.9):
            self._lift_off(math.degrees(math.asin(along.y)))
        settled = smooth_damp(0.0, 1.0, _SETTLING, TICK)
        attitude = attitude.lerp(Quaternion.facing(along, normal), settled)
        height = ground.height(x, z) + GEAR + (0.0 if self.is_on_ground else 0.1)
        self.pose = Pose(Vector(x, height, z), attitude)

    def _lift_off(self, slope: float) -> None:
        self.is_on_ground = False
        self._pitch, self._bank = max(slope, 0.0) + _LIFT_OFF_PITCH, 0.0


def ground_problem(ground: Ground, x: float, z: float, max_slope: float = _MAX_SLOPE) -> str:
    """Return why the light aircraft can't land at a point, or nothing."""
    if ground.is_wet(x, z):
        return "Can't land on water"
    return "Ground not level" if ground.normal(x, z).y < math.cos(math.radians(max_slope)) else ""
