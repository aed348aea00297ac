"""One run of a scene: where its input comes from, where that is recorded, and when it stops."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from retro3d.app.checks import difference, state_of
from retro3d.controls import Controls
from retro3d.errors import FileError, printable
from retro3d.replay.files import ReplayError
from retro3d.replay.model import Recording
from retro3d.scenes.base import STEP, Scene

_STEPS_PER_CHECK = 60
# A leap over idle time may add an eighth to the run so far, so years take few checks.
_LEAP_DIVISOR = 8


class Run:
    def __init__(
        self,
        scene: Scene,
        frames: int | None = None,
        replay: Recording | None = None,
        record: Recording | None = None,
        rebuild: Callable[[], Scene] | None = None,
    ) -> None:
        """A replay raises FileError, here or from a step, where it departs from its recording.

        `rebuild` makes the scene afresh, to `begin` again with.
        """
        self._replay, self.record = replay, record
        self.is_replay = replay is not None
        #: None during a recording, which can hold only one start.
        self.rebuild = rebuild if record is None else None
        #: The number of steps to stop after, if any.
        self.length = len(replay) if frames is None and replay is not None else frames
        #: With `defers_exit`, a step that calls `sys.exit` only cuts the run off, and `exit` keeps
        #: the exception, to be raised once the outputs are written.
        self.defers_exit = False
        self.exit: SystemExit | None = None
        self.begin(scene)

    def begin(self, scene: Scene) -> None:
        self.scene, self.steps, replay = scene, 0, self._replay
        self._spans_left = deque(() if replay is None else replay.spans)
        self._checks_left = deque(() if replay is None else sorted(replay.checks.items()))
        self._last_noted = self._last_agreed = 0
        self._is_stepping = self._has_closed = False
        self._check_state()

    @property
    def is_cut_off(self) -> bool:
        return self.exit is not None or (self.length is not None and self.steps >= self.length)

    def is_over(self, watched: bool) -> bool:
        """A scene that stays open when it is finished may be started again, in a replay too."""
        goes_on = (watched or self.is_replay) and not self.scene.closes_when_finished
        return self.is_cut_off or (self.scene.finished and not goes_on)

    def step(self, controls: Controls) -> None:
        """Advance with these controls, or with the recorded ones while they last."""
        if self._spans_left:
            controls = self._spans_left[0][1]
        with self._stepping(controls):
            self.scene.update(controls, STEP)
            self._count(controls, 1)

    def hurry(self) -> None:
        """Advance with nobody at the keys, by as many steps as the scene can take at once."""
        most, controls = self._spans_left[0] if self._spans_left else (sys.maxsize, Controls())
        if self.length is not None:
            most = min(most, self.length - self.steps)
        if self._checks_left:
            most = min(most, self._checks_left[0][0] - self.steps)
        if self.record is not None:
            most = min(most, max(_STEPS_PER_CHECK, self.steps // _LEAP_DIVISOR))
        with self._stepping(controls):
            self._count(controls, self.scene.update_many(controls, most))

    def scripted_controls(self) -> Controls:
        """The scene's own demonstration, unless a recording takes its place."""
        return Controls() if self.is_replay else self.scene.demo_controls(self.steps)

    def note_state(self) -> None:
        """Add a check to the record, unless a signal or an error has left a step half done."""
        if self.record is not None and not self._is_stepping:
            self.record.checks[self.steps] = state_of(self.scene)
            self._last_noted = self.steps

    @contextmanager
    def _stepping(self, controls: Controls) -> Iterator[None]:
        self._is_stepping = True
        try:
            yield
        except ReplayError as error:
            raise self._departure(self.steps + 1, str(error)) from None
        except SystemExit as ending:
            self._count(controls, 1)  # so that a replay gets as far, and ends the same way
            if not self.defers_exit:
                raise
            self.exit = ending
        self._is_stepping = False
        self._check_state()

    def _count(self, controls: Controls, steps: int) -> None:
        if self._spans_left:
            left = self._spans_left.popleft()[0] - steps
            if left:
                self._spans_left.appendleft((left, controls))
        if self.record is not None:
            self.record.append(controls, steps)
        self.steps += steps

    def _check_state(self) -> None:
        if self.record is None and not self._checks_left:
            return
        # A replay stops where its scene closes, so that step always has a check.
        closes = self.scene.closes_when_finished and self.scene.finished and not self._has_closed
        self._has_closed |= closes
        if closes or not self.steps or self.steps >= self._last_noted + _STEPS_PER_CHECK:
            self.note_state()
        if self._checks_left and self._checks_left[0][0] == self.steps:
            if cause := difference(self._checks_left.popleft()[1], state_of(self.scene)):
                raise self._departure(self.steps, cause)
            self._last_agreed = self.steps
        elif self._checks_left and closes:
            raise self._departure(self.steps, "the run is over too soon")

    def _departure(self, step: int, cause: str) -> FileError:
        assert self._replay is not None
        message = f"{self._replay.path}: the replay departs from the recording at step {step}"
        since = f" (it last agreed at step {self._last_agreed})" if step else ""
        return FileError(printable(f"{message}{since}: {cause}"))
