"""The main loop, with a fixed timestep and interpolated frames, and the loading screen."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

import numpy as np

from retro3d.app import background, precompile
from retro3d.app.video_mode import VideoMode, for_window
from retro3d.controls import Binding, Controls
from retro3d.events import Event
from retro3d.geometry.placement import Size
from retro3d.gfx.draw2d.text import text_mask
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.progress import RUNNING
from retro3d.scenes.base import STEP, Scene
from retro3d.sdl.window import Window
from retro3d.ui.overlay import ACCENT

Result = TypeVar("Result")
# A slower machine plays in slow motion instead of falling ever further behind.
_MAX_STEPS_PER_FRAME = 8
_IDLE_SLEEP = 0.03  # seconds
_LOADING_SCREEN_DELAY = 0.4  # seconds, so that a quick job does not make the window flash
_COMPILING = "Compiling kernels\nOnly the first run takes this long"
_TITLE_BAR = 40  # pixels
_MIN_FILL = 0.8  # of the largest window that fits


class WindowClosed(Exception):
    """The user closed the window, which ends every screen in it."""


class LoadingCancelled(WindowClosed):
    """The user pressed Esc on the loading screen. Unless a menu catches this, the window closes."""


class Screen(ABC):
    """A Screen fills the window and takes its input: a scene, a comparison or the launcher."""

    bindings: tuple[Binding, ...] = ()
    is_done = wants_mouse = False
    #: A paused screen is redrawn only when this is set.
    is_stale = True

    @property
    def is_running(self) -> bool:
        """Return whether time passes. If not, the screen takes no steps and the mouse is free."""
        return True

    @abstractmethod
    def handle(self, event: Event) -> None: ...

    @abstractmethod
    def step(self, controls: Controls) -> None: ...

    @abstractmethod
    def show(self, blend: float) -> None:
        """Draw and present a frame, interpolated by `blend` between the last two steps."""

    def tick(self) -> None:  # noqa: B027
        """Do the work that is due on each pass of the loop, paused or not."""


def run_screen(window: Window, screen: Screen) -> None:
    """Run a screen until it is done. See Glenn Fiedler's article "Fix Your Timestep!"."""
    last = deadline = time.perf_counter()
    lag = 0.0  # This accumulates the time that has passed but is not yet simulated.
    window.devices.forget()
    while not screen.is_done:
        # Handle the window's events.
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

        # Take as many fixed steps as fit in the time that has passed.
        now = time.perf_counter()
        if is_idle:
            window.devices.forget()
        else:
            elapsed = min(now - last, _MAX_STEPS_PER_FRAME * STEP - lag)
            window.devices.mouse.spread(elapsed)
            lag += elapsed
        last = now
        while lag >= STEP and not screen.is_done:
            lag -= STEP
            screen.step(window.devices.take(screen.bindings, seconds_ago=lag))

        # Draw a frame.
        if not window.is_minimized and (screen.is_stale or not is_idle):
            screen.is_stale = False
            screen.show(min(lag / STEP, 1))
            screen.is_stale |= window.canvas.is_lost

        # Sleep a little less than a display period, so that vsync sets the pace where it works.
        period = 1 / (window.refresh_rate + 1)
        deadline = max(deadline + (_IDLE_SLEEP if is_idle else period), now)
        time.sleep(max(deadline - time.perf_counter(), 0))
    window.capture_mouse(False)


def run_while_loading(
    window: Window, job: Callable[[], Result], progress: Callable[[], float] | None = None
) -> Result:
    """Run a slow job on another thread, behind a loading screen that the user can close."""
    future = background.start(job)
    start = time.monotonic()
    while not wait([future], timeout=0.05).done:
        for event in window.events():
            if event.kind == "close" or event.name == "Escape":
                raise WindowClosed if event.kind == "close" else LoadingCancelled
        if progress or time.monotonic() - start > _LOADING_SCREEN_DELAY:
            jobs = {_COMPILING: progress()} if progress else RUNNING.copy()
            window.canvas.draw(_loading_screen(*next(iter(jobs.items()), ())), "nearest")
            window.canvas.flip()
    return future.result()


def compile_ahead(window: Window, scene: Scene) -> None:
    """Compile the kernels that a scene may need and the cache lacks, behind a progress bar."""
    if missing := precompile.missing_for_window(scene):
        try:
            job = partial(precompile.compile_variants, missing)
            run_while_loading(window, job, partial(precompile.fraction_ready, missing))
        finally:
            missing.clear()  # If the window was closed, this cancels the rest.


def _loading_screen(label: str = "Loading...", fraction: float | None = None) -> Framebuffer:
    """Draw the loading screen with NumPy alone, since no kernel may be compiled yet."""
    frame = Framebuffer(320, 180)
    if fraction is not None:
        bar = frame.pixels[104:110, 70:250]
        bar[:] = 0x30343F
        bar[:, : round(fraction * bar.shape[1])] = ACCENT
    for number, line in enumerate(label.splitlines()):
        text = np.where(text_mask(line) > 1, 0x909090 if number else 0xFFFFFF, 0)
        height, width = text.shape
        top = 68 + 15 * number
        left = (frame.width - width) // 2
        frame.pixels[top : top + height, left : left + width] = text
    return frame


@contextmanager
def opened_window(
    mode: VideoMode, size: Size | None, fullscreen: bool, requested: Size | None = None
) -> Iterator[Window]:
    """Open a window of `size`, or one that suits the mode. Closing it leaves the block quietly."""
    with Window() as window, suppress(WindowClosed):
        window.show(size or window_size(window.desktop, mode, requested), fullscreen)
        yield window


def window_size(desktop: Size, mode: VideoMode, requested: Size | None) -> Size:
    """Return the requested size if the desktop has room, or else one that fills most of it.

    That is the mode's largest whole multiple, unless it would leave much of the desktop unused.
    """
    if requested and requested[0] <= desktop[0] and requested[1] <= desktop[1]:
        return requested
    mode = for_window(mode, requested)
    available = desktop[0], max(desktop[1] - _TITLE_BAR, 1)
    rows, shape = mode.size(available)[1], mode.shape(available)
    fitting = min(available[1], available[0] / shape) + 1e-6
    height = fitting // rows * rows or fitting
    if height < _MIN_FILL * fitting and mode.scale != "integer":
        height = fitting
    return max(round(height * shape), 1), max(int(height), 1)
