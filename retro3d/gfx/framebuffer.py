"""The picture that everything is drawn into."""

import io
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d import limits
from retro3d.errors import check_range, check_whole
from retro3d.formats.output import save_image
from retro3d.gfx.color import Color, color_of
from retro3d.kernels.jit import helper
from retro3d.kernels.records import aligned_zeros
from retro3d.kernels.threads import parallel_for, parallel_job
from retro3d.slips import public

if TYPE_CHECKING:
    from PIL import Image


_NOTHING = np.zeros(0, np.uint32)


@helper
def _fill(items: NDArray[np.uint32], value: int) -> None:
    for n in range(len(items)):
        items[n] = value


@parallel_job
def _clear(
    pixels: NDArray[np.uint32], depth: NDArray[np.uint32], color: int, start: int, stop: int
) -> None:
    _fill(depth[start:stop], 0)
    if color:
        _fill(pixels[start:stop], color)
    else:
        _fill(pixels[start:stop], 0)  # a constant 0 becomes memset, which is faster


@public
class Framebuffer:
    """A grid of 0xRRGGBB pixels and their depths.

    `pixel_aspect` is a pixel's width over its height on screen: 320x200 shown at 4:3 has 5/6.
    Kernels trust the size of both arrays, so neither can be swapped for another.
    """

    #: Whether it will be shown in a few shades of one hue, for a scene to allow for.
    is_one_hue = False

    def __init__(self, width: int, height: int, pixel_aspect: float = 1.0) -> None:
        self._width = check_whole("a frame's width", width, 1, limits.FRAME_WIDTH)
        self._height = check_whole("a frame's height", height, 1, limits.FRAME_HEIGHT)
        self._pixel_aspect = check_range("pixel_aspect", pixel_aspect, 1e-5, 1e5)
        self._pixels = self._layer(np.uint32)
        self._depth: NDArray[np.float32] | None = None

    def _layer(self, item: type) -> NDArray[Any]:
        return aligned_zeros(self._height * self._width, item).reshape(self._height, self._width)

    @classmethod
    def over(cls, pixels: NDArray[np.uint32]) -> "Framebuffer":
        """A frame that draws into memory that is not its own, such as a window's."""
        if pixels.dtype != np.uint32 or not pixels.flags.carray:
            raise ValueError("a frame's pixels must be a writable, contiguous array of uint32")
        frame = cls(*pixels.shape[::-1])
        frame._pixels = pixels
        return frame

    @property
    def width(self) -> int:
        return self._width

    @property
    def height(self) -> int:
        return self._height

    @property
    def pixel_aspect(self) -> float:
        return self._pixel_aspect

    @property
    def aspect(self) -> float:
        """The picture's width over its height on screen."""
        return self._width * self._pixel_aspect / self._height

    @property
    def ui_scale(self) -> int:
        """How many pixels across to draw one dot of text, for a HUD laid out at 320x180."""
        return max(1, min(self._width // 320, self._height // 180))

    @property
    def pixels(self) -> NDArray[np.uint32]:
        """(height, width); the top byte of a pixel means nothing. Assigning copies into it."""
        return self._pixels

    @pixels.setter
    def pixels(self, values: ArrayLike) -> None:
        try:
            self._pixels[...] = values
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"pixels takes 0xRRGGBB numbers: {error}") from None

    @property
    def depth(self) -> NDArray[np.float32]:
        """(height, width) of 1 / distance, so 0 is infinitely far. Allocated on first use."""
        if self._depth is None:
            self._depth = self._layer(np.float32)
        return self._depth

    @property
    def nbytes(self) -> int:
        return self._pixels.nbytes + (0 if self._depth is None else self._depth.nbytes)

    def clear(self, color: Color = 0) -> None:
        """Fill with one color, infinitely far away."""
        self._clear(self._pixels.ravel(), color_of(color))

    def clear_depth(self) -> None:
        self._clear(_NOTHING, 0)

    def _clear(self, pixels: NDArray[np.uint32], color: int) -> None:
        """In parts, so that each core's cache holds the rows that it goes on to draw."""
        depth = _NOTHING if self._depth is None else self._depth.ravel().view(np.uint32)
        cost = (len(pixels) + len(depth)) / 12_000
        parallel_for(_clear, self._pixels.size, cost, pixels, depth, color)

    def to_rgb(self) -> NDArray[np.uint8]:
        """A (height, width, 3) copy."""
        channels = self._pixels.view(np.uint8).reshape(self._height, self._width, 4)
        return channels[..., 2::-1].copy()

    def to_image(self) -> "Image.Image":
        """A Pillow copy."""
        from PIL import Image

        return Image.frombytes("RGB", (self._width, self._height), self._pixels.data, "raw", "BGRX")

    def save(self, path: str | PathLike[str]) -> None:
        """Write an image file, of the kind that the name's ending asks for."""
        save_image(self.to_image(), path)

    def _repr_png_(self) -> bytes:
        encoded = io.BytesIO()
        self.to_image().save(encoded, "PNG")
        return encoded.getvalue()
