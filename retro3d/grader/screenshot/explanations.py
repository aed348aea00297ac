"""The sets of faults that one fit allows, and how well each accounts for the screenshot.

Costs are in `robust_loss` per pixel of wall. A fault is named only if it saves more than PENALTY.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.cub.model import FACES
from retro3d.grader.screenshot.camera import Floats
from retro3d.grader.screenshot.fit import COLUMNS, Fit, ShotColumns, flat_loss, robust_loss

PENALTY = 0.2
_FEWEST_COLUMNS = 6  # of a face that is judged
_CLOSE_ERROR = 7.0  # levels
_SMALLEST_FLAT = 0.004  # as a fraction of the screen
_SIDE_NAMES = ("north", "south", "west", "east")


class Face(NamedTuple):
    """A Face says how the walls that face one direction were drawn, and how sure that is."""

    texture: int
    is_mirrored: bool = False
    is_judged: bool = False
    shows_mirroring: bool = False
    shows_texture: bool = False


class Explanation(NamedTuple):
    """An Explanation is a fit and a set of faults, with the cost of what they leave unexplained."""

    fit: Fit
    faults: dict[str, str]  # each fault's name and symptom
    faces: list[Face]
    flip: tuple[int, int]  # whether the textures are upside down, and have red and blue swapped
    cost: float
    penalty: float

    def of_columns(self, table: Floats) -> Floats:
        """Return, for each column, the entry of a fit's table that this explanation picks."""
        picks = np.array([face[:2] for face in self.faces], int)[self.fit.hits.face]
        return table[np.arange(COLUMNS), *picks.T, *self.flip]

    @property
    def explained(self) -> float:
        """The fraction of the walls' area that looks like its texture."""
        is_close = _is_close(self.fit, self.of_columns(self.fit.errors))
        return float(self.fit.areas[is_close].sum() / max(self.fit.areas.sum(), 1e-9))


def explain(
    shot: ShotColumns, fit: Fit, colors: Floats, heading: float, area: float
) -> Iterator[Explanation]:
    """Yield an explanation for each combination of flips and swaps.

    `colors` are the ceiling's and the floor's. `area` is the fraction of the screen that is wall.
    """
    face_costs, flat_costs = fit.face_costs, _flat_costs(shot, fit, colors)
    for flip in product((0, 1), (0, 1)):
        costs = face_costs[..., *flip]
        faces = [_judge_face(fit, face, costs[face], flip) for face in range(4)]
        if any(flip) and not any(face.is_judged for face in faces):
            continue
        # A face that is not judged costs its least, or it would count against the right camera.
        wall_cost = sum(
            costs[n, face.texture, int(face.is_mirrored)] if face.is_judged else costs[n].min()
            for n, face in enumerate(faces)
        )
        for swap, red_for_blue in product((0, 1), (0, 1)):
            faults = _texture_faults(faces, flip[0]) | camera_faults(fit, heading)
            if swap:
                faults["swapped-floor-ceiling"] = "the floor's color is above, the ceiling's below"
            if parts := ["the textures"] * flip[1] + ["the floor and ceiling"] * red_for_blue:
                faults["swapped-red-blue"] = f"red and blue change places in {' and '.join(parts)}"
            cost = (fit.other_cost + wall_cost) / area + flat_costs[swap, red_for_blue]
            weight = len(faults) + _rarity(fit, faces, faults) + 0.1 * (flip[1] ^ red_for_blue)
            yield Explanation(fit, faults, faces, (flip[0], flip[1]), float(cost), PENALTY * weight)


