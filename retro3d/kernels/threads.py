"""`parallel_for`: one job in parts, on several cores.

A frame is several jobs of some tens of microseconds, and waking a thread costs about a hundred. So
workers live inside a kernel, where they need no GIL, and keep watch for a moment after each job
before they sleep. The caller takes parts too, and waits only for those that a worker has begun: a
worker that wakes late, or not at all, costs nothing. Numba's `parallel=True` waits for them all.
"""

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from time import perf_counter
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from retro3d.kernels.binding import bind
from retro3d.kernels.cpu_quota import cpu_quota
from retro3d.kernels.jit import Kernel, helper, kernel
from retro3d.kernels.native import (
    IS_X86,
    TASK_BYTES,
    acquire_lock,
    atomic_add,
    atomic_read,
    atomic_swap,
    call_task,
    pack_task,
    raise_if_any,
    release_lock,
    spin_pause,
)
from retro3d.kernels.pointers import address_of
from retro3d.kernels.records import aligned_zeros
from retro3d.kernels.signatures import Array1D, Signature, signatures_of

THREAD_LIMIT = 8  # on any machine
# A quota is rounded down, since a process that uses it up is stopped for the rest of its period.
MAX_THREADS = max(int(min(numba.config.NUMBA_NUM_THREADS, cpu_quota(), THREAD_LIMIT)), 1)
#: In microseconds: the least work that is worth a part of its own, and that is worth a waking.
SMALLEST_PART, WORTH_WAKING = 4.0, 120.0
_IS_INTERPRETED = numba.config.DISABLE_JIT
_PARTS_PER_THREAD = 6
# How often a thread looks at the board before it sleeps: about 0.2 ms. On x86 each look has a
# `spin_pause`, which takes some tens of nanoseconds.
_WATCH = 8_000 if IS_X86 else 400_000
_BURST_GAP = 200e-6  # seconds between jobs that count as one stretch of work
#: After so many more microseconds of work done alone than with help, workers rest for some seconds.
_MAX_NEGLECT, _REST = 10_000.0, 0.25
_FOREVER = -1  # as the timeout of a lock

# The board, which all threads read. Each worker has a flag for sleep, and a lock to wake it.
_TASK, _EXTENT, _PARTS, _UNCLAIMED, _LAST_UNCLAIMED, _DONE, _EXCEPTION = range(7)
_IS_ASLEEP, _ALARM, _BOARD_LENGTH = 8, 16, 24
_libc = ctypes.pythonapi  # which on Linux reaches the C library too, and keeps the GIL
Board = Array1D[np.int64]


class Job(NamedTuple):
    function: Callable[..., None]
    pack: Callable[..., None]  # the kernel that makes a task of it and some arguments


@helper
def _do_part(board: Board, part: int) -> None:
    extent, parts = board[_EXTENT], board[_PARTS]
    start, stop = extent * part // parts, extent * (part + 1) // parts
    exception = call_task(board[_TASK], start, stop)
    if exception:
        board[_EXCEPTION] = exception


@helper
def _claim(board: Board) -> bool:
    return atomic_read(board, _UNCLAIMED) > 0 and atomic_add(board, _UNCLAIMED, -1) > 0


@kernel
def _serve(board: Board, worker: int) -> None:
    """Workers take parts from the end and the caller from the start, so each keeps its own rows."""
    while True:
        looks = 0
        while looks < _WATCH:
            looks += 1
            if _claim(board):
                _do_part(board, atomic_add(board, _LAST_UNCLAIMED, -1))
                if atomic_add(board, _DONE, 1) == -1:  # see `_wait_for_workers`
                    release_lock(board[_ALARM])
                looks = 0
            else:
                spin_pause()
        atomic_swap(board, _IS_ASLEEP + worker, True)
        acquire_lock(board[_ALARM + worker], _FOREVER, 0)


@helper
def _wait_for_workers(board: Board, parts: int) -> None:
    """Return once workers have done this many parts."""
    looks = 0
    while looks < _WATCH:
        if atomic_read(board, _DONE) == parts:
            return
        looks += 1
        spin_pause()
    # A worker may be waiting for this very core, so sleep. The count goes below zero, and the
    # worker that brings it back wakes us. A timed nap would last a millisecond or more on Windows.
    if atomic_add(board, _DONE, -parts) < parts:
        acquire_lock(board[_ALARM], _FOREVER, 0)


@kernel
def _post(
    board: Board, task: Array1D[np.int64], extent: int, worth: int, most: int, waking: int
) -> bool:
    """Do a task with whoever helps, in as many parts as it is `worth`, up to the `most`.

    Returns whether nobody was missed: a worker helped, or none was needed.
    """
    parts = min(worth, most, extent)
    if parts < 2:  # this leaves the board alone
        raise_if_any(call_task(address_of(task), 0, extent))
        return True
    board[_TASK], board[_EXTENT], board[_PARTS] = address_of(task), extent, parts
    board[_LAST_UNCLAIMED], board[_DONE], board[_EXCEPTION] = parts - 1, 0, 0
    atomic_swap(board, _UNCLAIMED, parts - 1)  # the first part is the caller's
    for worker in range(1, min(waking + 1, parts, THREAD_LIMIT)):
        if atomic_swap(board, _IS_ASLEEP + worker, False):
            release_lock(board[_ALARM + worker])
    part = 0
    while part == 0 or _claim(board):
        _do_part(board, part)
        part += 1
    _wait_for_workers(board, parts - part)
    raise_if_any(board[_EXCEPTION])
    return part < parts


