from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from retro3d import FileError
from retro3d.formats.elevation.reader import elevation_of_array, read_elevation
from retro3d.formats.elevation.voids import fill_voids
from retro3d.formats.image import read_gray
from tests.elevation_files import (
    DECIMETERS,
    DEGREES,
    ascii_grid,
    color_coded,
    geo_keys,
    hills,
    write_deep_png,
    write_tiff,
)

HILLS = hills()
PROJECTED = {33550: [100.0, 50.0, 0.0], 33922: [0.0, 0.0, 0.0, 0.0, 8_399_738.0, 0.0]}
STATE_PLANE = PROJECTED | {33922: [0.0, 0.0, 0.0, 6_500_000.0, 2_000_000.0, 0.0]}


def read(name, data, encoding="auto"):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read_elevation(name, encoding)


def read_image(pixels, encoding="auto"):
    Image.fromarray(pixels).save("a.png")
    return read_elevation("a.png", encoding)


@pytest.mark.parametrize("kind", ["<i2", ">i2", "<u2", ">u4", "<i4", "<f4", ">f4", "<f8", ">f8"])
def test_every_layout_of_a_geotiff_gives_the_same_heights(kind):
    heights = HILLS - (0 if "u" in kind else 1000)
    for predictor in range(4 if "f" in kind else 3):
        for tile, is_big in (None, False), (16, False), (32, True):
            name = write_tiff(heights.astype(kind), DEGREES, predictor, tile, is_big)
            assert np.array_equal(read_elevation(name).heights, heights), (predictor, tile)


@pytest.mark.parametrize("compression", ["tiff_lzw", "packbits", "tiff_adobe_deflate"])
def test_a_tiff_that_libtiff_compressed(compression):
    Image.fromarray(HILLS.astype(np.float32)).save("a.tif", compression=compression, strip_size=900)
    assert np.array_equal(read_elevation("a.tif").heights, HILLS)


@pytest.mark.parametrize(
    ("tags", "spacing", "scale", "note"),
    [
        (DEGREES | geo_keys(model=2), (46.52, 92.84), 1, ""),
        (DEGREES, (46.52, 92.84), 1, "taken for degrees"),
        (PROJECTED | geo_keys(model=1, unit=9001), (100, 50), 1, "no known place"),
        (PROJECTED | geo_keys(model=1, projection=3857), (50.13, 25.02), 1, ""),
        (STATE_PLANE | geo_keys(model=1, projection=2227), (30.48, 15.24), 1, "--encoding feet"),
        (
            STATE_PLANE | geo_keys(model=1, projection=2227, vertical_unit=9003),
            (30.48, 15.24),
            0.3048,
            "",
        ),
        (
            DEGREES | geo_keys(model=2) | {42112: DECIMETERS},
            (46.52, 92.84),
            0.1,
            "",
        ),
    ],
)
def test_a_geotiffs_units(tags, spacing, scale, note):
    elevation = read_elevation(write_tiff(HILLS.astype("i2"), tags))
    assert elevation.spacing == pytest.approx(spacing, abs=0.02)
    assert elevation.heights == pytest.approx(HILLS * scale)
    notes = elevation.spacing_notes + elevation.notes
    assert note in "".join(notes) if note else not notes


def test_a_geotiff_that_starts_in_the_south_is_turned():
    matrix = [10.0, 0, 0, 5e5, 0, 20.0, 0, 5e6, *[0] * 7, 1]
    elevation = read_elevation(write_tiff(HILLS[::-1].astype("f4"), {34264: matrix}))
    assert (elevation.spacing, elevation.heights.tolist()) == ((10, 20), HILLS.tolist())


@pytest.mark.parametrize(
    ("kind", "mark", "declared"),
    [
        *[("i2", 0, "0"), ("u2", 65535, "65535"), ("f4", -999.9, "-999.9"), ("f4", np.nan, "nan")],
        *[("f8", -1.7e308, "-1.7e308"), ("i2", -32768, ""), ("f4", -9999, ""), ("f4", -3.4e38, "")],
    ],
)
def test_voids_are_found_whether_or_not_they_are_declared(kind, mark, declared):
    samples = HILLS.astype(kind)
    samples[3:9, 20:] = mark
    heights = read_elevation(write_tiff(samples, DEGREES | {42113: declared})).heights
    assert np.isnan(heights).sum() == np.isnan(heights[3:9, 20:]).sum() == 6 * 25


def test_a_void_in_a_slope_is_filled_with_that_slope():
    slope = np.add.outer(np.arange(60) * 3, np.arange(70) * 5).astype(np.float32)
    holed = slope.copy()
    holed[10:40, 25:50] = holed[50, 3] = np.nan
    assert fill_voids(holed) == pytest.approx(slope, abs=2)
    holed[:] = np.nan
    holed[0, 0] = 7
    assert (fill_voids(holed) == 7).all()


