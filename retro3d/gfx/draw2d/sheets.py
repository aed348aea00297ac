"""Making a sprite's cels ready for the blitter: reduced, turned, and cut into chunks."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.draw2d.blit import Sheet
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES, Lanes, clamp, floats, gather, ints, ramp, store

TURNS = 72  # a sprite is turned once for every five degrees, and not again each time it is drawn
_MIN_VISIBLE = 0x01000000  # a pixel whose alpha is 1
_SOLID = 0xFF000000
_NUDGE = 1e-3  # so that a sample on the line between two texels always takes the same one


class _Mapping(NamedTuple):
    """From a cel to the frame that it is made of: scale about the center, then turn."""

    scale_x: float  # texels to a pixel
    scale_y: float
    cos: float
    sin: float


def premultiplied(rgba: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """0xAARRGGBB with the color times alpha, which can be averaged, and a clear border."""
    alpha = rgba[..., 3:]
    weighed = rgba[..., [2, 1, 0, 3]].astype(np.uint16) * alpha // 255
    bgra = weighed.astype(np.uint8, order="C")
    bgra[..., 3:] = alpha
    return np.pad(bgra.view(np.uint32)[..., 0], ((0, 0), (1, 1), (1, 1)))


def cel_shape(frames: NDArray[np.uint32], size: tuple[int, int], turning: bool) -> tuple[int, int]:
    """The rows and columns that a cel needs. It turns at its own shape, and is then stretched."""
    width, height = size
    _, rows, columns = frames[:, 1:-1, 1:-1].shape
    reach = math.hypot(columns, rows) / 2 if turning else 0
    margin_x = max(math.ceil(reach * width / columns - width / 2), 0)
    margin_y = max(math.ceil(reach * height / rows - height / 2), 0)
    return height + 2 * margin_y, width + 2 * margin_x


def make_sheet(frames: NDArray[np.uint32], size: tuple[int, int], cels: NDArray[np.intp]) -> Sheet:
    """`frames` is from `premultiplied`. A cel's number is its frame times TURNS, plus its turn."""
    width, height = size
    _, rows, columns = frames[:, 1:-1, 1:-1].shape
    frame_numbers, turns = np.divmod(cels, TURNS)
    is_scaled, is_turned = (columns, rows) != size, bool(turns.any())
    if not is_scaled and not is_turned:
        return _cut_into_chunks(frames[frame_numbers, 1:-1, 1:-1], 0, 0)
    cel_height, cel_width = cel_shape(frames, size, is_turned)
    images = np.empty((len(cels), cel_height, cel_width), np.uint32)
    for image, number, angle in zip(images, frame_numbers, turns * math.tau / TURNS, strict=True):
        mapping = _Mapping(columns / width, rows / height, math.cos(angle), math.sin(angle))
        _supersample(frames[number], mapping, 3 if is_scaled else 1, image)
    return _cut_into_chunks(images, (width - cel_width) // 2, (height - cel_height) // 2)


@kernel
def _supersample(
    source: Array2D[np.uint32], mapping: _Mapping, side: int, image: Array2D[np.uint32]
) -> None:
    """Each pixel is the average of a grid of `side` by `side` samples."""
    height, width = image.shape
    for y in range(height):
        for x in range(0, width, LANES):
            red_blue, alpha_green = ints(0), ints(0)  # sums, in 16 bits a channel
            for sample in range(side * side):
                across = floats(ramp() + x) + ((sample % side + 0.5) / side - width / 2)
                down = y + (sample // side + 0.5) / side - height / 2
                texels = _sample(source, mapping, across, down)
                red_blue += texels & 0xFF00FF
                alpha_green += texels >> 8 & 0xFF00FF
            average = _average(red_blue, side * side) | _average(alpha_green, side * side) << 8
            store(image, y * width + x, average, width - x)


@helper
def _sample(source: Array2D[np.uint32], mapping: _Mapping, across: Lanes, down: float) -> Lanes:
    """The texels at places measured from the cel's center. Those outside get the clear border."""
    rows, columns = source.shape
    x, y = across * mapping.scale_x, down * mapping.scale_y
    u = x * mapping.cos + (columns / 2 + _NUDGE - y * mapping.sin)
    v = x * mapping.sin + (rows / 2 + _NUDGE + y * mapping.cos)
    return gather(source, ints(clamp(v, 0, rows - 1)) * columns + ints(clamp(u, 0, columns - 1)))


@helper
def _average(two_sums: Lanes, count: int) -> Lanes:
    weight = 1.001 / count  # a little over, or rounding could leave a solid 255 at 254
    return ints(floats(two_sums & 0xFFFF) * weight) | ints(floats(two_sums >> 16) * weight) << 16


def _cut_into_chunks(images: NDArray[np.uint32], left: int, top: int) -> Sheet:
    count, height, width = images.shape
    rows = np.pad(images.reshape(-1, width), ((0, 0), (0, LANES)))
    is_soft = bool(((rows >= _MIN_VISIBLE) & (rows < _SOLID)).any())
    ys, xs = _chunk_corners(rows >= _MIN_VISIBLE, width, may_overlap=not is_soft)
    pixels = np.lib.stride_tricks.sliding_window_view(rows, LANES, axis=1)[ys, xs]
    shows = pixels.max(axis=1, initial=0) >= _MIN_VISIBLE
    ys, xs, pixels = ys[shows], xs[shows], pixels[shows]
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
        is_solid=~transparency.any(axis=1),
        is_soft=is_soft,
    )


def _chunk_corners(
    visible: NDArray[np.bool_], width: int, may_overlap: bool
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The ys and xs of chunks that cover each row from its first visible pixel to its last."""
    starts = visible.argmax(axis=1)[:, None] + np.arange(0, width, LANES)
    ends = (visible.shape[1] - visible[:, ::-1].argmax(axis=1)) * visible.any(axis=1)
    ys, nth = np.nonzero(starts < ends[:, None])
    xs = starts[ys, nth]
    if may_overlap:  # a row's last chunk ends with the row, and so is more often solid
        xs = np.maximum(np.minimum(xs, ends[ys] - LANES), starts[ys, 0])
    return ys, xs
