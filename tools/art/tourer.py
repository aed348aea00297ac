"""The flight's light aircraft: a yellow high-wing tourer, which shows against any land."""

import numpy as np

from tools.art.coat import Coat, between
from tools.art.shapes import Z_AXIS, Part, around, body, pair, rod, wheel, wing

_YELLOW, _CREAM, _RED, _DARK = 0xFFD020, 0xFFF8E0, 0xD82818, 0x282C38


def _fuselage(coat: Coat) -> None:
    x, y, z = np.abs(coat.x), coat.y, coat.z
    coat.fill(_YELLOW)
    coat.fill(_CREAM, y < -0.2 + 0.09 * z.clip(0))
    coat.fill(_RED, between(y - 0.09 * z.clip(0), -0.24, -0.06) | (z < -2.45))
    is_pillar = between(z, -0.95, -0.83) | between(z, 0.1, 0.22)
    is_glass = (y > 0.22) & between(z, -1.55, 1.45) & ~is_pillar & ~((x < 0.1) & (z > 0))
    coat.ramp((y - 0.22) / 0.6, 0x101838, 0x1C58A8, 0x58C0F0, where=is_glass)
    coat.panels(z / 1.1, where=~is_glass, seam=0.85)


def _wing(coat: Coat) -> None:
    x, z = coat.x, coat.z
    coat.fill(_YELLOW)
    coat.fill(_CREAM, between(x, 3.9, 4.6))
    coat.fill(_RED, (x > 4.6) | between(x, 3.65, 3.9))
    is_flap = (z > 0.3) & (x > 0.7)
    coat.shade(0.88, is_flap)
    coat.panels(x / 0.92, is_flap * 1.0, seam=0.85)


def _tail(coat: Coat) -> None:
    coat.fill(_YELLOW)
    coat.fill(_CREAM, coat.v > 0.5)
    coat.fill(_RED, coat.v > 0.68)
    coat.panels(coat.z > 4.35)


def _strut(coat: Coat) -> None:
    coat.fill(_CREAM)


def _blade(coat: Coat) -> None:
    coat.fill(_DARK)
    coat.fill(_YELLOW, coat.v > 0.8)


def parts() -> list[Part]:
    nose = (-2.85, 0, 0, -0.05), (-2.5, 0.2, 0.2, -0.05), (-2.4, 0.45, 0.36, -0.12)
    cabin = (-1.55, 0.6, 0.48, -0.17), (-0.85, 0.66, 0.78, 0.08), (0.7, 0.62, 0.74, 0.1)
    tail = (1.6, 0.44, 0.42, 0), (4.4, 0.12, 0.17, 0.25), (4.7, 0, 0, 0.25)
    ribs = (0, 0.86, -0.9, 0.75, 0.22), (2.8, 0.92, -0.9, 0.75, 0.2), (5.3, 1, -0.72, 0.5, 0.12)
    fin = (0, 0.3, 3, 4.7, 0.16), (0, 1.85, 4.25, 4.95, 0)
    return [
        body([*nose, *cabin, *tail], _fuselage),
        wing(fin, _tail, thick=(1, 0, 0)),
        rod((0, -0.45, -1.9), (0, -0.9, -1.95), 0.06, _strut),
        wheel(0.24, 0.18).moved(0, -0.91, -1.95),
        *pair(
            wing([*ribs, (5.5, 1.01, -0.55, 0.35, 0)], _wing),
            wing([(0, 0.3, 3.55, 4.7, 0.12), (1.8, 0.3, 3.95, 4.6, 0)], _tail),
            rod((0.5, -0.4, -0.5), (2.7, 0.88, -0.4), 0.06, _strut),
            rod((0.35, -0.5, 0.3), (1.15, -0.85, 0.3), 0.07, _strut),
            wheel(0.3, 0.24).moved(1.25, -0.85, 0.3),
        ),
    ]


def propeller() -> list[Part]:
    ribs = (0.1, 0, -0.03, 0.03, 0.1), (0.6, 0, -0.03, 0.03, 0.2), (1, 0, -0.02, 0.02, 0.08)
    return around(wing(ribs, _blade).moved(z=-2.55), Z_AXIS, 2)
