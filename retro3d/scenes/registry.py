"""Every scene, by its command's name. A new scene adds one line here."""

from pathlib import Path
from typing import Any

from retro3d.formats.source import Files
from retro3d.scenes.base import Scene
from retro3d.scenes.boids.entry import ENTRY as BOIDS
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.flight.entry import ENTRY as FLIGHT
from retro3d.scenes.maze.entry import ENTRY as MAZE
from retro3d.scenes.own.entry import ENTRY as OWN
from retro3d.scenes.radar.entry import ENTRY as RADAR
from retro3d.scenes.space.entry import ENTRY as SPACE
from retro3d.scenes.viewer.entry import ENTRY as VIEWER

SCENES = {entry.name: entry for entry in (MAZE, FLIGHT, SPACE, RADAR, BOIDS, VIEWER)}
#: With the one that has no default, and that only a command may open: it runs code.
COMMANDS = SCENES | {OWN.name: OWN}
#: The scene that opens each ending. PNG is not among a scene's own, which no output may have.
OPENERS = {suffix: entry for entry in SCENES.values() for suffix in entry.suffixes}
OPENERS[".png"] = FLIGHT


def build_default(name: str, **options: Any) -> Scene:
    defaults = {option.name: option.default for option in SCENES[name].options}
    return SCENES[name].build(seed=0, source=Files(), **defaults | options)


def entry_for(path: str) -> SceneEntry:
    """Radar scripts come with any ending or none, so they get what no other scene opens."""
    return OPENERS.get(Path(path).suffix.lower(), RADAR)


def open_file(path: str, **wishes: Any) -> Scene:
    """The scene for a file, with those of the `wishes` that are among its options."""
    entry = entry_for(path)
    options = {each.name: wishes[each.name] for each in entry.options if each.name in wishes}
    options |= {"heightmap": path} if entry is FLIGHT else {"files": (path,)}
    return build_default(entry.name, **options)
