"""The one way that a scene reads what shapes its run: from disk, or from a recording."""

import base64
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from retro3d import limits
from retro3d.bundled import MAPS
from retro3d.errors import FileError, check_whole, printable
from retro3d.formats.source import UnreadableError
from retro3d.replay.model import Recording, StoredFile

Parsed = TypeVar("Parsed")
FilePath = str | PathLike[str]
#: A step in which any of these actions begins reloads a file, once.
RELOADING = frozenset({"reload", "legend"})


class Content(NamedTuple):
    """A parsed file, in the terms that a recording can hold."""

    hash: str  # of the part that shapes the run
    details: dict[str, Any]
    data: bytes


class Reader(Protocol[Parsed]):
    """What recordings need to know of a kind of file."""

    def read(self, path: FilePath) -> Parsed: ...

    def pack(self, parsed: Parsed) -> Content: ...

    def repack(self, path: FilePath, details: dict[str, Any]) -> Content:
        """Read a file in the way that it was read for a recording with these details."""

    def unpack(self, content: Content, path: FilePath) -> Parsed:
        """Check content that may be hostile. `path` is where the file is, or was."""


class ReplayError(Exception):
    """A replay can't go on as it was recorded. Unlike a FileError, no scene may get over it."""


class Files:
    """Reads from disk. With a `record`, it notes there what each reading gave."""

    is_replay = False

    def __init__(self, record: Recording | None = None) -> None:
        self._record = record
        self._paths: list[FilePath] = []
        self._latest: list[StoredFile] = []
        self._reloads = self._bytes_opened = 0

    def choose(self, paths: Sequence[FilePath]) -> Sequence[FilePath]:
        """The paths to open, in order, given those that the options ask for."""
        return paths

    def open(self, reader: Reader[Parsed], path: FilePath) -> Parsed:
        parsed = self._open(reader, path)
        self._paths.append(path)
        if self._record is not None:
            check_whole("the number of recorded files", len(self._paths), 1, limits.RECORDED_FILES)
            content = reader.pack(parsed)
            self._bytes_opened += len(content.data)
            stored = store(path, content, self._bytes_opened <= limits.RECORDED_BYTES)
            self._record.files.append(stored)
            self._latest.append(stored)
        return parsed

    def open_extra(self, read: Callable[[FilePath], Parsed], path: str) -> Parsed | None:
        """Read a file that alters only the picture. A replay warns, and does without it."""
        return read(path)

    def is_added(self, option: str) -> bool:
        """Whether this is a replay of a run that was recorded without that option."""
        return False

    def reload(self, reader: Reader[Parsed], number: int) -> Parsed:
        """Read again the file that was opened after `number` others.

        Raises FileError with the first fault alone, which fits on the screen.
        """
        path = self._paths[number]
        self._reloads += 1
        try:
            parsed = self._reload(reader, number)
        except FileError as error:
            cause = str(error).split("\n")[0].removeprefix(f"{os.fspath(path)}:")
            if self._record is not None:
                self._record.reloads[self._reloads] = StoredFile(Path(path).name, error=cause)
            raise FileError(cause) from None
        if self._record is not None:
            stored = store(path, reader.pack(parsed))
            if stored != self._latest[number]:
                self._record.reloads[self._reloads] = self._latest[number] = stored
        return parsed

    def _open(self, reader: Reader[Parsed], path: FilePath) -> Parsed:
        return reader.read(path)

    def _reload(self, reader: Reader[Parsed], number: int) -> Parsed:
        return reader.read(self._paths[number])


