"""What all kernels rest on: lanes and threads."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

from retro3d.app.video_mode import VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.kernels import jit, native, threads
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import (
    add_colors,
    clamp,
    floats,
    gather,
    gather_pairs,
    ints,
    load,
    multiply_colors,
    store,
    where,
)
from retro3d.scenes.registry import SCENES, build_default
from tests.kernels.no_cache import NoCache
from tests.support import python


def test_lanes_match_numpy():
    @numba.njit
    def work(a, b, out):
        x, y = load(a, 0), load(b, 0)
        store(out[0], 0, where(x > y, x * 3 - y, x >> 28 | y << 2))
        store(out[1], 0, gather(a, y & 7) ^ gather_pairs(b, x & 3)[1])
        store(out[2], 0, ints(clamp(floats(x >> 24) / 2 - 30.5, 0, 60)))
        store(out[3], 0, add_colors(x, y))
        store(out[4], 0, multiply_colors(x, y))
        store(out[5], 0, load(a, 0, 2) + 1, 5)

    a, b = np.random.default_rng(3).integers(0, 2**32, (2, 8), np.uint32)
    out = np.full((6, 8), 9, np.uint32)
    work(a, b, out)
    left, right = a.view(np.uint8).astype(int), b.view(np.uint8).astype(int)
    assert np.array_equal(
        out[0], np.where(a.view("i4") > b.view("i4"), a * 3 - b, a >> 28 | b << 2)
    )
    assert np.array_equal(out[1], a[b & 7] ^ b[(a & 3) + 1])
    assert np.array_equal(out[2], np.clip((a >> 24) / 2 - 30.5, 0, 60).astype(int))
    assert np.array_equal(out[3].view(np.uint8), np.minimum(left + right, 255))
    assert np.abs(out[4].view(np.uint8) - left * right / 255).max() < 1
    assert out[5].tolist() == [a[0] + 1, a[1] + 1, 1, 1, 1, 9, 9, 9]


def test_bounds_checks_reach_lanes():
    script = """
import numba, numpy
from retro3d.kernels.simd import store
numba.njit(lambda row: store(row, 1, 0))(numpy.zeros(8, "u4"))
"""
    assert "IndexError" in python("-c", script, NUMBA_BOUNDSCHECK="1").stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENES)
def test_the_picture_is_the_same_on_any_number_of_threads(name, monkeypatch):
    scene, pictures = build_default(name), []
    for step in range(90):
        scene.update(scene.demo_controls(step), 1 / 30)
    monkeypatch.setattr(threads, "SMALLEST_PART", 0.001)
    monkeypatch.setattr(threads, "WORTH_WAKING", 0.001)
    for count in (1, 2, 7):
        monkeypatch.setattr(threads, "MAX_THREADS", count)
        picture = VideoOutput(
            VideoMode("333x190", palette="vga", dither=True, crt=True), (900, 600)
        )
        picture.draw(scene)
        pictures.append(picture.enlarged(picture.finish()).pixels)
    assert np.array_equal(pictures[0], pictures[1])
    assert np.array_equal(pictures[0], pictures[2])


def count_visits(visits: Array1D[np.int64], start: int, stop: int):
    for n in range(start, stop):
        visits[n] += 1
        if visits[n] < 0:
            raise IndexError("below zero")


@pytest.fixture
def job(monkeypatch):
    monkeypatch.setattr(jit, "KernelCache", NoCache)
    return threads.parallel_job(count_visits)


def test_every_item_is_visited_once_whoever_calls(job, monkeypatch):
    def visit(extent):
        visits = np.zeros(extent, int)
        for n in range(2000):
            threads.parallel_for(job, extent, n % 400, visits, finely=n % 2)
        return set(visits)

    monkeypatch.setattr(threads, "MAX_THREADS", 4)
    with ThreadPoolExecutor(3) as callers:
        assert list(callers.map(visit, (1, 7, 1000))) == [{2000}] * 3


def test_workers_that_never_come_are_left_to_rest_for_a_while(job, monkeypatch):
    pool, clock, visits = threads._Pool(), [1.0], np.zeros(8, int)
    monkeypatch.setattr(threads, "_pool", lambda: pool)
    monkeypatch.setattr(threads, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(threads, "MAX_THREADS", 2)
    monkeypatch.setattr(pool, "get_ready", lambda: calls.append(clock[0]))
    calls = []
    for clock[0] in [1.0] * 20 + [2.0]:
        threads.parallel_for(job, 8, 3000, visits)
    assert calls == [1.0] * 4 + [2.0]
    assert set(visits) == {21}


def hold_the_worker(flags: Array1D[np.int64], start: int, stop: int):
    """The caller's part ends once a worker has begun the other, which ends when it is told to."""
    native.atomic_add(flags, start, 1)
    while not native.atomic_read(flags, start + 1):
        pass
    native.atomic_add(flags, 3, start)


def test_a_caller_sleeps_until_its_last_worker_wakes_it(monkeypatch):
    monkeypatch.setattr(jit, "KernelCache", NoCache)
    monkeypatch.setattr(threads, "MAX_THREADS", 2)
    pool, flags = threads._Pool(), np.zeros(4, np.int64)
    monkeypatch.setattr(threads, "_pool", lambda: pool)
    task = threads.Task(threads.parallel_job(hold_the_worker), flags)
    caller = threading.Thread(target=task.run, args=(2, 1e6), daemon=True)
    caller.start()
    while pool.board[threads._DONE] != -1:
        caller.join(0.01)
        assert caller.is_alive()
    flags[2] = 1
    caller.join(60)
    assert (caller.is_alive(), flags[3]) == (False, 1)


def test_only_x86_spins_with_a_pause():
    spin = numba.njit(lambda: native.spin_pause())
    spin()
    assert ("\tpause" in spin.inspect_asm(())) == native.IS_X86


def test_an_error_in_a_part_reaches_the_caller(job):
    with pytest.raises(IndexError, match="below zero"):
        threads.parallel_for(job, 8, 1e6, np.array([0] * 7 + [-5]))


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_a_forked_process_draws_and_ends():
    script = """
import os, retro3d
frame, scene = retro3d.Framebuffer(640, 360), retro3d.Space()
scene.draw(frame)
before = frame.pixels.copy()
if not os.fork():
    scene.draw(frame)
    print((frame.pixels == before).all())
else:
    print(os.wait()[1])
"""
    assert python("-c", script).stdout.split() == ["True", "0"]
