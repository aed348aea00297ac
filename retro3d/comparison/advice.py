"""Ranking measured video modes, and wording the results. docs/comparing.md states the rule."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from retro3d.app.video_mode import parse_size, size_name
from retro3d.comparison.plan import ComparisonPlan, display_name
from retro3d.geometry.placement import Size

Row = dict[str, Any]  # the measurements of one mode on one display, as in the JSON
Setting = Sequence[Row]  # one mode's row for each display
_COST_OF_A_FLAW = 0.1  # in fidelity


class Recommendation(NamedTuple):
    title: str
    options: str  # empty if no mode fits the budget
    reason: str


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


def recommendations(rows: Sequence[Row], budget_ms: float | None) -> list[Recommendation]:
    """Return the best mode and the runner-up, or say that none fits the budget."""
    by_rank = {row["rank"]: row for row in rows}
    if 1 not in by_rank:
        settings = [[row for row in rows if row["options"] == each["options"]] for each in rows]
        fastest = min(settings, key=slowest)[0]
        reason = f"The fastest is {fastest['label']}. {fastest['reason']}"
        return [Recommendation(f"No setting fits a budget of {budget_ms:g} ms.", "", reason)]
    titles = {1: "Best" if budget_ms is None else f"Best within {budget_ms:g} ms", 2: "Runner-up"}
    return [
        Recommendation(f"{title}: {row['label']}", row["options"], row["reason"])
        for rank, title in titles.items()
        if (row := by_rank.get(rank))
    ]


def verdict(rows: Sequence[Row], budget_ms: float | None) -> list[str]:
    """Return the recommendations as text, with two lines for each."""
    lines = []
    for title, options, reason in recommendations(rows, budget_ms):
        lines += [f"{title} ({options})" if options else title, reason]
    return lines


def _ranked(settings: Sequence[Setting], budget_ms: float | None) -> list[Setting]:
    """Sort the modes that fit the budget. Time never orders two, so its noise can't swap them."""
    fitting = [s for s in settings if budget_ms is None or slowest(s) <= budget_ms]
    return sorted(fitting, key=_order)


def _order(setting: Setting) -> tuple[bool, float, int, bool]:
    """Return a sort key. Below 2x `sharp` equals `linear`, but wins as it suits larger screens."""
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


def _flaws(setting: Setting) -> str:
    """List a mode's flaws, as in "black bars (on deck) and uneven pixels"."""
    displays: dict[str, list[str]] = {}
    for row in setting:
        for flaw in row["flaws"]:
            displays.setdefault(flaw, []).append(display_name(parse_size(row["screen"])))
    flaws = [
        flaw if len(names) == len(setting) else f"{flaw} (on {', '.join(names)})"
        for flaw, names in displays.items()
    ]
    return " and ".join(filter(None, [", ".join(flaws[:-1]), *flaws[-1:]]))


def _why_best(ranked: Sequence[Setting]) -> str:
    best = ranked[0]
    fidelity = f"{mean_fidelity(best):.3f}"
    fills = f"fills {'every' if len(best) > 1 else 'the'} screen with crisp, even pixels"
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
    fidelity = f"{mean_fidelity(setting):.3f}"
    lead = mean_fidelity(best) - mean_fidelity(setting)
    flaws = _flaws(setting)
    if lead > 0:
        lower = f"Its fidelity is {'a little ' * (lead < 0.002)}lower, {fidelity}"
        return f"{lower}, and it has {flaws}." if flaws else f"{lower}."
    if _flaw_count(setting) > _flaw_count(best):
        relation = "higher" if lead else "the same"
        return f"Its fidelity is {relation}, {fidelity}, but it has {flaws}."
    return "It looks as good, and draws no fewer pixels."


class Column(NamedTuple):
    title: str
    key: str
    template: str
    meaning: str
    unit: float = 1

    def text(self, row: Row) -> str:
        return self.template.format(row[self.key] / self.unit)


COLUMNS = (
    Column("fidelity", "fidelity", "{:.3f}", "How close it looks to the reference; 1 is the same"),
    Column("shimmer", "shimmer", "{:.1f}", "How much edges and texels crawl; lower is steadier"),
    Column("scale", "upscale", "{:.3g}x", "Screen rows for each row of the picture"),
    Column("covers", "coverage", "{:.0%}", "The fraction of the screen that is covered"),
    Column("even", "evenness", "{:.2f}", "The narrowest pixel over the widest"),
    Column("crisp", "crispness", "{:.2f}", "1 with no blending, and about 0.5 with linear scaling"),
    Column("median ms", "median_ms", "{:.2f}", "The typical time to draw a frame"),
    Column("p99 ms", "p99_ms", "{:.2f}", "The time that 99% of frames stay within"),
    Column("MB", "memory_bytes", "{:.1f}", "Memory for its frames", 2**20),
)


def summary(row: Row) -> str:
    """Return a cell of the table of modes against displays."""
    flaws = ", ".join(row["flaws"])
    return f"{row['fidelity']:.3f} at {row['upscale']:.3g}x" + (flaws and f", {flaws}")


def display_title(size: Size) -> str:
    name = display_name(size)
    return name if name == size_name(size) else f"{name} ({size_name(size)})"


def conditions(plan: ComparisonPlan) -> str:
    screens = ", ".join(map(display_title, plan.displays))
    return f"On {screens}, seen from {plan.distance:g} times the screen's height."
