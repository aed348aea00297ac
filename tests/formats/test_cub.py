import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retro3d.formats.cub import cells
from retro3d.formats.cub.layout import label_regions
from retro3d.formats.cub.reader import read_cub
from tests.support import HEADER, ROOM, python, save_picture, write_cub


def faults(*arguments, strict=False, meanings=None, **options):
    _, report = read_cub(write_cub(*arguments, **options), meanings, strict)
    return [
        [(f.code, f.line, f.column) for f in found] for found in (report.errors, report.warnings)
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("F 10,20,30", "F 10,20,256", ("bad-color", 5, 9)),
        ("F 10,20,30", "F +1,20,30", ("bad-color", 5, 3)),
        ("F 10,20,30", "F 1,-0,30", ("bad-color", 5, 5)),
        ("F 10,20,30", "F 1,2,3,", ("bad-color", 5, 9)),
        ("F 10,20,30", "F 1,2", ("bad-color", 5, 6)),
        ("F 10,20,30", "F 1,2," + "9" * 5000, ("bad-color", 5, 7)),
        ("F 10,20,30", "F 1e1,2,3", ("bad-color", 5, 3)),
        ("C 40,50,60", "C 1 0 1", ("bad-color", 6, 3)),
        ("F 10,20,30", "", ("missing-element", 8, 1)),
        ("SO SO.png", "SO SO.png\nSO NO.png", ("duplicate-element", 3, 1)),
        ("SO SO.png", "SO SO.png\nF NO.png", ("duplicate-element", 6, 1)),
        ("SO SO.png", "SO SO.png\n  hello", ("unknown-element", 3, 3)),
        ("SO SO.png", "SO SO.png\nR 0 200", ("bad-resolution", 3, 3)),
        ("SO SO.png", "SO SO.png\nCELL x lava", ("bad-cell", 3, 6)),
        ("SO SO.png", "SO SO.png\nCELL x sprite NO.png 2", ("bad-texture", 3, 15)),
        ("SO SO.png", "SO gone.png", ("missing-texture", 2, 4)),
        ("SO SO.png", "SO SO.png # south", ("missing-texture", 2, 4)),
        ("F 10,20,30", "F red", ("bad-color", 5, 3)),
        ("SO SO.png", "SO .", ("missing-texture", 2, 4)),
        ("SO SO.png", "SO", ("missing-texture", 2, 3)),
        ("SO SO.png", "SO map.cub", ("bad-texture", 2, 4)),
    ],
)
def test_faults_in_elements(old, new, expected):
    assert faults(header=HEADER.replace(old, new)) == [[expected], []]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("", ("no-map", 8, 1)),
        ("111\n101\n111", ("no-player", 8, 1)),
        ("1111\n1NS1\n1111", ("many-players", 9, 3)),
        ("1111\n1Nx1\n1111", ("bad-char", 9, 3)),
        ("1111\n1N\xa01\n1111", ("bad-char", 9, 3)),
        ("1111\n1N00\n1111", ("open-map", 9, 4)),
        ("S 111\n11111", ("open-map", 8, 1)),
        ("1N1\n111", ("open-map", 8, 2)),
        ("11\n1N01\n1111", ("open-map", 9, 3)),
        ("1111\n1ND\n1111", ("open-map", 9, 3)),
        ("111\n1N1\n\n101\n111", ("empty-line-in-map", 10, 1)),
        ("111\n1N1\n111\nR 640 480", ("map-not-last", 11, 1)),
        ("111\n1N1\n111\n\nthe end", ("map-not-last", 12, 1)),
        ("111\n1N1\n" + "1" * 16_383, ("too-large", 10, 1)),
    ],
)
def test_faults_in_the_map(rows, expected):
    assert faults(rows) == [[expected], []]


@pytest.mark.parametrize(
    ("rows", "extra", "code"),
    [
        ("111 00\n1N1\n111", "", "open-area"),
        ("111\n1N1\n111\n\n111", "", "empty-line-in-map"),
        ("\t111\n    1N1\n\t111", "", "tab-in-map"),
        ("11111\n1N 01\n11111", "", "blank-in-map"),
        ("1111\n1N21\n1111", "", "guessed-cell"),
        ("1111\n1N71\n1111", "", "guessed-cell"),
        (ROOM, "GUN gun.xpm", "unknown-element"),
    ],
)
def test_warnings_play_unless_strict(rows, extra, code):
    errors, warnings = faults(rows, extra)
    assert (errors, [warning[0] for warning in warnings]) == ([], [code])
    errors, warnings = faults(rows, extra, strict=True)
    assert errors
    assert not warnings


