"""A menu: a scrolling list of items for the keyboard, the mouse or a gamepad."""

import sys
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from retro3d.events import Event
from retro3d.geometry.placement import Rect
from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.draw2d.shapes import fill_rect
from retro3d.gfx.draw2d.text import LINE_HEIGHT, text_width, wrap
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.ui.layout import (
    BOTTOM,
    LEFT,
    MARGIN,
    TOP,
    anchor,
    anchor_at,
    height_in_dots,
    width_in_dots,
)
from retro3d.ui.overlay import ACCENT

_WIDTH, _HEADER, _ROW = 140, 30, LINE_HEIGHT + 1  # in dots
_INDENT, _MIN_HINT_WIDTH = 8, 90
_SCROLL_TRACK_COLOR = 0x505460
_PAD_KEYS = {
    "dpup": "Up",
    "dpdown": "Down",
    "dpleft": "Left",
    "dpright": "Right",
    "a": "Return",
    "leftshoulder": "PageUp",
    "rightshoulder": "PageDown",
}
_JUMPS = {"PageUp": -10, "PageDown": 10, "Home": -sys.maxsize, "End": sys.maxsize}


class Item(NamedTuple):
    """An Item is a row of a menu. Enter calls `choose`; left and right call `change(-1 or 1)`."""

    label: str
    choose: Callable[[], None]
    value: Callable[[], str] | None = None
    change: Callable[[int], None] | None = None
    hint: str = ""

    @property
    def note(self) -> str:
        """Return the item's value as text, between arrows if it can be changed."""
        value = self.value() if self.value else ""
        return f"< {value} >" if self.change else value


def setting(label: str, value: Callable[[], str], change: Callable[[int], None]) -> Item:
    """Return an item whose value left and right change. Choosing it acts as right does."""
    return Item(label, partial(change, 1), value, change)


@lru_cache(maxsize=256)
def _elided(label: str, width: int) -> str:
    """Shorten a label in the middle, since file names often differ only at the end."""
    text = label
    kept = len(label) // 2
    while text_width(text) > width and kept > 1:
        kept -= 1
        text = f"{label[:kept]}..{label[-kept:]}"
    return text


class Menu:
    def __init__(
        self, items: list[Item], title: str = "retro3d", shade: float = 0.6, width: int = _WIDTH
    ) -> None:
        self.title, self._shade, self._width = title, shade, width
        self.items, self.selected, self._first_shown = items, 0, 0

    def handle(self, event: Event) -> None:
        key = _PAD_KEYS.get(event.name) if event.kind == "pad" else event.name
        item = self.items[self.selected]
        if event.kind == "wheel" or key in _JUMPS:
            by = _JUMPS.get(key or "", -int(event.y))
            self.selected = min(max(self.selected + by, 0), len(self.items) - 1)
        elif key in ("Up", "Down"):
            self.selected = (self.selected + (1 if key == "Down" else -1)) % len(self.items)
        elif key in ("Left", "Right") and item.change:
            item.change(1 if key == "Right" else -1)
        elif key in ("Return", "Space"):
            item.choose()

    def point(self, frame: Framebuffer, x: float, y: float, click: bool) -> None:
        """Select the item under the pointer, and on a click choose it or change its value."""
        for number, row in self._rows(frame).items():
            if row.contains(x, y):
                self.selected, item = number, self.items[number]
                # Measure the pointer from the value's right end.
                offset = (row.x + row.width - x) / frame.ui_scale - _INDENT
                if click and item.change and offset < 1.1 * text_width(item.note):
                    item.change(1 if offset < 0.7 * text_width(item.note) else -1)
                elif click:
                    item.choose()

    def _rows(self, frame: Framebuffer) -> dict[int, Rect]:
        """Return the box of each visible item, scrolling so that the selected one is visible."""
        fitting = min(max((height_in_dots(frame) - _HEADER - MARGIN) // _ROW, 1), len(self.items))
        first = min(max(self._first_shown, self.selected - fitting + 1), self.selected)
        self._first_shown = first = min(first, len(self.items) - fitting)
        corner, width = anchor(frame, LEFT, TOP), min(self._width, width_in_dots(frame))
        return {first + n: corner.rect(0, _HEADER + n * _ROW, width, _ROW) for n in range(fitting)}

    def draw(self, frame: Framebuffer) -> None:
        corner = anchor(frame, LEFT, TOP)
        corner.plate(0, 0, self._width, height_in_dots(frame) + 1, BLACK, self._shade)
        corner.text(_INDENT, 7, self.title, ACCENT, size=2)
        rows, width = self._rows(frame), min(self._width, width_in_dots(frame))
        for number, row in rows.items():
            item = self.items[number]
            room = width - 2 * _INDENT - (text_width(f" {item.note}") if item.note else 0)
            color, outline = (BLACK, None) if number == self.selected else (WHITE, BLACK)
            if number == self.selected:
                fill_rect(frame, *row, ACCENT)
            anchor_at(frame, row.x, row.y).text(
                _INDENT, 2, _elided(item.label, room), color, outline=outline
            )
            if item.value:
                end = anchor_at(frame, row.x + row.width, row.y, "right")
                end.text(-_INDENT, 2, item.note, color, outline=outline)
        if len(rows) < len(self.items):  # a scroll bar
            dots_per_item = len(rows) * _ROW / len(self.items)
            corner.plate(width - 2, _HEADER, 2, len(rows) * _ROW, _SCROLL_TRACK_COLOR)
            corner.plate(
                width - 2,
                _HEADER + int(min(rows) * dots_per_item),
                2,
                max(round(len(rows) * dots_per_item), 2),
                WHITE,
            )
        self._draw_hint(frame, self.items[self.selected].hint)

    def _draw_hint(self, frame: Framebuffer, hint: str) -> None:
        """Draw a hint at the bottom of the frame, beside the menu, if there is room."""
        room = width_in_dots(frame) - self._width - 2 * _INDENT
        if hint and room >= _MIN_HINT_WIDTH:
            text = wrap(hint, room)
            height = (text.count("\n") + 1) * LINE_HEIGHT + 2 * MARGIN
            panel = anchor(frame, LEFT, BOTTOM).moved(self._width, -height)
            panel.plate(0, 0, width_in_dots(frame), height, BLACK, self._shade)
            panel.text(_INDENT, MARGIN, text)
