"""`play` does its best with a classmate's map, and says what it assumed."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retro3d import FileError
from retro3d.bundled import MAPS
from retro3d.formats.cub.lenient import load_cub
from retro3d.formats.cub.model import CellChoice
from retro3d.formats.cub.project import LEGEND_FILE, save_choices
from retro3d.formats.cub.reader import read_cub
from tests.support import HEADER, ROOM, save_picture, write_cub

THING = "11111 10001 10Z01 10N01 11111"
DOORWAY = "11111 10001 11D11 10N01 11111"

HALL = "11111111111111 10000001111111 10000000Z00D01" + " 10000001111111" * 8 + " 1N000001 11111111"


def load(rows=ROOM, extra="", header=HEADER, **options):
    """Rows may be parted by blanks; `_` is then a blank."""
    rows = rows if "\n" in rows else rows.replace(" ", "\n").replace("_", " ")
    cub, warnings = load_cub(write_cub(rows, extra, header), **options)
    assert len(warnings) <= 1
    return cub, "".join(warnings)


def colors(cub, char):
    tile = cub.tiles[list(cub.plan.kinds).index(char)]
    return [int(frame[0, 0]) & 0xFFFFFF for frame in tile.frames]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (THING, "Z=sprite"),
        (THING.replace("Z", "C"), "C=sprite"),
        (THING.replace("Z", "2"), "2=sprite"),
        (THING.replace("Z", "n"), "n=sprite"),
        (DOORWAY.replace("D", "|"), "|=door"),
        (DOORWAY.replace("D", "7"), "7=door"),
        ("11111 1N0Z1 11111", "Z=sprite"),  # at a dead end
        ("111111 1N0Z01 111111", "Z=door"),
        ("11111111 1N0D0Z01 11111111", "D=door Z=sprite"),  # the map has its door already
        (HALL, "D=door Z=door"),  # but hardly by chance, where corridors are rare
        ("111111 100001 11XX11 10N001 111111", "X=door"),
        ("1111111 1000001 11XXX11 100N001 1111111", "X=door"),
        ("11G11 10001 10G01 10N01 11111", "G=wall"),
        ("AAAAA A000A A0N0A BBBBB", "A=wall B=wall"),
        ("1111111 1N0G000 1111111", "G=wall"),  # what lies behind it is open
        ("11111__ 1N0Z1_Z 11111__", "Z=sprite"),  # a stray one outside closes nothing
        ("1111111 1000001 1032301 1030301 103D301 100N001 1111111", "2=wall 3=wall D=door"),
        ("11111111 10000001 10GGGG01 100N0001 11111111", "G=wall"),
        ("11111111 10000001 10CCCC01 100N0001 11111111", "C=sprite"),
        ("111111111 100000001 1PCCCC001 100N00001 111111111", "C=sprite P=sprite"),
        ("1111111 1000001 10ZZZ01 10ZZZ01 100N001 1111111", "Z=sprite"),
        ("1111111111 1N0xxxx001 1111111001 ______1111", "x=sprite"),  # walls would shut us in
        ("###### #....# #.N..# #....# ######", "#=wall .=floor"),
        ("111111 1E00E1 100N01 111111", "E=sprite"),
        ("1111111 1_____1 1_Z_N_1 1_____1 1111111", "Z=sprite"),
    ],
)
def test_a_character_is_guessed_from_where_it_stands(rows, expected):
    cub, warning = load(rows)
    assert cub.legend == dict(pair.split("=") for pair in expected.split())
    assert all(f"'{char}'" in warning for char in cub.legend if char != "D")


@pytest.mark.parametrize(
    ("rows", "lines", "kind", "frames"),
    [
        (THING, "B_Z a.png b.png", "sprite", [1, 2]),
        (THING, "Z b.png", "sprite", [2]),
        (THING, "TEXTURE Z b.png", "sprite", [2]),
        (THING, "WALL_Z b.png", "wall", [2]),
        (THING, "B_Z ./run", "sprite", [9, 10]),
        (THING, "SPRITE a.png", "sprite", [1]),
        (THING, "ENEMY a.png", "enemy", [1]),
        (THING, "ENEMY_ICON b.png\nENEMY_0 a.png\nENEMY_1 b.png", "enemy", [1, 2]),
        (THING, "B_Z enemy.png", "sprite", [3]),
        (THING, "CH_0 a.png\nCH_Z a.png", "sprite", []),  # a font
        (THING, "B_Z gone.png", "sprite", []),
        (DOORWAY, "DOOR_OPEN a.png\nDOOR_CLOSED b.png", "door", [2]),
        (DOORWAY, "B_D a.png b.png", "door", [1]),
    ],
)
def test_the_file_says_what_a_character_is(rows, lines, kind, frames):
    Path("run").mkdir()
    for name, color in {"a": 1, "b": 2, "enemy": 3, "run/9": 9, "run/10": 10}.items():
        save_picture(f"{name}.png", color)
    cub, _ = load(rows, lines)
    [(char, found)] = cub.legend.items()
    assert (found, colors(cub, char)) == (kind, frames)
    assert [tile.mark for tile in cub.tiles if tile.mark] == [char] * (not frames)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("F 10,20,30", "F 0x0a,0x14,0x1e"),
        ("F 10,20,30", "F #0A141E"),
        ("F 10,20,30", "F 0x0a141e"),
        ("F 10,20,30", "F 10 20 30"),
        ("F 10,20,30", "F10,20,30"),
        ("F 10,20,30", "FLOOR 10,20,30"),
        ("F 10,20,30", "F 10,20,30\nF 1,1,1"),
        ("NO NO.png", "NO 200,0,0"),
        ("NO NO.png", "north: NO.png"),
        ("NO NO.png", "NO./NO.png"),
        ("NO NO.png", "NO no.PNG"),
        ("NO NO.png", "NO NO.xpm"),
        ("NO NO.png", "NO /home/ann/cub3d/NO.png"),
        ("NO NO.png", 'NO "NO.png" # north'),
        ("C 40,50,60", "C 40,50,60\nMU song.wav\nHP 100\nLVL_A next.cub\nMAP"),
    ],
)
def test_loose_elements_give_the_same_map_with_a_warning(old, new):
    clean, silence = load()
    if new == "NO no.PNG" and Path("no.PNG").exists():
        pytest.skip("this disk ignores letter case")
    cub, warning = load(header=HEADER.replace(old, new))
    assert (silence, bool(warning), bool(cub.summary)) == ("", True, True)
    assert (cub.floor, cub.ceiling, cub.start) == (clean.floor, clean.ceiling, clean.start)
    assert np.array_equal(cub.faces, clean.faces)
    assert np.array_equal(cub.grid, clean.grid)
    assert read_cub("map.cub")[0] is None


@pytest.mark.parametrize("line", ["B_Z a.png", "ZOMBIE a.png", "ENEMY a.png\nKEY NO.png"])
def test_a_stated_kind_keeps_the_picture_that_the_file_gives(line):
    save_picture("a.png", 1)
    assert colors(load(THING, line, meanings={"Z": "enemy"})[0], "Z") == [1]
    assert colors(load(THING, f"{line}\nCELL Z enemy hound")[0], "Z") == [1]


def test_elements_may_follow_the_map():
    cub, warning = load(f"{ROOM}\nR 800x600\n\n{HEADER}", header="")
    assert (cub.window_size, cub.floor, cub.grid.shape) == ((800, 600), 0x0A141E, (5, 5))
    assert "after the map" in warning


def test_what_is_missing_gets_a_default_or_a_stand_in():
    cub, warning = load(header="NO gone.xpm\nSO map.cub\nF red\n")
    assert np.array_equal(cub.faces[0], cub.faces[1])
    assert not np.array_equal(cub.faces[0], cub.faces[2])
    assert all(word in warning for word in ("gone.xpm", "map.cub is not", "WE, EA, F, C", "'red'"))


def test_blanks_are_floor_only_where_the_author_uses_them_so():
    assert load("111111 1____1 1_N__1 111111")[0].positions("0").shape == (7, 2)
    cub, warning = load("11111 1N_01 11111")
    assert (len(cub.positions("0")), "solid" in warning) == (1, True)


def test_cells_may_have_blanks_between_them():
    clean, _ = load(DOORWAY)
    cub, warning = load("\n".join(" ".join(row) for row in DOORWAY.split()))
    assert (cub.start, cub.legend) == (clean.start, clean.legend)
    assert np.array_equal(cub.grid, clean.grid)
    assert "blanks between cells" in warning
    assert read_cub("map.cub")[0] is None


def test_assumptions_fit_in_a_few_lines():
    lines = "\n".join(f"WORD{n}X a{n}.png\nCELL {n}" for n in range(300))
    _, warning = load(THING, lines, header="NO no.png\nSO gone.png\nF 0xff0000\n")
    assert "300 unknown elements skipped" in warning
    assert len(warning.splitlines()) <= 8
    assert max(map(len, warning.splitlines())) < 250


@pytest.mark.parametrize(
    ("rows", "extra", "cause"),
    [
        ("1111 1N00 1Z00 1111", "", "not closed"),
        ("1111 1021 1111", "", "no start"),
        ("aaaa aN_a aaaa", "Fa a.png\nCa a.png", "private format"),
        ("11111 1N\xa001 11111", "", "NO-BREAK SPACE"),
        ("1N1 " + "1" * 16_383, "", "limit"),
        ("1N1 " * 4200 + "1" * 4000, "", "limit"),
    ],
    ids=range(6),
)
def test_a_refusal_is_one_message(rows, extra, cause):
    with pytest.raises(FileError, match=cause) as caught:
        load(rows, extra)
    assert str(caught.value).count("map.cub:") == 1


def test_a_texture_over_a_limit_is_refused_and_a_damaged_one_is_not():
    Path("z.xpm").write_text('/* XPM */ "1 1 1 1", "a c #000000"')
    assert "z.xpm" in load(THING, "Z z.xpm")[1]
    Path("z.xpm").write_text('/* XPM */ "9000 1 1 1", "a c #000000"')
    with pytest.raises(FileError, match="9000x1"):
        load(THING, "Z z.xpm")


def test_a_long_map_is_within_the_limit():
    assert load(f"{'1' * 6522} 1N{'0' * 6519}1 {'1' * 6522}")[0].grid.shape == (3, 6522)
    assert read_cub("map.cub", strict=True)[1].errors == []


@given(st.lists(st.text("1110 \tD", min_size=1, max_size=7), max_size=4), st.sampled_from("NSEW"))
def test_what_check_accepts_plays_alike(rows, start):
    rows = [f"1{row}1" for row in rows]
    path = write_cub("\n".join(["1" * 30, *rows, "1" * 30, f"1{start}0D01", "111111"]))
    if judged := read_cub(path)[0]:
        cub, warnings = load_cub(path)
        assert (cub.start, cub.legend) == (judged.start, judged.legend)
        assert np.array_equal(cub.grid, judged.grid) or "are floor" in warnings[0]


def test_strict_play_refuses_what_strict_check_does(cli):
    for rows, name in (ROOM, "a.cub"), (ROOM, "B.CUB"), (DOORWAY.replace(" ", "\n"), "c.cub"):
        write_cub(rows, name=name)
        assert cli("play", name, "--save").code == 0
        code = cli("check", "--strict", name).code
        assert cli("play", "--strict", name, "--save").code == code == (name != "a.cub")


def test_check_takes_folders(cli):
    Path("maps/bad").mkdir(parents=True)
    write_cub(name="maps/good.cub")
    write_cub("111", name="maps/bad/UP.CUB")
    write_cub(name="maps/notes.txt")
    result = cli("check", "maps", "--json")
    verdicts = {Path(entry["path"]).name: entry["ok"] for entry in json.loads(result.out)}
    assert (result.code, verdicts) == (1, {"good.cub": True, "UP.CUB": False})
    assert cli("check", "maps").out.endswith("1 ok, 1 with errors\n")
    Path("empty").mkdir()
    assert "no .cub file" in cli("check", "empty").err


def test_an_interrupted_save_leaves_no_draft(monkeypatch):
    def interrupt(draft, target):
        raise KeyboardInterrupt

    path = write_cub(ROOM)
    before = set(Path().iterdir())
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        save_choices(path, {"Z": CellChoice("wall")})
    assert set(Path().iterdir()) == before


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege there")
def test_saving_replaces_a_linked_legend_file_and_not_its_target():
    Path("other.txt").write_text("CELL Y door\n")
    Path(LEGEND_FILE).symlink_to("other.txt")
    save_choices(write_cub(ROOM), {"Z": CellChoice("wall")})
    assert Path("other.txt").read_text() == "CELL Y door\n"
    assert Path(LEGEND_FILE).read_text().endswith("CELL Y door\nCELL Z wall\n")


def test_the_legend_file_serves_its_project_alone():
    rows = THING.replace(" ", "\n")
    for folder in "ours/maps/one", "ours/maps/two", "theirs/maps/one":
        Path(folder).mkdir(parents=True)
        Path(folder).parents[1].joinpath("Makefile").touch()
        write_cub(rows, name=f"{folder}/a.cub")
    save_picture("ours/my cat.png", 5)
    saved = save_choices(
        "ours/maps/one/a.cub", {"Z": CellChoice("solid", str(Path("ours/my cat.png").resolve()))}
    )
    assert saved == Path("ours/maps/one", LEGEND_FILE).resolve()
    assert saved.read_text().endswith("\nCELL Z solid ../../my cat.png\n")

    cub, _ = load_cub("ours/maps/two/a.cub")
    assert (cub.legend, colors(cub, "Z")) == ({"Z": "solid"}, [5])
    assert load_cub("theirs/maps/one/a.cub")[0].legend == {"Z": "sprite"}
    assert load_cub("ours/maps/two/a.cub", {"Z": "key"})[0].legend == {"Z": "key"}
    assert read_cub("ours/maps/one/a.cub")[1].errors

    assert save_choices("ours/maps/two/a.cub", {"Y": CellChoice("wall")}) == saved
    assert saved.read_text().count("\nCELL ") == 2
    saved.write_text("CELL Z lava")
    with pytest.raises(FileError, match=f"{LEGEND_FILE}:1: the kind"):
        load_cub("ours/maps/one/a.cub")


def test_a_copy_of_a_bundled_map_is_read_with_no_assumptions():
    """The temple's door lies beside it, and is not the keep's."""
    shutil.copytree(MAPS, "mine")
    assert load_cub("mine/keep.cub")[1] == []
