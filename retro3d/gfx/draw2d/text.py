"""Text drawing, in the bundled bitmap font."""

import math
import re
import unicodedata
from functools import cache, lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from retro3d.argument_errors import raise_for_bad_argument
from retro3d.bundled import ASSETS
from retro3d.errors import check_range
from retro3d.gfx.color import BLACK, WHITE, Color, parse_color
from retro3d.gfx.framebuffer import Framebuffer, LoggedText
from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import kernel
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES, floats, gather, ints, load, minimum, ramp, store, where

GLYPH_HEIGHT = 9  # capitals take seven rows and descenders two
LINE_HEIGHT = 10
_HEADROOM, _BASELINE = 2, 7  # Accents may rise this many rows above the top of a capital.
_ABOVE = 230  # Unicode's combining class for a mark that goes over its letter
_GRAPHEME = re.compile(".[\u0300-\u036f]*")  # a character and its combining marks
_TRANSPARENT = -1
_ALIGNMENTS = {"left": 0, "center": 1, "right": 2}  # in halves of the width


def draw_text(
    frame: Framebuffer,
    x: float,
    y: float,
    text: str,
    color: Color = WHITE,
    scale: int = 1,
    align: Literal["left", "center", "right"] = "left",
    outline: Color | None = BLACK,
) -> None:
    """Draw lines of text downwards from `y`. The outline keeps them readable on any image."""
    try:
        if not 1 <= scale <= 256:
            check_range("scale", scale, 1, 256)
        if align not in _ALIGNMENTS:
            raise ValueError(f"align must be one of {', '.join(_ALIGNMENTS)}, not {align!r}")
        ink, edge = parse_color(color), _TRANSPARENT if outline is None else parse_color(outline)
        pixels, halves, row = frame._flush(), _ALIGNMENTS[align], 0
        for line in text.split("\n"):
            _blit_mask.call(pixels, text_mask(line), x, y, row, halves, scale, ink, edge)
            if frame._text_log is not None:
                left = x - text_width(line, scale) * halves // 2
                frame._text_log.append(LoggedText(line, left, y + row * int(scale), int(scale)))
            row += LINE_HEIGHT
    except Exception as error:
        raise_for_bad_argument(draw_text, error, locals())
        raise


def text_width(text: str, scale: int = 1) -> int:
    """Return the width of the longest line, in pixels."""
    try:
        widths = [text_mask(line).shape[1] - 2 if line else 0 for line in text.split("\n")]
        return max(widths) * int(check_range("scale", scale, 1, 256))
    except Exception as error:
        raise_for_bad_argument(text_width, error, locals())
        raise


@lru_cache(maxsize=64)
def wrap(text: str, width: int) -> str:
    """Break lines between words so that they fit in `width` pixels at scale 1."""
    lines = []
    for paragraph in text.split("\n"):
        first, *others = paragraph.split(" ")
        lines.append(first)
        for word in others:
            if text_width(f"{lines[-1]} {word}") <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
    return "\n".join(lines)


@cache
def _font() -> dict[str, str]:
    lines = (ASSETS / "font.txt").read_text("utf-8").splitlines()
    return {line[0]: line[2:] for line in lines}


def _bitmap(char: str) -> NDArray[np.bool_]:
    return np.array([[dot == "#" for dot in row] for row in _font()[char].split()])


@lru_cache(maxsize=1024)
def _glyph(grapheme: str) -> NDArray[np.bool_]:
    """Return a character's bitmap, with headroom above it and a blank column after it.

    A letter that the font lacks is composed from its base letter and one accent that the font has.
    """
    font, accent = _font(), ""
    if grapheme not in font:
        letter, *marks = list(unicodedata.normalize("NFD", grapheme))
        if letter in font and letter.isalpha():
            accent = next((mark for mark in marks if mark in font), "")
            grapheme = "\N{LATIN SMALL LETTER DOTLESS I}" if letter == "i" and accent else letter
        else:
            grapheme = "?"
    bitmap = _bitmap(grapheme)
    bitmap = np.pad(bitmap, ((_HEADROOM, GLYPH_HEIGHT - len(bitmap)), (0, 0)))
    return np.pad(_accented(bitmap, accent) if accent else bitmap, ((0, 0), (0, 1)))