@pytest.mark.parametrize(
    ("name", "east"), [("N59E008.hgt", 56.6), ("s60w008.SRTMGL3.HGT", 56.6), ("my.hgt", 111.3)]
)
def test_an_srtm_tile_takes_its_latitude_from_its_name(name, east):
    heights = hills(101, 101) - 1000
    elevation = read(name, heights.astype(">i2").tobytes())
    assert np.array_equal(elevation.heights, heights)
    assert elevation.spacing.east == pytest.approx(east * 10, abs=1)
    assert bool(elevation.spacing_notes) == (name == "my.hgt")


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.upper().replace("\n", "\r\n") + "\x1a",
        lambda text: text.replace(" ", "\t").replace("corner", "center").replace("\n", "\n\n "),
        lambda text: text.replace(".", ","),
        lambda text: text.replace(" ", "  ").replace("cellsize", "dx 25 dy").replace("\n", " "),
    ],
)
def test_an_ascii_grid_as_people_save_it(retype):
    elevation = read("a.txt", retype(ascii_grid(HILLS + 0.5)))
    assert (elevation.spacing, elevation.heights.tolist()) == ((25, 25), (HILLS + 0.5).tolist())


def test_an_ascii_grids_unit_is_in_the_file_beside_it_or_else_guessed():
    text = ascii_grid(HILLS, "xllcorner 8\nyllcorner 60\ncellsize 0.001\nNODATA_value 900\n")
    elevation = read("a.asc", text)
    assert elevation.spacing == pytest.approx((55.8, 111.4), abs=0.1)
    assert np.array_equal(np.isnan(elevation.heights), HILLS == 900)
    Path("a.prj").write_text('PROJCS["a",GEOGCS["b",UNIT["Degree",0.017]],UNIT["Foot",0.3048]]')
    assert read("a.asc", ascii_grid(HILLS)).spacing == pytest.approx((7.62, 7.62))


@pytest.mark.parametrize("color_type", [0, 2, 4, 6])
def test_a_deep_png_keeps_its_bits_and_may_hold_meters(color_type):
    gray = read_elevation(write_deep_png(HILLS * 31, color_type))
    assert gray.is_gray
    assert np.array_equal((gray.heights.astype(float) * 65535).round(), HILLS * 31)
    meters = read_elevation(write_deep_png((HILLS - 800) % 65536, color_type))
    assert np.array_equal(fill_voids(meters.heights)[HILLS != 799], HILLS[HILLS != 799] - 800)
    assert read_elevation("a.png", "gray").is_gray


def test_eight_bit_gray_is_as_it_always_was():
    for mode in "L", "RGB", "LA", "P":
        Image.fromarray((HILLS / 8).astype(np.uint8)).convert(mode).save("a.png")
        assert np.array_equal(read_elevation("a.png").heights, read_gray("a.png"))


@pytest.mark.parametrize("code", ["terrain-rgb", "terrarium"])
@pytest.mark.parametrize(
    "heights", [HILLS, HILLS * 4.3, HILLS - 1200, HILLS / 100, HILLS * 0], ids=range(5)
)
def test_color_codes_are_told_apart(code, heights):
    elevation = read_image(color_coded(heights, code))
    assert elevation.encoding == code
    assert elevation.heights == pytest.approx(heights, abs=0.051)


@pytest.mark.parametrize(
    "colors",
    [
        np.stack([HILLS / 8, HILLS / 9, HILLS / 20], -1),
        np.stack([120 + HILLS / 100, HILLS / 9, HILLS / 20], -1),  # its red could be Terrarium's
        np.stack([HILLS * 0, HILLS / 9, HILLS / 20], -1),
        np.stack([HILLS * 0 + 128, HILLS / 9, HILLS / 20], -1),
        np.full((9, 9, 3), (135, 206, 235)),
        np.random.default_rng(0).integers(0, 256, (30, 30, 3)),
    ],
    ids=range(6),
)
def test_a_color_picture_is_refused_unless_it_is_called_gray(colors):
    with pytest.raises(FileError, match="--colormap"):
        read_image(colors.astype(np.uint8))
    assert read_elevation("a.png", "gray").is_gray


