"""Enemies' pathfinding, steering and collision.

All enemies follow one distance field around the player (a "Dijkstra map"), and hear through it.
It has a fixed size, so its cost depends on neither the map's size nor the number of enemies.
"""

import math

from retro3d.gfx.raycast.cells import RING, WIDE_OPEN
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.scenes.maze.combat import arena
from retro3d.scenes.maze.combat.arena import NOBODY, Arena, length, passage_at
from retro3d.scenes.maze.world.board import PASSABLE
from retro3d.scenes.maze.world.player import RADIUS

UNREACHED = 2**30
_FIELD_CELLS = arena.FIELD_SIDE**2
_DOOR_COST = 4  # a shut door counts as this many extra steps
_CLEARANCE = 0.3  # half the side of the square that collides with walls
_SPACING, _ARMS_LENGTH = 0.62, 0.85  # kept from another enemy, and from the player
_SEPARATION_SPEED = 2.5  # of two enemies at the same position
_MAX_NEIGHBORS = 12  # checked in one cell, so that a pile-up does not take quadratic time


@helper
def _field_index(field: Record, x: int, y: int) -> int:
    """Return the index of a map cell in the distance field, or -1 if it lies outside."""
    column, row = x - field.x + arena.FIELD_RADIUS, y - field.y + arena.FIELD_RADIUS
    is_inside = 0 <= column < arena.FIELD_SIDE and 0 <= row < arena.FIELD_SIDE
    return signed(row * arena.FIELD_SIDE + column if is_inside else -1)


@helper
def steps_to_player(field: Record, x: int, y: int) -> int:
    index = _field_index(field, x, y)
    return signed(field.steps[index]) if index >= 0 else UNREACHED


@helper
def build_distance_field(fight: Arena) -> None:
    """Fill the distance field by a breadth-first search from the player's cell.

    A shut door costs more, so it goes to the back of the queue once for each extra step. An entry
    in the queue is a cell's index, plus _FIELD_CELLS for each turn that it still has to wait.
    """
    field, center = fight.field, _FIELD_CELLS // 2
    steps, queue = field.steps, field.queue
    field.x, field.y = int(fight.player.x), int(fight.player.y)
    field.age = 0.0
    for index in range(_FIELD_CELLS):
        steps[index] = UNREACHED
    steps[center] = 0
    queue[0] = center
    head, tail = 0, 1
    while head < tail:
        entry = signed(queue[head % _FIELD_CELLS])
        head += 1
        index = entry % _FIELD_CELLS
        # A door that must still wait goes round again, one step farther away.
        if entry >= _FIELD_CELLS:
            steps[index] += 1
            queue[tail % _FIELD_CELLS] = entry - _FIELD_CELLS
            tail += 1
            continue
        # Enqueue the neighbors that are new and can be walked through.
        from_x = index % arena.FIELD_SIDE - arena.FIELD_RADIUS + field.x
        from_y = index // arena.FIELD_SIDE - arena.FIELD_RADIUS + field.y
        for dx, dy in (1, 0), (-1, 0), (0, 1), (0, -1):
            x, y = from_x + dx, from_y + dy
            neighbor = _field_index(field, x, y)
            if (
                neighbor >= 0
                and steps[neighbor] == UNREACHED
                and passage_at(fight, x, y) != arena.SHUT
            ):
                is_door = passage_at(fight, x, y) == arena.DOOR
                is_shut = is_door and fight.board.slides[y + RING, x + RING] < PASSABLE
                steps[neighbor] = steps[index] + 1
                queue[tail % _FIELD_CELLS] = neighbor + is_shut * _DOOR_COST * _FIELD_CELLS
                tail += 1


@helper
def next_waypoint(fight: Arena, actor: Record) -> tuple[float, float]:
    """Return the center of the neighboring cell nearest the player, or else the player."""
    x, y = int(actor.x), int(actor.y)
    waypoint = fight.player.x, fight.player.y
    fewest = steps_to_player(fight.field, x, y)
    for next_y in range(y - 1, y + 2):
        for next_x in range(x - 1, x + 2):
            steps = steps_to_player(fight.field, next_x, next_y)
            # A diagonal move must not cut a corner.
            if steps < fewest and (
                next_x == x
                or next_y == y
                or passage_at(fight, next_x, y) == passage_at(fight, x, next_y) == arena.FREE
            ):
                waypoint, fewest = (next_x + 0.5, next_y + 0.5), steps
    return waypoint


