"""With NUMBA_DISABLE_JIT=1 a debugger must see the very picture that compiled code draws."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from retro3d.gfx.post import palette_search
from retro3d.gfx.post.palette_tables import by_brightness, dither_patterns, nearest_colors
from tests.kernels.small_frames import NAMES, save
from tests.support import python


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_picture_is_the_same_without_the_compiler(name):
    Path("plain").mkdir()
    words = "-W", "error", "-m", "tests.kernels.small_frames", "plain", name
    done = python(*words, NUMBA_DISABLE_JIT="1")
    assert (done.returncode, done.stderr) == (0, "")
    compiled, plain = (np.asarray(Image.open(p)) for p in (save(name, "."), f"plain/{name}.png"))
    assert len(np.unique(compiled)) > 2
    assert (compiled != plain).sum() == 0


@pytest.mark.parametrize("make_table", [nearest_colors, dither_patterns])
@pytest.mark.parametrize("count", [3, 20])
def test_the_plain_palette_searches_fill_the_same_tables(make_table, count, monkeypatch):
    colors = by_brightness(tuple(np.random.default_rng(count).integers(2**24, size=count)))
    in_lanes = make_table(colors)
    with monkeypatch.context() as patch:
        patch.setattr(palette_search.config, "DISABLE_JIT", True)
        assert np.array_equal(make_table(colors), in_lanes)
