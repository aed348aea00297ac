"""Fitting a lens to a screenshot: a coarse grid search, then coordinate descent.

The screenshot and the textures are compared as vertical columns of wall. Cutting a screen column
into BINS pieces over a wall's supposed height undoes the perspective. One matrix product then
compares it with every texture in every flip.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from retro3d.formats.image import Picture
from retro3d.grader.screenshot.camera import Floats, Hits, Lens, Pose, cast, column_centers
from retro3d.grader.screenshot.cropping import Pixels, rgb_channels

BINS, COLUMNS, U_STEPS = 32, 320, 256  # down a wall, across the screen, across a texture
BLURS = 9  # level n averages 2**n steps of u
TALLEST = 8.0  # of a wall, in screen heights; a taller one shows no more of its texture
DARKEST, BRIGHTEST = 0.25, 1.1  # the shading that a program may give a wall
_UNSHADED_FRACTION = 0.2  # of the screen, that must have exactly one of the map's colors
_NOISE, _OUTLIER = 4.0, 36.0  # levels
# For a floor or ceiling that is not in a color of the map's, that is shaded, or has a texture.
_ODD_FLAT_COST, _SHADED_FLAT_COST, _TEXTURED_FLAT_COST = 1.0, 1.8, 2.4
_ALL_COLUMNS = np.arange(COLUMNS)
_SCREEN_X = column_centers(COLUMNS)
_PRIOR_WEIGHT = 0.08
_OTHER_WALL_COST = 2.5  # of a door, which no texture is tried on
_MAX_TURN = 0.025  # radians: rounding in --at, or in where a program aims its first ray
#: Steps in the logarithms of the plane and the height, and in the drop and the turn.
_MOVES = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [1, -1, 0, 0], [0, 0, 0.2, 0], [0, 0, 0, 0.3]])
# The coarse search's grid:
_STEP = 0.03  # between logarithms of heights
_DRAWN_HEIGHTS = np.exp(np.arange(np.log(0.02), np.log(TALLEST), _STEP))
_LENS_HEIGHTS = np.exp(np.arange(np.log(0.2), np.log(5), _STEP))
_PLANES = np.exp(np.arange(np.log(0.2), np.log(2.5), 0.025))[:, None]  # 23° to 136°
_SAMPLED = np.arange(3, COLUMNS, 7)
_COARSE_U_STEPS, _BLUR = 64, 2


def robust_loss(squared_error: ArrayLike) -> Floats:
    """Return a truncated Cauchy loss, so that a minimap or a gun costs the same in any fit."""
    return np.log1p(np.clip(squared_error, 0, _OUTLIER**2) / _NOISE**2)


def flat_loss(pixels: Floats, color: Floats) -> Floats:
    """Return each pixel's loss as a flat of this color. Distance shading costs extra."""
    color = color.astype(np.float32)
    power, dot, norm = np.einsum("...c,...c", pixels, pixels), pixels @ color, float(color @ color)
    gain = np.clip(dot / max(norm, 1), 0.35, 1)
    shaded = robust_loss((power - 2 * gain * dot + gain**2 * norm) / 3) + _SHADED_FLAT_COST
    return np.minimum(robust_loss((power - 2 * dot + norm) / 3), shaded)


