"""The boids scene runs the flock, and follows one bird with its camera."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.argument_errors import public
from retro3d.controls import Action, Axis, Controls
from retro3d.geometry.smoothing import smooth_damp
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import Scene, check_blend, check_dt
from retro3d.scenes.boids import view
from retro3d.scenes.boids.flock import FLAPS, TIME, Flock, X, Y
from retro3d.scenes.boids.history import History, Series
from retro3d.scenes.boids.hud import draw_readout
from retro3d.scenes.boids.landscape import aim_camera, draw_landscape
from retro3d.scenes.boids.options import BIRD, COUNT, FLAP, HEIGHT, SPEED, Constants
from retro3d.scenes.boids.sounds import play_sounds
from retro3d.scenes.summary import weighted_sum
from retro3d.scenes.time_warp import WARP_KEYS, TimeWarp
from retro3d.sound.mixer import Mixer

_MIN_SPAN, _MAX_SPAN = 10.0, 60_000.0  # meters from the top of the view to its bottom
_ZOOM_RATE, _CAMERA_RESPONSE = 1.5, 2.0
_SKIP_SECONDS = 0.2
_PRESSES_ACROSS_FLOCK = 20


@public
class Boids(Scene):
    """Boids are birds that race from different starting speeds. See docs/players/simulations.md."""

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
        self.constants = Constants(**constants)
        self._always_flaps = FLAP.check(flap) == "always"
        self.warp = TimeWarp(fastest=256)
        self.span, self.shows_charts = 170.0, True
        number = BIRD.check(bird) or (count + 1) // 2
        if number > count:
            raise ValueError(f"there is no bird {number} in a flock of {count}")
        #: The index of the bird that the camera, the arrows, the readout and `series` are about.
        self.followed = number - 1
        self.restart()

    def restart(self) -> None:
        self.flock = Flock(self._start_speeds, self._start_height, self.constants)
        self.history = History(self.flock, self.followed)
        self._camera_height = self._start_height
        self._before = self._positions.copy(), self._camera_height

    @property
    def _positions(self) -> NDArray[np.float64]:
        return self.flock.state[X : Y + 1]

    @property
    def leader(self) -> int:
        return self.flock.leader

    @property
    def distances(self) -> NDArray[np.float64]:
        return self.flock.state[X].copy()

    @property
    def times(self) -> NDArray[np.float64]:
        """Return each bird's seconds in the air."""
        return self.flock.state[TIME].copy()

    @property
    def series(self) -> Series:
        """Return the followed bird's flight so far."""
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
        self._before = self._positions.copy(), self._camera_height
        seconds = check_dt(dt) * self.warp.follow(controls)
        zoom = math.exp(-controls.forward * _ZOOM_RATE * min(dt, 10))
        self.span = min(max(self.span * zoom, _MIN_SPAN), _MAX_SPAN)
        if not self.finished:
            keeps_flapping = self._always_flaps or "flap" in controls.held
            self.flock.fly(seconds, keeps_flapping, "flap" in controls.pressed)
            self.history.record()
        height = self._positions[Y, self.followed]
        lag = smooth_damp(self._camera_height - height, 0.0, _CAMERA_RESPONSE, seconds)
        self._camera_height = height + min(max(lag, -0.2 * self.span), 0.2 * self.span)

    def _choose_bird(self, pressed: frozenset[str]) -> None:
        if by := ("next" in pressed) - ("previous" in pressed):
            stride = max(len(self.history.birds) // _PRESSES_ACROSS_FLOCK, 1)
            self.followed = self.history.neighbor(self.followed, by * stride)
        elif "leader" in pressed:
            self.followed = self.leader
            self.history.path(self.followed)  # Sample it from now on, whether or not it is drawn.
        else:
            return
        self._camera_height = self._positions[Y, self.followed]

    def skip_ahead(self) -> float:
        self.flock.fly(max(_SKIP_SECONDS, self.flock.seconds / 2000), self._always_flaps, False)
        self.history.record()
        self._camera_height = self._positions[Y, self.followed]
        return max(1 - self._positions[Y, self.leader] / (self._start_height or 1), 0)

    def draw(self, frame: Framebuffer, blend: float = 1.0) -> None:
        positions, height = self._positions, self._camera_height
        if (blend := check_blend(blend)) < 1:
            old_positions, old_height = self._before
            positions = old_positions + (positions - old_positions) * blend
            height += (old_height - height) * (1 - blend)
        bird = positions[:, self.followed]
        camera = aim_camera(frame, bird[X], height, self.span)
        draw_landscape(frame, camera, self.constants.air_height)
        view.draw_trail(frame, camera, self.history.path(self.followed), bird)
        view.draw_birds(frame, camera, self.flock, positions, self.followed)
        view.draw_arrows(frame, *camera.pixels(*bird.tolist()), self.flock, self.followed)

    def draw_hud(self, frame: Framebuffer) -> None:
        flock, followed = self.flock, self.followed
        x = flock.state[X, followed]
        view.draw_rulers(frame, aim_camera(frame, x, self._camera_height, self.span))
        draw_readout(frame, flock, followed, self.series, self.warp.label, self.shows_charts)

    def play_sounds(self, mixer: Mixer) -> None:
        play_sounds(mixer, self.flock, self.warp.factor)

    def summarize_state(self) -> dict[str, float | str]:
        rows = {"x": X, "y": Y, "time": TIME, "flaps": FLAPS}
        sums = {name: weighted_sum(self.flock.state[row]) for name, row in rows.items()}
        return {"seconds": self.flock.seconds, **sums}

    def demo_controls(self, step: int) -> Controls:
        pressed = {"flap"} if step % 90 == 45 else {"restart"} if self.finished else set()
        return Controls(pressed=frozenset(pressed))
