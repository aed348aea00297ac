"""The compiler pipeline: infer types, lower to LLVM, optimize once, and emit machine code."""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.typed_passes import NativeLowering, NoPythonBackend

from retro3d.kernels.compiler.inference import infer_types
from retro3d.kernels.compiler.lowering import KernelLower


class _OptimizedOnce(JITCodeLibrary):
    """Optimize once. Numba does it three times, to prune reference counts that kernels lack."""

    def add_ir_module(self, module: Any) -> None:
        if module.name == "wrapper":  # It only unpacks Python's arguments, and is slow to optimize.
            for function in module.functions:
                if not function.is_declaration:
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        builder = self._codegen._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)


@register_pass(mutates_CFG=False, analysis_only=False)
class _Compile(NativeLowering):
    _name = "retro3d_kernel"
    lowering_class = KernelLower

    def run_pass(self, state: Any) -> bool:
        typed = infer_types(state.func_id.func, tuple(state.args))
        state.update(typed._asdict())
        # Refresh this kernel's copy of the context once. Numba would do it at every array read.
        state.targetctx.refresh()
        state.targetctx.refresh = lambda: None
        state.library = _OptimizedOnce(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return bool(super().run_pass(state))


class KernelCompiler(CompilerBase):
    def define_pipelines(self) -> Any:
        stages = PassManager("kernel")
        stages.add_pass(_Compile)
        stages.add_pass(NoPythonBackend)
        stages.finalize()
        return [stages]
