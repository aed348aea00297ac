"""The flight's jet: white for dark land, with bold red and navy that last at any resolution."""

import numpy as np

from tools.art.coat import Coat, between
from tools.art.shapes import Part, body, pair, rod, wheel, wing

_WHITE, _RED, _NAVY, _GOLD = 0xF8F8F4, 0xE83020, 0x1C2C60, 0xFFC030


def canopy(coat: Coat) -> None:
    """Glass that mirrors the sky, in a frame."""
    coat.ramp(1 - np.abs(coat.u - 0.5) * 3.2, 0x101838, 0x1C58A8, 0x58C0F0)
    coat.fill(0xE8FCFF, between(coat.u, 0.41, 0.45) & between(coat.v, 0.35, 0.66))
    coat.fill(0x283040, between(coat.v, 0.27, 0.3) | between(coat.v, 0.72, 0.76))


def nozzle(coat: Coat, radius: np.ndarray, where: np.ndarray, *fire: int) -> None:
    """Petals of burnt metal, around a fire whose `radius` runs from 0 to 1."""
    coat.ramp(coat.u * 12 % 1, 0x282830, 0x707080, where=where)
    coat.ramp(radius, *fire, where=where & (radius < 1))


def _fuselage(coat: Coat) -> None:
    x, y, z = np.abs(coat.x), coat.y, coat.z
    coat.fill(_WHITE)
    coat.fill(0xB0BCCC, y < -0.15)
    coat.fill(_NAVY, (y > 0) & (x < 0.42 - 0.03 * np.abs(z)))
    coat.fill(_RED, between(z - x, -6.1, -5.6))
    coat.fill(0x384050, z - x < -6.1)
    coat.panels(z / 1.3, coat.u * 4 + 0.5)


def _engine(coat: Coat) -> None:
    x, y, z = coat.x, coat.y, coat.z
    coat.fill(_WHITE)
    coat.fill(0xB0BCCC, y < -0.2)
    coat.fill(_RED, z < -1.5)
    coat.fill(0x404858, (y > 0) & (np.abs(x) < 0.25) & between(z, 1.4, 2.7) & (z * 3.5 % 1 < 0.5))
    coat.fill(_NAVY, between(z, 3.9, 4.5))
    coat.panels(z / 1.5, coat.u * 4 + 0.5)
    coat.fill(0x101420, (z < -1) & (np.hypot(x / 0.52, (y + 0.1) / 0.48) < 0.92))
    nozzle(coat, np.hypot(x, y) / 0.42, z > 4.7, 0xFFFFE8, 0xFFE070, 0xF06010)


def _wing(coat: Coat) -> None:
    x, z = coat.x, coat.z
    behind_edge = z - np.interp(x, (0.6, 2.1, 6.1), (-3.6, -0.9, 2))
    coat.fill(_WHITE)
    coat.fill(_RED, x - 0.35 * z > 3.85)
    coat.fill(_NAVY, between(x - 0.35 * z, 3.3, 3.65) | (behind_edge < 0.3))
    badge = np.hypot(x - 2.85, z - 1.35)
    for color, radius in (_NAVY, 0.68), (_WHITE, 0.46), (_RED, 0.28):
        coat.fill(color, badge < radius)
    is_flap = z > 2.15 + 0.1 * x
    coat.shade(0.88, is_flap)
    coat.panels(x / 1.9, is_flap * 1.0, behind_edge / 1.7, where=badge > 0.68)
    coat.shade(np.clip(0.45 + 0.3 * x, 0.7, 1))  # the engine's shadow


def _tailplane(coat: Coat) -> None:
    coat.fill(_WHITE)
    coat.fill(_NAVY, coat.v > 0.52)
    coat.fill(_RED, coat.v > 0.64)
    coat.panels(coat.u * 4 + 0.5)


def _fin(coat: Coat) -> None:
    coat.fill(_RED)
    chevron = coat.z - 1.2 * np.abs(coat.y - 1.45) - 0.6 * coat.y
    coat.fill(_WHITE, between(chevron, 2.7, 3.2))
    coat.fill(_GOLD, coat.y > 2.3)
    coat.panels(coat.z - 0.3 * coat.y > 4.35, coat.y > 2.3)


def _missile(coat: Coat) -> None:
    coat.fill(_WHITE)
    coat.fill(_GOLD, between(coat.z, 1.2, 1.5))
    coat.fill(0x384050, ~between(coat.z, 0.9, 3.4))


def parts() -> list[Part]:
    nose = (-7, 0, 0, -0.2), (-5.8, 0.42, 0.36, -0.1), (-4, 0.72, 0.62, 0), (-1.8, 0.9, 0.78, 0.1)
    tail = (1.5, 0.9, 0.62, 0.12), (4.4, 0.45, 0.3, 0.1), (5.9, 0, 0, 0.1)
    glass = (-5, 0, 0, 0.38), (-4, 0.4, 0.45, 0.55), (-2.8, 0.47, 0.6, 0.68), (-0.6, 0, 0, 0.85)
    intake = (-1.4, 0, 0, -0.1), (-2.1, 0.52, 0.48, -0.1), (0.6, 0.7, 0.66, 0)
    exhaust = (4.6, 0.64, 0.62, 0), (5.5, 0.5, 0.5, 0), (5.25, 0, 0, 0)
    engine = body([*intake, *exhaust], _engine)
    toed_in = engine.grid + np.interp(engine.grid[..., 2:], (-2, 5), (1.15, 0.75)) * (1, 0, 0)
    ribs = (0.6, 0.1, -3.6, 3, 0.4), (2.1, 0.1, -0.9, 2.9, 0.32), (6.1, 0.3, 2, 3.3, 0.08)
    missile = (0.4, 0, 0, 0), (1, 0.15, 0.15, 0), (3.6, 0.15, 0.15, 0), (3.6, 0, 0, 0)
    fin = (1.05, 0.45, 2, 4.8, 0.26), (1.85, 2.65, 4.4, 5.5, 0)
    return [
        body([*nose, *tail], _fuselage),
        body(glass, canopy),
        *pair(
            Part(engine.skin, toed_in, engine.crease),
            wing(ribs, _wing),
            wing([(1.2, 0, 3.4, 5.3, 0.2), (3.4, -0.1, 5.2, 6.1, 0)], _tailplane),
            wing([(0.55, 0.25, -4.3, -3, 0.12), (2, 0.45, -3, -2.55, 0)], _tailplane),
            wing(fin, _fin, thick=(1, 0, 0)),
            body(missile, _missile, sides=4, crease=95).moved(6.15, 0.3),
        ),
    ]


def _leg(coat: Coat) -> None:
    coat.fill(0xD0D8E0)


def landing_gear() -> list[Part]:
    return [
        rod((0, -0.4, -4), (0, -1.35, -4.1), 0.11, _leg),
        wheel(0.33, 0.3).moved(0, -1.34, -4.1),
        *pair(
            rod((2.3, 0.1, 1.8), (2.6, -1.15, 2.5), 0.2, _leg),
            wheel(0.55, 0.55).moved(2.95, -1.12, 2.5),
        ),
    ]
