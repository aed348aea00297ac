"""Drawing a scene in a video mode, and running the post-processing passes on the result."""

from functools import lru_cache, partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from retro3d.app.video_mode import VideoMode, within_limits
from retro3d.formats.palette import HIGH_COLOR, load_palette
from retro3d.geometry.placement import Rect, Size, fit_rect, max_factor
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.effects import EFFECTS, PassContext
from retro3d.gfx.post.palette import HighColor, Palette
from retro3d.gfx.post.resample import downsample, upscale

if TYPE_CHECKING:
    from retro3d.scenes.base import Scene


@lru_cache(maxsize=32)
def palette_named(name: str, dither: bool) -> Palette | HighColor:
    return HighColor(dither) if name == HIGH_COLOR else Palette(load_palette(name), dither)


def supersampled(frame: Framebuffer, factor: int) -> Framebuffer | None:
    """Return a frame up to `factor` times as wide and high, or None if it would be no larger."""
    factor = min(factor, max_factor((frame.width, frame.height)))
    size = factor * frame.width, factor * frame.height
    return Framebuffer(*size, frame.pixel_aspect) if factor > 1 else None


class VideoOutput:
    """A VideoOutput holds the framebuffers for one video mode in a window of one size."""

    def __init__(self, mode: VideoMode, window: Size) -> None:
        self.mode, self.window = mode, window
        width, height = size = mode.size(window)
        aspect = mode.shape(window)
        self.frame = Framebuffer(width, height, aspect * height / width if mode.aspect_name else 1)
        self.rect = fit_rect(size, aspect, Rect(0, 0, *window), mode.scale)  # in the window
        self._palette = palette_named(mode.palette_name, mode.dither) if mode.palette_name else None
        self._samples = supersampled(self.frame, mode.supersample)
        if isinstance(self._palette, Palette):
            (self._samples or self.frame).is_one_hue = self._palette.is_one_hue
        self._passes = {
            effect.name: resolve_name(effect.function)
            for effect in EFFECTS
            if effect.function and getattr(mode, effect.name) != effect.default
        }
        self._targets: dict[tuple[str, int, int], Framebuffer] = {}

    def refitted(self, mode: VideoMode, window: Size) -> "VideoOutput":
        """Return this output, or a new one if the mode or the window has changed."""
        return self if (mode, window) == (self.mode, self.window) else VideoOutput(mode, window)

    @property
    def nbytes(self) -> int:
        frames = self.frame, self._samples, *self._targets.values()
        return sum(frame.nbytes for frame in frames if frame)

    def draw(self, scene: "Scene", blend: float = 1.0) -> None:
        self.draw_world(scene, blend)
        scene.draw_hud(self.frame)

    def draw_world(self, scene: "Scene", blend: float = 1.0) -> None:
        """Draw the scene without its HUD."""
        scene.draw(self._samples or self.frame, blend)
        if self._samples:
            downsample(self._samples, self.frame)
            self.frame.clear_depth()  # A HUD may draw in 3D.

    def apply_palette(self, frame: Framebuffer | None = None) -> None:
        if self._palette:
            self._palette.apply(frame or self.frame)

    def finish(self, rows: int | None = None) -> Framebuffer:
        """Apply the palette and the passes, and return the frame to show."""
        self.apply_palette()
        return self.filtered(rows)

    def filtered(self, rows: int | None = None) -> Framebuffer:
        """Run the passes, for a result that is shown `rows` high, or else in the window."""
        frame = self.frame
        height = rows or self.rect.height
        aspect = frame.aspect if rows else self.rect.width / self.rect.height
        for name, apply in self._passes.items():
            context = PassContext(height, aspect, self.mode.scale, partial(self._target, name))
            frame = apply(frame, getattr(self.mode, name), context)
        return frame

    def _target(self, effect: str, width: int, height: int, pixel_aspect: float) -> Framebuffer:
        if (effect, width, height) not in self._targets:
            self._targets[effect, width, height] = Framebuffer(width, height, pixel_aspect)
        return self._targets[effect, width, height]

    def enlarged(self, shown: Framebuffer) -> Framebuffer:
        """Return a finished frame as the window shows it, without the black bars."""
        target = Framebuffer(*within_limits((self.rect.width, self.rect.height)))
        upscale(shown, target, Rect(0, 0, target.width, target.height), self.mode.scale)
        return target
