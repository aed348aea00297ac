"""`retro3d check` and `retro3d generate`. Neither imports Numba."""

import json
from pathlib import Path

import click

from retro3d import limits
from retro3d.cli import options
from retro3d.cli.scene_command import example
from retro3d.cli.terminal import announce
from retro3d.errors import printable
from retro3d.scenes.entry import Numbers
from retro3d.scenes.maze.entry import CELL_OPTION

_JSON_FIELDS = ("code", "line", "column", "message")
_SIDE = click.IntRange(limits.SMALLEST_MAZE_SIDE, limits.MAP_SIDE)


@click.command(
    params=[CELL_OPTION, options.JSON],
    epilog=example("retro3d check --strict first.cub second.cub"),
)
@click.argument("paths", nargs=-1, required=True, metavar="MAP.cub...")
@click.option("--strict", is_flag=True, help="Allow only the mandatory dialect, and no warnings.")
def check(paths: list[str], strict: bool, cell: list[tuple[str, str]], as_json: bool) -> None:
    """Say what is wrong with maps, and where."""
    from retro3d.formats.cub.reader import read_cub

    entries = []
    for path in paths:
        try:
            _, report = read_cub(path, dict(cell), strict)
        except ValueError as error:
            raise click.UsageError(f"{error}.") from None
        faults = {"errors": report.errors, "warnings": report.warnings}
        entries.append(
            {"path": path, "ok": not report.errors}
            | {
                kind: [{f: getattr(fault, f) for f in _JSON_FIELDS} for fault in found]
                for kind, found in faults.items()
            }
        )
        if not as_json:
            for kind, found in ("Error", report.errors), ("Warning", report.warnings):
                for message in report.describe(found):
                    announce(kind, message)
            counts = [
                f"{len(f)} {kind[: -1 if len(f) == 1 else None]}" for kind, f in faults.items() if f
            ]
            click.echo(printable(f"{path}: {', '.join(['ok'] * (not report.errors) + counts)}"))
    if as_json:
        click.echo(json.dumps(entries, indent=2))
    click.get_current_context().exit(0 if all(entry["ok"] for entry in entries) else 1)


@click.command(
    params=[options.SEED], epilog=example("retro3d generate maze.cub --size 41x31 --seed 7")
)
@click.argument("path", metavar="OUT.cub")
@click.option(
    "--size",
    type=Numbers("WxH", _SIDE, _SIDE, separator="x"),
    default="21x21",
    help="In cells, walls included; 21x21 by default.",
)
@click.option(
    "--strict", is_flag=True, help="Keep to the mandatory dialect: no doors, key or exit."
)
@click.option("--force", is_flag=True, help="Replace files that exist.")
def generate(path: str, size: tuple[int, int], seed: int | None, strict: bool, force: bool) -> None:
    """Write a solvable maze and its textures."""
    from retro3d.formats.cub.generate import write_maze

    for written in write_maze(Path(path), size, seed or 0, strict, force):
        click.echo(printable(str(written)))
