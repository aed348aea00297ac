"""Lets the command hear that the kernel cache is cold, without importing Numba to ask."""

import os
from collections.abc import Callable
from pathlib import Path

import platformdirs

#: Each is called once, when a kernel is first found missing from the cache.
on_first_miss: list[Callable[[], None]] = []
count = 0  # of kernels that this process has had to compile


def cache_root() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("retro3d", False))


def report_miss() -> None:
    global count
    count += 1
    while on_first_miss:
        on_first_miss.pop()()
