"""What a Grid costs on one thread: level, level with its depth read, and tilted."""

from functools import partial

import retro3d
from tests.bench.timing import heading, ms, race, row, with_one_thread

HALL = ["#" * 16, *["#" + "." * 14 + "#", "#..#..*..#..D..#", "#" + "." * 14 + "#"] * 4, "#" * 16]


def draw(frame, grid, target_y, reads_depth):
    camera = retro3d.Camera(80, (1.5, 0.5, 1.5))
    camera.look_at((9, target_y, 7))
    retro3d.draw_grid(frame, grid, camera)
    return frame.depth if reads_depth else None


def run(folder):
    heading("Size", "Level, ms", "With depth", "Tilted")
    grid = retro3d.Grid(HALL, lamps={"*": retro3d.Lamp()})
    for size in (426, 240), (640, 360), (1920, 1080):
        cases = (0.5, False), (0.5, True), (-1, True)
        draws = [partial(draw, retro3d.Framebuffer(*size), grid, *case) for case in cases]
        seconds = race(*(partial(with_one_thread, each) for each in draws))
        row("{}x{}".format(*size), *map(ms, seconds))
