"""Players of the maze, which act through `Controls` alone."""

import math
import random

import numpy as np

from retro3d import Controls
from retro3d.formats.cub import cells
from retro3d.formats.cub.cells import Shape
from retro3d.gfx.raycast.cells import RING, Cells
from retro3d.kernels.jit import kernel
from retro3d.kernels.signatures import Array1D
from retro3d.scenes.maze.combat.arena import BOLT, DYING, WARNING
from retro3d.scenes.maze.combat.weapons import BLADE, LAUNCHER, PISTOL, WEAPON_NAMES
from retro3d.scenes.maze.world import sight

DT = 1 / 30
REACTION, AIM_ERROR = 0.35, 2.5  # seconds, degrees
UNSEEN = "unseen"


def beside(x, y):
    return (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)


def routes(level, kind_at):
    """Return the route to the nearest cell of each kind. A route ends at any locked door."""
    start, first = (int(level.player.x), int(level.player.y)), ()
    if level.obstacle(*start):  # beside a prop: step clear of it
        clear = (cell for cell in beside(*start) if not level.obstacle(*cell))
        middle = level.player.x - 0.5, level.player.y - 0.5
        start = min(clear, key=lambda cell: math.dist(cell, middle), default=start)
        first = (start,)
    paths, edge, nearest = {start: first}, [start], {}
    for x, y in edge:
        for cell in beside(x, y):
            if cell not in paths:
                kind, paths[cell] = kind_at(*cell), (*paths[x, y], cell)
                nearest.setdefault(kind, paths[cell])
                if kind not in (UNSEEN, cells.EXIT, cells.LOCKED) and (
                    kind.shape == Shape.PANEL or kind == cells.SECRET or not kind.blocks
                ):
                    edge.append(cell)
    if not level.keys:
        nearest.pop(cells.LOCKED, None)
    return nearest


def bearing(player, x, y):
    """Return how many degrees to the right a point lies, and its distance."""
    dx, dy = x - player.x, y - player.y
    return (player.angle - math.degrees(math.atan2(-dy, dx)) + 180) % 360 - 180, math.hypot(dx, dy)


@kernel
def _measure(
    board: sight.GridArrays, fan: sight.FanFields, xs: Array1D[np.float64], ys: Array1D[np.float64]
) -> None:
    """Replace each x with its point's distance."""
    for n in range(len(xs)):
        xs[n] = sight.distance_in_view(Cells(*board), sight.Fan(*fan), xs[n], ys[n])


def in_view(level, bodies, half_angle):
    """Return the bodies that the player can see, nearest first."""
    fan = sight.fan_fields(level.player, math.tan(math.radians(half_angle)))
    _measure(level.board[:], fan, distances := bodies["x"].copy(), bodies["y"].copy())
    return bodies[distances.argsort(kind="stable")[: np.isfinite(distances).sum()]]


def enemies_in_view(level, half_angle=40):
    actors = level.fight.actors
    is_enemy = (actors["state"] < DYING) & (actors["is_barrel"] == 0)
    return in_view(level, actors[is_enemy], half_angle)


def bolts_in_view(level, half_angle=40):
    particles = level.fight.particles
    return in_view(level, particles[particles["kind"] == BOLT], half_angle)


def step_to(level, cell):
    """Return the controls that lead to a neighboring cell, or None on arrival."""
    off, distance = bearing(level.player, cell[0] + 0.5, cell[1] + 0.5)
    if distance < 0.3:
        return None
    is_shut = level.obstacle(*cell) and not level.doors.is_opening(*cell)
    pressed = {"use"} if is_shut and abs(off) < 10 else ()
    return Controls(forward=abs(off) < 25, turn=off / 5, pressed=pressed)


def play_level(maze):
    """Knowing the map, open and collect everything, and then leave. It does not fight."""
    level = maze.level
    while not level.is_won:
        paths = routes(level, level.kind_at)
        wanted = (cells.KEY, cells.PICKUP, cells.SECRET, cells.LOCKED, cells.EXIT)
        for cell in next(paths[kind] for kind in wanted if kind in paths):
            deadline = level.seconds + 10
            while not level.is_won and (controls := step_to(level, cell)):
                assert level.seconds < deadline, f"stuck on the route to {cell}"
                maze.update(controls, DT)


