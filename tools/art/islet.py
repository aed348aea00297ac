"""The showpiece: a lighthouse and its keeper's cottage on a floating islet."""

import numpy as np

from tools.art.coat import Coat, between
from tools.art.shapes import X_AXIS, Y_AXIS, Part, around, box, card, lathe, loft, sheet

_GREENS = 0x1C5030, 0x3C8838, 0x78B840, 0xC0DC60
_IRON, _TIMBER, _LAMPLIGHT = 0x283848, 0x5C3820, 0xFFDC70
_TOWER, _COTTAGE, _POND = (-1.5, -1.2), (1.7, -1.3), (0.9, 2.3)  # x and z
_TREES = (-2.9, 1.5, 1.0), (0.6, -3.3, 0.72)  # x, z and size


def _land(coat: Coat) -> None:
    x, y, z = coat.x, coat.y, coat.z
    coat.ramp(0.95 + y / 5.5 + 0.15 * coat.noise((3, 0.3, 3)), 0x484868, 0x80707C, 0xC89868)
    crags = coat.u * 22 + 0.7 * coat.noise(1.2, 1)
    coat.courses(crags, y * 1.7 + 0.6 * coat.noise(2, 2), seam=0.6, tones=0.3)
    turf = -0.55 + 0.25 * coat.noise((0.35, 3, 0.35), 3)
    coat.fill(0x50301C, y > turf - 0.22)
    coat.ramp(0.58 + 0.16 * coat.noise(1.3, 4, 4) + 0.6 * y, *_GREENS, where=y > turf)
    is_top = y > -0.08
    for color, seed in (0xFFF8E8, 5), (0xF8C830, 6):
        coat.fill(color, is_top & (coat.noise(0.1, seed) + 0.5 * coat.noise(2, seed) > 1.2))
    lane = np.abs(z - 0.75 + 0.22 * (x - 0.1) ** 2) + 0.08 * coat.noise(0.3)
    is_path = is_top & (lane < 0.36) & (z > -0.8)
    coat.fill(0xD8C098, is_path)
    coat.courses(x * 3 + 0.3 * coat.noise(0.6), z * 3.5, tones=0.2, where=is_path)
    stream = np.where(z > _POND[1], np.abs(x - _POND[0]) + 0.55, 9)
    shore = np.minimum(np.hypot((x - _POND[0]) / 1.35, z - _POND[1]), stream)
    coat.fill(0xD0C088, (y > -0.4) & (shore < 1.1 + 0.1 * coat.noise(0.5)))
    ripples = shore**2 * 0.7 + 0.15 * coat.noise((0.6, 1, 0.15))
    coat.ramp(ripples, 0x2070C0, 0x40A8E0, 0xB0F0F8, where=(y > -0.4) & (shore < 0.95))
    for at_x, at_z, radius in (*_TOWER, 1.75), (*_COTTAGE, 1.9), *_TREES:
        closeness = np.clip(1.3 * radius - np.hypot(x - at_x, z - at_z), 0, 0.8)
        coat.shade(1 - 0.5 * closeness, is_top)
    coat.speckle(0.05)


def _islet() -> Part:
    profile = (
        (0, 0),
        (2.2, 0),
        (4.1, 0),
        (4.6, -0.4),
        (4.1, -1.3),
        (2.9, -2.2),
        (1.7, -3.5),
        (0, -5),
    )
    rings = lathe(profile, _land, 14).grid[:, :-1]
    rng = np.random.default_rng(3)
    rings[2:-1, :, ::2] *= rng.uniform(0.95, 1.06, (14, 1))
    rings[4:-1] += rng.uniform(-0.3, 0.3, rings[4:-1].shape)
    return loft(rings, _land, crease=25)


def _window(coat: Coat, across: np.ndarray, up: np.ndarray, size: float) -> None:
    reach = np.maximum(np.abs(across), np.abs(up) * 0.8)
    coat.fill(_TIMBER, reach < size + 0.07)
    is_pane = (reach < size) & (np.minimum(np.abs(across), np.abs(up)) > 0.025)
    coat.ramp(0.5 + up / size / 2, 0xF89830, _LAMPLIGHT, 0xFFF8C8, where=is_pane)


def _door(coat: Coat, across: np.ndarray, up: np.ndarray) -> None:
    arch = np.hypot(across, np.maximum(up - 0.7, 0))
    coat.fill(0x686070, arch < 0.38)
    coat.fill(0x2878A0, arch < 0.3)
    coat.panels(across * 7, tones=0.2, where=arch < 0.3)
    coat.fill(_LAMPLIGHT, np.hypot(across - 0.17, up - 0.45) < 0.05)


def _tower(coat: Coat) -> None:
    x, y, z = coat.x, coat.y, coat.z
    coat.fill(0xFFF8EC)
    coat.fill(0xE03C30, (y / 1.9 + coat.u) % 1 < 0.5)
    coat.courses(coat.u * 18, y * 4.5, seam=0.86)
    coat.fill(0xB0A8A8, y < 0.7)
    coat.courses(coat.u * 14, y * 3, seam=0.6, tones=0.3, where=y < 0.7)
    coat.shade(np.clip(1 - 0.7 * (y - 4.1), 0.65, 1))
    coat.fill(_IRON, y > 4.72)
    for across, outward, height in (x, z, 3.5), (z, x, 2.4), (x, -z, 1.7), (z, -x, 3):
        _window(coat, np.where(outward > 0, across, 9), y - height, 0.17)
    _door(coat, np.where(z > 0, x, 9), y)


