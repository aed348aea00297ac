"""Georeferenced files are windows on one Earth, whatever their projection, format and size."""

import gzip
import shutil
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from PIL import Image
from rasterio import Affine
from rasterio.warp import transform

from retro3d import FileError, Flight, Terrain, limits
from retro3d.formats.elevation import reader, voids
from retro3d.scenes.flight.route import generate_route
from retro3d.scenes.land import mosaic
from retro3d.scenes.land.fields import Land
from retro3d.scenes.land.viewpoint import first_view
from retro3d.scenes.registry import open_file
from tests.elevation_files import DEGREES, hills, write_geotiff, write_tiff

SIDE = 81
pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # from rasterio


@pytest.fixture(autouse=True)
def small_windows(monkeypatch):
    monkeypatch.setattr(mosaic, "_CHEAP_SAMPLES", 100_000)


def planet(latitudes, longitudes):
    """Smooth hills, with slopes of up to 0.4, as a function of the place alone."""
    φ, λ = np.radians(latitudes), np.radians(longitudes)
    x, y, z = np.cos(φ) * np.cos(λ), np.cos(φ) * np.sin(λ), np.sin(φ)
    return 1000 + 200 * (np.sin(5000 * x + 3000 * y) + np.sin(4000 * y - 4500 * z))


def cut(name, crs, latitude, longitude, cell, turn=0, shift=(0, 0)):
    """Write the planet around a place, moved by `shift` tiles. Return its samples' places."""
    (x,), (y,) = transform("EPSG:4326", crs, [longitude], [latitude])
    corner = Affine.translation(*((offset - 0.5) * SIDE for offset in shift))
    place = Affine.translation(x, y) * Affine.rotation(turn) * Affine.scale(cell, -cell) * corner
    rows, columns = np.indices((SIDE, SIDE)).reshape(2, -1) + 0.5
    longitudes, latitudes = np.array(transform(crs, "EPSG:4326", *place * (columns, rows)))
    write_geotiff(name, planet(latitudes, longitudes).reshape(SIDE, SIDE).astype("f4"), crs, place)
    return latitudes.reshape(SIDE, SIDE), longitudes.reshape(SIDE, SIDE)


def worst_error(land, latitudes, longitudes):
    places = zip(latitudes[2:-2:7, 2:-2:7].flat, longitudes[2:-2:7, 2:-2:7].flat, strict=True)
    return max(abs(land.height(*land.locate(*place)) - planet(*place)) for place in places)


@pytest.mark.parametrize(
    "place",
    [
        ("EPSG:4326", 63, -151, 0.001),
        ("EPSG:4326", -17, 180, 0.001),
        ("EPSG:3857", -17, 179.99, 90),
        ("EPSG:32632", 60, 12.5, 90),
        ("EPSG:32632", 46, 9, 60, 40),
        ("EPSG:6933", 47, 10, 90),
        ("EPSG:27700", 56, -3, 50),
        ("EPSG:2227", 37, -122, 200),
        ("EPSG:3031", -78, 120, 90),
        ("EPSG:3031", -90, 0, 90),
    ],
    ids=str,
)
def test_any_projection_gives_the_same_earth(place):
    samples = cut("a.tif", *place)
    land = Terrain(heightmap="a.tif")
    assert land.locate(*place[1:3]) == pytest.approx((0, 0), abs=0.1)
    assert worst_error(land, *samples) < 1


