"""What happens when the cache lacks a kernel. The command can use this without importing Numba."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import Popen

import platformdirs

#: Each is called once, when a kernel is first found missing from the cache.
on_first_miss: list[Callable[[], None]] = []
has_missed = False  # whether this process has found the cache lacking
#: The process that this one compiles for, and those that compile for this one.
promised_to: int | None = None
partners: list["Popen[bytes]"] = []


def cache_root() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("retro3d", False))


def report_miss() -> None:
    global has_missed
    has_missed = True
    while on_first_miss:
        on_first_miss.pop()()


def promise(path: Path) -> None:
    """Until the kernel is ready, its file names the process that should wait for it."""
    if promised_to is not None:
        with suppress(OSError), path.open("xb") as file:
            file.write(b"%d" % promised_to)


def wait_if_promised(path: Path) -> None:
    """A partner that has begun a kernel will be done sooner than a fresh start would."""
    ours = b"%d" % os.getpid()
    with suppress(OSError):
        while any(each.poll() is None for each in partners) and path.read_bytes() == ours:
            time.sleep(0.005)
