"""The plain versions in the docs do what the kernels do."""

import re

import numpy as np
import pytest

from retro3d import Camera, Framebuffer, Sprite, draw_sprites
from retro3d.geometry.placement import Rect
from retro3d.geometry.vector import Vector
from retro3d.gfx.post.crt import draw_crt
from retro3d.gfx.post.resample import upscale
from retro3d.gfx.sky import SHADES, Sky, shade_sky
from retro3d.kernels import jit
from retro3d.kernels.threads import parallel_for
from tests.kernels.no_cache import NoCache
from tests.support import ROOT


@pytest.fixture
def plain(monkeypatch):
    monkeypatch.setattr(jit, "KernelCache", NoCache)
    names = {"__name__": "manual"}
    for page in "kernels", "sprites", "post-processing":
        text = (ROOT / "docs/how-it-works" / f"{page}.md").read_text("utf-8")
        exec("".join(re.findall(r"^```python\n(.*?)^```$", text, re.M | re.S)), names)
    return names


def noise(width, height):
    frame = Framebuffer(width, height)
    frame.pixels[:] = np.random.default_rng(1).integers(2**24, size=(height, width))
    return frame


def test_lanes(plain):
    first, second = noise(7, 3).pixels, noise(7, 3).pixels
    inv_depth = np.random.default_rng(2).random((3, 7), np.float32) / 5
    plain["darken_plainly"](first, inv_depth)
    parallel_for(plain["darken"], 21, 0, second, inv_depth)
    assert np.array_equal(first, second)


def test_sprites(plain):
    frame, rgba = noise(20, 9), np.random.default_rng(2).integers(256, size=(8, 13, 4), dtype="u1")
    rgb = frame.to_rgb().astype(float)
    plain["draw_sprite"](rgb, rgba, -3, 4)
    draw_sprites(frame, Sprite(rgba), -3, 4)
    assert np.abs(frame.to_rgb() - rgb).max() <= 2


@pytest.mark.parametrize("inv_depth", [0, 0.02, 0.5])
def test_fog(plain, inv_depth):
    frame, levels = noise(1, 1), np.arange(SHADES, dtype=np.uint32) // 4
    frame.depth[:] = inv_depth
    expected = plain["fogged"](frame.to_rgb()[0, 0], inv_depth, (0, 0, -1), levels, 80)
    shade_sky(frame, Camera(), Sky(levels * 0x010101, Vector(0.0, 1.0, 0.0), -1, 0), 80)
    assert np.abs(frame.to_rgb()[0, 0] - expected).max() <= 3


def test_dither(plain):
    black_and_white = np.array([[0.0] * 3, [1.0] * 3])
    pattern = [plain["dithered"](0.25, black_and_white, rank) for rank in range(64)]
    assert np.mean(pattern) == 0.25


def test_upscaling(plain):
    source, target = noise(10, 1), Framebuffer(37, 1)
    upscale(source, target, Rect(0, 0, 37, 1), "sharp")
    assert np.abs(target.to_rgb()[0] - plain["stretched"](source.to_rgb()[0], 37, 3)).max() <= 2


def test_crt(plain):
    source, target = noise(24, 5), Framebuffer(24, 15)
    draw_crt(source, target, "sharp")
    difference = np.abs(target.to_rgb() - plain["on_the_tube"](source.to_rgb()))
    assert difference[:, 1:].mean() < 5  # the plain one has one tint for all channels