def _rarity(fit: Fit, faces: list[Face], faults: dict[str, str]) -> float:
    """Return fractions of a penalty, which rank faults that would draw the same image."""
    is_shuffled = any(face.texture // 2 != n // 2 for n, face in enumerate(faces))
    is_both_mirrored = fit.pose.is_mirrored and any(face.is_mirrored for face in faces)
    return (
        0.3 * is_shuffled
        + 0.5 * is_both_mirrored
        + 0.1 * fit.pose.is_mirrored
        + 0.15 * ("wrong-heading" in faults)
        + 0.5 * ("wrong-heading" in faults and fit.pose.angle % 90 != 0)
        + 0.02 * fit.pose.has_even_angles
        + 0.1 * (fit.pose.panorama.position[0] % 1 < 0.01)
    )


def _is_close(fit: Fit, errors: Floats) -> NDArray[np.bool_]:
    return errors < np.maximum(0.5 * fit.variances, _CLOSE_ERROR**2)


def _judge_face(fit: Fit, face: int, costs: Floats, flip: tuple[int, ...]) -> Face:
    areas = fit.areas * (fit.hits.face == face)
    count = np.count_nonzero(areas)
    if count < _FEWEST_COLUMNS:
        return Face(face)
    costs = costs / areas.sum()
    margin = PENALTY + 1.5 / np.sqrt(count)  # a few columns match something by chance
    penalties = margin * np.add.outer(1.0 * (np.arange(4) != face), [0, 1])
    penalties[face ^ 1] *= 0.98  # of textures that are alike, blame the opposite one
    texture, mirror = np.unravel_index((costs + penalties).argmin(), costs.shape)
    if areas[_is_close(fit, fit.errors[:, texture, mirror, *flip])].sum() < 0.4 * areas.sum():
        return Face(face)
    losses = costs - costs[texture, mirror]
    shows_texture = np.delete(losses, texture, axis=0).min() > margin
    shows_mirroring = losses[texture, 1 - mirror] > margin
    return Face(int(texture), bool(mirror), True, shows_mirroring, shows_texture)


def _texture_faults(faces: list[Face], is_upside_down: int) -> dict[str, str]:
    faults = {}
    if names := [FACES[n] for n, face in enumerate(faces) if face.is_mirrored]:
        faults["mirrored"] = f"the texture runs from right to left on {', '.join(names)}"
    if is_upside_down:
        faults["upside-down"] = "the textures are upside down"
    wrong = [
        f"looking {_SIDE_NAMES[n]} shows {FACES[face.texture]}"
        for n, face in enumerate(faces)
        if face.texture != n
    ]
    return faults | ({"swapped-faces": ", ".join(wrong)} if wrong else {})


def camera_faults(fit: Fit, heading: float) -> dict[str, str]:
    faults = {}
    if fit.pose.is_mirrored:
        faults["mirrored"] = "the whole view has left and right exchanged"
    if fit.pose.angle != heading:
        angles = f"{fit.pose.angle % 360:.0f}° and not {heading % 360:.0f}°"
        faults["wrong-heading"] = f"it looks toward {angles} (east is 0, north 90)"
    if fit.pose.is_fisheye:
        faults["fisheye"] = "straight walls bulge"
    return faults


def outline_fraction(shot: ShotColumns, fit: Fit) -> float:
    """Return the fraction of columns in which a flat meets the wall where the fit says."""
    edges = shot.edges(fit.lens.height / fit.hits.depth, fit.lens.drop)
    reach = max(shot.rows / 100, 2)
    ends = np.stack([edges[:, 0], edges[:, -1]], 1)
    outside, inside = (shot.is_flat(ends + np.array([-gap, gap])) for gap in (reach, -reach))
    return float((outside & ~inside).any(1).mean())


def flat_pixels(shot: ShotColumns, fit: Fit) -> list[Floats]:
    """Return samples of the ceiling and the floor, clear of the walls. Either may be empty."""
    edges = shot.edges(fit.lens.height / fit.hits.depth, fit.lens.drop)[::2]
    rows, pixels = np.arange(0, shot.rows, 2), shot.pixels[::2, ::2]
    masks = rows < edges[:, :1] - 3, rows > edges[:, -1:] + 2
    return [pixels[mask & (mask.mean() > _SMALLEST_FLAT)] for mask in masks]


def _flat_costs(shot: ShotColumns, fit: Fit, colors: Floats) -> Floats:
    """Return the flats' extra cost by floor-ceiling swap and red-blue swap, or 0s if none fits."""
    costs, samples = np.zeros((2, 2)), flat_pixels(shot, fit)
    for swap, order in product((0, 1), (0, 1)):
        for pixels, color in zip(samples, colors[:: 1 - 2 * swap, :: 1 - 2 * order], strict=True):
            costs[swap, order] += flat_loss(pixels, color).mean() / 2 if len(pixels) else 0
    worst = robust_loss(np.inf) * sum(len(pixels) > 0 for pixels in samples) / 2
    return costs - costs.min() if costs.min() < 0.6 * worst else 0 * costs