class TextureColumns:
    """`columns[blur, u]` holds each face's column at u, plain and mirrored: (8, BINS * 3)."""

    def __init__(self, faces: tuple[Picture, ...]) -> None:
        images = (Image.fromarray(rgb_channels(face)) for face in faces)
        sharp = np.array([i.resize((U_STEPS, BINS), Image.Resampling.BOX) for i in images], "f4")
        both = np.stack([sharp, sharp[:, :, ::-1]], 1).transpose(3, 0, 1, 2, 4)
        totals = np.concatenate([both] * 3).cumsum(0)
        starts = [U_STEPS - 1 - 2**blur // 2 for blur in range(BLURS)]
        # Box-filter along u with prefix sums. Three copies let the filter wrap around.
        sums = [totals[s + 2**n :][:U_STEPS] - totals[s:][:U_STEPS] for n, s in enumerate(starts)]
        columns = np.array([total / 2**n for n, total in enumerate(sums)])
        self.columns = columns.reshape(BLURS, U_STEPS, 8, BINS * 3)
        self.powers = np.einsum("...c,...c", columns, columns).reshape(BLURS, U_STEPS, 8, BINS)


class ShotColumns:
    """ShotColumns holds the screenshot's columns, with prefix sums to cut them anywhere."""

    def __init__(
        self, view: Pixels, textures: TextureColumns, flat_colors: Floats, has_textured_flats: bool
    ) -> None:
        self.textures = textures  # what the columns are compared with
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
            if abs(flat_colors - color).max(1).min() > _NOISE
        ]
        max_cost = _TEXTURED_FLAT_COST if has_textured_flats else None
        self._color_sums = _running_sums(self.pixels)
        self._cost_sums = _running_sums(np.stack(costs, -1).clip(0, max_cost))

    def _even_colors(self) -> list[Floats]:
        """Return the uniform colors at the top and bottom, which may not be the map's."""
        bands = [band.reshape(-1, 3) for band in np.array_split(self.pixels[::4], 12, 1)[::11]]
        middles = [np.median(band, axis=0) for band in bands]
        if abs(middles[0] - middles[1]).max() < 2 * _NOISE:
            return []  # more likely one wall
        pairs = zip(bands, middles, strict=True)
        return [mid for band, mid in pairs if (abs(band - mid).max(1) < _NOISE).mean() > 0.6]

    def edges(self, heights: Floats, drop: float) -> Floats:
        """Return the rows that cut walls of these heights into BINS pieces, top first."""
        fractions = np.linspace(-0.5, 0.5, BINS + 1, dtype=np.float32)
        heights = np.clip(heights, 0.002, TALLEST).astype(np.float32)
        return (0.5 + float(drop) + heights[..., None] * fractions) * self.rows

    def cut(self, columns: NDArray[np.intp], edges: Floats) -> tuple[Floats, Floats]:
        """Return each piece's mean color, and whether it is on screen. If not, it is black."""
        sizes = np.diff(edges)
        is_seen = (edges[..., :-1] > -0.1 * sizes) & (edges[..., 1:] < self.rows + 0.1 * sizes)
        edges = edges.clip(0, self.rows)
        sums = np.diff(self._interpolate(self._color_sums, columns, edges), axis=-2)
        weights = is_seen / np.maximum(np.diff(edges), 1e-3)
        return sums * weights[..., None], is_seen.astype(np.float32)

    def outside(self, columns: NDArray[np.intp], edges: Floats) -> tuple[Floats, Floats]:
        """Return the cost of each column's floor and ceiling, and its wall's height in rows."""
        ends = edges[..., ::BINS].clip(0, self.rows)
        sums = self._interpolate(self._cost_sums, columns, ends)
        above, below = sums[..., 0, :], self._cost_sums[columns, -1] - sums[..., 1, :]
        return above.min(-1) + below.min(-1), np.diff(ends)[..., 0]  # each in its best color

    def is_flat(self, rows: Floats) -> NDArray[np.bool_]:
        """Return whether these rows of each column are on screen and look like a flat."""
        row, columns = rows.astype(int).clip(0, self.rows - 1), np.arange(COLUMNS)[:, None]
        costs = self._cost_sums[columns, row + 1] - self._cost_sums[columns, row]
        return (costs.min(-1) < _TEXTURED_FLAT_COST - 0.1) & (rows >= 0) & (rows < self.rows)

    def _interpolate(self, sums: Floats, columns: NDArray[np.intp], rows: Floats) -> Floats:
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


class Fit(NamedTuple):
    """A Fit holds how well one pose and lens match the screenshot, column by column."""

    pose: Pose
    lens: Lens
    hits: Hits
    #: Squared errors, indexed by column, texture, mirrored, upside down, and red-blue swap.
    errors: Floats
    gains: Floats  # the shading that goes with each
    variances: Floats  # the squared error of each column's own mean color
    areas: Floats  # the fraction of the screen that each column's plain wall covers
    other_cost: float  # of the rest of the screen, plus the prior on the lens

    @property
    def face_costs(self) -> Floats:
        """The loss of `errors`, summed over the columns of each face."""
        weights = (self.hits.face == np.arange(4)[:, None]) * self.areas.astype(np.float32)
        return (weights @ robust_loss(self.errors).reshape(COLUMNS, -1)).reshape(4, 4, 2, 2, 2)

    @property
    def cost(self) -> float:
        """The mean loss per pixel, if each face may have any texture in any flip."""
        return float(self.other_cost + self.face_costs.min((1, 2)).sum(0).min())


