"""The SIMD operations in LLVM. Each takes Numba types, and returns a signature and an emitter."""

from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from retro3d.kernels.native import IS_X86
from retro3d.kernels.simd.llvm_type import (
    FLOATS,
    I32,
    I64,
    INTS,
    LANES,
    MASK,
    NAMES,
    RAMP,
    SHORTS,
    VECTORS,
    Emitter,
    common,
    fenced,
    lanes_of,
    operation,
    shuffle,
)


def ramp() -> Any:
    return operation(INTS, (), lambda code: RAMP)


def ints(value: Any) -> Any:
    return operation(INTS, (value,), lambda code: code.lanes(0, INTS))


def floats(value: Any) -> Any:
    return operation(FLOATS, (value,), lambda code: code.lanes(0, FLOATS))


def shorts(value: Any) -> Any:
    def emit(code: Emitter) -> Any:
        if value != INTS:
            return code.lanes(0, SHORTS)
        # Unlike a truncation, a shuffle costs nothing where only single lanes of it are used.
        halves = code.builder.bitcast(code.values[0], ir.VectorType(ir.IntType(16), 2 * LANES))
        return shuffle(code.builder, halves, halves, range(0, 2 * LANES, 2))

    return operation(SHORTS, (value,), emit)


def absolute(values: Any) -> Any:
    return operation(
        FLOATS, (values,), lambda code: code.call("llvm.fabs.v8f32", VECTORS[FLOATS], *code.values)
    )


def ceiling(values: Any) -> Any:
    def emit(code: Emitter) -> Any:
        rounded = code.call("llvm.ceil.v8f32", VECTORS[FLOATS], code.values[0])
        return code.builder.fptosi(rounded, VECTORS[INTS])

    return operation(INTS, (values,), emit)


def round_down(values: Any) -> Any:
    return operation(
        FLOATS, (values,), lambda code: code.call("llvm.floor.v8f32", VECTORS[FLOATS], *code.values)
    )


def float_bits(values: Any) -> Any:
    return operation(
        INTS, (values,), lambda code: code.builder.bitcast(*code.values, VECTORS[INTS])
    )


def from_float_bits(values: Any) -> Any:
    return operation(
        FLOATS, (values,), lambda code: code.builder.bitcast(*code.values, VECTORS[FLOATS])
    )


def multiply_add(a: Any, b: Any, c: Any) -> Any:
    def emit(code: Emitter) -> Any:
        operands = [code.lanes(position, FLOATS) for position in range(3)]
        return code.call("llvm.fmuladd.v8f32", VECTORS[FLOATS], *operands)

    return operation(FLOATS, (a, b, c), emit)


def _extreme(on_ints: str, on_floats: str, a: Any, b: Any) -> Any:
    kind = common(a, b)
    name = f"llvm.{on_floats if kind == FLOATS else on_ints}.{NAMES[kind]}"
    return operation(
        kind,
        (a, b),
        lambda code: code.call(name, VECTORS[kind], code.lanes(0, kind), code.lanes(1, kind)),
    )


def minimum(a: Any, b: Any) -> Any:
    return _extreme("smin", "minnum", a, b)


def maximum(a: Any, b: Any) -> Any:
    return _extreme("smax", "maxnum", a, b)


def square_root(values: Any) -> Any:
    return operation(
        FLOATS,
        (values,),
        lambda code: code.call("llvm.sqrt.v8f32", VECTORS[FLOATS], *code.values),
    )


def lane(values: Any, position: Any) -> Any:
    return operation(
        values.item, (values, position), lambda code: code.builder.extract_element(*code.values)
    )


def where(mask: Any, if_set: Any, if_clear: Any) -> Any:
    kind = common(if_set, if_clear)
    return operation(
        kind,
        (mask, if_set, if_clear),
        lambda code: code.builder.select(code.values[0], code.lanes(1, kind), code.lanes(2, kind)),
    )


def clamp(values: Any, low: Any, high: Any) -> Any:
    def emit(code: Emitter) -> Any:
        names = (
            ("maxnum.v8f32", "minnum.v8f32") if values == FLOATS else ("smax.v8i32", "smin.v8i32")
        )
        clamped = code.values[0]
        for position, name in enumerate(names, 1):
            clamped = code.call(f"llvm.{name}", clamped.type, clamped, code.lanes(position, values))
        return clamped

    return operation(values, (values, low, high), emit)


def within(values: Any, stop: Any) -> Any:
    return operation(
        MASK,
        (values, stop),
        lambda code: code.builder.icmp_unsigned("<", code.values[0], code.lanes(1, INTS)),
    )


def any_set(mask: Any) -> Any:
    def emit(code: Emitter) -> Any:
        builder = code.builder
        if IS_X86:
            joined = builder.bitcast(*code.values, ir.IntType(LANES))
        else:  # NEON can't collect bits, but eight bytes fit an integer register.
            narrowed = builder.sext(*code.values, ir.VectorType(ir.IntType(8), LANES))
            joined = builder.bitcast(fenced(code, narrowed), I64)
        return builder.icmp_unsigned("!=", joined, joined.type(0))

    return operation(types.boolean, (mask,), emit)


