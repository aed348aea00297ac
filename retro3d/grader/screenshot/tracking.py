"""Finding where a program's camera went, from a screenshot taken after a key was pressed."""

import math

import numpy as np

from retro3d.grader.screenshot.camera import Floats, Pose, turn_between
from retro3d.grader.screenshot.coarse import CoarseTable
from retro3d.grader.screenshot.columns import NOISE, ShotColumns
from retro3d.grader.screenshot.cropping import Pixels
from retro3d.grader.screenshot.diagnosis import Diagnosis
from retro3d.grader.screenshot.explanations import ranked
from retro3d.grader.screenshot.fit import Fit, measure
from retro3d.grader.screenshot.refinement import POSE, refine

_REACH = 4.0  # cells
_GRID = 1 / 12  # this divides a cell, so that no copy of a view lies nearer to a point
_SHORTLIST, _FINALISTS = 16, 3
_DISTANCE_COST = 0.01  # for each cell or right angle, so that the nearest of equal views wins


def locate(before: Diagnosis, screenshot: Pixels, start: Pose | None = None) -> Pose | None:
    """Return the pose after one turn or one straight move, or None if no pose fits.

    The program has the lens and the faults of `before`, and moved from there or from `start`.
    """
    best, old = before.best, before.best.fit.evidence.shot
    shot = ShotColumns(screenshot, old.margin, old.map_colors, old.has_textured_flats)
    evidence, camera = best.fit.evidence._replace(shot=shot, poses=[]), best.fit.camera
    origin = start or camera[:3]

    def cost(fit: Fit) -> float:
        """Hold each face to the texture that it had, since that tells like walls apart."""
        faces = zip(fit.face_costs[..., *best.flip], best.faces, strict=True)
        walls = sum((c[face.texture] if face.is_judged else c).min() for c, face in faces)
        turn = abs(turn_between(origin[2], fit.camera.angle)) / 90
        distance = math.dist(origin[:2], fit.camera[:2]) + turn
        return float(fit.other_cost + walls + _DISTANCE_COST * distance)

    table = CoarseTable(evidence, camera.height_fault)
    for poses in _key_moves(origin), _other_moves(origin):
        poses = poses[evidence.walls.is_open(*poses.T[:2])]
        likeliest = poses[table.pose_costs(camera, poses).argsort()[:_SHORTLIST]].tolist()
        cameras = (camera._replace(x=x, y=y, angle=angle) for x, y, angle in [origin, *likeliest])
        fits = sorted((measure(evidence, each) for each in cameras), key=cost)[:_FINALISTS]
        fit = min((refine(fit, POSE, (3, 2, 1)) for fit in fits), key=cost)
        has_texture = np.median(fit.variances) > NOISE**2  # a plain picture fits many a spot
        if fit.is_outlined.mean() > 0.85 or (has_texture and ranked([fit])[0].explained > 0.8):
            return fit.camera.x, fit.camera.y, fit.camera.angle % 360
    return None


def _key_moves(origin: Pose) -> Floats:
    """Return the poses that a turn gives, or a step forward, back or sideways."""
    turns = np.arange(-180, 180, 0.75)[:, None] * [0, 0, 1]
    angles = np.radians(origin[2] + np.array([[0], [90]]))
    axes = np.hstack([np.cos(angles), -np.sin(angles), 0 * angles])
    steps = np.arange(-_REACH, _REACH, 0.025)[:, None, None] * axes
    return origin + np.vstack([turns, *steps])


def _other_moves(origin: Pose) -> Floats:
    """Return the poses that a move in any direction gives, as by sliding along a wall."""
    x, y = np.mgrid[-_REACH:_REACH:_GRID, -_REACH:_REACH:_GRID].reshape(2, -1)
    return origin + np.stack([x, y, 0 * x], -1)
