"""The HUD layout puts things where their anchors say, at any scale."""

import numpy as np
import pytest

from retro3d import Framebuffer
from retro3d.gfx.draw2d.text import text_width
from retro3d.ui.layout import BOTTOM, CENTER, LEFT, MIDDLE, RIGHT, TOP, anchor, draw_labels

RED, GREEN = 0xFF0000, 0x00FF00


def box_of(frame, color):
    ys, xs = np.nonzero(frame.pixels == color)
    return xs.min(), ys.min(), xs.max() + 1, ys.max() + 1


@pytest.mark.parametrize(
    ("across", "down", "offset", "box"),
    [
        (LEFT, TOP, (4, 2), (8, 4, 28, 16)),
        (CENTER, MIDDLE, (0, 0), (310, 180, 330, 192)),
        (RIGHT, BOTTOM, (-4, -8), (612, 344, 632, 356)),
    ],
)
def test_a_plate_lines_up_with_its_anchors_side(across, down, offset, box):
    frame = Framebuffer(640, 360)
    anchor(frame, across, down).plate(*offset, 10, 6, RED)
    assert box_of(frame, RED) == box


def test_a_hud_at_three_times_the_size_is_the_same_hud():
    small, large = Framebuffer(320, 180), Framebuffer(960, 540)
    for frame in small, large:
        corner = anchor(frame, RIGHT, BOTTOM)
        corner.band(-30, 30, 0x202020)
        corner.stack(-4, -22, [("one", RED), ("three", GREEN)])
        corner.moved(-60, -20).bar(0, 0, 40, 6, 0.25, GREEN)
        anchor(frame, LEFT, TOP).text(4, 4, "big", size=2)
        draw_labels(frame, [("left", RED), ("next", GREEN)])
    assert np.array_equal(small.pixels.repeat(3, 0).repeat(3, 1), large.pixels)


@pytest.mark.parametrize(("share", "filled"), [(-1, 2), (0.25, 11), (1, 40), (7, 40)])
def test_a_bar_is_filled_by_its_share_inside_its_border(share, filled):
    frame = Framebuffer(320, 180)
    anchor(frame, LEFT, TOP).bar(0, 0, 40, 6, share, GREEN)
    assert np.count_nonzero(frame.pixels[3] == GREEN) == filled


def test_a_row_leaves_out_what_would_be_cut():
    needed = 4 + text_width("first") + 10 + text_width("second")
    for width in needed - 1, needed:
        draw_labels(frame := Framebuffer(width, 20), [("first", RED), ("second", GREEN)])
        assert (RED in frame.pixels, GREEN in frame.pixels) == (True, width == needed)
