"""A screenshot and the textures, both as upright strips of wall that can be laid side by side.

Cutting a column of the screenshot at a wall's supposed height into BINS pieces undoes the
perspective. One matrix product then compares it with every texture in every flip.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from retro3d.formats.image import Picture
from retro3d.grader.channels import channels_of
from retro3d.grader.picture.camera import Floats
from retro3d.grader.picture.framing import Pixels

BINS, COLUMNS, PLACES = 32, 320, 256  # down a wall, across the picture, across a texture
BLURS = 9  # level n averages 2**n places
TALLEST = 8.0  # of a wall, in heights of the picture; a taller one shows no more of its texture
DARKEST, BRIGHTEST = 0.25, 1.1  # the shading that a program may give a wall
_UNSHADED_SHARE = 0.2  # of the picture, in exactly one color of the map's
_NOISE, _OUTLIER = 4.0, 36.0  # levels
# For a floor or ceiling that is not in a color of the map's, that is shaded, or has a texture.
_ODD_FLAT_COST, _SHADED_FLAT_COST, _TEXTURED_FLAT_COST = 1.0, 1.8, 2.4


def surprise(squared_error: ArrayLike) -> Floats:
    """The cost of a pixel. It levels off, so that a minimap or a gun weighs the same in any fit."""
    return np.log1p(np.clip(squared_error, 0, _OUTLIER**2) / _NOISE**2)


def flat_surprise(pixels: Floats, color: Floats) -> Floats:
    """As floor or ceiling of this color, which at a price may fade with distance."""
    color = color.astype(np.float32)
    power, dot, norm = np.einsum("...c,...c", pixels, pixels), pixels @ color, float(color @ color)
    gain = np.clip(dot / max(norm, 1), 0.35, 1)
    shaded = surprise((power - 2 * gain * dot + gain**2 * norm) / 3) + _SHADED_FLAT_COST
    return np.minimum(surprise((power - 2 * dot + norm) / 3), shaded)


class Textures:
    """`strips[blur, place]` is each face's texture there, plain and mirrored: (8, BINS * 3)."""

    def __init__(self, faces: tuple[Picture, ...]) -> None:
        images = (Image.fromarray(channels_of(face)) for face in faces)
        sharp = np.array([i.resize((PLACES, BINS), Image.Resampling.BOX) for i in images], "f4")
        both = np.stack([sharp, sharp[:, :, ::-1]], 1).transpose(3, 0, 1, 2, 4)
        totals = np.concatenate([both] * 3).cumsum(0)
        starts = [PLACES - 1 - 2**blur // 2 for blur in range(BLURS)]
        strips = np.array(
            [
                (totals[s + 2**n :][:PLACES] - totals[s:][:PLACES]) / 2**n
                for n, s in enumerate(starts)
            ]
        )
        self.strips = strips.reshape(BLURS, PLACES, 8, BINS * 3)
        self.powers = np.einsum("...c,...c", strips, strips).reshape(BLURS, PLACES, 8, BINS)


class Shot:
    """The picture in COLUMNS columns, with sums down each for cutting it anywhere."""

    def __init__(self, view: Pixels, flat_colors: Floats, has_textured_flats: bool) -> None:
        self.view, self.rows = view, min(len(view), 480)
        self.aspect = view.shape[1] / len(view)
        small = Image.fromarray(view).resize((COLUMNS, self.rows), Image.Resampling.BOX)
        self.pixels = np.asarray(small, np.float32).transpose(1, 0, 2).copy()
        colors = np.unique(flat_colors, axis=0).astype(np.float32)
        costs = [flat_surprise(self.pixels, color) for color in colors]
        if np.mean([cost < _ODD_FLAT_COST for cost in costs], axis=(1, 2)).max() > _UNSHADED_SHARE:
            # This program does not shade its flats, so a darker gray is a wall and not the floor.
            costs = [surprise(np.square(self.pixels - color).mean(-1)) for color in colors]
        costs += [
            flat_surprise(self.pixels, color) + _ODD_FLAT_COST
            for color in self._even_colors()
            if abs(flat_colors - color).max(1).min() > _NOISE
        ]
        most = _TEXTURED_FLAT_COST if has_textured_flats else None
        self._color_sums = _running_sums(self.pixels)
        self._cost_sums = _running_sums(np.stack(costs, -1).clip(0, most))

    def _even_colors(self) -> list[Floats]:
        """Those of the top and the bottom, in case the program's are not the map's."""
        bands = [band.reshape(-1, 3) for band in np.array_split(self.pixels[::4], 12, 1)[::11]]
        middles = [np.median(band, axis=0) for band in bands]
        if abs(middles[0] - middles[1]).max() < 2 * _NOISE:
            return []  # more likely one wall
        pairs = zip(bands, middles, strict=True)
        return [mid for band, mid in pairs if (abs(band - mid).max(1) < _NOISE).mean() > 0.6]

    def edges(self, heights: Floats, drop: float) -> Floats:
        """The rows at which walls of these heights are cut, from their top to their foot."""
        shares = np.linspace(-0.5, 0.5, BINS + 1, dtype=np.float32)
        heights = np.clip(heights, 0.002, TALLEST).astype(np.float32)
        return (0.5 + float(drop) + heights[..., None] * shares) * self.rows

    def cut(self, columns: NDArray[np.intp], edges: Floats) -> tuple[Floats, Floats]:
        """Each piece's color, and whether it is in the picture. One that is not is black."""
        sizes = np.diff(edges)
        is_seen = (edges[..., :-1] > -0.1 * sizes) & (edges[..., 1:] < self.rows + 0.1 * sizes)
        edges = edges.clip(0, self.rows)
        sums = np.diff(self._read(self._color_sums, columns, edges), axis=-2)
        weights = is_seen / np.maximum(np.diff(edges), 1e-3)
        return sums * weights[..., None], is_seen.astype(np.float32)

    def outside(self, columns: NDArray[np.intp], edges: Floats) -> tuple[Floats, Floats]:
        """The cost of each column's floor and ceiling, and the rows that they leave to its wall."""
        ends = edges[..., ::BINS].clip(0, self.rows)
        sums = self._read(self._cost_sums, columns, ends)
        above, below = sums[..., 0, :], self._cost_sums[columns, -1] - sums[..., 1, :]
        return above.min(-1) + below.min(-1), np.diff(ends)[..., 0]  # each in its best color

    def is_flat(self, rows: Floats) -> NDArray[np.bool_]:
        """Whether these rows of each column are in the picture, and look like floor or ceiling."""
        whole, columns = rows.astype(int).clip(0, self.rows - 1), np.arange(COLUMNS)[:, None]
        costs = self._cost_sums[columns, whole + 1] - self._cost_sums[columns, whole]
        return (costs.min(-1) < _TEXTURED_FLAT_COST - 0.1) & (rows >= 0) & (rows < self.rows)

    def _read(self, sums: Floats, columns: NDArray[np.intp], rows: Floats) -> Floats:
        whole = np.minimum(np.floor(rows), self.rows - 1)
        index = columns[..., None] * (self.rows + 1) + whole.astype(np.intp)
        table = sums.reshape(-1, sums.shape[-1])
        low = table.take(index, axis=0)
        return low + (table.take(index + 1, axis=0) - low) * (rows - whole)[..., None]


def flips(colors: Floats, is_seen: Floats) -> tuple[Floats, Floats]:
    """Strips as they are, with red and blue swapped, upside down, and both, on a new axis."""
    every = [colors[..., ::down, ::order] for down in (1, -1) for order in (1, -1)]
    seen = [is_seen, is_seen, is_seen[..., ::-1], is_seen[..., ::-1]]
    return np.stack(every, -3).reshape(*is_seen.shape[:-1], 4, BINS * 3), np.stack(seen, -2)


def _running_sums(values: Floats) -> Floats:
    return np.pad(values, ((0, 0), (1, 0), (0, 0))).cumsum(1, np.float32)
