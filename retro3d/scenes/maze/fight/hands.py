"""The weapon that the player holds."""

import math
from functools import lru_cache

from retro3d.formats.cub.textures import bundled_frames
from retro3d.gfx.draw2d.sprites import Sprite, draw_sprites, rgba_of, square_size
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.texture import resized
from retro3d.scenes.maze.fight.arsenal import RAISE_SECONDS, Arsenal
from retro3d.scenes.maze.fight.stats import WEAPON_NAMES

_HEIGHT = 96 / 180  # of the frame's: a whole multiple of its picture at 180 and 360 rows
_ATTACK_FRAME_SECONDS = 0.08
_SWAY, _DIP = 0.07, 0.05  # of the picture's side


@lru_cache(maxsize=32)
def _held(weapon: int, pose: int, rows: int, pixel_aspect: float) -> Sprite:
    """Scaled by the nearest pixel, so that it stays as sharp as the sprites."""
    picture = bundled_frames(f"{WEAPON_NAMES[weapon]}.png")[pose]
    width, height = square_size(round(rows * _HEIGHT), pixel_aspect)
    return Sprite(rgba_of(resized(picture, height, width)))


def draw_weapon(
    frame: Framebuffer, arsenal: Arsenal, gait: tuple[float, float], tint: int | None = None
) -> None:
    """`gait` is the phase of the player's steps in radians, and their pace from 0 to 1."""
    pose = 1 + int(arsenal.since_use / _ATTACK_FRAME_SECONDS)
    rows = min(frame.height, round(1.2 * frame.height * frame.aspect))
    sprite = _held(arsenal.weapon, pose if pose <= 3 else 0, rows, frame.pixel_aspect)
    (width, height), (phase, pace) = sprite.size, gait
    lowered = max(1 - arsenal.since_raised / RAISE_SECONDS, 0)
    x = (frame.width - width) / 2 + _SWAY * width * pace * math.sin(phase / 2)
    y = frame.height - height * (1 - _DIP * pace * math.cos(phase / 2) ** 2 - 0.8 * lowered**2)
    draw_sprites(frame, sprite, x, y, tint)
