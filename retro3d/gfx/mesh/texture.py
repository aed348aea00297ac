"""A texture for meshes: an image and its mipmaps, laid out as `shading` samples them."""

from itertools import product
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d import limits
from retro3d.argument_errors import public
from retro3d.formats.image import Picture, read_image, resized
from retro3d.gfx.mesh.shading import ROW_LENGTH, TEXTURE
from retro3d.gfx.texture import mip_chain
from retro3d.kernels.pointers import Pinned

_CLEAR_BELOW, _OPAQUE_FROM = 16, 240  # alpha
_SOLID_FROM = 176  # A mipmap's texel with this much alpha is part of a solid shape.
_MIN_CUT_OUT_TEXELS = 16  # A smaller mipmap could not be partly covered in the right proportion.
Clamp = bool | tuple[bool, bool]


@public
class Texture:
    """A Texture is made from an image file, a Pillow image, or (height, width, 3 or 4) bytes.

    It may have any size, and v = 0 is its first row. It repeats, unless `clamp` makes its edge go
    on instead; a pair sets that for u and for v. Where its alpha is all or nothing, the clear parts
    are cut out. If much of it lies between, the faces are alpha-blended.
    """

    def __init__(
        self,
        image: str | PathLike[str] | ArrayLike,
        bilinear: bool = False,
        mipmaps: bool = True,
        clamp: Clamp = False,
    ) -> None:
        texels = read_image(image) if isinstance(image, str | PathLike) else _packed(image)
        self._store(texels, bilinear, mipmaps, clamp)

    @classmethod
    def _of(cls, image: Picture, bilinear: bool, clamp: Clamp = False) -> "Texture":
        texture = cls.__new__(cls)
        texture._store(image, bilinear, True, clamp)
        return texture

    def _store(self, image: Picture, bilinear: bool, mipmaps: bool, clamp: Clamp) -> None:
        clamps = tuple(clamp) if isinstance(clamp, tuple | list) else (clamp, clamp)
        if len(clamps) != 2 or not all(each in (False, True) for each in clamps):
            raise TypeError(f"clamp must be True, False or a pair of those, not {clamp!r}")
        alpha = image >> 24
        shown, opaque = (np.count_nonzero(alpha >= n) for n in (_CLEAR_BELOW, _OPAQUE_FROM))
        # A smoothed rim around a solid shape is still a cut-out.
        self._is_translucent = bool(opaque < 0.75 * shown)
        self._is_cut_out = bool(opaque < image.size) and not self._is_translucent
        if not self._is_translucent:
            image = np.where(alpha >= 128, image | 0xFF000000, image & 0xFFFFFF)
        self._size = image.shape[1], image.shape[0]
        self._is_bilinear, self._has_mipmaps = bool(bilinear), bool(mipmaps)
        self._texels = Pinned(self._laid_out(image, clamps))
        self._billboards: dict[tuple[int, int, bool], Any] = {}  # kept by `draw_billboards`

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_billboards": {}}

    @property
    def size(self) -> tuple[int, int]:
        """Return its width and height."""
        return self._size

    def _laid_out(self, image: Picture, clamps: tuple[bool, ...]) -> NDArray[np.uint32]:
        """Return a TEXTURE header, followed by the image's mipmaps."""
        has_alpha = self._is_cut_out or self._is_translucent
        levels = mip_chain(image, has_alpha) if self._has_mipmaps else [image]
        if self._is_cut_out:
            levels[1:] = [level for level in levels[1:] if level.size >= _MIN_CUT_OUT_TEXELS]
        # Rows that lie a power of two apart would compete for the same places in the cache.
        strides = [level.shape[1] + (16 if level.shape[1] >= 128 else 2) for level in levels]
        lengths = [(len(level) + 2) * n for level, n in zip(levels, strides, strict=True)]
        start = TEXTURE.itemsize // 4
        texels = np.zeros(start + sum(lengths), np.uint32)
        header = texels[:start].view(TEXTURE)[0]
        header.length, header.last_level = len(texels), len(levels) - 1
        header.is_bilinear, header.is_cut_out = self._is_bilinear, self._is_cut_out
        header.clamps_u, header.clamps_v = clamps
        for n, (level, stride, length) in enumerate(zip(levels, strides, lengths, strict=True)):
            if has_alpha and self._is_bilinear:
                level = _with_colors_bled(level)
            if n and self._is_cut_out:
                level = _with_alpha_dithered(level)
            height, width = level.shape
            rows = texels[start : start + length].reshape(-1, stride)[:, : width + 2]
            rows[1:-1, 1:-1] = level
            for lines, is_clamped in zip((rows.T, rows), clamps, strict=True):
                lines[0], lines[-1] = (lines[1], lines[-2]) if is_clamped else (lines[-2], lines[1])
            header.starts[n] = start + stride + 1
            header.sizes[n, :3].T[:] = width, height, stride
            start += length
        return texels

    def _image(self) -> Picture:
        """Return a view of the full-size image, without its border."""
        (width, height), texels = self._size, self._texels.array
        header = texels[: TEXTURE.itemsize // 4].view(TEXTURE)[0]
        start, stride = int(header.starts[0]), int(header.sizes[0, ROW_LENGTH, 0])
        return texels[start : start + height * stride].reshape(height, stride)[:, :width]

    def _sheet(self, columns: int, rows: int) -> Pinned:
        """Return each frame of a sprite sheet as a texture of its own, so that none can bleed."""
        if columns * rows == 1 and not self._is_bilinear:
            return self._texels
        (width, height), image = self._size, self._image()
        frames = []
        for row, column in product(range(rows), range(columns)):
            top, bottom = (round(n * height / rows) for n in (row, row + 1))
            left, right = (round(n * width / columns) for n in (column, column + 1))
            size = -(-height // rows), -(-width // columns)
            frames.append(
                self._laid_out(resized(image[top:bottom, left:right], *size), (True, True))
            )
        return Pinned(np.concatenate(frames))


def _with_colors_bled(image: Picture) -> Picture:
    """Give clear texels a visible neighbor's color, or a bilinear filter would draw a dark rim."""
    bled, is_clear = image.copy(), image >> 24 == 0
    for shift in (1, 1), (1, -1), (-1, 1), (-1, -1), (0, 1), (0, -1), (1, 0), (-1, 0):
        neighbors = np.roll(image, shift, (0, 1))
        np.copyto(bled, neighbors & 0xFFFFFF, where=is_clear & (neighbors >> 24 > 0))
    return bled


def _with_alpha_dithered(image: Picture) -> Picture:
    """Make each texel clear or opaque by error diffusion, which keeps the fraction that is covered.

    A plain threshold would erase thin parts (Yuksel, "Alpha Distribution for Alpha Testing", 2018).
    """
    from PIL import Image

    alpha = (image >> 24).astype(np.uint8)
    # A solid shape survives a threshold, and dithering would fray its edge.
    is_solid = np.pad(alpha >= _SOLID_FROM, 1)
    is_solid = is_solid[:-2] | is_solid[1:-1] | is_solid[2:]
    is_beside_solid = is_solid[:, :-2] | is_solid[:, 1:-1] | is_solid[:, 2:]
    alpha[is_beside_solid] = np.where(alpha[is_beside_solid] >= 128, 255, 0)
    is_opaque = np.asarray(Image.fromarray(alpha).convert("1"))
    return np.where(is_opaque, image | 0xFF000000, image & 0xFFFFFF)


def _packed(image: ArrayLike) -> Picture:
    """Return a Pillow image, or an array of channels, as 0xAARRGGBB."""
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
