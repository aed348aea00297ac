"""Screenshots and GIFs of the last seconds, saved on another thread under fresh names."""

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
from retro3d.formats.output import unfinished, whole_file
from retro3d.geometry.placement import Size
from retro3d.gfx.framebuffer import Framebuffer

CAPTURE_PREFIX = "retro3d-"
GIF_SECONDS, _GIF_RATE = 5, 20
_MAX_KEPT_PIXELS = 650 * 400  # a frame; larger ones are thinned, which bounds the memory
_GIF_ROWS = 720


class Capture:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, Framebuffer]] = deque(maxlen=GIF_SECONDS * _GIF_RATE)
        self._saving: list[Future[str]] = []

    def remember(self, frame: Framebuffer, seconds: float) -> None:
        """Offer a frame for the next GIF. `seconds` is the run's clock, which stops in a pause."""
        if self._recent and int(seconds * _GIF_RATE) == int(self._recent[-1][0] * _GIF_RATE):
            return
        stride = math.ceil(math.sqrt(frame.pixels.size / _MAX_KEPT_PIXELS))
        pixels = frame.pixels[::stride, ::stride]
        kept = Framebuffer(pixels.shape[1], pixels.shape[0], frame.pixel_aspect)
        kept.pixels = pixels
        self._recent.append((seconds, kept))

    def forget(self) -> None:
        self._recent.clear()

    def screenshot(self, picture: Callable[[], Framebuffer]) -> None:
        self._save(".png", lambda path: picture().save(path))

    def gif(self) -> None:
        if self._recent:
            now = self._recent[-1][0]
            frames = [kept for kept in self._recent if kept[0] > now - GIF_SECONDS]
            self._save(".gif", lambda path: _write_gif(frames, path))

    def news(self) -> str | None:
        """What to tell the user about a save that has ended since the last call."""
        if self._saving and self._saving[0].done():
            return self._saving.pop(0).result()
        return None

    def _save(self, suffix: str, write: Callable[[Path], None]) -> None:
        def job() -> str:
            try:
                path = _claim_name(suffix)
                with unfinished(path):
                    write(path)
            except (OSError, FileError) as error:
                _log(f"Not saved: {error}")
                return f"Not saved: {error}"
            _log(f"Saved {path.resolve()}")
            return f"Saved {path}"

        self._saving.append(background.start(job, must_finish=True))


def _log(message: str) -> None:
    with suppress(OSError):  # the terminal may be gone while the window lives
        print(message, file=sys.stderr)


def _claim_name(suffix: str) -> Path:
    """Create an empty file with a name of its own, so that no other capture can take it."""
    stem = CAPTURE_PREFIX + time.strftime("%Y%m%d-%H%M%S")
    for number in count(1):
        path = Path(f"{stem}-{number}{suffix}" if number > 1 else stem + suffix)
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return path


def _write_gif(frames: list[tuple[float, Framebuffer]], path: Path) -> None:
    from retro3d.formats.gif import GifWriter

    times = [seconds for seconds, _ in frames]
    with whole_file(path) as file:
        gif = GifWriter(file, _gif_size(frames[-1][1]))
        spans = pairwise([*times, times[-1] + 1 / _GIF_RATE])
        for (_, frame), (start, end) in zip(frames, spans, strict=True):
            gif.add(frame.to_image(), end - start)
        gif.finish()


def _gif_size(frame: Framebuffer) -> Size:
    factor = max(int(min(_GIF_ROWS, 2 * _GIF_ROWS / frame.aspect) // frame.height), 1)
    width = round(frame.height * factor * frame.aspect)
    return min(max(width, 1), 8 * _GIF_ROWS), frame.height * factor
