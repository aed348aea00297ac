"""Save the user's work and exit when Ctrl-C, another signal or a lost display ends the process.

Raising an exception would not work: Python swallows one that is raised inside a finalizer or a
callback from C, and compiling is full of both. So the handler itself saves and exits.
"""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from retro3d.app import background
from retro3d.errors import FileError
from retro3d.formats.output import remove_unfinished
from retro3d.sdl.x11 import on_lost_display

_SIGNAL_NAMES = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGBREAK")
_SIGNALS = [getattr(signal, name) for name in _SIGNAL_NAMES if hasattr(signal, name)]
_CAPTURE_TIMEOUT = 20  # seconds

_exit_hooks: list[Callable[[], None]] = []


def install_exit_handlers() -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # nohup ignores SIGHUP, for example.
            signal.signal(number, lambda number, _frame: _save_and_exit(128 + number))
    on_lost_display(lambda: _save_and_exit(1, "the display was lost"))


@contextmanager
def saving_on_exit(save: Callable[[], None]) -> Iterator[None]:
    """Call `save` if the process has to end inside the block."""
    _exit_hooks.append(save)
    try:
        yield
    finally:
        _exit_hooks.remove(save)


def _save_and_exit(code: int, cause: str = "") -> NoReturn:
    try:
        with suppress(ValueError):  # Only the main thread may set a handler.
            for number in _SIGNALS:
                signal.signal(number, lambda *_: None)  # A second signal must not stop the saving.
        if cause:
            _print_error(cause)
        for save in _exit_hooks:
            try:
                save()
            except FileError as error:
                _print_error(str(error))
        background.finish(timeout=_CAPTURE_TIMEOUT)
        remove_unfinished()
    finally:
        os._exit(code)


def _print_error(message: str) -> None:
    # Bypass sys.stderr, which the signal may have interrupted in the middle of a write.
    with suppress(OSError):
        os.write(2, f"Error\n{message}\n".encode(errors="replace"))
