"""Motion that comes out the same at any frame rate."""

import math
from typing import TypeVar

from retro3d.geometry.vector import Vector

Value = TypeVar("Value", float, Vector)
TICK = 1 / 240


def smooth_damp(current: Value, target: Value, rate: float, dt: float) -> Value:
    """Close the gap by the same share in every equal span of time."""
    return current + (target - current) * (1 - math.exp(-rate * dt))


class Ticker:
    """Cuts time into equal ticks, and carries what is left over to the next call."""

    def __init__(self, tick: float = TICK) -> None:
        self._tick, self._left_over = tick, 0.0

    def take(self, dt: float) -> int:
        due = self._left_over + dt / self._tick
        ticks = int(due + 1e-6)  # 1/60 s must be four ticks, however it rounds
        self._left_over = due - ticks
        return ticks
