"""One map as a game: walking, doors, keys, pickups, the fight and the exit."""

import math
from typing import NamedTuple

import numpy as np

from retro3d.controls import Controls
from retro3d.formats.cub import cells
from retro3d.formats.cub.cells import Kind, Shape
from retro3d.formats.cub.model import CubMap
from retro3d.gfx.raycast.cells import EMPTY, RING
from retro3d.scenes.maze.combat.fight import FULL_HEALTH, Fight, has_enemies
from retro3d.scenes.maze.combat.weapons import LAUNCHER, PISTOL, Arsenal
from retro3d.scenes.maze.happenings import Happening
from retro3d.scenes.maze.world.board import Doors, build_board
from retro3d.scenes.maze.world.player import RADIUS, Player, Vector2
from retro3d.scenes.maze.world.sight import Explored, cells_ahead, old_cells_ahead

WALK_SPEED, RUN_SPEED = 3.0, 5.0  # cells per second
TURN_SPEED = 140.0  # degrees per second
_LOOK_SPEED, _MAX_LOOK = 1.2, 0.45
POINTS_PER_PICKUP = 100
_PROP_HALF_SIDE = 0.2
_USE_REACH = 1.6  # cells
_MAX_STEP = 0.8 * RADIUS / RUN_SPEED  # seconds; a longer one could jump a wall's edge
_STRIDE = 1.5  # cells walked for each bob of the head
_FALL, _FALL_SECONDS = 0.36, 0.6  # how far and how long a dead player's head falls
_HEALING = 25
_NO_INPUT = Controls()
_GUNS = {cells.GUN: (PISTOL, "A pistol!"), cells.LAUNCHER: (LAUNCHER, "A rocket launcher!")}


class Result(NamedTuple):
    """A Result is the tally of a finished level."""

    name: str
    seconds: float
    pickups: int
    total_pickups: int
    kills: int
    enemies: int
    secrets: int
    total_secrets: int


#: A Stance is what the camera interpolates: the player's x, y, angle and look, the head's rise in
#: cells, and the level's seconds. A NamedTuple would add a fortieth to a small frame's time.
Stance = tuple[float, ...]


def interpolate_stance(now: Stance, previous: Stance, fraction: float) -> Stance:
    """Return the stance that lies a fraction of the way back, turning the shorter way round."""
    x, y, angle, *rest = (then - value for value, then in zip(now, previous, strict=True))
    deltas = x, y, (angle + 180) % 360 - 180, *rest
    return tuple(value + delta * fraction for value, delta in zip(now, deltas, strict=True))


