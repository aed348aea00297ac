"""The kinds of props: how large each is, how far it shows, and where it stands."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.terrain.cover import RELIEF, TOWN, WOODS
from retro3d.gfx.terrain.props import PROP_TYPE
from retro3d.scenes.land import prop_models as models

Table = NDArray[np.float64]


class Habitat(NamedTuple):
    """A Habitat describes a landscape's zones, in tables of steepness by elevation."""

    belt: Table  # 1 at the tree line and 2 at the snow line
    steepness: Table
    level: Table  # This and the next four are fractions of the ground.
    rock: Table
    snow: Table
    bare: Table  # rock or snow
    farmed: Table
    woods: Table  # the WOODS threshold above which the ground is painted as woods

    def above(self, belt: float) -> Table:
        """Return a rise in threshold that soon stops a prop above a belt."""
        return 450 * (self.belt - belt).clip(0)


class Prop(NamedTuple):
    model: Callable[[bool], list[models.Face]]  # It is told whether the camera is on the ground.
    spacing: float  # These four are fields of PROP_TYPE.
    range: float
    height: float
    channel: int
    thresholds: Callable[[Habitat], Table]
    is_undergrowth: bool = False  # Only a camera on the ground sees undergrowth.


def _hamlets(zones: Habitat) -> Table:
    return 255 - 235 * zones.level**0.5 + zones.above(1.3)


def _woods(zones: Habitat) -> Table:
    return zones.woods + 4 + zones.above(0.9)


def _firs(zones: Habitat) -> Table:
    return _woods(zones) + 160 * (0.3 - zones.belt).clip(0, 0.3)


def _scattered(threshold: float, top: float) -> Callable[[Habitat], Table]:
    """Return the rule for a plant that stands on any soil up to a belt."""
    return lambda zones: threshold + 200 * zones.bare + zones.above(top)


def _lone_trees(zones: Habitat) -> Table:
    return 125 + 2 * (zones.woods - 150).clip(0) + zones.above(0.9)


def _boulders(zones: Habitat) -> Table:
    return 175 - 40 * zones.belt.clip(0, 1.2) + 70 * zones.farmed + 90 * zones.snow


def _bushes(zones: Habitat) -> Table:
    return _woods(zones) - 12 + 400 * (zones.steepness - 0.2).clip(0)


def _stones(zones: Habitat) -> Table:
    return 165 - 70 * zones.rock + 255 * (zones.snow + (zones.steepness > 0.7))


#: Sparse, simple trees show from afar, and finer ones up close. The spacing seeds a prop's
#: pattern, so props that grow together differ in it.
PROPS = {
    "house": Prop(models.house, 32, 4.6, 11, TOWN, lambda zones: 255 - 235 * zones.farmed**0.5),
    "steeple": Prop(models.steeple, 90, 8, 36, TOWN, lambda zones: 255 - 150 * zones.farmed**0.5),
    "cabin": Prop(models.cabin, 27, 4, 9, TOWN, _hamlets),
    "adobe": Prop(models.adobe, 21, 4, 9, TOWN, _hamlets),
    "hut": Prop(models.hut, 24, 3.6, 8, TOWN, _hamlets),
    "oasis": Prop(models.palm, 15, 2.6, 18, TOWN, _hamlets),
    "far fir": Prop(models.fir, 46, 6.5, 27, WOODS, _woods),
    "fir": Prop(models.tiered_fir, 26, 2.6, 22, WOODS, _firs),
    "spruce": Prop(models.spruce, 28, 2.0, 24, WOODS, _woods),
    "birch": Prop(models.birch, 41, 1.7, 15, RELIEF, _scattered(140, 0.7)),
    "oak": Prop(models.oak, 34, 2.8, 16, WOODS, lambda zones: zones.woods - 4 + zones.above(0.35)),
    "lone oak": Prop(models.oak, 70, 3.2, 13, RELIEF, _lone_trees),
    "canopy tree": Prop(models.canopy_tree, 49, 3.8, 35, WOODS, _woods),
    "palm": Prop(models.palm, 36, 1.5, 24, RELIEF, _scattered(125, 0.1)),
    "acacia": Prop(models.acacia, 52, 4.0, 16, WOODS, _scattered(70, 0.4)),
    "juniper": Prop(models.juniper, 19, 1.7, 4.5, WOODS, lambda zones: _woods(zones) - 25),
    "cactus": Prop(models.cactus, 37, 1.6, 8, RELIEF, _scattered(110, 0.1)),
    "scrub": Prop(models.scrub, 13, 0.8, 1.7, RELIEF, _scattered(115, 1.3)),
    "boulder": Prop(models.boulder, 22, 1.6, 3.2, RELIEF, _boulders),
    "serac": Prop(models.serac, 30, 2.2, 5, RELIEF, lambda zones: 150 + 200 * zones.rock),
    "bush": Prop(models.bush, 10, 0.27, 1.5, WOODS, _bushes, True),
    "stone": Prop(models.lump, 5, 0.14, 0.3, RELIEF, _stones, True),
    "flower": Prop(models.flower, 2.3, 0.06, 0.42, RELIEF, _scattered(115, 1.3), True),
    "grass": Prop(models.tuft, 0.9, 0.06, 0.33, RELIEF, _scattered(20, 1.3), True),
}


@cache
def record_of(name: str, is_close: bool) -> NDArray[np.void]:
    """Return one prop's PROP_TYPE record, with no thresholds. Its model is an indexed mesh."""
    prop, record = PROPS[name], np.zeros((), PROP_TYPE)
    for field in "spacing", "range", "height", "channel":
        record[field] = getattr(prop, field)
    faces = prop.model(is_close)
    corners = np.array([face[:3] for face in faces], float)
    vertices, indices = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    # Grass takes the light of the ground that it grows from, whichever way a blade faces.
    normals[[face[3] in (models.GRASS, models.PETALS) for face in faces]] = 0, 1, 0
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    normals[normals[:, 1] < -0.6, 1] = -0.1  # Light bounces up from the ground onto undersides.
    record["vertex_count"], record["face_count"] = len(vertices), len(faces)
    record["vertices"][:, : len(vertices)] = vertices.T
    record["faces"][:, : len(faces)] = indices.reshape(-1, 3).T
    record["normals"][:, : len(faces)] = normals.T
    record["materials"][: len(faces)] = [face[3] for face in faces]
    return record


def prop_types_for(thresholds: dict[str, NDArray[np.uint8]], is_close: bool) -> NDArray[np.void]:
    """Return PROP_TYPE records. Close to the ground, models are fuller and undergrowth is added."""
    names = [name for name in thresholds if is_close or not PROPS[name].is_undergrowth]
    records = np.zeros(len(names), PROP_TYPE)
    for n, name in enumerate(names):
        records[n] = record_of(name, is_close)
        records["thresholds"][n] = thresholds[name]
    records["min_threshold"] = records["thresholds"].min(axis=1)
    return records
