"""Saving a comparison as one self-contained HTML page. Its template is in assets/report/."""

import math
from typing import Any

import jinja2

from retro3d.bundled import ASSETS
from retro3d.comparison import advice
from retro3d.comparison.plan import display_name
from retro3d.comparison.ranking import Row, Setting
from retro3d.comparison.report_pictures import store_pictures
from retro3d.comparison.results import Results
from retro3d.formats.output import atomic_write

MAX_BYTES = 10_000_000  # Mail and chat programs take a file of this size.
_FILLED = 0.95  # The rest is a margin for the numbers that describe the pictures.


def save_report(results: Results, path: str) -> None:
    # Autoescaping keeps every name and title as text.
    template = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS / "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template("page.html")
    context, data = _context(results), _script_data(results)

    def render(previews: list[str], pictures: dict[str, Any]) -> bytes:
        text = template.render(context, previews=previews, data=data | pictures)
        return text.encode(errors="replace")

    text_bytes = len(render([""] * len(results.settings), {"loop": None}))
    page = render(*store_pictures(results, int(MAX_BYTES * _FILLED) - text_bytes))
    with atomic_write(path) as file:
        file.write(page)


def _context(results: Results) -> dict[str, Any]:
    """Return the names that the template uses."""
    screens = [
        {
            "number": number,
            "name": display_name(size),
            "title": advice.display_title(size),
            "pixels": math.prod(size),
        }
        for number, size in enumerate(results.plan.displays)
    ]
    return {
        "results": results,
        "settings": results.settings,
        "findings": results.findings,
        "screens": sorted(screens, key=lambda screen: screen["pixels"]),
        "pair": _first_pair(results),
        "conditions": advice.conditions(results.plan),
        "rule": advice.RULE,
        "summary": advice.summary,
        "name": _name,
        "kind": _kind,
    }


def _first_pair(results: Results) -> dict[str, int]:
    """Return the settings that the page opens on: the first two that the advice names."""
    named = [finding.row["setting"] for finding in results.findings if finding.row]
    numbers = list(dict.fromkeys([*named, *range(len(results.settings))]))[:2]
    return {"left": numbers[0], "right": numbers[-1]}


def _script_data(results: Results) -> dict[str, Any]:
    is_timed = not results.is_picture
    rows = [
        {
            "number": row["setting"] + 1,
            "name": _name(row),
            "kind": _kind(results.settings[row["setting"]]),
            "facts": f"fidelity {advice.summary(row)}",
            "fidelity": row["fidelity"],
            "cost": row["p99_ms"] if is_timed else row["pixels"] / 1000,
        }
        for row in results.rows
    ]
    return {
        "screens": results.plan.displays,
        "rows": rows,
        "costTitle": "Draw time in ms, 99th percentile" if is_timed else "Thousands of pixels",
        "budget": results.plan.budget_ms if is_timed else None,
    }


def _name(row: Row) -> str:
    return f"{row['setting'] + 1}: {row['label']}"


def _kind(setting: Setting) -> str:
    """Return the CSS class that colors a setting."""
    row = setting[0]
    if row["best"]:
        return "best"
    return "smallest" if row["smallest"] else "ranked" if row["rank"] else "unranked"
