"""The sets of faults that a fit allows, and how well each accounts for the screenshot.

Costs are in `robust_loss` per pixel of wall. A fault is named only if it saves more than PENALTY.
"""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from retro3d.formats.cub.model import FACES
from retro3d.grader.screenshot.camera import (
    FISHEYE,
    FISHEYE_TWICE,
    SLIPPED,
    SQUASHED,
    STAIRS,
    Camera,
    Flags,
    Floats,
    turn_between,
)
from retro3d.grader.screenshot.columns import BINS, COLUMNS, flat_loss, flips, robust_loss
from retro3d.grader.screenshot.fit import BRIGHTEST, DARKEST, Evidence, Fit

PENALTY = 0.2
MAX_TURN = 5.0  # degrees that a correct program's heading may be off
_FEWEST_COLUMNS = 6  # of a face that is judged
_CLOSE_ERROR = 7.0  # levels
_SMALLEST_FLAT = 0.004  # as a fraction of the screen
SIDE_NAMES = ("north", "south", "west", "east")
_HEIGHT_SYMPTOMS = {
    FISHEYE: "straight walls bulge",
    FISHEYE_TWICE: "straight walls grow toward the edges of the picture",
    STAIRS: "the walls' heights change in steps, one for each whole cell of distance",
    SQUASHED: "a wall that is taller than the window is squeezed to fit it",
    SLIPPED: "on a wall that is taller than the window, the texture starts at the window's top",
}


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
    reading: int  # 1 if NO is on the wall that faces north, and 0 if on the one seen looking north
    flat_colors: Floats  # that it expects of the ceiling and the floor
    cost: float
    penalty: float

    def of_columns(self, table: Floats) -> Floats:
        """Return, for each column, the entry of a fit's table that this explanation picks."""
        picks = np.array([face[:2] for face in self.faces], int)[self.fit.faces]
        return table[np.arange(COLUMNS), *picks.T, *self.flip]

    @property
    def shows_position(self) -> bool:
        """Whether walls of both axes are judged. One flat wall does not show how far away it is."""
        return all(any(face.is_judged for face in self.faces[n : n + 2]) for n in (0, 2))

    @property
    def explained(self) -> float:
        """The fraction of the walls' area that looks like its texture."""
        is_close = _is_close(self.fit, self.of_columns(self.fit.errors))
        return float(self.fit.areas[is_close].sum() / max(self.fit.areas.sum(), 1e-9))


def ranked(fits: list[Fit], caution: float = 1) -> list[Explanation]:
    """Return the explanations that these fits allow, the best first.

    A higher `caution` asks for more evidence of each fault.
    """
    best = min(fits, key=lambda fit: fit.cost)
    area = max(float(best.areas.sum()), 0.02)
    close = [fit for fit in fits if fit.cost < best.cost + (1 + caution) * area]
    found = [each for fit in close for each in _explain(fit, area, caution)]
    return sorted(found, key=lambda each: each.cost + each.penalty)


def rivals_in(explanations: list[Explanation]) -> list[Explanation]:
    """Return the explanations that fit about as well as the first does."""
    return [each for each in explanations if each.cost < explanations[0].cost + PENALTY / 2]


