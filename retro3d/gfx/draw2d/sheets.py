"""Prepare a sprite for the blitter: scale and rotate its frames, and cut them into chunks."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.draw2d.blit import Sheet
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES, Lanes, clamp, floats, gather, ints, ramp, store

ANGLE_STEPS = 72  # a sprite is rotated ahead of time, in steps of five degrees
_MIN_VISIBLE = 0x01000000  # a pixel whose alpha is 1
_OPAQUE = 0xFF000000
_EPSILON = 1e-3  # so that a sample on the line between two texels always takes the same one


class _Mapping(NamedTuple):
    """A _Mapping takes a variant's pixel to its source texel: it scales, and then rotates."""

    scale_x: float  # texels per pixel
    scale_y: float
    cos: float
    sin: float


def premultiplied(rgba: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """Return frames as 0xAARRGGBB with premultiplied alpha, inside a transparent border."""
    alpha = rgba[..., 3:]
    weighted = rgba[..., [2, 1, 0, 3]].astype(np.uint16) * alpha // 255
    bgra = weighted.astype(np.uint8, order="C")
    bgra[..., 3:] = alpha
    return np.pad(bgra.view(np.uint32)[..., 0], ((0, 0), (1, 1), (1, 1)))


def variant_shape(
    frames: NDArray[np.uint32], size: tuple[int, int], rotates: bool
) -> tuple[int, int]:
    """Return the rows and columns that a variant needs. It is rotated before it is scaled."""
    width, height = size
    _, rows, columns = frames[:, 1:-1, 1:-1].shape
    radius = math.hypot(columns, rows) / 2 if rotates else 0
    margin_x = max(math.ceil(radius * width / columns - width / 2), 0)
    margin_y = max(math.ceil(radius * height / rows - height / 2), 0)
    return height + 2 * margin_y, width + 2 * margin_x


def make_sheet(frames: NDArray[np.uint32], size: tuple[int, int], ids: NDArray[np.intp]) -> Sheet:
    """Build a sheet from `premultiplied` frames. A variant's id is `frame * ANGLE_STEPS + step`."""
    width, height = size
    _, rows, columns = frames[:, 1:-1, 1:-1].shape
    indices, steps = np.divmod(ids, ANGLE_STEPS)
    is_scaled = (columns, rows) != size
    is_rotated = bool(steps.any())
    if not is_scaled and not is_rotated:
        return _cut_into_chunks(frames[indices, 1:-1, 1:-1], 0, 0)
    box_height, box_width = variant_shape(frames, size, is_rotated)
    images = np.empty((len(ids), box_height, box_width), np.uint32)
    for image, index, angle in zip(images, indices, steps * math.tau / ANGLE_STEPS, strict=True):
        mapping = _Mapping(columns / width, rows / height, math.cos(angle), math.sin(angle))
        _supersample(frames[index], mapping, 3 if is_scaled else 1, image)
    return _cut_into_chunks(images, (width - box_width) // 2, (height - box_height) // 2)


@kernel
def _supersample(
    source: Array2D[np.uint32], mapping: _Mapping, side: int, image: Array2D[np.uint32]
) -> None:
    """Resample with a box filter: each pixel averages a grid of `side` by `side` samples."""
    height, width = image.shape
    for y in range(height):
        for x in range(0, width, LANES):
            red_blue, alpha_green = ints(0), ints(0)  # sums, in 16 bits a channel
            for sample in range(side * side):
                dx = floats(ramp() + x) + ((sample % side + 0.5) / side - width / 2)
                dy = y + (sample // side + 0.5) / side - height / 2
                texels = _sample(source, mapping, dx, dy)
                red_blue += texels & 0xFF00FF
                alpha_green += (texels >> 8) & 0xFF00FF
            average = _average(red_blue, side * side) | (_average(alpha_green, side * side) << 8)
            store(image, y * width + x, average, width - x)


@helper
def _sample(source: Array2D[np.uint32], mapping: _Mapping, dx: Lanes, dy: float) -> Lanes:
    """Return the nearest texels to offsets from the center, clamped to the transparent border."""
    rows, columns = source.shape
    x, y = dx * mapping.scale_x, dy * mapping.scale_y
    u = x * mapping.cos + (columns / 2 + _EPSILON - y * mapping.sin)
    v = x * mapping.sin + (rows / 2 + _EPSILON + y * mapping.cos)
    return gather(source, ints(clamp(v, 0, rows - 1)) * columns + ints(clamp(u, 0, columns - 1)))


@helper
def _average(two_sums: Lanes, count: int) -> Lanes:
    """Divide both 16-bit halves of each lane by `count`."""
    weight = 1.001 / count  # a little over, or rounding could leave an opaque 255 at 254
    return ints(floats(two_sums & 0xFFFF) * weight) | (ints(floats(two_sums >> 16) * weight) << 16)


def _cut_into_chunks(images: NDArray[np.uint32], left: int, top: int) -> Sheet:
    """Return a sheet of the images' chunks, without those that are fully transparent."""
    count, height, width = images.shape
    rows = np.pad(images.reshape(-1, width), ((0, 0), (0, LANES)))
    is_translucent = bool(((rows >= _MIN_VISIBLE) & (rows < _OPAQUE)).any())
    ys, xs = _chunk_corners(rows >= _MIN_VISIBLE, width, may_overlap=not is_translucent)
    pixels = np.lib.stride_tricks.sliding_window_view(rows, LANES, axis=1)[ys, xs]
    is_visible = pixels.max(axis=1, initial=0) >= _MIN_VISIBLE
    ys, xs, pixels = ys[is_visible], xs[is_visible], pixels[is_visible]
    transparency = 255 - (pixels >> 24)
    return Sheet(
        left=left,
        top=top,
        width=int(xs.max(initial=0)) + LANES,
        height=height,
        row_starts=ys.searchsorted(np.arange(count * height + 1)).astype(np.uint32),
        chunk_xs=xs.astype(np.uint32),
        chunk_ys=(ys % height).astype(np.uint32),
        chunks=np.stack([pixels & 0xFFFFFF, transparency * 0x010101], axis=1),
        is_opaque=~transparency.any(axis=1),
        is_translucent=is_translucent,
    )


def _chunk_corners(
    visible: NDArray[np.bool_], width: int, may_overlap: bool
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the ys and xs of chunks that cover each row from first to last visible pixel."""
    starts = visible.argmax(axis=1)[:, None] + np.arange(0, width, LANES)
    ends = (visible.shape[1] - visible[:, ::-1].argmax(axis=1)) * visible.any(axis=1)
    ys, nth = np.nonzero(starts < ends[:, None])
    xs = starts[ys, nth]
    if may_overlap:  # a row's last chunk ends with the row, and so is more often opaque
        xs = np.maximum(np.minimum(xs, ends[ys] - LANES), starts[ys, 0])
    return ys, xs
