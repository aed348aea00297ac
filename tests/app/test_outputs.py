"""What a run writes, and what it must leave alone."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from retro3d import Controls
from retro3d.bundled import ASSETS, MAPS
from retro3d.replay.model import Recording
from retro3d.replay.storage import load_recording, save_recording
from tests.support import HEADER, save_picture, write_cub

SHORT_RACE = ("boids", "--count", 3, "--height", 20)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def test_a_run_that_fails_before_its_first_step_keeps_the_recording(cli):
    cli("space", "--frames", 5, "--headless", "--res", "8x8", "--record", "a.json")
    before = contents()
    assert cli("space", "--record", "a.json", "--palette", "gone.hex", "--save").code == 1
    assert contents() == before


@pytest.mark.parametrize(
    "text", ["notes on retro3d-recording", '{"format": "retro3d-recording"}', "[" * 10**5]
)
def test_record_replaces_only_a_recording(cli, text):
    Path("a.json").write_text(text)
    assert "not a recording" in cli("space", "--record", "a.json", "--save").err
    assert contents() == {"a.json": text.encode()}


@pytest.mark.parametrize(
    "line",
    [
        "play map.cub --save NO.png",
        "play map.cub second.cub --save later.png",
        "compare play map.cub --save EA.png",
        "play map.cub --save hard.png",
        "play map.cub --save soft.png",
        "fly --heightmap NO.png --save hard.png",
        "boids --palette NO.png --plot soft.png",
        "compare fly --palette ega,NO.png --save NO.png",
        "boids --replay race.json --csv race.json",
        "boids --csv config/settings.toml",
    ],
)
def test_no_output_replaces_a_file_that_the_run_reads(cli, line):
    write_cub(name="second.cub", header=HEADER.replace("NO.png", "later.png"))
    write_cub(NO=np.arange(64).reshape(8, 8))
    save_picture("later.png", 7)
    os.link("NO.png", "hard.png")
    Path("soft.png").symlink_to("NO.png")
    save_recording(Recording("boids", 0, {}), "race.json")
    Path("config").mkdir()
    Path("config/settings.toml").write_text("crt = true")
    before = contents()
    result = cli(*line.split())
    assert (result.code, "it was read during this run" in result.err) == (1, True)
    assert contents() == before


def test_bundled_files_are_inputs_too(cli, monkeypatch):
    monkeypatch.setattr(Path, "replace", lambda *_: None)  # if this fails, the checkout is safe
    assert "it was read during this run" in cli("radar", "--save", ASSETS / "world.png").err
    Path("a_no.xpm").symlink_to(MAPS / "textures" / "stone.png")
    assert "it was read during this run" in cli("generate", "a.cub", "--force").err


def test_what_one_command_read_the_next_may_replace(cli):
    assert cli("play", write_cub(), "--res", "8x8", "--save").code == 0
    assert cli("space", "--res", "9x9", "--save", "NO.png").code == 0
    assert Image.open("NO.png").size == (9, 9)


@pytest.mark.parametrize("name", ["MAP.CUB", "a.Rdr"])
def test_no_output_is_named_like_a_map_in_any_case(cli, name):
    assert "named like a map" in cli(*SHORT_RACE, "--csv", name).err


@pytest.mark.slow
def test_results_beside_a_picture_come_from_the_whole_run(cli):
    alone = cli(*SHORT_RACE, "--csv", "alone.csv").out
    assert Path("alone.csv").read_text().startswith("start_speed,distance,time,max_height,flaps\n")
    for more in ("--save a.png", "--save a.gif --res 16x16", "--record a.json"):
        assert cli(*SHORT_RACE, "--csv", "a.csv", *more.split()).out == alone
        assert Path("a.csv").read_text() == Path("alone.csv").read_text()
    assert json.loads(cli("radar", "--json", "--save").out) == json.loads(
        cli("radar", "--json").out
    )


def test_a_race_that_was_cut_short_says_so_in_each_result(cli):
    assert "cut short" not in cli(*SHORT_RACE, "--plot", "whole.png").out
    result = cli(*SHORT_RACE, "--frames", 30, "--csv", "a.csv", "--plot", "a.png")
    assert "cut short after 0.50 s" in result.out
    assert list(np.genfromtxt("a.csv", delimiter=",", names=True)["cut_short"]) == [1, 1, 1]
    banner = np.asarray(Image.open("a.png"))[Image.open("whole.png").height :]
    assert (banner == 255).all(axis=2).sum() > 500
    assert "cut short" in cli(*SHORT_RACE, "--save").out


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_enlarge_saves_what_the_window_would_show(cli, name):
    look = ("space", "--res", "40x30", "--palette", "ega", "--scale", "nearest")
    cli(*look, "--save", "small.png")
    assert cli(*look, "--window", "200x90", "--enlarge", "--save", name).code == 0
    expected = np.asarray(Image.open("small.png")).repeat(3, axis=0).repeat(3, axis=1)
    assert np.array_equal(Image.open(name).convert("RGB"), expected)
    cli("space", "--res", "dos", "--enlarge", "--save", name)
    assert Image.open(name).size == (1440, 1080)


def test_enlarge_needs_save(cli):
    result = cli("space", "--enlarge")
    assert (result.code, "--save" in result.err) == (2, True)


def test_a_long_wait_is_stored_in_spans_that_the_format_allows():
    recording = Recording("radar", 0, {})
    for steps in (5, 2**32, 1):
        recording.append(Controls(), steps)
    save_recording(recording, "a.json")
    assert [steps for steps, _ in load_recording("a.json").spans] == [2**31, 2**31, 6]


def test_an_option_that_a_recording_lacks_has_its_default(cli):
    save_recording(Recording("boids", 0, {"count": 1}, spans=[(1, Controls())]), "a.json")
    replay = ("boids", "--replay", "a.json", "--headless")
    assert cli(*replay, "--height", 300).code == 0
    assert "recorded with --height 300" in cli(*replay, "--height", 5).err
