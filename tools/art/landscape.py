"""The flight's textures. gfx/terrain/cover.py and gfx/particles.py explain their channels."""

import numpy as np

from tools.art.paint import noise

_SIDE, _CEL = 512, 128
_Y, _X = np.mgrid[:_SIDE, :_SIDE]
_DOWN, _ACROSS = (np.mgrid[:_CEL, :_CEL] + 0.5) / (_CEL / 2) - 1
_FROM_CENTER = np.hypot(_ACROSS, _DOWN)


def _fractal(seed: int, weights: dict[int, float], side: int = _SIDE) -> np.ndarray:
    """Noise of deviation 1, from the weight of each count of bumps."""
    field = sum(w * noise(seed + n, n, shape=(side, side)) for n, w in weights.items())
    return (field - field.mean()) / field.std()


def _fields() -> np.ndarray:
    """Each field's ripeness, inside a green verge."""
    x, y = _X + 9 * _fractal(40, {6: 1}), _Y + 5 * _fractal(50, {6: 1})
    chance = np.random.default_rng(3).random((64, 64))
    row = (y // 16).astype(int) % 32
    column = ((x + 64 * chance[row, 63]) // 16).astype(int) % 32
    is_halved = (chance[row, column + 31] > 0.5) & (y % 16 < 8)
    ripeness = chance[row + 32 * is_halved, column]
    verges = (ripeness != np.roll(ripeness, 1, 0)) | (ripeness != np.roll(ripeness, 1, 1))
    return np.where(verges, 0.3, 1) * ripeness**1.6


def _towns() -> np.ndarray:
    """From 0 in the country to 1 in the middle of a village."""
    random, town = np.random.default_rng(11), np.zeros((_SIDE, _SIDE))
    for square in np.ndindex(5, 5):
        x, y = (np.array(square) + random.uniform(0.15, 0.85, 2)) * _SIDE / 5
        dx, dy = (_X - x + 256) % _SIDE - 256, (_Y - y + 256) % _SIDE - 256
        town = np.maximum(town, 1.5 - np.hypot(dx, dy) / random.uniform(8, 19))
    return (town * (1 + 0.3 * _fractal(70, {48: 1}))).clip(0, 1)


def _ranks() -> np.ndarray:
    """The most that each village's channel reaches. A high threshold leaves only a few villages."""
    ranks = np.full((5, 5), 150)
    ranks[[0, 3, 1, 4, 2], [0, 2, 3, 4, 1]] = 255, 205, 200, 186, 184
    return ranks[_X * 5 // _SIDE, _Y * 5 // _SIDE]


def cover() -> np.ndarray:
    """Red is crops, green woods, blue relief and alpha towns."""
    ripeness, town = _fields(), _towns()
    relief = _fractal(1, {16: 0.6, 32: 0.8, 64: 0.9, 128: 0.9, 256: 0.9, 512: 1.1})
    woods = 128 + 42 * _fractal(20, {5: 0.7, 10: 1, 20: 0.8, 40: 0.5, 80: 0.3, 160: 0.15})
    # A lesser village is cleared only as far as farmland needs, so a denser forest closes over it.
    cleared = woods * (1 - 3 * town).clip(0, 1)
    woods = np.maximum(cleared, woods.clip(max=104) * (_ranks() == _ranks().min()))
    lamps = np.random.default_rng(4).choice([0.3, 0.4, 1], town.shape, p=[0.5, 0.25, 0.25])
    crops = np.where(town > 0.2, 0.55, ripeness)
    towns = np.minimum(255 * town * lamps, _ranks())
    channels = [255 * crops, woods // 4 * 4, 128 + 44 * relief // 8 * 8 + 4, towns]
    return np.stack(channels, axis=2).clip(0, 255).astype(np.uint8)


def grain() -> np.ndarray:
    """Tufts on the ground, and ripples on the water."""
    rough = _fractal(80, {4: 0.35, 8: 0.6, 16: 0.8, 32: 0.9, 64: 0.9, 128: 1.1}, 128)
    # Enlarged smoothly, it shows no squares from nearby.
    smooth = np.fft.irfft2(
        np.fft.ifftshift(np.pad(np.fft.fftshift(np.fft.fft2(rough)), 192))[:, :257]
    )
    return ((128 + 16 * 48 * smooth) // 4 * 4 + 2).clip(0, 255).astype(np.uint8)


def dunes() -> np.ndarray:
    """Winding crests, bright where the wind climbs them and dark on their steep lee sides."""
    bends = 0.55 * _fractal(90, {7: 1, 16: 0.5, 36: 0.2})
    phase = ((24 * _X + 11 * _Y) / _SIDE + bends) % 1
    lee = np.where(phase < 0.12, phase / 0.12, ((1 - phase) / 0.88) ** 2.5)
    strength = (0.75 + 0.35 * _fractal(95, {5: 1, 12: 0.6})).clip(0, 1)
    return (255 * lee * strength // 8 * 8).astype(np.uint8)


def _billows(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A heap of balls with smaller ones on them, lit from above and flat below."""
    random = np.random.default_rng(seed)
    balls = [(x, 0.1 - 0.3 * (0.45 - abs(x)), 0.0, 0.5 - 0.4 * abs(x)) for x in (-0.45, 0, 0.45)]
    for count in 3, 12, 40:
        for x, y, z, radius in [balls[n] for n in random.integers(len(balls), size=count * 2)]:
            way = random.normal(size=3) * (1, 0.8, 0.7) + (0, -0.35, 0)
            dx, dy, dz = way / np.linalg.norm(way) * radius * 0.82
            ball = x + dx, y + dy, z + abs(dz), radius * random.uniform(0.35, 0.6)
            if np.hypot(*ball[:2]) + ball[3] < 0.97 and ball[3] > 0.05:
                balls.append(ball)
    front, light, body = (np.full((_CEL, _CEL), start) for start in (-9.0, 0.6, 0.0))
    for x, y, z, radius in sorted(balls, key=lambda ball: ball[2] + ball[3]):
        dx, dy = (_ACROSS - x) / radius, (_DOWN - y) / radius
        inside = (1 - dx * dx - dy * dy).clip(0)
        height = z + radius * np.sqrt(inside)
        share = (inside * 2.5).clip(0, 1) * ((height - front) * 9).clip(0, 1)
        light += (0.6 - 0.3 * dy - light) * share
        front, body = np.where(inside > 0, np.maximum(front, height), front), body + inside * radius
    wisps = _fractal(seed, {8: 1, 16: 0.8, 32: 0.5}, _CEL)
    opacity = (body * 11).clip(0, 1) * ((0.44 - _DOWN + 0.025 * wisps) * 5).clip(0, 1)
    return light - 0.62 * _DOWN + 0.05 + 0.015 * wisps, opacity


def _moon() -> tuple[np.ndarray, np.ndarray]:
    disc = (0.4 - _FROM_CENTER) * 60
    seas = (_fractal(9, {9: 1, 20: 0.5}, _CEL) * 0.7).clip(0, 1)
    halo = 0.3 * (1 - _FROM_CENTER).clip(0) ** 2 / 0.36
    return np.where(disc > 0, 1 - 0.55 * seas, 0.2), np.maximum(disc, halo)


def puffs() -> np.ndarray:
    """Side by side: four clouds, smoke, a glow and the moon. Gray is light, alpha opacity."""
    lumps = _fractal(5, {5: 1, 10: 0.6, 20: 0.3}, _CEL)
    smoke = 0.55 - 0.3 * _DOWN + 0.17 * lumps, (0.8 - _FROM_CENTER + 0.07 * lumps) * 4
    glow = 1.4 - 1.5 * _FROM_CENTER, (1 - _FROM_CENTER) * 2
    cels = [*map(_billows, range(4)), smoke, glow, _moon()]
    picture = np.hstack([np.stack(cel, axis=2) for cel in cels])
    return (255 * picture.clip(0, 1)).astype(np.uint8)
