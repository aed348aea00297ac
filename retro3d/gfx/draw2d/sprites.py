"""Sprites: small pictures drawn many times over, tinted and turned."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d import limits
from retro3d.bundled import ASSETS
from retro3d.errors import check_range
from retro3d.formats.image import Picture, read_picture
from retro3d.gfx.color import colors_for
from retro3d.gfx.draw2d.blit import Batch, Sheet, blit
from retro3d.gfx.draw2d.sheets import TURNS, cel_shape, make_sheet, premultiplied
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.simd import LANES
from retro3d.kernels.threads import parallel_for
from retro3d.slips import public

# A small sprite is turned every way at once, so that no later frame has to wait for a turn.
_MAX_PREPARED_PIXELS = 2**23
_NO_TINTS = np.zeros(0, np.uint32)


@public
class Sprite:
    """A picture of (height, width, 4) bytes, or (frames, height, width, 4) for an animation.

    With `size` it is drawn that wide and high, smoothly reduced.
    """

    def __init__(self, rgba: ArrayLike, size: tuple[int, int] | None = None) -> None:
        frames = np.asarray(rgba)
        if (
            frames.dtype != np.uint8
            or frames.ndim not in (3, 4)
            or frames.shape[-1] != 4
            or not frames.size
        ):
            raise ValueError(
                f"a sprite is (height, width, 4) uint8, not {frames.shape} {frames.dtype}"
            )
        sides = frames.shape[-2:-4:-1] if size is None else size
        width, height = (
            int(check_range("a sprite's side", n, 1, limits.IMAGE_SIDE)) for n in sides
        )
        self._size = width, height
        self._frames = premultiplied(frames.reshape(-1, *frames.shape[-3:]))
        #: The sheet, and each cel's place in it or -1. They are replaced together.
        self._ready: tuple[Sheet | None, NDArray[np.int32]]
        self._ready = None, np.full(len(self._frames) * TURNS, -1, np.int32)

    @property
    def size(self) -> tuple[int, int]:
        return self._size

    def _sheet_for(self, cels: NDArray[np.intp], turning: bool) -> tuple[Sheet, NDArray[np.int32]]:
        """A sheet with these cels, and their places in it."""
        sheet, places = self._ready
        found = places.take(cels)
        if sheet and found.min() >= 0:
            return sheet, found
        wanted = np.arange(0, len(places), 1 if turning else TURNS)
        pixels_per_cel = math.prod(cel_shape(self._frames, self._size, turning))
        if len(wanted) * pixels_per_cel > _MAX_PREPARED_PIXELS:
            wanted = np.unique(cels)
        if len(wanted) * pixels_per_cel > limits.IMAGE_SIDE**2:
            raise ValueError("this sprite is too large to be drawn at so many angles and frames")
        places = np.full_like(places, -1)
        places[wanted] = range(len(wanted))
        self._ready = sheet, places = make_sheet(self._frames, self._size, wanted), places
        return sheet, places.take(cels)


def square_size(height: int, pixel_aspect: float) -> tuple[int, int]:
    """The width and height in pixels of what looks square on screen, within reason."""
    height = max(height, 3)
    return min(max(round(height / pixel_aspect), 1), 4 * height, limits.IMAGE_SIDE), height


def rgba_of(picture: Picture) -> NDArray[np.uint8]:
    channels = np.ascontiguousarray(picture).view(np.uint8).reshape(*picture.shape, 4)
    return channels[..., [2, 1, 0, 3]]


@lru_cache(maxsize=64)
def sized_sprite(name: str, height: int, pixel_aspect: float) -> Sprite:
    """A picture in assets/sprites, whose frames are square, so many rows tall on a frame."""
    picture = read_picture(ASSETS / "sprites" / f"{name}.png")
    frames = np.hsplit(rgba_of(picture), picture.shape[1] // picture.shape[0])
    return Sprite(frames, square_size(height, pixel_aspect))


def one_or_each(name: str, values: ArrayLike, count: int) -> NDArray[np.float64]:
    """Numbers that are safe to turn into integers."""
    numbers = np.asarray(values, np.float64)
    if numbers.shape not in ((), (1,), (count,)):
        raise ValueError(f"{name} must be one number or {count}, not {numbers.shape}")
    if not np.abs(numbers).max(initial=0) < 1e15:
        raise ValueError(f"{name} must be finite, and below 1e15")
    return numbers


@public
def draw_sprites(
    frame: Framebuffer,
    sprite: Sprite,
    xs: ArrayLike,
    ys: ArrayLike,
    tints: ArrayLike | None = None,
    angles: ArrayLike | None = None,
    frames: ArrayLike | None = None,
) -> None:
    """Draw a sprite with its top-left corner at each place, later ones over earlier ones.

    The options are one value, or one for each place: a 0xRRGGBB to multiply by, degrees
    counter-clockwise about the sprite's center, and the frame of an animation.
    """
    if xs is None or ys is None:  # which NumPy would take for NaN
        raise TypeError(f"{'xs' if xs is None else 'ys'} must be numbers, not None")
    lefts, tops = np.array(xs, np.float64, ndmin=1), np.array(ys, np.float64, ndmin=1)
    if lefts.ndim != 1 or lefts.shape != tops.shape:
        raise ValueError(
            f"xs and ys must be lists of one length, not {lefts.shape} and {tops.shape}"
        )
    if not len(lefts):
        return
    is_varied = angles is not None or frames is not None
    cels = np.zeros(len(lefts) if is_varied else 1, np.intp)
    if angles is not None:
        turns = np.rint(one_or_each("angles", angles, len(lefts)) * (TURNS / 360))
        cels += turns.astype(np.intp) % TURNS
    if frames is not None:
        numbers = one_or_each("frames", frames, len(lefts)).astype(np.intp)
        cels += numbers % len(sprite._frames) * TURNS
    sheet, places = sprite._sheet_for(cels, turning=angles is not None)
    batch = Batch(
        lefts, tops, places, _NO_TINTS if tints is None else colors_for(tints, len(lefts))
    )
    cost = len(lefts) * sprite.size[1] * (1 + sprite.size[0] // LANES) / 1000
    parallel_for(blit, frame.height, cost, frame.pixels, sheet, batch)
