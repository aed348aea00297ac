"""Shapes for models. Every part is a loft: a skin stretched over a row of rings of points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from tools.art.coat import Coat

Painter = Callable[[Coat], None]
X_AXIS, Y_AXIS, Z_AXIS = range(3)


@dataclass(frozen=True, eq=False)
class Skin:
    """A shape where it is painted. Its copies, wherever they go, share the paint."""

    grid: np.ndarray  # (rings, points, 3)
    paint: Painter
    detail: float = 1.0  # times the model's texels a unit


@dataclass(frozen=True, eq=False)
class Part:
    skin: Skin
    grid: np.ndarray
    crease: float  # degrees; a sharper edge is lit as an edge
    is_sheet: bool = False  # seen from both sides, and lit as if it faced the sky

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> "Part":
        return replace(self, grid=self.grid + np.array([x, y, z]))

    def scaled(self, factors: ArrayLike) -> "Part":
        return replace(self, grid=self.grid * factors)

    def turned(self, axis: int, degrees: float) -> "Part":
        cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        a, b, grid = (axis + 1) % 3, (axis + 2) % 3, self.grid.copy()
        grid[..., a] = cosine * self.grid[..., a] - sine * self.grid[..., b]
        grid[..., b] = sine * self.grid[..., a] + cosine * self.grid[..., b]
        return replace(self, grid=grid)


def pair(*parts: Part) -> list[Part]:
    """Parts of the right side, and their mirror images."""
    return [*parts, *(part.scaled((-1, 1, 1)) for part in parts)]


def around(part: Part, axis: int, count: int) -> list[Part]:
    return [part.turned(axis, 360 * n / count) for n in range(count)]


def loft(rings: ArrayLike, paint: Painter, crease: float = 50, detail: float = 1) -> Part:
    """A tube through rings of as many points each. A ring of no size closes an end."""
    grid = np.array(rings, float)
    grid = np.concatenate([grid, grid[:, :1]], axis=1)
    return Part(Skin(grid, paint, detail), grid, crease)


def sheet(rows: ArrayLike, paint: Painter, detail: float = 1) -> Part:
    """A surface of no thickness, such as a leaf or a flag."""
    grid = np.array(rows, float)
    return Part(Skin(grid, paint, detail), grid, 0, is_sheet=True)


def card(width: float, height: float, paint: Painter, detail: float = 1) -> Part:
    """An upright sheet that stands on the origin."""
    return sheet([[(x, y, 0) for x in (-width / 2, width / 2)] for y in (0, height)], paint, detail)


def oval(z: float, width: float, height: float, y: float = 0, sides: int = 8) -> np.ndarray:
    """A ring across the Z axis that starts at the bottom. Width and height are from its middle."""
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.stack([width * np.sin(angles), y - height * np.cos(angles), np.full(sides, z)], 1)


def body(stations: Sequence[tuple], paint: Painter, sides: int = 8, crease: float = 62) -> Part:
    """A hull along Z, through ovals of (z, width, height, y)."""
    return loft([oval(*station, sides=sides) for station in stations], paint, crease)


def lathe(profile: Sequence[tuple], paint: Painter, sides: int = 8, **options: float) -> Part:
    """A profile of (radius, y), spun about the Y axis."""
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    rings = [[(r * np.sin(a), y, r * np.cos(a)) for a in angles] for r, y in profile]
    return loft(rings, paint, **options)


def box(width: float, height: float, depth: float, paint: Painter, detail: float = 1) -> Part:
    """A box that stands on the origin."""
    corners = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)]) * (width, 0, depth) / 2
    levels = (0, 0), (1, 0), (1, height), (0, height)
    return loft([corners * size + (0, y, 0) for size, y in levels], paint, 30, detail)


def wing(ribs: Sequence[tuple], paint: Painter, thick: ArrayLike = (0, 1, 0)) -> Part:
    """Ribs of (x, y, leading z, trailing z, thickness), from the root to the tip."""
    rings = []
    for x, y, leading, trailing, thickness in ribs:
        spar = np.array([x, y, leading + 0.4 * (trailing - leading)])
        bulge = np.multiply(thick, thickness / 2)
        rings.append([(x, y, leading), spar + bulge, (x, y, trailing), spar - bulge])
    return loft(rings, paint)


def rod(start: ArrayLike, end: ArrayLike, radius: float, paint: Painter) -> Part:
    """A thin, open bar between two points. It must not lie along the Z axis."""
    across = np.cross(np.subtract(end, start), (0, 0, 1))
    across, along_z = across / np.linalg.norm(across), np.array([0, 0, 1])
    ring = radius * np.array([across, along_z, -across, -along_z])
    return loft([ring + start, ring + end], paint, 95)


def wheel(radius: float, width: float) -> Part:
    """A tire and its hub, on an axle along X."""

    def paint(coat: Coat) -> None:
        coat.fill(0x20242C)
        coat.fill(0xC8D0D8, np.hypot(coat.x, coat.z) < 0.45 * radius)

    profile = (0, -width / 2), (radius, -width / 2), (radius, width / 2), (0, width / 2)
    return lathe(profile, paint).turned(Z_AXIS, 90)