def bits(mask: Any) -> Any:
    return operation(
        types.int64,
        (mask,),
        lambda code: code.builder.zext(code.builder.bitcast(*code.values, ir.IntType(LANES)), I64),
    )


def _reduction(name: str, values: Any) -> Any:
    call = f"llvm.vector.reduce.{'f' if values == FLOATS else 's'}{name}.{NAMES[values]}"
    item = VECTORS[values].element
    return operation(values.item, (values,), lambda code: code.call(call, item, code.values[0]))


def least(values: Any) -> Any:
    return _reduction("min", values)


def greatest(values: Any) -> Any:
    return _reduction("max", values)


def load(array: Any, index: Any, count: Any = None) -> Any:
    kind = lanes_of(array)

    def emit(code: Emitter) -> Any:
        builder, zeros = code.builder, VECTORS[kind](None)
        slot, masked = (
            cgutils.alloca_once(builder, zeros.type),
            f"llvm.masked.load.{NAMES[kind]}.p0",
        )
        code.access(
            2,
            lambda address: builder.store(
                builder.load(address, align=array.dtype.bitwidth // 8), slot
            ),
            lambda *operands: builder.store(code.call(masked, zeros.type, *operands, zeros), slot),
        )
        return builder.load(slot)

    return operation(kind, (array, index, count), emit)


def store(array: Any, index: Any, values: Any, count: Any = None) -> Any:
    def emit(code: Emitter) -> Any:
        builder, lanes = code.builder, code.lanes(2, lanes_of(array))
        masked = f"llvm.masked.store.{NAMES[lanes_of(array)]}.p0"
        code.access(
            3,
            lambda address: builder.store(lanes, address, align=array.dtype.bitwidth // 8),
            lambda *operands: code.call(masked, ir.VoidType(), lanes, *operands),
        )
        return code.context.get_dummy_value()

    return operation(types.none, (array, index, values, count), emit)


def load_interleaved(array: Any, index: Any) -> Any:
    def emit(code: Emitter) -> Any:
        builder = code.builder
        sixteen = ir.VectorType(VECTORS[lanes_of(array)].element, 2 * LANES).as_pointer()
        address = code.address(code.scalar(1, types.intp), I64(2 * LANES))
        items = builder.load(builder.bitcast(address, sixteen), align=4)
        halves = [shuffle(builder, items, items, range(n, 2 * LANES, 2)) for n in range(2)]
        return code.context.make_tuple(builder, code.result, halves)

    return operation(types.UniTuple(lanes_of(array), 2), (array, index), emit)


def store_interleaved(array: Any, index: Any, a: Any, b: Any, c: Any = None) -> Any:
    count = 3 if c in (INTS, FLOATS) else 2

    def emit(code: Emitter) -> Any:
        builder, first = code.builder, code.scalar(1, types.intp)
        values = [code.lanes(2 + min(n, count - 1), lanes_of(array)) for n in range(4)]
        ab, cd = (shuffle(builder, values[n], values[n + 1], range(2 * LANES)) for n in (0, 2))
        picks = [n % count * LANES + n // count for n in range(count * LANES)]
        items, room = (
            shuffle(builder, ab, cd, picks),
            builder.sub(code.array_field("nitems"), first),
        )
        address, spilled = code.address(first), cgutils.alloca_once(builder, items.type)
        fits = builder.icmp_signed(">=", room, I64(len(picks)))
        with builder.if_else(fits, likely=True) as (all_of_them, some):
            with all_of_them:
                builder.store(items, builder.bitcast(address, items.type.as_pointer()), align=4)
            with some:
                builder.store(items, spilled)
                cgutils.raw_memcpy(builder, address, spilled, room, 4)
        return code.context.get_dummy_value()

    return operation(types.none, (array, index, a, b, c), emit)


def prefetch(array: Any, index: Any) -> Any:
    def emit(code: Emitter) -> Any:
        address = code.builder.gep(code.array_field("data"), [code.scalar(1, types.intp)])
        address = code.builder.bitcast(address, I32.as_pointer())
        code.call("llvm.prefetch.p0", ir.VoidType(), address, I32(0), I32(3), I32(1))
        return code.context.get_dummy_value()

    return operation(types.none, (array, index), emit)


def gather(array: Any, indices: Any, start: Any = None) -> Any:
    of_bytes = array.dtype == types.uint8
    kind = INTS if of_bytes else lanes_of(array)

    def emit(code: Emitter) -> Any:
        first = None if code.kinds[2] == types.none else code.scalar(2, types.intp)
        items = [code.builder.load(code.address(index, start=first)) for index in code.indices()]
        return code.vector([code.builder.zext(item, I32) for item in items] if of_bytes else items)

    return operation(kind, (array, indices, start), emit)


def look_up(array: Any, index: Any, table: Any, indices: Any) -> Any:
    def emit(code: Emitter) -> Any:
        builder, first = code.builder, code.scalar(1, types.intp)
        # All the loads come before the stores, so that LLVM may pair up neighbors.
        places = [builder.load(code.address(I64(n), None, first, 3)) for n in range(LANES)]
        items = [builder.load(code.address(builder.zext(p, I64), position=2)) for p in places]
        for n, item in enumerate(items):
            widened = builder.zext(item, I32) if table.dtype == types.uint8 else item
            builder.store(widened, code.address(I64(n), None, first))
        return code.context.get_dummy_value()

    return operation(types.none, (array, index, table, indices), emit)


def gather_pairs(array: Any, indices: Any, start: Any = None) -> Any:
    def emit(code: Emitter) -> Any:
        builder, item = code.builder, VECTORS[lanes_of(array)].element
        offset = None if code.kinds[2] == types.none else code.scalar(2, types.intp)
        addresses = [code.address(index, I64(2), offset) for index in code.indices()]
        two = ir.VectorType(item, 2).as_pointer()
        joined = [builder.load(builder.bitcast(a, two), align=4) for a in addresses]
        while len(joined) > 1:  # as vectors all along, which keeps them out of integer registers
            both = range(2 * joined[0].type.count)
            pairs = zip(joined[::2], joined[1::2], strict=True)
            joined = [shuffle(builder, first, second, both) for first, second in pairs]
        (items,) = joined
        halves = [shuffle(builder, items, items, range(n, 2 * LANES, 2)) for n in range(2)]
        return code.context.make_tuple(builder, code.result, halves)

    return operation(types.UniTuple(lanes_of(array), 2), (array, indices, start), emit)


def _transposed(builder: Any, a: Any, b: Any, c: Any, d: Any) -> list[Any]:
    """Return the columns of a 4x4 matrix, given its rows."""
    columns = []
    for picks in (0, 4, 1, 5), (2, 6, 3, 7):
        upper, lower = shuffle(builder, a, b, picks), shuffle(builder, c, d, picks)
        columns += [shuffle(builder, upper, lower, p) for p in ((0, 1, 4, 5), (2, 3, 6, 7))]
    return columns


def gather_rows(array: Any, rows: Any) -> Any:
    kind = lanes_of(array)

    def emit(code: Emitter) -> Any:
        builder, row_type = code.builder, ir.VectorType(VECTORS[kind].element, 4)
        code.require_rows_of_four()
        addresses = [code.address(builder.shl(row, I64(2)), I64(4)) for row in code.indices()]
        read = [builder.load(builder.bitcast(a, row_type.as_pointer()), align=4) for a in addresses]
        halves = _transposed(builder, *read[:4]), _transposed(builder, *read[4:])
        joined = [
            shuffle(builder, low, high, range(LANES)) for low, high in zip(*halves, strict=True)
        ]
        return code.context.make_tuple(builder, code.result, joined)

    return operation(types.UniTuple(kind, 4), (array, rows), emit)


def store_rows(array: Any, row: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    kind = lanes_of(array)

    def emit(code: Emitter) -> Any:
        code.require_rows_of_four()
        builder, columns = code.builder, [code.lanes(position, kind) for position in range(2, 6)]
        ab, cd = (shuffle(builder, columns[n], columns[n + 1], range(2 * LANES)) for n in (0, 2))
        items = shuffle(builder, ab, cd, [n % 4 * LANES + n // 4 for n in range(4 * LANES)])
        address = code.address(builder.shl(code.scalar(1, types.intp), I64(2)), I64(4 * LANES))
        builder.store(items, builder.bitcast(address, items.type.as_pointer()), align=4)
        return code.context.get_dummy_value()

    return operation(types.none, (array, row, a, b, c, d), emit)


def store_transposed(
    array: Any, index: Any, a: Any, b: Any, c: Any, d: Any, e: Any, f: Any, g: Any, h: Any
) -> Any:
    def emit(code: Emitter) -> Any:
        builder, columns = code.builder, [code.lanes(2 + n, lanes_of(array)) for n in range(LANES)]
        first = code.address(code.scalar(1, types.intp), I64(LANES * LANES))
        for top, left in product((0, 4), (0, 4)):
            rows = range(top, top + 4)
            block = [shuffle(builder, each, each, rows) for each in columns[left : left + 4]]
            for row, items in zip(rows, _transposed(builder, *block), strict=True):
                address = builder.gep(first, [I64(row * LANES + left)], inbounds=True)
                builder.store(items, builder.bitcast(address, items.type.as_pointer()), align=4)
        return code.context.get_dummy_value()

    return operation(types.none, (array, index, a, b, c, d, e, f, g, h), emit)
