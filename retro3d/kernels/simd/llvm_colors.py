"""The SIMD operations on colors in LLVM. They take the same form as those of `llvm_form`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from retro3d.kernels.simd.llvm_type import (
    INTS,
    LANES,
    SHORTS,
    VECTORS,
    Emitter,
    fenced,
    operation,
    shuffle,
)

_BYTES = ir.VectorType(ir.IntType(8), 4 * LANES)


def _per_channel(kinds: tuple[Any, ...], combine: Callable[..., Any]) -> Any:
    def emit(code: Emitter) -> Any:
        channels = (code.builder.bitcast(code.lanes(n, INTS), _BYTES) for n in range(len(kinds)))
        return code.builder.bitcast(combine(code, *channels), VECTORS[INTS])

    return operation(INTS, kinds, emit)


def join_channels(red: Any, green: Any, blue: Any) -> Any:
    def odd_items(builder: Any, first: Any, second: Any, back: int) -> Any:
        """Interleave the odd items of both, or the even ones if `back` is 1, as NEON's TRN does."""
        count = first.type.count
        picks = [start + n - back for n in range(1, count, 2) for start in (0, count)]
        return shuffle(builder, first, second, picks)

    def combine(code: Emitter, reds: Any, greens: Any, blues: Any) -> Any:
        builder, shorts = code.builder, ir.VectorType(ir.IntType(16), 2 * LANES)
        low = builder.bitcast(odd_items(builder, blues, greens, 0), shorts)
        high = builder.lshr(builder.bitcast(reds, shorts), shorts(8))
        return odd_items(builder, low, high, 1)

    return _per_channel((red, green, blue), combine)


def pack_colors(alpha: Any, red: Any, green: Any, blue: Any) -> Any:
    def emit(code: Emitter) -> Any:
        builder, byte_pairs = code.builder, ir.VectorType(ir.IntType(8), 2 * LANES)
        a, r, g, b = (builder.bitcast(levels, byte_pairs) for levels in code.values)
        high_bytes = [start + n for n in range(1, 2 * LANES, 2) for start in (0, 2 * LANES)]
        low, high = (
            builder.bitcast(shuffle(builder, *pair, high_bytes), VECTORS[SHORTS])
            for pair in ((b, g), (r, a))
        )
        in_turn = [start + n for n in range(LANES) for start in (0, LANES)]
        return builder.bitcast(shuffle(builder, low, high, in_turn), VECTORS[INTS])

    return operation(INTS, (alpha, red, green, blue), emit)


def step_colors(first: Any, step: Any) -> Any:
    def emit(code: Emitter) -> Any:
        # A register holds two colors. Adding is several times as quick as multiplying here.
        builder, shorts_type = code.builder, VECTORS[SHORTS]
        start, steps = (shuffle(builder, each, each, [0, 1, 2, 3] * 2) for each in code.values)
        pairs = [builder.add(start, builder.and_(steps, shorts_type([0] * 4 + [0xFFFF] * 4)))]
        two_steps = fenced(code, builder.add(steps, steps))
        for _ in range(LANES - 1):
            pairs.append(fenced(code, builder.add(pairs[-1], two_steps)))
        pairs = [builder.bitcast(pair, ir.VectorType(ir.IntType(8), 16)) for pair in pairs]
        fours = [
            shuffle(builder, pairs[n], pairs[n + 1], range(1, 32, 2)) for n in range(0, LANES, 2)
        ]
        eights = [shuffle(builder, fours[n], fours[n + 1], range(32)) for n in (0, 2)]
        colors = [builder.bitcast(eight, VECTORS[INTS]) for eight in eights]
        return code.context.make_tuple(builder, code.result, colors)

    return operation(types.UniTuple(INTS, 2), (first, step), emit)


def _picked_bytes(code: Emitter, picks: tuple[int | None, ...]) -> Any:
    """Rearrange the bytes of each lane of the first argument. A pick of None gives 0."""
    zero = 4 * LANES
    order = [zero if pick is None else 4 * n + pick for n in range(LANES) for pick in picks]
    picked = shuffle(
        code.builder, code.builder.bitcast(code.values[0], _BYTES), _BYTES(None), order
    )
    return code.builder.bitcast(picked, VECTORS[INTS])


def split_channels(colors: Any) -> Any:
    def emit(code: Emitter) -> Any:
        channels = [_picked_bytes(code, (byte, None, None, None)) for byte in (3, 2, 1, 0)]
        return code.context.make_tuple(code.builder, code.result, channels)

    return operation(types.UniTuple(INTS, 4), (colors,), emit)


def spread_byte(values: Any) -> Any:
    return operation(INTS, (values,), lambda code: _picked_bytes(code, (0, 0, 0, None)))


def multiply_colors(colors: Any, tints: Any) -> Any:
    def combine(code: Emitter, left: Any, right: Any) -> Any:
        builder, wide = code.builder, ir.VectorType(ir.IntType(16), 4 * LANES)
        product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
        return builder.trunc(builder.lshr(builder.add(product, wide(255)), wide(8)), _BYTES)

    return _per_channel((colors, tints), combine)


def add_colors(colors: Any, light: Any) -> Any:
    return _per_channel(
        (colors, light), lambda code, *pair: code.call("llvm.uadd.sat.v32i8", _BYTES, *pair)
    )


def mix_colors(first: Any, second: Any, weights: Any) -> Any:
    def combine(code: Emitter, *channels: Any) -> Any:
        builder, wide = code.builder, ir.VectorType(ir.IntType(16), 4 * LANES)
        # LLVM would load constant weights anew in each turn of a loop, in eight parts.
        weight = fenced(code, channels[2])
        operands = *channels[:2], weight, builder.not_(weight)
        a, b, weight, rest = (builder.zext(operand, wide) for operand in operands)
        both = builder.add(builder.mul(a, rest), builder.mul(b, weight))
        # LLVM would keep the bytes wide for the next operation, which is slower.
        return fenced(
            code, builder.trunc(builder.lshr(builder.add(both, wide(255)), wide(8)), _BYTES)
        )

    return _per_channel((first, second, weights), combine)
