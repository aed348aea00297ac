"""One level's enemies, barrels and shots, as the rest of the game sees them."""

import math

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.cub import cells
from retro3d.formats.cub.cells import Kind, Shape
from retro3d.formats.cub.model import CubMap
from retro3d.gfx.raycast.grid import Grid
from retro3d.kernels.records import Record, Records
from retro3d.scenes.maze.board import RING
from retro3d.scenes.maze.fight import arena, stats
from retro3d.scenes.maze.fight.arsenal import Arsenal
from retro3d.scenes.maze.fight.lights import lights_of
from retro3d.scenes.maze.fight.step import advance
from retro3d.scenes.maze.happenings import FIGHT_NAMES, Happening
from retro3d.scenes.maze.player import RADIUS, Player
from retro3d.scenes.maze.sight import stretch_to_walls
from retro3d.scenes.summary import hash_integers, weighted_sum

_GUARDS_LOOT = 4


def has_enemies(cub: CubMap, difficulty: str) -> bool:
    return difficulty in stats.DIFFICULTIES and any(tile.kind.breed for tile in cub.tiles)


def is_overcrowded(cub: CubMap) -> bool:
    return int(np.count_nonzero((_breeds_of(cub) != arena.NOBODY)[cub.grid])) > limits.ENEMIES


class Fight:
    def __init__(
        self, cub: CubMap, board: Grid, difficulty: str, arsenal: Arsenal, old_rules: bool
    ) -> None:
        self.arsenal = arsenal
        self.actors = _muster(cub)
        self.enemy_count = int(np.count_nonzero(self.actors["breed"] != stats.BARREL))
        self._bosses = np.flatnonzero(self.actors["breed"] == stats.BOSS)
        self._board = board
        self._passages = np.array([_passage(t.kind) for t in cub.tiles], np.uint8)[board.tiles]
        self._motes = np.zeros(arena.MAX_MOTES, arena.MOTE)
        self._buckets = np.zeros(1 << (4 * len(self.actors) + 63).bit_length(), np.int32)
        self._heroes, self._books = np.zeros(1, arena.HERO), np.zeros(1, arena.BOOKS)
        hero = self.hero
        hero.harm, hero.patience = stats.DIFFICULTIES[difficulty]
        hero.health, hero.since_hurt, hero.since_hit = stats.FULL_HEALTH, np.inf, np.inf
        hero.old_rules = old_rules
        self._books["field_age"] = np.inf

    @property
    def hero(self) -> Record:
        return self._heroes[0]

    @property
    def health(self) -> int:
        return int(self._heroes["health"][0])

    @property
    def kills(self) -> int:
        return int(self._heroes["kills"][0])

    @property
    def motes(self) -> Records:
        return self._motes[: self._books["motes"][0]]

    @property
    def boss_lives(self) -> bool:
        return bool((self.actors["health"][self._bosses] > 0).any())

    def boss_health(self) -> float:
        """The share that the bosses have left, or 0 while none is awake."""
        if not len(self._bosses) or not self.actors["state"][self._bosses].any():
            return 0.0
        left = np.maximum(self.actors["health"][self._bosses], 0)
        return float(left.sum()) / len(left) / stats.BREEDS[stats.BOSS].health

    def heal(self, points: int) -> bool:
        """Returns whether the player needed it."""
        before = self.health
        self.hero.health = min(before + points, stats.FULL_HEALTH)
        return before < stats.FULL_HEALTH

    def unlock(self, x: int, y: int) -> None:
        self._passages[y + RING, x + RING] = arena.DOOR

    def defuse(self, x: int, y: int) -> None:
        """Take the barrel of a cell out of the fight."""
        actors = self.actors
        is_here = (actors["x"] == x + 0.5) & (actors["y"] == y + 0.5)
        actors["state"][is_here & (actors["breed"] == stats.BARREL)] = arena.DEAD

    def step(
        self,
        player: Player,
        velocity: tuple[float, float],
        is_firing: bool,
        dt: float,
        is_first: bool,
    ) -> tuple[list[Happening], list[list[int]], tuple[float, float]]:
        """Returns what happened, the doors that enemies want open, and the push on the player."""
        x, y, angle = player.pose
        fires = self.arsenal.step(dt, is_firing)
        room = self.arsenal.room_for(stats.PISTOL)
        motion = (x, y, *velocity, math.cos(math.radians(angle)), -math.sin(math.radians(angle)))
        things = self._passages, self.actors, self._motes, self._buckets, self._heroes, self._books
        reports, knocks, loot, push_x, push_y = advance(
            (self._board[:], *things), motion, fires, room, float(dt), is_first
        )
        happenings = []
        if fires != arena.NO_WEAPON:
            happenings.append(Happening(stats.WEAPON_NAMES[fires], x, y))
        if reports:
            reported = self._books["reported"][0, :reports].tolist()
            happenings += [Happening(FIGHT_NAMES[int(what)], *place) for what, *place in reported]
        if loot and self.arsenal.add_rounds(stats.PISTOL, int(loot)):
            happenings.append(Happening("ammo", x, y))
        doors = self._books["knocked"][0, :knocks].tolist() if knocks else []
        share = 0.9 * RADIUS / max(math.hypot(push_x, push_y), 0.9 * RADIUS)
        return happenings, doors, (push_x * share, push_y * share)

    def summarize_state(self) -> dict[str, float | str]:
        return {
            "health": self.health,
            "kills": self.kills,
            "ammo": sum(self.arsenal.ammo.values()),
            "enemies x": weighted_sum(self.actors["x"]),
            "enemies y": weighted_sum(self.actors["y"]),
            "enemies' states": hash_integers(self.actors["state"]),
        }

    def lights(self) -> NDArray[np.float64]:
        """A row for each light that moves or flashes: x, y, 0xRRGGBB and radius."""
        return lights_of(self.motes)

    def enemies_in_view(self, player: Player, half_angle: float = 40) -> Records:
        """Copies of the living ones that the player can see, nearest first."""
        actors = self.actors
        alive = actors[(actors["state"] < arena.DYING) & (actors["breed"] != stats.BARREL)]
        return self._in_view(alive, player, half_angle)

    def missiles_in_view(self, player: Player, half_angle: float = 40) -> Records:
        """The same, for bolts."""
        return self._in_view(self.motes[self.motes["kind"] == arena.BOLT], player, half_angle)

    def _in_view(self, things: Records, player: Player, half_angle: float) -> Records:
        offsets = np.column_stack([things["x"] - player.x, things["y"] - player.y])
        distances = np.hypot(*offsets.T)
        is_ahead = np.abs(player.turn_to(things["x"], things["y"])) <= half_angle
        stretch_to_walls(self._board, player.x + RING, player.y + RING, offsets)
        shows = is_ahead & (np.hypot(*offsets.T) >= distances)
        return things[shows][distances[shows].argsort(kind="stable")]


