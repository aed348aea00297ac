"""The `retro3d test` command, which checks a student's own cub3D."""

import json
import os
import shutil
import sys
import textwrap
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from retro3d.app.progress import progress_bar
from retro3d.cli import options
from retro3d.cli.signals import saving_on_exit
from retro3d.cli.terminal import announce
from retro3d.errors import DisplayError, FileError, printable, shorten
from retro3d.scenes.options import Number

if TYPE_CHECKING:
    from retro3d.grader.trial import CaseResult, Trial


@click.command("test", params=[options.JSON], epilog=options.example("retro3d test ./cub3D"))
@click.argument("program")
@click.option(
    "--wait",
    type=Number(0.05, 600),
    default=1.0,
    metavar="SECONDS",
    help="A program that runs this long has accepted the map; 1 by default.",
)
@click.option("--jobs", type=click.IntRange(1, 64), metavar="N", help="Cases to run in parallel.")
@click.option("--keep", metavar="FOLDER", help="Make the scratch folder in this one.")
def test_program(
    program: str, wait: float, jobs: int | None, keep: str | None, as_json: bool
) -> None:
    """Try your own cub3D on good and bad maps."""
    if os.name != "posix":
        raise click.UsageError("this needs Linux or macOS, as cub3D does; WSL will do.")
    from retro3d.grader.trial import Trial

    jobs = jobs or min(4 * (os.cpu_count() or 1), 12)  # A case mostly waits, and needs no core.
    trial = Trial(_find(program), wait, jobs, keep)
    with closing(trial), saving_on_exit(trial.close), progress_bar("Testing") as report:
        _calibrate(trial, program)
        results = trial.run(report)
    if as_json:
        rows = [
            {"case": r.case.name, "expect": r.case.expect, "got": r.outcome.got, "ok": r.ok}
            for r in results
        ]
        click.echo(json.dumps(rows, indent=2))
    else:
        _print_results(results)
    if any(result.is_kept for result in results):
        where = f"The maps are in {trial.folder}, each with a .why file."
        click.echo(printable(where), err=as_json)
    click.get_current_context().exit(0 if all(result.ok for result in results) else 1)


def _find(program: str) -> Path:
    path = Path(program if os.path.lexists(program) else shutil.which(program) or program)
    if not path.is_file():
        cause = "is a folder" if path.is_dir() else "does not exist; build it first"
    elif not os.access(path, os.X_OK):
        cause = "is not executable"
    else:
        return path
    raise FileError(printable(f"{program}: {cause}"))


def _calibrate(trial: "Trial", program: str) -> None:
    """Try an ordinary map first, so that a missing display or asset is not a hundred failures."""
    has_display = sys.platform == "darwin" or any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY")))
    remedy = printable(f"xvfb-run -a retro3d test {program}")
    plain = trial.calibrate()
    if plain.got == "accept":
        if not has_display:
            announce("Warning", f"there is no display; to test with a window, run: {remedy}")
        if trial.linked:
            cause = f"the program needs files from {trial.linked}, so it is given links to them"
            announce("Warning", printable(cause))
        return
    said = f", saying '{shorten(' '.join(plain.output.split()), 100)}'" if plain.output else ""
    cause = f"the program does not take an ordinary map: {plain.detail}{said}"
    if not has_display:
        raise DisplayError(f"there is no display, and {cause}\nRun: {remedy}")
    announce("Warning", f"{cause}\nFix that first. If it can't open the display, run: {remedy}")


def _print_results(results: list["CaseResult"]) -> None:
    for result in results:
        if result.is_kept:
            label, color = ("OPEN", "yellow") if result.ok else ("FAIL", "red")
            click.secho(label, fg=color, bold=True, nl=False)
            click.echo(f" {result.case.name}: {result.outcome.got}")
            click.echo(f"     {result.describe()}\n     {printable(result.command)}")
    left_open = [result for result in results if result.case.expect == "either"]
    click.echo("\nThe subject leaves these open, so they fail nothing:")
    for got in sorted({result.outcome.got for result in left_open}):
        names = ", ".join(result.case.name for result in left_open if result.outcome.got == got)
        lines = textwrap.wrap(f"{got}: {names}", 96, subsequent_indent="  ", break_on_hyphens=False)
        click.echo(textwrap.indent("\n".join(lines), "  "))
    failed = sum(not result.ok for result in results)
    passed = len(results) - len(left_open) - failed
    click.echo(f"\n{passed} passed, {failed} failed, {len(left_open)} left open.")
