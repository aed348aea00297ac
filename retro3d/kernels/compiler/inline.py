"""Support the functions that exist only inside kernels: helpers, SIMD operations and built-ins."""

import inspect
import operator
from collections.abc import Callable
from functools import partial, reduce, wraps
from typing import Any

from numba import types
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, models, register_model

#: A definition maps a call's argument types to its signature and a function that emits its code.
Definition = Callable[..., tuple[Any, Callable[..., Any]]]


class Inline(types.Callable, types.Dummy):
    """Inline is the Numba type of such a function. It is defined anew for each set of types."""

    def __init__(self, function: Callable[..., Any], define: Definition) -> None:
        self._function, self._define = function, define
        self._emitters: dict[tuple[Any, ...], Callable[..., Any]] = {}
        super().__init__(f"Inline({function.__name__})")

    @property
    def key(self) -> Any:
        return self._function

    def get_call_type(self, context: Any, arg_types: Any, keywords: Any) -> Any:
        parameters = inspect.signature(self._function)
        call = parameters.bind(*arg_types, **keywords)
        call.apply_defaults()
        given = [
            k if isinstance(k, types.Type) else context.resolve_value_type(k) for k in call.args
        ]
        signature, emit = self._define(*map(types.unliteral, given))
        if not self._emitters:
            lower_builtin(self, types.VarArg(types.Any))(self._emit)
        self._emitters[signature.args] = emit
        return signature.replace(pysig=parameters)

    def _emit(self, context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return self._emitters[signature.args](context, builder, signature, values)

    def get_call_signatures(self) -> Any:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return self


register_model(Inline)(models.OpaqueModel)


def intrinsic(define: Definition) -> Any:
    """Define a function by the LLVM code that it emits, as Numba's `intrinsic` does."""

    @wraps(define)
    def operation(*_: Any) -> None:
        raise TypeError(f"only a kernel can call {define.__name__}()")

    vars(operation)["_numba_type_"] = Inline(operation, define)
    return operation


def _extreme(is_better: Any) -> Any:
    """Return `min` or `max` for two to four numbers."""

    def define(a: Any, b: Any, c: Any = None, d: Any = None) -> Any:
        arg_types = [kind for kind in (a, b, c, d) if kind != types.none]
        kind = cpu_target.typing_context.unify_types(*arg_types)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            beats = partial(context.get_function(is_better, types.boolean(kind, kind)), builder)
            numbers = values[: len(arg_types)]
            return reduce(lambda best, new: builder.select(beats((new, best)), new, best), numbers)

        return kind(*[kind] * len(arg_types), *[types.none] * (4 - len(arg_types))), emit

    return intrinsic(define)


@intrinsic
def _to_int(number: Any) -> Any:
    kind = number if isinstance(number, types.Integer) else types.intp
    return kind(kind), lambda context, builder, signature, values: values[0]


#: These replace Numba's versions, which it would compile separately for each set of types.
BUILT_INS = {min: _extreme(operator.lt), max: _extreme(operator.gt), int: _to_int}
