"""The command, the function and the measures."""

import json
import math
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retro3d
from retro3d import Controls, Framebuffer, Space, compare
from retro3d.app.video_mode import VideoMode, command_line
from retro3d.app.video_output import VideoOutput, palette_named
from retro3d.comparison import sheet
from retro3d.comparison.flip import flip_error, perceive
from retro3d.comparison.plan import DISPLAYS, default_sizes, even_sizes
from retro3d.comparison.quality import measure_fit
from retro3d.comparison.ranking import weigh
from retro3d.comparison.timing import Timing
from retro3d.scenes.registry import SCENES
from tests.support import ROOT, everything_reads

QUICK = ("--window", "320x180", "--frames", 2)
FIRST_KEYS = "res label palette scale pixels upscale whole median_ms p99_ms fps memory_bytes"
WAVES = """
import numpy as np, retro3d

class Waves(retro3d.Scene):
    def __init__(self, speed=0.1, is_hard=False):
        self.phase, self.speed, self.is_hard = 0, speed, is_hard

    def update(self, controls, dt):
        self.phase += self.speed

    def draw(self, frame, blend=1.0):
        y, x = (np.indices(frame.pixels.shape) + 0.5) / frame.height
        wave = np.sin(9 * x + 2 * y + self.phase)
        frame.pixels = (128 + 100 * (np.sign(wave) if self.is_hard else wave)).astype(int) * 0x10101
"""
exec(WAVES, names := {})
Waves = names["Waves"]


@pytest.fixture(autouse=True)
def short_script(monkeypatch):
    monkeypatch.setattr("retro3d.comparison.results.DEFAULT_FRAMES", 3)
    monkeypatch.setattr("retro3d.comparison.results.processor_share", lambda: 1)
    monkeypatch.setattr("retro3d.comparison.results.measure_legibility", everything_reads)
    monkeypatch.setattr("retro3d.comparison.ranking.FRAME_MS", 1e9)  # Real times must not count.


def column(rows, key):
    return [row[key] for row in rows]


@pytest.mark.parametrize("name", SCENES)
def test_json_has_a_row_for_each_setting_in_order(cli, name):
    rows = json.loads(cli("compare", name, "--res", "160x90,32x18,native", "--json", *QUICK).out)
    assert [(row["res"], row["upscale"], row["whole"]) for row in rows] == [
        ("160x90", 2, True),
        ("32x18", 10, True),
        ("320x180", 1, True),
    ]
    assert rows[0]["psnr_db"] > rows[1]["psnr_db"] > 5
    assert rows[2]["psnr_db"] is None
    assert 1 >= rows[2]["fidelity"] > rows[0]["fidelity"] > rows[1]["fidelity"] > 0
    assert all(0 < row["median_ms"] <= row["p99_ms"] for row in rows)
    assert {*FIRST_KEYS.split(), "psnr_db", "shimmer", "options", "command", "best"} <= rows[
        0
    ].keys()


def test_the_function_gives_the_commands_rows_and_leaves_a_scene_alone(cli):
    Path("waves.py").write_text(WAVES)
    lists = "--res", "64x36,80x45", "--palette", "gray", "--dither", "off,on"
    theirs = json.loads(cli("compare", "run", "waves.py", *lists, "--json", *QUICK).out)
    assert theirs[1]["command"] == "retro3d run waves.py --res 64x36 --palette gray --dither"
    waves, varying = Waves(), ("median_ms", "p99_ms", "fps", "style_cost_ms", "command")
    for scene, name in (Waves, "Waves()"), (waves, "scene"), (lambda: Waves(), "make_scene()"):
        ours = compare(scene, [(64, 36), "80x45"], (320, 180), 2, palette="gray", dither=[0, 1])
        assert [row | dict.fromkeys(varying) for row in ours] == [
            row | dict.fromkeys(varying) for row in theirs
        ]
        assert ours[0]["command"] == f"retro3d.run({name}, res='64x36', palette='gray')"
    assert waves.phase == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dither": "off"}, "dither must be"),
        ({"dither": [False, True]}, "add a palette"),
        ({"window": "8k"}, "one of 720p"),
        ({"frames": 0}, "frames must be"),
        ({"save": "a.pdf"}, "must end in one of .html"),
        ({"res": [(n, n) for n in range(1, 50)]}, "limit of 48"),
        ({"rows": 4000, "window": "deck"}, "no size of about 4000 rows fits on deck"),
    ],
)
def test_a_bad_request_is_told_why(options, cause):
    with pytest.raises(ValueError, match=cause):
        compare(Waves, **options)


def test_a_busy_machine_is_named(cli, monkeypatch):
    words = "compare", "space", "--res", "32x18", "--json", *QUICK
    assert "busy" not in cli(*words).err
    monkeypatch.setattr("retro3d.comparison.results.processor_share", lambda: 0.4)
    assert "too busy to judge" in cli(*words).err


