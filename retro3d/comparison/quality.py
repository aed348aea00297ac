"""Measuring image quality: how pixels land on a display, and the error against a reference.

The reference is the same scene drawn at the display's own resolution, in full color.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from retro3d.app.run import Run
from retro3d.app.video_output import VideoOutput, supersampled
from retro3d.comparison.flip import flip_error, perceive
from retro3d.comparison.sharing import advance, by_world, draw_worlds, grouped
from retro3d.geometry.placement import prescale
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.resample import downsample, taps
from retro3d.gfx.post.scale2x import pixel_art_factor
from retro3d.kernels.jit import kernel, signed
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.scenes.base import Scene

_MOMENTS = 8  # steps of a run at which frames are judged
_JUDGED_ROWS = 64  # screen rows per frame, which give the whole frame's mean to about 0.003
_MAX_SMOOTHED_ROWS = 1440  # On a finer display, aliasing is too small to see.
_MIN_PIXELS_PER_DEGREE = 8.0  # Below this, FLIP's filters are narrower than a pixel.
Pixels = Array2D[np.uint32]
Report = Callable[[float], None]


class ScreenFit(NamedTuple):
    """A ScreenFit depends on sizes alone. Each measure is 1 at best, and takes the worse axis."""

    coverage: float  # the fraction of the screen that the frame covers
    evenness: float  # the narrowest pixel over the widest, in whole screen pixels
    crispness: float  # 1 where no screen pixel is a blend, and about 0.5 where all are


def measure_fit(video: VideoOutput) -> ScreenFit:
    rect = video.rect
    enlargement = pixel_art_factor(video.frame, video.mode.scale, rect.height)
    size = enlargement * video.frame.width, enlargement * video.frame.height
    factors = prescale(size, rect, video.mode.scale) or (0, 0)
    evenness = crispness = 1.0
    for source, target, factor in zip(size, (rect.width, rect.height), factors, strict=True):
        evenness = min(evenness, target // source / math.ceil(target / source))
        weights = (taps(source, target, factor).weights & 255) / 255
        crispness = min(crispness, 1 - 2 * float(np.minimum(weights, 1 - weights).mean()))
    coverage = rect.width * rect.height / math.prod(video.window)
    return ScreenFit(round(coverage, 3), round(evenness, 3), round(crispness, 3))


class _Frames(NamedTuple):
    """These are a mode's frame, and the reference averaged down to the same size."""

    drawn: Pixels
    ideal: Pixels


def measure_quality(
    run: Run, videos: Sequence[VideoOutput], distance: float, report: Report
) -> list[tuple[float, float]]:
    """Return each mode's fidelity and shimmer, as seen from `distance` screen heights away."""
    errors, changes = defaultdict(list), defaultdict(list)
    for moment in moments(run, report):
        # Shimmer is the change in the error from one step to the next.
        advance(run, moment - 1)
        before: dict[VideoOutput, _Frames] = {}
        for group, reference in _drawn_beside_references(run.scene, videos):
            before |= _frames(group, reference)
        advance(run, moment)
        for group, reference in _drawn_beside_references(run.scene, videos):
            for video, now in _frames(group, reference).items():
                changes[video].append(_mean_squared_change(now, before[video]))
            # Fidelity is FLIP's verdict on a sample of the screen's rows.
            density = max(group[0].window[1] * math.radians(distance), _MIN_PIXELS_PER_DEGREE)
            rows = _sample_rows(reference.height, seed=moment)
            wanted = perceive(reference, density, rows)
            for video in group:
                seen = perceive(video.enlarged(video.filtered()), density, rows)
                errors[video].append(float(flip_error(wanted, seen).mean()))
    return [
        (round(1 - fmean(errors[video]), 4), round(math.sqrt(fmean(changes[video])), 2))
        for video in videos
    ]


def measure_psnr(run: Run, videos: Sequence[VideoOutput], report: Report) -> list[float | None]:
    """Return each mode's PSNR against a reference in its palette, or None if they are equal."""
    errors = defaultdict(list)
    for moment in moments(run, report):
        advance(run, moment)
        for group, reference in _drawn_beside_references(run.scene, videos, is_smooth=False):
            full_color, no_error = reference.pixels.copy(), _Frames(*[reference.pixels] * 2)
            for alike in grouped(group, lambda v: (v.mode.palette_name, v.mode.dither)):
                reference.pixels = full_color
                alike[0].apply_palette(reference)
                for video in alike:
                    frames = _Frames(video.enlarged(video.frame).pixels, reference.pixels)
                    errors[video].append(_mean_squared_change(frames, no_error))
    means = [fmean(errors[video]) for video in videos]
    return [round(10 * math.log10(255**2 / mean), 2) if mean else None for mean in means]


def is_laid_out_in_pixels(scene: Scene) -> bool:
    """Return whether a larger frame shows more of the scene, and not the same view more finely."""
    small, large, shrunk = Framebuffer(320, 180), Framebuffer(640, 360), Framebuffer(320, 180)
    scene.draw(small, 1.0)
    scene.draw(large, 1.0)
    downsample(large, shrunk)
    wanted, whole = small.to_rgb().astype(int), large.to_rgb()
    corner, middle = whole[:180, :320], whole[90:270, 160:480]
    errors = [np.abs(wanted - each).mean() for each in (shrunk.to_rgb(), corner, middle)]
    return bool(min(errors[1:]) < errors[0] / 2)


def moments(run: Run, report: Report, count: int = _MOMENTS) -> Iterator[int]:
    """Yield steps that are spread evenly over a run, and end with its last."""
    assert run.length
    for moment in sorted({math.ceil(run.length * (n + 1) / count) for n in range(count)}):
        yield moment
        report(moment / run.length)


def _drawn_beside_references(
    scene: Scene, videos: Sequence[VideoOutput], is_smooth: bool = True
) -> Iterator[tuple[list[VideoOutput], Framebuffer]]:
    """Draw every mode, and yield each group that shares a reference, with that reference.

    `is_smooth` asks for a supersampled reference.
    """
    draw_worlds(scene, videos)
    for group in grouped(videos, lambda v: (v.window, v.rect, round(v.frame.aspect, 9))):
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


def _sample_rows(height: int, seed: int) -> Array1D[np.int64]:
    """Pick a random row from each band, since even spacing would alias with the dither."""
    count = min(height, _JUDGED_ROWS)
    positions = np.arange(count) + np.random.default_rng(seed).random(count)
    return (positions * height / count).astype(np.int64)


@kernel
def _mean_squared_change(now: _Frames, before: _Frames) -> float:
    """Return the mean squared change in `drawn - ideal`, over every channel of every pixel."""
    total = 0
    for y in range(len(now.drawn)):
        for shift in range(0, 24, 8):
            for x in range(now.drawn.shape[1]):
                change = signed((now.drawn[y, x] >> shift) & 255)
                change -= signed((now.ideal[y, x] >> shift) & 255)
                change -= signed((before.drawn[y, x] >> shift) & 255)
                change += signed((before.ideal[y, x] >> shift) & 255)
                total += change * change
    return total / (3 * now.drawn.size)
