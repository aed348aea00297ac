"""Bringing a frame down to a palette through a lookup table, with ordered dithering."""

import numpy as np
from numpy.typing import NDArray

from retro3d.jit import kernel
from retro3d.raster.framebuffer import Framebuffer
from retro3d.raster.lanes import LANES, gather_pairs, load, store, where
from retro3d.raster.threads import share

_LEVELS = 32  # of each channel, in the table
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
#: Distances are measured in luma and two color differences, since the eye minds luma most.
_PERCEIVED = np.array([_LUMA, 0.6 * ((0, 0, 1) - _LUMA), 0.7 * ((1, 0, 0) - _LUMA)], "f4").T
_GRAIN_PENALTY = 0.035  # against mixing two colors that are far apart


def _bayer_matrix() -> NDArray[np.int32]:
    """8x8 thresholds from 2 to 254. They belong to the screen, so the pattern holds still."""
    order = np.zeros((1, 1), np.int32)
    for _ in range(3):
        order = np.block([[4 * order, 4 * order + 2], [4 * order + 3, 4 * order + 1]])
    return 4 * order + 2


class Palette:
    """For each color, a table holds the palette's nearest, a partner, and the partner's share."""

    def __init__(self, colors: tuple[int, ...], dither: bool) -> None:
        packed = np.array(colors, np.uint32)
        have, want = _comparable(packed)
        # The squared distance from a wanted color to each one, less a term that they all share.
        distances = (have**2).sum(axis=1) - 2 * want @ have.T
        nearest = distances.argmin(axis=1)
        partner, share_of_partner = nearest, np.zeros(len(want))
        if dither:
            partner, share_of_partner = _best_mixes(have, distances, nearest)
        first = packed[nearest] | (share_of_partner * 255).astype(np.uint32) << 24
        self._table = np.stack([first, packed[partner]], axis=1)
        self._thresholds = _bayer_matrix()

    def apply(self, frame: Framebuffer) -> None:
        pixels = frame.pixels
        share(_quantize, frame.height, pixels.size / 2000, pixels, self._table, self._thresholds)


def _comparable(packed: NDArray[np.uint32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The palette's colors and the table's, as points in one space."""
    have = (packed[:, None] >> np.array([16, 8, 0], np.uint32) & 255).astype(np.float32)
    want = np.indices((_LEVELS,) * 3, np.float32).reshape(3, -1).T * (255 / (_LEVELS - 1))
    spread = np.linalg.eigvalsh(np.cov(have.T))
    shades = have @ _LUMA
    if spread[1] < 0.04 * spread[2] and np.ptp(shades) > 32:
        # Shades of one hue: spread the picture's brightness over them, whatever its colors.
        brightness = shades.min() + np.ptp(shades) * (want @ _LUMA / 255) ** 0.85
        return shades[:, None], brightness[:, None]
    return have @ _PERCEIVED, want @ _PERCEIVED


def _best_mixes(
    have: NDArray[np.float32], distances: NDArray[np.float32], nearest: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Slide from the nearest color towards each other one, and keep the one that gets closest."""
    partner, amount = nearest.copy(), np.zeros(len(nearest))
    for color in np.unique(nearest):
        rows = np.flatnonzero(nearest == color)
        span = ((have - have[color]) ** 2).sum(axis=1) + 1e-3
        toward = (span + distances[rows, color, None] - distances[rows]) / 2  # the law of cosines
        amounts = np.clip(toward / span, 0, 0.5)
        gain = amounts * (
            2 * toward - span * (amounts + _GRAIN_PENALTY * np.minimum(span / 4000, 4))
        )
        best = gain.argmax(axis=1)
        partner[rows], amount[rows] = best, amounts[np.arange(len(rows)), best]
    return partner, amount


@kernel
def _quantize(
    pixels: NDArray[np.uint32],
    table: NDArray[np.uint32],
    thresholds: NDArray[np.int32],
    first_row: int,
    stop_row: int,
) -> None:
    width = pixels.shape[1]
    for y in range(first_row, stop_row):
        threshold = load(thresholds, (y & 7) * LANES)
        for x in range(0, width, LANES):
            rgb = load(pixels, y * width + x, width - x)
            # The top five bits of each channel, times two for the pair.
            entry = (rgb >> 8 & 0xF800) | (rgb >> 5 & 0x07C0) | (rgb >> 2 & 0x003E)
            nearest, partner = gather_pairs(table, entry)
            chosen = where(nearest >> 24 > threshold, partner, nearest & 0xFFFFFF)
            store(pixels, y * width + x, chosen, width - x)
