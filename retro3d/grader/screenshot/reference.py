"""The reference image, drawn through the fitted lens, and its difference from the screenshot."""

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from retro3d.formats.cub.model import CubMap
from retro3d.formats.image import Picture
from retro3d.grader.screenshot.camera import Floats, cast, column_centers
from retro3d.grader.screenshot.cropping import mean_color, rgb_channels
from retro3d.grader.screenshot.diagnosis import Diagnosis
from retro3d.grader.screenshot.fit import COLUMNS

_PANE_SIDE = 640
_TOLERANCE = 24  # levels
_OTHER_WALL = 0x808080
_GAP, _CAPTION = 8, 30


def compare(cub: CubMap, diagnosis: Diagnosis) -> tuple[float, Image.Image]:
    """Return the fraction of pixels that agree, and a sheet of both images and their difference."""
    theirs = Image.fromarray(diagnosis.shot.view)
    zoom = _PANE_SIDE / max(theirs.size)
    size = max(round(theirs.width * zoom), 1), max(round(theirs.height * zoom), 1)
    theirs = theirs.resize(size, Image.Resampling.BOX)
    reference = draw_reference(cub, diagnosis, size)
    # Programs round differently, so an edge that is a pixel away is no difference.
    soft = (image.filter(ImageFilter.BoxBlur(2)) for image in (theirs, reference))
    gaps = np.asarray(ImageChops.difference(*soft)).max(2)
    heat = (gaps[..., None] * np.array([4.0, 1.2, 0.4])).clip(0, 255).astype(np.uint8)
    panes = {"Yours": theirs, "Right": reference, "Difference": Image.fromarray(heat)}
    return float((gaps <= _TOLERANCE).mean()), _sheet(panes, size)


def draw_reference(cub: CubMap, diagnosis: Diagnosis, size: tuple[int, int]) -> Image.Image:
    """Draw the correct view with the screenshot's shading, gray doors and no sprites."""
    width, height = size
    pose, lens = diagnosis.correct_pose, diagnosis.lens
    hits = cast(pose, lens.plane, column_centers(width), lens.turn)
    slopes = (column_centers(height)[:, None] / 2 - lens.drop) / lens.height
    v = 0.5 + slopes * hits.depth
    reach = 0.5 / np.maximum(abs(slopes), 1e-6) / hits.depth  # 1 at the column's wall
    x, y = pose.panorama.position[0] + reach * hits.dx, pose.panorama.position[1] + reach * hits.dy
    ceiling = cub.ceiling
    if cub.has_sky:  # each program wraps its sky in its own way
        ceiling = int(mean_color(ceiling).round() @ [2**16, 2**8, 1])
    flats = np.where(slopes < 0, _sample(ceiling, x, y), _sample(cub.floor, x, y))
    walls = np.full(v.shape, _OTHER_WALL, np.uint32)
    for face, texture in enumerate(cub.faces):
        columns = (hits.face == face) & hits.is_plain
        walls[:, columns] = _sample(texture, hits.along[columns], v[:, columns])
    shaded = rgb_channels(walls) * _shading(diagnosis, width)[:, None]
    pixels = np.where(((v >= 0) & (v < 1))[..., None], shaded, rgb_channels(flats))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def _shading(diagnosis: Diagnosis, width: int) -> Floats:
    best = diagnosis.best
    if not diagnosis.is_fitted or best.fit.pose[:3] != diagnosis.correct_pose[:3]:
        return np.ones(width)
    return best.of_columns(best.fit.gains)[np.arange(width) * COLUMNS // width]


def _sample(texture: int | Picture, u: Floats, v: Floats) -> Picture:
    texels = np.atleast_2d(np.asarray(texture, np.uint32))
    height, width = texels.shape
    rows, columns = np.floor(v * height).astype(int), np.floor(u * width).astype(int)
    return texels[rows % height, columns % width]


def _sheet(panes: dict[str, Image.Image], size: tuple[int, int]) -> Image.Image:
    stride = size[0] + _GAP
    sheet = Image.new("RGB", (len(panes) * stride + _GAP, size[1] + _CAPTION + _GAP), "#202228")
    for number, (caption, pane) in enumerate(panes.items()):
        left = _GAP + number * stride
        sheet.paste(pane, (left, _CAPTION))
        ImageDraw.Draw(sheet).text((left, 5), caption, "white", ImageFont.load_default(17))
    return sheet
