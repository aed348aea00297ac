"""Draw the figure for docs/how-it-works/triangles.md: python -m tools.figures.triangles"""

from pathlib import Path

import numpy as np

from retro3d import Camera, Framebuffer, Mesh, Texture, draw_lines, draw_mesh, draw_text, fill_rect
from retro3d.ui.plot import GRID, INK, PAPER

WIDTH, HEIGHT, CAPTION, CELL = 330, 220, 30, 22
CORNERS = np.array([(5.7, 0.4), (1.2, 6.6), (13.9, 9.5)])  # in pixels of the coarse frame


def spans() -> Framebuffer:
    """A triangle on a frame so coarse that its pixels' centers can be drawn."""
    coarse, large = Framebuffer(WIDTH // CELL, HEIGHT // CELL), Framebuffer(WIDTH, HEIGHT)
    middle = np.array([coarse.width, coarse.height]) / 2
    vertices = np.column_stack([(CORNERS - middle) * (1, -1), np.full(3, -middle[0])])
    draw_mesh(coarse, Mesh(vertices, [(0, 1, 2)]), Camera(90))
    large.clear(GRID)
    for (y, x), is_inside in np.ndenumerate(coarse.pixels):
        color = (0x3878C8, 0x48A0D8)[y % 2] if is_inside else PAPER
        fill_rect(large, x * CELL + 1, y * CELL + 1, CELL - 1, CELL - 1, color)
        fill_rect(
            large, (x + 0.5) * CELL - 1, (y + 0.5) * CELL - 1, 3, 3, INK if is_inside else GRID
        )
    draw_lines(large, np.hstack([CORNERS, np.roll(CORNERS, 1, axis=0)]) * CELL, 0xFFD860, 2)
    return large


def floor(affine: bool) -> Framebuffer:
    frame = Framebuffer(WIDTH, HEIGHT)
    frame.clear(0x20283C)
    checks = np.where(np.indices((8, 8, 1)).sum(axis=0) % 2, (225, 220, 205), (190, 70, 60))
    corners = [(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)]
    uvs, texture = [(0, 0), (0, 1), (1, 1), (1, 0)], Texture(checks.astype(np.uint8))
    camera = Camera(80, (0, 1.1, 1.75))
    camera.look_at((0, 0, 0.35))
    draw_mesh(
        frame,
        Mesh(corners, [(0, 1, 2), (0, 2, 3)], uvs=uvs, texture=texture),
        camera,
        affine=affine,
    )
    return frame


panes = {
    "A span in each row": spans(),
    "u and v: affine": floor(True),
    "u/z and v/z: correct": floor(False),
}
figure = Framebuffer(3 * (WIDTH + 10) + 10, HEIGHT + CAPTION + 10)
figure.clear(PAPER)
for number, (caption, pane) in enumerate(panes.items()):
    left = 10 + number * (WIDTH + 10)
    figure.pixels[10 : 10 + HEIGHT, left : left + WIDTH] = pane.pixels
    draw_text(figure, left + WIDTH // 2, HEIGHT + 18, caption, INK, 2, "center", None)
figure.save(Path(__file__).parents[2] / "docs" / "images" / "triangles.png")
