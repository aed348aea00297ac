"""Wording a comparison's results, for the terminal, the contact sheet and the report."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from retro3d.app.video_mode import parse_size, size_name
from retro3d.comparison.plan import PLAIN_STYLE, ComparisonPlan, display_name, filling_size
from retro3d.comparison.ranking import BUSY_SHARE, Row, Setting, mean, reads, slowest, unreadable
from retro3d.geometry.placement import Size

RULE = [
    "The best setting has the highest score: its fidelity, less a cost for each flaw that grows"
    " with the flaw's size. The flaws are black bars, uneven pixels, blur, running under 60"
    " frames a second, and not reading.",
    "A setting reads if its text can be made out, and if things and regions that differ in the"
    " reference still differ. The reference is the same view in full color, at the screen's size.",
    "Palettes, dither and CRT are a matter of style, so settings are also ranked within each"
    " style. A style's cost is the fidelity that it loses against full color.",
]
_HOW_TO_PLAY = (
    "Record some play with --record FILE and compare that with --replay FILE, or give the scene a"
    " demo_controls method that plays it."
)
TITLE_SCREEN = f"The scene never seems to leave its title screen. {_HOW_TO_PLAY}"
STILL = f"Nothing in the scene moved, so only one view was judged. {_HOW_TO_PLAY}"
UNPLAYED = f"Nothing played the scene, so this may be only its title screen. {_HOW_TO_PLAY}"
FIXED_PIXELS = (
    "The scene places things by fixed pixel counts, so each resolution shows another picture."
    " Scale its positions and sizes by the frame's width and height, or compare a screenshot of it"
    " with: retro3d compare view FILE"
)
_LEAST_COST_SHOWN = 0.0005  # Anything less would be printed as 0.000.


class Finding(NamedTuple):
    """A Finding is one piece of advice."""

    kind: str  # "best", "none", "smallest", "runner-up", "screen" or "style"
    title: str
    reason: str
    row: Row | None = None  # of the setting that it names


def explain(settings: Sequence[Setting], budget_ms: float | None, objection: str = "") -> None:
    """Add a `reason` to each ranked row. An `objection` says why nothing is recommended."""
    best = _having(settings, "best")
    for setting in settings:
        if objection:
            reason = objection
        elif best is None or setting[0]["rank"] is None:
            reason = f"It needs {slowest(setting):.2f} ms, over the budget of {budget_ms:g} ms."
        else:
            reason = _score(setting) + _shortfall(setting, best)
        for row in setting:
            row["reason"] = reason


def findings(
    settings: Sequence[Setting], budget_ms: float | None, objection: str = ""
) -> list[Finding]:
    """Return the advice, starting with the best setting or with why there is none."""
    if objection:
        return [Finding("none", "No setting is recommended.", objection)]
    best, smallest = _having(settings, "best"), _having(settings, "smallest")
    if best is None or smallest is None:
        # A few delayed frames decide a 99th percentile, so the median names the fastest.
        fastest = min(settings, key=lambda setting: slowest(setting, "median_ms"))[0]
        reason = f"The fastest is {fastest['label']}. {fastest['reason']}"
        return [Finding("none", f"No setting fits a budget of {budget_ms:g} ms.", reason)]
    title = "Best" if budget_ms is None else f"Best within {budget_ms:g} ms"
    caveat = "" if reads(best) else f" It does not read: {_listed(unreadable(best))}."
    found = [
        _finding("best", title, best[0], best[0]["reason"] + caveat),
        _smallest_finding(smallest, best, settings),
    ]
    if second := _having(settings, "rank", 2):
        found.append(_finding("runner-up", "Runner-up", second[0], second[0]["reason"]))
    if len(best) > 1:
        rows = [row for on_screen in zip(*settings, strict=True) for row in on_screen]
        found += [_screen_finding(row) for row in rows if row["best_on_screen"]]
    leaders = [setting for setting in settings if setting[0]["style_rank"] == 1]
    for leader in sorted(leaders, key=lambda setting: setting[0]["rank"]):
        # A best in full color has been named already, and has no cost to tell.
        if leader is not best or leader[0]["style"] != PLAIN_STYLE:
            found.append(_style_finding(leader, settings))
    return found


def warnings(row: Row, merger: str | None, processor_share: float) -> list[str]:
    """Return what a reader of this row should be wary of. `merger` describes two merged regions."""
    found = []
    if processor_share < BUSY_SHARE:
        found.append(
            "The machine was too busy to judge speed, so the times are too high. Close other"
            " programs and compare again."
        )
    if merger and row["palette"]:
        found.append(f"In {row['style']}, {merger}. Change one of those colors, or the palette.")
    return found


def verdict(found: Iterable[Finding]) -> list[str]:
    """Return findings as text, with two lines for each."""
    lines = []
    for _, title, reason, row in found:
        lines += [f"{title} ({row['options']})" if row else title, reason]
    return lines


def _having(settings: Iterable[Setting], key: str, value: object = True) -> Setting | None:
    return next((setting for setting in settings if setting[0][key] == value), None)


def _finding(kind: str, title: str, row: Row, reason: str) -> Finding:
    return Finding(kind, f"{title}: {row['label']}", reason, row)


def _listed(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def _score(setting: Setting) -> str:
    """Show the sum that gives a setting's score, as a mean over its screens."""
    terms = []
    for flaw in dict.fromkeys(flaw for row in setting for flaw in row["costs"]):
        flawed = [row for row in setting if flaw in row["costs"]]
        cost = sum(row["costs"][flaw] for row in flawed) / len(setting)
        screens = ", ".join(display_name(parse_size(row["screen"])) for row in flawed)
        if cost >= _LEAST_COST_SHOWN:
            terms.append(f"{cost:.3f} for {flaw}" + f" (on {screens})" * (flawed != [*setting]))
    score, fidelity = mean(setting, "score"), mean(setting, "fidelity")
    if terms:
        return f"It scores {score:.3f}: a fidelity of {fidelity:.3f}, less {_listed(terms)}."
    screen = "every screen" if len(setting) > 1 else "the screen"
    return f"It scores {score:.3f}, and fills {screen} with crisp, even pixels."


