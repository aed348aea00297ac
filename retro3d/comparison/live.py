"""The live comparison: one simulation, drawn in several video modes at once."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from statistics import median

from retro3d.app.run import Run
from retro3d.app.screens.loop import run_screen, run_while_loading
from retro3d.app.screens.scene_screen import SceneScreen
from retro3d.app.settings import save_mode
from retro3d.app.video_mode import VideoMode, within_limits
from retro3d.app.video_output import VideoOutput
from retro3d.comparison import panes
from retro3d.comparison.plan import default_modes, labels
from retro3d.comparison.timing import timed
from retro3d.controls import Axis, Controls
from retro3d.errors import FileError
from retro3d.events import Event
from retro3d.geometry.placement import Rect, Size
from retro3d.gfx.color import WHITE
from retro3d.gfx.draw2d.shapes import fill_rect, outline_rect
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.resample import upscale
from retro3d.scenes.base import Scene
from retro3d.sdl.window import Window
from retro3d.ui.overlay import ACCENT, draw_help

_TIMES_KEPT, _TIMES_SHOWN = 3600, 30
_DIGITS = tuple("123456789")  # These keys choose modes, so the scene does not get them.
_HINT = "1-9 choose   Enter keep   F7 wipe   F8 magnify   H help"


class Comparison(SceneScreen):
    """A Comparison shows the modes in a grid, or two of them on either side of a wipe."""

    extra_keys = (
        ("1-9, F2/F3, click", "choose a setting"),
        ("Enter", "keep it as the default"),
        ("F7", "grid, or wipe (drag it)"),
        ("F8", "magnifier"),
    )

    def __init__(self, window: Window, run: Run, modes: Sequence[VideoMode]) -> None:
        super().__init__(window, run)
        self.bindings = tuple(
            replace(each, mouse=False) if isinstance(each, Axis) else each
            for each in self.bindings
            if not {*each.keys} & {*_DIGITS}
        )
        self._modes = modes
        self._frame_numbers = count()
        self.times = [deque[float](maxlen=_TIMES_KEPT) for _ in modes]
        self.kept: VideoMode | None = None
        #: The wipe shows the chosen mode on the right, and the one chosen before on the left.
        self.earlier, self.chosen = 0, len(modes) - 1
        self.is_wipe = self.has_magnifier = False
        self.divider = 0.5  # as a fraction of the width
        self.spot = (0.5, 0.5)  # under the magnifier
        #: The window's size before it grew to hold the labels, by its size afterwards.
        self._size_before: dict[Size, Size] = {}
        self._fit_window()

    def _fit_window(self) -> None:
        """Lay out the panes and the wipe, with the labels above them and the hint below."""
        self._size = width, height = within_limits(self.window.canvas.size)
        screen = self._size_before.get(self._size, self._size)
        self.videos = [VideoOutput(mode, screen) for mode in self._modes]
        self.canvas = Framebuffer(width, height)
        line = panes.label_height(screen)
        self._hint = Rect(0, height - line, width, line)
        self._grid = panes.grid(Rect(0, 0, width, height - line), self.videos, line)
        self._wipe = Rect(0, line, width, min(max(height - 2 * line, 1), screen[1]))
        self._names = labels(self._modes, screen)

    def _make_room_for_labels(self) -> int:
        """Make the window higher, so that no picture shrinks. Return the rows that were added."""
        width, height = self._size
        unlabeled = panes.grid(Rect(0, 0, width, height), self.videos, 0)
        lines = len({pane.cell.y for pane in unlabeled}) + 1
        added = self.window.grow(lines * self._hint.height)
        self._size_before = {(width, height + added): self._size}
        self._fit_window()
        return added

    def handle(self, event: Event) -> None:
        super().handle(event)
        if event.kind not in ("point", "drag", "click"):
            return
        if self.is_wipe and event.kind != "point":
            self.divider = min(max(event.x / self.canvas.width, 0), 1)
        for number, cell, clip in self._panes():
            rect = panes.pane_rect(self.videos[number], cell)
            if clip.contains(event.x, event.y) and rect.contains(event.x, event.y):
                self.spot = panes.spot_at(self.videos[number], rect, event.x, event.y)
            if event.kind == "click" and not self.is_wipe and cell.contains(event.x, event.y):
                self._choose(number)

    def press(self, key: str) -> None:
        super().press(key)
        if key in ("F2", "F3"):
            self._choose((self.chosen + (1 if key == "F3" else -1)) % len(self.videos))
        elif key in _DIGITS[: len(self.videos)]:
            self._choose(int(key) - 1)
        elif key == "F7":
            self.is_wipe = not self.is_wipe
        elif key == "F8":
            self.has_magnifier = not self.has_magnifier
        elif key == "Return":
            try:
                path = save_mode(self._modes[self.chosen])
                self.kept = self._modes[self.chosen]
                self.say(f"Windows now open with {self.kept.options()}\n{path}", 4)
            except FileError as error:
                self.say(f"The setting is not kept.\n{error}", 8)

    def _choose(self, number: int) -> None:
        if number != self.chosen:
            self.earlier, self.chosen = self.chosen, number

    def _panes(self) -> list[tuple[int, Rect, Rect]]:
        """Return each visible mode's index, its cell, and the part of the cell that shows."""
        if not self.is_wipe:
            return [(number, cell, cell) for number, (cell, _) in enumerate(self._grid)]
        split = round(self.divider * self._wipe.width)
        left = self._wipe._replace(width=split)
        right = self._wipe._replace(x=split, width=self._wipe.width - split)
        return [(self.earlier, self._wipe, left), (self.chosen, self._wipe, right)]

    def _draw_modes(self, blend: float) -> dict[int, Framebuffer]:
        """Draw and time each visible mode, and return its finished frame by index."""
        visible, shown = self._panes(), {}

        def draw(number: int, cell: Rect) -> None:
            video = self.videos[number]
            video.draw(self.run.scene, blend)
            shown[number] = video.finish(panes.pane_rect(video, cell).height)

        # The first finds the CPU's caches cold, so the modes take turns at going first, untimed.
        first = next(self._frame_numbers) % len(visible)
        for turn, (number, cell, _) in enumerate(visible[first:] + visible[:first]):
            seconds = timed(self.videos[number], draw, number, cell)
            if turn or len(visible) == 1 or not self.times[number]:
                self.times[number].append(seconds)
        return shown

    def compose(self, blend: float = 1.0, canvas: Framebuffer | None = None) -> None:
        """Draw the panes with their labels and magnifiers, and the wipe's divider."""
        canvas = canvas or self.canvas
        canvas.clear()
        shown = self._draw_modes(blend)
        for number, cell, clip in self._panes():
            video = self.videos[number]
            upscale(shown[number], canvas, panes.pane_rect(video, cell), video.mode.scale, clip)
            if self.has_magnifier:
                side = min(cell.width, cell.height) * 2 // 5
                left = clip.x + (clip.width - side) // 2
                top = clip.y + clip.height - side - self._hint.height
                panes.draw_crop(canvas, video, self.spot, Rect(left, top, side, side), zoom=2)
            if number == self.chosen and not self.is_wipe:
                outline_rect(canvas, *panes.pane_rect(video, cell), ACCENT, 2)
            above = clip._replace(y=0, height=clip.y) if self.is_wipe else self._grid[number].label
            panes.draw_label(canvas, above, self._label(number), number == self.chosen)
        if self.is_wipe:
            x = round(self.divider * canvas.width)
            fill_rect(canvas, x - 1, 0, 2, self._wipe.y + self._wipe.height, WHITE)
            fill_rect(canvas, x - 5, canvas.height // 2 - 24, 10, 48, WHITE)

    def _label(self, number: int) -> str:
        laps = self.times[number]
        recent = [laps[-n] for n in range(1, min(len(laps), _TIMES_SHOWN) + 1)]
        return f"{number + 1}:  {self._names[number]}   {1000 * median(recent):.2f} ms"

    def show(self, blend: float) -> None:
        if self._size != within_limits(self.window.canvas.size):
            self._fit_window()
        pixels, canvas = self.window.canvas.surface_pixels(), self.canvas
        if pixels is not None and pixels.shape == canvas.pixels.shape:
            canvas = Framebuffer.over(pixels)
        self.compose(blend, canvas)
        panes.draw_label(canvas, self._hint, _HINT)
        self.draw_overlay(canvas)
        self.keep(canvas, canvas)
        if canvas is self.canvas:
            self.window.canvas.draw(canvas, "nearest")
        self.window.canvas.flip()

    def watch(self) -> None:
        """Run in the window until the user leaves."""
        added = self._make_room_for_labels()
        run_while_loading(self.window, self._compile)
        run_screen(self.window, self)
        self.window.grow(-added)

    def _compile(self) -> None:
        self.step(Controls())
        self.compose()
        draw_help(self.canvas, self.extra_keys, 0)
        for laps in self.times:
            laps.clear()
        self.compose()  # This gives each mode a time that includes no compiling.


def compare_in_window(window: Window, scene: Scene, mode: VideoMode) -> VideoMode:
    """Compare a mode at four resolutions. Return the one that the user keeps, or else `mode`."""
    comparison = Comparison(window, Run(scene), default_modes(window.canvas.size, mode))
    comparison.watch()
    return comparison.kept or mode
