"""The notes under a verdict: what the view can't tell, and what is unusual but allowed."""

import math

from retro3d.formats.cub.model import FACES
from retro3d.grader.screenshot.camera import turn_between
from retro3d.grader.screenshot.explanations import MAX_TURN, SIDE_NAMES, Explanation, rivals_in
from retro3d.grader.screenshot.fit import determines_fov

_WHY_UNDECIDED = {
    "mirrored": "what is in view would look much the same in a mirror",
    "upside-down": "the textures in view look much the same either way up",
    "transposed": "the textures in view look much the same on their side",
    "swapped-faces": "another side's texture would look much the same here",
    "swapped-floor-ceiling": "they are alike, hidden or not in the map's colors",
    "swapped-red-blue": "either the walls or the floor and ceiling would fit as well that way",
    "wrong-heading": "another heading has much the same view",
    "fisheye": "too little of the walls' shape shows",
}


def limits(explanations: list[Explanation], wrong_faces: set[int]) -> list[str]:
    """Return notes on what the view can't decide. The first explanation is the chosen one."""
    best = explanations[0]
    rivals = rivals_in(explanations)
    # A fault is undecided if adding it, and changing nothing else, fits as well.
    undecided = {
        name
        for each in rivals
        if each.reading == best.reading and each.faults.keys() > best.faults.keys()
        if len(added := each.faults.keys() - best.faults.keys()) == 1
        for name in added - {"mirrored", "swapped-faces"}
    }
    if not any(face.shows_mirroring for face in best.faces):
        undecided.add("mirrored")
    if not any(face.shows_texture for face in best.faces):
        undecided.add("swapped-faces")
    names = [name for name in _WHY_UNDECIDED if name in undecided and name not in best.faults]
    notes = []
    if any(face.is_judged for face in best.faces):
        notes = [f"Can't tell {name}: {_WHY_UNDECIDED[name]}." for name in names]
    for each in rivals:
        is_other = len(each.faults) == len(best.faults) and each.faults.keys() != best.faults.keys()
        if is_other and not any(rival.faults.keys() < each.faults.keys() for rival in rivals):
            notes.append(f"Much the same picture would come from {' with '.join(each.faults)}.")
            break
    if not determines_fov(best.fit):
        notes.append("Can't tell the field of view: others would draw much the same picture.")
    unseen = {n for n, face in enumerate(best.faces) if not face.is_judged} - wrong_faces
    if sides := ", ".join(SIDE_NAMES[n] for n in sorted(unseen)):
        notes.append(f"Not judged, being out of view or unclear: the walls to the {sides}.")
    return notes


def habits(best: Explanation) -> list[str]:
    """Return notes on what the program does in its own way, which the subject allows."""
    camera, poses, notes = best.fit.camera, best.fit.evidence.poses, []
    if best.reading and "swapped-faces" not in best.faults:
        side = next(n for n, face in enumerate(best.faces) if face.is_judged)
        notes.append(
            f"Looking {SIDE_NAMES[side]} shows {FACES[side ^ 1]}, so the program reads NO as the "
            "wall that faces north. That is allowed, if it does so on all four sides."
        )
    if best.shows_position:
        if any(math.dist(camera[:2], corner[:2]) < 0.08 for corner in poses[1:]):
            notes.append("The player starts at the cell's corner. Add 0.5 to start in its middle.")
        elif math.dist(camera[:2], poses[0][:2]) > 0.15:
            places = (f"{x:.1f},{y:.1f}" for x, y in (camera[:2], poses[0][:2]))
            notes.append("The view is from {} and not from {}.".format(*places))
        if 1 < (turn := abs(turn_between(poses[0][2], camera.angle))) <= MAX_TURN:
            notes.append(f"The heading is {turn:.0f}° off.")
    return notes
