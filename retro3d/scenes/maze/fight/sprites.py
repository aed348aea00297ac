"""A fight as the raycaster's sprites."""

import math
from typing import Annotated

import numpy as np

from retro3d.formats.cub.model import CubMap
from retro3d.gfx.raycast.billboards import SPRITE
from retro3d.gfx.raycast.eye import Viewpoint
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import Record, Records
from retro3d.kernels.signatures import Array2D, Array3D
from retro3d.scenes.maze.board import RING
from retro3d.scenes.maze.fight.arena import (
    ACTOR,
    DYING,
    DYING_SECONDS,
    FLASH,
    FLINCHING,
    MAX_MOTES,
    MOTE,
    MOTE_SECONDS,
    PARTICLE,
    ROCKET,
    STRIKING,
    WARNING,
    length,
)
from retro3d.scenes.maze.fight.fight import Fight
from retro3d.scenes.maze.fight.figures import (
    DYING_ROW,
    FLINCH_ROW,
    SHEET_SIDE,
    STRIKE_ROW,
    WALK_ROWS,
    WARN_ROW,
    Figures,
)
from retro3d.scenes.maze.fight.stats import BARREL, BOSS

_STRIDE = 0.26  # cells for each frame of a walk
_FLICKER = 24.0  # moments a second, of what flies
#: Of each kind of mote: its size, and the height of its middle.
_MOTE_SIZES, _MOTE_HEIGHTS = (0.34, 0.3, 0.26, 1.3), (0.42, 0.4, 0.48, 0.5)
_PUFF_WHOLE_FROM = 2.0  # cells
_BOSS_UNDER_SKY = 1.45  # its size where no ceiling is in the way
_LOOT_NEARER = 0.1  # than the body that it lies on


@helper
def _side_seen(actor: Record, dx: float, dy: float) -> int:
    """0 if it faces the eye, 2 if the eye's right. (dx, dy) is from the eye to it."""
    right = actor.facing_y * dx - actor.facing_x * dy
    toward = -actor.facing_x * dx - actor.facing_y * dy
    return int(math.atan2(right, toward) * (SHEET_SIDE / math.tau) + SHEET_SIDE + 0.5) % SHEET_SIDE


@helper
def _moment(share: float) -> int:
    return int(min(max(share * SHEET_SIDE, 0.0), SHEET_SIDE - 1.0))


@helper
def _pose(actor: Record, dx: float, dy: float) -> tuple[int, int]:
    """A row and a column of its sheet."""
    if actor.state >= DYING:
        return DYING_ROW, _moment(1.0 - actor.timer / DYING_SECONDS)
    row = int(actor.walked / _STRIDE) % WALK_ROWS
    if actor.state == FLINCHING or actor.flash > 0.0:
        row = FLINCH_ROW
    elif actor.state == WARNING:
        row = WARN_ROW
    elif actor.state == STRIKING:
        row = STRIKE_ROW
    return row, _side_seen(actor, dx, dy)


@helper
def _place(thing: Record, blend: float) -> tuple[float, float]:
    """On the board."""
    x = thing.x + (thing.earlier_x - thing.x) * (1.0 - blend)
    y = thing.y + (thing.earlier_y - thing.y) * (1.0 - blend)
    return x + RING, y + RING


@helper
def _put(sprite: Record, x: float, y: float, lift: float, scale: float, picture: int) -> None:
    sprite.x, sprite.y, sprite.lift, sprite.scale, sprite.picture = x, y, lift, scale, picture
    sprite.glow = 0.0


@kernel
def _list_sprites(
    actors: Annotated[Records, ACTOR],
    motes: Annotated[Records, MOTE],
    figures: tuple[Array3D[np.int32], Array2D[np.int32], int, float],
    eye: tuple[float, float],
    blend: float,
    sprites: Annotated[Records, SPRITE],
) -> int:
    enemy_pictures, mote_pictures, loot_picture, boss_size = figures
    count = 0
    for number in range(len(actors)):
        actor = actors[number]
        if actor.breed == BARREL:  # it is a prop of the board
            continue
        x, y = _place(actor, blend)
        dx, dy = x - eye[0], y - eye[1]
        row, column = _pose(actor, dx, dy)
        size = boss_size if actor.breed == BOSS else 1.0
        _put(sprites[count], x, y, 0.0, size, enemy_pictures[actor.tile, row, column])
        if actor.state < DYING:  # a threat must be read in the dark
            sprites[count].glow = 1.0 if row >= WARN_ROW else 0.25
        count += 1
        if actor.state >= DYING and actor.loot:
            nearer = _LOOT_NEARER / length(dx, dy)
            _put(sprites[count], x - dx * nearer, y - dy * nearer, 0.0, 0.7, loot_picture)
            count += 1
    for number in range(len(motes)):
        mote = motes[number]
        if mote.kind != FLASH:
            x, y = _place(mote, blend)
            moment = _moment(mote.age / MOTE_SECONDS[mote.kind])
            if mote.kind <= ROCKET:
                moment = int(mote.age * _FLICKER) % SHEET_SIDE
            size = _MOTE_SIZES[mote.kind]
            if mote.kind == PARTICLE:  # or it would hide whom it is on
                size *= min(length(x - eye[0], y - eye[1]) / _PUFF_WHOLE_FROM, 1.0)
            lift = _MOTE_HEIGHTS[mote.kind] - size / 2
            _put(sprites[count], x, y, lift, size, mote_pictures[mote.kind, moment])
            sprites[count].glow = 1.0
            count += 1
    return count


class FightSprites:
    def __init__(self, cub: CubMap, fight: Fight) -> None:
        figures, boss_size = Figures(cub), _BOSS_UNDER_SKY if cub.has_sky else 1.0
        #: For the `sprites` of the raycaster's materials.
        self.pictures = figures.pictures
        self._figures = figures.enemies, figures.motes, figures.loot, boss_size
        self._sprites = np.zeros(2 * len(fight.actors) + MAX_MOTES, SPRITE)

    def at(self, fight: Fight, viewpoint: Viewpoint, blend: float) -> Records:
        eye, sprites = (float(viewpoint.x), float(viewpoint.y)), self._sprites
        count = _list_sprites(fight.actors, fight.motes, self._figures, eye, float(blend), sprites)
        return sprites[:count]
