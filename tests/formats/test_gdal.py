"""A raster, its sidecars and its archive can't make GDAL reach anything else."""

import os
import socket
import zipfile
from pathlib import Path

import h5py
import pytest
import rasterio
from rasterio import Affine

from retro3d import FileError, limits
from retro3d.formats.elevation.gdal import offline_gdal
from retro3d.formats.elevation.reader import read_elevation
from tests.elevation_files import DEGREES, ascii_grid, hills, write_geotiff, write_tiff

HILLS = hills().astype("f4")
UTM = "EPSG:32632", Affine(90, 0, 7e5, 0, -90, 5e6)


@pytest.fixture
def url(monkeypatch):
    """The address of a listener of our own, which nothing may connect to."""
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/a.tif"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def virtual_raster(source):
    return (
        '<VRTDataset rasterXSize="45" rasterYSize="37"><VRTRasterBand dataType="Float32" band="1">'
        f"<SimpleSource><SourceFilename>{source}</SourceFilename></SimpleSource>"
        "</VRTRasterBand></VRTDataset>"
    )


@pytest.mark.parametrize("name", ["a.vrt", "a.tif", "a.dem", "a.xyz", "a.nc"])
def test_a_virtual_raster_is_refused_under_any_name(url, name):
    for source in f"/vsicurl/{url}", Path(write_tiff(HILLS, name="other.tif")).resolve():
        Path(name).write_text(virtual_raster(source))
        with pytest.raises(FileError):
            read_elevation(name)


def test_an_address_is_no_file_name(url):
    for name in url, f"/vsicurl/{url}":
        with pytest.raises(FileError, match="can't be read"):
            read_elevation(name)


def test_overviews_and_masks_elsewhere_are_never_opened(url, monkeypatch):
    monkeypatch.setattr(limits, "IMAGE_SIDE", 20)
    item = f'<Item name="OVERVIEW_FILE" domain="OVERVIEWS">/vsicurl/{url}</Item>'
    with pytest.raises(FileError, match="refers to another file"):
        read_elevation(write_tiff(HILLS, DEGREES | {42112: f"<GDALMetadata>{item}</GDALMetadata>"}))
    write_tiff(HILLS, DEGREES)
    for suffix in "ovr", "msk":
        Path(f"a.tif.{suffix}").write_text(virtual_raster(f"/vsicurl/{url}"))
    assert read_elevation("a.tif").heights[0, 0] == pytest.approx(HILLS[:3, :3].mean())


def test_a_projection_names_no_file(url):
    Path("a.asc").write_text(ascii_grid(HILLS))
    Path("a.prj").write_text(url)
    assert "incomplete" in read_elevation("a.asc").spacing_notes[0]
    extension = f'EXTENSION["PROJ4","+proj=utm +zone=32 +nadgrids={url}"]'
    Path("a.prj").write_text(f"{rasterio.CRS.from_epsg(32632).to_wkt()[:-1]},{extension}]")
    with pytest.raises(FileError, match="refers to another file"):
        read_elevation("a.asc")


@pytest.mark.parametrize("kind", ["own", "link", "storage", "virtual"])
def test_netcdf_takes_no_array_from_another_file(kind):
    other = Path("other.h5").resolve()
    with h5py.File(other, "w") as file:
        file["z"] = HILLS
    with h5py.File("a.nc", "w") as file:
        if kind == "storage":
            file.create_dataset("z", (9, 9), "u1", external=[(other, 0, 81)])
        elif kind == "virtual":
            layout = h5py.VirtualLayout(HILLS.shape, "f4")
            layout[:] = h5py.VirtualSource(other, "z", HILLS.shape)
            file.create_virtual_dataset("z", layout)
        else:
            file["z"] = h5py.ExternalLink(other, "z") if kind == "link" else HILLS
            file["quality"] = HILLS * 0
    if kind == "own":
        assert read_elevation("a.nc").heights.max() == HILLS.max()
    else:
        with pytest.raises(FileError, match="refers to another file"):
            read_elevation("a.nc")


def test_the_projection_library_is_offline_only_while_we_use_it(monkeypatch):
    monkeypatch.setenv("PROJ_NETWORK", "ON")
    with offline_gdal():
        assert os.environ["PROJ_NETWORK"] == "OFF"
    assert os.environ["PROJ_NETWORK"] == "ON"


def test_an_archive_is_held_to_one_raster_and_to_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "RASTER_FILE_BYTES", 2000)
    for names, cause in (["a.hgt"], "limit"), (["a.hgt", "b.hgt"], "2 rasters"), (["a"], "no Geo"):
        with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name in names:
                archive.writestr(name, bytes(5000))
        with pytest.raises(FileError, match=cause):
            read_elevation("a.zip")


@pytest.mark.slow
def test_an_output_replaces_neither_a_raster_nor_its_sidecar(cli):
    Path("a.asc").write_text(ascii_grid(HILLS))
    Path("a.prj").write_text(rasterio.CRS.from_epsg(32632).to_wkt())
    write_geotiff("b.png", HILLS, *UTM)
    for name, kept in ("a.asc", "a.prj"), ("b.png", "b.png"):
        before = Path(kept).read_bytes()
        Path("out.png").unlink(missing_ok=True)
        Path("out.png").hardlink_to(kept)
        assert cli("fly", "--heightmap", name, "--res", "32x20", "--save", "out.png").code == 1
        assert Path(kept).read_bytes() == before


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.grd", "DSAA 3 3", "not GeoTIFF, .hgt.*gdal_translate"),
        ("a.bil", "12345678", r"a\.hdr, must be beside it"),
        ("a.dem", "12345678", "as USGS DEM, it is damaged"),
        ("a.xyz", "0 0 1\n1 0 n/a\n0 1 3\n1 1 4", "'n/a'"),
        ("a.xyz", "0 0 1\n1 0 2\n0 1 3\n1 1", "cut off"),
    ],
)
def test_an_unknown_or_damaged_file_says_what_to_do(name, text, cause):
    Path(name).write_text(text)
    with pytest.raises(FileError, match=cause):
        read_elevation(name)


def test_the_blocks_that_a_sparse_tiff_omits_are_voids():
    heights = hills(48, 48).astype("f4")
    heights[16:32, 32:] = heights[0, 0] = 0
    write_geotiff("a.tif", heights, *UTM, tiled=True, blockxsize=16, blockysize=16, sparse_ok=True)
    read = read_elevation("a.tif").heights
    assert (read != read).sum() == (read != read)[16:32, 32:].sum() == 256
