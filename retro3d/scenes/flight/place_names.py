"""Name the towns and peaks that are in sight.

A name must not flicker, so one that is shown is favored over newcomers, outlasts a moment
behind a ridge, and once it has gone stays away for a while.
"""

import math
from typing import NamedTuple

import numpy as np

from retro3d.geometry.camera import Camera
from retro3d.geometry.placement import Rect
from retro3d.geometry.vector import Vector
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.flight.labels import MapLabel, is_free, labels_near, set_on_ground
from retro3d.scenes.land.fields import Land
from retro3d.ui.layout import width_in_dots

_CANDIDATES = 24
_REFRESH_DISTANCE, _REFRESH_SECONDS = 1500.0, 2.0
_CLEAR_AIR = 0.9  # of the fog's distance; nothing further off is named
_NEAR = 1500.0  # meters; of the features that are nearer than this, fame decides
_LEAST_WEIGHT = 10_000 / 15_000**2  # a town of 10,000 is named from about 15 km
_LOYALTY = 6.0  # a newcomer must matter this many times as much, to take a name's room
_LIFT = 40.0  # meters; a name is hidden only if this much above its ground is hidden too
_OWN_SLOPES = 0.88  # land further than this fraction of the way to a feature is part of it
_GRACE, _REST = 0.3, 1.5  # seconds
_STALK, _NEWCOMER_GAP = 5, 4  # dots
_DOTS_PER_NAME, _MAX_NAMES = 55, 8


class _Sighting(NamedTuple):
    label: MapLabel
    u: float  # fractions of the frame's width and height
    v: float
    is_clear: bool
    weight: float  # how much it matters


class PlaceNames:
    def __init__(self, land: Land) -> None:
        self._land = land
        self._labels: list[MapLabel] = []
        self._points = np.zeros((0, 3))
        self._center, self._revision, self._found_at = Vector(math.inf, 0, 0), 0, 0.0
        self._seconds = 0.0
        self._sightings: list[_Sighting] = []
        self._last_clear: dict[str, float] = {}  # when each name that is shown was last in sight
        self._resting_until: dict[str, float] = {}

    def _refresh(self, position: Vector, reach: float) -> None:
        has_moved = math.dist(position, self._center) > _REFRESH_DISTANCE
        is_due = abs(self._seconds - self._found_at) > _REFRESH_SECONDS
        if has_moved or (is_due and self._revision != self._land.revision):
            self._center, self._found_at = position, self._seconds
            self._revision = self._land.revision
            labels = labels_near(self._land, position, reach, _CANDIDATES, _NEAR)
            # A name that is in use stays, even if others now matter more.
            names = {label.feature.name for label in labels}
            shown = self._last_clear.keys() - names
            labels += [label for label in self._labels if label.feature.name in shown]
            self._labels = set_on_ground(self._land, labels, position)
            self._points = np.array([label.point for label in self._labels]).reshape(-1, 3)

    def look(self, frame: Framebuffer, camera: Camera, fog_distance: float, seconds: float) -> None:
        """Find what is in sight, from the depths of the land that has just been drawn."""
        if seconds < self._seconds:  # The flight has restarted.
            self._last_clear, self._resting_until = {}, {}
        self._seconds, self._sightings, reach = seconds, [], _CLEAR_AIR * fog_distance
        self._refresh(camera.position, reach + _REFRESH_DISTANCE)
        # Project all the points at once. `x` and `y` come out in frames, times the depth.
        axes, focal = camera.orientation, 0.5 / camera.half_width()
        right, up = axes.right * focal, axes.up * (focal * frame.aspect)
        projected = (self._points - camera.position) @ np.array([right, up, axes.forward]).T
        for label, (x, y, depth) in zip(self._labels, projected.tolist(), strict=True):
            if 2 * max(abs(x), abs(y)) < depth:
                u, v = 0.5 + x / depth, 0.5 - y / depth
                row = int((v - _LIFT * focal * frame.aspect / depth) * frame.height) - 1
                inv_depth = frame.depth.item(max(row, 0), int(u * (frame.width - 1)))
                distance = math.dist(label.point, camera.position)
                weight = label.feature.fame / (distance + _NEAR) ** 2
                is_clear = inv_depth * depth * _OWN_SLOPES < 1 and distance < reach
                self._sightings.append(
                    _Sighting(label, u, v, weight * is_clear > _LEAST_WEIGHT, weight)
                )

    def draw(self, frame: Framebuffer, room: Rect, taken: list[Rect]) -> None:
        """Draw as many of the names that `look` found as suit the room, clear of `taken`."""
        now, before, shown = self._seconds, self._last_clear, dict[str, float]()
        taken, most = taken.copy(), min(width_in_dots(frame) // _DOTS_PER_NAME, _MAX_NAMES)

        def priority(sighting: _Sighting) -> float:
            return sighting.weight * (_LOYALTY if sighting.label.feature.name in before else 1)

        for label, u, v, is_clear, _ in sorted(self._sightings, key=priority, reverse=True):
            name = label.feature.name
            last_clear = now if is_clear else before.get(name, -math.inf)
            if now - last_clear > _GRACE or now < self._resting_until.get(name, now):
                continue
            x, y = u * frame.width, v * frame.height
            box = label.box(frame, x, y, _STALK)
            gap = 0 if name in before else _NEWCOMER_GAP * frame.ui_scale
            if len(shown) < most and is_free(box, room, taken, gap):
                label.draw(frame, x, y, _STALK)
                taken.append(box)
                shown[name] = last_clear
        if gone := before.keys() - shown.keys():
            resting = {name: until for name, until in self._resting_until.items() if until > now}
            self._resting_until = resting | dict.fromkeys(gone, now + _REST)
        self._last_clear = shown
