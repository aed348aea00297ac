"""Shipping a game: what is packed, a real build, and turning off the developer's keys."""

import os
import subprocess
from pathlib import Path

import pytest

import retro3d
from retro3d.app.run import Run
from retro3d.app.screens import single_view
from retro3d.app.video_mode import VideoMode
from retro3d.events import Event
from retro3d.shipping.contents import needed_files, needed_modules
from retro3d.ui import overlay
from tests.app.test_pause import Tally, labels, press
from tests.support import ROOT, python

READER = "retro3d.formats.models.reader"


def test_a_game_gets_only_what_it_names():
    plain = needed_modules({"run", "Scene", "draw_model", "Texture", "load"})
    maze = needed_modules({"run", "Maze"})
    assert {"sdl2", "retro3d.gfx.post.crt", "retro3d.sdl.speaker"} <= plain
    assert not plain & {"trimesh", READER, "retro3d.scenes.maze", "retro3d.grader", "retro3d.cli"}
    assert ("retro3d.scenes.maze" in maze, "retro3d.scenes.flight" in maze) == (True, False)
    assert READER in needed_modules({"Model", "load"})
    plain_files, maze_files = ({path.name for path, _ in needed_files(m)} for m in (plain, maze))
    assert {"font.txt", "vga.hex"} <= plain_files
    assert {"maze", "maps"} <= maze_files - plain_files
    assert not any("SDL2_" in name for name in plain_files)


def test_a_module_that_is_imported_by_a_string_is_packed():
    assert "retro3d.gfx.raycast.per_pixel" in needed_modules({"Grid"})


@pytest.mark.parametrize("is_on", [True, False])
def test_the_developers_keys_help_and_menu_go_together(window, monkeypatch, is_on):
    mode, rows = VideoMode("320x180"), []
    screen = single_view.SingleView(window, Run(Tally()), mode, developer_keys=is_on)
    monkeypatch.setattr(overlay, "draw_help", lambda _, shown, *__: rows.extend(shown))
    monkeypatch.setattr(screen.capture, "screenshot", lambda _: rows.append(("saved", "")))
    press(screen, "F2 F4 F5 F12 H P")
    keys = {key for key, _ in rows}
    assert {"P", "Esc", "Alt+Enter"} <= keys
    found = [screen.mode != mode, "saved" in keys, "F4" in keys, "Picture..." in labels(screen)]
    screen.handle(Event("drop", str(ROOT / "maps" / "world.rdr")))
    assert [*found, not isinstance(screen.run.scene, Tally)] == [is_on] * 5


def test_run_passes_the_setting_to_the_screen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    screens = []
    monkeypatch.setattr(single_view, "run_screen", lambda _, screen: screens.append(screen))
    retro3d.run(Tally(), developer_keys=False)
    assert not screens[0].developer_keys


GAME = """
import pathlib
from retro3d import *

def cached():
    return {(p, p.stat().st_mtime_ns) for p in pathlib.Path("cache").rglob("*.nbc")}

class Game(Scene):
    first = None
    def update(self, controls, dt):
        Game.first = Game.first or cached()
    def draw(self, frame, blend=1.0):
        if self.first:
            draw_lines_3d(frame, [[(0, 0, -5), (1, 1, -5)]], 0xFFFFFF, Camera())
            draw_text(frame, 0, 0, "late")

before = cached()
run(Game(), "64x36", window=(64, 36), frames=20, palette="vga", crt=True)
print("warm" if before == Game.first else "cold", "stalled" * (cached() != Game.first))
"""


@pytest.mark.slow
def test_a_plain_build_runs_and_compiles_once_before_its_first_step():
    pytest.importorskip("PyInstaller")
    Path("game.py").write_text(GAME)
    build = python("-m", "PyInstaller", "game.py", timeout=900)
    assert build.returncode == 0, build.stderr
    packed = {path.name for path in Path("dist").rglob("*")}
    assert not packed & {"trimesh", "scipy", "coverage", "maze", "grader", "maps"}
    variables = os.environ | {"NUMBA_CACHE_DIR": "cache", "SDL_VIDEODRIVER": "dummy"}
    for folder, expected in ("here", "cold"), ("there", "warm"):
        game = Path("dist", "game").rename(folder) / "game"
        result = subprocess.run([game], env=variables, capture_output=True, text=True, timeout=600)
        assert (result.stderr, result.stdout.strip()) == ("", expected)
        Path(folder).rename("dist/game")
