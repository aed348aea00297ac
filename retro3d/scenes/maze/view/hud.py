"""The HUD: the status line, hints, gauges, the weapon in hand, and the end screens."""

import cmath
import math
from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from retro3d.formats.cub import cells
from retro3d.formats.cub.textures import bundled_frames
from retro3d.formats.image import resized
from retro3d.gfx.color import BLACK, WHITE, mix
from retro3d.gfx.draw2d.shapes import draw_lines
from retro3d.gfx.draw2d.sprites import Sprite, draw_sprites, square_size, to_rgba
from retro3d.gfx.draw2d.text import LINE_HEIGHT, wrap
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.jit import kernel
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES, floats, ints, load, ramp, store
from retro3d.scenes.maze.combat.fight import FULL_HEALTH, Fight
from retro3d.scenes.maze.combat.weapons import RAISE_SECONDS, WEAPON_NAMES, Arsenal
from retro3d.scenes.maze.level import POINTS_PER_PICKUP, Level, Result
from retro3d.scenes.maze.view.automap import minimap_box
from retro3d.scenes.maze.world.player import Player, Vector2
from retro3d.ui import layout
from retro3d.ui.layout import BOTTOM, CENTER, LEFT, MARGIN, MIDDLE, RIGHT, TOP, anchor

_GOLD, _PINK, _GRAY = 0xFFE070, 0xFF9080, 0x9098A8
_NOTICE_TOP, _NOTICE_BOTTOM, _MIN_NOTICE_WIDTH = 27, -22, 120  # dots
_RESULT_LINE, _RESULT_COLUMN = LINE_HEIGHT + 2, 54

_RED, _AMBER, _GREEN, _LIGHT_GRAY = 0xFF4030, 0xFFD050, 0x70E060, 0xC8CCD8
_BLOOD, _DARK_BLOOD = 0xE01000, 0x400000
_FLASH_SECONDS, _POINTER_SECONDS, _MARK_SECONDS = 0.4, 1.0, 0.15
_EDGE_FRACTION = 0.2  # a blow reddens this much of the frame's width on each side
_WEAPON_HEIGHT = 96 / 180  # of the frame's, so that it scales by an integer at 180 and 360 rows
_WEAPON_DEPTH = 0.01  # cells, which is as near as a camera sees
_ATTACK_FRAME_SECONDS = 0.08
_SWAY, _DIP = 0.07, 0.05  # fractions of the weapon sprite's size
_BAR_WIDTH = 52
_CROSSHAIR = np.array([(-4, 0, -2, 0), (2, 0, 4, 0), (0, -4, 0, -2), (0, 2, 0, 4)])
_HIT_MARK = np.array([(3 * x, 3 * y, 6 * x, 6 * y) for x in (-1, 1) for y in (-1, 1)])
#: The damage pointer is an arc with a tip. Its points are complex, so a product rotates them.
_ARC = np.exp(1j * np.array([-0.42, -0.26, -0.1, 0, 0.1, 0.26, 0.42])) * [1, 1, 1, 1.16, 1, 1, 1]
_POINTER = -1j * np.column_stack([_ARC[:-1], _ARC[1:]])


def _clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"


def draw_status(frame: Framebuffer, level: Level, score: int) -> None:
    labels = []
    if level.totals[cells.EXIT]:
        labels.append((_clock(level.seconds), WHITE))
    if level.keys:
        labels.append((f"Keys {level.keys}", 0xFFB0E8))
    if total := level.totals[cells.PICKUP]:
        labels.append((f"Treasure {level.pickups}/{total}", _GOLD))
    if level.fight:  # the gauges and the weapon take up the bottom, so the status goes on top
        labels.append((f"Kills {level.fight.kills}/{level.fight.enemy_count}", _PINK))
        anchor(frame, LEFT, TOP).row(MARGIN, MARGIN, labels, minimap_box(frame).x)
    else:
        labels += [(f"Score {score}", WHITE)] if total else []
        layout.draw_labels(frame, labels)
    if notice := level.notice if level.seconds < level.notice_until else _use_hint(level):
        _draw_notice(frame, notice, bool(level.fight))


