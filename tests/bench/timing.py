"""Timing two programs in turn, so that both meet the same machine."""

import statistics
import time
from types import SimpleNamespace

import numpy as np

from retro3d.gfx.mesh import pipeline
from retro3d.kernels import threads

SIZES = [(320, 200), (640, 360), (1920, 1080)]
_ONE_THREAD = SimpleNamespace()


def race(*runners, rounds=9):
    """The median seconds of each runner. They take turns, after one untimed round."""
    seconds = [[] for _ in runners]
    for _ in range(rounds + 1):
        for runner, laps in zip(runners, seconds, strict=True):
            start = time.perf_counter()
            runner()
            laps.append(time.perf_counter() - start)
    return [statistics.median(laps[1:]) for laps in seconds]


def with_one_thread(runner):
    # The rasterizer would rebuild its memory at each change in the number of threads.
    shared = threads.MAX_THREADS, pipeline._per_thread
    threads.MAX_THREADS, pipeline._per_thread = 1, _ONE_THREAD
    try:
        runner()
    finally:
        threads.MAX_THREADS, pipeline._per_thread = shared


def threads_used(runner):
    board = threads._pool().board
    board[threads._PARTS] = 1
    runner()
    return min(int(board[threads._PARTS]), threads.MAX_THREADS)


class Results:
    """A row for each view and size, and then each race's worst view. Every peer has one thread."""

    def __init__(self, peer):
        self._ratios = {}
        ours = "Ours on one thread, ms", "Ratio", "Ours, ms", "Threads", "Ratio"
        heading("Race", "View", "Size", f"{peer}, ms", *ours, "Same pixels")

    def add(self, name, view, size, seconds, thread_count, same):
        theirs, alone, ours = seconds
        size = "{}x{}".format(*size)
        self._ratios.setdefault(name, {}).setdefault(size, []).append(
            (theirs / alone, theirs / ours)
        )
        figures = (
            ms(alone),
            f"{theirs / alone:.1f}x",
            ms(ours),
            thread_count,
            f"**{theirs / ours:.1f}x**",
        )
        row(name, view, size, ms(theirs), *figures, f"{same:.1%}")

    def print_worst(self):
        heading("Worst view: one thread / as shipped", *next(iter(self._ratios.values())))
        for name, sizes in self._ratios.items():
            row(
                name,
                *(
                    "{:.1f}x / **{:.1f}x**".format(*np.min(pairs, axis=0))
                    for pairs in sizes.values()
                ),
            )


def agreement(ours, theirs, least, levels=0):
    """The share of equal pixels. A race between different pictures means nothing, so it stops."""
    first, second = (np.array([p >> 16 & 255, p >> 8 & 255, p & 255], int) for p in (ours, theirs))
    share = float(np.mean(np.abs(first - second).max(axis=0) <= levels))
    if share < least:
        raise SystemExit(f"the pictures differ: only {share:.1%} of the pixels agree")
    return share


def heading(*names):
    print("\n| " + " | ".join(names) + " |\n|" + "---|" * len(names))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def ms(seconds):
    return f"{seconds * 1000:.3f}"
