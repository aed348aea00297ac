"""Measuring how well a camera fits a screenshot, with every texture in every flip."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from retro3d.grader.screenshot.camera import (
    Camera,
    Flags,
    Floats,
    Hits,
    Indices,
    Pose,
    Walls,
    column_centers,
    drawn_ends,
    turn_between,
)
from retro3d.grader.screenshot.columns import (
    BINS,
    BLURS,
    COLUMNS,
    U_STEPS,
    ShotColumns,
    TextureColumns,
    flips,
    robust_loss,
)

DARKEST, BRIGHTEST = 0.25, 1.1  # the shading that a program may give a near wall
_FULL_LIGHT_DEPTH = 3.0  # cells; shading by distance may darken a farther wall more
_ALL_COLUMNS = np.arange(COLUMNS)
_SCREEN_X = column_centers(COLUMNS)
_PRIOR_WEIGHT = 0.08
_OTHER_WALL_COST = 2.5  # of a door, which no texture is tried on


class Evidence(NamedTuple):
    """Evidence holds a screenshot, and all that is known before a camera is fitted to it."""

    shot: ShotColumns
    textures: TextureColumns
    walls: Walls
    poses: list[Pose]  # where a correct program would stand, the likeliest first; or anywhere


class Fit(NamedTuple):
    """A Fit holds how well one camera matches the screenshot, column by column."""

    evidence: Evidence
    camera: Camera
    hits: Hits
    edges: Floats  # the rows that cut each column's wall into pieces
    #: Squared errors, indexed by column, texture, mirrored, upside down, and red-blue swap.
    errors: Floats
    gains: Floats  # the shading that goes with each
    variances: Floats  # the squared error of each column's own mean color
    areas: Floats  # the fraction of the screen that each column's plain wall covers
    face_costs: Floats  # the loss of `errors`, summed over the columns of each face
    other_cost: float  # of the rest of the screen, plus the prior on the camera

    @property
    def cost(self) -> float:
        """The mean loss per pixel, if each face may have any texture in any flip."""
        return float(self.other_cost + self.face_costs.min((1, 2)).sum(0).min())

    @property
    def faces(self) -> Indices:
        return self.hits.targets.face

    @property
    def is_outlined(self) -> Flags:
        """Whether a flat meets each column's wall where the camera says."""
        shot, ends = self.evidence.shot, self.edges[:, ::BINS]
        is_inside = (ends > 2) & (ends < shot.rows - 2)
        is_met = is_inside & (abs(ends - shot.outline) <= max(shot.rows / 120, 2))
        return is_met[:, 0] | is_met[:, 1]


def measure(evidence: Evidence, camera: Camera) -> Fit:
    """Compare each column of the screenshot with every texture that could be there."""
    shot, textures = evidence.shot, evidence.textures
    hits = evidence.walls.cast(camera, _SCREEN_X)
    edges = shot.edges(*drawn_ends(camera, hits))
    colors, is_seen = shot.cut(_ALL_COLUMNS, edges)
    flipped, seen = flips(colors, is_seen)
    blur, u = blur_levels(hits), u_steps(hits.along)
    # Expand |shot - gain * texture|², so that matrix products give every error at once.
    dots = textures.columns[blur, u] @ flipped.swapaxes(1, 2)
    powers = textures.powers[blur, u] @ seen.swapaxes(1, 2)
    gains = _shading(hits, dots, powers)
    counts = 3 * np.maximum(is_seen.sum(1), 1)
    energy = np.einsum("nbc,nbc->n", colors, colors)
    errors = (energy[:, None, None] - gains * (2 * dots - gains * powers)) / counts[:, None, None]
    variances = (energy - 3 * np.square(np.einsum("nbc->nc", colors)).sum(1) / counts) / counts
    # Add what the floor, the ceiling, the doors and an unusual camera cost.
    flat_costs, areas = (total / shot.rows / COLUMNS for total in shot.outside(_ALL_COLUMNS, edges))
    odd = implausibility(camera.plane, camera.height, shot.aspect) + _oddness(evidence, camera)
    other_cost = flat_costs.sum() + _OTHER_WALL_COST * areas[~hits.targets.is_plain].sum()
    other_cost += _PRIOR_WEIGHT * max(areas.sum(), 0.3) * odd
    areas = areas * hits.targets.is_plain
    weights = (hits.targets.face == np.arange(4)[:, None]) * areas.astype(np.float32)
    face_costs = weights @ robust_loss(errors).reshape(COLUMNS, -1)
    errors, gains, face_costs = (a.reshape(-1, 4, 2, 2, 2) for a in (errors, gains, face_costs))
    return Fit(
        evidence, camera, hits, edges, errors, gains, variances, areas, face_costs, other_cost
    )


def darkest(depths: Floats) -> Floats:
    """Return the least gain that shading can explain at each depth."""
    return DARKEST * np.minimum(_FULL_LIGHT_DEPTH / depths, 1) ** 2


def u_steps(along: Floats) -> Indices:
    return np.floor(along * U_STEPS).astype(int) % U_STEPS


def blur_levels(hits: Hits) -> Indices:
    """Return each column's level of blur, as a mipmap lookup would."""
    footprint = np.maximum(abs(np.gradient(hits.along)) * U_STEPS, 1)
    return np.minimum(np.log2(footprint).round(), BLURS - 1).astype(int)


def _shading(hits: Hits, dots: Floats, powers: Floats) -> Floats:
    """Return the least-squares gain of each stretch of wall, since programs shade their walls."""
    distance_bands = np.floor(np.log(hits.depth) * 8)
    names = np.stack([hits.targets.face, hits.targets.line, np.floor(hits.along), distance_bands])
    is_first = np.append(True, np.diff(names).any(0))
    firsts = np.flatnonzero(is_first)
    gains = np.add.reduceat(dots, firsts) / (np.add.reduceat(powers, firsts) + 1)
    least = darkest(hits.depth[firsts]).astype(np.float32)[:, None, None]
    return gains.clip(least, BRIGHTEST)[is_first.cumsum() - 1]


def implausibility(plane: ArrayLike, height: ArrayLike, aspect: float) -> Floats:
    """Return how far a lens is from those that programs use. This prior only breaks ties."""
    width, tall = np.log(np.divide(plane, 0.66)), np.log(height)
    off_fov = np.maximum(abs(width) - 0.14, 0) * np.where(width < 0, 2, 0.5)
    # Programs make a wall as high as the window at one cell, or as high as it is wide.
    off = off_fov + np.minimum(abs(tall), abs(tall + width + np.log(1.32 / aspect)))
    return off + off**2 + 0.02 * abs(width + 0.1)


def _oddness(evidence: Evidence, camera: Camera) -> float:
    """Return how far a camera is from standing and looking squarely, as programs start."""
    if not evidence.poses:
        return 0
    shift = min(math.dist(camera[:2], pose[:2]) for pose in evidence.poses)
    turn = abs(turn_between(4 * evidence.poses[0][2], 4 * camera.angle)) / 4
    return min(12 * shift, 2) + min(0.2 * float(turn), 1)


def determines_fov(fit: Fit) -> bool:
    """Return whether a clearly wider and a clearly narrower view both fit worse."""
    cameras = (fit.camera._replace(plane=fit.camera.plane * ratio) for ratio in (0.9, 1.1))
    costs = (measure(fit.evidence, camera).cost for camera in cameras)
    return min(costs) > fit.cost + 0.1 * float(fit.areas.sum())
