"""LLVM intrinsics that the thread pool needs and Numba lacks: atomics and function pointers."""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.callconv import RETCODE_USEREXC

from retro3d.kernels.compiler.inline import intrinsic

IS_X86 = binding.get_process_triple().startswith("x86_64")
TASK_BYTES = 4096
_PART_ARGUMENTS = (types.intp,) * 3  # a task's address, and a part's start and stop


def _data(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return context.data_model_manager[kind].get(builder, array, "data")


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(_data(context, builder, signature.args[0], values[0]), [values[1]])


@intrinsic
def atomic_read(array: Any, index: Any) -> Any:
    """Read `array[index]` atomically, with acquire ordering."""

    def emit(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load_atomic(_address(context, builder, *call), "acquire", 8)

    return types.int64(array, types.intp), emit


def _atomic_change(operation: str, array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        return builder.atomic_rmw(operation, address, values[2], "acq_rel")

    return types.int64(array, types.intp, types.int64), emit


@intrinsic
def atomic_add(array: Any, index: Any, amount: Any) -> Any:
    """Add to `array[index]` atomically, and return its old value."""
    return _atomic_change("add", array)


@intrinsic
def atomic_swap(array: Any, index: Any, value: Any) -> Any:
    """Set `array[index]` atomically, and return its old value."""
    return _atomic_change("xchg", array)


@intrinsic
def spin_pause() -> Any:
    """Tell an x86 core that this loop only waits, so that its other hardware thread can work."""

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        if IS_X86:
            prototype = ir.FunctionType(ir.VoidType(), [])
            pause = cgutils.get_or_insert_function(builder.module, prototype, "llvm.x86.sse2.pause")
            builder.call(pause, [])
        return context.get_dummy_value()

    return types.none(), emit


@intrinsic
def pack_task(task: Any, job: Any, arguments: Any) -> Any:
    """Store a pointer to code that calls `job(*arguments, start, stop)`, and then the arguments."""
    job_signature = job.get_call_type(None, (*arguments, types.intp, types.intp), {})

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # A task is a struct of a function pointer and the job's arguments.
        prototype = context.call_conv.get_function_type(types.none, _PART_ARGUMENTS)
        layout = ir.LiteralStructType([prototype.as_pointer(), values[2].type])
        if context.get_abi_sizeof(layout) > TASK_BYTES:
            raise TypeError(f"the arguments of {job} take over {TASK_BYTES} bytes")

        # Emit that function: it unpacks the arguments and runs the job on one part.
        part = ir.Function(builder.module, prototype, builder.module.get_unique_name("part"))
        part.linkage = "internal"
        inside = ir.IRBuilder(part.append_basic_block())
        address, start, stop = context.call_conv.decode_arguments(inside, _PART_ARGUMENTS, part)
        packed = inside.load(inside.inttoptr(address, layout.as_pointer()), align=8)
        unpacked = cgutils.unpack_tuple(inside, inside.extract_value(packed, 1), len(arguments))
        context.get_function(job, job_signature)(inside, [*unpacked, start, stop])
        context.call_conv.return_native_none(inside)

        # Write the struct into the task's array.
        target = builder.bitcast(_data(context, builder, task, values[0]), layout.as_pointer())
        builder.store(cgutils.pack_struct(builder, [part, values[2]]), target, align=8)
        return context.get_dummy_value()

    return types.none(task, job, arguments), emit


@intrinsic
def call_task(address: Any, start: Any, stop: Any) -> Any:
    """Run part of a packed task. Return the address of the exception that it raised, or 0."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        prototype = context.call_conv.get_function_type(types.none, _PART_ARGUMENTS)
        part = builder.load(builder.inttoptr(values[0], prototype.as_pointer().as_pointer()))
        status, _ = context.call_conv.call_function(
            builder, part, types.none, _PART_ARGUMENTS, values
        )
        exception = builder.ptrtoint(status.excinfoptr, cgutils.intp_t)
        return builder.select(status.is_error, exception, cgutils.intp_t(0))

    return types.intp(*_PART_ARGUMENTS), emit


@intrinsic
def raise_if_any(exception: Any) -> Any:
    """Raise what `call_task` returned, on this thread."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, values[0])):
            raised = builder.function.args[1]
            builder.store(builder.inttoptr(values[0], raised.type.pointee), raised)
            builder.ret(RETCODE_USEREXC)
        return context.get_dummy_value()

    return types.none(types.intp), emit


# These are CPython's own locks, which work on every system and need no GIL.
acquire_lock = types.ExternalFunction(
    "PyThread_acquire_lock_timed", types.intc(types.intp, types.int64, types.intc)
)
release_lock = types.ExternalFunction("PyThread_release_lock", types.void(types.intp))