class Newcomer:
    """A Newcomer knows only what the screen shows: its map, what is in view, and the HUD.

    It turns no faster than the keys do, is slow to react, aims roughly and finds no secret.
    """

    def __init__(self, maze, seed=0):
        self.maze, self.level, self.fight = maze, maze.level, maze.level.fight
        self.random = random.Random(seed)
        self.route, self.boss_cell = [], None
        self.in_sight_for = self.waver = self.patience = 0.0
        self.side = 1

    def play(self, seconds=600):
        """Yield after each step, until the level ends one route or the other."""
        while not (self.level.is_won or self.maze.lost or self.level.seconds > seconds):
            self.maze.update(self.attack() or self.face_attacker() or self.explore(), DT)
            yield

    def known_kind(self, x, y):
        if not self.level.explored.seen[y + RING, x + RING]:
            return UNSEEN
        kind = self.level.kind_at(x, y)
        if (x, y) == self.boss_cell and not kind.blocks:
            return cells.ENEMY_KINDS["boss"]
        return cells.WALL if kind == cells.SECRET else cells.FLOOR if kind.enemy_type else kind

    def attack(self):
        player, ammo = self.maze.player, self.fight.arsenal.ammo
        enemies = enemies_in_view(self.level, half_angle=37)
        self.in_sight_for = self.in_sight_for + DT if len(enemies) else 0.0
        if self.in_sight_for < REACTION:
            return None
        self.route, enemy = [], enemies[0]
        off, distance = bearing(player, enemy["x"], enemy["y"])
        if enemy["is_boss"]:
            self.boss_cell = int(enemy["x"]), int(enemy["y"])
        if self.random.random() < 3 * DT:
            self.waver = self.random.gauss(0, AIM_ERROR)
        if self.random.random() < 0.7 * DT:
            self.side = -self.side
        weapon = PISTOL if ammo.get(PISTOL) else BLADE
        if ammo.get(LAUNCHER) and distance > 3.5 and (enemy["is_boss"] or len(enemies) > 1):
            weapon = LAUNCHER
        is_threatened = WARNING in enemies["state"] or len(bolts_in_view(self.level, 37))
        if distance > (1.1 if weapon == BLADE else 9):
            forward = 1
        else:
            is_dangerous = bool(enemy["zigzags"] or enemy["is_boss"])
            forward = -(weapon != BLADE and is_dangerous and distance < 4)
        held = {"fire"} if abs(off) < 6 and distance < 10 else set()
        return Controls(
            forward=forward,
            strafe=self.side * bool(is_threatened),
            turn=(off + self.waver) / 5,
            pressed={WEAPON_NAMES[weapon]},
            held=held | {"run"} if WARNING in enemies["state"] else held,
        )

    def face_attacker(self):
        """Follow the pointer that a blow leaves on the screen."""
        record = self.fight.player
        off, _ = bearing(self.maze.player, record["hurt_x"], record["hurt_y"])
        if REACTION < record["since_hurt"] < 1.6 and abs(off) > 20:
            self.route = []
            return Controls(turn=off)
        return None

    def choose_route(self):
        paths, ammo = routes(self.level, self.known_kind), self.fight.arsenal.ammo
        health, bullets, is_sealed = self.maze.health, ammo.get(PISTOL, 99), self.fight.boss_lives
        steps_worth = {
            cells.HEALTH: 40 if health <= 50 else 8 * (health <= 75),
            cells.GUN: 99,
            cells.LAUNCHER: 99,
            cells.AMMO: 40 if bullets < 15 else 8 * (bullets < 80),
            cells.KEY: 999,
            cells.ENEMY_KINDS["boss"]: 999 * is_sealed,
            cells.EXIT: 999 * (not is_sealed),
            cells.LOCKED: 999,
            UNSEEN: 999,
        }
        for kind, steps in steps_worth.items():
            if kind in paths and len(paths[kind]) <= steps:
                return list(paths[kind])
        return []

    def explore(self):
        self.patience -= DT
        if not self.route or self.patience < 0:
            self.route, self.patience = self.choose_route(), 3.0
        while self.route:
            kind = self.known_kind(*self.route[0])
            if kind != UNSEEN and kind.blocks and kind.shape != Shape.PANEL:
                self.route = []
                return Controls()
            if controls := step_to(self.level, self.route[0]):
                return controls
            if self.route.pop(0) == self.boss_cell:
                self.boss_cell = None
            self.patience = 3.0
        return Controls(turn=1)
