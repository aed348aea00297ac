"""Type inference: translate a Python function to Numba's IR, and type every variable."""

from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any, NamedTuple

from numba.core import bytecode, interpreter, typeinfer
from numba.core.analysis import dead_branch_prune
from numba.core.errors import NumbaWarning, WarningsFixer  # type: ignore[attr-defined]
from numba.core.registry import cpu_target
from numba.core.rewrites import static_getitem, static_raise
from numba.core.ssa import reconstruct_ssa
from numba.core.typed_passes import PreLowerStripPhis

from retro3d.kernels.compiler.inline import BUILT_INS

# These rewrites find constants, so that `pair[0]` gets that item's type and an error its message.
_REWRITES = (
    static_getitem.RewriteConstGetitems,
    static_getitem.RewriteConstSetitems,
    static_raise.RewriteConstRaises,
)


class Typed(NamedTuple):
    func_ir: Any
    typemap: Any
    return_type: Any
    calltypes: Any


@cache
def signature_of(function: Any, arg_types: tuple[Any, ...], keywords: tuple[Any, ...] = ()) -> Any:
    """Resolve a call, with a cache. Numba would try every overload of `+` at each use."""
    return cpu_target.typing_context.resolve_function_type(function, arg_types, dict(keywords))


class _Inferer(typeinfer.TypeInferer):
    def resolve_call(self, function: Any, arg_types: Any, keywords: Any) -> Any:
        return signature_of(function, tuple(arg_types), tuple(keywords.items()))

    def resolve_value_type(self, instruction: Any, value: Any) -> Any:
        built_in = BUILT_INS.get(value) if callable(value) else None
        return super().resolve_value_type(instruction, built_in or value)


def _translate(function: Callable[..., Any], arg_types: tuple[Any, ...]) -> Any:
    identity = bytecode.FunctionIdentity.from_function(function)
    func_ir = interpreter.Interpreter(identity).interpret(bytecode.ByteCode(identity))
    dead_branch_prune(
        func_ir, arg_types
    )  # This removes the branches that test an argument for None.
    for rewrite in (kind(SimpleNamespace()) for kind in _REWRITES):
        for label, block in func_ir.blocks.items():
            if rewrite.match(func_ir, block, None, None):
                func_ir.blocks[label] = rewrite.apply()
    return reconstruct_ssa(func_ir)


@cache
def infer_types(function: Callable[..., Any], arg_types: tuple[Any, ...]) -> Typed:
    func_ir, warnings = _translate(function, arg_types), WarningsFixer(NumbaWarning)
    inferer = _Inferer(cpu_target.typing_context, func_ir, warnings)
    with warnings:
        for position, (name, kind) in enumerate(zip(func_ir.arg_names, arg_types, strict=True)):
            inferer.seed_argument(name, position, kind)
        inferer.build_constraint()
        inferer.propagate()
        found = inferer.unify()
    return Typed(PreLowerStripPhis()._strip_phi_nodes(func_ir), *found)
