"""The bundled levels, as bots play them."""

import pytest

from retro3d import Maze
from retro3d.bundled import MAPS
from retro3d.scenes.maze.scene import LEVELS
from tests.bot import Newcomer, play_level
from tests.support import hold, press

LIVES = 4


@pytest.mark.slow
def test_a_player_who_sees_only_the_screen_finishes_every_level():
    maze = Maze(difficulty="normal")
    for name in LEVELS:
        for life in range(LIVES):
            lowest = min(maze.health for _ in Newcomer(maze, seed=life).play())
            if not maze.lost:
                break
            press(hold(maze, 2, rate=10), "use")
        assert maze.level.is_won, f"{name}, at {maze.player.pose}"
        assert lowest < 100 and maze.level.fight.kills > 3 and maze.level.secrets == 0
        won = maze.won
        press(maze, "use")
    assert won


@pytest.mark.parametrize("name", LEVELS)
def test_a_player_who_stands_still_has_time_to_look_and_then_dies(name):
    maze = Maze(MAPS / name)
    assert hold(maze, 10, rate=30).health == 100
    assert hold(maze, 50, rate=30).lost


@pytest.mark.slow
def test_every_treasure_and_secret_can_be_reached():
    maze = Maze(difficulty="none")
    assert maze.warnings == []
    for _ in LEVELS:
        assert not maze.won
        play_level(maze)
        result = maze.results[-1]
        assert result.pickups == result.total_pickups > 20
        assert result.secrets == result.total_secrets >= 2
        press(maze, "use")
