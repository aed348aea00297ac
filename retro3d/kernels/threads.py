"""A fork-join thread pool. `parallel_for` splits one job into parts, and runs them on all cores.

A frame is several jobs of some tens of microseconds, and waking a thread costs about a hundred. So
the workers live inside a kernel, where they need no GIL, and spin for a moment after each job
before they sleep. The caller takes parts too, and waits only for those that a worker has begun. A
worker that wakes late, or not at all, therefore costs nothing. Numba's `parallel=True` would wait.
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

from retro3d.kernels.binding import Unchecked, bind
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
SMALLEST_PART = 4.0  # Less work than this, in microseconds, is not worth splitting off.
WORTH_WAKING = 120.0  # This much work, in microseconds, pays for waking one worker.
_IS_INTERPRETED = numba.config.DISABLE_JIT
_PARTS_PER_THREAD = 6
# A thread spins this many times before it sleeps, for about 0.2 ms. On x86 each spin has a
# `spin_pause`, which takes some tens of nanoseconds.
_MAX_SPINS = 8_000 if IS_X86 else 400_000
_BURST_GAP = 200e-6  # Jobs that are less than this many seconds apart form one burst of work.
# When the caller has done this many more microseconds of work alone than with help, it backs off.
_MAX_UNAIDED = 10_000.0
_BACKOFF_SECONDS = 0.25
_FOREVER = -1  # a lock's timeout

# The board is an array that all threads share, and these are its indices. Each thread has a flag
# at `_IS_ASLEEP + number`, and a lock that wakes it at `_WAKE_LOCK + number`. The caller is 0.
_TASK, _EXTENT, _PARTS, _UNCLAIMED, _LAST_UNCLAIMED, _DONE, _EXCEPTION = range(7)
_IS_ASLEEP, _WAKE_LOCK, _BOARD_LENGTH = 8, 16, 24
_libc = ctypes.pythonapi  # On Linux this reaches the C library too, and its calls keep the GIL.
Board = Array1D[np.int64]


class Job(NamedTuple):
    """A Job is a function that `parallel_for` can run in parts."""

    function: Callable[..., None]
    pack: Callable[..., None]  # This kernel packs the function and its arguments into a task.
    unchecked: Unchecked | None = None  # the same kernel, if its callers are trusted


@helper
def _do_part(board: Board, part: int) -> None:
    extent, parts = board[_EXTENT], board[_PARTS]
    start = extent * part // parts
    stop = extent * (part + 1) // parts
    exception = call_task(board[_TASK], start, stop)
    if exception:
        board[_EXCEPTION] = exception


@helper
def _claim(board: Board) -> bool:
    """Try to reserve a part. Reading first keeps idle threads from writing to the board."""
    return atomic_read(board, _UNCLAIMED) > 0 and atomic_add(board, _UNCLAIMED, -1) > 0


@kernel
def _serve(board: Board, worker: int) -> None:
    """Run a worker thread forever: spin while looking for parts, then sleep until woken."""
    while True:
        spins = 0
        while spins < _MAX_SPINS:
            spins += 1
            if _claim(board):
                # Workers take parts from the end and the caller from the start, so that each
                # finds the same rows in its CPU cache from one job to the next.
                _do_part(board, atomic_add(board, _LAST_UNCLAIMED, -1))
                if atomic_add(board, _DONE, 1) == -1:  # see `_wait_for_workers`
                    release_lock(board[_WAKE_LOCK])
                spins = 0
            else:
                spin_pause()
        atomic_swap(board, _IS_ASLEEP + worker, True)
        acquire_lock(board[_WAKE_LOCK + worker], _FOREVER, 0)


@helper
def _wait_for_workers(board: Board, parts: int) -> None:
    """Return once workers have done this many parts."""
    spins = 0
    while spins < _MAX_SPINS:
        if atomic_read(board, _DONE) == parts:
            return
        spins += 1
        spin_pause()
    # A worker may be waiting for this very core, so sleep. The count goes below zero, and the
    # worker that brings it back wakes us. A timed nap would last a millisecond or more on Windows.
    if atomic_add(board, _DONE, -parts) < parts:
        acquire_lock(board[_WAKE_LOCK], _FOREVER, 0)


@kernel
def _post(
    board: Board,
    task: Array1D[np.int64],
    extent: int,
    wanted_parts: int,
    max_parts: int,
    wake_count: int,
) -> bool:
    """Run a task together with the workers. Return False if it was split but no worker helped."""
    parts = min(wanted_parts, max_parts, extent)
    if parts < 2:  # This path leaves the board alone, so it needs no lock.
        raise_if_any(call_task(address_of(task), 0, extent))
        return True

    # Publish the task. Setting `_UNCLAIMED` comes last, since it lets the workers start.
    board[_TASK] = address_of(task)
    board[_EXTENT] = extent
    board[_PARTS] = parts
    board[_LAST_UNCLAIMED] = parts - 1
    board[_DONE] = 0
    board[_EXCEPTION] = 0
    atomic_swap(board, _UNCLAIMED, parts - 1)  # The first part is the caller's.

    # Wake as many sleeping workers as the work pays for.
    for worker in range(1, min(wake_count + 1, parts, THREAD_LIMIT)):
        if atomic_swap(board, _IS_ASLEEP + worker, False):
            release_lock(board[_WAKE_LOCK + worker])

    # Take parts until none is left, and then wait for those that the workers took.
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

    # The cache files and LLVM's symbols are named after these.
    pack.__module__, pack.__name__ = function.__module__, f"{function.__name__}_in_parts"
    pack.__qualname__ = pack.__name__
    return Job(function, Kernel(pack, declare))


def unchecked(job: Job) -> Job:
    """Skip a job's type check, which costs microseconds for each NamedTuple. See `Unchecked`."""
    return job._replace(unchecked=Unchecked(job.pack))


