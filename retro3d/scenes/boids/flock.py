"""The birds' flight: drag, lift, gravity and flaps, in a vertical plane."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper
from retro3d.kernels.threads import parallel_for, parallel_job
from retro3d.scenes.boids.constants import Constants

X, Y, VX, VY, TIME, MAX_HEIGHT, FLAPS, AIRBORNE = range(8)
_TURN_PER_STEP = 0.2  # radians; what a step may cover of the fastest thing that the path does
_LONGEST_STEP, _TOUCHDOWN = 0.25, 1e-5  # seconds
_FASTEST_RESPONSE = 40.0  # radians a second


class Physics(NamedTuple):
    ground_drag: float  # deceleration over speed squared, at the ground
    thinning: float  # the power by which density falls
    air_height: float
    lift_ratio: float
    gravity: float


class _Leg(NamedTuple):
    """A stretch of flight, which may start with a flap."""

    seconds: float
    flaps: bool
    kick: float  # what a flap adds to the speed squared


class _Step(NamedTuple):
    """How far a bird moves in one step, and its velocity then."""

    dx: float
    dy: float
    vx: float
    vy: float


class Flock:
    def __init__(self, speeds: NDArray[np.float64], height: float, constants: Constants) -> None:
        c = self.constants = constants
        drag = 0.5 * c.ground_density * c.area * 1e-4 / c.mass
        self.physics = Physics(drag, 1 / (c.gamma - 1), c.air_height, c.lift_ratio, c.gravity)
        if 2 * c.gravity * drag * (1 + c.lift_ratio) > _FASTEST_RESPONSE**2:
            raise ValueError("this bird is too light for its area, lift and air to be simulated")
        self.start_speeds = speeds
        #: A row for each of X to AIRBORNE, and a column for each bird.
        self.state = np.zeros((8, len(speeds)))
        self.state[VX], self.state[[Y, MAX_HEIGHT]], self.state[AIRBORNE] = speeds, height, 1

    @property
    def has_landed(self) -> bool:
        return not self.state[AIRBORNE].any()

    def advance(self, seconds: float, flap: bool = False) -> None:
        """Each bird still in the air flaps, if asked to, and then flies on."""
        kick = 2 * self.constants.flap_energy / self.constants.mass
        count = self.state.shape[1]
        cost = count * 0.05 * max(10 * seconds, 1)
        parallel_for(
            _advance, count, cost, self.state, self.physics, _Leg(float(seconds), bool(flap), kick)
        )


@helper
def drag_at(height: float, physics: Physics) -> float:
    left = 1.0 - height / physics.air_height
    return physics.ground_drag * left**physics.thinning if left > 0.0 else 0.0


@helper
def acceleration(vx: float, vy: float, drag: float, physics: Physics) -> tuple[float, float]:
    """Drag is against the velocity, and lift is it turned a quarter counter-clockwise."""
    pull = drag * _speed(vx, vy)
    ax = pull * (-vx - physics.lift_ratio * vy)
    ay = pull * (physics.lift_ratio * vx - vy) - physics.gravity
    return ax, ay


@helper
def _runge_kutta(vx: float, vy: float, drag: float, physics: Physics, h: float) -> _Step:
    """A step of h seconds."""
    ax1, ay1 = acceleration(vx, vy, drag, physics)
    ax2, ay2 = acceleration(vx + h / 2 * ax1, vy + h / 2 * ay1, drag, physics)
    ax3, ay3 = acceleration(vx + h / 2 * ax2, vy + h / 2 * ay2, drag, physics)
    ax4, ay4 = acceleration(vx + h * ax3, vy + h * ay3, drag, physics)
    return _Step(
        dx=h * (vx + h / 6 * (ax1 + ax2 + ax3)),
        dy=h * (vy + h / 6 * (ay1 + ay2 + ay3)),
        vx=vx + h / 6 * (ax1 + 2 * (ax2 + ax3) + ax4),
        vy=vy + h / 6 * (ay1 + 2 * (ay2 + ay3) + ay4),
    )


@helper
def _speed(vx: float, vy: float) -> float:
    return math.sqrt(vx * vx + vy * vy)


@helper
def _flap(bird: NDArray[np.float64], speed: float, kick: float) -> float:
    """Speed up along the path, or forward from rest. Returns the new speed."""
    faster = math.sqrt(speed * speed + kick)
    if speed:
        bird[VX], bird[VY] = bird[VX] * faster / speed, bird[VY] * faster / speed
    else:
        bird[VX], bird[VY] = faster, 0.0
    bird[FLAPS] += 1
    return faster


@helper
def _safe_step(speed: float, physics: Physics) -> float:
    """Seconds in which the path turns by at most _TURN_PER_STEP."""
    bend = physics.ground_drag * (1 + physics.lift_ratio)  # the path's curvature at its tightest
    swoop = math.sqrt(2 * physics.gravity * bend) + _TURN_PER_STEP / _LONGEST_STEP / 2
    return _TURN_PER_STEP / (bend * speed + swoop)


@helper
def _move(bird: NDArray[np.float64], vy: float, step: _Step, h: float) -> None:
    """`vy` is from before the step. If it changes sign, the path's top lies inside the step."""
    rise = vy * vy / (vy - step.vy) * h / 2 if vy > 0.0 > step.vy else step.dy
    if bird[Y] + rise > bird[MAX_HEIGHT]:
        bird[MAX_HEIGHT] = bird[Y] + rise
    bird[X] += step.dx
    bird[Y] += step.dy
    bird[TIME] += h


@helper
def _glide(bird: NDArray[np.float64], speed: float, physics: Physics, seconds: float) -> None:
    vx, vy, longest = bird[VX], bird[VY], _LONGEST_STEP
    while seconds > 0.0:
        h = min(_safe_step(speed, physics), longest, seconds)
        # The air changes so slowly with height that its value at mid-step is enough.
        step = _runge_kutta(vx, vy, drag_at(bird[Y] + vy * h / 2, physics), physics, h)
        if bird[Y] + step.dy <= 0.0 and h > _TOUCHDOWN:
            longest = h / 2  # close in on the moment of landing
            continue
        _move(bird, vy, step, h)
        if bird[Y] <= 0.0:
            bird[Y] = bird[AIRBORNE] = vx = vy = 0.0
            break
        vx, vy, seconds = step.vx, step.vy, seconds - h
        speed = _speed(vx, vy)
    bird[VX], bird[VY] = vx, vy


@parallel_job
def _advance(
    state: NDArray[np.float64], physics: Physics, leg: _Leg, first: int, stop: int
) -> None:
    for n in range(first, stop):
        bird = state[:, n]
        if bird[AIRBORNE]:
            speed = _speed(bird[VX], bird[VY])
            if leg.flaps:
                speed = _flap(bird, speed, leg.kick)
            _glide(bird, speed, physics, leg.seconds)
