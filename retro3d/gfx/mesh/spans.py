"""Runs of pixels in one row, queued by eight triangles at once and then taken one by one.

Which of eight triangles have a span in a row is anyone's guess, and the processor pays dearly for
each wrong one. Queueing takes no branch, and leaves the filling a plain loop.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper, signed
from retro3d.kernels.simd import LANES, Lanes, load, minimum, multiply_add, store

TALLEST_BAND = 128  # rows
STEPS_PER_FILL = 32  # the queue is filled once it holds this many, to stay in the nearest cache
MAX_STEPS = STEPS_PER_FILL + TALLEST_BAND
#: A step is a Span of each of eight triangles: each field LANES long, one after another.
_FIRST_PIXEL, _LENGTH, _SOURCE = range(0, 3 * LANES, LANES)
_NEARNESS, _ACROSS, _X, _Y, STEP_LENGTH = range(0, 5 * LANES, LANES)
#: Eight of these, read from the right place, bring the nearness past a span's end down to 0.
_CEILINGS = np.repeat(np.array([np.inf, 0], np.float32), LANES)


class Queue(NamedTuple):
    """Steps, one after another. A span goes by its slot, the place of its first field."""

    whole: NDArray[np.int32]
    real: NDArray[np.float32]
    order: NDArray[np.uint32]  # the slots that hold a span of some length


class Span(NamedTuple):
    """One, or eight in lanes."""

    first_pixel: Lanes  # its index in the frame
    length: Lanes
    source: Lanes  # its color if it is flat, or else where its triangle's planes are
    nearness: Lanes  # of the first pixel
    across: Lanes  # how much that changes from a pixel to the next
    x: Lanes  # of the first pixel, from the triangle's anchor
    y: Lanes


@helper
def queue_spans(queue: Queue, step: int, spans: Span) -> None:
    store(queue.whole, step + _FIRST_PIXEL, spans.first_pixel)
    store(queue.whole, step + _LENGTH, spans.length)
    store(queue.whole, step + _SOURCE, spans.source)
    store(queue.real, step + _NEARNESS, spans.nearness)
    store(queue.real, step + _ACROSS, spans.across)
    store(queue.real, step + _X, spans.x)
    store(queue.real, step + _Y, spans.y)


@helper
def list_spans(queue: Queue, first_step: int, stop_step: int, count: int) -> int:
    """Add eight triangles' spans to the `count` in order, a triangle at a time. Returns the sum."""
    for triangle in range(LANES):
        slot = first_step + triangle
        while slot < stop_step:
            queue.order[np.uintp(count)] = slot
            count += int(queue.whole[np.uintp(slot + _LENGTH)] > 0)
            slot += STEP_LENGTH
    return count


@helper
def listed_span(queue: Queue, number: int) -> Span:
    whole, real, slot = queue.whole, queue.real, signed(queue.order[np.uintp(number)])
    return Span(
        signed(whole[slot + _FIRST_PIXEL]),
        signed(whole[slot + _LENGTH]),
        whole[slot + _SOURCE],
        real[slot + _NEARNESS],
        real[slot + _ACROSS],
        real[slot + _X],
        real[slot + _Y],
    )


@helper
def nearness_along(span: Span, offsets: Lanes) -> Lanes:
    """Of eight pixels, at some offsets from the span's first."""
    return multiply_add(offsets, span.across, span.nearness)


@helper
def cut_off(nearness: Lanes, count: int) -> Lanes:
    """With nothing in the lanes after the first `count`."""
    return minimum(nearness, load(_CEILINGS, LANES - count))
