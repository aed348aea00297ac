"""Seeded gradient noise (Perlin noise) over an endless plane."""

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array1D, Array2D


@helper
def hash_2d(x: int, z: int, seed: int) -> int:
    """Hash a lattice point to 32 bits. Unlike Perlin's permutation table, a hash doesn't tile."""
    bits = (x * 0x1E3779B1 + z * 0x05EBCA77 + seed * 0x42B2AE3D) & 0xFFFFFFFF
    bits = ((bits ^ (bits >> 15)) * 0x2C1B3C6D) & 0xFFFFFFFF
    bits = ((bits ^ (bits >> 12)) * 0x297A2D39) & 0xFFFFFFFF
    return bits ^ (bits >> 15)


@helper
def _dot_gradient(x: int, z: int, dx: float, dz: float, seed: int) -> float:
    """Return the dot product of a lattice point's random gradient and an offset from that point."""
    bits = hash_2d(x, z, seed)
    return ((bits & 0xFFFF) * dx + (bits >> 16) * dz) / 0x7FFF - dx - dz


@helper
def _noise(x: float, z: float, seed: int) -> float:
    """Return noise from -1 to 1. Most values are within half of that."""
    left, top = int(np.floor(x)), int(np.floor(z))
    dx, dz = x - left, z - top
    # Interpolate between the cell's four corners, with smoothstep weights.
    weight_x, weight_z = dx * dx * (3 - 2 * dx), dz * dz * (3 - 2 * dz)
    upper = _dot_gradient(left, top, dx, dz, seed)
    lower = _dot_gradient(left, top + 1, dx, dz - 1, seed)
    upper += (_dot_gradient(left + 1, top, dx - 1, dz, seed) - upper) * weight_x
    lower += (_dot_gradient(left + 1, top + 1, dx - 1, dz - 1, seed) - lower) * weight_x
    return upper + (lower - upper) * weight_z


@kernel
def _fill(
    points: Array2D[np.float64], sizes: Array1D[np.float64], seed: int, octaves: Array2D[np.float64]
) -> None:
    for octave in range(len(sizes)):
        shift = 0.37 * (octave + 1)  # unshifted, every octave would be zero at the same points
        for n in range(points.shape[1]):
            x, z = points[0, n] / sizes[octave] + shift, points[1, n] / sizes[octave] - shift
            octaves[octave, n] = _noise(x, z, seed * 64 + octave)


def noise_octaves(
    points: NDArray[np.number], sizes: NDArray[np.float64], seed: int
) -> NDArray[np.float64]:
    """Return an octave of noise for each feature size at (2, n) points, shaped (sizes, n)."""
    octaves = np.empty((len(sizes), points.shape[1]))
    _fill(np.ascontiguousarray(points, np.float64), sizes, seed, octaves)
    return octaves
