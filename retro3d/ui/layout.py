"""Lay out a HUD in dots, from anchors on the frame.

A dot is one pixel of the font, and `frame.ui_scale` pixels of the frame. Offsets are dots to the
right of an anchor and below it, so they are negative from the right and bottom edges:

    corner = anchor(frame, RIGHT, BOTTOM)
    corner.text(-MARGIN, -12, "Fuel")
    corner.bar(-MARGIN, -22, 40, 6, fraction=0.3)

Text, panels and bars line up with their anchor's side: at the right edge, `x` is where they end.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from numpy.typing import ArrayLike

from retro3d.geometry.placement import Rect
from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.draw2d.shapes import draw_figure, fill_rect
from retro3d.gfx.draw2d.text import LINE_HEIGHT, draw_text, text_width
from retro3d.gfx.framebuffer import Framebuffer

Align = Literal["left", "center", "right"]
Label = tuple[str, int]  # a text and its color

LEFT, CENTER, RIGHT = TOP, MIDDLE, BOTTOM = 0.0, 0.5, 1.0
MARGIN = 4  # between a HUD and the frame's edge
BOTTOM_LINE = -12  # from the bottom edge to the top of the lowest line of text
_ROW_GAP = 10
_HALVES_BEFORE = {"left": 0, "center": 1, "right": 2}


@dataclass(slots=True)
class Anchor:
    """An Anchor is a pixel of a frame from which to lay things out."""

    frame: Framebuffer
    x: float
    y: float
    scale: int  # pixels per dot
    align: Align = "left"

    def pixel(self, x: float, y: float) -> tuple[float, float]:
        return self.x + x * self.scale, self.y + y * self.scale

    def moved(self, x: float, y: float, align: Align | None = None) -> "Anchor":
        return Anchor(self.frame, *self.pixel(x, y), self.scale, align or self.align)

    def rect(self, x: int, y: int, width: int, height: int) -> Rect:
        """Convert a box from dots to pixels."""
        left, top = self.pixel(x, y)
        left -= width * self.scale * _HALVES_BEFORE[self.align] // 2
        return Rect(int(left), int(top), width * self.scale, height * self.scale)

    def text(
        self,
        x: int,
        y: int,
        text: str,
        color: int = WHITE,
        size: int = 1,
        outline: int | None = BLACK,
    ) -> None:
        """Draw text with its top at `y`. `size` magnifies the letters."""
        left, top = self.pixel(x, y)
        draw_text(self.frame, left, top, text, color, self.scale * size, self.align, outline)

    def stack(self, x: int, y: int, labels: Iterable[Label], step: int = LINE_HEIGHT) -> None:
        """Draw labels under one another."""
        for number, (text, color) in enumerate(labels):
            self.text(x, y + number * step, text, color)

    def row(self, x: int, y: int, labels: Iterable[Label], stop: int | None = None) -> None:
        """Draw labels from left to right, as many as fit in the frame or before column `stop`."""
        (left, top), stop = self.pixel(x, y), self.frame.width if stop is None else stop
        for text, color in labels:
            right = left + text_width(text) * self.scale
            if right <= stop:
                draw_text(self.frame, left, top, text, color, self.scale)
            left = right + _ROW_GAP * self.scale

    def plate(
        self, x: int, y: int, width: int, height: int, color: int = BLACK, opacity: float = 1.0
    ) -> None:
        """Fill a rectangular panel."""
        fill_rect(self.frame, *self.rect(x, y, width, height), color, opacity)

    def band(self, y: int, height: int, color: int = BLACK) -> None:
        """Fill a band across the whole frame."""
        box = self.rect(0, y, 0, height)
        fill_rect(self.frame, 0, box.y, self.frame.width, box.height, color)

    def bar(
        self, x: int, y: int, width: int, height: int, fraction: float, color: int = WHITE
    ) -> None:
        """Draw a gauge that is filled from the left, by a `fraction` from 0 to 1."""
        box = self.rect(x, y, width, height)
        filled = round(box.width * min(max(fraction, 0), 1))
        start, dot = max(filled, self.scale), self.scale  # The border is one dot thick.
        empty = box.x + start, box.y + dot, box.width - dot - start, box.height - 2 * dot
        fill_rect(self.frame, *box, color)
        fill_rect(self.frame, *empty, BLACK)

    def lines(self, segments: ArrayLike, color: int = WHITE) -> None:
        """Draw lines one dot thick, from rows of x0, y0, x1, y1."""
        zoom = self.scale, self.scale
        draw_figure(self.frame, segments, color, self.scale, (self.x, self.y), zoom)


def anchor(frame: Framebuffer, u: float, v: float) -> Anchor:
    """Return an anchor at fractions of the frame's width and height, such as (RIGHT, BOTTOM)."""
    align: Align = "left" if u == LEFT else "right" if u == RIGHT else "center"
    return Anchor(frame, int(u * frame.width), int(v * frame.height), frame.ui_scale, align)


def anchor_at(frame: Framebuffer, x: float, y: float, align: Align = "left") -> Anchor:
    """Return an anchor at a pixel, as for a label that follows an object."""
    return Anchor(frame, x, y, frame.ui_scale, align)


def width_in_dots(frame: Framebuffer) -> int:
    return frame.width // frame.ui_scale


def height_in_dots(frame: Framebuffer) -> int:
    return frame.height // frame.ui_scale


def to_pixels(frame: Framebuffer, dots: int) -> int:
    return dots * frame.ui_scale


def shade(frame: Framebuffer, color: int, opacity: float) -> None:
    """Tint the whole frame."""
    fill_rect(frame, 0, 0, frame.width, frame.height, color, opacity)


def draw_labels(frame: Framebuffer, labels: Iterable[Label]) -> None:
    """Draw a status line along the bottom of the frame."""
    anchor(frame, LEFT, BOTTOM).row(MARGIN, BOTTOM_LINE, labels)
