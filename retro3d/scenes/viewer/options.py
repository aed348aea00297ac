"""The viewer's options, which the command and the scene share."""

from retro3d.scenes.options import Choice, FileNames, Flag, Option

STYLES = "textured", "flat", "wireframe"
SUFFIXES = ".obj", ".gltf", ".glb", ".stl", ".ply"

FILES = Option("files", FileNames(), (), metavar="[MODEL]", replay_may_change=True)
_STYLE_HELP = "How faces are drawn; {default} by default."
STYLE = Option("style", Choice(STYLES), "textured", _STYLE_HELP, replay_may_change=True)
_UP_HELP = "The file's upward axis; {default} by default."
UP = Option("up", Choice(["y", "z"]), "y", _UP_HELP, replay_may_change=True)
BILINEAR = Option("bilinear", Flag(), False, "Smooth the textures.", replay_may_change=True)
