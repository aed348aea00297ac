"""Diagnosing a screenshot: pick the best explanation, check what it leaves, and give a verdict."""

from typing import NamedTuple

import numpy as np

from retro3d.formats.cub.cells import Shape
from retro3d.formats.cub.model import FACES, CubMap
from retro3d.grader.screenshot import notes as wording
from retro3d.grader.screenshot.camera import SQUASHED, Camera, Flags, Floats, Pose
from retro3d.grader.screenshot.columns import COLUMNS
from retro3d.grader.screenshot.cropping import Pixels
from retro3d.grader.screenshot.explanations import (
    SIDE_NAMES,
    Explanation,
    flat_pixels,
    overflows,
    ranked,
    rivals_in,
    shows_other_column,
)
from retro3d.grader.screenshot.fit import Fit
from retro3d.grader.screenshot.residual import Residual, subtract
from retro3d.grader.screenshot.search import search

CAUSES = {
    "mirrored": "tex_x is not flipped for two of the four sides, or is flipped for the wrong two. "
    "If the whole view is mirrored, the camera plane or the step between rays has the wrong sign.",
    "upside-down": "tex_y counts up from the wall's foot, and a texture's first row is its top. "
    "If floor and ceiling are swapped too, the screen's rows are counted from the bottom.",
    "transposed": "tex_x and tex_y are exchanged. A texel is at tex_y * width + tex_x.",
    "wrong-texture-column": "wall_x comes from the wrong axis or the wrong distance, or tex_x is "
    "not its fraction times the texture's own width. A wall to the north or south takes the x of "
    "the point that the ray hits, and a wall to the east or west takes its y.",
    "swapped-faces": "the sign of the ray picks the wrong texture, or they are stored in another "
    "order. NO may be the wall seen looking north or the wall that faces north, but all four "
    "sides must follow the same rule.",
    "swapped-floor-ceiling": "F and C are stored in each other's place, or y is taken to grow up.",
    "swapped-red-blue": "a pixel's bytes are in the wrong order. MiniLibX takes 0xRRGGBB.",
    "wrong-heading": "the start's letter sets the wrong direction: y grows south, so north is "
    "(0, -1). An odd angle is often degrees given to cos and sin.",
    "fisheye": "the height comes from the ray's length. Use the distance from the camera plane, "
    "which is that length times the cosine of the ray's angle to the heading.",
    "fisheye-twice": "a distance that is already measured from the camera plane, as DDA's is, "
    "is multiplied by the cosine again.",
    "stairs": "the distance is stored in an int, or is cast to one before the division.",
    "squashed-near-wall": "the wall's height is limited to the window's before the texture's step "
    "is found. Limit only the rows that are drawn.",
    "slipped-near-wall": "tex_y starts at 0 on the first row that is drawn. It must skip the part "
    "of the wall that is above the window.",
    "wrong-colors": "a fixed color is drawn, or the map's three numbers are packed with wrong "
    "shifts. MLX42 takes 0xRRGGBBAA.",
    "no-match": "the screenshot is of another map or position (see --at), holds more than the "
    "window, or has a fault that is not known here, such as a wrong stride in a texture.",
}
_TOO_LITTLE = "Most of the walls are covered, or too near, far or dark to judge."
_LOW_OR_SQUASHED = (
    "The wall just fills the window, so it is either squashed or meant to be this low. "
    "Take a screenshot with a near and a far wall in view."
)
_FEW_COLUMNS, _MANY_COLUMNS = 4, 10  # that are wrong: too few to doubt, and enough to accuse
_WRONG_SHARE = 0.35  # of a face's columns
_MAX_STRAY = 0.03  # of the walls' pixels, in a picture that matches
_MIN_JUDGED = 0.3  # of the columns
_CAUTION = 3  # times the usual evidence, to name a fault in a picture that it does not explain
_FEWEST_FLAT_PIXELS = 300
_NEAR_CORNER = 1e-4


class Diagnosis(NamedTuple):
    """A Diagnosis holds the faults that a screenshot shows, and the fit that revealed them."""

    faults: dict[str, str]  # each fault's name and symptom
    doubt: str  # why a picture with no fault does not get the all-clear
    notes: list[str]  # what the view can't tell, and what is odd but allowed
    camera: Camera  # the fitted one without its faults
    is_fitted: bool  # otherwise the camera is only a default
    best: Explanation
    gains: Floats  # the shading of each column

    @property
    def verdict(self) -> str:
        """One of "fault", "unsure" and "match"."""
        return "fault" if self.faults else "unsure" if self.doubt else "match"

    @property
    def reading(self) -> int:
        """1 if the program reads NO as the wall that faces north, and otherwise 0."""
        return self.best.reading if self.is_fitted else 0

    @property
    def textures(self) -> dict[str, str]:
        """The texture seen when looking toward each side, as far as the view tells."""
        faces = enumerate(self.best.faces if self.is_fitted else [])
        return {FACES[n]: FACES[face.texture] for n, face in faces if face.shows_texture}


