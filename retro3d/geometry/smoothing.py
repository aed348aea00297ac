"""Motion that comes out the same at any frame rate."""

import math
from typing import TypeVar

from retro3d.geometry.vector import Vector

Value = TypeVar("Value", float, Vector)
TICK = 1 / 240  # the physics time step, in seconds


def smooth_damp(current: Value, target: Value, rate: float, dt: float) -> Value:
    """Move towards a target by exponential decay, which is independent of the time step."""
    t = 1 - math.exp(-rate * dt)
    if type(current) is type(target) is Vector:  # This makes one Vector in place of three.
        return current.lerp(target, t)
    return current + (target - current) * t


class Ticker:
    """A Ticker is the accumulator of a fixed time step. It cuts time into equal ticks."""

    def __init__(self, tick: float = TICK) -> None:
        self._tick, self._remainder = tick, 0.0

    def take(self, dt: float) -> int:
        """Return how many ticks are due after `dt` more seconds, and keep the remainder."""
        due = self._remainder + dt / self._tick
        ticks = int(due + 1e-6)  # 1/60 s must be four ticks, however it rounds
        self._remainder = due - ticks
        return ticks
