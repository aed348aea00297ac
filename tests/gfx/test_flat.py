"""The framebuffer and what is drawn flat on it: lines, text and sprites."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from retro3d import Framebuffer, Sprite, draw_line, draw_sprites, draw_text, fill_rect
from retro3d.gfx.draw2d.text import text_width


def test_a_frame_converts_saves_and_shows_itself():
    frame = Framebuffer(3, 2)
    frame.pixels[1, 2] = 0xAA112233
    frame.save("a.png")
    assert frame.to_rgb()[1, 2].tolist() == [0x11, 0x22, 0x33]
    assert np.array_equal(Image.open("a.png"), frame.to_rgb())
    assert frame._repr_png_().startswith(b"\x89PNG")


def test_a_frame_guards_its_size():
    for size in (0, 5), (7681, 5), (5, 4321):
        with pytest.raises(ValueError, match="between"):
            Framebuffer(*size)
    with pytest.raises(ValueError, match="broadcast"):
        Framebuffer(8, 8).pixels = np.zeros((2, 2), np.uint32)


def test_wild_lines_and_rectangles_are_clipped():
    frame = Framebuffer(9, 9)
    draw_line(frame, -1e300, 4.5, 1e300, 4.5, 1)
    draw_line(frame, 0, 0, np.nan, np.inf, 2)
    fill_rect(frame, np.nan, 0, 9, 9, 3)
    fill_rect(frame, -5, -5, 7, 6, 0xFF00, opacity=0.5)
    assert frame.pixels[4].tolist() == [1] * 9
    assert (frame.pixels[0, :3].tolist(), np.count_nonzero(frame.pixels)) == (
        [0x7F00, 0x7F00, 0],
        11,
    )


def test_text_is_outlined_scaled_and_clipped():
    small, large, cut = Framebuffer(30, 12), Framebuffer(60, 24), Framebuffer(10, 5)
    draw_text(small, 1, 1, "Té☃", 2, outline=1)
    draw_text(large, 2, 2, "Té?", 2, outline=1, scale=2)
    draw_text(cut, -2, -3, "Té?", 2, outline=1)
    assert small.pixels[1, :7].tolist() == [1, 2, 2, 2, 2, 2, 1]
    assert np.array_equal(large.pixels, np.kron(small.pixels, np.ones((2, 2))))
    assert np.array_equal(cut.pixels, small.pixels[4:9, 3:13])
    assert text_width("T\nTT", 3) == 33


@given(st.integers(0, 10**6), st.integers(1, 25), st.integers(1, 25), st.booleans(), st.booleans())
def test_sprites_match_naive_blits(seed, width, height, is_soft, is_tinted):
    rng = np.random.default_rng(seed)
    rgba = rng.integers(0, 256, (height, width, 4), np.uint8)
    if not is_soft:
        rgba[..., 3] = 255 * (rgba[..., 3] > 100)
    xs, ys, tints = *rng.uniform(-30, 45, (2, 25)), rng.integers(0, 2**24, 25)
    frame, expected = Framebuffer(37, 29), np.full((110, 110, 3), 0x40, float)
    frame.clear(0x404040)
    draw_sprites(frame, Sprite(rgba), xs, ys, tints=tints if is_tinted else None)
    for x, y, tint in zip(xs + 30, ys + 30, tints, strict=True):
        color = rgba[..., :3] * ((tint >> np.array([16, 8, 0]) & 255) / 255 if is_tinted else 1.0)
        place = expected[int(y) : int(y) + height, int(x) : int(x) + width]
        place += (color - place) * (rgba[..., 3:] / 255)
    assert np.abs(frame.to_rgb() - expected[30:59, 30:67]).max() <= 5 * is_soft + is_tinted


def test_sprites_turn_counter_clockwise_and_animate():
    frames = np.random.default_rng(1).integers(0, 256, (2, 6, 6, 4), np.uint8) | np.uint8(
        [0, 0, 0, 255]
    )
    frame = Framebuffer(24, 6)
    draw_sprites(
        frame,
        Sprite(frames),
        [0, 6, 12, 18],
        [0] * 4,
        angles=[0, 90, 180, -90],
        frames=[0, 0, 1, 3],
    )
    expected = [np.rot90(frames[n // 2], n)[..., :3] for n in range(4)]
    assert np.array_equal(frame.to_rgb(), np.hstack(expected))


def test_a_sprite_comes_from_a_file_with_its_alpha(tmp_path):
    Image.fromarray(np.uint8([[(255, 128, 0, 255), (9, 9, 9, 0)]])).save(tmp_path / "hero.png")
    frame = Framebuffer(2, 1)
    frame.clear(0x0000FF)
    draw_sprites(frame, Sprite(tmp_path / "hero.png"), 0, 0)
    assert frame.to_rgb().tolist() == [[[255, 128, 0], [0, 0, 255]]]


def test_sprites_check_their_arguments():
    frame, sprite = Framebuffer(8, 8), Sprite(np.full((2, 2, 4), 255, np.uint8))
    draw_sprites(frame, sprite, [np.nan, 1e300, -np.inf, 2**62], [0, 0, np.nan, 0])
    draw_sprites(frame, sprite, [], [])
    assert not frame.pixels.any()
    for options in {"ys": [1, 2]}, {"ys": [1], "tints": [1, 2]}, {"ys": [1], "angles": np.nan}:
        with pytest.raises(ValueError, match="must"):
            draw_sprites(frame, sprite, [1], **options)
    with pytest.raises(ValueError, match="too large"):
        draw_sprites(frame, Sprite(np.zeros((1, 999, 4), "u1"), (999, 999)), [0], [0], angles=45)
    with pytest.raises(ValueError, match="uint8"):
        Sprite(np.zeros((2, 2, 3), np.uint8))
