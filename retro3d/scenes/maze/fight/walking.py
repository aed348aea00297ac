"""How an enemy moves: along walls, around the others, and through doors."""

import math

from retro3d.gfx.raycast.grid import WIDE_OPEN
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.scenes.maze.board import RING
from retro3d.scenes.maze.doors import PASSABLE
from retro3d.scenes.maze.fight.arena import (
    DOOR,
    DYING,
    MAX_KNOCKS,
    NOBODY,
    PATROLLING,
    SHUT,
    Arena,
    length,
    passage_at,
)
from retro3d.scenes.maze.fight.stats import BARREL, BREEDS
from retro3d.scenes.maze.player import RADIUS

_CLEARANCE = 0.3  # half the side of the square that keeps out of walls
_SPACING, _ARMS_LENGTH = 0.62, 0.85  # from another enemy, and from the player
_PUSH_SPEED = 2.5  # with which two at one place part
_MAX_NEIGHBORS = 12  # that are looked at in one cell, so that no pile-up is quadratic


@helper
def _bucket(arena: Arena, x: int, y: int) -> int:
    return (x + y * 0x1E3779B1) & (len(arena.buckets) - 1)


@helper
def sort_into_buckets(arena: Arena) -> None:
    for bucket in range(len(arena.buckets)):
        arena.buckets[bucket] = NOBODY
    for number in range(len(arena.actors)):
        actor = arena.actors[number]
        if actor.state < DYING and actor.breed != BARREL:
            bucket = _bucket(arena, int(actor.x), int(actor.y))
            actor.next_in_bucket, arena.buckets[bucket] = arena.buckets[bucket], number


@helper
def _around_others(arena: Arena, number: int, vx: float, vy: float) -> tuple[float, float]:
    """Speed towards a neighbor is turned into speed past it, and any overlap pushes back."""
    actor = arena.actors[number]
    for cell in range(9):
        x, y = int(actor.x) + cell % 3 - 1, int(actor.y) + cell // 3 - 1
        neighbor, met = signed(arena.buckets[_bucket(arena, x, y)]), 0
        while neighbor != NOBODY and met < _MAX_NEIGHBORS:
            other = arena.actors[neighbor]
            away_x, away_y = actor.x - other.x, actor.y - other.y
            if neighbor != number and away_x * away_x + away_y * away_y < _SPACING**2:
                gap = length(away_x, away_y)
                away_x, away_y = away_x / gap, away_y / gap
                closing = max(-(vx * away_x + vy * away_y), 0.0)
                back = closing + _PUSH_SPEED * (1.0 - gap / _SPACING)
                past = 0.7 * closing * (1.0 if vy * away_x >= vx * away_y else -1.0)
                vx, vy = vx + back * away_x - past * away_y, vy + back * away_y + past * away_x
            neighbor, met = signed(other.next_in_bucket), met + 1
    return vx, vy


@helper
def _short_of_hero(hero: Record, actor: Record, vx: float, vy: float) -> tuple[float, float]:
    """Or a crowd would press its front row into the player's face."""
    dx, dy = hero.x - actor.x, hero.y - actor.y
    gap = length(dx, dy)
    closing = max(vx * dx + vy * dy, 0.0) / gap if gap < _ARMS_LENGTH else 0.0
    return vx - closing * dx / gap, vy - closing * dy / gap


@helper
def _knock(books: Record, x: int, y: int) -> None:
    if books.knocks < MAX_KNOCKS:
        books.knocked[books.knocks, 0], books.knocked[books.knocks, 1] = x, y
        books.knocks += 1


@helper
def _try_step(arena: Arena, actor: Record, x: float, y: float) -> None:
    """Go there if there is room. Any door that it touches is asked to open, or to stay open."""
    has_room = True
    for row in range(math.floor(y - _CLEARANCE), math.floor(y + _CLEARANCE) + 1):
        for column in range(math.floor(x - _CLEARANCE), math.floor(x + _CLEARANCE) + 1):
            passage = passage_at(arena, column, row)
            if passage == DOOR:
                slide = arena.board.slides[row + RING, column + RING]
                has_room &= slide >= PASSABLE
                if slide < WIDE_OPEN and actor.state != PATROLLING:
                    _knock(arena.books, column, row)
            has_room &= passage != SHUT
    if has_room:
        actor.x, actor.y = x, y


@helper
def walk(arena: Arena, number: int, vx: float, vy: float, dt: float) -> float:
    """Returns the speed that it made. An axis at a time, so that it slides along walls."""
    actor = arena.actors[number]
    vx, vy = _around_others(arena, number, vx, vy)
    vx, vy = _short_of_hero(arena.hero, actor, vx, vy)
    seconds = dt * min(BREEDS[actor.breed].speed / length(vx, vy), 1.0)
    x, y = actor.x, actor.y
    for dx, dy in (vx * seconds, 0.0), (0.0, vy * seconds):
        _try_step(arena, actor, actor.x + dx, actor.y + dy)
    moved = length(actor.x - x, actor.y - y)
    actor.walked += moved
    return moved / dt


@helper
def push_hero(hero: Record, actor: Record) -> None:
    away_x, away_y = hero.x - actor.x, hero.y - actor.y
    gap = length(away_x, away_y)
    overlap = max(BREEDS[actor.breed].radius + RADIUS - gap, 0.0)
    hero.push_x += away_x / gap * overlap
    hero.push_y += away_y / gap * overlap
