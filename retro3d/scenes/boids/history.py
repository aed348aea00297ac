"""Where the birds have been, in a fixed amount of memory."""

import numpy as np
from numpy.typing import NDArray

_SAMPLES, _MOST_BIRDS = 2048, 600


class History:
    """Follows an even sample of the birds. When it is full it keeps every other moment."""

    def __init__(self, places: NDArray[np.float64]) -> None:
        self._count = places.shape[1]
        self._birds = (
            np.linspace(0, self._count - 1, min(self._count, _MOST_BIRDS)).round().astype(int)
        )
        self._places = np.empty((_SAMPLES, 2, len(self._birds)), np.float32)
        self._used, self._interval, self._due = 0, 0.1, 0.0
        self.note(0.0, places)

    def note(self, seconds: float, places: NDArray[np.float64]) -> None:
        if seconds < self._due - 1e-9:
            return
        if self._used == _SAMPLES:
            self._used, self._interval = _SAMPLES // 2, 2 * self._interval
            self._places[: self._used] = self._places[::2]
        self._places[self._used] = places[:, self._birds]
        self._used, self._due = self._used + 1, seconds + self._interval

    def path(self, bird: int) -> NDArray[np.float32]:
        """(n, 2) places of a bird, or in a large flock of the nearest to it in starting speed."""
        nearest = round(bird * (len(self._birds) - 1) / max(self._count - 1, 1))
        return self._places[: self._used, :, nearest]
