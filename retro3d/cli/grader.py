"""The `retro3d test` and `retro3d diff` commands, which check a student's own cub3D."""

import json
import math
import os
import shutil
import sys
import textwrap
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from retro3d.app.progress import progress_bar
from retro3d.bundled import user_or_bundled_file
from retro3d.cli import options
from retro3d.cli.signals import saving_on_exit
from retro3d.cli.terminal import announce
from retro3d.errors import DisplayError, FileError, printable, shorten
from retro3d.formats.cub.cells import Shape
from retro3d.formats.output import check_writable, save_image
from retro3d.formats.source import protecting_inputs
from retro3d.scenes.entry import OutputFile
from retro3d.scenes.maze.options import AT, CELL
from retro3d.scenes.options import Number

if TYPE_CHECKING:
    from retro3d.formats.cub.model import CubMap
    from retro3d.grader.screenshot.diagnosis import Diagnosis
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


@click.command(
    params=[CELL.parameter(), options.JSON],
    epilog=options.example("retro3d diff room.cub shot.png --save"),
)
@click.argument("path", metavar="MAP.cub")
@click.argument("shot", metavar="SHOT.png")
@click.option(
    "--at",
    type=AT.type,
    help="Where the screenshot was taken, in cells and degrees (east 0, north 90).",
)
@click.option(
    "--save",
    type=OutputFile(image=True),
    metavar="[FILE]",
    is_flag=False,
    flag_value="diff.png",
    help="Write both pictures and their difference; to diff.png by default.",
)
def diff(
    path: str,
    shot: str,
    at: tuple[float, float, float] | None,
    cell: list[tuple[str, str]],
    save: str | None,
    as_json: bool,
) -> None:
    """Name the faults in a screenshot of your own cub3D."""
    from retro3d.formats.cub.lenient import load_cub
    from retro3d.grader.screenshot.cropping import read_screenshot
    from retro3d.grader.screenshot.diagnosis import diagnose
    from retro3d.grader.screenshot.reference import compare

    with protecting_inputs():
        with options.as_usage_error():
            cub, warnings = load_cub(user_or_bundled_file(path, ".cub"), dict(cell))
        for warning in warnings:
            announce("Warning", warning)
        if at and not _is_floor(cub, *at[:2]):
            raise click.UsageError(f"--at {at[0]:g},{at[1]:g} is in a wall or outside the map.")
        pixels = read_screenshot(shot)
        if save:
            check_writable(save)
        diagnosis = diagnose(cub, pixels, at)
        match, sheet = compare(cub, diagnosis)
        if save:
            save_image(sheet, save)
    if as_json:
        fov, match = round(diagnosis.lens.fov, 1), round(match, 3)
        click.echo(json.dumps({"faults": [*diagnosis.faults], "fov": fov, "match": match}))
    else:
        _print_diagnosis(diagnosis, match)
    for note in diagnosis.notes:
        click.echo(note, err=as_json)
    if save:
        click.echo(printable(f"Wrote {save}"), err=as_json)
    click.get_current_context().exit(1 if diagnosis.faults else 0)


def _is_floor(cub: "CubMap", x: float, y: float) -> bool:
    height, width = cub.grid.shape
    if not (0 <= x < width and 0 <= y < height):
        return False
    return cub.tiles[cub.grid[math.floor(y), math.floor(x)]].kind.shape != Shape.BLOCK


def _print_diagnosis(diagnosis: "Diagnosis", match: float) -> None:
    from retro3d.grader.screenshot.diagnosis import CAUSES

    for name, seen in diagnosis.faults.items():
        click.secho(name, fg="red", bold=True, nl=False)
        click.echo(f": {seen}.")
        click.echo(click.wrap_text(f"Usual cause: {CAUSES[name]}", 100, "    ", "    "))
    if not diagnosis.faults:
        if diagnosis.is_fitted and any(face.is_judged for face in diagnosis.best.faces):
            click.secho("No faults seen.", fg="green", bold=True)
        else:
            click.secho("This view shows too little to judge.", fg="yellow", bold=True)
    click.echo(f"{match:.0%} of the screenshot matches the right picture.")
    if diagnosis.is_fitted:
        lens = diagnosis.lens
        click.echo(
            f"The field of view is {lens.fov:.0f}° (a plane of {lens.plane:.2f}), and a wall "
            f"one cell away is {lens.height:.2f} times the picture's height."
        )
