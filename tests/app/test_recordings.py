import base64
import json
import math
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from retro3d import Controls, limits
from retro3d.app.run import Run
from retro3d.replay.model import RULE_CHANGES, Recording
from retro3d.replay.storage import checksum, load_recording, save_recording
from tests.support import ROOT, render, save_picture, write_cub

STORED = ROOT / "tests" / "recordings" / "version1"
#: Where each stored run ends. These files are of version 1, and must go on giving the same runs.
ENDS = {
    "play": (lambda maze: (*maze.player.pose, maze.score), (17.0876, 10.22, 47.5333, 100.0)),
    "fly": (
        lambda flight: (*flight.position, flight.heading),
        (454.5537, 2711.1502, -196.5538, 96.4488),
    ),
    "space": (
        lambda space: (*space.ship.pose.position, space.ship.lean),
        (6.1518, 0.7286, -10.334, 14.9926),
    ),
    "radar": (lambda radar: (radar.time, radar.crashed), (27.0333, 36.0)),
    "boids": (lambda boids: (boids.leader, boids.distances.max()), (11.0, 129.1829)),
}
REPLAY = ("--replay", "a.json", "--res", "32x20", "--save", "a.png")
HALL, BLOCKED = "11111111\n1E000001\n11111111", "11111111\n1E010001\n11111111"
WALK, RELOAD = Controls(forward=1), Controls(pressed="reload")


@pytest.fixture
def runs(monkeypatch):
    """Every run that a command starts."""
    started, start = [], Run.__init__
    monkeypatch.setattr(Run, "__init__", lambda run, *a: (started.append(run), start(run, *a))[1])
    return started


@pytest.fixture
def record(cli, runs, monkeypatch):
    """Record a.json, with the controls of an iterator, and return the scene at its end."""

    def run(controls, frames, *words):
        with monkeypatch.context() as patch:
            patch.setattr(Run, "fast_forward", lambda run: run.step(next(controls)))
            result = cli(*words, "--frames", frames, "--record", "a.json", *REPLAY[2:])
        assert result.code == 0, result.err
        return runs[-1].scene

    return run


def edit(change):
    content = json.loads(Path("a.json").read_text())
    del content["crc32"]
    change(content)
    Path("a.json").write_text(json.dumps(content | {"crc32": checksum(content)}))


@pytest.mark.parametrize("name", ENDS)
def test_stored_recordings_give_the_same_runs(name, cli, runs):
    assert cli(name, "--replay", STORED / f"{name}.json", *REPLAY[2:]).code == 0
    measure, expected = ENDS[name]
    assert measure(runs[-1].scene) == pytest.approx(expected, abs=1e-3)


def test_a_replay_repeats_the_run_exactly_at_any_resolution(cli, record):
    steps = (Controls(forward=1 / 3, mouse_x=step // 9, held={"run"}) for step in range(99))
    maze = record(steps, 99, "play", write_cub(), "--plain", "--sensitivity", 3)
    assert len(load_recording("a.json").spans) == 11
    for width in (50, 333):
        cli("play", "--replay", "a.json", "--plain", "--res", f"{width}x99", "--save", "a.png")
        assert np.array_equal(
            np.asarray(Image.open("a.png")) @ [65536, 256, 1], render(maze, width, 99)
        )


def test_a_replay_outlives_its_map_and_its_textures(cli, record, runs):
    live = record(iter([WALK] * 90), 90, "play", write_cub(HALL)).player.pose
    write_cub(HALL, "# a comment", name="moved.cub")
    write_cub(BLOCKED)
    for named in ([], ["map.cub"], ["moved.cub"]):
        result = cli("play", *named, *REPLAY)
        assert (result.code, result.err, runs[-1].scene.player.pose) == (0, "", live)
    Path("map.cub").unlink()
    Path("EA.png").unlink()
    result = cli("play", *REPLAY)
    assert (result.code, runs[-1].scene.player.pose) == (0, live)
    assert "stand-ins" in result.err and "EA.png" in result.err and "NO.png" not in result.err


def test_each_reload_is_replayed_as_it_was_read(cli, record, runs):
    def play():
        for rows in (BLOCKED, "not a map", BLOCKED):
            write_cub(rows)
            yield from [RELOAD] + [WALK] * 49

    live = record(play(), 150, "play", write_cub(HALL)).player.x
    assert live == pytest.approx(2.78)
    assert list(load_recording("a.json").reloads) == [1, 2]
    for rows in (HALL, BLOCKED):
        for named in ([], [write_cub(rows, name="moved.cub")]):
            write_cub(rows)
            assert cli("play", *named, *REPLAY, "--record", "again.json").code == 0
            assert runs[-1].scene.player.x == live
            assert len(load_recording("again.json").reloads) == 2


FILES = {
    "play": lambda name, n: write_cub([HALL, BLOCKED][n], name=name),
    "radar": lambda name, n: Path(name).write_text(f"A 0 0 900 0 {n + 9} 0"),
    "fly": lambda name, n: save_picture(name, np.arange(64).reshape(8, 8) * 0x10101 << n),
}


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("line", ["play x.cub", "radar x.rdr", "fly --heightmap x.png"])
def test_only_a_large_file_has_to_be_there(cli, monkeypatch, line, is_large):
    *words, name = line.split()
    if is_large:
        monkeypatch.setattr(limits, "RECORDED_FILE_BYTES", 10)
    FILES[words[0]](name, 0)
    assert cli(*words, name, "--frames", 9, "--record", "a.json", *REPLAY[2:]).code == 0
    assert (load_recording("a.json").files[0].data is None) == is_large
    Path(name).rename(f"moved-{name}")
    assert (cli(words[0], *REPLAY).code != 0) == is_large
    assert cli(*words, f"moved-{name}", *REPLAY).code == 0
    FILES[words[0]](name, 1)
    assert ("has changed" in cli(words[0], *REPLAY).err) == is_large
    FILES[words[0]](f"moved-{name}", 1)
    assert "another map or file" in cli(*words, f"moved-{name}", *REPLAY).err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("play", "maze.level.WALK_SPEED"),
        ("fly", "flight.aircraft.MAX_SPEED"),
        ("space", "space.scene.TICK"),
        ("radar", "radar.scene._SPEED_UNITS"),
        ("boids", "boids.options._STANDARD_DENSITY"),
    ],
)
def test_a_changed_rule_is_reported_in_every_way_of_replaying(cli, record, monkeypatch, name, rule):
    record(iter([WALK] * 25), 25, name)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(f"retro3d.scenes.{rule}", {"second": 2} if name == "radar" else 2.0)
    for words in ([name, "--headless"], ["compare", name, "--json"], [name], ["compare", name]):
        result = cli(*words, "--replay", "a.json", "--res", "32x20", "--window", "64x40")
        assert result.code in (1, 84)
        assert "departs from the recording at step" in result.err


