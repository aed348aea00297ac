"""Read users' files within limits, keep outputs from replacing them, and locate their errors."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from retro3d import limits
from retro3d.errors import FileError, printable

if TYPE_CHECKING:
    from retro3d.formats.tiles.terrarium import TileSource

FilePath = str | PathLike[str]
Parsed = TypeVar("Parsed")
#: A scene calls `Files.reload` exactly once in each step in which one of these actions begins.
RELOAD_ACTIONS = frozenset({"reload", "legend"})
_EXCERPT_WIDTH = 100
_IN_ACCESS, _IN_CLOSE_NOWRITE = 0x01, 0x10  # inotify's events for a file that is read

# This holds a set of input files for each open `protecting_inputs` block.
_protected: list[set[Path]] = []
# This holds the outputs of each open `watching_reads` block, and the files read inside it.
_watches: list[tuple[list[Path], set[str]]] = []
# This holds the outputs that Linux watches, each with a descriptor that has its events.
_notifiers: list[tuple[Path, int]] = []


class UnreadableError(FileError):
    """A file is missing, too large or of the wrong kind. `cause` says which, without the name."""

    def __init__(self, path: FilePath, cause: str) -> None:
        super().__init__(printable(f"{os.fspath(path)}: {cause}"))
        self.cause = cause


class TooLargeError(UnreadableError):
    """A file, or the image in it, is over one of the limits."""


@dataclass(frozen=True)
class Diagnostic:
    """This describes one error in a file. Lines and columns count from 1."""

    code: str
    line: int
    column: int
    message: str
    drawing: str = ""

    def format(self, path: FilePath, lines: list[str]) -> str:
        """Return `file:line:column: cause`, and then the line with a caret under that column."""
        report = printable(f"{os.fspath(path)}:{self.line}:{self.column}: {self.message}")
        line = lines[self.line - 1] if 1 <= self.line <= len(lines) else ""
        if not line.strip():
            return report
        start = max(0, min(self.column - _EXCERPT_WIDTH // 2, len(line) - _EXCERPT_WIDTH))
        before = "..." if start else ""
        after = "..." if start + _EXCERPT_WIDTH < len(line) else ""
        excerpt = printable(line[start : start + _EXCERPT_WIDTH])
        caret = " " * (len(before) + self.column - 1 - start) + "^"
        return "\n".join(filter(None, [report, before + excerpt + after, caret, self.drawing]))


class Files:
    """A scene loads its input files through this class, which simply reads them from disk.

    Subclasses in `retro3d.replay` store the files in a recording, or take them from one.
    """

    #: Whether the input is being replayed, in which case a scene must not write to the files.
    is_replay = False

    def resolve(self, paths: Sequence[FilePath]) -> Sequence[FilePath]:
        """Return the paths to load, in order, given those that the options name."""
        return paths

    def load(self, read: Callable[..., Parsed], path: FilePath, *arguments: Any) -> Parsed:
        """Return `read(path, *arguments)` for a file that the simulation depends on.

        To be recorded, `read` needs a row in `retro3d.replay.codecs.CODECS`.
        """
        return read(path, *arguments)

    def reload(
        self, index: int, read: Callable[..., Parsed], path: FilePath, *arguments: Any
    ) -> Parsed:
        """Load a file again. `index` counts the files in the order in which they were loaded.

        A FileError holds only the first line of the report, so that it fits on the screen.
        """
        try:
            return read(path, *arguments)
        except FileError as error:
            first_line = str(error).partition("\n")[0]
            raise FileError(first_line.removeprefix(f"{os.fspath(path)}:")) from None

    def load_cosmetic(self, read: Callable[[FilePath], Parsed], path: str) -> Parsed | None:
        """Load a file that changes only what is drawn. A replay gets None if it is missing."""
        return read(path)

    def open_tiles(self, template: str | None) -> "TileSource":
        """Return the source of a place's tiles. `template` is the user's, if they gave one."""
        from retro3d.formats.tiles.terrarium import open_tiles  # It imports NumPy.

        return open_tiles(template)

    def was_recorded_without(self, option: str) -> bool:
        """Return whether this is a replay of a run in which `option` was not given."""
        return False


@contextmanager
def protecting_inputs(known: Iterable[FilePath] = ()) -> Iterator[None]:
    """Within the block, no output may replace these files or any that has been read in it."""
    _protected.append(set(map(Path, known)))
    try:
        yield
    finally:
        _protected.pop()


@contextmanager
def watching_reads(
    outputs: Iterable[FilePath | None], recording: FilePath | None = None
) -> Iterator[None]:
    """Within the block, these outputs may not replace a file that has been read in it.

    This is for users' scenes, which read their files in their own ways. Linux also reports what a
    C library reads, but not which process it was. So it does not watch the output that is the
    `recording`, or an editor's glance at the older one would cost the player a whole run.
    """
    if paths := [Path(output) for output in outputs if output is not None]:
        _start_watching()
    _watches.append((paths, set()))
    with ExitStack() as stack:
        stack.callback(_watches.pop)
        for path in paths:
            if sys.platform == "linux" and path.exists() and path != Path(recording or ""):
                stack.enter_context(_notified_of_reads(path))
        yield


@contextmanager
def _notified_of_reads(path: Path) -> Iterator[None]:
    """Have Linux's inotify queue an event whenever this file is read."""
    import ctypes

    libc = ctypes.CDLL(None)
    with ExitStack() as stack:
        if (notifier := libc.inotify_init1(os.O_CLOEXEC)) >= 0:  # A user may have only 128.
            stack.callback(os.close, notifier)
            libc.inotify_add_watch(notifier, os.fsencode(path), _IN_ACCESS | _IN_CLOSE_NOWRITE)
            _notifiers.append((path, notifier))
            stack.callback(_notifiers.pop)
        yield


