from retro3d.formats.source import Files
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.options import Choice, FileNames, Flag, Option

STYLES = "textured", "flat", "wireframe"
SUFFIXES = ".obj", ".gltf", ".glb", ".stl", ".ply"

FILES = Option("files", FileNames(), (), metavar="[MODEL]", replay_may_change=True)
STYLE = Option(
    "style",
    Choice(STYLES),
    "textured",
    "How faces are drawn; {default} by default.",
    replay_may_change=True,
)
UP = Option(
    "up",
    Choice(["y", "z"]),
    "y",
    "The file's upward axis; {default} by default.",
    replay_may_change=True,
)
BILINEAR = Option("bilinear", Flag(), False, "Smooth the textures.", replay_may_change=True)


def _build(
    seed: int, source: Files, files: tuple[str, ...], style: str, up: str, bilinear: bool
) -> Scene:
    from retro3d.scenes.viewer.scene import Viewer

    if len(files) > 1:
        raise ValueError(f"view shows one model, not {len(files)}")
    return Viewer(files[0] if files else None, style, up, bilinear)


ENTRY = SceneEntry(
    name="view",
    label="Model viewer",
    summary="Look at an OBJ, glTF, STL or PLY model.",
    example="retro3d view --res psx --dither",
    build=_build,
    options=(FILES, STYLE, UP, BILINEAR),
    epilog="--save turn.gif writes one seamless turn.",
    suffixes=SUFFIXES,
)
