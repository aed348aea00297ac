"""Find the towns and peaks around a point, and lay out their names so that none overlap."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.geography import EARTH_RADIUS
from retro3d.geometry.placement import Rect
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.draw2d.text import LINE_HEIGHT, text_width
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.land.fields import Land
from retro3d.scenes.land.gazetteer import Feature, feature_at, feature_columns
from retro3d.ui.layout import anchor_at, width_in_dots

_PEAK_COLOR, _LANDMARK_COLOR = 0xFFE8A0, 0xB0E8FF
_ROOM_FOR_HEIGHTS = 300  # dots
_MAX_LETTERS = 24
_TOWN_RADIUS = 8.0  # meters, times the square root of the population
_CELLS_PER_LEVEL = 60  # the finest level of detail is drawn about this far
#: A peak's listed position may be some hundred meters out, so its summit is sought on this grid.
_SUMMIT_SEARCH = np.mgrid[-4:5, -4:5].reshape(2, 1, -1) * 100.0


class MapLabel(NamedTuple):
    """A MapLabel is a feature, and the point of the world at which it is named."""

    feature: Feature
    point: Vector

    def text(self, frame: Framebuffer) -> str:
        name, height = self.feature.name, self.feature.height
        name = name if len(name) <= _MAX_LETTERS else f"{name[: _MAX_LETTERS - 2]}…"
        return f"{name} {height}" if height and width_in_dots(frame) >= _ROOM_FOR_HEIGHTS else name

    def box(self, frame: Framebuffer, x: float, y: float, stalk: int) -> Rect:
        """Return the pixels that `draw` covers."""
        height = stalk + LINE_HEIGHT + 1
        width = text_width(self.text(frame)) + 2
        return anchor_at(frame, x, y, "center").rect(0, -height, width, height + 1)

    def draw(self, frame: Framebuffer, x: float, y: float, stalk: int) -> None:
        """Draw the name above a pixel, on a dotted stalk."""
        feature, foot = self.feature, anchor_at(frame, round(x), round(y), "center")
        color = WHITE if feature.is_town else _PEAK_COLOR if feature.height else _LANDMARK_COLOR
        foot.plate(0, -stalk, 3, stalk + 1, BLACK)
        foot.plate(0, -stalk, 1, stalk, color)
        foot.text(0, 1 - stalk - LINE_HEIGHT, self.text(frame), color)


def is_free(box: Rect, room: Rect, taken: list[Rect], gap: int) -> bool:
    """Return whether a box lies in a room and clear of other boxes, with a gap to spare."""
    left, top = box.x - gap, box.y - gap
    right, bottom = box.x + box.width + gap, box.y + box.height + gap
    if (
        left < room.x
        or top < room.y
        or right > room.x + room.width
        or bottom > room.y + room.height
    ):
        return False
    return not any(
        x < right and left < x + w and y < bottom and top < y + h for x, y, w, h in taken
    )


class _Index(NamedTuple):
    """An _Index lists the features from south to north, so that a band of them is one slice."""

    numbers: NDArray[np.intp]
    latitudes: NDArray[np.float64]
    longitudes: NDArray[np.float64]
    fames: NDArray[np.float64]


@cache
def load_index() -> _Index:
    _, _, latitudes, longitudes, fames, *_ = feature_columns()
    columns = np.array([latitudes, longitudes, fames], float)
    numbers = np.argsort(columns[0], kind="stable")
    return _Index(numbers, *np.ascontiguousarray(columns[:, numbers]))


def labels_near(
    land: Land, center: Vector, reach: float, count: int, near: float
) -> list[MapLabel]:
    """Return the labels that matter most within `reach`, in that order.

    A feature matters by its fame over the square of its distance, to which `near` is added.
    """
    if land.origin is None:
        return []
    index, (latitude, longitude) = load_index(), land.origin.coordinates(center.x, center.z)
    # Keep what is in a box of degrees, before the costly projection.
    degrees = math.degrees(1.01 * reach / EARTH_RADIUS)
    first, stop = index.latitudes.searchsorted([latitude - degrees, latitude + degrees])
    eastings = (index.longitudes[first:stop] - longitude + 180) % 360 - 180
    narrowing = math.cos(math.radians(min(abs(latitude) + degrees, 90)))
    rows = first + np.flatnonzero(np.abs(eastings) * narrowing < degrees)
    xs, zs = land.origin.locate(index.latitudes[rows], index.longitudes[rows])
    distances = np.hypot(xs - center.x, zs - center.z)
    # Past a heightmap's edges the land is made up, and has no names.
    is_kept = (distances < reach) & (abs(xs) < land.half_size[0]) & (abs(zs) < land.half_size[1])
    weights = is_kept * index.fames[rows] / (distances + near) ** 2
    best = np.argsort(-weights, kind="stable")[: min(4 * count, is_kept.sum())]
    nearby = [feature_at(number) for number in index.numbers[rows[best]].tolist()]
    is_district = _are_districts(nearby, xs[best] + 1j * zs[best])
    labels: dict[str, MapLabel] = {}  # A town and a landmark of one name get one label.
    for n in np.flatnonzero(~is_district)[:count].tolist():
        point = Vector(xs.item(best[n]), 0.0, zs.item(best[n]))
        labels.setdefault(nearby[n].name, MapLabel(nearby[n], point))
    return list(labels.values())


def _are_districts(nearby: list[Feature], positions: NDArray[np.complex128]) -> NDArray[np.bool_]:
    """Return which features are towns inside a much larger one. They would only crowd its name."""
    sizes = np.array([feature.fame * feature.is_town for feature in nearby])
    is_inside = np.abs(positions[:, None] - positions) < _TOWN_RADIUS * np.sqrt(sizes)
    return np.asarray((is_inside & (sizes > 3 * sizes[:, None])).any(axis=1) & (sizes > 0))


def set_on_ground(land: Land, labels: list[MapLabel], viewer: Vector) -> list[MapLabel]:
    """Raise each label to the surface that a viewer sees, and move a peak's to its summit."""
    if not labels:
        return []
    is_peak = np.array([[label.feature.height > 0] for label in labels])
    centers = np.array([(label.point.x, label.point.z) for label in labels]).T[..., None]
    xs, zs = positions = centers + _SUMMIT_SEARCH * is_peak
    # Far land is drawn coarsely, and finer heights there might have to be downloaded.
    cells_away = np.hypot(xs[:, 0] - viewer.x, zs[:, 0] - viewer.z) / land.cell
    levels = np.ceil(np.log2(np.maximum(cells_away / _CELLS_PER_LEVEL, 1))).astype(int)
    heights, preview = np.zeros(xs.shape), land.preview
    for level in set(levels.tolist()):
        points = np.rint(positions[:, levels == level] / land.cell).astype(np.int64)
        surface = preview.sample(points.reshape(2, -1), level).max(axis=0)
        heights[levels == level] = surface.reshape(points.shape[1:])
    summits = np.arange(len(labels)), heights.argmax(axis=1)
    found = np.column_stack([xs[summits], heights[summits], zs[summits]]).tolist()
    return [MapLabel(label.feature, Vector(*at)) for label, at in zip(labels, found, strict=True)]