class ReplayedFiles(Files):
    """Gives a scene what the recorded run read. Only a large file has to be on disk."""

    is_replay = True

    def __init__(self, replay: Recording, record: Recording | None, are_renamed: bool) -> None:
        """With `are_renamed`, the options name other paths, which must hold the same files."""
        super().__init__(record)
        self._replay, self._are_renamed = replay, are_renamed
        self._contents: list[Content] = []
        self._bytes_inflated = 0
        self._reloads_recorded = sum(n for n, keys in replay.spans if keys.pressed & RELOADING)

    def choose(self, paths: Sequence[FilePath]) -> Sequence[FilePath]:
        stored = self._replay.files
        if not stored or (self._are_renamed and len(paths) != len(stored)):
            raise changed_file_error(self._replay)
        if self._are_renamed:
            return paths
        return [MAPS / f.name if f.bundled else locate(self._replay, f.name) for f in stored]

    def open_extra(self, read: Callable[[FilePath], Parsed], path: str) -> Parsed | None:
        try:
            return read(locate(self._replay, path))
        except FileError as error:
            self._replay.warnings.append(f"{error}. The replay goes on without it")
            return None

    def is_added(self, option: str) -> bool:
        if self._replay.options.get(option) is not None:
            return False
        if self._record is not None:  # a copy of the run goes without it too
            self._record.options = self._record.options | {option: None}
        return True

    def _open(self, reader: Reader[Parsed], path: FilePath) -> Parsed:
        stored = self._replay.files[len(self._contents)]
        with self._doubting():
            if self._are_renamed and stored.data is not None:
                self._check_is_same(reader, stored, path)
            content = self._content(reader, stored, path)
            self._bytes_inflated += 0 if stored.data is None else len(content.data)
            if self._bytes_inflated > limits.RECORDED_BYTES:
                raise ValueError("its files are larger than the limit")
            self._contents.append(content)
            return reader.unpack(content, path)

    def _reload(self, reader: Reader[Parsed], number: int) -> Parsed:
        if self._reloads > self._reloads_recorded:  # the player has taken over
            return super()._reload(reader, number)
        path, stored = self._paths[number], self._replay.reloads.get(self._reloads)
        if stored and stored.error:
            raise FileError(printable(stored.error))
        try:
            with self._doubting():
                if stored:
                    self._contents[number] = self._content(reader, stored, path)
                return reader.unpack(self._contents[number], path)
        except FileError as error:
            raise ReplayError(f"a reload can't be repeated. {error}") from None

    def _check_is_same(self, reader: Reader[Any], first: StoredFile, path: FilePath) -> None:
        """A file that was edited during the run may be in any of the forms that it had."""
        edits = {file.hash: file for file in self._replay.reloads.values() if file.hash}
        error = changed_file_error(self._replay)
        for form in (first, *edits.values()):
            try:
                if form.name == first.name and reader.repack(path, form.details).hash == form.hash:
                    return
            except FileError as fault:
                error = fault
        raise error

    def _content(self, reader: Reader[Any], stored: StoredFile, path: FilePath) -> Content:
        if stored.data is not None:
            return Content(stored.hash, stored.details, _inflate(stored.data))
        content = reader.repack(path, stored.details)
        if content.hash != stored.hash:
            raise changed_file_error(self._replay)
        return content

    @contextmanager
    def _doubting(self) -> Iterator[None]:
        """Blame the recording for content that fails a check."""
        try:
            yield
        except FileError:
            raise
        except (TypeError, ValueError, LookupError, OverflowError, zlib.error) as error:
            cause = f"is damaged: a file in it is not valid: {error}"[:200]
            raise UnreadableError(self._replay.path, cause) from None


class GhostFiles(ReplayedFiles):
    """For a race against somebody's recording, without the files that they flew over."""

    is_replay = False

    def __init__(self, ghost: Recording, record: Recording | None) -> None:
        super().__init__(ghost, record, are_renamed=False)

    def open_extra(self, read: Callable[[FilePath], Parsed], path: str) -> Parsed | None:
        if path in self._replay.options.values() and not Path(path).is_file():
            self._replay.warnings.append(
                printable(f"{path}: is not here, so the race goes without")
            )
            return None
        return read(path)


def store(path: FilePath, content: Content, has_room: bool = True) -> StoredFile:
    is_bundled = Path(path).parent == MAPS
    data = None
    if has_room and len(content.data) <= limits.RECORDED_FILE_BYTES:
        data = base64.b64encode(zlib.compress(content.data)).decode()
    name = Path(path).name if is_bundled else os.fspath(path)
    return StoredFile(name, is_bundled, content.hash, content.details, data)


def _inflate(text: str) -> bytes:
    stream = zlib.decompressobj()
    data = stream.decompress(base64.b64decode(text), limits.RECORDED_FILE_BYTES + 1)
    if len(data) > limits.RECORDED_FILE_BYTES or not stream.eof:
        raise ValueError("it is cut off, or larger than the limit")
    return data


def locate(recording: Recording, name: str) -> Path:
    """A recording may be replayed from another folder than the one that it was made in."""
    beside = Path(recording.path).parent / name
    return beside if os.path.isfile(beside) and not os.path.isfile(name) else Path(name)  # noqa: PTH113


def changed_file_error(recording: Recording) -> FileError:
    cause = "was recorded on another map or file, or that file has changed since"
    return UnreadableError(recording.path, cause)
