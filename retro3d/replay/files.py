"""Store a scene's input files in a recording, and serve them from there in a replay."""

import base64
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from retro3d import limits
from retro3d.bundled import MAPS
from retro3d.errors import FileError, ReplayError, check_int, printable
from retro3d.formats.source import RELOAD_ACTIONS, FilePath, Files, Parsed, UnreadableError
from retro3d.formats.tiles.terrarium import TileSource
from retro3d.replay.codecs import CODECS, Codec, Content
from retro3d.replay.model import Recording, StoredFile
from retro3d.replay.tiles import RecordedTiles, ReplayedTiles


class RecordedFiles(Files):
    """This loads files through `inner`, and stores each result in a recording."""

    def __init__(self, inner: Files, recording: Recording) -> None:
        self._inner, self._recording = inner, recording
        self.is_replay = inner.is_replay
        self._latest: list[StoredFile] = []
        self._reload_count = self._bytes_loaded = 0

    def resolve(self, paths: Sequence[FilePath]) -> Sequence[FilePath]:
        return self._inner.resolve(paths)

    def load(self, read: Callable[..., Parsed], path: FilePath, *arguments: Any) -> Parsed:
        parsed = self._inner.load(read, path, *arguments)
        check_int("the number of recorded files", len(self._latest) + 1, 1, limits.RECORDED_FILES)
        content = CODECS[read](*arguments).pack(parsed)
        self._bytes_loaded += len(content.data)
        stored = store(path, content, has_room=self._bytes_loaded <= limits.RECORDED_BYTES)
        self._recording.files.append(stored)
        self._latest.append(stored)
        return parsed

    def reload(
        self, index: int, read: Callable[..., Parsed], path: FilePath, *arguments: Any
    ) -> Parsed:
        self._reload_count += 1
        reloads = self._recording.reloads
        try:
            parsed = self._inner.reload(index, read, path, *arguments)
        except FileError as error:
            reloads[self._reload_count] = StoredFile(Path(path).name, error=str(error))
            raise
        stored = store(path, CODECS[read](*arguments).pack(parsed))
        if stored != self._latest[index]:
            reloads[self._reload_count] = self._latest[index] = stored
        return parsed

    def load_cosmetic(self, read: Callable[[FilePath], Parsed], path: str) -> Parsed | None:
        return self._inner.load_cosmetic(read, path)

    def open_tiles(self, template: str | None) -> TileSource:
        return RecordedTiles(self._inner.open_tiles(template), self._recording)

    def was_recorded_without(self, option: str) -> bool:
        return self._inner.was_recorded_without(option)


class ReplayedFiles(Files):
    """This gives a scene the files that a recording holds. Only a large file has to be on disk."""

    is_replay = True

    def __init__(self, recording: Recording, are_renamed: bool = False) -> None:
        """With `are_renamed`, the options name other paths, which must hold the same files."""
        self._recording, self._are_renamed = recording, are_renamed
        self._contents: list[Content] = []
        self._reload_count = self._bytes_inflated = 0
        self._recorded_reload_count = sum(
            steps for steps, controls in recording.spans if controls.pressed & RELOAD_ACTIONS
        )

    def resolve(self, paths: Sequence[FilePath]) -> Sequence[FilePath]:
        stored = self._recording.files
        if not stored or (self._are_renamed and len(paths) != len(stored)):
            raise changed_file_error(self._recording)
        if self._are_renamed:
            return paths
        return [MAPS / f.name if f.bundled else locate(self._recording, f.name) for f in stored]

    def load(self, read: Callable[..., Parsed], path: FilePath, *arguments: Any) -> Parsed:
        codec: Codec[Parsed] = CODECS[read](*arguments)
        stored = self._recording.files[len(self._contents)]
        with self._reporting_damage():
            if self._are_renamed and stored.data is not None:
                self._check_is_same(codec, stored, path)
            content = self._content(codec, stored, path)
            self._bytes_inflated += 0 if stored.data is None else len(content.data)
            if self._bytes_inflated > limits.RECORDED_BYTES:
                raise ValueError("its files are larger than the limit")
            self._contents.append(content)
            return codec.unpack(content, path)

    def reload(
        self, index: int, read: Callable[..., Parsed], path: FilePath, *arguments: Any
    ) -> Parsed:
        self._reload_count += 1
        if self._reload_count > self._recorded_reload_count:  # The player has taken over.
            return super().reload(index, read, path, *arguments)
        stored = self._recording.reloads.get(self._reload_count)
        if stored and stored.error:
            raise FileError(printable(stored.error))
        codec: Codec[Parsed] = CODECS[read](*arguments)
        try:
            with self._reporting_damage():
                if stored:
                    self._contents[index] = self._content(codec, stored, path)
                return codec.unpack(self._contents[index], path)
        except FileError as error:
            raise ReplayError(f"a reload can't be repeated. {error}") from None

    def load_cosmetic(self, read: Callable[[FilePath], Parsed], path: str) -> Parsed | None:
        try:
            return read(locate(self._recording, path))
        except FileError as error:
            self._recording.warnings.append(f"{error}. The replay goes on without it")
            return None

    def open_tiles(self, template: str | None) -> TileSource:
        """Serve the recording's own tiles. A replay asks no server that the user has not typed."""
        return ReplayedTiles(self._recording, super().open_tiles(template) if template else None)

    def was_recorded_without(self, option: str) -> bool:
        return self._recording.options.get(option) is None

    def _check_is_same(self, codec: Codec[Any], first: StoredFile, path: FilePath) -> None:
        """Raise FileError unless the file at `path` matches a version that the run loaded."""
        edits = {file.hash: file for file in self._recording.reloads.values() if file.hash}
        error = changed_file_error(self._recording)
        for version in (file for file in (first, *edits.values()) if file.name == first.name):
            try:
                if codec.repack(path, version.details).hash == version.hash:
                    return
            except FileError as read_error:
                error = read_error
        raise error

    def _content(self, codec: Codec[Any], stored: StoredFile, path: FilePath) -> Content:
        """Return the stored content. If it was too large to store, read it from disk."""
        if stored.data is not None:
            return Content(stored.hash, stored.details, _inflate(stored.data))
        content = codec.repack(path, stored.details)
        if content.hash != stored.hash:
            raise changed_file_error(self._recording)
        return content

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        """Report content that fails a check as damage to the recording."""
        try:
            yield
        except FileError:
            raise
        except (TypeError, ValueError, LookupError, OverflowError, zlib.error) as error:
            cause = f"is damaged: a file in it is not valid: {error}"[:200]
            raise UnreadableError(self._recording.path, cause) from None


class GhostFiles(ReplayedFiles):
    """This takes the terrain from a ghost's recording, for a player who lacks its files."""

    is_replay = False
    open_tiles = Files.open_tiles  # The player leaves the ghost's track.

    def load_cosmetic(self, read: Callable[[FilePath], Parsed], path: str) -> Parsed | None:
        if path in self._recording.options.values() and not Path(path).is_file():
            warning = printable(f"{path}: is not here, so the race goes without")
            self._recording.warnings.append(warning)
            return None
        return read(path)


def store(path: FilePath, content: Content, has_room: bool = True) -> StoredFile:
    """Return a recording's entry for a file. It holds the data too, if that is small enough."""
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
    """Return the path of a file that a recording names: as written, or else beside it."""
    beside = Path(recording.path).parent / name
    return beside if os.path.isfile(beside) and not os.path.isfile(name) else Path(name)  # noqa: PTH113


def changed_file_error(recording: Recording) -> FileError:
    cause = "was recorded on another map or file, or that file has changed since"
    return UnreadableError(recording.path, cause)
