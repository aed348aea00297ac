"""Open a raster with GDAL, through rasterio, without letting it reach anything else.

Left alone, GDAL follows the names in a file and its sidecars, even to a server. So it never sees a
user's path. It gets the bytes in a folder in memory, and one plain driver that we choose.
"""

import io
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from uuid import uuid4

from retro3d.errors import shorten
from retro3d.formats.elevation import text_grids
from retro3d.formats.elevation.download import Download

Dataset = Any  # rasterio has no type annotations.

#: These are the only drivers that may run, each with the name that users know its format by.
FORMATS = {
    "GTiff": "TIFF",
    "AAIGrid": "ESRI ASCII grid",
    "EHdr": "ESRI binary grid",
    "ENVI": "ENVI grid",
    "USGSDEM": "USGS DEM",
    "DTED": "DTED",
    "XYZ": "XYZ grid",
    "netCDF": "netCDF",
}
_HDF5 = b"\x89HDF"
_SIGNATURES = {
    "GTiff": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    "netCDF": (b"CDF\1", b"CDF\2", _HDF5),
    "DTED": (b"UHL1",),
}
_BY_SUFFIX = {".dem": "USGSDEM", ".asc": "AAIGrid"} | dict.fromkeys((".xyz", ".csv", ".txt"), "XYZ")
_BINARY_GRIDS = ".bil", ".bip", ".bsq", ".flt"
_HEIGHT_NAMES = re.compile(r"z|band1|dem|dtm|elev.*|height.*|topo.*|alt.*|surface", re.IGNORECASE)
_NAMES_A_FILE = re.compile(r"\b(init|\w*grids|file|model)\s*=(?!@null\b(?!,))|PARAMETERFILE", re.I)
_REFERS_ELSEWHERE = "it refers to another file; convert it with gdal_translate"
_SETTINGS = {
    "GDAL_CACHEMAX": 64 * 2**20,
    "GDAL_PAM_ENABLED": False,
    "GTIFF_REPORT_COMPD_CS": True,  # The vertical unit is part of the compound system.
    "GTIFF_HONOUR_NEGATIVE_SCALEY": True,
    "AAIGRID_DATATYPE": "Float64",
}


def choose_driver(download: Download) -> str | None:
    """Choose by content where possible, since people rename files without converting them."""
    data, suffix = download.data, download.name.suffix.lower()
    for driver, signatures in _SIGNATURES.items():
        if data.startswith(signatures):
            return driver
    if text_grids.ESRI_HEADER.match(data):
        return "AAIGrid"
    if suffix in (*_BINARY_GRIDS, ".dem", ".dat", ".img") and (header := download.sidecar(".hdr")):
        return "ENVI" if header.startswith(b"ENVI") else "EHdr"
    if suffix in _BINARY_GRIDS:
        raise ValueError(f"its header, {download.name.stem}.hdr, must be beside it")
    return None if data.startswith(b"\x89PNG") else _BY_SUFFIX.get(suffix)


@contextmanager
def offline_gdal() -> Iterator[None]:
    """Within the block, GDAL has our settings and PROJ does not download its datum grids."""
    with ExitStack() as stack:
        if (network := os.environ.get("PROJ_NETWORK")) is None:
            stack.callback(os.environ.pop, "PROJ_NETWORK", None)
        else:
            stack.callback(os.environ.update, PROJ_NETWORK=network)
        os.environ["PROJ_NETWORK"] = "OFF"
        import rasterio

        with warnings.catch_warnings(action="ignore"), rasterio.Env(**_SETTINGS):
            yield


def check_projection(text: str) -> str:
    """Return the text of a coordinate system, unless it would make PROJ open a file."""
    if _NAMES_A_FILE.search(text):
        raise ValueError("its projection refers to another file; convert it with gdalwarp")
    return text


@contextmanager
def open_dataset(download: Download, driver: str) -> Iterator[Dataset]:
    """Open a raster. Within the block, GDAL's errors become ValueErrors."""
    files = _files_for(download, driver)
    with offline_gdal(), ExitStack() as stack:
        import rasterio
        from rasterio._err import CPLE_BaseError
        from rasterio.errors import CRSError, RasterioError

        folder = uuid4().hex
        paths = [
            stack.enter_context(rasterio.MemoryFile(data, dirname=folder, filename=name)).name
            for name, data in files.items()
            if data
        ]
        try:
            dataset = stack.enter_context(rasterio.open(paths[0], driver=driver))
            if driver == "netCDF" and not dataset.count:
                variable = f'NETCDF:"{paths[0]}":{_height_variable(dataset)}'
                dataset = stack.enter_context(rasterio.open(variable, driver=driver))
            if dataset.tags(ns="OVERVIEWS"):  # GDAL would open it at the first read.
                raise ValueError(_REFERS_ELSEWHERE)
            yield dataset
        except (RasterioError, CRSError, CPLE_BaseError) as error:
            cause = re.sub(rf"(/vsimem/{folder}/)?raster\.\w+", "it", str(error.__cause__ or error))
            kind = FORMATS[driver]
            raise ValueError(
                f"as {kind}, it is damaged or cut off ({shorten(cause, 90)})"
            ) from None


def _files_for(download: Download, driver: str) -> dict[str, bytes]:
    """Return all that the driver may see, under names of our own. The raster is first."""
    data = download.data
    if driver == "AAIGrid":
        data = text_grids.clean_esri_grid(data)
    elif driver == "XYZ":
        data = text_grids.clean_xyz(data)
    elif data.startswith(_HDF5):
        _check_is_self_contained(data)
    # A few drivers go by the suffix.
    is_float = download.name.suffix.lower() == ".flt"
    suffix = {"netCDF": "nc", "XYZ": "xyz", "USGSDEM": "dem"}.get(driver, "bin")
    files = {f"raster.{'flt' if is_float else suffix}": data}
    for sidecar in {"AAIGrid": [".prj"], "EHdr": [".hdr", ".prj"], "ENVI": [".hdr"]}.get(
        driver, ()
    ):
        files[f"raster{sidecar}"] = check_projection(sidecar_text(download, sidecar)).encode()
    return files


def _check_is_self_contained(data: bytes) -> None:
    """Refuse netCDF-4 whose arrays are in other files. HDF5 would read them behind GDAL's back."""
    import h5py

    def leads_outside(name: str, link: Any) -> bool | None:
        """The visit goes on for as long as this returns None."""
        if not isinstance(link, h5py.HardLink):
            return not isinstance(link, h5py.SoftLink) or None
        item = file[name]
        return (isinstance(item, h5py.Dataset) and bool(item.external or item.is_virtual)) or None

    try:
        with h5py.File(io.BytesIO(data)) as file:
            refers_elsewhere = file.visititems_links(leads_outside)
    except Exception:  # h5py raises many types of error on damaged data.
        raise ValueError("as netCDF, it is damaged or cut off") from None
    if refers_elsewhere:
        raise ValueError(_REFERS_ELSEWHERE)


def sidecar_text(download: Download, *suffixes: str) -> str:
    return download.sidecar(*suffixes).decode("utf-8-sig", "replace").strip()


def _height_variable(dataset: Dataset) -> str:
    """Return which of a netCDF file's grids holds the heights."""
    names = [name.rpartition(":")[2] for name in dataset.subdatasets]
    heights = [name for name in names if _HEIGHT_NAMES.fullmatch(name.rpartition("/")[2])]
    if len(heights) != 1:
        listed = shorten(", ".join(names)) or "it has none"
        raise ValueError(
            f"none of its grids ({listed}) is plainly the heights; pick one with gdal_translate"
        )
    return heights[0]
