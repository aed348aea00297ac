"""Drawing once what several settings have in common."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from retro3d.app.video_output import VideoOutput
from retro3d.scenes.base import Scene

Group = list[VideoOutput]


def grouped(videos: Iterable[VideoOutput], key: Callable[[VideoOutput], Hashable]) -> list[Group]:
    groups: dict[Hashable, Group] = {}
    for video in videos:
        groups.setdefault(key(video), []).append(video)
    return list(groups.values())


def by_world(videos: Iterable[VideoOutput]) -> list[Group]:
    """Those whose frames are the same until their looks are applied."""
    return grouped(videos, lambda v: (v.frame.pixels.shape, v.frame.aspect, v.mode.supersample))


def by_reference(videos: Iterable[VideoOutput]) -> list[Group]:
    """Those that show the same view, at the same size, on the same screen."""
    return grouped(videos, lambda v: (v.window, v.rect, round(v.frame.aspect, 9)))


def share_frame(group: Sequence[VideoOutput]) -> None:
    for video in group[1:]:
        video.frame.pixels = group[0].frame.pixels


def draw_worlds(scene: Scene, videos: Iterable[VideoOutput]) -> None:
    """Each one's frame, with its palette and with no HUD."""
    for group in by_world(videos):
        group[0].draw_world(scene)
        share_frame(group)
        for video in group:
            video.apply_palette()
