"""Runs of pixels in one row, queued and then filled against the depth buffer.

Which of eight triangles have a span in a row is anyone's guess, and the processor pays dearly for
each wrong one. Queueing takes no branch, and leaves the filling a plain loop.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.jit import helper
from retro3d.raster.lanes import (
    LANES,
    Lanes,
    add_colors,
    floats,
    ints,
    load,
    multiply_colors,
    ramp,
    store,
    where,
    within,
)
from retro3d.raster.vertices import ADDITIVE, OPAQUE, Target

CAPACITY = 512
ROW, LEFT, LENGTH, COLOR = range(4)
#: Nearness, which is 1 / depth, is linear on screen: NEARNESS in column 0, plus ACROSS a column.
NEARNESS, ACROSS = range(2)


class Spans(NamedTuple):
    places: NDArray[np.int32]
    planes: NDArray[np.float32]
    filled: NDArray[np.uint32]  # the slots that hold a span of some length


def make_spans() -> Spans:
    return Spans(
        np.empty((4, CAPACITY), "i4"), np.empty((2, CAPACITY), "f4"), np.empty(CAPACITY, "u4")
    )


@helper
def queue_spans(
    spans: Spans, slot: int, places: tuple[Lanes, ...], plane: tuple[Lanes, Lanes]
) -> None:
    store(spans.places[ROW], slot, places[ROW])
    store(spans.places[LEFT], slot, places[LEFT])
    store(spans.places[LENGTH], slot, places[LENGTH])
    store(spans.places[COLOR], slot, places[COLOR])
    store(spans.planes[NEARNESS], slot, plane[NEARNESS])
    store(spans.planes[ACROSS], slot, plane[ACROSS])


@helper
def fill_spans(target: Target, spans: Spans, slots: int, stop_column: int) -> None:
    places, planes, filled = spans
    count = np.uintp(0)
    for slot in range(slots):
        filled[count] = slot
        count += np.uintp(places[LENGTH, slot] > 0)

    width = target.pixels.shape[1]
    last = stop_column - LANES if stop_column > LANES else 0  # past it lies another thread's share
    for slot in filled[:count]:
        left, length = int(places[LEFT, slot]), int(places[LENGTH, slot])
        row, color = places[ROW, slot] * width, ints(places[COLOR, slot])
        nearness, across = floats(planes[NEARNESS, slot]), floats(planes[ACROSS, slot])
        while True:
            x = left if left < last else last
            columns, at = ramp() + x, row + x
            ours = where(within(columns - left, length), floats(columns) * across + nearness, 0.0)
            theirs, behind = load(target.depth, at, width), load(target.pixels, at, width)
            if target.blend == OPAQUE:
                store(target.depth, at, where(ours > theirs, ours, theirs), width)
                store(target.pixels, at, where(ours > theirs, color, behind), width)
            else:
                mixed = (
                    add_colors(behind, color)
                    if target.blend == ADDITIVE
                    else multiply_colors(behind, color)
                )
                store(target.pixels, at, where(ours > theirs, mixed, behind), width)
            left, length = left + LANES, length - LANES
            if length <= 0:
                break
