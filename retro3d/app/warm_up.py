"""Compiling what a window's first frame did not need, before a key asks for it."""

from retro3d.app import background
from retro3d.app.video_mode import VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.formats.palette import PALETTE_NAMES
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.downsample import downsample
from retro3d.kernels import misses
from retro3d.scenes.base import Scene


def warm_up_looks(dither: bool) -> None:
    """Also builds the palettes' tables."""
    downsample(Framebuffer(64, 64), Framebuffer(32, 32))
    for name in PALETTE_NAMES:
        video = VideoOutput(VideoMode("32x32", None, name, "scale2x", dither, crt=True), (64, 64))
        video.enlarged(video.finish())


class WarmUp:
    """It runs on a thread of its own."""

    def __init__(self, scene: Scene, dither: bool) -> None:
        def work() -> None:
            scene.warm_up()
            warm_up_looks(dither)

        self._job = background.start(work)

    @property
    def is_compiling(self) -> bool:
        """If so, a frame that needed a new kernel would have to wait for it."""
        return misses.has_missed and not self._job.done()
