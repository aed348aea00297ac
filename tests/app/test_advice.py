"""Cases that a developer would find obvious, and a choice that holds still."""

from functools import partial
from itertools import count
from pathlib import Path

import pytest

import retro3d
from retro3d import compare
from retro3d.app.video_mode import VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.comparison.advice import advise, verdict
from retro3d.comparison.plan import even_sizes
from retro3d.comparison.quality import measure_fit
from retro3d.scenes.registry import build_default

# The screens are a quarter as wide as 1080p and the Deck, and so are the sizes. Each winner has a
# better fit, or far more colors or pixels, so no scene's art can change it.
TV, DECK = "480x270", "320x200"
OBVIOUS = {
    "full color over four reds": (
        {"res": "80x45,160x90", "window": TV, "palette": ["reds.hex", "none"]},
        ["160x90", "80x45"],
    ),
    "crisp over blurry": (
        {"res": "80x45,160x90", "window": TV, "scale": ["linear", "sharp"]},
        ["160x90 sharp", "80x45 sharp"],
    ),
    "exact over larger, letterboxed and uneven": (
        {"res": "120x68,240x135,160x100", "window": DECK},
        ["160x100"],
    ),
    "filling over bars": ({"res": "120x90,120x68,96x54", "window": TV}, ["96x54"]),
    "more colors over fewer": (
        {"res": "160x90", "window": TV, "palette": ["cga", "15bit", "none"]},
        ["160x90", "160x90 15bit"],
    ),
    "even on both screens over even on one": (
        {"res": "120x68,80x45", "window": [TV, "320x180"]},
        ["80x45"],
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", OBVIOUS)
@pytest.mark.parametrize("scene", ["play", "fly", "space", "view"])
def test_obvious_cases(scene, case, monkeypatch):
    monkeypatch.setattr("retro3d.comparison.results.DEFAULT_FRAMES", 1)
    Path("reds.hex").write_text("000000\n550000\nAA0000\nFF0000")
    options, leaders = OBVIOUS[case]
    rows = compare(partial(build_default, scene), frames=1, **options)
    by_rank = {row["rank"]: row["label"] for row in rows}
    assert [by_rank[n + 1] for n in range(len(leaders))] == leaders


def test_the_runs_length_changes_no_judgement():
    short, long = (
        [
            (row["rank"], row["fidelity"], row["shimmer"])
            for row in compare(retro3d.Space, "40x25,80x50", "160x100", frames)
        ]
        for frames in (1, 50)
    )
    assert short == long


@pytest.mark.parametrize(("frames", "has_slow_frames"), [(3, False), (60, False), (60, True)])
def test_a_busy_machine_breaks_no_budget_but_slow_frames_do(monkeypatch, frames, has_slow_frames):
    clock, draws = [0.0], count()

    class Costly:
        steps = 0

        def update(self, controls, dt):
            self.steps += 1

        def draw(self, frame, blend=1.0):
            is_held_up = next(draws) ** 2 % 23 < 3
            is_slow = has_slow_frames and frame.width == 32 and self.steps % 20 == 7
            clock[0] += {8: 0.001, 32: 0.002}.get(frame.width, 0.009)
            clock[0] += 0.05 * (is_held_up + is_slow)
            frame.pixels = [0x10101 * (200 * x // frame.width) for x in range(frame.width)]

    monkeypatch.setattr("retro3d.comparison.timing.perf_counter", lambda: clock[0])
    rows = compare(Costly, "8x4,32x16,64x32", "64x32", frames, budget=5)
    assert [row["rank"] for row in rows] == ([1, None, None] if has_slow_frames else [2, 1, None])
    assert rows[0]["p99_ms"] == 1


def advised(*settings, budget=None):
    rows = [
        {"label": str(n), "options": f"-{n}", "screen": "1280x800", "pixels": 9, "scale": ""}
        | dict(zip(("p99_ms", "fidelity", "flaws"), setting, strict=True))
        for n, setting in enumerate(settings)
    ]
    advise([[row] for row in rows], budget)
    return verdict(rows, budget)


def test_the_rule_and_its_reasons():
    assert advised((1, 0.99, ["blur"]), (2, 0.5, []), (9, 0.9, []), budget=2) == [
        "Best within 2 ms: 1 (-1)",
        "It is the only choice that fills the screen with crisp, even pixels, and its fidelity is"
        " 0.500.",
        "Runner-up: 0 (-0)",
        "Its fidelity is higher, 0.990, but it has blur.",
    ]
    bars, worse = ["black bars"], ["black bars", "uneven pixels"]
    assert advised((1, 0.95, worse), (1, 0.9, bars))[0] == "Best: 1 (-1)"
    assert advised((1, 0.95, worse), (1, 0.5, bars))[0] == "Best: 0 (-0)"
    assert advised((3, 0.9, []), (2, 0.9, []), budget=1)[1].startswith("The fastest is 1. It needs")


def on_two_screens(*settings, budget=None):
    """Each setting is its pixel count, and then its time and fidelity on each screen."""
    table = [
        [
            {"label": str(n), "options": f"-{n}", "screen": screen, "pixels": pixels, "scale": ""}
            | {"p99_ms": time, "fidelity": fidelity, "flaws": []}
            for screen, (time, fidelity) in zip((TV, DECK), results, strict=True)
        ]
        for n, (pixels, *results) in enumerate(settings)
    ]
    advise(table, budget)
    return table


@pytest.mark.parametrize("times", [(1, 6), (6, 1)])
def test_the_budget_is_judged_on_the_slowest_screen(times):
    uneven, steady = on_two_screens(
        (9, *((time, 0.9) for time in times)), (9, (4, 0.5), (4, 0.5)), budget=5
    )
    assert [row["rank"] for row in uneven + steady] == [None, None, 1, 1]
    assert "It needs 6.00 ms" in uneven[0]["reason"]
    assert [row["best_on_screen"] for row in uneven] == [time == 1 for time in times]


def test_the_fastest_setting_is_the_one_whose_slowest_screen_is_fastest():
    uneven, steady = on_two_screens((9, (2, 1), (9, 1)), (9, (4, 1), (5, 1)), budget=1)
    assert verdict(uneven + steady, 1)[1].startswith("The fastest is 1. It needs 5.00 ms")


def test_the_mean_over_the_screens_beats_the_best_and_the_best_worst():
    table = on_two_screens(*((9, (1, a), (1, b)) for a, b in [(1, 0.1), (0.9, 0.5), (0.6, 0.6)]))
    assert [rows[0]["rank"] for rows in table] == [3, 1, 2]


def test_of_settings_that_look_alike_the_fewest_pixels_win_whatever_their_times():
    table = on_two_screens(*((pixels, (9 / pixels, 1), (1, 1)) for pixels in (5, 2, 9)))
    assert [rows[0]["rank"] for rows in table] == [2, 1, 3]


@pytest.mark.parametrize("size", ["100x60", "60x100"])
def test_a_fit_is_that_of_the_worse_direction(size):
    """The 60 pixels are doubled exactly, and the 100 are stretched over 120."""
    fit = measure_fit(VideoOutput(VideoMode(size, "1:1", scale="linear"), (120, 120)))
    assert fit.evenness == 0.5
    one_exact = VideoMode(size.replace("60", "120"), "1:1", scale="linear")
    assert measure_fit(VideoOutput(one_exact, (120, 120))).crispness < 0.7


def test_sizes_that_no_screen_divides_are_proposed_by_what_the_worst_screen_loses():
    """Sides of 10, 20 and 25 cover 100 pixels of each screen, and 11 and 33 cover 99.

    A side of 17 covers 102 of the larger screen, but only 85 of the smaller.
    """
    sizes = ["10x10", "20x20", "25x25", "33x33"]
    assert even_sizes([(101, 101), (103, 103)], 20) == (sizes, True)
