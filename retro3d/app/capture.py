"""Save screenshots, and GIFs of the last few seconds, on another thread and under unused names."""

import math
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count, pairwise
from pathlib import Path

from retro3d.app import background
from retro3d.errors import FileError
from retro3d.formats.output import atomic_write, delete_on_failure
from retro3d.geometry.placement import Size
from retro3d.gfx.framebuffer import Framebuffer

CAPTURE_PREFIX = "retro3d-"
GIF_SECONDS = 5
_GIF_FPS = 20
_MAX_FRAME_PIXELS = 650 * 400  # Larger frames are subsampled, which bounds the memory in use.
_GIF_HEIGHT = 720


class Capture:
    """A Capture holds the most recent frames, so that a GIF can be saved after the fact."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, Framebuffer]] = deque(maxlen=GIF_SECONDS * _GIF_FPS)
        self._saving: list[Future[str]] = []

    def add_frame(self, frame: Framebuffer, seconds: float) -> None:
        """Offer a frame for the next GIF. `seconds` is the run's clock, which stops in a pause."""
        if self._recent and int(seconds * _GIF_FPS) == int(self._recent[-1][0] * _GIF_FPS):
            return
        stride = math.ceil(math.sqrt(frame.pixels.size / _MAX_FRAME_PIXELS))
        pixels = frame.pixels[::stride, ::stride]
        small = Framebuffer(pixels.shape[1], pixels.shape[0], frame.pixel_aspect)
        small.pixels = pixels
        self._recent.append((seconds, small))

    def clear(self) -> None:
        self._recent.clear()

    def screenshot(self, make_frame: Callable[[], Framebuffer]) -> None:
        self._save(".png", lambda path: make_frame().save(path))

    def gif(self) -> None:
        if self._recent:
            now = self._recent[-1][0]
            frames = [each for each in self._recent if each[0] > now - GIF_SECONDS]
            self._save(".gif", lambda path: _write_gif(frames, path))

    def poll_message(self) -> str | None:
        """Return a message about a save that has ended since the last call, if there is one."""
        if self._saving and self._saving[0].done():
            return self._saving.pop(0).result()
        return None

    def _save(self, suffix: str, write: Callable[[Path], None]) -> None:
        def job() -> str:
            try:
                path = _claim_name(suffix)
                with delete_on_failure(path):
                    write(path)
            except (OSError, FileError) as error:
                _log(f"Not saved: {error}")
                return f"Not saved: {error}"
            _log(f"Saved {path.resolve()}")
            return f"Saved {path}"

        self._saving.append(background.start(job, must_finish=True))


def _log(message: str) -> None:
    with suppress(OSError):  # The terminal may have closed while the window is open.
        print(message, file=sys.stderr)


def _claim_name(suffix: str) -> Path:
    """Create an empty file with an unused name, so that no other capture can take it."""
    stem = CAPTURE_PREFIX + time.strftime("%Y%m%d-%H%M%S")
    path, numbers = Path(stem + suffix), count(2)
    while True:
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            return path
        path = Path(f"{stem}-{next(numbers)}{suffix}")


def _write_gif(frames: list[tuple[float, Framebuffer]], path: Path) -> None:
    from retro3d.formats.gif import write_gif

    durations = [end - start for (start, _), (end, _) in pairwise(frames)] + [1 / _GIF_FPS]
    images = (frame.to_image() for _, frame in frames)
    with atomic_write(path) as file:
        write_gif(file, zip(images, durations, strict=True), _gif_size(frames[-1][1]))


def _gif_size(frame: Framebuffer) -> Size:
    """Return the frame's size with square pixels, enlarged by an integer factor."""
    factor = max(int(min(_GIF_HEIGHT, 2 * _GIF_HEIGHT / frame.aspect) // frame.height), 1)
    width = round(frame.height * factor * frame.aspect)
    return min(max(width, 1), 8 * _GIF_HEIGHT), frame.height * factor
