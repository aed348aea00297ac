"""The contests between settings, and their wording, on made-up measures."""

from itertools import accumulate, cycle

import pytest

from retro3d.comparison import busy
from retro3d.comparison.advice import explain, findings, verdict
from retro3d.comparison.ranking import SLOW, rank, weigh

SCREENS = "1920x1080", "1280x800"
SOUND = {"coverage": 1, "evenness": 1, "crispness": 1, "fidelity": 0.9, "unreadable": ()}
SOUND |= {"p99_ms": 1, "median_ms": 1, "pixels": 9, "res": "640x360", "scale": "sharp"}
SOUND |= {"style": "full color", "style_cost": 0, "style_cost_ms": None}


def contest(*entrants, budget=None, objection=""):
    """Each entrant says how it differs from a sound setting. A list has a value for each screen."""
    has_lists = any(isinstance(value, list) for each in entrants for value in each.values())
    settings = [
        [
            SOUND
            | {"label": "ABCDEF"[n], "options": f"-{n}", "screen": screen}
            | {key: v[at] if isinstance(v, list) else v for key, v in entrant.items()}
            for at, screen in enumerate(SCREENS[: 1 + has_lists])
        ]
        for n, entrant in enumerate(entrants)
    ]
    for setting in settings:
        for row in setting:
            weigh(row)
    rank(settings, budget, not objection)
    explain(settings, budget, objection)
    return settings, findings(settings, budget, objection)


def ranks(*entrants, key="rank", **options):
    return [setting[0][key] for setting in contest(*entrants, **options)[0]]


def said(kind, *entrants, **options):
    return verdict(each for each in contest(*entrants, **options)[1] if each.kind == kind)


@pytest.mark.parametrize(
    ("key", "slight", "grave"),
    [("coverage", 0.9, 0.5), ("evenness", 0.85, 0.4), ("crispness", 0.9, 0.5), ("p99_ms", 17, 20)],
)
def test_a_flaw_costs_by_its_size(key, slight, grave):
    assert ranks({key: grave}, {"fidelity": 0.84}, {key: slight}, {}) == [4, 3, 2, 1]


def test_an_uneven_scale_is_best_hidden_by_sharp_and_is_not_paid_for_twice():
    nearest, sharp, linear = ({"evenness": 0.667, "crispness": n} for n in (1, 0.75, 0.5))
    assert ranks(nearest, sharp, linear)[1] == 1
    assert [*ranks({"evenness": 0.5, "crispness": 0.5}, key="costs")[0]] == ["uneven pixels"]


def test_the_reason_shows_the_sum():
    entrants = {"fidelity": 0.79}, {"fidelity": 0.91, "coverage": 0.9}
    assert said("best", *entrants) + said("runner-up", *entrants) == [
        "Best: B (-1)",
        "It scores 0.900: a fidelity of 0.910, less 0.010 for black bars.",
        "Runner-up: A (-0)",
        "It scores 0.790, and fills the screen with crisp, even pixels."
        " That is 0.110 behind the best.",
    ]


@pytest.mark.parametrize("budget", [None, 100])
def test_missing_60_frames_a_second_is_a_flaw_whatever_the_budget(budget):
    entrants = {"p99_ms": 25, "fidelity": 0.99}, {"p99_ms": 16.6, "fidelity": 0.8}
    assert ranks(*entrants, budget=budget) == [2, 1]
    assert ranks(*entrants, budget=budget, key="flaws") == [["under 60 fps"], []]


def test_a_busy_machine_makes_a_setting_slow_only_if_it_surely_is():
    def flaws(median_ms, share):
        weigh(row := SOUND | {"median_ms": median_ms, "p99_ms": 90}, share)
        return row["flaws"]

    assert [flaws(30, 0.5), flaws(40, 0.5), flaws(1, 0.9)] == [[], [SLOW], [SLOW]]


@pytest.mark.parametrize(("gaps", "share"), [([1e-4], 1), ([1e-4] * 30 + [3e-3], 0.5)])
def test_gaps_in_the_clock_are_other_programs_turns(monkeypatch, gaps, share):
    monkeypatch.setattr(busy, "perf_counter", accumulate(cycle(gaps)).__next__)
    assert busy.processor_share() == pytest.approx(share, abs=0.06)


