"""Running a student's program, judging whether it accepted a map, and leaving no process behind."""

import ctypes
import os
import re
import resource
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from retro3d.grader.cases import ACCEPT, REJECT

_KEPT_BYTES = 4096  # of the start of each stream, and again of its end
_READS_PER_POLL = 16
_COLOR_CODE = re.compile(rb"\x1b\[[0-9;]*m")
_ERROR_LINE = re.compile(rb"\nError\r?\n")
_IS_LINUX = sys.platform == "linux"
_SET_PARENT_DEATH_SIGNAL, _SET_SUBREAPER = 1, 36
_LIBC = ctypes.CDLL(None)
CRASH, HANG, NO_ERROR_LINE = "crash", "hang", "no-error-line"
_FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)
_SANITIZER_REPORTS = ("ERROR: AddressSanitizer", "ERROR: UndefinedBehaviorSanitizer")
_MAX_MEMORY = 2**30
_MAX_LOAD_FACTOR = 10  # how many times longer a wait gets on a machine that is busy
_SUSPECT_FACTOR = 4  # how many times longer it gets before a running program is blamed
_IDLE_LOAD, _BUSY_LOAD = 0.3, 0.8


class Usage(NamedTuple):
    """Usage is what a program and its children have used. It is all zero without /proc."""

    running: float = 0.0  # seconds on a core
    queued: float = 0.0  # seconds in which it was ready, and every core was taken
    memory: int = 0  # bytes
    has_socket: bool = False  # a program with a window has one, to the display


class _Stream:
    """A _Stream reads a pipe without blocking, and keeps only the start and the end."""

    def __init__(self, pipe: IO[bytes] | None) -> None:
        assert pipe
        os.set_blocking(pipe.fileno(), False)
        self.pipe, self.start, self.end = pipe, b"", b"\n"
        self.size, self.has_error_line, self.is_open = 0, False, True

    def drain(self) -> None:
        with suppress(BlockingIOError):
            for _ in range(_READS_PER_POLL):
                if not (chunk := os.read(self.pipe.fileno(), 2**16)):
                    self.is_open = False
                    return
                text = _COLOR_CODE.sub(b"", self.end + chunk)
                self.has_error_line |= bool(_ERROR_LINE.search(text))
                self.start += chunk[: _KEPT_BYTES - len(self.start)]
                self.end, self.size = text[-_KEPT_BYTES:], self.size + len(chunk)

    def text(self) -> str:
        kept = self.start if self.size <= _KEPT_BYTES else self.start + b"\n...\n" + self.end
        return _COLOR_CODE.sub(b"", kept).decode(errors="replace")


class Process:
    """A Process is one run of the program, in its own session and with empty standard input."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self._child = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | {"PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=_limit_child,
        )
        self._start = time.monotonic()
        self._streams = _Stream(self._child.stderr), _Stream(self._child.stdout)

    @property
    def age(self) -> float:
        return time.monotonic() - self._start

    @property
    def has_error_line(self) -> bool:
        return any(stream.has_error_line for stream in self._streams)

    @property
    def output(self) -> str:
        return "\n".join(filter(None, (stream.text().rstrip() for stream in self._streams)))

    @property
    def pipes(self) -> list[IO[bytes]]:
        return [stream.pipe for stream in self._streams if stream.is_open]

    def poll(self) -> int | None:
        """Read pending output. Once it has ended, return its exit code, or minus the signal."""
        code = self._child.poll()
        for stream in self._streams:
            stream.drain()
        return code

    def usage(self) -> Usage:
        running, queued, pages, has_socket = 0.0, 0.0, 0, False
        for pid in _process_tree(self._child.pid):
            folder = Path(f"/proc/{pid}")
            with suppress(OSError):
                pages += int((folder / "statm").read_text().split()[1])
                times = [int(n) / 1e9 for n in (folder / "schedstat").read_text().split()]
                running, queued = running + times[0], max(queued, times[1])
            with suppress(OSError):
                has_socket |= any(file.is_socket() for file in (folder / "fd").iterdir())
        return Usage(running, queued, pages * resource.getpagesize(), has_socket)

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._child.wait()
        for stream in self._streams:
            stream.pipe.close()


class Supervisor:
    """A Supervisor starts processes and ends them all, on Linux even those that detach."""

    def __init__(self) -> None:
        self._live: list[Process] = []
        self._not_ours = set(_children(os.getpid()))
        _prctl(_SET_SUBREAPER, 1)  # orphans now become our children, where we can find them

    def start(self, command: list[str], folder: Path) -> Process:
        self._live.append(Process(command, folder))
        return self._live[-1]

    def wait(self, seconds: float) -> None:
        """Wait while reading output, so that no program blocks on a full pipe."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            select.select([pipe for process in self._live for pipe in process.pipes], [], [], left)
            for process in self._live:
                process.poll()

    def stop(self, process: Process) -> None:
        process.close()
        self._live.remove(process)

    def close(self) -> None:
        """Kill every process. This takes no lock, so a signal handler may call it."""
        for process in self._live:
            process.kill()
        while orphans := set(_children(os.getpid())) - self._not_ours:
            for pid in orphans:
                try:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
                except OSError:
                    self._not_ours.add(pid)
        _prctl(_SET_SUBREAPER, 0)


