"""The `play` command's entry in the registry of scenes."""

from collections.abc import Sequence
from typing import Any

from retro3d.bundled import user_or_bundled_file
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.maze.options import OPTIONS


def _build(
    seed: int,
    files: Sequence[str],
    at: tuple[float, float, float] | None,
    cell: Sequence[tuple[str, str]],
    **options: Any,
) -> Scene:
    from retro3d.scenes.maze.scene import Maze  # imported late, so that --help needs no Numba

    maze = Maze(
        *(user_or_bundled_file(name, ".cub") for name in files), cells=dict(cell), **options
    )
    if at:
        maze.place(*at)
    return maze


ENTRY = SceneEntry(
    name="play",
    label="Play the maze",
    summary="Walk .cub maps; the bundled levels by default.",
    example="retro3d play garden --res 320x200 --aspect 4:3",
    build=_build,
    options=OPTIONS,
    suffixes=(".cub",),
)
