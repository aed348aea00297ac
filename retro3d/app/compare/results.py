"""Measuring a comparison, as one row for each setting."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from retro3d.app.compare.quality import measure_quality
from retro3d.app.compare.settings import labels
from retro3d.app.measure import Timing, time_run, total
from retro3d.app.picture import Picture
from retro3d.app.progress import progress_bar
from retro3d.app.run import Run
from retro3d.app.setting import size_name

Row = dict[str, Any]
USUAL_FRAMES = 240


def time_settings(new_run: Callable[[], Run], pictures: Sequence[Picture]) -> list[Timing]:
    """Each setting has the machine to itself for a whole run, as it would in use."""
    timings = []
    with progress_bar("Timing") as report:
        for picture in pictures:
            timings.append(total(time_run(new_run(), picture), "draw", "hud", "look"))
            report(len(timings) / len(pictures))
    return timings


def tabulate(run: Run, pictures: Sequence[Picture], timings: Sequence[Timing]) -> list[Row]:
    """Measure the quality over `run`, and put it beside the timings."""
    with progress_bar("Comparing") as report:
        qualities = measure_quality(run, pictures, report)
    names = labels([picture.setting for picture in pictures], pictures[0].window)
    rows = []
    for picture, name, timing, quality in zip(pictures, names, timings, qualities, strict=True):
        frame, rect, setting = picture.frame, picture.rect, picture.setting
        rows.append(
            {
                "res": size_name((frame.width, frame.height)),
                "label": name,
                "palette": setting.palette_name,
                "scale": setting.scale,
                "pixels": frame.pixels.size,
                "upscale": round(rect.height / frame.height, 3),
                "whole": rect.width % frame.width == 0 and rect.height % frame.height == 0,
                **timing._asdict(),
                "fps": round(1000 / max(timing.median_ms, 1e-4)),
                "memory_bytes": picture.nbytes,
                **quality._asdict(),
                "options": setting.options(),
            }
        )
    return rows


def best_within(rows: Sequence[Row], budget_ms: float) -> Row | None:
    """The highest PSNR among the rows whose 99th percentile fits."""
    fitting = [row for row in rows if row["p99_ms"] <= budget_ms]
    return max(
        fitting, key=lambda r: math.inf if r["psnr_db"] is None else r["psnr_db"], default=None
    )
