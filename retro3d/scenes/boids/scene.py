"""The boids scene: a race of gliding, flapping birds."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.controls import Action, Axis, Controls
from retro3d.geometry.smoothing import smooth_damp
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import SceneWithView, check_blend, check_dt
from retro3d.scenes.boids.constants import Constants
from retro3d.scenes.boids.entry import BIRD, COUNT, FLAP, HEIGHT, SPEED
from retro3d.scenes.boids.flock import FLAPS, TIME, Flock, X, Y
from retro3d.scenes.boids.history import History, Series
from retro3d.scenes.boids.sounds import play_sounds
from retro3d.scenes.boids.view import BoidsView
from retro3d.scenes.summary import weighted_sum
from retro3d.scenes.time_warp import WARP_KEYS, TimeWarp
from retro3d.slips import public
from retro3d.sound.mixer import Mixer

_SPANS = (10.0, 60_000.0)  # meters from the top of the view to its foot
_ZOOM_RATE, _CAMERA_RESPONSE = 1.5, 2.0
_SKIP_SECONDS = 0.2
_PRESSES_ACROSS_FLOCK = 20


class Moment(NamedTuple):
    """What a picture blends between two steps."""

    places: NDArray[np.float64]  # a row of xs and a row of heights
    camera_height: float


@public
class Boids(SceneWithView[BoidsView]):
    title = "retro3d: boids"
    bindings = (
        Action("flap", ("Space",), "flap", "a"),
        Axis("forward", ("Up", "Down"), "zoom in, out", "-lefty"),
        Axis("forward", ("W", "S"), "zoom in, out"),
        *WARP_KEYS,
        Action("next", ("]", "N"), "follow a faster starter", "dpright"),
        Action("previous", ("[", "B"), "follow a slower starter", "dpleft"),
        Action("leader", ("L",), "follow the furthest bird", "x"),
        Action("charts", ("C",), "charts and legend", "dpup"),
        Action("restart", ("R",), "restart", "y"),
    )
    _read_only = ("leader",)
    closes_when_finished = False

    def __init__(
        self,
        count: int = COUNT.default,
        speed: float | tuple[float, float] = SPEED.default,
        height: float = HEIGHT.default,
        flap: str = FLAP.default,
        seed: int = 0,
        bird: int | None = BIRD.default,
        **constants: Any,
    ) -> None:
        """`constants` are those of `Constants`. Nothing is random, so `seed` has no effect."""
        slowest, fastest = SPEED.check(speed)
        self._start_speeds = np.linspace(slowest, fastest, count := COUNT.check(count))
        self._start_height = HEIGHT.check(height)
        self.constants, self._always_flaps = Constants(**constants), FLAP.check(flap) == "always"
        self.warp, self.span = TimeWarp(fastest=256), 170.0
        number = BIRD.check(bird) or (count + 1) // 2
        if number > count:
            raise ValueError(f"there is no bird {number} in a flock of {count}")
        #: The index of the bird that the camera, the arrows, the readout and `series` are about.
        self.followed, self.shows_charts = number - 1, True
        self.restart()

    def restart(self) -> None:
        self.flock = Flock(self._start_speeds, self._start_height, self.constants)
        self.seconds, self.last_flap = 0.0, -math.inf
        self.history = History(self.flock, self.followed)
        self.leader, self._camera_height = len(self._start_speeds) - 1, self._start_height
        self.before = Moment(self._places.copy(), self._camera_height)

    @property
    def _places(self) -> NDArray[np.float64]:
        return self.flock.state[X : Y + 1]

    @property
    def now(self) -> Moment:
        return Moment(self._places, self._camera_height)

    @property
    def distances(self) -> NDArray[np.float64]:
        return self.flock.state[X].copy()

    @property
    def times(self) -> NDArray[np.float64]:
        """Each bird's seconds in the air."""
        return self.flock.state[TIME].copy()

    @property
    def series(self) -> Series:
        """The followed bird's flight so far."""
        return self.history.series(self.followed)

    @property
    def finished(self) -> bool:
        return self.flock.has_landed

    @property
    def ends_unattended(self) -> bool:
        return not (self._always_flaps and self.constants.flap_energy)

    def update(self, controls: Controls, dt: float) -> None:
        if "restart" in controls.pressed:
            self.restart()
        self._choose_bird(controls.pressed)
        self.shows_charts ^= "charts" in controls.pressed
        self.before = Moment(self._places.copy(), self._camera_height)
        seconds = check_dt(dt) * self.warp.follow(controls)
        zoom = math.exp(-controls.forward * _ZOOM_RATE * min(dt, 10))
        self.span = min(max(self.span * zoom, _SPANS[0]), _SPANS[1])
        if not self.finished:
            self._fly(
                seconds, self._always_flaps or "flap" in controls.held, "flap" in controls.pressed
            )
        height = self._places[Y, self.followed]
        lag = smooth_damp(self._camera_height - height, 0.0, _CAMERA_RESPONSE, seconds)
        self._camera_height = height + min(max(lag, -0.2 * self.span), 0.2 * self.span)

    def _choose_bird(self, pressed: frozenset[str]) -> None:
        if by := ("next" in pressed) - ("previous" in pressed):
            stride = max(len(self.history.birds) // _PRESSES_ACROSS_FLOCK, 1)
            self.followed = self.history.neighbor(self.followed, by * stride)
        elif "leader" in pressed:
            self.followed = self.history.neighbor(self.leader)
        else:
            return
        self._camera_height = self._places[Y, self.followed]

    def _fly(self, seconds: float, keeps_flapping: bool, flaps_now: bool) -> None:
        """Cut the time at each flap, so that flaps come at the same moments at any frame rate."""
        end, rest = self.seconds + seconds, 1 / self.constants.flap_rate
        while self.seconds < end:
            flaps = (keeps_flapping or flaps_now) and self.seconds >= self.last_flap + rest - 1e-9
            if flaps:
                self.last_flap, flaps_now = self.seconds, False
            next_flap = self.last_flap + rest if keeps_flapping else math.inf
            until = next_flap if next_flap < end - 1e-9 else end
            self.flock.advance(until - self.seconds, flaps)
            self.seconds = until
        self.history.note(self.seconds)
        self.leader = int(self._places[X].argmax())

    def skip_ahead(self) -> float:
        self._fly(max(_SKIP_SECONDS, self.seconds / 2000), self._always_flaps, False)
        self._camera_height = self._places[Y, self.followed]
        return max(1 - self._places[Y, self.leader] / (self._start_height or 1), 0)

    def _make_view(self) -> BoidsView:
        return BoidsView(len(self._start_speeds))

    def draw(self, frame: Framebuffer, blend: float = 1.0) -> None:
        self.view.draw(frame, self, check_blend(blend))

    def draw_hud(self, frame: Framebuffer) -> None:
        self.view.draw_hud(frame, self)

    def play_sounds(self, mixer: Mixer) -> None:
        play_sounds(self, mixer)

    def summarize_state(self) -> dict[str, float | str]:
        rows = {"x": X, "y": Y, "time": TIME, "flaps": FLAPS}
        sums = {name: weighted_sum(self.flock.state[row]) for name, row in rows.items()}
        return {"seconds": self.seconds, **sums}

    def demo_controls(self, step: int) -> Controls:
        return Controls(
            pressed=frozenset({"flap"} if step % 90 == 45 else {"restart"} if self.finished else ())
        )
