"""Draw the legend editor over its preview of the map."""

from pathlib import Path

import numpy as np

from retro3d.formats.cub import cells
from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.draw2d.shapes import draw_line, outline_rect
from retro3d.gfx.draw2d.text import LINE_HEIGHT, text_width
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.maze.legend.editor import LegendEditor
from retro3d.ui import layout
from retro3d.ui.layout import BOTTOM, LEFT, MARGIN, RIGHT, TOP, Anchor, anchor
from retro3d.ui.overlay import ACCENT, draw_note

_DIM, _ALERT, _HIGHLIGHT, _BAR, _WALL = 0xA8B0C0, 0x80F0A0, 0xFF50D0, 0x38507C, 0x788090
_OPACITY = 0.82
_LIST_WIDTH, _FOOTER_HEIGHT, _VALUE_X = 80, 4 * LINE_HEIGHT + 5, 78  # dots
_MAX_CELL_SIZE = 6  # dots


def draw_legend(frame: Framebuffer, legend: LegendEditor) -> None:
    legend.buttons = []
    if not legend.chars:
        cause = "A replay guesses nothing." if legend.is_replay else "Nothing had to be guessed."
        draw_note(frame, f"{cause}\nL: close", 0.5)
        return
    _draw_list(frame, legend)
    _draw_map(frame, legend)
    _draw_choices(frame, legend)
    if legend.message:
        draw_note(frame, legend.message, 0.6, _ALERT)


def _add_button(legend: LegendEditor, corner: Anchor, width: int, command: str, step: int) -> None:
    x, y, w, h = corner.rect(0, -1, width, LINE_HEIGHT)
    frame = corner.frame
    box = x / frame.width, y / frame.height, (x + w) / frame.width, (y + h) / frame.height
    legend.buttons.append((box, command, step))


def _draw_list(frame: Framebuffer, legend: LegendEditor) -> None:
    count = len(legend.chars)
    height = layout.height_in_dots(frame) - _FOOTER_HEIGHT - 2 * MARGIN
    shown = min(max(height // LINE_HEIGHT - 1, 1), count)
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


def _draw_map(frame: Framebuffer, legend: LegendEditor) -> None:
    """Draw as much of the map as fits around the cell in view, with its character highlighted."""
    cub, scale = legend.preview.cub, frame.ui_scale
    room = np.array([frame.width // 4, frame.height // 2 - LINE_HEIGHT * scale])
    if room.min() < 8:
        return
    size, here = np.array(cub.grid.shape[::-1]), legend.positions[legend.cell_index]
    zoom = int(np.clip((room // size).min(), max(scale, 2), _MAX_CELL_SIZE * scale))
    shown = np.clip(room // zoom, 1, size)
    left, top = origin = np.clip(here - shown // 2, 0, size - shown)
    kinds = cub.plan.kinds.values()
    colors = np.array([_WALL if k == cells.WALL else k.map_color for k in kinds], np.uint32)
    colors[list(cub.plan.kinds).index(legend.char)] = _HIGHLIGHT
    pixels = colors[cub.grid[top : top + shown[1], left : left + shown[0]]]
    pixels = pixels.repeat(zoom, 0).repeat(zoom, 1)[: room[1], : room[0]]
    inset = Framebuffer(*pixels.shape[::-1])
    inset.pixels[:] = pixels
    camera = (np.array(legend.preview.player.pose[:2]) - origin) * zoom
    x, y = (here - origin) * zoom
    draw_line(inset, camera[0], camera[1], x + zoom / 2, y + zoom / 2, ACCENT, scale)
    outline_rect(inset, x - scale, y - scale, zoom + 2 * scale, zoom + 2 * scale, WHITE, scale)
    frame.pixels[: inset.height, frame.width - inset.width :] = inset.pixels

    label = f"E: place {legend.cell_index + 1}/{len(legend.positions)}"
    width = text_width(label) + 2 * MARGIN
    line = anchor(frame, RIGHT, TOP).moved(-width, inset.height / scale + 2, "left")
    line.plate(0, -2, width, LINE_HEIGHT + 2, BLACK, _OPACITY)
    line.text(MARGIN, 0, label, _DIM)
    _add_button(legend, line, width, "cell", 1)


def _draw_choices(frame: Framebuffer, legend: LegendEditor) -> None:
    footer, width = (
        anchor(frame, LEFT, BOTTOM).moved(0, -_FOOTER_HEIGHT),
        layout.width_in_dots(frame),
    )
    footer.plate(0, 0, width + 1, _FOOTER_HEIGHT, BLACK, _OPACITY)
    lines = [footer.moved(MARGIN, 3 + number * LINE_HEIGHT) for number in range(4)]
    guess = legend.preview.cub.guesses[legend.char]
    reason = f"'{legend.char}' was guessed as {guess.kind}: {guess.reason}"
    lines[0].text(0, 0, reason, _DIM)

    is_wide = width >= 240
    choice, value_x = legend.choice(legend.char), _VALUE_X if is_wide else 20
    for line, command, label, value in (
        (lines[1], "kind", "Left/Right: kind" if is_wide else "L/R", choice.kind),
        (lines[2], "picture", "A/D: picture" if is_wide else "A/D", _image_name(legend)),
    ):
        line.text(0, 0, label, _DIM)
        for x, arrow, step in (value_x, "<", -1), (value_x + 10, ">", 1):
            line.text(x + 3, 0, arrow, ACCENT)
            _add_button(legend, line.moved(x, 0), 10, command, step)
        line.text(value_x + 24, 0, _elide_start(value, width - value_x - 24 - 2 * MARGIN))
    keep = "K: keep in a file" if is_wide else "K: keep"
    lines[3].row(0, 0, [(keep, ACCENT), ("L: close", ACCENT), ("PageUp/PageDown: folder", _DIM)])
    _add_button(legend, lines[3], text_width(keep), "keep", 1)


def _image_name(legend: LegendEditor) -> str:
    cub, count = legend.preview.cub, len(legend.images) - 1
    if image := legend.choice(legend.char).image:
        name = "/".join(Path(image).parts[-2:])
        return f"{name}  {legend.image_index}/{count}"
    stated = cub.plan.textures.get(legend.char)
    return f"{stated[0].split()[0] if stated else 'as the map has it'}  0/{count}"


def _elide_start(text: str, width: int) -> str:
    """Return as much of the end of a text as fits in the width."""
    if text_width(text[-200:]) <= width:
        return text
    start = max(len(text) - width // 4, 0)
    while start < len(text) and text_width(f"...{text[start:]}") > width:
        start += 2
    return f"...{text[start:]}"
