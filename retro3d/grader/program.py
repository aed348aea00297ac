"""Running a student's program on a terminal of its own, and leaving nothing behind."""

import ctypes
import fcntl
import os
import re
import resource
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import termios
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from retro3d.errors import FileError, printable

_KEPT_BYTES = 2**18  # of the start of the output, and again of its end
_SEARCHED_BYTES = 2**26
_INVISIBLE = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]|\x1b\(B|[\r\0\a]")
_FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)
_SANITIZER_ERROR = re.compile(r"ERROR: (?:Address|UndefinedBehavior)Sanitizer:? ?([\w-]*)")
_SANITIZER_NAMES = b"__asan_init", b"__lsan_init", b"liblsan"
_SANITIZER_SECONDS = 20  # Its search for leaks can take this long, after `main` has returned.
_WINDOW_NAMES = b"CreateWindow", b"XCreateSimpleWindow", b"mlx_new_window", b"libmlx", b"libglfw"
_MAX_LOAD_FACTOR = 10  # how many times longer a wait gets on a machine that is busy
_SET_SUBREAPER = 36
# A leak must not change the exit code, since it may be the graphics library's own.
_LSAN_OPTIONS = "exitcode=0" + ":detect_leaks=1" * (sys.platform == "linux")
_MARK = "RETRO3D_TEST_FOLDER"
# This shell outlives us, to clean up after a signal that can't be caught. Its input ends when we
# do. It finds our processes by the mark in their environment.
_JANITOR = f"""
read -r _ && exit
kill -KILL $(grep -lzxF "{_MARK}=$1" /proc/[0-9]*/environ | cut -d/ -f3)
rm -rf "$1"
"""


class Usage(NamedTuple):
    """Usage is what a process and its children have used. It is all zero without /proc."""

    queued: float = 0.0  # seconds in which it was ready, and every core was taken
    memory: int = 0  # bytes
    has_socket: bool = False  # a program with a window has one, to the display


class Process:
    """A Process is one run of the program. Use it in a `with` block, which kills it at the end."""

    def __init__(self, command: list[str], folder: Path, env: Mapping[str, str]) -> None:
        self._terminal, self._far_end = os.openpty()
        try:
            self._child = subprocess.Popen(
                command,
                cwd=folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=self._far_end,
                stderr=self._far_end,
                start_new_session=True,
                preexec_fn=_prepare_child,
            )
        except OSError:
            self._close_terminal()
            raise
        os.set_blocking(self._terminal, False)
        self.pid, self._start = self._child.pid, time.monotonic()
        self._head = self._tail = b""
        self.has_error_line = False
        self._queued = 0.0
        self._is_open = True
        self._reading = threading.Lock()
        self._reader = threading.Thread(target=self._keep_reading, daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._child.wait()
        self._is_open = False
        with suppress(OSError):
            os.write(self._far_end, b"\0")  # This wakes the reader.
        self._reader.join()
        self._close_terminal()

    @property
    def seconds(self) -> float:
        """Return its age, without the time that it spent waiting for a core."""
        age = time.monotonic() - self._start
        self._queued = max(self._queued, self.usage().queued)
        return max(age - self._queued, age / _MAX_LOAD_FACTOR)

    @property
    def output(self) -> str:
        """Return the text on its terminal, without colors. The middle of a flood is left out."""
        with self._reading:
            kept = self._head + self._tail
        return _INVISIBLE.sub(b"", kept).decode(errors="replace").rstrip()

    @property
    def crash(self) -> str:
        """Return how it crashed, such as "it died of SIGSEGV", or else an empty string."""
        code = self.poll()
        if code is None:
            return ""
        if report := _SANITIZER_ERROR.search(self.output):
            return f"its sanitizer reported {report[1] or 'an error'}"
        number = code - 128 if code - 128 in _FATAL_SIGNALS else -code  # A shell adds 128.
        return f"it died of signal {number} ({signal.strsignal(number)})" if number > 0 else ""

    def poll(self) -> int | None:
        """Return its exit code, or minus the signal, or None while it runs."""
        code = self._child.poll()
        if code is not None and self._is_open:
            self._read()
        return code

    def wait(self, seconds: float) -> int | None:
        """Wait up to `seconds` for it to end, and return what `poll` does."""
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(seconds)
        return self.poll()

    def usage(self) -> Usage:
        queued, pages, has_socket = 0.0, 0, False
        for pid in _process_tree(self.pid):
            folder = Path(f"/proc/{pid}")
            with suppress(OSError):
                pages += int((folder / "statm").read_text().split()[1])
                queued = max(queued, int((folder / "schedstat").read_text().split()[1]) / 1e9)
                has_socket |= any(file.is_socket() for file in (folder / "fd").iterdir())
        return Usage(queued, pages * resource.getpagesize(), has_socket)

    def kill(self) -> None:
        if self._is_open:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)

    def _keep_reading(self) -> None:
        """Read all the time, so that the program never blocks on a full terminal."""
        while self._is_open:
            select.select([self._terminal], [], [], 0.5)
            if not self._read():
                time.sleep(0.01)

    def _read(self) -> bool:
        """Take in what is waiting on the terminal, and return whether there was anything."""
        data = b""
        with self._reading:
            with suppress(OSError):
                while len(data) < _KEPT_BYTES and (chunk := os.read(self._terminal, 2**16)):
                    data += chunk
            recent = b"\n" + (self._head[-256:] + self._tail[-256:])[-256:] + data
            self.has_error_line |= b"\nError\n" in _INVISIBLE.sub(b"", recent)
            room = _KEPT_BYTES - len(self._head)
            self._head += data[:room]
            self._tail = (self._tail + data[room:])[-_KEPT_BYTES:]
        return bool(data)

    def _close_terminal(self) -> None:
        os.close(self._terminal)
        os.close(self._far_end)