def _explain(fit: Fit, area: float, caution: float) -> Iterator[Explanation]:
    """Yield an explanation for each combination of flips, swaps and readings of the subject.

    `area` is the fraction of the screen that is wall.
    """
    flat_costs, penalty = _flat_costs(fit), caution * PENALTY
    for flip, reading in product(product((0, 1), (0, 1)), (0, 1)):
        faces = [_judge_face(fit, face, face ^ reading, flip, penalty) for face in range(4)]
        if (any(flip) or reading) and not any(face.is_judged for face in faces):
            continue
        # A face that is not judged costs its least, or it would count against the right camera.
        wall_cost = sum(
            costs[face.texture, int(face.is_mirrored)] if face.is_judged else costs.min()
            for costs, face in zip(fit.face_costs[..., *flip], faces, strict=True)
        )
        wall_faults = _texture_faults(fit, faces, flip[0], reading)
        wall_faults |= camera_faults(fit.evidence, fit.camera)
        rarity = _rarity(fit, faces, wall_faults) + 0.1 * reading
        for swap, red_for_blue in product((0, 1), (0, 1)):
            faults = dict(wall_faults)
            if swap:
                faults["swapped-floor-ceiling"] = "the floor's color is above, the ceiling's below"
            if parts := ["the textures"] * flip[1] + ["the floor and ceiling"] * red_for_blue:
                faults["swapped-red-blue"] = f"red and blue change places in {' and '.join(parts)}"
            cost = float((fit.other_cost + wall_cost) / area + flat_costs[swap, red_for_blue])
            weight = len(faults) + rarity + 0.1 * (flip[1] ^ red_for_blue)
            colors = fit.evidence.shot.map_colors[:: 1 - 2 * swap, :: 1 - 2 * red_for_blue]
            yield Explanation(fit, faults, faces, flip, reading, colors, cost, penalty * weight)