@pytest.mark.slow
@pytest.mark.parametrize("longitude", [8, 179.96])
def test_tiles_are_joined_with_no_step_at_the_seam(longitude):
    tiles = [cut(f"{n}.tif", "EPSG:4326", 46, longitude, 0.001, shift=(n, 0)) for n in (0, 1)]
    tiles.append(cut("2.tif", "EPSG:3857", 46.06, longitude, 150))
    land = Terrain(heightmap=["0.tif", Path("1.tif"), "2.tif"])
    assert max(worst_error(land, *tile) for tile in tiles) < 2
    for place in ((46, longitude + east) for east in np.linspace(0.039, 0.042, 9)):
        assert land.height(*land.locate(*place)) == pytest.approx(planet(*place), abs=2)
    assert land.notes[0].startswith("0.tif, 1.tif, 2.tif: 3 files joined")
    dropped = open_file("1.prj", ["0.tif", "1.tif"])
    assert dropped.notes[0].startswith("0.tif, 1.tif: 2 files joined")


def test_the_finer_of_two_tiles_wins_in_either_order():
    for name, cell, height in ("coarse.tif", 90, 100), ("fine.tif", 30, 200):
        place = Affine(cell, 0, 5e5 - 10 * cell, 0, -cell, 5e6 + 10 * cell)
        write_geotiff(name, np.full((20, 20), height, "i2"), "EPSG:32632", place)
    for names in ["coarse.tif", "fine.tif"], ["fine.tif", "coarse.tif"]:
        assert Terrain(heightmap=names).height([0, 600], 0).tolist() == [200, 100]


def test_tiles_with_no_projection_are_joined_on_their_own_grid():
    for name, west in ("a.xyz", 0), ("b.xyz", 20):
        lines = [f"{6e5 + 10 * x};{5e6 + 10 * y};{x + 2 * y},5" for y, x in np.ndindex(21, 41)]
        chosen = np.reshape(lines, (21, 41))[:, west : west + 21]
        Path(name).write_bytes(("\ufeffX;Y;Z\r\n" + "\r\n".join(chosen.flat)).encode())
    land = Terrain(heightmap=["a.xyz", "b.xyz"])
    assert land.height([-150, 150], [50, -50]) == pytest.approx([15.5, 65.5], abs=0.01)
    assert "no known place" in land.notes[0]


def test_files_that_cannot_be_joined_are_refused():
    cut("a.tif", "EPSG:4326", 46, 8, 0.001)
    cut("far.tif", "EPSG:4326", 46, 18, 0.001)
    np.save("b.npy", hills())
    with pytest.raises(FileError, match="too far apart"):
        Terrain(heightmap=["a.tif", "far.tif"])
    with pytest.raises(FileError, match=r"b\.npy: does not say where"):
        Terrain(heightmap=["a.tif", "b.npy"])


@pytest.mark.parametrize(
    ("name", "driver"),
    [("a.asc", "AAIGrid"), ("a.bil", "EHdr"), ("a.img", "ENVI"), ("a.nc", "netCDF")],
)
def test_other_formats_loose_and_zipped(name, driver):
    samples = cut("source.tif", "EPSG:32632", 46, 10, 90)
    rasterio.shutil.copy("source.tif", name, driver)
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.writestr(f"__MACOSX/._{name}", "a Mac's twin")
        for path in Path().glob("a.*"):
            archive.write(path, f"folder/{path}")
    for path in name, "all.zip":
        assert worst_error(Terrain(heightmap=path), *samples) < 1
    Path(name).write_bytes(Path(name).read_bytes()[:-9000])
    with pytest.raises(FileError, match=r"cut off|but it has"):
        Terrain(heightmap=name)


def test_a_gzipped_tile_is_placed_by_its_name():
    heights = planet(*np.meshgrid(np.linspace(-7, -8, 5), np.linspace(-4, -3, 5), indexing="ij"))
    Path("S08W004.hgt.gz").write_bytes(gzip.compress(heights.astype(">i2").tobytes()))
    land = Terrain(heightmap="S08W004.hgt.gz")
    assert land.height(*land.locate(-7.25, -3.25)) == pytest.approx(heights[1, 3], abs=2)


