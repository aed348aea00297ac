"""Drawing the HTML report's pictures, and storing them within a number of bytes.

The report holds the small frames. Its script, assets/report/scaling.js, applies Scale2x and the CRT
effect and enlarges them, so one stored frame serves every screen and filter.
"""

import base64
import io
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retro3d.app.video_output import VideoOutput
from retro3d.comparison.results import Results
from retro3d.comparison.sharing import Group, advance, grouped
from retro3d.geometry.placement import Rect, Size
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.effects import EFFECTS
from retro3d.gfx.post.resample import upscale
from retro3d.gfx.post.scale2x import pixel_art_factor
from retro3d.progress import progress_bar

LOOP_VIEW = (640, 320)  # A loop shows this many pixels in the middle of the screen.
_LOOP_FRAMES = 24  # Each is one step, since shimmer shows only at the full frame rate.
_SHORT_LOOP_FRAMES, _MAX_LONG_LOOPS = 8, 8
_FILTER_MARGIN = 2  # The filters read this many pixels beyond a loop's view.
_PASSES_IN_SCRIPT = ("scale", "crt")
_PREVIEW_SIZE, _OVERVIEW_SIZE = (640, 480), (1280, 960)
# The previews take their share of the room, the stills theirs of the rest, and the loops follow.
_PREVIEWS_SHARE, _STILLS_SHARE = 0.15, 0.85

Frames = NDArray[np.uint8]  # indexed by frame, row, column and channel


class _Patch(NamedTuple):
    """A _Patch is the middle of some frames, stored without loss."""

    url: str  # one image, with the frames from top to bottom
    crop: Rect  # where it lies in the whole frame
    is_cut: bool  # whether it was made smaller to save room


class _Footage(NamedTuple):
    """_Footage is what a group of outputs shares: a whole frame, and the middle of a loop."""

    still: Frames
    loop: Frames


def store_pictures(results: Results, room: int) -> tuple[list[str], dict[str, Any]]:
    """Return a preview of each setting and the script's pictures, in about `room` bytes."""
    groups = grouped(results.videos, _stored_as)
    with progress_bar("Writing") as report:
        footage = _record(results, groups, report)
        firsts = results.videos[:: len(results.plan.displays)]
        # The page repeats two of the previews at its top.
        preview_room = int(room * _PREVIEWS_SHARE / (len(firsts) + 2))
        previews = [_shrunk(_screenshot(video), _PREVIEW_SIZE, preview_room) for video in firsts]
        room -= sum(map(len, previews)) + 2 * max(map(len, previews))
        sources = _sources(footage, room)
    numbers = {video: number for number, group in enumerate(groups) for video in group}
    outputs = [{"source": numbers[video], **_recipe(video)} for video in results.videos]
    loop = {"frames": len(footage[0].loop), "view": LOOP_VIEW}
    moves = any((each.loop != each.loop[0]).any() for each in footage)
    return previews, {"sources": sources, "outputs": outputs, "loop": loop if moves else None}


def _script_can_filter(video: VideoOutput) -> bool:
    """Return whether the script knows the mode's passes. If not, the frame is stored after them."""
    passes = [e.name for e in EFFECTS if e.function and getattr(video.mode, e.name) != e.default]
    return all(name in _PASSES_IN_SCRIPT for name in passes)


def _stored_as(video: VideoOutput) -> Hashable:
    """Return a key that is equal for outputs that can share their stored frames."""
    if not _script_can_filter(video):
        return video
    frame, mode = video.frame, video.mode
    return frame.pixels.shape, frame.aspect, mode.supersample, mode.palette_name, mode.dither


def _recipe(video: VideoOutput) -> dict[str, Any]:
    """Return what the script must do to the stored frame."""
    mode, is_unfiltered = video.mode, _script_can_filter(video)
    factor = pixel_art_factor(video.frame, mode.scale, video.rect.height)
    return {
        "rect": video.rect,
        "scaling": mode.scale,
        "pixelArtFactor": factor if is_unfiltered else 1,
        "crt": mode.crt and is_unfiltered,
    }


def _record(
    results: Results, groups: Sequence[Group], report: Callable[[float], None]
) -> list[_Footage]:
    """Draw the last steps of the run. This leaves the last frame in every output."""
    count = _LOOP_FRAMES if len(groups) <= _MAX_LONG_LOOPS else _SHORT_LOOP_FRAMES
    count = 1 if results.is_picture else count
    end = max(results.run.steps, _LOOP_FRAMES)
    run = results.subject.start(end)
    loops: list[list[Frames]] = [[] for _ in groups]
    for step in range(end - count + 1, end + 1):
        advance(run, step)
        for group, loop in zip(groups, loops, strict=True):
            group[0].draw(run.scene)
            group[0].apply_palette()
            frame = _stored_frame(group[0])
            x, y, width, height = _middle((frame.width, frame.height), _loop_size(group, frame))
            loop.append(frame.to_rgb()[y : y + height, x : x + width].copy())
        report(len(loops[0]) / count)
    for first, *others in groups:
        for video in others:
            video.frame.pixels = first.frame.pixels
    return [
        _Footage(_stored_frame(group[0]).to_rgb()[None], np.stack(loop))
        for group, loop in zip(groups, loops, strict=True)
    ]


