"""Writing files so that they appear whole or not at all."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING

from retro3d.errors import FileError, printable
from retro3d.formats.source import is_protected

if TYPE_CHECKING:
    from PIL import Image

IMAGE_FORMATS = {".png": "PNG", ".bmp": "BMP", ".gif": "GIF", ".jpg": "JPEG", ".jpeg": "JPEG"}

_unfinished: set[Path] = set()
_open_drafts: set[io.FileIO] = set()


@contextmanager
def unfinished(path: Path) -> Iterator[None]:
    """Remove this file if the block fails, or if the process has to end inside it."""
    _unfinished.add(path)
    try:
        yield
    except BaseException:
        with suppress(OSError):  # the first failure is the one to report
            path.unlink()
        raise
    finally:
        _unfinished.discard(path)


def remove_unfinished() -> None:
    """For a process that is about to end, perhaps in the middle of a write."""
    # Windows can't delete an open file. The buffer above it may be locked, so it is left alone.
    for raw in _open_drafts.copy():
        with suppress(OSError):
            raw.close()
    for path in _unfinished.copy():
        with suppress(OSError):
            path.unlink()


@contextmanager
def _draft_of(path: str | PathLike[str]) -> Iterator[tuple[Path, Path]]:
    """A scratch name beside the real file behind `path`, and that file."""
    try:
        named, target = Path(path), Path(os.path.realpath(path))
        if str(named) == "-" or (named.exists() and not named.is_file()):
            raise OSError(0, "it is a folder" if named.is_dir() else "it is not a regular file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(0, "it is read-only")
        if target.exists() and is_protected(target):
            raise OSError(0, "this run reads it")
        draft = target.with_name(f".retro3d-{os.urandom(6).hex()}.part")
        with unfinished(draft):
            yield draft, target
    except OSError as error:
        cause = error.strerror or error
        raise FileError(printable(f"{os.fspath(path)}: can't be written: {cause}")) from None


@contextmanager
def _created(draft: Path) -> Iterator[IO[bytes]]:
    """A new file, open for writing, that `remove_unfinished` can close."""
    raw = io.FileIO(draft, "x")
    _open_drafts.add(raw)
    try:
        with io.BufferedWriter(raw) as file:
            yield file
    finally:
        _open_drafts.discard(raw)


@contextmanager
def whole_file(path: str | PathLike[str]) -> Iterator[IO[bytes]]:
    """Open a file for writing. It takes the place of `path` only if the block succeeds."""
    with _draft_of(path) as (draft, target):
        with _created(draft) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name with no content
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)


def check_writable(path: str | PathLike[str]) -> None:
    """Raise now the FileError that writing would raise after a long run."""
    with _draft_of(path) as (draft, _):
        draft.touch()
        draft.unlink()


def image_format(path: str | PathLike[str]) -> str:
    """Pillow's name for the kind of image that a file name asks for."""
    kind = IMAGE_FORMATS.get(Path(path).suffix.lower())
    if kind is None:
        endings = ", ".join(IMAGE_FORMATS)
        raise FileError(printable(f"{os.fspath(path)}: the name must end in one of {endings}"))
    return kind


def is_sound_file(path: str | PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".wav"


def save_image(image: "Image.Image", path: str | PathLike[str]) -> None:
    # Given a real file, Pillow writes some formats past Python and misses a full disk.
    encoded = io.BytesIO()
    image.save(encoded, image_format(path))
    with whole_file(path) as file:
        file.write(encoded.getbuffer())
