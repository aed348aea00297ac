"""The 3D models, each a few convex parts. The nose points along -Z, and +Y is up."""

from itertools import combinations

import numpy as np


def _hull(color, points):
    """The outward faces of the smallest convex solid around some points."""
    points = np.unique(np.array(points, float), axis=0)
    # Nudged, no four points share a plane, so each face is found once.
    nudged = points + np.random.default_rng(0).normal(0, 1e-6, points.shape)
    faces = []
    for face in combinations(range(len(points)), 3):
        a, b, c = nudged[list(face)]
        sides = (np.delete(nudged, face, axis=0) - a) @ np.cross(b - a, c - a)
        if (sides < 0).all() or (sides > 0).all():
            faces.append(face if sides[0] < 0 else face[::-1])
    return [(color, points, faces)]


def _mirrored(points):
    return [(-x, y, z) for x, y, z in points]


def _body(color, *points):
    return _hull(color, [*points, *_mirrored(points)])


def _pair(color, *points):
    return _hull(color, points) + _hull(color, _mirrored(points))


def _circle(radius, z, sides=6, x=0.0, y=0.0):
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return [(x + radius * np.cos(angle), y + radius * np.sin(angle), z) for angle in angles]


def _joined(*parts):
    model = {"vertices": [], "faces": [], "colors": []}
    for color, points, faces in (solid for part in parts for solid in part):
        model["faces"] += (np.array(faces) + len(model["vertices"])).tolist()
        model["colors"] += [color] * len(faces)
        model["vertices"] += points.round(3).tolist()
    return model


def _wing(root_front, root_back, thickness, tip_front, tip_back):
    """A wedge from a thick root to a thin tip."""
    x, y, z = ((a + b) / 2 for a, b in zip(root_front, root_back, strict=True))
    return root_front, root_back, (x, y + thickness, z), (x, y - thickness, z), tip_front, tip_back


def aircraft():
    white, red = 0xF4F4F0, 0xE83828
    joint = (4.8, 0.3, 1.2), (4.8, 0.3, 2.8)
    return _joined(
        _hull(white, [(0, -0.1, -7), *_circle(0.85, -3), *_circle(0.95, 1), *_circle(0.6, 5)]),
        _hull(0x303038, [*_circle(0.55, 5), *_circle(0.45, 5.6)]),
        _hull(0xFFC040, [*_circle(0.35, 5.6), (0, 0, 6.4)]),
        _body(0x3868B8, (0, 0.6, -4.4), (0.45, 0.7, -2.6), (0.2, 1.4, -2.4), (0, 0.9, 0.6)),
        _pair(white, *_wing((0.7, 0, -2.2), (0.7, 0, 2.6), 0.3, *joint)),
        _pair(red, *_wing(*joint, 0.06, (6.2, 0.5, 2.3), (6.2, 0.5, 3))),
        _pair(red, *_wing((0.5, 0.1, 3.4), (0.5, 0.1, 5), 0.1, (2.6, 0.2, 5), (2.6, 0.2, 5.7))),
        _body(red, (0, 0.7, 2.2), (0.18, 0.6, 4), (0, 0.5, 5), (0, 3, 4.8), (0, 3, 5.7)),
    )


def _ship(hull, trim):
    waist = (0.16, 0, 0), (0, 0.13, 0.1), (0, -0.09, 0.1)
    tip = (0.62, -0.08, 0.32), (0.62, -0.08, 0.48)
    pod = (0.62, -0.08, -0.12), (0.59, -0.08, 0.4), (0.66, -0.08, 0.4)
    return _joined(
        _body(hull, (0, -0.02, -0.75), *waist, (0.11, 0.05, 0.42), (0.09, -0.05, 0.42)),
        _body(0x48D8F8, (0, 0.05, -0.36), (0.06, 0.08, -0.05), (0, 0.17, -0.03), (0, 0.12, 0.22)),
        _pair(hull, *_wing((0.12, 0, -0.12), (0.12, 0, 0.36), 0.035, *tip)),
        _pair(trim, *pod, (0.68, 0.14, 0.56), (0.63, -0.15, 0.5)),
        _pair(trim, (0.1, 0.05, 0.1), (0.1, 0.04, 0.4), (0.14, 0.04, 0.36), (0.24, 0.27, 0.52)),
    )


def ship():
    return _ship(0xE8ECF4, 0x3878F0)


def rival():
    model = _ship(0xF8D078, 0xE04040)
    return model | {"vertices": (2.5 * np.array(model["vertices"])).round(3).tolist()}


def flame():
    return _joined(_hull(0x4080B0, [*_circle(0.065, 0.42), (0, 0, 0.8)]))


def station():
    """A wheel that can be flown through."""
    parts = [
        _hull(0xC8CCD8, [*_circle(4, -4, 8), *_circle(4, 4, 8)]),
        _hull(0xE88830, [*_circle(3, 4, 8), *_circle(1.6, 8, 8)]),
        _hull(0x9098A8, [*_circle(1, -4, 4), *_circle(0.6, -22, 4)]),
        _pair(0x2850B8, *[(x, y, z) for x in (1.5, 15) for y in (-3, 3) for z in (-17, -17.3)]),
    ]
    rings = [
        np.array(_circle(r, z, 16)) for r, z in ((17, -2), (17, 2), (20, 3), (22, 0), (20, -3))
    ]
    for n in range(16):
        color = 0xE88830 if n % 4 == 0 else 0xD8DCE4 if n % 2 else 0x98A4B8
        parts.append(_hull(color, [ring[k] for ring in rings for k in (n - 1, n)]))
    for x, y in (1, 0), (0, 1):
        ends = [
            (r * x + s * y, r * y + s * x, z)
            for r in (-17, 17)
            for s in (-0.6, 0.6)
            for z in (-0.6, 0.6)
        ]
        parts.append(_hull(0x8890A0, ends))
    return _joined(*parts)
