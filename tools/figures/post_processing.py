"""Draw the figures of the post-processing page: `python -m tools.figures.post_processing`."""

from pathlib import Path

import numpy as np

from retro3d import Camera, Flight, Framebuffer, Mesh, draw_mesh, draw_text
from retro3d.formats.palette import load_palette
from retro3d.geometry.placement import Rect
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gradient
from retro3d.gfx.post.crt import draw_crt
from retro3d.gfx.post.palette import Palette
from retro3d.gfx.post.resample import upscale
from retro3d.gfx.sky import SHADES, Sky, shade_sky

IMAGES = Path(__file__).parents[2] / "docs" / "images"
WIDTH, HEIGHT, MARGIN, CAPTION = 288, 192, 12, 34


def save_row(name: str, panels: dict[str, Framebuffer]) -> None:
    figure = Framebuffer(len(panels) * (WIDTH + MARGIN) + MARGIN, HEIGHT + CAPTION + MARGIN)
    figure.clear(0x101018)
    for n, (caption, panel) in enumerate(panels.items()):
        left = MARGIN + n * (WIDTH + MARGIN)
        upscale(panel, figure, Rect(left, CAPTION, WIDTH, HEIGHT), "nearest")
        draw_text(figure, left, 9, caption, scale=2)
    figure.save(IMAGES / f"post-{name}.png")


def pyramids() -> Framebuffer:
    """Draw two rows of pyramids, which run into the distance."""
    frame = Framebuffer(WIDTH, HEIGHT)
    frame.clear_depth()
    ground = [(-99, -2, 0), (99, -2, 0), (99, -2, -99), (-99, -2, -99)]
    draw_mesh(frame, Mesh(ground, [(0, 1, 2), (0, 2, 3)], 0x60A048), Camera())
    corners = np.array([(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1), (0, 2.6, 0)])
    faces = [(side, (side + 1) % 4, 4) for side in range(4)]
    for z in range(-6, -40, -4):
        for x in -2.5, 2.5:
            pyramid = Mesh(corners + np.array([x, -2, z]), faces, [0xC07038, 0xF8B870] * 2)
            draw_mesh(frame, pyramid, Camera())
    return frame


def sky_and_fog() -> None:
    shades = gradient(np.linspace(-1, 1, SHADES), {0.0: 0xC0D0E0, 0.5: 0x3060C0})
    sky = Sky(shades, Vector(0.28, 0.28, -0.9183), 0xFFFFE0, 0x504020)
    depth, fogged = pyramids(), pyramids()
    depth.pixels[:] = (255 * (4 * depth.depth).clip(0, 1)).astype(np.uint32) * 0x010101
    shade_sky(fogged, Camera(), sky, 36)
    save_row("sky", {"Colors": pyramids(), "1 / depth": depth, "Sky and fog": fogged})


def landscape(zoom: int) -> Framebuffer:
    frame = Framebuffer(WIDTH // zoom, HEIGHT // zoom)
    Flight(seed=1).draw(frame)
    return frame


def palettes() -> None:
    panels = {caption: landscape(2) for caption in ("Full color", "EGA, nearest", "EGA, dithered")}
    Palette(load_palette("ega"), dither=False).apply(panels["EGA, nearest"])
    Palette(load_palette("ega"), dither=True).apply(panels["EGA, dithered"])
    save_row("palette", panels)


def crt() -> None:
    source = landscape(4)
    tube = Framebuffer(source.width, HEIGHT)
    draw_crt(source, tube, "sharp")
    save_row("crt", {"The frame": source, "On the tube": tube})


def scaling() -> None:
    source, panels = Framebuffer(29, 19), {}
    source.clear(0x203060)
    draw_text(source, 15, 6, "HELM", 0xF0D080, align="center", outline=None)
    for mode in "nearest", "linear", "sharp":
        panels[mode] = Framebuffer(WIDTH // 4, HEIGHT // 4)
        upscale(source, panels[mode], Rect(0, 0, WIDTH // 4, HEIGHT // 4), mode)
    save_row("scaling", panels)


if __name__ == "__main__":
    for figure in sky_and_fog, palettes, crt, scaling:
        figure()
