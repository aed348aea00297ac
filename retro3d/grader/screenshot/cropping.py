"""Finding the rendered view inside a screenshot, among shadows, borders and a title bar."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from retro3d.formats.image import Picture, read_image
from retro3d.formats.source import UnreadableError

Pixels = NDArray[np.uint8]
_MAX_COLUMNS, _MAX_ROWS = 1280, 800
_SMALLEST_SIDE = 48
_TOLERANCE = 14  # levels, which allows for JPEG
_TALLEST_BAR = 0.2


def read_screenshot(path: str) -> Pixels:
    """Read a screenshot without its shadow or borders, at a size that is quick to work on."""
    pixels = without_borders(read_image(path))
    if min(pixels.shape[:2]) < _SMALLEST_SIDE:
        cause = f"is too small or narrow to judge; each side needs {_SMALLEST_SIDE} pixels"
        raise UnreadableError(path, cause)
    return pixels


def without_borders(shot: Picture) -> Pixels:
    is_opaque = shot >= 0xF0000000  # macOS puts a shadow around a window
    rows, columns = (np.flatnonzero(is_opaque.mean(axis) > 0.3) for axis in (1, 0))
    if len(rows) and len(columns):
        shot = shot[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    image = Image.frombytes("RGB", shot.shape[::-1], shot.tobytes(), "raw", "BGRX")
    factor = max(-(-image.width // _MAX_COLUMNS), -(-image.height // _MAX_ROWS))
    pixels = np.asarray(image.reduce(factor))
    height, width, _ = pixels.shape
    color = np.median(pixels[:, 0], axis=0)
    is_border = _is_near(pixels, color)
    is_border_column = is_border[int(height * _TALLEST_BAR) :].mean(0) > 0.9
    is_border_row = is_border.mean(1) > 0.9
    left, right = np.argmin(is_border_column), np.argmin(is_border_column[::-1])
    top, bottom = np.argmin(is_border_row), np.argmin(is_border_row[::-1])
    # Plain walls on both sides look like a border too, but they leave the last row to the floor.
    if left and right and (bottom or color.max() < _TOLERANCE) and left + right < 0.8 * width:
        return pixels[top : height - bottom, left : width - right]
    return pixels


def without_margin(pixels: Pixels, margin: float) -> Pixels:
    """Cut this fraction of the rows from the top, or if it is negative from the bottom."""
    rows = round(margin * len(pixels))
    return pixels[max(rows, 0) : len(pixels) + min(rows, 0)]


def candidate_margins(pixels: Pixels, flat_colors: NDArray[np.floating]) -> list[float]:
    """Return margins that may leave the horizon in the middle, the likeliest first."""
    sample = pixels[:, :: max(pixels.shape[1] // 160, 1)]
    margins = [0, *_bar_heights(sample)]
    margin, fraction = _margin_by_symmetry(sample, flat_colors)
    if fraction > 0.04:
        margins.insert(0, margin)
    distinct = [m for n, m in enumerate(margins) if all(abs(m - o) > 2 for o in margins[:n])]
    return [rows / len(pixels) for rows in distinct]


def _is_near(pixels: Pixels, color: NDArray[np.number]) -> NDArray[np.bool_]:
    gaps = abs(pixels.astype(np.int16) - color.astype(np.int16))
    return np.maximum(np.maximum(gaps[..., 0], gaps[..., 1]), gaps[..., 2]) <= _TOLERANCE


def _margin_by_symmetry(pixels: Pixels, colors: NDArray[np.floating]) -> tuple[int, float]:
    """Return the margin that centers the horizon, and the fraction of columns that agree.

    A wall reaches as far above the horizon as below it, so each column votes for its wall's middle.
    """
    height, width, _ = pixels.shape
    is_flat = np.any([_is_near(pixels, color) for color in colors], axis=0)
    run = max(height // 60, 2)
    totals = np.pad(is_flat, ((run + 1, run), (0, 0))).cumsum(0)
    is_run = totals[run:] - totals[:-run] == run
    above, below = is_run[: height + 1], is_run[run : run + height + 1]  # of each line between rows
    padded = np.pad(is_flat, ((1, 1), (0, 0)), constant_values=True)
    ceiling_ends, floor_starts = above & ~padded[1:], below & ~padded[:-1]
    pairs = np.triu(ceiling_ends.astype(np.float32) @ floor_starts.T.astype(np.float32))
    votes = np.bincount(np.indices(pairs.shape).sum(0).ravel(), pairs.ravel())
    reach = int(height * _TALLEST_BAR * 1.3)
    near = np.convolve(votes, [0.8, 1, 0.8], "same")[height - reach : height + reach + 1]
    return int(near.argmax()) - reach, float(near.max()) / width


def _bar_heights(pixels: Pixels) -> list[int]:
    """Return the rows at which a title bar may end: uniform rows, and then an edge."""
    top = pixels[: int(len(pixels) * _TALLEST_BAR) + 2]
    colors = np.median(top, axis=1, keepdims=True)
    is_even = np.minimum.accumulate(_is_near(top, colors).mean(1) > 0.5)
    edges = (1 - _is_near(top[1:], top[:-1]).mean(1)) * is_even[:-1]
    edges[: len(pixels) // 80] = 0
    return [int(row) + 1 for row in np.argsort(-edges, kind="stable")[:3] if edges[row] > 0.4]


def rgb_channels(colors: ArrayLike) -> Pixels:
    """Unpack 0xRRGGBB colors into red, green and blue along a new last axis."""
    return (np.asarray(colors, np.uint32)[..., None] >> np.array([16, 8, 0], "u4")).astype(np.uint8)


def mean_color(flat: int | Picture) -> NDArray[np.floating]:
    return rgb_channels(flat).reshape(-1, 3).mean(0)
