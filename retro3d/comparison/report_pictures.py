"""The report's pictures. Each keeps its own pixels, and the page enlarges it as a window does."""

import base64
import io
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retro3d.app.progress import progress_bar
from retro3d.app.video_output import VideoOutput
from retro3d.comparison.quality import advance
from retro3d.comparison.results import Results
from retro3d.comparison.sharing import by_world, draw_worlds, share_frame
from retro3d.geometry.placement import Rect, prescale
from retro3d.gfx.framebuffer import Framebuffer

_LOOP_FRAMES = 24  # one for each step, since crawling shows only at the full rate
_LOOP_VIEW = (560, 316)  # screen pixels around the middle; whole frames would make a huge file


def take_pictures(results: Results) -> dict[str, Any]:
    """For each of the results' rows, a still of the run's end and a loop of what leads up to it."""
    videos, end = results.videos, max(results.run.steps, _LOOP_FRAMES)
    run = results.subject.start(end)
    advance(run, end - _LOOP_FRAMES)
    loops: list[list[NDArray[np.uint32]]] = [[] for _ in videos]
    images: dict[str, int] = {}  # several screens mostly share theirs
    pictures = []
    with progress_bar("Writing") as report:
        while run.steps < end:
            advance(run, run.steps + 1)
            draw_worlds(run.scene, videos)
            for video, loop in zip(videos, loops, strict=True):
                x, y, width, height = _crop(video, shown := video.filtered())
                loop.append(shown.pixels[y : y + height, x : x + width].copy())
        for group in by_world(videos):
            group[0].draw(run.scene)
            share_frame(group)
        for video, loop in zip(videos, loops, strict=True):
            shown = video.finish()
            size = shown.width, shown.height
            still, strip = (
                images.setdefault(_data_url(pixels), len(images))
                for pixels in (shown.pixels, np.concatenate(loop))
            )
            pictures.append(
                {
                    "size": size,
                    "rect": video.rect,
                    "prescale": prescale(size, video.rect, video.mode.scale),
                    "still": {"image": still, "crop": (0, 0, *size)},
                    "loop": {"image": strip, "crop": _crop(video, shown)},
                }
            )
            report(len(pictures) / len(videos))
    loop_facts = {"frames": _LOOP_FRAMES, "view": _LOOP_VIEW}
    return {"images": list(images), "pictures": pictures, "loop": loop_facts}


def _crop(video: VideoOutput, shown: Framebuffer) -> Rect:
    """The pixels that the loop's view takes in, and one more all round for the filter."""
    spans = []
    for side, on_screen, view in zip(
        shown.pixels.shape[::-1], video.rect[2:], _LOOP_VIEW, strict=True
    ):
        margin = max(math.floor(side * (1 - view / on_screen) / 2) - 1, 0)
        spans.append((margin, side - 2 * margin))
    (x, width), (y, height) = spans
    return Rect(x, y, width, height)


def _data_url(pixels: NDArray[np.uint32]) -> str:
    image = Image.frombytes("RGB", pixels.shape[::-1], pixels.data, "raw", "BGRX")
    encoded = io.BytesIO()
    image.save(encoded, "PNG", compress_level=3)
    return f"data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}"
