"""The shapes and colors of the trees, rocks and houses. Each model is one unit tall.

A model is told whether the camera is close to the ground. Only then does it need its undersides.
"""

import math
from functools import partial

from retro3d.gfx.terrain.ground import FIRST_EMISSIVE
from retro3d.gfx.terrain.props import VARIANTS

NEEDLES, LEAVES, BARK, STONE, WALL, ROOF, GRASS, PETALS = range(VARIANTS, 9 * VARIANTS, VARIANTS)
PALE_LEAVES, CANOPY, SAGE, ICE, PLANKS, SLATE, CLAY, THATCH = range(
    9 * VARIANTS, 17 * VARIANTS, VARIANTS
)
WINDOW = FIRST_EMISSIVE
#: STONE and GRASS take their colors from the landscape.
COLORS = {
    NEEDLES: (0x2C7040, 0x38804C, 0x286038, 0x44884C),
    LEAVES: (0x48943C, 0x60A438, 0x3C8434, 0x98AC34),
    PALE_LEAVES: (0x88B040, 0x78A038, 0xA0B844, 0x6C9838),
    CANOPY: (0x309038, 0x48A838, 0x247C3C, 0x68B434),
    SAGE: (0x889858, 0x98A070, 0x708848, 0xA89858),
    BARK: (0x70503C,) * VARIANTS,
    PETALS: (0xFFFFFF, 0xFFE040, 0xF05048, 0xA890F8),
    ICE: (0xC8ECFF, 0xE8F8FF, 0xA8DCF8, 0xFFFFFF),
    WALL: (0xFFF8E8, 0xF8E4B8, 0xFFFFFF, 0xF0D8C8),
    PLANKS: (0xC03828, 0x986038, 0xE8B840, 0xB03028),
    CLAY: (0xF8E0B8, 0xE0A878, 0xFFF8E8, 0xD09868),
    ROOF: (0xD85838, 0xC04830, 0xE07840, 0x707888),
    SLATE: (0x606870, 0x587048, 0x505058, 0x889098),
    THATCH: (0xC8A058, 0xB08848, 0xD8B870, 0x987848),
    WINDOW: (0x384858,) * VARIANTS,
}
Corner = tuple[float, float, float]
Face = tuple[Corner, Corner, Corner, int]  # counter-clockwise from outside, and its material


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


def _walls(low: list[Corner], top: float, material: int) -> list[Face]:
    """Return the faces that rise straight up from a ring."""
    high = [(x, top, z) for x, _, z in low]
    sides = (_quad(low[n - 1], low[n], high[n], high[n - 1], material) for n in range(len(low)))
    return [face for side in sides for face in side]


def _moved(faces: list[Face], east: float, lean: float = 0.0) -> list[Face]:
    """Shift faces along x, by `lean` more for each unit of height."""
    return [(*((x + east + lean * y, y, z) for x, y, z in f[:3]), f[3]) for f in faces]  # type: ignore[misc]


def fir(is_close: bool) -> list[Face]:
    ring = _ring(4, 0.32, -0.05)
    return _cone(ring, 1, NEEDLES) + _cone(ring, -0.5, NEEDLES) * is_close


def tiered_fir(is_close: bool, width: float = 1.0) -> list[Face]:
    low, high = _ring(5, 0.33 * width, 0.13), _ring(4, 0.23 * width, 0.5)
    trunk = _cone(_ring(3, 0.06 * width, -0.15), 0.6, BARK)
    undersides = _cone(low, 0.12, NEEDLES) + _cone(high, 0.45, NEEDLES)
    return trunk + _cone(low, 0.78, NEEDLES) + _cone(high, 1, NEEDLES) + undersides * is_close


def oak(is_close: bool, width: float = 1.0, leaves: int = LEAVES, bark: int = BARK) -> list[Face]:
    low, high = _ring(4, 0.52 * width, 0.3), _ring(4, 0.44 * width, 0.78, 0.5)
    crown = _belt(low, high, leaves) + _cone(high, 1, leaves) + _cone(low, 0.22, leaves) * is_close
    return crown + _cone(_ring(3, 0.09 * width, -0.15), 0.7, bark)


def canopy_tree(is_close: bool) -> list[Face]:
    neck, waist, shoulder = _ring(5, 0.45, 0.44, -0.5), _ring(5, 0.74, 0.6), _ring(5, 0.5, 0.9, 0.5)
    below = _belt(neck, waist, CANOPY) + _cone(neck, 0.4, CANOPY)
    below += _cone(_ring(4, 0.07, -0.15), 0.9, BARK)
    return _belt(waist, shoulder, CANOPY) + _cone(shoulder, 1, CANOPY) + below * is_close


def acacia(is_close: bool) -> list[Face]:
    """Build a flat crown on a forked trunk."""
    rim, limb = _ring(7, 0.8, 0.84), _cone(_ring(3, 0.055, -0.1), 0.95, BARK)
    limbs = _moved(limb, 0, 0.4) + _moved(limb, 0, -0.3)
    return limbs + _cone(rim, 1, PALE_LEAVES) + _cone(rim, 0.72, NEEDLES) * is_close


def palm(is_close: bool) -> list[Face]:
    """Build a leaning trunk, and fronds that rise from its top and then droop."""
    faces = _cone(_ring(3, 0.04, -0.1), 1.0, THATCH)
    for n, (x, _, z) in enumerate(_ring(7, 1, 0)):
        y = 0.98 - 0.07 * (n % 2)
        left, right = ((0.22 * x + z * side, y, 0.22 * z - x * side) for side in (-0.07, 0.07))
        stalk, tip = (0, 0.88, 0), (0.48 * x, y - 0.22, 0.48 * z)
        frond: list[Face] = [(right, stalk, left, CANOPY), (left, tip, right, CANOPY)]
        faces += frond + [(c, b, a, material) for a, b, c, material in frond] * is_close
    return _moved(faces, 0, 0.15)


