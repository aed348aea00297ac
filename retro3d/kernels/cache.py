"""The disk cache of compiled kernels. A damaged or unwritable file only costs a compile.

Numba's own cache is not enough. It notices a change only in a kernel's own file, so it keeps stale
code when a helper or a constant changes in another. It also fails on a damaged file or a full disk.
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
_IMPORT = re.compile(r"^from retro3d([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_MAX_OTHER_FOLDERS = 3
_MAX_UNUSED_SECONDS = 14 * 24 * 3600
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
    """Return a hash of a file and of all that it imports from the package, however indirectly."""
    files = [path]
    for file in files:
        files += set(_imported_files(file, package)).difference(files)
    return _digest(b"".join(file.read_bytes() for file in sorted(files)))


@cache
def cache_folder() -> Path:
    """Return this installation's cache folder, and delete the folders that are no longer used."""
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
            if rank >= _MAX_OTHER_FOLDERS or age > _MAX_UNUSED_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
    return folder


def _read(path: Path) -> Any:
    """Return the value in a cache file, or None if the file is missing or fails its checksum."""
    with suppress(OSError):
        stored = path.read_bytes()
        digest, content = stored[:_DIGEST_LENGTH], stored[_DIGEST_LENGTH:]
        if digest == _digest(content).encode():
            return pickle.loads(content)
    return None


def _write(path: Path, value: Any) -> None:
    """Write the file NAME-SOURCE-VARIANT, and delete those of that name from an older source."""
    content = dumps(value)
    name, source, _ = path.name.split("-")
    partial = path.with_name(f"{path.name}.{os.getpid()}")
    with suppress(OSError):
        for other in path.parent.glob(f"{name}-*"):
            if source not in other.name:
                other.unlink()
        # A file that exists counts as compiled, so a killed process must not leave half of one.
        partial.write_bytes(_digest(content).encode() + content)
        partial.replace(path)
    with suppress(OSError):
        partial.unlink()


class KernelCache(NullCache):
    """A kernel's cache, with one file for each signature."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._source = Path(sys.modules[function.__module__].__file__ or "").resolve()
        self._name = f"{function.__module__}.{function.__name__}"

    def _path(self, signature: Any) -> Path:
        """Return where the code for a signature, this source and this processor is stored."""
        processor = cpu_target.target_context.codegen().magic_tuple()
        variant = _digest(ascii((signature, processor)).encode())
        return cache_folder() / f"{self._name}-{source_digest(self._source)}-{variant}.nbc"

    def __contains__(self, signature: Any) -> bool:
        return self._path(signature).exists()

    def load_overload(self, signature: Any, context: Any) -> Any:
        if stored := _read(self._path(signature)):
            context.refresh()
            return CompileResult._rebuild(context, *stored)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        _write(self._path(signature), compiled._reduce())
