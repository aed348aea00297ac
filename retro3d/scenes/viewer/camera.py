"""The orbit camera. Lengths are in units of the model's radius, so every model moves alike."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.controls import Controls
from retro3d.geometry.camera import Camera, horizontal_fov
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import RIGHT, UP, Vector

_VERTICAL_FOV, _DEFAULT_PITCH = 32.0, 20.0
_FILL = 0.88  # At first the model fills this fraction of the frame's height or width.
_MAX_SLOPE = math.tan(math.radians(_VERTICAL_FOV / 2)) * _FILL
_DEGREES_PER_SECOND, _DEGREES_PER_COUNT = 120.0, 0.35
_ZOOM_PER_SECOND, _ZOOM_PER_NOTCH, _MIN_ZOOM, _MAX_ZOOM = 1.5, 0.2, -7.0, 3.0
_PAN_PER_COUNT = 0.003


class Framing(NamedTuple):
    """A Framing measures the space that a model sweeps as it turns about the vertical axis."""

    radius: float  # its greatest distance from the axis
    bottom: float
    distance: float  # From this far away, all its height is in view.


def find_framing(vertices: NDArray[np.float64]) -> Framing:
    x, y, z = vertices.T
    radii, pitch = np.hypot(x, z), math.radians(_DEFAULT_PITCH)
    distance = 0.1
    for toward in radii, -radii:  # A vertex looks highest or lowest when nearest or farthest.
        view_y = y * math.cos(pitch) - toward * math.sin(pitch)
        view_z = y * math.sin(pitch) + toward * math.cos(pitch)
        distance = max(distance, (view_z + np.abs(view_y) / _MAX_SLOPE).max())
    return Framing(float(radii.max()), float(y.min()), float(distance))


class Orbit(NamedTuple):
    """An Orbit says where the model is seen from."""

    yaw: float = 30.0  # degrees from the front, toward the model's left
    pitch: float = _DEFAULT_PITCH  # degrees above it
    zoom: float = 0.0  # doublings of the distance at which it fits
    pan_x: float = 0.0
    pan_y: float = 0.0

    def moved(self, controls: Controls, dt: float) -> "Orbit":
        """Return the orbit after one step. The model follows the mouse, as if it were held."""
        drag = _DEGREES_PER_COUNT if "orbit" in controls.held else 0.0
        pan = _PAN_PER_COUNT * 2**self.zoom if "pan" in controls.held else 0.0
        pitch = self.pitch + controls.pitch * _DEGREES_PER_SECOND * dt + controls.mouse_y * drag
        closer = controls.forward * _ZOOM_PER_SECOND * dt + controls.wheel * _ZOOM_PER_NOTCH
        return Orbit(
            self.yaw - controls.turn * _DEGREES_PER_SECOND * dt - controls.mouse_x * drag,
            _clamp(pitch, -90, 90),
            _clamp(self.zoom - closer, _MIN_ZOOM, _MAX_ZOOM),
            _clamp(self.pan_x - controls.mouse_x * pan + controls.strafe * 2**self.zoom * dt),
            _clamp(self.pan_y + controls.mouse_y * pan + controls.rise * 2**self.zoom * dt),
        )

    def lerp(self, other: "Orbit", t: float) -> "Orbit":
        return Orbit(*(a + (b - a) * t for a, b in zip(self, other, strict=True)))

    def camera(self, framing: Framing, aspect: float) -> Camera:
        fits_width = framing.radius * math.hypot(1, 1 / (_MAX_SLOPE * aspect))
        distance = max(framing.distance, fits_width) * 2**self.zoom
        orientation = Quaternion.about(UP, self.yaw) * Quaternion.about(RIGHT, -self.pitch)
        position = orientation.rotate(Vector(self.pan_x, self.pan_y, distance))
        return Camera(horizontal_fov(_VERTICAL_FOV, aspect), position, orientation, distance / 100)


def _clamp(value: float, low: float = -1.0, high: float = 1.0) -> float:
    return min(max(value, low), high)
