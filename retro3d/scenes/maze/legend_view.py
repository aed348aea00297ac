"""Drawing the legend over its preview of the map."""

from pathlib import Path

import numpy as np

from retro3d.formats.cub import cells
from retro3d.geometry.placement import Rect
from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.draw2d.shapes import draw_line, outline_rect
from retro3d.gfx.draw2d.text import LINE_HEIGHT, text_width
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.maze.legend import Legend
from retro3d.ui.layout import (
    BOTTOM,
    LEFT,
    MARGIN,
    RIGHT,
    TOP,
    Anchor,
    anchor,
    dots_across,
    dots_down,
)
from retro3d.ui.overlay import ACCENT, draw_note

_DIM, _ALERT, _HERE, _BAR = 0xA8B0C0, 0x80F0A0, 0xFF50D0, 0x38507C
_OPACITY = 0.82
_LIST_WIDTH, _FOOT_HEIGHT, _VALUE_AT = 80, 4 * LINE_HEIGHT + 5, 78  # dots
_LARGEST_CELL = 6  # dots


def draw_legend(frame: Framebuffer, legend: Legend) -> None:
    legend.buttons = []
    if not legend.chars:
        cause = "A replay guesses nothing." if legend.is_replay else "Nothing had to be guessed."
        draw_note(frame, f"{cause}\nL: close", 0.5)
        return
    _draw_list(frame, legend)
    _draw_places(frame, legend)
    _draw_choices(frame, legend)
    if legend.message:
        draw_note(frame, legend.message, 0.6, _ALERT)


def _add_button(legend: Legend, place: Anchor, width: int, command: str, step: int) -> None:
    x, y, across, down = place.rect(0, -1, width, LINE_HEIGHT)
    width, height = place.frame.width, place.frame.height
    box = x / width, y / height, (x + across) / width, (y + down) / height
    legend.buttons.append((box, command, step))


def _draw_list(frame: Framebuffer, legend: Legend) -> None:
    count = len(legend.chars)
    shown = min(max((dots_down(frame) - _FOOT_HEIGHT - 2 * MARGIN) // LINE_HEIGHT - 1, 1), count)
    first = min(max(legend.row - shown // 2, 0), count - shown)
    corner = anchor(frame, LEFT, TOP)
    corner.plate(0, 0, _LIST_WIDTH, (shown + 1) * LINE_HEIGHT + MARGIN + 2, BLACK, _OPACITY)
    corner.text(MARGIN, MARGIN - 1, f"Up/Down  {legend.row + 1}/{count}", _DIM)
    for row in range(first, first + shown):
        char, line = legend.chars[row], corner.moved(0, MARGIN + (row - first + 1) * LINE_HEIGHT)
        if row == legend.row:
            line.plate(0, -1, _LIST_WIDTH, LINE_HEIGHT, _BAR)
        line.text(MARGIN, 0, char, ACCENT)
        line.text(MARGIN + 11, 0, legend.choice(char).kind)
        _add_button(legend, line, _LIST_WIDTH, "row", row - legend.row)


def _draw_places(frame: Framebuffer, legend: Legend) -> None:
    """The whole map, or as much as fits around the cell in view, with the character lit up."""
    cub, scale = legend.preview.cub, frame.ui_scale
    room = np.array([frame.width // 4, frame.height // 2 - LINE_HEIGHT * scale])
    if room.min() < 8:
        return
    size, here = np.array(cub.grid.shape[::-1]), legend.places[legend.place]
    zoom = int(np.clip((room // size).min(), max(scale, 2), _LARGEST_CELL * scale))
    shown = np.clip(room // zoom, 1, size)
    left, top = origin = np.clip(here - shown // 2, 0, size - shown)
    colors = np.array([_cell_color(kind) for kind in cub.plan.kinds.values()], np.uint32)
    colors[list(cub.plan.kinds).index(legend.char)] = _HERE
    pixels = colors[cub.grid[top : top + shown[1], left : left + shown[0]]]
    pixels = pixels.repeat(zoom, 0).repeat(zoom, 1)[: room[1], : room[0]]
    inset = Framebuffer(*pixels.shape[::-1])
    inset.pixels[:] = pixels
    eye = (np.array(legend.preview.player.pose[:2]) - origin) * zoom
    x, y = (here - origin) * zoom
    draw_line(inset, eye[0], eye[1], x + zoom / 2, y + zoom / 2, ACCENT, scale)
    outline_rect(inset, x - scale, y - scale, zoom + 2 * scale, zoom + 2 * scale, WHITE, scale)
    box = Rect(frame.width - inset.width, 0, inset.width, inset.height)
    frame.pixels[: box.height, box.x :] = inset.pixels

    label = f"E: place {legend.place + 1}/{len(legend.places)}"
    width = text_width(label) + 2 * MARGIN
    line = anchor(frame, RIGHT, TOP).moved(-width, box.height / scale + 2, "left")
    line.plate(0, -2, width, LINE_HEIGHT + 2, BLACK, _OPACITY)
    line.text(MARGIN, 0, label, _DIM)
    _add_button(legend, line, width, "place", 1)


def _cell_color(kind: cells.Kind) -> int:
    return 0x788090 if kind == cells.WALL else kind.map_color


def _draw_choices(frame: Framebuffer, legend: Legend) -> None:
    foot, width = anchor(frame, LEFT, BOTTOM).moved(0, -_FOOT_HEIGHT), dots_across(frame)
    foot.plate(0, 0, width + 1, _FOOT_HEIGHT, BLACK, _OPACITY)
    lines = [foot.moved(MARGIN, 3 + number * LINE_HEIGHT) for number in range(4)]
    guess = legend.preview.cub.guesses[legend.char]
    reason = f"'{legend.char}' was guessed as {guess.kind}: {guess.reason}"
    lines[0].text(0, 0, reason, _DIM)

    is_wide = width >= 240
    choice, value_at = legend.choice(legend.char), _VALUE_AT if is_wide else 20
    for line, command, keys, value in (
        (lines[1], "kind", "Left/Right", choice.kind),
        (lines[2], "picture", "A/D", _picture_name(legend)),
    ):
        line.text(
            0, 0, f"{keys}: {command}" if is_wide else keys.replace("Left/Right", "L/R"), _DIM
        )
        for x, arrow, step in (value_at, "<", -1), (value_at + 10, ">", 1):
            line.text(x + 3, 0, arrow, ACCENT)
            _add_button(legend, line.moved(x, 0), 10, command, step)
        line.text(value_at + 24, 0, _ending(value, width - value_at - 24 - 2 * MARGIN))
    keep = "K: keep in a file" if is_wide else "K: keep"
    lines[3].row(0, 0, [(keep, ACCENT), ("L: close", ACCENT), ("PageUp/PageDown: folder", _DIM)])
    _add_button(legend, lines[3], text_width(keep), "keep", 1)


def _picture_name(legend: Legend) -> str:
    cub, count = legend.preview.cub, len(legend.pictures) - 1
    if picture := legend.choice(legend.char).picture:
        name = "/".join(Path(picture).parts[-2:])
        return f"{name}  {legend.picture_number}/{count}"
    own = cub.plan.textures.get(legend.char)
    return f"{own[0].split()[0] if own else 'as the map has it'}  0/{count}"


def _ending(text: str, width: int) -> str:
    """As much of the end of a text as fits."""
    if text_width(text[-200:]) <= width:
        return text
    start = max(len(text) - width // 4, 0)
    while start < len(text) and text_width(f"...{text[start:]}") > width:
        start += 2
    return f"...{text[start:]}"
