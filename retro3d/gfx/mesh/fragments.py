"""From spans to pixels: straight away if they are flat, or else by way of a batch of fragments.

Most spans are shorter than eight pixels, and shading one would waste most of the lanes. So their
pixels are first packed end to end. Shading is also one long chain of steps, each waiting for the
last; in short passes over a batch, the processor can overlap one turn with the next.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.gfx.mesh.effects import Effects, Fragments, merge
from retro3d.gfx.mesh.spans import Queue, cut_off, listed_span, nearness_along
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.simd import LANES, bits, floats, ints, load, ramp, store

_FULL = 400  # fragments or blocks; the span that fills a batch is still added whole
_FRAGMENTS, _BLOCKS = _FULL + limits.FRAME_WIDTH + LANES, _FULL + limits.FRAME_WIDTH // LANES + 1
#: A block is up to eight pixels of a span. A run is the fragments of one triangle.
BATCH = np.dtype(
    [(name, "f4", _FRAGMENTS) for name in ("nearness", "x", "y")]
    + [(name, "i4", _FRAGMENTS) for name in ("color", "texel")]
    + [("block_nearness", "f4", _BLOCKS * LANES)]
    + [(name, "u4", _BLOCKS) for name in ("block_pixel", "block_fragment")]
    + [(name, "u4", _FULL + 2) for name in ("run_triangle", "run_stop")]
)


class BandTarget(NamedTuple):
    pixels: NDArray[np.uint32]
    depth: NDArray[np.float32]
    stop: int  # the first pixel past the band, where another thread may be at work


class Collected(NamedTuple):
    next_span: int
    fragments: int
    blocks: int
    runs: int


@helper
def _put(effects: Effects | None, canvas: BandTarget, at: int, ours: Fragments, room: int) -> None:
    """The eight pixels may run on past a span or a row. Those are put back as they were."""
    theirs = Fragments(load(canvas.pixels, at, room), load(canvas.depth, at, room))
    merged = merge(effects, ours, theirs)
    store(canvas.pixels, at, merged.colors, room)
    store(canvas.depth, at, merged.nearness, room)


@helper
def fill_flat(effects: Effects | None, canvas: BandTarget, queue: Queue, count: int) -> None:
    for number in range(count):
        span = listed_span(queue, number)
        color, offsets = ints(span.source), floats(ramp())
        at, stop = span.first_pixel, span.first_pixel + span.length
        while stop - at > LANES:
            _put(effects, canvas, at, Fragments(color, nearness_along(span, offsets)), LANES)
            at, offsets = at + LANES, offsets + LANES
        last = Fragments(color, cut_off(nearness_along(span, offsets), stop - at))
        _put(effects, canvas, at, last, canvas.stop - at)


@helper
def collect(canvas: BandTarget, queue: Queue, spans: range, batch: np.void) -> Collected:
    """Fill a batch from some spans, less the blocks that are wholly hidden."""
    number, fragments, blocks, run, triangle = spans.start, 0, 0, -1, -1
    while number < spans.stop and max(fragments, run) < _FULL:
        span = listed_span(queue, number)
        at, stop, offsets = span.first_pixel, span.first_pixel + span.length, floats(ramp())
        while at < stop:
            count = min(stop - at, LANES)
            nearness = cut_off(nearness_along(span, offsets), count)
            if bits(nearness > load(canvas.depth, at, canvas.stop - at)):
                store(batch["nearness"], fragments, nearness)
                store(batch["x"], fragments, offsets + span.x)
                store(batch["y"], fragments, span.y)
                store(batch["block_nearness"], blocks * LANES, nearness)
                batch["block_pixel"][np.uintp(blocks)] = at
                batch["block_fragment"][np.uintp(blocks)] = fragments
                fragments, blocks = fragments + count, blocks + 1
            at, offsets = at + LANES, offsets + LANES
        run, triangle = run + int(span.source != triangle), int(span.source)
        batch["run_triangle"][np.uintp(run)], batch["run_stop"][np.uintp(run)] = triangle, fragments
        number += 1
    return Collected(number, fragments, blocks, run + 1)


@helper
def put_batch(effects: Effects | None, canvas: BandTarget, batch: np.void, blocks: int) -> None:
    for block in range(blocks):
        at, first = batch["block_pixel"][np.uintp(block)], batch["block_fragment"][np.uintp(block)]
        ours = Fragments(load(batch["color"], first), load(batch["block_nearness"], block * LANES))
        _put(effects, canvas, signed(at), ours, canvas.stop - signed(at))
