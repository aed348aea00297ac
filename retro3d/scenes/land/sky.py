"""What is in the land's sky: clouds, stars and the moon."""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from retro3d.bundled import ASSETS
from retro3d.formats.image import read_image
from retro3d.geometry.camera import Camera
from retro3d.geometry.vector import ORIGIN
from retro3d.gfx.color import gradient, mix
from retro3d.gfx.draw2d.shapes import fill_rect
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.particles import PARTICLE, Haze, ParticleAtlas, draw_particles, particle_atlas
from retro3d.scenes.land.daylight import Daylight
from retro3d.scenes.land.fields import Land

CLOUD_SPRITES, SMOKE, GLOW, MOON = 4, 4, 5, 6
_PERIOD = 100_000.0  # meters, after which the clouds repeat
_CLOUDS, _PARTICLES_PER_CLOUD = 850, 4
_STARS, _FAR = 900, 1e7


@cache
def particle_sprites() -> ParticleAtlas:
    return particle_atlas(read_image(ASSETS / "flight" / "puffs.png") >> np.uint32(16))


def cloud_base(land: Land) -> float:
    """Return the clouds' altitude: below the highest peaks, and well above the valleys."""
    return land.lowland + min(max(0.55 * (land.top - land.lowland), 1100), 2200)


def _hides_first_view(land: Land, centers: NDArray, sizes: NDArray) -> NDArray[np.bool_]:
    """Return which clouds would block the view of a flight that starts as high as they are."""
    x, z, altitude, heading = land.start()
    east, south = np.moveaxis((centers - (x, z) + _PERIOD / 2) % _PERIOD - _PERIOD / 2, -1, 0)
    sine, cosine = math.sin(math.radians(heading)), math.cos(math.radians(heading))
    ahead, aside = east * sine - south * cosine, east * cosine + south * sine
    is_in_the_way = (abs(ahead - 5000) < 6000) & (abs(aside) < 1200 + 2 * sizes)
    return np.asarray(is_in_the_way & (altitude > cloud_base(land) - 700))


class Clouds:
    def __init__(self, land: Land, room: int = 0) -> None:
        """`spare` has `room` more particles, which are sorted and drawn with the clouds."""
        rng, shape = np.random.default_rng(2), (_CLOUDS, _PARTICLES_PER_CLOUD)
        sizes = 260 + 750 * rng.random((_CLOUDS, 1)) ** 2.5
        offsets = rng.uniform(-1, 1, (*shape, 2))
        radii = sizes * (1.15 - 0.5 * np.linalg.norm(offsets, axis=2))
        self._offsets = offsets.reshape(-1, 2)
        self._all = np.zeros(radii.size + room, PARTICLE)
        self.particles, self.spare = self._all[: radii.size], self._all[radii.size :]
        centers = rng.random((_CLOUDS, 1, 2)) * _PERIOD
        positions, heights = self.particles["position"], radii * rng.uniform(0.35, 0.6, shape)
        positions[:, ::2] = (centers + 1.1 * offsets * sizes[..., None]).reshape(-1, 2)
        positions[:, 1] = cloud_base(land) + heights.ravel()
        self._radii = radii * ~_hides_first_view(land, centers, sizes)
        self._fraction = math.nan
        self.thin_out(1.0)
        self.particles["opacity"] = 1.35
        self.particles["sprite"] = rng.integers(CLOUD_SPRITES, size=radii.size)
        self._lit_by: Daylight | None = None

    def thin_out(self, fraction: float) -> None:
        """Keep this fraction of the clouds. They shrink away one after another as it falls."""
        if fraction != self._fraction:
            growth = (11 * fraction - np.linspace(0, 10, _CLOUDS)).clip(0, 1)
            self.particles["radius"] = (self._radii * growth[:, None]).ravel()
            self._fraction = fraction

    def draw(self, frame: Framebuffer, camera: Camera, day: Daylight, distance: float) -> None:
        dark, bright = day.colors["cloud_shade"], day.colors["cloud"]
        if day is not self._lit_by:  # the side of a cloud that is away from the sun is duller
            facing = self._offsets @ (day.light.x, day.light.z)
            self.particles["bright"] = gradient(facing, {-3.3: dark, 0.3: bright})
            self.particles["dark"], self._lit_by = dark, day
        haze = Haze(min(1.4 * distance, _PERIOD / 2), _PERIOD)
        immersion = draw_particles(frame, camera, particle_sprites(), self._all, haze)
        if immersion > 0.25:  # inside a cloud, the whole view turns white
            veil = mix(dark, bright, 170)
            fill_rect(frame, 0, 0, frame.width, frame.height, veil, min(2 * immersion - 0.5, 0.8))


@cache
def _stars() -> NDArray[np.void]:
    """Return the stars' particles, and one more at the end for the moon."""
    rng, stars = np.random.default_rng(3), np.zeros(_STARS + 1, PARTICLE)
    directions = rng.normal(size=(len(stars), 3))
    directions[::3, 0] = (
        0.6 * np.abs(directions[::3, 1]) + 0.15 * directions[::3, 0]
    )  # the Milky Way
    directions[:, 1] = np.abs(directions[:, 1])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    stars["position"], stars["sprite"] = directions * _FAR, GLOW
    stars["radius"] = _FAR * (0.0021 + 0.0016 * rng.random(len(stars)) ** 8)
    stars["opacity"] = (0.35 + rng.random(len(stars)) ** 2) * (directions[:, 1] * 7).clip(0, 1)
    stars["dark"] = stars["bright"] = rng.choice([0xFFFFFF, 0xC8D8FF, 0xFFE8C8], len(stars))
    return stars


@lru_cache(maxsize=2)
def _night_sky(darkness: float, moon: tuple[float, float, float]) -> NDArray[np.void]:
    sky = _stars().copy()
    sky["opacity"] *= darkness
    opacity = min(max(moon[1] * 20, 0), 1) * min(0.3 + 2 * darkness, 1)
    sky[-1] = np.multiply(moon, _FAR / 2), 0.05 * _FAR, opacity, MOON, 0x8898C0, 0xFFFFF0
    return sky


def draw_night_sky(frame: Framebuffer, camera: Camera, day: Daylight) -> None:
    if day.darkness or day.moon.y > 0:
        at_origin = Camera(camera.fov, ORIGIN, camera.orientation)
        draw_particles(frame, at_origin, particle_sprites(), _night_sky(day.darkness, day.moon))
