"""Cases that a developer would find obvious, and a choice that holds still."""

from functools import partial
from itertools import count
from pathlib import Path

import pytest

import retro3d
from retro3d import compare
from retro3d.app.video_mode import VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.comparison.plan import even_sizes
from retro3d.comparison.quality import measure_fit
from retro3d.scenes.registry import build_default
from tests.support import everything_reads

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
    "thin bars over a sixteenth of the pixels": (
        {"res": "40x25,160x90", "window": DECK},
        ["160x90"],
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


@pytest.fixture(autouse=True)
def without_real_times(monkeypatch):
    monkeypatch.setattr("retro3d.comparison.results.processor_share", lambda: 1)
    monkeypatch.setattr("retro3d.comparison.results.measure_legibility", everything_reads)
    monkeypatch.setattr("retro3d.comparison.ranking.FRAME_MS", 1e9)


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
