"""Telling whether other programs are taking the processor, which spoils every timing."""

from time import perf_counter

_PROBE_SECONDS = 0.03  # This is longer than the turn that a system gives each busy program.
_MIN_GAP_SECONDS = 0.0005  # Interrupts take less than this, and another program's turn more.


def processor_share() -> float:
    """Watch the clock for a moment, and return the share of that time in which we were running."""
    start = now = perf_counter()
    lost = 0.0
    while now - start < _PROBE_SECONDS:
        before, now = now, perf_counter()
        if now - before > _MIN_GAP_SECONDS:
            lost += now - before
    return 1 - lost / (now - start)