def test_only_whole_multiples_both_ways_are_whole():
    rows = compare(Waves, "128x72,80x45,80x60,100x60", "320x180", 1, aspect="16:9")
    assert column(rows, "upscale") == [2.5, 4, 3, 3]
    assert column(rows, "whole") == [False, True, True, False]


@pytest.mark.parametrize(
    ("res", "scale", "fit", "flaws"),
    [
        ("640x400", "sharp", (1, 1, 1), []),
        ("320x200", "scale2x", (1, 1, 1), []),
        ("640x400", "linear", (1, 1, 0.5), ["blur"]),
        ("480x270", "sharp", (0.9, 2 / 3, 0.75), ["black bars", "uneven pixels"]),
        ("480x270", "nearest", (0.9, 2 / 3, 1), ["black bars", "uneven pixels"]),
        ("480x270", "integer", (0.506, 1, 1), ["black bars", "a small picture"]),
        ("2560x1600", "nearest", (1, 0, 1), ["uneven pixels"]),
    ],
)
def test_how_pixels_land_on_the_deck(res, scale, fit, flaws):
    found = measure_fit(VideoOutput(VideoMode(res, scale=scale), DISPLAYS["deck"]))
    weigh(row := found._asdict() | {"fidelity": 1, "p99_ms": None, "unreadable": []})
    assert (found, row["flaws"]) == (pytest.approx(fit, abs=0.005), flaws)


def test_a_timing_is_the_median_and_the_99th_percentile():
    assert Timing.of(np.random.default_rng(0).permutation(101) / 1000) == (50, 99)


@pytest.mark.parametrize("palette", ["none", "gray"])
def test_psnr_follows_its_definition(palette):
    def error():
        small, large = Framebuffer(80, 45), Framebuffer(320, 180)
        for frame in small, large:
            space.draw(frame)
            if palette != "none":
                palette_named(palette, False).apply(frame)
        return small.to_rgb().repeat(4, 0).repeat(4, 1).astype(int) - large.to_rgb()

    space, errors = Space(), []
    for step in range(16):
        space.update(space.demo_controls(step), 1 / 60)
        if step % 2:
            errors.append(error() ** 2)
    row, _ = compare(Space, "80x45", "320x180", 16, palette=[palette, "15bit"])
    assert row["psnr_db"] == pytest.approx(10 * math.log10(255**2 / np.mean(errors)), abs=0.01)


def test_fidelity_is_one_less_flip_against_a_smooth_reference():
    still = Waves(speed=0, is_hard=True)
    (row,) = compare(still, "80x45", "320x180", 1, palette="15bit", crt=True, distance=9)
    reference = retro3d.render(still, res="320x180", supersample=2)
    shown = retro3d.render(still, res="80x45", window=(320, 180), palette="15bit", crt=True)
    seen = (perceive(frame, 180 * math.radians(9), range(180)) for frame in (reference, shown))
    assert row["fidelity"] == pytest.approx(1 - flip_error(*seen).mean(), abs=0.01)


def test_dither_blends_as_its_pixels_get_smaller():
    lists = {"palette": "cga", "dither": [False, True], "distance": 10}
    rows = compare(Waves, "80x45,320x180", "320x180", 1, **lists)
    coarse, coarse_dither, fine, fine_dither = column(rows, "fidelity")
    assert fine == pytest.approx(coarse, abs=0.03)
    assert fine_dither > max(fine, coarse_dither) + 0.03


def test_shimmer_is_crawling_and_not_coarseness():
    def shimmer(scene):
        return column(compare(scene, "32x18", "320x180", 1, supersample=[1, 4]), "shimmer")

    (aliased, smoothed), (soft, _) = shimmer(Waves(is_hard=True)), shimmer(Waves())
    assert aliased > 3 * smoothed > 3 * soft
    assert soft < 1
    assert shimmer(Waves(speed=0, is_hard=True)) == [0, 0]


def test_a_rows_command_repeats_the_scenes_files_and_options(cli):
    def command(*words):
        return json.loads(cli("compare", *words, "--res", "64x36", "--json", *QUICK).out)[0][
            "command"
        ]

    cells = "--cell", "p=enemy hound", "--cell=b=wall"
    assert command(
        "--seed", 3, "play", "keep", *cells, "--plain", "garden", "--record", "r.json"
    ) == (
        command_line(
            ["retro3d", "play", "keep", "garden", "--plain", *cells[:2], "--cell", "b=wall"]
        )
        + " --seed 3 --res 64x36"
    )
    assert command("play", "--replay", "r.json") == "retro3d play --replay r.json --res 64x36"


