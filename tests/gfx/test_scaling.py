"""Whole factors and scanlines, at any size of window."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retro3d.app.video_mode import PRESETS, VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.geometry.placement import SCALE_MODES, Rect, fit_rect


@pytest.mark.parametrize(
    ("window", "size"),
    [((1366, 768), (960, 600)), ((1920, 1080), (1280, 1000)), ((1600, 1200), (1600, 1200))],
)
def test_integer_scaling_takes_the_pair_nearest_the_shape(window, size):
    assert fit_rect((320, 200), 4 / 3, Rect(0, 0, *window), "integer")[2:] == size


@given(
    st.sampled_from(list(PRESETS)),
    st.tuples(st.integers(800, 4000), st.integers(600, 2200)),
    st.sampled_from(SCALE_MODES),
)
def test_the_window_shows_the_tube_row_for_row(res, window, mode):
    picture = VideoOutput(VideoMode(res, palette="none", scale=mode, crt=True), window)
    frame, tube, rect = picture.frame, picture.finish(), picture.rect
    assert fit_rect((tube.width, tube.height), tube.aspect, Rect(0, 0, *window), mode) == rect
    assert tube.height == rect.height
    if mode == "integer":
        assert (rect.width % frame.width, rect.height % frame.height) == (0, 0)
        assert frame.pixel_aspect != 1 or rect.width / frame.width == rect.height / frame.height


@pytest.mark.parametrize("mode", SCALE_MODES)
@pytest.mark.parametrize("rows", [70, 100, 130, 213, 250, 300, 384, 410, 540, 777])
def test_scanlines_are_equally_strong(rows, mode):
    picture = VideoOutput(VideoMode("20x100", scale=mode, crt=True), (400, rows))
    picture.frame.clear(0xA0A0A0)
    green = picture.enlarged(picture.finish()).to_rgb()[:, 7, 1]
    spans = np.lib.stride_tricks.sliding_window_view(green, rows // 100 + 2)
    assert spans.min(axis=1) / spans.max(axis=1) == pytest.approx(0.6, abs=0.04)


@pytest.mark.parametrize("rows", [60, 90, 120, 163])
def test_the_crt_has_a_scanline_for_each_row(rows):
    picture = VideoOutput(VideoMode("40x30", crt=True), (400, rows))
    picture.frame.clear(0x808080)
    picture.frame.pixels[15:] &= 0xFFFF00
    column = picture.finish().to_rgb()[:, 20].astype(int)
    is_dark = column[:, 1] < 112
    assert np.count_nonzero(is_dark[1:] & ~is_dark[:-1]) == 30
    assert np.count_nonzero(column[:, 2]) == pytest.approx(rows / 2, abs=1)
