import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retro3d import Controls, FileError, Framebuffer, Radar
from retro3d.scenes.radar.view import GREEN, RED
from tests.support import hold, press, render

HEAD_ON = "A 0 0 200 0 10 0\nA 121 0 -79 0 10 0\n"  # they touch after five seconds


def load(text, **units):
    Path("a.rdr").write_bytes(text.encode())
    return Radar.load("a.rdr", **units)


def finish(radar):
    while not radar.finished:
        radar.skip_ahead()
    return radar


def within(offset, velocity, radius):
    a, b, c = velocity @ velocity, 2 * offset @ velocity, offset @ offset - radius**2
    if b * b < 4 * a * c:
        return math.inf, math.inf
    return tuple((-b + sign * math.sqrt(b * b - 4 * a * c)) / (2 * a) for sign in (-1, 1))


def all_pairs(aircraft, towers):
    """Each aircraft's crash time: cut every contact at every tower's edge, and try each piece."""
    starts, ends, speeds, delays = aircraft[:, :2], aircraft[:, 2:4], aircraft[:, 4], aircraft[:, 5]
    durations = np.linalg.norm(ends - starts, axis=1) / speeds
    velocities = (ends - starts) / durations[:, None]
    origins = starts - velocities * delays[:, None]
    safe = [
        [within(o - t[:2], v, t[2]) for t in towers]
        for o, v in zip(origins, velocities, strict=True)
    ]
    events = []
    for pair in itertools.combinations(range(len(aircraft)), 2):
        i, j = pair
        meet, part = within(origins[i] - origins[j], velocities[i] - velocities[j], 21)
        meet, part = max(meet, *delays[[i, j]]), min(part, *(delays + durations)[[i, j]])
        cuts = sorted(t for t in (meet, part, *np.ravel([safe[i], safe[j]])) if meet <= t <= part)
        for a, b in itertools.pairwise(cuts):
            if not all(any(enter < (a + b) / 2 < leave for enter, leave in safe[n]) for n in pair):
                events.append((a, i, j))
                break
    crashes = np.full(len(aircraft), np.inf)
    for time, i, j in sorted(events):
        if min(crashes[i], crashes[j]) >= time - 1e-9:
            crashes[[i, j]] = time
    return crashes


@settings(max_examples=60)
@given(
    st.integers(0, 10**6),
    st.sampled_from([150, 500]),
    st.sampled_from([1, 3, 9]),
    st.integers(0, 5),
)
def test_crashes_match_an_all_pairs_solution(seed, reach, spread, tower_count):
    rng = np.random.default_rng(seed)
    speeds, delays = (
        20 * np.exp(rng.uniform(0, spread, 50)),
        rng.integers(0, 12, 50) * rng.choice([1, 0.013]),
    )
    aircraft = np.column_stack([rng.uniform(-reach, reach, (50, 4)), speeds, delays])
    aircraft[:12, :2] = aircraft[0, :2]
    towers = np.column_stack(
        [aircraft[:tower_count, 2 * (seed % 2) :][:, :2], rng.uniform(5, reach, tower_count)]
    )
    lines = [("A", *row) for row in aircraft.tolist()] + [("T", *row) for row in towers.tolist()]
    radar = finish(load("\n".join(" ".join(map(str, line)) for line in lines)))
    assert radar.traffic.crashes == pytest.approx(all_pairs(aircraft, towers), abs=1e-7)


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
def test_faults_are_located(line, message):
    with pytest.raises(FileError, match=f"a.rdr:{message}"):
        load(f"T 1 2 3\n{line}")


def test_files_as_people_save_them_and_units():
    messy = "\ufeff# é\r\n\r\n \tA\t0 0  200.0 0 10 0 // one\r\nA +121 0 -79 .0 1e1 0# two"
    assert load(messy).fingerprint == load(HEAD_ON).fingerprint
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
