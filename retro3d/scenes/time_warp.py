"""Time warp, for the scenes that are watched more than played."""

import math

from retro3d.controls import Action, Controls

# The arrows are the same on every layout.
WARP_KEYS = (
    Action("faster", ("+", "=", "Keypad +", "Right"), "warp time: faster", "rightshoulder"),
    Action("slower", ("-", "Keypad -", "Left"), "warp time: slower", "leftshoulder"),
)


class TimeWarp:
    def __init__(self, fastest: float = 1024.0) -> None:
        self.factor, self._fastest = 1.0, fastest

    def follow(self, controls: Controls) -> float:
        change = 2.0 ** (("faster" in controls.pressed) - ("slower" in controls.pressed))
        self.factor = min(max(self.factor * change, 1 / 8), self._fastest)
        return self.factor

    @property
    def label(self) -> str:
        return "" if self.factor == 1 else f"Time ×{self.factor:g}"


def advance_clock(time: float, tick: float, most: int, until: float) -> tuple[float, int]:
    """Do `time += tick` up to `most` times while it stays below `until`: (the time, how often).

    `time + most * tick` would round differently, and a recording must give the same run. But
    between two powers of two all floats are evenly spaced, so there every tick adds the same.
    """
    count = 0
    while count < most and time + tick < until:
        next_power = 2.0 ** math.frexp(time)[1]
        time, count = time + tick, count + 1
        gain = (time + tick) - time
        if gain == 0:  # so late that a tick is lost in the rounding
            return time, most
        safe_ticks = int((min(next_power, until) - time) / gain) - 2
        leap = max(min(safe_ticks, most - count), 0) if time > tick else 0
        time, count = time + leap * gain, count + leap
    return time, count
