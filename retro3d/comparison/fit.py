"""How a setting's pixels land on a screen. It depends on sizes alone, and not on the scene."""

import math
from typing import NamedTuple

import numpy as np

from retro3d.app.video_output import VideoOutput
from retro3d.geometry.placement import prescale
from retro3d.gfx.post.upscale import taps


class ScreenFit(NamedTuple):
    """Each is 1 at best. The last two are those of the worse direction."""

    coverage: float  # the picture's share of the screen
    evenness: float  # the narrowest pixel over the widest, in whole screen pixels
    crispness: float  # 1 where no screen pixel is a blend, and about 0.5 where all are

    @property
    def flaws(self) -> list[str]:
        found = {
            "black bars": self.coverage < 0.95,
            "a small picture": self.coverage < 0.6,
            "uneven pixels": self.evenness < 0.9,
            "blur": self.crispness < 0.7,
        }
        return [flaw for flaw, is_found in found.items() if is_found]


def measure_fit(video: VideoOutput) -> ScreenFit:
    times, rect = video.pixel_art_factor(), video.rect
    size = times * video.frame.width, times * video.frame.height
    factors = prescale(size, rect, video.mode.scale) or (0, 0)
    evenness = crispness = 1.0
    for source, target, factor in zip(size, (rect.width, rect.height), factors, strict=True):
        evenness = min(evenness, target // source / math.ceil(target / source))
        weights = (taps(source, target, factor).weights & 255) / 255
        crispness = min(crispness, 1 - 2 * float(np.minimum(weights, 1 - weights).mean()))
    coverage = rect.width * rect.height / math.prod(video.window)
    return ScreenFit(round(coverage, 3), round(evenness, 3), round(crispness, 3))
