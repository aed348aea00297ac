"""Timing two programs in turn, so that both meet the same machine."""

import statistics
import time

import numpy as np


def race(*runners, rounds=9):
    """The median seconds of each runner. They take turns, after one untimed round."""
    seconds = [[] for _ in runners]
    for _ in range(rounds + 1):
        for runner, laps in zip(runners, seconds, strict=True):
            start = time.perf_counter()
            runner()
            laps.append(time.perf_counter() - start)
    return [statistics.median(laps[1:]) for laps in seconds]


def agreement(ours, theirs, least):
    """The share of equal pixels. A race between different pictures means nothing, so it stops."""
    share = float(np.mean((ours & 0xFFFFFF) == (theirs & 0xFFFFFF)))
    if share < least:
        raise SystemExit(f"the pictures differ: only {share:.1%} of the pixels agree")
    return share


def heading(*names):
    print("\n| " + " | ".join(names) + " |\n|" + "---|" * len(names))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def ms(seconds):
    return f"{seconds * 1000:.3f}"
