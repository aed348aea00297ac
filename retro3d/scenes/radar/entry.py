"""The `radar` command: its rule sets, its options, its keys and its report."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from retro3d.bundled import user_or_bundled_file
from retro3d.controls import Action, describe
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.options import Choice, FileNames, Option
from retro3d.scenes.time_warp import WARP_KEYS

if TYPE_CHECKING:
    from retro3d.scenes.radar.scene import Radar


class Rules(NamedTuple):
    size: tuple[int, int]  # of the airspace and of the window
    square_hitboxes: bool  # Otherwise they are circles.
    radius_unit: str
    layers: frozenset[str]  # These are shown at the start.


RULES = {
    "default": Rules((1950, 1080), False, "pixel", frozenset({"sprites"})),
    "epitech": Rules((1920, 1080), True, "percent", frozenset({"sprites", "chronometer"})),
}
#: Each of these shows or hides the layer of the same name.
LAYER_KEYS = (
    Action("hitboxes", ("L",), "hitboxes and tower areas", "a"),
    Action("sprites", ("S",), "sprites", "b"),
    Action("grid", ("G",), "collision grid", "x"),
    Action("chronometer", ("C",), "chronometer", "y"),
)
KEYS = (*LAYER_KEYS, *WARP_KEYS)

FILES = Option("files", FileNames(), (), metavar="[SCRIPT]", replay_may_change=True)
RULE_SET = Option(
    "rules",
    Choice(list(RULES)),
    "default",
    "epitech is the school's subject: 20x20 boxes, 1920x1080, radii in percent and the timer on.",
)
SPEED_UNIT = Option(
    "speed_unit",
    Choice(["second", "frame"]),
    "second",
    "Speeds are pixels a second, or pixels per 1/60 s; {default} by default.",
)
RADIUS_UNIT = Option(
    "radius_unit",
    Choice(["pixel", "percent"]),
    None,
    "Radii are pixels, or a percentage of the width. By default the rules decide.",
    derive=lambda options: RULES[options["rules"]].radius_unit,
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
