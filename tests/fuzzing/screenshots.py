"""Wild and damaged screenshots for `diff` and `view`."""

import io
import math
from pathlib import Path

import numpy as np
from PIL import Image

from retro3d import Framebuffer, Viewer
from retro3d.formats.cub.generate import write_lettered_room
from retro3d.formats.cub.reader import read_cub
from retro3d.grader.screenshot.cropping import candidate_margins, read_screenshot, without_margin
from retro3d.grader.screenshot.diagnosis import diagnose
from retro3d.grader.screenshot.reference import compare
from tests.fuzzing import read


def fuzz_screenshots(rng):
    at = rng.choice([None, (3, 3, 135), (5.5, 5, rng.uniform(-1e6, 1e6))])

    def judge(name):
        pixels = read_screenshot(name)
        margins = candidate_margins(pixels, np.zeros((1, 3)))
        assert all(without_margin(pixels, margin).size for margin in margins)
        Viewer(name).draw(Framebuffer(32, 18))
        if rng.random() < 0.005:  # a diagnosis takes far longer than the rest
            write_lettered_room(Path("room.cub"), force=True)
            cub, _ = read_cub("room.cub")
            diagnosis = diagnose(cub, pixels, at)
            assert math.isfinite(diagnosis.camera.fov)
            assert 0 <= compare(cub, diagnosis)[0] <= 1

    numbers = np.random.default_rng(rng.randrange(2**32))
    blocks = numbers.choice([0, 128, 255], (rng.choice([1, 3, 40]), rng.choice([1, 3, 40]), 4))
    size = [rng.choice([1, 48, 48, 65, 65, 200, 900]) for _ in range(2)]
    file = io.BytesIO()
    Image.fromarray(blocks.astype(np.uint8)).resize(size, 0).save(file, "TGA")
    read("shot.tga", file.getvalue() + bytes(200), judge, rng)


TARGETS = {"screenshots": fuzz_screenshots}
