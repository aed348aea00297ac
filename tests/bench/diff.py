"""`retro3d diff` from start to end. It should answer in a couple of seconds."""

import subprocess
import sys
from functools import partial

from PIL import Image

from retro3d.formats.cub.generate import write_lettered_room
from retro3d.formats.cub.reader import read_cub
from tests.bench.timing import heading, race, row
from tests.grader.screenshots import Program, screenshot


def run(folder):
    cub, _ = read_cub(write_lettered_room(folder / "room.cub", force=False)[-1])
    shots = {
        "Right, 640x480": screenshot(cub, Program()),
        "Two faults, 2560x1496": screenshot(
            cub, Program(("mirrored", "fisheye"), size=(1280, 720), title_bar=28, zoom=2)
        ),
        "No match": Image.effect_noise((640, 480), 60),
    }
    command = [sys.executable, "-m", "retro3d", "diff", folder / "room.cub", folder / "shot.png"]
    heading("Screenshot", "Seconds")
    for name, image in shots.items():
        image.save(folder / "shot.png")
        row(name, f"{race(partial(subprocess.run, command, capture_output=True), rounds=2)[0]:.1f}")
