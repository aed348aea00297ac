"""Draw docs/images/diff.png, an example of what `retro3d diff --save` writes."""

import tempfile
from pathlib import Path

from retro3d.formats.cub.generate import write_lettered_room
from retro3d.formats.cub.reader import read_cub
from retro3d.grader.screenshot.reference import compare
from tests.grader.matrix import diagnosed
from tests.grader.screenshots import Program, screenshot

with tempfile.TemporaryDirectory() as folder:
    cub, _ = read_cub(write_lettered_room(Path(folder, "room.cub"), force=False)[-1])
shot = screenshot(cub, Program(("mirrored", "fisheye"), 2, (640, 400), 80, 1.2, title_bar=24))
_, sheet = compare(cub, diagnosed(cub, shot))
sheet.quantize(128).save(Path(__file__).parents[2] / "docs" / "images" / "diff.png", optimize=True)
