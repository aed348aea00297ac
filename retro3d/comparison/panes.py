"""Laying out several video modes on one canvas, for the window, the contact sheet and the GIF."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from retro3d.app.video_output import VideoOutput
from retro3d.geometry.placement import Rect, Size, fit_rect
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

    Each label gets rows of its own above its frame, so that it never covers a HUD.
    """
    count, frames = len(videos), [video.frame for video in videos]

    def cell_size(columns: int) -> tuple[int, int]:
        rows = math.ceil(count / columns)
        return max(area.width // columns, 1), max(area.height // rows - label_rows, 1)

    def score(columns: int) -> tuple[float, ...]:
        width, height = cell_size(columns)
        fits = [(round(min(width / frame.aspect, height)), frame) for frame in frames]
        unshrunk = sum(rows >= frame.height for rows, frame in fits)
        return unshrunk, sum(rows**2 * frame.aspect for rows, frame in fits)

    columns = max(range(count, 0, -1), key=score)
    width, height = cell_size(columns)
    found = []
    for number, video in enumerate(videos):
        row, column = divmod(number, columns)
        indent = max(columns * (row + 1) - count, 0) * width // 2  # This centers a short last row.
        top = area.y + row * (label_rows + height) + label_rows
        cell = Rect(area.x + indent + column * width, top, width, height)
        label = cell._replace(y=pane_rect(video, cell).y - label_rows, height=label_rows)
        found.append(Pane(cell, label))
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


def label_height(screen: Size) -> int:
    return _LABEL_HEIGHT * max(round(screen[1] / 360), 1)


def draw_label(canvas: Framebuffer, box: Rect, text: str, is_chosen: bool = False) -> None:
    """Draw a line of text in the middle of `box`, as large as fits, and cut short if need be."""
    while text and text_width(text) + MARGIN > box.width:
        text = text[:-1]
    scale = min(box.height // _LABEL_HEIGHT, box.width // (text_width(text) + MARGIN))
    top = Anchor(canvas, box.x + box.width // 2, box.y, max(scale, 1), "center")
    top.text(0, 2, text, ACCENT if is_chosen else WHITE)
