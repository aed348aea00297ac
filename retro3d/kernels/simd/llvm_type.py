"""Register the `Lanes` type with Numba: its LLVM vector types and its operators."""

import inspect
import operator
import traceback
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from retro3d.kernels.compiler.inline import intrinsic
from retro3d.kernels.simd import checks
from retro3d.kernels.simd.checks import LANES, LanesError, ValueKind

I32, I64 = ir.IntType(32), ir.IntType(64)


class LanesType(types.Type):
    def __init__(self, item: types.Type) -> None:
        self.item = item
        super().__init__(f"Lanes({item})")


INTS, FLOATS, MASK = (LanesType(item) for item in (types.int32, types.float32, types.boolean))
SHORTS = LanesType(types.uint16)
VECTORS = {
    SHORTS: ir.VectorType(ir.IntType(16), LANES),
    INTS: ir.VectorType(I32, LANES),
    FLOATS: ir.VectorType(ir.FloatType(), LANES),
    MASK: ir.VectorType(ir.IntType(1), LANES),
}
NAMES = {SHORTS: "v8i16", INTS: "v8i32", FLOATS: "v8f32"}
RAMP = ir.Constant(VECTORS[INTS], list(range(LANES)))


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, VECTORS[kind])


class Emitter:
    """An Emitter writes the LLVM instructions of one operation."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.kinds, self.values, self.result = signature.args, values, signature.return_type

    def scalar(self, position: int, kind: types.Type) -> Any:
        return self.context.cast(self.builder, self.values[position], self.kinds[position], kind)

    def lanes(self, position: int, kind: LanesType) -> Any:
        """Return an argument as lanes of `kind`, by converting lanes or broadcasting a scalar."""
        given, value, vector = self.kinds[position], self.values[position], VECTORS[kind]
        if given == kind:
            return value
        if given == SHORTS:
            return self.builder.zext(value, vector)
        if isinstance(given, LanesType):
            convert = self.builder.sitofp if kind == FLOATS else self.builder.fptosi
            return convert(value, vector)
        one = self.builder.insert_element(vector(None), self.scalar(position, kind.item), I32(0))
        return self.builder.shuffle_vector(one, one, VECTORS[INTS](None))

    def vector(self, items: list[Any]) -> Any:
        vector = ir.VectorType(items[0].type, LANES)(None)
        for position, item in enumerate(items):
            vector = self.builder.insert_element(vector, item, I32(position))
        return vector

    def indices(self) -> Iterator[Any]:
        """Yield the second argument's lanes. Extracting a lane is slow, so take two at a time."""
        pairs = self.builder.bitcast(self.values[1], ir.VectorType(I64, LANES // 2))
        for position in range(LANES // 2):
            pair = self.builder.extract_element(pairs, I32(position))
            yield self.builder.and_(pair, I64(2**32 - 1))
            yield self.builder.lshr(pair, I64(32))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        prototype = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(
            cgutils.get_or_insert_function(self.builder.module, prototype, name), arguments
        )

    def array_field(self, field: str, position: int = 0) -> Any:
        model = self.context.data_model_manager[self.kinds[position]]
        return model.get(self.builder, self.values[position], field)

    def address(self, index: Any, count: Any = None, start: Any = None, position: int = 0) -> Any:
        """Return the address of `count` items (by default one) of an argument's array."""
        builder, data = self.builder, self.array_field("data", position)
        if config.BOUNDSCHECK:
            first = builder.add(index, start) if start else index
            last = builder.add(first, builder.sub(count, index.type(1))) if count else first
            for end in (first, last):
                length = self.array_field("nitems", position)
                cgutils.do_boundscheck(self.context, builder, end, length)
        data = builder.gep(data, [start], inbounds=True) if start else data
        return builder.gep(data, [index], inbounds=True)

    def require_rows_of_four(self) -> None:
        """Emit a run-time check that rows have four items, since a type does not tell a width."""
        builder = self.builder
        width = builder.extract_value(self.array_field("shape"), self.kinds[0].ndim - 1)
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", width, I64(4))):
            self.context.call_conv.return_user_exc(builder, LanesError, (checks.NOT_FOUR_WIDE,))

    def access(
        self, count_position: int, full: Callable[..., Any], masked: Callable[..., Any]
    ) -> None:
        """Emit a full load or store, or a masked one if the call gives a count below eight."""
        builder, index = self.builder, self.scalar(1, types.intp)
        vector = VECTORS[lanes_of(self.kinds[0])].as_pointer()
        if isinstance(self.kinds[count_position], types.Omitted | types.NoneType):
            full(builder.bitcast(self.address(index, I64(LANES)), vector))
            return
        count = self.scalar(count_position, types.intp)
        is_full = builder.icmp_signed(">=", count, I64(LANES))
        with builder.if_else(is_full, likely=True) as (all_eight, fewer):
            with all_eight:
                full(builder.bitcast(self.address(index, I64(LANES)), vector))
            with fewer:
                mask = builder.icmp_signed("<", RAMP, self.lanes(count_position, INTS))
                masked(builder.bitcast(self.address(index, count), vector), I32(2), mask)


def shuffle(builder: Any, first: Any, second: Any, picks: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(I32, len(picks))(list(picks)))


def fenced(code: Emitter, vector: Any) -> Any:
    """Return a vector of ints as it is, but keep LLVM from merging the steps before and after."""
    count = vector.type.count * vector.type.element.width // 32
    as_floats = code.builder.bitcast(vector, ir.VectorType(ir.FloatType(), count))
    fenced = code.call(f"llvm.arithmetic.fence.v{count}f32", as_floats.type, as_floats)
    return code.builder.bitcast(fenced, vector.type)


def lanes_of(array: Any) -> LanesType:
    return {types.float32: FLOATS, types.uint16: SHORTS}.get(array.dtype, INTS)


def common(*kinds: Any) -> LanesType:
    """Return the type that mixed operands are promoted to."""
    if any(kind == FLOATS or isinstance(kind, types.Float) for kind in kinds):
        return FLOATS
    return next((kind for kind in (MASK, SHORTS) if kind in kinds), INTS)


def operation(result: Any, kinds: tuple[Any, ...], emit: Callable[[Emitter], Any]) -> Any:
    """Return an intrinsic's signature, and the function that emits its code."""
    kinds = tuple(types.none if kind is None else kind for kind in kinds)
    return result(*kinds), lambda *state: emit(Emitter(*state))


def _kind_of(given: Any) -> ValueKind:
    given = types.unliteral(given) if isinstance(given, types.Type) else types.none
    if isinstance(given, LanesType):
        return ValueKind("lanes", str(given.item))
    if isinstance(given, types.Array):
        return ValueKind("array", str(given.dtype), given.layout == "C", given.mutable, given.ndim)
    if isinstance(given, types.Integer | types.Float | types.Boolean):
        return ValueKind("scalar", str(given))
    return ValueKind(
        "other", "None" if isinstance(given, types.NoneType | types.Omitted) else str(given)
    )


def _run_check(check: Callable[..., None], name: str, given: tuple[Any, ...]) -> None:
    """Run a type check. It raises LanesError, since Numba buries its own errors in long text."""
    try:
        check(name, tuple(map(_kind_of, given)))
    except LanesError as error:
        # The kernel's line is on no stack. The part of Numba that is typing the call knows it.
        for frame, _ in traceback.walk_stack(inspect.currentframe()):
            if location := getattr(frame.f_locals.get("self"), "loc", None):
                error.add_note(f'  File "{location.filename}", line {location.line}')
                break
        raise


def as_intrinsic(form: Callable[..., Any]) -> Any:
    """Let kernels call an operation of `llvm_form`."""

    @wraps(form)
    def checked(*kinds: Any) -> Any:
        _run_check(checks.check_call, form.__name__, kinds)
        return form(*kinds)

    return intrinsic(checked)


def _refuse_operator(function: Any, symbol: str) -> None:
    @type_callable(function)
    def type_operator(context: Any) -> Any:
        def result(left: Any, right: Any = None) -> None:
            if isinstance(left, LanesType) or isinstance(right, LanesType):
                _run_check(checks.check_operator, symbol, (left, right))

        return result


def _define_operator(function: Any, symbol: str, on_ints: str, on_floats: str) -> None:
    sign = (symbol,) if symbol in checks.COMPARISONS.values() else ()

    @type_callable(function)
    def type_operator(context: Any) -> Any:
        def result(left: Any, right: Any) -> Any:
            if isinstance(left, LanesType) or isinstance(right, LanesType):
                _run_check(checks.check_operator, symbol, (left, right))
                return MASK if sign else common(left, right)
            return None

        return result

    def lower(*state: Any) -> Any:
        code = Emitter(*state)
        kind = common(*code.kinds)
        instruction = getattr(code.builder, on_floats if kind == FLOATS else on_ints)
        return instruction(*sign, code.lanes(0, kind), code.lanes(1, kind))

    lower_builtin(function, LanesType, LanesType)(lower)
    for scalar in types.Number, types.Boolean:
        lower_builtin(function, LanesType, scalar)(lower)
        lower_builtin(function, scalar, LanesType)(lower)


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
    for _method in f"__{_name}__", f"__i{_name}__":
        _define_operator(getattr(operator, _method), checks.OPERATORS[_name], _on_ints, _on_floats)
for _name, _symbol in checks.COMPARISONS.items():
    _define_operator(getattr(operator, _name), _symbol, "icmp_signed", "fcmp_ordered")
for _name, _symbol in checks.MISSING_OPERATORS.items():
    _refuse_operator(bool if _name == "bool" else getattr(operator, _name), _symbol)
