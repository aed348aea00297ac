"""Text drawing, in the bundled bitmap font."""

import unicodedata
from functools import cache, lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from retro3d.bundled import ASSETS
from retro3d.errors import check_range
from retro3d.gfx.color import BLACK, WHITE, Color, color_of
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.jit import kernel
from retro3d.kernels.signatures import Array2D
from retro3d.slips import public

GLYPH_HEIGHT = 9  # capitals take seven rows and descenders two
LINE_HEIGHT = 10
_TRANSPARENT = -1
_ALIGNMENTS = {"left": 0, "center": 1, "right": 2}  # in halves of the width


@public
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
    scale = int(check_range("scale", scale, 1, 256))
    if align not in _ALIGNMENTS:
        raise ValueError(f"align must be one of {', '.join(_ALIGNMENTS)}, not {align!r}")
    # The palette gives the colors of a mask's values 0, 1 and 2.
    palette = _TRANSPARENT, _TRANSPARENT if outline is None else color_of(outline), color_of(color)
    for index, line in enumerate(text.split("\n")):
        mask = stencil_of(line)
        width = (mask.shape[1] - 2) * scale
        left = x - width * _ALIGNMENTS[align] // 2 - scale
        top = y + (index * LINE_HEIGHT - 1) * scale
        if -width - 2 * scale < left < frame.width and -len(mask) * scale < top < frame.height:
            _blit_mask(frame.pixels, mask, (int(left // 1), int(top // 1)), scale, palette)


def text_width(text: str, scale: int = 1) -> int:
    """Return the width of the longest line, in pixels."""
    return max(stencil_of(line).shape[1] - 2 for line in text.split("\n")) * scale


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
def stencil_of(line: str) -> NDArray[np.uint8]:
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


@kernel
def _blit_mask(
    pixels: Array2D[np.uint32],
    mask: Array2D[np.uint8],
    corner: tuple[int, int],
    scale: int,
    palette: tuple[int, int, int],
) -> None:
    """Draw a mask through a palette, enlarged by `scale` and clipped to the frame."""
    height, width = pixels.shape
    left, top = corner
    for y in range(max(top, 0), min(top + mask.shape[0] * scale, height)):
        row = (y - top) // scale
        for column in range(mask.shape[1]):
            color = palette[mask[row, column]]
            if color != _TRANSPARENT:
                start = left + column * scale
                for x in range(max(start, 0), min(start + scale, width)):
                    pixels[y, x] = color
