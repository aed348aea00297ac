"""A player that knows the map, and plays it through `Controls` alone."""

import math

from retro3d import Controls
from retro3d.formats.cub import cells
from retro3d.formats.cub.cells import Shape


def route(level, wanted):
    """The cells on the way to the nearest one of a kind, or None."""
    start = int(level.player.x), int(level.player.y)
    ways, edge = {start: []}, [start]
    for x, y in edge:
        if level.kind_at(x, y) == wanted:
            return ways[x, y]
        for cell in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            kind = level.kind_at(*cell)
            is_door = kind.shape == Shape.PANEL and (kind != cells.LOCKED or level.keys)
            is_open = not kind.blocks and (kind != cells.EXIT or wanted == kind)
            if cell not in ways and (is_door or is_open):
                ways[cell] = [*ways[x, y], cell]
                edge.append(cell)
    return None


def walk_to(maze, cell):
    level, player = maze.level, maze.player
    for _ in range(300):
        dx, dy = cell[0] + 0.5 - player.x, cell[1] + 0.5 - player.y
        if math.hypot(dx, dy) < 0.25 or level.is_won:
            return
        off = (player.angle - math.degrees(math.atan2(-dy, dx)) + 180) % 360 - 180
        is_shut = level.door_ahead() == cell and not level.doors.is_opening(*cell)
        pressed = {"use"} if is_shut else ()
        maze.update(Controls(forward=abs(off) < 20, turn=off / 5, pressed=pressed), 1 / 30)
    raise AssertionError(f"stuck on the way to {cell}")


def play_level(maze):
    """Collect everything, and then leave."""
    while not maze.level.is_won:
        ways = (route(maze.level, kind) for kind in (cells.KEY, cells.PICKUP, cells.EXIT))
        way = next(filter(None, ways))
        for cell in way:
            was_locked = maze.level.kind_at(*cell) == cells.LOCKED
            walk_to(maze, cell)
            if was_locked:  # with one key fewer, the rest of the way may be shut
                break
