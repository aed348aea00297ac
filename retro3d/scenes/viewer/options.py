"""The viewer's options, which the command and the scene share."""

from typing import Any

import click

from retro3d.scenes.options import Choice, FileNames, Flag, Option

STYLES = "textured", "flat", "wireframe"
SUFFIXES = ".obj", ".gltf", ".glb", ".stl", ".ply"
PICTURE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".webp", ".bmp", ".gif", ".tga"),
    *(".tif", ".tiff", ".pcx", ".ppm", ".qoi", ".xpm"),
)

NO_CLIP = "none"


class _Name(click.types.StringParamType):
    """This is the name of something in a model file."""

    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str):
            raise TypeError(f"{name} must be a string, not {type(value).__name__}")
        return value


FILES = Option("files", FileNames(), (), metavar="[MODEL|PICTURE]", replay_may_change=True)
_STYLE_HELP = "How faces are drawn; {default} by default."
STYLE = Option("style", Choice(STYLES), "textured", _STYLE_HELP, replay_may_change=True)
_UP_HELP = "The file's upward axis; {default} by default."
UP = Option("up", Choice(["y", "z"]), "y", _UP_HELP, replay_may_change=True)
BILINEAR = Option("bilinear", Flag(), False, "Smooth the textures.", replay_may_change=True)
_CLIP_HELP = f"The animation to play, or {NO_CLIP}; by default an idle one, or else the first."
CLIP = Option("clip", _Name(), None, _CLIP_HELP, "NAME", replay_may_change=True)
_HIDE_HELP = "Parts to leave out, with commas between their names."
HIDE = Option("hide", _Name(), None, _HIDE_HELP, "NAMES", replay_may_change=True)
