from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from retro3d import Maze
from retro3d.formats.cub.generate import make_maze
from retro3d.formats.cub.layout import label_regions
from tests.bot import play_level


@given(st.integers(5, 30), st.integers(5, 30), st.integers(0, 999))
def test_the_key_comes_before_the_lock_and_the_exit_after(width, height, seed):
    chars = make_maze((width, height), seed, game=True).view("S1")
    assert chars.shape == (height, width)
    assert [np.count_nonzero(chars == char) for char in (b"k", b"L", b"X")] == [1, 1, 1]
    assert len(np.unique(label_regions(chars != b"1"))) == 2
    areas = label_regions((chars != b"1") & (chars != b"L"))
    assert areas[chars == b"k"] == areas[1, 1] != areas[chars == b"X"]


def test_a_generated_maze_can_be_won(cli):
    assert cli("generate", "my maze.cub", "--size", "15x12", "--seed", 3).code == 0
    maze = Maze.load("my maze.cub")
    play_level(maze)
    assert maze.won


def test_strict_is_the_mandatory_dialect_and_seeded(cli):
    maps = []
    for seed in (1, 1, 2):
        cli("generate", "a.cub", "--strict", "--force", "--seed", seed)
        assert cli("check", "--strict", "a.cub").out == "a.cub: ok\n"
        maps.append(Path("a.cub").read_text())
    assert maps[0] == maps[1] != maps[2]


def test_nothing_is_replaced_without_force(cli):
    Path("a_ea.xpm").write_text("mine")
    result = cli("generate", "a.cub")
    assert (result.code, "--force" in result.err) == (1, True)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a_ea.xpm", "mine")]


def test_lights_and_enemies_are_added_to_the_same_maze(cli):
    cli("generate", "bare.cub", "--seed", 5)
    assert cli("generate", "full.cub", "--seed", 5, "--lights", "--enemies", 12).code == 0
    assert cli("check", "full.cub").out == "full.cub: ok\n"
    bare, full = (Path(name).read_text().split("\n\n")[-1] for name in ("bare.cub", "full.cub"))
    assert full.translate(str.maketrans("ghma+^", "000000")) == bare
    maze = Maze("full.cub")
    assert (maze.level.fight.enemy_count, set(maze.cub.lights)) == (12, {"^", "X"})


def test_enemies_that_do_not_fit_or_belong_are_refused(cli):
    assert "room for 0 enemies" in cli("generate", "a.cub", "--size", "5x5", "--enemies", 1).err
    assert cli("generate", "a.cub", "--strict", "--lights").code == 2
    assert not list(Path().iterdir())
