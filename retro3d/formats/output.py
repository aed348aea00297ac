"""Atomic file output: a file appears complete or not at all."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from retro3d.errors import FileError, printable
from retro3d.formats.source import FilePath, is_protected

if TYPE_CHECKING:
    from PIL import Image

IMAGE_FORMATS = {".png": "PNG", ".bmp": "BMP", ".gif": "GIF", ".jpg": "JPEG", ".jpeg": "JPEG"}

_unfinished: set[Path] = set()
_open_files: set[io.FileIO] = set()


@contextmanager
def delete_on_failure(path: Path) -> Iterator[None]:
    """Delete this file if the block fails, or if the process has to exit inside the block."""
    _unfinished.add(path)
    try:
        yield
    except BaseException:
        with suppress(OSError):  # The first error is the one to report.
            path.unlink()
        raise
    finally:
        _unfinished.discard(path)


def remove_unfinished() -> None:
    """Delete the files that are still being written. Call this just before a forced exit."""
    # Windows can't delete an open file. Close the raw file, since its buffer may be locked.
    for raw in _open_files.copy():
        with suppress(OSError):
            raw.close()
    for path in _unfinished.copy():
        with suppress(OSError):
            path.unlink()


@contextmanager
def _temp_file_for(path: FilePath) -> Iterator[tuple[Path, Path]]:
    """Check that `path` can be replaced. Yield a temporary path and the real path beside it."""
    try:
        given, target = Path(path), Path(os.path.realpath(path))
        if str(given) == "-" or (given.exists() and not given.is_file()):
            raise OSError(0, "it is a folder" if given.is_dir() else "it is not a regular file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(0, "it is read-only")
        if target.exists() and is_protected(target):
            raise OSError(0, "it was read during this run")
        temp = target.with_name(f".retro3d-{os.urandom(6).hex()}.part")
        with delete_on_failure(temp):
            yield temp, target
    except OSError as error:
        cause = error.strerror or error
        raise FileError(printable(f"{os.fspath(path)}: can't be written: {cause}")) from None


@contextmanager
def atomic_write(path: FilePath) -> Iterator[IO[bytes]]:
    """Open a temporary file for writing, which replaces `path` only if the block succeeds."""
    with _temp_file_for(path) as (temp, target):
        raw = io.FileIO(temp, "x")
        _open_files.add(raw)
        try:
            with io.BufferedWriter(raw) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())  # Otherwise a power cut could leave an empty file.
        finally:
            _open_files.discard(raw)
        if target.exists():
            temp.chmod(target.stat().st_mode)
        temp.replace(target)


def check_writable(path: FilePath) -> None:
    """Raise the FileError that writing would raise, so that it comes before a long run."""
    with _temp_file_for(path) as (temp, _):
        temp.touch()
        temp.unlink()


def image_format(path: FilePath) -> str:
    """Return Pillow's name for the image format that the file's extension selects."""
    kind = IMAGE_FORMATS.get(Path(path).suffix.lower())
    if kind is None:
        endings = ", ".join(IMAGE_FORMATS)
        raise FileError(printable(f"{os.fspath(path)}: the name must end in one of {endings}"))
    return kind


def is_sound_file(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".wav"


def save_image(image: "Image.Image", path: FilePath) -> None:
    # Encode in memory, because Pillow misses a full disk when it writes some formats to a file.
    encoded = io.BytesIO()
    image.save(encoded, image_format(path))
    with atomic_write(path) as file:
        file.write(encoded.getbuffer())
