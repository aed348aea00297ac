"""Composing several settings' pictures on one canvas, for the window, sheet and GIF."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from retro3d.app.video_output import VideoOutput
from retro3d.geometry.placement import Rect, place
from retro3d.gfx.color import WHITE
from retro3d.gfx.draw2d.shapes import outline_rect
from retro3d.gfx.draw2d.text import LINE_HEIGHT, text_width
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.upscale import upscale
from retro3d.ui.layout import (
    MARGIN,
    Anchor,
)
from retro3d.ui.overlay import ACCENT

_LABEL_HEIGHT = LINE_HEIGHT + 3  # dots
Spot = tuple[float, float]  # a place on the screen, as shares of its width and height


class Pane(NamedTuple):
    cell: Rect  # that the picture is fitted to
    label: Rect


def grid(area: Rect, videos: Sequence[VideoOutput], label_rows: int) -> list[Pane]:
    """Equal cells, in the number of columns that shows the most picture.

    Labels stand clear of the scenes' HUDs, unless the room for them would cost a picture pixels,
    or spoil a grid that enlarges every picture a whole number of times.
    """
    count, frames = len(videos), [video.frame for video in videos]

    def cell_size(columns: int, gap: int) -> tuple[int, int]:
        rows = math.ceil(count / columns)
        return max(area.width // columns, 1), max(area.height // rows - gap, 1)

    def merit(layout: tuple[int, int]) -> tuple[float, ...]:
        width, height = cell_size(*layout)
        fits = [(round(min(width / frame.aspect, height)), frame) for frame in frames]
        unshrunk = sum(rows >= frame.height for rows, frame in fits)
        is_exact = all(rows == height and rows % frame.height == 0 for rows, frame in fits)
        return unshrunk, is_exact, layout[1], sum(rows**2 * frame.aspect for rows, frame in fits)

    columns, gap = max(product(range(count, 0, -1), (label_rows, 0)), key=merit)
    (width, height), found = cell_size(columns, gap), []
    for number, video in enumerate(videos):
        row, column = divmod(number, columns)
        indent = max(columns * (row + 1) - count, 0) * width // 2  # a short last row is centered
        top = area.y + row * (gap + height)
        cell = Rect(area.x + indent + column * width, top + gap, width, height)
        found.append(Pane(cell, cell._replace(y=max(pane_rect(video, cell).y - label_rows, top))))
    return found


def pane_rect(video: VideoOutput, cell: Rect) -> Rect:
    """Where a window the size of `cell` would put the picture."""
    frame = video.frame
    return place((frame.width, frame.height), frame.aspect, cell, video.mode.scale)


def draw_pane(
    canvas: Framebuffer,
    video: VideoOutput,
    shown: Framebuffer,
    cell: Rect,
    clip: Rect | None = None,
) -> None:
    upscale(shown, canvas, pane_rect(video, cell), video.mode.scale, clip)


def spot_at(video: VideoOutput, pane: Rect, x: float, y: float) -> Spot:
    """Where the whole screen shows a point of a pane. Pictures of other shapes line up there."""
    rect, (width, height) = video.rect, video.window
    return (
        (rect.x + (x - pane.x) / pane.width * rect.width) / width,
        (rect.y + (y - pane.y) / pane.height * rect.height) / height,
    )


def draw_crop(canvas: Framebuffer, video: VideoOutput, spot: Spot, box: Rect, zoom: int) -> None:
    """A finished picture's spot as the whole window would show it, and then `zoom` times larger."""
    size = [max(side // zoom, 1) for side in box[2:]]
    x, y = spot[0] * video.window[0] - video.rect.x, spot[1] * video.window[1] - video.rect.y
    left, top = (
        round(min(max(middle - side / 2, 0), max(whole - side, 0)))
        for middle, whole, side in zip((x, y), video.rect[2:], size, strict=True)
    )
    crop = Framebuffer(*size)
    upscale(video.filtered(), crop, Rect(-left, -top, *video.rect[2:]), video.mode.scale)
    upscale(crop, canvas, box, "nearest")
    outline_rect(canvas, *box, WHITE)


def label_height(canvas: Framebuffer) -> int:
    return _LABEL_HEIGHT * max(canvas.height // 360, 1)


def draw_label(canvas: Framebuffer, cell: Rect, text: str, is_chosen: bool = False) -> None:
    """On a plate at the cell's top center."""
    width = text_width(text) + 2 * MARGIN
    scale = max(1, min(canvas.height // 360, cell.width // width))
    top = Anchor(canvas, cell.x + cell.width // 2, cell.y, scale, "center")
    top.plate(0, 0, width, _LABEL_HEIGHT)
    top.text(0, 3, text, ACCENT if is_chosen else WHITE)


def draw_grid(canvas: Framebuffer, videos: Sequence[VideoOutput], names: Sequence[str]) -> None:
    """Every picture, once drawn, in a labelled pane."""
    found = grid(Rect(0, 0, canvas.width, canvas.height), videos, label_height(canvas))
    for video, name, (cell, label) in zip(videos, names, found, strict=True):
        draw_pane(canvas, video, video.finish(pane_rect(video, cell).height), cell)
        draw_label(canvas, label, name)
