"""Measuring a comparison, as one row for each setting on each screen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from retro3d.app.progress import progress_bar
from retro3d.app.run import Run
from retro3d.app.video_mode import VideoMode, size_name
from retro3d.app.video_output import VideoOutput
from retro3d.comparison.advice import Row, advise, verdict
from retro3d.comparison.fit import measure_fit
from retro3d.comparison.modes import labels
from retro3d.comparison.plan import USUAL_FRAMES, ComparisonPlan
from retro3d.comparison.quality import measure_psnr, measure_quality
from retro3d.comparison.timing import Timing, time_modes


@dataclass(frozen=True)
class Subject:
    """The scene that is compared."""

    #: Makes the same run afresh, of this many steps. With None it is as long as its replay, if any.
    start: Callable[[int | None], Run]
    #: What to type to see the scene with a setting.
    command_for: Callable[[VideoMode], str]
    #: What was typed to compare it.
    command: str


@dataclass(frozen=True)
class Results:
    subject: Subject
    plan: ComparisonPlan
    run: Run  # at its end
    videos: Sequence[VideoOutput]  # for each setting in turn, one on each screen
    rows: list[Row]  # likewise

    @property
    def settings(self) -> list[list[Row]]:
        count = len(self.plan.displays)
        return [self.rows[first : first + count] for first in range(0, len(self.rows), count)]

    @property
    def verdict(self) -> list[str]:
        return verdict(self.rows, self.plan.budget_ms)


def measure(
    subject: Subject, plan: ComparisonPlan, run: Run, timings: Sequence[Timing] | None = None
) -> Results:
    """`run` is fresh, and is taken to its end. Others like it are timed, unless `timings` tells."""
    videos = [VideoOutput(mode, display) for mode, display in product(plan.modes, plan.displays)]
    with progress_bar("Drawing") as report:
        psnrs = measure_psnr(run, videos, report)
    with progress_bar("Timing") as report:
        if timings is None:
            timings = time_modes(lambda: subject.start(run.length), videos, plan.budget_ms, report)
    with progress_bar("Judging") as report:
        # Whatever the length of `run`, so that a longer one gives the same advice.
        judged = subject.start(None)
        judged.length = judged.length or USUAL_FRAMES
        qualities = measure_quality(judged, videos, plan.distance, report)
    names = labels(plan.modes, plan.displays[0] if len(plan.displays) == 1 else None)
    rows = [
        {
            **_describe(video, names[number // len(plan.displays)], timings[number]),
            **qualities[number]._asdict(),
            "psnr_db": psnrs[number],
            "options": video.mode.options(),
            "command": subject.command_for(video.mode),
        }
        for number, video in enumerate(videos)
    ]
    results = Results(subject, plan, run, videos, rows)
    advise(results.settings, plan.budget_ms)
    return results


def _describe(video: VideoOutput, label: str, timing: Timing) -> Row:
    frame, rect, mode, fit = video.frame, video.rect, video.mode, measure_fit(video)
    return {
        "res": size_name((frame.width, frame.height)),
        "label": label,
        "screen": size_name(video.window),
        "palette": mode.palette_name,
        "scale": mode.scale,
        "dither": mode.dither,
        "crt": mode.crt,
        "supersample": mode.supersample,
        "pixels": frame.pixels.size,
        "upscale": round(rect.height / frame.height, 3),
        "whole": rect.width % frame.width == 0 and rect.height % frame.height == 0,
        **fit._asdict(),
        "flaws": fit.flaws,
        **timing._asdict(),
        "fps": round(1000 / max(timing.median_ms, 1e-4)),
        "memory_bytes": video.nbytes,
    }
