"""How close each setting's world comes to a reference that is drawn at the screen's own size."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.app.run import Run
from retro3d.app.video_output import VideoOutput, supersampled
from retro3d.comparison.flip import flip_error, perceive
from retro3d.comparison.sharing import by_reference, by_world, draw_worlds, grouped
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.downsample import downsample
from retro3d.kernels.jit import kernel, signed
from retro3d.kernels.signatures import Array2D
from retro3d.scenes.base import Scene

_MOMENTS = 8  # spread over a run
_JUDGED_ROWS = 64  # of the screen at each moment; they give the whole picture's mean to about 0.003
_MAX_SMOOTHED_ROWS = 1440  # a finer screen's own pixels are too small for the eye to see steps
_MIN_PIXELS_PER_DEGREE = 8.0  # below it FLIP's filters are narrower than a pixel
Pixels = Array2D[np.uint32]
Report = Callable[[float], None]


class Quality(NamedTuple):
    fidelity: float
    shimmer: float


class _Frames(NamedTuple):
    """A setting's frame, and the best that a frame of its size could be."""

    drawn: Pixels
    ideal: Pixels


def measure_quality(
    run: Run, videos: Sequence[VideoOutput], distance: float, report: Report
) -> list[Quality]:
    """`distance` is from the eye to the screen, in screen heights."""
    errors, changes = defaultdict(list), defaultdict(list)
    for moment in _moments(run, report):
        advance(run, moment - 1)
        before: dict[VideoOutput, _Frames] = {}
        for group, reference in _drawn_beside_references(run.scene, videos):
            before |= _frames(group, reference)
        advance(run, moment)
        for group, reference in _drawn_beside_references(run.scene, videos):
            for video, now in _frames(group, reference).items():
                changes[video].append(_mean_square(now, before[video]))
            density = max(group[0].window[1] * math.radians(distance), _MIN_PIXELS_PER_DEGREE)
            rows = _sample_rows(reference.height, seed=moment)
            wanted = perceive(reference, density, rows)
            for video in group:
                seen = perceive(video.enlarged(video.filtered()), density, rows)
                errors[video].append(float(flip_error(wanted, seen).mean()))
    return [
        Quality(round(1 - fmean(errors[video]), 4), round(math.sqrt(fmean(changes[video])), 2))
        for video in videos
    ]


def measure_psnr(run: Run, videos: Sequence[VideoOutput], report: Report) -> list[float | None]:
    """Against a plain reference in the setting's own palette. None for identical pictures."""
    errors = defaultdict(list)
    for moment in _moments(run, report):
        advance(run, moment)
        for group, reference in _drawn_beside_references(run.scene, videos, is_smooth=False):
            full_color, no_error = reference.pixels.copy(), _Frames(*[reference.pixels] * 2)
            for alike in grouped(group, lambda v: (v.mode.palette_name, v.mode.dither)):
                reference.pixels = full_color
                alike[0].apply_palette(reference)
                for video in alike:
                    frames = _Frames(video.enlarged(video.frame).pixels, reference.pixels)
                    errors[video].append(_mean_square(frames, no_error))
    means = [fmean(errors[video]) for video in videos]
    return [round(10 * math.log10(255**2 / mean), 2) if mean else None for mean in means]


def advance(run: Run, steps: int) -> None:
    """Follow the script until the run has taken this many."""
    while run.steps < steps:
        run.step(run.scripted_controls())


def _moments(run: Run, report: Report) -> Iterator[int]:
    assert run.length
    for moment in sorted({math.ceil(run.length * (n + 1) / _MOMENTS) for n in range(_MOMENTS)}):
        yield moment
        report(moment / run.length)


def _drawn_beside_references(
    scene: Scene, videos: Sequence[VideoOutput], is_smooth: bool = True
) -> Iterator[tuple[list[VideoOutput], Framebuffer]]:
    """Draw every setting, and yield those that share a reference, with it."""
    draw_worlds(scene, videos)
    for group in by_reference(videos):
        first = group[0]
        width, height = first.rect.width, first.rect.height
        reference = Framebuffer(width, height, first.frame.aspect * height / width)
        needs_samples = is_smooth and first.window[1] <= _MAX_SMOOTHED_ROWS
        samples = supersampled(reference, 2) if needs_samples else None
        scene.draw(samples or reference, 1.0)
        if samples:
            downsample(samples, reference)
        yield group, reference


def _frames(videos: Sequence[VideoOutput], reference: Framebuffer) -> dict[VideoOutput, _Frames]:
    frames: dict[VideoOutput, _Frames] = {}
    for group in by_world(videos):
        ideal = Framebuffer(group[0].frame.width, group[0].frame.height)
        downsample(reference, ideal)
        frames |= {video: _Frames(video.frame.pixels.copy(), ideal.pixels) for video in group}
    return frames


def _sample_rows(height: int, seed: int) -> NDArray[np.int64]:
    """One by chance from each band, since even steps would beat against dither and scanlines."""
    count = min(height, _JUDGED_ROWS)
    places = np.arange(count) + np.random.default_rng(seed).random(count)
    return (places * height / count).astype(np.int64)


@kernel
def _mean_square(now: _Frames, before: _Frames) -> float:
    """Of the change in the error, in levels, over each channel of each pixel."""
    total = 0
    for y in range(len(now.drawn)):
        for shift in range(0, 24, 8):
            for x in range(now.drawn.shape[1]):
                change = signed(now.drawn[y, x] >> shift & 255)
                change -= signed(now.ideal[y, x] >> shift & 255)
                change -= signed(before.drawn[y, x] >> shift & 255)
                change += signed(before.ideal[y, x] >> shift & 255)
                total += change * change
    return total / (3 * now.drawn.size)
