"""The keys that work whenever a scene runs in the window: help, pause and captures."""

import math
import time
from collections.abc import Callable

from retro3d.app.capture import Capture
from retro3d.app.run import Run
from retro3d.app.screens.loop import Screen, compile_ahead
from retro3d.controls import Controls, describe
from retro3d.events import Event
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import STEP
from retro3d.sdl.window import Window
from retro3d.ui import overlay

_PAD_KEYS = {"start": "P", "back": "Escape"}
_CAPTURE_KEYS = (("F12, F9", "screenshot, GIF"),)
_PLAYER_KEYS = (("P", "pause"), ("Alt+Enter", "fullscreen"), ("Esc", "quit"))


class SceneScreen(Screen):
    """SceneScreen is the base of the screens that run a scene."""

    #: A subclass lists the developer's keys that it adds here, for the help page.
    extra_keys: overlay.Rows = ()
    developer_keys = True

    def __init__(self, window: Window, run: Run) -> None:
        self.window = window
        self.capture = Capture()
        self.is_paused = False
        self._help_page: int | None = None
        self._help_page_count = 1
        self._message = ""
        self._message_until = math.inf
        self._wants_screenshot = False
        self.start(run)

    def start(self, run: Run) -> None:
        """Begin to show a run."""
        compile_ahead(self.window, run.scene)
        self.run = run
        self.bindings = run.scene.bindings
        # A Mac's F1 dims the screen, so help has a letter too, unless the scene needs it.
        self.help_key = "F1" if any("H" in binding.keys for binding in self.bindings) else "H"
        self.is_done = run.is_cut_off
        self._title = self.waiting_for = ""
        self.capture.clear()

    @property
    def shows_help(self) -> bool:
        return self._help_page is not None

    @property
    def waits_for_focus(self) -> bool:
        """Return whether to wait for the focus. A run that ends by itself needs no player."""
        ends_by_itself = self.run.length is not None or self.run.scene.ends_unattended
        return not (self.window.devices.has_focus or ends_by_itself)

    @property
    def is_running(self) -> bool:
        return not (self.is_paused or self.shows_help or self.waits_for_focus or self.waiting_for)

    def close_help(self) -> None:
        self._help_page = None

    def say(self, message: str, seconds: float = 2.5) -> None:
        """Show a message over the scene for a while."""
        self._message = message
        self._message_until = time.monotonic() + seconds
        self.is_stale = True

    def handle(self, event: Event) -> None:
        if event.kind in ("key", "pad"):
            self.press(event.name if event.kind == "key" else _PAD_KEYS.get(event.name, ""))

    def press(self, key: str) -> None:
        """Act on a key, given by its name."""
        if key == "Escape":
            self.is_done = True
        elif key == "P":
            self.is_paused = not self.is_paused
        elif key in ("F1", self.help_key):
            page = 0 if self._help_page is None else self._help_page + 1
            self._help_page = page if page < self._help_page_count else None
        elif self.developer_keys:
            self.press_developer_key(key)

    def press_developer_key(self, key: str) -> None:
        """Act on a key that a shipped game can turn off."""
        if key == "F12":
            self._wants_screenshot = True
        elif key == "F9":
            self.capture.gif()
            self.say("Saving a GIF...", 60)

    def tick(self) -> None:
        waiting_for = "" if self.run.is_replay else self.run.scene.waiting_for
        self.is_stale |= waiting_for != self.waiting_for
        self.waiting_for = waiting_for
        if message := self.capture.poll_message():
            self.say(message)
        if time.monotonic() > self._message_until:
            self.say("", math.inf)
        if self._title != self.run.scene.title:
            self._title = self.run.scene.title
            self.window.set_title(self._title)

    def step(self, controls: Controls) -> None:
        self.run.step(controls)
        self.is_done |= self.run.is_over(watched=True)

    def draw_overlay(self, frame: Framebuffer) -> None:
        """Draw the help page, or the pause notice and the message. Screenshots omit those two."""
        if self._help_page is not None:
            developer_rows = [*self.extra_keys, *_CAPTURE_KEYS] if self.developer_keys else []
            rows = [*describe(self.bindings), *developer_rows, *_PLAYER_KEYS]
            self._help_page_count = len(overlay.help_pages(frame, rows))
            overlay.draw_help(frame, rows, self._help_page, self.help_key)
            return
        if self.is_paused and not self._wants_screenshot:
            self.draw_pause(frame)
        elif self.waiting_for:
            overlay.draw_note(frame, self.waiting_for, 0.5, overlay.ACCENT)
        if self._message and not self._wants_screenshot:
            overlay.draw_note(frame, self._message, 0.36)  # This is below a scene's own notices.

    def draw_pause(self, frame: Framebuffer) -> None:
        overlay.draw_note(frame, "Paused", 0.5, overlay.ACCENT)

    def keep(
        self,
        frame: Framebuffer,
        shown: Framebuffer,
        enlarge: Callable[[Framebuffer], Framebuffer] = lambda frame: frame,
    ) -> None:
        """Capture `frame` for GIFs, and `shown`, which has the CRT effect too, for a screenshot.

        A screenshot is enlarged on another thread, so that the game does not stutter.
        """
        if self.developer_keys:
            self.capture.add_frame(frame, self.run.steps * STEP)
        if self._wants_screenshot:
            self._wants_screenshot = False
            copy = Framebuffer(shown.width, shown.height)
            copy.pixels = shown.pixels
            self.capture.screenshot(lambda: enlarge(copy))
