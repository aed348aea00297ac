"""What is left of a screenshot when the picture that an explanation gives is taken away.

This knows no list of faults. A raycaster draws each column evenly about the horizon, so its
mistakes show both above and below. A minimap, a weapon or a line of text lies on one side.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from retro3d.formats.cub.model import CubMap
from retro3d.formats.image import Picture
from retro3d.grader.screenshot.camera import (
    TALLEST,
    Camera,
    Flags,
    Floats,
    Walls,
    column_centers,
    drawn_ends,
)
from retro3d.grader.screenshot.columns import COLUMNS
from retro3d.grader.screenshot.cropping import Pixels
from retro3d.grader.screenshot.explanations import Explanation
from retro3d.grader.screenshot.fit import BRIGHTEST, darkest

_TEXEL = 1 / 64  # programs round a texture's coordinates differently, by up to this much
_TOLERANCE, _RELATIVE_TOLERANCE = 6.0, 0.08  # in levels, and of a pixel's brightness
_WRONG_FRACTION = 0.08  # of each half of a column
_CROSSHAIR = 0.05  # its reach from the middle, in screen heights
_BLACK = 10  # levels
_OTHER_WALL = 0x808080


class Residual(NamedTuple):
    """A Residual says in which columns a screenshot differs from a drawn picture."""

    gains: Floats  # the shading of each column's wall
    is_judged: Flags  # the column has a plain wall that is lit and is under no overlay
    is_wrong: Flags  # the column is judged, and differs both above and below the horizon
    is_unlike: Flags  # the column is wrong by more than an even color, such as fog would add
    stray: float  # the fraction of the judged walls' pixels that differ
    has_busy_flats: bool  # the floor or the ceiling has a pattern


def draw_walls(
    walls: Walls, camera: Camera, faces: list[Picture], size: tuple[int, int], shift: float = 0
) -> Floats:
    """Return the walls on black, with gray doors. A fourth channel is 1 where they cover it.

    `shift` moves the textures down and to the right, by a fraction of their size.
    """
    width, height = 2 * size[0], 2 * size[1]  # four samples make a pixel
    hits = walls.cast(camera, column_centers(width))
    top, bottom = (end.astype(np.float32) for end in drawn_ends(camera, hits))
    v = ((column_centers(height)[:, None].astype(np.float32) + 1) / 2 - top) / (bottom - top)
    colors = np.full(v.shape, _OTHER_WALL, "<u4")
    for face, texels in enumerate(faces):
        shown = (hits.targets.face == face) & hits.targets.is_plain
        rows = ((v[:, shown] - shift) * len(texels)).astype(int).clip(0, len(texels) - 1)
        columns = np.floor((hits.along[shown] - shift) * texels.shape[1]).astype(int)
        colors[:, shown] = texels[rows, columns % texels.shape[1]]
    colors = (colors | 0xFF000000) * ((v >= 0) & (v < 1))
    image = Image.frombytes("RGBa", (width, height), colors.tobytes(), "raw", "BGRa")
    return np.asarray(image.reduce(2)) / np.array([1, 1, 1, 255], np.float32)


def resized(view: Pixels, size: tuple[int, int]) -> Floats:
    return np.asarray(Image.fromarray(view).resize(size, Image.Resampling.BOX), np.float32)


def differences(theirs: Floats, ours: list[Floats]) -> Flags:
    """Return the pixels of their picture that no nearby pixel in ours can account for."""
    theirs, *ours = (_around(pixels, np.add) / 9 for pixels in (theirs, *ours))
    low, high = _around(np.min(ours, 0), np.minimum), _around(np.max(ours, 0), np.maximum)
    gaps = _brightest(np.maximum(low - theirs, theirs - high))
    return gaps > _TOLERANCE + _RELATIVE_TOLERANCE * _brightest(ours[0])


def subtract(cub: CubMap, best: Explanation) -> Residual:
    """Compare the screenshot with the picture that a program with these faults would draw."""
    evidence, camera, hits = best.fit.evidence, best.fit.camera, best.fit.hits
    rows = int(np.clip(COLUMNS / evidence.shot.aspect, 160, 320))
    theirs = resized(evidence.shot.view, (COLUMNS, rows))
    faces, shifts = _drawn_faces(cub, best), (0, -_TEXEL, _TEXEL)
    layers = [draw_walls(evidence.walls, camera, faces, (COLUMNS, rows), s) for s in shifts]
    walls, coverage = layers[0][..., :3], layers[0][..., 3]
    inside, outside = _around(coverage == 1, np.minimum), _around(coverage == 0, np.minimum)

    # Shade our walls as theirs are shaded, and give our flats their colors, row by row.
    gains, dimming = _shading(theirs, walls, inside, darkest(hits.depth))
    flats, is_busy = _flat_rows(theirs, outside)
    behind = (1 - coverage[..., None]) * flats
    shaded = [(layer[..., :3] * gains[:, None] - dimming[:, None]).clip(0) for layer in layers]
    differs = differences(theirs, [pixels + behind for pixels in shaded])

    # Leave out patterned flats and a crosshair.
    y, x = np.ogrid[:rows, :COLUMNS]
    below_horizon = (y + 0.5) / rows - 0.5 - camera.drop
    is_crosshair = np.maximum(abs(below_horizon), abs(x - COLUMNS / 2) / rows) < _CROSSHAIR
    differs &= (inside | ~is_busy[:, None]) & ~is_crosshair

    # An overlay reaches in from the top or the bottom of the window, but not from both.
    top, bottom = (_smoothed(part.mean(0)) for part in np.array_split(differs, 4)[::3])
    is_covered = _around(abs(top - bottom)[None] > 0.25, np.maximum)[0]
    heights = camera.height / hits.depth
    is_judged = hits.targets.is_plain & ~is_covered & (heights < TALLEST) & (heights * rows > 6)

    # Count each half of a column, with a margin in which a wall that is too tall would show.
    counted = differs & (abs(below_horizon) < 0.75 * heights)
    halves = below_horizon < 0, below_horizon >= 0
    shares = [(counted & half).sum(0) / ((coverage * half).sum(0) + 1) for half in halves]
    is_wrong = is_judged & (np.minimum(*shares) > _WRONG_FRACTION)
    is_wrong &= abs(hits.along - hits.along.round()) > 1.5 * _TEXEL  # a seam is only rounding
    is_wrong = _around(_around(is_wrong[None], np.minimum), np.maximum)[0]  # three in a row
    is_judged &= is_wrong | (gains * walls.max((0, 2)) > _BLACK) | (gains > 0.4)
    stray = float(counted[:, is_judged].sum() / (coverage[:, is_judged].sum() + 1))
    is_unlike = is_wrong & ~_has_same_pattern(theirs, walls, inside)
    return Residual(gains, is_judged, is_wrong, is_unlike, stray, is_busy.mean() > 0.1)


def _drawn_faces(cub: CubMap, best: Explanation) -> list[Picture]:
    """Return the texture of each face, as a program with these faults shows it."""
    is_upside_down, is_red_for_blue = best.flip
    faces = []
    for face in best.faces:
        texels = cub.faces[face.texture]
        if best.fit.evidence.textures.is_transposed:
            texels = texels.T
        if is_red_for_blue:
            texels = texels.byteswap() >> np.uint32(8)
        faces.append(texels[:: -1 if is_upside_down else 1, :: -1 if face.is_mirrored else 1])
    return faces


def _around(values: NDArray[Any], combine: np.ufunc) -> NDArray[Any]:
    """Combine each pixel with its eight neighbors, as by a sum or a maximum."""
    for _ in range(2):
        padded = np.concatenate([values[:1], values, values[-1:]])
        values = combine(combine(padded[:-2], values), padded[2:]).swapaxes(0, 1)
    return values


def _brightest(pixels: Floats) -> Floats:
    return np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])


def _smoothed(values: Floats) -> Floats:
    """Return the running median of a row of values."""
    return np.median(sliding_window_view(np.pad(values, 4, "edge"), 9), axis=1)


def _shading(theirs: Floats, ours: Floats, inside: Flags, least: Floats) -> tuple[Floats, Floats]:
    """Return the gain and the levels taken off that best shade each column of our walls.

    A program does one or the other. Each half of a column is tried, in case one is covered.
    """
    is_upper = np.arange(len(ours))[:, None] < len(ours) / 2
    trials = []
    for mask in inside & is_upper, inside & ~is_upper:
        a, b = (np.einsum("rnc,rn->ncr", pixels, mask, order="C") for pixels in (theirs, ours))
        a, b, count = a.reshape(COLUMNS, -1), b.reshape(COLUMNS, -1), 3 * mask.sum(0) + 1
        gains = ((a.sum(1) + 1) / (b.sum(1) + 1)).clip(least, BRIGHTEST)
        dimming = ((b - a).sum(1) / ((a > 0).sum(1) + 1)).clip(0, b.max(1) / 3)
        for gain, less in (gains, 0 * gains), (1 + 0 * gains, dimming):
            error = abs(a - (b * gain[:, None] - less[:, None]).clip(0)).sum(1) / count
            trials.append([error + (less > 0) + 99 * (count < 4), gain, less])
    table = np.array(trials, np.float32)
    _, gains, dimming = table[table[:, 0].argmin(0), :, np.arange(COLUMNS)].T
    return _smoothed(gains), _smoothed(dimming)


def _flat_rows(theirs: Floats, is_flat: Flags) -> tuple[Floats, Flags]:
    """Return the color of each row's flat, and whether most of the row has other colors."""
    known = np.flatnonzero(is_flat.mean(1) > 0.1)
    if not len(known):
        return theirs, np.zeros(len(theirs), bool)
    colors = np.array([np.median(theirs[row, is_flat[row]], axis=0) for row in known])
    is_off = (_brightest(abs(theirs[known] - colors[:, None])) > _TOLERANCE) & is_flat[known]
    is_busy = is_off.sum(1) > 0.5 * is_flat[known].sum(1)
    nearest = abs(np.arange(len(theirs))[:, None] - known).argmin(1)
    return colors[nearest, None], is_busy[nearest]


def _has_same_pattern(theirs: Floats, ours: Floats, inside: Flags) -> Flags:
    """Return whether each column has our pattern, apart from its contrast and an added color."""
    mask = inside[..., None]
    a, b = ((p - (p * mask).sum(0) / np.maximum(mask.sum(0), 1)) * mask for p in (theirs, ours))
    powers = np.array([np.square(pixels).sum((0, 2)) for pixels in (a, b)])
    are_plain = powers.max(0) < 3 * _TOLERANCE**2 * inside.sum(0)
    return are_plain | ((a * b).sum((0, 2)) > 0.8 * np.sqrt(powers.prod(0)) + 1)
