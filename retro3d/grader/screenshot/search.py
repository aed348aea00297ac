"""The search for the camera that drew a screenshot, in rounds from the likely to the rare."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from retro3d.formats.cub.model import CubMap
from retro3d.grader.screenshot import cropping
from retro3d.grader.screenshot.camera import (
    DEPTH_FAULTS,
    FISHEYE,
    NEAR_FAULTS,
    SLIPPED,
    SQUASHED,
    STAIRS,
    Camera,
    Pose,
    Walls,
)
from retro3d.grader.screenshot.coarse import CoarseTable
from retro3d.grader.screenshot.columns import ShotColumns, TextureColumns
from retro3d.grader.screenshot.explanations import PENALTY, camera_faults
from retro3d.grader.screenshot.fit import Evidence, Fit, measure
from retro3d.grader.screenshot.refinement import LENS, POSE_AND_LENS, refine

_SHORTLIST, _FINALISTS = 16, 4
_TIGHT_COST = 0.4  # no other crop will fit much better
_CLEAR_GAIN = 0.88  # among many cameras, one fits a little better than this by chance
#: These offsets cover a cell evenly, and each axis finely (Roberts' sequence).
_SCATTER = np.arange(1, 120)[:, None] * [0.7548777, 0.5698403] % 1 - 0.5


def search(cub: CubMap, screenshot: cropping.Pixels, poses: list[Pose]) -> Iterator[list[Fit]]:
    """Yield the fits found so far after each round."""
    table, fits = _best_crop(cub, screenshot, poses)
    transposed = table.evidence._replace(textures=TextureColumns(cub.faces, is_transposed=True))
    fits += _rivals(min(fits, key=_penalized), transposed)
    if (best := min(fits, key=_penalized)).evidence is transposed:
        fits += _rivals(best, transposed)  # the camera was chosen with the wrong textures
    yield fits
    for found in _rare_fits(table, transposed, fits):
        best = min(found, key=_penalized)
        if _penalized(best) < _CLEAR_GAIN * min(map(_penalized, fits)):
            fits += found + _rivals(best, transposed)
        yield fits


def _best_crop(
    cub: CubMap, screenshot: cropping.Pixels, poses: list[Pose]
) -> tuple[CoarseTable, list[Fit]]:
    """Try the common cameras on each way to crop the screenshot, until one fits well."""
    colors = np.array([cropping.mean_color(flat) for flat in (cub.ceiling, cub.floor)])
    has_textured_flats = not (isinstance(cub.floor, int) and isinstance(cub.ceiling, int))
    textures, walls = TextureColumns(cub.faces, is_transposed=False), Walls(cub)
    heading = poses[0][2]
    angles = [heading, heading + 90, heading + 180, heading + 270, -heading, math.degrees(heading)]
    cameras = [
        camera
        for (x, y, _), angle in product(poses, dict.fromkeys(angle % 360 for angle in angles))
        for camera in _forms((x, y, angle), ("", *DEPTH_FAULTS))
    ]
    cameras += [c for x, y, _ in poses for d in (-2, 2) for c in _forms((x, y, heading + d))]
    trials: list[tuple[CoarseTable, list[Fit]]] = []
    for margin in cropping.candidate_margins(screenshot, np.concatenate([colors, colors[:, ::-1]])):
        shot = ShotColumns(screenshot, margin, colors, has_textured_flats)
        table = CoarseTable(Evidence(shot, textures, walls, poses))
        fits = _best_fits(table, cameras)
        if not trials or _penalized(fits[0]) < _CLEAR_GAIN * _penalized(trials[-1][1][0]):
            trials.append((table, fits))
        if fits[0].is_outlined.mean() > 0.8 or fits[0].cost < _TIGHT_COST:
            break
    return trials[-1]


def _rare_fits(table: CoarseTable, transposed: Evidence, fits: list[Fit]) -> Iterator[list[Fit]]:
    """Yield fits from elsewhere in the cell, of near walls, of transposed textures, and turned."""
    evidence, best = table.evidence, min(fits, key=_penalized).camera
    x, y, heading = evidence.poses[0]
    places = [
        place for place in np.add(_SCATTER, (x, y)).tolist() if evidence.walls.is_open(*place)
    ]
    cameras = [camera for x, y in places for camera in _forms((x, y, heading))]
    yield _best_fits(table, cameras, POSE_AND_LENS)
    for fault in NEAR_FAULTS:
        cameras = [camera for pose in evidence.poses for camera in _forms(pose, (fault,))]
        yield _best_fits(CoarseTable(evidence, fault), cameras)
    yield _best_fits(CoarseTable(transposed), [c for p in evidence.poses for c in _forms(p)])
    faults = {best.height_fault, FISHEYE, STAIRS} & {*DEPTH_FAULTS}
    cameras = [Camera(x, y, heading, height_fault=f) for x, y in places for f in sorted(faults)]
    yield _best_fits(table, cameras, POSE_AND_LENS)
    cameras = [Camera(x, y, heading + turn) for turn in range(2, 360, 2)]
    turned = sorted(cameras, key=lambda camera: table.best_lens(camera)[0])[:4]
    yield _best_fits(table, [c for near in turned for c in _forms(near[:3])], POSE_AND_LENS)


def _forms(pose: Pose, faults: tuple[str, ...] = ("",)) -> list[Camera]:
    """Return a camera in this pose for each way to spread the rays and each of these faults."""
    return [
        Camera(*pose, is_mirrored=is_mirrored, has_even_angles=is_even, height_fault=fault)
        for is_mirrored, is_even, fault in product((False, True), (False, True), faults)
    ]


def _best_fits(table: CoarseTable, cameras: list[Camera], free: slice = LENS) -> list[Fit]:
    """Return refined fits of the most promising cameras, and of the best faultless one."""
    evidence = table.evidence
    rough = [camera for _, camera in sorted(map(table.best_lens, cameras))]
    faultless = [camera for camera in rough if not camera_faults(evidence, camera)]
    shortlist = dict.fromkeys(rough[:_SHORTLIST] + faultless[:_FINALISTS])
    fits = [measure(evidence, camera) for camera in shortlist]
    fits = [refine(fit, free, (4, 3, 2)) for fit in _leaders(fits, 2 * _FINALISTS)]
    return sorted(map(_polish, _leaders(fits, _FINALISTS)), key=_penalized)


def _leaders(fits: list[Fit], count: int) -> list[Fit]:
    """Return the fits that refining could still make the best, and the best faultless one."""
    fits = sorted(fits, key=_penalized)
    limit = _penalized(fits[0]) + max(float(fits[0].areas.sum()), 0.1)
    leaders = [fit for fit in fits[:count] if _penalized(fit) <= limit]
    if all(camera_faults(fit.evidence, fit.camera) for fit in leaders):
        leaders += [fit for fit in fits if not camera_faults(fit.evidence, fit.camera)][:1]
    return leaders


def _polish(fit: Fit) -> Fit:
    """Refine the lens first, so that the pose moves only if no lens will do."""
    return refine(refine(fit, LENS, (2, 1)), POSE_AND_LENS, (4, 3, 2, 2, 1))


def _rivals(best: Fit, transposed: Evidence) -> list[Fit]:
    """Return fits that differ from the best in one fault, so that none wins by a better lens."""
    evidence, camera = best.evidence, best.camera
    faults = ["", *DEPTH_FAULTS] if best.is_outlined.mean() < 0.9 else ["", FISHEYE]
    cameras = [camera._replace(height_fault=f) for f in faults if f != camera.height_fault]
    if camera.height / best.hits.depth.min() > 0.97:
        cameras.append(camera._replace(height_fault=SLIPPED))
        # A squashed wall hides how high the camera means it to be.
        heights = camera.height * np.array([1, 1.6, 2])
        cameras += [camera._replace(height_fault=SQUASHED, height=h) for h in heights.tolist()]
    if camera.is_mirrored:
        cameras.append(_mirror_image(camera))
    if camera_faults(evidence, camera):
        for pose in evidence.poses:
            correct = Camera(*pose, camera.plane, has_even_angles=camera.has_even_angles)
            ratios = measure(evidence, correct).hits.depth / best.hits.depth
            zoom = float(np.median(ratios).clip(0.1, 10))
            cameras.append(correct._replace(plane=camera.plane / zoom, height=camera.height * zoom))
    fits = [measure(evidence, each) for each in cameras] + [measure(transposed, camera)]
    return [*map(_polish, _leaders([refine(fit, LENS, (3, 2)) for fit in fits], 3))]


def _mirror_image(camera: Camera) -> Camera:
    """Return the unmirrored camera, across the middle of its cell, that sees a flat wall alike."""
    quarter = round(camera.angle / 90)
    x, y = (2 * math.floor(place) + 1 - place for place in camera[:2])
    x, y = (x, camera.y) if quarter % 2 else (camera.x, y)
    return camera._replace(x=x, y=y, angle=180 * quarter - camera.angle, is_mirrored=False)


def _penalized(fit: Fit) -> float:
    """Penalize faults, or the many cameras that draw one image would crowd out the simplest."""
    faults = len(camera_faults(fit.evidence, fit.camera))
    return fit.cost + 0.5 * PENALTY * faults * float(fit.areas.sum())
