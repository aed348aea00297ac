"""All of a map's textures and their mipmaps in one array, so one gather can read any of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.image import Picture

MIP_LEVELS = 14  # 8192 texels halve to one in 13 steps
START, WIDTH, HEIGHT = range(3)
CLEAR = 0x01000000  # the texel of a sprite's transparent part

# Programs on MiniLibX, which has no alpha, leave out a sprite's black or magenta background.
_BACKDROPS = (0xFF000000, 0xFFFF00FF, 0xFF980088)


class Atlas(NamedTuple):
    #: 0xRRGGBB or CLEAR, a column after a column, since walls are drawn down their columns.
    #: Texels are read in pairs, so each column has its last one twice: they lie HEIGHT + 1 apart.
    texels: NDArray[np.uint32]
    #: (3, textures, MIP_LEVELS): the START, WIDTH and HEIGHT of each level of each texture.
    levels: NDArray[np.int32]


class AtlasBuilder:
    def __init__(self, mipmaps: bool) -> None:
        self._mipmaps = mipmaps
        self._parts: list[NDArray[np.uint32]] = []
        self._levels: list[list[tuple[int, int, int]]] = []
        self._numbers: dict[tuple[int, bool], tuple[int, Picture]] = {}
        self._size = 0

    def add(self, picture: Picture, transparent: bool = False) -> int:
        """Return the texture's number. Adding the same picture again costs nothing."""
        key = (id(picture), transparent)
        if key not in self._numbers:
            self._numbers[key] = (len(self._levels), picture)  # held, so that its id stays its own
            levels = [self._store(picture, transparent)]
            while self._mipmaps and picture.size > 1:
                picture = _halve(picture, transparent)
                levels.append(self._store(picture, transparent))
            self._levels.append(levels + levels[-1:] * (MIP_LEVELS - len(levels)))
        return self._numbers[key][0]

    def _store(self, picture: Picture, transparent: bool) -> tuple[int, int, int]:
        texels = np.concatenate([picture, picture[-1:]])
        if transparent:
            texels = np.where(texels < 2**31, np.uint32(CLEAR), texels & np.uint32(0xFFFFFF))
        else:
            texels &= 0xFFFFFF
        self._parts.append(texels.T)
        self._size += texels.size
        return self._size - texels.size, picture.shape[1], picture.shape[0]

    def build(self) -> Atlas:
        texels = np.concatenate(self._parts, axis=None)
        return Atlas(texels, np.array(self._levels, np.int32).transpose(2, 0, 1).copy())


def without_backdrop(sprite: Picture) -> Picture:
    """Give transparency to a sprite that has none, if its top corners show a usual backdrop."""
    backdrop = sprite[0, 0]
    if backdrop in _BACKDROPS and sprite[0, -1] == backdrop and sprite.min() >= 2**31:
        is_figure = sprite != backdrop
        return sprite * is_figure if is_figure.any() else sprite
    return sprite


def resized(picture: Picture, height: int, width: int) -> Picture:
    """The nearest texels at another size."""
    if picture.shape == (height, width):
        return picture
    rows = (np.arange(height) + 0.5) * picture.shape[0] // height
    columns = (np.arange(width) + 0.5) * picture.shape[1] // width
    return picture[np.ix_(rows.astype(np.intp), columns.astype(np.intp))]


def _halve(picture: Picture, transparent: bool) -> Picture:
    from PIL import Image

    height, width = picture.shape
    # RGBA weighs colors by alpha, so a sprite's rim is not darkened by what is not there.
    mode = "RGBA" if transparent else "RGBX"
    image = Image.frombuffer(
        mode, (width, height), np.ascontiguousarray(picture), "raw", mode, 0, 1
    )
    half = image.reduce(2)
    return np.frombuffer(half.tobytes(), np.uint32).reshape(half.height, half.width)
