"""What the aircraft leaves in the air: wingtip trails, and the fire or spray of a crash.

Each is a formula of time, so a picture needs no history but the aircraft's last poses.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.camera import Pose
from retro3d.geometry.smoothing import TICK
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gradient
from retro3d.gfx.particles import PARTICLE
from retro3d.scenes.flight.aircraft import SLOWEST, Aircraft
from retro3d.scenes.flight.daylight import Daylight
from retro3d.scenes.flight.heavens import GLOW, SMOKE

_TRAIL_LENGTH, _TRAIL_PUFFS = 15.0, 48  # meters, and to each wing
_WINGTIPS, _NOZZLES = [(-6.15, 0.3, 3.2), (6.15, 0.3, 3.2)], [(-0.62, 0, 6.6), (0.62, 0, 6.6)]
_GRAVITY = 14.0


class Wake:
    """The trails, the engines' glow and the lights at the wingtips."""

    SIZE = 2 * _TRAIL_PUFFS + 4

    def __init__(self, puffs: NDArray[np.void]) -> None:
        """It keeps SIZE puffs up to date."""
        along = np.linspace(0, 1, _TRAIL_PUFFS).repeat(2)
        local = np.insert([*_WINGTIPS * _TRAIL_PUFFS, *_NOZZLES, *_WINGTIPS], 3, 1, axis=1)
        behind = np.append(along, [0] * 4)[:, None]
        #: Each puff's place, from the axes and the position of the aircraft now and a moment ago.
        self._weights = np.hstack([local * (1 - behind), local * behind])
        self._fading = 0.75 * (1 - along)
        puffs["sprite"], puffs["radius"] = GLOW, [*0.17 + 0.06 * along, 0.75, 0.75, 0.4, 0.4]
        puffs["dark"][-4:] = 0xFF6010, 0xFF6010, 0xFF1000, 0x00FF40
        puffs["bright"][-4:] = 0xFFE8A0, 0xFFE8A0, 0xFFA090, 0xB0FFC0
        self._places, self._opacities = puffs["position"], puffs["opacity"]
        self._dark, self._bright = puffs["dark"][:-4], puffs["bright"][:-4]
        self._lit_by: Daylight | None = None

    def hide(self) -> None:
        self._opacities.fill(0)

    def follow(self, pose: Pose, aircraft: Aircraft, past: Sequence[Pose], day: Daylight) -> None:
        """`past` has a pose for each tick, newest first. A harder turn leaves thicker trails."""
        ticks = min(int(_TRAIL_LENGTH / (max(aircraft.speed, 1) * TICK)), len(past))
        before = past[ticks - 1] if ticks else pose
        now, then = _axes(pose), _axes(before)
        self._places[:] = self._weights.dot(np.array(now + then).reshape(8, 3))
        turn = math.dist(now[6:9], then[6:9]) / max(ticks, 1)
        is_fast = ticks > 0 and aircraft.speed >= SLOWEST
        np.multiply(self._fading, min(0.25 + 250 * turn, 1) * is_fast, out=self._opacities[:-4])
        glow = aircraft.throttle * (0.7 + day.darkness)
        self._opacities[-4:] = glow, glow, day.darkness, day.darkness
        if day is not self._lit_by:
            self._dark[:] = self._bright[:] = day.colors["cloud"]
            self._lit_by = day


def _axes(pose: Pose) -> tuple[float, ...]:
    position, turn = pose
    return *turn.right, *turn.up, *turn.forward * -1.0, *position


class _Burst(NamedTuple):
    """Puffs that are thrown out, slow down, and change color through their lives."""

    puffs: int
    speed: float  # meters a second
    drag: float
    rise: float  # meters a second; below 0, they fall as stones do
    radii: tuple[float, float]  # at birth and at death
    life: float  # seconds
    colors: dict[float, int]
    sprite: int = SMOKE
    repeats: bool = False


_FLAME = {0: 0xFFFFFF, 0.15: 0xFFF880, 0.35: 0xFFA828, 0.55: 0xC04818, 0.7: 0x484040, 1: 0x383838}
_FIRE = (
    _Burst(44, 85, 2.6, 9, (8, 17), 3.0, _FLAME),
    _Burst(70, 75, 0.5, -1, (1.2, 0.5), 3.6, {0: 0xFFFFC0, 0.5: 0xFF9020, 1: 0x602010}, GLOW),
    _Burst(30, 42, 0.3, -1, (1.2, 1.2), 4.5, {0: 0x484850, 1: 0x303038}),
    _Burst(22, 14, 1.5, 12, (6.5, 3), 1.1, _FLAME, repeats=True),
    _Burst(44, 6, 0.7, 11, (3.5, 17), 9, {0: 0x582818, 0.1: 0x302C2C, 1: 0x78787C}, repeats=True),
)
_SPLASH = (
    _Burst(100, 46, 0.7, -1, (5, 11), 4.2, {0: 0xFFFFFF, 1: 0xD0ECF8}),
    _Burst(70, 62, 0.4, -1, (0.7, 0.5), 4.5, {0: 0xFFFFFF, 1: 0xFFFFFF}, GLOW),
    _Burst(24, 9, 0.6, 3, (3, 10), 6, {0: 0xF0F8FF, 1: 0xC8D8E0}, repeats=True),
)
_CHANCES = np.random.default_rng(8).random((4, 100))
_WIND = np.array([3.0, 0.0, 1.0])


def _burst(burst: _Burst, place: Vector, seconds: float) -> NDArray[np.void]:
    bearing, climb, vigor, haste = _CHANCES[:, : burst.puffs]
    if burst.repeats:
        ages = seconds - np.linspace(0, burst.life, burst.puffs, endpoint=False)
        ages = np.where(ages > 0, ages % burst.life, burst.life)
    else:
        ages = np.minimum(seconds * (0.6 + 0.9 * haste), burst.life)
    up, turn, spent = 0.15 + 0.85 * climb, 2 * np.pi * bearing, ages / burst.life
    ways = np.stack([np.cos(turn), up / np.sqrt(1.001 - up * up), np.sin(turn)], axis=1)
    thrown = burst.speed * (0.3 + 0.7 * vigor) * (1 - np.exp(-burst.drag * ages)) / burst.drag
    puffs = np.zeros(burst.puffs, PARTICLE)
    puffs["position"] = (
        ways * (thrown * np.sqrt(1.001 - up * up))[:, None] + ages[:, None] * _WIND + place
    )
    puffs["position"][:, 1] += ages * (burst.rise if burst.rise > 0 else -_GRAVITY / 2 * ages)
    puffs["radius"], puffs["sprite"] = np.interp(spent, (0, 1), burst.radii), burst.sprite
    puffs["opacity"] = (3 * (1 - spent)).clip(0, 1) * (puffs["position"][:, 1] > place.y - 8)
    puffs["bright"] = gradient(spent, burst.colors)
    later = gradient(spent + 0.25, burst.colors)
    puffs["dark"] = later - (later >> 2 & 0x3F3F3F)
    return puffs


def wreck(place: Vector, seconds: float, is_on_water: bool) -> NDArray[np.void]:
    """So long after the crash."""
    bursts = [b for b in (_SPLASH if is_on_water else _FIRE) if b.repeats or seconds < 2 * b.life]
    return np.concatenate([_burst(burst, place, seconds) for burst in bursts], dtype=PARTICLE)
