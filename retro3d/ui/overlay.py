"""Draw the help pages and short messages over a scene."""

from collections.abc import Sequence

from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.draw2d.text import LINE_HEIGHT, text_width, wrap
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.ui.layout import MARGIN, anchor_at, height_in_dots, shade, to_pixels, width_in_dots

ACCENT = 0xFFE070
_COLUMN_GAP, _FOOTER_GAP = 8, 4
Rows = Sequence[tuple[str, str]]


def help_pages(frame: Framebuffer, rows: Rows) -> list[Rows]:
    """Split the help's rows into pages that fit the frame."""
    lines_per_row = 1 if _is_wide_enough(frame, rows) else 2
    fitting = max((height_in_dots(frame) - 22) // LINE_HEIGHT // lines_per_row, 1)
    return [rows[first : first + fitting] for first in range(0, len(rows), fitting)]


def _is_wide_enough(frame: Framebuffer, rows: Rows) -> bool:
    return sum(_column_widths(rows)) + 12 <= width_in_dots(frame)


def _column_widths(rows: Rows) -> list[int]:
    return [max(map(text_width, column)) for column in zip(*rows, strict=True)]


def draw_help(frame: Framebuffer, rows: Rows, page: int, help_key: str = "H") -> None:
    pages = help_pages(frame, rows)
    shown = pages[min(page, len(pages) - 1)]
    keys_width, labels_width = _column_widths(rows)
    is_wide = _is_wide_enough(frame, rows)
    step = LINE_HEIGHT if is_wide else 2 * LINE_HEIGHT
    footer_y = len(shown) * step + _FOOTER_GAP
    top = (frame.height - to_pixels(frame, footer_y + LINE_HEIGHT)) // 2
    if is_wide:
        indent = keys_width + _COLUMN_GAP
        keys = anchor_at(frame, (frame.width - to_pixels(frame, indent + labels_width)) // 2, top)
        labels = keys.moved(indent, 0)
    else:  # Each label goes under its key.
        keys = anchor_at(frame, 2, top)
        labels = anchor_at(frame, 8, top).moved(0, LINE_HEIGHT)
    shade(frame, BLACK, 0.9)
    for number, (key, label) in enumerate(shown):
        keys.text(0, number * step, key, ACCENT)
        labels.text(0, number * step, label)
    footer = f"{help_key}: more" if page + 1 < len(pages) else f"{help_key}: close"
    anchor_at(frame, frame.width // 2, top, "center").text(0, footer_y, footer, 0xC0C0C0)


def draw_note(frame: Framebuffer, text: str, v: float, color: int = WHITE) -> None:
    """Draw centered text on a dark panel. `v` runs from 0 at the frame's top to 1 at its bottom."""
    text = wrap(text, width_in_dots(frame) - 2 * MARGIN)
    width, height = text_width(text), (text.count("\n") + 1) * LINE_HEIGHT
    left = (frame.width - to_pixels(frame, width)) // 2
    top = int(v * (frame.height - to_pixels(frame, height)))
    corner = anchor_at(frame, max(left, 2), max(top, 2))
    corner.plate(-3, -3, width + 6, height + 4)
    corner.text(0, 0, text, color)
