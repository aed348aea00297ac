"""Work out where a raster lies, and how large its cells really are, in any projection."""

import html
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.elevation.download import Download
from retro3d.formats.elevation.gdal import check_projection, offline_gdal, sidecar_text
from retro3d.formats.elevation.model import CELL_RANGE, Georeference, Raster, Spacing
from retro3d.formats.elevation.placement import LATTICE, MAX_REACH, Placement, Plane, lattice_over
from retro3d.formats.numbers import NUMBER
from retro3d.geometry.geography import EARTH_RADIUS, Origin

Floats = NDArray[np.float64]
#: A Conversion takes two arrays of coordinates, and returns them in another system.
Conversion = Callable[[Floats, Floats], tuple[Floats, Floats]]
_WGS_84 = "EPSG:4326"


class _NotOnEarthError(Exception):
    """PROJ knows no way from a coordinate system to the Earth's latitudes and longitudes."""


def place(raster: Raster, download: Download) -> None:
    """Set a raster's spacing and placement, if it or its sidecars say where it lies."""
    georeference = raster.georeference or _read_world_file(download)
    if georeference is None:
        return
    with offline_gdal():
        from rasterio import Affine

        transform = Affine(*georeference.transform[:6]) * Affine.scale(raster.step)
        if not (np.isfinite(transform).all() and transform.determinant):
            raise ValueError("its cells have no size")
        crs = _coordinate_system(georeference.crs or _read_projection(raster, download))
        rows, columns = raster.samples.shape[:2]
        x, y = transform * (columns / 2, rows / 2)
        if crs is None and _looks_like_degrees(math.hypot(transform.a, transform.d), x, y):
            crs = _coordinate_system(_WGS_84)
            raster.spacing_notes.append("cells taken for degrees (--cell-size)")
        if crs and crs.is_geographic and not abs(y * crs.units_factor[1]) < math.pi / 2:
            raise ValueError(f"its cells are in degrees, but its latitude is {y:g}")
        # From here on, the transform takes fractions of the raster's width and height.
        transform *= Affine.scale(columns, rows)
        try:
            _fit(raster, transform, *_on_earth(crs, x, y))
        except _NotOnEarthError:
            _fit(raster, transform, *_on_plane(crs, x, y))
            is_guess = not crs or crs.units_factor[1] == 1  # GDAL, too, assumes meters.
            guess = ", so cells taken for meters (--cell-size)" * is_guess
            raster.spacing_notes.append(f"it has no known place on Earth{guess}")
        if crs and not crs.is_geographic and crs.units_factor[1] < 0.5:
            is_open = raster.encoding == "meters" and not georeference.has_vertical_unit
            note = "cells are in feet, but heights taken for meters (--encoding feet)"
            raster.encoding_notes += [note] * is_open


def _looks_like_degrees(cell: float, x: float, y: float) -> bool:
    """Guess an unstated unit. Few grids in meters are this fine and this close to the origin."""
    return cell < 0.1 and abs(x) <= 360 and abs(y) < 90


def _read_world_file(download: Download) -> Georeference | None:
    """Read a .tfw, .pgw or the like, whose six numbers place the first sample's center."""
    suffix = download.name.suffix.lower()
    text = (
        sidecar_text(download, f"{suffix[:2]}{suffix[-1:]}w", f"{suffix}w", ".wld")
        if suffix
        else ""
    )
    if not text:
        return None
    if not re.fullmatch(rf"({NUMBER}\s*){{6}}", text := text.replace(",", ".")):
        raise ValueError("the world file beside it must hold six numbers")
    a, d, b, e, x, y = map(float, text.split())
    return Georeference((a, b, x - (a + b) / 2, d, e, y - (d + e) / 2))


def _read_projection(raster: Raster, download: Download) -> Any:
    """Return the coordinate system in a .prj or in ArcGIS's .aux.xml, if there is one."""
    from rasterio.crs import CRS
    from rasterio.errors import CRSError

    auxiliary = sidecar_text(download, f"{download.name.suffix}.aux.xml")
    found = re.search(r"<(?:SRS|WKT)\b[^<>]*>([^<]+)<", auxiliary)
    text = sidecar_text(download, ".prj") or (html.unescape(found[1]) if found else "")
    try:
        return CRS.from_wkt(check_projection(text)) if text else None
    except CRSError:
        raster.spacing_notes.append("the projection beside it is incomplete (--cell-size)")
    if text.upper().startswith("GEOG"):
        return _WGS_84
    units = re.findall(rf'UNIT\["[^"]*",\s*({NUMBER})', text.partition("VERT")[0])
    return f'LOCAL_CS["local",UNIT["unit",{units[-1]}]]' if units else None


