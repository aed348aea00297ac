"""Share a large drawing job between threads.

Kernels release the GIL, so plain Python threads run them side by side. Unlike Numba's
`parallel=True` that adds no compile time, never spins, and is safe from several callers at once.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba

# Waking a thread costs about 0.1 ms, which a smaller share does not earn back.
SMALLEST_SHARE_MICROSECONDS = 200
MOST_THREADS = min(numba.config.NUMBA_NUM_THREADS, 8)

_pool = ThreadPoolExecutor(thread_name_prefix="retro3d-draw")


def share(job: Callable[..., None], extent: int, microseconds: float, *arguments: Any) -> None:
    """Call `job(*arguments, start, stop)` for parts of range(extent), and wait for them all.

    `microseconds` is a rough cost of the whole. The parts must not write to the same memory.
    """
    parts = min(int(microseconds // SMALLEST_SHARE_MICROSECONDS), MOST_THREADS, extent)
    if parts < 2:
        job(*arguments, 0, extent)
        return
    edges = [extent * part // parts for part in range(parts + 1)]
    others = [_pool.submit(job, *arguments, *edges[n : n + 2]) for n in range(1, parts)]
    job(*arguments, 0, edges[1])
    for other in others:
        other.result()
