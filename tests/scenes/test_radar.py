import copy
import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retro3d import Controls, FileError, Framebuffer, Radar
from retro3d.scenes.radar import traffic
from retro3d.scenes.radar.fates import MAX_PARTNERS
from retro3d.scenes.radar.view import GREEN, RED, YELLOW
from tests.scenes.radar_support import all_pairs, finish, load, load_tables
from tests.support import hold, press, render

HEAD_ON = "A 0 0 200 0 10 0\nA 121 0 -79 0 10 0\n"  # they touch after five seconds


#: Settings that send ordinary scripts down each of the ways to find crashes.
WAYS = {
    "as it comes": {},
    "short intervals by the BVH": {"_GRID_BUDGET": -1},
    "long intervals": {"_WORK_PER_EVENT": 0.01, "_MIN_LONG": 1, "_GROWTH": 2},
}


def random_script(seed, reach, spread, tower_count):
    rng = np.random.default_rng(seed)
    speeds = 20 * np.exp(rng.uniform(0, spread, 50))
    delays = rng.integers(0, 12, 50) * rng.choice([1, 0.013])
    aircraft = np.column_stack([rng.uniform(-reach, reach, (50, 4)), speeds, delays])
    aircraft[:12, :2] = aircraft[0, :2]
    positions = aircraft[:tower_count, 2 * (seed % 2) :][:, :2]
    radii = rng.uniform(5, reach / (1 + tower_count // 12), tower_count)
    return aircraft, np.column_stack([positions, radii])


@pytest.mark.slow
@settings(max_examples=60)
@given(
    st.integers(0, 10**6),
    st.sampled_from([150, 500]),
    st.sampled_from([1, 3, 9]),
    st.sampled_from([0, 1, 2, 5, 40]),
    st.sampled_from(["default", "epitech"]),
)
def test_crashes_match_an_all_pairs_solution(seed, reach, spread, tower_count, rules):
    script = random_script(seed, reach, spread, tower_count)
    expected = pytest.approx(all_pairs(*script, boxes=rules == "epitech"), abs=1e-7)
    for way, constants in WAYS.items():
        with pytest.MonkeyPatch.context() as patch:
            for name, value in constants.items():
                patch.setattr(traffic, name, value)
            radar = finish(load_tables(*script, radius_unit="pixel", rules=rules))
        assert radar.traffic.crashes == expected, way


@pytest.mark.slow
def test_partners_in_a_crowd_are_the_nearest_by_x_from_the_left():
    # Tall enough that some scans give up, and dense enough that some have too many partners.
    rng = np.random.default_rng(2)
    positions = rng.uniform(0, (10, 4000), (5000, 2))
    aircraft = np.column_stack([positions, positions + 99, np.full(5000, 9), np.zeros(5000)])
    fates = finish(load_tables(aircraft, np.zeros((0, 3)))).fates()
    by_x = np.argsort(positions[:, 0])
    for rank, n in enumerate(by_x):
        others = np.concatenate([by_x[:rank][::-1], by_x[rank + 1 :]])
        touching = others[np.linalg.norm(positions[others] - positions[n], axis=1) <= 21]
        assert fates[n]["partners"] == sorted(touching[:MAX_PARTNERS])


@pytest.mark.parametrize(
    ("text", "crashed"),
    [
        ("A 0 0 99 0 10 0\nA 19 19 118 19 10 0", 2),  # the corners overlap
        ("A 0 0 99 0 10 0\nA 0 19.999 99 19.999 10 0", 2),
        ("A 0 0 99 0 10 0\nA 0 20 99 20 10 0", 0),  # they only touch
        ("A 0 0 -99 0 10 0\nA 20 0 99 0 10 0", 0),
        ("A 0 0 99 0 10 0\nA 40 0 40 99 10 0", 0),  # corner past corner
        ("A -9e5 -500 9e5 -500 1e9 0\nA 9e5 -500 -9e5 -500 1e9 0", 2),
        ("A 0 0 191 0 10 0\nA 0 0 191 0 10 0\nT 0 0 10", 0),  # a tenth of 1920
        ("A 0 0 193 0 10 0\nA 0 0 193 0 10 0\nT 0 0 10", 2),
    ],
)
def test_the_epitech_rules(text, crashed):
    assert finish(load(text, rules="epitech")).crashed == crashed


def test_the_epitech_rules_through_the_command(cli):
    radar = load(HEAD_ON + "T 60 0 5", rules="epitech")
    assert radar.window_size == (1920, 1080)
    assert "chronometer" in radar.layers
    assert json.loads(cli("radar", "a.rdr", "--json", "--rules", "epitech").out)["crashed"] == 0
    options = "--radius-unit", "pixel", "--rules", "epitech"
    result = json.loads(cli("radar", "a.rdr", "--json", *options, "--record", "r.json").out)
    assert (result["crashed"], result["time"]) == (2, pytest.approx(5.05))
    assert json.loads(cli("radar", "--replay", "r.json", "--json").out) == result
    with pytest.raises(ValueError, match="rules must be default or epitech"):
        Radar(rules="school")


def test_a_result_says_when_it_was_cut_short(cli):
    load(HEAD_ON + "A 0 500 9 500 9 0\nA 0 900 900 900 9 0\nA 0 700 9 700 9 99")
    counts = "Survived aircraft: 1\nCrashed aircraft: 2\nFlying aircraft: 1\nWaiting aircraft: 1\n"
    text = cli("radar", "a.rdr", "--headless", "--frames", 360).out
    assert counts + "The run was cut short at 6.00 s" in text
    keys = "finished", "survived", "flying", "waiting"
    for options, expected in (["--frames", 360], [False, 1, 1, 1]), ([], [True, 3, 0, 0]):
        result = json.loads(cli("radar", "a.rdr", "--json", *options).out)
        assert [result[key] for key in keys] == expected


def test_options_work_by_position():
    load(HEAD_ON + "T 60 0 0.1")
    for make in Radar, Radar.load:
        assert finish(make("a.rdr", "frame", "percent")).time == pytest.approx(5 / 60)


def test_a_copy_runs_on_by_itself():
    radar = hold(Radar(), 20, rate=1)
    for twin in copy.deepcopy(radar), pickle.loads(pickle.dumps(radar)):
        assert (render(twin, 320, 180) == render(radar, 320, 180)).all()
        assert finish(twin).fates() == finish(Radar()).fates()
    assert radar.time == 20


_WITHOUT_THE_COMPILER = """
import json, pickle, retro3d
from retro3d.scenes.radar import traffic
traffic._WORK_PER_EVENT, traffic._MIN_LONG, traffic._GRID_BUDGET = 1, 1, 1
for rules in "default", "epitech":
    radar = pickle.loads(pickle.dumps(retro3d.Radar("a.rdr", "second", "pixel", rules)))
    while not radar.finished:
        radar.skip_ahead()
    print(json.dumps(radar.fates()))
"""


@pytest.mark.slow
def test_plain_python_gives_the_same_fates():
    load_tables(*random_script(1, 500, 3, 40))
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", _WITHOUT_THE_COMPILER]
    output = subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    for line, rules in zip(output.splitlines(), ["default", "epitech"], strict=True):
        assert json.loads(line) == finish(Radar("a.rdr", "second", "pixel", rules)).fates()


@pytest.mark.parametrize(
    ("rules", "width", "side", "has_corners"),
    [("default", 1950, 21, False), ("epitech", 1920, 20, True)],
)
def test_the_hitbox_is_the_shape_that_collides_over_the_sprite(rules, width, side, has_corners):
    radar = load("A 500 500 900 500 10 0", rules=rules)
    radar.layers = {"hitboxes"}
    alone = render(radar, width, 1080) == YELLOW
    ys, xs = np.nonzero(alone)
    assert (np.ptp(xs) + 1, np.ptp(ys) + 1) == (side, side)
    assert (xs.mean(), ys.mean()) == pytest.approx((499.5, 499.5), abs=0.5)
    assert alone[ys.min(), xs.min()] == has_corners
    radar.layers.add("sprites")
    assert (render(radar, width, 1080)[alone] == YELLOW).all()


@pytest.mark.parametrize(
    ("text", "crashed"),
    [
        ("A 0 0 99 0 10 0\nA 0 21 99 21 10 0", 2),
        ("A 0 0 99 0 10 0\nA 0 21.001 99 21.001 10 0", 0),
        ("A 0 0 100 0 10 0\nA 100 0 200 0 10 10", 0),  # it lands as the other takes off
        ("A 0 0 99 0 0 0\nA 5 5 5 5 9 0\nA 0 0 99 0 10 0", 0),
        ("A -9e5 -500 9e5 -500 1e9 0\nA 9e5 -500 -9e5 -500 1e9 0", 2),
        (HEAD_ON + "T 60 0 100", 0),
        (HEAD_ON + "T 40 0 25\nT 80 0 25", 0),  # any tower will do, and their areas chain
        (HEAD_ON + "T 60 0 9", 2),
        (HEAD_ON + "A 60 -10 60 -99 10 5", 3),
        (HEAD_ON + "A 60 -10 60 -99 10 5.001", 2),
        ("A 0 0 50 0 10 0\nA 0 0 50 0 10 0\nT 0 0 50", 0),
        ("A 0 0 51 0 10 0\nA 0 0 51 0 10 0\nT 0 0 50", 2),
        ("A 5 5 900 5 10 25000\n" * 3000, 3000),
        ("A 0 0 100 0 10 0\nA 200 21 100 21 10 0", 0),  # they would graze just as they land
        ("A 0 0 200 0 10 0\nA 200 21 0 21 10 0", 2),
        ("A 0 0 9 0 1 0.9999999995\nA 0 0 0 9 1 0.9999999995\nA 0 0 9 9 1 1.0000000005", 3),
        ("", 0),
    ],
)
def test_the_rules(text, crashed):
    assert finish(load(text)).crashed == crashed


def test_no_frame_rate_or_warp_changes_the_result():
    expected = finish(Radar()).fates()
    for dt, warps in (1 / 7, 0), (1 / 240, 5), (1000, 0):
        radar = Radar()
        for _ in range(warps):
            press(radar, "faster")
        while not radar.finished:
            radar.update(Controls(), dt)
        assert radar.fates() == expected
    assert 50 < radar.time < 70


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("B 1 2 3", "2:1: 'B' starts no known line"),
        ("T 1 2", "2:6: T takes 3 numbers"),
        ("T 1 2 3 4", "2:9: T takes 3 numbers"),
        ("T 1 nan 3", "2:5: y 'nan' is not a finite number"),
        ("T 1 2 1,5", "2:7: .* decimals take a point"),
        ("T 1e300 2 3", "2:3: x '1e300' is outside the limits"),
        ("A 1 2 3 4 -5 6", "2:11: speed '-5' is negative"),
        ("A 1 2 3 4 1e-300 6", "2:11: speed .* below the limit"),
    ],
)
def test_errors_are_located(line, message):
    with pytest.raises(FileError, match=f"a.rdr:{message}"):
        load(f"T 1 2 3\n{line}")


