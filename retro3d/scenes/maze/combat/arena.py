"""The state of a fight, as the records that its kernel works on. Positions are in map cells."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.cub.enemies import EnemyType
from retro3d.gfx.raycast.cells import EMPTY, RING, Cells
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record, Records, record_type
from retro3d.scenes.maze.happenings import COMBAT_EVENTS
from retro3d.scenes.maze.world.sight import distance_to_wall

#: An actor's states. Those before DYING are alive. Recordings hash these numbers.
PATROLLING, CHASING, WARNING, STRIKING, FLINCHING, DYING, DEAD = range(7)
#: An enemy may walk through a cell freely, by opening a door, or not at all.
FREE, DOOR, SHUT = range(3)
#: The kinds of particle. The first two are projectiles, and a flash is only a light.
BOLT, ROCKET, SPARK, EXPLOSION, FLASH = range(5)
PARTICLE_SECONDS = (12.0, 8.0, 0.24, 0.56, 0.09)
DYING_SECONDS = 0.7
ALERT, WARN, STRIKE, PAIN, DEATH, HIT, IMPACT, BLAST, HURT, KILLED = range(len(COMBAT_EVENTS))

MAX_PARTICLES, MAX_EVENTS, MAX_DOOR_REQUESTS = 512, 32, 32
FIELD_RADIUS = 40  # cells from the player to the distance field's edge
FIELD_SIDE = 2 * FIELD_RADIUS + 1
NOBODY = -1
_RESERVED_FOR_ROCKETS = 16  # particles


def _fields(dtype: str, names: str) -> list[tuple[str, str]]:
    return [(name, dtype) for name in names.split()]


#: Each actor carries a copy of these fields of its EnemyType, so no kernel knows the types.
STATS = {name: dtype for name, dtype in EnemyType.__annotations__.items() if name != "sounds"}
#: An actor is an enemy, or a barrel, which takes damage like an enemy and does nothing else.
ACTOR = record_type(
    *_fields("f8", "x y previous_x previous_y facing_x facing_y home_x home_y health walked"),
    *_fields("i4", "state is_barrel tile attack_count next_in_bucket"),
    ("side", "i4"),  # the direction in which it sidesteps: 1 or -1
    ("timer", "f8"),  # until its state ends; in a chase, until it may attack
    ("detour_timer", "f8"),  # it follows the distance field even with the player in sight
    ("flinch_timer", "f8"),  # it does not flinch
    ("flash_timer", "f8"),  # it shows that it was hit
    **STATS,
)
#: A particle is a projectile or a short-lived effect.
PARTICLE = record_type(*_fields("f8", "x y previous_x previous_y vx vy age damage"), ("kind", "i8"))
PLAYER = record_type(
    *_fields("f8", "x y vx vy aim_x aim_y damage_scale delay_scale"),
    *_fields("f8", "hurt_x hurt_y since_hurt since_hit"),  # the last blow taken, and given
    *_fields("i8", "health kills"),
    ("fired", "i8"),  # the weapon that is used in this step
    ("bullet_room", "i8"),  # how many more bullets the player can carry
    ("old_rules", "?"),
)
#: A step leaves its results here.
OUTPUT = record_type(
    *_fields("i8", "particle_count event_count door_count loot"),
    *_fields("f8", "push_x push_y"),  # out of the bodies that the player has walked into
    ("events", "f8", (MAX_EVENTS, 4)),  # an index into COMBAT_EVENTS, an enemy's tile, x and y
    ("doors", "i8", (MAX_DOOR_REQUESTS, 2)),  # the cells of the doors that enemies want open
)
#: The distance field holds the steps from each nearby cell to the player's cell, (x, y).
FIELD = record_type(
    *_fields("i8", "x y"),
    ("age", "f8"),
    ("steps", "i4", FIELD_SIDE**2),
    ("queue", "i4", FIELD_SIDE**2),
)


class Arena(NamedTuple):
    """An Arena bundles the whole state of a fight, for the kernel's helpers."""

    board: Cells
    passages: NDArray[np.uint8]  # FREE, DOOR or SHUT, for each cell of the board
    actors: Records
    particles: Records
    buckets: NDArray[np.int32]  # a spatial hash of the living; its length is a power of two
    player: Record
    output: Record
    field: Record


@helper
def length(x: float, y: float) -> float:
    """Return a length that is never 0. `hypot` is slower, and its last digit varies by system."""
    return math.sqrt(x * x + y * y) + 1e-9


@helper
def passage_at(fight: Arena, x: int, y: int) -> int:
    """Return FREE, DOOR or SHUT. A burst barrel or an opened secret wall leaves its cell free."""
    if fight.board.shapes[y + RING, x + RING] == EMPTY:
        return FREE
    return int(fight.passages[y + RING, x + RING])


@helper
def is_in_sight(board: Cells, x: float, y: float, target: Record) -> bool:
    return distance_to_wall(board, x + RING, y + RING, target.x - x, target.y - y, 1.0) >= 1.0


@helper
def emit_event(output: Record, event: int, x: float, y: float, tile: int) -> None:
    """Report an event. Those past the limit are dropped, since nobody could hear so many."""
    if output.event_count < MAX_EVENTS:
        row = output.events[output.event_count]
        row[0], row[1], row[2], row[3] = event, tile, x, y
        output.event_count += 1


@helper
def emit_enemy_event(output: Record, actor: Record, event: int) -> None:
    emit_event(output, event, actor.x, actor.y, signed(actor.tile))


@helper
def add_particle(
    fight: Arena, kind: int, x: float, y: float, velocity: tuple[float, float], damage: float
) -> bool:
    """Add a particle, and return whether there was room for it."""
    if fight.output.particle_count >= MAX_PARTICLES - (
        0 if kind == ROCKET else _RESERVED_FOR_ROCKETS
    ):
        return False
    particle = fight.particles[fight.output.particle_count]
    particle.kind, particle.age, particle.damage = kind, 0.0, damage
    particle.x, particle.y = particle.previous_x, particle.previous_y = x, y
    particle.vx, particle.vy = velocity
    fight.output.particle_count += 1
    return True


@helper
def add_effect(fight: Arena, kind: int, x: float, y: float) -> bool:
    return add_particle(fight, kind, x, y, (0.0, 0.0), 0.0)
