"""Draw the figure of docs/how-it-works/sprites.md: `python -m tools.figures.sprites`."""

from pathlib import Path

import numpy as np

from retro3d import Framebuffer, draw_sprites, draw_text
from retro3d.geometry.placement import Rect
from retro3d.gfx.draw2d.shapes import outline_rect
from retro3d.gfx.draw2d.sprites import sized_sprite
from retro3d.gfx.post.resample import upscale
from retro3d.kernels.simd import LANES

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SIDE, ZOOM, MARGIN, CAPTION = 36, 8, 12, 34
SPRITE_SIDE, CORNER = 26, 4


def main() -> None:
    sprite, panel = sized_sprite("aircraft", SPRITE_SIDE, 1.0), SIDE * ZOOM
    figure = Framebuffer(3 * (panel + MARGIN) + MARGIN, panel + CAPTION + MARGIN)
    figure.clear(0x101018)
    captions = {"A sprite frame": 0, "Rotated 30 degrees": 30, "Its chunks of 8": 30}
    for n, (caption, angle) in enumerate(captions.items()):
        small, left = Framebuffer(SIDE, SIDE), MARGIN + n * (panel + MARGIN)
        small.pixels[:] = np.where(np.indices((SIDE, SIDE)).sum(axis=0) % 2, 0x283040, 0x303A4C)
        draw_sprites(small, sprite, CORNER, CORNER, angles=angle)
        upscale(small, figure, Rect(left, CAPTION, panel, panel), "nearest")
        draw_text(figure, left, 9, caption, scale=2)

    sheet, (variant,) = sprite._prepare(np.array([30 // 5]), rotates=True)
    first, stop = sheet.row_starts[[variant * sheet.height, (variant + 1) * sheet.height]]
    for chunk in range(first, stop):
        x = left + (CORNER + sheet.left + int(sheet.chunk_xs[chunk])) * ZOOM
        y = CAPTION + (CORNER + sheet.top + int(sheet.chunk_ys[chunk])) * ZOOM
        outline_rect(figure, x, y, LANES * ZOOM + 1, ZOOM + 1, 0xFF9020)
    figure.save(IMAGES / "sprite-chunks.png")


if __name__ == "__main__":
    main()
