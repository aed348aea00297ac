"""Improving a fit by Gauss-Newton steps, as Lucas and Kanade align two images.

A column of wall depends on three numbers: its place along the wall, its top and its bottom. Each
column says how it wants those to change, and the chain rule turns that into a move of the camera.
"""

import math

import numpy as np

from retro3d.grader.screenshot.camera import Camera, Floats, column_centers, drawn_ends, project
from retro3d.grader.screenshot.columns import BINS, COLUMNS, NOISE, U_STEPS
from retro3d.grader.screenshot.fit import Evidence, Fit, blur_levels, measure, u_steps

#: A move changes x, y, the angle, the logarithms of the plane and the height, and the drop.
POSE, LENS, POSE_AND_LENS = slice(3), slice(3, 6), slice(6)
_UNITS = np.array([2, 2, 40, 1, 1, 0.2])  # these change the picture by like amounts
_MAX_SHIFT = 0.6  # cells from the expected position
_MAX_DROP = 0.04
_OUTLINE_WEIGHT, _DAMPING = 0.15, 3.0
_LONGEST_STEP, _NUDGE = 0.05, 1e-6
_OVERSHOOT = 1.3  # robust weights make a plain step too short
_ALL_COLUMNS, _SCREEN_X = np.arange(COLUMNS), column_centers(COLUMNS)
_DOWN_THE_WALL = ((np.arange(BINS, dtype=np.float32) + 0.5) / BINS)[:, None]


def refine(fit: Fit, free: slice, schedule: tuple[int, ...]) -> Fit:
    """Return a better fit near this one, changing only the `free` parameters.

    Each step blurs the textures by the next level in `schedule`, so early steps see farther.
    """
    fits = [fit]
    for blur in schedule:
        moved = _moved(fit.camera, _step(fit, blur, free))
        fit = measure(fit.evidence, _within_limits(fit.evidence, moved, fit.camera))
        fits.append(fit)
    return min(fits, key=lambda each: each.cost)


def _step(fit: Fit, blur: int, free: slice) -> Floats:
    """Return the move that best aligns the textures and the walls' outline."""
    shot = fit.evidence.shot
    curvature, gradient = _texture_terms(fit, blur)
    # The outline holds the fit together even where the textures are wrong.
    gaps = fit.edges[:, ::BINS] - shot.outline
    is_on_screen = (shot.outline > 0) & (shot.outline < shot.rows)
    pulls = _OUTLINE_WEIGHT * fit.areas.mean() * is_on_screen / (gaps**2 + 2.0 ** (blur - 1))
    curvature[:, [1, 2], [1, 2]] += pulls
    gradient[:, 1:] += pulls * gaps

    def column_numbers(camera: Camera) -> Floats:
        hits = project(camera, camera.ray_angles(_SCREEN_X), fit.hits.targets)
        return np.stack([hits.along, *np.multiply(drawn_ends(camera, hits), shot.rows)], -1)

    # Find how each parameter moves each column, and solve the normal equations.
    moves = np.eye(len(_UNITS))[free]
    nudged = np.stack([column_numbers(_moved(fit.camera, _NUDGE * move)) for move in moves], -1)
    chain = (nudged - column_numbers(fit.camera)[..., None]) / _NUDGE
    system = np.einsum("nap,naq->pq", chain, curvature @ chain)
    system += np.eye(len(moves)) * _DAMPING * (fit.areas.sum() + 1e-3)
    step = -np.linalg.solve(system, np.einsum("nap,na->p", chain, gradient))
    return _OVERSHOOT * step.clip(-_LONGEST_STEP, _LONGEST_STEP) @ moves


def _texture_terms(fit: Fit, blur: int) -> tuple[Floats, Floats]:
    """Return the curvature and the gradient of each column's loss in its three numbers."""
    shot, textures = fit.evidence.shot, fit.evidence.textures
    # Take each face in the texture and flip that suit it best.
    costs = fit.face_costs.reshape(4, 8, 4)
    flip = int(costs.min(1).sum(0).argmin())
    picks = costs[..., flip].argmin(1)[fit.faces]
    gains = fit.gains.reshape(COLUMNS, 8, 4)[_ALL_COLUMNS, picks, flip, None]
    blurs = np.maximum(blur_levels(fit.hits), blur)
    order = np.s_[:, :: -1 if flip & 2 else 1, :: -1 if flip & 1 else 1]

    # Sample the texture to the left and right, and the screenshot above and below.
    reach = (2.0**blurs // 2).clip(1, 16) / U_STEPS
    left, middle, right = (
        (gains * textures.columns[blurs, u_steps(along), picks]).reshape(-1, BINS, 3)[order]
        for along in (fit.hits.along - reach, fit.hits.along, fit.hits.along + reach)
    )
    rise = np.maximum((fit.edges[:, -1:] - fit.edges[:, :1]) / 128, 0.5)
    (above, is_above_seen), (level, _), (below, is_below_seen) = (
        shot.cut(_ALL_COLUMNS, fit.edges + shift) for shift in (-rise, 0, rise)
    )
    is_seen = (is_above_seen * is_below_seen)[..., None]
    across = (left - right) / (2 * reach[:, None, None].astype(np.float32))
    down = (below - above) / (2 * rise[..., None])
    slopes = np.stack([across, down * (1 - _DOWN_THE_WALL), down * _DOWN_THE_WALL], 1)
    slopes = (slopes * is_seen[:, None]).reshape(COLUMNS, 3, -1)
    errors = ((level - middle) * is_seen).reshape(COLUMNS, -1)

    # Weigh each column as the robust loss does, so that a minimap does not pull.
    noise = 3 * NOISE**2 * (is_seen.sum((1, 2)) + 1)
    weighted = slopes * (fit.areas / (np.square(errors).sum(1) + noise))[:, None, None]
    return weighted @ slopes.swapaxes(1, 2), np.einsum("nap,np->na", weighted, errors)


def _moved(camera: Camera, move: Floats) -> Camera:
    dx, dy, turn, wider, taller, drop = (move * _UNITS).tolist()
    return camera._replace(
        x=camera.x + dx,
        y=camera.y + dy,
        angle=camera.angle + turn,
        plane=camera.plane * math.exp(wider),
        height=camera.height * math.exp(taller),
        drop=camera.drop + drop,
    )


def _within_limits(evidence: Evidence, camera: Camera, last: Camera) -> Camera:
    """Keep a camera near its expected position, out of the walls, and nearly level."""
    x, y = camera[:2]
    if evidence.poses:
        expected = np.array(evidence.poses[0][:2])
        x, y = np.clip((x, y), expected - _MAX_SHIFT, expected + _MAX_SHIFT).tolist()
    if not evidence.walls.is_open(x, y):
        x, y = last[:2]
    return camera._replace(x=x, y=y, drop=min(max(camera.drop, -_MAX_DROP), _MAX_DROP))
