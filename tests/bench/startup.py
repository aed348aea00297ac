"""Start-up beside the floor: importing NumPy, Numba and SDL, and calling one cached kernel."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from retro3d.bundled import MAPS
from retro3d.scenes.registry import SCENES
from tests.bench.timing import heading, race, row

FLOOR = """
import numpy, numba, sdl2dll, sdl2

@numba.njit(cache=True)
def fill(pixels):
    pixels[:] = 1

fill(numpy.zeros(8))
"""


def run(folder):
    def start(*command, cache=folder):
        variables = os.environ | {"NUMBA_CACHE_DIR": str(cache or tempfile.mkdtemp(dir=folder))}
        subprocess.run(command, env=variables, cwd=folder, check=True, capture_output=True)

    (folder / "floor.py").write_text(FLOOR)
    floor = partial(start, sys.executable, "floor.py")
    retro3d = partial(start, Path(sys.executable).with_name("retro3d"))
    heading("Command", "Floor, s", "Warm, s", "Ratio", "Empty cache, s", "Ratio")
    for name in SCENES:
        warm = partial(retro3d, name, "--save", "x.png")
        least, again, first = race(floor, warm, partial(warm, cache=None), rounds=3)
        figures = (
            f"{again:.2f}",
            f"**{again / least:.2f}x**",
            f"{first:.2f}",
            f"**{first / least:.1f}x**",
        )
        row(f"`{name} --save x.png`", f"{least:.2f}", *figures)
    heading("Command", "Seconds")
    for words in ["--help"], ["check", MAPS / "courtyard.cub"]:
        row(f"`{words[0]}`", f"{race(partial(retro3d, *words))[0]:.2f}")
