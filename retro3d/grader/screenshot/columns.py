"""The screenshot and the textures as vertical columns of wall, which is how they are compared.

Cutting a screen column into BINS pieces over a wall's supposed height undoes the perspective. One
matrix product then compares it with every texture in every flip. A flat is a floor or a ceiling.
"""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from retro3d.formats.image import Picture
from retro3d.grader.screenshot.camera import Flags, Floats, Indices
from retro3d.grader.screenshot.cropping import Pixels, rgb_channels, without_margin

BINS, COLUMNS, U_STEPS = 32, 320, 256  # down a wall, across the screen, across a texture
BLURS = 9  # level n averages 2**n steps of u
NOISE = 4.0  # levels
_UNSHADED_FRACTION = 0.2  # of the screen, that must have exactly one of the map's colors
# For a floor or ceiling that is not in a color of the map's, that is shaded, or has a texture.
_ODD_FLAT_COST, _SHADED_FLAT_COST, _TEXTURED_FLAT_COST = 1.0, 1.8, 2.4
_WALL_COST = 3.0  # a pixel that costs more as a flat is taken for wall
_FRACTIONS = np.linspace(0, 1, BINS + 1)


def robust_loss(squared_error: ArrayLike, outlier: float = 36) -> Floats:
    """Return a truncated Cauchy loss, so that a minimap or a gun costs the same in any fit."""
    return np.log1p(np.clip(squared_error, 0, outlier**2) / NOISE**2)


def flat_loss(pixels: Floats, color: Floats) -> Floats:
    """Return each pixel's loss as a flat of this color. Distance shading costs extra."""
    color = color.astype(np.float32)
    power, dot, norm = np.einsum("...c,...c", pixels, pixels), pixels @ color, float(color @ color)
    gain = np.clip(dot / max(norm, 1), 0.35, 1)
    shaded = robust_loss((power - 2 * gain * dot + gain**2 * norm) / 3) + _SHADED_FLAT_COST
    return np.minimum(robust_loss((power - 2 * dot + norm) / 3), shaded)


