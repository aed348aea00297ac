"""Starting a program on a private display, and waiting until its picture is ready."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from retro3d.grader.checklist import Item, Result, Status
from retro3d.grader.dialect import Dialect
from retro3d.grader.program import Process, Program
from retro3d.grader.window.display import PrivateDisplay

CLICK = "a click"
TITLE_KEYS = ("Return", "space", "p", CLICK)  # those that start a game from its title screen
# All times are the program's own, so they leave out what it spends waiting for a core.
_POLL_SECONDS = 0.02
_START_SECONDS = 20  # for a window to open
_DRAW_SECONDS = 5  # for it to show something
_QUIET_SECONDS = 0.1  # without a change, while it keeps drawing
_IDLE_SECONDS = 0.4  # without a change, if it does not
_RESTLESS_SECONDS = 2  # after which a picture that keeps changing is taken as it is
_QUIET_FRAMES = 2
_MAX_MEMORY = 2**31
_HORIZON = 0.42, 0.58  # These rows show walls, and seldom a gun, a minimap or a counter.
_THUMBNAIL = 160, 16
_TOLERANCE = 24  # levels
_STILL, _NEW_SCREEN = 0.004, 0.3  # fractions of the pixels at the horizon
_MAX_WIDTH = 960  # A screenshot is reduced to this, which is quicker to judge.


class Stopped(Exception):
    """The program stopped before a check was done. The message says how, as a clause."""

    def __init__(self, how: str, process: Process) -> None:
        super().__init__(how)
        self.is_crash, self.output = bool(process.crash), process.output

    def result(self, item: Item, when: str) -> Result:
        """Return a fault if it crashed. Otherwise the item is only left unchecked."""
        status = Status.FAULT if self.is_crash else Status.NOT_CHECKED
        return Result(item, status, f"{when}, {self}.", output=self.output)


@dataclass
class Game:
    """A Game is one run of the program, with the display that it draws on."""

    process: Process
    display: PrivateDisplay
    patience: float
    always_draws: bool  # If so, a pause in its drawing is only a slow frame.

    @property
    def center(self) -> tuple[int, int]:
        width, height = self.display.size()
        return width // 2, height // 2

    def poll(self, seconds: float) -> Iterator[float]:
        """Yield the time that has passed, until `seconds` have. Raise Stopped if it has ended."""
        start = self.process.seconds
        while (passed := self.process.seconds - start) < seconds * self.patience:
            yield passed
            if (code := self.process.wait(_POLL_SECONDS)) is not None:
                raise Stopped(self.process.crash or f"it ended with code {code}", self.process)
            if self.process.usage().memory > _MAX_MEMORY:
                raise Stopped("it took more than 2 GB of memory", self.process)

    def wait_for_picture(self) -> None:
        if not any(self.display.size()[0] for _ in self.poll(_START_SECONDS)):
            raise Stopped("it opened no window", self.process)
        any(self.display.is_drawn() for _ in self.poll(_DRAW_SECONDS))

    def is_drawing(self) -> bool:
        """Return whether it goes on drawing by itself."""
        enough = self.display.frames() + _QUIET_FRAMES
        return any(self.display.frames() >= enough for _ in self.poll(_RESTLESS_SECONDS))

    def screenshot(self) -> Image.Image:
        """Wait until the view has come to rest, and return the window's picture."""
        last, changed_at, frames = None, 0.0, 0
        for now in self.poll(_RESTLESS_SECONDS):
            strip = self.display.screenshot(*_HORIZON)
            if not (last and strip and _changed_fraction(last, strip) < _STILL):
                last, changed_at, frames = strip, now, self.display.frames()
            is_drawing = self.display.frames() - frames >= _QUIET_FRAMES
            quiet = (now - changed_at) / self.patience
            is_idle = quiet > _IDLE_SECONDS and not self.always_draws
            if is_idle or (is_drawing and quiet > _QUIET_SECONDS):
                break
        for _ in self.poll(_DRAW_SECONDS):
            if picture := self.display.screenshot():
                return picture.reduce(-(-picture.width // _MAX_WIDTH))
        raise Stopped("it closed its window", self.process)

    def leave_screen(self, key: str, seconds: float) -> bool:
        """Press a key or CLICK, and return whether another screen appears within `seconds`."""
        before = self.screenshot()
        if key == CLICK:
            self.display.move_pointer(*self.center)
            self.display.click()
        else:
            self.display.hold([key], 0.3, repeat=False)
        for _ in self.poll(seconds):
            self.wait_for_picture()
            if difference(before, self.screenshot()) > _NEW_SCREEN:
                return True
        return False


@dataclass
class Launcher:
    """A Launcher starts the program, with what has been learned about reaching its 3D view."""

    program: Program
    dialect: Dialect
    pointer: tuple[int, int] | None = None  # the window's center, where a mouse turns nothing
    always_draws: bool = False
    title_keys: tuple[str, ...] = ()  # those that lead past its title screens

    @contextmanager
    def launch(
        self, rows: str, dialect: Dialect | None = None, patience: float = 1
    ) -> Iterator[Game]:
        """Start it on a map with these rows. `patience` multiplies every wait."""
        file = self.program.folder / "test_window.cub"
        (dialect or self.dialect).write_map(file, rows)
        with PrivateDisplay() as display:
            if self.pointer:
                display.move_pointer(*self.pointer)
            with self.program.start([file.name], display.environment) as process:
                game = Game(process, display, patience, self.always_draws)
                game.wait_for_picture()
                for key in self.title_keys:
                    if not game.leave_screen(key, _START_SECONDS):
                        raise Stopped("it stayed on its title screen", process)
                yield game

    def screenshot(self, rows: str, dialect: Dialect | None = None) -> Image.Image:
        with self.launch(rows, dialect) as game:
            return game.screenshot()


def difference(first: Image.Image, second: Image.Image) -> float:
    """Return the fraction of the pixels at the horizon that differ between two screenshots."""
    return _changed_fraction(_horizon(first), _horizon(second))


def distortion(first: Image.Image, second: Image.Image) -> float:
    """Return what `difference` does, but leave out what a shift by a pixel would explain."""
    small, other = (_horizon(s).resize(_THUMBNAIL, Image.Resampling.BOX) for s in (first, second))
    darkest, lightest = (small.filter(f(3)) for f in (ImageFilter.MinFilter, ImageFilter.MaxFilter))
    return _changed_fraction(other, ImageChops.darker(ImageChops.lighter(other, darkest), lightest))


def has_moved(before: Image.Image, after: Image.Image) -> bool:
    """Return whether the view has changed at all. A slow program moves by a fraction of a pixel."""
    return ImageChops.difference(_horizon(before), _horizon(after)).getbbox() is not None


def _horizon(screenshot: Image.Image) -> Image.Image:
    top, bottom = (int(fraction * screenshot.height) for fraction in _HORIZON)
    return screenshot.crop((0, top, screenshot.width, bottom + 1))


def _changed_fraction(first: Image.Image, second: Image.Image) -> float:
    thumbnails = (each.resize(_THUMBNAIL, Image.Resampling.BOX) for each in (first, second))
    return float((np.asarray(ImageChops.difference(*thumbnails)).max(2) > _TOLERANCE).mean())
