"""Eight pixels at a time: a portable SIMD type for kernels.

Numba vectorizes long, simple loops by itself. A rasterizer's loops are short and read textures,
so it spells the vectors out. A `Lanes` value is eight int32, eight float32 or a mask of eight
bools, with the usual operators; a scalar operand stands for eight of itself. LLVM turns these into
AVX2, SSE or NEON, whichever the machine has.

Arrays are C-contiguous, of 32-bit items, and indexed flat: pixel (x, y) is `y * width + x`.
`>>` shifts zeros in, and negative indices do not wrap.
NUMBA_BOUNDSCHECK=1 checks every access, as it does for arrays.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
Lanes = Any  # for annotations: the values exist only inside compiled code

_I32, _I64 = ir.IntType(32), ir.IntType(64)


class _LanesType(types.Type):
    def __init__(self, item: types.Type) -> None:
        self.item = item
        super().__init__(f"Lanes({item})")


_INTS, _FLOATS, _MASK = (_LanesType(item) for item in (types.int32, types.float32, types.boolean))
_VECTORS = {
    _INTS: ir.VectorType(_I32, LANES),
    _FLOATS: ir.VectorType(ir.FloatType(), LANES),
    _MASK: ir.VectorType(ir.IntType(1), LANES),
}
_NAMES = {_INTS: "v8i32", _FLOATS: "v8f32"}
_RAMP = ir.Constant(_VECTORS[_INTS], list(range(LANES)))


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, _VECTORS[kind])


class _Emitter:
    """Writes the LLVM instructions of one operation."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.kinds, self.values, self.result = signature.args, values, signature.return_type

    def scalar(self, position: int, kind: types.Type) -> Any:
        return self.context.cast(self.builder, self.values[position], self.kinds[position], kind)

    def lanes(self, position: int, kind: _LanesType) -> Any:
        """An argument as lanes of `kind`: converted, or repeated if it is a scalar."""
        given, value, vector = self.kinds[position], self.values[position], _VECTORS[kind]
        if given == kind:
            return value
        if isinstance(given, _LanesType):
            convert = self.builder.sitofp if kind == _FLOATS else self.builder.fptosi
            return convert(value, vector)
        one = self.builder.insert_element(vector(None), self.scalar(position, kind.item), _I32(0))
        return self.builder.shuffle_vector(one, one, _VECTORS[_INTS](None))

    def vector(self, items: list[Any]) -> Any:
        vector = ir.VectorType(items[0].type, LANES)(None)
        for position, item in enumerate(items):
            vector = self.builder.insert_element(vector, item, _I32(position))
        return vector

    def indices(self) -> Iterator[Any]:
        """The second argument's lanes. Leaving a vector register is slow, so they go in twos."""
        pairs = self.builder.bitcast(self.values[1], ir.VectorType(_I64, LANES // 2))
        for position in range(LANES // 2):
            pair = self.builder.extract_element(pairs, _I32(position))
            yield self.builder.and_(pair, _I64(2**32 - 1))
            yield self.builder.lshr(pair, _I64(32))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        shape = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(
            cgutils.get_or_insert_function(self.builder.module, shape, name), arguments
        )

    def address(self, index: Any, count: Any = None) -> Any:
        """The address of `count` items (one by default) of the array in the first argument."""
        array = self.context.make_array(self.kinds[0])(self.context, self.builder, self.values[0])
        if config.BOUNDSCHECK:
            last = (
                self.builder.add(index, self.builder.sub(count, index.type(1))) if count else index
            )
            for end in (index, last):
                cgutils.do_boundscheck(self.context, self.builder, end, array.nitems)
        return self.builder.gep(array.data, [index], inbounds=True)

    def access(
        self, count_position: int, whole: Callable[..., Any], part: Callable[..., Any]
    ) -> None:
        """Reach all eight items, or through a mask if the call gives a smaller count."""
        builder, index = self.builder, self.scalar(1, types.intp)
        vector = _VECTORS[_lanes_of(self.kinds[0])].as_pointer()
        if isinstance(self.kinds[count_position], types.Omitted | types.NoneType):
            whole(builder.bitcast(self.address(index, _I64(LANES)), vector))
            return
        count = self.scalar(count_position, types.intp)
        is_whole = builder.icmp_signed(">=", count, _I64(LANES))
        with builder.if_else(is_whole, likely=True) as (all_eight, fewer):
            with all_eight:
                whole(builder.bitcast(self.address(index, _I64(LANES)), vector))
            with fewer:
                mask = builder.icmp_signed("<", _RAMP, self.lanes(count_position, _INTS))
                part(builder.bitcast(self.address(index, count), vector), _I32(4), mask)


def _lanes_of(array: Any) -> _LanesType:
    if array.layout != "C" or array.dtype.bitwidth != 32:
        raise TypeError(f"lanes need a C-contiguous array of 32-bit items, not {array}")
    return _FLOATS if array.dtype == types.float32 else _INTS


def _common(*kinds: Any) -> _LanesType:
    """The lanes that mixed operands are brought to."""
    if any(kind == _FLOATS or isinstance(kind, types.Float) for kind in kinds):
        return _FLOATS
    return _MASK if _MASK in kinds else _INTS


def _operation(result: Any, kinds: tuple[Any, ...], emit: Callable[[_Emitter], Any]) -> Any:
    """What an intrinsic returns: its signature and its code."""
    kinds = tuple(types.none if kind is None else kind for kind in kinds)
    return result(*kinds), lambda *state: emit(_Emitter(*state))


def _define_operator(function: Any, on_ints: str, on_floats: str, *sign: str) -> None:
    @type_callable(function)
    def type_operator(context: Any) -> Any:
        def result(left: Any, right: Any) -> Any:
            if isinstance(left, _LanesType) or isinstance(right, _LanesType):
                return _MASK if sign else _common(left, right)
            return None

        return result

    def lower(*state: Any) -> Any:
        code = _Emitter(*state)
        kind = _common(*code.kinds)
        instruction = getattr(code.builder, on_floats if kind == _FLOATS else on_ints)
        return instruction(*sign, code.lanes(0, kind), code.lanes(1, kind))

    for operands in (_LanesType,) * 2, (_LanesType, types.Number), (types.Number, _LanesType):
        lower_builtin(function, *operands)(lower)


for _name, _on_ints, _on_floats in (
    ("add", "add", "fadd"),
    ("sub", "sub", "fsub"),
    ("mul", "mul", "fmul"),
    ("truediv", "", "fdiv"),
    ("and", "and_", ""),
    ("or", "or_", ""),
    ("xor", "xor", ""),
    ("lshift", "shl", ""),
    ("rshift", "lshr", ""),
):
    _define_operator(getattr(operator, f"__{_name}__"), _on_ints, _on_floats)
    _define_operator(getattr(operator, f"__i{_name}__"), _on_ints, _on_floats)
for _name, _sign in (
    ("lt", "<"),
    ("le", "<="),
    ("gt", ">"),
    ("ge", ">="),
    ("eq", "=="),
    ("ne", "!="),
):
    _define_operator(getattr(operator, _name), "icmp_signed", "fcmp_ordered", _sign)


@intrinsic
def ramp(typing: Any) -> Any:
    """The ints 0, 1, ... 7."""
    return _operation(_INTS, (), lambda code: _RAMP)


@intrinsic
def ints(typing: Any, value: Any) -> Any:
    """Eight of a scalar, or floats cut towards zero. Clamp them to the range of int32 first."""
    return _operation(_INTS, (value,), lambda code: code.lanes(0, _INTS))


@intrinsic
def floats(typing: Any, value: Any) -> Any:
    """Eight of a scalar, or ints as floats."""
    return _operation(_FLOATS, (value,), lambda code: code.lanes(0, _FLOATS))


@intrinsic
def ceiling(typing: Any, values: Any) -> Any:
    """Floats rounded up to ints. Clamp them to the range of int32 first."""

    def emit(code: _Emitter) -> Any:
        whole = code.call("llvm.ceil.v8f32", _VECTORS[_FLOATS], code.values[0])
        return code.builder.fptosi(whole, _VECTORS[_INTS])

    return _operation(_INTS, (values,), emit)


@intrinsic
def square_root(typing: Any, values: Any) -> Any:
    return _operation(
        _FLOATS,
        (values,),
        lambda code: code.call("llvm.sqrt.v8f32", _VECTORS[_FLOATS], *code.values),
    )


@intrinsic
def lane(typing: Any, values: Any, position: Any) -> Any:
    """One of the eight, as a scalar."""
    return _operation(
        values.item, (values, position), lambda code: code.builder.extract_element(*code.values)
    )


@intrinsic
def where(typing: Any, mask: Any, if_set: Any, if_clear: Any) -> Any:
    """Choose lane by lane."""
    kind = _common(if_set, if_clear)
    return _operation(
        kind,
        (mask, if_set, if_clear),
        lambda code: code.builder.select(code.values[0], code.lanes(1, kind), code.lanes(2, kind)),
    )


@intrinsic
def clamp(typing: Any, values: Any, low: Any, high: Any) -> Any:
    """Hold each lane within low..high. NaN becomes `low`."""

    def emit(code: _Emitter) -> Any:
        names = (
            ("maxnum.v8f32", "minnum.v8f32") if values == _FLOATS else ("smax.v8i32", "smin.v8i32")
        )
        held = code.values[0]
        for position, name in enumerate(names, 1):
            held = code.call(f"llvm.{name}", held.type, held, code.lanes(position, values))
        return held

    return _operation(values, (values, low, high), emit)


@intrinsic
def within(typing: Any, values: Any, stop: Any) -> Any:
    """The mask of 0 <= values < stop, in one comparison."""
    return _operation(
        _MASK,
        (values, stop),
        lambda code: code.builder.icmp_unsigned("<", code.values[0], code.lanes(1, _INTS)),
    )


@intrinsic
def bits(typing: Any, mask: Any) -> Any:
    """A mask as an int with a bit for each lane: zero if it is set nowhere."""
    return _operation(
        types.int64,
        (mask,),
        lambda code: code.builder.zext(code.builder.bitcast(*code.values, ir.IntType(LANES)), _I64),
    )


def _reduction(name: str, values: Any) -> Any:
    call = f"llvm.vector.reduce.{name}.v8i32"
    return _operation(types.int32, (values,), lambda code: code.call(call, _I32, code.values[0]))


@intrinsic
def least(typing: Any, values: Any) -> Any:
    """The smallest of eight ints."""
    return _reduction("smin", values)


@intrinsic
def greatest(typing: Any, values: Any) -> Any:
    """The largest of eight ints."""
    return _reduction("smax", values)


@intrinsic
def load(typing: Any, array: Any, index: Any, count: Any = None) -> Any:
    """Read eight items from `index` on. With a `count` below eight the other lanes are zero."""
    kind = _lanes_of(array)

    def emit(code: _Emitter) -> Any:
        builder, zeros = code.builder, _VECTORS[kind](None)
        slot, masked = (
            cgutils.alloca_once(builder, zeros.type),
            f"llvm.masked.load.{_NAMES[kind]}.p0",
        )
        code.access(
            2,
            lambda address: builder.store(builder.load(address, align=4), slot),
            lambda *place: builder.store(code.call(masked, zeros.type, *place, zeros), slot),
        )
        return builder.load(slot)

    return _operation(kind, (array, index, count), emit)


@intrinsic
def store(typing: Any, array: Any, index: Any, values: Any, count: Any = None) -> Any:
    """Write the lanes from `index` on, or only the first `count` of them."""

    def emit(code: _Emitter) -> Any:
        builder, lanes = code.builder, code.lanes(2, _lanes_of(array))
        masked = f"llvm.masked.store.{_NAMES[_lanes_of(array)]}.p0"
        code.access(
            3,
            lambda address: builder.store(lanes, address, align=4),
            lambda *place: code.call(masked, ir.VoidType(), lanes, *place),
        )
        return code.context.get_dummy_value()

    return _operation(types.none, (array, index, values, count), emit)


@intrinsic
def gather(typing: Any, array: Any, indices: Any) -> Any:
    """Read the item at each lane's index. The array may also hold bytes."""
    of_bytes = array.dtype == types.uint8 and array.layout == "C"
    kind = _INTS if of_bytes else _lanes_of(array)

    def emit(code: _Emitter) -> Any:
        items = [code.builder.load(code.address(index)) for index in code.indices()]
        return code.vector([code.builder.zext(item, _I32) for item in items] if of_bytes else items)

    return _operation(kind, (array, indices), emit)


@intrinsic
def gather_pairs(typing: Any, array: Any, indices: Any) -> Any:
    """Read the int at each lane's index and the one after it, for the price of one `gather`."""

    def emit(code: _Emitter) -> Any:
        builder = code.builder
        addresses = [code.address(index, _I64(2)) for index in code.indices()]
        pairs = [builder.load(builder.bitcast(a, _I64.as_pointer()), align=4) for a in addresses]
        items = builder.bitcast(code.vector(pairs), ir.VectorType(_I32, 2 * LANES))
        picks = [_VECTORS[_INTS](list(range(first, 2 * LANES, 2))) for first in range(2)]
        halves = [builder.shuffle_vector(items, items, pick) for pick in picks]
        return code.context.make_tuple(builder, code.result, halves)

    return _operation(types.UniTuple(_lanes_of(array), 2), (array, indices), emit)


_BYTES = ir.VectorType(ir.IntType(8), 4 * LANES)


def _per_channel(kinds: tuple[Any, Any], combine: Callable[..., Any]) -> Any:
    def emit(code: _Emitter) -> Any:
        channels = (code.builder.bitcast(code.lanes(n, _INTS), _BYTES) for n in range(2))
        return code.builder.bitcast(combine(code, *channels), _VECTORS[_INTS])

    return _operation(_INTS, kinds, emit)


@intrinsic
def multiply_colors(typing: Any, colors: Any, tints: Any) -> Any:
    """Multiply channel by channel: a tint of 0xFF keeps a channel and 0 makes it black."""

    def combine(code: _Emitter, left: Any, right: Any) -> Any:
        builder, wide = code.builder, ir.VectorType(ir.IntType(16), 4 * LANES)
        product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
        return builder.trunc(builder.lshr(builder.add(product, wide(255)), wide(8)), _BYTES)

    return _per_channel((colors, tints), combine)


@intrinsic
def add_colors(typing: Any, colors: Any, light: Any) -> Any:
    """Add channel by channel, stopping at 0xFF."""
    return _per_channel(
        (colors, light), lambda code, *pair: code.call("llvm.uadd.sat.v32i8", _BYTES, *pair)
    )
