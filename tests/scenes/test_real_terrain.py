import csv
import math
from pathlib import Path

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasterio.warp import transform

from retro3d import Flight, limits
from retro3d.formats.elevation.reader import read_elevation
from retro3d.geometry.vector import Vector
from retro3d.scenes.flight.moving_map import MovingMap
from retro3d.scenes.land.fields import grid_points
from tests.elevation_files import DEGREES, hills, write_deep_png, write_tiff
from tests.support import hold, save_picture

HILLS = hills()


def profile(flight, xs, z=0):
    return np.array([flight.ground_height(x, z) for x in xs])


@pytest.mark.parametrize("shape", [(37, 45), (36, 44)])
@pytest.mark.parametrize("cell", [30, 250, 10])
def test_each_sample_is_at_its_place_with_the_center_at_the_origin(shape, cell):
    heights = hills(*shape)
    flight = Flight(heightmap=heights, cell_size=cell)
    for row, column in (0, 0), (5, 40), (35, 3), (18, 22):
        x, z = (column - (shape[1] - 1) / 2) * cell, (row - (shape[0] - 1) / 2) * cell
        assert flight.ground_height(x, z) == pytest.approx(heights[row, column], abs=1e-3)


def test_cells_in_degrees_are_not_square(cli):
    flight = Flight(heightmap=write_tiff(HILLS.astype("i2"), DEGREES))
    assert flight.ground_height(10 * 46.52, -8 * 92.84) == pytest.approx(HILLS[10, 32], abs=2)
    line = f"a.tif: GeoTIFF, 45x37, 46.5 x 92.8 m a cell, {HILLS.min():g} to {HILLS.max():g} m high"
    assert cli("fly", "--heightmap", "a.tif", "--headless", "--frames", 1).err.startswith(line)


def test_the_options_override_the_file():
    flight = Flight(heightmap=HILLS, height_range=(100, 200), exaggerate=3, sea_level=150)
    share = (HILLS[18] - HILLS.min()) / np.ptp(HILLS)
    expected = 3 * np.maximum(100 + 100 * share, 150)
    assert profile(flight, range(-660, 661, 30)) == pytest.approx(expected, abs=0.01)
    assert Flight(heightmap=HILLS, encoding="feet").ground_height(0, 0) == pytest.approx(
        0.3048 * HILLS[18, 22]
    )
    with pytest.raises(ValueError, match="past the limit"):
        Flight(heightmap=HILLS * 100)
    with pytest.raises(ValueError, match="sea_level needs a heightmap"):
        Flight(sea_level=3)


def test_land_below_the_sea_is_dry_unless_there_is_a_sea():
    basin = HILLS / 4 - 350
    flight = Flight(heightmap=basin, at=(0, 0, -5, 0))
    assert flight.ground_height(0, 0) == pytest.approx(basin[18, 22])
    assert Flight(heightmap=basin, sea_level=0).ground_height(0, 0) == 0
    assert Flight(heightmap=HILLS - 1500).ground_height(0, 0) == 0
    coast = Flight(heightmap=np.maximum(HILLS - 1200, 0))
    assert coast.land.heights(np.array([[0], [0]]))[0] < -2  # a bed, so that it is drawn as water


def test_gray_keeps_its_scale_and_tiles_only_if_it_joins_up():
    wave = 30_000 + 20_000 * np.sin(np.arange(64) * math.tau / 64) + np.zeros((64, 1))
    xs = np.arange(-3000, 3000, 30)
    name = write_deep_png(wave, 0)
    tiled = profile(Flight(heightmap=name, encoding="tiled"), xs)
    assert profile(Flight(heightmap=name), xs) == pytest.approx(tiled, abs=1e-3)
    ramp = Flight(heightmap=write_deep_png(np.linspace(6500, 52000, 64) + np.zeros((64, 1)), 0))
    assert np.abs(np.diff(profile(ramp, xs))).max() < 15


