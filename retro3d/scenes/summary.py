"""These helpers reduce a large state to a few values, for `Scene.summarize_state`."""

import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray


def hash_integers(integers: ArrayLike) -> str:
    """Hash values that must match exactly. Don't pass floats, which vary between systems."""
    return hashlib.sha256(np.asarray(integers, "<i8").tobytes()).hexdigest()[:8]


def weighted_sum(values: NDArray[np.float64]) -> float:
    """Sum floats with a different weight for each, so that swapping two changes the sum."""
    return float((np.linspace(1, 2, len(values)) * values).sum())


def components(name: str, parts: Iterable[float]) -> dict[str, float]:
    """Return a named value for each component of a vector or a quaternion."""
    return {f"{name} {index}": part for index, part in enumerate(parts)}
