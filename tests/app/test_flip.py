"""Our FLIP beside the values of its authors' own program, flip-evaluator 1.7."""

import numpy as np
import pytest

from retro3d import Framebuffer
from retro3d.comparison.flip import flip_error, perceive

Y, X = np.indices((40, 61))
RAMP = X * 4 << 16 | Y * 6 << 8 | 90
PAIRS = {
    "gray and checkers": (0 * X + 0xBCBCBC, (X + Y) % 2 * 0xFFFFFF),
    "bands": (RAMP, RAMP & 0xC0C0C0),
    "blocks": (RAMP, RAMP[Y // 8 * 8, X // 8 * 8]),
    "moved edge": ((X > Y) * 0xFF8000, (X > Y + 2) * 0xFF8000),
    "point": (0 * X, ((X == 30) & (Y == 0)) * 0xFFFFFF),
    "green and blue": (0 * X + 0x00FF00, 0 * X + 0x0000FF),
    "noise": ((X * 7919 + Y * 104729) ** 2 % 2**24, RAMP),
}
# The mean error and the largest, at 20 and at 67 pixels a degree.
THEIRS = {
    "gray and checkers": (0.777984, 0.984676, 0.021124, 0.519374),
    "bands": (0.481127, 0.820992, 0.475248, 0.698007),
    "blocks": (0.401201, 0.776535, 0.399273, 0.764957),
    "moved edge": (0.070332, 0.984139, 0.124484, 0.963568),
    "point": (0.001111, 0.991478, 0.004663, 0.96824),
    "green and blue": (1.0, 1.0, 1.0, 1.0),
    "noise": (0.878207, 0.991369, 0.815658, 0.978655),
}


def frame_of(pixels):
    frame = Framebuffer(61, 40)
    frame.pixels = pixels
    return frame


def errors(name, pixels_per_degree, rows=range(40)):
    return flip_error(*(perceive(frame_of(p), pixels_per_degree, rows) for p in PAIRS[name]))


@pytest.mark.parametrize("name", PAIRS)
def test_the_error_is_what_the_authors_program_gives(name):
    near, far = errors(name, 20), errors(name, 67)
    ours = near.mean(), near.max(), far.mean(), far.max()
    assert ours == pytest.approx(THEIRS[name], rel=2e-3, abs=2e-5)


def test_some_rows_come_out_as_they_do_in_the_whole():
    assert np.allclose(errors("noise", 45, [0, 17, 39]), errors("noise", 45)[[0, 17, 39]])


def test_a_picture_does_not_differ_from_itself():
    seen = perceive(frame_of(RAMP), 67, range(40))
    assert not flip_error(seen, seen).any()
