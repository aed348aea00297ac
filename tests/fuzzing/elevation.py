"""Damaged elevation files, and courses over wild land."""

import zipfile
from pathlib import Path

import numpy as np
import rasterio.shutil
from PIL import Image
from rasterio import Affine

import retro3d
from tests import elevation_files as files
from tests.fuzzing import drive, read


def fuzz_elevation(rng):
    for stale in "b.tif", "c.bil", "c.hdr", "c.prj", "d.nc":  # GDAL reads what it overwrites.
        Path(stale).unlink(missing_ok=True)
    heights = files.hills(9, 9)
    tags = files.DEGREES | files.geo_keys(model=rng.choice([1, 2]), unit=9002) | {42113: "900"}
    kind, tile = rng.choice(["<i2", ">f4", "<f8", "u1"]), rng.choice([None, 16])
    files.write_tiff((heights % 200).astype(kind), tags, rng.randrange(3), tile, rng.random() < 0.3)
    files.write_deep_png(heights, rng.choice([0, 2, 4, 6]))
    Image.fromarray(files.color_coded(heights, "terrarium")).save("a.bmp")
    np.save("a.npy", heights.astype("f4"))
    Path("a.asc").write_text(files.ascii_grid(heights))
    for name in "N10E010.hgt", "a.raw":
        heights.astype(">i2").tofile(name)
    Path("a.xyz").write_text("".join(f"{x} {y} {heights[y, x]}\n" for y, x in np.ndindex(9, 9)))
    files.write_geotiff(
        "b.tif", heights.astype("f4"), "EPSG:32632", Affine(90, 0, 7e5, 0, -90, 5e6)
    )
    for name, driver in ("c.bil", "EHdr"), ("d.nc", "netCDF"):
        rasterio.shutil.copy("b.tif", name, driver)
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name in "c.bil", "c.hdr", "c.prj":
            archive.write(name)
    names = (
        "a.tif a.tif b.tif a.png a.bmp a.npy a.asc N10E010.hgt a.raw a.xyz c.hdr c.prj d.nc a.zip"
    )
    name, is_colormap = rng.choice(names.split()), rng.random() < 0.2

    def fly(path):
        path = "c.bil" if name.startswith("c.") else path
        land = {"heightmap": "b.tif", "colormap": path} if is_colormap else {"heightmap": path}
        flight = retro3d.Flight(**land)
        assert flight.ground.clearance(flight.position) > 0

    read(name, Path(name).read_bytes(), fly, rng)


def fuzz_course(rng):
    numbers = np.random.default_rng(rng.randrange(2**32))
    shape = rng.choice([1, 2, 3, 40]), rng.choice([1, 2, 7, 90])
    flight = retro3d.Flight(
        rng.randrange(2**32),
        heightmap=numbers.uniform(-1, 1, shape) * rng.choice([0, 1, 400, 9000]),
        cell_size=(rng.choice([0.001, 1, 30, 2e5]), rng.choice([0.001, 30, 2e5])),
        sea_level=rng.choice([None, -19000, 18000]),
        course=rng.random() < 0.7,
    )
    assert flight.ground.clearance(flight.position) > 0
    drive(flight, rng, 3)
    drive(retro3d.Space(rng.randrange(2**32), course=True), rng, 3)


TARGETS = {"elevation": fuzz_elevation, "course": fuzz_course}
