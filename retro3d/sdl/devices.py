"""Read the keyboard, the mouse and gamepads into one `Controls` for each step."""

import math
from collections import Counter, deque
from typing import Any, NamedTuple

from retro3d.controls import Axis, Binding, Controls
from retro3d.keys import BUTTONS, MOUSE_BUTTONS, TRIGGERS
from retro3d.sdl.keyboard import label_names, physical_name
from retro3d.sdl.library import sdl2

_DEAD_ZONE = 0.18
# A trigger is pressed and released at different depths (hysteresis), so that it does not chatter.
_TRIGGER_DOWN, _TRIGGER_UP = 0.4, 0.25
_OTHER_AXIS = {"leftx": "lefty", "lefty": "leftx", "rightx": "righty", "righty": "rightx"}


def button_name(button: int) -> str:
    return str((sdl2.SDL_GameControllerGetStringForButton(button) or b"").decode())


def _raw_tilt(pad: Any, name: str) -> float:
    axis = sdl2.SDL_GameControllerGetAxisFromString(name.encode())
    return float(sdl2.SDL_GameControllerGetAxis(pad, axis) / 32767)


def _tilt(pad: Any, name: str) -> float:
    """Read a trigger or a stick's axis. The dead zone is radial, so a stick keeps its direction."""
    along = _raw_tilt(pad, name)
    across = _raw_tilt(pad, _OTHER_AXIS[name]) if name in _OTHER_AXIS else 0.0
    length = math.hypot(along, across)
    if length <= _DEAD_ZONE:
        return 0.0
    strength = (min(length, 1.0) - _DEAD_ZONE) / (1 - _DEAD_ZONE)
    return round(along / length * strength, 3)


class Devices:
    """Devices tracks input by names such as "physical W" (a position), "key Z" and "pad a"."""

    def __init__(self) -> None:
        #: This maps each held key or button to its names when pressed, which Shift may change.
        self._down: dict[str, set[str]] = {}
        self._pressed: set[str] = set()  # These wait for a step, so that no tap is lost.
        self._pads: dict[int, Any] = {}
        self.mouse = Mouse()
        #: This is the pointer's position in the frame, from 0 to 1 on each axis.
        self.pointer = (0.5, 0.5)
        self._wheel = 0.0
        self.has_focus = True

    def handle(self, event: Any) -> None:
        """Update the state from one SDL event."""
        if event.type in (sdl2.SDL_KEYDOWN, sdl2.SDL_KEYUP) and not event.key.repeat:
            keysym = event.key.keysym
            names = {f"key {name}" for name in label_names(keysym) if name}
            if physical := physical_name(keysym):
                names.add(f"physical {physical}")
            self._set(f"scancode {keysym.scancode}", names, event.type == sdl2.SDL_KEYDOWN)
        elif event.type in (sdl2.SDL_CONTROLLERBUTTONDOWN, sdl2.SDL_CONTROLLERBUTTONUP):
            name = f"pad {button_name(event.cbutton.button)}"
            self._set(name, {name}, event.type == sdl2.SDL_CONTROLLERBUTTONDOWN)
        elif event.type == sdl2.SDL_CONTROLLERAXISMOTION:
            self._move_trigger(event.caxis)
        elif event.type == sdl2.SDL_MOUSEMOTION:
            if sdl2.SDL_GetRelativeMouseMode() or event.motion.state:
                self.mouse.move(event.motion.xrel, event.motion.yrel)
        elif event.type in (sdl2.SDL_MOUSEBUTTONDOWN, sdl2.SDL_MOUSEBUTTONUP):
            if 1 <= event.button.button <= len(MOUSE_BUTTONS):
                name = f"key {MOUSE_BUTTONS[event.button.button - 1]}"
                self._set(name, {name}, event.type == sdl2.SDL_MOUSEBUTTONDOWN)
        elif event.type == sdl2.SDL_MOUSEWHEEL:
            self._wheel += event.wheel.preciseY or event.wheel.y  # A touchpad gives fractions.
            if event.wheel.y:
                self._pressed.add("key Wheel Up" if event.wheel.y > 0 else "key Wheel Down")
        elif event.type == sdl2.SDL_CONTROLLERDEVICEADDED:  # `which` is a device index here.
            if pad := sdl2.SDL_GameControllerOpen(event.cdevice.which):
                self._pads[sdl2.SDL_JoystickGetDeviceInstanceID(event.cdevice.which)] = pad
        elif event.type == sdl2.SDL_CONTROLLERDEVICEREMOVED:  # `which` is an instance id here.
            if pad := self._pads.pop(event.cdevice.which, None):
                sdl2.SDL_GameControllerClose(pad)
            for button in BUTTONS + TRIGGERS:
                self._down.pop(f"pad {button}", None)

    def release(self) -> None:
        """Treat every key and button as released."""
        self._down.clear()
        self.forget()

    def forget(self) -> None:
        """Drop the taps and motion that no step has taken."""
        self._pressed.clear()
        self._wheel = 0.0
        self.mouse.forget()

    def take(self, bindings: tuple[Binding, ...], seconds_ago: float = 0.0) -> Controls:
        """Return the input since the last call, for a step that ended `seconds_ago`."""
        active = self._pressed.union(*self._down.values())
        axes: Counter[str] = Counter()
        pressed, held = set(), set()
        for binding in bindings:
            if isinstance(binding, Axis):
                positive, negative = (f"physical {key}" in active for key in binding.keys)
                axes[binding.name] += positive - negative + self._pad_axis(binding, active)  # type: ignore[assignment]
                continue
            names = {f"pad {binding.pad}", *(f"key {key}" for key in binding.keys)}
            if names & self._pressed:
                pressed.add(binding.name)
            if names & active:
                held.add(binding.name)
        mouse_x, mouse_y = self.mouse.take(seconds_ago)
        wheel = round(self._wheel, 2)
        self._wheel = 0.0
        self._pressed.clear()
        return Controls(
            **axes,
            mouse_x=mouse_x,
            mouse_y=mouse_y,
            pressed=frozenset(pressed),
            held=frozenset(held),
            pointer_x=self.pointer[0],
            pointer_y=self.pointer[1],
            wheel=wheel,
        )

    def _move_trigger(self, motion: Any) -> None:
        axis = (sdl2.SDL_GameControllerGetStringForAxis(motion.axis) or b"").decode()
        if axis in TRIGGERS:
            name = f"pad {axis}"
            was_down = name in self._down
            is_down = motion.value / 32767 > (_TRIGGER_UP if was_down else _TRIGGER_DOWN)
            if is_down != was_down:
                self._set(name, {name}, is_down)

    def _set(self, source: str, names: set[str], is_down: bool) -> None:
        if is_down:
            self._down[source] = names
            self._pressed |= names
        else:
            self._down.pop(source, None)

    def _pad_axis(self, axis: Axis, active: set[str]) -> float:
        if not (self._pads and self.has_focus):
            return 0.0
        return sum(sign * self._pad_value(name, active) for sign, name in axis.pad_controls)

    def _pad_value(self, name: str, active: set[str]) -> float:
        if name in BUTTONS:
            return float(f"pad {name}" in active)
        return max((_tilt(pad, name) for pad in self._pads.values()), key=abs)


