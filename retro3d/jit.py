"""How kernels are compiled and cached: every Numba flag is here.

Kernels run without Numba's memory runtime. They can't allocate, so callers own all buffers, and
in return passing an array to a helper costs no reference counting. Division by zero gives
infinity, as in NumPy. There is no `fastmath`: it breaks NaN checks and repeatable runs.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

_FLAGS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def source_digest(package: Path) -> str:
    """A name for this exact source.

    Numba notices a change only in a kernel's own file, and would keep stale code when a helper or
    a constant changes in another. It also ignores whether bounds checks are on.
    """
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in sorted(package.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def cache_folder() -> Path | None:
    """Where compiled kernels are kept, or None if nothing can be written there."""
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("retro3d", False)
    folder = Path(root, f"kernels-{source_digest(Path(__file__).parent)}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached, and releases the GIL while it runs."""
    folder = cache_folder()
    # The setting is global and is read on decoration: leave it as the user's own code had it.
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(Function, numba.njit(cache=bool(folder), nogil=True, **_FLAGS)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def hot_kernel(function: Function) -> Function:
    """A kernel whose callers always pass the same types, so that only the first call checks them.

    Working out the types of named tuples costs 3 microseconds a call, a tenth of a small frame.
    With bounds checks on, every call is checked and a second set of types is an error.
    """
    dispatcher: Any = kernel(function)
    entry_point = None

    def call(*arguments: Any) -> Any:
        nonlocal entry_point
        if entry_point and not checking:
            return entry_point(*arguments)
        result = dispatcher(*arguments)
        compiled, *others = dispatcher.overloads.values()
        if others and checking:
            raise TypeError(f"{function.__name__} was called with two sets of types")
        entry_point = compiled.entry_point
        return result

    checking = numba.config.BOUNDSCHECK
    return cast(Function, wraps(dispatcher)(call))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined into them."""
    return cast(Function, numba.extending.register_jitable(forceinline=True, **_FLAGS)(function))
