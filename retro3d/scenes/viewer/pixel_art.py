"""Undoing what a screen did to a game's frame: the black bars, and the enlarging of its pixels."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_BLACK = 12  # JPEG leaves black a few levels above 0.
_MAX_BAR = 0.22  # of the picture's side. A square on a 16:9 screen has bars this wide.
_MAX_FACTOR, _MIN_CELLS, _MIN_EDGES = 32, 80, 12
_MAX_STRETCH = 1.7  # No common video mode has pixels further from square.
_MAX_GRIDS, _MAX_SAMPLED_ROWS = 16, 512
_MIN_COHERENCE = 0.6
_OVERSAMPLING = 32  # Padding the Fourier transform finds a grid's period to a fraction of a cell.
# These allow for JPEG's noise within a cell.
_MAX_ERROR = 0.15  # as a share of the mean step between cells
_STRAY_LEVELS, _MAX_STRAY_SHARE = 48, 1e-4
Levels = NDArray[np.int16]


def without_bars(image: Image.Image) -> Image.Image:
    """Crop equal black bars from opposite sides, if a picture with a straight edge lies between."""
    is_lit = np.asarray(image.convert("L")) > _BLACK

    def span(shares: NDArray[np.float64]) -> tuple[int, int]:
        before, after = int((shares > 0.02).argmax()), int((shares[::-1] > 0.02).argmax())
        lit = shares[before : len(shares) - after]
        is_bar = abs(before - after) <= 1 and 0.01 < before / len(shares) <= _MAX_BAR
        is_straight = min(lit[0], lit[-1]) > 0.4 * lit.max()
        return (before, len(shares) - after) if is_bar and is_straight else (0, len(shares))

    (left, right), (top, bottom) = span(is_lit.mean(axis=0)), span(is_lit.mean(axis=1))
    return image.crop((left, top, right, bottom))


def original_pixels(image: Image.Image) -> Image.Image:
    """Return one pixel for each cell of enlarged pixel art. Any other image comes back as it is."""
    gray = np.asarray(image.convert("L"), np.int16)
    columns, rows = _cell_centers(gray), _cell_centers(gray.T)
    if columns is None or rows is None:
        return image
    stretch = image.width / len(columns) * len(rows) / image.height
    if max(stretch, 1 / stretch) > _MAX_STRETCH:
        return image
    return Image.fromarray(np.asarray(image)[np.ix_(rows, columns)])


def _cell_centers(gray: Levels) -> NDArray[np.intp] | None:
    """Return the middle column of each cell, for the coarsest grid whose cells are one color."""
    sample, columns = gray[:: len(gray) // _MAX_SAMPLED_ROWS + 1], np.arange(gray.shape[1])
    for period, offset in _grids(sample):
        centers = offset + (np.floor((columns + 0.5 - offset) / period) + 0.5) * period
        # A column that lies across two cells may hold either color, or a blend.
        is_inner = abs(columns + 0.5 - centers) < period / 2 - 0.4
        is_inner &= (centers >= 0) & (centers < len(columns))
        middles = centers[is_inner].astype(np.intp)
        errors = abs(sample[:, is_inner] - sample[:, middles])
        max_error = _MAX_ERROR * abs(np.diff(sample[:, np.unique(middles)])).mean()
        if errors.mean() <= max_error and (errors > _STRAY_LEVELS).mean() <= _MAX_STRAY_SHARE:
            return np.unique(middles)
    return None


def _grids(gray: Levels) -> Iterator[tuple[float, float]]:
    """Yield the period and offset of each grid that the upright edges lie on, coarsest first."""
    width = gray.shape[1]
    edges = (np.diff(gray, prepend=gray[:, :1]).astype(np.float32) ** 2).sum(axis=0)
    if (edges > edges.max() / 100).sum() < _MIN_EDGES:
        return
    # At a grid's frequency all the edges are in phase, so the transform nears their sum.
    spectrum = np.fft.rfft(edges, _OVERSAMPLING * width) / edges.sum()
    strength = np.append(abs(spectrum), 0)
    lowest = _OVERSAMPLING * max(width // _MAX_FACTOR, _MIN_CELLS)
    is_peak = (strength > _MIN_COHERENCE) & (strength >= np.roll(strength, 1))
    is_peak &= strength > np.roll(strength, -1)
    for peak in lowest + np.flatnonzero(is_peak[lowest:])[:_MAX_GRIDS]:
        yield width / round(peak / _OVERSAMPLING), 0  # Most screenshots hold whole cells.
        period = _OVERSAMPLING * width / peak
        yield period, -np.angle(spectrum[peak]) / (2 * np.pi) * period
