"""The lines that make a map a game: lights, enemies and their gear."""

import json

import pytest

import retro3d
from retro3d.formats.cub import cells
from retro3d.formats.cub.model import CellLight
from retro3d.formats.cub.reader import read_cub
from retro3d.formats.cub.textures import floor_tiles
from retro3d.replay.codecs import MapCodec
from tests.support import hold, render, write_cub


def codes(*arguments, strict=False):
    return [fault.code for fault in read_cub(write_cub(*arguments), None, strict)[1].errors]


def test_lights_are_read_and_recorded():
    extra = "AMBIENT 1,2,3\nLIGHT * 255, 0, 16 2.5 flicker\nLIGHT 1 0,0,9 1\nLIGHT ? 1,1,1 1"
    cub, _ = read_cub(write_cub("1111\n1N*1\n1111", extra))
    lights = {"*": CellLight(0xFF0010, 2.5, True), "1": CellLight(9, 1, False)}
    assert (cub.ambient, cub.lights, cub.legend) == (0x010203, lights, {"*": "floor"})
    reader = MapCodec(None, ())
    content = reader.pack((cub, []))
    stored = content._replace(details=json.loads(json.dumps(content.details)))
    again, _ = reader.unpack(stored, "map.cub")
    assert (again.ambient, again.lights) == (0x010203, lights)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("AMBIENT 1,2", ["bad-color"]),
        ("AMBIENT 1,2,3\nAMBIENT 1,2,3", ["duplicate-element"]),
        ("LIGHT", ["bad-light"]),
        ("LIGHT 1 1,2,3", ["bad-light"]),
        ("LIGHT 1 1,2,3 0", ["bad-light"]),
        ("LIGHT 1 1,2,3 17", ["bad-light"]),
        ("LIGHT 1 1,2,3 nan", ["bad-light"]),
        ("LIGHT 1 1,2,300 3", ["bad-color"]),
        ("LIGHT lamp.xpm", []),
    ],
)
def test_faults_in_lights(line, expected):
    assert codes("111\n1N1\n111", line) == expected


def test_a_picture_named_light_is_not_told_to_use_capitals():
    (warning,) = read_cub(write_cub("111\n1N1\n111", "LIGHT lamp.xpm"))[1].warnings
    assert warning.message.endswith("this texture is not used")


@pytest.mark.parametrize("line", ["AMBIENT 1,2,3", "LIGHT 1 1,2,3 4", "CELL Z enemy"])
def test_strict_refuses_them(line):
    assert codes("111\n1N1\n111", line, strict=True) == ["unknown-element"]


@pytest.mark.parametrize(
    "kind", [*cells.KINDS, *(f"enemy {enemy_type}" for enemy_type in cells.ENEMY_KINDS)]
)
@pytest.mark.parametrize("picture", ["", "NO.png"])
def test_every_kind_plays(kind, picture):
    maze = retro3d.Maze(write_cub("11111\n1E0Z1\n11111", f"CELL Z {kind} {picture}"))
    assert maze.cub.legend == {"Z": kind.split()[0]}
    assert maze.cub.plan.kinds["Z"] == cells.parse_kind("Z", kind)
    assert render(hold(maze, 0.1, forward=1)).any()


def test_a_secret_wall_does_not_close_a_map():
    assert codes("111\n1Nx\n111", "CELL x secret") == ["open-map"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("0=0 0^0 0=0", "="),  # a carpet through a hall
        ("000 =^= 000", "="),
        ("=0= =^= =0=", "0"),  # a path over water
        ("0=0 0^0 000", "0"),  # past the carpet's end
        ("=== 0^0 000", "0"),
        ("111 =^= 111", "="),
        ("=^= ^^^ =^=", "="),
        ("=== =N= ===", "="),
    ],
)
def test_a_thing_stands_on_the_floor_around_it(rows, expected):
    start = "1" if "N" in rows else "N"
    grid = "\n".join(["11111", *(f"1{row}1" for row in rows.split()), "11111", f"11{start}11"])
    cub, _ = read_cub(write_cub(grid + "\n11111", "CELL = floor NO.png\nCELL ^ sprite"))
    assert list(cub.plan.kinds)[floor_tiles(cub)[2, 2]] == expected.replace("0", " ")
