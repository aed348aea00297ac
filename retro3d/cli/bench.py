"""The `retro3d bench` command."""

import json

import click

from retro3d.app.video_mode import VideoMode, parse_res
from retro3d.cli import options
from retro3d.cli.scene_command import example
from retro3d.cli.terminal import print_table
from retro3d.formats.palette import PALETTE_NAMES


@click.command(
    params=[options.HEADLESS, options.JSON], epilog=example("retro3d bench --res dos,native")
)
@click.option(
    "--res",
    type=options.Parsed("WxH|PRESET", parse_res, many=True),
    default="320x180,640x360,1920x1080",
    show_default=True,
    help="The resolutions to time.",
)
@click.option(
    "--palette",
    type=click.Choice([*PALETTE_NAMES, "none"]),
    default="vga",
    show_default=True,
    help="The dithered palette that the post-processing stage (look) applies.",
)
@click.option(
    "--frames", type=click.IntRange(1, 10**6), default=300, metavar="N", help="Frames per row; 300."
)
def bench(res: list[str], palette: str, frames: int, headless: bool, as_json: bool) -> None:
    """Time every scene on this machine."""
    from retro3d.comparison.timing import STAGES, time_scenes

    modes = [VideoMode(size, palette=palette, dither=True) for size in res]
    rows = time_scenes(modes, frames, headless)
    if as_json:
        click.echo(json.dumps(rows, indent=2))
        return
    stages = [stage for stage in STAGES if rows[0][stage]]
    cell = "{median_ms:.2f}/{p99_ms:.2f}".format_map
    table = [[row["scene"], row["res"], *(cell(row[stage]) for stage in stages)] for row in rows]
    print_table(["scene", "res", *stages], table, left=2)
    click.echo("\nMilliseconds per frame, as median/99th percentile. Work excludes present.")
