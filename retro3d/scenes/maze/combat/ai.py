"""Each enemy is a state machine: it patrols, chases, warns, strikes, flinches and dies."""

from typing import NamedTuple

from retro3d.formats.cub.enemies import BOLT_FAN, HITSCAN, MELEE
from retro3d.geometry.noise import hash_2d
from retro3d.gfx.raycast.cells import EMPTY, RING
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.scenes.maze.combat import arena
from retro3d.scenes.maze.combat.arena import Arena, add_effect, is_in_sight, length
from retro3d.scenes.maze.combat.damage import hurt_player, wake
from retro3d.scenes.maze.combat.movement import next_waypoint, push_player, steps_to_player, walk
from retro3d.scenes.maze.combat.weapons import BLADE

_SIGHT_ASLEEP, _SIGHT_AWAKE, _SIGHT_BEHIND = 14.0, 20.0, 0.8  # cells
_EARSHOT = 16  # steps of the distance field
_PATROL_RANGE, _PATROL_SPEED = 3.0, 0.7
_STRIKE_SECONDS, _DETOUR_SECONDS = 0.2, 0.6
_LUNGE = 0.3  # a melee attack reaches this much farther than the range at which it began
_DODGE_SPEED = 4.0  # across the line of fire; it lies between walking and running
_BOLT_SPEED, _FAN_BOLTS, _FAN_SPREAD = 4.5, 5, 0.24
_LOOT_REACH = 0.6


class Bearing(NamedTuple):
    """A Bearing is the line from an enemy to the player."""

    x: float  # a unit vector
    y: float
    distance: float
    is_clear: bool  # whether the enemy has a line of sight


@helper
def _random(index: int, actor: Record) -> float:
    """Return a number from 0 to 1. It is a hash, so a run repeats without a seeded generator."""
    return hash_2d(signed(index), int(actor.walked * 64.0), signed(actor.attack_count)) / 2.0**32


@helper
def _notices(fight: Arena, actor: Record, bearing: Bearing) -> bool:
    """Return whether a patrolling enemy sees or hears the player."""
    is_ahead = bearing.x * actor.facing_x + bearing.y * actor.facing_y > -0.1
    is_loud = fight.player.fired > BLADE
    sight = _SIGHT_ASLEEP if is_ahead or is_loud else _SIGHT_BEHIND
    if bearing.is_clear and bearing.distance < sight:
        return True
    return is_loud and steps_to_player(fight.field, int(actor.x), int(actor.y)) <= _EARSHOT


@helper
def _can_patrol_ahead(fight: Arena, actor: Record, ahead: float) -> bool:
    x, y = actor.x + ahead * actor.facing_x, actor.y + ahead * actor.facing_y
    from_home = (x - actor.home_x) * actor.facing_x + (y - actor.home_y) * actor.facing_y
    column, row = int(x + 1.0) - 1, int(y + 1.0) - 1  # this rounds down, even below 0
    return from_home < _PATROL_RANGE + 0.5 and arena.passage_at(fight, column, row) == arena.FREE


@helper
def _turn_patrol(fight: Arena, index: int) -> None:
    """Make quarter turns until a direction is open, and then stand for a while."""
    actor = fight.actors[index]
    for _ in range(4):
        actor.facing_x, actor.facing_y = -actor.side * actor.facing_y, actor.side * actor.facing_x
        if _can_patrol_ahead(fight, actor, 0.9):
            break
    actor.timer = 0.6 + _random(index, actor)


@helper
def _chase_heading(fight: Arena, actor: Record, bearing: Bearing) -> tuple[float, float]:
    """Return the direction to move in, as a vector no longer than 1."""
    toward, aside = 1.0, 0.0
    if bearing.is_clear and bearing.distance < actor.min_distance:  # near enough, so it circles
        toward = -0.7 if actor.retreats and bearing.distance < actor.min_distance - 1.0 else 0.0
        aside = 0.0 if actor.zigzags else 0.6 * actor.side
    elif not bearing.is_clear or actor.detour_timer > 0.0:  # it follows the distance field
        x, y = next_waypoint(fight, actor)
        gap = length(x - actor.x, y - actor.y)
        return (x - actor.x) / gap, (y - actor.y) / gap
    elif actor.zigzags and bearing.distance > 2.5:
        toward, aside = 0.87, 0.49 if int(actor.walked / 1.5) % 2 else -0.49
    return bearing.x * toward - bearing.y * aside, bearing.y * toward + bearing.x * aside


