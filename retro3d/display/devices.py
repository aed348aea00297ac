"""Keyboard, mouse and gamepads, read into one `Controls`."""

import math
from collections import Counter
from functools import cache
from typing import Any

from retro3d.controls import Axis, Binding, Controls
from retro3d.display.sdl import sdl2

_DEAD_ZONE = 0.18


@cache
def _place(key: str) -> str:
    return f"place {sdl2.SDL_GetScancodeFromName(key.encode())}"


def key_name(keysym: Any) -> str:
    """What is printed on a key. On a layout that is not Latin, what a US keyboard has there."""
    name = sdl2.SDL_GetKeyName(keysym.sym).decode()
    is_digit_key = sdl2.SDL_SCANCODE_1 <= keysym.scancode <= sdl2.SDL_SCANCODE_0
    if not name.isascii() or (is_digit_key and name not in "+-"):  # AZERTY's digits need Shift
        return str(sdl2.SDL_GetScancodeName(keysym.scancode).decode())
    return str(name)


def button_name(button: int) -> str:
    return str((sdl2.SDL_GameControllerGetStringForButton(button) or b"").decode())


class Devices:
    """Keys and buttons are tracked by name: "place 26", "key W", "pad a"."""

    def __init__(self) -> None:
        self._down: set[str] = set()
        self._struck: set[str] = set()  # since the last step, so that a quick tap is not lost
        self._mouse = [0.0, 0.0]
        self._pads: dict[int, Any] = {}
        self.has_focus = True

    def handle(self, event: Any) -> None:
        if event.type in (sdl2.SDL_KEYDOWN, sdl2.SDL_KEYUP) and not event.key.repeat:
            keysym = event.key.keysym
            names = {f"place {keysym.scancode}", f"key {key_name(keysym)}"}
            self._set(names, event.type == sdl2.SDL_KEYDOWN)
        elif event.type in (sdl2.SDL_CONTROLLERBUTTONDOWN, sdl2.SDL_CONTROLLERBUTTONUP):
            name = f"pad {button_name(event.cbutton.button)}"
            self._set({name}, event.type == sdl2.SDL_CONTROLLERBUTTONDOWN)
        elif event.type == sdl2.SDL_MOUSEMOTION and sdl2.SDL_GetRelativeMouseMode():
            self._mouse[0] += event.motion.xrel
            self._mouse[1] += event.motion.yrel
        elif event.type == sdl2.SDL_CONTROLLERDEVICEADDED:  # `which` is a device index here
            if pad := sdl2.SDL_GameControllerOpen(event.cdevice.which):
                self._pads[sdl2.SDL_JoystickGetDeviceInstanceID(event.cdevice.which)] = pad
        elif event.type == sdl2.SDL_CONTROLLERDEVICEREMOVED:  # and an instance id here
            if pad := self._pads.pop(event.cdevice.which, None):
                sdl2.SDL_GameControllerClose(pad)
            self._down = {name for name in self._down if not name.startswith("pad ")}

    def release(self) -> None:
        self._down.clear()
        self.forget()

    def forget(self) -> None:
        """Drop the taps and motion that no step has taken."""
        self._struck.clear()
        self._mouse = [0.0, 0.0]

    def take(self, bindings: tuple[Binding, ...]) -> Controls:
        """The input since the last call."""
        active = self._down | self._struck
        axes: Counter[str] = Counter()
        pressed, held = set(), set()
        for binding in bindings:
            if isinstance(binding, Axis):
                positive, negative = (_place(key) in active for key in binding.keys)
                axes[binding.name] += positive - negative + self._pad_axis(binding.pad, active)  # type: ignore[assignment]
                continue
            names = {f"pad {binding.pad}", *(f"key {key}" for key in binding.keys)}
            if names & self._struck:
                pressed.add(binding.name)
            if names & active:
                held.add(binding.name)
        mouse_x, mouse_y = self._mouse
        self.forget()
        return Controls(
            **axes,
            mouse_x=mouse_x,
            mouse_y=mouse_y,
            pressed=frozenset(pressed),
            held=frozenset(held),
        )

    def _set(self, names: set[str], is_down: bool) -> None:
        if is_down:
            self._down |= names
            self._struck |= names
        else:
            self._down -= names

    def _pad_axis(self, pad: str, active: set[str]) -> float:
        if not (pad and self._pads and self.has_focus):
            return 0.0
        positive, _, negative = pad.partition(" ")
        if positive.startswith("-"):
            positive, negative = "", positive[1:]
        return self._pad_value(positive, active) - self._pad_value(negative, active)

    def _pad_value(self, name: str, active: set[str]) -> float:
        axis = sdl2.SDL_GameControllerGetAxisFromString(name.encode())
        if axis == sdl2.SDL_CONTROLLER_AXIS_INVALID:
            return float(f"pad {name}" in active)
        tilts = (sdl2.SDL_GameControllerGetAxis(pad, axis) / 32767 for pad in self._pads.values())
        tilt = max(tilts, key=abs)
        return round(math.copysign(max(abs(tilt) - _DEAD_ZONE, 0) / (1 - _DEAD_ZONE), tilt), 3)
