"""The framebuffer: the pixels and depths that everything is drawn into."""

import io
from collections.abc import Callable
from os import PathLike
from sys import getrefcount
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d import limits
from retro3d.argument_errors import public
from retro3d.errors import check_int, check_range
from retro3d.formats.output import save_image
from retro3d.gfx.color import Color, parse_color
from retro3d.kernels.jit import helper
from retro3d.kernels.pointers import fill_with_zeros
from retro3d.kernels.records import aligned_zeros
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES
from retro3d.kernels.threads import parallel_for, parallel_job

if TYPE_CHECKING:
    from PIL import Image

#: These stand in for a color to clear to.
NO_CLEAR, CLEAR_DEPTH_ONLY = -2, -1
_NO_DEPTH = np.zeros((0, 0), np.float32)


@helper
def clear_range(pixels: Array1D[np.uint32], depth: Array1D[np.float32], color: int) -> None:
    """Clear some depths, and the pixels too unless the color is CLEAR_DEPTH_ONLY."""
    fill_with_zeros(depth)
    if color > 0:
        for n in range(len(pixels)):
            pixels[n] = color
    elif color == 0:
        fill_with_zeros(pixels)


@parallel_job
def _clear(
    pixels: Array1D[np.uint32], depth: Array1D[np.float32], color: int, start: int, stop: int
) -> None:
    clear_range(pixels[start:stop], depth[start:stop], color)


class Pending:
    """The clear and the draws that a frame has been given, and has not yet carried out.

    They wait until something reads the frame, so that one kernel call can do them all. But a caller
    who keeps the frame's arrays could read them at any time, and then nothing may wait. Every view
    of an array refers to the memory under it, so that memory's reference count tells.
    """

    __slots__ = (
        "clear_color",
        "commands",
        "execute",
        "has_depth",
        "memory",
        "own_references",
        "write_depth",
    )

    def __init__(self, memory: Any) -> None:
        self.memory, self.own_references = memory, 0
        self.clear_color, self.has_depth = NO_CLEAR, False
        self.commands: list[bytes] = []
        #: The renderer that wrote the commands sets this. It takes them and the clear's color.
        self.execute: Callable[[Framebuffer, list[bytes], int], None] | None = None
        #: The raycaster sets this. It fills the z-buffer, which most of its frames never need.
        self.write_depth: Callable[[Array2D[np.float32]], None] | None = None


class LoggedText(NamedTuple):
    """A LoggedText is one line that `draw_text` drew, with its top left corner."""

    text: str
    x: float
    y: float
    scale: int


