"""Write every texture and sprite. The ones that any map may fall back on go to assets/."""

import inspect
from pathlib import Path

import numpy as np
from PIL import Image

from tools.art import props, surfaces

ROOT = Path(__file__).parents[2]
DEFAULTS = {"door", "locked", "plant", "barrel", "coin", "key", "portal"}

for module in (surfaces, props):
    for name, draw in inspect.getmembers(module, inspect.isfunction):
        if draw.__module__ == module.__name__ and not name.startswith("_"):
            animated = "frame" in inspect.signature(draw).parameters
            pixels = np.hstack([draw(frame) for frame in range(4)]) if animated else draw()
            folder = ROOT / ("assets/maze" if name in DEFAULTS else "maps/textures")
            folder.mkdir(exist_ok=True)
            Image.fromarray(pixels).save(folder / f"{name.replace('_', '-')}.png", optimize=True)
