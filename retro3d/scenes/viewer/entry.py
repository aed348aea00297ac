"""The `view` command."""

from typing import Any

from retro3d.formats.source import Files
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.viewer.options import BILINEAR, CLIP, FILES, HIDE, STYLE, SUFFIXES, UP


def _build(seed: int, source: Files, files: tuple[str, ...], **options: Any) -> Scene:
    from retro3d.scenes.viewer.scene import Viewer

    if len(files) > 1:
        raise ValueError(f"view shows one model or picture, not {len(files)}")
    return Viewer(files[0] if files else None, **options)


ENTRY = SceneEntry(
    name="view",
    label="Model viewer",
    summary="Look at an OBJ, glTF, STL or PLY model, or a picture.",
    example="retro3d view --res psx --dither",
    build=_build,
    options=(FILES, STYLE, UP, BILINEAR, CLIP, HIDE),
    epilog="--save turn.gif writes a seamless loop. Animations and parts are listed at the start.",
    suffixes=SUFFIXES,
)
