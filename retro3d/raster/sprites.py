"""Sprites: small pictures drawn many times over, tinted and turned."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d import limits
from retro3d.bundled import ASSETS
from retro3d.errors import check_range
from retro3d.formats.image import read_picture
from retro3d.raster.blit import Batch, Sheet, blit
from retro3d.raster.color import colors_for
from retro3d.raster.framebuffer import Framebuffer
from retro3d.raster.lanes import LANES
from retro3d.raster.threads import share

TURNS = 72  # a sprite is turned once for every five degrees, and not again each time it is drawn
_NO_LOOKS, _NO_TINTS = np.zeros(0, np.int32), np.zeros(0, np.uint32)


class _Look(NamedTuple):
    box: tuple[int, int, int, int]
    places: NDArray[np.uint32]
    chunks: NDArray[np.uint32]


class Sprite:
    """A picture of (height, width, 4) bytes, or (frames, height, width, 4) for an animation.

    With `size` it is drawn that wide and high, smoothly reduced.
    """

    def __init__(self, rgba: ArrayLike, size: tuple[int, int] | None = None) -> None:
        frames = np.asarray(rgba)
        if frames.dtype != np.uint8 or frames.ndim not in (3, 4) or frames.shape[-1] != 4 or not frames.size:
            raise ValueError(f"a sprite is (height, width, 4) uint8, not {frames.shape} {frames.dtype}")
        sides = size or frames.shape[-2:-4:-1]
        self.size = tuple(int(check_range("a sprite's side", n, 1, limits.IMAGE_SIDE)) for n in sides)
        self._frames = frames.reshape(-1, *frames.shape[-3:]).copy()
        self._looks: dict[int, _Look] = {}
        self._slots = np.full(len(self._frames) * TURNS, -1, np.int32)
        self._prepare([0])

    def _prepare(self, wanted: Sequence[int]) -> None:
        for number in wanted:
            self._slots[number] = len(self._looks)
            frame, turn = divmod(number, TURNS)
            self._looks[number] = _chunked(*_resampled(self._frames[frame], self.size, turn))
        self._sheet = _bind(list(self._looks.values()))

    def _slots_for(self, numbers: NDArray[np.intp]) -> NDArray[np.int32]:
        slots = self._slots.take(numbers)
        if slots.min() < 0:
            self._prepare(np.unique(numbers[slots < 0]).tolist())
            slots = self._slots.take(numbers)
        return slots

    def prepare_all(self) -> "Sprite":
        """Turn every frame every way now, so that no later frame has to wait for it."""
        self._slots_for(np.arange(len(self._slots)))
        return self


def bundled_art(name: str) -> NDArray[np.uint8]:
    """The square frames of a picture in assets/sprites, ready for `Sprite`."""
    picture = read_picture(ASSETS / "sprites" / f"{name}.png")
    rgba = picture.view(np.uint8).reshape(*picture.shape, 4)[..., [2, 1, 0, 3]]
    return np.array(np.hsplit(rgba, picture.shape[1] // picture.shape[0]))


def draw_sprites(
    frame: Framebuffer,
    sprite: Sprite,
    xs: ArrayLike,
    ys: ArrayLike,
    *,
    tints: ArrayLike | None = None,
    angles: ArrayLike | None = None,
    frames: ArrayLike | None = None,
) -> None:
    """Draw a sprite with its top-left corner at each place, later ones over earlier ones.

    The options are one value, or one for each place: a 0xRRGGBB to multiply by, degrees
    counter-clockwise about the sprite's center, and the frame of an animation.
    """
    lefts, tops = (np.require(np.atleast_1d(side), np.float64, "CAW") for side in (xs, ys))
    if lefts.ndim != 1 or lefts.shape != tops.shape:
        raise ValueError(f"xs and ys must be lists of one length, not {lefts.shape} and {tops.shape}")
    if not len(lefts):
        return
    looks = _NO_LOOKS
    if angles is not None or frames is not None:
        numbers = np.zeros(len(lefts), np.intp)
        if angles is not None:
            turns = np.rint(np.asarray(angles) * (TURNS / 360))
            if not np.abs(turns).max() < 2**31:
                raise ValueError("angles must be finite, and below ten billion degrees")
            numbers += turns.astype(np.int32) % TURNS
        if frames is not None:
            numbers += np.asarray(frames, np.intp) % len(sprite._frames) * TURNS
        looks = sprite._slots_for(numbers)
    batch = Batch(lefts, tops, looks, _NO_TINTS if tints is None else colors_for(tints, len(lefts)))
    cost = len(lefts) * sprite.size[1] * (1 + sprite.size[0] // LANES) / 1000
    share(blit, frame.height, cost, frame.pixels, sprite._sheet, batch)


def _resampled(
    rgba: NDArray[np.uint8], size: tuple[int, ...], turn: int
) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    """The picture at `size` and turned, with its colors times alpha, and its corner's offset."""
    (rows, columns, _), (width, height) = rgba.shape, size
    if (columns, rows) == size and not turn:
        return _premultiplied(rgba), (0, 0)
    fine = 1 if (columns, rows) == size else 3  # samples each way in a pixel
    # The picture turns at its own shape, and is stretched after that.
    reach = math.hypot(columns, rows) / 2 if turn else 0
    margin_x = max(math.ceil(reach * width / columns - width / 2), 0)
    margin_y = max(math.ceil(reach * height / rows - height / 2), 0)
    xs = ((np.arange((width + 2 * margin_x) * fine) + 0.5) / fine - margin_x) * columns / width - columns / 2
    ys = ((np.arange((height + 2 * margin_y) * fine)[:, None] + 0.5) / fine - margin_y) * rows / height - rows / 2
    cos, sin = math.cos(math.tau * turn / TURNS), math.sin(math.tau * turn / TURNS)
    us, vs = xs * cos - ys * sin + (columns / 2 + 1e-9), xs * sin + ys * cos + (rows / 2 + 1e-9)
    inside = (us >= 0) & (us < columns) & (vs >= 0) & (vs < rows)
    texels = rgba.view(np.uint32).take(vs.astype(np.intp) * columns + us.astype(np.intp), mode="clip")
    samples = _premultiplied((texels * inside)[..., None].view(np.uint8)).astype(np.uint16)
    total = sum(samples[n // fine :: fine, n % fine :: fine] for n in range(fine * fine))
    return np.asarray(total // (fine * fine), np.uint8), (-margin_x, -margin_y)


def _premultiplied(rgba: NDArray[np.uint8]) -> NDArray[np.uint8]:
    weighed = (rgba.astype(np.uint16) * rgba[..., 3:] // 255).astype(np.uint8)
    weighed[..., 3] = rgba[..., 3]
    return weighed


def _chunked(rgba: NDArray[np.uint8], offset: tuple[int, int]) -> _Look:
    """Cut each row into chunks from its first visible pixel on, and keep those that show."""
    height, width, _ = rgba.shape
    padded = np.zeros((height, 2 * width + LANES, 4), np.uint8)
    padded[:, :width] = rgba[..., [2, 1, 0, 3]]
    packed, visible = padded.view(np.uint32)[..., 0], rgba[..., 3] > 0
    starts = visible.argmax(axis=1)[:, None] + np.arange(0, width, LANES)
    cut = packed[np.arange(height)[:, None, None], starts[..., None] + np.arange(LANES)]
    ys, which = np.nonzero((cut >> 24).any(axis=2))
    places, pixels = np.stack([starts[ys, which], ys], axis=1).astype(np.uint32), cut[ys, which]
    chunks = np.stack([pixels & 0xFFFFFF, (255 - (pixels >> 24)) * 0x010101], axis=1)
    return _Look((*offset, int(places[:, 0].max(initial=0)) + LANES, height), places, chunks)


def _bind(looks: list[_Look]) -> Sheet:
    boxes, rows, first_row, first_chunk = [], [], 0, 0
    for look in looks:
        boxes.append((*look.box, first_row))
        rows.append(first_chunk + look.places[:, 1].searchsorted(np.arange(look.box[3] + 1)))
        first_row, first_chunk = first_row + len(rows[-1]), first_chunk + len(look.places)
    chunks = np.concatenate([look.chunks for look in looks])
    return Sheet(
        np.array(boxes, np.int64),
        np.concatenate(rows).astype(np.uint32),
        np.concatenate([look.places for look in looks]),
        chunks,
        bool((chunks[:, 1] % 0xFFFFFF).any()),
    )