def _coordinate_system(given: Any) -> Any:
    from rasterio.crs import CRS

    if not given:
        return None
    crs = CRS.from_user_input(given)
    check_projection(crs.to_wkt(version="WKT2_2019"))
    return crs


def _on_earth(crs: Any, x: float, y: float) -> tuple[Origin, Conversion, Conversion]:
    """Return the center, and conversions to and from latitudes and longitudes."""
    from rasterio._err import CPLE_BaseError
    from rasterio.warp import transform

    if not (crs and (crs.is_geographic or crs.is_projected)):
        raise _NotOnEarthError

    def convert(source: Any, target: Any, xs: Floats, ys: Floats) -> Floats:
        try:
            result = np.reshape(transform(source, target, xs.ravel(), ys.ravel()), (2, *xs.shape))
        except CPLE_BaseError:
            raise _NotOnEarthError from None
        if not np.isfinite(result).all():
            raise _NotOnEarthError
        return result

    def to_degrees(xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
        pole = math.pi / 2 / crs.units_factor[1] if crs.is_geographic else math.inf
        longitudes, latitudes = convert(crs, _WGS_84, xs, ys.clip(-pole, pole))
        return latitudes, longitudes

    def from_degrees(latitudes: Floats, longitudes: Floats) -> tuple[Floats, Floats]:
        xs, ys = convert(_WGS_84, crs, longitudes, latitudes)
        # A raster that crosses the date line goes on counting eastwards.
        turn = math.tau * (1 if crs.is_geographic else EARTH_RADIUS) / crs.units_factor[1]
        return xs - turn * np.round((xs - x) / turn), ys

    (latitude,), (longitude,) = to_degrees(np.array([x]), np.array([y]))
    center = Origin(round(float(latitude), 9), round(float(longitude + 180) % 360 - 180, 9))
    return center, to_degrees, from_degrees


def _on_plane(crs: Any, x: float, y: float) -> tuple[Plane, Conversion, Conversion]:
    """Return the center, and conversions to and from meters north and east."""
    east = north = crs.units_factor[1] if crs else 1.0
    if crs and crs.is_geographic:  # It is another planet.
        radius = re.search(rf'(?:SPHEROID|ELLIPSOID)\["[^"]*",({NUMBER})', crs.to_wkt())
        meters = float(radius[1]) if radius else EARTH_RADIUS
        east, north = east * meters * math.cos(y * north), north * meters
    return (
        Plane(y * north, x * east),
        lambda xs, ys: (ys * north, xs * east),
        lambda norths, easts: (easts / east, norths / north),
    )


def _fit(
    raster: Raster, transform: Any, center: Origin | Plane, forward: Conversion, back: Conversion
) -> None:
    """Measure a cell at the center, and tabulate which part of the raster lies at each point."""

    def locate(us: Floats, vs: Floats) -> Floats:
        return np.array(center.locate(*forward(*transform * (us, vs))))

    rows, columns = raster.samples.shape[:2]
    halves = np.array([[-1, 1, 0, 0], [0, 0, -1, 1]]) / [[2 * columns], [2 * rows]]
    edges = locate(*0.5 + halves)
    sides = np.hypot(*edges[:, 1::2] - edges[:, ::2])
    if not all(CELL_RANGE[0] <= side <= CELL_RANGE[1] for side in sides):
        raise ValueError("its cells would be {:g} by {:g} m".format(*sides))
    # Rounding keeps the small differences between systems' cosines from changing a run.
    raster.spacing = Spacing(*(float(f"{side:.7g}") for side in sides))
    extent = np.abs(locate(*lattice_over(0, 1, 0, 1, LATTICE))).max(axis=(1, 2))
    if extent.max() > MAX_REACH:
        raster.spacing_notes.append(f"only its middle {2 * MAX_REACH / 1000:,.0f} km are used")
    east, south = (float(f"{min(side, MAX_REACH):.7g}") for side in extent)
    xs, zs = lattice_over(-east, east, -south, south, LATTICE)
    uvs = np.array(~transform * back(*center.coordinates(xs, zs)))
    raster.placement = Placement(center, (east, south), uvs.round(7))
