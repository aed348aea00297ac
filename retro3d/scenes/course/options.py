"""The options and the final report that every scene with a course shares."""

import click

from retro3d.scenes.base import Scene
from retro3d.scenes.options import CosmeticFileName, Flag, Option

COURSE = Option("course", Flag(), False, "Race through rings, which --seed lays out.")
GHOST = Option(
    "ghost",
    CosmeticFileName(),
    None,
    "Race a recording, with its seed and options unless you give others.",
    "FILE",
    replay_may_change=True,
)


def report_race(scene: Scene) -> None:
    if race := getattr(scene, "race", None):
        click.echo(race.report())
