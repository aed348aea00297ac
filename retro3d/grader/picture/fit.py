"""How well one camera explains a screenshot, and the lens with which it does so best."""

from typing import NamedTuple

import numpy as np

from retro3d.grader.picture import strips
from retro3d.grader.picture.camera import (
    FittedLens,
    Floats,
    Hits,
    TrialPose,
    cast,
    column_centers,
)
from retro3d.grader.picture.search import oddness
from retro3d.grader.picture.strips import BLURS, COLUMNS, PLACES, Shot, Textures

_ALL = np.arange(COLUMNS)
_ACROSS = column_centers(COLUMNS)
_ODDNESS_COST = 0.08
_OTHER_WALL_COST = 2.5  # of a door, which no texture is tried on
_MAX_TURN = 0.025  # radians: rounding in --at, or in where a program aims its first ray
#: Steps in the logarithms of the plane and the height, and in the drop and the turn.
_MOVES = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [1, -1, 0, 0], [0, 0, 0.2, 0], [0, 0, 0, 0.3]])


class Fit(NamedTuple):
    pose: TrialPose
    lens: FittedLens
    hits: Hits
    #: Squared, by column, texture, mirrored, upside down, and red for blue.
    errors: Floats
    gains: Floats  # the shading that goes with each
    spreads: Floats  # the squared error of each column's own mean color
    areas: Floats  # the share of the picture that is each column's plain wall
    other_cost: float  # of the rest of the picture, with the lens's oddness

    @property
    def face_costs(self) -> Floats:
        """As `errors`, summed over the columns of each face."""
        weights = (self.hits.face == np.arange(4)[:, None]) * self.areas.astype(np.float32)
        return (weights @ strips.surprise(self.errors).reshape(COLUMNS, -1)).reshape(4, 4, 2, 2, 2)

    @property
    def cost(self) -> float:
        """For each pixel, with every mistake in the textures allowed."""
        return float(self.other_cost + self.face_costs.min((1, 2)).sum(0).min())


def measure(shot: Shot, textures: Textures, pose: TrialPose, lens: FittedLens) -> Fit:
    hits = cast(pose, lens.plane, _ACROSS, lens.turn)
    edges = shot.edges(lens.height / hits.depth, lens.drop)
    colors, is_seen = shot.cut(_ALL, edges)
    flipped, seen = strips.flips(colors, is_seen)
    footprint = np.maximum(abs(np.gradient(hits.along)) * PLACES, 1)
    blur = np.minimum(np.log2(footprint).round(), BLURS - 1).astype(int)
    place = np.floor(hits.along * PLACES).astype(int) % PLACES
    dots = textures.strips[blur, place] @ flipped.swapaxes(1, 2)
    powers = textures.powers[blur, place] @ seen.swapaxes(1, 2)
    gains = _shading(hits, dots, powers)
    counts = 3 * np.maximum(is_seen.sum(1), 1)
    own = np.einsum("nbc,nbc->n", colors, colors)
    errors = (own[:, None, None] - gains * (2 * dots - gains * powers)) / counts[:, None, None]
    spreads = (own - 3 * np.square(np.einsum("nbc->nc", colors)).sum(1) / counts) / counts
    flat_costs, areas = (total / shot.rows / COLUMNS for total in shot.outside(_ALL, edges))
    odd = oddness(lens.plane, lens.height, shot.aspect)
    other_cost = flat_costs.sum() + _OTHER_WALL_COST * areas[~hits.is_plain].sum()
    other_cost += _ODDNESS_COST * max(areas.sum(), 0.3) * odd
    errors, gains = (table.reshape(COLUMNS, 4, 2, 2, 2) for table in (errors, gains))
    return Fit(pose, lens, hits, errors, gains, spreads, areas * hits.is_plain, float(other_cost))


def _shading(hits: Hits, dots: Floats, powers: Floats) -> Floats:
    """One factor for each cell's face, since programs darken walls by side and by distance."""
    names = np.stack([hits.face, hits.line, np.floor(hits.along)])
    is_first = np.append(True, np.diff(names).any(0))
    firsts = np.flatnonzero(is_first)
    gains = np.add.reduceat(dots, firsts) / (np.add.reduceat(powers, firsts) + 1)
    return gains.clip(strips.DARKEST, strips.BRIGHTEST)[is_first.cumsum() - 1]


def refine(shot: Shot, textures: Textures, fit: Fit, steps: tuple[float, ...]) -> Fit:
    """Walk downhill along each of the moves in turn, with each size of step."""
    cost = fit.cost
    for step in steps:
        for move in _MOVES * step:
            for sign in 1, -1:
                start = fit
                for _ in range(6):
                    tried = measure(shot, textures, fit.pose, _moved(fit.lens, sign * move))
                    if (tried_cost := tried.cost) > cost - 1e-5:
                        break
                    fit, cost = tried, tried_cost
                if fit is not start:
                    break
    return fit


def rescan(shot: Shot, textures: Textures, fit: Fit) -> Fit:
    """Try nearby fields of view. Far walls repeat so often that walking downhill gets stuck."""
    moves = np.linspace(-0.06, 0.06, 17)[:, None] * _MOVES[0]
    tried = (measure(shot, textures, fit.pose, _moved(fit.lens, move)) for move in moves)
    return min(tried, key=lambda other: other.cost)


def borrow_lens(shot: Shot, textures: Textures, fit: Fit, pose: TrialPose) -> Fit:
    """Another pose, zoomed so that its walls are as large as this fit's."""
    zoom = float(
        np.median(cast(pose, fit.lens.plane, _ACROSS).depth / fit.hits.depth).clip(0.1, 10)
    )
    lens = fit.lens._replace(plane=fit.lens.plane / zoom, height=fit.lens.height * zoom)
    return refine(shot, textures, measure(shot, textures, pose, lens), (0.003,))


def tells_fov(shot: Shot, textures: Textures, fit: Fit) -> bool:
    """Whether a clearly wider and a clearly narrower view both fit worse."""
    others = (
        measure(shot, textures, fit.pose, _moved(fit.lens, m * _MOVES[0])) for m in (-0.1, 0.1)
    )
    return min(other.cost for other in others) > fit.cost + 0.1 * float(fit.areas.sum())


def _moved(lens: FittedLens, move: Floats) -> FittedLens:
    plane, height = np.exp(move[:2]) * lens[:2]
    turn = np.clip(lens.turn + move[3], -_MAX_TURN, _MAX_TURN)
    return FittedLens(float(plane), float(height), float(lens.drop + move[2]), float(turn))
