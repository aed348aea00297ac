"""Each reader gives a number its right value however it is spelled, or says that it can't."""

from pathlib import Path

import numpy as np
import pytest

from retro3d import FileError
from retro3d.formats.elevation.reader import read_elevation
from retro3d.formats.models.parts import DEFAULT_COLOR
from retro3d.formats.models.reader import read_model
from retro3d.formats.numbers import count_words
from retro3d.formats.radar import read_script
from tests.formats.test_model_exports import RGB, ply
from tests.formats.test_models import PAINTED, RED, SQUARE, obj

HALVES = ["0.5", ".5", "+.5", "5E-1", "5.e-01", "0.05E+1", "00.50"]
NOT_NUMBERS = ["5.0D-1", "1_0", "0x1", "1-1", "0.5f", "\u0665", "\u22120.5", "1.2.3"]


def written(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def height(path):
    return read_model(path).parts[0].vertices[:, 2].max()


def in_stl(word):
    corners = f"VERTEX 0 0 0\nVERTEX 1 0 0\nVERTEX 1 1 {word}\n"
    return height(written("a.stl", f"SOLID\nOUTER LOOP\n{corners}ENDLOOP\nENDSOLID"))


def in_ply(word):
    text = Path(ply(["3 0 1 2"])).read_text()
    return height(written("a.ply", text.replace("\n1 1 0", f"\n1 1 {word}")))


def grid(word, place=""):
    return read_elevation(written("a.asc", f"NCOLS 2\nnrows 2\n{place}\n100 200\n300 {word}"))


def material(lines):
    written(obj() and "a.mtl", f"newmtl paint\n{lines}")
    (part,), warnings = read_model("a.obj")
    return part.material, "".join(warnings)


READERS = {
    "obj": lambda word: height(written("a.obj", f"V 0 0 0\nv 1 0 0\nv 1 1 {word}\nF 1 2 3")),
    "stl": in_stl,
    "ply": in_ply,
    "grid": lambda word: grid(word).heights[1, 1],
    "grid header": lambda word: grid(1, f"cellsize {word}").spacing.east,
    "radar": lambda word: read_script(written("a.rdr", f"T 1 1 {word}")).towers["radius"][0],
}


@pytest.mark.parametrize("reader", READERS)
def test_a_number_is_read_rightly_or_named(reader):
    assert [READERS[reader](word) for word in HALVES] == [0.5] * len(HALVES)
    for word in NOT_NUMBERS:
        with pytest.raises(FileError) as refusal:
            READERS[reader](word)
        assert not word.isascii() or word.lower() in str(refusal.value).lower()


@pytest.mark.parametrize("reader", ["obj", "stl", "ply", "grid header", "radar"])
@pytest.mark.parametrize("word", ["nan", "-INF", "-1.#IND00", "1E999"])
def test_a_place_must_be_finite(reader, word):
    with pytest.raises(FileError):
        READERS[reader](word)


@pytest.mark.parametrize("word", [*HALVES, "0,5", "5,0E-1"])
def test_a_materials_numbers(word):
    paint, warning = material(f"KD 1 {word} 9.0E-4 # orange\nD {word}")
    assert (paint.color, paint.opacity, warning) == (0xFF8000, 0.5, "")
    (part,) = read_model(obj(mtl=f"newmtl paint\nmap_Kd -S {word} 1 1 a.png")).parts
    assert part.uvs[:, 0].max() == 0.5


@pytest.mark.parametrize(
    "words",
    [*(f"1 0 {word}" for word in (*NOT_NUMBERS, "nan", "1.#QNAN")), "1 0", "spectral a"],
)
def test_a_color_that_cannot_be_read_is_left_out_with_a_warning(words):
    paint, warning = material(f"Kd {words}")
    assert (paint.color, "can't be read" in warning) == (DEFAULT_COLOR, True)


def test_keywords_may_be_capitals_and_commas_may_part_a_color():
    text = PAINTED.replace("usemtl", "USEMTL").replace("mtllib", "MtlLib")
    (part,) = read_model(obj(text, "newmtl paint\nKd 1, 0, 0\nNEWMTL other\nKd 0 0 1")).parts
    assert part.material.color == RED


def test_microsofts_nan_is_no_normal_and_no_height():
    (part,) = read_model(obj(f"{SQUARE}vn -1.#IND00 -1.#IND00 1.#QNAN\nf 1//1 2//1 3//1")).parts
    assert part.normals is None
    assert np.isnan(grid("1.#QNAN").heights[1, 1])


def test_a_short_vertex_borrows_nothing_from_the_next():
    with pytest.raises(FileError, match="under three numbers"):
        read_model(obj("v 0 0 0\nv 1 0\nv 1 1 0 1\nf 1 2 3"))


@pytest.mark.parametrize("level", ["0.5", "300", "-1"])
def test_a_plys_color_must_be_the_byte_that_its_header_says(level):
    with pytest.raises(FileError, match=f"a color of {level},"):
        read_model(ply(["3 0 1 2"], (), RGB, f"255 0 {level}"))


def test_a_comma_that_may_mark_thousands_gets_a_note():
    assert (grid("1,25").heights[1, 1], grid("1,25").notes) == (1.25, ())
    assert "commas taken for decimal points" in grid("1,250").notes[0]


def test_a_projections_unit_may_have_an_exponent():
    written("a.prj", 'PROJCS["a",UNIT["Foot",3.048e-1]]')
    assert grid(1, "cellsize 10").spacing.east == pytest.approx(3.048)


@pytest.mark.parametrize(
    ("place", "latitude"),
    [
        ("yllcorner 40", 50),
        ("yllcorner -40", -30),
        ("yllcenter 40", 49.5),
        ("YLLCENTER -4E1", -30.5),
    ],
)
def test_a_grids_latitude_is_that_of_its_middle(place, latitude):
    """Its header gives the southern edge, or the middle of the southern row."""
    text = f"ncols 2\nnrows 20\n{place}\ncellsize 1\n" + "100 200\n" * 20
    written("a.prj", 'GEOGCS["WGS 84"]')
    elevation = read_elevation(written("a.asc", text))
    assert elevation.placement.center.latitude == latitude
    assert elevation.spacing.east == pytest.approx(111_400 * np.cos(np.radians(latitude)), rel=0.01)


def test_words_are_counted_on_every_line_of_a_long_text():
    sizes = np.random.default_rng(1).integers(0, 9, 40_000)
    text = b"".join(b" " * (size % 2) + b" ".join([b"1.5"] * size) + b"\n" for size in sizes)
    assert np.array_equal(count_words(text), sizes)
