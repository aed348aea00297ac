"""The dungeon example can be won with its controls alone, and only by its rules."""

import math
import runpy

import numpy as np
import pytest

import retro3d
from retro3d import Controls
from tests.support import ROOT

GAME = ROOT / "examples" / "dungeon.py"
#: Each route lists the cells at which the player turns.
TO_LEVER = (5, 2), (2, 2), (1, 1), (2, 2), (9, 2), (9, 1), (9, 3), (13, 3)
TO_SECRET_WALL = (9, 3), (9, 2), (5, 2), (5, 5), (8, 5), (8, 6), (15, 6), (15, 7), (17, 7), (17, 5)
EXIT = 17, 1


@pytest.fixture
def game():
    return runpy.run_path(str(GAME))["Dungeon"]()


def walk(game, *cells):
    """Steer to each cell in turn, and return whether all were reached."""
    for column, row in cells:
        for _ in range(400):
            x, _, z = game.camera.position
            east, north = column + 0.5 - x, z - row - 0.5
            if math.hypot(east, north) < 0.1:
                break
            error = (math.degrees(math.atan2(east, north)) + game.heading + 180) % 360 - 180
            game.update(Controls(forward=float(abs(error) < 5), mouse_x=round(7 * error)), 1 / 60)
        else:
            return False
    return True


def use(game):
    game.update(Controls(pressed={"use"}), 1 / 60)


@pytest.mark.slow
def test_a_scripted_run_wins(game):
    assert walk(game, *TO_LEVER)
    use(game)
    assert walk(game, *TO_SECRET_WALL, (17, 2))
    assert not game.grid.find("$")
    assert not game.won
    assert walk(game, EXIT)
    assert game.won


def test_the_secret_wall_stays_until_the_lever_is_pulled(game):
    game.camera.position = 17.5, 0.5, 5.5
    use(game)
    assert not walk(game, EXIT)


def test_the_exit_needs_every_gem(game):
    game.camera.position = 17.5, 0.5, 2.5
    assert walk(game, EXIT)
    assert not game.won


@pytest.mark.parametrize(("gem", "shows"), [((5, 6), True), ((9, 1), False)])
def test_walls_hide_a_gem(game, gem, shows):
    game.camera.look_at((gem[0] + 0.5, 0.25, gem[1] + 0.5))
    before = retro3d.render(game, res="426x240").to_rgb()
    game.grid[gem] = "x"
    after = retro3d.render(game, res="426x240").to_rgb()
    assert (not np.array_equal(before[20:], after[20:])) == shows  # The HUD is in the top rows.


@pytest.mark.slow
def test_it_runs_as_a_program(monkeypatch):
    run, frames = retro3d.run, []

    def run_briefly(scene, res):
        run(scene, res, frames=2)
        frames.append(retro3d.render(scene, res=res))

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(retro3d, "run", run_briefly)
    runpy.run_path(str(GAME), run_name="__main__")
    assert len(np.unique(frames[0].pixels)) > 1000
