"""What an enemy does next: it patrols, chases, warns, strikes, flinches and dies."""

from typing import NamedTuple

from retro3d.geometry.noise import scramble
from retro3d.gfx.raycast.grid import EMPTY
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.scenes.maze.board import RING
from retro3d.scenes.maze.fight.arena import (
    BOLT,
    CHASING,
    DEAD,
    DYING,
    EXPLOSION,
    FIELD_REACH,
    FLASH,
    FLINCHING,
    FREE,
    PATROLLING,
    STRIKE,
    STRIKING,
    WARN,
    WARNING,
    Arena,
    add_effect,
    add_mote,
    is_in_sight,
    length,
    passage_at,
    report_deed,
)
from retro3d.scenes.maze.fight.damage import hurt_hero, wake
from retro3d.scenes.maze.fight.paths import next_stop, steps_to_hero
from retro3d.scenes.maze.fight.stats import BARREL, BLADE, BOLT_SPEED, BOSS, BREEDS, HOUND, MAGE
from retro3d.scenes.maze.fight.walking import push_hero, walk

SIGHT, EARSHOT = 14.0, 16  # in cells, and in steps of the distance field
_SIGHT_AWAKE, _TOUCH = 20.0, 0.8
_BEAT, _PATROL_SPEED = 3.0, 0.7  # how far from its post it paces, and how fast
_STRIKE_SECONDS, _DETOUR_SECONDS = 0.2, 0.6
_LUNGE = 0.3  # a bite reaches this much further than where it began
_DODGE_SPEED = 4.0  # across the line of fire; between walking and running
_FAN_BOLTS, _FAN_SPREAD = 5, 0.24
_LOOT_REACH = 0.6


class Bearing(NamedTuple):
    """From an enemy to the player."""

    x: float  # a unit vector
    y: float
    distance: float
    is_clear: bool


@helper
def _chance(number: int, actor: Record) -> float:
    """From 0 to 1. A hash of who asks and when, so a run needs no generator to repeat."""
    return scramble(signed(number), int(actor.walked * 64.0), signed(actor.attacks)) / 2.0**32


@helper
def _notices(arena: Arena, actor: Record, bearing: Bearing) -> bool:
    is_ahead = bearing.x * actor.facing_x + bearing.y * actor.facing_y > -0.1
    is_loud = arena.hero.fires > BLADE
    if bearing.is_clear and bearing.distance < (SIGHT if is_ahead or is_loud else _TOUCH):
        return True
    return is_loud and steps_to_hero(arena.books, int(actor.x), int(actor.y)) <= EARSHOT


@helper
def _can_pace_on(arena: Arena, actor: Record, ahead: float) -> bool:
    x, y = actor.x + ahead * actor.facing_x, actor.y + ahead * actor.facing_y
    from_post = (x - actor.post_x) * actor.facing_x + (y - actor.post_y) * actor.facing_y
    return from_post < _BEAT + 0.5 and passage_at(arena, int(x + 1.0) - 1, int(y + 1.0) - 1) == FREE


@helper
def _turn_on_beat(arena: Arena, number: int) -> None:
    """By quarters, to the first way that is open, and then it stands for a while."""
    actor = arena.actors[number]
    for _ in range(4):
        actor.facing_x, actor.facing_y = -actor.side * actor.facing_y, actor.side * actor.facing_x
        if _can_pace_on(arena, actor, 0.9):
            break
    actor.timer = 0.6 + _chance(number, actor)


@helper
def _chase_heading(arena: Arena, actor: Record, bearing: Bearing) -> tuple[float, float]:
    """The way to go, at most 1 long."""
    keeps, toward, aside = BREEDS[actor.breed].keeps, 1.0, 0.0
    if bearing.is_clear and bearing.distance < keeps:
        toward = -0.7 if actor.breed == MAGE and bearing.distance < keeps - 1.0 else 0.0
        aside = 0.0 if actor.breed == HOUND else 0.6 * actor.side
    elif not bearing.is_clear or actor.detour > 0.0:
        x, y = next_stop(arena, actor)
        gap = length(x - actor.x, y - actor.y)
        return (x - actor.x) / gap, (y - actor.y) / gap
    elif actor.breed == HOUND and bearing.distance > 2.5:  # it zigzags
        toward, aside = 0.87, 0.49 if int(actor.walked / 1.5) % 2 else -0.49
    return bearing.x * toward - bearing.y * aside, bearing.y * toward + bearing.x * aside


