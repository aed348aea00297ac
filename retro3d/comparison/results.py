"""Measuring a comparison, as one row for each video mode on each display."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean

from retro3d.app.run import Run
from retro3d.app.video_mode import VideoMode, size_name
from retro3d.app.video_output import VideoOutput
from retro3d.comparison import advice, ranking
from retro3d.comparison.busy import processor_share
from retro3d.comparison.legibility import REGIONS, measure_legibility
from retro3d.comparison.plan import (
    DEFAULT_FRAMES,
    ComparisonPlan,
    labels,
    style_name,
    without_style,
)
from retro3d.comparison.quality import (
    is_laid_out_in_pixels,
    measure_fit,
    measure_psnr,
    measure_quality,
)
from retro3d.comparison.ranking import Row
from retro3d.comparison.timing import Timing, time_modes
from retro3d.comparison.title_screen import Activity, find_activity
from retro3d.controls import Controls
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.effects import EFFECTS
from retro3d.progress import progress_bar
from retro3d.scenes.viewer.scene import screenshot_of
from retro3d.scenes.viewer.screenshot import Screenshot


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
    """Measure and rank the plan's modes. This takes `run` from its start to its end.

    `timings` are those of a live run. Without them, the modes are timed here.
    """
    screenshot = screenshot_of(run.scene)
    videos = [VideoOutput(mode, display) for mode, display in product(plan.modes, plan.displays)]
    plain = _plain_twins(videos)
    every = list(dict.fromkeys([*videos, *plain.values()]))

    def start_judged() -> Run:
        """Start a run of fixed length, so that --frames can't change the advice."""
        judged = subject.start(None)
        judged.length = 1 if screenshot else judged.length or DEFAULT_FRAMES
        return judged

    with progress_bar("Drawing") as report:
        psnrs = measure_psnr(run, videos, report)
    times, share = ({}, 1.0) if screenshot else _time(subject, plan, run, every, timings)
    with progress_bar("Judging") as report:
        measured = measure_quality(start_judged(), every, plan.distance, report)
        qualities = dict(zip(every, measured, strict=True))
    with progress_bar("Reading") as report:
        losses = measure_legibility(start_judged(), videos, screenshot, plan.distance, report)
    activity = Activity.MOVING
    if not screenshot and not (
        _has_input(start_judged()) and any(shimmer for _, shimmer in measured)
    ):
        activity = find_activity(start_judged)
    doubts = {Activity.STILL: [advice.STILL], Activity.UNSURE: [advice.UNPLAYED]}.get(activity, [])

    names = labels(plan.modes, plan.displays[0] if len(plan.displays) == 1 else None)
    rows = []
    for number, (video, lost) in enumerate(zip(videos, losses, strict=True)):
        setting, (fidelity, shimmer) = number // len(plan.displays), qualities[video]
        row = {"setting": setting, "label": names[setting], **_describe(video)}
        row |= _describe_time(times.get(video), times.get(plain[video]))
        row |= {"fidelity": fidelity, "shimmer": shimmer, "psnr_db": psnrs[number]}
        row |= {"style_cost": round(qualities[plain[video]][0] - fidelity, 4)}
        row |= {"reads": not lost, "unreadable": list(lost.values())}
        row |= {"command": subject.command_for(video.mode)}
        row |= {"warnings": doubts + advice.warnings(row, lost.get(REGIONS), share)}
        if screenshot:
            _leave_out_bars(row, screenshot, video.frame)
        ranking.weigh(row, share)
        rows.append(row)
    objection = advice.TITLE_SCREEN if activity is Activity.WAITING else ""
    if not (objection or screenshot) and is_laid_out_in_pixels(run.scene):
        objection = advice.FIXED_PIXELS
    results = Results(subject, plan, run, videos, rows, objection)
    ranking.rank(results.settings, plan.budget_ms, has_verdict=not objection)
    advice.explain(results.settings, plan.budget_ms, objection)
    return results


def _plain_twins(videos: Sequence[VideoOutput]) -> dict[VideoOutput, VideoOutput]:
    """Pair each output with the same in full color, against which its style's cost is measured."""
    known = {(video.mode, video.window): video for video in videos}
    twins = {}
    for video in videos:
        key = without_style(video.mode), video.window
        twins[video] = known[key] = known.get(key) or VideoOutput(*key)
    return twins


def _time(
    subject: Subject,
    plan: ComparisonPlan,
    run: Run,
    videos: Sequence[VideoOutput],
    timings: Sequence[Timing] | None,
) -> tuple[dict[VideoOutput, Timing], float]:
    """Return each output's timing, and the share of a processor that other programs left us."""
    shares = [processor_share()]
    with progress_bar("Timing") as report:

        def probe(progress: float) -> None:
            shares.append(processor_share())
            report(progress)

        if timings is None:
            timings = time_modes(lambda: subject.start(run.length), videos, plan.budget_ms, probe)
    # A live run's timings stop short of the full-color twins, which it did not show.
    return dict(zip(videos, timings, strict=False)), fmean(shares)


def _has_input(run: Run) -> bool:
    """Return whether a replay or a demo plays the scene."""
    return run.is_replay or any(
        run.scene.demo_controls(n) != Controls() for n in range(run.length or 0)
    )


def _leave_out_bars(row: Row, screenshot: Screenshot, frame: Framebuffer) -> None:
    """Count the black around a picture of another shape as bars, and not as faithful pixels."""
    share = math.prod(screenshot.rect_in(frame)[2:]) / frame.pixels.size
    row["coverage"] = round(row["coverage"] * share, 3)
    row["fidelity"] = round(max(1 - (1 - row["fidelity"]) / share, 0), 4)
    row["style_cost"] = round(row["style_cost"] / share, 4)
    row["shimmer"] = None


def _describe_time(timing: Timing | None, plain: Timing | None) -> Row:
    if timing is None:
        return dict.fromkeys((*Timing._fields, "fps", "style_cost_ms"))
    style_cost = plain and round(max(timing.median_ms - plain.median_ms, 0), 4)
    fps = round(1000 / max(timing.median_ms, 1e-4))
    return {**timing._asdict(), "fps": fps, "style_cost_ms": style_cost}


def _describe(video: VideoOutput) -> Row:
    frame, rect, mode, fit = video.frame, video.rect, video.mode, measure_fit(video)
    return {
        "res": size_name((frame.width, frame.height)),
        "screen": size_name(video.window),
        "palette": mode.palette_name,
        **{effect.name: getattr(mode, effect.name) for effect in EFFECTS},
        "pixels": frame.pixels.size,
        "upscale": round(rect.height / frame.height, 3),
        "whole": rect.width % frame.width == 0 and rect.height % frame.height == 0,
        **fit._asdict(),
        "memory_bytes": video.nbytes,
        "style": style_name(mode),
        "options": mode.options(),
    }
