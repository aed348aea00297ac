"""Free look turns the pilot's head, or swings the chase camera around the aircraft."""

from retro3d.controls import Controls
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.smoothing import smooth_damp
from retro3d.geometry.vector import UP

_RATE, _DEGREES_PER_COUNT = 110.0, 0.15  # for keys and sticks each second, and for the mouse
_LOWEST, _HIGHEST = -80.0, 50.0  # degrees
_RETURN = 12.0  # a rate for smooth_damp


class FreeLook:
    def __init__(self) -> None:
        self.right = self.up = 0.0  # degrees from straight ahead
        self.rotation = Quaternion.about(UP, 0)
        self._is_returning = False

    @property
    def is_ahead(self) -> bool:
        return not (self.right or self.up)

    def update(self, controls: Controls, sensitivity: float, dt: float) -> None:
        """The view stays where it is left, until the action "ahead" brings it back."""
        mouse = _DEGREES_PER_COUNT * sensitivity * ("look" in controls.held)
        right = controls.turn * _RATE * dt + controls.mouse_x * mouse
        up = controls.rise * _RATE * dt - controls.mouse_y * mouse
        if right or up:
            self._is_returning = False
            self.right = (self.right + right + 180) % 360 - 180
            self.up = min(max(self.up + up, _LOWEST), _HIGHEST)
        elif self._is_returning or "ahead" in controls.pressed:
            self._is_returning = abs(self.right) + abs(self.up) > 0.5
            left_over = smooth_damp(1.0, 0.0, _RETURN, dt) * self._is_returning
            self.right, self.up = self.right * left_over, self.up * left_over
        else:
            return
        self.rotation = Quaternion.about(UP, -self.right).turned(self.up, 0, 0)