@helper
def _strike(fight: Arena, actor: Record, bearing: Bearing) -> None:
    player = fight.player
    arena.emit_enemy_event(fight.output, actor, arena.STRIKE)
    alternates = actor.alternate_attack != 0 and actor.attack_count % 2 == 1
    attack = actor.alternate_attack if alternates else actor.attack
    if attack == MELEE:
        lands = bearing.distance < actor.attack_range + _LUNGE
    elif attack == HITSCAN:
        add_effect(fight, arena.FLASH, actor.x, actor.y)
        lands = abs(player.vx * bearing.y - player.vy * bearing.x) < _DODGE_SPEED
    else:
        bolts = _FAN_BOLTS if attack == BOLT_FAN else 1
        for bolt in range(bolts):
            aside = (bolt - bolts // 2) * _FAN_SPREAD
            vx = (bearing.x - bearing.y * aside) * _BOLT_SPEED
            vy = (bearing.y + bearing.x * aside) * _BOLT_SPEED
            arena.add_particle(fight, arena.BOLT, actor.x, actor.y, (vx, vy), actor.damage)
        return
    if lands and bearing.is_clear:
        hurt_player(fight, actor.damage, actor.x, actor.y)


@helper
def _change_state(fight: Arena, index: int, bearing: Bearing) -> None:
    """Move an enemy that is awake to its next state, since its timer has run out."""
    actor, player = fight.actors[index], fight.player
    if actor.state == arena.CHASING:
        if bearing.is_clear and bearing.distance < actor.attack_range and player.health > 0:
            actor.state, actor.timer = arena.WARNING, actor.warning_seconds * player.delay_scale
            arena.emit_enemy_event(fight.output, actor, arena.WARN)
    elif actor.state == arena.WARNING:
        _strike(fight, actor, bearing)
        actor.state, actor.timer = arena.STRIKING, _STRIKE_SECONDS
        actor.attack_count += 1
    elif actor.state == arena.STRIKING:
        is_enraged = actor.is_boss and actor.health < actor.max_health / 2
        rest = actor.rest_seconds * player.delay_scale * (0.6 + 0.8 * _random(index, actor))
        actor.state, actor.timer = arena.CHASING, rest / (1 + is_enraged)
        actor.side = -actor.side
    elif actor.state == arena.FLINCHING:
        actor.state = arena.CHASING


@helper
def _turn_toward(actor: Record, x: float, y: float, dt: float) -> None:
    """Turn over a few steps, so that the sprite does not flicker between two angles."""
    x, y = actor.facing_x + 20.0 * dt * x, actor.facing_y + 20.0 * dt * y
    x, y = x - 0.02 * y, y + 0.02 * x  # this bias lets it make a half turn
    actor.facing_x, actor.facing_y = x / length(x, y), y / length(x, y)


@helper
def _move(fight: Arena, index: int, bearing: Bearing, dt: float) -> None:
    """Walk as the state demands. An enemy that gets stuck turns, or takes a detour."""
    actor = fight.actors[index]
    x, y, speed = bearing.x, bearing.y, 0.0
    if actor.state == arena.PATROLLING:
        x, y = actor.facing_x, actor.facing_y
        speed = _PATROL_SPEED if actor.timer <= 0.0 and not actor.is_boss else 0.0
    else:
        if actor.state == arena.CHASING:
            heading = _chase_heading(fight, actor, bearing)
            if heading[0] or heading[1]:
                x, y, speed = heading[0], heading[1], actor.speed
        _turn_toward(actor, x, y, dt)
    is_stuck = walk(fight, index, x * speed, y * speed, dt) < 0.6 * speed * length(x, y)
    if actor.state == arena.PATROLLING:
        if speed and (is_stuck or not _can_patrol_ahead(fight, actor, 0.5)):
            _turn_patrol(fight, index)
    elif is_stuck and actor.detour_timer <= 0.0:
        actor.detour_timer, actor.side = _DETOUR_SECONDS, -actor.side


@helper
def _update_corpse(fight: Arena, actor: Record, distance: float) -> None:
    """Finish dying, and hand over loot. A barrel waits for room for its explosion."""
    if actor.state == arena.DYING and actor.timer <= 0.0:
        if not actor.is_barrel:
            actor.state = arena.DEAD
        elif add_effect(fight, arena.EXPLOSION, actor.x, actor.y):
            actor.state = arena.DEAD
            fight.board.shapes[int(actor.y) + RING, int(actor.x) + RING] = EMPTY
    if distance < _LOOT_REACH:
        room = fight.player.bullet_room - fight.output.loot
        taken = actor.loot if fight.player.old_rules else min(actor.loot, room)
        fight.output.loot += taken
        actor.loot -= taken


@helper
def think(fight: Arena, index: int, dt: float) -> None:
    """Advance one actor by `dt` seconds."""
    actor, player = fight.actors[index], fight.player
    dx, dy = player.x - actor.x, player.y - actor.y
    distance = length(dx, dy)
    if actor.state == arena.PATROLLING and (distance > arena.FIELD_RADIUS or actor.is_barrel):
        return
    actor.timer -= dt
    actor.detour_timer -= dt
    actor.flash_timer -= dt
    actor.flinch_timer -= dt
    if actor.state >= arena.DYING:
        _update_corpse(fight, actor, distance)
        return
    is_near = distance < _SIGHT_AWAKE
    is_clear = is_near and is_in_sight(fight.board, actor.x, actor.y, player)
    bearing = Bearing(dx / distance, dy / distance, distance, is_clear)
    if actor.state == arena.PATROLLING:
        if _notices(fight, actor, bearing):
            wake(fight.output, actor)
    elif actor.timer <= 0.0:
        _change_state(fight, index, bearing)
    _move(fight, index, bearing, dt)
    push_player(player, fight.output, actor)