@pytest.mark.parametrize("times", [[1, 6], [6, 1]])
def test_the_budget_is_judged_on_the_slowest_screen(times):
    (uneven, steady), _ = contest({"p99_ms": times}, {"p99_ms": 4, "fidelity": 0.5}, budget=5)
    assert [row["rank"] for row in uneven + steady] == [None, None, 1, 1]
    assert "It needs 6.00 ms" in uneven[0]["reason"]
    assert [row["best_on_screen"] for row in uneven] == [time == 1 for time in times]


def test_the_fastest_has_the_lowest_median_on_its_slowest_screen():
    uneven = {"median_ms": [2, 9], "p99_ms": [2, 9]}
    delayed_once, steady = {"median_ms": 3, "p99_ms": 8}, {"median_ms": 5, "p99_ms": 5}
    _, reason = said("none", uneven, delayed_once, steady, budget=1)
    assert reason.startswith("The fastest is B. It needs 8.00 ms")


def test_the_mean_over_the_screens_beats_the_best_and_the_best_worst():
    assert ranks(*({"fidelity": pair} for pair in ([1, 0.1], [0.9, 0.5], [0.6, 0.6]))) == [3, 1, 2]


def test_of_settings_that_look_alike_the_fewest_pixels_win_whatever_their_times():
    assert ranks(*({"pixels": n, "p99_ms": 9 / n} for n in (5, 2, 9))) == [2, 1, 3]


def test_each_screen_has_its_own_best():
    wide, tall = {"coverage": [1, 0.9]}, {"coverage": [0.8, 1], "res": "640x400"}
    assert said("screen", tall, wide)[::2] == ["Best on 1080p: B (-1)", "Best on deck: A (-0)"]
    assert said("screen", wide)[3].endswith("640x400 would fill this screen evenly.")


def test_the_smallest_has_the_fewest_pixels_that_read_on_every_screen():
    entrants = [
        {"pixels": 1, "unreadable": ("fog",)},
        {"pixels": 2, "unreadable": [(), ("text is cut off",)]},
        {"pixels": 4, "fidelity": 0.7},
        {"pixels": 4, "fidelity": 0.8},
        {"pixels": 16, "fidelity": 0.95},
    ]
    assert ranks(*entrants, key="smallest") == [False, False, False, True, False]
    title, reason = said("smallest", *entrants)
    assert title == "Smallest that reads: D (-3)"
    assert reason.endswith("25% of the best's pixels, and scores 0.800. At B, text is cut off.")


def test_only_one_row_is_the_smallest_on_several_screens():
    settings, _ = contest({"pixels": [4, 4]}, {"pixels": [2, 2]})
    assert [row["smallest"] for rows in settings for row in rows] == [False, False, True, False]


def test_a_setting_that_does_not_read_loses_to_a_close_rival_but_not_to_a_poor_one():
    entrants = {"unreadable": ("x",)}, {"fidelity": 0.86}, {"fidelity": 0.8}
    assert ranks(*entrants) == [2, 1, 3]
    assert ranks({"unreadable": ("x", "y")}, {"unreadable": ("x",)}) == [2, 1]
    assert "less 0.050 for not reading" in said("runner-up", *entrants)[1]


def test_if_nothing_reads_the_nearest_is_named_as_such():
    entrants = {"unreadable": ("x", "y")}, {"unreadable": ("x",), "fidelity": 0.5}
    assert said("smallest", *entrants) == [
        "No setting reads in full. The nearest: B (-1)",
        "Even here, x.",
    ]
    assert said("best", *entrants)[1].endswith("It does not read: x and y.")


def test_each_style_has_its_own_ranks_and_its_cost():
    vga = {"style": "vga", "style_cost": 0.2, "style_cost_ms": 0.5}
    entrants = vga | {"fidelity": 0.6, "pixels": 4}, vga | {"fidelity": 0.7}, {}
    assert ranks(*entrants, key="style_rank") == [2, 1, 1]
    assert said("style", *entrants) == [
        "Best in vga: B (-1)",
        "It scores 0.700. Against full color, the style costs 0.200 of fidelity and 0.50 ms a"
        " frame. The smallest that reads is A.",
    ]
    assert not said("style", {}, {})


def test_an_objection_leaves_nothing_recommended():
    ((row,),), found = contest({}, objection="It waits.")
    assert verdict(found) == ["No setting is recommended.", "It waits."]
    assert not any(row[key] for key in ("rank", "best", "best_on_screen", "smallest", "style_rank"))
