"""The toolchain for kernels: the compiler, its cache, SIMD and threads."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

#: A call that has to compile its kernel first does so inside this context manager.
compile_hook: Callable[[], AbstractContextManager[None]] = nullcontext