def test_a_world_file_places_an_image():
    samples = cut("source.tif", "EPSG:32632", 46, 10, 90)
    with rasterio.open("source.tif") as file:
        Image.fromarray(file.read(1)).save("a.tif")
        Path("a.prj").write_text(file.crs.to_wkt())
        Path("a.tfw").write_text("90\n0\n0\n-90\n{}\n{}\n".format(*file.xy(0, 0)))
    assert worst_error(Terrain(heightmap="a.tif"), *samples) < 1


@pytest.mark.slow
@pytest.mark.parametrize("is_large", [False, True])
def test_large_tiles_are_averaged_and_replay(cli, monkeypatch, is_large):
    monkeypatch.setattr(reader, "limits", SimpleNamespace(IMAGE_SIDE=80))
    monkeypatch.setattr(limits, "RECORDED_FILE_BYTES", 10 if is_large else 2**20)
    tiles = [cut(f"{n}.tif", "EPSG:32632", 46, 10, 20, shift=(0, n)) for n in (0, 1)]
    land = Terrain(heightmap=["0.tif", "1.tif"])
    assert "averaged 2 to 1" in land.notes[0]
    assert max(worst_error(land, *tile) for tile in tiles) < 2
    words = "--heightmap", "0.tif", "--heightmap", "1.tif", "--frames", 3, "--headless"
    assert cli("fly", *words, "--record", "a.json").code == 0
    assert cli("fly", *words, "--replay", "a.json").code == 0
    assert cli("fly", "--ghost", "a.json", "--frames", 1, "--headless").code == 0
    shutil.copy("0.tif", "1.tif")
    assert cli("fly", "--replay", "a.json", "--headless").code == is_large


def test_a_lake_stays_exactly_flat():
    heights = hills(SIDE, SIDE).astype("f4")
    heights[20:60, 20:60] = 1185.3
    write_geotiff("a.tif", heights, "EPSG:32632", Affine(90, 0, 7e5, 0, -90, 5e6))
    tile = Terrain(heightmap="a.tif")._land._heightmap.heights
    assert np.mean(tile == np.float32(1185.3)) > 0.9 * (39 / SIDE) ** 2


def test_only_wide_voids_with_a_low_shore_are_the_sea():
    z, x = np.indices((90, 90))
    heights = (8.0 * (x - 20 + 5 * np.sin(z / 4))).astype("f4")
    is_sea = heights < 0
    heights[is_sea] = heights[30:60, 60:] = np.nan  # The second void is in the mountains.
    heights[1, 26] = heights[2, 40] = np.nan
    assert np.array_equal(voids.sea_voids(heights, (90, 90), 0), is_sea)
    assert not voids.sea_voids(heights + 300, (90, 90), 0).any()
    assert not voids.sea_voids(heights, (2, 2), 0).any()
    land = Terrain(heightmap=heights, cell_size=90)
    assert (land.is_wet(-3500, 0), land.is_wet(3000, 0)) == (True, False)
    assert not Terrain(heightmap=heights, cell_size=90, old_rules=True).is_wet(-3500, 0)


def test_voids_are_filled_alike_in_batches(monkeypatch):
    heights = np.where(hills() % 5 < 3, np.nan, hills()).astype("f4")
    whole = voids.fill_voids(heights)
    monkeypatch.setattr(voids, "_BATCH", 100)
    assert np.array_equal(voids.fill_voids(heights), whole)


def color_at(land, x, z):
    return int(land._land.colormap.colors_at(np.array([x]), np.array([z]))[0, 0]) & 0xFFFFFF


