"""Share a large job between threads.

Kernels release the GIL, so plain Python threads run them side by side. Unlike Numba's
`parallel=True` that adds no compile time, never spins, and is safe from several callers at once.
"""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from queue import SimpleQueue
from typing import Any

import numba

# Waking a thread and hearing back from it costs about this, which a smaller share does not earn.
SMALLEST_SHARE_MICROSECONDS = 70
MOST_THREADS = min(numba.config.NUMBA_NUM_THREADS, 8)

_calls: SimpleQueue[Callable[[], None]] = SimpleQueue()
_workers: list[threading.Thread] = []


def share(
    job: Callable[..., None],
    extent: int,
    microseconds: float,
    *arguments: Any,
    finely: bool = False,
) -> None:
    """Call `job(*arguments, start, stop)` for parts of range(extent), and wait for them all.

    `microseconds` is a rough cost of the whole. The parts must not write to the same memory.
    `finely` makes more parts than threads, for a job whose cost is uneven and cheap to split.
    """
    shares = int(microseconds // SMALLEST_SHARE_MICROSECONDS)
    if shares < 2 or MOST_THREADS < 2:
        job(*arguments, 0, extent)
        return
    threads = min(shares, MOST_THREADS)
    count = min(max(min(shares // 2, 6 * threads), threads) if finely else threads, extent)
    parts = deque(pairwise(extent * part // count for part in range(count + 1)))
    outcomes: SimpleQueue[Exception | None] = SimpleQueue()

    def take_parts() -> None:
        """The caller does this too, so a worker that wakes late only finds nothing left."""
        with suppress(IndexError):
            while part := parts.popleft():
                try:
                    job(*arguments, *part)
                    outcomes.put(None)
                except Exception as error:
                    outcomes.put(error)

    _wake(threads - 1, take_parts)
    take_parts()
    for outcome in [outcomes.get() for _ in range(count)]:
        if outcome:
            raise outcome


def _wake(count: int, call: Callable[[], None]) -> None:
    if _workers and not _workers[0].is_alive():  # this process was forked
        _workers.clear()
    while len(_workers) < count:
        worker = threading.Thread(target=_work, name="retro3d-draw", daemon=True)
        worker.start()
        _workers.append(worker)
    for _ in range(count):
        _calls.put(call)


def _work() -> None:
    while True:
        _calls.get()()
