"""The kernel that advances a fight, and the class that owns its arrays."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.cub import cells
from retro3d.formats.cub.cells import Kind, Shape
from retro3d.formats.cub.enemies import ENEMY_TYPES, EnemyType
from retro3d.formats.cub.model import CubMap
from retro3d.gfx.raycast.cells import RING, Cells
from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import Record, Records
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.scenes.maze.combat import arena
from retro3d.scenes.maze.combat.ai import think
from retro3d.scenes.maze.combat.damage import update_particles, use_weapon
from retro3d.scenes.maze.combat.movement import build_distance_field, build_spatial_hash
from retro3d.scenes.maze.combat.weapons import NO_WEAPON, PISTOL, WEAPON_NAMES, Arsenal
from retro3d.scenes.maze.happenings import COMBAT_EVENTS, Happening
from retro3d.scenes.maze.world.player import RADIUS, Player, Vector2
from retro3d.scenes.maze.world.sight import Fan, FanFields, GridArrays, distance_in_view, fan_fields
from retro3d.scenes.summary import hash_integers, weighted_sum

FULL_HEALTH = 100
#: Each difficulty scales the damage that the player takes, and the enemies' warnings and rests.
_DIFFICULTIES = {"easy": (0.5, 1.3), "normal": (1.0, 1.0), "hard": (1.5, 0.75)}
_BARREL = EnemyType(max_health=10, radius=0.25)
_FIELD_SECONDS = 0.5  # doors open and barrels burst, so even a still player needs a new field

Actors = Annotated[Records, arena.ACTOR]
Particles = Annotated[Records, arena.PARTICLE]


@helper
def _save_positions(bodies: Records, count: int) -> None:
    """Keep the current positions, so that a frame can interpolate between two updates."""
    for index in range(count):
        body = bodies[index]
        body.previous_x, body.previous_y = body.x, body.y


@Unchecked
@kernel
def _advance(
    board: GridArrays,
    passages: Array2D[np.uint8],
    actors: Actors,
    particles: Particles,
    buckets: Array1D[np.int32],
    players: Annotated[Records, arena.PLAYER],
    outputs: Annotated[Records, arena.OUTPUT],
    fields: Annotated[Records, arena.FIELD],
    motion: tuple[float, float, float, float, float, float],
    fired: int,
    bullet_room: int,
    dt: float,
    begins_update: bool,
) -> tuple[int, int, int, float, float]:
    """Advance the whole fight by `dt` seconds, which must be more than 0.

    Inputs and results are passed as numbers, because Python is slow to reach a record's fields.
    """
    player, output, field = players[0], outputs[0], fields[0]
    fight = arena.Arena(Cells(*board), passages, actors, particles, buckets, player, output, field)
    player.x, player.y, player.vx, player.vy, player.aim_x, player.aim_y = motion
    player.fired, player.bullet_room = fired, bullet_room
    output.event_count = output.door_count = output.loot = 0
    output.push_x = output.push_y = 0.0
    player.since_hurt += dt
    player.since_hit += dt
    field.age += dt
    if begins_update:
        _save_positions(actors, len(actors))
        _save_positions(particles, output.particle_count)

    if int(player.x) != field.x or int(player.y) != field.y or field.age > _FIELD_SECONDS:
        build_distance_field(fight)
    if fired != NO_WEAPON:
        use_weapon(fight)
    build_spatial_hash(fight)
    for index in range(len(actors)):
        think(fight, index, dt)
    update_particles(fight, dt)
    return output.event_count, output.door_count, output.loot, output.push_x, output.push_y


@Unchecked
@kernel
def _nearest_enemy(board: GridArrays, fan: FanFields, actors: Actors) -> tuple[float, float, float]:
    """Return the distance, x and y of the nearest enemy in view, or an infinite distance."""
    nearest = math.inf, 0.0, 0.0
    for index in range(len(actors)):
        actor = actors[index]
        if actor.state < arena.DYING and not actor.is_barrel:
            distance = distance_in_view(Cells(*board), Fan(*fan), actor.x, actor.y)
            if distance < nearest[0]:
                nearest = distance, actor.x, actor.y
    return nearest


def has_enemies(cub: CubMap, difficulty: str) -> bool:
    return difficulty in _DIFFICULTIES and any(tile.kind.enemy_type for tile in cub.tiles)


def actor_cells(cub: CubMap) -> NDArray[np.bool_]:
    """Return a mask of the cells in which an enemy or a barrel starts."""
    kinds = [tile.kind for tile in cub.tiles]
    return np.array([bool(kind.enemy_type) or kind == cells.BARREL for kind in kinds])[cub.grid]


class Fight:
    """A Fight holds one level's enemies, barrels and projectiles, and the player's health."""

    def __init__(
        self, cub: CubMap, board: Cells, difficulty: str, arsenal: Arsenal, old_rules: bool
    ) -> None:
        self.arsenal, self._board = arsenal, board
        self.actors = _spawn(cub)
        self.enemy_count = int(np.count_nonzero(self.actors["is_barrel"] == 0))
        self._bosses = np.flatnonzero(self.actors["is_boss"])
        self._prefixes = {n: f"{tile.kind.enemy_type}-" for n, tile in enumerate(cub.tiles)}
        self._passages = np.array([_passage(t.kind) for t in cub.tiles], np.uint8)[board.tiles]
        self._particles = np.zeros(arena.MAX_PARTICLES, arena.PARTICLE)
        self._buckets = np.zeros(1 << (4 * len(self.actors) + 63).bit_length(), np.int32)
        # A kernel can change a record only if it is in an array.
        self._players = np.zeros(1, arena.PLAYER)
        self._outputs = np.zeros(1, arena.OUTPUT)
        self._fields = np.zeros(1, arena.FIELD)
        player = self.player
        player.damage_scale, player.delay_scale = _DIFFICULTIES[difficulty]
        player.health, player.old_rules = FULL_HEALTH, old_rules
        player.since_hurt = player.since_hit = self._fields["age"] = np.inf

    @property
    def player(self) -> Record:
        return self._players[0]

    @property
    def health(self) -> int:
        return int(self._players["health"][0])

    @property
    def kills(self) -> int:
        return int(self._players["kills"][0])

    @property
    def particles(self) -> Records:
        return self._particles[: self._outputs["particle_count"][0]]

    @property
    def boss_lives(self) -> bool:
        return bool((self.actors["health"][self._bosses] > 0).any())

    def boss_health(self) -> float:
        """Return the fraction of their health that the bosses have left, or 0 if none is awake."""
        if not len(self._bosses) or not self.actors["state"][self._bosses].any():
            return 0.0
        left = np.maximum(self.actors["health"][self._bosses], 0)
        return float(left.sum() / self.actors["max_health"][self._bosses].sum())

    def heal(self, points: int) -> bool:
        """Add health, and return whether the player needed any."""
        before = self.health
        self.player.health = min(before + points, FULL_HEALTH)
        return before < FULL_HEALTH

    def unlock(self, x: int, y: int) -> None:
        self._passages[y + RING, x + RING] = arena.DOOR

    def defuse(self, x: int, y: int) -> None:
        """Take the barrel in a cell out of the fight."""
        actors = self.actors
        is_here = (actors["x"] == x + 0.5) & (actors["y"] == y + 0.5)
        actors["state"][is_here & (actors["is_barrel"] == 1)] = arena.DEAD

    def step(
        self, player: Player, velocity: Vector2, is_firing: bool, dt: float, begins_update: bool
    ) -> tuple[list[Happening], list[list[int]], Vector2]:
        """Return what happened, the doors that enemies want open, and the push on the player."""
        x, y, _ = player.pose
        fired = self.arsenal.step(dt, is_firing)
        event_count, door_count, loot, push_x, push_y = _advance.call(
            self._board[:], self._passages, self.actors, self._particles, self._buckets,
            self._players, self._outputs, self._fields, (x, y, *velocity, *player.direction),
            fired, self.arsenal.room_for(PISTOL), float(dt), begins_update,
        )  # fmt: skip
        happenings = [] if fired == NO_WEAPON else [Happening(WEAPON_NAMES[fired], x, y)]
        if event_count:
            for event, tile, *position in self._outputs["events"][0, :event_count].tolist():
                name = self._prefixes.get(int(tile), "") + COMBAT_EVENTS[int(event)]
                happenings.append(Happening(name, *position))
        if loot and self.arsenal.add_rounds(PISTOL, int(loot)):
            happenings.append(Happening("ammo", x, y))
        doors = self._outputs["doors"][0, :door_count].tolist() if door_count else []
        # `Player.move` takes only moves that are shorter than the player's radius.
        scale = 0.9 * RADIUS / max(math.hypot(push_x, push_y), 0.9 * RADIUS)
        return happenings, doors, (push_x * scale, push_y * scale)

    def summarize_state(self) -> dict[str, float | str]:
        return {
            "health": self.health,
            "kills": self.kills,
            "ammo": sum(self.arsenal.ammo.values()),
            "enemies x": weighted_sum(self.actors["x"]),
            "enemies y": weighted_sum(self.actors["y"]),
            "enemies' states": hash_integers(self.actors["state"]),
        }

    def target(self, player: Player, half_angle: float = 40) -> Vector2 | None:
        """Return the position of the nearest living enemy that the player can see, if any."""
        fan = fan_fields(player, math.tan(math.radians(half_angle)))
        distance, x, y = _nearest_enemy.call(self._board[:], fan, self.actors)
        return (x, y) if distance < math.inf else None


def _passage(kind: Kind) -> int:
    if kind.shape == Shape.PANEL and kind != cells.LOCKED:
        return arena.DOOR
    return arena.SHUT if kind.blocks else arena.FREE


def _spawn(cub: CubMap) -> Records:
    """Return an actor for each enemy and barrel, facing the start to the nearest quarter turn."""
    # Each tile gets a template, which holds the stats of its type.
    templates = np.zeros(len(cub.tiles), arena.ACTOR)
    types = [ENEMY_TYPES.get(tile.kind.enemy_type, _BARREL) for tile in cub.tiles]
    for name in arena.STATS:
        templates[name] = [getattr(enemy_type, name) for enemy_type in types]
    templates["is_barrel"] = [enemy_type is _BARREL for enemy_type in types]
    templates["tile"] = range(len(types))
    templates["health"] = templates["max_health"]

    ys, xs = np.nonzero(actor_cells(cub))
    dx, dy = int(cub.start[0]) - xs, int(cub.start[1]) - ys
    if len(xs) > limits.ENEMIES:
        nearest = np.sort((dx * dx + dy * dy).argsort(kind="stable")[: limits.ENEMIES])
        xs, ys, dx, dy = xs[nearest], ys[nearest], dx[nearest], dy[nearest]
    actors = templates[cub.grid[ys, xs]]
    for prefix in "", "previous_", "home_":
        actors[f"{prefix}x"], actors[f"{prefix}y"] = xs + 0.5, ys + 0.5
    is_beside = np.abs(dx) >= np.abs(dy)
    actors["facing_x"], actors["facing_y"] = np.sign(dx) * is_beside, np.sign(dy) * ~is_beside
    actors["side"] = 1 - 2 * ((xs + ys) % 2)
    actors["timer"] = 0.5 + ((3 * xs + 5 * ys) % 8) / 8  # so that they don't march in step
    return actors
