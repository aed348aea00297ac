"""Draw the figure for docs/how-it-works/landscapes.md: python -m tools.figures.landscapes"""

from pathlib import Path

import numpy as np
from PIL import Image

import retro3d
from retro3d.scenes.land.options import LANDSCAPE_NAMES

SIZE, SEED, HOUR = (400, 225), 1, 17
POSITION, TARGET = (3840, 290, -1900), (3840, 170, -2900)


def picture(landscape: str) -> np.ndarray:
    frame, camera = retro3d.Framebuffer(*SIZE), retro3d.Camera(75, POSITION)
    camera.look_at(TARGET)
    retro3d.draw_terrain(frame, retro3d.Terrain(SEED, landscape=landscape), camera, HOUR)
    retro3d.draw_text(frame, 8, 8, landscape)
    return frame.to_rgb()


if __name__ == "__main__":
    pictures = [picture(landscape) for landscape in LANDSCAPE_NAMES]
    figure = np.vstack([np.hstack(pictures[n : n + 2]) for n in range(0, len(pictures), 2)])
    path = Path(__file__).parents[2] / "docs" / "images" / "landscapes.png"
    Image.fromarray(figure).save(path, optimize=True)