def diagnose(
    cub: CubMap, screenshot: Pixels, at: Pose | None = None, height: float | None = None
) -> Diagnosis:
    """Diagnose a screenshot that was taken near `at`, or else in the map's start cell.

    `height` is that of the program's camera, if another view has shown it.
    """
    x, y, heading = at or cub.start
    poses = [(x, y, heading % 360)]
    if not at:
        poses.append((x - 0.5 + _NEAR_CORNER, y - 0.5 + _NEAR_CORNER, heading % 360))
    explanations, residual = _explain(cub, screenshot, poses)
    best = explanations[0]
    wrong_share = residual.is_unlike.sum() / max(residual.is_judged.sum(), 1)
    is_shown = wrong_share < 0.4 and residual.is_judged.mean() > _MIN_JUDGED
    if not (is_shown or best.fit.is_outlined.mean() > 0.6):
        faults = {"no-match": "no view from this position looks like the screenshot"}
        doubt = _excuse(cub, best.fit) if residual.is_wrong.sum() >= _MANY_COLUMNS else _TOO_LITTLE
        camera, gains = Camera(*poses[0]), np.ones(COLUMNS)
        return Diagnosis({} if doubt else faults, doubt, [], camera, False, best, gains)
    color_faults, color_doubt = _judge_flats(cub, best)
    faults = best.faults | color_faults
    if "wrong-heading" in faults and not best.shows_position:  # one wall may be any of several
        faults["wrong-heading"] = f"it does not look toward {heading % 360:.0f}°"
    if _is_plainly_wrong(best.fit, residual) and not _excuse(cub, best.fit):
        faults |= _unexplained(best, residual.is_unlike)
    # One flat wall does not show how high the program means its walls to be.
    may_be_low = any(SQUASHED not in each.faults for each in rivals_in(explanations))
    height_doubt = ""
    if SQUASHED in faults and may_be_low and not (height and overflows(height, best.fit)):
        height_doubt = _LOW_OR_SQUASHED
        del faults[SQUASHED]
    faults = {name: faults[name] for name in CAUSES if name in faults}
    doubt = "" if faults else _doubt(cub, best, residual) or color_doubt or height_doubt
    wrong_faces = set(best.fit.faces[residual.is_unlike].tolist())
    notes = wording.limits(explanations, wrong_faces) + wording.habits(best)
    if faults and height_doubt:
        notes.append(height_doubt)
    if residual.has_busy_flats:
        notes.append("The floor or the ceiling has a pattern, which is not judged.")
    return Diagnosis(faults, doubt, notes, _corrected(best), True, best, residual.gains)


def _explain(
    cub: CubMap, screenshot: Pixels, poses: list[Pose]
) -> tuple[list[Explanation], Residual]:
    """Search until an explanation matches. Return all, the best first, and what the best leaves."""
    count = 0
    for number, fits in enumerate(search(cub, screenshot, poses)):
        if len(fits) > count:
            count, explanations = len(fits), ranked(fits)
            best, residual = explanations[0], subtract(cub, explanations[0])
        # A loose fit names no fault until the second round has tried other places in the cell.
        is_tight = best.shows_position and best.explained > 0.85
        if _matches(residual) and (number or is_tight or not best.faults):
            return explanations, residual
        if best.fit.is_outlined.mean() > 0.95 and (is_tight or (number and best.shows_position)):
            break  # the camera is found, so what is left is wrong with the textures
    if not _is_plainly_wrong(best.fit, residual):
        return explanations, residual
    # Something is unexplained, so a fault may fit by chance. Nor can a wrong face be read.
    explanations = ranked(fits, _CAUTION)
    fit, residual = explanations[0].fit, subtract(cub, explanations[0])
    is_readable = _wrong_shares(fit, residual) <= _WRONG_SHARE
    explanations = ranked([fit._replace(areas=fit.areas * is_readable[fit.faces])], _CAUTION)
    return explanations, subtract(cub, explanations[0])


def _wrong_shares(fit: Fit, residual: Residual) -> Floats:
    """Return the fraction of each face's judged columns that are unlike the drawn picture."""
    judged = np.bincount(fit.faces, residual.is_judged, 4)
    return np.bincount(fit.faces, residual.is_unlike, 4) / np.maximum(judged, _MANY_COLUMNS)


