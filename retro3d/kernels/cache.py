"""Compiled kernels on disk. A file that is damaged, or can't be written, only costs a compile.

Numba's own cache won't do. It notices a change only in a kernel's own file, and keeps stale code
when a helper or a constant changes in another. It also stops at a damaged file or a full disk.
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
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from retro3d.kernels import misses

Value = TypeVar("Value")
_PACKAGE = Path(__file__).resolve().parents[1]
_IMPORT = re.compile(r"^from retro3d([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_OTHER_FOLDERS_KEPT, _SECONDS_KEPT = 3, 14 * 24 * 3600
_DIGEST_LENGTH = 16


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_DIGEST_LENGTH]


@cache
def _imported_files(path: Path, package: Path) -> list[Path]:
    files = []
    for module, names in _IMPORT.findall(path.read_text("utf-8")):
        home = package.joinpath(*module.split("."))
        files += [home / "__init__.py"] if module else []
        files += [home.with_suffix(".py"), *(home / f"{n}.py" for n in re.findall(r"\w+", names))]
    return [file for file in files if file.is_file()]


@cache
def source_digest(path: Path, package: Path = _PACKAGE) -> str:
    """A name for this exact text of a file, and of all that it imports from the package."""
    files = [path]
    for file in files:
        files += set(_imported_files(file, package)).difference(files)
    return _digest(b"".join(file.read_bytes() for file in sorted(files)))


@cache
def cache_folder() -> Path:
    """One for each installation. Those that have gone out of use are deleted."""
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("retro3d", False))
    installation = (_PACKAGE, sys.version, numba.__version__, numba.config.BOUNDSCHECK)
    folder = root / f"kernels-{_digest(ascii(installation).encode())}"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
    with suppress(OSError):
        others = set(root.glob("kernels-" + "[0-9a-f]" * _DIGEST_LENGTH)) - {folder}
        ages = sorted((time.time() - other.stat().st_mtime, other) for other in others)
        for rank, (age, other) in enumerate(ages):
            if rank >= _OTHER_FOLDERS_KEPT or age > _SECONDS_KEPT:
                shutil.rmtree(other, ignore_errors=True)
    return folder


def _read(path: Path) -> Any:
    """A file is a digest of its content, and then the content. None if it is missing or damaged."""
    with suppress(OSError):
        stored = path.read_bytes()
        digest, content = stored[:_DIGEST_LENGTH], stored[_DIGEST_LENGTH:]
        if digest == _digest(content).encode():
            return pickle.loads(content)
    return None


def _write(path: Path, value: Any) -> None:
    """Files are named NAME-SOURCE-VARIANT. Those of the same name from another source go."""
    content, (name, source, _) = dumps(value), path.name.split("-")
    with suppress(OSError):
        for other in path.parent.glob(f"{name}-*"):
            if source not in other.name:
                other.unlink()
        # A reader that meets half of it finds the digest wrong, so this need not be atomic.
        path.write_bytes(_digest(content).encode() + content)


def read_once(reader: Callable[[Path], Value], path: Path) -> Value:
    """What a reader makes of a file that ships with retro3d, kept among the kernels."""
    code = source_digest(Path(sys.modules[reader.__module__].__file__ or "").resolve())
    source = _digest(code.encode() + path.read_bytes())
    kept = cache_folder() / f"{path.name}-{source}-{np.__version__}"
    if (value := _read(kept)) is None:
        _write(kept, value := reader(path))
    return cast(Value, value)


class KernelCache(NullCache):
    """A file for each set of argument types."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._source = Path(sys.modules[function.__module__].__file__ or "").resolve()
        self._name = f"{function.__module__}.{function.__name__}"

    def _path(self, signature: Any, codegen: Any) -> Path:
        variant = _digest(ascii((signature, codegen.magic_tuple())).encode())
        return cache_folder() / f"{self._name}-{source_digest(self._source)}-{variant}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        if stored := _read(self._path(signature, context.codegen())):
            context.refresh()
            return CompileResult._rebuild(context, *stored)
        misses.has_missed = True
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        _write(self._path(signature, compiled.codegen), compiled._reduce())
