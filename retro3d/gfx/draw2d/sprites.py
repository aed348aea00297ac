"""2D sprites: small images that are drawn many times, tinted and rotated."""

import math
from functools import lru_cache
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d import limits
from retro3d.argument_errors import public, raise_for_bad_argument
from retro3d.bundled import ASSETS
from retro3d.errors import check_range
from retro3d.formats.image import Picture, read_image
from retro3d.gfx.color import parse_color, parse_colors
from retro3d.gfx.draw2d.blit import NO_TINT, Batch, Sheet, blit, blit_one
from retro3d.gfx.draw2d.sheets import ANGLE_STEPS, make_sheet, premultiplied, variant_shape
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import kernel
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import LANES
from retro3d.kernels.threads import parallel_for, unchecked

# A small sprite is rotated to every angle at once, so that no later frame stalls for one.
_MAX_PREPARED_PIXELS = 2**23
_NO_TINTS, _ZERO = np.zeros(0, np.uint32), np.zeros(1)
_MAX_NUMBER = 1e15  # A larger float is not safe to cast to int.
_blit = unchecked(blit)  # `_draw_batch` makes all of its arrays.
_LISTS, _NUMBERS = {list, tuple}, {int, float, np.float64, np.int64}


@public
class Sprite:
    """A Sprite is an image file, or RGBA bytes: (height, width, 4) or (frames, height, width, 4).

    With `size` it is drawn at that width and height, with antialiasing.
    """

    def __init__(
        self, rgba: str | PathLike[str] | ArrayLike, size: tuple[int, int] | None = None
    ) -> None:
        frames = to_rgba(read_image(rgba)) if isinstance(rgba, str | PathLike) else np.asarray(rgba)
        is_rgba = frames.dtype == np.uint8 and frames.ndim in (3, 4) and frames.shape[-1] == 4
        if not (is_rgba and frames.size):
            raise ValueError(
                f"a sprite is (height, width, 4) uint8, not {frames.shape} {frames.dtype}"
            )
        sides = frames.shape[-2:-4:-1] if size is None else size
        width, height = (
            int(check_range("a sprite's side", n, 1, limits.IMAGE_SIDE)) for n in sides
        )
        self._size = width, height
        self._frames = premultiplied(frames.reshape(-1, *frames.shape[-3:]))
        #: The cache is a sheet and each variant's index in it, or -1. They change together.
        self._cache: tuple[Sheet | None, NDArray[np.int32]]
        self._cache = None, np.full(len(self._frames) * ANGLE_STEPS, -1, np.int32)

    @property
    def size(self) -> tuple[int, int]:
        return self._size

    def _prepare(self, ids: NDArray[np.intp], rotates: bool) -> tuple[Sheet, NDArray[np.int32]]:
        """Make a sheet that has the variants with these ids. Return it, and their indices in it."""
        _, indices = self._cache
        wanted = np.arange(0, len(indices), 1 if rotates else ANGLE_STEPS)
        pixels_each = math.prod(variant_shape(self._frames, self._size, rotates))
        if len(wanted) * pixels_each > _MAX_PREPARED_PIXELS:
            wanted = np.unique(ids)
        if len(wanted) * pixels_each > limits.IMAGE_SIDE**2:
            raise ValueError("this sprite is too large to be drawn at so many angles and frames")
        indices = np.full_like(indices, -1)
        indices[wanted] = range(len(wanted))
        self._cache = sheet, indices = make_sheet(self._frames, self._size, wanted), indices
        return sheet, indices.take(ids)


def square_size(height: int, pixel_aspect: float) -> tuple[int, int]:
    """Return a width and height that look square on screen, with limits on extreme shapes."""
    height = max(height, 3)
    return min(max(round(height / pixel_aspect), 1), 4 * height, limits.IMAGE_SIDE), height


def to_rgba(image: Picture) -> NDArray[np.uint8]:
    """Convert a 0xAARRGGBB image to (height, width, 4) RGBA bytes."""
    channels = np.ascontiguousarray(image).view(np.uint8).reshape(*image.shape, 4)
    return channels[..., [2, 1, 0, 3]]


