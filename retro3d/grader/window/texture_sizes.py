"""Checking that the same textures in other sizes and shapes give the same picture."""

import numpy as np
from PIL import Image

from retro3d.formats.cub.generate import lettered_face
from retro3d.formats.cub.model import FACES
from retro3d.grader.checklist import Item, Picture, Result, Status
from retro3d.grader.window.game import Launcher, Stopped, difference
from retro3d.grader.window.views import ROOM

# The width and height of each face's texture. None is under 64, which would lose detail.
_SIZES = {
    "128x128": [(128, 128)] * 4,
    "96x96": [(96, 96)] * 4,
    "128x64": [(128, 64)] * 4,
    "64x128": [(64, 128)] * 4,
    "mixed sizes": [(128, 128), (256, 256), (64, 64), (512, 512)],
}
_GARBLED = 0.15  # of the pixels at the horizon
_CAUSE = (
    "Each texture needs its own width for tex_x, its own height for tex_y and its own line length. "
    "`& (height - 1)` works only for powers of two."
)


def check_texture_sizes(launcher: Launcher, usual: Image.Image) -> list[Result]:
    """Compare each picture with the program's `usual` one, so that no other fault counts again."""
    garbled, drawn = [], []
    for name, sizes in _SIZES.items():
        images = {face: _stretched(face, *size) for face, size in zip(FACES, sizes, strict=True)}
        dialect = launcher.dialect.with_textures(
            launcher.program.folder, name.replace(" ", "-"), images
        )
        try:
            screenshot = launcher.screenshot(ROOM, dialect)
        except Stopped:
            continue  # The parser's cases report the sizes that crash it or that it refuses.
        drawn.append(name)
        if difference(usual, screenshot) > _GARBLED:
            garbled.append(Picture(name, screenshot))
    if garbled:
        names = ", ".join(picture.caption for picture in garbled)
        text = f"Textures of {names} give another picture than the same ones at 64x64. {_CAUSE}"
        return [Result(Item.TEXTURE_SIZES, Status.FAULT, text, (Picture("64x64", usual), *garbled))]
    if not drawn:
        return [Result(Item.TEXTURE_SIZES, Status.NOT_CHECKED, "It drew only textures of 64x64.")]
    text = f"Textures of {', '.join(drawn)} give the same picture as those of 64x64."
    return [Result(Item.TEXTURE_SIZES, Status.PASSED, text)]


def _stretched(face: str, width: int, height: int) -> np.ndarray:
    image = lettered_face(face)
    rows, columns = ((2 * np.arange(n) + 1) * len(image) // (2 * n) for n in (height, width))
    return image[np.ix_(rows, columns)]
