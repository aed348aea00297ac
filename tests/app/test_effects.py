"""A new post effect is one file and one row of EFFECTS."""

import re
from pathlib import Path

import pytest

import retro3d
from tests.support import ROOT, python

# Options and fields are made on import, so a fresh process adds the row before anything else.
PROGRAM = """
import json, os, sys
os.environ["SDL_VIDEODRIVER"] = "dummy"
sys.path.insert(0, ".")
from retro3d.gfx.post.effects import EFFECTS, Effect
EFFECTS.append(Effect("negative", "Negative", "Invert it.", "negative:apply_negative", key="F10"))
EFFECTS.append(Effect("film_grain", "Grain", "Add noise.", values=(0, 5), unit="%"))
assert not {"numpy", "numba"} & sys.modules.keys()

from click.testing import CliRunner
from retro3d.cli.main import retro3d as command

def cli(line):
    return CliRunner().invoke(command, line, catch_exceptions=False).stdout

assert "--negative / --no-negative" in cli("space --help")
assert not {"negative", "numba"} & sys.modules.keys()

# The command and the Python API.
import retro3d
from PIL import Image
open("red.py", "w").write('''
import retro3d
class Red(retro3d.Scene):
    def update(self, controls, dt): pass
    def draw(self, frame, blend=1.0): frame.clear(0xFF0000)
''')
from red import Red
cli("run red.py --res 8x8 --negative --save a.png")
assert Image.open("a.png").convert("RGB").getpixel((0, 0)) == (0, 255, 255)
assert retro3d.render(Red, res="8x8", negative=True).pixels[0, 0] == 0x00FFFF
assert retro3d.render(Red, res="8x8").pixels[0, 0] == 0xFF0000

# Both kinds of compare.
line = "compare run --negative red.py --no-negative --res 8x8 --window 16x16 --frames 1 --json"
on, off = json.loads(cli(line))
assert (on["negative"], on["label"]) == (True, "8x8 negative")
assert on["options"] == "--res 8x8 --negative"
assert on["fidelity"] < off["fidelity"] == 1
rows = retro3d.compare(Red, "8x8", "16x16", 1, film_grain=[0, 5])
assert [row["options"] for row in rows] == ["--res 8x8", "--res 8x8 --film-grain 5"]

# The window's menu and keys.
from retro3d.app.run import Run
from retro3d.app.screens.single_view import SingleView
from retro3d.app.video_mode import VideoMode
from retro3d.scenes.user.adapter import as_scene
from retro3d.sdl.window import Window
with Window() as window:
    window.show((64, 64))
    screen = SingleView(window, Run(as_scene(Red)), VideoMode("8x8"))
    screen.press("F10")
    screen.press("P")
    for label in "Picture...", "Grain":
        next(item for item in screen._menu.page.items if item.label == label).choose()
    assert [item.note for item in screen._menu.page.items[-2:]] == ["< on >", "< 5% >"]

# settings.toml.
import pathlib, platformdirs
platformdirs.user_config_path = lambda *_, **__: pathlib.Path("config")
from retro3d.app.settings import load_saved_mode, save_mode
assert "negative = true\\nfilm_grain = 5\\n" in save_mode(screen.mode).read_text()
assert load_saved_mode() == VideoMode("8x8", negative=True, film_grain=5)
"""


@pytest.mark.slow
def test_the_manuals_example_effect_reaches_every_interface():
    manual = (ROOT / "docs/how-it-works/post-processing.md").read_text("utf-8")
    Path("negative.py").write_text(re.search(r"def apply_negative.*?(?=```)", manual, re.S)[0])
    result = python("-c", PROGRAM)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "keywords", [{"scale": "blurry"}, {"supersample": 5}, {"supersample": "2"}]
)
def test_a_wrong_value_is_told_the_choices(keywords):
    with pytest.raises(ValueError, match=f"{next(iter(keywords))} must be one of"):
        retro3d.render(retro3d.Space, **keywords)
