"""`retro3d run` and `retro3d.render`."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retro3d
from retro3d.gfx.color import parse_colors
from retro3d.replay.storage import load_recording, save_recording

GAME = """\
import random
from dataclasses import dataclass

import retro3d
from retro3d import Maze


class Base(retro3d.Scene):
    def draw(self, frame, blend=1.0):
        frame.clear((self.steps % 256, self.seed, self.luck))


@dataclass
class Game(Base):
    seed: int = 0
    steps = luck = 0

    def update(self, controls, dt):
        self.steps += 1
        self.luck = random.randrange(256)

    def summarize_state(self):
        return {"luck": self.luck}
"""


class Counter:
    total = 0.0

    def update(self, controls, dt):
        self.total += 1 + controls.wheel

    def draw(self, frame, blend):
        frame.clear((int(self.total), 0, 0))


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())


def write(text=GAME, name="game.py"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def corner(name):
    return Image.open(name).convert("RGB").getpixel((0, 0))


@pytest.mark.parametrize("ending", ["", "retro3d.run(Game())\n1 / 0"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_file_gets_the_shared_options(cli, start, ending):
    write((start + GAME + ending).replace("\n", "\r\n"))
    words = "run game.py --res gba --seed 7 --frames 5 --save a.png"
    assert cli(*words.split()).code == 0
    assert (Image.open("a.png").size, corner("a.png")[:2]) == ((240, 160), (5, 7))


def test_a_scene_that_is_handed_over_may_take_arguments(cli):
    write(GAME.replace("seed: int = 0", "level: int\n    seed: int = 3") + "retro3d.run(Game(2))")
    assert cli("run", "game.py", "--save", "a.png").code == 0
    assert corner("a.png")[:2] == (1, 3)


@pytest.mark.slow
def test_compare_takes_a_file(cli):
    result = cli("compare", "run", write(), "--res", "16x9,32x18", "--frames", 2, "--json")
    assert [row["pixels"] for row in json.loads(result.out)] == [144, 576]


def test_a_replay_repeats_even_the_global_random_numbers(cli):
    cli("run", write(), "--seed", 4, "--frames", 70, "--record", "run.json", "--save", "a.png")
    result = cli("run", "game.py", "--replay", "run.json", "--save", "b.png")
    assert (result.code, result.err, corner("b.png")) == (0, "", corner("a.png"))
    write(GAME.replace("256", "99"))
    result = cli("run", "game.py", "--replay", "run.json", "--headless")
    assert result.code == 1
    assert "has changed since the recording" in result.err
    assert "departs from the recording at step 60" in result.err


def test_a_recording_never_chooses_the_code(cli):
    cli("run", write(), "--frames", 1, "--headless", "--record", "run.json")
    write("open('ran', 'w')", "other.py")
    recording = load_recording("run.json")
    recording.options["files"] = ["other.py"]
    object.__setattr__(recording.files[0], "name", "other.py")
    save_recording(recording, "run.json")
    for command in ["run"], ["compare", "run"]:
        assert cli(*command, "--replay", "run.json", "--headless").code == 2
    assert cli("run", "game.py", "--replay", "run.json", "--headless").code == 0
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("import random", "import nothing_such", 1, "ModuleNotFoundError"),
        ("import random", "import random)", 1, "SyntaxError"),
        ("import random", "retro3d = __import__('retro3d').Texture('no.png')", 1, "no.png: can't"),
        ("self.steps += 1", "int('x')", 19, "ValueError"),
        ("self.steps += 1", "open('no.txt')", 19, "FileNotFoundError"),
        ("self.luck))", "999))", 10, "ValueError: a color is"),
    ],
)
def test_an_error_shows_the_files_own_traceback(cli, old, new, line, cause):
    result = cli("run", write(GAME.replace(old, new, 1)), "--save", "a.png")
    first_place = next(text for text in result.err.splitlines() if "File " in text)
    assert f'game.py", line {line}' in first_place
    assert (result.code, cause in result.err) == (1, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "game.py: defines no subclass of retro3d.Scene"),
        (GAME + "class Other(Base): pass", "several scenes: Game, Other"),
        (GAME.replace("seed: int = 0", "level: int"), "no arguments but `seed`"),
        (GAME.replace(", blend=1.0", ""), "needs a method draw(self, frame, blend=1.0)"),
        (GAME + "    bindings = (retro3d.Action('a', 'A', ''))", "needs a comma"),
        ("\0", "null bytes"),
    ],
)
def test_a_file_with_no_usable_scene_says_why(cli, text, cause):
    result = cli("run", write(text), "--save", "a.png")
    assert (result.code, cause in result.err, "Traceback" in result.err) == (1, True, False)


def test_render_saves_a_clip_or_a_picture():
    retro3d.render(Counter, Path("a.gif"), frames=6, res="psx", dither=True)
    assert (Image.open("a.gif").size, Image.open("a.gif").n_frames) == ((320, 240), 3)
    retro3d.render(Counter(), "a.png", 3, (8, 6), controls=lambda n: retro3d.Controls(wheel=n))
    assert (Image.open("a.png").size, corner("a.png")) == ((8, 6), (6, 0, 0))


def test_render_applies_the_look_and_fits_a_window():
    frame = retro3d.render(Counter(), res="gameboy", window=(400, 288))
    assert (frame.width, frame.height, frame.pixels[0, 0] & 0xFFFFFF) == (320, 288, 0x081820)


def test_render_refuses_a_bad_name_before_any_step():
    counter = Counter()
    for name in ("a.txt", "nowhere/a.png"):
        with pytest.raises(retro3d.FileError):
            retro3d.render(counter, name, frames=5)
    assert counter.total == 0


def test_colors_may_be_tuples():
    camera, corners = retro3d.Camera(position=(0, 0, 1)), [(-1, -1, 0), (1, -1, 0), (0, 1, 0)]
    sprite = retro3d.Sprite(np.full((2, 2, 4), 255, np.uint8))
    frames = []
    for color in (0xFF8001, (255, 128, 1)):
        frames.append(frame := retro3d.Framebuffer(40, 30))
        retro3d.draw_mesh(frame, retro3d.Mesh(corners, [(0, 1, 2)], color), camera, tint=color)
        retro3d.fill_rect(frame, 0, 0, 3, 3, color)
        retro3d.fill_rect(frame, 3, 0, 3, 3, color, 0.5)
        retro3d.draw_line(frame, 0, 5, 9, 5, color)
        retro3d.draw_text(frame, 2, 9, "a", color, outline=color)
        retro3d.draw_sprites(frame, sprite, [20, 24, 28], [0, 0, 0], color)
    assert frames[0].to_rgb().tolist() == frames[1].to_rgb().tolist()


def test_three_numbers_are_one_color_only_as_a_tuple_or_where_three_are_not_wanted():
    assert parse_colors([1, 2, 3], 3).tolist() == [1, 2, 3]
    assert parse_colors((1, 2, 300), 3).tolist() == [1, 2, 300]
    assert parse_colors([1, 2, 3], 2).tolist() == [0x010203] * 2
    assert parse_colors(np.array([(1, 2, 3), (255, 0, 0)], np.uint8), 2).tolist() == [
        66051,
        0xFF0000,
    ]
    for bad in (1.0, 0.5, 0.0), (0, 0, 256), (0, 0, -1), [(1, 2, 3)]:
        with pytest.raises(ValueError, match="three integers"):
            parse_colors(bad, 2)


def test_a_scene_may_assign_finished_and_has_progress():
    class Short(retro3d.Scene):
        steps = 0

        def update(self, controls, dt):
            self.steps += 1
            self.has_progress, self.finished = True, self.steps == 3

        def draw(self, frame, blend=1.0):
            frame.clear()

    scene = Short()
    assert not scene.finished and not scene.has_progress
    retro3d.render(scene, frames=10, res="16x9")
    assert scene.steps == 3 and scene.has_progress


def test_a_list_of_colors_may_mix_numbers_and_tuples():
    assert parse_colors([0xFF0000, (0, 255, 0), 7], 3).tolist() == [0xFF0000, 0x00FF00, 7]
    for bad in [1, (0, 0, 2), 3], [1, (0, 0)], [1, (0, 0, 256)]:
        with pytest.raises(ValueError, match="three integers"):
            parse_colors(bad, 2)
