"""The sun's and the moon's directions, and the colors of sky and light, through a midsummer day."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.geography import Origin
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import BLACK, WHITE, gradient, mix
from retro3d.gfx.mesh.environment import Light
from retro3d.gfx.sky import SHADES, Sky
from retro3d.gfx.terrain.gbuffer import LIGHT_LEVELS, MAX_AMBIENT
from retro3d.gfx.terrain.water import MAX_WATER_DEPTH, WATER_COLORS

_MADE_UP_LATITUDE = 52.0  # degrees north, of land that is no real place
#: These are towards the nearer pole. The moon is full, so it is opposite the sun.
_DECLINATION, _MOON_DECLINATION = math.radians(20), math.radians(-12)
_SUN_HEIGHTS = (-0.2, -0.07, 0.0, 0.07, 0.24, 0.5)  # sines of its elevation, from night to day
#: Each color has a keyframe for each of the sun's heights.
_COLORS = {
    "zenith": (0x03051A, 0x101848, 0x1E2C6C, 0x264488, 0x2456B4, 0x1C5CD0),
    "middle": (0x101C44, 0x3C3870, 0x80608C, 0x9C90B0, 0x74A4DC, 0x60A4F0),
    "horizon": (0x2C4074, 0x905468, 0xEC8860, 0xFCB478, 0xE8DCC8, 0xC4E0F8),
    "haze": (0x121E40, 0x403860, 0x84607C, 0xB89494, 0xB4C0D4, 0xA0C4EC),
    "shade": (0x243058, 0x48487C, 0x786C9C, 0x7874A4, 0x6C78A8, 0x6478A8),
    "lit": (0x7090D0, 0x505084, 0xFF9068, 0xFFB070, 0xFFECC4, 0xFFFFF0),
    "halo": (0x000000, 0x602008, 0x983C08, 0x905414, 0x605028, 0x484838),
    "cloud": (0x44547C, 0x80506C, 0xFF9C78, 0xFFD0A0, 0xFFF8EC, 0xFFFFFF),
    "cloud_shade": (0x0E1630, 0x302C54, 0x685080, 0x887898, 0x94A0C0, 0x98B0D4),
    "glitter": (0xC8D8F8, 0x584870, 0xFF9858, 0xFFD890, 0xFFF0C8, 0xFFFFF0),
    "water": (0x283860, 0x404068, 0x706888, 0x9890A0, 0xD8DCE0, 0xFFFFFF),
    "lamp": (0xFFC060, 0xFFC060, 0x604018, 0x000000, 0x000000, 0x000000),
}
_HAZINESS = {"haze": 150, "horizon": 170, "middle": 20}  # out of 256
_MOONRISE = _SUN_HEIGHTS[1]  # the light is so flat here that shadows can switch sides unseen
_WATER = gradient(
    np.linspace(0, MAX_WATER_DEPTH, WATER_COLORS),
    {0: 0xF0FCF8, 0.6: 0xE0F8F0, 1.2: 0x70D8C8, 9: 0x28A8BC, 26: 0x146CA4, 60: 0x0C407C},
)
#: With few shades of one hue, water is the darkest, and has a pale line of surf.
_ONE_HUE_WATER = gradient(np.linspace(0, MAX_WATER_DEPTH, WATER_COLORS), {0.7: WHITE, 1.5: BLACK})


class Daylight(NamedTuple):
    sky: Sky
    moon: Vector
    light: Vector  # towards whichever of the two lights the land
    light_colors: NDArray[np.uint32]  # one for each of the G-buffer's light levels
    water: NDArray[np.uint32]  # by depth
    colors: dict[str, int]
    on_meshes: Light
    reflection: NDArray[np.uint32]  # the sky's shades, as water shows them
    is_one_hue: bool
    darkness: float  # from 0 by day to 1, when all the stars are out


def _direction_to(hour: float, declination: float, latitude: float) -> Vector:
    """Return the unit vector towards a body in the sky, from its hour angle and declination."""
    hour_angle = math.radians(15 * (hour - 12))
    meridian, pole = math.cos(declination) * math.cos(hour_angle), math.sin(declination)
    sine, cosine = math.sin(math.radians(abs(latitude))), math.cos(math.radians(latitude))
    return Vector(
        -math.cos(declination) * math.sin(hour_angle),
        meridian * cosine + pole * sine,
        (meridian * sine - pole * cosine) * (-1 if latitude < 0 else 1),
    )


def _tinted(colors: NDArray[np.uint32], tint: int) -> NDArray[np.uint32]:
    levels = colors.view(np.uint8).reshape(-1, 4) * (
        np.array(list(tint.to_bytes(4, "little"))) / 255
    )
    return levels.astype(np.uint8).view(np.uint32).ravel()


def _monochrome_colors(colors: dict[str, int], day: float) -> dict[str, int]:
    """Return colors for a monochrome display, on which blue sky and grass would look the same."""
    paler = dict.fromkeys(("zenith", "middle", "horizon"), 190 * day) | {"shade": 50 * (1 - day)}
    changed = {name: mix(colors[name], WHITE, int(weight)) for name, weight in paler.items()}
    lit = mix(mix(colors["lit"], WHITE, 200), BLACK, int(25 * day))
    return changed | {"lit": lit, "haze": mix(colors["haze"], BLACK, 50)}


@lru_cache(maxsize=4)
def daylight(
    hour: float, is_one_hue: bool = False, haze: int | None = None, origin: Origin | None = None
) -> Daylight:
    """Return the lighting at an hour of the day. Equal calls return the same object."""
    latitude = origin.latitude if origin else _MADE_UP_LATITUDE
    sun = _direction_to(hour, _DECLINATION, latitude)
    moon = _direction_to(hour + 12, _MOON_DECLINATION, latitude)
    stage, t = divmod(float(np.interp(sun.y, _SUN_HEIGHTS, range(len(_SUN_HEIGHTS)))), 1)
    before, after = int(stage), min(int(stage) + 1, len(_SUN_HEIGHTS) - 1)
    now = {name: mix(c[before], c[after], int(256 * t)) for name, c in _COLORS.items()}
    if haze is not None:  # A landscape's own haze shows by day, and gives way to the sunset's.
        for name, weight in _HAZINESS.items():
            now[name] = mix(now[name], haze, int(weight * min(max(sun.y / 0.3 - 0.2, 0), 1)))
    if is_one_hue:
        now |= _monochrome_colors(now, min(max(sun.y / 0.1 + 0.6, 0.0), 1.0))
    stops = {-0.12: now["haze"], 0.0: now["horizon"], 0.16: now["middle"], 0.6: now["zenith"]}
    shades = gradient(np.linspace(-1, 1, SHADES), stops)
    # Below the horizon the disc would show through the haze.
    disc = 0xFFFCE8 if sun.y > 0 else -1
    light = sun if sun.y > _MOONRISE else moon
    light = light._replace(y=max(light.y, 0.06)).unit()
    # This is auto-exposure: under a low sun, less light is enough to look fully lit.
    full = MAX_AMBIENT + (LIGHT_LEVELS - MAX_AMBIENT) * min(0.22 + 0.7 * light.y, 0.85)
    levels = {
        0: mix(BLACK, now["shade"], 130),
        MAX_AMBIENT: now["shade"],
        full: mix(now["shade"], now["lit"], 210),
    }
    levels[LIGHT_LEVELS] = now["lit"]
    return Daylight(
        Sky(shades, sun, disc, now["halo"]),
        moon,
        light,
        gradient(np.arange(LIGHT_LEVELS), levels),
        _tinted(_ONE_HUE_WATER if is_one_hue else _WATER, now["water"]),
        now,
        Light(light, mix(BLACK, now["lit"], 130), mix(now["cloud_shade"], WHITE, 95)),
        0 * shades if is_one_hue else shades,
        is_one_hue,
        min(max((-0.02 - sun.y) / 0.15, 0.0), 1.0),
    )


BLACK_SKY = Sky(np.zeros(SHADES, np.uint32), Vector(0.0, 1.0, 0.0), -1, 0)
