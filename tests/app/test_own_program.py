"""A user's game behaves under `retro3d run` as it does under `python`."""

import random
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retro3d
from retro3d.replay.storage import load_recording
from tests.support import ROOT, python

GAME = """\
import gc, os, random, sys
import numpy as np
import retro3d
{top}
class Game(retro3d.Scene):
    n = x = 0
    def __init__(self):
        {init}
    def update(self, controls, dt):
        self.n += 1
        {update}
    def draw(self, frame, blend=1.0):
        {draw}
    def draw_hud(self, frame):
        {hud}
    def play_sounds(self, mixer):
        {sounds}
    def summarize_state(self):
        return dict(x=self.x)
if __name__ == "__main__":
    Game().update(None, 0.5)
"""
RUN = ["run", "game.py", "--res", "16x9"]
COMPARE = ["compare", *RUN, "--window", "32x18"]
CHANCE = "self.x += random.random() + np.random.randn()"


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


def write(**parts):
    places = dict.fromkeys(["top", "init", "update", "draw", "hud", "sounds"], "pass")
    Path("game.py").write_text(GAME.format(**places | parts))


@pytest.mark.slow
def test_the_collector_and_the_games_numba_cache_are_as_under_python():
    top = "import numba\n@numba.njit(cache=True)\ndef ramp(t): return np.arange(4) * t"
    write(top=top, update="ramp(dt); print(gc.get_threshold(), len(ramp.stats.cache_hits))")
    command = ["-m", "retro3d", *RUN, "--frames", 1, "--headless"]
    results = [python(*words) for words in (command, ["game.py"], command, ["game.py"])]
    assert [result.stderr for result in results] == [""] * 4
    thresholds = results[1].stdout.rpartition(" ")[0]
    assert [result.stdout for result in results] == [f"{thresholds} {n}\n" for n in (0, 0, 1, 1)]


@pytest.mark.parametrize("save", ["a.png", "a.gif", "a.wav"])
@pytest.mark.parametrize(("given", "code", "err"), [("", 0, ""), ("3", 3, ""), ("'no'", 1, "no\n")])
def test_an_exit_in_update_ends_the_run_with_its_outputs(cli, save, given, code, err):
    write(update=f"if self.n == 5: sys.exit({given})")
    result = cli(*RUN, "--frames", 50, "--save", save, "--record", "r.json")
    assert (result.code, result.err, Path(save).exists()) == (code, err, True)
    assert len(load_recording("r.json")) == 5
    assert cli(*RUN, "--replay", "r.json", "--headless").code == code


def test_an_exit_in_update_closes_the_window(cli):
    write(update="print(self.n); self.n < 3 or sys.exit(4)")
    result = cli(*RUN)
    assert (result.code, result.out) == (4, "1\n2\n3\n")


@pytest.mark.parametrize(
    ("command", "place"),
    [(RUN, "top"), (RUN, "init"), (RUN, "draw"), (COMPARE, "update"), (COMPARE, "init")],
)
@pytest.mark.parametrize(("given", "code"), [("", 1), ("3", 3), ("'no level'", 1)])
def test_any_other_exit_names_what_was_not_written(cli, command, place, given, code):
    write(**{place: f"sys.exit({given})"})
    result = cli(*command, "--frames", 4, "--save", "a.gif")
    assert (result.code, result.err.count("did not write a.gif")) == (code, 1)
    assert ("no level" in result.err) == ("no level" in given)
    assert not Path("a.gif").exists()


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.wav"])
@pytest.mark.parametrize("reading", ["open({!r}, 'rb').close()", "np.fromfile({!r}, np.uint8)"])
def test_no_output_replaces_what_the_game_reads_late(cli, name, reading):
    Path(name).write_bytes(b"art")
    write(update=f"if self.n == 3: {reading.format(name)}")
    for command in [RUN] if name == "a.wav" else [RUN, COMPARE]:
        result = cli(*command, "--frames", 4, "--save", name)
        assert (result.code, "it was read during this run" in result.err) == (1, True)
        assert Path(name).read_bytes() == b"art"
    assert cli(*RUN, "--frames", 2, "--save", name).code == 0


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux reports what a C library reads.")
@pytest.mark.parametrize("place", ["top", "update"])
def test_no_output_replaces_what_a_c_library_reads(cli, place):
    write()
    for _ in range(2):
        assert cli(*RUN, "--frames", 1, "--save", "a.wav").code == 0
    music = Path("a.wav").read_bytes()
    write(**{place: "import soundfile; soundfile.read('a.wav')"})
    result = cli(*RUN, "--frames", 4, "--save", "a.wav")
    assert (result.code, "it was read during this run" in result.err) == (1, True)
    assert Path("a.wav").read_bytes() == music


