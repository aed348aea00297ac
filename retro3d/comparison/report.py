"""A comparison as one HTML page that needs no other file. Its parts are in assets/report/."""

import json
from collections.abc import Iterable
from html import escape
from string import Template

from retro3d.bundled import ASSETS
from retro3d.comparison.advice import Row
from retro3d.comparison.columns import COLUMNS, conditions, display_title, summary
from retro3d.comparison.displays import display_name
from retro3d.comparison.report_pictures import take_pictures
from retro3d.comparison.results import Results
from retro3d.errors import printable
from retro3d.formats.output import whole_file


def save_report(results: Results, path: str) -> None:
    plan, verdict = results.plan, results.verdict
    data = {
        "screens": [{"name": display_title(size), "size": size} for size in plan.displays],
        "settings": results.settings,
        "budget": plan.budget_ms,
        **take_pictures(results),
    }
    page, style, script = (
        (ASSETS / "report" / name).read_text("utf-8")
        for name in ("page.html", "page.css", "page.js")
    )
    text = Template(
        page
    ).substitute(
        style=style,
        script=script,
        data=json.dumps(data).replace("<", "\\u003c"),  # so that no name can end the script
        title=_text(results.run.scene.title.removeprefix("retro3d: ")),
        command=_text(results.subject.command),
        conditions=_text(f"{conditions(plan)} {plan.proposal}"),
        verdict="".join(map(_card, verdict[::2], verdict[1::2])),
        matrix=_matrix(results) if len(plan.displays) > 1 else "",
        table=_table(results),
    )
    with whole_file(path) as file:
        file.write(text.encode())


def _text(text: str) -> str:
    return escape(printable(text))


def _card(choice: str, reason: str) -> str:
    """The options get a line of their own, where a browser need not break them after a dash."""
    title, dashes, options = choice.partition(" (--")
    code = f"<code>--{_text(options.removesuffix(')'))}</code>" if dashes else ""
    return f"<div><h2>{_text(title)}</h2>{code}<p>{_text(reason)}</p></div>"


def _cell(text: str, order: float | None = None, kind: str = "") -> str:
    """A figure sorts by `order`, and anything else by its text."""
    if order is None:
        return f'<td class="{kind}">{_text(text)}</td>'
    return f'<td class="figure {kind}" data-order="{order}">{_text(text)}</td>'


def _line(number: int, row: Row, cells: Iterable[str]) -> str:
    kind = "best" if row["best"] else "" if row["rank"] else "over"
    start = [
        _cell(str(number), number),
        _cell(row["label"]),
        _cell(str(row["rank"] or "over budget"), row["rank"] or 1e9),
    ]
    hint = _text(f"{row['reason']} {row['command']}")
    return f'<tr class="{kind}" title="{hint}">{"".join([*start, *cells])}</tr>\n'


def _sortable(name: str, titles: dict[str, str], lines: Iterable[str]) -> str:
    """`titles` has what each of the later columns means."""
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
            lines.append(_line(number, row, [_cell(display_name(display)), *figures, flaws]))
    return _sortable("table", titles, lines)


def _matrix(results: Results) -> str:
    titles = dict.fromkeys(map(display_title, results.plan.displays), "Fidelity, scale and flaws")
    lines = []
    for number, setting in enumerate(results.settings, 1):
        cells = [_cell(summary(r), r["fidelity"], "flawed" * bool(r["flaws"])) for r in setting]
        lines.append(_line(number, setting[0], cells))
    return f"<h2>Fidelity on each screen</h2>{_sortable('matrix', titles, lines)}"
