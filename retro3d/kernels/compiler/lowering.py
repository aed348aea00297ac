"""Lowering: translate Numba's IR to LLVM's. A kernel and all its helpers go into one module."""

import operator
from collections import Counter
from collections.abc import Callable
from typing import Any

from llvmlite import ir as llvm
from numba.core import cgutils, ir, lowering
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.callconv import RETCODE_OK
from numba.core.funcdesc import PythonFunctionDescriptor
from numba.core.types.misc import Omitted
from numba.cpython.numbers import static_power_impl

from retro3d.kernels.compiler.inference import infer_types, signature_of


class KernelLower(lowering.Lower):
    def _find_singly_assigned_variable(self) -> None:
        """Find the variables that need no stack slot. Numba finds only those within one block."""
        blocks = self.blocks.values()
        assigned = Counter(n.target.name for block in blocks for n in block.find_insts(ir.Assign))
        self._singly_assigned_vars = {name for name, count in assigned.items() if count == 1}
        self._blk_local_varmap: dict[str, Any] = {}

    def lower_function_body(self) -> Any:
        """Lower the blocks in topological order, so that each assignment precedes its uses."""
        entry, order = self.builder.basic_block, compute_cfg_from_blocks(self.blocks).topo_order()
        self.blkmap = {label: self.function.append_basic_block(f"B{label}") for label in order}
        self.pre_lower()
        for label in order:
            self.builder.position_at_end(self.blkmap[label])
            for instruction in self.blocks[label].body:
                self.loc = instruction.loc
                self.lower_inst(instruction)
        return entry

    def lower_binop(self, kind: Any, expression: Any, operation: Any) -> Any:
        """Lower a constant power as a few products. Numba would compile a loop for it."""
        operands, signature = (expression.lhs, expression.rhs), self.fndesc.calltypes[expression]
        exponent = getattr(self.typeof(expression.rhs.name), "literal_value", None)
        if operation is not operator.pow or type(exponent) is not int:
            return self._operate(kind, operation, operands, signature)
        base = self._cast_var(expression.lhs, signature.args[0])
        constant = signature.return_type(signature.args[0], Omitted(exponent))
        power = static_power_impl(self.context, self.builder, constant, (base, exponent))
        return self.context.cast(self.builder, power, signature.return_type, kind)

    def lower_getitem(self, kind: Any, _: Any, array: Any, index: Any, signature: Any) -> Any:
        return self._operate(kind, operator.getitem, (array, index), signature)

    def _operate(self, kind: Any, operation: Any, operands: Any, signature: Any) -> Any:
        function = self.context.typing_context.resolve_value_type(operation)
        emit = self.context.get_function(function, signature_of(function, signature.args))
        result = emit(self.builder, list(map(self._cast_var, operands, signature.args)))
        return self.context.cast(self.builder, result, signature.return_type, kind)


class _HelperLower(KernelLower):
    """Lower a helper with each argument, and its result, as one value. Numba would split them."""

    def setup_function(self, description: Any) -> None:
        prototype = self.call_conv.get_function_type(description.restype, ())
        result = self.context.get_value_type(description.restype).as_pointer()
        arguments = map(self.context.get_value_type, description.argtypes)
        parameters = [result, prototype.args[1], *arguments]  # the second is for an exception
        name = self.module.get_unique_name(description.qualname)
        self.function = llvm.Function(
            self.module, llvm.FunctionType(prototype.return_type, parameters), name
        )
        self.function.linkage = "internal"
        self.builder = llvm.IRBuilder(self.function.append_basic_block())

    def extract_function_arguments(self) -> None:
        self.fnargs = self.call_conv.get_arguments(self.function)

    def lower_inst(self, instruction: Any) -> None:
        if not isinstance(instruction, ir.Return):
            super().lower_inst(instruction)
            return
        result = self._cast_var(instruction.value, self.fndesc.restype)
        self.builder.store(result, self.function.args[0])
        self.builder.ret(RETCODE_OK)


def _lower_helper(context: Any, module: Any, function: Callable[..., Any], arg_types: Any) -> Any:
    lowered = vars(module).setdefault("helpers", {})
    if (function, arg_types) not in lowered:
        typed = infer_types(function, arg_types)
        description = PythonFunctionDescriptor.from_specialized_function(
            *typed, mangler=lambda name, *_, **__: name, inline=True, noalias=False, abi_tags=()
        )
        lower = _HelperLower(context, context.active_code_library, description, typed.func_ir)
        lower.module = module
        lower.lower_normal_function(description)
        is_subroutine = hasattr(function, "is_subroutine")
        lower.function.attributes.add("noinline" if is_subroutine else "alwaysinline")
        lowered[function, arg_types] = lower.function
    return lowered[function, arg_types]


def define_helper(function: Callable[..., Any], *arg_types: Any) -> Any:
    """Return the signature of a call to a helper, and a function that emits the call."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = _lower_helper(context, builder.module, function, arg_types)
        result = cgutils.alloca_once(builder, context.get_value_type(returned))
        exception = builder.function.args[1]  # A helper raises straight to the kernel's caller.
        code = builder.call(callee, [result, exception, *values])
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", code, RETCODE_OK)):
            builder.ret(code)
        return builder.load(result)

    returned = infer_types(function, arg_types).return_type
    return returned(*arg_types), emit
