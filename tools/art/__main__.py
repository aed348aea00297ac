"""Write every texture, sprite and model, or only those named on the command line.

The ones that any map may fall back on go to assets/.
"""

import inspect
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from retro3d.formats.cub.enemies import ENEMY_TYPES
from tools.art import (
    effects,
    forge,
    fox,
    icons,
    landscape,
    models,
    props,
    sheets,
    skies,
    surfaces,
    weapons,
)
from tools.art.bake import to_glb

ROOT = Path(__file__).parents[2]
DEFAULTS = {"door", "locked", "jamb", "plant", "barrel", "coin", "key", "portal"}


def pieces(module, joiner="-"):
    for name, make in inspect.getmembers(module, inspect.isfunction):
        is_wanted = name in sys.argv[1:] if sys.argv[1:] else not name.startswith("_")
        if make.__module__ == module.__name__ and is_wanted:
            yield name.replace("_", joiner), make


def strip(draw):
    """A function with a `frame` draws four side by side, or as many as its `frames` says."""
    parameters = inspect.signature(draw).parameters
    if "frame" not in parameters:
        return draw()
    count = parameters["frames"].default if "frames" in parameters else 4
    return np.hstack([draw(frame) for frame in range(count)])


for module, home in (
    (surfaces, "maps/textures"),
    (forge, "maps/textures"),
    (skies, "maps/textures"),
    (props, "maps/textures"),
    (icons, "assets/sprites"),
    (landscape, "assets/flight"),
    (effects, "assets/maze"),
    (weapons, "assets/maze"),
):
    for name, draw in pieces(module, "_" if module is weapons else "-"):
        folder = ROOT / ("assets/maze" if name in DEFAULTS else home)
        Image.fromarray(strip(draw)).save(folder / f"{name}.png", optimize=True)

for name in ENEMY_TYPES:
    if name in sys.argv[1:] or not sys.argv[1:]:
        Image.fromarray(sheets.sheet(name)).save(ROOT / f"assets/maze/{name}.png", optimize=True)

for name, build in pieces(models):
    (ROOT / "assets/models" / f"{name}.glb").write_bytes(to_glb(build()))

if "fox" in sys.argv[1:] or not sys.argv[1:]:
    (ROOT / "examples/fox.glb").write_bytes(fox.to_glb())
