"""What `play` takes from a classmate's own lines and from the rest of the project."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from retro3d import FileError, Maze
from retro3d.formats.cub.lenient import load_cub
from retro3d.formats.cub.loose_textures import detect_grid, grid_from_numbers
from retro3d.formats.cub.reader import read_cub
from retro3d.replay.codecs import MapCodec
from tests.formats.test_cub_lenient import DOORWAY, THING, colors, load
from tests.fuzzing.map_tokens import check_and_play, mutated
from tests.support import HEADER, ROOT, save_picture, write_cub

TWO_IN_DOORWAY = "11111 1X001 11211 10N01 11111"


def save_pictures(pictures):
    for name, pixels in pictures.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        save_picture(name, pixels)


def sheet(columns, rows=1, width=16, height=16):
    """A figure in each frame, whose color counts from 1."""
    frames = np.full((rows, columns, height, width), -1)
    frames[..., 2:-2, 3:-3] = 1 + np.arange(rows * columns).reshape(rows, columns, 1, 1)
    return np.block([list(row) for row in frames])


def middles(cub, char):
    frames = cub.tiles[list(cub.plan.kinds).index(char)].frames
    return [int(frame[len(frame) // 2, frame.shape[1] // 2]) & 0xFFFFFF for frame in frames]


@pytest.mark.parametrize(
    "line",
    [
        *("Z_ENEMY a.png", "Z-ENEMY a.png", "Z_ENEMY_TEXTURE a.png", "Z_ENEMY_1 a.png"),
        *("ENEMY Z a.png", "Z ENEMY a.png", "ENEMY a.png Z", "ENEMY_Z: a.png", "enemy 'Z' a.png"),
        *("Z: enemy a.png", "Z_ENEMY=a.png", "Z_ENEMY\t./a.png", "Z_ENEMY my a.png"),
        "Z_ENEMY a(1).png",
        *("Z = enemy\nZ a.png", "TEX_Z a.png\nENEMY Z", "Z_TYPE ENEMY\nZ_SPRITE a.png"),
        "Z_ENEMY_DEAD NO.png\nZ_ENEMY a.png",
        "Q_ENEMY NO.png\nZ_ENEMY a.png",
    ],
)
def test_a_line_names_a_character_in_any_order_or_spelling(line):
    save_pictures({"a.png": 1, "my a.png": 1, "a(1).png": 1})
    cub, warning = load(THING.replace("Z0", "ZY"), line)
    assert (cub.legend, colors(cub, "Z")) == ({"Y": "sprite", "Z": "enemy"}, [1])
    assert colors(cub, "Y") == []
    assert "'Z' as enemy" in warning


@pytest.mark.parametrize(
    ("char", "line", "kind", "frames"),
    [
        ("Z", "SP Z a.png", "sprite", [1]),
        ("Z", "DO Z a.png", "door", [1]),
        ("Z", "do: a.png Z", "door", [1]),
        ("2", "S NO.png\n2 a.png", "sprite", [1]),
        ("2", "S NO.png\nWALL_2 a.png", "wall", [1]),
        ("M", "MY_BULLET NO.png\nMEDI a.png", "sprite", [1]),
        ("3", "ENEMY_SPEED 3\nENEMIES 3", "sprite", []),
        ("C", "C_TEXTURE a.png", "sprite", []),
        ("B", "B_WALL a.png\nB_DOOR a.png", "sprite", []),
    ],
)
def test_which_lines_are_about_a_character(char, line, kind, frames):
    save_picture("a.png", 1)
    cub, _ = load(THING.replace("Z", char), line)
    assert (cub.legend, colors(cub, char)) == ({char: kind}, frames)


def test_2_is_the_door_where_the_file_has_a_doors_picture_and_no_other_door():
    save_pictures({"a.png": 1, "b.png": 2})
    cub, warning = load(TWO_IN_DOORWAY, "SP a.png\nDO b.png")
    assert cub.legend == {"2": "door", "X": "sprite"}
    assert (colors(cub, "2"), colors(cub, "X")) == ([2], [1])
    assert "'2' as door" in warning
    assert load(TWO_IN_DOORWAY, "SP a.png")[0].legend["2"] == "sprite"
    assert load(TWO_IN_DOORWAY.replace("X", "D"), "SP a.png\nDO b.png")[0].legend["2"] == "sprite"
    assert load(THING.replace("Z", "2"), "SP a.png\nDO b.png")[0].legend["2"] == "sprite"


def test_a_doors_picture_goes_to_the_character_most_often_between_posts():
    rows = "1111111 1X0Y0Y1 1000001 1X111Y1 100N001 1111111"
    assert load(rows)[0].legend == {"X": "sprite", "Y": "sprite"}
    assert load(rows, "DO NO.png")[0].legend == {"X": "door", "Y": "sprite"}


@pytest.mark.parametrize(
    ("row", "lines", "x", "heading"),
    [
        ("A0P0", "", 3, 90),
        ("X0Y0", "", 1, 90),
        ("XXY0", "", 3, 90),
        ("X0Y0", "PLAYER Y", 3, 90),
        ("X0Y0", "X_ENEMY NO.png", 3, 90),
        ("A0w0", "", 3, 180),
        ("A00>", "", 4, 0),
        ("EEP0", "", 3, 90),
        ("P0E0", "", 3, 0),
        ("S0E0", "S_ENEMY NO.png", 3, 0),
    ],
)
def test_the_likeliest_letter_is_the_start(row, lines, x, heading):
    cub, warning = load(f"111111 1{row}1 100001 111111", lines)
    assert cub.start == (x + 0.5, 1.5, heading)
    assert (f"'{row[x - 1]}' is taken as the start" in warning) == (row[x - 1] != "E")
    assert read_cub("map.cub", strict=True)[0] is None

    reader = MapCodec(None, [])
    content = reader.pack((cub, []))
    assert reader.repack("map.cub", json.loads(json.dumps(content.details))).hash == content.hash


def test_a_map_with_pictured_walls_and_no_usual_start():
    assert load("99999 9X0Y9 99999", "2 NO.png\n9 SO.png")[0].start == (1.5, 1.5, 90)
    for rows in "99999 90009 99999", "99X99 90209 99999":
        with pytest.raises(FileError, match="no start"):
            load(rows, "2 NO.png\n9 SO.png")


@pytest.mark.parametrize(
    ("best", "others"),
    [
        ("art/door.png", "art/door_key.png art/hud_door.png art/outdoors.png mlx/door.png"),
        ("art/door_closed.png", "art/door_open.png"),
        ("ice/door.png", "art/door.png lava/door.png"),
        ("art/door.png", "art/door.bmp"),
        ("art/doors/1.png", "art/doors/10.png art/doors/2.png"),
    ],
)
def test_the_projects_own_door_picture_is_found(best, others):
    save_pictures({best: 1, "ice/wall.png": 3} | dict.fromkeys(others.split(), 2))
    cub, warning = load(DOORWAY, header=HEADER.replace("NO.png", "ice/wall.png"))
    assert colors(cub, "D") == [1]
    assert f"{Path(best).name} as the door texture" in warning
    assert colors(load(DOORWAY, "DO ice/wall.png")[0], "D") == [3]


def test_a_lost_texture_comes_from_the_folder_that_matches_best():
    folders = {"a/hell/doors": 1, "b/ice/doors": 2, "c/ice/walls": 3, "d/hell/walls": 4, "e": 5}
    save_pictures({f"{folder}/north.png": color for folder, color in folders.items()})
    for wanted, color in ("ice/walls", 3), ("hell/walls", 4), ("ice/doors", 2):
        cub, _ = load(header=HEADER.replace("NO.png", f"/home/ann/{wanted}/north.png"))
        assert cub.faces[0][0, 0] & 0xFFFFFF == color


@pytest.mark.parametrize(
    ("size", "numbers", "grid"),
    [
        ((64, 16), [4], (4, 1)),
        ((16, 64), [4], (1, 4)),
        ((64, 16), [1, 4], (4, 1)),
        ((64, 32), [4, 2], (4, 2)),
        ((64, 16), [4, 12], (4, 1)),  # and a speed
        ((128, 32), [32, 32], (4, 1)),
        ((512, 512), [8, 8], (8, 8)),
        ((64, 64), [4, 1], (4, 1)),
        ((64, 64), [2], (1, 1)),  # a scale
        ((64, 64), [0, 9999], (1, 1)),
    ],
)
def test_numbers_after_a_path_give_the_squarest_frames(size, numbers, grid):
    assert grid_from_numbers(np.zeros(size[::-1], np.uint32), numbers) == grid


@pytest.mark.parametrize(
    ("pixels", "line", "expected"),
    [
        (sheet(4), "SP Z a.png 4 1", [1, 2, 3, 4]),
        (sheet(4), "SP Z a.png 1 1", [-1]),
        (sheet(4), "CELL Z sprite a.png", [-1]),
        (sheet(4), "SPRITE a.png", [1, 2, 3, 4]),
        (sheet(2), "Z a.png", [1, 2]),
        (sheet(3, 2, height=24), "Z a.png", [1, 2, 3]),
        (sheet(1, 3), "Z a.png", [1, 2, 3]),
        (np.maximum(sheet(2), 0), "Z a.png", [1, 2]),
        (np.maximum(sheet(4), 0), "DOOR_Z a.png", [1]),
        (sheet(1, width=32), "Z a.png", [1]),
        (sheet(1, height=64), "Z a.png", [1]),
    ],
)
def test_a_sheet_is_cut_into_frames_and_a_replay_shows_the_same(pixels, line, expected):
    save_picture("a.png", pixels)
    cub, warning = load(THING, line)
    replayed, _ = MapCodec(None, []).unpack(MapCodec(None, []).pack((cub, [])), "map.cub")
    is_whole = cub.tiles[-1].frames[0].shape == pixels.shape
    assert is_whole if expected == [-1] else middles(cub, "Z") == expected
    assert ("cut into frames: a.png" in warning) != is_whole
    assert np.array_equal(replayed.tiles[-1].frames, cub.tiles[-1].frames)


def test_two_different_figures_are_no_sheet():
    pair = np.zeros((16, 32), np.uint32)
    pair[:4, 2:14] = pair[3:, 22:26] = 0xFF000001
    assert detect_grid(pair, is_billboard=True) == (1, 1)


@pytest.mark.parametrize("way", ["absolute", "dots", "link"])
def test_a_picture_from_outside_the_project_is_named(way):
    photos = [f"private/photo{number}.png" for number in range(4)]
    save_pictures(dict.fromkeys([*photos, "ours/textures/wall.png"], 1))
    prefix = {"absolute": f"{Path.cwd()}/", "dots": "../", "link": ""}[way]
    if way == "link":
        try:
            Path("ours/private").symlink_to(Path("private").resolve())
        except OSError:
            pytest.skip("this system makes no links")
    Path("ours/Makefile").touch()
    walls = zip(("NO", "SO", "WE", "EA"), photos, strict=True)
    header = "".join(f"{face} {prefix}{name}\n" for face, name in walls) + "F 1,2,3\nC 1,2,3\n"
    path = write_cub(header=header, name="ours/map.cub")
    reader = MapCodec(None, [])
    replayed = reader.unpack(reader.pack(load_cub(path)), path)[1]
    for warnings in Maze(path).warnings, load_cub(path, strict=True)[1], replayed:
        assert all(str(Path(name).resolve()) in "".join(warnings) for name in photos)
    assert "photo0.png" in load_cub(path)[0].summary

    Path("ours/maps").mkdir()
    own = "".join(f"{face} ../textures/wall.png\n" for face in ("NO", "SO", "WE", "EA"))
    assert load_cub(write_cub(header=own + "F 1,2,3\nC 1,2,3\n", name="ours/maps/a.cub"))[1] == []


@pytest.mark.parametrize("number", ["1E1", "1e1", "9.0E-4", "1_0", "1.5.1", "٣", "nan", "0b1"])
@pytest.mark.parametrize(
    "line",
    ["AMBIENT 1,2,{}", "AMBIENT {},2,3", "R 800 {}", "LIGHT Z 1,2,3 {}", "LIGHT Z 1,2,{} 4",
     "CELL Z sprite NO.png {}"],
)  # fmt: skip
def test_no_odd_number_is_read_in_silence(line, number):
    assert load(THING, "CELL Z sprite\n" * ("CELL" not in line) + line.format(number))[1].count(
        "\n"
    )
    assert read_cub("map.cub")[0] is None


def test_a_lamps_color_is_read_as_loosely_as_any_other():
    for written, color in ("255 170 80", 0xFFAA50), ("300,170,80", 0xFFAA50), ("9,9", 0xFFFFFF):
        cub, warning = load(THING, f"LIGHT Z {written} 4")
        assert cub.lights["Z"].color == color
        assert f"LIGHT {written} as the color" in warning


def test_a_color_may_have_many_blanks():
    cub, warning = load(header=HEADER.replace("10,", f"10{' ' * 30},"))
    assert (cub.floor, warning) == (0x0A141E, "")


def test_a_stored_run_keeps_the_meanings_that_it_had(cli):
    """Today `2` would be a door and X an enemy. A map under another name is read again."""
    stored = ROOT / "tests" / "recordings" / "version2"
    shutil.copy(stored / "hints.cub", "other.cub")
    assert load_cub("other.cub")[0].legend == {"2": "door", "M": "sprite", "X": "enemy"}
    result = cli("play", "other.cub", "--replay", stored / "play-hints.json", "--headless")
    assert result.code == 0, result.err


@pytest.mark.slow
def test_real_maps_changed_by_words_give_a_maze_or_a_file_error(corpus):
    maps = [path for name in ("cub", "wild") for path in sorted((corpus / name).rglob("*.cub"))]
    rng = random.Random(1)
    for path in rng.sample([path for path in maps if path.is_file()], 200):
        text = mutated(rng, path.read_text("utf-8", "surrogateescape"))
        Path("map.cub").write_text(text, "utf-8", "surrogateescape")
        check_and_play("map.cub")