def _draw_notice(frame: Framebuffer, notice: str, is_armed: bool) -> None:
    """Draw a notice at the bottom, or in a fight at the top, clear of the weapon and minimap."""
    width = layout.width_in_dots(frame) - 2 * MARGIN
    if is_armed:
        minimap, top = minimap_box(frame), _NOTICE_TOP
        beside_minimap = (2 * minimap.x - frame.width) // frame.ui_scale - MARGIN
        if beside_minimap >= _MIN_NOTICE_WIDTH:
            width = min(beside_minimap, width)
        else:
            top = max(top, (minimap.y + minimap.height) // frame.ui_scale + MARGIN)
        anchor(frame, CENTER, TOP).text(0, top, wrap(notice, width))
    else:
        notice = wrap(notice, width)
        top = _NOTICE_BOTTOM - LINE_HEIGHT * (notice.count("\n") + 1)
        anchor(frame, CENTER, BOTTOM).text(0, top, notice)


def _use_hint(level: Level) -> str:
    cell = level.cell_ahead()
    if cell is None:
        return ""
    kind = level.kind_at(*cell)
    if kind == cells.BARREL:
        return "E: dismantle"
    if kind == cells.LOCKED:
        return "E: unlock" if level.keys else "Locked"
    is_shut_door = kind.shape == cells.Shape.PANEL and not level.doors.is_opening(*cell)
    return "E: open" if is_shut_door else ""


def draw_results(frame: Framebuffer, results: list[Result], is_last: bool) -> None:
    layout.shade(frame, BLACK, 0.85)
    shown, line = results[-7:], _RESULT_LINE
    page = anchor(frame, CENTER, MIDDLE).moved(0, -(len(shown) + 7) * line // 2)
    title = "You escaped!" if is_last else "Level complete"
    page.text(0, 0, title, _GOLD, size=2 if frame.width >= 200 else 1)

    names = ["", *(result.name[: _RESULT_COLUMN // 6] for result in shown)]
    columns = [names, *_tallies(shown)][: max(layout.width_in_dots(frame) // _RESULT_COLUMN, 2)]
    for index, (heading, *rows) in enumerate(columns):
        x = (2 * index + 1 - len(columns)) * _RESULT_COLUMN // 2
        page.stack(x, 2 * line, [(heading, _GRAY), *((row, WHITE) for row in rows)], line)

    score = POINTS_PER_PICKUP * sum(result.pickups for result in results)
    total = f"Time {_clock(sum(result.seconds for result in results))}   Score {score}"
    prompt = "E: play again" if is_last else "E: next level"
    page.stack(0, (len(shown) + 4) * line, [(total, _GOLD), (prompt, WHITE)], line)


def _tallies(results: list[Result]) -> Iterator[list[str]]:
    """Yield a column, with its heading, for each thing that some level has."""
    yield ["Time", *(_clock(result.seconds) for result in results)]
    for heading, counts in (
        ("Treasure", [(result.pickups, result.total_pickups) for result in results]),
        ("Kills", [(result.kills, result.enemies) for result in results]),
        ("Secrets", [(result.secrets, result.total_secrets) for result in results]),
    ):
        if any(total for _, total in counts):
            yield [heading, *(f"{count}/{total}" for count, total in counts)]


def draw_combat(frame: Framebuffer, fight: Fight, player: Player) -> None:
    record = fight.player
    since_hurt = float(record["since_hurt"])
    if since_hurt < _POINTER_SECONDS:
        turn = math.radians(player.turn_to(record["hurt_x"], record["hurt_y"]))
        if (strength := 1 - since_hurt / _FLASH_SECONDS) > 0:
            lean = 0.3 * math.sin(turn)
            _redden_edges(frame.pixels, strength * (0.7 - lean), strength * (0.7 + lean))
        _draw_pointer(frame, turn)
    weapon = fight.arsenal.weapon
    _draw_crosshair(frame, record["since_hit"] < _MARK_SECONDS)
    _draw_gauges(frame, fight.health, weapon, fight.arsenal.ammo.get(weapon))
    if fraction := fight.boss_health():
        _draw_boss(frame, fraction)


@kernel
def _redden_edges(pixels: Array2D[np.uint32], left: float, right: float) -> None:
    """Blend red into the left and right edges, with opacities that fade toward the middle."""
    height, width = pixels.shape
    edge = int(width * _EDGE_FRACTION)
    for y in range(height):
        for x in range(0, edge, LANES):
            inwards, count = floats(ramp() + x) / edge, edge - x
            for start, opacity in (0, left * (1.0 - inwards)), (width - edge, right * inwards):
                offset, weight = y * width + start + x, ints(256.0 * opacity)
                store(pixels, offset, mix(load(pixels, offset, count), _BLOOD, weight), count)


def _draw_crosshair(frame: Framebuffer, has_hit: bool) -> None:
    center = anchor(frame, CENTER, MIDDLE)
    center.moved(1, 1).lines(_CROSSHAIR, BLACK)
    center.lines(_CROSSHAIR)
    if has_hit:
        center.lines(_HIT_MARK, _AMBER)


def _draw_boss(frame: Framebuffer, fraction: float) -> None:
    middle = anchor(frame, CENTER, TOP)
    width = layout.width_in_dots(frame) // 3
    middle.text(-width // 2 - 14, 16, "Boss")
    middle.bar(0, 17, width, 6, fraction, _RED)


def _draw_pointer(frame: Framebuffer, turn: float) -> None:
    """Point at an attacker who is `turn` radians to the right. Up on the screen means ahead."""
    ends = (_POINTER * cmath.rect(0.24 * frame.height, turn)).view(np.float64).reshape(-1, 2)
    middle = frame.width / 2, frame.height / 2
    segments = (ends / (frame.pixel_aspect, 1) + middle).reshape(-1, 4)
    draw_lines(frame, segments, BLACK, 5 * frame.ui_scale)
    draw_lines(frame, segments, _RED, 3 * frame.ui_scale)


def _draw_gauges(frame: Framebuffer, health: int, weapon: int, ammo: int | None) -> None:
    size = 2 if layout.height_in_dots(frame) >= 170 else 1
    color = _RED if health <= 25 else _AMBER if health <= 50 else _GREEN
    corner = anchor(frame, LEFT, BOTTOM).moved(MARGIN, -MARGIN)
    corner.bar(0, -5, _BAR_WIDTH, 5, health / FULL_HEALTH, color)
    corner.text(0, -8 - 7 * size, f"+{health}", color, size)
    corner = anchor(frame, RIGHT, BOTTOM).moved(-MARGIN, -MARGIN)
    corner.text(0, -8, WEAPON_NAMES[weapon].capitalize(), _LIGHT_GRAY)
    if ammo is not None:
        corner.text(0, -11 - 7 * size, str(ammo), WHITE if ammo > 2 else _RED, size)


def draw_death(frame: Framebuffer, seconds: float) -> None:
    """Draw the death screen as it looks `seconds` after dying."""
    layout.shade(frame, _DARK_BLOOD, min(0.4 + seconds / 3, 0.7))
    middle = anchor(frame, CENTER, MIDDLE)
    middle.text(0, -22, "You died", _RED, size=2 if frame.width >= 120 else 1)
    middle.text(0, 4, "E: try again")


@lru_cache(maxsize=32)
def _weapon_sprite(
    weapon: int, pose: int, rows: int, pixel_aspect: float
) -> tuple[Sprite, Array2D[np.bool_]]:
    """Return a weapon's sprite, and which of its pixels are opaque.

    It is scaled with nearest-neighbor sampling, so that it is as sharp as the other sprites.
    """
    image = bundled_frames(f"{WEAPON_NAMES[weapon]}.png")[pose]
    width, height = square_size(round(rows * _WEAPON_HEIGHT), pixel_aspect)
    rgba = to_rgba(resized(image, height, width))
    return Sprite(rgba), rgba[..., 3] > 127


def _write_weapon_depth(
    is_opaque: Array2D[np.bool_], left: int, top: int, inv_depth: Array2D[np.float32]
) -> None:
    """Put the weapon in front of any mesh that a game adds to the maze."""
    rows, columns = np.nonzero(is_opaque)
    rows, columns = rows + top, columns + left
    height, width = inv_depth.shape
    is_inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    inv_depth[rows[is_inside], columns[is_inside]] = 1 / _WEAPON_DEPTH


def draw_weapon(frame: Framebuffer, arsenal: Arsenal, gait: Vector2, tint: int | None) -> None:
    """Draw the weapon in hand, swaying with the player's `Level.gait`."""
    pose = 1 + int(arsenal.since_use / _ATTACK_FRAME_SECONDS)
    rows = min(frame.height, round(1.2 * frame.height * frame.aspect))
    pose = pose if pose <= 3 else 0
    sprite, is_opaque = _weapon_sprite(arsenal.weapon, pose, rows, frame.pixel_aspect)
    (width, height), (phase, pace) = sprite.size, gait
    lowered = max(1 - arsenal.since_raised / RAISE_SECONDS, 0)
    x = (frame.width - width) / 2 + _SWAY * width * pace * math.sin(phase / 2)
    y = frame.height - height * (1 - _DIP * pace * math.cos(phase / 2) ** 2 - 0.8 * lowered**2)
    draw_sprites(frame, sprite, x, y, tint)
    frame._amend_depth(partial(_write_weapon_depth, is_opaque, math.floor(x), math.floor(y)))