@pytest.mark.parametrize("rows", [" 1\n1N1\n 1", "111 111\n1N1 101\n111 111"])
def test_missing_corners_and_islands_are_fine(rows):
    assert faults(rows, strict=True) == [[], []]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: text.replace("\n", " \t\n") + "\n\n",
        lambda text: text.replace(",", " , ").replace("NO ", " \tNO\t"),
        lambda text: "# café\n" + text.replace("\n", "\n  # a note\n"),
        lambda text: text.replace("NO.png", "mes décors\\mur nord.png"),
    ],
)
def test_files_as_people_save_them(resave):
    clean, _ = read_cub(write_cub())
    Path("mes décors").mkdir()
    Path("mes décors/mur nord.png").write_bytes(Path("NO.png").read_bytes())
    Path("other.cub").write_bytes(resave(Path("map.cub").read_text()).encode())
    cub, report = read_cub("other.cub", strict=True)
    assert report.errors == []
    assert (cub.start, cub.floor, cub.ceiling) == (clean.start, clean.floor, clean.ceiling)
    assert np.array_equal(cub.grid, clean.grid)
    assert np.array_equal(cub.faces, clean.faces)


def test_other_encodings():
    text = "# café\n" + Path(write_cub()).read_text()
    Path("map.cub").write_bytes(text.encode("cp1252"))
    assert read_cub("map.cub")[0]
    Path("map.cub").write_bytes(text.encode("utf-16"))
    assert "UTF-16" in read_cub("map.cub")[1].errors[0].message


def test_textures_are_sought_beside_the_map_then_above_it():
    Path("a/b/c/d").mkdir(parents=True)
    path = write_cub(name="a/b/c/d/map.cub")
    save_picture("a/b/SO.png", 7)
    assert [face[0, 0] & 0xFFFFFF for face in read_cub(path)[0].faces[:2]] == [0xC80000, 7]


def test_bonus_elements_and_cells():
    extra = (
        "R 100 999999999999\nS NO.png\nFT SO.png\nSKY WE.png\nDO EA.png\nCELL # wall\nCELL k key"
    )
    cub, report = read_cub(write_cub("########\n#N2Dok3#\n########", extra), {"3": "exit"})
    assert report.errors == report.warnings == []
    kinds = [cub.tiles[tile].kind for tile in cub.grid[1, :-1]]
    assert kinds == [
        cells.WALL,
        cells.FLOOR,
        cells.SPRITE,
        cells.DOOR,
        cells.OPEN_DOOR,
        cells.KEY,
        cells.EXIT,
    ]
    assert (cub.window_size[0], cub.has_sky, cub.floor[0, 0]) == (320, True, 0xFF00C800)


@given(st.integers(0, 10**6), st.floats(0.3, 0.8))
def test_regions_match_a_flood_fill(seed, density):
    mask = np.random.default_rng(seed).random((13, 17)) < density
    labels = label_regions(mask)
    assert np.array_equal(labels > 0, mask)
    for start in map(tuple, np.argwhere(mask)[::9]):
        reached, edge = {start}, [start]
        for y, x in edge:
            near = {(y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)} - reached
            new = [(j, i) for j, i in near if 0 <= j < 13 and 0 <= i < 17 and mask[j, i]]
            reached.update(new)
            edge += new
        assert reached == set(map(tuple, np.argwhere(labels == labels[start])))


def test_check_shows_every_fault_and_draws_the_leak(cli):
    write_cub()
    if Path("no.png").exists():
        pytest.skip("this disk ignores letter case")
    write_cub("1111\n1N00\n1?11\n1111", header=HEADER.replace("NO.png", "no.png"))
    result = cli("check", "map.cub")
    assert (result.code, result.out, result.err.count("Error\nmap.cub:")) == (
        1,
        "map.cub: 3 errors\n",
        3,
    )
    assert "did you mean 'NO.png'?\nNO no.png\n   ^\n" in result.err
    assert "--cell ?=KIND" in result.err
    assert "     9 |  1N..!\n" in result.err


def test_check_json(cli):
    result = cli("check", "--json", write_cub(), write_cub(name="map.txt"), "gone.cub")
    good, named, gone = json.loads(result.out)
    assert good == {"path": "map.cub", "ok": True, "errors": [], "warnings": []}
    assert [named["errors"][0][key] for key in ("code", "line", "column")] == [
        "bad-extension",
        1,
        1,
    ]
    assert (result.code, gone["ok"]) == (1, False)


def test_check_and_help_do_not_import_numba():
    script = f"""
import sys
from retro3d.cli.main import run_command
assert run_command(["check", "{write_cub()}"]) == run_command(["--help"]) == 0
assert not {{"numba", "sdl2"}} & set(sys.modules)
"""
    assert python("-c", script).stderr == ""