@helper
def _strike(arena: Arena, actor: Record, bearing: Bearing) -> None:
    hero, breed = arena.hero, BREEDS[actor.breed]
    report_deed(arena.books, actor, STRIKE)
    if actor.breed == MAGE or (actor.breed == BOSS and actor.attacks % 2 == 0):
        bolts = _FAN_BOLTS if actor.breed == BOSS else 1
        for bolt in range(bolts):
            aside = (bolt - bolts // 2) * _FAN_SPREAD
            vx, vy = bearing.x - bearing.y * aside, bearing.y + bearing.x * aside
            add_mote(
                arena, BOLT, actor.x, actor.y, (vx * BOLT_SPEED, vy * BOLT_SPEED), breed.damage
            )
        return
    if actor.breed == HOUND:
        lands = bearing.distance < breed.reach + _LUNGE
    else:
        add_effect(arena, FLASH, actor.x, actor.y)
        lands = abs(hero.vx * bearing.y - hero.vy * bearing.x) < _DODGE_SPEED
    if lands and bearing.is_clear:
        hurt_hero(hero, arena.books, breed.damage, actor.x, actor.y)


@helper
def _change_state(arena: Arena, number: int, bearing: Bearing) -> None:
    """When the timer of one that is awake has run out."""
    actor = arena.actors[number]
    breed, patience = BREEDS[actor.breed], arena.hero.patience
    if actor.state == CHASING:
        if bearing.is_clear and bearing.distance < breed.reach and arena.hero.health > 0:
            actor.state, actor.timer = WARNING, breed.warning * patience
            report_deed(arena.books, actor, WARN)
    elif actor.state == WARNING:
        _strike(arena, actor, bearing)
        actor.state, actor.timer = STRIKING, _STRIKE_SECONDS
        actor.attacks += 1
    elif actor.state == STRIKING:
        is_enraged = actor.breed == BOSS and actor.health < breed.health / 2
        rest = breed.rest * patience * (0.6 + 0.8 * _chance(number, actor))
        actor.state, actor.timer, actor.side = CHASING, rest / (1 + is_enraged), -actor.side
    elif actor.state == FLINCHING:
        actor.state = CHASING


@helper
def _turn_toward(actor: Record, x: float, y: float, dt: float) -> None:
    """Over a few steps, so that its picture does not flicker between two sides."""
    x, y = actor.facing_x + 20.0 * dt * x, actor.facing_y + 20.0 * dt * y
    x, y = x - 0.02 * y, y + 0.02 * x  # or it could never turn right round
    actor.facing_x, actor.facing_y = x / length(x, y), y / length(x, y)


@helper
def _move(arena: Arena, number: int, bearing: Bearing, dt: float) -> None:
    actor = arena.actors[number]
    x, y, speed = bearing.x, bearing.y, 0.0
    if actor.state == PATROLLING:
        x, y = actor.facing_x, actor.facing_y
        speed = _PATROL_SPEED if actor.timer <= 0.0 and actor.breed != BOSS else 0.0
    else:
        if actor.state == CHASING:
            heading = _chase_heading(arena, actor, bearing)
            if heading[0] or heading[1]:
                x, y, speed = heading[0], heading[1], BREEDS[actor.breed].speed
        _turn_toward(actor, x, y, dt)
    is_stuck = walk(arena, number, x * speed, y * speed, dt) < 0.6 * speed * length(x, y)
    if actor.state == PATROLLING:
        if speed and (is_stuck or not _can_pace_on(arena, actor, 0.5)):
            _turn_on_beat(arena, number)
    elif is_stuck and actor.detour <= 0.0:
        actor.detour, actor.side = _DETOUR_SECONDS, -actor.side


@helper
def _lie(arena: Arena, actor: Record, distance: float) -> None:
    """A barrel waits until there is room for its explosion, and loot until it can be carried."""
    if actor.state == DYING and actor.timer <= 0.0:
        if actor.breed != BARREL:
            actor.state = DEAD
        elif add_effect(arena, EXPLOSION, actor.x, actor.y):
            actor.state = DEAD
            arena.board.shapes[int(actor.y) + RING, int(actor.x) + RING] = EMPTY
    if distance < _LOOT_REACH:
        hero = arena.hero
        taken = actor.loot if hero.old_rules else min(actor.loot, hero.room - hero.loot)
        hero.loot, actor.loot = hero.loot + taken, actor.loot - taken


@helper
def think(arena: Arena, number: int, dt: float) -> None:
    actor, hero = arena.actors[number], arena.hero
    dx, dy = hero.x - actor.x, hero.y - actor.y
    distance = length(dx, dy)
    if actor.state == PATROLLING and (distance > FIELD_REACH or actor.breed == BARREL):
        return
    actor.timer, actor.detour = actor.timer - dt, actor.detour - dt
    actor.flash, actor.composure = actor.flash - dt, actor.composure - dt
    if actor.state >= DYING:
        _lie(arena, actor, distance)
        return
    is_near = distance < _SIGHT_AWAKE
    is_clear = is_near and is_in_sight(arena.board, actor.x, actor.y, hero.x, hero.y)
    bearing = Bearing(dx / distance, dy / distance, distance, is_clear)
    if actor.state == PATROLLING:
        if _notices(arena, actor, bearing):
            wake(arena.books, actor)
    elif actor.timer <= 0.0:
        _change_state(arena, number, bearing)
    _move(arena, number, bearing, dt)
    push_hero(hero, actor)
