"""Play one scene in the window, with a video mode that can change as it runs."""

import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from statistics import median

from retro3d.app import background
from retro3d.app.audio import Audio
from retro3d.app.run import Run
from retro3d.app.screens.loop import opened_window, run_screen, run_while_loading
from retro3d.app.screens.menus import (
    EFFECT_KEYS,
    PauseMenu,
    cycle,
    effect_items,
    send_to_menu,
    step_effect,
    volume_item,
)
from retro3d.app.screens.scene_screen import SceneScreen
from retro3d.app.video_mode import VideoMode, for_window, size_name
from retro3d.app.video_output import VideoOutput
from retro3d.controls import Binding, Controls
from retro3d.errors import FileError
from retro3d.events import Event
from retro3d.formats.palette import PALETTE_NAMES
from retro3d.geometry.placement import Size
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import Scene
from retro3d.sdl.window import Window
from retro3d.ui import overlay
from retro3d.ui.layout import LEFT, MARGIN, anchor
from retro3d.ui.menu import Item, setting

_HEIGHTS = (90, 120, 144, 180, 240, 270, 360, 480, 540, 720, 1080, 1440, 2160)


class SingleView(SceneScreen):
    """A SingleView shows one scene, with its sound and a pause menu."""

    extra_keys = (
        ("F2/F3", "lower, higher resolution"),
        ("F4", "palette"),
        *((key, effect.title.lower()) for key, effect in EFFECT_KEYS.items()),
        ("F6", "frame times"),
    )

    def __init__(
        self,
        window: Window,
        run: Run,
        mode: VideoMode,
        audio: Audio | None = None,
        developer_keys: bool = True,
    ) -> None:
        self.developer_keys = developer_keys
        self._audio = audio or Audio(volume=0)
        self._menu: PauseMenu | None = None
        super().__init__(window, run)
        self._initial_mode = self.mode = for_window(mode, run.scene.window_size)
        self._video = VideoOutput(self.mode, window.canvas.size)
        self._times: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=60))
        self._shows_times = False
        self._palettes_dither: bool | None = None  # The palettes were last built for this.

    def start(self, run: Run) -> None:
        super().start(run)
        self._wants_restart = False
        self._audio.reset()

    def handle(self, event: Event) -> None:
        if self._menu and not self.shows_help:
            self._handle_menu_event(self._menu, event)
        super().handle(event)
        if event.kind == "drop" and self.run.record is not None:
            self.say("A file can't be opened during a recording.")
        elif event.kind == "drop":
            try:
                self._open(event.name, event.others)
            except FileError as error:
                self.say(first_lines(error), 10)

    def _open(self, path: str, others: tuple[str, ...]) -> None:
        """Give a dropped file to the scene, or else open it in the scene for its type."""
        if self.run.is_replay or not self.run.scene.open_dropped(path):
            if not self.developer_keys or hasattr(sys, "frozen"):
                return
            # An import statement would make PyInstaller ship every bundled scene with each game.
            open_file = resolve_name("retro3d.scenes.registry:open_file")
            self.start(load_run(self.window, partial(open_file, path, others)))
        self._set_paused(False)

    def _set_paused(self, is_paused: bool) -> None:
        self.is_paused = is_paused
        self._menu = self._make_menu() if is_paused else None
        self.close_help()  # The help would hide the menu.

    def _make_menu(self) -> PauseMenu:
        above = [Item("Resume", self._resume, lambda: "P")]
        if self._restarts_itself or self.run.rebuild:
            above.append(Item("Restart", self._restart))
        video_items = [
            setting("Resolution", self._resolution_name, self._change_resolution),
            setting("Palette", self._palette_name, self._change_palette),
            *effect_items(self),
        ]
        below = [
            volume_item(self._audio, self.say),
            Item("Quit", partial(self.press, "Escape"), lambda: "Esc"),
        ]
        return PauseMenu(above, video_items if self.developer_keys else [], below)

    def _handle_menu_event(self, menu: PauseMenu, event: Event) -> None:
        if event[:2] != ("pad", "b"):
            send_to_menu(menu.page, event, self._video)
        elif menu.can_go_back:
            menu.back()
        else:
            self._resume()

    def _resume(self) -> None:
        self._set_paused(False)
        self.window.devices.release()  # The button that resumed must not also act in the scene.

    @property
    def _restarts_itself(self) -> bool:
        """Return whether the scene binds "restart". If so, a restart is recorded as input."""
        return not self.run.is_replay and bool(self._restart_bindings)

    @property
    def _restart_bindings(self) -> list[Binding]:
        return [each for each in self.bindings if each.name == "restart"]

    def _restart(self) -> None:
        if self._restarts_itself:
            self._wants_restart = True
        elif self.run.rebuild:
            try:
                self.run.begin(self.run.rebuild())
            except FileError as error:
                self.say(first_lines(error), 10)
                return
            self.start(self.run)
        self._resume()

    def draw_pause(self, frame: Framebuffer) -> None:
        if self._menu:
            self._menu.page.draw(frame)

    def press(self, key: str) -> None:
        has_progress = self.run.scene.has_progress and not self.run.is_replay
        if key == "Escape" and self._menu and self._menu.can_go_back:
            self._menu.back()
        elif key == "P" or (key == "Escape" and has_progress and not self.is_paused):
            self._set_paused(not self.is_paused)
        elif self.waiting_for and any(key in each.keys for each in self._restart_bindings):
            self._restart()  # No step is taken now, so the scene would not see the key.
        else:
            super().press(key)

    def press_developer_key(self, key: str) -> None:
        if key in ("F2", "F3"):
            self._change_resolution(1 if key == "F3" else -1)
            self.say(self._resolution_name())
        elif key == "F4":
            self._change_palette(1)
            self.say(f"Palette: {self._palette_name()}")
        elif key in EFFECT_KEYS:
            self.say(step_effect(self, key))
        elif key == "F6":
            self._shows_times = not self._shows_times
        else:
            super().press_developer_key(key)

    def _palette_name(self) -> str:
        return Path(self.mode.palette_name or "none").name

    def _change_palette(self, by: int) -> None:
        names = list(
            dict.fromkeys(["none", *PALETTE_NAMES, self._initial_mode.palette_name or "none"])
        )
        self.mode = replace(self.mode, palette=cycle(names, self.mode.palette_name or "none", by))

    def _resolution_name(self) -> str:
        return size_name(self.mode.size(self.window.canvas.size))

    def _change_resolution(self, by: int) -> None:
        """Step to the next resolution of the initial aspect ratio, up to the window's size."""
        window = self.window.canvas.size
        higher = by > 0
        width, height = self._initial_mode.size(window)
        sizes = {rows: (max(round(width * rows / height), 1), rows) for rows in _HEIGHTS}
        sizes = {n: size for n, size in sizes.items() if size[0] <= window[0] and n <= window[1]}
        sizes[height] = (width, height)
        now = self.mode.size(window)[1]
        beyond = [rows for rows in sizes if rows != now and (rows > now) == higher]
        if beyond:
            res = size_name(sizes[min(beyond) if higher else max(beyond)])
            palette = self.mode.palette_name or "none"
            self.mode = replace(
                self.mode, res=res, aspect=self._initial_mode.aspect_name, palette=palette
            )

    def tick(self) -> None:
        super().tick()
        if self._wants_restart:
            self.waiting_for = ""
        self.wants_mouse = self.run.scene.uses_mouse
        is_covered = self.is_paused or self.shows_help
        if self.waits_for_focus and self.run.scene.has_progress and not is_covered:
            self._set_paused(True)  # This lets the player get ready before the game resumes.
        self._audio.tick(self.window.is_minimized or not self.is_running)

    def step(self, controls: Controls) -> None:
        start = time.perf_counter()
        if self._wants_restart:
            self._wants_restart = False
            controls = replace(controls, pressed=controls.pressed | self.run.scene.restart_actions)
        super().step(controls)
        if self.run.has_just_restarted:
            self._audio.stop()
        self._audio.listen(self.run.scene)
        self._times["update"].append(time.perf_counter() - start)

    def show(self, blend: float) -> None:
        canvas = self.window.canvas
        start = time.perf_counter()
        video = self._video = self._video.refitted(self.mode, canvas.size)
        video.draw(self.run.scene, blend)
        if self._shows_times:
            self._draw_times(video.frame)
        self.draw_overlay(video.frame)
        shown = video.finish()
        drawn = time.perf_counter()
        canvas.draw(shown, self.mode.scale)
        canvas.flip()
        self._times["draw"].append(drawn - start)
        self._times["present"].append(time.perf_counter() - drawn)
        self.keep(video.frame, shown, video.enlarged)
        if self.developer_keys and self._palettes_dither != self.mode.dither:
            self._palettes_dither = self.mode.dither
            background.start(partial(_build_palettes, self.mode.dither))

    def _draw_times(self, frame: Framebuffer) -> None:
        lines = [f"{name} {1000 * median(times):.2f} ms" for name, times in self._times.items()]
        text = "\n".join([size_name((frame.width, frame.height)), *lines])
        anchor(frame, LEFT, 0.25).text(MARGIN, 0, text, overlay.ACCENT)


