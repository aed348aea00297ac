"""Timing a scripted run, stage by stage. `bench` and `compare` both measure with this."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from time import perf_counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.app.run import Run
from retro3d.app.video_output import VideoOutput
from retro3d.comparison.sharing import by_world, share_frame
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import Scene

_WARM_UP_DRAWS = 10
_MAX_RETRIES = 4
_FEW_FRAMES = 10  # so few that something else may have held up every one


class Timing(NamedTuple):
    median_ms: float
    p99_ms: float

    @classmethod
    def of(cls, seconds: Iterable[float]) -> "Timing":
        median, p99 = 1000 * np.percentile(list(seconds), [50, 99])
        return cls(round(float(median), 4), round(float(p99), 4))


def _warm_up(scene: Scene, video: VideoOutput) -> Framebuffer:
    scene.warm_up()
    for _ in range(_WARM_UP_DRAWS):
        video.draw(scene)
        shown = video.finish()
    return shown


def time_run(
    run: Run, video: VideoOutput, present: Callable[[Framebuffer], None] | None = None
) -> dict[str, list[float]]:
    """The seconds that each frame spent in update, draw, hud, look and, if given, present."""
    scene, frame = run.scene, video.frame
    shown = _warm_up(scene, video)
    stages: dict[str, Callable[[], object]] = {
        "update": lambda: run.step(controls),
        "draw": lambda: video.draw_world(scene),
        "hud": lambda: scene.draw_hud(frame),
        "look": video.finish,
    }
    if present:
        stages["present"] = lambda: present(shown)
    laps = defaultdict(list)
    while not run.is_cut_off:
        controls = run.scripted_controls()
        for name, stage in stages.items():
            start = perf_counter()
            stage()
            laps[name].append(perf_counter() - start)
    return laps


def total(laps: dict[str, list[float]], *stages: str) -> Timing:
    return Timing.of(map(sum, zip(*(laps[stage] for stage in stages), strict=True)))


def time_modes(
    new_run: Callable[[], Run],
    videos: Sequence[VideoOutput],
    budget_ms: float | None,
    report: Callable[[float], None],
) -> list[Timing]:
    """Each size has the machine to itself for a whole run, as it would in use.

    A frame that stands out, or breaks the budget, is drawn again in another run and keeps its
    shorter time: a slow frame is slow every time, and one that another program held up is not.
    """
    timings: dict[VideoOutput, Timing] = {}
    groups = by_world(videos)
    for number, group in enumerate(groups):
        run = new_run()
        for video in group[1:]:  # gives each its depth buffer, which counts as its memory
            video.draw(run.scene)
            video.finish()
        laps = _time_steps(run, group, np.ones(run.length or 0, bool))
        for _ in range(_MAX_RETRIES):
            doubtful = _doubtful(laps, budget_ms)
            if not doubtful.any():
                break
            earlier, laps = laps, np.minimum(laps, _time_steps(new_run(), group, doubtful))
            is_many = doubtful.sum() > _FEW_FRAMES
            if is_many and laps[doubtful].sum() > 0.9 * earlier[doubtful].sum():  # really slow
                break
        timings |= zip(group, map(Timing.of, laps.T), strict=True)
        report((number + 1) / len(groups))
    return [timings[video] for video in videos]


def _doubtful(laps: NDArray[np.float64], budget_ms: float | None) -> NDArray[np.bool_]:
    """The steps that push a 99th percentile far past its median, or past a budget in reach."""
    budget = np.inf if budget_ms is None else budget_ms / 1000
    quick, median, slow = np.percentile(laps, [10, 50, 99], axis=0)
    could_fit = (quick <= budget) | (len(laps) <= _FEW_FRAMES)
    bound = np.minimum(2 * median, np.where(could_fit, budget, np.inf))
    return np.asarray(((laps > bound) & (slow > bound)).any(axis=1))


def _time_steps(
    run: Run, group: Sequence[VideoOutput], wanted: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """(steps, settings) of seconds: one drawing that they share, and then each one's own look."""
    laps = np.full((len(wanted), len(group)), np.inf)
    _warm_up(run.scene, group[0])
    for step in range(np.flatnonzero(wanted)[-1] + 1):
        run.step(run.scripted_controls())
        if not wanted[step : step + 2].any():  # the frame before fills the scene's caches
            continue
        start = perf_counter()
        group[0].draw(run.scene)
        drawing = perf_counter() - start
        share_frame(group)
        for number, video in enumerate(group):
            start = perf_counter()
            video.finish()
            laps[step, number] = drawing + perf_counter() - start
    return laps
