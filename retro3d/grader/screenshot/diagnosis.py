"""Diagnosing a screenshot: search the cameras, pick the best explanation, and word the result."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from retro3d.formats.cub.model import FACES, CubMap
from retro3d.grader.screenshot import cropping
from retro3d.grader.screenshot import fit as fitting
from retro3d.grader.screenshot.camera import Floats, Lens, Pose, WallPanorama
from retro3d.grader.screenshot.explanations import (
    PENALTY,
    Explanation,
    camera_faults,
    explain,
    flat_pixels,
    outline_fraction,
)
from retro3d.grader.screenshot.fit import CoarseSearch, Fit, ShotColumns, measure, refine

CAUSES = {
    "mirrored": "tex_x is not flipped for two of the four sides, or is flipped for the wrong two. "
    "If the whole view is mirrored, the camera plane or the step between rays has the wrong sign.",
    "upside-down": "tex_y counts up from the wall's foot, and a texture's first row is its top. "
    "If floor and ceiling are swapped too, the screen's rows are counted from the bottom.",
    "swapped-faces": "the sign of the ray picks the wrong texture, or they are stored in another "
    "order. Here NO is what you see looking north. Some read the subject the other way round.",
    "swapped-floor-ceiling": "F and C are stored in each other's place, or y is taken to grow up.",
    "swapped-red-blue": "a pixel's bytes are in the wrong order. MiniLibX takes 0xRRGGBB.",
    "wrong-heading": "the start's letter sets the wrong direction: y grows south, so north is "
    "(0, -1). An odd angle is often degrees given to cos and sin.",
    "fisheye": "the height comes from the ray's length. Use the distance from the camera plane, "
    "which is that length times the cosine of the ray's angle to the heading.",
    "wrong-colors": "the three numbers are packed with wrong shifts. MLX42 takes 0xRRGGBBAA.",
    "no-match": "the screenshot is of another map or position (see --at), holds more than the "
    "window, or has a fault that is not known here, such as a wrong stride in a texture.",
}
_WHY_UNDECIDED = {
    "mirrored": "what is in view would look much the same in a mirror",
    "upside-down": "the textures in view look much the same either way up",
    "swapped-faces": "the textures in view can't be told from the others",
    "swapped-floor-ceiling": "they are alike, hidden or not in the map's colors",
    "swapped-red-blue": "what is in view has as much red as blue",
    "wrong-heading": "another heading has the same view",
    "fisheye": "too little of the walls' shape shows",
}
_NO_VIEW_NOTE = (
    "Can't tell anything: no view was found, which a textured floor or sky can cause. "
    "Try the map that `retro3d generate room.cub --lettered` writes."
)
_SHORTLIST, _FINALISTS = 8, 4
_GOOD_FRACTION, _MIN_FRACTION = 0.6, 0.45  # of the walls, explained
_MIN_OUTLINE = 0.1  # of the columns
_SMALL_WALL = 120  # rows
_NEAR_CORNER = 1e-4
_TUTORIAL_LENS = Lens(plane=0.66, height=1.0)


class Diagnosis(NamedTuple):
    """A Diagnosis holds the faults that a screenshot shows, and the fit that revealed them."""

    faults: dict[str, str]  # each fault's name and symptom
    notes: list[str]  # what the view can't tell, and what is odd but allowed
    shot: ShotColumns
    best: Explanation
    correct_pose: Pose
    lens: Lens
    is_fitted: bool = True  # otherwise the lens is only a default


def diagnose(
    cub: CubMap, screenshot: cropping.Pixels, at: tuple[float, float, float] | None
) -> Diagnosis:
    """Diagnose a screenshot that was taken at `at`, or else at the map's start."""
    x, y, heading = at or cub.start
    panoramas = [WallPanorama(cub, x, y)]
    if not at:
        panoramas.append(WallPanorama(cub, x - 0.5 + _NEAR_CORNER, y - 0.5 + _NEAR_CORNER))
    colors = np.array([cropping.mean_color(flat) for flat in (cub.ceiling, cub.floor)])
    shot, explanations = _search(cub, screenshot, colors, panoramas, heading)
    best = explanations[0]
    correct_pose = best.fit.pose._replace(angle=heading, is_mirrored=False, is_fisheye=False)
    if not _is_match(shot, best):
        faults, notes = {"no-match": "no view from this position looks like the screenshot"}, []
        if _has_textured_flats(cub):
            faults, notes = {}, [_NO_VIEW_NOTE]
        pose = Pose(panoramas[0], heading)
        return Diagnosis(faults, notes, shot, best, pose, _TUTORIAL_LENS, is_fitted=False)
    if is_arbitrary := _is_pose_arbitrary(shot, best):
        faults = {name: seen for name, seen in best.faults.items() if name != "mirrored"}
        if "wrong-heading" in faults:
            faults["wrong-heading"] = f"it does not look toward {heading % 360:.0f}°"
        best = explanations[0] = best._replace(faults=faults)
    faults = best.faults | _wrong_colors(cub, shot, best.fit, colors)
    notes = _caveats(explanations)
    if not fitting.determines_fov(shot, best.fit):
        notes.append("Can't tell the field of view: others would draw much the same picture.")
    if best.fit.pose.panorama is not panoramas[0] and not is_arbitrary:
        notes.append("The player starts at the cell's corner. Adding 0.5 puts it in the middle.")
    faults = {name: faults[name] for name in CAUSES if name in faults}
    return Diagnosis(faults, notes, shot, best, correct_pose, best.fit.lens)


