"""The trees, rocks and houses: their shapes, their colors and where they stand."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.terrain.cover import RELIEF, TOWN, WOODS
from retro3d.gfx.terrain.ground import FIRST_EMISSIVE, MATERIALS
from retro3d.gfx.terrain.props import PROP_TYPE, VARIANTS

NEEDLES, LEAVES, BARK, STONE, WALL, ROOF, GRASS, PETALS = range(VARIANTS, 9 * VARIANTS, VARIANTS)
WINDOW = FIRST_EMISSIVE
_COLORS = {
    NEEDLES: (0x2C7040, 0x38804C, 0x286038, 0x44884C),
    LEAVES: (0x48943C, 0x60A438, 0x3C8434, 0x98AC34),
    BARK: (0x70503C,) * VARIANTS,
    STONE: (0xB0A8A0, 0x989090, 0xC0B8A8, 0x888488),
    WALL: (0xFFF8E8, 0xF8E4B8, 0xFFFFFF, 0xF0D8C8),
    ROOF: (0xD85838, 0xC04830, 0xE07840, 0x707888),
    GRASS: (0x60A43C, 0x80B84C, 0x509438, 0x98B850),
    PETALS: (0xFFFFFF, 0xFFE040, 0xF05048, 0xA890F8),
    WINDOW: (0x384858,) * VARIANTS,
}
Corner = tuple[float, float, float]
Face = tuple[Corner, Corner, Corner, int]  # counter-clockwise from outside, and its material


class Habitat(NamedTuple):
    """A Habitat says what can grow in each zone, in tables of steepness by elevation."""

    climate: NDArray[np.float64]
    min_woods: NDArray[np.float64]
    farmed: NDArray[np.float64]
    steepness: NDArray[np.float64]


def material_colors() -> NDArray[np.uint32]:
    """Return the palette's rows for props. Their top bytes phase crops and woods off."""
    colors = np.full((MATERIALS, 2), (0, 0xFF000000), np.uint32)
    for material, variants in _COLORS.items():
        colors[material : material + VARIANTS, 0] = variants
    return colors


def _ring(sides: int, radius: float, y: float, phase: float = 0.0) -> list[Corner]:
    angles = [2 * math.pi * (n + phase) / sides for n in range(sides)]
    return [(radius * math.cos(angle), y, -radius * math.sin(angle)) for angle in angles]


def _cone(ring: list[Corner], tip: float, material: int) -> list[Face]:
    """Return the faces that join a ring to a tip above or below it."""
    order = 1 if tip > ring[0][1] else -1
    return [(ring[n - 1], ring[n], (0, tip, 0))[::order] + (material,) for n in range(len(ring))]  # type: ignore[misc]  # noqa: RUF005


def _quad(a: Corner, b: Corner, c: Corner, d: Corner, material: int) -> list[Face]:
    return [(a, b, c, material), (a, c, d, material)]


def _belt(low: list[Corner], high: list[Corner], material: int) -> list[Face]:
    """Return the faces that join a ring to a higher one, which is turned by half a side."""
    faces = [(low[n - 1], low[n], high[n - 1], material) for n in range(len(low))]
    return faces + [(high[n - 1], low[n], high[n], material) for n in range(len(low))]


def _fir(is_close: bool) -> list[Face]:
    """Build a fir. Only a camera that is close to the ground needs a tree's underside."""
    ring = _ring(4, 0.32, -0.05)
    return _cone(ring, 1, NEEDLES) + _cone(ring, -0.5, NEEDLES) * is_close


def _tiered_fir(is_close: bool) -> list[Face]:
    low, high = _ring(5, 0.33, 0.13), _ring(4, 0.23, 0.5)
    trunk = _cone(_ring(3, 0.06, -0.15), 0.6, BARK)
    undersides = _cone(low, 0.12, NEEDLES) + _cone(high, 0.45, NEEDLES)
    return trunk + _cone(low, 0.78, NEEDLES) + _cone(high, 1, NEEDLES) + undersides * is_close


def _oak(is_close: bool) -> list[Face]:
    low, high = _ring(4, 0.52, 0.3), _ring(4, 0.44, 0.78, 0.5)
    crown = _belt(low, high, LEAVES) + _cone(high, 1, LEAVES) + _cone(low, 0.22, LEAVES) * is_close
    return crown + _cone(_ring(3, 0.09, -0.15), 0.7, BARK)


def _boulder(is_close: bool) -> list[Face]:
    if is_close:
        return _lump(STONE)
    return _cone(
        [(1.3, -0.4, 0.2), (0.2, -0.4, -1.5), (-1.6, -0.4, -0.3), (-0.4, -0.4, 1.2)], 0.8, STONE
    )


def _lump(material: int) -> list[Face]:
    """Build a lopsided dome with a deep foot, for a stone or a bush."""
    waist = [(x * 1.2, y + 0.1 * z, z) for x, y, z in _ring(5, 0.95, -0.15)]
    shoulder = [(x + 0.1, y + 0.2 * x, z) for x, y, z in _ring(5, 0.58, 0.55, 0.5)]
    dome = _belt(waist, shoulder, material) + _cone(shoulder, 0.75, material)
    return dome + _cone(waist, -1.2, material)


