"""Timing scripted runs: each stage of a frame for `bench`, and each video mode for `compare`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import product
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.app.precompile import compile_variants, missing_variants
from retro3d.app.run import Run
from retro3d.app.video_mode import HEADLESS_WINDOW, VideoMode, size_name
from retro3d.app.video_output import VideoOutput
from retro3d.comparison.sharing import by_world, share_frame
from retro3d.errors import DisplayError
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.progress import progress_bar
from retro3d.scenes.base import Scene
from retro3d.scenes.registry import SCENES, build_default

#: `look` is post-processing, and `work` is the sum of the stages before it.
STAGES = ("update", "draw", "hud", "look", "work", "present")
_WARM_UP_DRAWS = 10
_MAX_RETRIES = 4
_FEW_FRAMES = 10  # With so few, another program may have delayed every one.


class Timing(NamedTuple):
    median_ms: float
    p99_ms: float

    @classmethod
    def of(cls, seconds: Iterable[float]) -> "Timing":
        median, p99 = 1000 * np.percentile(list(seconds), [50, 99])
        return cls(round(float(median), 4), round(float(p99), 4))


def timed(video: VideoOutput, job: Callable[..., object], *arguments: object) -> float:
    """Return the seconds that a job takes, with any drawing that it leaves deferred."""
    start = perf_counter()
    job(*arguments)
    _ = video.frame.pixels  # Reading the pixels completes the drawing.
    return perf_counter() - start


def _warm_up(scene: Scene, video: VideoOutput) -> Framebuffer:
    video.draw(scene)  # This imports the scene's view, and so registers its kernels.
    compile_variants(missing_variants())  # A worker process would disturb the timing.
    for _ in range(_WARM_UP_DRAWS):
        video.draw(scene)
        timed(video, video.finish)
    return video.filtered()


def time_run(
    run: Run, video: VideoOutput, present: Callable[[Framebuffer], None] | None = None
) -> dict[str, list[float]]:
    """Return, for each stage, the seconds that it took in each frame."""
    scene = run.scene
    shown = _warm_up(scene, video)
    stages: dict[str, Callable[[], object]] = {
        "update": lambda: run.step(controls),
        "draw": lambda: video.draw_world(scene),
        "hud": lambda: scene.draw_hud(video.frame),
        "look": video.finish,
    }
    if present:
        stages["present"] = lambda: present(shown)
    laps = defaultdict(list)
    while not run.is_cut_off:
        controls = run.scripted_controls()
        for name, stage in stages.items():
            laps[name].append(timed(video, stage))
    return laps


def total(laps: dict[str, list[float]], *stages: str) -> Timing:
    return Timing.of(map(sum, zip(*(laps[stage] for stage in stages), strict=True)))


def time_scenes(modes: Sequence[VideoMode], frames: int, headless: bool) -> list[dict[str, Any]]:
    """Return a row of timings for each bundled scene in each mode."""
    rows = []
    cases = list(product(SCENES, modes))
    with ExitStack() as stack, progress_bar("Timing") as report:
        present = None
        with suppress(DisplayError):
            present = None if headless else _open_window(stack)
        for name, mode in cases:
            video = VideoOutput(mode, HEADLESS_WINDOW)
            laps = time_run(Run(build_default(name), frames), video, present)
            timings = {stage: Timing.of(seconds) for stage, seconds in laps.items()}
            timings["work"] = total(laps, "update", "draw", "hud", "look")
            row: dict[str, Any] = {"scene": name, "res": size_name(mode.size(HEADLESS_WINDOW))}
            rows.append(row | {s: timings[s]._asdict() if s in timings else None for s in STAGES})
            report(len(rows) / len(cases))
    return rows


def _open_window(stack: ExitStack) -> Callable[[Framebuffer], None]:
    """Open a window, and return the function that presents a frame in it."""
    from retro3d.sdl.window import Window

    window = stack.enter_context(Window(vsync=False))  # Waiting for the display is not work.
    window.show((1280, 720))

    def present(frame: Framebuffer) -> None:
        if any(event.kind == "close" for event in window.events()):
            raise KeyboardInterrupt
        window.canvas.draw(frame, VideoMode.scale)
        window.canvas.flip()

    return present


def time_modes(
    new_run: Callable[[], Run],
    videos: Sequence[VideoOutput],
    budget_ms: float | None,
    report: Callable[[float], None],
) -> list[Timing]:
    """Time each mode. Each resolution gets a run to itself, so that caches behave as in use.

    A frame that stands out, or breaks the budget, is drawn again in another run and keeps its
    shorter time: a slow frame is slow every time, and one that another program held up is not.
    """
    timings: dict[VideoOutput, Timing] = {}
    groups = by_world(videos)
    for number, group in enumerate(groups):
        run = new_run()
        for video in group[1:]:  # Drawing allocates the buffers that count as a mode's memory.
            video.draw(run.scene)
            video.finish()
        laps = _time_steps(run, group, np.ones(run.length or 0, bool))
        for _ in range(_MAX_RETRIES):
            outliers = _find_outliers(laps, budget_ms)
            if not outliers.any():
                break
            earlier = laps
            laps = np.minimum(laps, _time_steps(new_run(), group, outliers))
            is_many = outliers.sum() > _FEW_FRAMES
            if is_many and laps[outliers].sum() > 0.9 * earlier[outliers].sum():
                break  # They were no quicker, so they really are slow.
        timings |= zip(group, map(Timing.of, laps.T), strict=True)
        report((number + 1) / len(groups))
    return [timings[video] for video in videos]


def _find_outliers(laps: NDArray[np.float64], budget_ms: float | None) -> NDArray[np.bool_]:
    """Mark the steps that push a 99th percentile far past the median, or past a near budget."""
    budget = np.inf if budget_ms is None else budget_ms / 1000
    quick, median, slow = np.percentile(laps, [10, 50, 99], axis=0)
    could_fit = (quick <= budget) | (len(laps) <= _FEW_FRAMES)
    bound = np.minimum(2 * median, np.where(could_fit, budget, np.inf))
    return np.asarray(((laps > bound) & (slow > bound)).any(axis=1))


def _time_steps(
    run: Run, group: Sequence[VideoOutput], wanted: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Return seconds by step and mode: the shared drawing plus the mode's post-processing."""
    laps = np.full((len(wanted), len(group)), np.inf)
    _warm_up(run.scene, group[0])
    for step in range(np.flatnonzero(wanted)[-1] + 1):
        run.step(run.scripted_controls())
        if not wanted[step : step + 2].any():  # The frame before is drawn too, to fill caches.
            continue
        drawing = timed(group[0], group[0].draw, run.scene)
        share_frame(group)
        laps[step] = [drawing + timed(video, video.finish) for video in group]
    return laps
