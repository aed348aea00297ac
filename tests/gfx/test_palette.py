"""Frames brought down to a palette, with and without dithering."""

import numpy as np
import pytest

from retro3d import Framebuffer
from retro3d.app.video_output import palette_named
from retro3d.formats.palette import PALETTES
from retro3d.gfx.post.palette import Palette

RANDOM = np.random.default_rng(1)
SOME_COLORS = RANDOM.integers(0, 2**24, 400)
GRAYS = np.arange(256) * 0x010101
LUMINANCE = [0.2126, 0.7152, 0.0722]
EVERY_KIND = PALETTES | {
    "black and white": (0, 0xFFFFFF),
    "256 grays": GRAYS,
    "close": [0x804020 + red * 0x10000 + blue for red in range(16) for blue in range(16)],
    "two close": (0x101010, 0x101011),
    "random": np.unique(SOME_COLORS[:256]),
}


def patches(colors, palette):
    """Each color's 8x8 patch, as a row of 64."""
    frame = Framebuffer(8, 8 * len(colors))
    frame.pixels = np.repeat(colors, 8)[:, None]
    palette.apply(frame)
    return frame.pixels.reshape(-1, 64).astype(int)


def levels(colors):
    return np.asarray(colors)[..., None] >> np.array([16, 8, 0]) & 255


def light(colors):
    level = levels(colors) / 255
    return np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)


@pytest.mark.parametrize("dither", [False, True])
@pytest.mark.parametrize("name", EVERY_KIND)
def test_own_colors_stay_and_all_others_become_one(name, dither):
    colors = np.array(EVERY_KIND[name])
    palette = Palette(tuple(colors), dither)
    assert (patches(colors | 0xAB000000, palette) == colors[:, None]).all()
    frame = Framebuffer(21, 19)  # rows that end in the middle of eight lanes
    frame.pixels = SOME_COLORS[:399].reshape(19, 21)
    palette.apply(frame)
    assert np.isin(frame.pixels, colors).all()


@pytest.mark.parametrize("name", ["black and white", "cga", "ega", "vga", "gray", "256 grays"])
def test_a_dithered_patch_is_as_bright_as_its_color(name):
    colors = np.append(SOME_COLORS[:280], GRAYS)
    shown = patches(colors, Palette(tuple(EVERY_KIND[name]), True))
    assert np.abs((light(shown).mean(axis=1) - light(colors)) @ LUMINANCE).max() < 0.04


def test_a_color_between_the_palettes_own_keeps_the_light_of_each_channel():
    corners = (0, 0xFF, 0xFF00, 0xFFFF, 0xFF0000, 0xFF00FF, 0xFFFF00, 0xFFFFFF)
    for palette in Palette(corners, True), palette_named("vga", True):
        shown = patches(SOME_COLORS, palette)
        assert np.abs(light(shown).mean(axis=1) - light(SOME_COLORS)).mean() < 0.02


def test_without_dither_the_color_is_about_the_nearest():
    def distance(first, second):
        red, green, blue = np.moveaxis(levels(first) - levels(second), -1, 0)
        luma = 0.299 * red + 0.587 * green + 0.114 * blue
        return np.sqrt(luma**2 + (0.6 * (blue - luma)) ** 2 + (0.7 * (red - luma)) ** 2)

    shown = patches(SOME_COLORS, palette_named("vga", False))[:, 0]
    least = distance(SOME_COLORS[:, None], PALETTES["vga"]).min(axis=1)
    assert (distance(SOME_COLORS, shown) < least + 6).all()


def test_vga_keeps_grass_green_and_the_sky_smooth():
    vga = palette_named("vga", True)
    grass = levels(patches([0x4C9A3C, 0x2F6B2A, 0x6FAE4A, 0x1E4020, 0x5A8040], vga))
    assert (grass[..., 1] > 0.9 * grass.max(axis=2)).all()
    sky = np.linspace((60, 130, 220), (200, 220, 240), 141).astype(int) @ [2**16, 2**8, 1]
    shown = levels(patches(sky, vga))
    assert np.abs(np.diff(shown.mean(axis=1) @ LUMINANCE)).max() < 3
    assert (shown.argmax(axis=2) == 2).mean() > 0.99


def test_shades_of_one_hue_go_by_brightness_alone():
    reds = Palette((0, 0x550000, 0xAA0000, 0xFF0000), False)
    shown = patches([0x000020, 0x0000FF, 0x00C000, 0xE0FFFF], reds)[:, 0]
    assert shown.tolist() == [0, 0x550000, 0xAA0000, 0xFF0000]


@pytest.mark.parametrize("name", PALETTES)
def test_white_text_on_black_stays_solid(name):
    white, black = levels(patches([0xFFFFFF, 0], palette_named(name, True))).mean(axis=2)
    assert white.min() - black.max() > 150


@pytest.mark.parametrize("dither", [False, True])
def test_15_bit_color_has_32_levels_and_its_dither_keeps_the_rest(dither):
    frame, wanted = Framebuffer(4 * 256 + 3, 8), np.arange(4 * 256 + 3) // 4 % 256
    frame.pixels = wanted << 16 | (255 - wanted) << 8 | 0xFF000084
    palette_named("15bit", dither).apply(frame)
    shown = frame.to_rgb().astype(int)
    assert set(shown[..., 0].flat) == {step << 3 | step >> 2 for step in range(32)}
    assert (frame.pixels & 0xFF0000FF == 0x84).all()
    assert (shown[:4] == shown[4:]).all()
    means = shown[:4, :1024].reshape(4, 256, 4, 3).mean(axis=(0, 2))
    errors = np.abs([means[:, 0] - np.arange(256), means[::-1, 1] - np.arange(256)])
    assert errors.max() <= 1 if dither else 4 <= errors.max() <= 5


@pytest.mark.parametrize("dither", [False, True])
@pytest.mark.parametrize("name", ["vga", "close"])
@pytest.mark.parametrize("width", [40, 64, 200, 515])
def test_a_pixel_does_not_depend_on_its_row(name, dither, width):
    """Long rows are looked up ahead and their runs are copied, but eight columns never are."""
    random, palette = np.random.default_rng(width), Palette(tuple(EVERY_KIND[name]), dither)
    colors = random.choice([*SOME_COLORS, *EVERY_KIND[name]], 40 * width)
    pixels = colors.repeat(random.choice([1, 1, 1, 1, 5, 63, 150], len(colors)))[: 40 * width]
    frame = Framebuffer(width, 40)
    frame.pixels = pixels = pixels.reshape(40, width)
    palette.apply(frame)
    for x in range(0, width, 8):
        column = Framebuffer(min(8, width - x), 40)
        column.pixels = pixels[:, x : x + 8]
        palette.apply(column)
        assert np.array_equal(frame.pixels[:, x : x + 8], column.pixels)
