"""Simulate the birds' flight in a vertical plane, under drag, lift, gravity and flaps."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.threads import parallel_for, parallel_job, unchecked
from retro3d.scenes.boids.options import Constants

X, Y, VX, VY, TIME, MAX_HEIGHT, FLAPS, AIRBORNE = range(8)  # the rows of `Flock.state`
_MAX_TURN = 0.2  # A path turns by at most this many radians in one step.
_MAX_STEP, _TOUCHDOWN_STEP = 0.25, 1e-5  # seconds
_MAX_FREQUENCY = 40.0  # of a glide's oscillation, in radians a second


class Physics(NamedTuple):
    ground_drag: float  # deceleration over speed squared, at the ground
    density_exponent: float
    air_height: float
    lift_ratio: float
    gravity: float
    flap_gain: float  # A flap adds this to the speed squared.


class Flock:
    """A Flock holds the race's state. `state` has a column for each bird."""

    def __init__(self, speeds: NDArray[np.float64], height: float, constants: Constants) -> None:
        c = self.constants = constants
        drag = 0.5 * c.ground_density * c.area * 1e-4 / c.mass
        exponent, gain = 1 / (c.gamma - 1), 2 * c.flap_energy / c.mass
        self.physics = Physics(drag, exponent, c.air_height, c.lift_ratio, c.gravity, gain)
        if 2 * c.gravity * drag * (1 + c.lift_ratio) > _MAX_FREQUENCY**2:
            raise ValueError("this bird is too light for its area, lift and air to be simulated")
        self.start_speeds = speeds
        self.state = np.zeros((8, len(speeds)))
        self.state[VX], self.state[[Y, MAX_HEIGHT]], self.state[AIRBORNE] = speeds, height, 1
        self.seconds, self.last_flap = 0.0, -math.inf
        self.flap_times: list[float] = []
        self._start_height = height

    @property
    def has_landed(self) -> bool:
        return not self.state[AIRBORNE].any()

    @property
    def leader(self) -> int:
        """Return the index of the furthest bird, or at the start of the last one."""
        return int(self.state[X].argmax()) if self.seconds else len(self.start_speeds) - 1

    def fly(self, seconds: float, keeps_flapping: bool, flaps_once: bool) -> None:
        """Advance from flap to flap, so that flaps come at the same times at any frame rate."""
        end, count = self.seconds + seconds, len(self.start_speeds)
        period = 1 / self.constants.flap_rate
        while self.seconds < end:
            is_rested = self.seconds >= self.last_flap + period - 1e-9
            if flaps := bool((keeps_flapping or flaps_once) and is_rested):
                self.last_flap, flaps_once = self.seconds, False
                self.flap_times.append(self.seconds)
            next_flap = self.last_flap + period if keeps_flapping else math.inf
            until = next_flap if next_flap < end - 1e-9 else end
            dt = float(until - self.seconds)
            cost = count * 0.05 * max(10 * dt, 1)
            parallel_for(_advance, count, cost, self.state, self.physics, dt, flaps)
            self.seconds = until

    def retrace(self, bird: int, times: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return a bird's state at each of some past times, as a column for each.

        The birds do not interact, so flying it again alone, with the same flaps, gives its path.
        """
        state = Flock(self.start_speeds[[bird]], self._start_height, self.constants).state
        stops = np.union1d(times, self.flap_times)
        states = np.empty((len(state), len(stops)))
        spans = np.diff(stops, append=stops[-1]).tolist()
        for n, flaps in enumerate(np.isin(stops, self.flap_times).tolist()):
            states[:, n] = state[:, 0]
            parallel_for(_advance, 1, 0.0, state, self.physics, spans[n], flaps)
        return states[:, stops.searchsorted(times)]


@helper
def drag_at(height: float, physics: Physics) -> float:
    """Return the deceleration over speed squared. It falls with the air's density."""
    fraction = 1.0 - height / physics.air_height
    return physics.ground_drag * fraction**physics.density_exponent if fraction > 0.0 else 0.0


@helper
def _speed(vx: float, vy: float) -> float:
    return math.sqrt(vx * vx + vy * vy)


@helper
def acceleration(vx: float, vy: float, drag: float, physics: Physics) -> tuple[float, float]:
    """Sum drag against the velocity, lift at 90° counter-clockwise from it, and gravity."""
    damping = drag * _speed(vx, vy)
    ax = damping * (-vx - physics.lift_ratio * vy)
    ay = damping * (physics.lift_ratio * vx - vy) - physics.gravity
    return ax, ay


@helper
def _runge_kutta(
    vx: float, vy: float, drag: float, physics: Physics, h: float
) -> tuple[float, ...]:
    """Take a fourth-order Runge-Kutta step of h seconds. Return the move and the new velocity."""
    ax1, ay1 = acceleration(vx, vy, drag, physics)
    ax2, ay2 = acceleration(vx + h / 2 * ax1, vy + h / 2 * ay1, drag, physics)
    ax3, ay3 = acceleration(vx + h / 2 * ax2, vy + h / 2 * ay2, drag, physics)
    ax4, ay4 = acceleration(vx + h * ax3, vy + h * ay3, drag, physics)
    return (
        h * (vx + h / 6 * (ax1 + ax2 + ax3)),
        h * (vy + h / 6 * (ay1 + ay2 + ay3)),
        vx + h / 6 * (ax1 + 2 * (ax2 + ax3) + ax4),
        vy + h / 6 * (ay1 + 2 * (ay2 + ay3) + ay4),
    )


@helper
def _flap(bird: NDArray[np.float64], speed: float, gain: float) -> float:
    """Speed up along the path, or forward from rest, and return the new speed."""
    faster = math.sqrt(speed * speed + gain)
    if speed:
        bird[VX], bird[VY] = bird[VX] * faster / speed, bird[VY] * faster / speed
    else:
        bird[VX], bird[VY] = faster, 0.0
    bird[FLAPS] += 1
    return faster


@helper
def _step_size(speed: float, physics: Physics) -> float:
    """Return the seconds in which the path turns by at most _MAX_TURN."""
    max_curvature = physics.ground_drag * (1 + physics.lift_ratio)
    # A glider also oscillates, trading height for speed. This is called the phugoid.
    frequency = math.sqrt(2 * physics.gravity * max_curvature) + _MAX_TURN / _MAX_STEP / 2
    return _MAX_TURN / (max_curvature * speed + frequency)


@helper
def _glide(bird: NDArray[np.float64], speed: float, physics: Physics, seconds: float) -> None:
    """Integrate one bird's flight with an adaptive step, until the time is up or it lands."""
    vx, vy = bird[VX], bird[VY]
    max_step = _MAX_STEP
    while seconds > 0.0:
        h = min(_step_size(speed, physics), max_step, seconds)
        # The air changes so slowly with height that its value at mid-step is enough.
        drag = drag_at(bird[Y] + vy * h / 2, physics)
        dx, dy, new_vx, new_vy = _runge_kutta(vx, vy, drag, physics, h)
        # Find the moment of landing by halving each step that would end below the ground.
        if bird[Y] + dy <= 0.0 and h > _TOUCHDOWN_STEP:
            max_step = h / 2
            continue
        # If the vertical speed changes sign, the top of the path lies inside the step.
        rise = vy * vy / (vy - new_vy) * h / 2 if vy > 0.0 > new_vy else dy
        bird[MAX_HEIGHT] = max(bird[MAX_HEIGHT], bird[Y] + rise)
        bird[X] += dx
        bird[Y] += dy
        bird[TIME] += h
        if bird[Y] <= 0.0:
            bird[Y] = bird[AIRBORNE] = vx = vy = 0.0
            break
        vx, vy = new_vx, new_vy
        speed = _speed(vx, vy)
        seconds -= h
    bird[VX], bird[VY] = vx, vy


@unchecked
@parallel_job
def _advance(
    state: Array2D[np.float64], physics: Physics, seconds: float, flaps: bool, start: int, stop: int
) -> None:
    for n in range(start, stop):
        bird = state[:, n]
        if bird[AIRBORNE]:
            speed = _speed(bird[VX], bird[VY])
            if flaps:
                speed = _flap(bird, speed, physics.flap_gain)
            _glide(bird, speed, physics, seconds)