def _rarity(fit: Fit, faces: list[Face], faults: dict[str, str]) -> float:
    """Return fractions of a penalty, which rank faults that would draw the same image."""
    camera = fit.camera
    is_shuffled = any(face.texture // 2 != n // 2 for n, face in enumerate(faces))
    is_both_mirrored = camera.is_mirrored and any(face.is_mirrored for face in faces)
    # A wall that ends exactly at the window's edges is seldom chance, so it is evidence itself.
    is_exact_fill = camera.height_fault == SQUASHED and overflows(camera.height, fit)
    return (
        0.3 * is_shuffled
        + 0.5 * is_both_mirrored
        + 0.1 * camera.is_mirrored
        + 0.15 * ("wrong-heading" in faults)
        + 0.02 * camera.has_even_angles
        + 0.5 * (STAIRS in faults)
        + 0.1 * any(math.dist(camera[:2], pose[:2]) > 0.1 for pose in fit.evidence.poses[:1])
        - 0.8 * is_exact_fill
        # A slight bend costs little, so it counts for more where little else is unexplained.
        - 0.6
        * (camera.height_fault in (FISHEYE, FISHEYE_TWICE) and fit.cost < 0.3 * fit.areas.sum())
    )


def overflows(height: float, fit: Fit) -> bool:
    """Return whether a camera's `height` would make every wall in view taller than the window."""
    return bool(height > 1.3 * fit.hits.depth.max())


def _is_close(fit: Fit, errors: Floats) -> Flags:
    return errors < np.maximum(0.5 * fit.variances, _CLOSE_ERROR**2)


def _judge_face(fit: Fit, face: int, expected: int, flip: tuple[int, int], penalty: float) -> Face:
    areas = fit.areas * (fit.faces == face)
    count = np.count_nonzero(areas)
    if count < _FEWEST_COLUMNS:
        return Face(expected)
    # A narrow face never fits closely, so large errors must still count against each other.
    losses = robust_loss(fit.errors[areas > 0][..., *flip], outlier=80)
    costs = np.average(losses, 0, areas[areas > 0])
    margin = penalty + 1.5 / np.sqrt(count)  # a few columns match something by chance
    penalties = margin * np.add.outer(1.0 * (np.arange(4) != expected), [0, 1])
    penalties[fit.evidence.textures.is_symmetric, 1] = np.inf
    penalties[expected ^ 1] *= 0.98  # of textures that are alike, blame the opposite one
    texture, mirror = np.unravel_index((costs + penalties).argmin(), costs.shape)
    if areas[_is_close(fit, fit.errors[:, texture, mirror, *flip])].sum() < 0.4 * areas.sum():
        return Face(expected)
    losses = costs - costs[texture, mirror]
    shows_texture = np.delete(losses, texture, axis=0).min() > margin
    shows_mirroring = losses[texture, 1 - mirror] > margin and penalties[texture, 1] < np.inf
    return Face(int(texture), bool(mirror), True, shows_mirroring, shows_texture)


def _texture_faults(
    fit: Fit, faces: list[Face], is_upside_down: int, reading: int
) -> dict[str, str]:
    faults = {}
    if names := [FACES[face.texture] for face in faces if face.is_mirrored]:
        faults["mirrored"] = f"the texture runs from right to left on {', '.join(names)}"
    if is_upside_down:
        faults["upside-down"] = "the textures are upside down"
    if fit.evidence.textures.is_transposed:
        faults["transposed"] = "the textures lie on their side, with rows for columns"
    if any(face.texture != n ^ reading for n, face in enumerate(faces)):
        faults["swapped-faces"] = ", ".join(
            f"looking {SIDE_NAMES[n]} shows {FACES[face.texture]}"
            for n, face in enumerate(faces)
            if face.is_judged
        )
    return faults


def camera_faults(evidence: Evidence, camera: Camera) -> dict[str, str]:
    faults, heading = {}, evidence.poses[0][2] if evidence.poses else camera.angle
    if camera.is_mirrored:
        faults["mirrored"] = "the whole view has left and right exchanged"
    if abs(turn_between(heading, camera.angle)) > MAX_TURN:
        angles = f"{round(camera.angle) % 360}° and not {round(heading) % 360}°"
        faults["wrong-heading"] = f"it looks toward {angles} (east is 0, north 90)"
    if camera.height_fault:
        name = camera.height_fault.split()[0]
        faults[name] = _HEIGHT_SYMPTOMS[name]
    return faults


def shows_other_column(best: Explanation, columns: Flags) -> bool:
    """Return whether most of these screen columns show some column of a texture, at full height."""
    fit = best.fit
    colors, is_seen = fit.evidence.shot.cut(np.flatnonzero(columns), fit.edges[columns])
    flipped, seen = (table[:, 2 * best.flip[0] + best.flip[1]] for table in flips(colors, is_seen))
    textures, unmirrored = fit.evidence.textures, np.s_[:3:2, ::2, ::2]
    dots = flipped @ textures.columns[unmirrored].reshape(-1, BINS * 3).T
    powers = seen @ textures.powers[unmirrored].reshape(-1, BINS).T + 1
    gains = (dots / powers).clip(DARKEST, BRIGHTEST)
    errors = np.square(flipped).sum(1) - (gains * (2 * dots - gains * powers)).max(1)
    limits = np.maximum(0.3 * fit.variances[columns], _CLOSE_ERROR**2) * 3 * seen.sum(1)
    return bool((errors < limits).mean() > 0.6)


def flat_pixels(fit: Fit) -> list[Floats]:
    """Return samples of the ceiling and the floor, clear of the walls. Either may be empty."""
    shot, edges = fit.evidence.shot, fit.edges[::4]
    rows, pixels = np.arange(0, shot.rows, 4), shot.pixels[::4, ::4]
    masks = rows < edges[:, :1] - 3, rows > edges[:, -1:] + 2
    return [pixels[mask & (mask.mean() > _SMALLEST_FLAT)] for mask in masks]


def _flat_costs(fit: Fit) -> Floats:
    """Return the flats' extra cost by floor-ceiling swap and red-blue swap, or 0s if none fits."""
    costs, samples, colors = np.zeros((2, 2)), flat_pixels(fit), fit.evidence.shot.map_colors
    for swap, order in product((0, 1), (0, 1)):
        for pixels, color in zip(samples, colors[:: 1 - 2 * swap, :: 1 - 2 * order], strict=True):
            costs[swap, order] += flat_loss(pixels, color).mean() / 2 if len(pixels) else 0
    worst = robust_loss(np.inf) * sum(len(pixels) > 0 for pixels in samples) / 2
    return costs - costs.min() if costs.min() < 0.6 * worst else 0 * costs
