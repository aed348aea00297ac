"""Time warp speeds up or slows down the scenes that are watched more than played."""

import math

from retro3d.controls import Action, Controls

# The arrow keys are bound too, since they are in the same position on every keyboard layout.
WARP_KEYS = (
    Action("faster", ("+", "=", "Keypad +", "Right"), "warp time: faster", "rightshoulder"),
    Action("slower", ("-", "Keypad -", "Left"), "warp time: slower", "leftshoulder"),
)


class TimeWarp:
    """A TimeWarp holds the factor by which simulated time runs faster than real time."""

    def __init__(self, fastest: float = 1024.0) -> None:
        self.factor, self._fastest = 1.0, fastest

    def follow(self, controls: Controls) -> float:
        """Double or halve the factor if a warp key was pressed, and return it."""
        change = 2.0 ** (("faster" in controls.pressed) - ("slower" in controls.pressed))
        self.factor = min(max(self.factor * change, 1 / 8), self._fastest)
        return self.factor

    @property
    def label(self) -> str:
        return "" if self.factor == 1 else f"Time ×{self.factor:g}"


def advance_clock(time: float, tick: float, max_ticks: int, until: float) -> tuple[float, int]:
    """Repeat `time += tick` while it stays below `until`. Return the time and the tick count.

    `time + count * tick` would round differently, and a recording must give the same run. But
    floats are evenly spaced between two powers of two, so within that range every tick adds the
    same rounded amount, and many ticks can be taken at once.
    """
    count = 0
    while count < max_ticks and time + tick < until:
        next_power = 2.0 ** math.frexp(time)[1]
        time += tick
        count += 1
        increment = (time + tick) - time
        if increment == 0:  # The time is so large that a tick is lost in the rounding.
            return time, max_ticks
        safe_ticks = int((min(next_power, until) - time) / increment) - 2
        batch = max(min(safe_ticks, max_ticks - count), 0) if time > tick else 0
        time += batch * increment
        count += batch
    return time, count