def _search(
    cub: CubMap,
    screenshot: cropping.Pixels,
    colors: Floats,
    panoramas: list[WallPanorama],
    heading: float,
) -> tuple[ShotColumns, list[Explanation]]:
    """Return the likeliest crop, and its explanations from best to worst."""
    textures, flat_colors = (
        fitting.TextureColumns(cub.faces),
        np.concatenate([colors, colors[:, ::-1]]),
    )
    wrong_angles = [heading + 90, heading + 180, heading + 270, -heading, math.degrees(heading)]
    angles = {angle % 360: angle for angle in [*wrong_angles, heading]}.values()
    poses = [pose for start in product(panoramas, angles) for pose in _poses_at(*start)]

    # Try each crop until one fits well.
    trials = []
    for view in cropping.candidate_crops(screenshot, flat_colors):
        shot = ShotColumns(view, textures, flat_colors, _has_textured_flats(cub))
        search = CoarseSearch(shot)
        trials.append((shot, search, _shortlist(shot, search, poses, heading)))
        first = _ranked(shot, trials[-1][2][:1], colors, heading)[0]
        if min(first.explained, outline_fraction(shot, first.fit)) > _GOOD_FRACTION:
            break
    shot, search, fits = min(trials, key=lambda trial: trial[2][0].cost)
    fits = _polish(shot, fits, heading)
    if _ranked(shot, fits, colors, heading)[0].explained < _GOOD_FRACTION:
        # No common heading fits, so scan all the way around.
        turned = [Pose(panoramas[0], heading + turn) for turn in range(3, 358, 2)]
        turned.sort(key=lambda pose: search.best_lens(pose)[0])
        near = product(turned[:3], (-0.7, 0, 0.7))
        poses = [pose for at, turn in near for pose in _poses_at(at.panorama, at.angle + turn)]
        found = _polish(shot, _shortlist(shot, search, poses, heading), heading)
        # Among so many, one fits a little better by chance.
        limit = 0.85 * min(fit.cost for fit in fits)
        fits += [fit for fit in found if fit.cost < limit]
    # A wrong pose must not win just because its lens was found and the right pose's was not.
    best = min(fits, key=lambda fit: fit.cost)
    if not _is_correct(best.pose, heading):
        right = [Pose(p, heading, has_even_angles=best.pose.has_even_angles) for p in panoramas]
        fits += [fitting.refit_with_pose(shot, best, pose) for pose in right]
    return shot, _ranked(shot, fits, colors, heading)


def _has_textured_flats(cub: CubMap) -> bool:
    return not (isinstance(cub.floor, int) and isinstance(cub.ceiling, int))


def _poses_at(panorama: WallPanorama, angle: float) -> list[Pose]:
    return [Pose(panorama, angle, *switches) for switches in product((False, True), repeat=3)]


def _is_match(shot: ShotColumns, best: Explanation) -> bool:
    """Return whether the fit is believable. Small walls alias, so only their outline must fit."""
    if best.explained >= _MIN_FRACTION:
        return True
    is_small = np.median(best.fit.lens.height / best.fit.hits.depth) * shot.rows < _SMALL_WALL
    has_doors = not best.fit.hits.is_plain.all()
    is_excused = is_small or has_doors or best.explained > _MIN_FRACTION / 2
    return bool(is_excused) and outline_fraction(shot, best.fit) > _GOOD_FRACTION


def _is_pose_arbitrary(shot: ShotColumns, best: Explanation) -> bool:
    """Return whether a plain wall fills the view, so that a wrong pose won by chance."""
    return (
        ("wrong-heading" in best.faults or best.fit.pose.is_mirrored)
        and not any(face.shows_mirroring for face in best.faces)
        and outline_fraction(shot, best.fit) < _MIN_OUTLINE
    )


def _is_correct(pose: Pose, heading: float) -> bool:
    return pose.angle == heading and not (pose.is_mirrored or pose.is_fisheye)


