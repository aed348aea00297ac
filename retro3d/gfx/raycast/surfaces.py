"""Turn the colors and textures that a user gives a Grid into images, and paint default ones."""

import numpy as np

from retro3d.formats.image import Picture
from retro3d.gfx.color import WHITE, Color, dimmed, gradient, mix, parse_color
from retro3d.gfx.mesh.texture import Texture

Surface = Color | Texture
_SIDE = 64
#: Each default is the color, width, height and stagger of its blocks.
BRICKS = 0xB4684C, 16, 8, 8
FLAGSTONES = 0x8C887C, 32, 32, 0
BOARDS = 0x6C5844, 64, 8, 24
PLANKS = 0xB88848, 8, 64, 0


def masonry(color: int, width: int, height: int, stagger: int) -> Picture:
    """Paint rows of beveled blocks, each row shifted by `stagger`. The image tiles."""
    random = np.random.default_rng(color)
    y, x = np.indices((_SIDE, _SIDE))
    x = (x + y // height * stagger) % _SIDE
    # Each block has a shade of its own, with blotches and grain.
    light = random.uniform(0.7, 0.88, (_SIDE, _SIDE))[y // height, x // width]
    light += random.normal(0, 0.025, x.shape)[y // 2, x // 3] + random.normal(0, 0.02, x.shape)
    # Its top and left edges catch the light, and a dark joint follows the other two.
    light[(x % width == 0) | (y % height == 0)] *= 1.18
    light[(x % width == width - 1) | (y % height == height - 1)] *= 0.5
    return dimmed(color, light).astype(np.uint32)


def image_of(name: str, surface: Surface) -> Picture:
    """Return a texture's texels, or one texel of a color. `name` is for the error message."""
    if not isinstance(surface, Texture):
        try:
            return np.full((1, 1), parse_color(surface), np.uint32)
        except ValueError:
            raise TypeError(f"{name} must be a color or a Texture, not {surface!r:.60}") from None
    return surface._image().copy()


def panorama_of(sky: Surface) -> Picture:
    """Return a sky's image. A color becomes a gradient that pales towards the horizon."""
    image = image_of("sky", sky)
    if isinstance(sky, Texture):
        return image
    color = int(image[0, 0])
    haze = mix(color, WHITE, max(color.to_bytes(3)) * 5 // 8)  # A night sky stays dark.
    return gradient(np.linspace(0, 1, 256)[:, None] ** 2, {0: color, 1: haze})