def test_a_colormap_lies_where_it_says_in_any_depth_and_bands():
    cut("a.tif", "EPSG:32632", 46, 12, 90)
    bands = np.zeros((6, 300, 300), "u2")
    bands[2, :110], bands[0, 110:] = 3000, 3000  # It is red north of 46.01, and else blue.
    write_geotiff("c.tif", bands, "EPSG:4326", Affine(0.001, 0, 11.8, 0, -0.001, 46.12))
    land = Terrain(heightmap="a.tif", colormap="c.tif")
    for longitude in 11.96, 12.04:
        colors = [color_at(land, *land.locate(north, longitude)) for north in (46.012, 46.008)]
        assert colors == [0xE60000, 0x0000E6]
    assert "bands 3, 2 and 1" in land.notes[1]
    write_geotiff("c.tif", bands, "EPSG:4326", Affine(0.001, 0, 12, 0, -0.001, 46.12))
    assert "% of the land" in Terrain(heightmap="a.tif", colormap="c.tif").notes[1]
    write_geotiff("c.tif", bands, "EPSG:4326", Affine(0.001, 0, 20, 0, -0.001, 46.12))
    with pytest.raises(FileError, match="covers none"):
        Terrain(heightmap="a.tif", colormap="c.tif")


def test_a_plain_picture_turns_with_its_heightmap():
    latitudes, longitudes = cut("a.tif", "EPSG:3031", -78, 120, 90)
    pixels = np.zeros((SIDE, SIDE, 3), "u1")
    pixels[:20, :20] = 255
    Image.fromarray(pixels).save("c.png")
    land = Terrain(heightmap="a.tif", colormap="c.png")
    for spot, color in ((9, 9), 0xFFFFFF), ((9, 70), 0), ((70, 9), 0):
        assert color_at(land, *land.locate(latitudes[spot], longitudes[spot])) == color


def test_errors_spell_options_as_their_user_does(cli):
    with pytest.raises(ValueError, match=r"^encoding needs a heightmap"):
        Terrain(encoding="feet")
    with pytest.raises(ValueError, match="set height_range, encoding or a lower exaggerate"):
        Flight(heightmap=hills() * 100)
    assert "--encoding needs a --heightmap" in cli("fly", "--encoding", "feet", "--headless").err


def coast():
    """A wide sea, a high smooth dome in the northwest, and lower, rugged hills in the northeast."""
    z, x = np.mgrid[-200:201, -200:201] * 200.0
    dome = 1500 * np.exp(-(np.hypot(x + 25_000, z + 28_000) ** 2) / 12_000**2)
    ridges = (500 + 400 * np.sin(x / 600) * np.cos(z / 700)) * (x > 12_000)
    return (20 + dome + ridges) * (z < -16_000)


@pytest.mark.slow
def test_the_first_view_and_a_course_go_to_the_rugged_land():
    flight = Flight(heightmap=coast(), cell_size=200)
    x, _, z = flight.position + flight.aircraft.pose.orientation.forward * 5000
    assert x > 12_000
    assert z < -16_000
    for seed in range(3):
        rings = generate_route(flight.land, seed).rings
        assert sum(x > 10_000 and z < -16_000 for (x, _, z), *_ in rings) >= 10


def test_on_endless_land_they_stay_by_the_place_and_off_the_sea():
    class Shore(Land):
        top, cruise, tree_line, snow_line, origin = 9000, 9000, 2000, 3000, mosaic.Origin(43, 7)

        def heights(self, points, level=0):
            x, z = points * self.cell
            return np.where(x > 0, 300 + 250 * np.sin(x / 900) * np.cos(z / 800), -20)

    x, z, altitude, heading = first_view(Shore())
    assert np.hypot(x, z) < 6000
    assert altitude < 900
    assert x + 7000 * np.sin(np.radians(heading)) > 0
    for seed in range(3):
        centers = np.array([ring.center for ring in generate_route(Shore(), seed).rings])
        assert np.abs(centers).max() < 6500
        assert np.mean(centers[:, 0] > 0) > 0.8


def test_a_file_name_is_not_blamed_for_another_fault():
    with pytest.raises(ValueError, match=r"^several heightmaps"):
        Terrain(heightmap=[write_tiff(hills(), DEGREES)] * 2, cell_size=30)
    with pytest.raises(ValueError, match=r"^the encoding 'tiled'"):
        Terrain(heightmap="a.tif", encoding="tiled", exaggerate=2)
