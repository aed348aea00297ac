"""The aircraft's visual effects: wingtip trails and lights, and the fire or spray of a crash.

The particles are functions of time, so a frame needs no history but the aircraft's last poses.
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
from retro3d.scenes.flight.aircraft import MIN_SPEED, Aircraft
from retro3d.scenes.flight.appearance import Appearance
from retro3d.scenes.land.daylight import Daylight
from retro3d.scenes.land.sky import GLOW, SMOKE

_TRAIL_LENGTH, _TRAIL_PARTICLES = 15.0, 48  # meters, and particles for each wing
_GRAVITY = 14.0


class Wake:
    """A Wake is the particles of the trails, the engines' glow and the wingtip lights."""

    SIZE = 2 * _TRAIL_PARTICLES + 4

    def __init__(self, particles: NDArray[np.void], appearance: Appearance) -> None:
        """`particles` holds SIZE records, which `follow` updates directly."""
        along = np.linspace(0, 1, _TRAIL_PARTICLES).repeat(2)
        self.appearance = appearance
        wingtips, nozzles = (
            _pair(appearance.wingtip),
            _pair(appearance.nozzle or appearance.wingtip),
        )
        local = np.insert([*wingtips * _TRAIL_PARTICLES, *nozzles, *wingtips], 3, 1, axis=1)
        behind = np.append(along, [0] * 4)[:, None]
        #: This matrix maps the aircraft's axes and position, now and earlier, to the particles'.
        self._weights = np.hstack([local * (1 - behind), local * behind])
        self._fading = 0.75 * (1 - along)
        particles["sprite"] = GLOW
        # The last four are the two nozzles and the two wingtip lights.
        particles["radius"] = [*0.17 + 0.06 * along, 0.75, 0.75, 0.4, 0.4]
        particles["dark"][-4:] = 0xFF6010, 0xFF6010, 0xFF1000, 0x00FF40
        particles["bright"][-4:] = 0xFFE8A0, 0xFFE8A0, 0xFFA090, 0xB0FFC0
        self._positions, self._opacities = particles["position"], particles["opacity"]
        self._dark, self._bright = particles["dark"][:-4], particles["bright"][:-4]
        self._lit_by: Daylight | None = None

    def hide(self) -> None:
        self._opacities.fill(0)

    def follow(self, pose: Pose, aircraft: Aircraft, past: Sequence[Pose], day: Daylight) -> None:
        """`past` has a pose for each tick, newest first. A harder turn leaves thicker trails."""
        ticks = min(int(_TRAIL_LENGTH / (max(aircraft.speed, 1) * TICK)), len(past))
        before = past[ticks - 1] if ticks else pose
        now, then = _axes(pose), _axes(before)
        self._positions[:] = self._weights.dot(np.array(now + then).reshape(8, 3))
        turn = math.dist(now[6:9], then[6:9]) / max(ticks, 1)
        is_jet = self.appearance.nozzle is not None
        is_fast = is_jet and ticks > 0 and aircraft.speed >= MIN_SPEED
        np.multiply(self._fading, min(0.25 + 250 * turn, 1) * is_fast, out=self._opacities[:-4])
        glow = is_jet * aircraft.throttle * (0.7 + day.darkness)
        self._opacities[-4:] = glow, glow, day.darkness, day.darkness
        if day is not self._lit_by:
            self._dark[:] = self._bright[:] = day.colors["cloud"]
            self._lit_by = day


def _pair(right: Vector) -> list[Vector]:
    return [right._replace(x=-right.x), right]


def _axes(pose: Pose) -> tuple[float, ...]:
    position, axes = pose
    return *axes.right, *axes.up, *axes.forward * -1.0, *position


class _Burst(NamedTuple):
    """A burst's particles are thrown out, slow down, and change color through their lives."""

    particle_count: int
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
_RANDOM = np.random.default_rng(8).random((4, 100))
_WIND = np.array([3.0, 0.0, 1.0])


def _burst(burst: _Burst, position: Vector, seconds: float) -> NDArray[np.void]:
    bearing, climb, vigor, haste = _RANDOM[:, : burst.particle_count]
    if burst.repeats:
        ages = seconds - np.linspace(0, burst.life, burst.particle_count, endpoint=False)
        ages = np.where(ages > 0, ages % burst.life, burst.life)
    else:
        ages = np.minimum(seconds * (0.6 + 0.9 * haste), burst.life)
    spent = ages / burst.life
    # Each is thrown outwards against drag, drifts with the wind, and rises or falls.
    azimuth = 2 * np.pi * bearing
    up = 0.15 + 0.85 * climb
    level = np.sqrt(1.001 - up * up)
    directions = np.stack([np.cos(azimuth), up / level, np.sin(azimuth)], axis=1)
    thrown = burst.speed * (0.3 + 0.7 * vigor) * (1 - np.exp(-burst.drag * ages)) / burst.drag
    positions = directions * (thrown * level)[:, None] + ages[:, None] * _WIND + position
    positions[:, 1] += ages * (burst.rise if burst.rise > 0 else -_GRAVITY / 2 * ages)
    particles = np.zeros(burst.particle_count, PARTICLE)
    particles["position"] = positions
    particles["sprite"] = burst.sprite
    particles["radius"] = np.interp(spent, (0, 1), burst.radii)
    particles["opacity"] = (3 * (1 - spent)).clip(0, 1) * (positions[:, 1] > position.y - 8)
    particles["bright"] = gradient(spent, burst.colors)
    later = gradient(spent + 0.25, burst.colors)
    particles["dark"] = later - ((later >> 2) & 0x3F3F3F)
    return particles


def wreck(position: Vector, seconds: float, is_on_water: bool) -> NDArray[np.void]:
    """Return the particles of a crash that happened `seconds` ago."""
    bursts = [b for b in (_SPLASH if is_on_water else _FIRE) if b.repeats or seconds < 2 * b.life]
    return np.concatenate([_burst(burst, position, seconds) for burst in bursts], dtype=PARTICLE)