def test_raw_files_in_either_order_and_any_depth():
    gray = hills(33, 33) * 29 / 65535
    for name, kind, white in [
        *[("a.raw", "<u2", 65535), ("a.raw", ">u2", 65535), ("a.R16", "<u2", 65535)],
        *[("a.raw", "u1", 255), ("a.r32", "<f4", 1)],
    ]:
        elevation = read(name, (gray * white).astype(kind).tobytes())
        assert elevation.is_gray
        assert elevation.heights == pytest.approx(
            gray, abs=1.01 / max(white, 999) + (white == 255) / 255
        )
    padded = (gray * 255).astype("u1").tobytes() + bytes(33 * 33)
    assert "gray8" in read("a.raw", padded).notes[0]
    assert read("a.raw", padded, "gray8").heights == pytest.approx(gray, abs=1 / 255)


def test_arrays_hold_meters_and_are_left_alone():
    for array in HILLS.astype(">i2"), np.asfortranarray(HILLS), HILLS[None].astype("u2"):
        np.save("a.npy", array)
        assert np.array_equal(read_elevation("a.npy").heights, HILLS)
    masked = np.ma.masked_less(HILLS.astype(np.float32), 800)
    assert np.array_equal(np.isnan(elevation_of_array(masked).heights), HILLS < 800)
    assert np.array_equal(masked.data, HILLS)
    for bad in HILLS[0], HILLS > 0, HILLS * np.nan, np.zeros((0, 4)), np.zeros((1, 9000)):
        with pytest.raises(ValueError, match="not a usable heightmap"):
            elevation_of_array(bad)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.hgt", bytes(1000), "cut off"),
        ("a.hgt", b"PK\3\4" + bytes(196), "archive that is damaged"),
        ("a.raw", bytes(1001), "not a square"),
        ("a.asc", ascii_grid(HILLS)[:-40], "says 45x37"),
        ("a.asc", ascii_grid(HILLS) + "12 n/a", "'n/a'"),
        ("a.asc", "ncols 99999\nnrows 9\n", "limit"),
        ("a.asc", ascii_grid(HILLS, "cellsize 0\nxllcorner 9999\n"), "cells would be"),
        ("a.tif", b"II*\0\xff\xff", "damaged"),
        ("a.npy", b"\x93NUMPY\1\0", "damaged"),
    ],
    ids=range(9),
)
def test_a_bad_file_names_the_cause(name, data, cause):
    with pytest.raises(FileError, match=cause):
        read(name, data)


@pytest.mark.parametrize(
    ("tags", "cause"),
    [({256: [40_000]}, "limit"), ({277: [60000]}, "limit|damaged"), ({259: [34887]}, "damaged")],
)
def test_a_tiff_past_what_can_be_read(tags, cause):
    with pytest.raises(FileError, match=cause):
        read_elevation(write_tiff(HILLS.astype("f4"), DEGREES | tags))


@pytest.mark.parametrize(("order", "scale"), [("<", 1), (">", 1), (">", 0)])
def test_an_srtm_tile_with_voids_is_read_in_either_byte_order(order, scale):
    heights = hills(101, 101) * scale
    heights[::3, ::3] = np.nan
    elevation = read(
        "N59E008.hgt", np.nan_to_num(heights, nan=-32768).astype(f"{order}i2").tobytes()
    )
    assert np.array_equal(elevation.heights, heights, equal_nan=True)
    assert ("little-endian" in elevation.format) == (order == "<")


@pytest.mark.parametrize("order", "<>")
def test_low_land_is_read_in_either_byte_order(order):
    z, x = np.ogrid[:121, :121]
    (12 + 15 * np.sin(x / 9) * np.cos(z / 7)).round().astype(f"{order}i2").tofile("N52E004.hgt")
    assert ("little-endian" in read_elevation("N52E004.hgt").format) == (order == "<")


@pytest.mark.parametrize(("ends", "is_gray"), [((0, 1), True), ((0, 2), False), ((-1, 1), False)])
def test_the_lowest_and_highest_fraction_decide_between_gray_and_meters(ends, is_gray):
    assert elevation_of_array([ends, (0.5, 0.5)]).is_gray == is_gray


@pytest.mark.parametrize(
    ("ends", "is_gray"), [((-450, 9000), False), ((9, 9001), True), ((-451, 9000), True)]
)
def test_the_lowest_and_highest_level_of_a_deep_png_decide_it_too(ends, is_gray):
    path = write_deep_png(np.array([ends, (50, 50)]) % 65536, 0)
    assert read_elevation(path).is_gray == is_gray


@pytest.mark.parametrize("sides", ["ncols 2\nnrows 99999", "ncols 99999\nnrows 2"])
def test_the_longer_side_is_held_to_the_limit(sides):
    with pytest.raises(FileError, match="larger than the limit"):
        read("a.asc", f"{sides}\n1 2 3 4")


def test_a_grids_dx_and_dy_come_before_its_cellsize():
    assert read("a.asc", ascii_grid(HILLS, "cellsize 25\ndx 10\ndy 20\n")).spacing == (10, 20)
