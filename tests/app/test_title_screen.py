"""Telling a title screen from a game that is under way, and other scenes that can't be judged."""

import json
from contextlib import nullcontext
from pathlib import Path

import pytest

import retro3d
from retro3d.app.run import Run
from retro3d.comparison.title_screen import Activity, find_activity

GAME = """
import numpy as np, retro3d

class Game(retro3d.Scene):
    def __init__(self, key="Return", animates=False, steers=True, toggles=False, playing=False):
        self.bindings = (retro3d.Action("go", (key,), "go"),) if key else ()
        self.animates, self.steers, self.toggles, self.playing = animates, steers, toggles, playing
        self.x = self.clock = 0

    def update(self, controls, dt):
        if "go" in controls.pressed:
            self.playing = not (self.toggles and self.playing)
        self.x += controls.turn * self.playing * self.steers
        self.clock += self.animates

    def draw(self, frame, blend=1.0):
        ramp = (np.arange(frame.width) * 200 // frame.width + int(self.x) + self.clock) % 200 + 9
        frame.pixels = ramp << 8 * self.playing
"""
exec(GAME, names := {})
Game = names["Game"]


class Blank(Game):
    def draw(self, frame, blend=1.0):
        frame.clear(0x101028)


class Demo(Game):
    def demo_controls(self, step):
        return retro3d.Controls(turn=1, pressed=frozenset({"go"}))


@pytest.mark.parametrize(
    ("scene", "options", "activity"),
    [
        (Game, {}, Activity.WAITING),
        (Game, {"animates": True}, Activity.WAITING),
        (Game, {"animates": True, "steers": False}, Activity.WAITING),
        (Game, {"key": "Z"}, Activity.WAITING),
        (Blank, {"key": None}, Activity.WAITING),
        (Game, {"key": None}, Activity.STILL),
        (Game, {"playing": True}, Activity.STILL),
        (Game, {"animates": True, "steers": False, "toggles": True}, Activity.MOVING),
        (Game, {"animates": True, "key": "Z"}, Activity.MOVING),
        (Demo, {}, Activity.MOVING),
    ],
)
def test_what_a_scene_is_doing(scene, options, activity):
    assert find_activity(lambda: Run(scene(**options), 10)) is activity


def test_a_moving_title_that_an_untried_key_leaves_is_warned_of(monkeypatch):
    monkeypatch.setattr("retro3d.comparison.results.DEFAULT_FRAMES", 3)
    game = Game("Z", animates=True)
    game.bindings += (retro3d.Axis("turn", ("Right", "Left"), "turn"),)
    (row,) = retro3d.compare(game, "32x18", "64x36", 1)
    assert "may be only its title screen" in row["warnings"][0]


def test_a_title_screen_gets_a_warning_and_no_recommendation(cli, monkeypatch):
    monkeypatch.setattr("retro3d.comparison.results.DEFAULT_FRAMES", 1)
    with pytest.warns(UserWarning, match="--replay.*demo_controls") as heard:
        retro3d.compare(Game, "32x18", "64x36", 1)
    assert heard[0].filename == __file__
    Path("game.py").write_text(GAME)
    done = cli("compare", "run", "game.py", "--res", "32x18", "--window", "64x36", "--json")
    assert "demo_controls" in done.err
    assert [(row["best"], row["smallest"]) for row in json.loads(done.out)] == [(False, False)]


@pytest.mark.parametrize("anchor", [0, 0.5])
@pytest.mark.parametrize("is_scaled", [False, True])
def test_a_scene_that_is_laid_out_in_pixels_gets_no_recommendation(anchor, is_scaled, monkeypatch):
    class Square(Demo):
        def draw(self, frame, blend=1.0):
            side = frame.height // 4 if is_scaled else 40
            frame.clear(0x102040)
            left, top = anchor * frame.width + self.x, anchor * frame.height
            retro3d.fill_rect(frame, left, top, side, side, 0xFFCC00)

    monkeypatch.setattr("retro3d.comparison.results.DEFAULT_FRAMES", 2)
    with nullcontext() if is_scaled else pytest.warns(UserWarning, match="fixed pixel counts"):
        (row,) = retro3d.compare(Square, "32x18", "64x36", 1)
    assert row["best"] == is_scaled
