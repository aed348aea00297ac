from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from retro3d import FileError
from retro3d.formats.image import read_gray, read_image
from retro3d.formats.palette import load_palette
from retro3d.formats.xpm import encode_xpm


def picture_of(text, name="a.xpm"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_image(name)


def xpm(*strings):
    return "/* XPM */\nstatic char *a[] = {\n" + ",\n".join(f'"{s}"' for s in strings) + "};\n"


@pytest.mark.parametrize(
    ("entry", "color"),
    [
        ("c #F80", 0xFFFF8800),
        ("c #123456", 0xFF123456),
        ("c #120340560", 0xFF123456),
        ("c #12FF34FF56FF", 0xFF123456),
        ("\tc None", 0),
        ("c gray50", 0xFF7F7F7F),
        ("c Light Sky Blue m white", 0xFF87CEFA),
        ("s wall m black c red", 0xFFFF0000),
        ("c green", 0xFF00FF00),
        ("c #None", 0),
        ("c #FF204060", 0xFF204060),
        ("c #00204060", 0xFF204060),
        ("c #20204060", 0xFF204060),
        ("c #ff000000", 0),
        ("c fractal", 0xFF808080),
        ("c MediumGoldenRod", 0xFFD1C166),
        ("c MediumForestGreen", 0xFF32814B),
        ("c opaque", 0xFF000000),
        ("m white", 0xFFFFFFFF),
    ],
)
def test_xpm_colors(entry, color):
    assert picture_of(xpm("1 1 1 1", f". {entry}", ".")).tolist() == [[color]]


def test_xpm_keys_may_be_blanks_or_look_like_comments():
    text = xpm("3 1 3 2 0 0", "   c #000001", "/* c #000002", "// c #000003", "/*  //")
    text = text.replace(",\n", ', /* a "quoted" note */\r\n')
    assert (picture_of("\ufeff" + text) & 0xFF).tolist() == [[2, 1, 3]]


@pytest.mark.parametrize(("figure", "zero"), [("#FF204060", 0), ("#00204060", 0xFF000000)])
def test_eight_zeros_are_clear_only_where_the_top_byte_is_opacity(figure, zero):
    text = xpm("3 1 3 1", "a c #00000000", f"b c {figure}", "c c #FF000000", "abc")
    assert picture_of(text).tolist() == [[zero, 0xFF204060, 0]]


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 9, 20])
def test_xpm_keys_of_any_length(size):
    a, b, c = "z".ljust(size), "a".ljust(size), "m".rjust(size)
    table = f"2 2 3 {size}", f"{a} c #000001", f"{b} c #000002", f"{c} c #000003"
    assert (picture_of(xpm(*table, c + a, b + c)) & 0xFF).tolist() == [[3, 1], [2, 3]]
    for unknown in " b~":
        with pytest.raises(FileError, match="pixel 2 of row 2"):
            picture_of(xpm(*table, c + a, b + unknown * size))


def test_xpm42_in_gray():
    text = "!XPM42\n3 1 3 1 m\nr #FF0000FF\ng #00FF0080\nb #0000FFFF\nrgb\n"
    assert picture_of(text, "a.xpm42").tolist() == [[0xFF4C4C4C, 0x80959595, 0xFF1D1D1D]]


@pytest.mark.parametrize("read", [read_image, read_gray, load_palette])
@pytest.mark.parametrize("name", ["a.xpm", "a.png", "a.eps"])
def test_postscript_is_refused_and_starts_no_program(read, name, monkeypatch):
    started = []
    monkeypatch.setattr("subprocess.Popen", lambda *words, **_: started.append(words))
    Path(name).write_text("%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 8 8\n%%EndComments\n\n")
    with pytest.raises(FileError, match=r"none of XPM, XPM42, PNG|is not a palette"):
        read(name)
    assert not started


@pytest.mark.parametrize(
    "kind", ["png", "jpeg", "gif", "bmp", "ppm", "tiff", "webp", "pcx", "dds", "sgi", "ico", "tga"]
)
def test_plain_raster_formats_open(kind):
    Image.new("RGB", (16, 16), "white").save("a", kind)
    assert read_image("a").tolist() == [[0xFFFFFFFF] * 16] * 16


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.webp"])
def test_exif_turns_a_picture_and_junk_in_it_is_ignored(name):
    turned = Image.Exif()
    turned[0x0112] = 6
    for exif, shape in (turned, (4, 2)), (b"Exif\0\0junk junk", (2, 4)), (b"Exif\0\0II*\0", (2, 4)):
        Image.new("RGB", (4, 2)).save(name, exif=exif)
        assert read_image(name).shape == read_gray(name).shape == shape


def test_a_heightmap_may_be_xpm():
    picture_of(xpm("2 1 2 1", "a c black", "b c gray20", "ab"))
    assert read_gray("a.xpm")[0] == pytest.approx([0, 0.2])


def test_xpm42():
    text = "!XPM42\r\n2 1 2 3 c\r\n    #11223344\r\n..a #556677FF\r\n..a   \r\n"
    assert picture_of(text, "a.xpm42").tolist() == [[0xFF556677, 0x44112233]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ('"..",\n".."', "header"),
        (xpm("2 2 1 1", ". c red", ".."), "cut off"),
        (xpm("2 1 1 1", ". c red", "."), "row 1 has 1 of 2"),
        (xpm("2 1 1 1", ". c red", ".x"), "pixel 2 of row 1"),
        (xpm("1 1 1 1", ". c blurple", "."), "'blurple' is not a color"),
        (xpm("9000 9000 1 1"), "limit of 8192x8192"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a usable image"),
    ],
)
def test_bad_pictures_name_the_cause(text, cause):
    with pytest.raises(FileError, match=cause):
        picture_of(text)


@given(st.integers(1, 20), st.integers(1, 20), st.integers(0, 99))
def test_xpm_round_trip(width, height, seed):
    pixels = np.random.default_rng(seed).integers(0xFF000000, 2**32, (height, width), np.uint32)
    pixels[0, 0] = 0
    assert np.array_equal(picture_of(encode_xpm(pixels)), pixels)


def test_content_decides_the_kind_and_a_cut_file_is_refused():
    Image.effect_noise((40, 40), 60).save("a.png")
    data = Path("a.png").read_bytes()
    assert picture_of(data, "renamed.xpm").shape == (40, 40)
    with pytest.raises(FileError, match="damaged or cut off"):
        picture_of(data[:-300], "cut.png")


def test_sixteen_bits_are_scaled_not_clipped():
    Image.fromarray(np.array([[0, 0x8000, 0xFFFF]], np.uint16)).save("a.png")
    assert read_gray("a.png")[0] == pytest.approx([0, 0.5, 1], abs=1e-4)
    assert (read_image("a.png") & 0xFF).tolist() == [[0, 0x80, 0xFF]]
