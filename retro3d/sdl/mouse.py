"""Resample mouse motion, which arrives once a frame, to the simulation's fixed steps."""

from collections import deque
from typing import NamedTuple


class _Stroke(NamedTuple):
    """A stroke is motion at a steady speed. A complex number holds the counts right and down."""

    start: float
    end: float
    motion: complex


class Mouse:
    """Mouse gives each step the motion of its own time span, whatever the frame rate.

    Giving a step all that has arrived would judder: at 144 Hz one step would get two frames'
    motion and the next three, and at 30 Hz every other step would get none.
    """

    def __init__(self) -> None:
        self._now = 0.0
        self._strokes: deque[_Stroke] = deque()
        self._fresh = self._due = 0j

    def move(self, right: float, down: float) -> None:
        self._fresh += complex(right, down)

    def spread(self, seconds: float) -> None:
        """Spread the motion since the last call evenly over this many seconds."""
        start = self._now
        self._now += seconds
        if self._fresh:
            self._strokes.append(_Stroke(start, self._now, self._fresh))
            self._fresh = 0j

    def take(self, seconds_ago: float) -> tuple[float, float]:
        """Return the motion up to `seconds_ago`. The rest waits for later steps."""
        self.spread(0.0)
        until = self._now - seconds_ago
        while self._strokes and self._strokes[0].end <= until:
            self._due += self._strokes.popleft().motion
        if self._strokes and self._strokes[0].start < until:
            start, end, motion = self._strokes[0]
            part = motion * (until - start) / (end - start)
            self._strokes[0] = _Stroke(until, end, motion - part)
            self._due += part
        # Short numbers keep recordings small. The rounding error carries over to the next step.
        right, down = round(self._due.real, 2), round(self._due.imag, 2)
        self._due -= complex(right, down)
        return right, down

    def forget(self) -> None:
        self._strokes.clear()
        self._fresh = self._due = 0j
