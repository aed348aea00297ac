"""The player's attacks, projectiles and blasts, and the damage that they do."""

from retro3d.gfx.raycast.cells import RING
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record
from retro3d.scenes.maze.combat import arena
from retro3d.scenes.maze.combat.arena import NOBODY, Arena, add_effect, emit_event, length
from retro3d.scenes.maze.combat.weapons import BLADE, LAUNCHER, WEAPONS
from retro3d.scenes.maze.world.player import Vector2
from retro3d.scenes.maze.world.sight import distance_to_wall

_FLINCH_SECONDS, _FLASH_SECONDS, _FUSE_SECONDS = 0.25, 0.07, 0.12
_ROCKET_SPEED, _BLAST_DAMAGE, _BLAST_RADIUS = 9.0, 100.0, 2.2
_PLAYER_BLAST_SCALE = 0.5
_STANDOFF = 0.2  # an effect stays this far from the wall that was hit, or the wall would hide it
_BOLT_REACH = 0.36  # from its center to the player's
_AMBUSH_SCALE = 3.0  # multiplies the blade's damage to an enemy that has not woken


@helper
def wake(output: Record, actor: Record) -> None:
    actor.state, actor.timer = arena.CHASING, 0.3
    arena.emit_enemy_event(output, actor, arena.ALERT)


@helper
def _hurt_actor(fight: Arena, actor: Record, damage: float) -> None:
    """Damage an actor, which then dies, flinches or wakes. A barrel's fuse is lit."""
    actor.health -= damage
    if actor.is_barrel:
        if actor.health <= 0.0:
            actor.state, actor.timer = arena.DYING, _FUSE_SECONDS
        return
    actor.flash_timer = _FLASH_SECONDS
    fight.player.since_hit = 0.0
    if actor.health <= 0.0:
        actor.state, actor.timer = arena.DYING, arena.DYING_SECONDS
        fight.player.kills += 1
    elif damage >= actor.flinch_threshold and actor.flinch_timer <= 0.0:
        actor.state, actor.timer = arena.FLINCHING, _FLINCH_SECONDS
        actor.flinch_timer = actor.flinch_cooldown
    elif actor.state == arena.PATROLLING:
        wake(fight.output, actor)
    arena.emit_enemy_event(
        fight.output, actor, arena.DEATH if actor.state == arena.DYING else arena.PAIN
    )


@helper
def hurt_player(fight: Arena, damage: float, from_x: float, from_y: float) -> None:
    player = fight.player
    if player.health > 0:
        player.health = max(player.health - max(int(damage * player.damage_scale + 0.5), 1), 0)
        player.hurt_x, player.hurt_y, player.since_hurt = from_x, from_y, 0.0
        emit_event(
            fight.output, arena.HURT if player.health else arena.KILLED, player.x, player.y, NOBODY
        )


@helper
def _blast_damage(fight: Arena, center: Record, body: Record, radius: float) -> float:
    """Return a blast's damage, which fades with distance to a body's edge and stops at walls."""
    gap = max(length(body.x - center.x, body.y - center.y) - radius, 0.0)
    if gap >= _BLAST_RADIUS or not arena.is_in_sight(fight.board, center.x, center.y, body):
        return 0.0
    return _BLAST_DAMAGE * (1.0 - gap / _BLAST_RADIUS)


@helper
def _explode(fight: Arena, center: Record) -> None:
    emit_event(fight.output, arena.BLAST, center.x, center.y, NOBODY)
    for index in range(len(fight.actors)):
        actor = fight.actors[index]
        if actor.state < arena.DYING:
            damage = _blast_damage(fight, center, actor, actor.radius)
            if damage:
                _hurt_actor(fight, actor, damage)
    damage = _blast_damage(fight, center, fight.player, 0.0)
    if damage:
        hurt_player(fight, damage * _PLAYER_BLAST_SCALE, center.x, center.y)