def test_a_departure_is_placed_within_a_second_and_the_last_digit_is_none(cli, record, monkeypatch):
    record(iter([Controls(forward=1, turn=0.3)] * 300), 300, "space")
    sine = math.sin
    monkeypatch.setattr(math, "sin", lambda angle: math.nextafter(sine(angle), 2))
    assert cli("space", *REPLAY).code == 0
    edit(lambda c: c.update(input=[[130, c["input"][0][1]], [170, {}]]))
    assert "at step 180 (it last agreed at step 120)" in cli("space", *REPLAY).err


def test_a_run_that_ends_too_soon_has_departed(cli, monkeypatch):
    Path("a.rdr").write_text("A 0 0 9 0 10 0")
    cli("radar", "a.rdr", "--headless", "--record", "a.json")
    monkeypatch.setattr("retro3d.scenes.radar.scene._SPEED_UNITS", {"second": 2})
    assert "over too soon" in cli("radar", *REPLAY).err


def test_a_change_of_rules_gives_older_recordings_their_options(cli, monkeypatch):
    save_recording(Recording("boids", 0, {"count": 1}), "a.json")
    monkeypatch.setitem(RULE_CHANGES, "boids", [{"height": 5.0}])
    assert load_recording("a.json").options == {"count": 1, "height": 5.0}
    edit(lambda content: content.update(rules=2))
    assert load_recording("a.json").options == {"count": 1}
    edit(lambda content: content.update(rules=3))
    assert "newer retro3d" in cli("boids", *REPLAY).err


def packed(data):
    return base64.b64encode(zlib.compress(data)).decode()


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("play", {"data": packed(bytes([200] * 24))}),
        ("play", {"data": packed(bytes(2**24))}),
        ("play", {"shape": [4096, 4096]}),
        ("play", {"start": [8, 1, 0]}),
        ("play", {"legend": [[" ", "floor"], ["1", "wall"], ["0", "floor"], ["E", "floor"]]}),
        ("radar", {"data": packed(np.full(6, np.nan).tobytes() + bytes(4))}),
        ("radar", {"aircraft": 2}),
        ("fly", {"data": packed(np.full(64, np.inf, np.float32).tobytes())}),
    ],
)
def test_a_file_in_a_recording_is_checked(cli, name, changes):
    path = {"play": "x.cub", "radar": "x.rdr", "fly": "x.png"}[name]
    FILES[name](path, 0)
    cli(name, *["--heightmap"] * (name == "fly"), path, "--record", "a.json", *REPLAY[2:])
    if "data" in changes:
        edit(lambda content: content["files"][0].update(changes))
    else:
        edit(lambda content: content["files"][0]["details"].update(changes))
    assert "is damaged" in cli(name, *REPLAY).err


def test_a_recording_that_does_not_fit_is_refused(cli):
    def replay(*words):
        result = cli(*words, "--replay", "a.json", "--headless")
        return result.code, result.err

    cli("play", write_cub(), "--record", "a.json", "--frames", 9, "--headless", "--at", "2,2,0")
    good = Path("a.json").read_text()
    assert replay("play") == (0, "")
    for words, code, cause in (
        (["play", "--at", "1.5,1.5,0"], 2, "recorded with --at"),
        (["play", write_cub("11111\n1N001\n10001\n11111", name="b.cub")], 1, "another map"),
        (["fly"], 1, "a recording of 'play'"),
        (["play", "--seed", 4], 2, "recorded with --seed 0"),
    ):
        assert replay(*words)[0] == code
        assert cause in replay(*words)[1]
    for text, cause in (
        (good[:-20], "cut off"),
        (good.replace("[[9,", "[[8,"), "checksum"),
        (json.dumps(json.loads(good) | {"version": 3}), "version 3"),
        ("[]", "not a retro3d recording"),
    ):
        Path("a.json").write_text(text)
        assert replay("play")[0] == 1
        assert cause in replay("play")[1]


def test_a_replay_goes_on_through_a_restart_after_the_end(cli):
    spans = [(60, Controls()), (1, Controls(pressed={"restart"})), (9, Controls())]
    save_recording(Recording("boids", 0, {"count": 1, "height": 1.0}, spans=spans), "a.json")
    assert "Furthest so far" in cli("boids", "--replay", "a.json", "--headless").out
