"""Running a user's Python file to get its scene, and reporting what goes wrong in it."""

import inspect
import os
import sys
import traceback
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from retro3d import limits
from retro3d.errors import printable
from retro3d.formats.source import FilePath, Files, read_bytes
from retro3d.scenes.base import Scene
from retro3d.scenes.own.adapter import as_scene, isolated

# Not the file's own name, which may be that of a real module, nor __main__.
_MODULE = "__scene__"
_is_loading = ContextVar("is_loading", default=False)


class ProgramError(Exception):
    """The user's file failed while it was being loaded. The message is ready to print."""


class _HandedOver(BaseException):
    """The file has called `retro3d.run`, whose job the command does instead."""


class Program(NamedTuple):
    code: bytes
    has_changed: bool = False


def read_program(path: FilePath) -> Program:
    return Program(read_bytes(path, limits.TEXT_FILE_BYTES))


def hand_over(scene: Any) -> None:
    """Stop a file that is being loaded from opening a window of its own."""
    if _is_loading.get():
        raise _HandedOver(scene)


def load_program(path: str, seed: int, source: Files, shared_random: bool) -> Scene:
    from retro3d.scenes.own.chance import seed_random

    source.resolve([path])  # refuses a damaged recording; the path that it offers is not trusted
    program = source.load(read_program, path)
    _keep_numba_caches_apart()
    seed_random(seed)
    try:
        module, handed = _execute(program.code, path)
        scene = as_scene(_make_scene(module, handed, seed))
    except Exception as error:
        plain = "".join(traceback.format_exception_only(error)).rstrip()
        if not getattr(error, "filename", None):  # a syntax error names its place itself
            plain = f"{path}: {error}"
        raise ProgramError(user_traceback(error) or _printable_lines(plain)) from None
    if scene.title == Scene.title:
        scene.title = Path(path).stem
    if program.has_changed:
        warning = printable(f"{path}: has changed since the recording, so the run may differ")
        scene.warnings = [*scene.warnings, warning]
    if shared_random and b"random" in program.code:
        warning = "this is an older recording: if the scene draws with `random`, the run may differ"
        scene.warnings = [*scene.warnings, warning]
    return scene if shared_random else isolated(scene)


def _keep_numba_caches_apart() -> None:
    """Numba's cache names a function's module, and `python FILE` knows the file by another name."""
    import numba

    from retro3d.kernels.cache import cache_folder

    numba.config.CACHE_DIR = os.fspath(cache_folder() / "programs")


def _execute(code: bytes, path: str) -> tuple[ModuleType, Any]:
    """As `python FILE` would, but for its name. Also returns what it gave to `retro3d.run`."""
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = os.fspath(Path(path).absolute())
    if (folder := os.fspath(Path(path).resolve().parent)) not in sys.path:
        sys.path.insert(0, folder)
    arguments, sys.argv, token = sys.argv, [path], _is_loading.set(True)
    try:
        exec(compile(code, module.__file__, "exec", dont_inherit=True), vars(module))
    except _HandedOver as stop:
        return module, stop.args[0]
    finally:
        sys.argv = arguments
        _is_loading.reset(token)
    return module, None


def _make_scene(module: ModuleType, handed: Any, seed: int) -> Any:
    """The file's one subclass, not counting those that it imports or only builds on."""
    classes = {each for each in vars(module).values() if isinstance(each, type)}
    own = {each for each in classes if issubclass(each, Scene) and each.__module__ == _MODULE}
    leaves = own - {base for each in own for base in each.__mro__[1:]}
    if len(leaves) == 1:
        signature = inspect.signature(kind := leaves.pop())
        arguments = {"seed": seed} if "seed" in signature.parameters else {}
        try:
            signature.bind(**arguments)
        except TypeError as error:
            cause = f"{kind.__name__} must take no arguments but `seed`: {error}"
        else:
            return kind(**arguments)
    elif leaves:
        cause = f"defines several scenes: {', '.join(sorted(each.__name__ for each in leaves))}"
    else:
        cause = "defines no subclass of retro3d.Scene"
    if handed is None:
        raise TypeError(cause)
    return handed


def user_traceback(error: BaseException) -> str:
    """The traceback from where it enters the user's file, or nothing if it never does."""
    entry = error.__traceback__
    while entry and entry.tb_frame.f_globals.get("__name__") != _MODULE:
        entry = entry.tb_next
    if entry is None:
        return ""
    return _printable_lines("".join(traceback.format_exception(type(error), error, entry)))


def _printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.splitlines()))
