"""The `retro3d check` and `retro3d generate` commands. Neither imports Numba."""

import json
import os
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from retro3d import limits
from retro3d.cli import options
from retro3d.cli.terminal import announce
from retro3d.errors import printable
from retro3d.formats.source import protecting_inputs
from retro3d.scenes.maze.options import CELL
from retro3d.scenes.options import Integer, Numbers

if TYPE_CHECKING:
    from retro3d.formats.cub.model import Report

_JSON_FIELDS = ("code", "line", "column", "message")
_SIDE = Integer(limits.SMALLEST_MAZE_SIDE, limits.MAP_SIDE)


@click.command(
    params=[CELL.parameter(), options.JSON],
    epilog=options.example("retro3d check --strict first.cub second.cub"),
)
@click.argument("paths", nargs=-1, required=True, metavar="MAP.cub|FOLDER...")
@click.option("--strict", is_flag=True, help="Allow only the mandatory dialect, and no warnings.")
def check(paths: list[str], strict: bool, cell: list[tuple[str, str]], as_json: bool) -> None:
    """Say what is wrong with maps, and where. A folder stands for all the maps under it."""
    from retro3d.formats.cub.reader import read_cub

    entries = []
    for path in chain.from_iterable(map(_maps_at, paths)):
        with options.as_usage_error():
            _, report = read_cub(path, dict(cell), strict)
        if os.path.isdir(path) and not path.endswith(".cub"):  # noqa: PTH112
            report.errors.clear()
            report.error("unreadable", 1, 1, "this is a folder with no .cub file in it")
        entries.append(_as_json(report))
        if not as_json:
            _print(report)
    if as_json:
        click.echo(json.dumps(entries, indent=2))
    elif any(map(os.path.isdir, paths)):
        good = sum(1 for entry in entries if entry["ok"])
        click.echo(f"{good} ok, {len(entries) - good} with errors")
    click.get_current_context().exit(0 if all(entry["ok"] for entry in entries) else 1)


def _maps_at(path: str) -> list[str]:
    """Return the maps under a folder, or else the path itself, for the reader to report on."""
    found = []
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        maps = (name for name in sorted(names) if name.lower().endswith(".cub"))
        found += [os.path.join(folder, name) for name in maps]  # noqa: PTH118
    return found or [path]


def _as_json(report: "Report") -> dict[str, object]:
    errors, warnings = (
        [{name: getattr(problem, name) for name in _JSON_FIELDS} for problem in problems]
        for problems in (report.errors, report.warnings)
    )
    return {"path": report.path, "ok": not errors, "errors": errors, "warnings": warnings}


def _print(report: "Report") -> None:
    verdict = [] if report.errors else ["ok"]
    for kind, problems in ("Error", report.errors), ("Warning", report.warnings):
        for message in report.describe(problems):
            announce(kind, message)
        if problems:
            verdict.append(f"{len(problems)} {kind.lower()}{'s' * (len(problems) > 1)}")
    click.echo(printable(f"{report.path}: {', '.join(verdict)}"))


@click.command(
    params=[options.SEED], epilog=options.example("retro3d generate maze.cub --size 41x31 --seed 7")
)
@click.argument("path", metavar="OUT.cub")
@click.option(
    "--size",
    type=Numbers("WxH", _SIDE, _SIDE, separator="x"),
    help="In cells, walls included; 21x21 by default.",
)
@click.option(
    "--strict", is_flag=True, help="Keep to the mandatory dialect: no doors, key or exit."
)
@click.option(
    "--lettered", is_flag=True, help="In place of a maze, a room with lettered faces, for diff."
)
@click.option("--lights", is_flag=True, help="Make it dim, and hang lamps in it.")
@click.option(
    "--enemies",
    type=Integer(0, limits.ENEMIES),
    default=0,
    metavar="N",
    help="Add this many enemies, with ammunition and health.",
)
@click.option(
    "--textures",
    type=click.Choice(["xpm", "png", "xpm42"], case_sensitive=False),
    default="xpm",
    help="xpm for MiniLibX, which is the default; png or xpm42 for MLX42.",
)
@click.option("--force", is_flag=True, help="Replace files that exist.")
def generate(
    path: str,
    size: tuple[int, int] | None,
    seed: int | None,
    strict: bool,
    lettered: bool,
    lights: bool,
    enemies: int,
    textures: str,
    force: bool,
) -> None:
    """Write a solvable maze and its textures."""
    from retro3d.formats.cub.generate import write_lettered_room, write_maze

    if lettered and (size or seed is not None):
        raise click.UsageError("--lettered writes one fixed room, so it takes no --size or --seed.")
    if (lettered or strict) and (lights or enemies):
        raise click.UsageError("--lights and --enemies don't go with --strict or --lettered.")
    size = size or (21, 21)
    ending = f".{textures}"
    with options.as_usage_error(), protecting_inputs():
        if lettered:
            paths = write_lettered_room(Path(path), force, ending)
        else:
            paths = write_maze(Path(path), size, seed or 0, strict, force, lights, enemies, ending)
    for written in paths:
        click.echo(printable(str(written)))
