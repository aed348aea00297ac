"""The right picture through the fitted lens, and how far the screenshot is from it."""

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from retro3d.formats.cub.model import CubMap
from retro3d.formats.image import Picture
from retro3d.grader.channels import channels_of
from retro3d.grader.picture.camera import Floats, cast, column_centers
from retro3d.grader.picture.diagnosis import Diagnosis
from retro3d.grader.picture.framing import mean_color
from retro3d.grader.picture.strips import COLUMNS

_PANE_SIDE = 640
_ALIKE = 24  # levels
_OTHER_WALL = 0x808080
_GAP, _CAPTION = 8, 30


def compare(cub: CubMap, diagnosis: Diagnosis) -> tuple[float, Image.Image]:
    """The share of the pixels that agree, and a sheet of both pictures and their difference."""
    theirs = Image.fromarray(diagnosis.shot.view)
    zoom = _PANE_SIDE / max(theirs.size)
    size = max(round(theirs.width * zoom), 1), max(round(theirs.height * zoom), 1)
    theirs = theirs.resize(size, Image.Resampling.BOX)
    right = draw_right_picture(cub, diagnosis, size)
    # Programs round differently, so an edge that is a pixel away is no difference.
    soft = (image.filter(ImageFilter.BoxBlur(2)) for image in (theirs, right))
    gaps = np.asarray(ImageChops.difference(*soft)).max(2)
    heat = (gaps[..., None] * np.array([4.0, 1.2, 0.4])).clip(0, 255).astype(np.uint8)
    panes = {"Yours": theirs, "Right": right, "Difference": Image.fromarray(heat)}
    return float((gaps <= _ALIKE).mean()), _sheet(panes, size)


def draw_right_picture(cub: CubMap, diagnosis: Diagnosis, size: tuple[int, int]) -> Image.Image:
    """With the screenshot's own shading. Doors are gray, and sprites are left out."""
    (width, height), pose, lens = size, diagnosis.right_pose, diagnosis.lens
    hits = cast(pose, lens.plane, column_centers(width), lens.turn)
    slopes = (column_centers(height)[:, None] / 2 - lens.drop) / lens.height
    v = 0.5 + slopes * hits.depth
    reach = 0.5 / np.maximum(abs(slopes), 1e-6) / hits.depth  # of the way to the column's wall
    x, y = pose.panorama.eye[0] + reach * hits.dx, pose.panorama.eye[1] + reach * hits.dy
    ceiling = cub.ceiling
    if cub.has_sky:  # each program wraps its sky in its own way
        ceiling = int(mean_color(ceiling).round() @ [2**16, 2**8, 1])
    flats = np.where(slopes < 0, _sample(ceiling, x, y), _sample(cub.floor, x, y))
    walls = np.full(v.shape, _OTHER_WALL, np.uint32)
    for face, texture in enumerate(cub.faces):
        columns = (hits.face == face) & hits.is_plain
        walls[:, columns] = _sample(texture, hits.along[columns], v[:, columns])
    shaded = channels_of(walls) * _shading(diagnosis, width)[:, None]
    pixels = np.where(((v >= 0) & (v < 1))[..., None], shaded, channels_of(flats))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def _shading(diagnosis: Diagnosis, width: int) -> Floats:
    best = diagnosis.best
    if not diagnosis.is_fitted or best.fit.pose[:3] != diagnosis.right_pose[:3]:
        return np.ones(width)
    return best.of_columns(best.fit.gains)[np.arange(width) * COLUMNS // width]


def _sample(texture: int | Picture, u: Floats, v: Floats) -> Picture:
    texels = np.atleast_2d(np.asarray(texture, np.uint32))
    height, width = texels.shape
    return texels[
        np.floor(v * height).astype(int) % height, np.floor(u * width).astype(int) % width
    ]


def _sheet(panes: dict[str, Image.Image], size: tuple[int, int]) -> Image.Image:
    stride = size[0] + _GAP
    sheet = Image.new("RGB", (len(panes) * stride + _GAP, size[1] + _CAPTION + _GAP), "#202228")
    for number, (caption, pane) in enumerate(panes.items()):
        left = _GAP + number * stride
        sheet.paste(pane, (left, _CAPTION))
        ImageDraw.Draw(sheet).text((left, 5), caption, "white", ImageFont.load_default(17))
    return sheet
