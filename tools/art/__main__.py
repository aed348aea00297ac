"""Write every texture, sprite and model. The ones that any map may fall back on go to assets/."""

import inspect
import json
from pathlib import Path

import numpy as np
from PIL import Image

from tools.art import icons, models, props, surfaces

ROOT = Path(__file__).parents[2]
DEFAULTS = {"door", "locked", "plant", "barrel", "coin", "key", "portal"}


def pieces(module):
    for name, make in inspect.getmembers(module, inspect.isfunction):
        if make.__module__ == module.__name__ and not name.startswith("_"):
            yield name.replace("_", "-"), make


for module, home in (
    (surfaces, "maps/textures"),
    (props, "maps/textures"),
    (icons, "assets/sprites"),
):
    for name, draw in pieces(module):
        animated = "frame" in inspect.signature(draw).parameters
        pixels = np.hstack([draw(frame) for frame in range(4)]) if animated else draw()
        folder = ROOT / ("assets/maze" if name in DEFAULTS else home)
        Image.fromarray(pixels).save(folder / f"{name}.png", optimize=True)

for name, build in pieces(models):
    (ROOT / "assets/models" / f"{name}.json").write_text(json.dumps(build()) + "\n")
