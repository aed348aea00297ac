"""The `retro3d` command: its subcommands, and how each kind of failure ends."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import click

from retro3d.app import background
from retro3d.cli import options
from retro3d.cli.advice import advice_on
from retro3d.cli.bench import bench
from retro3d.cli.compare import compare_command
from retro3d.cli.diff import diff
from retro3d.cli.ending import handle_early_endings
from retro3d.cli.maps import check, generate
from retro3d.cli.program_test import test_program
from retro3d.cli.request import chosen_mode
from retro3d.cli.scene_command import example, scene_command
from retro3d.cli.streams import flush_streams, prepare_streams
from retro3d.cli.terminal import announce
from retro3d.errors import DisplayError, FileError, printable
from retro3d.scenes.own.program import ProgramError, own_traceback
from retro3d.scenes.registry import COMMANDS, SCENES

_INTERRUPTED = 130


@click.group(
    invoke_without_command=True,
    params=[*options.look_options(), *options.window_options(), *options.sound_options()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=f"{options.PRESET_LIST}\n\n{example('retro3d play --res dos --dither')}",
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

    mode = chosen_mode(values, for_window=True)
    with (
        opened_window(mode, values["window"], values["fullscreen"]) as window,
        Audio(options.chosen_volume(values)) as audio,
    ):
        launch(window, mode, audio)


for _command in (
    *map(scene_command, COMMANDS.values()),
    check,
    generate,
    test_program,
    diff,
    compare_command(),
    bench,
):
    retro3d.add_command(_command)


@contextmanager
def _blaming_the_users_file() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if report := own_traceback(error):
            raise ProgramError(report) from None
        raise


def run_command(arguments: list[str] | None = None) -> int:
    """Run a command line, or the process's own, and return its exit code."""
    words = sys.argv[1:] if arguments is None else arguments
    own_code = SCENES[words[0]].failure_code if words and words[0] in SCENES else None
    try:
        with _blaming_the_users_file():
            return int(retro3d.main(arguments, "retro3d", standalone_mode=False) or 0)
    except SystemExit as ending:  # from a user's scene, or from click or rich at a broken pipe
        if isinstance(ending.code, int | None):
            return int(ending.code or 0)
        click.echo(str(ending.code), err=True)
        return 1
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f"\nTry '{context.command_path} --help'." if context else ""
        announce("Error", printable(error.format_message()[:500]) + (advice_on(words) or hint))
        return own_code or error.exit_code
    except (FileError, ProgramError) as error:
        announce("Error", str(error) + advice_on(words))
        return own_code or 1
    except (DisplayError, OSError, MemoryError) as error:
        announce(
            "Error", "there is not enough memory" if isinstance(error, MemoryError) else str(error)
        )
        return 1
    except (click.Abort, KeyboardInterrupt) as error:
        if isinstance(error.__cause__, EOFError):  # which click takes for the user's Ctrl-D
            announce("Error", printable(f"some data ended too soon: {error.__cause__!r}"))
            return 1
        return _INTERRUPTED


def main() -> NoReturn:
    handle_early_endings()
    prepare_streams()
    # A user's program keeps Python's own ways of collecting garbage and of ending.
    is_all_ours = "run" not in sys.argv[1:]
    if is_all_ours:
        # Importing and compiling make millions of objects that all live on. Looking through them
        # for garbage again and again takes a fifth of the start-up.
        gc.set_threshold(200_000, 50, 100)
    code = run_command()
    is_compiling = background.finish()  # a kernel that nobody needs any more
    if not flush_streams():
        os._exit(code or 1)  # Python would try again on its way out, and complain
    if is_all_ours:
        if is_compiling:
            os._exit(code)
        gc.freeze()  # nobody needs those objects taken apart at exit either
    sys.exit(code)
