"""The window and its events. Use it from the main thread only, as macOS requires."""

import ctypes
import locale
import os
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, Self

from retro3d.errors import DisplayError
from retro3d.events import Event
from retro3d.geometry.placement import Size
from retro3d.sdl.canvas import WindowCanvas
from retro3d.sdl.devices import Devices, button_name
from retro3d.sdl.keyboard import key_name
from retro3d.sdl.library import checked, sdl2

_HEADLESS_DRIVERS = (b"offscreen", b"dummy", b"evdev")
_NO_DISPLAY = (
    "there is no display to open a window on; "
    "--save FILE, or retro3d.render in Python, draws a picture without one"
)
_REPEATING_KEYS = ("Up", "Down", "Left", "Right")
_PLAUSIBLE_RATES = range(23, 1001)  # Hz
_DEFAULT_RATE = 60


class Window:
    """A Window starts hidden, so that the desktop's size can decide its own. `show` reveals it."""

    def __init__(self, vsync: bool = True) -> None:
        sdl2.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")  # Python handles Ctrl-C.
        sdl2.SDL_SetHint(b"SDL_WINDOWS_DPI_AWARENESS", b"permonitorv2")
        with ExitStack() as stack:
            if sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_VIDEO) < 0:
                raise DisplayError(_NO_DISPLAY)
            stack.callback(sdl2.SDL_Quit)
            # With no display SDL falls back on a driver that shows nothing, and reports success.
            driver = sdl2.SDL_GetCurrentVideoDriver()
            if driver in _HEADLESS_DRIVERS and not os.environ.get("SDL_VIDEODRIVER"):
                raise DisplayError(_NO_DISPLAY)
            sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER)  # If it fails, keys still work.
            flags = (
                sdl2.SDL_WINDOW_HIDDEN | sdl2.SDL_WINDOW_RESIZABLE | sdl2.SDL_WINDOW_ALLOW_HIGHDPI
            )
            middle = sdl2.SDL_WINDOWPOS_CENTERED  # of the main monitor
            window = sdl2.SDL_CreateWindow(b"retro3d", middle, middle, 640, 360, flags)
            self._window = checked(window, "opening the window")
            stack.callback(sdl2.SDL_DestroyWindow, window)
            self.canvas = WindowCanvas(window, vsync)
            stack.callback(self.canvas.close)
            self._resources = stack.pop_all()
        sdl2.SDL_StopTextInput()  # Otherwise a held key would bring up an accent menu.
        self.devices = Devices()
        self._has_mouse = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    @property
    def desktop(self) -> Size:
        """Return the desktop's size without its task bars."""
        bounds = sdl2.SDL_Rect()
        checked(sdl2.SDL_GetDisplayUsableBounds(self._display, bounds), "measuring the desktop")
        return bounds.w, bounds.h

    @property
    def refresh_rate(self) -> int:
        """Return the refresh rate in Hz. Some drivers and virtual displays report nonsense."""
        mode = sdl2.SDL_DisplayMode()
        sdl2.SDL_GetCurrentDisplayMode(self._display, mode)
        return int(mode.refresh_rate) if mode.refresh_rate in _PLAUSIBLE_RATES else _DEFAULT_RATE

    @property
    def is_minimized(self) -> bool:
        return bool(sdl2.SDL_GetWindowFlags(self._window) & sdl2.SDL_WINDOW_MINIMIZED)

    @property
    def _display(self) -> int:
        return max(int(sdl2.SDL_GetWindowDisplayIndex(self._window)), 0)

    def show(self, size: Size, fullscreen: bool = False) -> None:
        # Stay on the monitor that `desktop` measured. Resizing could move the window to another.
        middle = sdl2.SDL_WINDOWPOS_CENTERED_DISPLAY(self._display)
        sdl2.SDL_SetWindowSize(self._window, *size)
        sdl2.SDL_SetWindowPosition(self._window, middle, middle)
        sdl2.SDL_ShowWindow(self._window)
        if fullscreen:
            self.toggle_fullscreen()
        sdl2.SDL_PumpEvents()

    def grow(self, rows: int) -> int:
        """Add rows of pixels to the height, if the desktop has room. Return how many it added."""
        width, height = ctypes.c_int(), ctypes.c_int()
        sdl2.SDL_GetWindowSize(self._window, width, height)
        points = height.value + round(rows * height.value / self.canvas.size[1])
        if not rows or points < 1 or max(points, height.value) >= self.desktop[1]:
            return 0
        self.show((width.value, points))
        return rows

    def set_title(self, title: str) -> None:
        with ExitStack() as stack:
            # Under a UTF-8 locale X11 gets the title in a form that tools such as xdotool can't
            # read. Elsewhere leave the locale alone: Windows can't set some of its own by name.
            if sdl2.SDL_GetCurrentVideoDriver() == b"x11" and title.isascii():
                stack.callback(locale.setlocale, locale.LC_CTYPE, locale.setlocale(locale.LC_CTYPE))
                locale.setlocale(locale.LC_CTYPE, "C")
            sdl2.SDL_SetWindowTitle(self._window, title.encode(errors="replace"))

    def toggle_fullscreen(self) -> None:
        is_full = sdl2.SDL_GetWindowFlags(self._window) & sdl2.SDL_WINDOW_FULLSCREEN
        flags = 0 if is_full else sdl2.SDL_WINDOW_FULLSCREEN_DESKTOP
        sdl2.SDL_SetWindowFullscreen(self._window, flags)

    def capture_mouse(self, wanted: bool) -> None:
        """Grab or free the mouse. If the system refuses a grab, the keys still steer."""
        wanted = wanted and self.devices.has_focus
        if wanted != self._has_mouse:
            self._has_mouse = wanted
            sdl2.SDL_SetRelativeMouseMode(wanted)

    def events(self) -> Iterator[Event]:
        """Yield the pending events, and pass each to `devices` too."""
        raw = sdl2.SDL_Event()
        dropped: list[str] = []
        while sdl2.SDL_PollEvent(raw):
            self.devices.handle(raw)
            event = self._translate(raw)
            if event and event.kind == "drop" and sdl2.SDL_HasEvent(sdl2.SDL_DROPFILE):
                dropped.append(event.name)  # Files that are dropped together make one event.
            elif event and event.kind == "drop":
                yield event._replace(others=tuple(dropped))
                dropped.clear()
            elif event:
                yield event

    def _translate(self, raw: Any) -> Event | None:
        match raw.type:
            case sdl2.SDL_QUIT:
                return Event("close")
            case sdl2.SDL_KEYDOWN:
                name = key_name(raw.key.keysym).replace("Keypad Enter", "Return")
                if not raw.key.repeat or name in _REPEATING_KEYS:
                    has_alt = raw.key.keysym.mod & sdl2.KMOD_ALT
                    return Event("key", f"Alt+{name}" if has_alt else name)
            case sdl2.SDL_CONTROLLERBUTTONDOWN:
                return Event("pad", button_name(raw.cbutton.button))
            case sdl2.SDL_MOUSEMOTION:
                is_drag = raw.motion.state & sdl2.SDL_BUTTON_LMASK
                event = self._pointer("drag" if is_drag else "point", raw.motion)
                # Freeing the mouse reports a motion of 0, which must not choose a menu's item.
                return event if raw.motion.xrel or raw.motion.yrel else None
            case sdl2.SDL_MOUSEBUTTONDOWN if raw.button.button == sdl2.SDL_BUTTON_LEFT:
                return self._pointer("click", raw.button)
            case sdl2.SDL_MOUSEWHEEL:
                return Event("wheel", y=raw.wheel.y)
            case sdl2.SDL_DROPFILE | sdl2.SDL_DROPTEXT:
                path = os.fsdecode(raw.drop.file)
                # The text is ours to free. ctypes hides its address, so read the field again.
                sdl2.SDL_free(ctypes.c_void_p.from_buffer(raw.drop, type(raw.drop).file.offset))
                return Event("drop", path) if raw.type == sdl2.SDL_DROPFILE else None
            case sdl2.SDL_RENDER_DEVICE_RESET | sdl2.SDL_RENDER_TARGETS_RESET:
                self.canvas.drop_textures()
                return Event("expose")
            case sdl2.SDL_WINDOWEVENT:
                if raw.window.event == sdl2.SDL_WINDOWEVENT_FOCUS_LOST:
                    self.devices.has_focus = False
                    self.devices.release()
                    self.capture_mouse(False)
                elif raw.window.event == sdl2.SDL_WINDOWEVENT_FOCUS_GAINED:
                    self.devices.has_focus = True
                return Event("expose")
        return None

    def _pointer(self, kind: str, position: Any) -> Event:
        """Return a pointer event in window pixels, and update the pointer's position."""
        points = ctypes.c_int()
        sdl2.SDL_GetWindowSize(self._window, points, None)
        pixels_per_point = self.canvas.size[0] / max(points.value, 1)
        x, y = position.x * pixels_per_point, position.y * pixels_per_point
        if not self._has_mouse:
            left, top, width, height = self.canvas.viewport or (0, 0, *self.canvas.size)
            # Short numbers keep recordings small.
            u = (x + 0.5 - left) / width
            v = (y + 0.5 - top) / height
            self.devices.pointer = round(u, 4), round(v, 4)
        return Event(kind, x=x, y=y)
