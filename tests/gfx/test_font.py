"""The font's letters, and the width of a text."""

import unicodedata

import numpy as np
import pytest

from retro3d import Framebuffer, draw_text, text_width
from retro3d.gfx.draw2d.text import text_mask

LATIN_1 = [chr(code) for code in (*range(33, 127), *range(161, 256))]


def ink(text, scale=1):
    frame = Framebuffer(120, 40)
    draw_text(frame, 0, 2 * scale, text, scale=scale, outline=None)
    return frame.pixels > 0


def test_each_latin_1_character_has_its_own_glyph():
    glyphs = {ink(char).tobytes() for char in [" ", *LATIN_1]}
    assert len(glyphs) == len(LATIN_1) + 1


def test_combining_marks_give_the_same_as_composed_letters():
    for char in LATIN_1:
        assert (ink(unicodedata.normalize("NFD", f"a{char}b")) == ink(f"a{char}b")).all(), char
    assert text_width("q\u0303") == text_width("q")


def test_an_accent_does_not_move_the_line():
    assert (ink("Hg É")[:, :12] == ink("Hg E")[:, :12]).all()
    assert (ink("é")[3:] == ink("e")[3:]).all()


def test_an_unknown_accent_is_dropped_from_a_letter_but_not_from_a_sign():
    assert (ink("ō≠") == ink("o?")).all()


@pytest.mark.parametrize("text", ["Hi", "Ñandú ½", "a\nlonger\n"])
@pytest.mark.parametrize("scale", [1, 2])
def test_the_width_is_that_of_the_ink(text, scale):
    assert text_width(text, scale) == np.flatnonzero(ink(text, scale).any(axis=0))[-1] + 1
    assert text_width("", scale) == 0


@pytest.mark.parametrize("text", ["Hg, j|", "Ñandú ½"])
@pytest.mark.parametrize("scale", [1, 3])
def test_the_outline_is_every_neighbor_of_the_ink(text, scale):
    frame = Framebuffer(60 * scale, 13 * scale)
    draw_text(frame, scale, 3 * scale, text, 2, scale, outline=1)
    dots = frame.pixels[::scale, ::scale]
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(dots == 2, 1), (3, 3))
    assert ((dots > 0) == windows.any(axis=(2, 3))).all()
    assert (frame.pixels == dots.repeat(scale, 0).repeat(scale, 1)).all()
    mask = text_mask(text)
    assert (dots[-len(mask) :, : mask.shape[1]] == mask).all()
