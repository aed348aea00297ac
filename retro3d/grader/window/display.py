"""A private X display, on which a program can open its window unseen."""

import math
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Self

import Xlib.display
from PIL import Image
from Xlib import XK, X
from Xlib.error import ConnectionClosedError, XError
from Xlib.ext import composite, damage
from Xlib.protocol.event import ClientMessage
from Xlib.xauth import FamilyLocal
from Xlib.xobject.drawable import Window

from retro3d.errors import DisplayError

_SCREEN = "1920x1080x24"
# Left to itself, Xvfb starts at 0, and in a container it can take that number from the desktop.
_NUMBERS = range(1000, 59_000)
_REPEAT_SECONDS = 0.03
_ALL_PLANES = 2**32 - 1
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
        self._connection = _connect(number, self.environment["XAUTHORITY"])
        self._windows: list[Window] = []
        self._frames = 0
        # A window can close at any moment, so a request about it may fail without harm.
        self._connection.set_error_handler(lambda *_: None)
        self._connection.damage_query_version()
        self._root = self._connection.screen().root
        self._root.change_attributes(event_mask=X.SubstructureNotifyMask)
        # Each window gets a buffer of its own, so even one that overhangs the screen can be read.
        self._root.composite_redirect_subwindows(composite.RedirectManual)
        self._connection.sync()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def opened_windows(self) -> list[Window]:
        """Return the windows that have opened since `reset`, even those that have closed again."""
        self._read_events()
        return self._windows

    def frames(self) -> int:
        """Return a count that grows by one if the program has drawn since the last call."""
        self._read_events()
        return self._frames

    def size(self) -> tuple[int, int]:
        """Return the width and height of the main window, or zeros if there is none."""
        return self._main_window()[1]

    def screenshot(self, top: float = 0, bottom: float = 1) -> Image.Image | None:
        """Return the main window's picture, or its rows between two fractions of its height."""
        window, (width, height) = self._main_window()
        size = width, max(int((bottom - top) * height), 1)
        with suppress(XError):
            if window:
                reply = window.get_image(0, int(top * height), *size, X.ZPixmap, _ALL_PLANES)
                return Image.frombytes("RGB", size, reply.data, "raw", "BGRX")
        return None

    def is_drawn(self) -> bool:
        """Return whether the main window's middle row has several colors, as walls give it."""
        row = self.screenshot(0.5, 0.5)
        return row is not None and row.getcolors(1) is None

    def hold(self, keys: Sequence[str], seconds: float, repeat: bool = True) -> None:
        """Hold down keys, named as in X, such as "Left". They repeat with no first delay.

        The server keeps the time, so a short tap stays short even if we are kept waiting.
        """
        # Keys go to the window under the pointer. Focus is a last resort, since a program that
        # then captures the mouse sees it jump.
        window = self._main_window()[0]
        if window and self._root.query_pointer().child != window:
            window.set_input_focus(X.RevertToPointerRoot, X.CurrentTime)
        codes = [self._connection.keysym_to_keycode(XK.string_to_keysym(key)) for key in keys]
        repeats = math.ceil(seconds / _REPEAT_SECONDS) if repeat else 1
        for _ in range(repeats):
            for code in codes:
                self._connection.xtest_fake_input(X.KeyPress, code)
            for code in codes:
                delay = round(1000 * seconds / repeats) if code == codes[0] else 0
                self._connection.xtest_fake_input(X.KeyRelease, code, time=delay)
        self._connection.sync()

    def click(self) -> None:
        self._connection.xtest_fake_input(X.ButtonPress, X.Button1)
        self._connection.xtest_fake_input(X.ButtonRelease, X.Button1, time=100)
        self._connection.sync()

    def move_pointer(self, x: int, y: int) -> None:
        self._root.warp_pointer(x, y)
        self._connection.sync()

    def press_close_button(self) -> None:
        """Send the main window the message that a window manager would."""
        if window := self._main_window()[0]:
            protocols, delete = map(self._connection.get_atom, ("WM_PROTOCOLS", "WM_DELETE_WINDOW"))
            data = (32, [delete, X.CurrentTime, 0, 0, 0])
            window.send_event(ClientMessage(window=window, client_type=protocols, data=data))
            self._connection.sync()

    def reset(self) -> None:
        """Forget the last program's windows. Call it after that program has ended."""
        self.opened_windows().clear()

    def close(self) -> None:
        with suppress(ConnectionClosedError):
            self._connection.close()
        self._server.kill()
        self._server.wait()
        self._cookie.close()

    def _read_events(self) -> None:
        self._connection.sync()
        for _ in range(self._connection.pending_events()):
            event = self._connection.next_event()
            if event.type == X.MapNotify:
                self._windows.append(event.window)
                event.window.damage_create(damage.DamageReportNonEmpty)
            elif event.type == self._connection.extension_event.DamageNotify:
                self._frames += 1
                self._connection.damage_subtract(event.damage)  # This asks for the next report.
        self._connection.flush()

    def _main_window(self) -> tuple[Window | None, tuple[int, int]]:
        """Return the largest open window and its size. A minimap may have a window of its own."""
        sizes: dict[Window | None, tuple[int, int]] = {None: (0, 0)}
        for window in self.opened_windows():
            with suppress(XError):
                geometry = window.get_geometry()
                sizes[window] = geometry.width, geometry.height
        return max(sizes.items(), key=lambda each: math.prod(each[1]))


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
