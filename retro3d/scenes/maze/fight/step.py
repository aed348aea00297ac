"""The one kernel of a fight's rules. So the first step compiles all that a later one can need."""

from typing import Annotated

import numpy as np

from retro3d.gfx.raycast.grid import Grid
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import Records
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.scenes.maze.fight.arena import ACTOR, BOOKS, HERO, MOTE, NO_WEAPON, Arena
from retro3d.scenes.maze.fight.minds import think
from retro3d.scenes.maze.fight.paths import flood
from retro3d.scenes.maze.fight.shots import move_motes, use_weapon
from retro3d.scenes.maze.fight.walking import sort_into_buckets
from retro3d.scenes.maze.sight import GridArrays

_FIELD_SECONDS = 0.5  # doors open and barrels burst, so it is made again even for a still player


@helper
def _remember_places(things: Records, count: int) -> None:
    """For frames that fall between two updates."""
    for number in range(count):
        thing = things[number]
        thing.earlier_x, thing.earlier_y = thing.x, thing.y


@kernel
def advance(
    arrays: tuple[
        GridArrays,
        Array2D[np.uint8],
        Annotated[Records, ACTOR],
        Annotated[Records, MOTE],
        Array1D[np.int32],
        Annotated[Records, HERO],
        Annotated[Records, BOOKS],
    ],
    motion: tuple[float, float, float, float, float, float],
    fires: int,
    room: int,
    dt: float,
    is_first: bool,
) -> tuple[int, int, int, float, float]:
    """One step of more than no time; `is_first` if it begins an update.

    `arrays` are those of an Arena, in plain tuples, which are quicker to pass. `motion` is the
    player's place, velocity and aim, and `room` how many more bullets they can carry. Returns the
    numbers of reports and knocks, the loot that was taken, and how far bodies push the player.
    """
    board, passages, actors, motes, buckets, heroes, shelf = arrays
    hero, books = heroes[0], shelf[0]
    arena = Arena(Grid(*board), passages, actors, motes, buckets, hero, books)
    hero.x, hero.y, hero.vx, hero.vy, hero.aim_x, hero.aim_y = motion
    hero.fires, hero.room, hero.loot, hero.push_x, hero.push_y = fires, room, 0, 0.0, 0.0
    hero.since_hurt, hero.since_hit = hero.since_hurt + dt, hero.since_hit + dt
    books.reports, books.knocks, books.field_age = 0, 0, books.field_age + dt
    if is_first:
        _remember_places(actors, len(actors))
        _remember_places(motes, books.motes)

    has_moved = int(hero.x) != books.field_x or int(hero.y) != books.field_y
    if has_moved or books.field_age > _FIELD_SECONDS:
        flood(arena)
    if fires != NO_WEAPON:
        use_weapon(arena)
    sort_into_buckets(arena)
    for number in range(len(actors)):
        think(arena, number, dt)
    move_motes(arena, dt)
    return books.reports, books.knocks, hero.loot, hero.push_x, hero.push_y
