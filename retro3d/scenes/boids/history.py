"""Where the birds have been and how fast they went, in a bounded amount of memory."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.scenes.boids.flock import TIME, VX, VY, Flock, X, Y

_SAMPLES, _MAX_BIRDS = 2048, 600


class Series(NamedTuple):
    """One bird's flight, in seconds, meters and joules."""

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
    """Follows an even sample of the birds. When it is full it keeps every other moment."""

    def __init__(self, flock: Flock, wanted: int) -> None:
        """The bird `wanted` is among the sample, however large the flock."""
        self._flock, count = flock, len(flock.start_speeds)
        evenly = np.linspace(0, count - 1, min(count, _MAX_BIRDS)).round().astype(int)
        self.birds = np.union1d(evenly, [wanted])
        self._times = np.empty(_SAMPLES)
        self._samples = np.empty((_SAMPLES, 3, len(self.birds)), np.float32)
        self._used, self._interval, self._due = 0, 0.1, 0.0
        self.note(0.0)

    def note(self, seconds: float) -> None:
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
        return int(np.abs(self.birds - bird).argmin())

    def neighbor(self, bird: int, by: int = 0) -> int:
        """The sampled bird that is `by` places on from the nearest to this one."""
        return int(self.birds[min(max(self._column(bird) + by, 0), len(self.birds) - 1)])

    def path(self, bird: int) -> NDArray[np.float32]:
        """(n, 2) places of a bird, or in a large flock of the nearest to it in starting speed."""
        return self._samples[: self._used, :2, self._column(bird)]

    def series(self, bird: int) -> Series:
        """A sampled bird's flight, which ends with its state now, or at rest as it landed."""
        now, constants = self._flock.state[:, bird], self._flock.constants
        earlier = np.searchsorted(self._times[: self._used], now[TIME] - 1e-6)
        time = np.append(self._times[:earlier], now[TIME])
        samples = self._samples[:earlier, :, self._column(bird)]
        distance, height, speed = np.vstack([samples, _sample(now)]).T
        kinetic = constants.mass * speed**2 / 2
        potential = constants.mass * constants.gravity * height
        return Series(time, distance, height, speed, kinetic, potential, kinetic + potential)
