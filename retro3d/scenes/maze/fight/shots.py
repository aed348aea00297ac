"""The player's attacks, and everything that flies."""

from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record
from retro3d.scenes.maze.board import RING
from retro3d.scenes.maze.fight.arena import (
    BOLT,
    DYING,
    EXPLOSION,
    FLASH,
    HIT,
    IMPACT,
    MOTE_SECONDS,
    NOBODY,
    PARTICLE,
    PATROLLING,
    ROCKET,
    Arena,
    add_effect,
    add_mote,
    is_in_sight,
    length,
    report,
)
from retro3d.scenes.maze.fight.damage import blast, hurt_actor, hurt_hero
from retro3d.scenes.maze.fight.stats import BLADE, BREEDS, LAUNCHER, ROCKET_SPEED, WEAPONS
from retro3d.scenes.maze.sight import line_of_sight

_STANDOFF = 0.2  # what bursts on a wall stays this far from it, or the wall would hide it
_BOLT_REACH = 0.36  # from its middle to the player's
_AMBUSH = 3.0  # multiplies the blade's damage to one that has noticed nothing


@helper
def _first_body(
    arena: Arena, start: Record, aim: tuple[float, float], farthest: float, slack: float
) -> tuple[int, float]:
    """The nearest of the living along a line and the distance to it, or NOBODY and `farthest`."""
    found = NOBODY
    for number in range(len(arena.actors)):
        actor = arena.actors[number]
        dx, dy, radius = actor.x - start.x, actor.y - start.y, BREEDS[actor.breed].radius
        ahead, beside = dx * aim[0] + dy * aim[1], dy * aim[0] - dx * aim[1]
        if actor.state < DYING and 0.0 < ahead < farthest + radius and abs(beside) < radius + slack:
            # A wide swing must not reach a body on the other side of a wall or a corner.
            distance = max(ahead - radius, 0.0)
            x, y = start.x + aim[0] * distance, start.y + aim[1] * distance
            if arena.hero.old_rules or is_in_sight(arena.board, x, y, actor.x, actor.y):
                found, farthest = number, distance
    return found, farthest


@helper
def use_weapon(arena: Arena) -> None:
    hero, weapon = arena.hero, WEAPONS[arena.hero.fires]
    if hero.fires != BLADE:
        add_effect(arena, FLASH, hero.x, hero.y)
    if hero.fires == LAUNCHER:
        velocity = hero.aim_x * ROCKET_SPEED, hero.aim_y * ROCKET_SPEED
        add_mote(arena, ROCKET, hero.x, hero.y, velocity, 0.0)
        return
    aim = hero.aim_x, hero.aim_y
    wall = line_of_sight(arena.board, hero.x + RING, hero.y + RING, aim[0], aim[1], weapon.reach)
    farthest = max(min(wall - _STANDOFF, weapon.reach), 0.0)
    victim, distance = _first_body(arena, hero, aim, farthest, weapon.slack)
    if victim == NOBODY and wall >= weapon.reach:
        return
    x, y = hero.x + aim[0] * distance, hero.y + aim[1] * distance
    add_effect(arena, PARTICLE, x, y)
    report(arena.books, IMPACT if victim == NOBODY else HIT, x, y)
    if victim != NOBODY:
        actor = arena.actors[victim]
        is_ambush = hero.fires == BLADE and actor.state == PATROLLING
        hurt_actor(hero, arena.books, actor, weapon.damage * (_AMBUSH if is_ambush else 1.0))


@helper
def _fly(arena: Arena, mote: Record, dt: float) -> None:
    """Where a bolt ends it becomes a puff, and a rocket an explosion."""
    hero, speed = arena.hero, length(mote.vx, mote.vy)
    aim, stride = (mote.vx / speed, mote.vy / speed), speed * dt
    wall = line_of_sight(arena.board, mote.x + RING, mote.y + RING, aim[0], aim[1], 1.0)
    distance = min(max(wall - _STANDOFF, 0.0), stride)
    if mote.kind == ROCKET:
        distance = _first_body(arena, mote, aim, distance, WEAPONS[LAUNCHER].slack)[1]
    mote.x, mote.y = mote.x + aim[0] * distance, mote.y + aim[1] * distance
    if mote.kind == BOLT and length(hero.x - mote.x, hero.y - mote.y) < _BOLT_REACH:
        hurt_hero(hero, arena.books, mote.damage, hero.x - 8.0 * aim[0], hero.y - 8.0 * aim[1])
        mote.age = MOTE_SECONDS[BOLT]
    elif distance < stride:
        mote.kind, mote.age = (PARTICLE if mote.kind == BOLT else EXPLOSION), 0.0
        if mote.kind == PARTICLE:
            report(arena.books, IMPACT, mote.x, mote.y)


@helper
def move_motes(arena: Arena, dt: float) -> None:
    kept = 0
    for number in range(arena.books.motes):
        mote = arena.motes[number]
        if mote.kind <= ROCKET:
            _fly(arena, mote, dt)
        if mote.kind == EXPLOSION and mote.age == 0.0:
            blast(arena, mote)
        mote.age += dt
        if mote.age < MOTE_SECONDS[mote.kind]:
            arena.motes[kept] = mote
            kept += 1
    arena.books.motes = kept
