"""The data types for elevation. A void is a sample with no height, which GIS calls nodata."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.elevation.placement import Placement

FOOT = 0.3048
GRAYS = "gray", "gray8"  # encodings
CELL_RANGE = 0.001, 200_000.0  # meters


class Spacing(NamedTuple):
    """Spacing is the distance between neighboring samples, in meters."""

    east: float
    south: float


class Georeference(NamedTuple):
    """A Georeference is where a file says that its samples lie, in its own coordinate system."""

    transform: Sequence[float]  # x = a * column + b * row + c, and y the same with d, e and f
    crs: Any = None  # the coordinate system, as rasterio takes it
    has_vertical_unit: bool = False


@dataclass
class Raster:
    """A Raster holds a file's samples as they are stored, before they are decoded to heights."""

    samples: NDArray[Any]  # (rows, columns), or (rows, columns, 3) of colors
    format: str
    encoding: str | None = None  # None means that it must be guessed from the samples.
    voids: NDArray[np.bool_] | None = None
    georeference: Georeference | None = None
    step: int = 1  # Each sample is the mean of this many of the file's, squared.
    spacing: Spacing | None = None
    placement: Placement | None = None
    notes: list[str] = field(default_factory=list)  # guesses to tell the user about
    encoding_notes: list[str] = field(default_factory=list)  # guesses that --encoding overrides
    spacing_notes: list[str] = field(default_factory=list)  # guesses that --cell-size overrides
    is_raw: bool = False


@dataclass(frozen=True)
class Elevation:
    """An Elevation holds decoded heights, with north in the first row."""

    #: Meters, or from 0 for black to 1 for white if `is_gray`. A void is NaN.
    heights: NDArray[np.float32]
    encoding: str
    format: str
    spacing: Spacing | None
    placement: Placement | None
    step: int = 1  # as in a Raster
    notes: tuple[str, ...] = ()  # what was guessed, and the option that overrides it
    spacing_notes: tuple[str, ...] = ()  # guesses that --cell-size overrides

    @property
    def is_gray(self) -> bool:
        return self.encoding in GRAYS


def check_size(rows: int, columns: int, max_side: int = limits.RASTER_SIDE) -> None:
    if max(rows, columns) > max_side:
        raise ValueError(f"it is {columns}x{rows}, larger than the limit of {max_side}x{max_side}")
    if min(rows, columns) < 1:
        raise ValueError(f"it is {columns}x{rows}, so it holds no heights")


def step_for(shape: Sequence[int], max_side: int) -> int:
    """Return the smallest factor by which `shrink` brings a raster within `max_side`."""
    return max(shape[:2]) // (max_side + 1) + 1


def shrink(samples: NDArray[np.float32], step: int) -> NDArray[np.float32]:
    """Average each whole square of `step` samples a side, leaving out NaN. Flat land stays flat."""
    rows, columns = (side // step for side in samples.shape)
    sums, counts = np.zeros((rows, columns)), np.zeros((rows, columns), np.int32)
    for row, column in np.ndindex(step, step):
        part = samples[row::step, column::step][:rows, :columns]
        is_known = ~np.isnan(part)
        np.add(sums, part, out=sums, where=is_known)
        counts += is_known
    return np.where(counts, sums / counts, np.nan).astype(np.float32)
