"""What a fight adds to the HUD: health, ammunition, the sights, and where a blow came from."""

import cmath
import math

import numpy as np

from retro3d.gfx.color import BLACK, WHITE, mix
from retro3d.gfx.draw2d.shapes import draw_lines
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.jit import kernel
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES, floats, ints, load, ramp, store
from retro3d.scenes.maze.fight.fight import Fight
from retro3d.scenes.maze.fight.stats import FULL_HEALTH, WEAPON_NAMES
from retro3d.scenes.maze.player import Player
from retro3d.ui.layers import Layers, bottom_rows, middle_rows, top_rows
from retro3d.ui.layout import (
    BOTTOM,
    CENTER,
    LEFT,
    MARGIN,
    MIDDLE,
    RIGHT,
    TOP,
    anchor,
    dots_across,
    dots_down,
    shade,
)

_RED, _AMBER, _GREEN, _GRAY = 0xFF4030, 0xFFD050, 0x70E060, 0xC8CCD8
_BLOOD, _DARK_BLOOD = 0xE01000, 0x400000
_FLASH_SECONDS, _POINTER_SECONDS, _MARK_SECONDS = 0.4, 1.0, 0.15
_EDGE_SHARE = 0.2  # of the frame's width, that a blow reddens on each side
_BAR_WIDTH = 52
_SIGHTS = np.array([(-4, 0, -2, 0), (2, 0, 4, 0), (0, -4, 0, -2), (0, 2, 0, 4)])
_HIT_MARK = np.array([(3 * x, 3 * y, 6 * x, 6 * y) for x in (-1, 1) for y in (-1, 1)])
#: The segments of an arc with a point at its top, as complex numbers, which turn by a product.
_ARC = np.exp(1j * np.array([-0.42, -0.26, -0.1, 0, 0.1, 0.26, 0.42])) * [1, 1, 1, 1.16, 1, 1, 1]
_POINTER = -1j * np.column_stack([_ARC[:-1], _ARC[1:]])


def draw_fight(frame: Framebuffer, layers: Layers, fight: Fight, player: Player) -> None:
    hero = fight.hero
    since_hurt = float(hero["since_hurt"])
    is_recent = since_hurt < _POINTER_SECONDS
    turn = math.radians(player.turn_to(hero["hurt_x"], hero["hurt_y"])) if is_recent else 0.0
    # Called with no strength too, so that the first frame compiles it and not the first blow.
    strength, lean = max(1 - since_hurt / _FLASH_SECONDS, 0.0), 0.3 * math.sin(turn)
    _redden_edges(frame.pixels, strength * (0.7 - lean), strength * (0.7 + lean))
    if is_recent:
        _draw_pointer(frame, turn)
    has_hit, weapon = hero["since_hit"] < _MARK_SECONDS, fight.arsenal.weapon
    layers.draw(frame, middle_rows(frame, 9), _paint_sights, has_hit)
    gauges = int(hero["health"]), weapon, fight.arsenal.ammo.get(weapon)
    layers.draw(frame, bottom_rows(frame, 32), _paint_gauges, *gauges)
    if share := fight.boss_health():
        layers.draw(frame, top_rows(frame, 26), _paint_boss, share)


@kernel
def _redden_edges(pixels: Array2D[np.uint32], left: float, right: float) -> None:
    """Each with its own opacity, which fades towards the middle and leaves the attacker clear."""
    height, width = pixels.shape
    depth = int(width * _EDGE_SHARE) if left + right > 0.0 else 0
    for y in range(height):
        for x in range(0, depth, LANES):
            inwards, count = floats(ramp() + x) / depth, depth - x
            for start, opacity in (0, left * (1.0 - inwards)), (width - depth, right * inwards):
                at, weight = y * width + start + x, ints(256.0 * opacity)
                store(pixels, at, mix(load(pixels, at, count), _BLOOD, weight), count)


def _paint_sights(frame: Framebuffer, has_hit: bool) -> None:
    sights = anchor(frame, CENTER, MIDDLE)
    sights.moved(1, 1).lines(_SIGHTS, BLACK)
    sights.lines(_SIGHTS)
    if has_hit:
        sights.lines(_HIT_MARK, _AMBER)


def _paint_boss(frame: Framebuffer, share: float) -> None:
    middle = anchor(frame, CENTER, TOP)
    width = dots_across(frame) // 3
    middle.text(-width // 2 - 14, 16, "Boss")
    middle.bar(0, 17, width, 6, share, _RED)


def _draw_pointer(frame: Framebuffer, turn: float) -> None:
    """On a ring around the sights, where up is ahead. `turn` is to the right, in radians."""
    ends = (_POINTER * cmath.rect(0.24 * frame.height, turn)).view(np.float64).reshape(-1, 2)
    middle = frame.width / 2, frame.height / 2
    segments = (ends / (frame.pixel_aspect, 1) + middle).reshape(-1, 4)
    draw_lines(frame, segments, BLACK, 5 * frame.ui_scale)
    draw_lines(frame, segments, _RED, 3 * frame.ui_scale)


def _paint_gauges(frame: Framebuffer, health: int, weapon: int, ammo: int | None) -> None:
    size = 2 if dots_down(frame) >= 170 else 1
    color = _RED if health <= 25 else _AMBER if health <= 50 else _GREEN
    corner = anchor(frame, LEFT, BOTTOM).moved(MARGIN, -MARGIN)
    corner.bar(0, -5, _BAR_WIDTH, 5, health / FULL_HEALTH, color)
    corner.text(0, -8 - 7 * size, f"+{health}", color, size)
    corner = anchor(frame, RIGHT, BOTTOM).moved(-MARGIN, -MARGIN)
    corner.text(0, -8, WEAPON_NAMES[weapon].capitalize(), _GRAY)
    if ammo is not None:
        corner.text(0, -11 - 7 * size, str(ammo), WHITE if ammo > 2 else _RED, size)


def draw_death(frame: Framebuffer, seconds: float) -> None:
    """So many seconds after it."""
    shade(frame, _DARK_BLOOD, min(0.4 + seconds / 3, 0.7))
    middle = anchor(frame, CENTER, MIDDLE)
    middle.text(0, -22, "You died", _RED, size=2 if frame.width >= 120 else 1)
    middle.text(0, 4, "E: try again")