def _lantern(coat: Coat) -> None:
    coat.ramp(np.abs(coat.y - 5.65) * 2, 0xFFFFF0, 0xFFE878, 0xF8A030)
    coat.fill(_IRON, (np.abs(coat.u * 8 % 1 - 0.5) > 0.4) | ~between(coat.y, 5.2, 6.05))


def _railing(coat: Coat) -> None:
    coat.fill(0xF0F0F0)
    coat.is_solid = (coat.u * 24 % 1 < 0.24) | (coat.v > 0.8)


def _dome(coat: Coat) -> None:
    coat.ramp(coat.y - 6.1, 0x207870, 0x68D0B0)
    coat.panels(coat.u * 16)
    coat.fill(0xF8C840, coat.y > 6.8)


def _lighthouse() -> list[Part]:
    walls = (1.25, 0), (1.15, 0.7), (1.05, 0.72), (0.72, 4.5), (1.15, 4.8), (1.15, 4.95), (0, 4.95)
    dome = (0, 6.1), (0.85, 6.1), (0.55, 6.55), (0.08, 6.8), (0.13, 6.95), (0, 7.5)
    rail = lathe([(1.1, 4.95), (1.1, 5.4)], _railing, 12).grid
    return [
        lathe(walls, _tower, 12, crease=35, detail=1.3),
        lathe([(0.6, 4.95), (0.6, 6.1)], _lantern, detail=1.3),
        lathe(dome, _dome),
        sheet(rail, _railing, 1.3),
    ]


def _walls(coat: Coat) -> None:
    x, y, z = coat.x, coat.y, coat.z
    is_gable = np.abs(x) > 1.19
    along = np.where(is_gable, z, x)
    coat.ramp(0.6 + 0.3 * coat.noise(0.5), 0xE0C8A0, 0xFFF4DC)
    is_post = np.abs(along) > np.where(is_gable, 0.75, 1.1)
    coat.fill(_TIMBER, is_post | between(y, 1.2, 1.3) | ((y > 1.3) & (np.abs(along) < 0.05)))
    coat.fill(0xA09898, y < 0.3)
    coat.courses(along * 3, y * 6.6, tones=0.3, where=y < 0.3)
    _window(coat, np.where(is_gable, z, np.abs(x) - 0.7), y - 0.75, 0.19)
    _door(coat, np.where(z > 0.84, x, 9) * 1.15, y)


def _tiles(coat: Coat) -> None:
    coat.ramp(coat.y - 1.1 + 0.2 * coat.noise(0.6), 0x2C4C90, 0x5890D0)
    coat.courses(coat.x * 4, coat.y * 6, seam=0.62, tones=0.25)
    coat.fill(0xF0E8D8, np.abs(coat.x) > 1.37)


def _bricks(coat: Coat) -> None:
    coat.fill(0xC06848)
    coat.courses((coat.x + coat.z) * 5, coat.y * 7, tones=0.25)
    coat.fill(0x201820, coat.y > 0.99)


def _cottage() -> list[Part]:
    gable = (0, 0.85), (1.3, 0.85), (2.1, 0), (1.3, -0.85), (0, -0.85)
    eaves = (1.12, 1.1), (2.3, 0), (1.12, -1.1), (1.05, -1.0), (2.12, 0), (1.05, 1.0)

    def prism(outline: tuple, end: float, middle: float) -> list:
        cap = [(middle, 0)] * len(outline)
        ends = (-end, cap), (-end, outline), (end, outline), (end, cap)
        return [[(x, y, z) for y, z in ring] for x, ring in ends]

    return [
        loft(prism(gable, 1.2, 1), _walls, 20, detail=1.4),
        loft(prism(eaves, 1.45, 2.2), _tiles, 20, detail=1.2),
        box(0.38, 1, 0.38, _bricks, 1.4).moved(0.7, 1.7, -0.35),
    ]


def _bark(coat: Coat) -> None:
    coat.ramp(0.5 + 0.5 * coat.noise((0.1, 0.8, 0.1)), 0x3C2418, 0x8C6038)


def _leaves(coat: Coat) -> None:
    """A round mass of leaves, each laid over the ones before, on a card of 2 by 2."""
    rng = np.random.default_rng(2)
    coat.fill(_GREENS[1])
    coat.is_solid[:] = False
    for n in range(260):
        angle, radius = rng.uniform(0, 2 * np.pi), 0.86 * rng.random() ** 0.5
        right, up = coat.x - radius * np.cos(angle), coat.y - 1 - radius * np.sin(angle)
        is_leaf = np.hypot(right, up * 1.3) < 0.13
        coat.ramp(n / 700 + 0.27 * coat.y + 1.6 * up, *_GREENS, where=is_leaf)
        coat.is_solid |= is_leaf
        if n > 250:
            coat.fill(0xF04838, np.hypot(right, up) < 0.065)


