"""Text drawing, in the bundled bitmap font.

A column of a glyph is one number, with a bit for each dot from the top down. A line of text is its
glyphs' columns joined together, and its outline takes only a few shifts.
"""

import math
import re
import unicodedata
from functools import cache, lru_cache
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from retro3d.argument_errors import raise_for_bad_argument
from retro3d.bundled import ASSETS
from retro3d.errors import check_range
from retro3d.gfx.color import BLACK, WHITE, Color, parse_color
from retro3d.gfx.framebuffer import Framebuffer, LoggedText
from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    any_set,
    floats,
    gather,
    ints,
    load,
    minimum,
    ramp,
    store,
    where,
)

GLYPH_HEIGHT = 9  # capitals take seven rows and descenders two
LINE_HEIGHT = 10
_HEADROOM, _BASELINE = 2, 7  # Accents may rise this many rows above the top of a capital.
_ROWS = 1 + _HEADROOM + GLYPH_HEIGHT + 1  # with the outline above and below
_ROW_BITS = 1 << np.arange(_ROWS)[:, None]
_BLANK, _PADDING = bytes(4), 2  # a column with no dots, and how many are at each end of a line
_ABOVE = 230  # Unicode's combining class for a mark that goes over its letter
_GRAPHEME = re.compile(".[\u0300-\u036f]*")  # a character and its combining marks
_TRANSPARENT = -1
_ALIGNMENTS = {"left": 0, "center": 1, "right": 2}  # in halves of the width
Columns = TypeVar("Columns", Lanes, NDArray[np.uint32])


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
            _blit_columns.call(pixels, _columns(line), x, y, row, halves, scale, ink, edge)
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
        longest = max(map(len, map(_columns, text.split("\n"))))
        return max(longest - 2 * _PADDING, 0) * int(check_range("scale", scale, 1, 256))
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
def _glyph(grapheme: str) -> bytes:
    """Return a character's columns, and a blank one after them.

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
    dots = (_accented(bitmap, accent) if accent else bitmap) * _ROW_BITS[1:-1]
    return dots.sum(axis=0).astype(np.uint32).tobytes() + _BLANK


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
def _columns(line: str) -> NDArray[np.uint32]:
    """Return a line's columns, with two blank ones at each end. The outline takes one of them."""
    graphemes = _GRAPHEME.findall(unicodedata.normalize("NFC", line))
    return np.frombuffer(b"".join([_BLANK, _BLANK, *map(_glyph, graphemes), _BLANK]), np.uint32)


@helper
def _dilated(before: Columns, columns: Columns, after: Columns) -> Columns:
    """Add the eight neighbors of each dot, given the columns on both sides."""
    wide = before | columns | after
    return wide | (wide << 1) | (wide >> 1)


def text_mask(line: str) -> NDArray[np.uint8]:
    """Return a line's mask: 2 for text, 1 for outline and 0 for neither, with a 1 pixel margin."""
    columns = _columns(line)
    layers = np.array([columns[1:-1], _dilated(columns[:-2], columns[1:-1], columns[2:])])
    mask = (layers[:, None] & _ROW_BITS > 0).sum(axis=0, dtype=np.uint8)
    return mask if mask[:_HEADROOM].any() else mask[_HEADROOM:]


@Unchecked
@kernel
def _blit_columns(
    pixels: Array2D[np.uint32],
    columns: Array1D[np.uint32],
    x: float,
    y: float,
    first_row: int,
    alignment: int,
    enlargement: float,
    color: int,
    outline: int,
) -> None:
    """Draw a line, enlarged and clipped. It starts `first_row` font rows below `y`."""
    (height, width), length, scale = pixels.shape, len(columns) - 2, int(enlargement)
    x -= (length - 2) * scale * alignment // 2 + scale
    y += (first_row - _HEADROOM - 1) * scale
    if not (-length * scale < x < width and -_ROWS * scale < y < height):  # NaN fails this too.
        return
    left, top = math.floor(x), math.floor(y)
    right = min(left + length * scale, width)
    for start in range(max(left, 0), right, LANES):
        # Find which columns these eight pixels show.
        sources = minimum(ints((floats(ramp() + (start - left)) + 0.5) / scale), length - 1)
        shown = ink = gather(columns, sources, 1)
        if outline != _TRANSPARENT:
            shown = _dilated(gather(columns, sources), ink, gather(columns, sources, 2))
        shown = where(ramp() < min(right - start, LANES), shown, 0)

        # Go down them, a bit at a time.
        for row in range(_ROWS):
            is_shown = (shown & (1 << row)) > 0
            if not any_set(is_shown):
                continue
            colors = where((ink & (1 << row)) > 0, color, outline)
            for line in range(max(top + row * scale, 0), min(top + (row + 1) * scale, height)):
                offset, room = line * width + start, width - start
                store(pixels, offset, where(is_shown, colors, load(pixels, offset, room)), room)