def _limit_child() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def _prctl(option: int, value: int) -> None:
    if _IS_LINUX:
        _LIBC.prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def _children(pid: int) -> list[int]:
    found: list[int] = []
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            found += map(int, listing.read_text().split())
    return found


def _process_tree(pid: int) -> list[int]:
    tree = [pid]
    for member in tree:
        tree += _children(member)
    return tree


class Outcome(NamedTuple):
    """An Outcome is the verdict on one run, and the evidence for it."""

    got: str
    detail: str
    output: str
    seconds: float  # without those spent waiting for a core
    usage: Usage | None = None  # of a program that was still running

    @property
    def load(self) -> float:
        return self.usage.running / self.seconds if self.usage else 0.0


def judge(process: Process, expect: str, wait: float, plain: Outcome | None) -> Outcome | None:
    """Return the outcome, or None if it is too early to say. `plain` is that of an ordinary map."""
    code = process.poll()
    if code is not None:
        stays_open = bool(plain and plain.usage)
        return Outcome(*_judge_ending(process, code, stays_open), process.output, process.age)
    usage = process.usage()
    seconds = max(process.age - usage.queued, process.age / _MAX_LOAD_FACTOR)
    now = Outcome(ACCEPT, "it kept running", "", seconds, usage)
    if usage.memory > _MAX_MEMORY:
        now = now._replace(got=HANG, detail="it took more than 1 GB of memory")
    else:
        if symptom := _why_stuck(process, now, plain):
            now = now._replace(got=HANG, detail=symptom)
        if seconds < wait * (_SUSPECT_FACTOR if symptom or expect == REJECT else 1):
            return None
    return now._replace(output=process.output)


def _judge_ending(process: Process, code: int, stays_open: bool) -> tuple[str, str]:
    number = code - 128 if code - 128 in _FATAL_SIGNALS else -code  # a shell adds 128 to a signal
    if number > 0:
        return CRASH, f"it died of signal {number} ({signal.strsignal(number)})"
    if any(report in process.output for report in _SANITIZER_REPORTS):
        return CRASH, "its sanitizer reported an error"
    if process.has_error_line:
        return REJECT, "it printed Error"
    # A parser with no window yet ends quietly on a good map too.
    if code == 0 and not stays_open and not process.output.lower().startswith("error"):
        return ACCEPT, "it ended with code 0"
    return NO_ERROR_LINE, f"it ended with code {code} and no line of just 'Error'"


def _why_stuck(process: Process, now: Outcome, plain: Outcome | None) -> str:
    """Return why a running program seems to hang, or an empty string."""
    if process.has_error_line:
        return "it printed Error and did not end"
    if not (plain and plain.got == ACCEPT and now.usage) or now.usage.has_socket:
        return ""
    if plain.usage is None:
        return "it did not end, as it does on an ordinary map"
    if plain.usage.has_socket:
        return "it neither ended nor opened the display"
    if plain.load < _IDLE_LOAD and now.load > _BUSY_LOAD:
        return "it kept a core busy, and on an ordinary map it rests"
    return ""
