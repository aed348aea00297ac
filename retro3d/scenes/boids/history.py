"""Record where the birds have been and how fast they went, in a bounded amount of memory."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.scenes.boids.flock import TIME, VX, VY, Flock, X, Y

_SAMPLES, _MAX_BIRDS = 2048, 600


class Series(NamedTuple):
    """A Series is one bird's flight, in seconds, meters and joules."""

    time: NDArray[np.float64]
    distance: NDArray[np.float64]
    height: NDArray[np.float64]
    speed: NDArray[np.float64]
    kinetic_energy: NDArray[np.float64]
    potential_energy: NDArray[np.float64]
    energy: NDArray[np.float64]


def _sample(state: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.array([state[X], state[Y], np.hypot(state[VX], state[VY])])


class History:
    """A History samples evenly chosen birds, and any other from when it is first asked for.

    When it is full, it drops every other sample.
    """

    def __init__(self, flock: Flock, followed: int) -> None:
        """The bird `followed` is among those chosen, however large the flock."""
        self._flock, count = flock, len(flock.start_speeds)
        evenly = np.linspace(0, count - 1, min(count, _MAX_BIRDS)).round().astype(int)
        self.birds = np.union1d(evenly, [followed])
        self._times = np.empty(_SAMPLES)
        self._samples = np.empty((_SAMPLES, 3, len(self.birds)), np.float32)
        self._used, self._interval, self._due = 0, 0.1, 0.0
        self.record()

    def record(self) -> None:
        """Take a sample of the flock, if one is due."""
        seconds = self._flock.seconds
        if seconds < self._due - 1e-9:
            return
        if self._used == _SAMPLES:
            self._used, self._interval = _SAMPLES // 2, 2 * self._interval
            self._times[: self._used] = self._times[::2]
            self._samples[: self._used] = self._samples[::2]
        self._times[self._used] = seconds
        self._samples[self._used] = _sample(self._flock.state[:, self.birds])
        self._used, self._due = self._used + 1, seconds + self._interval

    def _column(self, bird: int) -> int:
        """Return a bird's column of samples. A bird that has none is flown again to fill one."""
        column = int(self.birds.searchsorted(bird))
        if self.birds[column] != bird:
            self.birds = np.insert(self.birds, column, bird)
            self._samples = np.insert(self._samples, column, 0, axis=2)
            states = self._flock.retrace(bird, self._times[: self._used])
            self._samples[: self._used, :, column] = _sample(states).T
        return column

    def neighbor(self, bird: int, by: int) -> int:
        """Return the sampled bird that comes `by` after `bird`."""
        column = self._column(bird) + by
        return int(self.birds[min(max(column, 0), len(self.birds) - 1)])

    def path(self, bird: int) -> NDArray[np.float32]:
        """Return a bird's (n, 2) positions."""
        column = self._column(bird)
        return self._samples[: self._used, :2, column]

    def series(self, bird: int) -> Series:
        """Return a bird's flight. It ends with its state now, or at rest on landing."""
        now, constants = self._flock.state[:, bird], self._flock.constants
        earlier = self._times[: self._used].searchsorted(now[TIME] - 1e-6)
        time = np.concatenate([self._times[:earlier], now[TIME, None]])
        column = self._column(bird)
        samples = self._samples[:earlier, :, column]
        distance, height, speed = np.concatenate([samples, _sample(now)[None]]).T
        kinetic = constants.mass * speed**2 / 2
        potential = constants.mass * constants.gravity * height
        return Series(time, distance, height, speed, kinetic, potential, kinetic + potential)