def _accented(letter: NDArray[np.bool_], accent: str) -> NDArray[np.bool_]:
    """Return a letter's bitmap with an accent centered over it or under it."""
    mark, top = _bitmap(accent), _HEADROOM + _BASELINE
    if unicodedata.combining(accent) == _ABOVE:
        if letter[_HEADROOM].any():  # A tall letter gives up a row near its foot, to make room.
            letter[1 : top - 1] = letter[: top - 2]
        top = max(int(letter.any(axis=1).argmax()) - 1 - len(mark), 0)
    if letter.shape[1] % 2 == 0 and mark.shape[1] == 3:  # Widen the mark, so that it centers.
        mark = mark[:, [0, 1, 1, 2]]
    height, width = mark.shape
    letter = np.pad(letter, ((0, 0), (0, max(width - letter.shape[1], 0))))
    left = (letter.shape[1] - width + 1) // 2
    letter[top : top + height, left : left + width] |= mark
    return letter


@lru_cache(maxsize=512)
def text_mask(line: str) -> NDArray[np.uint8]:
    """Return a line's mask: 2 for text, 1 for outline and 0 for neither, with a 1 pixel margin."""
    graphemes = _GRAPHEME.findall(unicodedata.normalize("NFC", line))
    bitmap = np.concatenate([_glyph(each) for each in graphemes or " "], axis=1)
    if not bitmap[:_HEADROOM].any():
        bitmap = bitmap[_HEADROOM:]
    mask = np.zeros((len(bitmap) + 2, bitmap.shape[1] + 1), np.uint8)
    mask[1:-1, 1:] = bitmap
    # Dilate the text by one pixel, first vertically and then horizontally.
    tall = mask.copy()
    tall[1:] |= mask[:-1]
    tall[:-1] |= mask[1:]
    dilated = tall.copy()
    dilated[:, 1:] |= tall[:, :-1]
    dilated[:, :-1] |= tall[:, 1:]
    return dilated + mask


@Unchecked
@kernel
def _blit_mask(
    pixels: Array2D[np.uint32],
    mask: Array2D[np.uint8],
    x: float,
    y: float,
    first_row: int,
    alignment: int,
    enlargement: float,
    color: int,
    outline: int,
) -> None:
    """Draw a line's mask, enlarged and clipped. It starts `first_row` font rows below `y`."""
    (height, width), (rows, columns), scale = pixels.shape, mask.shape, int(enlargement)
    x -= (columns - 2) * scale * alignment // 2 + scale
    y += (first_row + GLYPH_HEIGHT + 1 - rows) * scale  # Only the mask's bottom is fixed.
    if not (-columns * scale < x < width and -rows * scale < y < height):  # NaN fails this too.
        return
    left, top, least_shown = math.floor(x), math.floor(y), 2 if outline == _TRANSPARENT else 1
    right = min(left + columns * scale, width)
    for start in range(max(left, 0), right, LANES):
        # Find which columns of the mask these eight pixels show, and then go down them.
        sources = minimum(ints((floats(ramp() + (start - left)) + 0.5) / scale), columns - 1)
        count = min(right - start, LANES)
        for row in range(rows):
            values = gather(mask, sources, row * columns)
            is_shown = (values >= least_shown) & (ramp() < count)
            colors = where(values == 2, color, outline)
            for line in range(max(top + row * scale, 0), min(top + (row + 1) * scale, height)):
                offset, room = line * width + start, width - start
                store(pixels, offset, where(is_shown, colors, load(pixels, offset, room)), room)