def cactus(is_close: bool) -> list[Face]:
    """Build a stem and two arms. Each is a spindle that is widest near its top."""
    faces: list[Face] = []
    for east, foot, top in (0, -0.9, 1.0), (0.2, 0.3, 0.8), (-0.18, 0.2, 0.62):
        shoulder = _ring(4, 0.07, top - 0.07)
        faces += _moved(_cone(shoulder, top, LEAVES) + _cone(shoulder, foot - 0.1, LEAVES), east)
        if east:
            elbow = (0, foot - 0.12, 0), (east * 1.1, foot - 0.04, 0), (east, foot + 0.12, 0)
            faces += [(*elbow, LEAVES), (*elbow[::-1], LEAVES)]
    return faces


def boulder(is_close: bool, material: int = STONE) -> list[Face]:
    foot = [(1.3, -0.4, 0.2), (0.2, -0.4, -1.5), (-1.6, -0.4, -0.3), (-0.4, -0.4, 1.2)]
    return lump(is_close, material) if is_close else _cone(foot, 0.8, material)


def lump(is_close: bool, material: int = STONE) -> list[Face]:
    """Build a lopsided dome with a deep foot, for a stone or a bush."""
    waist = [(x * 1.2, y + 0.1 * z, z) for x, y, z in _ring(5, 0.95, -0.15)]
    shoulder = [(x + 0.1, y + 0.2 * x, z) for x, y, z in _ring(5, 0.58, 0.55, 0.5)]
    dome = _belt(waist, shoulder, material) + _cone(shoulder, 0.75, material)
    return dome + _cone(waist, -1.2, material) * is_close


def _blades(count: int) -> list[Face]:
    """Build a tuft of grass. Each blade is a triangle with two sides."""
    faces: list[Face] = []
    for n, (x, _, z) in enumerate(_ring(count, 1, 0)):
        out = 0.15 + 0.5 * (n * 0.62 % 1)
        left, right = ((x * out + z * side, -0.2, z * out - x * side) for side in (-0.07, 0.07))
        tip = x * (out + 0.3), 1.15 - out, z * (out + 0.3)
        faces += [(left, right, tip, GRASS), (right, left, tip, GRASS)]
    return faces


def tuft(is_close: bool) -> list[Face]:
    return _blades(7)


def flower(is_close: bool) -> list[Face]:
    head = _ring(5, 0.13, 0.95)
    stem = _cone(_ring(3, 0.03, -0.2), 0.95, GRASS)
    return stem + _cone(head, 1, PETALS) + _cone(head, 0.82, PETALS) + _blades(3)


def house(is_close: bool, wall: int = WALL, roof: int = ROOF) -> list[Face]:
    """Build one side and one end, and then the same again rotated by 180 degrees."""
    long, wide, eaves, foot = 0.8, 0.5, 0.55, -0.4
    near, far, back = (-long, eaves, wide), (long, eaves, wide), (long, eaves, -wide)
    corner = long, foot, wide
    half = _quad((-long, foot, wide), corner, far, near, wall)
    half += _quad(corner, (long, foot, -wide), back, far, wall)
    half += [(far, back, (long, 1, 0), wall), *_quad(near, far, (long, 1, 0), (-long, 1, 0), roof)]
    pane = wide + 0.03
    half += _quad(
        (-0.45, 0.2, pane), (0.45, 0.2, pane), (0.45, 0.42, pane), (-0.45, 0.42, pane), WINDOW
    )
    end = long + 0.01
    door = _quad((end, foot, 0.07), (end, foot, -0.07), (end, 0.25, -0.07), (end, 0.25, 0.07), BARK)
    turned: list[Face] = [(*((-x, y, -z) for x, y, z in face[:3]), face[3]) for face in half]  # type: ignore[misc]
    return half + turned + door * is_close


def steeple(is_close: bool) -> list[Face]:
    return _walls(_ring(4, 0.15, -0.1), 0.6, WALL) + _cone(_ring(4, 0.18, 0.58), 1, ROOF)


def _doorway(x: float, top: float) -> list[Face]:
    """Build an opening in a wall that faces east. It glows at night."""
    return _quad((x, -0.2, 0.1), (x, -0.2, -0.1), (x, top, -0.1), (x, top, 0.1), WINDOW)


def adobe(is_close: bool) -> list[Face]:
    """Build two blocks with flat roofs."""
    faces = _doorway(0.58, 0.35)
    for radius, top, east in (0.8, 0.55, 0.0), (0.5, 0.9, -0.5):
        a, b, c, d = _ring(4, radius, top, 0.5)
        block = _walls(_ring(4, radius, -0.4, 0.5), top, CLAY) + _quad(a, b, c, d, CLAY)
        faces += _moved(block, east)
    return faces


def hut(is_close: bool) -> list[Face]:
    eaves = _ring(6, 0.72, 0.42, 0.5)
    roof = _cone(eaves, 1, THATCH) + _cone(eaves, 0.4, BARK) * is_close
    return _walls(_ring(6, 0.55, -0.3, 0.5), 0.45, CLAY) + roof + _doorway(0.49, 0.3)


spruce = partial(tiered_fir, width=0.7)
birch = partial(oak, width=0.55, leaves=PALE_LEAVES, bark=WALL)
juniper = partial(lump, material=NEEDLES)
scrub = partial(lump, material=SAGE)
bush = partial(lump, material=LEAVES)
serac = partial(boulder, material=ICE)
cabin = partial(house, wall=PLANKS, roof=SLATE)
