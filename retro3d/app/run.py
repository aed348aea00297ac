"""One run of a scene: where its input comes from, where that is recorded, and when it stops."""

from retro3d.controls import Controls
from retro3d.formats.recording import Recording
from retro3d.scenes.base import STEP, Scene


class Run:
    def __init__(
        self,
        scene: Scene,
        frames: int | None = None,
        replay: Recording | None = None,
    ) -> None:
        self.scene, self.steps = scene, 0
        self.record: Recording | None = None
        self._replayed = None if replay is None else iter(replay)
        #: The number of steps to stop after, if any.
        self.length = len(replay) if frames is None and replay is not None else frames

    @property
    def is_cut_off(self) -> bool:
        return self.length is not None and self.steps >= self.length

    def is_over(self, watched: bool) -> bool:
        """A scene that stays open when it is finished may be started again, in a replay too."""
        goes_on = (watched or self._replayed is not None) and not self.scene.closes_when_finished
        return self.is_cut_off or (self.scene.finished and not goes_on)

    def step(self, controls: Controls) -> None:
        """Advance with these controls, or with the recorded ones while they last."""
        if self._replayed:
            controls = next(self._replayed, controls)
        if self.record is not None:
            self.record.append(controls)
        self.scene.update(controls, STEP)
        self.steps += 1

    def scripted_controls(self) -> Controls:
        """The scene's own demonstration, unless a recording takes its place."""
        return Controls() if self._replayed else self.scene.demo_controls(self.steps)
