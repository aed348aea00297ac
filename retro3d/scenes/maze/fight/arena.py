"""The state of a fight, as the arrays that its kernel works on. Places are in cells of the map."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.raycast.grid import EMPTY, Grid
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record, Records, record_type
from retro3d.scenes.maze.board import RING
from retro3d.scenes.maze.happenings import DEEDS, FIGHT_NAMES
from retro3d.scenes.maze.sight import line_of_sight

#: What an actor is doing. Those before DYING are alive.
PATROLLING, CHASING, WARNING, STRIKING, FLINCHING, DYING, DEAD = range(7)
#: What a cell is to an enemy's feet.
FREE, DOOR, SHUT = range(3)
#: Kinds of mote. The first two fly, and a flash is only a light.
BOLT, ROCKET, PARTICLE, EXPLOSION, FLASH = range(5)
MOTE_SECONDS = (12.0, 8.0, 0.24, 0.56, 0.09)
DYING_SECONDS = 0.7

ALERT, WARN, STRIKE, PAIN, DEATH = range(len(DEEDS))
DEEDS_PER_BREED = len(DEEDS)
HIT, IMPACT, BOOM, HERO_HURT, HERO_DEATH = range(FIGHT_NAMES.index("hit"), len(FIGHT_NAMES))

MAX_MOTES, MAX_REPORTS, MAX_KNOCKS = 512, 32, 32
FIELD_REACH = 40  # from the player to the distance field's edge
FIELD_SIDE = 2 * FIELD_REACH + 1
NOBODY = NO_WEAPON = -1
_SPARE_MOTES = 16  # kept for the player's rockets


def _fields(kind: str, names: str) -> list[tuple[str, str]]:
    return [(name, kind) for name in names.split()]


#: An enemy or a barrel.
ACTOR = record_type(
    *_fields("f8", "x y earlier_x earlier_y facing_x facing_y post_x post_y health walked"),
    ("timer", "f8"),  # until its state ends; in a chase, until it may attack
    ("detour", "f8"),  # for so long it follows the distance field even with the player in sight
    ("composure", "f8"),  # for so long it does not flinch
    ("flash", "f8"),  # for so long it shows that it was hit
    *_fields("i4", "breed state tile attacks"),
    ("side", "i4"),  # 1 or -1: the way that it sidesteps
    ("loot", "i4"),  # bullets
    ("next_in_bucket", "i4"),
)
#: Something small and short-lived.
MOTE = record_type(*_fields("f8", "x y earlier_x earlier_y vx vy age damage"), ("kind", "i8"))
#: The player, as the enemies know them.
HERO = record_type(
    *_fields("f8", "x y vx vy aim_x aim_y harm patience"),
    *_fields("f8", "hurt_x hurt_y since_hurt since_hit"),  # the last blow taken, and given
    *_fields("f8", "push_x push_y"),  # out of the bodies that the player has walked into
    *_fields("i8", "health kills loot"),
    ("fires", "i8"),  # the weapon that is used in this step
    ("room", "i8"),  # how many bullets the player can take as loot in this step
    ("old_rules", "?"),
)
#: The lists that a step fills, and the distance field.
BOOKS = record_type(
    *_fields("i8", "motes reports knocks field_x field_y"),
    ("field_age", "f8"),
    ("reported", "f8", (MAX_REPORTS, 3)),  # a position in FIGHT_NAMES, x and y
    ("knocked", "i8", (MAX_KNOCKS, 2)),  # the doors that enemies want open
    ("steps", "i4", FIELD_SIDE**2),  # from each cell to the player
    ("queue", "i4", FIELD_SIDE**2),
)


class Arena(NamedTuple):
    board: Grid
    passages: NDArray[np.uint8]  # of each cell of the board: FREE, DOOR or SHUT
    actors: Records
    motes: Records
    buckets: NDArray[np.int32]  # a spatial hash of the living; its length is a power of two
    hero: Record
    books: Record


@helper
def length(x: float, y: float) -> float:
    """Never 0, so it can divide. `hypot` is slower, and its last digit depends on the system."""
    return math.sqrt(x * x + y * y) + 1e-9


@helper
def passage_at(arena: Arena, x: int, y: int) -> int:
    """A burst barrel or an opened secret has left its cell empty."""
    if arena.board.shapes[y + RING, x + RING] == EMPTY:
        return FREE
    return int(arena.passages[y + RING, x + RING])


@helper
def is_in_sight(board: Grid, x: float, y: float, other_x: float, other_y: float) -> bool:
    return line_of_sight(board, x + RING, y + RING, other_x - x, other_y - y, 1.0) >= 1.0


@helper
def report(books: Record, what: int, x: float, y: float) -> None:
    """More than the list holds could not be told apart by ear."""
    if books.reports < MAX_REPORTS:
        row = books.reported[books.reports]
        row[0], row[1], row[2] = what, x, y
        books.reports += 1


@helper
def report_deed(books: Record, actor: Record, deed: int) -> None:
    report(books, actor.breed * DEEDS_PER_BREED + deed, actor.x, actor.y)


@helper
def add_mote(
    arena: Arena, kind: int, x: float, y: float, velocity: tuple[float, float], damage: float
) -> bool:
    """Returns whether there was room for it."""
    if arena.books.motes >= MAX_MOTES - (0 if kind == ROCKET else _SPARE_MOTES):
        return False
    mote = arena.motes[arena.books.motes]
    mote.kind, mote.age, mote.damage = kind, 0.0, damage
    mote.x, mote.y, mote.earlier_x, mote.earlier_y = x, y, x, y
    mote.vx, mote.vy = velocity
    arena.books.motes += 1
    return True


@helper
def add_effect(arena: Arena, kind: int, x: float, y: float) -> bool:
    return add_mote(arena, kind, x, y, (0.0, 0.0), 0.0)