def _has_events(notifier: int) -> bool:
    import select

    return bool(select.select([notifier], [], [], 0)[0])


@cache
def _start_watching() -> None:
    """Install the audit hook. It can't be removed, so this must happen only once."""
    sys.addaudithook(_on_audit_event)


def _on_audit_event(event: str, details: tuple[Any, ...]) -> None:
    if event == "open" and _watches:
        path, _, flags = details
        if not flags & (os.O_WRONLY | os.O_TRUNC):
            with suppress(TypeError, ValueError, OSError):  # A descriptor has no name.
                for _, opened in _watches:
                    opened.add(os.path.realpath(os.fsdecode(path)))


def is_protected(path: Path) -> bool:
    """Return whether `path` is an input that no output may replace."""

    def is_among(files: Iterable[str | Path]) -> bool:
        return any(_is_same_file(path, other) for other in list(files))

    is_read = any(is_among(outputs) and is_among(opened) for outputs, opened in _watches)
    notified = (output for output, notifier in _notifiers if _has_events(notifier))
    return is_read or is_among(notified) or any(map(is_among, _protected))


def _is_same_file(first: FilePath, second: FilePath) -> bool:
    """Ask the file system, which alone knows about links and letter case."""
    with suppress(OSError, ValueError):
        return Path(first).samefile(second)
    return False


def read_bytes(path: FilePath, max_bytes: int) -> bytes:
    """Read a regular file of limited size. Pipes and devices are refused, since they can hang."""
    try:
        status = Path(path).stat()
        if stat.S_ISDIR(status.st_mode):
            cause = "is a folder, not a file"
        elif not stat.S_ISREG(status.st_mode):
            cause = "is a pipe or a device, not a regular file"
        elif status.st_size > max_bytes:
            raise TooLargeError(path, f"is larger than the limit of {max_bytes // 2**20} MB")
        else:
            for inputs in _protected:
                inputs.add(Path(path))
            return Path(path).read_bytes()
    except TooLargeError:
        raise
    except OSError as error:
        cause = f"can't be read: {error.strerror}"
    except ValueError:
        cause = "is not a possible file name"
    raise UnreadableError(path, cause)


def read_lines(path: FilePath, max_bytes: int = limits.TEXT_FILE_BYTES) -> list[str]:
    """Return the lines of a UTF-8 file, without line ends. Invalid bytes become surrogates."""
    data = read_bytes(path, max_bytes)
    if b"\0" in data:
        raise UnreadableError(path, "is a binary or UTF-16 file; save it as UTF-8 text")
    text = data.decode("utf-8-sig", "surrogateescape")
    # str.splitlines would also break at form feeds and the like, and miscount the lines.
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")
