"""The texture atlas: pictures and their mipmaps in one array, so one gather can read any."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.image import Picture

MIP_LEVELS = 14  # 8192 texels halve to one in 13 steps
START, WIDTH, HEIGHT = range(3)


class Atlas(NamedTuple):
    #: 0xTTRRGGBB, where TT is transparency: an opaque texel is a pixel as it stands, and one that
    #: is mostly clear is negative. A column follows a column, since walls are drawn down theirs.
    #: Texels are read in pairs, so each column has one more at its end: they lie HEIGHT + 1 apart.
    texels: NDArray[np.uint32]
    #: (3, textures, MIP_LEVELS): the START, WIDTH and HEIGHT of each level of each texture.
    levels: NDArray[np.int32]


class Form(NamedTuple):
    """How a picture is stored."""

    size: tuple[int, ...]  # the height and width of its first level
    mipmaps: bool
    transparent: bool = False
    prepare: Callable[[Picture], Picture] | None = None  # applied before it is brought to `size`
    repeats: bool = False  # whether a column goes on with its first texel, or with its last again


class AtlasBuilder:
    """Lists the textures first, so that they can be written one by one into their final place."""

    def __init__(self) -> None:
        self._textures: list[tuple[Picture, Form]] = []
        self._numbers: dict[tuple[int, Form], int] = {}

    def add(self, picture: Picture, form: Form) -> int:
        """Return the texture's number. Adding a picture again in the same form costs nothing."""
        key = (id(picture), form)  # the list holds the picture, so its id stays its own
        if key not in self._numbers:
            self._numbers[key] = len(self._textures)
            self._textures.append((picture, form))
        return self._numbers[key]

    def build(self) -> Atlas:
        sizes = [_level_sizes(form) for _, form in self._textures]
        total = sum((height + 1) * width for chain in sizes for height, width in chain)
        texels = np.empty(total, np.uint32)
        levels = np.empty((3, len(sizes), MIP_LEVELS), np.int32)
        start = 0
        for number, (source, form) in enumerate(self._textures):
            picture = resized(form.prepare(source) if form.prepare else source, *form.size)
            for level, (height, width) in enumerate(sizes[number]):
                if level:
                    picture = _halve(picture, form.transparent)
                stop = start + (height + 1) * width
                _store(picture, form, texels[start:stop].reshape(width, height + 1))
                levels[:, number, level:] = [[start], [width], [height]]
                start = stop
        return Atlas(texels, levels)


def _level_sizes(form: Form) -> list[tuple[int, int]]:
    height, width = form.size
    sizes = [(height, width)]
    while form.mipmaps and height * width > 1:
        height, width = (height + 1) // 2, (width + 1) // 2
        sizes.append((height, width))
    return sizes


def _store(picture: Picture, form: Form, columns: NDArray[np.uint32]) -> None:
    columns[:, :-1] = picture.T
    columns[:, -1] = picture[0 if form.repeats else -1]
    if form.transparent:
        columns ^= 0xFF000000
    else:
        columns &= 0xFFFFFF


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
