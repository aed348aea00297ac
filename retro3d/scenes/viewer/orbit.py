"""Where a model is seen from. Lengths are in the model's radius, so any model moves alike."""

from typing import NamedTuple

from retro3d.controls import Controls

RESTING_PITCH = 20.0
_DEGREES_PER_SECOND, _DEGREES_PER_COUNT = 120.0, 0.35
_DOUBLINGS_PER_SECOND, _DOUBLINGS_PER_NOTCH = 1.5, 0.2
_NEAREST, _FARTHEST = -7.0, 3.0
_RADII_PER_COUNT = 0.003


class Orbit(NamedTuple):
    yaw: float = 30.0  # degrees from the front, towards the model's left
    pitch: float = RESTING_PITCH  # degrees above it
    zoom: float = 0.0  # doublings of the distance that frames it
    pan_x: float = 0.0
    pan_y: float = 0.0

    def moved(self, controls: Controls, dt: float) -> "Orbit":
        """The model follows the mouse, as if it were held."""
        drag = _DEGREES_PER_COUNT if "orbit" in controls.held else 0.0
        slide = _RADII_PER_COUNT * 2**self.zoom if "pan" in controls.held else 0.0
        pitch = self.pitch + controls.pitch * _DEGREES_PER_SECOND * dt + controls.mouse_y * drag
        closer = (
            controls.forward * _DOUBLINGS_PER_SECOND * dt + controls.wheel * _DOUBLINGS_PER_NOTCH
        )
        return Orbit(
            self.yaw - controls.turn * _DEGREES_PER_SECOND * dt - controls.mouse_x * drag,
            _within(pitch, -90, 90),
            _within(self.zoom - closer, _NEAREST, _FARTHEST),
            _within(self.pan_x - controls.mouse_x * slide + controls.strafe * 2**self.zoom * dt),
            _within(self.pan_y + controls.mouse_y * slide + controls.rise * 2**self.zoom * dt),
        )

    def lerp(self, other: "Orbit", share: float) -> "Orbit":
        return Orbit(*(a + (b - a) * share for a, b in zip(self, other, strict=True)))


def _within(value: float, low: float = -1.0, high: float = 1.0) -> float:
    return min(max(value, low), high)