def _blades(count: int) -> list[Face]:
    """Build a tuft of grass. Each blade is a triangle with two sides."""
    faces: list[Face] = []
    for n, (x, _, z) in enumerate(_ring(count, 1, 0)):
        out = 0.15 + 0.5 * (n * 0.62 % 1)
        left, right = ((x * out + z * side, -0.2, z * out - x * side) for side in (-0.07, 0.07))
        tip = x * (out + 0.3), 1.15 - out, z * (out + 0.3)
        faces += [(left, right, tip, GRASS), (right, left, tip, GRASS)]
    return faces


def _flower() -> list[Face]:
    head = _ring(5, 0.13, 0.95)
    stem = _cone(_ring(3, 0.03, -0.2), 0.95, GRASS)
    return stem + _cone(head, 1, PETALS) + _cone(head, 0.82, PETALS) + _blades(3)


def _house(is_close: bool) -> list[Face]:
    """Build one side and one end, and then the same again rotated by 180 degrees."""
    long, wide, eaves, foot = 0.8, 0.5, 0.55, -0.4
    near, far, back = (-long, eaves, wide), (long, eaves, wide), (long, eaves, -wide)
    corner = long, foot, wide
    half = _quad((-long, foot, wide), corner, far, near, WALL)
    half += _quad(corner, (long, foot, -wide), back, far, WALL)
    half += [(far, back, (long, 1, 0), WALL), *_quad(near, far, (long, 1, 0), (-long, 1, 0), ROOF)]
    pane = wide + 0.03
    half += _quad(
        (-0.45, 0.2, pane), (0.45, 0.2, pane), (0.45, 0.42, pane), (-0.45, 0.42, pane), WINDOW
    )
    end = long + 0.01
    door = _quad((end, foot, 0.07), (end, foot, -0.07), (end, 0.25, -0.07), (end, 0.25, 0.07), BARK)
    turned: list[Face] = [(*((-x, y, -z) for x, y, z in face[:3]), face[3]) for face in half]  # type: ignore[misc]
    return half + turned + door * is_close


def _steeple() -> list[Face]:
    low, high = _ring(4, 0.15, -0.1), _ring(4, 0.15, 0.6)
    walls = [f for n in range(4) for f in _quad(low[n - 1], low[n], high[n], high[n - 1], WALL)]
    return walls + _cone(_ring(4, 0.18, 0.58), 1, ROOF)


def _store_model(prop: np.void, faces: list[Face]) -> None:
    """Store faces as an indexed mesh with face normals."""
    corners = np.array([face[:3] for face in faces], float)
    vertices, indices = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    # Grass takes the light of the ground that it grows from, whichever way a blade faces.
    normals[[face[3] in (GRASS, PETALS) for face in faces]] = 0, 1, 0
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    normals[normals[:, 1] < -0.8, 1] = -0.2  # light bounces up from the ground onto undersides
    prop["vertex_count"], prop["face_count"] = len(vertices), len(faces)
    prop["vertices"][:, : len(vertices)] = vertices.T
    prop["faces"][:, : len(faces)] = indices.reshape(-1, 3).T
    prop["normals"][:, : len(faces)] = normals.T
    prop["materials"][: len(faces)] = [face[3] for face in faces]


def prop_types_for(habitat: Habitat, is_close: bool) -> NDArray[np.void]:
    """Return PROP_TYPE records. Sparse, simple trees show from afar, and finer ones up close.

    For a camera that `is_close` to the ground, some models are fuller and undergrowth comes last.
    """
    climate, woods, farmed, steepness = habitat
    rows: list[tuple[list[Face], float, float, float, int, NDArray[np.float64]]] = [
        # model, spacing, range, height, channel, thresholds
        (_house(is_close), 32, 4.6, 11, TOWN, 255 - 235 * farmed**0.5),
        (_steeple(), 90, 8.0, 36, TOWN, 255 - 150 * farmed**0.5),
        (_fir(is_close), 46, 6.5, 27, WOODS, woods + 4),
        (_tiered_fir(is_close), 26, 2.6, 22, WOODS, woods + 4 + 160 * (0.3 - climate).clip(0)),
        (_oak(is_close), 34, 2.8, 16, WOODS, woods - 4 + 400 * (climate - 0.4).clip(0)),
        (_oak(is_close), 70, 3.2, 13, RELIEF, 125 + 2 * (woods - 150).clip(0)),  # alone in the open
        (_boulder(is_close), 22, 1.6, 3.2, RELIEF, 175 - 40 * climate.clip(0, 1.2) + 80 * farmed),
    ]
    if is_close:
        bare = 900 * (steepness + climate / 8 - 0.42).clip(0) + 500 * (climate - 1.2).clip(0)
        rows += [
            (
                _lump(LEAVES),
                9,
                0.35,
                1.5,
                WOODS,
                woods - 8 + 400 * (steepness - 0.2).clip(0),
            ),  # bushes
            (_lump(STONE), 5, 0.14, 0.3, RELIEF, 165 - bare.clip(max=70) + 255 * (steepness > 0.7)),
            (_flower(), 2.3, 0.06, 0.42, RELIEF, 115 + bare),
            (_blades(7), 0.9, 0.06, 0.33, RELIEF, 20 + bare),
        ]
    props = np.zeros(len(rows), PROP_TYPE)
    for prop, (faces, *numbers, thresholds) in zip(props, rows, strict=True):
        _store_model(prop, faces)
        prop["spacing"], prop["range"], prop["height"], prop["channel"] = numbers
        prop["thresholds"] = thresholds.clip(0, 255).ravel()
        prop["min_threshold"] = prop["thresholds"].min()
    return props