class Level:
    """A Level holds the whole state of one map that is being played."""

    def __init__(self, cub: CubMap, difficulty: str, arsenal: Arsenal, old_rules: bool) -> None:
        self.cub, self.arsenal, self._old_rules = cub, arsenal, old_rules
        self.board = build_board(cub)
        self.player = Player(cub.start, *cub.grid.shape)
        self.doors = Doors(self.board)
        self.explored = Explored(self.board, self.player)
        self.kinds = [tile.kind for tile in cub.tiles]
        counts = np.bincount(cub.grid.ravel(), minlength=len(self.kinds))
        self.totals = {  # the number of cells of each kind
            kind: int(counts[[k == kind for k in self.kinds]].sum())
            for kind in cells.KINDS.values()
        }
        self.fight: Fight | None = None
        if has_enemies(cub, difficulty):
            self.fight = Fight(cub, self.board, difficulty, arsenal, old_rules)
        self._discards_supplies = old_rules and not self.fight
        if not (self.totals[cells.GUN] or PISTOL in arsenal.ammo or self._discards_supplies):
            arsenal.start_with(PISTOL)
        self.happenings: list[Happening] = []
        self.seconds = 0.0
        self.pickups = self.keys = self.secrets = 0
        self.is_won = self.is_lost = self.shows_map = False
        self.seconds_dead = 0.0
        self.unlocked: set[tuple[int, int]] = set()
        self.notice, self.notice_until = "", 0.0
        self._walked = self._pace = 0.0
        self.previous_stance = self.stance

    @property
    def health(self) -> int:
        return self.fight.health if self.fight else FULL_HEALTH

    @property
    def kills(self) -> int:
        return self.fight.kills if self.fight else 0

    @property
    def stance(self) -> Stance:
        x, y, angle = self.player.pose
        bob = self._pace and 0.012 * self._pace * math.sin(self.gait[0])
        fall = self.seconds_dead and _FALL * min(self.seconds_dead / _FALL_SECONDS, 1) ** 2
        return x, y, angle, self.player.look, bob - fall, self.seconds

    @property
    def gait(self) -> tuple[float, float]:
        """The phase of the player's steps in radians, and their pace from 0 to 1."""
        return self._walked * math.tau / _STRIDE, self._pace

    def place(self, x: float, y: float, angle: float) -> None:
        """Put the player somewhere, or raise ValueError if there is no floor there."""
        pose = Player((x, y, angle), *self.cub.grid.shape).pose  # this checks the ranges
        if self.obstacle(int(x), int(y)) == 0.5:
            raise ValueError(f"{x:g},{y:g} is inside a wall or a door, or outside the map")
        self.player.x, self.player.y, self.player.angle = pose
        self.previous_stance = self.stance

    def kind_at(self, x: int, y: int) -> Kind:
        if self.board.shapes.item(y + RING, x + RING) == EMPTY:  # also where a thing was collected
            return cells.FLOOR
        if (x, y) in self.unlocked:
            return cells.DOOR
        return self.kinds[self.board.tiles.item(y + RING, x + RING)]

    def obstacle(self, x: int, y: int) -> float:
        """Return half the side of the square that a cell blocks, or 0 if it is free."""
        kind = self.kind_at(x, y)
        if not kind.blocks or (kind.shape == Shape.PANEL and self.doors.is_passable(x, y)):
            return 0.0
        return _PROP_HALF_SIDE if kind.shape == Shape.BILLBOARD else 0.5

    def door_ahead(self) -> tuple[int, int] | None:
        """Return the door that the use key would open or shut."""
        cell = self.cell_ahead()
        return cell if cell and self.kind_at(*cell).shape == Shape.PANEL else None

    def cell_ahead(self) -> tuple[int, int] | None:
        """Return the first wall, door or barrel within reach of the use key."""
        player = self.player
        ahead = old_cells_ahead(player) if self._old_rules else cells_ahead(player, _USE_REACH)
        for x, y in ahead:
            if (kind := self.kind_at(x, y)) is cells.FLOOR:
                continue
            is_door = kind.shape == Shape.PANEL and not player.overlaps(x, y)
            # A barrel in the player's own cell may be behind them.
            is_barrel = kind == cells.BARREL and abs(player.turn_to(x + 0.5, y + 0.5)) < 90
            if kind.shape == Shape.BLOCK or is_door or (is_barrel and not self._old_rules):
                return x, y
        return None

    def say(self, notice: str, seconds: float = 2.5) -> None:
        self.notice, self.notice_until = notice, self.seconds + seconds

    def update(self, controls: Controls, dt: float, mouse: Vector2) -> None:
        """Advance by `dt` seconds. `mouse` turns the view right and up, in degrees."""
        self.shows_map ^= "map" in controls.pressed
        if not self.is_lost:
            self._turn(*mouse)
            if "use" in controls.pressed and (cell := self.cell_ahead()):
                self._use(cell)
            if self.fight and (name := self.arsenal.choose(controls)):
                self._emit(name)
        steps = math.ceil(dt / _MAX_STEP)
        for step in range(steps):
            if not self.is_won:
                self._step(_NO_INPUT if self.is_lost else controls, dt / steps, step == 0)
        self.explored.update(self.board, self.player, self.seconds)
        if self.shows_map and any(each.name == "hurt" for each in self.happenings):
            self.shows_map = False  # it would hide the attacker

    def _turn(self, right: float, up: float) -> None:
        if not (right or up):
            return
        self.player.angle -= right
        look = self.player.look + math.radians(up)
        self.player.look = min(max(look, -_MAX_LOOK), _MAX_LOOK)

    def _emit(self, name: str, cell: tuple[int, int] | None = None) -> None:
        """Report a happening at a cell's center, or else at the player."""
        x, y = (cell[0] + 0.5, cell[1] + 0.5) if cell else (self.player.x, self.player.y)
        self.happenings.append(Happening(name, x, y))

    def _use(self, cell: tuple[int, int]) -> None:
        kind = self.kind_at(*cell)
        if kind == cells.SECRET and not self.doors.is_opening(*cell):
            self.secrets += 1
            self.doors.slide_away(*cell)
            self.say("A secret!")
            self._emit("secret", cell)
        elif kind == cells.LOCKED and not self.keys:
            self.say("Locked. Find a key.")
            self._emit("locked", cell)
        elif kind.shape == Shape.PANEL:
            if kind == cells.LOCKED:
                self._unlock(cell)
            self._toggle_door(cell)
        elif kind == cells.BARREL:
            self._dismantle(cell)

    def _dismantle(self, barrel: tuple[int, int]) -> None:
        """Remove a barrel. This needs no weapon, so a barrel never blocks a corridor for good."""
        self.board.shapes[barrel[1] + RING, barrel[0] + RING] = EMPTY
        if self.fight:
            self.fight.defuse(*barrel)
        self._emit("impact", barrel)

    def _unlock(self, door: tuple[int, int]) -> None:
        self.keys -= 1
        self.unlocked.add(door)
        if self.fight:
            self.fight.unlock(*door)
        self.say("The key turns.")
        self._emit("unlock", door)

    def _toggle_door(self, door: tuple[int, int]) -> None:
        self.doors.toggle(*door)
        if self.doors.is_opening(*door):
            self._emit("door-open", door)

    def _step(self, controls: Controls, dt: float, begins_update: bool) -> None:
        """Advance by one substep: doors, then walking, then the fight, and then pickups."""
        self.seconds += dt
        self._turn(controls.turn * TURN_SPEED * dt, math.degrees(controls.pitch * _LOOK_SPEED * dt))
        for door in self.doors.update(dt, self.player):
            self._emit("door-close", door)
        x, y, angle = self.player.pose
        if effort := math.hypot(controls.forward, controls.strafe):
            speed = RUN_SPEED if "run" in controls.held else WALK_SPEED
            distance = speed * dt * min(effort, 1)
            heading = math.radians(angle) - math.atan2(controls.strafe, controls.forward)
            dx, dy = distance * math.cos(heading), -distance * math.sin(heading)
            self.player.move(dx, dy, self.obstacle)
        moved = math.hypot(self.player.x - x, self.player.y - y)
        self._walked += moved
        self._pace += (min(moved / dt / WALK_SPEED, 1) - self._pace) * min(10 * dt, 1)
        if self.fight:
            velocity = (self.player.x - x) / dt, (self.player.y - y) / dt
            happenings, doors, push = self.fight.step(
                self.player, velocity, "fire" in controls.held, dt, begins_update
            )
            self.happenings += happenings
            for column, row in doors:
                if not self.doors.is_opening(column, row):
                    self._toggle_door((column, row))
            if any(push):
                self.player.move(*push, self.obstacle)
            self.seconds_dead += dt * self.is_lost
            self.is_lost = self.fight.health == 0
        if not self.is_lost:
            self._touch(int(self.player.x), int(self.player.y))

    def _touch(self, x: int, y: int) -> None:
        kind = self.kind_at(x, y)
        if kind.collected and (name := self._collect(kind)):
            self.board.shapes[y + RING, x + RING] = EMPTY
            self._emit(name)
        elif kind == cells.EXIT and self.fight and self.fight.boss_lives:
            self.say("The exit is sealed while the boss lives.")
        elif kind == cells.EXIT:
            self.is_won = True
            self._emit("exit")

    def _collect(self, kind: Kind) -> str:
        """Pick something up and return the happening's name, or "" if it is of no use yet."""
        if kind == cells.KEY:
            self.keys += 1
            self.say("You found a key.")
            return "key"
        if kind == cells.PICKUP:
            self.pickups += 1
            if self.pickups == self.totals[cells.PICKUP]:
                self.say("You found every treasure!")
            return "treasure"
        if self._discards_supplies:
            return "weapon" if kind in _GUNS else kind.name
        if kind == cells.HEALTH:
            return "health" if self.fight and self.fight.heal(_HEALING) else ""
        if kind == cells.AMMO:
            return "ammo" if self.arsenal.add_box() else ""
        gun, notice = _GUNS[kind]
        if not (self.arsenal.add_gun(gun) or self._old_rules):
            return ""
        self.say(notice)
        return "weapon"

    def result(self, name: str) -> Result:
        treasure = self.pickups, self.totals[cells.PICKUP]
        kills = (self.fight.kills, self.fight.enemy_count) if self.fight else (0, 0)
        secrets = self.secrets, self.totals[cells.SECRET]
        return Result(name, self.seconds, *treasure, *kills, *secrets)
