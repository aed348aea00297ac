"""The short pipeline against Numba's own, and against Python."""

import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock

from retro3d.kernels import jit
from retro3d.kernels.binding import bind
from retro3d.kernels.signatures import Array1D
from tests.kernels.no_cache import NoCache

NUMBERS = [-3, 0, 7, np.int32(-5), np.uint8(200), np.float32(1.5), -2.75, math.nan]


@pytest.fixture(autouse=True)
def without_the_cache(monkeypatch):
    monkeypatch.setattr(jit, "KernelCache", NoCache)


def built_ins(a, b):
    whole = int(b) if b == b else 0
    return min(a, b), max(a, b), min(b, 2, a), max(a, 1, b, 0), whole, a**2, b**3, 2**5, 2.0**-2


def test_built_ins_and_powers_give_what_numba_gives():
    theirs = numba.njit(built_ins)
    for a, b in [*itertools.product(NUMBERS[:3], NUMBERS[-2:]), *itertools.pairwise(NUMBERS)]:
        built_ins.__annotations__ = {"a": type(a), "b": type(b)}
        ours = jit.kernel(built_ins)
        assert repr(ours(a, b)) == repr(theirs(a, b))


@jit.helper
def mixed(value, scale=3, offset=None):
    if offset is None:
        return value * scale
    return value * scale + offset


def winding(count: int):
    a, b, total = 0, 1, 0
    for n in range(count):
        a, b = b, (a + b) % 97
        if n % 5 == 3:
            continue
        if a > 50:
            late = a
        while b > 60:
            b, a = a, b - 7
            if a % 11 == 0:
                break
        total += mixed(a) - mixed(b, offset=n, scale=2) + (late if a > 200 else 0)
    return a, b, total


def test_loops_swaps_and_keywords_give_what_python_gives():
    compiled = jit.kernel(winding)
    assert [compiled(count) for count in range(60)] == [winding(count) for count in range(60)]


@jit.helper
def positive(value):
    if value < 0:
        raise ValueError("below zero")
    return value


@jit.helper
def mark(marks, value):
    marks[0] = positive(value)


def test_an_error_in_an_inner_helper_stops_the_kernel():
    def twice(marks: Array1D[np.int64], value: int):
        mark(marks, value)
        marks[1] = 1

    marks = np.zeros(2, int)
    with pytest.raises(ValueError, match="below zero"):
        jit.kernel(twice)(marks, -1)
    assert not marks.any()


def test_binding_a_compiled_kernel_waits_for_no_other_compile():
    @jit.kernel
    def first_plus(numbers: Array1D[np.float64], more: int):
        return numbers[0] + more

    numbers = np.array([2.0])
    first_plus(numbers, 1)
    with ThreadPoolExecutor(1) as other, global_compiler_lock:
        assert other.submit(bind, first_plus, numbers, then=(0,)).result(20)(3) == 5


def test_a_kernel_converts_numbers_and_refuses_arrays_that_it_did_not_declare():
    @jit.kernel
    def first_times(numbers: Array1D[np.float32], factors: tuple[float, float]):
        return numbers[0] * factors[0] * factors[1]

    numbers = np.array([2, 9, 9], np.float32)
    assert first_times(numbers, (3, 0.5)) == first_times(numbers, (3.0, 0.5)) == 3
    assert len(first_times.signatures) == 1
    for wrong in numbers.astype(float), numbers[::2], numbers[None]:
        with pytest.raises(TypeError, match="first_times takes"):
            first_times(wrong, (3.0, 0.5))
    with pytest.raises(TypeError, match="lacks a full type"):
        jit.kernel(lambda number: number)(1)
