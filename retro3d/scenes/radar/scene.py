"""The radar scene: an air-traffic script, run in continuous time."""

from os import PathLike
from typing import Any, Self

import numpy as np

from retro3d.bundled import MAPS
from retro3d.controls import Action, Controls
from retro3d.formats.radar import read_script
from retro3d.formats.source import Files
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import STEP, SceneWithView, check_blend, check_dt
from retro3d.scenes.radar import hud
from retro3d.scenes.radar.entry import KEYS, RADIUS_UNIT, RULE_SET, SPEED_UNIT
from retro3d.scenes.radar.fates import list_fates
from retro3d.scenes.radar.rules import RULES
from retro3d.scenes.radar.sounds import play_sounds
from retro3d.scenes.radar.traffic import Traffic
from retro3d.scenes.radar.view import RadarView
from retro3d.scenes.summary import hash_integers, weighted_sum
from retro3d.scenes.time_warp import TimeWarp, advance_clock
from retro3d.slips import public
from retro3d.sound.mixer import Mixer

_SPEED_UNITS = {"second": 1, "frame": 60}
_LAYERS = {"hitboxes", "sprites", "grid", "chronometer"}
_LONG_FLIGHT = 120  # seconds


@public
class Radar(SceneWithView[RadarView]):
    title = "My Airline Trafic Simulator"  # spelled as the school's subject has it
    bindings: tuple[Action, ...] = KEYS

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        speed_unit: str = SPEED_UNIT.default,
        radius_unit: str | None = RADIUS_UNIT.default,
        rules: str = RULE_SET.default,
        *,
        source: Files | None = None,
    ) -> None:
        """Open a script, or the bundled one. Raises FileError.

        Without a `radius_unit`, radii are in the unit of the rules.
        """
        chosen = RULES[RULE_SET.check(rules)]
        width, _ = self.window_size = chosen.size
        radius_units = {"pixel": 1, "percent": width / 100}
        radius_unit = RADIUS_UNIT.check(radius_unit) or chosen.radius_unit
        speed_unit, source = SPEED_UNIT.check(speed_unit), source or Files()
        path = source.resolve([MAPS / "world.rdr" if path is None else path])[0]
        aircraft, towers, self._lines = source.load(read_script, path)
        aircraft["speed"] *= _SPEED_UNITS[speed_unit]
        towers["radius"] *= radius_units[radius_unit]
        self.traffic = Traffic(aircraft, towers, chosen.boxes)
        self.time = self.time_before = 0.0
        self.layers, self.warp = set(chosen.layers), TimeWarp()
        self._rules = chosen
        if speed_unit == "second":
            self._warn_of_long_flights()

    def _warn_of_long_flights(self) -> None:
        traffic = self.traffic
        durations = np.sort((traffic.leaves - traffic.takeoffs)[traffic.flies])
        typical = durations[len(durations) // 2] if len(durations) else 0
        if typical > _LONG_FLIGHT:
            self.warnings = [
                f"a typical flight lasts {typical / 60:.0f} minutes. "
                "If the script's speeds are pixels per frame, add --speed-unit frame"
            ]

    @classmethod
    def load(
        cls,
        path: str | PathLike[str] | None = None,
        speed_unit: str = SPEED_UNIT.default,
        radius_unit: str | None = RADIUS_UNIT.default,
        rules: str = RULE_SET.default,
    ) -> Self:
        """The same as calling the class."""
        return cls(path, speed_unit, radius_unit, rules)

    @property
    def total(self) -> int:
        return len(self.traffic.leaves)

    @property
    def crashed(self) -> int:
        return int(np.count_nonzero(self.traffic.crashes <= self.time))

    @property
    def survived(self) -> int:
        """Those that have not crashed so far, with any that are still flying or waiting."""
        return self.total - self.crashed

    @property
    def flying(self) -> int:
        traffic = self.traffic
        return int(np.count_nonzero((traffic.takeoffs <= self.time) & (traffic.leaves > self.time)))

    @property
    def waiting(self) -> int:
        return int(np.count_nonzero((self.traffic.takeoffs > self.time) & self.traffic.flies))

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
        self.time_before = self.time
        time = self.time + check_dt(dt) * self.warp.follow(controls)
        while self.traffic.known_until <= time:
            self.traffic.advance()
        self.time = min(time, self.traffic.end)

    def play_sounds(self, mixer: Mixer) -> None:
        play_sounds(self, mixer)

    def summarize_state(self) -> dict[str, float | str]:
        """Only of what has happened: how far ahead the traffic is worked out is no rule."""
        traffic, tracks = self.traffic, self.traffic.sky.tracks
        flown = np.maximum(np.minimum(traffic.leaves, self.time) - traffic.takeoffs, 0)
        return {
            "time": self.time,
            "crashed": hash_integers(np.flatnonzero(traffic.crashes <= self.time)),
            "flown": weighted_sum(flown),
            "x": weighted_sum(tracks["x"] + tracks["vx"] * flown),
            "y": weighted_sum(tracks["y"] + tracks["vy"] * flown),
        }

    def update_many(self, controls: Controls, max_steps: int) -> int:
        if controls.pressed:
            return super().update_many(controls, max_steps)
        tick, steps = STEP * self.warp.factor, 0
        while steps < max_steps and not self.finished:
            # The end is known only once the traffic has been worked out that far.
            until = min(self.traffic.known_until, self.traffic.end)
            self.time, taken = advance_clock(self.time, tick, max_steps - steps - 1, until)
            self.update(controls, STEP)
            steps += taken + 1
        return steps

    def skip_ahead(self) -> float:
        if self.traffic.known_until < np.inf:
            self.traffic.advance()
        self.time = self.time_before = min(self.traffic.known_until, self.traffic.end)
        return self.traffic.progress

    def _make_view(self) -> RadarView:
        return RadarView(self.traffic, self._rules)

    def draw(self, frame: Framebuffer, blend: float = 1.0) -> None:
        self.view.draw(frame, self, check_blend(blend))

    def draw_hud(self, frame: Framebuffer) -> None:
        hud.draw_hud(frame, self)