class TextureColumns:
    """`columns[blur, u]` holds each face's column at u, plain and mirrored: (8, BINS * 3)."""

    def __init__(self, faces: tuple[Picture, ...], is_transposed: bool) -> None:
        self.is_transposed = is_transposed
        images = (Image.fromarray(rgb_channels(f.T if is_transposed else f)) for f in faces)
        sharp = np.array([i.resize((U_STEPS, BINS), Image.Resampling.BOX) for i in images], "f4")
        both = np.stack([sharp, sharp[:, :, ::-1]], 1).transpose(3, 0, 1, 2, 4)
        self.is_symmetric = _is_symmetric(sharp)
        totals = np.concatenate([both] * 3).cumsum(0)
        starts = [U_STEPS - 1 - 2**blur // 2 for blur in range(BLURS)]
        # Box-filter along u with prefix sums. Three copies let the filter wrap around.
        sums = [totals[s + 2**n :][:U_STEPS] - totals[s:][:U_STEPS] for n, s in enumerate(starts)]
        columns = np.array([total / 2**n for n, total in enumerate(sums)])
        self.columns = columns.reshape(BLURS, U_STEPS, 8, BINS * 3)
        self.powers = np.einsum("...c,...c", columns, columns).reshape(BLURS, U_STEPS, 8, BINS)


def _is_symmetric(faces: Floats) -> Flags:
    """Return whether each face's mirror image is only the face moved by a texel, as by rounding."""
    shifts = np.arange(-2, 3) * U_STEPS // 128
    errors = [np.square(np.roll(faces, s, 2) - faces[:, :, ::-1]).mean((1, 2, 3)) for s in shifts]
    return np.min(errors, 0) <= 0.1 * errors[2]


class ShotColumns:
    """ShotColumns holds the screenshot's columns, with prefix sums to cut them anywhere."""

    def __init__(
        self, screenshot: Pixels, margin: float, map_colors: Floats, has_textured_flats: bool
    ) -> None:
        self.margin, self.has_textured_flats = margin, has_textured_flats
        self.map_colors = map_colors  # of the ceiling and the floor
        flat_colors = np.concatenate([map_colors, map_colors[:, ::-1]])
        view = without_margin(screenshot, margin)
        self.view, self.rows = view, min(len(view), 480)
        self.aspect = view.shape[1] / len(view)
        small = Image.fromarray(view).resize((COLUMNS, self.rows), Image.Resampling.BOX)
        self.pixels = np.asarray(small, np.float32).transpose(1, 0, 2).copy()
        colors = np.unique(flat_colors, axis=0).astype(np.float32)
        costs = [flat_loss(self.pixels, color) for color in colors]
        exact_fractions = np.mean([cost < _ODD_FLAT_COST for cost in costs], axis=(1, 2))
        if exact_fractions.max() > _UNSHADED_FRACTION:
            # This program does not shade its flats, so a darker gray is a wall and not the floor.
            costs = [robust_loss(np.square(self.pixels - color).mean(-1)) for color in colors]
        costs += [
            flat_loss(self.pixels, color) + _ODD_FLAT_COST
            for color in self._even_colors()
            if abs(flat_colors - color).max(1).min() > NOISE
        ]
        max_cost = _TEXTURED_FLAT_COST if has_textured_flats else None
        self._color_sums = _running_sums(self.pixels)
        self._cost_sums = _running_sums(np.stack(costs, -1).clip(0, max_cost))
        self.outline = self._outline()

    def _even_colors(self) -> list[Floats]:
        """Return the uniform colors at the top and bottom, which may not be the map's."""
        bands = [band.reshape(-1, 3) for band in np.array_split(self.pixels[::4], 12, 1)[::11]]
        middles = [np.median(band, axis=0) for band in bands]
        if abs(middles[0] - middles[1]).max() < 2 * NOISE:
            return []  # more likely one wall
        pairs = zip(bands, middles, strict=True)
        return [mid for band, mid in pairs if (abs(band - mid).max(1) < NOISE).mean() > 0.6]

    def _outline(self) -> Floats:
        """Return the rows at which each column's ceiling ends and its floor starts."""
        savings = _WALL_COST * np.arange(self.rows + 1)[:, None] - self._cost_sums
        top = savings[:, : self.rows // 2].max(-1).argmax(1)
        bottom = (savings[:, -1:] - savings)[:, self.rows // 2 :].max(-1).argmax(1)
        return np.stack([top, bottom + self.rows // 2], -1).astype(np.float32)

    def edges(self, top: Floats, bottom: Floats) -> Floats:
        """Return the rows that cut walls with these ends into BINS pieces, top first."""
        rows = (top[..., None] + (bottom - top)[..., None] * _FRACTIONS) * self.rows
        return rows.astype(np.float32)

    def cut(self, columns: Indices, edges: Floats) -> tuple[Floats, Floats]:
        """Return each piece's mean color, and whether it is on screen. If not, it is black."""
        sizes = np.diff(edges)
        is_seen = (edges[..., :-1] > -0.1 * sizes) & (edges[..., 1:] < self.rows + 0.1 * sizes)
        edges = edges.clip(0, self.rows)
        sums = np.diff(self._interpolate(self._color_sums, columns, edges), axis=-2)
        weights = is_seen / np.maximum(np.diff(edges), 1e-3)
        return sums * weights[..., None], is_seen.astype(np.float32)

    def outside(self, columns: Indices, edges: Floats) -> tuple[Floats, Floats]:
        """Return the cost of each column's floor and ceiling, and its wall's height in rows."""
        ends = edges[..., ::BINS].clip(0, self.rows)
        sums = self._interpolate(self._cost_sums, columns, ends)
        above, below = sums[..., 0, :], self._cost_sums[columns, -1] - sums[..., 1, :]
        return above.min(-1) + below.min(-1), np.diff(ends)[..., 0]  # each in its best color

    def _interpolate(self, sums: Floats, columns: Indices, rows: Floats) -> Floats:
        row = np.minimum(np.floor(rows), self.rows - 1)
        index = columns[..., None] * (self.rows + 1) + row.astype(np.intp)
        table = sums.reshape(-1, sums.shape[-1])
        low = table.take(index, axis=0)
        return low + (table.take(index + 1, axis=0) - low) * (rows - row)[..., None]


def flips(colors: Floats, is_seen: Floats) -> tuple[Floats, Floats]:
    """Stack four variants on a new axis: unchanged, red and blue swapped, upside down, and both."""
    every = [colors[..., ::down, ::order] for down in (1, -1) for order in (1, -1)]
    seen = [is_seen, is_seen, is_seen[..., ::-1], is_seen[..., ::-1]]
    return np.stack(every, -3).reshape(*is_seen.shape[:-1], 4, BINS * 3), np.stack(seen, -2)


def _running_sums(values: Floats) -> Floats:
    return np.pad(values, ((0, 0), (1, 0), (0, 0))).cumsum(1, np.float32)