class _Stroke(NamedTuple):
    """A stroke is motion at a steady speed. A complex number holds the counts right and down."""

    start: float
    end: float
    motion: complex


class Mouse:
    """Mouse gives each step the motion of its own time span, whatever the frame rate.

    Giving a step all that has arrived would judder: at 144 Hz one step would get two frames'
    motion and the next three, and at 30 Hz every other step would get none.
    """

    def __init__(self) -> None:
        self._now = 0.0
        self._strokes: deque[_Stroke] = deque()
        self._fresh = self._due = 0j

    def move(self, right: float, down: float) -> None:
        self._fresh += complex(right, down)

    def spread(self, seconds: float) -> None:
        """Spread the motion since the last call evenly over this many seconds."""
        start = self._now
        self._now += seconds
        if self._fresh:
            self._strokes.append(_Stroke(start, self._now, self._fresh))
            self._fresh = 0j

    def take(self, seconds_ago: float) -> tuple[float, float]:
        """Return the motion up to `seconds_ago`. The rest waits for later steps."""
        self.spread(0.0)
        until = self._now - seconds_ago
        while self._strokes and self._strokes[0].end <= until:
            self._due += self._strokes.popleft().motion
        if self._strokes and self._strokes[0].start < until:
            start, end, motion = self._strokes[0]
            part = motion * (until - start) / (end - start)
            self._strokes[0] = _Stroke(until, end, motion - part)
            self._due += part
        # Short numbers keep recordings small. The rounding error carries over to the next step.
        right, down = round(self._due.real, 2), round(self._due.imag, 2)
        self._due -= complex(right, down)
        return right, down

    def forget(self) -> None:
        self._strokes.clear()
        self._fresh = self._due = 0j
