"""What the thread pool needs and Numba lacks: atomic integers, and calls through a pointer."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from retro3d.kernels.compiler.inline import intrinsic

_PART_ARGUMENTS = (types.intp,) * 3  # the address of a job's arguments, and a part's start and stop


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(array.data, [values[1]])


@intrinsic
def atomic_read(array: Any, index: Any) -> Any:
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
    """Returns the value from before."""
    return _atomic_change("add", array)


@intrinsic
def atomic_swap(array: Any, index: Any, value: Any) -> Any:
    """Returns the value from before."""
    return _atomic_change("xchg", array)


@intrinsic
def addresses_of(job: Any, arguments: Any) -> Any:
    """What `call_part` needs to call `job(*arguments, start, stop)`, until this kernel returns."""
    job_signature = job.get_call_type(None, (*arguments, types.intp, types.intp), {})

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shape = context.call_conv.get_function_type(types.none, _PART_ARGUMENTS)
        part = ir.Function(builder.module, shape, builder.module.get_unique_name("part"))
        part.linkage = "internal"
        inside = ir.IRBuilder(part.append_basic_block())
        address, start, stop = context.call_conv.decode_arguments(inside, _PART_ARGUMENTS, part)
        packed = inside.load(inside.inttoptr(address, values[1].type.as_pointer()))
        unpacked = cgutils.unpack_tuple(inside, packed, len(arguments))
        context.get_function(job, job_signature)(inside, [*unpacked, start, stop])
        context.call_conv.return_native_none(inside)

        pointers = part, cgutils.alloca_once_value(builder, values[1])
        numbers = [builder.ptrtoint(pointer, cgutils.intp_t) for pointer in pointers]
        return context.make_tuple(builder, signature.return_type, numbers)

    return types.UniTuple(types.intp, 2)(job, arguments), emit


@intrinsic
def call_part(job: Any, arguments: Any, start: Any, stop: Any) -> Any:
    """Returns whether it raised an exception."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shape = context.call_conv.get_function_type(types.none, _PART_ARGUMENTS)
        part = builder.inttoptr(values[0], shape.as_pointer())
        status, _ = context.call_conv.call_function(
            builder, part, types.none, _PART_ARGUMENTS, values[1:]
        )
        return status.is_error

    return types.boolean(types.intp, *_PART_ARGUMENTS), emit


# Python's own locks, which work on every system and need no GIL.
acquire_lock = types.ExternalFunction(
    "PyThread_acquire_lock_timed", types.intc(types.intp, types.int64, types.intc)
)
release_lock = types.ExternalFunction("PyThread_release_lock", types.void(types.intp))
