"""Choosing among measured settings, and saying why. docs/comparing.md states the rule."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from retro3d.app.video_mode import parse_size
from retro3d.comparison.displays import display_name

Row = dict[str, Any]
Setting = Sequence[Row]  # its row on each screen
_COST_OF_A_FLAW = 0.1  # in fidelity


def advise(settings: Sequence[Setting], budget_ms: float | None) -> None:
    """Add `rank`, `best`, `best_on_screen` and `reason` to every row."""
    ranked = _ranked(settings, budget_ms)
    for setting in settings:
        rank = next((n for n, other in enumerate(ranked, 1) if other is setting), None)
        if rank is None:
            reason = f"It needs {slowest(setting):.2f} ms, over the budget of {budget_ms:g} ms."
        else:
            reason = _why_best(ranked) if rank == 1 else _why_behind(setting, ranked[0])
        for row in setting:
            row |= {"rank": rank, "best": rank == 1, "reason": reason}
    for rows in zip(*settings, strict=True):
        best = _ranked([[row] for row in rows], budget_ms)[:1]
        for row in rows:
            row["best_on_screen"] = any(row is winner for (winner,) in best)


def verdict(rows: Sequence[Row], budget_ms: float | None) -> list[str]:
    """A line for the recommendation and one for its reason, and then the runner-up's."""
    by_rank = {row["rank"]: row for row in rows}
    if 1 not in by_rank:
        settings: dict[str, list[Row]] = {}
        for each in rows:
            settings.setdefault(each["options"], []).append(each)
        fastest = min(settings.values(), key=slowest)[0]
        return [
            f"No setting fits a budget of {budget_ms:g} ms.",
            f"The fastest is {fastest['label']}. {fastest['reason']}",
        ]
    titles = {1: "Best" if budget_ms is None else f"Best within {budget_ms:g} ms", 2: "Runner-up"}
    lines = []
    for rank, title in titles.items():
        if row := by_rank.get(rank):
            lines += [f"{title}: {row['label']} ({row['options']})", row["reason"]]
    return lines


def _ranked(settings: Sequence[Setting], budget_ms: float | None) -> list[Setting]:
    """Time only admits a setting and never orders two, so its noise can't swap them."""
    fitting = [s for s in settings if budget_ms is None or slowest(s) <= budget_ms]
    return sorted(fitting, key=_order)


def _order(setting: Setting) -> tuple[bool, float, int, bool]:
    """Under twice the size `sharp` is `linear`, but is the one that will suit a larger screen."""
    first = setting[0]
    return _flaw_count(setting) > 0, -_score(setting), first["pixels"], first["scale"] == "linear"


def slowest(setting: Setting) -> float:
    return float(max(row["p99_ms"] for row in setting))


def mean_fidelity(setting: Setting) -> float:
    return fmean(row["fidelity"] for row in setting)


def _flaw_count(setting: Setting) -> float:
    return fmean(len(row["flaws"]) for row in setting)


def _score(setting: Setting) -> float:
    return mean_fidelity(setting) - _COST_OF_A_FLAW * _flaw_count(setting)


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _flaws(setting: Setting) -> str:
    """Such as "black bars on deck and uneven pixels on 1440p and deck"."""
    places: dict[str, list[str]] = {}
    for row in setting:
        for flaw in row["flaws"]:
            places.setdefault(flaw, []).append(display_name(parse_size(row["screen"])))
    return _listed(
        [
            flaw if len(screens) == len(setting) else f"{flaw} (on {', '.join(screens)})"
            for flaw, screens in places.items()
        ]
    )


def _why_best(ranked: Sequence[Setting]) -> str:
    best = ranked[0]
    screen, fidelity = (
        "every screen" if len(best) > 1 else "the screen",
        f"{mean_fidelity(best):.3f}",
    )
    fills = f"fills {screen} with crisp, even pixels"
    if len(ranked) == 1:
        state = f"has {_flaws(best)}" if _flaw_count(best) else fills
        return f"It is the only choice, and {state}, at a fidelity of {fidelity}."
    if _flaw_count(best):
        return (
            f"No choice {fills}, and this one best weighs its fidelity, {fidelity},"
            f" against its flaws: {_flaws(best)}."
        )
    if _flaw_count(ranked[1]):
        return f"It is the only choice that {fills}, and its fidelity is {fidelity}."
    return f"It {fills}, and has the highest fidelity of the choices that do, {fidelity}."


def _why_behind(setting: Setting, best: Setting) -> str:
    own, lead = f"{mean_fidelity(setting):.3f}", mean_fidelity(best) - mean_fidelity(setting)
    flaws = _flaws(setting)
    if lead > 0:
        lower = f"Its fidelity is {'a little ' * (lead < 0.002)}lower, {own}"
        return f"{lower}, and it has {flaws}." if flaws else f"{lower}."
    if _flaw_count(setting) > _flaw_count(best):
        return f"Its fidelity is {'higher' if lead else 'the same'}, {own}, but it has {flaws}."
    return "It looks as good, and draws no fewer pixels."