@helper
def _first_actor_hit(
    fight: Arena, start: Record, aim: Vector2, max_distance: float, aim_tolerance: float
) -> tuple[int, float]:
    """Return the first living actor on a ray and its distance, or NOBODY and `max_distance`."""
    found = NOBODY
    for index in range(len(fight.actors)):
        actor = fight.actors[index]
        dx, dy = actor.x - start.x, actor.y - start.y
        ahead, beside = dx * aim[0] + dy * aim[1], dy * aim[0] - dx * aim[1]
        is_on_line = abs(beside) < actor.radius + aim_tolerance
        if actor.state < arena.DYING and is_on_line and 0.0 < ahead < max_distance + actor.radius:
            # A wide swing must not reach a body on the other side of a wall or a corner.
            distance = max(ahead - actor.radius, 0.0)
            x, y = start.x + aim[0] * distance, start.y + aim[1] * distance
            if fight.player.old_rules or arena.is_in_sight(fight.board, x, y, actor):
                found, max_distance = index, distance
    return found, max_distance


@helper
def use_weapon(fight: Arena) -> None:
    player, weapon = fight.player, WEAPONS[fight.player.fired]
    if player.fired != BLADE:
        add_effect(fight, arena.FLASH, player.x, player.y)
    if player.fired == LAUNCHER:
        velocity = player.aim_x * _ROCKET_SPEED, player.aim_y * _ROCKET_SPEED
        arena.add_particle(fight, arena.ROCKET, player.x, player.y, velocity, 0.0)
        return
    # The blade and the pistol are hitscan weapons: find the wall, then any actor before it.
    aim = player.aim_x, player.aim_y
    wall = distance_to_wall(fight.board, player.x + RING, player.y + RING, *aim, weapon.reach)
    max_distance = max(min(wall - _STANDOFF, weapon.reach), 0.0)
    victim, distance = _first_actor_hit(fight, player, aim, max_distance, weapon.aim_tolerance)
    if victim == NOBODY and wall >= weapon.reach:
        return
    x, y = player.x + aim[0] * distance, player.y + aim[1] * distance
    add_effect(fight, arena.SPARK, x, y)
    emit_event(fight.output, arena.IMPACT if victim == NOBODY else arena.HIT, x, y, NOBODY)
    if victim != NOBODY:
        actor = fight.actors[victim]
        is_ambush = player.fired == BLADE and actor.state == arena.PATROLLING
        _hurt_actor(fight, actor, weapon.damage * (_AMBUSH_SCALE if is_ambush else 1.0))


@helper
def _move_projectile(fight: Arena, particle: Record, dt: float) -> None:
    """Move a bolt or a rocket. Where it hits, it turns into a spark or an explosion."""
    player, speed = fight.player, length(particle.vx, particle.vy)
    aim = particle.vx / speed, particle.vy / speed
    stride = speed * dt
    wall = distance_to_wall(fight.board, particle.x + RING, particle.y + RING, *aim, 1.0)
    distance = min(max(wall - _STANDOFF, 0.0), stride)
    if particle.kind == arena.ROCKET:
        tolerance = WEAPONS[LAUNCHER].aim_tolerance
        _, distance = _first_actor_hit(fight, particle, aim, distance, tolerance)
    particle.x, particle.y = particle.x + aim[0] * distance, particle.y + aim[1] * distance
    if (
        particle.kind == arena.BOLT
        and length(player.x - particle.x, player.y - particle.y) < _BOLT_REACH
    ):
        hurt_player(fight, particle.damage, player.x - 8.0 * aim[0], player.y - 8.0 * aim[1])
        particle.age = arena.PARTICLE_SECONDS[arena.BOLT]
    elif distance < stride:
        particle.kind, particle.age = (
            (arena.SPARK if particle.kind == arena.BOLT else arena.EXPLOSION),
            0.0,
        )
        if particle.kind == arena.SPARK:
            emit_event(fight.output, arena.IMPACT, particle.x, particle.y, NOBODY)


@helper
def update_particles(fight: Arena, dt: float) -> None:
    """Advance every particle, and compact the array over those that have expired."""
    kept = 0
    for index in range(fight.output.particle_count):
        particle = fight.particles[index]
        if particle.kind <= arena.ROCKET:
            _move_projectile(fight, particle, dt)
        if particle.kind == arena.EXPLOSION and particle.age == 0.0:
            _explode(fight, particle)
        particle.age += dt
        if particle.age < arena.PARTICLE_SECONDS[particle.kind]:
            fight.particles[kept] = particle
            kept += 1
    fight.output.particle_count = kept
