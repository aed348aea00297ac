"""Compile kernels ahead of their first call, so that a running game never stalls for one.

Kernels declare their types and register themselves on import, so the list of what to compile makes
itself. This process works through the list from the front. Where there is a second core, a worker
process (this module, run as a program) works from the back, and then compiles the rest of the
package. The two share nothing but cache files. Neither waits for the other, and at worst both
compile the same kernel. A frozen game has no worker, so it compiles every kernel that it ships.

Numba is imported inside the functions, so that `--help` does not load it.
"""

import atexit
import fnmatch
import gc
import os
import pkgutil
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType
from typing import TYPE_CHECKING

import retro3d
from retro3d import kernels

if TYPE_CHECKING:
    from retro3d.kernels.jit import Kernel
    from retro3d.kernels.signatures import Signature

#: A variant is a kernel with one of its signatures. Each variant is compiled separately.
Variant = tuple["Kernel", "Signature"]

_PACKAGE = Path(__file__).resolve().parents[1]
_BUNDLED_SCENE_MODULES = "retro3d.scenes.*.scene"
WINDOW_PACKAGES = ("retro3d.gfx.draw2d", "retro3d.gfx.post")  # menus and video modes need them
_KERNEL_DECORATOR = re.compile(r"^@(kernel|parallel_job)\b", re.MULTILINE)
_KILL_TIMEOUT = 2.0  # seconds

_workers: list[subprocess.Popen[bytes]] = []  # There is at most one.


def missing_for_window(scene: object) -> list[Variant]:
    """Return what to compile before a scene's first frame, and start the worker if it has work."""
    from retro3d.kernels.cache import module_files

    if hasattr(sys, "frozen"):
        for name in module_files():
            import_module(name)
        return missing_variants()
    is_users_scene = not fnmatch.fnmatch(type(scene).__module__, _BUNDLED_SCENE_MODULES)
    if is_users_scene:
        _import_packages(["retro3d.gfx.mesh"])  # A user's scene may draw its first mesh any time.
    _import_scene_packages()
    _import_packages(WINDOW_PACKAGES)
    if not missing_variants() and _complete_marker().exists():
        return []
    if is_users_scene:
        # Import the whole renderer or scene behind each public name, since it may import lazily.
        names = names_in(_game_code()).intersection(dir(retro3d))
        homes = {getattr(retro3d, name).__module__.rpartition(".")[0] for name in names}
        _import_packages(fnmatch.filter(homes, "retro3d.*.*"))
    start_worker()
    return missing_variants()


def names_in(codes: Iterable[CodeType]) -> set[str]:
    """Return the globals, attributes and imports that code mentions, nested functions included.

    A game is taken to use every public name among these, both here and in the PyInstaller hook.
    """
    names: set[str] = set()
    for code in codes:
        names.update(code.co_names, names_in(c for c in code.co_consts if isinstance(c, CodeType)))
    return names


def _game_code() -> list[CodeType]:
    """Return the code of every function in the user's modules that import retro3d or its Scene."""
    held = {id(retro3d), id(retro3d.Scene)}
    modules = [each for name, each in sys.modules.copy().items() if name.split(".")[0] != "retro3d"]
    namespaces = [getattr(module, "__dict__", {}) for module in modules]
    namespaces = [each for each in namespaces if not held.isdisjoint(map(id, [*each.values()]))]
    # A function refers to its module's namespace, however it is decorated or stored.
    return [f.__code__ for f in gc.get_referrers(*namespaces) if type(f) is FunctionType]


def _complete_marker() -> Path:
    """Return the file that the worker leaves once it has compiled all of this version."""
    from retro3d.kernels.cache import cache_folder, package_digest

    return cache_folder() / f"complete-{package_digest()}-marker"


def compile_variants(variants: list[Variant]) -> None:
    """Compile variants in order, skipping those that the other process has cached meanwhile.

    Another thread can cancel the rest by emptying the list.
    """
    for kernel, signature in variants:
        if not kernel.is_ready(signature):
            kernel.compile(signature)


