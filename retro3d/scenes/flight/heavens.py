"""What is in the flight's sky: clouds, stars and the moon."""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from retro3d.bundled import ASSETS
from retro3d.formats.image import read_picture
from retro3d.geometry.camera import Camera
from retro3d.geometry.vector import ORIGIN
from retro3d.gfx.color import gradient, mix
from retro3d.gfx.draw2d.shapes import fill_rect
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.particles import PARTICLE, Haze, ParticleAtlas, draw_particles, particle_atlas
from retro3d.scenes.flight.daylight import Daylight
from retro3d.scenes.flight.land import Land

CLOUD_SPRITES, SMOKE, GLOW, MOON = 4, 4, 5, 6
_PERIOD = 100_000.0  # meters, after which the clouds repeat
_CLOUDS, _PUFFS_PER_CLOUD = 850, 4
_STARS, _FAR = 900, 1e7


@cache
def particle_sprites() -> ParticleAtlas:
    return particle_atlas(read_picture(ASSETS / "flight" / "puffs.png") >> np.uint32(16))


def cloud_base(land: Land) -> float:
    """Below the highest peaks, and well above the valleys."""
    return land.lowland + min(max(0.55 * (land.top - land.lowland), 1100), 2200)


def _hides_first_view(land: Land, centers: NDArray, sizes: NDArray) -> NDArray[np.bool_]:
    """A flight that starts as high as the clouds should still see what it was turned to face."""
    x, z, altitude, heading = land.start()
    east, south = np.moveaxis((centers - (x, z) + _PERIOD / 2) % _PERIOD - _PERIOD / 2, -1, 0)
    sine, cosine = math.sin(math.radians(heading)), math.cos(math.radians(heading))
    ahead, aside = east * sine - south * cosine, east * cosine + south * sine
    is_in_the_way = (abs(ahead - 5000) < 6000) & (abs(aside) < 1200 + 2 * sizes)
    return np.asarray(is_in_the_way & (altitude > cloud_base(land) - 700))


class Clouds:
    def __init__(self, land: Land, room: int = 0) -> None:
        """`others` has room for so many more puffs, which are sorted and drawn with the clouds."""
        random, shape = np.random.default_rng(2), (_CLOUDS, _PUFFS_PER_CLOUD)
        sizes = 260 + 750 * random.random((_CLOUDS, 1)) ** 2.5
        offsets = random.uniform(-1, 1, (*shape, 2))
        radii = sizes * (1.15 - 0.5 * np.linalg.norm(offsets, axis=2))
        self._offsets = offsets.reshape(-1, 2)
        self._all = np.zeros(radii.size + room, PARTICLE)
        self.puffs, self.others = self._all[: radii.size], self._all[radii.size :]
        centers = random.random((_CLOUDS, 1, 2)) * _PERIOD
        places, heights = self.puffs["position"], radii * random.uniform(0.35, 0.6, shape)
        places[:, ::2] = (centers + 1.1 * offsets * sizes[..., None]).reshape(-1, 2)
        places[:, 1] = cloud_base(land) + heights.ravel()
        self.puffs["radius"] = (radii * ~_hides_first_view(land, centers, sizes)).ravel()
        self.puffs["opacity"] = 1.35
        self.puffs["sprite"] = random.integers(CLOUD_SPRITES, size=radii.size)
        self._lit_by: Daylight | None = None

    def draw(self, frame: Framebuffer, camera: Camera, day: Daylight, distance: float) -> None:
        dark, bright = day.colors["cloud_shade"], day.colors["cloud"]
        if day is not self._lit_by:  # the side of a cloud that is away from the sun is duller
            facing = self._offsets @ (day.light.x, day.light.z)
            self.puffs["bright"] = gradient(facing, {-3.3: dark, 0.3: bright})
            self.puffs["dark"], self._lit_by = dark, day
        haze = Haze(min(1.4 * distance, _PERIOD / 2), _PERIOD)
        inside = draw_particles(frame, camera, particle_sprites(), self._all, haze)
        if inside > 0.25:
            veil = mix(dark, bright, 170)
            fill_rect(frame, 0, 0, frame.width, frame.height, veil, min(2 * inside - 0.5, 0.8))


@cache
def _stars() -> NDArray[np.void]:
    """The last is for the moon."""
    random, stars = np.random.default_rng(3), np.zeros(_STARS + 1, PARTICLE)
    ways = random.normal(size=(len(stars), 3))
    ways[::3, 0] = 0.6 * np.abs(ways[::3, 1]) + 0.15 * ways[::3, 0]  # the Milky Way
    ways[:, 1] = np.abs(ways[:, 1])
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    stars["position"], stars["sprite"] = ways * _FAR, GLOW
    stars["radius"] = _FAR * (0.0021 + 0.0016 * random.random(len(stars)) ** 8)
    stars["opacity"] = (0.35 + random.random(len(stars)) ** 2) * (ways[:, 1] * 7).clip(0, 1)
    stars["dark"] = stars["bright"] = random.choice([0xFFFFFF, 0xC8D8FF, 0xFFE8C8], len(stars))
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
