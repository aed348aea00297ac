"""The disk cache of compiled kernels. A damaged or unwritable file only costs a compile.

Numba's own cache is not enough. It notices a change only in a kernel's own file, so it keeps stale
code when a helper or a constant changes in another. It also fails on a damaged file or a full disk.

A file is named after the code that it came from, and never after the package's path, so a program
keeps its cache when it moves, and several versions can share a folder.
"""

import hashlib
import os
import pickle
import re
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

_PACKAGE = Path(__file__).resolve().parents[1]
_IMPORT = re.compile(r"\nfrom (retro3d[\w.]*) import (\([^)]*\)|.*)")
_HAS_SOURCE = __file__.endswith(".py") and not hasattr(sys, "frozen")
_MAX_OTHER_VERSIONS = 16  # This many files of one name are kept for other versions of the source.
_MAX_OTHER_FOLDERS = 3
_MAX_UNUSED_SECONDS = 14 * 24 * 3600
_DIGEST_LENGTH = 16


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_DIGEST_LENGTH]


@cache
def module_files() -> dict[str, str]:
    """Return the file of each of the package's modules, by the module's name."""
    files = {}
    for folder, subfolders, names in os.walk(_PACKAGE):
        subfolders[:] = set(subfolders) - {"__pycache__"}
        package = "retro3d" + folder.removeprefix(str(_PACKAGE)).replace(os.sep, ".")
        for name in sorted(names, reverse=True):  # Source replaces bytecode, as it does in Python.
            stem, _, suffix = name.partition(".")
            if suffix in ("py", "pyc"):
                files[f"{package}.{stem}".removesuffix(".__init__")] = folder + os.sep + name
    return files


@cache
def _content(module: str) -> bytes:
    with open(module_files()[module], "rb") as file:  # noqa: PTH123  # `Path` is slower.
        return file.read()


@cache
def _file_digest(module: str) -> str:
    return _digest(_content(module))


@cache
def _imports(module: str) -> set[str]:
    """Return the package's modules that a module imports at its top level."""
    found = set()
    for parent, names in _IMPORT.findall("\n" + _content(module).decode()):
        found |= {parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))}
    return found & module_files().keys() - {"retro3d"}


@cache
def package_digest() -> str:
    """Return a hash of all of the package's code, or of the program if the code is built in."""
    digests = "".join(map(_file_digest, sorted(module_files())))
    return _digest(digests.encode() or Path(sys.executable).read_bytes())


@cache
def source_digest(module: str) -> str:
    """Return a hash of a module and of all that it imports from the package, however indirectly."""
    if module not in module_files() and _HAS_SOURCE:  # This is a test's or a tool's module.
        own = Path(sys.modules[module].__file__ or "").read_bytes()
        return _digest(own + package_digest().encode())
    if not _HAS_SOURCE:
        return package_digest()
    modules = [module]
    for each in modules:
        modules += _imports(each).difference(modules)
    return _digest("".join(map(_file_digest, sorted(modules))).encode())


@cache
def cache_folder() -> Path:
    """Return the cache folder for this Python and Numba, and delete those no longer in use."""
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("retro3d", False))
    toolchain = _digest(ascii((sys.version, numba.__version__, numba.config.BOUNDSCHECK)).encode())
    if not _HAS_SOURCE:  # A shipped game deletes no folder, and no other program deletes its own.
        folder = root / f"kernels-{toolchain}-{package_digest()}"
    else:
        folder = root / f"kernels-{toolchain}"
        _delete_unused_folders(folder)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
    return folder


def _delete_unused_folders(kept: Path) -> None:
    with suppress(OSError):
        others = set(kept.parent.glob("kernels-" + "[0-9a-f]" * _DIGEST_LENGTH)) - {kept}
        ages = sorted((time.time() - other.stat().st_mtime, other) for other in others)
        for rank, (age, other) in enumerate(ages):
            if rank >= _MAX_OTHER_FOLDERS or age > _MAX_UNUSED_SECONDS:
                shutil.rmtree(other, ignore_errors=True)


def _read(path: Path) -> Any:
    """Return the value in a cache file, or None if the file is missing or fails its checksum."""
    with suppress(OSError):
        stored = path.read_bytes()
        digest, content = stored[:_DIGEST_LENGTH], stored[_DIGEST_LENGTH:]
        if digest == _digest(content).encode():
            return pickle.loads(content)
    return None


def write(path: Path, value: Any) -> None:
    """Write the file NAME-SOURCE-VARIANT, and delete the oldest of that name from other sources."""
    content = dumps(value)
    name, source, _ = path.name.split("-")
    partial = path.with_name(f"{path.name}.{os.getpid()}")
    with suppress(OSError):
        others = [other for other in path.parent.glob(f"{name}-*") if source not in other.name]
        for other in sorted(others, key=os.path.getmtime)[:-_MAX_OTHER_VERSIONS]:
            other.unlink()
    with suppress(OSError):
        # A file that exists counts as compiled, so a killed process must not leave half of one.
        partial.write_bytes(_digest(content).encode() + content)
        partial.replace(path)
    with suppress(OSError):
        partial.unlink()


class KernelCache(NullCache):
    """A kernel's cache, with one file for each signature."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__
        self._name = f"{function.__module__}.{function.__name__}"

    def _path(self, signature: Any) -> Path:
        """Return where the code for a signature, this source and this processor is stored."""
        processor = cpu_target.target_context.codegen().magic_tuple()
        variant = _digest(ascii((signature, processor)).encode())
        return cache_folder() / f"{self._name}-{source_digest(self._module)}-{variant}.nbc"

    def __contains__(self, signature: Any) -> bool:
        return self._path(signature).exists()

    def load_overload(self, signature: Any, context: Any) -> Any:
        if stored := _read(self._path(signature)):
            context.refresh()
            return CompileResult._rebuild(context, *stored)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        write(self._path(signature), compiled._reduce())