def _stored_frame(video: VideoOutput) -> Framebuffer:
    return video.frame if _script_can_filter(video) else video.filtered()


def _loop_size(group: Group, frame: Framebuffer) -> Size:
    """Return how much of the frame fills the loop's view, where the frame is enlarged least."""

    def span(side: int, view: int, on_screen: int) -> int:
        return min(math.ceil(view * min(side / on_screen, 1)) + 2 * _FILTER_MARGIN, side)

    return (
        span(frame.width, LOOP_VIEW[0], min(video.rect.width for video in group)),
        span(frame.height, LOOP_VIEW[1], min(video.rect.height for video in group)),
    )


def _middle(whole: Size, part: Size) -> Rect:
    return Rect((whole[0] - part[0]) // 2, (whole[1] - part[1]) // 2, *part)


def _screenshot(video: VideoOutput) -> Image.Image:
    screen = Framebuffer(*video.window)
    upscale(video.filtered(), screen, video.rect, video.mode.scale)
    return Image.fromarray(screen.to_rgb())


def _sources(footage: Sequence[_Footage], room: int) -> list[dict[str, Any]]:
    """Store each still and loop. A still that has to be cut gets a lossy overview around it."""
    sizes = [(each.still.shape[2], each.still.shape[1]) for each in footage]
    stills, overviews = [], []
    frames = [each.still for each in footage]
    shares = _shares(frames, room * _STILLS_SHARE)
    for still, size, (url, share) in zip(frames, sizes, shares, strict=True):
        is_cut = len(url) > share
        overview = _shrunk(Image.fromarray(still[0]), _OVERVIEW_SIZE, share // 2) if is_cut else ""
        overviews.append(overview)
        stills.append(_patch(still, size, url, share - len(overview)))
    room -= sum(len(still.url) for still in stills) + sum(map(len, overviews))
    frames = [each.loop for each in footage]
    loops = [
        _patch(loop, size, url, share)
        for loop, size, (url, share) in zip(frames, sizes, _shares(frames, room), strict=True)
    ]
    return [
        {"size": size, "still": still._asdict(), "overview": overview, "loop": loop._asdict()}
        for size, still, overview, loop in zip(sizes, stills, overviews, loops, strict=True)
    ]


def _shares(items: Sequence[Frames], room: float) -> list[tuple[str, int]]:
    """Return each item's whole image and its share of the room.

    The shares are equal, but what a small item does not need goes to the larger ones.
    """
    urls = list(map(_lossless, items))
    shares: dict[int, int] = {}
    for number in sorted(range(len(urls)), key=lambda number: len(urls[number])):
        shares[number] = min(len(urls[number]), int(room / (len(urls) - len(shares))))
        room -= shares[number]
    return [(url, shares[number]) for number, url in enumerate(urls)]


def _patch(frames: Frames, whole: Size, url: str, room: int) -> _Patch:
    """Cut frames down about their middle until their image, which starts as `url`, fits."""
    _, height, width, _ = frames.shape
    outer = crop = _middle(whole, (width, height))
    while len(url) > room and crop.width * crop.height > 1:
        factor = 0.95 * math.sqrt(max(room, 0) / len(url))
        crop = _middle(whole, (max(int(crop.width * factor), 1), max(int(crop.height * factor), 1)))
        x, y = crop.x - outer.x, crop.y - outer.y
        url = _lossless(frames[:, y : y + crop.height, x : x + crop.width])
    return _Patch(url, crop, crop != outer)


def _shrunk(image: Image.Image, largest: Size, room: int) -> str:
    """Return a small copy of a whole image. It loses detail, and then size, until it fits."""
    image.thumbnail(largest, Image.Resampling.BOX)
    url = _data_url(image, lossless=True, quality=0)
    while len(url) > room and image.width * image.height > 1:
        url = _data_url(image, quality=80)
        image = image.resize([max(side * 3 // 4, 1) for side in image.size], Image.Resampling.BOX)
    return url


def _lossless(frames: Frames) -> str:
    # Without loss, WebP's quality is only how long it searches.
    return _data_url(Image.fromarray(np.concatenate(frames)), lossless=True, quality=20)


def _data_url(image: Image.Image, **options: Any) -> str:
    encoded = io.BytesIO()
    image.save(encoded, "WEBP", method=1, **options)
    return f"data:image/webp;base64,{base64.b64encode(encoded.getvalue()).decode()}"
