"""The platformer example can be won, and its jumps forgive a key that is early or late."""

import copy

import numpy as np
import pytest

import retro3d
from examples.platformer import FOX, GOAL, LEVEL, RADIUS, UP, Platformer
from retro3d import Controls
from tools.art import fox

JUMP = {"pressed": {"jump"}, "held": {"jump"}}


def play(game, steps, **controls):
    """Hold the controls, and return the height of the fox's feet after each step."""
    heights = []
    for _ in range(steps):
        game.update(Controls(**controls), 1 / 60)
        heights.append(game.position.y - RADIUS)
    return heights


def autopilot(game):
    """Return controls that run to the next coin or the goal, and jump where the ground ends."""
    target = min(game.coins or [GOAL], key=lambda coin: -coin.z)
    direction = ((target - game.position) * (1, 0, 1)).unit()
    is_at_edge = LEVEL.ray(game.position + direction * 0.3, -UP, 1) is None
    pressed = {"jump"} if is_at_edge and not game.airborne else set()
    return Controls(forward=-direction.z, strafe=direction.x, pressed=pressed, held={"jump"})


def test_a_scripted_run_takes_every_coin_and_wins_without_a_fall():
    game = Platformer()
    while not game.finish_time:
        game.update(autopilot(game), 1 / 60)
        assert game.time < 15 and game.position.y > 0
    assert not game.coins


def test_a_held_jump_is_twice_as_high_as_a_tap():
    held, tapped = Platformer(), Platformer()
    play(held, 1, **JUMP)
    play(tapped, 1, **JUMP)
    assert max(play(held, 60, held={"jump"})) == pytest.approx(2.5, abs=0.05)
    assert max(play(tapped, 60)) == pytest.approx(1.3, abs=0.05)
    assert held.position.y == pytest.approx(RADIUS)


@pytest.mark.parametrize(("steps_late", "jumps"), [(4, True), (12, False)])
def test_a_jump_works_just_after_a_ledge(steps_late, jumps):
    game = Platformer()
    while not game.airborne:
        play(game, 1, strafe=1)
    play(game, steps_late, strafe=1)
    play(game, 1, **JUMP)
    assert (game.velocity.y > 0) == jumps


@pytest.mark.parametrize(("height", "jumps"), [(0.2, True), (2, False)])
def test_a_jump_works_just_before_a_landing(height, jumps):
    game = Platformer()
    game.position += UP * height
    play(game, 1, **JUMP)
    assert (max(play(game, 40)[15:]) > 1) == jumps


def test_the_fox_keeps_its_feet_down_the_ramp():
    game = Platformer()
    game.position = UP * RADIUS + (-3, 3, -25)
    heights = play(game, 100, forward=-1)
    assert heights[-1] == pytest.approx(1, abs=1e-3)
    assert min(np.diff(heights)) > -0.05


def test_a_fall_returns_to_the_last_coin():
    game = Platformer()
    game.position = start = UP * RADIUS + (-3, 1, -13)
    while game.position.y > -1:
        play(game, 1, strafe=-1)
    play(game, 90)
    assert game.position == pytest.approx(start)


def test_the_bundled_fox_is_what_its_script_makes(tmp_path):
    (tmp_path / "fox.glb").write_bytes(fox.to_glb())
    made = retro3d.Model.load(tmp_path / "fox.glb")
    assert made.animations == pytest.approx({"idle": 2.4, "run": 0.5, "jump": 1})
    for clip in made.animations:
        new, bundled = (model.pose(clip, 0.1).meshes[0].vertices for model in (made, FOX))
        assert np.sort(new, axis=0) == pytest.approx(np.sort(bundled, axis=0), abs=1e-3)


@pytest.mark.slow
def test_a_copy_draws_the_same_and_the_fox_is_in_view():
    game = Platformer()
    play(game, 1, **JUMP)
    play(game, 10, forward=1)
    rgb = retro3d.render(game, res="320x180").to_rgb()
    assert (rgb == retro3d.render(copy.deepcopy(game), res="320x180").to_rgb()).all()
    red, green, blue = rgb[40:130, 140:180].astype(int).T
    assert ((red > 1.6 * green) & (green > 2 * blue)).sum() > 50