class _Pool:
    """The pool holds the worker threads and the board. Each process has one."""

    def __init__(self) -> None:
        self.board = aligned_zeros(_BOARD_LENGTH, np.int64)
        self.post = bind(_post, self.board, then=(self.board, 0, 0, 0, 0))
        self.in_use = threading.Lock()
        self._serve = bind(_serve, self.board, then=(0,))
        self._workers: list[threading.Thread] = []
        self.burst = self.burst_end = self.unaided = self.backoff_end = 0.0
        self._callers_core = -1
        self._make_wake_lock(0)

    def get_ready(self) -> None:
        """Start the workers if need be, and keep them off the caller's core."""
        while len(self._workers) + 1 < MAX_THREADS:
            number = len(self._workers) + 1
            self._make_wake_lock(number)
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

    def record_help(self, helped: bool, microseconds: float) -> None:
        """Back off if workers keep failing to help: they lack a core, and only slow the caller."""
        self.unaided = max(self.unaided + (-microseconds if helped else microseconds), 0.0)
        if self.unaided > _MAX_UNAIDED:
            self.unaided = 0.0
            self.backoff_end = perf_counter() + _BACKOFF_SECONDS

    def _make_wake_lock(self, worker: int) -> None:
        python = ctypes.pythonapi
        lock = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", python))()
        python.PyThread_acquire_lock(ctypes.c_void_p(lock), 0)
        self.board[_WAKE_LOCK + worker] = lock


_pool = cache(_Pool)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


class Task:
    """A Task is a job with its arguments, whose types are checked once however often it runs."""

    __slots__ = ("_arguments", "_job", "_packed")

    def __init__(self, job: Job, *arguments: Any) -> None:
        self._job, self._arguments = job, arguments  # The packed form only points into them.
        self._packed = np.empty(TASK_BYTES // 8, np.int64)
        if not _IS_INTERPRETED:
            (job.unchecked.call if job.unchecked else job.pack)(self._packed, arguments)

    def __reduce__(self) -> Any:
        raise TypeError("a task points into its arguments, so it can't be copied")

    def run(self, extent: int, microseconds: float, finely: bool = False) -> None:
        """Run the job over range(extent). The arguments are those of `parallel_for`."""
        if _IS_INTERPRETED:
            with np.errstate(all="ignore"):  # compiled arithmetic overflows without a warning
                self._job.function(*self._arguments, 0, extent)
            return
        pool = _pool()
        parts = microseconds / SMALLEST_PART
        is_alone = parts < 2 or MAX_THREADS < 2 or (now := perf_counter()) < pool.backoff_end
        if is_alone or not pool.in_use.acquire(False):
            pool.post(self._packed, extent, 1, 1, 0)
            return
        try:
            # Several small jobs in a row pay for waking the workers as well as a large one does.
            so_far = pool.burst if now < pool.burst_end else 0.0
            is_waking = (burst := so_far + microseconds) >= WORTH_WAKING
            if is_waking and (so_far < WORTH_WAKING or pool.unaided):
                pool.get_ready()
            max_parts = MAX_THREADS * _PARTS_PER_THREAD if finely else MAX_THREADS
            helped = pool.post(self._packed, extent, parts, max_parts, burst / WORTH_WAKING)
            pool.burst = burst
            pool.burst_end = perf_counter() + _BURST_GAP
            if is_waking and (not helped or pool.unaided):
                pool.record_help(helped, microseconds)
        finally:
            pool.in_use.release()


def parallel_for(
    job: Job, extent: int, microseconds: float, *arguments: Any, finely: bool = False
) -> None:
    """Call `job(*arguments, start, stop)` for parts of range(extent), and wait for them all.

    `microseconds` is the job's rough total cost. The parts must not write to the same memory.
    `finely` makes more parts than threads, for a job whose cost is uneven and cheap to split.
    """
    Task(job, *arguments).run(extent, microseconds, finely)
