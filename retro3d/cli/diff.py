"""The `retro3d diff` command, which judges a screenshot of a student's own cub3D."""

import json
import math
import os
from typing import TYPE_CHECKING

import click

from retro3d.bundled import user_or_bundled_file
from retro3d.cli import options
from retro3d.cli.terminal import announce
from retro3d.errors import printable
from retro3d.formats.cub.cells import Shape
from retro3d.formats.output import check_writable, save_image
from retro3d.formats.source import protecting_inputs
from retro3d.scenes.entry import OutputFile
from retro3d.scenes.maze.options import AT, CELL

if TYPE_CHECKING:
    from retro3d.formats.cub.model import CubMap
    from retro3d.grader.screenshot.diagnosis import Diagnosis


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
    if shot.lower().endswith(".cub"):
        raise click.UsageError("name the map first, and then the screenshot.")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The matrices are too small to share out.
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
        fov, match = round(diagnosis.camera.fov, 1), round(match, 3)
        answer = {"faults": [*diagnosis.faults], "fov": fov, "match": match}
        click.echo(json.dumps(answer | {"verdict": diagnosis.verdict}))
        if diagnosis.doubt:
            click.echo(diagnosis.doubt, err=True)
    else:
        _print_diagnosis(diagnosis, match)
    for note in diagnosis.notes:
        click.echo(note, err=as_json)
    if save:
        click.echo(printable(f"Wrote {save}"), err=as_json)
    elif diagnosis.verdict != "match":
        click.echo("To see where the picture differs, add --save.", err=as_json)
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
    if diagnosis.doubt:
        click.secho(f"Not sure. {diagnosis.doubt}", fg="yellow", bold=True)
    elif not diagnosis.faults:
        click.secho("No faults seen.", fg="green", bold=True)
    click.echo(f"{match:.0%} of the screenshot matches the right picture.")
    if diagnosis.is_fitted:
        lens = diagnosis.camera
        click.echo(
            f"The field of view is {lens.fov:.0f}° (a plane of {lens.plane:.2f}), and a wall "
            f"one cell away is {lens.height:.2f} times the picture's height."
        )
