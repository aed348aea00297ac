"""The radar scene moves a clock through traffic that is worked out ahead of it."""

from os import PathLike
from typing import Any, Self

import numpy as np

from retro3d.argument_errors import public
from retro3d.bundled import MAPS
from retro3d.controls import Controls
from retro3d.formats.radar import read_script
from retro3d.formats.source import Files
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import STEP, Scene, check_blend, check_dt
from retro3d.scenes.radar import view
from retro3d.scenes.radar.entry import KEYS, LAYER_KEYS, RADIUS_UNIT, RULE_SET, RULES, SPEED_UNIT
from retro3d.scenes.radar.fates import list_fates
from retro3d.scenes.radar.sounds import play_sounds
from retro3d.scenes.radar.traffic import Traffic
from retro3d.scenes.summary import hash_integers, weighted_sum
from retro3d.scenes.time_warp import TimeWarp, advance_clock
from retro3d.sound.mixer import Mixer
from retro3d.ui.layout import LEFT, MARGIN, TOP, anchor

_SPEED_UNITS = {"second": 1, "frame": 60}
_LAYERS = {key.name for key in LAYER_KEYS}
_LONG_FLIGHT = 120  # seconds


@public
class Radar(Scene):
    """A Radar runs a my_radar script. docs/students/radar.md gives the format and the rules."""

    title = "My Airline Trafic Simulator"  # spelled as the school's subject has it
    bindings = KEYS

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        speed_unit: str = SPEED_UNIT.default,
        radius_unit: str | None = RADIUS_UNIT.default,
        rules: str = RULE_SET.default,
        *,
        source: Files | None = None,
    ) -> None:
        """Open a script, or the bundled one, or raise FileError. The rules give default units."""
        self._rules = RULES[RULE_SET.check(rules)]
        width, _ = self.window_size = self._rules.size
        radius_unit = RADIUS_UNIT.check(radius_unit) or self._rules.radius_unit
        speed_unit = SPEED_UNIT.check(speed_unit)
        source = source or Files()
        path = source.resolve([MAPS / "world.rdr" if path is None else path])[0]
        aircraft, towers, self._lines = source.load(read_script, path)
        aircraft["speed"] *= _SPEED_UNITS[speed_unit]
        towers["radius"] *= width / 100 if radius_unit == "percent" else 1
        self.traffic = traffic = Traffic(aircraft, towers, self._rules.square_hitboxes)
        self.time = self._time_before = 0.0
        self.layers = set(self._rules.layers)
        self.warp = TimeWarp()
        durations = np.sort((traffic.ends - traffic.takeoffs)[traffic.flies])
        typical = durations[len(durations) // 2] if len(durations) else 0
        if speed_unit == "second" and typical > _LONG_FLIGHT:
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
        """Open a script, as calling the class does."""
        return cls(path, speed_unit, radius_unit, rules)

    @property
    def total(self) -> int:
        return len(self._lines)

    @property
    def crashed(self) -> int:
        return int(np.count_nonzero(self.traffic.crashes <= self.time))

    @property
    def survived(self) -> int:
        """Count the aircraft that have not crashed, including those still flying or waiting."""
        return self.total - self.crashed

    @property
    def flying(self) -> int:
        return int(np.count_nonzero(self.traffic.is_airborne(self.time)))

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
        """Return what has become of each aircraft so far, in the script's order."""
        return list_fates(self.traffic, self.time, self._lines)

    def update(self, controls: Controls, dt: float) -> None:
        self.layers ^= controls.pressed & _LAYERS
        self._time_before = self.time
        time = self.time + check_dt(dt) * self.warp.follow(controls)
        while self.traffic.known_until <= time:
            self.traffic.advance()
        self.time = min(time, self.traffic.end)

    def play_sounds(self, mixer: Mixer) -> None:
        play_sounds(mixer, self.traffic, self.time, self._rules.size[0])

    def summarize_state(self) -> dict[str, float | str]:
        """Summarize only the past, since how far ahead the traffic is worked out may change."""
        everyone = np.arange(self.total)
        xs, ys = self.traffic.positions(everyone, self.time)
        return {
            "time": self.time,
            "crashed": hash_integers(np.flatnonzero(self.traffic.crashes <= self.time)),
            "flown": weighted_sum(self.traffic.seconds_flown(everyone, self.time)),
            "x": weighted_sum(xs),
            "y": weighted_sum(ys),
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
        self.time = self._time_before = min(self.traffic.known_until, self.traffic.end)
        return self.traffic.progress

    def draw(self, frame: Framebuffer, blend: float = 1.0) -> None:
        time = self.time - (self.time - self._time_before) * (1 - check_blend(blend))
        view.draw_airspace(frame, self.traffic, self._rules, time, self.layers)

    def draw_hud(self, frame: Framebuffer) -> None:
        view.draw_counts(frame, self.total, self.flying, self.crashed, self.waiting)
        anchor(frame, LEFT, TOP).text(MARGIN, MARGIN, self.warp.label)
        if "chronometer" in self.layers:
            view.draw_chronometer(frame, self.time)
