"""The one loop: events, fixed steps, a frame, and sleep."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from typing import TypeVar

import numpy as np

from retro3d.app import background
from retro3d.app.video_mode import VideoMode
from retro3d.controls import Binding, Controls
from retro3d.events import Event
from retro3d.geometry.placement import Size
from retro3d.gfx.draw2d.text import stencil_of
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import STEP
from retro3d.sdl.window import Window

Result = TypeVar("Result")
# A slower machine plays in slow motion instead of falling ever further behind.
_MAX_STEPS_PER_FRAME = 8
_IDLE_SLEEP = 0.03
_TITLE_BAR = 40


class WindowClosed(Exception):
    """The user closed the window, which ends every screen in it."""


class Screen(ABC):
    """What fills the window: a scene, a comparison or the launcher."""

    bindings: tuple[Binding, ...] = ()
    is_done = wants_mouse = False
    #: Set when a paused screen has something new to show.
    is_stale = True

    @property
    def is_running(self) -> bool:
        """Whether time passes for it. If not, it takes no steps and the mouse is free."""
        return True

    @abstractmethod
    def handle(self, event: Event) -> None: ...

    @abstractmethod
    def step(self, controls: Controls) -> None: ...

    @abstractmethod
    def show(self, blend: float) -> None:
        """Draw, and present on the window's canvas."""

    def tick(self) -> None:  # noqa: B027
        """Called on each pass of the loop, paused or not."""


def run_screen(window: Window, screen: Screen) -> None:
    last = deadline = time.perf_counter()
    lag = 0.0
    window.devices.forget()
    while not screen.is_done:
        for event in window.events():
            if event.kind == "close":
                raise WindowClosed
            if event == Event("key", "Alt+Return"):
                window.toggle_fullscreen()
            screen.is_stale = True
            screen.handle(event)
        screen.tick()
        is_idle = window.is_minimized or not screen.is_running
        window.capture_mouse(screen.wants_mouse and not is_idle)
        now = time.perf_counter()
        if is_idle:
            window.devices.forget()
        else:
            passed = min(now - last, _MAX_STEPS_PER_FRAME * STEP - lag)
            window.devices.mouse.spread(passed)
            lag += passed
        last = now
        while lag >= STEP and not screen.is_done:
            lag -= STEP
            screen.step(window.devices.take(screen.bindings, seconds_ago=lag))
        if not window.is_minimized and (screen.is_stale or not is_idle):
            screen.is_stale = False
            screen.show(min(lag / STEP, 1))
            screen.is_stale |= window.canvas.is_lost
        # A little faster than the display, so that vsync sets the pace wherever it works.
        period = 1 / (window.refresh_rate + 1)
        deadline = max(deadline + (_IDLE_SLEEP if is_idle else period), now)
        time.sleep(max(deadline - time.perf_counter(), 0))
    window.capture_mouse(False)


def prepare(window: Window, job: Callable[[], Result]) -> Result:
    """Do a job that may compile kernels, while the window stays alive and says so."""
    future, start = background.start(job), time.monotonic()
    while not wait([future], timeout=0.05).done:
        if any(event.kind == "close" or event.name == "Escape" for event in window.events()):
            raise WindowClosed
        if (seconds := time.monotonic() - start) > 0.4:
            show_waiting(window, seconds)
    return future.result()


def show_waiting(window: Window, seconds: float = 0.0) -> None:
    """Drawn with NumPy alone, since the text kernel may be among those that are compiling."""
    frame = Framebuffer(320, 180)
    lines = (
        "Loading, and compiling the kernels",
        "Only a first run takes this long",
        "·" * int(seconds * 4 % 24),
    )
    for number, line in enumerate(lines):
        ink = np.where(stencil_of(line) > 1, 0x909090 if number else 0xFFFFFF, 0)
        top, left = 68 + 15 * number, (frame.width - ink.shape[1]) // 2
        frame.pixels[top : top + len(ink), left : left + ink.shape[1]] = ink
    window.canvas.draw(frame, "nearest")
    window.canvas.flip()


@contextmanager
def opened_window(
    mode: VideoMode, size: Size | None, fullscreen: bool, asked: Size | None = None
) -> Iterator[Window]:
    """A window of `size`, or one that suits the setting. Closing it leaves the block quietly."""
    with Window() as window, suppress(WindowClosed):
        window.show(size or window_size(window.desktop, mode, asked), fullscreen)
        yield window


def window_size(desktop: Size, mode: VideoMode, asked: Size | None) -> Size:
    """What a scene asks for, as far as it fits, or the largest whole multiple that does."""
    if asked:
        return min(asked[0], desktop[0]), min(asked[1], desktop[1])
    room = desktop[0], max(desktop[1] - _TITLE_BAR, 1)
    rows, shape = mode.size(room)[1], mode.shape(room)
    fitting = min(room[1], room[0] / shape) + 1e-6
    height = fitting // rows * rows or fitting
    return max(round(height * shape), 1), max(int(height), 1)
