"""A picture for the faces of meshes."""

from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from retro3d import limits
from retro3d.formats.image import Picture, read_picture
from retro3d.gfx.mesh.sampling import Sampler
from retro3d.gfx.texture import AtlasBuilder, Form
from retro3d.slips import public

_CLEAR_BELOW, _OPAQUE_FROM = 16, 240  # alpha


@public
class Texture:
    """An image file, a Pillow image, or (height, width, 3 or 4) bytes, of any size.

    It repeats, and v = 0 is its first row. Where its alpha is all or nothing, the clear parts are
    cut out. If much of it lies between, the faces are see-through.
    """

    def __init__(
        self, image: str | PathLike[str] | ArrayLike, bilinear: bool = False, mipmaps: bool = True
    ) -> None:
        picture = read_picture(image) if isinstance(image, str | PathLike) else _packed(image)
        self._store(picture, bilinear, mipmaps)

    @classmethod
    def _of(cls, picture: Picture, bilinear: bool) -> "Texture":
        texture = cls.__new__(cls)
        texture._store(picture, bilinear, mipmaps=True)
        return texture

    def _store(self, picture: Picture, bilinear: bool, mipmaps: bool) -> None:
        alpha = picture >> 24
        shown, whole = (np.count_nonzero(alpha >= least) for least in (_CLEAR_BELOW, _OPAQUE_FROM))
        # A smoothed rim around a solid shape is still a cut-out.
        self._is_soft = bool(whole < 0.75 * shown)
        has_alpha = bool(whole < picture.size)
        builder = AtlasBuilder()
        builder.add(picture, Form(picture.shape, bool(mipmaps), has_alpha, repeats=True))
        texels, levels = builder.build()
        self._size = picture.shape[1], picture.shape[0]
        self._is_cut_out, self._is_bilinear = has_alpha and not self._is_soft, bool(bilinear)
        self._sampler = Sampler(texels, levels[:, 0].copy())

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height."""
        return self._size


def _packed(image: ArrayLike) -> Picture:
    channels = np.asarray(image.convert("RGBA") if hasattr(image, "convert") else image)
    if channels.dtype != np.uint8 or channels.shape[2:] not in ((3,), (4,)) or not channels.size:
        raise ValueError(
            f"a texture is (height, width, 3 or 4) uint8, not {channels.shape} {channels.dtype}"
        )
    if max(channels.shape) > limits.IMAGE_SIDE:
        raise ValueError(f"a texture is at most {limits.IMAGE_SIDE} pixels each way")
    bgra = np.full((*channels.shape[:2], 4), 255, np.uint8)
    bgra[..., [2, 1, 0, 3][: channels.shape[2]]] = channels
    return bgra.view(np.uint32)[..., 0]
