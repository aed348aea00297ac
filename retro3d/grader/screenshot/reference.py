"""The right picture, drawn through the fitted lens, and its difference from the screenshot."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from retro3d.formats.cub.model import CubMap
from retro3d.grader.screenshot.columns import COLUMNS
from retro3d.grader.screenshot.diagnosis import Diagnosis
from retro3d.grader.screenshot.residual import differences, draw_walls, resized

_PANE_SIDE = 640
_GAP, _CAPTION = 8, 30
_MARK = (255, 60, 30)


def compare(cub: CubMap, diagnosis: Diagnosis) -> tuple[float, Image.Image]:
    """Return the fraction of pixels that agree, and a sheet of both images and their difference."""
    best, camera = diagnosis.best, diagnosis.camera
    evidence, view = best.fit.evidence, best.fit.evidence.shot.view
    zoom = _PANE_SIDE / max(view.shape)
    width, height = size = max(round(view.shape[1] * zoom), 1), max(round(len(view) * zoom), 1)
    theirs = resized(view, size)
    faces = [cub.faces[face ^ diagnosis.reading] for face in range(4)]
    walls = draw_walls(evidence.walls, camera, faces, size)
    # The screenshot's shading is no fault, so the right picture has it too.
    if camera[:3] == best.fit.camera[:3] and not best.fit.camera.is_mirrored:
        walls[..., :3] *= diagnosis.gains[np.arange(width) * COLUMNS // width, None]
    is_floor = np.arange(height) >= height * (0.5 + camera.drop)
    right = (
        walls[..., :3] + (1 - walls[..., 3:]) * evidence.shot.map_colors[is_floor.astype(int), None]
    )
    differs = differences(theirs, [right])
    marked = np.where(differs[..., None], _MARK, theirs.mean(-1, keepdims=True) / 3)
    panes = {"Yours": theirs, "Right": right, "Difference": marked}
    sheet = Image.new("RGB", (3 * (width + _GAP) + _GAP, height + _CAPTION + _GAP), "#202228")
    for number, (caption, pane) in enumerate(panes.items()):
        left = _GAP + number * (width + _GAP)
        sheet.paste(Image.fromarray(pane.clip(0, 255).astype(np.uint8)), (left, _CAPTION))
        ImageDraw.Draw(sheet).text((left, 5), caption, "white", ImageFont.load_default(17))
    return float(1 - differs.mean()), sheet
