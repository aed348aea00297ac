"""Boiling a large state down to a few values, for `Scene.summarize_state`."""

import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray


def hash_integers(whole_numbers: ArrayLike) -> str:
    """For what has to match exactly. Never for floats, whose last digit depends on the system."""
    return hashlib.sha256(np.asarray(whole_numbers, "<i8").tobytes()).hexdigest()[:8]


def weighted_sum(values: NDArray[np.float64]) -> float:
    """For many floats. Each has its own weight, so that two which trade places are noticed."""
    return float((np.linspace(1, 2, len(values)) * values).sum())


def components(name: str, parts: Iterable[float]) -> dict[str, float]:
    """A vector or a quaternion, as a value for each part."""
    return {f"{name} {number}": part for number, part in enumerate(parts)}
