import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

from retro3d.formats.gif import write_gif

Y, X = np.indices((60, 80))
GRADIENT = np.dstack([3 * X, 4 * Y, 0 * X]).astype(np.uint8)


def played(frames, size=None):
    file = io.BytesIO()
    write_gif(file, [(Image.fromarray(frame), 0.05) for frame in frames], size)
    frames = ImageSequence.Iterator(Image.open(file))
    return np.array([np.asarray(frame.convert("RGB"), int) for frame in frames])


def test_still_pixels_hold_while_new_colors_come():
    frames = np.array([GRADIENT] * 5)
    for number in (1, 2, 3, 4):
        frames[number, :30, :, 2] = 80 * min(number, 3)
    shown = played(frames)
    assert (shown[:, 30:] == shown[0, 30:]).all()
    assert (shown[4] == shown[3]).all()
    assert np.abs(shown - frames).max() < 20


@pytest.mark.parametrize("count", [1, 2, 4, 255, 256])
def test_up_to_256_colors_are_exact(count):
    random = np.random.default_rng(count)
    colors = random.integers(0, 256, (count, 3), np.uint8)
    frames = colors[random.integers(0, count, (3, 60, 80))]
    assert np.array_equal(played(frames), frames)


def test_frames_of_another_size_are_brought_to_the_first():
    shown = played([GRADIENT, np.full((6, 8, 3), 9, np.uint8), GRADIENT])
    assert (shown[1] == 9).all()
    assert np.array_equal(shown[0], shown[2])
