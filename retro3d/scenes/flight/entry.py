from typing import Any

import click

from retro3d.scenes.base import Scene
from retro3d.scenes.entry import MOUSE_PARAMS, Number, Numbers, SceneEntry


def _build(**options: Any) -> Scene:
    from retro3d.scenes.flight.scene import Flight

    return Flight(**options)


_ANY = Number(-1e9, 1e9)
ENTRY = SceneEntry(
    name="fly",
    label="Fly over terrain",
    summary="Fly over endless terrain.",
    example="retro3d fly --res dos --dither --seed 7 --time-of-day 19",
    build=_build,
    params=(
        click.Option(
            ["--terrain"],
            type=click.Choice(["noise", "random"]),
            default="noise",
            help="Fractal noise (the default) or plain random heights.",
        ),
        click.Option(["--heightmap"], metavar="FILE", help="Fly over a gray image, tiled."),
        click.Option(
            ["--at"],
            type=Numbers("X,Z,ALTITUDE,HEADING", _ANY, _ANY, _ANY, _ANY),
            help="Start here: meters east, south and up, and degrees from north.",
        ),
        click.Option(
            ["--time-of-day"],
            type=Number(0, 24),
            default=16.0,
            metavar="HOUR",
            help="Places the sun; 16 by default.",
        ),
        *MOUSE_PARAMS,
    ),
    free_params=frozenset({"heightmap", "time_of_day"}),
)
