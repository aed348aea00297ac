"""Maps with made-up characters and lines, their legend file, and the legend screen."""

from pathlib import Path

import retro3d
from retro3d.formats.cub.project import LEGEND_FILE
from tests.fuzzing import drive, read
from tests.support import save_picture, write_cub

_LINES = """R 400x300
B_T s.png S.PNG
ENEMY_0 s.png
ENEMY_1 s.xpm
DOOR_CLOSED s.png
FLOOR 0x10,0x20,0x30
AMBIENT #203040
LIGHT * 255,200,90 4 flicker
CELL Y enemy hound s.png s.png
MAP"""
_LEGEND = b"# kept\nCELL T solid s.png 2\nCELL | locked\nCELL E enemy mage\n"


def _play(name, rng):
    maze = retro3d.Maze(name)
    assert all(line.isprintable() for text in maze.warnings for line in text.split("\n"))
    maze.update(retro3d.Controls(pressed=rng.choice(["legend", "inspect"])), 0)
    drive(maze, rng, 4)


def fuzz_wild_map(rng):
    save_picture("s.png", [[1, -1, 2, 3], [4, 5, -1, 6]])
    rows = ["11G111111", "1N0T0*0E1", "11|111Y01", "1   2220G", "1 Z    E1", "111111111"]
    for _ in range(rng.choice([0, 3, 20])):
        y, x = rng.randrange(1, 5), rng.randrange(2, 8)
        rows[y] = rows[y][:x] + rng.choice("01 2DZ#.é") + rows[y][x + 1 :]
    write_cub("\n".join(rows), _LINES)
    read("a.cub", Path("map.cub").read_bytes(), lambda name: _play(name, rng), rng)
    read(LEGEND_FILE, _LEGEND, lambda _: _play("map.cub", rng), rng)
    Path(LEGEND_FILE).unlink()


TARGETS = {"wild-map": fuzz_wild_map}
