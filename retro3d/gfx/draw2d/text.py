"""Text drawing, in the bundled bitmap font."""

import math
import unicodedata
from functools import cache, lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from retro3d.argument_errors import raise_for_bad_argument
from retro3d.bundled import ASSETS
from retro3d.errors import check_range
from retro3d.gfx.color import BLACK, WHITE, Color, parse_color
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import kernel
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES, floats, gather, ints, load, minimum, ramp, store, where

GLYPH_HEIGHT = 9  # capitals take seven rows and descenders two
LINE_HEIGHT = 10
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
            row += LINE_HEIGHT
    except Exception as error:
        raise_for_bad_argument(draw_text, error, locals())
        raise


def text_width(text: str, scale: int = 1) -> int:
    """Return the width of the longest line, in pixels."""
    return max(text_mask(line).shape[1] - 2 for line in text.split("\n")) * scale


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


@cache
def _glyph(char: str) -> NDArray[np.bool_]:
    """Return a character's bitmap and a blank column. A letter may lose its accent."""
    font = _font()
    rows = (font.get(char) or font.get(unicodedata.normalize("NFD", char)[0], font["?"])).split()
    bitmap = np.zeros((GLYPH_HEIGHT, len(rows[0]) + 1), bool)
    bitmap[: len(rows), :-1] = [[dot == "#" for dot in row] for row in rows]
    return bitmap


@lru_cache(maxsize=512)
def text_mask(line: str) -> NDArray[np.uint8]:
    """Return a line's mask: 2 for text, 1 for outline and 0 for neither, with a 1 pixel margin."""
    bitmap = np.concatenate([_glyph(char) for char in line or " "], axis=1)
    mask = np.zeros((GLYPH_HEIGHT + 2, bitmap.shape[1] + 1), np.uint8)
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
    y += (first_row - 1) * scale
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