def measure(shot: ShotColumns, pose: Pose, lens: Lens) -> Fit:
    """Compare each column of the screenshot with every texture that could be there."""
    hits = cast(pose, lens.plane, _SCREEN_X, lens.turn)
    edges = shot.edges(lens.height / hits.depth, lens.drop)
    colors, is_seen = shot.cut(_ALL_COLUMNS, edges)
    flipped, seen = flips(colors, is_seen)
    # Pick each column's texture coordinate and blur, as a mipmap lookup would.
    footprint = np.maximum(abs(np.gradient(hits.along)) * U_STEPS, 1)
    blur = np.minimum(np.log2(footprint).round(), BLURS - 1).astype(int)
    u = np.floor(hits.along * U_STEPS).astype(int) % U_STEPS
    # Expand |shot - gain * texture|², so that matrix products give every error at once.
    dots = shot.textures.columns[blur, u] @ flipped.swapaxes(1, 2)
    powers = shot.textures.powers[blur, u] @ seen.swapaxes(1, 2)
    gains = _shading(hits, dots, powers)
    counts = 3 * np.maximum(is_seen.sum(1), 1)
    energy = np.einsum("nbc,nbc->n", colors, colors)
    errors = (energy[:, None, None] - gains * (2 * dots - gains * powers)) / counts[:, None, None]
    variances = (energy - 3 * np.square(np.einsum("nbc->nc", colors)).sum(1) / counts) / counts
    flat_costs, areas = (total / shot.rows / COLUMNS for total in shot.outside(_ALL_COLUMNS, edges))
    odd = implausibility(lens.plane, lens.height, shot.aspect)
    other_cost = flat_costs.sum() + _OTHER_WALL_COST * areas[~hits.is_plain].sum()
    other_cost += _PRIOR_WEIGHT * max(areas.sum(), 0.3) * odd
    errors, gains = (table.reshape(COLUMNS, 4, 2, 2, 2) for table in (errors, gains))
    return Fit(pose, lens, hits, errors, gains, variances, areas * hits.is_plain, float(other_cost))


def _shading(hits: Hits, dots: Floats, powers: Floats) -> Floats:
    """Return the least-squares gain of each cell's face, since programs shade their walls."""
    names = np.stack([hits.face, hits.line, np.floor(hits.along)])
    is_first = np.append(True, np.diff(names).any(0))
    firsts = np.flatnonzero(is_first)
    gains = np.add.reduceat(dots, firsts) / (np.add.reduceat(powers, firsts) + 1)
    return gains.clip(DARKEST, BRIGHTEST)[is_first.cumsum() - 1]


def refine(shot: ShotColumns, fit: Fit, steps: tuple[float, ...]) -> Fit:
    """Improve the lens by coordinate descent, with each size of step in turn."""
    cost = fit.cost
    for step in steps:
        for move in _MOVES * step:
            for sign in 1, -1:
                start = fit
                for _ in range(6):
                    tried = measure(shot, fit.pose, _moved(fit.lens, sign * move))
                    if (tried_cost := tried.cost) > cost - 1e-5:
                        break
                    fit, cost = tried, tried_cost
                if fit is not start:
                    break
    return fit


def rescan(shot: ShotColumns, fit: Fit) -> Fit:
    """Try nearby fields of view, since repeating walls give the cost many local minima."""
    moves = np.linspace(-0.06, 0.06, 17)[:, None] * _MOVES[0]
    tried = (measure(shot, fit.pose, _moved(fit.lens, move)) for move in moves)
    return min(tried, key=lambda other: other.cost)


def refit_with_pose(shot: ShotColumns, fit: Fit, pose: Pose) -> Fit:
    """Fit another pose, starting from a lens that makes its walls as large as this fit's."""
    ratios = cast(pose, fit.lens.plane, _SCREEN_X).depth / fit.hits.depth
    zoom = float(np.median(ratios).clip(0.1, 10))
    lens = fit.lens._replace(plane=fit.lens.plane / zoom, height=fit.lens.height * zoom)
    return refine(shot, measure(shot, pose, lens), (0.003,))