@helper
def _bucket(fight: Arena, x: int, y: int) -> int:
    return (x + y * 0x1E3779B1) & (len(fight.buckets) - 1)


@helper
def build_spatial_hash(fight: Arena) -> None:
    """Chain each living enemy into its cell's bucket, so that neighbors are quick to find."""
    for bucket in range(len(fight.buckets)):
        fight.buckets[bucket] = NOBODY
    for index in range(len(fight.actors)):
        actor = fight.actors[index]
        if actor.state < arena.DYING and not actor.is_barrel:
            bucket = _bucket(fight, int(actor.x), int(actor.y))
            actor.next_in_bucket, fight.buckets[bucket] = fight.buckets[bucket], index


@helper
def _avoid_neighbors(fight: Arena, index: int, vx: float, vy: float) -> tuple[float, float]:
    """Steer a velocity past the neighbors, and away from any that overlap (separation)."""
    actor = fight.actors[index]
    for cell in range(9):
        x, y = int(actor.x) + cell % 3 - 1, int(actor.y) + cell // 3 - 1
        neighbor, checked = signed(fight.buckets[_bucket(fight, x, y)]), 0
        while neighbor != NOBODY and checked < _MAX_NEIGHBORS:
            other = fight.actors[neighbor]
            away_x, away_y = actor.x - other.x, actor.y - other.y
            if neighbor != index and away_x * away_x + away_y * away_y < _SPACING**2:
                gap = length(away_x, away_y)
                away_x, away_y = away_x / gap, away_y / gap
                # Cancel the speed toward the neighbor, and turn most of it sideways.
                closing = max(-(vx * away_x + vy * away_y), 0.0)
                back = closing + _SEPARATION_SPEED * (1.0 - gap / _SPACING)
                past = 0.7 * closing * (1.0 if vy * away_x >= vx * away_y else -1.0)
                vx, vy = vx + back * away_x - past * away_y, vy + back * away_y + past * away_x
            neighbor = signed(other.next_in_bucket)
            checked += 1
    return vx, vy


@helper
def _avoid_player(player: Record, actor: Record, vx: float, vy: float) -> tuple[float, float]:
    """Remove the speed toward a nearby player, or a crowd would press into the camera."""
    dx, dy = player.x - actor.x, player.y - actor.y
    gap = length(dx, dy)
    closing = max(vx * dx + vy * dy, 0.0) / gap if gap < _ARMS_LENGTH else 0.0
    return vx - closing * dx / gap, vy - closing * dy / gap


@helper
def _try_step(fight: Arena, actor: Record, x: float, y: float) -> None:
    """Move to (x, y) if there is room, and ask any door there to open or stay open."""
    output, has_room = fight.output, True
    for row in range(math.floor(y - _CLEARANCE), math.floor(y + _CLEARANCE) + 1):
        for column in range(math.floor(x - _CLEARANCE), math.floor(x + _CLEARANCE) + 1):
            passage = passage_at(fight, column, row)
            if passage == arena.DOOR:
                slide = fight.board.slides[row + RING, column + RING]
                has_room &= slide >= PASSABLE
                wants_open = slide < WIDE_OPEN and actor.state != arena.PATROLLING
                if wants_open and output.door_count < arena.MAX_DOOR_REQUESTS:
                    request = output.doors[output.door_count]
                    request[0], request[1] = column, row
                    output.door_count += 1
            has_room &= passage != arena.SHUT
    if has_room:
        actor.x, actor.y = x, y


@helper
def walk(fight: Arena, index: int, vx: float, vy: float, dt: float) -> float:
    """Move one axis at a time, so as to slide along walls, and return the speed achieved."""
    actor = fight.actors[index]
    vx, vy = _avoid_neighbors(fight, index, vx, vy)
    vx, vy = _avoid_player(fight.player, actor, vx, vy)
    seconds = dt * min(actor.speed / length(vx, vy), 1.0)
    x, y = actor.x, actor.y
    for dx, dy in (vx * seconds, 0.0), (0.0, vy * seconds):
        _try_step(fight, actor, actor.x + dx, actor.y + dy)
    moved = length(actor.x - x, actor.y - y)
    actor.walked += moved
    return moved / dt


@helper
def push_player(player: Record, output: Record, actor: Record) -> None:
    """Push the player out of an actor's body."""
    away_x, away_y = player.x - actor.x, player.y - actor.y
    gap = length(away_x, away_y)
    overlap = max(actor.radius + RADIUS - gap, 0.0)
    output.push_x += away_x / gap * overlap
    output.push_y += away_y / gap * overlap
