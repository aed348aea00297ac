"""The examples run as they are, and the game can be won and lost."""

import runpy
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retro3d
from retro3d import Controls
from tests.support import ROOT, hold

GAME = ROOT / "examples" / "snowball.py"


@pytest.mark.parametrize(
    "path",
    [*sorted(GAME.parent.glob("[0-9]*.py")), GAME, GAME.with_name("platformer.py")],
    ids=lambda path: path.name,
)
def test_an_example_runs_and_draws_something(path, monkeypatch):
    def run_briefly(real_run, scene, **options):
        real_run(scene, frames=2, **options)
        retro3d.render(scene, "window.png")

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(retro3d, "run", partial(run_briefly, retro3d.run))
    runpy.run_path(str(path), run_name="__main__")
    (saved,) = Path().glob("*.*")
    assert len(Image.open(saved).convert("RGB").getcolors(10**6)) > 1


def test_the_game_rewards_steering_and_ends():
    new_game = runpy.run_path(str(GAME))["Snowball"]
    idle, steered = hold(new_game(), 20), new_game()
    for _ in range(20 * 60):
        apart = steered.lights - steered.place
        nearest = apart[np.where(apart[:, 2] < 0, apart[:, 2], -np.inf).argmax()]
        steered.update(Controls(turn=nearest[0] / 2), 1 / 60)
    assert steered.score > 2 * idle.score
    idle.left = 0
    score = idle.score
    assert hold(idle, 2).score == idle.best == score
    idle.update(Controls(pressed={"jump"}), 0)
    assert (idle.score, idle.left, idle.best) == (0, 60, score)
