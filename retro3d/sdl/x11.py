"""Detect the loss of the X server. SDL does not report it, and Xlib just ends the process."""

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

_Handler = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)
_handlers: list[object] = []  # This keeps them alive, since Xlib holds only their addresses.


def on_lost_display(leave: Callable[[], NoReturn]) -> None:
    """Have `leave` end the process in Xlib's place."""
    if os.environ.get("DISPLAY"):
        with suppress(OSError):  # Without Xlib there is no X display to lose.
            _handlers.append(_Handler(lambda _display: leave()))
            ctypes.CDLL("libX11.so.6").XSetIOErrorHandler(_handlers[-1])
