"""Saving an evaluation as one self-contained HTML page. Its template is in assets/evaluation/."""

import base64
import io
from html import escape
from string import Template

from retro3d.bundled import ASSETS
from retro3d.errors import printable
from retro3d.formats.output import atomic_write
from retro3d.grader.cases import Case
from retro3d.grader.checklist import Item, Picture, Result, count
from retro3d.grader.evaluation import Evaluation

_MAX_PICTURE = (1200, 500)
_WIDE_RATIO = 2.5  # A picture wider than this holds several views side by side.
_MAX_LINES, _MAX_COLUMNS = 60, 200


def save_page(evaluation: Evaluation, program: str, path: str) -> None:
    cases = {run.case.name: run.case for run in evaluation.runs}
    checklist = evaluation.checklist()
    findings = evaluation.findings
    others = [result for result in evaluation.results if result.pictures and result not in findings]

    def section(title: str, results: list[Result]) -> str:
        cards = "".join(_card(result, program, cases) for result in results)
        return cards and f"<h2>{title}</h2>{cards}"

    page = Template((ASSETS / "evaluation" / "page.html").read_text("utf-8")).substitute(
        program=_text(program),
        summary=_text(evaluation.summary()),
        setup=_text(evaluation.setup),
        bar="".join(
            f'<span class="{_style(results[0])}"></span>' for results in checklist.values()
        ),
        checklist="".join(_row(item, results, evaluation) for item, results in checklist.items()),
        findings=section("What was found, worst first", findings),
        pictures=section("What else was seen", others),
    )
    with atomic_write(path) as file:
        file.write(page.encode())


def _text(text: str) -> str:
    return escape(printable(text))


def _style(result: Result) -> str:
    return result.status.name.lower().replace("_", "-")


def _label(result: Result) -> str:
    return f'<span class="label">{result.status.label}</span>'


def _row(item: Item, results: list[Result], evaluation: Evaluation) -> str:
    worst = results[0]
    remark = _text(" ".join(evaluation.doubts(item)))
    if findings := [result for result in evaluation.findings if result.item == item]:
        remark = f'<a href="#{item.name}">{count(len(findings), "finding")}</a> {remark}'
    remark = remark or _text(worst.text)
    cells = "".join(f"<td>{cell}</td>" for cell in (_label(worst), _text(item.value), remark))
    return f'<tr class="{_style(worst)}">{cells}</tr>\n'


def _card(result: Result, program: str, cases: dict[str, Case]) -> str:
    parts = [f"<h3>{_label(result)} {_text(result.item.value)}</h3><p>{_text(result.text)}</p>"]
    parts.append(f'<div class="pictures">{"".join(map(_figure, result.pictures))}</div>')
    if result.cases:
        first = result.cases[0]
        parts.append(f"<p><code>{_text(result.command(program))}</code></p>")
        if len(result.cases) > 1:
            parts.append(_details(f"All {len(result.cases)} cases", "\n".join(result.cases), None))
        if first in cases:
            parts.append(_details(f"The map of {first}", cases[first].text or ""))
    parts.append(_details("What it printed", result.output))
    return f'<article class="{_style(result)}" id="{result.item.name}">{"".join(parts)}</article>\n'


def _details(title: str, text: str, max_lines: int | None = _MAX_LINES) -> str:
    lines = text.split("\n")
    shown = [_text(line[:_MAX_COLUMNS]) for line in lines[:max_lines]]
    body = "\n".join(shown + ["..."] * (len(shown) < len(lines)))
    return text and f"<details><summary>{_text(title)}</summary><pre>\n{body}</pre></details>"


def _figure(picture: Picture) -> str:
    image, encoded = picture.image.convert("RGB"), io.BytesIO()
    image.thumbnail(_MAX_PICTURE)
    image.save(encoded, "WEBP", quality=90)
    source = f"data:image/webp;base64,{base64.b64encode(encoded.getvalue()).decode()}"
    style = "wide" * (image.width > _WIDE_RATIO * image.height)
    caption = _text(picture.caption)
    content = f'<img src="{source}" alt="{caption}"><figcaption>{caption}</figcaption>'
    return f'<figure class="{style}">{content}</figure>'