def _is_plainly_wrong(fit: Fit, residual: Residual) -> bool:
    """Return whether more is wrong than a slightly different way to cast rays could explain."""
    count, share = residual.is_unlike.sum(), _wrong_shares(fit, residual).max()
    if count < residual.is_wrong.sum() / 4:
        return False  # it is mostly a tint
    return bool(count >= _MANY_COLUMNS and (share > _WRONG_SHARE or count >= 4 * _MANY_COLUMNS))


def _matches(residual: Residual) -> bool:
    return bool(
        residual.is_wrong.sum() <= _FEW_COLUMNS
        and residual.stray <= _MAX_STRAY
        and residual.is_judged.mean() > _MIN_JUDGED
    )


def _excuse(cub: CubMap, fit: Fit) -> str:
    """Return what could make a correct program's picture differ from ours, if anything could."""
    steps = np.linspace(0, 1.01, 100)[:, None]
    x, y = fit.camera.x + steps * fit.hits.dx, fit.camera.y + steps * fit.hits.dy
    cells = np.ravel_multi_index((y.astype(int), x.astype(int)), cub.grid.shape, mode="clip")
    shapes = {cub.tiles[tile].kind.shape for tile in np.unique(cub.grid.flat[cells])}
    if shapes & {Shape.BILLBOARD, Shape.PANEL}:
        return "The picture differs, but programs draw the doors or sprites in view in many ways."
    if not (isinstance(cub.floor, int) and isinstance(cub.ceiling, int)):
        return "The picture differs, but a textured floor or sky makes the walls hard to find."
    return ""


def _doubt(cub: CubMap, best: Explanation, residual: Residual) -> str:
    """Return why a picture with no fault can't have the all-clear, or nothing if it can."""
    if residual.is_judged.mean() <= _MIN_JUDGED:
        return _TOO_LITTLE
    if residual.is_wrong.sum() > max(2 * residual.is_unlike.sum(), 4 * _MANY_COLUMNS):
        return "The walls have the right patterns in other colors, which may be fog or lighting."
    if not _matches(residual):
        return (
            _excuse(cub, best.fit)
            or "Parts of the walls differ, but too little to call it a fault."
        )
    if not any(face.is_judged for face in best.faces):
        return "No wall shows its texture clearly."
    return ""


def _unexplained(best: Explanation, is_wrong: Flags) -> dict[str, str]:
    """Report the columns that are wrong in a way that the explanation does not cover."""
    counts = np.bincount(best.fit.faces, is_wrong, 4)
    sides = ", ".join(SIDE_NAMES[n] for n in np.flatnonzero(counts > 0.1 * counts.sum()))
    if shows_other_column(best, is_wrong):
        return {"wrong-texture-column": f"the walls to the {sides} show the wrong texture columns"}
    first, last = np.flatnonzero(is_wrong)[[0, -1]] / (COLUMNS - 1)
    where = f"between {first:.0%} and {last:.0%} of the way across"
    return {"no-match": f"the walls to the {sides} differ from the right picture, {where}"}


def _corrected(best: Explanation) -> Camera:
    """Return the fitted camera without its faults."""
    camera = best.fit.camera._replace(is_mirrored=False, height_fault="")
    if "wrong-heading" in best.faults:
        return camera._replace(angle=best.fit.evidence.poses[0][2])
    return camera


def _judge_flats(cub: CubMap, best: Explanation) -> tuple[dict[str, str], str]:
    """Return the fault in the colors of the ceiling and the floor, and any doubt about them."""
    symptoms, doubt = [], ""
    flats = ("ceiling", "floor"), (cub.ceiling, cub.floor), best.flat_colors, flat_pixels(best.fit)
    for name, flat, color, pixels in zip(*flats, strict=True):
        if not isinstance(flat, int) or len(pixels) < _FEWEST_FLAT_PIXELS:
            continue
        seen, shades = np.median(pixels, axis=0), np.linspace(0.35, 1, 27)[:, None] * color
        is_even = (abs(pixels - seen).max(1) < 8).mean() > 0.7
        # A screen's color profile moves a strong color farther than a gray.
        if is_even and abs(shades - seen).mean(-1).min() > 16 + 0.12 * np.ptp(seen):
            symptoms.append("the {} is {:.0f},{:.0f},{:.0f}".format(name, *seen))
        elif (abs(pixels[::8, None] - shades).max(-1).min(1) < 12).mean() < 0.2:
            doubt = (
                f"The {name} is not in the map's color. A texture, fog or the screen may be why."
            )
    return {"wrong-colors": " and ".join(symptoms)} if symptoms else {}, doubt
