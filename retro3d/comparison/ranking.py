"""Ranking measured settings. docs/developers/comparing.md states the rule."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from retro3d.scenes.base import STEP

Row = dict[str, Any]  # the measurements of one mode on one display, as in the JSON
Setting = Sequence[Row]  # one mode's row for each display

FRAME_MS = 1000 * STEP
BUSY_SHARE = 0.75  # With less of a processor than this, times say little.
SLOW = "under 60 fps"
# These set the flaws against size: twice the rows gain about 0.04 of fidelity in most scenes.
_UNEVEN_WEIGHT, _BLUR_WEIGHT, _LOSS_WEIGHT = 0.18, 0.14, 0.05


def weigh(row: Row, processor_share: float = 1.0) -> None:
    """Add `flaws`, `costs` and `score` to a row that was timed with this share of a processor."""
    frame_ms = row["p99_ms"] or 0
    if frame_ms and processor_share < BUSY_SHARE:
        # Other programs decided the slow frames, so count only what this one surely needs.
        frame_ms = row["median_ms"] * processor_share
    coverage, evenness, crispness = row["coverage"], row["evenness"], row["crispness"]
    costs = {
        # Thin bars are hardly noticed, and wide ones leave a small picture.
        "black bars": (1 - coverage) ** 2,
        # Blending the edges of uneven pixels hides up to half of their unevenness.
        "uneven pixels": _UNEVEN_WEIGHT * (1 - evenness) * max(crispness, 0.5),
        # Only blending beyond what that needs counts as blur, so that no flaw is paid for twice.
        "blur": _BLUR_WEIGHT * max(evenness - crispness, 0),
        # This is the share of frames that would be dropped.
        SLOW: 1 - FRAME_MS / max(frame_ms, FRAME_MS),
        # Fidelity leaves out the HUD, and hardly notices a small thing that vanishes.
        "not reading": _LOSS_WEIGHT * len(row["unreadable"]),
    }
    is_noticeable = {
        "black bars": coverage < 0.95,
        "a small picture": coverage < 0.6,
        "uneven pixels": evenness < 0.9,
        "blur": crispness < 0.7,
        SLOW: costs[SLOW] > 0,
    }
    row["flaws"] = [flaw for flaw, is_found in is_noticeable.items() if is_found]
    row["costs"] = {flaw: round(cost, 4) for flaw, cost in costs.items() if cost}
    row["score"] = round(row["fidelity"] - sum(row["costs"].values()), 4)


def rank(settings: Sequence[Setting], budget_ms: float | None, has_verdict: bool = True) -> None:
    """Mark each row with its place overall, in its style and on its screen.

    Without `has_verdict`, the measures are not to be trusted, and no setting gets a place.
    """
    entrants = settings if has_verdict else []
    ranked, smallest = _ranked(entrants, budget_ms), _smallest(entrants)
    for setting in settings:
        alike = [other for other in entrants if other[0]["style"] == setting[0]["style"]]
        place = _place(setting, ranked)
        for screen, row in enumerate(setting):
            on_screen = _ranked([[other[screen]] for other in entrants], budget_ms)
            row |= {
                "rank": place,
                "best": place == 1,
                "best_on_screen": _place([row], on_screen) == 1,
                "style_rank": _place(setting, _ranked(alike, budget_ms)),
                "smallest": setting is smallest and screen == 0,  # Only one row has it.
                "smallest_in_style": setting is _smallest(alike),
            }


def _place(setting: Setting, ranked: Sequence[Setting]) -> int | None:
    return next((n for n, other in enumerate(ranked, 1) if other[0] is setting[0]), None)


def _ranked(settings: Sequence[Setting], budget_ms: float | None) -> list[Setting]:
    fitting = [s for s in settings if budget_ms is None or slowest(s) <= budget_ms]
    return sorted(fitting, key=_order)


def _order(setting: Setting) -> tuple[float, int, bool]:
    """Return a sort key. Below 2x `sharp` equals `linear`, but wins as it suits larger screens."""
    first = setting[0]
    return -mean(setting, "score"), first["pixels"], first["scale"] == "linear"


def _smallest(settings: Sequence[Setting]) -> Setting | None:
    """Return the setting of fewest pixels that reads. If none reads, return the nearest to it."""
    if readable := [setting for setting in settings if reads(setting)]:
        return min(readable, key=lambda setting: (mean(setting, "pixels"), _order(setting)))
    return min(settings, key=lambda s: (len(unreadable(s)), -mean(s, "fidelity")), default=None)


def unreadable(setting: Setting) -> list[str]:
    """Return what can't be made out on one screen or another."""
    return list(dict.fromkeys(loss for row in setting for loss in row["unreadable"]))


def reads(setting: Setting) -> bool:
    return not unreadable(setting)


def slowest(setting: Setting, key: str = "p99_ms") -> float:
    return float(max(row[key] for row in setting))


def mean(setting: Setting, key: str) -> float:
    return fmean(row[key] for row in setting)
