"""Saving a comparison as one self-contained HTML page. Its template is in assets/report/."""

import base64
import io
import json
import math
from collections.abc import Iterable
from html import escape
from string import Template
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retro3d.app.progress import progress_bar
from retro3d.app.video_output import VideoOutput
from retro3d.bundled import ASSETS
from retro3d.comparison import advice
from retro3d.comparison.advice import COLUMNS, Row, conditions, display_title, summary
from retro3d.comparison.plan import display_name
from retro3d.comparison.results import Results
from retro3d.comparison.sharing import advance, by_world, draw_worlds, share_frame
from retro3d.errors import printable
from retro3d.formats.output import atomic_write
from retro3d.geometry.placement import Rect, prescale
from retro3d.gfx.framebuffer import Framebuffer

_LOOP_FRAMES = 24  # Each is one step, since shimmer shows only at the full frame rate.
_LOOP_VIEW = (560, 316)  # A loop shows only the screen's middle, to keep the file small.


def save_report(results: Results, path: str) -> None:
    plan = results.plan
    data = {
        "screens": [{"name": display_title(size), "size": size} for size in plan.displays],
        "settings": results.settings,
        "budget": plan.budget_ms,
        **_capture_images(results),
    }
    page, style, script = (
        (ASSETS / "report" / name).read_text("utf-8")
        for name in ("page.html", "page.css", "page.js")
    )
    # Escaping < keeps a file's name from ending the script element.
    text = Template(page).substitute(
        style=style,
        script=script,
        data=json.dumps(data).replace("<", "\\u003c"),
        title=_text(results.run.scene.title),
        command=_text(results.subject.command),
        conditions=_text(f"{conditions(plan)} {plan.proposal}"),
        verdict="".join(map(_card, advice.recommendations(results.rows, plan.budget_ms))),
        matrix=_matrix(results) if len(plan.displays) > 1 else "",
        table=_table(results),
    )
    with atomic_write(path) as file:
        file.write(text.encode())


def _text(text: str) -> str:
    return escape(printable(text))


def _card(recommendation: advice.Recommendation) -> str:
    title, options, reason = map(_text, recommendation)
    code = options and f"<code>{options}</code>"
    return f"<div><h2>{title}</h2>{code}<p>{reason}</p></div>"


def _cell(text: str, order: float | None = None, kind: str = "") -> str:
    """Return a table cell. It sorts by `order` if there is one, and otherwise by its text."""
    if order is None:
        return f'<td class="{kind}">{_text(text)}</td>'
    return f'<td class="figure {kind}" data-order="{order}">{_text(text)}</td>'


def _table_row(number: int, row: Row, cells: Iterable[str]) -> str:
    kind = "best" if row["best"] else "" if row["rank"] else "over"
    start = [
        _cell(str(number), number),
        _cell(row["label"]),
        _cell(str(row["rank"] or "over budget"), row["rank"] or 1e9),
    ]
    hint = _text(f"{row['reason']} {row['command']}")
    return f'<tr class="{kind}" title="{hint}">{"".join([*start, *cells])}</tr>\n'


def _sortable(name: str, titles: dict[str, str], lines: Iterable[str]) -> str:
    """Return a sortable table. `titles` maps each column's heading to its tooltip."""
    heads = {"#": "", "setting": "", "rank": "1 is the recommendation"} | titles
    head = "".join(
        f'<th title="{_text(meaning)}"><button>{_text(title)}</button></th>'
        for title, meaning in heads.items()
    )
    table = f'<table id="{name}"><thead><tr>{head}</tr></thead><tbody>{"".join(lines)}</tbody>'
    return f'<div class="scrolls">{table}</table></div>'


def _table(results: Results) -> str:
    titles = {"screen": ""} | {column.title: column.meaning for column in COLUMNS} | {"flaws": ""}
    lines = []
    for number, setting in enumerate(results.settings, 1):
        for display, row in zip(results.plan.displays, setting, strict=True):
            figures = [_cell(column.text(row), row[column.key]) for column in COLUMNS]
            flaws = _cell(", ".join(row["flaws"]), kind="flawed")
            lines.append(_table_row(number, row, [_cell(display_name(display)), *figures, flaws]))
    return _sortable("table", titles, lines)


def _matrix(results: Results) -> str:
    titles = dict.fromkeys(map(display_title, results.plan.displays), "Fidelity, scale and flaws")
    lines = []
    for number, setting in enumerate(results.settings, 1):
        cells = [_cell(summary(r), r["fidelity"], "flawed" * bool(r["flaws"])) for r in setting]
        lines.append(_table_row(number, setting[0], cells))
    return f"<h2>Fidelity on each screen</h2>{_sortable('matrix', titles, lines)}"


def _capture_images(results: Results) -> dict[str, Any]:
    """Return a still of the run's end and a loop of its last steps, for each row of results.

    The images are not enlarged, since the page's script does that as a window would.
    """
    videos, end = results.videos, max(results.run.steps, _LOOP_FRAMES)
    run = results.subject.start(end)
    advance(run, end - _LOOP_FRAMES)
    loops: list[list[NDArray[np.uint32]]] = [[] for _ in videos]
    images: dict[str, int] = {}  # Equal images are stored once.
    pictures = []
    with progress_bar("Writing") as report:
        while run.steps < end:
            advance(run, run.steps + 1)
            draw_worlds(run.scene, videos)
            for video, loop in zip(videos, loops, strict=True):
                x, y, width, height = _crop(video, shown := video.filtered())
                loop.append(shown.pixels[y : y + height, x : x + width].copy())
        for group in by_world(videos):
            group[0].draw(run.scene)
            share_frame(group)
        for video, loop in zip(videos, loops, strict=True):
            shown = video.finish()
            size = shown.width, shown.height
            still, strip = (
                images.setdefault(_data_url(pixels), len(images))
                for pixels in (shown.pixels, np.concatenate(loop))
            )
            pictures.append(
                {
                    "size": size,
                    "rect": video.rect,
                    "prescale": prescale(size, video.rect, video.mode.scale),
                    "still": {"image": still, "crop": (0, 0, *size)},
                    "loop": {"image": strip, "crop": _crop(video, shown)},
                }
            )
            report(len(pictures) / len(videos))
    loop_facts = {"frames": _LOOP_FRAMES, "view": _LOOP_VIEW}
    return {"images": list(images), "pictures": pictures, "loop": loop_facts}


def _crop(video: VideoOutput, shown: Framebuffer) -> Rect:
    """Return the pixels that a loop shows, with a margin of one for the filter."""
    spans = []
    size = shown.width, shown.height
    for side, on_screen, view in zip(size, video.rect[2:], _LOOP_VIEW, strict=True):
        margin = max(math.floor(side * (1 - view / on_screen) / 2) - 1, 0)
        spans.append((margin, side - 2 * margin))
    (x, width), (y, height) = spans
    return Rect(x, y, width, height)


def _data_url(pixels: NDArray[np.uint32]) -> str:
    image = Image.frombytes("RGB", pixels.shape[::-1], pixels.data, "raw", "BGRX")
    encoded = io.BytesIO()
    image.save(encoded, "PNG", compress_level=3)
    return f"data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}"
