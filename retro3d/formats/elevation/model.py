"""The data types for elevation. A void is a sample with no height, which GIS calls nodata."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.image import check_side

FOOT, SURVEY_FOOT = 0.3048, 1200 / 3937
EARTH_RADIUS, _ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669438  # WGS 84
GRAYS = "gray", "gray8"  # encodings
CELL_RANGE = 0.001, 200_000.0  # meters
MIXED_UNITS_NOTE = "cells are in feet, but heights taken for meters (--encoding feet)"


class Spacing(NamedTuple):
    """Spacing is the distance between neighboring samples, in meters."""

    east: float
    south: float


@dataclass
class Raster:
    """A Raster holds a file's samples as they are stored, before they are decoded to heights."""

    samples: NDArray[Any]  # (rows, columns), or (rows, columns, 3) of bytes; north is first
    format: str
    encoding: str | None = None  # None means that it must be guessed from the samples.
    voids: NDArray[np.bool_] | None = None
    spacing: Spacing | None = None
    latitude: float | None = None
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
    latitude: float | None
    notes: tuple[str, ...] = ()  # what was guessed, and the option that overrides it
    spacing_notes: tuple[str, ...] = ()  # guesses that --cell-size overrides

    @property
    def is_gray(self) -> bool:
        return self.encoding in GRAYS


def check_shape(rows: int, columns: int) -> None:
    check_side(columns, rows)
    if min(rows, columns) < 1:
        raise ValueError(f"it is {columns}x{rows}, so it holds no heights")


def spacing_of_degrees(east: float, south: float, latitude: float) -> Spacing:
    """Convert a cell's size from degrees to meters on the WGS 84 ellipsoid."""
    if not abs(latitude) < 90:
        raise ValueError(f"its cells are in degrees, but its latitude is {latitude:g}")
    angle = math.radians(latitude)
    w_squared = 1 - _ECCENTRICITY_SQUARED * math.sin(angle) ** 2
    parallel_radius = EARTH_RADIUS * math.cos(angle) / math.sqrt(w_squared)
    meridian_radius = EARTH_RADIUS * (1 - _ECCENTRICITY_SQUARED) / w_squared**1.5
    return Spacing(parallel_radius * math.radians(east), meridian_radius * math.radians(south))


def looks_like_degrees(cell: float, x: float, y: float) -> bool:
    """Guess an unstated unit. Few grids in meters are this fine and this close to the origin."""
    return cell < 0.1 and abs(x) <= 360 and abs(y) < 90