def load_run(window: Window, build: Callable[[], Scene]) -> Run:
    """Build a scene behind the loading screen, print its warnings, and return a run of it."""
    scene = run_while_loading(window, build)
    for warning in scene.warnings:
        print(f"Warning\n{warning}", file=sys.stderr)
    return Run(scene, rebuild=build)


def first_lines(error: Exception) -> str:
    """Return as much of an error's message as fits in the window."""
    return "\n".join(line[-200:] for line in str(error).split("\n")[:2])


def _build_palettes(dither: bool) -> None:
    """Build and cache every palette's lookup table, which would otherwise delay a key press."""
    for name in PALETTE_NAMES:
        VideoOutput(VideoMode("32x32", palette=name, dither=dither), (32, 32))


def play(
    window: Window, run: Run, mode: VideoMode, audio: Audio, developer_keys: bool = True
) -> None:
    """Play a run in an open window, until it ends or the user leaves."""
    screen = SingleView(window, run, mode, audio, developer_keys)
    try:
        run_screen(window, screen)
    finally:
        audio.stop()


def play_in_window(
    run: Run,
    mode: VideoMode,
    size: Size | None,
    fullscreen: bool,
    volume: int | None,
    developer_keys: bool = True,
) -> None:
    """Open a window, and play a run in it."""
    with (
        opened_window(mode, size, fullscreen, run.scene.window_size) as window,
        Audio(volume) as audio,
    ):
        window.set_title(run.scene.title)
        play(window, run, mode, audio, developer_keys)
