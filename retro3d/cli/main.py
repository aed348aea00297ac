"""This is the `retro3d` command, which also turns each failure into a message and exit code."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import click

from retro3d.app import background
from retro3d.cli import options
from retro3d.cli.compare import bench, compare_command
from retro3d.cli.diff import diff
from retro3d.cli.grader import test_program
from retro3d.cli.maps import check, generate
from retro3d.cli.request import chosen_mode
from retro3d.cli.scene_command import scene_command
from retro3d.cli.signals import install_exit_handlers
from retro3d.cli.suggestions import suggestion
from retro3d.cli.terminal import announce, flush_streams, prepare_streams
from retro3d.errors import DisplayError, FileError, printable
from retro3d.scenes.registry import COMMANDS, SCENES
from retro3d.scenes.user.program import ProgramError, user_traceback

_INTERRUPTED = 130
_SCENE_COMMANDS = [scene_command(entry) for entry in COMMANDS.values()]


@click.group(
    commands=[*_SCENE_COMMANDS, check, generate, test_program, diff, compare_command(), bench],
    invoke_without_command=True,
    params=[*options.WINDOW_OPTIONS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=f"{options.PRESET_LIST}\n\n{options.example('retro3d play --res dos --dither')}",
)
@click.version_option(package_name="retro3d-engine")
@click.pass_context
def retro3d(context: click.Context, **values: Any) -> None:
    """A retro software renderer. With no command, a menu opens in the window."""
    if context.invoked_subcommand:
        if any(values.values()) or values["volume"] is not None:
            raise click.UsageError("put options after the command's name.")
        return
    from retro3d.app.audio import Audio
    from retro3d.app.screens.launcher import launch
    from retro3d.app.screens.loop import opened_window
    from retro3d.comparison.live import compare_in_window

    mode = chosen_mode(values, for_window=True)
    with (
        opened_window(mode, values["window"], values["fullscreen"]) as window,
        Audio(options.chosen_volume(values)) as audio,
    ):
        launch(window, mode, compare_in_window, audio)


@contextmanager
def _reporting_user_errors() -> Iterator[None]:
    """Turn an exception that passed through the user's file into a traceback of just that part."""
    try:
        yield
    except Exception as error:
        if report := user_traceback(error):
            raise ProgramError(report) from None
        raise


def run_command(arguments: list[str] | None = None) -> int:
    """Run a command line, or the process's own, and return its exit code."""
    words = sys.argv[1:] if arguments is None else arguments
    failure_code = SCENES[words[0]].failure_code if words and words[0] in SCENES else None
    try:
        with _reporting_user_errors():
            return int(retro3d.main(arguments, "retro3d", standalone_mode=False) or 0)
    except SystemExit as request:  # from a user's scene, or from click or rich at a broken pipe
        if isinstance(request.code, int | None):
            return int(request.code or 0)
        click.echo(str(request.code), err=True)
        return 1
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f"\nTry '{context.command_path} --help'." if context else ""
        announce("Error", printable(error.format_message()[:500]) + (suggestion(words) or hint))
        return failure_code or error.exit_code
    except (FileError, ProgramError) as error:
        announce("Error", str(error) + suggestion(words))
        return failure_code or 1
    except (DisplayError, OSError, MemoryError) as error:
        cause = "there is not enough memory" if isinstance(error, MemoryError) else str(error)
        announce("Error", cause)
        return 1
    except (click.Abort, KeyboardInterrupt) as error:
        if isinstance(error.__cause__, EOFError):  # which click takes for the user's Ctrl-D
            announce("Error", printable(f"some data ended too soon: {error.__cause__!r}"))
            return 1
        return _INTERRUPTED


def main() -> NoReturn:
    """Run the process's command line, and exit."""
    install_exit_handlers()
    prepare_streams()
    # A user's program keeps Python's own ways of collecting garbage and of ending.
    runs_no_user_code = "run" not in sys.argv[1:]
    if runs_no_user_code:
        # Importing and compiling make millions of objects that all live on. Looking through them
        # for garbage again and again takes a fifth of the start-up.
        gc.set_threshold(200_000, 50, 100)
    code = run_command()
    is_compiling = background.finish()  # a kernel that nobody needs any more
    if not flush_streams():
        os._exit(code or 1)  # Python would try again on its way out, and complain
    if runs_no_user_code:
        if is_compiling:
            os._exit(code)
        gc.freeze()  # nobody needs those objects taken apart at exit either
    sys.exit(code)
