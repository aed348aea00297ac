"""Noting a simulation's state for a recording, and telling where a replay departs from it."""

import math

from retro3d.errors import shorten
from retro3d.replay.model import State
from retro3d.scenes.base import Scene

# Math libraries differ in the last digit. A hash of rounded numbers would still differ whenever
# one lay on the edge of rounding, so numbers are kept, and compared within these bounds.
_ABSOLUTE, _RELATIVE = 1e-5, 1e-9


def state_of(scene: Scene) -> State:
    values = {**scene.summarize_state(), "finished": scene.finished}
    return {name: v if isinstance(v, str) else float(f"{v:.12g}") for name, v in values.items()}


def difference(recorded: State, found: State) -> str:
    """The first thing that differs, if any. What a scene has added since is not compared."""
    for name, expected in recorded.items():
        value = found.get(name, "unknown")
        if isinstance(value, str) or isinstance(expected, str):
            is_same = value == expected
        else:
            is_same = math.isclose(value, expected, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
        if not is_same:
            return f"'{shorten(name)}' is {value}, but was {shorten(str(expected))}"
    return ""
