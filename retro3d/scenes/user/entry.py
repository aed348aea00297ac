"""This is the entry of the `run` command."""

from typing import Any

import click

from retro3d.formats.source import Files
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.options import FileNames, Flag, Option

# Older recordings set this. In their runs, drawing used up the simulation's random numbers.
_SHARED_RANDOM = Option("shared_random", Flag(), False)


class _ProgramName(Option):
    """The file must always be typed, so that no recording can choose the code that runs."""

    def parameter(self) -> click.Parameter:
        return click.Argument([self.name], nargs=-1, required=True, metavar=self.metavar)


def _build(seed: int, source: Files, files: Any, shared_random: bool = False) -> Scene:
    from retro3d.scenes.user.program import load_program

    if len(files) != 1:
        raise ValueError(f"name one Python file, not {len(files)}")
    return load_program(files[0], seed, source, shared_random)


ENTRY = SceneEntry(
    name="run",
    label="Your own scene",
    summary="Run the Scene subclass that a Python file defines.",
    example="retro3d run game.py --res psx --record run.json",
    build=_build,
    options=[
        _ProgramName("files", FileNames(), (), metavar="SCENE.py", replay_may_change=True),
        _SHARED_RANDOM,
    ],
)
