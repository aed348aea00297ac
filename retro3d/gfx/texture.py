"""Mipmaps, and the texture atlas, which holds many textures in one array for one gather to read."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.image import Picture, resized
from retro3d.kernels.signatures import Array1D, Array3D

MIP_LEVELS = 14  # 8192 texels halve to one in 13 steps
START, WIDTH, HEIGHT = range(3)
Texel = TypeVar("Texel", np.uint32, np.float32)


def mip_chain(image: NDArray[Texel], has_alpha: bool = False) -> list[NDArray[Texel]]:
    """Return an image and its mipmaps, down to 1x1. Each is half the size of the last, rounded up.

    Texels are 0xAARRGGBB, or float32 heights. With `has_alpha`, colors are weighted by alpha, so
    clear texels don't darken a sprite's rim. Without it, each of the four bytes is averaged alone.
    """
    from PIL import Image

    mode = "F" if image.dtype == np.float32 else "RGBA" if has_alpha else "RGBX"
    chain = [np.ascontiguousarray(image)]
    level = Image.frombuffer(mode, image.shape[::-1], chain[0], "raw", mode, 0, 1)
    while chain[-1].size > 1:
        level = level.reduce(2)
        chain.append(np.frombuffer(level.tobytes(), image.dtype).reshape(level.size[::-1]))
    return chain


class Atlas(NamedTuple):
    """An Atlas holds every mipmap of a set of textures, and a table of where each one is."""

    #: Each texel is 0xTTRRGGBB, where TT is transparency. So an opaque texel can be stored as a
    #: pixel unchanged, and a mostly clear one is negative as an int32. The order is column-major,
    #: since walls are drawn in columns. Texels are read in pairs, so each column ends with one
    #: texel of padding, and columns lie HEIGHT + 1 apart.
    texels: Array1D[np.uint32]
    #: (3, textures, MIP_LEVELS): the START, WIDTH and HEIGHT of each level of each texture.
    levels: Array3D[np.int32]


class TextureOptions(NamedTuple):
    """These options say how an image is stored in an atlas."""

    size: tuple[int, ...]  # the height and width of its first level
    mipmaps: bool
    transparent: bool = False
    prepare: Callable[[Picture], Picture] | None = None  # applied before it is resized
    repeats: bool = False  # whether a column's padding is its first texel, or its last again


class AtlasBuilder:
    """An AtlasBuilder lists the textures first, so that the atlas is allocated only once."""

    def __init__(self) -> None:
        self._textures: list[tuple[Picture, TextureOptions]] = []
        self._indices: dict[tuple[int, TextureOptions], int] = {}

    def add(self, image: Picture, form: TextureOptions) -> int:
        """Return the texture's index. An image added twice with the same options is stored once."""
        key = (id(image), form)  # the list keeps the image alive, so its id can't be reused
        if key not in self._indices:
            self._indices[key] = len(self._textures)
            self._textures.append((image, form))
        return self._indices[key]

    def build(self) -> Atlas:
        texels = np.empty(sum(_texel_count(form) for _, form in self._textures), np.uint32)
        levels = np.empty((3, len(self._textures), MIP_LEVELS), np.int32)
        start = 0
        for index, (source, form) in enumerate(self._textures):
            image = resized(form.prepare(source) if form.prepare else source, *form.size)
            chain = mip_chain(image, form.transparent) if form.mipmaps else [image]
            for level, mipmap in enumerate(chain):
                height, width = mipmap.shape
                stop = start + (height + 1) * width
                _store(mipmap, form, texels[start:stop].reshape(width, height + 1))
                # Levels past the end of the chain all point at its last mipmap.
                levels[:, index, level:] = [[start], [width], [height]]
                start = stop
        return Atlas(texels, levels)


def _texel_count(form: TextureOptions) -> int:
    """Return how many texels a texture takes, with its mipmaps and padding."""
    height, width = form.size
    count = (height + 1) * width
    while form.mipmaps and height * width > 1:
        height, width = (height + 1) // 2, (width + 1) // 2
        count += (height + 1) * width
    return count


def _store(image: Picture, form: TextureOptions, columns: NDArray[np.uint32]) -> None:
    columns[:, :-1] = image.T
    columns[:, -1] = image[0 if form.repeats else -1]
    if form.transparent:
        columns ^= 0xFF000000  # alpha becomes transparency
    else:
        columns &= 0xFFFFFF
