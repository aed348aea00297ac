"""`Scene` is the interface between the game loop and anything that it runs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from retro3d import limits
from retro3d.controls import Binding, Controls
from retro3d.errors import check_int, check_range

if TYPE_CHECKING:
    from retro3d.gfx.framebuffer import Framebuffer
    from retro3d.sound.mixer import Mixer

STEP = 1 / 60  # the fixed timestep, in seconds
ViewType = TypeVar("ViewType")


def check_dt(dt: float) -> float:
    return check_range("dt", dt, 0, limits.STEP_SECONDS)


def check_seed(seed: int) -> int:
    return check_int("seed", seed, 0, limits.SEED)


def check_blend(blend: float) -> float:
    return check_range("blend", blend, 0, 1)


class Scene(ABC):
    """A Scene is a simulation and a view of it.

    Drawing changes no simulation state and the simulation never sees a frame, so one moment can be
    drawn at several sizes. The same seed and input give the same run.
    """

    title = "retro3d"
    bindings: tuple[Binding, ...] = ()
    uses_mouse = False
    closes_when_finished = True
    #: The scene asks for a window of this size, and gets it if the desktop has room.
    window_size: tuple[int, int] | None = None
    #: With no input, the scene looks as it began after this many steps, so a GIF can loop.
    loop_steps: int | None = None
    #: These are shown to the user before the run starts.
    warnings: Sequence[str] = ()
    #: These lines say what the scene has loaded, and are shown before the warnings.
    notes: Sequence[str] = ()

    @abstractmethod
    def update(self, controls: Controls, dt: float) -> None:
        """Advance by `dt` seconds."""

    @abstractmethod
    def draw(self, frame: "Framebuffer", blend: float = 1.0) -> None:
        """Draw every pixel. `blend` interpolates from the last state (0) to the current (1)."""

    def draw_hud(self, frame: "Framebuffer") -> None:  # noqa: B027
        """Draw instruments and text over the world."""

    def play_sounds(self, mixer: "Mixer") -> None:  # noqa: B027
        """Play the sounds of the last step. This is called only while sound is on.

        Like drawing, it must change nothing in the simulation.
        """

    @property
    def has_progress(self) -> bool:
        """Return whether quitting would lose something, so that Esc should open the menu."""
        return False

    @property
    def waiting_for(self) -> str:
        """Return a notice if a step would have to wait for data. The window then holds the run."""
        return ""

    def open_dropped(self, path: str) -> bool:
        """Take a file that was dropped on the window, and return whether the scene used it.

        If not, the file opens in the scene for its kind. A FileError is shown in the window.
        """
        return False

    @property
    def finished(self) -> bool:
        """Return whether the run is over."""
        return False

    # At run time these are plain values, so that a scene may assign them as well as override them.
    if not TYPE_CHECKING:
        finished = has_progress = False

    @property
    def ends_unattended(self) -> bool:
        """Return whether the run would finish with no input."""
        return False

    @property
    def restart_actions(self) -> frozenset[str]:
        """Return the actions that the pause menu's Restart presses, if "restart" is bound."""
        return frozenset({"restart"})

    def summarize_state(self) -> Mapping[str, float | str]:
        """Return a few values in which any change to the run soon shows, for a replay to check.

        Numbers must agree closely, and text exactly. A name keeps its meaning for good, and no
        value may depend on an option that a replay is free to change.
        """
        return {}

    def update_many(self, controls: Controls, max_steps: int) -> int:
        """Take from one to `max_steps` steps with the same input, and return how many.

        The outcome is exactly that of as many calls of `update`, so a recording can count on it.
        """
        self.update(controls, STEP)
        return 1

    def skip_ahead(self) -> float:
        """Advance a headless run by a large step, and return its progress, from 0 to 1."""
        self.update(Controls(), STEP)
        return 0.0

    def demo_controls(self, step: int) -> Controls:
        """Return the input of a demo that keeps the view moving, for benchmarks and menus."""
        return Controls()


class SceneWithView(Scene, Generic[ViewType]):
    """This scene keeps its drawing, with all its caches and buffers, in a separate view.

    The view is made at the first draw. A copy or a pickle leaves it behind and makes its own, so
    a view must hold nothing that it can't work out again from the scene. It is handed the scene
    at each draw and keeps no reference to it, so an unused scene is freed at once.
    """

    _view: ViewType | None = None

    @abstractmethod
    def _make_view(self) -> ViewType: ...

    @property
    def view(self) -> ViewType:
        if self._view is None:
            self._view = self._make_view()
        return self._view

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_view"}
