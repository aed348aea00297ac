"""Execute a user's Python file to get its scene, and report what goes wrong in it."""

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
from retro3d.scenes.user.adapter import as_scene, isolated

# The file runs under this name. Its own could shadow a real module, and __main__ is taken.
_MODULE = "__scene__"
_is_loading = ContextVar("is_loading", default=False)


class ProgramError(Exception):
    """The user's file failed while it was being loaded. The message is ready to print."""


class _RunCalled(BaseException):
    """This stops the file where it calls `retro3d.run`, since the command runs the scene."""


class Program(NamedTuple):
    code: bytes
    has_changed: bool = False  # since the recording that is being replayed


def read_program(path: FilePath) -> Program:
    return Program(read_bytes(path, limits.TEXT_FILE_BYTES))


def hand_over(scene: Any) -> None:
    """Stop a file that is being loaded from opening a window of its own."""
    if _is_loading.get():
        raise _RunCalled(scene)


def load_program(path: str, seed: int, source: Files, shared_random: bool) -> Scene:
    """Execute the file with seeded random numbers, and return its scene. Raise ProgramError."""
    from retro3d.scenes.user.random_state import seed_random

    # This refuses a damaged recording. The result is ignored: a recording must not choose the code.
    source.resolve([path])
    program = source.load(read_program, path)
    _keep_numba_caches_apart()
    seed_random(seed)
    try:
        module, run_argument = _execute(program.code, path)
        scene = as_scene(_make_scene(module, run_argument, seed))
    except Exception as error:
        plain = "".join(traceback.format_exception_only(error)).rstrip()
        if not getattr(error, "filename", None):  # A syntax error names its own file and line.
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
    """Use a separate cache, since Numba stores the module's name, which `python FILE` changes."""
    import numba

    from retro3d.kernels.cache import cache_folder

    numba.config.CACHE_DIR = os.fspath(cache_folder() / "programs")


def _execute(code: bytes, path: str) -> tuple[ModuleType, Any]:
    """Run the code as `python FILE` would. Return its module and what it gave to `retro3d.run`."""
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = os.fspath(Path(path).absolute())
    if (folder := os.fspath(Path(path).resolve().parent)) not in sys.path:
        sys.path.insert(0, folder)
    saved_argv, sys.argv = sys.argv, [path]
    token = _is_loading.set(True)
    try:
        exec(compile(code, module.__file__, "exec", dont_inherit=True), vars(module))
    except _RunCalled as stop:
        return module, stop.args[0]
    finally:
        sys.argv = saved_argv
        _is_loading.reset(token)
    return module, None


def _make_scene(module: ModuleType, run_argument: Any, seed: int) -> Any:
    """Instantiate the file's one Scene subclass, not counting imported ones or base classes."""
    classes = {each for each in vars(module).values() if isinstance(each, type)}
    defined = {each for each in classes if issubclass(each, Scene) and each.__module__ == _MODULE}
    leaves = defined - {base for each in defined for base in each.__mro__[1:]}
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
    if run_argument is None:
        raise TypeError(cause)
    return run_argument


def user_traceback(error: BaseException) -> str:
    """Format the traceback from where it enters the user's file. It is empty if it never does."""
    entry = error.__traceback__
    while entry and entry.tb_frame.f_globals.get("__name__") != _MODULE:
        entry = entry.tb_next
    if entry is None:
        return ""
    return _printable_lines("".join(traceback.format_exception(type(error), error, entry)))


def _printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.splitlines()))
