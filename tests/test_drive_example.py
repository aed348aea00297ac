"""The drive over the land can be won, and its car, camera and label respect the ground."""

import math
import runpy

import numpy as np
import pytest

import retro3d
from retro3d import Controls, Framebuffer, Quaternion, Terrain, Vector
from tests.support import ROOT, hold

PATH = ROOT / "examples" / "drive.py"
GAME = runpy.run_path(str(PATH))
Drive = GAME["Drive"]


def steer(game):
    x, _, z = game.heading.inverse().rotate(game.gates[0][0] - game.position)
    game.update(Controls(forward=1, turn=4 * math.atan2(x, -z)), 1 / 60)


def on_a_ridge(x, degrees):
    """Return a game whose car has settled on a ridge, which runs north along x = 0."""
    game = Drive()
    game.land = Terrain(heightmap=np.tile(500 - 15.0 * abs(np.arange(-16, 17)), (33, 1)))
    game.position = Vector(x, game.land.height(x, 0), 0)
    game.heading = Quaternion.about((0, 1, 0), degrees)
    return hold(game, 2)


def test_it_runs_in_a_window(monkeypatch):
    run, scenes = retro3d.run, []
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(retro3d, "run", lambda scene: scenes.append(scene))
    runpy.run_path(str(PATH), run_name="__main__")
    run(*scenes, frames=2)
    assert len(retro3d.render(*scenes).to_image().getcolors(10**6)) > 100


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 3])
def test_steering_passes_every_gate_and_stops_the_timer(seed):
    game = Drive(seed)
    while game.gates and game.time < 90:
        steer(game)
        assert game.position.y >= game.land.height(game.position.x, game.position.z)
    assert not game.gates
    time = game.time
    assert hold(game, 1).time == time > 20
    retro3d.render(game)
    game.update(Controls(pressed={"restart"}), 1 / 60)
    assert (len(game.gates), game.time) == (6, 0)


def test_a_parked_car_stays_and_tilts_with_the_ground():
    game = on_a_ridge(-100, 30)
    assert game.position == pytest.approx((-100, 450, 0), abs=0.01)
    assert game.tilt.up == pytest.approx(Vector(-1, 2, 0).unit(), abs=0.001)
    assert game.time == 0


def test_the_camera_stays_above_a_hill_behind_the_car(monkeypatch):
    game, cameras = on_a_ridge(-100, 90), []
    game.chase = game.heading
    monkeypatch.setattr(retro3d, "draw_terrain", lambda _, __, camera, *___: cameras.append(camera))
    game.draw(Framebuffer(32, 18))
    x, y, z = cameras[0].position
    assert y > game.land.height(x, z) + 1


@pytest.mark.parametrize(("x", "is_labelled"), [(-20, True), (100, False)])
def test_a_hill_hides_the_label(x, is_labelled, monkeypatch):
    game, labels = on_a_ridge(-100, -90), []
    game.gates = [(Vector(x, game.land.height(x, 0), 0), game.heading)]
    monkeypatch.setitem(Drive.draw.__globals__, "draw_text", lambda *args: labels.append(args))
    game.draw(Framebuffer(160, 90))
    assert bool(labels) == is_labelled
