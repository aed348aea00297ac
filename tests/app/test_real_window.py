"""The real program in a real X window, with real key presses."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from retro3d.events import Event
from retro3d.replay.storage import load_recording
from retro3d.scenes.time_warp import WARP_KEYS
from retro3d.sdl.window import Window
from retro3d.ui.overlay import ACCENT
from tests.support import FACE_COLORS, ROOT, write_cub

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


class Desktop:
    def __init__(self, display):
        self.display, self.game = display, None
        self.variables = os.environ | {
            "DISPLAY": display,
            "SDL_VIDEODRIVER": "x11",
            "PYTHONPATH": str(ROOT),
        }
        self.variables["XDG_CONFIG_HOME"] = str(Path.cwd())

    def start(self, *words, **variables):
        command = [sys.executable, "-m", "retro3d", *words]
        self.game = subprocess.Popen(
            command, env=self.variables | variables, stdout=subprocess.PIPE, text=True
        )

    def xdotool(self, *words):
        return subprocess.run(
            ["xdotool", *words], env=self.variables, capture_output=True, text=True, check=True
        ).stdout

    def wait_for(self, condition):
        for _ in range(1200):
            screen = np.asarray(ImageGrab.grab(xdisplay=self.display).convert("RGB")) @ [
                65536,
                256,
                1,
            ]
            if condition(screen):
                return screen
            assert self.game.poll() is None
            time.sleep(0.05)
        raise AssertionError("the screen never showed what was expected")


@pytest.fixture
def desktop():
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "640x480x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        opened = Desktop(f":{server.stdout.readline().strip()}")
        yield opened
        if opened.game:
            opened.game.kill()
            opened.game.communicate()
        server.terminate()


@pytest.mark.slow
def test_walking_turning_and_a_screenshot(desktop):
    desktop.start(
        "play",
        write_cub(),
        "--plain",
        "--res",
        "160x90",
        "--window",
        "640x480",
        "--record",
        "a.json",
    )
    screen = desktop.wait_for(lambda screen: screen[240, 320] == FACE_COLORS["NO"])
    assert (screen[59, 320], screen[61, 320] != 0) == (0, True)  # a black bar above the picture
    desktop.xdotool("keydown", "w")
    desktop.wait_for(lambda screen: screen[61, 320] == FACE_COLORS["NO"])
    desktop.xdotool("keyup", "w", "keydown", "Right")
    desktop.wait_for(lambda screen: screen[240, 320] == FACE_COLORS["EA"])
    desktop.xdotool("keyup", "Right", "mousemove_relative", "40", "0", "key", "F12")
    desktop.wait_for(lambda _: list(Path().glob("retro3d-*.png")))
    desktop.xdotool("key", "Escape")
    assert desktop.game.wait(60) == 0
    steps = list(load_recording("a.json"))
    assert [any(getattr(step, axis) > 0 for step in steps) for axis in ("forward", "turn")] == [
        True,
        True,
    ]


@pytest.mark.slow
def test_the_window_is_open_and_can_be_left_while_kernels_compile(desktop, tmp_path):
    desktop.start("fly", NUMBA_CACHE_DIR=str(tmp_path / "empty"))
    screen = desktop.wait_for(np.any)
    assert set(np.unique(screen)) - {ACCENT} == {0, 0x30343F, 0x909090, 0xFFFFFF}  # text and a bar
    desktop.xdotool("key", "Escape")
    assert desktop.game.wait(60) == 0


@pytest.mark.skipif(not shutil.which("setxkbmap"), reason="needs setxkbmap")
@pytest.mark.parametrize("layout", ["us", "fr", "ch", "jp", "de"])
def test_time_warp_on_other_layouts(desktop, monkeypatch, layout):
    subprocess.run(["setxkbmap", layout], env=desktop.variables, check=True)
    monkeypatch.setenv("DISPLAY", desktop.display)
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
    with Window() as window:
        window.show((640, 480))
        pressed = []
        for name in ("plus", "minus", "Right", "Left"):
            desktop.xdotool("key", name, "Escape")
            deadline = time.monotonic() + 30
            while Event("key", "Escape") not in list(window.events()):
                assert time.monotonic() < deadline
            pressed.append(window.devices.take(WARP_KEYS).pressed)
    assert pressed == [{"faster"}, {"slower"}] * 2


@pytest.mark.slow
def test_the_radar_has_its_title_and_reports_when_left(desktop):
    desktop.start("radar")
    desktop.wait_for(lambda screen: len(np.unique(screen)) > 9)
    assert desktop.xdotool("search", "--name", "^My Airline Trafic Simulator$")
    desktop.xdotool("key", "Escape")
    assert desktop.game.communicate(timeout=60)[0].startswith(
        "Simulation result:\nTotal aircraft: 170\n"
    )