def determines_fov(shot: ShotColumns, fit: Fit) -> bool:
    """Return whether a clearly wider and a clearly narrower view both fit worse."""
    lenses = (_moved(fit.lens, step * _MOVES[0]) for step in (-0.1, 0.1))
    others = (measure(shot, fit.pose, lens) for lens in lenses)
    return min(other.cost for other in others) > fit.cost + 0.1 * float(fit.areas.sum())


def _moved(lens: Lens, move: Floats) -> Lens:
    plane, height = np.exp(move[:2]) * lens[:2]
    turn = np.clip(lens.turn + move[3], -_MAX_TURN, _MAX_TURN)
    return Lens(float(plane), float(height), float(lens.drop + move[2]), float(turn))


def implausibility(plane: Floats | float, height: Floats | float, aspect: float) -> Floats:
    """Return how far a lens is from those that programs use. This prior only breaks ties."""
    off_fov = np.maximum(abs(np.log(plane / 0.66)) - 0.14, 0) * np.where(plane < 0.66, 2, 0.5)
    off_height = np.minimum(abs(np.log(height)), abs(np.log(height * 2 * plane / aspect)))
    off = off_fov + off_height
    return off + off**2 + 0.02 * abs(np.log(plane / 0.6))


class CoarseSearch:
    """A CoarseSearch tabulates some columns' costs for every texture u and wall height."""

    def __init__(self, shot: ShotColumns) -> None:
        columns = _SAMPLED[:, None]
        edges = shot.edges(np.tile(_DRAWN_HEIGHTS, (len(_SAMPLED), 1)), 0)
        flat_costs, areas = shot.outside(columns, edges)
        cuts = zip(*shot.cut(columns, edges), strict=True)
        errors = np.array([_least_errors(*cut, shot.textures) for cut in cuts])
        costs = (flat_costs[:, None] + areas[:, None] * robust_loss(errors)) / shot.rows
        count = len(_LENS_HEIGHTS)
        padded = np.pad(costs.astype(np.float32), ((0, 0), (0, 0), (count, count)), "edge")
        # Heights are logarithmic, so those that one depth gives under every lens lie in a row.
        self._costs = sliding_window_view(padded, count, axis=-1)
        self._bias = 0.05 * implausibility(_PLANES, _LENS_HEIGHTS, shot.aspect)

    def best_lens(self, pose: Pose) -> tuple[float, Lens]:
        """Return the lowest cost of any field of view and wall height, and that lens."""
        hits = cast(pose, _PLANES, column_centers(COLUMNS)[_SAMPLED])
        first = np.log(_LENS_HEIGHTS[0] / hits.depth / _DRAWN_HEIGHTS[0]) / _STEP
        first = (first.round().astype(int) + len(_LENS_HEIGHTS)).clip(0, self._costs.shape[2] - 1)
        u = np.floor(hits.along * _COARSE_U_STEPS).astype(int) % _COARSE_U_STEPS
        costs = self._costs[np.arange(len(_SAMPLED)), u, first].mean(1) + self._bias
        plane, height = np.unravel_index(costs.argmin(), costs.shape)
        return float(costs.min()), Lens(float(_PLANES[plane, 0]), float(_LENS_HEIGHTS[height]))


def _least_errors(colors: Floats, is_seen: Floats, textures: TextureColumns) -> Floats:
    """Return one column's squared error with its best texture and flip, by u and height."""
    stride = U_STEPS // _COARSE_U_STEPS
    unmirrored = _BLUR, slice(stride // 2, None, stride), slice(None, None, 2)
    flipped, seen = (a.swapaxes(0, 1).reshape(-1, a.shape[-1]) for a in flips(colors, is_seen))
    dots = textures.columns[unmirrored].reshape(4 * _COARSE_U_STEPS, -1) @ flipped.T
    powers = textures.powers[unmirrored].reshape(4 * _COARSE_U_STEPS, -1) @ seen.T + 1
    gains = (dots / powers).clip(DARKEST, BRIGHTEST)
    explained = (gains * (2 * dots - gains * powers)).reshape(_COARSE_U_STEPS, 16, -1).max(1)
    explained = np.maximum(explained, explained[::-1])  # mirrored
    return (np.square(colors).sum((1, 2)) - explained) / (3 * is_seen.sum(1))
