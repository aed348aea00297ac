"""The radar scene: an air-traffic script, run in continuous time."""

from os import PathLike
from typing import Any, Self

import numpy as np

from retro3d.bundled import MAPS
from retro3d.controls import Action, Controls
from retro3d.formats.radar import read_script
from retro3d.raster.color import WHITE
from retro3d.raster.framebuffer import Framebuffer
from retro3d.raster.text import draw_labels, draw_text
from retro3d.scenes.base import Scene, check_blend, check_dt, fingerprint_of
from retro3d.scenes.radar import backdrop
from retro3d.scenes.radar.entry import KEYS
from retro3d.scenes.radar.fates import list_fates
from retro3d.scenes.radar.traffic import Traffic
from retro3d.scenes.radar.view import GREEN, RED, View
from retro3d.scenes.warp import Warp

_SPEED_UNITS = {"second": 1, "frame": 60}
_RADIUS_UNITS = {"pixel": 1, "percent": backdrop.WIDTH / 100}
_LAYERS = {"hitboxes", "sprites", "grid", "chronometer"}
_LONG_FLIGHT = 120  # seconds


class Radar(Scene):
    title = "My Airline Trafic Simulator"  # spelled as the school's subject has it
    bindings: tuple[Action, ...] = KEYS
    window_size = (backdrop.WIDTH, backdrop.HEIGHT)
    starts_on_any_thread = True

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        *,
        speed_unit: str = "second",
        radius_unit: str = "pixel",
    ) -> None:
        """Open a script, or the bundled one. Raises FileError."""
        if speed_unit not in _SPEED_UNITS or radius_unit not in _RADIUS_UNITS:
            raise ValueError("speed_unit is second or frame, and radius_unit is pixel or percent")
        aircraft, towers, self._lines = read_script(MAPS / "world.rdr" if path is None else path)
        self.fingerprint = fingerprint_of(aircraft.tobytes() + b"T" + towers.tobytes())
        aircraft[:, 4] *= _SPEED_UNITS[speed_unit]
        towers[:, 2] *= _RADIUS_UNITS[radius_unit]
        self.traffic = traffic = Traffic(aircraft, towers)
        self.time = self._time_before = 0.0
        self.layers, self.warp = {"sprites"}, Warp()
        self._view = View(traffic)
        durations = np.sort((traffic.leaves - traffic.takeoffs)[traffic.flies])
        if (
            speed_unit == "second"
            and len(durations)
            and durations[len(durations) // 2] > _LONG_FLIGHT
        ):
            self.warnings = [
                f"a typical flight lasts {durations[len(durations) // 2] / 60:.0f} minutes. "
                "If the script's speeds are pixels per frame, add --speed-unit frame"
            ]

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None, **options: Any) -> Self:
        """The same as calling the class."""
        return cls(path, **options)

    @property
    def total(self) -> int:
        return len(self.traffic.flights)

    @property
    def crashed(self) -> int:
        return int(np.count_nonzero(self.traffic.crashes <= self.time))

    @property
    def survived(self) -> int:
        return self.total - self.crashed

    @property
    def finished(self) -> bool:
        return self.time >= self.traffic.end

    @property
    def ends_unattended(self) -> bool:
        return True

    def fates(self) -> list[dict[str, Any]]:
        """What has become of each aircraft so far, in the script's order."""
        return list_fates(self.traffic, self.time, self._lines)

    def update(self, controls: Controls, dt: float) -> None:
        self.layers ^= controls.pressed & _LAYERS
        self._time_before = self.time
        time = self.time + check_dt(dt) * self.warp.follow(controls)
        while self.traffic.known_until <= time:
            self.traffic.advance()
        self.time = min(time, self.traffic.end)

    def skip_ahead(self) -> float:
        if self.traffic.known_until < np.inf:
            self.traffic.advance()
        self.time = self._time_before = min(self.traffic.known_until, self.traffic.end)
        return self.traffic.progress

    def draw(self, frame: Framebuffer, blend: float = 1.0) -> None:
        time = self.time - (self.time - self._time_before) * (1 - check_blend(blend))
        self._view.draw(frame, time, self.layers)

    def draw_hud(self, frame: Framebuffer) -> None:
        traffic, scale, crashed = self.traffic, frame.ui_scale, self.crashed
        waiting = np.count_nonzero((traffic.takeoffs > self.time) & traffic.flies)
        gone = np.count_nonzero((traffic.leaves <= self.time) | ~traffic.flies)
        counts = [
            (f"Flying {self.total - waiting - gone}", WHITE),
            (f"Crashed {crashed}", RED | 0x008080),
            (f"Landed {gone - crashed}", GREEN),
            (f"Waiting {waiting}", 0xC0D0E8),
        ]
        draw_labels(frame, counts)
        draw_text(frame, 4 * scale, 4 * scale, self.warp.label, scale=scale)
        if "chronometer" in self.layers:
            minutes, tenths = divmod(int(self.time * 10 + 1e-6), 600)
            reading, right = f"{minutes}:{tenths / 10:04.1f}", frame.width - 4 * scale
            draw_text(frame, right, 4 * scale, reading, scale=2 * scale, align="right")

    def warm_up(self) -> None:
        other = Radar()
        other.layers = set(_LAYERS)
        other.update(Controls(), 1)
        other.draw(Framebuffer(16, 16))
