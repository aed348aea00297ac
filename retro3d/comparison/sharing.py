"""Drawing a scene once for all the video modes that differ only in post-processing.

A "world" here is what the scene draws, before its HUD and any post-processing.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence

from retro3d.app.run import Run
from retro3d.app.video_output import VideoOutput, palette_named
from retro3d.gfx.post.palette import Palette
from retro3d.scenes.base import Scene

Group = list[VideoOutput]


def grouped(videos: Iterable[VideoOutput], key: Callable[[VideoOutput], Hashable]) -> list[Group]:
    groups: dict[Hashable, Group] = {}
    for video in videos:
        groups.setdefault(key(video), []).append(video)
    return list(groups.values())


def by_world(videos: Iterable[VideoOutput]) -> list[Group]:
    """Group the outputs whose frames are equal before post-processing."""
    return grouped(videos, _world_key)


def _world_key(video: VideoOutput) -> Hashable:
    mode, frame = video.mode, video.frame
    palette = mode.palette_name and palette_named(mode.palette_name, mode.dither)
    is_one_hue = isinstance(palette, Palette) and palette.is_one_hue  # A scene may allow for it.
    return frame.pixels.shape, frame.aspect, mode.supersample, is_one_hue


def share_frame(group: Sequence[VideoOutput]) -> None:
    """Copy the first output's pixels to the others."""
    for video in group[1:]:
        video.frame.pixels = group[0].frame.pixels


def draw_worlds(scene: Scene, videos: Iterable[VideoOutput]) -> None:
    """Draw each output's frame with its palette, and with no HUD."""
    for group in by_world(videos):
        group[0].draw_world(scene)
        share_frame(group)
        for video in group:
            video.apply_palette()


def advance(run: Run, steps: int) -> None:
    """Follow the script until the run has taken this many steps."""
    while run.steps < steps:
        run.step(run.scripted_controls())
