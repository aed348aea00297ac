"""A table of costs that scores thousands of cameras quickly, to find where a fit should start."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from retro3d.grader.screenshot.camera import (
    TALLEST,
    Camera,
    Floats,
    Hits,
    Indices,
    Targets,
    column_centers,
    project,
    wall_ends,
)
from retro3d.grader.screenshot.columns import COLUMNS, U_STEPS, TextureColumns, flips, robust_loss
from retro3d.grader.screenshot.fit import BRIGHTEST, DARKEST, Evidence, implausibility

_STEP = 0.03  # between logarithms of heights
_DRAWN_HEIGHTS = np.exp(_STEP * np.arange(-130, np.log(TALLEST) / _STEP))
_LENS_HEIGHTS = np.exp(np.arange(np.log(0.2), np.log(5), _STEP))
_PLANES = np.exp(np.arange(np.log(0.2), np.log(2.5), 0.025))[:, None]  # 23° to 136°
_SAMPLED = np.arange(3, COLUMNS, 7)
_SCREEN_X = column_centers(COLUMNS)[_SAMPLED]
_COARSE_U_STEPS, _BLUR = 64, 3
_RAYS = 2048  # of a panorama


class CoarseTable:
    """A CoarseTable holds some columns' costs for every texture u and wall height."""

    def __init__(self, evidence: Evidence, near_fault: str = "") -> None:
        self.evidence = evidence
        shot, columns = evidence.shot, _SAMPLED[:, None]
        edges = shot.edges(*wall_ends(np.tile(_DRAWN_HEIGHTS, (len(columns), 1)), 0, near_fault))
        flat_costs, areas = shot.outside(columns, edges)
        cuts = zip(*shot.cut(columns, edges), strict=True)
        errors = np.array([_least_errors(*cut, evidence.textures) for cut in cuts])
        costs = (flat_costs[:, None] + areas[:, None] * robust_loss(errors)) / shot.rows
        count = len(_LENS_HEIGHTS)
        padded = np.pad(costs.astype(np.float32), ((0, 0), (0, 0), (count, count)), "edge")
        # Heights are logarithmic, so those that one depth gives under every lens lie in a row.
        self._costs = sliding_window_view(padded, count, axis=-1)
        self._bias = 0.05 * implausibility(_PLANES, _LENS_HEIGHTS, shot.aspect)
        self._panoramas: dict[tuple[float, float], Targets] = {}

    def best_lens(self, camera: Camera) -> tuple[float, Camera]:
        """Return the lowest cost of any field of view and wall height, and the camera with them."""
        if (position := camera[:2]) not in self._panoramas:
            around = (np.arange(_RAYS) + 0.5) * 2 * np.pi / _RAYS
            self._panoramas[position] = self.evidence.walls.trace(*position, around)
        angles = camera._replace(plane=_PLANES).ray_angles(_SCREEN_X)
        nearest = np.floor(angles * _RAYS / (2 * np.pi)).astype(int) % _RAYS
        targets = Targets(*(field[nearest] for field in self._panoramas[position]))
        cells = self._cells(project(camera, angles, targets), _LENS_HEIGHTS[0])
        costs = self._costs[cells].mean(1) + self._bias
        plane, height = np.unravel_index(costs.argmin(), costs.shape)
        best = camera._replace(plane=_PLANES[plane].item(), height=_LENS_HEIGHTS[height].item())
        return float(costs.min()), best

    def pose_costs(self, camera: Camera, poses: Floats) -> Floats:
        """Return the cost of this camera in each pose, which is a row of x, y and angle."""
        x, y, angle = poses.T[..., None]
        hits = self.evidence.walls.cast(camera._replace(x=x, y=y, angle=angle), _SCREEN_X)
        return self._costs[*self._cells(hits, camera.height), 0].mean(1)

    def _cells(self, hits: Hits, height: float) -> tuple[Indices, Indices, Indices]:
        """Return where these hits lie in the table, for walls of this height at one cell."""
        level = np.log(height / hits.depth / _DRAWN_HEIGHTS[0]) / _STEP
        level = (level.round().astype(int) + len(_LENS_HEIGHTS)).clip(0, self._costs.shape[2] - 1)
        u = np.floor(hits.along * _COARSE_U_STEPS).astype(int) % _COARSE_U_STEPS
        return np.arange(len(_SAMPLED)), u, level


def _least_errors(colors: Floats, is_seen: Floats, textures: TextureColumns) -> Floats:
    """Return one column's squared error with its best texture and flip, by u and height."""
    stride = U_STEPS // _COARSE_U_STEPS
    unmirrored = _BLUR, slice(stride // 2, None, stride), slice(None, None, 2)
    flipped, seen = (a.swapaxes(0, 1).reshape(-1, a.shape[-1]) for a in flips(colors, is_seen))
    dots = textures.columns[unmirrored].reshape(4 * _COARSE_U_STEPS, -1) @ flipped.T
    powers = textures.powers[unmirrored].reshape(4 * _COARSE_U_STEPS, -1) @ seen.T + 1
    gains = (dots / powers).clip(DARKEST / 2, BRIGHTEST)
    explained = (gains * (2 * dots - gains * powers)).reshape(_COARSE_U_STEPS, 16, -1).max(1)
    explained = np.maximum(explained, explained[::-1])  # mirrored
    return (np.square(colors).sum((1, 2)) - explained) / (3 * np.maximum(is_seen.sum(1), 1))