def _shortlist(
    shot: ShotColumns, search: CoarseSearch, poses: list[Pose], heading: float
) -> list[Fit]:
    """Return fits of the most promising poses, the best first. Correct poses are always kept."""

    def penalized(fit: Fit) -> float:
        """Penalize faults, or the many poses that draw one image would crowd out the simplest."""
        faults = len(camera_faults(fit, heading))
        return fit.cost + 0.5 * PENALTY * faults * float(fit.areas.sum())

    rough = sorted(((*search.best_lens(pose), pose) for pose in poses), key=lambda found: found[0])
    fits = [
        measure(shot, pose, lens)
        for rank, (_, lens, pose) in enumerate(rough)
        if rank < 3 * _SHORTLIST or _is_correct(pose, heading)
    ]
    # A rough lens can miss a sharp texture by enough to hide a good fit.
    fits[:_FINALISTS] = [refine(shot, fit, (0.008,)) for fit in fits[:_FINALISTS]]
    fits.sort(key=penalized)
    count = _count_within(fits[:_SHORTLIST], 0.8)
    fits[:count] = [refine(shot, fit, (0.012,)) for fit in fits[:count]]
    return sorted(fits, key=penalized)


def _polish(shot: ShotColumns, fits: list[Fit], heading: float) -> list[Fit]:
    count = _count_within(fits[:_FINALISTS], 0.6)
    chosen = fits[:count]
    if not any(_is_correct(fit.pose, heading) for fit in chosen):
        chosen += [fit for fit in fits if _is_correct(fit.pose, heading)][:1]
    return [refine(shot, fitting.rescan(shot, f), (0.005, 0.0015)) for f in chosen]


def _count_within(fits: list[Fit], margin: float) -> int:
    """Count the fits, sorted from the best, that refining could still make the best."""
    limit = fits[0].cost + margin * max(float(fits[0].areas.sum()), 0.1)
    return sum(fit.cost <= limit for fit in fits)


def _ranked(
    shot: ShotColumns, fits: list[Fit], colors: Floats, heading: float
) -> list[Explanation]:
    area = max(float(min(fits, key=lambda fit: fit.cost).areas.sum()), 0.02)
    found = [each for fit in fits for each in explain(shot, fit, colors, heading, area)]
    return sorted(found, key=lambda each: each.cost + each.penalty)


def _caveats(explanations: list[Explanation]) -> list[str]:
    """Return notes on what the view can't decide."""
    best = explanations[0]
    rivals = [each for each in explanations if each.cost < best.cost + PENALTY]
    undecided = {
        name for each in rivals if best.faults.keys() <= each.faults.keys() for name in each.faults
    }
    if not any(face.shows_mirroring for face in best.faces):
        undecided.add("mirrored")
    if not any(face.shows_texture for face in best.faces):
        undecided.add("swapped-faces")
    is_blind = not any(face.is_judged for face in best.faces)
    undecided |= {"upside-down"} if is_blind else set()
    names = [name for name in _WHY_UNDECIDED if name in undecided and name not in best.faults]
    if is_blind:
        notes = [f"Can't tell {', '.join(names)}: no wall shows its texture clearly."]
    else:
        notes = [f"Can't tell {name}: {_WHY_UNDECIDED[name]}." for name in names]
    for each in rivals:
        if len(each.faults) == len(best.faults) and each.faults.keys() != best.faults.keys():
            notes.append(f"The same picture would come from {' with '.join(each.faults)}.")
            break
    if unseen := [FACES[n] for n, face in enumerate(best.faces) if not face.is_judged]:
        notes.append(f"Not judged, being out of view or unclear: {', '.join(unseen)}.")
    return notes


def _wrong_colors(cub: CubMap, shot: ShotColumns, fit: Fit, colors: Floats) -> dict[str, str]:
    """Report a flat whose uniform color no swap, shading or color profile can explain."""
    shades = np.linspace(0.35, 1, 14)[:, None, None] * np.concatenate([colors, colors[:, ::-1]])
    flats = zip(("ceiling", "floor"), (cub.ceiling, cub.floor), flat_pixels(shot, fit), strict=True)
    for name, flat, pixels in flats:
        if isinstance(flat, int) and len(pixels) > 0.05 * shot.pixels[::2, ::2, 0].size:
            seen = np.median(pixels, axis=0)
            is_even = (abs(pixels - seen).max(1) < 8).mean() > 0.7
            if is_even and abs(shades - seen).mean(-1).min() > 16 + 0.12 * np.ptp(seen):
                return {"wrong-colors": "the {} is {:.0f},{:.0f},{:.0f}".format(name, *seen)}
    return {}
