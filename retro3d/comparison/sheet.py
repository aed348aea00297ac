"""Drawing a comparison's results as a contact sheet, or as a GIF of the moving grid."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from retro3d import limits
from retro3d.app.headless import save_gif
from retro3d.app.video_output import VideoOutput
from retro3d.comparison import panes
from retro3d.comparison.advice import conditions, summary, verdict
from retro3d.comparison.plan import display_name
from retro3d.comparison.ranking import Setting, mean, slowest, unreadable
from retro3d.comparison.results import Results
from retro3d.errors import shorten
from retro3d.geometry.placement import Rect, fit_rect
from retro3d.gfx.draw2d.shapes import draw_lines, fill_rect
from retro3d.gfx.draw2d.text import LINE_HEIGHT, draw_text, wrap
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import Scene
from retro3d.ui.overlay import ACCENT
from retro3d.ui.plot import INK, PAPER, Plot

PANE_WIDTH, _MAX_PANE_HEIGHT = 640, 400
_CROP_HEIGHT, _GAP, _CHART_HEIGHT = 180, 12, 380
_MAX_ROWS = 5  # More rows of panes would not fit in the largest frame.
_TEXT_SCALE = 2
_LINE = _TEXT_SCALE * LINE_HEIGHT + 2
_FAINT, _BEST, _WARNING = 0x9098B0, 0x80E890, 0xFF9070
_LEADER = 0x505870  # of the line from a point to its number
_LABEL_SIZE = 28, 20  # This holds two digits and a gap.
_MAX_FINDINGS = 8  # The heading must leave room for the panes.
_GIF_WINDOW = (1280, 720)
Lines = list[tuple[str, int]]  # each line's text and color


def draw_sheet(results: Results) -> Framebuffer:
    """Draw a heading, a pane for each mode as the first display shows it, and a chart."""
    settings, videos = results.settings, results.videos[:: len(results.plan.displays)]
    count = len(videos)
    min_columns = max(math.ceil(math.sqrt(count)), math.ceil(count / _MAX_ROWS))
    columns = count if count <= 3 else min_columns
    width = columns * (PANE_WIDTH + _GAP) + _GAP
    heading = _wrapped(_heading(results), width - 2 * _GAP)
    captions = [_wrapped(_caption(results, setting), PANE_WIDTH) for setting in settings]
    top = 2 * _GAP + len(heading) * _LINE
    screen, largest = results.plan.displays[0], Rect(0, 0, PANE_WIDTH, _MAX_PANE_HEIGHT)
    pane = fit_rect(screen, screen[0] / screen[1], largest, "sharp")
    rows = math.ceil(count / columns)
    images_height = _LINE + pane.height + _CROP_HEIGHT + 3 * _GAP
    # Cut the captions short if the sheet would be higher than the largest frame.
    room = (limits.FRAME_HEIGHT - top - _CHART_HEIGHT) // rows - images_height
    captions = [caption[: max(room // _LINE, 0)] for caption in captions]
    block = images_height + max(map(len, captions)) * _LINE
    chart_top = top + rows * block
    sheet = Framebuffer(width, chart_top + _CHART_HEIGHT)
    sheet.clear(PAPER)
    _write(sheet, _GAP, _GAP, heading)
    for n, (video, setting, caption) in enumerate(zip(videos, settings, captions, strict=True)):
        x, y = _GAP + n % columns * (PANE_WIDTH + _GAP), top + n // columns * block
        marks = [f"({key})" for key in ("best", "smallest") if setting[0][key]]
        title = "   ".join([str(n + 1), setting[0]["label"], *marks])
        _write(sheet, x, y, _wrapped([(title, _color(setting))], PANE_WIDTH)[:1])
        cell = pane._replace(x=x, y=y + _LINE)
        _write(sheet, x, draw_pictures(sheet, results.run.scene, video, cell) + _GAP, caption)
    _draw_chart(sheet, Rect(0, chart_top, width, _CHART_HEIGHT), results)
    return sheet


def draw_pictures(sheet: Framebuffer, scene: Scene, video: VideoOutput, cell: Rect) -> int:
    """Draw a pane in `cell` and a magnified crop under it, and return the y below them."""
    video.draw(scene)
    fill_rect(sheet, *cell, 0)
    panes.draw_pane(sheet, video, cell)
    video.draw_world(scene)  # The crop has no HUD.
    video.apply_palette()
    crop = Rect(cell.x, cell.y + cell.height + _GAP // 2, cell.width, _CROP_HEIGHT)
    panes.draw_crop(sheet, video, (0.5, 0.55), crop, math.ceil(3 * PANE_WIDTH / video.window[0]))
    return crop.y + crop.height


def _heading(results: Results) -> Lines:
    lines = [(results.subject.command, _FAINT), (conditions(results.plan), _FAINT)]
    lines += [(warning, _WARNING) for warning in results.warnings[:_MAX_FINDINGS]]
    for finding in results.findings[:_MAX_FINDINGS]:
        title, reason = verdict([finding])
        lines += [(title, _BEST if finding.kind == "best" else ACCENT), (reason, INK)]
    return lines


def _caption(results: Results, setting: Setting) -> Lines:
    first = setting[0]
    lines = [(first["options"], _FAINT)]
    if not results.is_picture:
        cost = "{median_ms:.2f} ms, p99 {p99_ms:.2f}, shimmer {shimmer:.1f}".format_map(first)
        lines.append((cost, INK))
    screens = zip(map(display_name, results.plan.displays), setting, strict=True)
    lines += [(f"{name}: fidelity {summary(row)}", INK) for name, row in screens]
    return lines + [(f"Does not read: {loss}", _WARNING) for loss in unreadable(setting)[:1]]


def _wrapped(lines: Lines, width: int) -> Lines:
    return [
        (part, color)
        for text, color in lines
        for part in wrap(shorten(text, 600), width // _TEXT_SCALE).split("\n")
    ]


def _write(sheet: Framebuffer, x: int, y: int, lines: Lines) -> None:
    for number, (text, color) in enumerate(lines):
        draw_text(sheet, x, y + number * _LINE, text, color, _TEXT_SCALE)


def _color(setting: Setting) -> int:
    return _BEST if setting[0]["best"] else ACCENT if setting[0]["rank"] else _FAINT


class _Chart(Plot):
    """A _Chart keeps its labels apart, since settings often have nearly the same measures."""

    def number(self, points: ArrayLike, colors: Sequence[int], area: Rect) -> None:
        """Mark the points, and number each at the nearest free place in `area`."""
        spots = self._origin + self._zoom * np.asarray(points)
        x, y, width, height = area
        free = np.array([*product(range(x, x + width, 4), range(y, y + height, 4))])
        for spot in spots:
            free = free[(abs(free - spot) > np.divide(_LABEL_SIZE, 2) + 4).any(axis=1)]
        labels = []
        for spot in spots:
            labels.append(free[np.hypot(*(free - spot).T).argmin()])
            free = free[(abs(free - labels[-1]) >= _LABEL_SIZE).any(axis=1)]
        segments = np.hstack([spots, labels])
        draw_lines(self._frame, segments, _LEADER)
        for n, (x, y, label_x, label_y) in enumerate(segments):
            self._anchor(x, y, "center").plate(0, -2, 4, 4, colors[n])
            self._anchor(label_x, label_y, "center").text(0, -4, str(n + 1), colors[n])


def _draw_chart(sheet: Framebuffer, area: Rect, results: Results) -> None:
    settings = results.settings
    if results.is_picture:
        title, costs = "thousands of pixels", [mean(each, "pixels") / 1000 for each in settings]
    else:
        title, costs = "draw time, 99th percentile, ms", list(map(slowest, settings))
    fidelities = [mean(setting, "fidelity") for setting in settings]
    bounds = (0, max(costs), min(fidelities) - 0.01, min(max(fidelities) + 0.01, 1))
    chart = _Chart(sheet, area, bounds, (title, "fidelity"))
    inside = Rect(area.x + 104, area.y + 44, area.width - 124, area.height - 108)  # of the axes
    chart.number(np.transpose([costs, fidelities]), list(map(_color, settings)), inside)


def save_moving_grid(results: Results, path: str) -> None:
    videos = results.videos[:: len(results.plan.displays)]
    run = results.subject.start(results.run.length)
    size = min(videos[0].window[0], _GIF_WINDOW[0]), min(videos[0].window[1], _GIF_WINDOW[1])
    canvas = Framebuffer(*size)
    grid = panes.grid(Rect(0, 0, *size), videos, panes.label_height(size))

    def render() -> Framebuffer:
        for video, setting, (cell, label) in zip(videos, results.settings, grid, strict=True):
            video.draw(run.scene)
            panes.draw_pane(canvas, video, cell)
            panes.draw_label(canvas, label, setting[0]["label"])
        return canvas

    save_gif(run, lambda: run.step(run.scripted_controls()), render, path)