def _shortfall(setting: Setting, best: Setting) -> str:
    if setting is best:
        return ""
    gap = mean(best, "score") - mean(setting, "score")
    if gap < _LEAST_COST_SHOWN:
        return " That is as good as the best."
    return f" That is {gap:.3f} behind the best."


def _smallest_finding(smallest: Setting, best: Setting, settings: Sequence[Setting]) -> Finding:
    row, pixels = smallest[0], mean(smallest, "pixels")
    if not reads(smallest):
        reason = f"Even here, {_listed(unreadable(smallest))}."
        return _finding("smallest", "No setting reads in full. The nearest", row, reason)
    sentences = ["Its text, things and regions can all be made out."]
    if pixels < mean(best, "pixels"):
        share = pixels / mean(best, "pixels")
        score = mean(smallest, "score")
        sentences.append(f"It has {share:.0%} of the best's pixels, and scores {score:.3f}.")
    if row["rank"] is None:
        sentences.append(row["reason"])
    if smaller := [setting for setting in settings if mean(setting, "pixels") < pixels]:
        below = max(smaller, key=lambda s: (mean(s, "pixels"), mean(s, "fidelity")))
        sentences.append(f"At {below[0]['label']}, {_listed(unreadable(below))}.")
    else:
        sentences.append("Nothing smaller was tried, so a smaller size may read too.")
    return _finding("smallest", "Smallest that reads", row, " ".join(sentences))


def _screen_finding(row: Row) -> Finding:
    screen, reason = parse_size(row["screen"]), _score([row])
    is_misfit = row["coverage"] < 1 or row["evenness"] < 1
    if is_misfit and (size := filling_size(parse_size(row["res"]), screen)):
        reason += f" {size_name(size)} would fill this screen evenly."
    return _finding("screen", f"Best on {display_name(screen)}", row, reason)


def _style_finding(leader: Setting, settings: Sequence[Setting]) -> Finding:
    row, cost = leader[0], mean(leader, "style_cost")
    sentences = [f"It scores {mean(leader, 'score'):.3f}."]
    if row["style"] != PLAIN_STYLE:
        price = f"{cost:.3f} of fidelity" if cost >= _LEAST_COST_SHOWN else "no fidelity"
        if row["style_cost_ms"] is not None and slowest(leader, "style_cost_ms") >= 0.005:
            price += f" and {slowest(leader, 'style_cost_ms'):.2f} ms a frame"
        sentences.append(f"Against full color, the style costs {price}.")
    alike = [setting for setting in settings if setting[0]["style"] == row["style"]]
    smallest = _having(alike, "smallest_in_style") or leader
    if not reads(leader):
        sentences.append(f"It does not read: {_listed(unreadable(leader))}.")
    if reads(smallest) and len(alike) > 1:
        sentences.append(f"The smallest that reads is {smallest[0]['label']}.")
    return _finding("style", f"Best in {row['style']}", row, " ".join(sentences))


class Column(NamedTuple):
    title: str
    key: str
    template: str
    meaning: str
    unit: float = 1

    def text(self, row: Row) -> str:
        value = row[self.key]
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "" if value is None else self.template.format(value / self.unit)


_MEANINGS = {
    "score": "The score is the fidelity less the cost of each flaw. The highest is the best.",
    "reads": "A setting reads if its text, things and regions can all still be made out.",
    "fidelity": "Fidelity is how close the picture looks to the reference, where 1 is the same.",
    "shimmer": "Shimmer is how much edges and textures crawl in motion. Lower is steadier.",
    "upscale": "The scale is the number of screen rows for each row of the picture.",
    "coverage": "Coverage is the part of the screen that the picture fills. The rest is black.",
    "evenness": "Evenness is the narrowest pixel's width over the widest's. At 1 they are equal.",
    "crispness": "Crispness is 1 where pixels have hard edges, and about 0.5 with linear scaling.",
    "median_ms": "The median is the typical time to draw a frame, in milliseconds.",
    "p99_ms": "99% of frames are drawn within this time. 60 frames a second allows 16.7 ms.",
    "memory_bytes": "This is the memory that the setting's frames take, in megabytes.",
}
COLUMNS = tuple(
    Column(title, key, template, _MEANINGS[key], unit)
    for title, key, template, unit in [
        ("score", "score", "{:.3f}", 1),
        ("reads", "reads", "", 1),
        ("fidelity", "fidelity", "{:.3f}", 1),
        ("shimmer", "shimmer", "{:.1f}", 1),
        ("scale", "upscale", "{:.3g}x", 1),
        ("covers", "coverage", "{:.0%}", 1),
        ("even", "evenness", "{:.2f}", 1),
        ("crisp", "crispness", "{:.2f}", 1),
        ("median ms", "median_ms", "{:.2f}", 1),
        ("p99 ms", "p99_ms", "{:.2f}", 1),
        ("MB", "memory_bytes", "{:.1f}", 2**20),
    ]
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
