"""Print messages and tables, on streams that may be closed, full, or unable to show a character."""

import errno
import io
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import click

from retro3d.errors import FileError, printable


def announce(kind: str, message: str) -> None:
    """Print `Error` or `Warning` on a line of its own, as cub3D does, and then the message."""
    with suppress(OSError):  # If stderr is broken, the exit code has to be enough.
        click.secho(kind, fg="red" if kind == "Error" else "yellow", bold=True, err=True)
        click.echo(message, err=True)


def print_table(names: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
    """Print a table whose first `left` columns are aligned left. Markup is not interpreted."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, name in enumerate(names):
        table.add_column(name, justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    width = None if sys.stdout.isatty() else 200
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


class _RedirectedOutput(io.FileIO):
    """This wraps standard output when it is a file or a pipe, to report a failed write clearly."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough, and click ends quietly. Python will
            # flush once more on its way out, so give that somewhere to go.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            raise
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL:
                # This is how Windows reports a broken pipe.
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise FileError(f"standard output can't be written: {error.strerror}") from None


def prepare_streams() -> None:
    """Make standard output report failed writes, and make both streams accept any character."""
    is_replaced = sys.stdout is not sys.__stdout__  # as by a notebook
    if sys.stdout is None:
        # It is closed. A read-only stand-in makes printing a result an error, not a silent loss.
        sys.stdout = _redirected_stream(os.open(os.devnull, os.O_RDONLY), "utf-8")
    elif not (is_replaced or sys.stdout.isatty()):
        sys.stdout = _redirected_stream(sys.stdout.fileno(), sys.stdout.encoding)
    if sys.stderr is None:
        sys.stderr = io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console may lack a character of a user's file


def _redirected_stream(descriptor: int, encoding: str) -> io.TextIOWrapper:
    # Always use a buffer: without one, as under `python -u`, a short write goes unnoticed.
    return io.TextIOWrapper(
        io.BufferedWriter(_RedirectedOutput(descriptor, "w", closefd=False)), encoding
    )


def flush_streams() -> bool:
    """Flush both streams, and return whether all that was printed has been written."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, FileError):
        return False
    return True