def fraction_ready(variants: list[Variant]) -> float:
    """Return how much of a list is compiled, by either process, from 0 to 1."""
    return sum(kernel.is_ready(signature) for kernel, signature in variants) / len(variants)


def _bundled_kernels() -> list["Kernel"]:
    from numba import config

    from retro3d.kernels.jit import KERNELS

    if config.DISABLE_JIT:
        return []
    return [kernel for kernel in KERNELS if kernel.py_func.__module__.startswith("retro3d.")]


def missing_variants() -> list[Variant]:
    """Return the variants of the imported kernels that are not in the cache. Nothing is loaded."""
    variants = [(kernel, each) for kernel in _bundled_kernels() for each in kernel.declared()]
    return [(kernel, each) for kernel, each in variants if not kernel.is_ready(each)]


def _import_packages(names: Iterable[str]) -> None:
    for name in names:
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            import_module(module.name)


def _scene_modules() -> list[str]:
    return fnmatch.filter(list(sys.modules), _BUNDLED_SCENE_MODULES)


def _import_scene_packages() -> None:
    """Import the whole of each bundled scene that is in use, since a scene may import lazily."""
    _import_packages(name.rpartition(".")[0] for name in _scene_modules())


def assist_compiling() -> None:
    """From now on, let a cache miss start the worker and show a message on the terminal."""
    kernels.compile_hook = _assisted_compile


@contextmanager
def _assisted_compile() -> Iterator[None]:
    start_worker()
    count = sum(len(kernel.overloads) for kernel in _bundled_kernels())
    message = f"Compiling kernels for the first run: {count} ready"
    _show_status(message)
    try:
        yield
    finally:
        _show_status(" " * len(message))


def _show_status(line: str) -> None:
    if sys.__stderr__ and sys.__stderr__.isatty():  # A progress bar may have replaced `sys.stderr`.
        print(line, end="\r", file=sys.__stderr__, flush=True)


def start_worker() -> None:
    """Start the worker process, unless it was started already or could not help."""
    from retro3d.kernels.cache import cache_folder
    from retro3d.kernels.threads import MAX_THREADS

    folder = cache_folder()
    is_allowed = not (os.environ.get("RETRO3D_NO_WORKER") or hasattr(sys, "frozen"))
    can_help = MAX_THREADS > 1 and os.access(folder, os.W_OK) and _bundled_kernels()
    if _workers or not (is_allowed and can_help and sys.executable):
        return
    modules = dict.fromkeys(kernel.py_func.__module__ for kernel in _bundled_kernels())
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.IDLE_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
    with suppress(OSError):  # Without the worker, compiling only takes longer.
        _complete_marker().unlink(missing_ok=True)
        worker = subprocess.Popen(
            [sys.executable, "-m", __name__, *modules, *_scene_modules()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=_PACKAGE.parent,  # `-m` imports from here: this copy of retro3d, and no user's file
            env=os.environ | {"NUMBA_CACHE_DIR": str(folder.parent.resolve())},
            creationflags=flags,
        )
        _workers.append(worker)


@atexit.register
def stop_worker() -> None:
    """End the worker process. The kernels that it has finished stay in the cache."""
    while _workers:
        worker = _workers.pop()
        worker.kill()
        with suppress(subprocess.TimeoutExpired):
            worker.wait(_KILL_TIMEOUT)


def _work(modules: list[str]) -> None:
    """Compile the whole package, starting with what the main process needs soonest."""
    if sys.platform != "win32":
        os.nice(10)
    from retro3d.kernels.cache import write

    # Compile the main process's own list, from the back.
    for name in modules:
        import_module(name)
    _import_scene_packages()
    compile_variants(missing_variants()[::-1])

    # Compile what it will add to that list if it opens a window.
    _import_packages(WINDOW_PACKAGES)
    compile_variants(missing_variants()[::-1])

    # Compile every other kernel.
    for path in sorted(_PACKAGE.rglob("*.py")):
        if _KERNEL_DECORATOR.search(path.read_text("utf-8")):
            import_module(".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts))
    compile_variants(missing_variants())
    write(_complete_marker(), None)


if __name__ == "__main__":
    _work(sys.argv[1:])