def test_the_land_goes_on_as_hills_that_are_no_higher():
    land = Flight(heightmap=HILLS, cell_size=90).land
    for level in 0, 3, 9:
        far = land.heights(grid_points(-100, -100, 200, 2**level), level)
        assert 0 < far.min() < far.max() <= land.top
    line = land.heights(np.array([np.arange(4000), np.arange(4000) // 3]))
    assert np.abs(np.diff(line)).max() < land.cell
    assert line[2000:].std() > HILLS.std() / 4


def test_white_margins_are_no_walls():
    gray = (np.arange(80) + 2 * np.arange(60)[:, None]).astype(np.uint8)
    Image.fromarray(np.pad(gray, [(0, 0), (4, 9)], constant_values=255)).save("a.png")
    assert np.abs(np.diff(profile(Flight(heightmap="a.png"), range(-2000, 2000, 30)))).max() < 15


def test_the_flight_starts_clear_of_the_ground_with_the_peak_in_view():
    z, x = np.indices((301, 301))
    flight = Flight(heightmap=200 + 2500 * np.exp(-np.hypot(x - 200, z - 120) / 40))
    bearing = math.degrees(math.atan2(1500 - flight.position.x, flight.position.z + 900))
    assert abs((bearing - flight.heading + 180) % 360 - 180) < 20
    assert flight.altitude < 2700
    assert not hold(flight, 50, rate=1).crashed


def test_a_colormap_covers_the_file_and_a_replay_can_do_without_it(cli):
    np.save("a.npy", HILLS)
    save_picture("c.png", [[0xFF0000, 0x00FF00]])
    pixels, *place = Flight(heightmap="a.npy", colormap="c.png").land.colormap
    assert (pixels.tolist(), place) == ([[0xFFFF0000, 0xFF00FF00]], [-675, -555, 1350, 1110, False])
    words = "--heightmap", "a.npy", "--colormap", "c.png", "--frames", 3, "--record", "a.json"
    assert cli("fly", *words, "--headless").code == 0
    Path("c.png").unlink()
    result = cli("fly", "--replay", "a.json", "--headless")
    assert (result.code, "goes on without it" in result.err) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("is_large", [False, True])
def test_a_run_with_voids_and_options_replays(cli, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr(limits, "RECORDED_FILE_BYTES", 10)
    write_tiff(np.where(HILLS % 9, HILLS, -9999).astype("f4"), DEGREES)
    words = "--exaggerate", 2, "--cell-size", "50x70", "--course", "--frames", 70, "--headless"
    assert cli("fly", "--heightmap", "a.tif", *words, "--record", "a.json").code == 0
    assert cli("fly", "--replay", "a.json", "--headless").code == 0
    write_tiff(HILLS.astype("f4"), DEGREES)
    assert cli("fly", "--replay", "a.json", "--headless").code == is_large


def test_real_files_agree_with_their_manifest(corpus):
    folder = corpus / "terrain"
    for facts in csv.DictReader((folder / "MANIFEST.tsv").read_text().splitlines(), delimiter="\t"):
        path = folder / facts.pop("path")
        flight, elevation = Flight(heightmap=path), read_elevation(path)
        columns, rows, east, south, lowest, highest, column, row, voids = (
            float(fact or 30) for fact in facts.values()
        )
        assert (elevation.spacing or (30, 30)) == pytest.approx((east, south), rel=3e-3)
        x, z = (column - (columns - 1) / 2) * east, (row - (rows - 1) / 2) * south
        if flight.land.origin:
            with rasterio.open(path) as file:
                peak = [[side] for side in file.xy(row, column)]
                (longitude,), (latitude,) = transform(file.crs or "EPSG:4326", "EPSG:4326", *peak)
            x, z = flight.locate(latitude, longitude)
        # This file's peak is one sample that stands far above its neighbors.
        tolerance = 200 if path.name == "meuse.tif" else 10
        assert flight.ground_height(x, z) == pytest.approx(highest, abs=tolerance)
        assert f"{lowest:.0f} to {highest:.0f} m" in flight.notes[0]
        assert (f"{voids:,.0f} voids" in flight.notes[0]) == bool(voids)


@pytest.mark.parametrize(("kind", "low", "high"), [(float, -1, 1), (float, 0, 255), (int, 90, 900)])
def test_numbers_on_any_scale_are_not_cut_flat_when_called_gray(kind, low, high):
    ramp = np.tile(np.linspace(low, high, 11), (11, 1)).astype(kind)
    flight = Flight(heightmap=ramp, encoding="gray", height_range=(100, 600))
    assert profile(flight, [-150, -60, 0, 150]) == pytest.approx([100, 250, 350, 600], abs=0.01)


def test_land_that_would_show_nothing_says_why():
    ramp = np.tile(np.linspace(-1, 1, 11), (11, 1))
    assert "all but flat (--height-range)" in Flight(heightmap=ramp).notes[0]
    assert "under water (--sea-level)" in Flight(heightmap=500 * ramp - 2000).notes[0]
    assert ";" not in Flight(heightmap=500 * ramp + 2000).notes[0]


def test_nested_lists_are_an_array_and_a_bad_cell_size_says_what_is_wanted():
    assert Flight(heightmap=HILLS.tolist()).ground_height(0, 0) == pytest.approx(HILLS[18, 22])
    with pytest.raises(ValueError, match="rows differ in length"):
        Flight(heightmap=[[1, 2], [3]])
    for bad in "30", "30x20", ("a", "b"):
        with pytest.raises(TypeError, match="cell_size must be a number of meters, or two"):
            Flight(heightmap=HILLS, cell_size=bad)


def test_a_colormap_can_be_added_to_a_replay(cli):
    np.save("a.npy", HILLS)
    save_picture("c.png", 0xFF0000)
    cli("fly", "--heightmap", "a.npy", "--frames", 3, "--record", "a.json", "--headless")
    words = "--replay", "a.json", "--colormap", "c.png", "--record", "b.json"
    assert cli("fly", *words, "--headless").code == 0
    assert cli("fly", "--replay", "b.json", "--headless").code == 0


def test_the_moving_map_shows_the_colormap_north_up():
    save_picture("c.png", [[0xFF0000, 0x00FF00], [0x0000FF, 0x000000]])
    land = Flight(heightmap=HILLS, cell_size=300, colormap="c.png").land
    corners = np.array([[-1, 1, -1, 1], [-1, -1, 1, 1]], np.float32) / 2
    colors = MovingMap(land, corners, 60).around(Vector(0, 0, 0))
    assert [(int(c).bit_length() + 7) // 8 for c in colors] == [3, 2, 1, 0]  # the highest channel


def test_a_cell_size_replaces_the_guess_and_its_note():
    np.arange(1201 * 1201).clip(0, 900).astype(">i2").tofile("my.hgt")
    assert "(--cell-size)" in Flight(heightmap="my.hgt").notes[0]
    assert "(--cell-size)" not in Flight(heightmap="my.hgt", cell_size=(30, 30)).notes[0]
