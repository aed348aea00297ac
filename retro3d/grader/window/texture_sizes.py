"""Checking that the same textures in other sizes and shapes give the same picture."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from retro3d.formats.cub.generate import lettered_face
from retro3d.formats.cub.model import FACES
from retro3d.formats.image import Picture as Texture
from retro3d.formats.image import resized
from retro3d.grader.checklist import Item, Picture, Result, Status
from retro3d.grader.window.game import Launcher, Stopped, distortion
from retro3d.grader.window.views import ROOM

# The width and height of each face's texture. None is under 64, which would lose detail.
_SIZES = {
    "128x128": [(128, 128)] * 4,
    "96x96": [(96, 96)] * 4,
    "128x64": [(128, 64)] * 4,
    "64x128": [(64, 128)] * 4,
    "mixed sizes": [(128, 128), (256, 256), (64, 64), (512, 512)],
}
_OBLONG = {"128x64", "64x128"}
_GARBLED = 0.08  # of the pixels at the horizon; real bugs gave 0.14 or more
_CAUSE = (
    "Each texture needs its own width for tex_x, its own height for tex_y and its own line length. "
    "`& (height - 1)` works only for powers of two."
)


def check_texture_sizes(launcher: Launcher, usual: Image.Image) -> Result:
    """Compare each picture with the program's `usual` one, so that no other fault counts again."""
    shots = {name: _screenshot(launcher, name, resized) for name in _SIZES}
    drawn = {name: shot for name, shot in shots.items() if shot}
    unlike = [name for name, shot in drawn.items() if distortion(usual, shot) > _GARBLED]
    pictures = (Picture("64x64", usual), *(Picture(name, drawn[name]) for name in unlike))
    if not drawn:
        return Result(Item.TEXTURE_SIZES, Status.NOT_CHECKED, "It drew only textures of 64x64.")
    if not unlike:
        text = f"Textures of {', '.join(drawn)} give the same picture as those of 64x64."
        return Result(Item.TEXTURE_SIZES, Status.PASSED, text)
    if set(unlike) <= _OBLONG and all(_crops(launcher, name, usual) for name in unlike):
        text = "It shows only a square part of a texture that is not square. That is allowed."
        return Result(Item.TEXTURE_SIZES, Status.NOTE, text, pictures)
    text = f"Textures of {', '.join(unlike)} are drawn wrong, unlike those of 64x64. {_CAUSE}"
    return Result(Item.TEXTURE_SIZES, Status.FAULT, text, pictures)


def _crops(launcher: Launcher, name: str, usual: Image.Image) -> bool:
    """Return whether two copies of a texture, side by side, are drawn as one."""
    shot = _screenshot(launcher, name, _repeated)
    return shot is not None and distortion(usual, shot) <= _GARBLED


def _screenshot(
    launcher: Launcher, name: str, resize: Callable[[Texture, int, int], Texture]
) -> Image.Image | None:
    sizes = zip(FACES, _SIZES[name], strict=True)
    images = {face: resize(lettered_face(face), height, width) for face, (width, height) in sizes}
    try:
        dialect = launcher.dialect.with_textures(launcher.program.folder, "resized", images)
        return launcher.screenshot(ROOM, dialect)
    except Stopped:
        return None  # The parser's cases report the sizes that crash it or that it refuses.


def _repeated(image: Texture, height: int, width: int) -> Texture:
    return np.tile(image, (height // len(image), width // len(image)))
