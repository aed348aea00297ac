"""Judging whether each video mode still reads. docs/developers/comparing.md states the rule."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from retro3d.app.run import Run
from retro3d.app.video_output import VideoOutput
from retro3d.comparison.features import ROWS, Features
from retro3d.comparison.lettering import Lettering, legible_lines
from retro3d.comparison.quality import moments
from retro3d.comparison.sharing import advance, grouped
from retro3d.errors import printable, shorten
from retro3d.gfx.color import WHITE
from retro3d.gfx.framebuffer import Framebuffer, LoggedText
from retro3d.limits import FRAME_WIDTH
from retro3d.scenes.base import Scene
from retro3d.scenes.viewer.screenshot import Screenshot

_MOMENTS = 4  # A fault counts if it shows at half of these, so that no passing effect decides.
_CAPITAL_DOTS = 7
_MIN_CAPITAL_ANGLE = math.radians(5 / 60)  # This is the smallest letter that 20/20 vision reads.
# Each of these is the largest share that may be lost.
_MAX_LETTERS = 0.05  # to being cut off or covered
_MAX_OMITTED = 0.5  # of the letters, to a HUD that leaves out what does not fit
_MAX_HIDDEN = 0.2  # of the picture, to a HUD that takes more room than in the reference
_MAX_TILES, _MAX_THINGS, _MAX_OUTLINES = 0.25, 1 / 3, 0.12
#: The keys are kinds of loss, such as REGIONS, and the values are clauses that describe them.
Losses = dict[str, str]
REGIONS = "regions"


class _Reference(NamedTuple):
    features: Features
    lines: dict[str, bool]  # whether each line of its text is legible
    hidden: float  # the share of it that the HUD covers
    lettering: Lettering | None  # of a screenshot


def measure_legibility(
    run: Run,
    videos: Sequence[VideoOutput],
    screenshot: Screenshot | None,
    distance: float,
    report: Callable[[float], None],
) -> list[Losses]:
    """Return what can't be made out in each mode. A mode that reads has no losses."""
    seen: defaultdict[VideoOutput, list[Losses]] = defaultdict(list)
    lettering = Lettering(screenshot.frame) if screenshot else None
    for moment in moments(run, report, _MOMENTS):
        advance(run, moment)
        for shaped in grouped(videos, lambda video: round(video.frame.aspect, 3)):
            reference = _draw_reference(run.scene, shaped[0].frame.aspect, screenshot, lettering)
            # Scaling and the CRT effect leave a frame's content as it is.
            for alike in grouped(shaped, _content):
                losses, log = _judge(run.scene, alike[0], screenshot, reference)
                for video in alike:
                    seen[video].append(losses | dict(_too_small(video, log, distance)))
    return [_lasting(seen[video]) for video in videos]


def _content(video: VideoOutput) -> tuple[object, ...]:
    mode = video.mode
    return video.frame.pixels.shape, mode.palette_name, mode.dither, mode.supersample


def _lasting(seen: Sequence[Losses]) -> Losses:
    counts = Counter(kind for losses in seen for kind in losses)
    latest = {kind: clause for losses in seen for kind, clause in losses.items()}
    return {kind: clause for kind, clause in latest.items() if 2 * counts[kind] >= len(seen)}


def _draw_reference(
    scene: Scene, aspect: float, screenshot: Screenshot | None, lettering: Lettering | None
) -> _Reference:
    if screenshot:
        return _Reference(Features(screenshot.frame), {}, 0, lettering)
    width = min(max(round(2 * ROWS * aspect), 1), FRAME_WIDTH)
    frame = Framebuffer(width, 2 * ROWS, aspect * 2 * ROWS / width)
    frame._text_log = []
    scene.draw(frame, 1.0)
    features = Features(frame)
    hidden = _draw_hud(scene, frame)
    return _Reference(features, legible_lines(frame, frame._text_log), hidden, None)


def _draw_hud(scene: Scene, frame: Framebuffer) -> float:
    """Draw the HUD, and return the share of the frame that it covers."""
    before = frame.pixels.copy()
    scene.draw_hud(frame)
    return float(((frame.pixels ^ before) & WHITE != 0).mean())


def _judge(
    scene: Scene, video: VideoOutput, screenshot: Screenshot | None, reference: _Reference
) -> tuple[Losses, list[LoggedText]]:
    """Draw one mode, and return its losses and the text that it drew."""
    frame, log = video.frame, list[LoggedText]()
    frame._text_log = log
    video.draw_world(scene)
    x, y, width, height = screenshot.rect_in(frame) if screenshot else (0, 0, *frame.pixels.T.shape)
    world = Framebuffer(width, height)
    world.pixels = frame.pixels[y : y + height, x : x + width]
    hidden = _draw_hud(scene, frame)
    frame._text_log = None
    video.apply_palette()
    video.apply_palette(world)
    losses = dict(_lost_text(legible_lines(frame, log), reference.lines))
    if hidden > reference.hidden + _MAX_HIDDEN:
        losses["hud"] = f"the HUD covers {hidden:.0%} of the picture"
    return losses | dict(_lost_in_world(world, reference)), log


def _lost_text(lines: dict[str, bool], wanted: dict[str, bool]) -> Iterator[tuple[str, str]]:
    # A line that even the reference hides, as at the end of a compass tape, is no loss.
    lost = [text for text, shows in lines.items() if not shows and wanted.get(text, True)]
    letters = sum(map(len, lines))
    if sum(map(len, lost)) > _MAX_LETTERS * letters:
        example = printable(shorten(" ".join(max(lost, key=len).split()), 30))
        yield "text", f"text such as '{example}' is cut off, covered or too faint"
    elif letters < (1 - _MAX_OMITTED) * sum(len(text) for text, shows in wanted.items() if shows):
        yield "text", "most of the text is left out"


def _too_small(
    video: VideoOutput, log: Sequence[LoggedText], distance: float
) -> Iterator[tuple[str, str]]:
    if log:
        dot = min(line.scale for line in log) * video.rect.height / video.frame.height
        if dot < 1 or _CAPITAL_DOTS * dot / video.window[1] / distance < _MIN_CAPITAL_ANGLE:
            yield "size", "the text is too small on the screen"


def _lost_in_world(world: Framebuffer, reference: _Reference) -> Iterator[tuple[str, str]]:
    features = reference.features
    shown = features.colors_of(world)
    if reference.lettering:
        lost, count = reference.lettering.lost(world)
        if lost > _MAX_TILES * count:
            yield "text", "the smallest text or detail can't be made out"
    lost, count = features.lost_things(shown)
    if lost > _MAX_THINGS * count:
        yield "things", f"{lost / count:.0%} of the small things vanish"
    lost, count = features.lost_outlines(shown)
    if lost > _MAX_OUTLINES * count:
        yield "outlines", f"{lost / count:.0%} of the outlines are lost"
    if merger := features.merger(shown):
        yield REGIONS, f"{merger.first} merges with {merger.second}"