def test_lists_combine_and_each_row_has_its_command(cli):
    lists = "--res", "dos,64x36", "--palette", "gray,none", "--scale", "linear,integer"
    text = cli("compare", *lists, "space", *QUICK, "--budget", 1e5).out
    commands = [line for line in text.splitlines() if "retro3d space" in line]
    assert len(commands) == 8
    assert commands[1] == "2  retro3d space --res dos --palette gray --scale integer"
    assert "Best within 100000 ms: 64x36 integer (--res 64x36 --palette none --scale int" in text
    assert "\nBest in gray: " in text
    assert "No setting fits" in cli("compare", "space", *QUICK, "--budget", 0).out


@pytest.mark.parametrize(
    ("words", "states"),
    [
        ("--crt waves.py", [True]),
        ("waves.py --no-crt", [False]),
        ("--crt on,off waves.py", [True, False]),
        ("--crt=both waves.py", [False, True]),
        ("--no-crt --crt waves.py", [False, True]),
    ],
)
def test_a_switch_is_a_flag_or_a_list(cli, words, states):
    Path("waves.py").write_text(WAVES)
    out = cli("compare", "run", *words.split(), "--res", "32x18", "--json", *QUICK).out
    assert column(json.loads(out), "crt") == states


def test_several_screens_give_a_matrix_of_sizes_that_suit_them_all(cli):
    words = "compare", "space", "--window", "192x108,128x80", "--rows", 24, "--frames", 1
    rows = json.loads(cli(*words, "--json").out)
    assert [(row["res"], row["screen"], row["flaws"], row["best"]) for row in rows] == [
        ("32x18", "192x108", [], False),
        ("32x18", "128x80", ["black bars"], False),
        ("64x36", "192x108", [], True),
        ("64x36", "128x80", ["black bars"], True),
        ("64x40", "192x108", ["black bars", "uneven pixels"], False),
        ("64x40", "128x80", [], False),
    ]
    assert [row["res"] for row in rows if row["best_on_screen"]] == ["64x36", "64x40"]
    line = next(line for line in cli(*words).out.splitlines() if line.startswith("2  64x36"))
    cells = f"{rows[2]['fidelity']:.3f} at 3x {rows[3]['fidelity']:.3f} at 2x, black bars"
    assert cells in " ".join(line.split())


def test_proposed_sizes():
    screens = [DISPLAYS[name] for name in ("1080p", "1440p", "4k", "deck")]
    assert even_sizes(screens, 240) == (["320x180", "640x360"], False)
    assert even_sizes(screens[:1], 240, 4 / 3)[0] == ["240x180", "288x216", "360x270", "480x360"]
    assert even_sizes([(1920, 1080), (1600, 1000), (1366, 769)], 240)[1]
    assert default_sizes((1920, 1080)) == ["160x90", "320x180", "640x360", "960x540"]
    assert default_sizes((3840, 2160)) == default_sizes((1920, 1080))
    assert len(set(default_sizes((1001, 777)))) == 4


def test_the_sheet_states_the_command_the_screen_and_each_setting(cli, monkeypatch):
    texts = []
    monkeypatch.setattr(sheet, "draw_text", lambda _, x, y, text, *style: texts.append(text))
    words = "compare space --res 64x36,dos --crt --window 320x180 --frames 2 --save a.png"
    assert cli(*words.split()).code == 0
    assert {
        command_line(["retro3d", *words.split()]),
        "--res 64x36 --crt",
        "--res dos --crt",
    } <= set(texts)
    assert texts[1].startswith("On 320x180, seen from 4 times")
    assert Image.open("a.png").width > 2 * sheet.PANE_WIDTH


def test_the_sheets_chart_keeps_the_numbers_of_equal_settings_apart(monkeypatch):
    places = []
    monkeypatch.setattr("retro3d.ui.layout.draw_text", lambda _, x, y, *__: places.append((x, y)))
    compare(Waves, ["32x18"] * 12, "64x36", frames=1, save="a.png")
    for (x, y), (other_x, other_y) in combinations(places[-12:], 2):
        assert abs(x - other_x) >= 24 or abs(y - other_y) >= 18


def test_the_moving_grid_and_a_replay(cli):
    replay = ROOT / "tests" / "recordings" / "version1" / "space.json"
    assert cli("compare", "space", "--replay", replay, *QUICK[:3], 6, "--save", "a.gif").code == 0
    assert (Image.open("a.gif").size, Image.open("a.gif").n_frames) == ((320, 180), 3)


def test_controls_are_clamped():
    assert Controls(forward=9, turn=-math.inf) == Controls(forward=1, turn=-1)


def test_an_unknown_keyword_is_told_the_known_ones():
    with pytest.raises(TypeError, match="no option 'pallete'; it takes palette, scale"):
        compare(Waves, pallete="gray")