@public
class Framebuffer:
    """A Framebuffer is a grid of 0xRRGGBB pixels, with a depth for each.

    `pixel_aspect` is a pixel's width over its height on screen: 320x200 shown at 4:3 has 5/6.
    Kernels trust the size of both arrays, so neither can be swapped for another.
    """

    #: Whether it will be shown in a few shades of one hue, for a scene to allow for.
    is_one_hue = False
    #: While this is a list, `draw_text` adds to it, so that `compare` can check that text shows.
    _text_log: list[LoggedText] | None = None

    def __init__(self, width: int, height: int, pixel_aspect: float = 1.0) -> None:
        self._width = check_int("a frame's width", width, 1, limits.FRAME_WIDTH)
        self._height = check_int("a frame's height", height, 1, limits.FRAME_HEIGHT)
        self._pixel_aspect = check_range("pixel_aspect", pixel_aspect, 1e-5, 1e5)
        self._pixels, self._depth = _allocate(self._width, self._height)
        self._pending = Pending(self._depth.base)
        self._pending.own_references = getrefcount(self._pending.memory)

    @classmethod
    def over(cls, pixels: NDArray[np.uint32]) -> "Framebuffer":
        """Make a frame that draws into memory that is not its own, such as a window's."""
        if pixels.dtype != np.uint32 or not pixels.flags.carray:
            raise ValueError("a frame's pixels must be a writable, contiguous array of uint32")
        frame = cls(*pixels.shape[::-1])
        frame._pixels = pixels
        frame._pending.own_references = 0  # so that no draw waits
        return frame

    def __getstate__(self) -> dict[str, Any]:
        self._flush()
        self._write_depth()
        return vars(self) | {"_pending": None, "_depth": self._depth_in_use()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Framebuffer.__init__(self, state["_width"], state["_height"], state["_pixel_aspect"])
        vars(self).update(state | vars(self))
        self.pixels = state["_pixels"]
        if state["_depth"].size:
            self.depth[:] = state["_depth"]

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
        """Return the frame's width over its height on screen."""
        return self._width * self._pixel_aspect / self._height

    @property
    def ui_scale(self) -> int:
        """Return how many pixels wide to draw one dot of text, for a HUD laid out at 320x180."""
        return max(1, min(self._width // 320, self._height // 180))

    @property
    def pixels(self) -> NDArray[np.uint32]:
        """Return the (height, width) colors, whose top bytes mean nothing. Assigning copies."""
        return self._flush().view()

    @pixels.setter
    def pixels(self, values: ArrayLike) -> None:
        try:
            self.pixels[...] = values
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"pixels takes 0xRRGGBB numbers: {error}") from None

    @property
    def depth(self) -> NDArray[np.float32]:
        """Return the (height, width) z-buffer. It holds 1 / depth, so 0 is infinitely far."""
        self._flush()
        self._write_depth()
        self._pending.has_depth = True
        return self._depth.view()

    @property
    def nbytes(self) -> int:
        """Return the memory in use. A z-buffer that is never touched takes none."""
        return self._pixels.nbytes + self._depth_in_use().nbytes

    def clear(self, color: Color = 0) -> None:
        """Fill the frame with one color, infinitely far away."""
        self._pending.clear_color = parse_color(color)
        self._pending.commands.clear()
        self._pending.write_depth = None
        self._flush_unless_meshes_follow()

    def clear_depth(self) -> None:
        """Move every pixel infinitely far away."""
        if self._pending.commands:
            self._flush()
        self._pending.write_depth = None
        self._pending.clear_color = max(self._pending.clear_color, CLEAR_DEPTH_ONLY)
        self._flush_unless_meshes_follow()

    def _replace_all(self, write_depth: Callable[[Array2D[np.float32]], None] | None) -> None:
        """Drop what is pending, for a renderer that is about to fill every pixel.

        `write_depth` waits until depth is needed, unless a caller may hold the z-buffer already.
        """
        pending = self._pending
        pending.commands, pending.clear_color, pending.write_depth = [], NO_CLEAR, write_depth
        if pending.has_depth and getrefcount(pending.memory) > pending.own_references:
            self._write_depth()

    def _amend_depth(self, amend: Callable[[Array2D[np.float32]], None]) -> None:
        """Change the z-buffer now, or after it is filled if that is still waiting."""
        fill = self._pending.write_depth
        if fill is None:
            amend(self.depth)
            return

        def fill_and_amend(inv_depth: Array2D[np.float32]) -> None:
            fill(inv_depth)
            amend(inv_depth)

        self._pending.write_depth = fill_and_amend

    def _write_depth(self) -> None:
        pending = self._pending
        if write := pending.write_depth:
            pending.write_depth, pending.has_depth = None, True
            write(self._depth)

    def _flush_unless_meshes_follow(self) -> None:
        """The rasterizer clears each band just before it draws there, which saves cache misses."""
        pending = self._pending
        if not pending.execute or getrefcount(pending.memory) > pending.own_references:
            self._flush()

    def _depth_in_use(self) -> Array2D[np.float32]:
        return self._depth if self._pending.has_depth or self._pending.execute else _NO_DEPTH

    def _flush(self) -> Array2D[np.uint32]:
        """Carry out what is pending. Return the pixels, which the caller must not keep."""
        pending = self._pending
        if pending.commands or pending.clear_color != NO_CLEAR:
            commands, color = pending.commands, pending.clear_color
            pending.commands, pending.clear_color = [], NO_CLEAR
            if commands and pending.execute:
                self._write_depth()
                pending.execute(self, commands, color)
            else:
                pixels, depth = self._pixels.ravel(), self._depth_in_use().ravel()
                cost = (len(pixels) * (color >= 0) + len(depth)) / 12_000
                parallel_for(_clear, len(pixels), cost, pixels, depth, color)
        return self._pixels

    def to_rgb(self) -> NDArray[np.uint8]:
        """Return a (height, width, 3) copy."""
        from PIL import Image

        # Pillow shares the memory, takes blue for red, and swaps the two back as it packs them.
        size = self._width, self._height
        shared = Image.frombuffer("RGBX", size, self._flush(), "raw", "RGBX", 0, 1)
        packed = bytearray(shared.tobytes("raw", "BGR"))
        return np.frombuffer(packed, np.uint8).reshape(self._height, self._width, 3)

    def to_image(self) -> "Image.Image":
        """Return a copy as a Pillow image."""
        from PIL import Image

        size = self._width, self._height
        return Image.frombytes("RGB", size, self._flush().data, "raw", "BGRX")

    def save(self, path: str | PathLike[str]) -> None:
        """Write an image file, of the kind that the name's ending asks for."""
        save_image(self.to_image(), path)

    def _repr_png_(self) -> bytes:
        encoded = io.BytesIO()
        self.to_image().save(encoded, "PNG")
        return encoded.getvalue()


def _allocate(width: int, height: int) -> tuple[Array2D[np.uint32], Array2D[np.float32]]:
    """Return pixels and depths in one block of memory, with room to read a little past the end."""
    count = width * height
    depth_start = count + -count % (2 * LANES)  # on a cache line
    memory = aligned_zeros(depth_start + count + LANES, np.uint32)
    depth = memory[depth_start : depth_start + count].view(np.float32)
    return memory[:count].reshape(height, width), depth.reshape(height, width)