def _passage(kind: Kind) -> int:
    if kind.shape == Shape.PANEL and kind != cells.LOCKED:
        return arena.DOOR
    return arena.SHUT if kind.blocks else arena.FREE


def _breed_number(kind: Kind) -> int:
    if kind.breed:
        return list(cells.BREEDS).index(kind.breed)
    return stats.BARREL if kind == cells.BARREL else arena.NOBODY


def _breeds_of(cub: CubMap) -> NDArray[np.intp]:
    return np.array([_breed_number(tile.kind) for tile in cub.tiles])


def _muster(cub: CubMap) -> Records:
    """An actor for each enemy and barrel. Each faces the start, as nearly as it can by quarters."""
    breeds = _breeds_of(cub)
    ys, xs = np.nonzero((breeds != arena.NOBODY)[cub.grid])
    dx, dy = int(cub.start[0]) - xs, int(cub.start[1]) - ys
    if len(xs) > limits.ENEMIES:
        nearest = np.sort((dx * dx + dy * dy).argsort(kind="stable")[: limits.ENEMIES])
        xs, ys, dx, dy = xs[nearest], ys[nearest], dx[nearest], dy[nearest]
    actors = np.zeros(len(xs), arena.ACTOR)
    for name in "", "earlier_", "post_":
        actors[f"{name}x"], actors[f"{name}y"] = xs + 0.5, ys + 0.5
    is_beside = np.abs(dx) >= np.abs(dy)
    actors["facing_x"], actors["facing_y"] = np.sign(dx) * is_beside, np.sign(dy) * ~is_beside
    actors["tile"] = cub.grid[ys, xs]
    actors["breed"] = breeds[actors["tile"]]
    actors["health"] = np.array([breed.health for breed in stats.BREEDS])[actors["breed"]]
    actors["loot"] = _GUARDS_LOOT * (actors["breed"] == stats.GUARD)
    actors["side"] = 1 - (xs + ys) % 2 * 2
    actors["timer"] = 0.5 + (3 * xs + 5 * ys) % 8 / 8  # so that they don't march in step
    return actors