def test_a_recording_outlives_another_programs_look_at_the_older_one(cli):
    write(update="import subprocess; subprocess.run([sys.executable, '-c', 'open(\"r.json\")'])")
    codes = [cli(*RUN, "--headless", "--frames", n, "--record", "r.json").code for n in (1, 2)]
    assert (codes, len(load_recording("r.json"))) == ([0, 0], 2)


def test_a_recording_replaces_an_older_one_unless_the_game_reads_it(cli):
    write(update="if self.n == 3: open('r.json').close()")
    codes = [cli(*RUN, "--headless", "--frames", n, "--record", "r.json").code for n in (1, 2, 3)]
    assert (codes, len(load_recording("r.json"))) == ([0, 0, 1], 2)


class Sparkle:
    def __init__(self):
        self.drawn = []

    def update(self, controls, dt):
        self.x = random.random()

    def draw(self, frame, blend):
        self.drawn.append(random.random())


def test_render_keeps_a_picture_that_the_scene_reads():
    class Reader(Sparkle):
        def update(self, controls, dt):
            retro3d.Texture("a.png")

    Image.new("RGB", (2, 2)).save("a.png")
    with pytest.raises(retro3d.FileError, match="it was read during this run"):
        retro3d.render(Reader, "a.png", frames=1)
    assert Image.open("a.png").size == (2, 2)


@pytest.mark.parametrize(
    "words",
    [
        [*RUN, "--save", "a.png"],
        [*RUN, "--save", "a.gif"],
        [*RUN, "--save", "a.wav"],
        [*RUN, "--headless"],
        [*COMPARE, "--json"],
        RUN,
    ],
    ids=lambda words: words[-1],
)
def test_a_run_is_the_same_however_often_it_is_drawn(cli, words):
    noise = "random.random(); np.random.randn()"
    hiss = "HISS = retro3d.Sound(lambda: np.random.random(99))"
    write(top=hiss, update=CHANCE, draw=noise, hud=noise, sounds=f"{noise}; mixer.play(HISS)")
    assert cli(*words, "--seed", 5, "--frames", 9, "--record", "r.json").code == 0
    ours, numpys = random.Random(5), np.random.RandomState(5)
    expected = sum(ours.random() + numpys.randn() for _ in range(9))
    assert load_recording("r.json").checks[9]["x"] == pytest.approx(expected)


def test_drawing_gets_new_numbers_at_each_step_and_leaves_the_run_alone():
    scenes = Sparkle(), Sparkle()
    for scene, name in zip(scenes, ("a.gif", "a.png"), strict=True):
        random.seed(1)
        retro3d.render(scene, name, 8, "8x8")
    assert scenes[0].x == scenes[1].x
    assert len(set(scenes[0].drawn)) == 4


def test_a_recording_from_when_drawing_shared_the_numbers_keeps_its_run(cli):
    stored = ROOT / "tests/recordings/version2/drawn/sparkle"
    result = cli("run", f"{stored}.py", "--replay", f"{stored}.json", "--headless", "--res", "16x9")
    assert (result.code, "older recording" in result.err) == (0, True)
