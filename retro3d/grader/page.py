"""Saving an evaluation as one self-contained HTML page. Its template is in assets/evaluation/."""

import base64
import io

import jinja2
from PIL import Image

from retro3d.bundled import ASSETS
from retro3d.formats.output import atomic_write
from retro3d.grader.checklist import count, excerpt
from retro3d.grader.evaluation import Evaluation

_MAX_PICTURE = (1200, 500)


def save_page(evaluation: Evaluation, program: str, path: str) -> None:
    # Autoescaping keeps the program's output and every file's name as text.
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS / "evaluation"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=count, excerpt=excerpt, data_url=_data_url)
    maps = {run.case.name: run.case.text for run in evaluation.runs}
    template = environment.get_template("page.html")
    page = template.render(evaluation=evaluation, program=program, maps=maps)
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))


def _data_url(image: Image.Image) -> str:
    small, encoded = image.convert("RGB"), io.BytesIO()
    small.thumbnail(_MAX_PICTURE)
    small.save(encoded, "WEBP", quality=90)
    return f"data:image/webp;base64,{base64.b64encode(encoded.getvalue()).decode()}"
