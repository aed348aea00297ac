"""Laying out several video modes on one canvas, for the window, the contact sheet and the GIF."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from retro3d.app.video_output import VideoOutput
from retro3d.geometry.placement import Rect, fit_rect
from retro3d.gfx.color import WHITE
from retro3d.gfx.draw2d.shapes import outline_rect
from retro3d.gfx.draw2d.text import LINE_HEIGHT, text_width
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.resample import upscale
from retro3d.ui.layout import MARGIN, Anchor
from retro3d.ui.overlay import ACCENT

_LABEL_HEIGHT = LINE_HEIGHT + 3  # dots
Spot = tuple[float, float]  # a point on the screen, as fractions of its width and height


class Pane(NamedTuple):
    cell: Rect  # the area that the frame is fitted into
    label: Rect


def grid(area: Rect, videos: Sequence[VideoOutput], label_rows: int) -> list[Pane]:
    """Divide an area into equal cells, in the number of columns that shows the frames largest.

    Labels get rows of their own, clear of the HUDs, unless that would shrink a frame below its size
    or spoil a grid in which every frame is enlarged by an integer.
    """
    count, frames = len(videos), [video.frame for video in videos]

    def cell_size(columns: int, gap: int) -> tuple[int, int]:
        rows = math.ceil(count / columns)
        return max(area.width // columns, 1), max(area.height // rows - gap, 1)

    def score(layout: tuple[int, int]) -> tuple[float, ...]:
        width, height = cell_size(*layout)
        fits = [(round(min(width / frame.aspect, height)), frame) for frame in frames]
        unshrunk = sum(rows >= frame.height for rows, frame in fits)
        is_exact = all(rows == height and rows % frame.height == 0 for rows, frame in fits)
        return unshrunk, is_exact, layout[1], sum(rows**2 * frame.aspect for rows, frame in fits)

    columns, gap = max(product(range(count, 0, -1), (label_rows, 0)), key=score)
    width, height = cell_size(columns, gap)
    found = []
    for number, video in enumerate(videos):
        row, column = divmod(number, columns)
        indent = max(columns * (row + 1) - count, 0) * width // 2  # This centers a short last row.
        top = area.y + row * (gap + height)
        cell = Rect(area.x + indent + column * width, top + gap, width, height)
        found.append(Pane(cell, cell._replace(y=max(pane_rect(video, cell).y - label_rows, top))))
    return found


def pane_rect(video: VideoOutput, cell: Rect) -> Rect:
    """Return where a window the size of `cell` would put the frame."""
    frame = video.frame
    return fit_rect((frame.width, frame.height), frame.aspect, cell, video.mode.scale)


def draw_pane(canvas: Framebuffer, video: VideoOutput, cell: Rect) -> None:
    """Post-process a drawn frame, and scale it into a cell."""
    rect = pane_rect(video, cell)
    upscale(video.finish(rect.height), canvas, rect, video.mode.scale)


def spot_at(video: VideoOutput, pane: Rect, x: float, y: float) -> Spot:
    """Convert a point of a pane to a point of the screen, where frames of any shape line up."""
    rect, (width, height) = video.rect, video.window
    return (
        (rect.x + (x - pane.x) / pane.width * rect.width) / width,
        (rect.y + (y - pane.y) / pane.height * rect.height) / height,
    )


def draw_crop(canvas: Framebuffer, video: VideoOutput, spot: Spot, box: Rect, zoom: int) -> None:
    """Fill `box` with what the whole window would show around `spot`, magnified `zoom` times."""
    size = [max(side // zoom, 1) for side in box[2:]]
    x, y = spot[0] * video.window[0] - video.rect.x, spot[1] * video.window[1] - video.rect.y
    left, top = (
        round(min(max(middle - side / 2, 0), max(extent - side, 0)))
        for middle, extent, side in zip((x, y), video.rect[2:], size, strict=True)
    )
    crop = Framebuffer(*size)
    upscale(video.filtered(), crop, Rect(-left, -top, *video.rect[2:]), video.mode.scale)
    upscale(crop, canvas, box, "nearest")
    outline_rect(canvas, *box, WHITE)


def label_height(canvas: Framebuffer) -> int:
    return _LABEL_HEIGHT * max(canvas.height // 360, 1)


def draw_label(canvas: Framebuffer, cell: Rect, text: str, is_chosen: bool = False) -> None:
    """Draw text on a plate at the cell's top center."""
    width = text_width(text) + 2 * MARGIN
    scale = max(1, min(canvas.height // 360, cell.width // width))
    top = Anchor(canvas, cell.x + cell.width // 2, cell.y, scale, "center")
    top.plate(0, 0, width, _LABEL_HEIGHT)
    top.text(0, 3, text, ACCENT if is_chosen else WHITE)
