"""A setting made real: its framebuffer, and the look that is put on it."""

from functools import lru_cache
from typing import TYPE_CHECKING

from retro3d.app.video_mode import LARGEST, VideoMode
from retro3d.formats.palette import HIGH_COLOR, load_palette
from retro3d.geometry.placement import Rect, Size, place
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.crt import draw_crt
from retro3d.gfx.post.downsample import downsample
from retro3d.gfx.post.palette import HighColor, Palette
from retro3d.gfx.post.scale2x import pixel_art_factor, scale_pixel_art
from retro3d.gfx.post.upscale import upscale

if TYPE_CHECKING:
    from retro3d.scenes.base import Scene


@lru_cache(maxsize=32)
def palette_named(name: str, dither: bool) -> Palette | HighColor:
    return HighColor(dither) if name == HIGH_COLOR else Palette(load_palette(name), dither)


def _largest_factor(frame: Framebuffer) -> int:
    return min(LARGEST[0] // frame.width, LARGEST[1] // frame.height)


def _times(frame: Framebuffer, factor: int) -> Framebuffer:
    return Framebuffer(factor * frame.width, factor * frame.height, frame.pixel_aspect)


def supersampled(frame: Framebuffer, factor: int) -> Framebuffer | None:
    """A frame `factor` times as large both ways, or as near to that as the limits allow."""
    factor = min(factor, _largest_factor(frame))
    return _times(frame, factor) if factor > 1 else None


class VideoOutput:
    def __init__(self, mode: VideoMode, window: Size) -> None:
        self.mode, self.window = mode, window
        width, height = size = mode.size(window)
        shape = mode.shape(window)
        self.frame = Framebuffer(width, height, shape * height / width if mode.aspect_name else 1)
        #: Where the picture lies in the window.
        self.rect = place(size, shape, Rect(0, 0, *window), mode.scale)
        name = mode.palette_name
        self._palette = palette_named(name, mode.dither) if name else None
        self._samples = supersampled(self.frame, mode.supersample)
        if isinstance(self._palette, Palette):
            (self._samples or self.frame).is_one_hue = self._palette.is_one_hue
        self._pixel_art: dict[int, Framebuffer] = {}
        self._tubes: dict[int, Framebuffer] = {}

    def refitted(self, mode: VideoMode, window: Size) -> "VideoOutput":
        """This one, or a new one if the setting or the window has changed."""
        return self if (mode, window) == (self.mode, self.window) else VideoOutput(mode, window)

    @property
    def nbytes(self) -> int:
        frames = self.frame, self._samples, *self._pixel_art.values(), *self._tubes.values()
        return sum(frame.nbytes for frame in frames if frame)

    def draw(self, scene: "Scene", blend: float = 1.0) -> None:
        self.draw_world(scene, blend)
        scene.draw_hud(self.frame)

    def draw_world(self, scene: "Scene", blend: float = 1.0) -> None:
        scene.draw(self._samples or self.frame, blend)
        if self._samples:
            downsample(self._samples, self.frame)
            self.frame.clear_depth()  # for a HUD that draws in 3D

    def apply_palette(self, frame: Framebuffer | None = None) -> None:
        if self._palette:
            self._palette.apply(frame or self.frame)

    def finish(self, rows: int | None = None) -> Framebuffer:
        """Apply the look, and return what to show, in the window or at a height of `rows`."""
        self.apply_palette()
        return self.filtered(rows)

    def pixel_art_factor(self, rows: int | None = None) -> int:
        """How many times as wide and high Scale2x or Scale3x makes the frame, or 1."""
        if self.mode.scale != "scale2x":
            return 1
        factor = pixel_art_factor(self.frame.height, rows or self.rect.height)
        return min(factor, _largest_factor(self.frame))

    def filtered(self, rows: int | None = None) -> Framebuffer:
        """The frame after Scale2x and the CRT. The CRT's has exactly the rows that are shown."""
        frame = self.frame
        if (factor := self.pixel_art_factor(rows)) > 1:
            if factor not in self._pixel_art:
                self._pixel_art[factor] = _times(frame, factor)
            scale_pixel_art(self.frame, frame := self._pixel_art[factor])
        if not self.mode.crt:
            return frame
        width, height = frame.width, min(rows or self.rect.height, LARGEST[1])
        if height not in self._tubes:
            shape = frame.aspect if rows else self.rect.width / self.rect.height
            self._tubes[height] = Framebuffer(width, height, shape * height / width)
        draw_crt(frame, self._tubes[height], self.mode.scale)
        return self._tubes[height]

    def enlarged(self, shown: Framebuffer) -> Framebuffer:
        """The picture as the window shows it, without the black bars."""
        whole = Rect(0, 0, min(self.rect.width, LARGEST[0]), min(self.rect.height, LARGEST[1]))
        target = Framebuffer(whole.width, whole.height)
        upscale(shown, target, whole, self.mode.scale)
        return target
