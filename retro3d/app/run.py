"""A run steps a scene, takes its input from the player or a replay, and decides when it stops."""

import math
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from retro3d.controls import Controls
from retro3d.errors import FileError, ReplayError, printable, shorten
from retro3d.scenes.base import STEP, Scene

if TYPE_CHECKING:
    from retro3d.replay.model import Recording, State

_STEPS_PER_CHECKPOINT = 60
# While recording, one fast-forward adds at most an eighth to the run so far. Checkpoints then
# spread out geometrically, so even years of idle time need few.
_FAST_FORWARD_DIVISOR = 8
# Math libraries differ in the last digit. A hash of rounded numbers would still differ whenever
# one lay on the edge of rounding, so checkpoints keep numbers, and compare them with a tolerance.
_ABSOLUTE_TOLERANCE = 1e-5
_RELATIVE_TOLERANCE = 1e-9


class Run:
    """A Run counts a scene's steps, and can replay its input, record it, or do both.

    A replay raises FileError as soon as its state differs from a checkpoint in its recording.
    """

    def __init__(
        self,
        scene: Scene,
        frames: int | None = None,
        replay: "Recording | None" = None,
        record: "Recording | None" = None,
        rebuild: Callable[[], Scene] | None = None,
    ) -> None:
        self._replay, self.record = replay, record
        self.is_replay = replay is not None
        #: This makes a new scene to `begin` again with. A recording can hold only one start.
        self.rebuild = rebuild if record is None else None
        #: The run stops after this many steps, unless it is None.
        self.length = len(replay) if frames is None and replay is not None else frames
        #: With `defers_exit`, a step that calls `sys.exit` only cuts the run off, and `exit` keeps
        #: the exception, to be raised once the outputs are written.
        self.defers_exit = False
        self.exit: SystemExit | None = None
        self.begin(scene)

    def begin(self, scene: Scene) -> None:
        """Start from the first step, with this scene."""
        self.scene = scene
        self.steps = 0
        #: Whether the last step pressed "restart", which ends the scene's sounds.
        self.has_just_restarted = False
        replay = self._replay
        self._spans_left = deque(() if replay is None else replay.spans)
        self._checks_left = deque(() if replay is None else sorted(replay.checks.items()))
        self._last_checkpoint = self._last_match = 0
        self._is_stepping = self._has_closed = False
        self._handle_checkpoints()

    @property
    def is_cut_off(self) -> bool:
        """Return whether the run has reached its length, or the scene has called `sys.exit`."""
        return self.exit is not None or (self.length is not None and self.steps >= self.length)

    def is_over(self, watched: bool) -> bool:
        """Return whether to stop. A player or a replay may restart a scene that stays open."""
        stays_open = (watched or self.is_replay) and not self.scene.closes_when_finished
        return self.is_cut_off or (self.scene.finished and not stays_open)

    def step(self, controls: Controls) -> None:
        """Advance with these controls, or with the recorded ones while they last."""
        if self._spans_left:
            controls = self._spans_left[0][1]
        self.has_just_restarted = "restart" in controls.pressed
        with self._stepping(controls):
            self.scene.update(controls, STEP)
            self._count_steps(controls, 1)

    def fast_forward(self) -> None:
        """Advance with no player input, by as many steps as the scene can take at once."""
        max_steps, controls = self._spans_left[0] if self._spans_left else (sys.maxsize, Controls())
        if self.length is not None:
            max_steps = min(max_steps, self.length - self.steps)
        if self._checks_left:
            max_steps = min(max_steps, self._checks_left[0][0] - self.steps)
        if self.record is not None:
            interval = max(_STEPS_PER_CHECKPOINT, self.steps // _FAST_FORWARD_DIVISOR)
            max_steps = min(max_steps, interval)
        with self._stepping(controls):
            self._count_steps(controls, self.scene.update_many(controls, max_steps))

    def scripted_controls(self) -> Controls:
        """Return the input of the scene's demo, unless a replay supplies the input."""
        return Controls() if self.is_replay else self.scene.demo_controls(self.steps)

    def record_checkpoint(self) -> None:
        """Record a checkpoint, unless a signal or an error has left a step half done."""
        if self.record is not None and not self._is_stepping:
            self.record.checks[self.steps] = _state_of(self.scene)
            self._last_checkpoint = self.steps

    @contextmanager
    def _stepping(self, controls: Controls) -> Iterator[None]:
        self._is_stepping = True
        try:
            yield
        except ReplayError as error:
            raise self._desync_error(self.steps + 1, str(error)) from None
        except SystemExit as request:
            self._count_steps(controls, 1)  # A replay must get as far, to end the same way.
            if not self.defers_exit:
                raise
            self.exit = request
        self._is_stepping = False
        self._handle_checkpoints()

    def _count_steps(self, controls: Controls, steps: int) -> None:
        if self._spans_left:
            left = self._spans_left.popleft()[0] - steps
            if left:
                self._spans_left.appendleft((left, controls))
        if self.record is not None:
            self.record.append(controls, steps)
        self.steps += steps

    def _handle_checkpoints(self) -> None:
        """Record a checkpoint if one is due, and verify the replay's if it has one here."""
        if self.record is None and not self._checks_left:
            return
        # A replay stops where its scene closes, so that step always has a checkpoint.
        closes = self.scene.closes_when_finished and self.scene.finished and not self._has_closed
        self._has_closed |= closes
        if closes or not self.steps or self.steps >= self._last_checkpoint + _STEPS_PER_CHECKPOINT:
            self.record_checkpoint()
        if self._checks_left and self._checks_left[0][0] == self.steps:
            if cause := _difference(self._checks_left.popleft()[1], _state_of(self.scene)):
                raise self._desync_error(self.steps, cause)
            self._last_match = self.steps
        elif self._checks_left and closes:
            raise self._desync_error(self.steps, "the run is over too soon")

    def _desync_error(self, step: int, cause: str) -> FileError:
        assert self._replay is not None
        message = f"{self._replay.path}: the replay departs from the recording at step {step}"
        since = f" (it last agreed at step {self._last_match})" if step else ""
        return FileError(printable(f"{message}{since}: {cause}"))


def _state_of(scene: Scene) -> "State":
    values = {**scene.summarize_state(), "finished": scene.finished}
    return {name: v if isinstance(v, str) else float(f"{v:.12g}") for name, v in values.items()}


def _difference(recorded: "State", found: "State") -> str:
    """Describe the first recorded value that differs, or return an empty string if none does."""
    for name, expected in recorded.items():
        value = found.get(name, "unknown")
        if isinstance(value, str) or isinstance(expected, str):
            is_same = value == expected
        else:
            is_same = math.isclose(
                value, expected, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE
            )
        if not is_same:
            return f"'{shorten(name)}' is {value}, but was {shorten(str(expected))}"
    return ""
