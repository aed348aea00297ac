"""A rough lens for each pose, by trying every field of view with every height of wall."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from retro3d.grader.picture import strips
from retro3d.grader.picture.camera import FittedLens, Floats, TrialPose, cast, column_centers
from retro3d.grader.picture.strips import COLUMNS, PLACES, Shot, Textures

_STEP = 0.03  # between logarithms of heights
_DRAWN_HEIGHTS = np.exp(np.arange(np.log(0.02), np.log(strips.TALLEST), _STEP))
_LENS_HEIGHTS = np.exp(np.arange(np.log(0.2), np.log(5), _STEP))
_PLANES = np.exp(np.arange(np.log(0.2), np.log(2.5), 0.025))[:, None]  # 23° to 136°
_SAMPLED = np.arange(3, COLUMNS, 7)
_PLACES, _BLUR = 64, 2


def oddness(plane: Floats | float, height: Floats | float, aspect: float) -> Floats:
    """How far a lens is from those that programs use. It decides only between equal fits."""
    off_fov = np.maximum(abs(np.log(plane / 0.66)) - 0.14, 0) * np.where(plane < 0.66, 2, 0.5)
    off_height = np.minimum(abs(np.log(height)), abs(np.log(height * 2 * plane / aspect)))
    off = off_fov + off_height
    return off + off**2 + 0.02 * abs(np.log(plane / 0.6))


class Search:
    """Holds the cost of each column for any place on a texture and any height."""

    def __init__(self, shot: Shot, textures: Textures) -> None:
        columns = _SAMPLED[:, None]
        edges = shot.edges(np.tile(_DRAWN_HEIGHTS, (len(_SAMPLED), 1)), 0)
        flat_costs, areas = shot.outside(columns, edges)
        errors = np.array(
            [_least_errors(*cut, textures) for cut in zip(*shot.cut(columns, edges), strict=True)]
        )
        costs = (flat_costs[:, None] + areas[:, None] * strips.surprise(errors)) / shot.rows
        count = len(_LENS_HEIGHTS)
        padded = np.pad(costs.astype(np.float32), ((0, 0), (0, 0), (count, count)), "edge")
        # Heights are logarithmic, so those that one depth gives under every lens lie in a row.
        self._costs = sliding_window_view(padded, count, axis=-1)
        self._bias = 0.05 * oddness(_PLANES, _LENS_HEIGHTS, shot.aspect)

    def best_lens(self, pose: TrialPose) -> tuple[float, FittedLens]:
        hits = cast(pose, _PLANES, column_centers(COLUMNS)[_SAMPLED])
        first = np.log(_LENS_HEIGHTS[0] / hits.depth / _DRAWN_HEIGHTS[0]) / _STEP
        first = (first.round().astype(int) + len(_LENS_HEIGHTS)).clip(0, self._costs.shape[2] - 1)
        places = np.floor(hits.along * _PLACES).astype(int) % _PLACES
        costs = self._costs[np.arange(len(_SAMPLED)), places, first].mean(1) + self._bias
        plane, height = np.unravel_index(costs.argmin(), costs.shape)
        return float(costs.min()), FittedLens(
            float(_PLANES[plane, 0]), float(_LENS_HEIGHTS[height])
        )


def _least_errors(colors: Floats, is_seen: Floats, textures: Textures) -> Floats:
    """(places, heights): for one column, the squared error of the best texture and flip."""
    stride = PLACES // _PLACES
    unmirrored = _BLUR, slice(stride // 2, None, stride), slice(None, None, 2)
    flipped, seen = (
        a.swapaxes(0, 1).reshape(-1, a.shape[-1]) for a in strips.flips(colors, is_seen)
    )
    dots = textures.strips[unmirrored].reshape(4 * _PLACES, -1) @ flipped.T
    powers = textures.powers[unmirrored].reshape(4 * _PLACES, -1) @ seen.T + 1
    gains = (dots / powers).clip(strips.DARKEST, strips.BRIGHTEST)
    explained = (gains * (2 * dots - gains * powers)).reshape(_PLACES, 16, -1).max(1)
    explained = np.maximum(explained, explained[::-1])  # mirrored
    return (np.square(colors).sum((1, 2)) - explained) / (3 * is_seen.sum(1))
