"""Compiling a first frame on two cores.

Numba compiles one kernel at a time in a process. So a second process starts on those that the frame
needs last, and by the time the first gets to them they are in the cache.
"""

import os
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import retro3d
from retro3d.kernels.misses import cache_root, on_first_miss, partners, report_miss

SCENES_WITH_A_PARTNER = "fly", "space", "view", "play"


def share_first_run(words: list[str]) -> None:
    """If this command line turns out to need compiling, have a second process help."""
    # With no words, the flight is the launcher's backdrop.
    named = [name for name in words[:2] or ["fly"] if name in SCENES_WITH_A_PARTNER]
    if not named:
        return
    on_first_miss.append(partial(_start_partner, named[0]))
    with suppress(OSError):
        if not ({"-h", "--help"} & {*words} or any(cache_root().glob("kernels-*"))):
            report_miss()  # at once, so that both processes import Numba side by side


def _start_partner(scene_name: str) -> None:
    with suppress(OSError):
        cache = cache_root().resolve()
        cache.mkdir(parents=True, exist_ok=True)
        if _has_two_cores() and os.access(cache, os.W_OK):
            partner = subprocess.Popen(
                [sys.executable, "-m", "retro3d.app.last_kernels", scene_name, str(os.getpid())],
                cwd=Path(retro3d.__file__).parents[1],  # so that it imports this very package
                env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            partners.append(partner)


def _has_two_cores() -> bool:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return cores > 1 and os.environ.get("NUMBA_NUM_THREADS") != "1"
