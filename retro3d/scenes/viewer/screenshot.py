"""A picture from a file, which the viewer redraws at any size."""

import math
from os import PathLike

import numpy as np
from PIL import Image

from retro3d import limits
from retro3d.formats.image import read_image
from retro3d.geometry.placement import Rect, Size, fit_rect
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.resample import downsample
from retro3d.scenes.viewer.pixel_art import original_pixels, without_bars

_SAME_SHAPE = 0.015  # Shapes that differ by less than this differ only by rounding.
_MAX_CACHED_SIZES = 64


class Screenshot:
    """A Screenshot holds a picture as its game drew it. `notes` says what was undone to get it."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = path
        self.notes: list[str] = []
        stored = self._read_opaque(path)
        cropped = without_bars(stored)
        if cropped.size != stored.size:
            self.notes.append("Without its black bars, the picture is {}x{}.".format(*cropped.size))
        image = original_pixels(cropped)
        if image.size != cropped.size:
            self.notes.append("The picture is enlarged pixel art of {}x{}.".format(*image.size))
        pixel_aspect = cropped.width / cropped.height * image.height / image.width
        excess = max(image.width / limits.FRAME_WIDTH, image.height / limits.FRAME_HEIGHT)
        image = image.reduce(math.ceil(excess))
        is_square = abs(pixel_aspect - 1) < _SAME_SHAPE
        self.frame = Framebuffer(*image.size, 1 if is_square else pixel_aspect)
        packed = np.frombuffer(image.tobytes("raw", "BGRX"), "<u4")
        self.frame.pixels = packed.reshape(image.height, image.width)
        self._resized: dict[Size, Framebuffer] = {}

    def _read_opaque(self, path: str | PathLike[str]) -> Image.Image:
        pixels = read_image(path)
        image = Image.frombytes("RGBA", pixels.shape[::-1], pixels.tobytes(), "raw", "BGRA")
        least, most = image.getchannel("A").getextrema()
        if least == 255 or most == 0:  # Some engines save a frame whose alpha they never wrote.
            return image.convert("RGB")
        self.notes.append("The picture's transparent parts are shown over black.")
        opaque = Image.new("RGB", image.size)
        opaque.paste(image, mask=image)
        return opaque

    def rect_in(self, frame: Framebuffer) -> Rect:
        """Return where the whole picture fits in a frame, keeping its shape."""
        whole = Rect(0, 0, frame.width, frame.height)
        if abs(self.frame.aspect / frame.aspect - 1) < _SAME_SHAPE:
            return whole
        return fit_rect(whole[2:], self.frame.aspect / frame.pixel_aspect, whole, "sharp")

    def draw(self, frame: Framebuffer) -> None:
        """Give each pixel the mean color of the part of the picture that it covers."""
        x, y, width, height = self.rect_in(frame)
        if (width, height) not in self._resized:
            if len(self._resized) == _MAX_CACHED_SIZES:  # A window passes through many sizes.
                self._resized.clear()
            self._resized[width, height] = Framebuffer(width, height)
            downsample(self.frame, self._resized[width, height])
        frame.clear()
        frame.pixels[y : y + height, x : x + width] = self._resized[width, height].pixels