def parallel_job(function: Callable[..., None]) -> Job:
    """Compile a function for `parallel_for`. Its last two arguments are a part's start and stop."""
    inlined = helper(function)

    def pack(task: Array1D[np.int64], arguments: tuple[Any, ...]) -> None:
        pack_task(task, inlined, arguments)

    def declare() -> list[Signature]:
        return [(types.int64[::1], types.Tuple(each[:-2])) for each in signatures_of(function)]

    # The cache, and LLVM's symbols, go by these.
    pack.__module__, pack.__name__ = function.__module__, f"{function.__name__}_in_parts"
    pack.__qualname__ = pack.__name__
    return Job(function, Kernel(pack, declare))


class _Pool:
    def __init__(self) -> None:
        self.board = aligned_zeros(_BOARD_LENGTH, np.int64)
        self.post = bind(_post, self.board, then=(self.board, 0, 0, 0, 0))
        self.in_use = threading.Lock()
        self._serve = bind(_serve, self.board, then=(0,))
        self._workers: list[threading.Thread] = []
        self.burst = self.burst_end = self.neglect = self.rest_end = 0.0
        self._callers_core = -1
        self._make_alarm(0)

    def get_ready(self) -> None:
        """Before workers are first woken in a stretch of work, and whenever they fail to come."""
        while len(self._workers) + 1 < MAX_THREADS:
            number = len(self._workers) + 1
            self._make_alarm(number)
            worker = threading.Thread(
                target=self._serve, args=(number,), name="retro3d-draw", daemon=True
            )
            worker.start()
            self._workers.append(worker)
            self._callers_core = -1
        # In a virtual machine Linux often wakes a worker on the caller's core, and leaves it there.
        if sys.platform == "linux" and (core := _libc.sched_getcpu()) != self._callers_core:
            self._callers_core, allowed = core, os.sched_getaffinity(0)
            with suppress(OSError):
                for worker in self._workers:
                    os.sched_setaffinity(worker.native_id or 0, allowed - {core} or allowed)

    def note_help(self, helped: bool, microseconds: float) -> None:
        """Workers that keep not coming have no core of their own, and only slow the caller."""
        self.neglect = max(self.neglect + (-microseconds if helped else microseconds), 0.0)
        if self.neglect > _MAX_NEGLECT:
            self.neglect, self.rest_end = 0.0, perf_counter() + _REST

    def _make_alarm(self, worker: int) -> None:
        python = ctypes.pythonapi
        lock = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", python))()
        python.PyThread_acquire_lock(ctypes.c_void_p(lock), 0)
        self.board[_ALARM + worker] = lock


_pool = cache(_Pool)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def threads_for(microseconds: float) -> int:
    """How many threads a job of this cost would be shared between."""
    return max(min(int(microseconds / SMALLEST_PART), MAX_THREADS), 1)


class Task:
    """A job with its arguments, which Numba looks over once however often it is run."""

    __slots__ = ("_arguments", "_job", "_packed")

    def __init__(self, job: Job, *arguments: Any) -> None:
        self._job, self._arguments = job, arguments  # the packed form only points into them
        self._packed = np.empty(TASK_BYTES // 8, np.int64)
        if not _IS_INTERPRETED:
            job.pack(self._packed, arguments)

    def __reduce__(self) -> Any:
        raise TypeError("a task points into its arguments, so it can't be copied")

    def run(self, extent: int, microseconds: float, finely: bool = False) -> None:
        """See `parallel_for`."""
        if _IS_INTERPRETED:
            with np.errstate(all="ignore"):  # compiled arithmetic overflows without a warning
                self._job.function(*self._arguments, 0, extent)
            return
        pool, parts = _pool(), microseconds / SMALLEST_PART
        is_alone = parts < 2 or MAX_THREADS < 2 or (now := perf_counter()) < pool.rest_end
        if is_alone or not pool.in_use.acquire(False):
            pool.post(self._packed, extent, 1, 1, 0)
            return
        try:
            so_far = pool.burst if now < pool.burst_end else 0.0
            is_waking = (burst := so_far + microseconds) >= WORTH_WAKING
            if is_waking and (so_far < WORTH_WAKING or pool.neglect):
                pool.get_ready()
            most = MAX_THREADS * _PARTS_PER_THREAD if finely else MAX_THREADS
            helped = pool.post(self._packed, extent, parts, most, burst / WORTH_WAKING)
            pool.burst, pool.burst_end = burst, perf_counter() + _BURST_GAP
            if is_waking and (not helped or pool.neglect):
                pool.note_help(helped, microseconds)
        finally:
            pool.in_use.release()


def parallel_for(
    job: Job, extent: int, microseconds: float, *arguments: Any, finely: bool = False
) -> None:
    """Call `job(*arguments, start, stop)` for parts of range(extent), and wait for them all.

    `microseconds` is a rough cost of the whole. The parts must not write to the same memory.
    `finely` makes more parts than threads, for a job whose cost is uneven and cheap to split.
    """
    Task(job, *arguments).run(extent, microseconds, finely)
