"""Checking that text can be made out.

A scene's text is known, since `draw_text` logs it. A screenshot's has to be found by its look.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retro3d.comparison.features import distance
from retro3d.comparison.flip import Floats, lab_colors
from retro3d.geometry.placement import Size
from retro3d.gfx.draw2d.text import GLYPH_HEIGHT, text_mask
from retro3d.gfx.framebuffer import Framebuffer, LoggedText

_MIN_INK_CONTRAST = 12.0  # in L*a*b*
_MAX_WRONG_DOTS = 0.15  # for each dot of ink
_MAX_CUT_OFF = 0.02  # of a line's ink

_TILE = (12, 36)  # A tile holds a few letters whose strokes are one to three pixels wide.
_STROKE_CONTRAST = 30.0  # in lightness
_MIN_STROKES = (0.04, 0.08)  # the shares of a tile that lie on level and on upright strokes
_MIN_CORRELATION = 0.7  # Smooth fonts keep this much at 8 pixels high, and lose it at 6.
_MAX_ROWS, _MIN_ROWS = 1440, 90


def legible_lines(frame: Framebuffer, log: Sequence[LoggedText]) -> dict[str, bool]:
    """Say of each line whether it shows. It is enough that one copy does, such as over a shadow."""
    lines: dict[str, bool] = {}
    for line in log:
        if line.text.strip() and math.isfinite(line.x + line.y):
            lines[line.text] = lines.get(line.text, False) or _is_legible(frame, line)
    return lines


def _is_legible(frame: Framebuffer, line: LoggedText) -> bool:
    """Check that a line is in the frame, and that its dots differ from those around them."""
    mask, scale = text_mask(line.text), line.scale
    rows, columns = np.nonzero(mask)
    is_ink = mask[rows, columns] == 2
    # The mask has a margin of one dot, and only its bottom is at a fixed place.
    x = np.floor(line.x + (columns - 1) * scale) + scale // 2
    y = np.floor(line.y + (rows + GLYPH_HEIGHT + 1 - len(mask)) * scale) + scale // 2
    is_inside = (x >= 0) & (x < frame.width) & (y >= 0) & (y < frame.height)
    if not is_ink.any() or is_inside[is_ink].mean() < 1 - _MAX_CUT_OFF:
        return False
    dots = lab_colors(frame.pixels[y[is_inside].astype(int), x[is_inside].astype(int)])
    is_ink = is_ink[is_inside]
    ink, paper = dots[is_ink].mean(axis=0), dots[~is_ink].mean(axis=0)
    is_wrong = (distance(dots, ink) < distance(dots, paper)) != is_ink
    has_contrast = distance(ink, paper) >= _MIN_INK_CONTRAST
    return bool(has_contrast and is_wrong.sum() <= _MAX_WRONG_DOTS * is_ink.sum())


class Lettering:
    """Lettering holds the tiles of a picture that are dense with thin, strong strokes."""

    def __init__(self, picture: Framebuffer) -> None:
        lightness = _lightness(picture)
        self._levels: list[tuple[Size, NDArray[np.bool_], Floats]] = []
        # Each level of a pyramid finds smaller letters than the last. A large letter's outline is
        # thin enough to be found again, but need not survive, so each level claims what it finds.
        claimed = np.zeros((1, 1), np.float32)
        for size in _pyramid(*lightness.shape):
            level, claimed = _resized(lightness, size), _resized(claimed, size).copy()
            shares = [
                _tiles(_strokes(level, n) & (claimed < 0.5)).mean(axis=(2, 3)) for n in (0, 1)
            ]
            is_text = (shares[0] > _MIN_STROKES[0]) & (shares[1] > _MIN_STROKES[1])
            if is_text.any():
                self._levels.append((size, is_text, _detail(_tiles(level)[is_text])))
                _tiles(claimed)[is_text] = 1

    def lost(self, shown: Framebuffer) -> tuple[int, int]:
        """Count the tiles whose strokes no longer match the picture's, and all the tiles."""
        lightness, lost, count = _lightness(shown), 0, 0
        for size, is_text, wanted in self._levels:
            seen = _detail(_tiles(_resized(lightness, size))[is_text])
            correlation = (wanted * seen).sum(axis=(1, 2))
            lost += int((correlation < _MIN_CORRELATION).sum())
            count += len(wanted)
        return lost, count


def _pyramid(height: int, width: int) -> list[Size]:
    """Return sizes that grow to the given one, each by the square root of two."""
    sizes = [(round(width / 2 ** (n / 2)), round(height / 2 ** (n / 2))) for n in range(9, -1, -1)]
    return [size for size in sizes if size[0] >= _TILE[1] and size[1] >= _MIN_ROWS]


def _lightness(frame: Framebuffer) -> Floats:
    """Return gray levels from 0 to 100, at no more rows than the pyramid's finest level."""
    gray = frame.to_image().convert("L").reduce(math.ceil(frame.height / _MAX_ROWS))
    return np.asarray(gray, np.float32) * np.float32(100 / 255)


def _resized(image: Floats, size: Size) -> Floats:
    return np.asarray(Image.fromarray(image).resize(size, Image.Resampling.HAMMING))


def _strokes(lightness: Floats, axis: int) -> NDArray[np.bool_]:
    """Mark the pixels that are much lighter, or much darker, than those on both sides."""
    is_stroke = np.zeros(lightness.shape, bool)
    for reach in 1, 2:
        before, after = (lightness - np.roll(lightness, n, axis) for n in (reach, -reach))
        is_stroke |= (before * after > 0) & (np.minimum(abs(before), abs(after)) > _STROKE_CONTRAST)
    return is_stroke


def _tiles(image: NDArray[Any]) -> NDArray[Any]:
    """Return tiles that overlap by half, so that some tile holds each line of text whole."""
    windows = np.lib.stride_tricks.sliding_window_view(image, _TILE, writeable=True)
    return windows[:: _TILE[0] // 2, :: _TILE[1] // 2]


def _detail(tiles: Floats) -> Floats:
    """Scale tiles to unit length, without each row's mean, which even a smeared line keeps."""
    detail = tiles - tiles.mean(axis=2, keepdims=True)
    return np.asarray(detail / (np.linalg.norm(detail, axis=(1, 2), keepdims=True) + 1e-3))
