"""Find a raster and its sidecars as they were downloaded: loose, zipped or gzipped."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.elevation import SUFFIXES
from retro3d.formats.source import FilePath, read_bytes

# An archive's raster has a suffix from the first of these groups that any member has.
_RASTER_SUFFIXES = SUFFIXES, (".img", ".dat", ".bip", ".bsq"), (".png", ".jpg"), (".csv", ".txt")
_SIDECAR_BYTES, _CHUNK_BYTES = 2**20, 2**24


class Download(NamedTuple):
    """A Download holds a raster's bytes, and finds the small files that describe it."""

    name: PurePath
    data: bytes
    read_neighbor: Callable[[PurePath], bytes]  # It gives no bytes for a missing file.

    def sidecar(self, *suffixes: str) -> bytes:
        """Return the first file that has the raster's name and one of these suffixes, if any."""
        cases = [case for suffix in suffixes for case in (suffix, suffix.upper())]
        names = [self.name.with_name(self.name.stem + suffix) for suffix in cases]
        return next(filter(None, map(self.read_neighbor, names)), b"")


def open_download(path: FilePath) -> Download:
    name, data = PurePath(path), read_bytes(path, limits.RASTER_FILE_BYTES)
    if data.startswith(b"PK\3\4"):
        return _open_zip(data)
    if data.startswith(b"\x1f\x8b\x08"):
        with _reporting_damage(), gzip.open(io.BytesIO(data)) as file:
            data = _unpack(file, limits.RASTER_FILE_BYTES)
        name = name.with_suffix("") if name.suffix.lower() == ".gz" else name
    return Download(name, data, _read_from_disk)


def _read_from_disk(name: PurePath) -> bytes:
    return read_bytes(name, _SIDECAR_BYTES) if Path(name).is_file() else b""


def _open_zip(data: bytes) -> Download:
    with _reporting_damage():
        archive = zipfile.ZipFile(io.BytesIO(data))
    # A Mac adds a hidden twin of each file.
    members = {PurePath(n): n for n in archive.namelist() if not PurePath(n).name.startswith(".")}

    def read_member(name: PurePath, max_bytes: int = _SIDECAR_BYTES) -> bytes:
        if name not in members:
            return b""
        with _reporting_damage(), archive.open(members[name]) as file:
            return _unpack(file, max_bytes)

    groups = ([n for n in members if n.suffix.lower() in group] for group in _RASTER_SUFFIXES)
    rasters = next(filter(None, groups), None)
    if not rasters:
        raise ValueError("it is an archive that holds no GeoTIFF, .hgt or other raster")
    if len(rasters) > 1:
        names = shorten(", ".join(name.name for name in rasters))
        raise ValueError(f"it holds {len(rasters)} rasters ({names}); unpack it and name each")
    return Download(rasters[0], read_member(rasters[0], limits.RASTER_FILE_BYTES), read_member)


def _unpack(file: IO[bytes] | gzip.GzipFile, max_bytes: int) -> bytes:
    """Read in chunks, since an archive may understate its size."""
    unpacked = io.BytesIO()
    while unpacked.write(file.read(_CHUNK_BYTES)):
        if unpacked.tell() > max_bytes:
            raise ValueError(f"a file in it unpacks to more than the limit of {max_bytes >> 20} MB")
    return unpacked.getvalue()


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError):
        raise ValueError("it is an archive that is damaged or cut off") from None
    except RuntimeError:
        raise ValueError("it has a password or a rare compression; unpack it first") from None
