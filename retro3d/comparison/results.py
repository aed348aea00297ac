"""Measuring a comparison, as one row for each video mode on each display."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from retro3d.app.progress import progress_bar
from retro3d.app.run import Run
from retro3d.app.video_mode import VideoMode, size_name
from retro3d.app.video_output import VideoOutput
from retro3d.comparison.advice import Row, advise, verdict
from retro3d.comparison.plan import DEFAULT_FRAMES, ComparisonPlan, labels
from retro3d.comparison.quality import measure_fit, measure_psnr, measure_quality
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

    @property
    def settings(self) -> list[list[Row]]:
        """The rows, grouped by mode."""
        count = len(self.plan.displays)
        return [self.rows[first : first + count] for first in range(0, len(self.rows), count)]

    @property
    def verdict(self) -> list[str]:
        return verdict(self.rows, self.plan.budget_ms)


def measure(
    subject: Subject, plan: ComparisonPlan, run: Run, timings: Sequence[Timing] | None = None
) -> Results:
    """Measure and rank the plan's modes. This takes `run` from its start to its end."""
    videos = [VideoOutput(mode, display) for mode, display in product(plan.modes, plan.displays)]
    with progress_bar("Drawing") as report:
        psnrs = measure_psnr(run, videos, report)
    with progress_bar("Timing") as report:
        if timings is None:
            timings = time_modes(lambda: subject.start(run.length), videos, plan.budget_ms, report)
    with progress_bar("Judging") as report:
        # Quality is judged on a run of fixed length, so that --frames can't change the advice.
        judged = subject.start(None)
        judged.length = judged.length or DEFAULT_FRAMES
        qualities = measure_quality(judged, videos, plan.distance, report)
    names = labels(plan.modes, plan.displays[0] if len(plan.displays) == 1 else None)
    rows = []
    for number, (video, (fidelity, shimmer)) in enumerate(zip(videos, qualities, strict=True)):
        row = _describe(video, names[number // len(plan.displays)], timings[number])
        row |= {"fidelity": fidelity, "shimmer": shimmer, "psnr_db": psnrs[number]}
        row |= {"options": video.mode.options(), "command": subject.command_for(video.mode)}
        rows.append(row)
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
        **{effect.name: getattr(mode, effect.name) for effect in EFFECTS},
        "pixels": frame.pixels.size,
        "upscale": round(rect.height / frame.height, 3),
        "whole": rect.width % frame.width == 0 and rect.height % frame.height == 0,
        **fit._asdict(),
        "flaws": fit.flaws,
        **timing._asdict(),
        "fps": round(1000 / max(timing.median_ms, 1e-4)),
        "memory_bytes": video.nbytes,
    }
