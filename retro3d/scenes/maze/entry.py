from collections.abc import Sequence
from typing import Any

import click

from retro3d.bundled import own_or_bundled
from retro3d.formats.cub.cells import KINDS, check_meaning
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import MOUSE_PARAMS, Number, Numbers, SceneEntry


class _CellMeaning(click.ParamType):
    name = "X=KIND"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        char, _, kind = (
            value.rpartition("=") if isinstance(value, str) else (value[0], "", value[1])
        )
        try:
            check_meaning(char, kind)
        except ValueError as error:
            self.fail(f"{error}, as in --cell X=wall.", param, ctx)
        return char, kind


CELL_OPTION = click.Option(
    ["--cell"],
    type=_CellMeaning(),
    multiple=True,
    help=f"Give a map character a meaning: {', '.join(KINDS)}. May be repeated.",
)


def _build(
    seed: int,
    files: Sequence[str],
    at: tuple[float, float, float] | None,
    cell: Sequence[tuple[str, str]],
    **options: Any,
) -> Scene:
    from retro3d.scenes.maze.scene import Maze

    maze = Maze(*(own_or_bundled(name, ".cub") for name in files), cells=dict(cell), **options)
    if at:
        maze.place(*at)
    return maze


_ANY = Number(-1e9, 1e9)
ENTRY = SceneEntry(
    name="play",
    label="Play the maze",
    summary="Walk .cub maps; the bundled levels by default.",
    example="retro3d play garden --res 320x200 --aspect 4:3",
    build=_build,
    params=(
        click.Argument(["files"], nargs=-1, metavar="[MAP.cub]..."),
        click.Option(
            ["--fov"],
            type=Number(1, 170),
            help="Horizontal field of view in degrees; 60 at 4:3, more on wider pictures.",
        ),
        click.Option(["--plain"], is_flag=True, help="No shading, mipmaps or HUD, as cub3D draws."),
        click.Option(
            ["--at"],
            type=Numbers("X,Y,ANGLE", _ANY, _ANY, _ANY),
            help="Start here, in cells and degrees (east 0, north 90).",
        ),
        CELL_OPTION,
        *MOUSE_PARAMS,
    ),
    free_params=frozenset({"files", "fov", "plain"}),
    suffixes=(".cub",),
)