def test_files_as_people_save_them_and_units():
    messy = "\ufeff# é\r\n\r\n \tA\t0 0  200.0 0 10 0 // one\r\nA +121 0 -79 .0 1e1 0# two"
    assert load(messy).traffic.world.tracks.tolist() == load(HEAD_ON).traffic.world.tracks.tolist()
    assert finish(load(HEAD_ON, speed_unit="frame")).time == pytest.approx(5 / 60)
    assert finish(load(HEAD_ON + "T 60 0 5", radius_unit="percent")).crashed == 0
    assert "--speed-unit frame" in load("A 0 0 1900 0 2 0").warnings[0]


def test_the_command(cli):
    load(HEAD_ON + "\nA 0 500 30 540 5 20000\n")
    summary = "Simulation result:\nTotal aircraft: 3\nSurvived aircraft: 1\nCrashed aircraft: 2\n"
    assert vars(cli("radar", "a.rdr", "--headless")) == {"code": 0, "out": summary, "err": ""}
    first, _, last = json.loads(cli("radar", "a.rdr", "--json").out)["aircraft"]
    assert first == {
        "index": 0,
        "line": 1,
        "fate": "crashed",
        "time": pytest.approx(5),
        "x": 50,
        "y": 0,
        "partners": [1],
    }
    assert last == {
        "index": 2,
        "line": 4,
        "fate": "landed",
        "time": 20010,
        "x": 30,
        "y": 540,
        "partners": [],
    }
    assert "hitboxes" in cli("radar", "-h").out
    for bad in ["gone.rdr"], ["a.rdr", "a.rdr"], ["--fast"], ["--res", "0x0"]:
        assert cli("radar", *bad).code == 84


def test_the_keys_switch_layers():
    radar = hold(
        load("A 500 500 700 500 10 0\nA 530 500 0 500 10 0\nA 9 900 10 900 9 10\nT 99 99 80"), 11
    )
    pictures = [render(radar, 650, 360)]
    for layer in ("hitboxes", "grid", "sprites"):
        press(radar, layer)
        pictures.append(render(radar, 650, 360))
    assert len({picture.tobytes() for picture in pictures}) == 4
    assert [{RED, GREEN} <= set(picture.ravel()) for picture in pictures[:2]] == [False, True]
    frame = Framebuffer(650, 360)
    press(radar, "chronometer")
    radar.draw_hud(frame)
    assert frame.pixels[:30, 550:].any()