@lru_cache(maxsize=64)
def sized_sprite(name: str, height: int, pixel_aspect: float) -> Sprite:
    """Load a row of square sprite frames from assets/sprites, to be drawn `height` rows tall."""
    image = read_image(ASSETS / "sprites" / f"{name}.png")
    frames = np.hsplit(to_rgba(image), image.shape[1] // image.shape[0])
    return Sprite(frames, square_size(height, pixel_aspect))


def one_or_each(name: str, values: ArrayLike, count: int) -> NDArray[np.float64]:
    """Check that an argument is one number or `count` of them, and is safe to cast to int."""
    numbers = _numbers(name, values, count)
    if not np.abs(numbers).max(initial=0) < _MAX_NUMBER:
        raise ValueError(f"{name} must be finite, and below 1e15")
    return numbers


def _numbers(name: str, values: ArrayLike, count: int) -> NDArray[np.float64]:
    numbers = np.array(values, np.float64, ndmin=1)
    if numbers.shape not in ((1,), (count,)):
        raise ValueError(f"{name} must be one number or {count}, not {numbers.shape}")
    return numbers


def draw_sprites(
    frame: Framebuffer,
    sprite: Sprite,
    xs: ArrayLike,
    ys: ArrayLike,
    tints: ArrayLike | None = None,
    angles: ArrayLike | None = None,
    frames: ArrayLike | None = None,
) -> None:
    """Draw a sprite with its top-left corner at each position, later ones over earlier ones.

    Each option is one value, or one for each position. `tints` are colors to multiply by, `angles`
    are degrees counter-clockwise about the center, and `frames` are indices into the animation.
    """
    try:
        if not _draw_one(frame, sprite, xs, ys, tints, angles, frames):
            _draw_batch(frame, sprite, xs, ys, tints, angles, frames)
    except Exception as error:
        raise_for_bad_argument(draw_sprites, error, locals())
        raise


def _draw_one(
    frame: Framebuffer, sprite: Sprite, xs: Any, ys: Any, tint: Any, angle: Any, number: Any
) -> bool:
    """Draw a lone sprite that is given as plain numbers, with no arrays. Return whether it was."""
    if type(xs) in _LISTS and type(ys) in _LISTS and len(xs) == len(ys) == 1:
        xs, ys = xs[0], ys[0]
    if not (type(xs) in _NUMBERS and type(ys) in _NUMBERS):
        return False
    sheet, indices = sprite._cache
    try:
        variant = 0 if angle is None else round(angle * (ANGLE_STEPS / 360)) % ANGLE_STEPS
        variant += 0 if number is None else int(number) % len(sprite._frames) * ANGLE_STEPS
        index, color = indices.item(variant), NO_TINT if tint is None else parse_color(tint)
    except (TypeError, ValueError, OverflowError):
        return False
    if index >= 0:  # Otherwise the variant has yet to be made.
        blit_one.call(frame._flush(), sheet, xs, ys, index, color)
    return bool(index >= 0)


def _draw_batch(
    frame: Framebuffer, sprite: Sprite, xs: Any, ys: Any, tints: Any, angles: Any, frames: Any
) -> None:
    if xs is None or ys is None:  # which NumPy would take for NaN
        raise TypeError(f"{'xs' if xs is None else 'ys'} must be numbers, not None")
    lefts, tops = np.array(xs, np.float64, ndmin=1), np.array(ys, np.float64, ndmin=1)
    if lefts.ndim != 1 or lefts.shape != tops.shape:
        raise ValueError(
            f"xs and ys must be lists of one length, not {lefts.shape} and {tops.shape}"
        )
    if not (count := len(lefts)):
        return
    degrees = _ZERO if angles is None else _numbers("angles", angles, count)
    numbers = _ZERO if frames is None else _numbers("frames", frames, count)
    ids = np.empty(max(len(degrees), len(numbers)), np.intp)
    (sheet, indices), found = sprite._cache, np.empty(len(ids), np.int32)
    if not _find_variants.call(degrees, numbers, indices, ids, found):
        # Either a number is out of range, or a variant has yet to be made.
        one_or_each("angles", degrees, count)
        one_or_each("frames", numbers, count)
        sheet, found = sprite._prepare(ids, rotates=angles is not None)
    batch = Batch(lefts, tops, found, _NO_TINTS if tints is None else parse_colors(tints, count))
    width, height = sprite.size
    cost = count * height * (1 + width // LANES) / 1000
    parallel_for(_blit, frame.height, cost, frame._flush(), sheet, batch)


@Unchecked
@kernel
def _find_variants(
    angles: Array1D[np.float64],
    frames: Array1D[np.float64],
    indices: Array1D[np.int32],
    ids: Array1D[np.intp],
    found: Array1D[np.int32],
) -> bool:
    """Fill in each variant's id and its index in the sheet. Return whether all are there."""
    frame_count, has_all = len(indices) // ANGLE_STEPS, True
    for n in range(len(ids)):
        angle, frame = angles[min(n, len(angles) - 1)], frames[min(n, len(frames) - 1)]
        if not (abs(angle) < _MAX_NUMBER and abs(frame) < _MAX_NUMBER):
            return False
        step = int(np.rint(angle * (ANGLE_STEPS / 360))) % ANGLE_STEPS
        ids[n] = int(frame) % frame_count * ANGLE_STEPS + step
        found[n] = indices[ids[n]]
        has_all &= found[n] >= 0
    return has_all
