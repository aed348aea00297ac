import json
from typing import TYPE_CHECKING, Any

import click

from retro3d.bundled import own_or_bundled
from retro3d.controls import Action, describe
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.warp import WARP_KEYS

if TYPE_CHECKING:
    from retro3d.scenes.radar.scene import Radar

KEYS = (
    Action("hitboxes", ("L",), "hitboxes and tower areas", "a"),
    Action("sprites", ("S",), "sprites", "b"),
    Action("grid", ("G",), "section grid", "x"),
    Action("chronometer", ("C",), "chronometer", "y"),
    *WARP_KEYS,
)
_HELP = """\b
A script has a line for each aircraft and each tower:
  A x_from y_from x_to y_to speed delay
  T x y radius

\b
Keys:
""" + "\n".join(
    f"  {keys:7}{label}" for keys, label in [*describe(KEYS), ("P", "pause"), ("Esc", "quit")]
)


def _build(seed: int, files: tuple[str, ...], **units: Any) -> Scene:
    if len(files) > 1:
        raise ValueError("radar takes one script")
    from retro3d.scenes.radar.scene import Radar

    return Radar(*(own_or_bundled(name, ".rdr") for name in files), **units)


def _report(radar: "Radar", as_json: bool = False) -> None:
    counts = {"total": radar.total, "survived": radar.survived, "crashed": radar.crashed}
    if as_json:
        click.echo(json.dumps(counts | {"time": radar.time, "aircraft": radar.fates()}))
        return
    click.echo("Simulation result:")
    for name, count in counts.items():
        click.echo(f"{name.capitalize()} aircraft: {count}")


ENTRY = SceneEntry(
    name="radar",
    label="Air-traffic radar",
    summary="Run an air-traffic script; a bundled one by default.",
    example="retro3d radar rush-hour --headless",
    epilog=_HELP,
    build=_build,
    params=(
        click.Argument(["files"], nargs=-1, metavar="[SCRIPT]"),
        click.Option(
            ["--speed-unit"],
            type=click.Choice(["second", "frame"]),
            default="second",
            help="Speeds are pixels a second (the default), or pixels per 1/60 s.",
        ),
        click.Option(
            ["--radius-unit"],
            type=click.Choice(["pixel", "percent"]),
            default="pixel",
            help="Radii are pixels (the default), or a percentage of the width.",
        ),
    ),
    free_params=frozenset({"files"}),
    report_params=(
        click.Option(
            ["--json", "as_json"], is_flag=True, help="Headless: print each aircraft's fate."
        ),
    ),
    report=_report,
    suffixes=(".rdr",),
    failure_code=84,
)
