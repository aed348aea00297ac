"""Supersampling and Scale2x, beside plain versions."""

import numpy as np
import pytest

import retro3d
from retro3d import Framebuffer
from retro3d.app.settings import load_saved_mode, save_mode, settings_path
from retro3d.app.video_mode import VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.gfx.post.scale2x import scale_pixel_art


def plain_scale2x(pixels):
    padded, result = np.pad(pixels, 1, "edge"), pixels.repeat(2, 0).repeat(2, 1)
    for y, x in np.ndindex(pixels.shape):
        (_, b, _), (d, e, f), (_, h, _) = padded[y : y + 3, x : x + 3]
        if b != h and d != f:
            result[2 * y, 2 * x : 2 * x + 2] = d if d == b else e, f if b == f else e
            result[2 * y + 1, 2 * x : 2 * x + 2] = d if d == h else e, f if h == f else e
    return result


def plain_scale3x(pixels):
    padded, result = np.pad(pixels, 1, "edge"), pixels.repeat(3, 0).repeat(3, 1)
    for y, x in np.ndindex(pixels.shape):
        (a, b, c), (d, e, f), (g, h, i) = padded[y : y + 3, x : x + 3]
        if b != h and d != f:
            changes = [
                [d == b, (d == b and e != c) or (b == f and e != a), b == f],
                [
                    (d == b and e != g) or (d == h and e != a),
                    0,
                    (b == f and e != i) or (h == f and e != c),
                ],
                [d == h, (d == h and e != i) or (h == f and e != g), h == f],
            ]
            colors = [[d, b, f], [d, e, f], [d, h, f]]
            result[3 * y : 3 * y + 3, 3 * x : 3 * x + 3] = np.where(changes, colors, e)
    return result


@pytest.mark.parametrize(("factor", "plain"), [(2, plain_scale2x), (3, plain_scale3x)])
@pytest.mark.parametrize("size", [(1, 1), (4, 3), (37, 21), (2560, 2)])
def test_pixel_art_follows_its_rule_and_ignores_the_top_byte(size, factor, plain):
    small, large = Framebuffer(*size), Framebuffer(factor * size[0], factor * size[1])
    colors, junk = np.random.default_rng(1).integers(3, size=(2, *size[::-1]))
    small.pixels = colors | junk << 24
    scale_pixel_art(small, large)
    assert (large.pixels == plain(colors)).all()


def test_scale2x_is_left_to_the_window_and_needs_room():
    def picture(**options):
        return retro3d.render(retro3d.Space, res="64x36", palette="ega", **options).pixels

    assert np.array_equal(picture(scale="scale2x"), picture())
    doubled = plain_scale2x(picture()).repeat(2, 0).repeat(2, 1)
    assert np.array_equal(picture(scale="scale2x", window=(256, 144)), doubled)
    assert np.array_equal(picture(scale="scale2x", window=(192, 108)), plain_scale3x(picture()))
    assert np.array_equal(picture(scale="scale2x", window=(96, 54)), picture(window=(96, 54)))


class Noise(retro3d.Scene):
    def update(self, controls, dt):
        pass

    def draw(self, frame, blend=1.0):
        frame.pixels = np.random.default_rng(2).integers(2**24, size=frame.pixels.shape)

    def draw_hud(self, frame):
        frame.pixels[0] = 0x123456


@pytest.mark.parametrize("factor", [2, 3, 4])
def test_supersampling_averages_the_worlds_light_and_leaves_the_hud(factor):
    large = Framebuffer(13 * factor, 5 * factor)
    Noise().draw(large)
    light = (large.to_rgb().reshape(5, factor, 13, factor, 3) ** 2.0).mean(axis=(1, 3))
    frame = retro3d.render(Noise, res="13x5", supersample=factor)
    assert np.abs(frame.to_rgb() - np.sqrt(light))[1:].max() < 0.501
    assert (frame.pixels[0] == 0x123456).all()


def test_supersampling_stops_at_the_largest_frame():
    video = VideoOutput(VideoMode("3000x10", supersample=4), (64, 64))
    assert video.nbytes == (1 + 2 * 2) * video.frame.nbytes


def test_kept_settings_open_with_and_without_supersampling():
    save_mode(mode := VideoMode("psx", scale="scale2x", supersample=2))
    assert load_saved_mode() == mode
    settings_path().write_text('res = "dos"\nscale = "sharp"\ndither = true\ncrt = false\n')
    assert load_saved_mode() == VideoMode("dos", dither=True)
