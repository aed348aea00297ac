"""Measuring a comparison, as one row for each video mode on each display."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from retro3d.app.progress import progress_bar
from retro3d.app.run import Run
from retro3d.app.video_mode import VideoMode, size_name
from retro3d.app.video_output import VideoOutput
from retro3d.comparison import advice, ranking
from retro3d.comparison.plan import (
    DEFAULT_FRAMES,
    ComparisonPlan,
    labels,
    style_name,
    without_style,
)
from retro3d.comparison.quality import measure_fit, measure_psnr, measure_quality
from retro3d.comparison.ranking import Row
from retro3d.comparison.timing import Timing, time_modes
from retro3d.gfx.post.effects import EFFECTS


@dataclass(frozen=True)
class Subject:
    """A Subject is the scene that is compared."""

    #: Starts the same run again, for this many steps. With None it is as long as its replay.
    start: Callable[[int | None], Run]
    command_for: Callable[[VideoMode], str]  # gives the command that shows it in one mode
    command: str  # the command that compared it


@dataclass(frozen=True)
class Results:
    subject: Subject
    plan: ComparisonPlan
    run: Run  # at its end
    videos: Sequence[VideoOutput]  # for each mode in turn, one for each display
    rows: list[Row]  # in the same order
    objection: str = ""  # says why nothing can be recommended, if that is so

    @property
    def settings(self) -> list[list[Row]]:
        """The rows, grouped by mode."""
        count = len(self.plan.displays)
        return [self.rows[first : first + count] for first in range(0, len(self.rows), count)]

    @property
    def findings(self) -> list[advice.Finding]:
        return advice.findings(self.settings, self.plan.budget_ms, self.objection)

    @property
    def verdict(self) -> list[str]:
        return advice.verdict(self.findings)

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(warning for row in self.rows for warning in row["warnings"]))

    @property
    def columns(self) -> list[advice.Column]:
        """The columns that were measured. A picture has no times and no shimmer."""
        return [column for column in advice.COLUMNS if self.rows[0][column.key] is not None]

    @property
    def is_picture(self) -> bool:
        return self.rows[0]["median_ms"] is None


def measure(
    subject: Subject, plan: ComparisonPlan, run: Run, timings: Sequence[Timing] | None = None
) -> Results:
    """Measure and rank the plan's modes. This takes `run` from its start to its end."""
    videos = [VideoOutput(mode, display) for mode, display in product(plan.modes, plan.displays)]
    # A style's cost is measured against the same mode in full color, even if that is not listed.
    known = {(video.mode, video.window): video for video in videos}
    for key in product(map(without_style, plan.modes), plan.displays):
        known[key] = known.get(key) or VideoOutput(*key)
    every = list(dict.fromkeys([*videos, *known.values()]))
    with progress_bar("Drawing") as report:
        psnrs = measure_psnr(run, videos, report)
    with progress_bar("Timing") as report:
        if timings is None:
            timings = time_modes(lambda: subject.start(run.length), every, plan.budget_ms, report)
    times = dict(zip(every, timings, strict=False))
    with progress_bar("Judging") as report:
        # Quality is judged on a run of fixed length, so that --frames can't change the advice.
        judged = subject.start(None)
        judged.length = judged.length or DEFAULT_FRAMES
        qualities = dict(
            zip(every, measure_quality(judged, every, plan.distance, report), strict=True)
        )
    names = labels(plan.modes, plan.displays[0] if len(plan.displays) == 1 else None)
    rows = []
    for number, video in enumerate(videos):
        setting, plain = (
            number // len(plan.displays),
            known[without_style(video.mode), video.window],
        )
        fidelity, shimmer = qualities[video]
        row = _describe(video, names[setting], times[video]) | {"setting": setting}
        row |= {"fidelity": fidelity, "shimmer": shimmer, "psnr_db": psnrs[number]}
        row |= {"style": style_name(video.mode), "style_cost_ms": None}
        row |= {"style_cost": round(qualities[plain][0] - fidelity, 4)}
        row |= {"reads": True, "unreadable": [], "warnings": []}
        row |= {"options": video.mode.options(), "command": subject.command_for(video.mode)}
        ranking.weigh(row, None)
        rows.append(row)
    results = Results(subject, plan, run, videos, rows)
    ranking.rank(results.settings, plan.budget_ms)
    advice.explain(results.settings, plan.budget_ms)
    return results


def _describe(video: VideoOutput, label: str, timing: Timing) -> Row:
    frame, rect, mode, fit = video.frame, video.rect, video.mode, measure_fit(video)
    return {
        "res": size_name((frame.width, frame.height)),
        "label": label,
        "screen": size_name(video.window),
        "palette": mode.palette_name,
        **{effect.name: getattr(mode, effect.name) for effect in EFFECTS},
        "pixels": frame.pixels.size,
        "upscale": round(rect.height / frame.height, 3),
        "whole": rect.width % frame.width == 0 and rect.height % frame.height == 0,
        **fit._asdict(),
        **timing._asdict(),
        "fps": round(1000 / max(timing.median_ms, 1e-4)),
        "memory_bytes": video.nbytes,
    }
