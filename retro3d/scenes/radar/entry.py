"""The `radar` command and its report."""

import json
from typing import TYPE_CHECKING, Any

import click

from retro3d.bundled import user_or_bundled_file
from retro3d.controls import describe
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.radar.options import FILES, KEYS, RADIUS_UNIT, RULE_SET, SPEED_UNIT

if TYPE_CHECKING:
    from retro3d.scenes.radar.scene import Radar

_HELP = """\b
A script has a line for each aircraft and each tower:
  A x_from y_from x_to y_to speed delay
  T x y radius

\b
Keys:
""" + "\n".join(
    f"  {keys:7}{label}" for keys, label in [*describe(KEYS), ("P", "pause"), ("Esc", "quit")]
)


def _build(seed: int, files: tuple[str, ...], **options: Any) -> Scene:
    if len(files) > 1:
        raise ValueError("radar takes one script")
    from retro3d.scenes.radar.scene import Radar

    return Radar(*(user_or_bundled_file(name, ".rdr") for name in files), **options)


def _report(radar: "Radar", as_json: bool = False) -> None:
    """Print the result. An aircraft that is still flying or waiting is not a survivor."""
    undecided = {"flying": radar.flying, "waiting": radar.waiting}
    survived = radar.survived - sum(undecided.values())
    counts = {"total": radar.total, "survived": survived, "crashed": radar.crashed}
    if as_json:
        run = {"finished": radar.finished, "time": radar.time, "aircraft": radar.fates()}
        click.echo(json.dumps(counts | undecided | run))
        return
    click.echo("Simulation result:")
    for name, count in (counts if radar.finished else counts | undecided).items():
        click.echo(f"{name.capitalize()} aircraft: {count}")
    if not radar.finished:
        click.echo(f"The run was cut short at {radar.time:.2f} s, so these counts are not final.")


ENTRY = SceneEntry(
    name="radar",
    label="Air-traffic radar",
    summary="Run an air-traffic script; a bundled one by default.",
    example="retro3d radar rush-hour --headless",
    epilog=_HELP,
    build=_build,
    options=(FILES, RULE_SET, SPEED_UNIT, RADIUS_UNIT),
    report_params=(
        click.Option(
            ["--json", "as_json"], is_flag=True, help="Headless: print each aircraft's fate."
        ),
    ),
    report=_report,
    suffixes=(".rdr",),
    failure_code=84,
)
