"""Damaged palettes of each kind, and wild sizes for the passes that compare them."""

from functools import partial

import numpy as np

import retro3d
from retro3d.app.video_mode import VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.comparison.flip import flip_error, perceive
from retro3d.formats.palette import load_palette
from retro3d.gfx.post.resample import downsample
from tests.fuzzing import read

_SWATCH = b"\0\1\0\0\0\x16\0\1\0\0RGB ?\x80\0\0%b\0\0\0\0\0\0"
ASE = b"ASEF\0\1\0\0\0\0\0\2" + _SWATCH % b"?\0\0\0" + _SWATCH % b"\0\0\0\0"


def fuzz_passes(rng):
    def size():
        return [rng.choice([1, 2, 7, 8, 9, rng.randint(1, 200)]) for _ in range(2)]

    mode = VideoMode("{}x{}".format(*size()), None, "15bit", "scale2x", True, rng.random() < 0.5)
    video, small = VideoOutput(mode, size()), retro3d.Framebuffer(*size())
    numbers = np.random.default_rng(rng.randrange(2**32))
    video.frame.pixels = numbers.integers(2**32, size=video.frame.pixels.shape)
    downsample(video.enlarged(video.finish()), small)
    view = rng.uniform(8, 200), [-5, 0, small.height - 1, 999]
    seen = perceive(small, *view)
    small.clear(rng.randrange(2**24))
    assert 0 <= flip_error(seen, perceive(small, *view)).max() <= 1.001


TARGETS = {
    "jasc": partial(read, "a.pal", b"JASC-PAL\n0100\n2\n255 0 9\n0 0 0\n", load_palette),
    "paint-net": partial(read, "a.txt", b";paint.net\nFF102030\n80FFffFF\n", load_palette),
    "swatches": partial(read, "a.ase", ASE, load_palette),
    "passes": fuzz_passes,
}
