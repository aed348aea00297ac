import numpy as np
from numpy.typing import ArrayLike, NDArray

_SHIFTS = np.array([16, 8, 0], np.uint32)


def channels_of(colors: ArrayLike) -> NDArray[np.uint8]:
    """Red, green and blue along a new last axis."""
    return (np.asarray(colors, np.uint32)[..., None] >> _SHIFTS).astype(np.uint8)
