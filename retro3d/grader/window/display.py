"""A private X display, on which a program can open its window unseen."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from typing import IO, Self

import Xlib.display
from Xlib import X
from Xlib.error import ConnectionClosedError
from Xlib.xauth import FamilyLocal
from Xlib.xobject.drawable import Window

from retro3d.errors import DisplayError

_SCREEN = "1920x1080x24"
# Left to itself, Xvfb starts at 0, and in a container it can take that number from the desktop.
_NUMBERS = range(1000, 59_000)
_SCHEME = b"MIT-MAGIC-COOKIE-1"
_ENVIRONMENT_LOCK = threading.Lock()


def why_no_display() -> str:
    """Return why this machine can't have a private display, or an empty string if it can."""
    if sys.platform != "linux":
        return "Windows can be watched only on Linux."
    if not shutil.which("Xvfb"):
        return "Xvfb is not installed. On Debian and Ubuntu, its package is xvfb."
    return ""


class PrivateDisplay:
    """A PrivateDisplay is an Xvfb server with no window manager, for one program at a time.

    It leaves no file, listens on no TCP port, admits only this user, and ends when we do.
    """

    def __init__(self) -> None:
        number = secrets.choice(_NUMBERS)
        self._cookie = _make_cookie(number)
        #: The variables to add to a program's environment.
        self.environment = {
            "DISPLAY": f":{number}",
            "XAUTHORITY": f"/proc/{os.getpid()}/fd/{self._cookie.fileno()}",
            "XDG_SESSION_TYPE": "x11",  # or GLFW would prefer the desktop's Wayland
        }
        self._server = _start_server(number, self.environment["XAUTHORITY"])
        self.connection = _connect(number, self.environment["XAUTHORITY"])
        self._windows: list[Window] = []
        self.connection.screen().root.change_attributes(event_mask=X.SubstructureNotifyMask)
        self.connection.sync()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def opened_windows(self) -> list[Window]:
        """Return the windows that have opened since `reset`, even those that have closed again."""
        self.connection.sync()
        while self.connection.pending_events():
            event = self.connection.next_event()
            if event.type == X.MapNotify:
                self._windows.append(event.window)
        return self._windows

    def reset(self) -> None:
        """Forget the last program's windows. Call it after that program has ended."""
        self.opened_windows().clear()

    def close(self) -> None:
        with suppress(ConnectionClosedError):
            self.connection.close()
        self._server.kill()
        self._server.wait()
        self._cookie.close()


def _make_cookie(number: int) -> IO[bytes]:
    """Return a nameless Xauthority file with a new password for the display."""
    fields = [socket.gethostname().encode(), b"%d" % number, _SCHEME, secrets.token_bytes(16)]
    file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
    file.write(FamilyLocal.to_bytes(2) + b"".join(len(f).to_bytes(2) + f for f in fields))
    return file


def _start_server(number: int, cookie: str) -> subprocess.Popen[bytes]:
    """Start Xvfb, and wait until it is ready."""
    # With no "unix" socket file, Linux's abstract socket remains, which vanishes with the server.
    options = ["-screen", "0", _SCREEN, "-nolisten", "tcp", "-nolisten", "unix", "-terminate"]
    server = subprocess.Popen(
        ["Xvfb", f":{number}", "-displayfd", "1", "-auth", cookie, *options],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert server.stdout
    with server.stdout as ready:
        if ready.readline():
            return server
    server.wait()
    raise DisplayError("Xvfb would not start. Run `Xvfb :99` to see why.")


def _connect(number: int, cookie: str) -> Xlib.display.Display:
    """Connect to the display. The library takes the cookie's path only from the environment."""
    with _ENVIRONMENT_LOCK:
        before = os.environ.get("XAUTHORITY")
        os.environ["XAUTHORITY"] = cookie
        try:
            return Xlib.display.Display(f"unix/:{number}")
        finally:
            del os.environ["XAUTHORITY"]
            os.environ.update({"XAUTHORITY": before} if before else {})
