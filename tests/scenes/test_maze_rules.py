"""Supplies, barrels and diagonal corners, with and without a fight."""

import numpy as np
import pytest

from retro3d import Maze
from retro3d.gfx.raycast.cells import RING
from retro3d.scenes.maze.combat.weapons import BLADE, LAUNCHER, PISTOL
from tests.scenes.fight_support import CELLS, fight_in, heard, until
from tests.support import hold, press, write_cub

#: Two rooms that touch only at the point (3, 3). The second begins with the cell `?`.
CORNER = "E011", "0011", "11?0", "1100"


def corner(char, **options):
    return fight_in(*(row.replace("?", char) for row in CORNER), **options)


@pytest.mark.parametrize("last", ["0", "g"], ids=["quiet", "fight"])
def test_supplies_are_carried_into_the_next_level(last):
    first = write_cub(f"111111111\n1Era+X1{last}1\n111111111", CELLS)
    maze = Maze(first, write_cub("111111\n1E01g1\n111111", CELLS, name="next.cub"))
    assert heard(maze, 2, forward=1) == ["weapon", "ammo", "exit"]
    press(maze, "use")
    assert maze.level.fight.arsenal.ammo == {PISTOL: 34, LAUNCHER: 6}


def test_a_spare_gun_stays_until_its_rounds_fit():
    maze = fight_in("Ep1g")
    maze.level.arsenal.ammo[PISTOL] = 99
    assert heard(maze, 1, forward=1) == []
    maze.level.arsenal.ammo[PISTOL] = 10
    assert (heard(maze, 0.1), maze.level.arsenal.ammo) == (["weapon"], {PISTOL: 34})


def test_a_drop_stays_until_it_can_be_carried():
    maze = until(fight_in("E0g1p"), "guard-death", forward=1, held={"fire"})
    guard, ammo = maze.level.fight.actors[0], maze.level.arsenal.ammo
    maze.place(guard["x"], guard["y"], 0)
    assert (heard(maze, 0.1), guard["loot"]) == ([], 4)
    ammo[PISTOL] = 98
    assert (heard(maze, 0.1), guard["loot"], ammo[PISTOL]) == (["ammo"], 3, 99)
    ammo[PISTOL] = 10
    assert (heard(maze, 0.1), guard["loot"], ammo[PISTOL]) == (["ammo"], 0, 13)


@pytest.mark.parametrize(("last", "difficulty"), [("0", "hard"), ("g", "none"), ("g", "hard")])
def test_a_barrel_is_dismantled_without_a_weapon_or_harm(last, difficulty):
    maze = hold(fight_in(f"E0b0X1{last}", difficulty=difficulty), 1, forward=1)
    assert maze.player.x < 3.5
    press(maze, "use")
    assert "explosion" not in heard(maze, 2, forward=1, held={"fire"})
    assert (maze.won, maze.health) == (True, 100)


def test_use_takes_the_nearest_thing_ahead():
    maze = fight_in("EbbD0", extra="CELL D door")
    maze.place(2.05, 1.5, 0)
    assert maze.level.cell_ahead() == (2, 1)
    maze.place(3.75, 1.5, 0)
    assert maze.level.cell_ahead() == (4, 1)


@pytest.mark.parametrize("char", "Lsb")
def test_use_stops_at_a_corner(char):
    maze = corner(char)
    for x in 2.0, 2.5, 2.6, 2.78:
        for angle in range(0, 360, 5):
            maze.place(x, x, angle)
            assert maze.level.cell_ahead() != (3, 3)


@pytest.mark.parametrize("weapon", ["blade", "pistol", "launcher"])
def test_no_blow_blast_or_look_passes_a_corner(weapon):
    maze = corner("B")
    maze.level.arsenal.ammo.update({PISTOL: 99, LAUNCHER: 99})
    boss, names = maze.level.fight.actors[0], set()
    boss["x"] = boss["y"] = 3.3
    press(maze, weapon)
    for angle in range(225, 410, 5):
        maze.place(2.78, 2.78, angle)
        maze.level.fight.player.health = 100
        names.update(heard(maze, 0.5, held={"fire"}))
    assert weapon in names and not any(name.startswith("boss") for name in names)


def test_the_blade_hits_the_enemy_in_sight_and_not_a_nearer_hidden_one():
    maze = fight_in("Eg1", "001", "11B")
    guard, boss = maze.level.fight.actors
    guard["x"], guard["y"], boss["x"], boss["y"] = 2.7, 2.5, 3.3, 3.3
    maze.place(2.78, 2.78, 25)
    maze.level.arsenal.weapon = BLADE
    names = heard(maze, 1 / 60, held={"fire"})
    assert "boss-pain" not in names and {"guard-pain", "guard-death"} & set(names)


def test_nothing_is_picked_up_or_mapped_through_a_corner():
    maze, rng = corner("k"), np.random.default_rng(0)
    for x, y, angle in rng.uniform((2, 2, 270), (2.78, 2.78, 360), (200, 3)):
        maze.place(x, y, angle)
        hold(maze, 0.1, forward=1)
    seen = maze.level.explored.seen[RING:, RING:]
    assert seen[2, 3] and seen[3, 2] and not seen[3:, 3:].any()
    assert maze.level.keys == 0


@pytest.mark.parametrize(
    ("slip", "name"),
    [
        (lambda maze: Maze.load(123), "paths"),
        (lambda maze: Maze.load(["map.cub"]), "paths"),
        (lambda maze: Maze.load(None), "paths"),
        (lambda maze: Maze.load(cells="X=exit"), "cells"),
        (lambda maze: Maze.load(cells={2: "door"}), "cells"),
        (lambda maze: Maze.load(cells={"X": None}), "cells"),
        (lambda maze: Maze.load(cells={"X": "wal"}), "cells"),
        (lambda maze: Maze.load(cells={"exit": "X"}), "cells"),
        (lambda maze: Maze.load(fov="60"), "fov"),
        (lambda maze: Maze.load(plain="no"), "plain"),
        (lambda maze: setattr(maze, "fov", 500), "fov"),
        (lambda maze: maze.place("a", 1.5, 0), "x must be a number"),
        (lambda maze: maze.place(1.5, np.nan, 0), "player's y"),
        (lambda maze: maze.place(1.5, 1.5, np.inf), "player's angle"),
    ],
)
def test_a_slip_names_its_argument(slip, name):
    with pytest.raises((TypeError, ValueError), match=name):
        slip(fight_in("E0"))


@pytest.mark.parametrize("name", ["difficulty", "plain", "plane"])
def test_an_option_that_is_fixed_at_loading_refuses_a_new_value(name):
    with pytest.raises(AttributeError):
        setattr(fight_in("E0"), name, None)


def test_a_misspelled_attribute_of_the_player_is_an_error():
    with pytest.raises(AttributeError, match="heading"):
        fight_in("E0").player.heading = 90
