"""Seeded gradient noise over an endless plane."""

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array1D, Array2D


@helper
def scramble(x: int, z: int, seed: int) -> int:
    """32 bits that look random, for a lattice point. A hash has no table, so nothing repeats."""
    bits = (x * 0x1E3779B1 + z * 0x05EBCA77 + seed * 0x42B2AE3D) & 0xFFFFFFFF
    bits = (bits ^ bits >> 15) * 0x2C1B3C6D & 0xFFFFFFFF
    bits = (bits ^ bits >> 12) * 0x297A2D39 & 0xFFFFFFFF
    return bits ^ bits >> 15


@helper
def _slope(x: int, z: int, dx: float, dz: float, seed: int) -> float:
    """The height, at an offset from a lattice point, of a random plane through that point."""
    bits = scramble(x, z, seed)
    return ((bits & 0xFFFF) * dx + (bits >> 16) * dz) / 0x7FFF - dx - dz


@helper
def _noise(x: float, z: float, seed: int) -> float:
    """From -1 to 1, and mostly within half of that."""
    left, top = int(np.floor(x)), int(np.floor(z))
    dx, dz = x - left, z - top
    ease_x, ease_z = dx * dx * (3 - 2 * dx), dz * dz * (3 - 2 * dz)
    upper = _slope(left, top, dx, dz, seed)
    lower = _slope(left, top + 1, dx, dz - 1, seed)
    upper += (_slope(left + 1, top, dx - 1, dz, seed) - upper) * ease_x
    lower += (_slope(left + 1, top + 1, dx - 1, dz - 1, seed) - lower) * ease_x
    return upper + (lower - upper) * ease_z


@kernel
def _fill(
    points: Array2D[np.float64], sizes: Array1D[np.float64], seed: int, octaves: Array2D[np.float64]
) -> None:
    for octave in range(len(sizes)):
        shift = 0.37 * (octave + 1)  # or every octave would be zero at the same points
        for n in range(points.shape[1]):
            x, z = points[0, n] / sizes[octave] + shift, points[1, n] / sizes[octave] - shift
            octaves[octave, n] = _noise(x, z, seed * 64 + octave)


def noise_octaves(
    points: NDArray[np.number], sizes: Array1D[np.float64], seed: int
) -> NDArray[np.float64]:
    """Independent noise for each size of feature, at (2, n) points, as (sizes, n)."""
    octaves = np.empty((len(sizes), points.shape[1]))
    _fill(np.ascontiguousarray(points, np.float64), sizes, seed, octaves)
    return octaves