def _flowers(coat: Coat) -> None:
    coat.ramp(0.2 + coat.v, *_GREENS)
    blade = coat.x / (0.5 + coat.v) * 9
    coat.is_solid = (np.abs(blade % 1 - 0.5) < 0.55 - 0.5 * coat.v) & (np.abs(blade) < 3)
    for x, y, color in (-0.22, 0.36, 0xF870A8), (0.03, 0.48, 0xFFF8F0), (0.25, 0.33, 0xF8D038):
        is_bloom = np.hypot(coat.x - x, coat.y - y) < 0.075
        coat.fill(color, is_bloom)
        coat.is_solid |= is_bloom


def _vines(coat: Coat) -> None:
    coat.ramp(0.2 + 0.4 * coat.v + 0.3 * coat.noise(0.12), *_GREENS)
    strands = np.cos(coat.x * 17 + np.sin(coat.y * 7)) + 0.5 * coat.noise(0.12, 1)
    coat.is_solid = strands > 1.3 - 1.6 * coat.v + np.abs(coat.x)


def _pickets(coat: Coat) -> None:
    coat.ramp(coat.v, 0xB0B0A8, 0xFFFCF0)
    is_picket = np.abs(coat.u * 7 % 1 - 0.5) < np.minimum(0.27, 1.6 * (1 - coat.v))
    coat.is_solid = is_picket | between(coat.v, 0.45, 0.62)


def _waterfall(coat: Coat) -> None:
    streaks = coat.noise((0.12, 1.6, 9))
    coat.ramp(0.3 + 0.4 * streaks + 0.6 * coat.v, 0x2888D0, 0x70D0F0, 0xFFFFFF)
    coat.is_solid = streaks + 0.6 * coat.noise(0.15, 1) > 4 * coat.v - 3


def _stone(coat: Coat) -> None:
    coat.ramp(0.8 + coat.y + 0.3 * coat.noise(0.3), 0x484868, 0x80707C, 0xC0A888)
    coat.ramp(0.6 + 0.3 * coat.noise(0.3), *_GREENS, where=coat.y > 0.08 + 0.1 * coat.noise(0.3))


def _plants() -> list[Part]:
    leaves, flowers = card(2, 2, _leaves, 1.3), card(0.8, 0.6, _flowers, 2)
    bush = [leaves.turned(Y_AXIS, angle) for angle in (0, 60, 120)]
    crown = [*bush, leaves.moved(y=-1).turned(X_AXIS, 90).moved(y=1)]
    trunk = lathe([(0.38, 0), (0.2, 0.35), (0.15, 1.4), (0.05, 2.4)], _bark, 5, crease=80)
    boughs = (0, 1.9, 0), (0.6, 1.2, 0.3), (-0.6, 1.25, 0.35), (0, 1.3, -0.6)
    tree = [
        trunk,
        *(p.turned(Y_AXIS, 25 * n).moved(*at) for n, at in enumerate(boughs) for p in crown),
    ]
    parts = [part.scaled(size).moved(x, 0, z) for x, z, size in _TREES for part in tree]
    for x, z in (3.3, -0.2), (-3.1, -1.7), (2.7, -2.7), (-0.2, -2.1):
        parts += [part.scaled(0.45).moved(x, -0.15, z) for part in crown]
    for x, z in (-1, 2.7), (-1.7, 3.2), (2.7, 2), (2.6, 0.2), (-0.3, -0.2), (-1.6, -3.2), (-3.6, 0):
        parts += [flowers.turned(Y_AXIS, angle).moved(x, 0, z) for angle in (30, 120)]
    return parts + around(
        card(1.3, 2, _vines, 1.3).moved(0, -2.4, 4.3).turned(Y_AXIS, 50), Y_AXIS, 5
    )


def parts() -> list[Part]:
    course = (-0.02, 3.85), (-0.25, 4.6), (-1.1, 4.95), (-2.6, 5.1), (-4.6, 5.15)  # y and z
    fall = sheet([[(_POND[0] + x, y, z) for x in (-0.42, 0.42)] for y, z in course], _waterfall)
    fence = card(1.6, 0.55, _pickets, 1.6).moved(z=3.8)
    stone = lathe([(0, 0.3), (0.45, 0.2), (0.55, -0.1), (0, -0.9)], _stone, 5, crease=10)
    stones = (
        (-4.3, -2.6, 1.8, 1),
        (4, -3, -1.5, 0.8),
        (-1.5, -3.6, -3.4, 0.6),
        (-0.6, 0.05, 1.9, 0.6),
    )
    return [
        _islet(),
        fall,
        *(part.moved(_TOWER[0], 0, _TOWER[1]) for part in _lighthouse()),
        *(part.moved(_COTTAGE[0], 0, _COTTAGE[1]) for part in _cottage()),
        *(fence.turned(Y_AXIS, angle) for angle in (50, 74, 98, 212, 236)),
        *(stone.scaled(size).moved(x, y, z) for x, y, z, size in stones),
        *_plants(),
    ]