class Program:
    """A Program starts a student's executable in a scratch folder. Any thread may call `start`.

    `close` ends every process that was started meanwhile, on Linux even those that detach.
    """

    def __init__(self, path: Path, parent: str | None = None) -> None:
        self.path = path.absolute()
        if parent:
            Path(parent).mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(prefix="retro3d-test-", dir=parent)).absolute()
        self.keeps_folder = False
        self._janitor = subprocess.Popen(
            ["/bin/sh", "-c", _JANITOR, "janitor", self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        os.environ[_MARK] = str(self.folder)
        self._started: list[Process] = []
        self._not_ours = set(_children(os.getpid()))
        self._starting = threading.RLock()
        self._is_closed = False
        _adopt_orphans(True)

    @cached_property
    def contents(self) -> bytes:
        """Return the start of the executable, or nothing if it can't be read."""
        with suppress(OSError), self.path.open("rb") as file:
            return file.read(_SEARCHED_BYTES)
        return b""

    @cached_property
    def has_sanitizer(self) -> bool:
        """Return whether it looks for leaks by itself. On macOS a sanitizer does not."""
        return sys.platform == "linux" and self._mentions(*_SANITIZER_NAMES)

    @property
    def grace(self) -> float:
        """Return the seconds that it may need to end, beyond what any program needs."""
        return _SANITIZER_SECONDS * self.has_sanitizer

    @cached_property
    def is_graphical(self) -> bool:
        """Return whether it has code to open a window, in itself or in a shared library."""
        return self._mentions(*_WINDOW_NAMES)

    def _mentions(self, *symbols: bytes) -> bool:
        """Return whether the executable names any of these functions or libraries."""
        return any(symbol in self.contents for symbol in symbols)

    def start(
        self,
        arguments: Sequence[str],
        env: Mapping[str, str] | None = None,
        prefix: Sequence[str] = (),
        folder: Path | None = None,
    ) -> Process:
        """Start it, with `env` added to the environment and behind a `prefix` such as valgrind."""
        folder = folder or self.folder
        full_env = {**os.environ, "PWD": str(folder), "LSAN_OPTIONS": _LSAN_OPTIONS, **(env or {})}
        if env and "DISPLAY" in env:
            full_env.pop("WAYLAND_DISPLAY", None)  # GLFW would prefer the user's own desktop.
        with self._starting:
            if self._is_closed:
                raise InterruptedError("the test was stopped")
            try:
                process = Process([*prefix, str(self.path), *arguments], folder, full_env)
            except OSError as error:
                raise FileError(printable(f"{self.path}: can't be run: {error.strerror}")) from None
            self._started.append(process)
        return process

    def close(self) -> None:
        """Kill every process, and remove the scratch folder. A signal handler may call this."""
        with self._starting:
            self._is_closed = True
        for process in self._started:
            process.kill()
        while orphans := set(_children(os.getpid())) - self._not_ours:
            for pid in orphans:
                try:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
                except ChildProcessError:
                    pass  # Another thread was waiting for it too.
                except OSError:
                    self._not_ours.add(pid)
        _adopt_orphans(False)
        os.environ.pop(_MARK, None)
        if not self.keeps_folder:
            shutil.rmtree(self.folder, ignore_errors=True)
        if self._janitor.returncode is None:
            self._janitor.communicate(b"done\n")


def _prepare_child() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    fcntl.ioctl(1, termios.TIOCSCTTY, 0)  # The terminal becomes its /dev/tty too.


def _adopt_orphans(is_on: bool) -> None:
    """Make processes that lose their parent our own children, where we can find them."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_SUBREAPER, ctypes.c_ulong(is_on), 0, 0, 0)


def _children(pid: int) -> list[int]:
    found: list[int] = []
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            with suppress(OSError):  # The thread may have ended.
                found += map(int, listing.read_text().split())
    return found


def _process_tree(pid: int) -> list[int]:
    tree = [pid]
    for member in tree:
        tree += _children(member)
    return tree
