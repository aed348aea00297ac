"""The registry lists every scene by its command's name. A new scene is added here."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from retro3d.formats.source import Files
from retro3d.scenes.base import Scene
from retro3d.scenes.boids.entry import ENTRY as BOIDS
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.flight.entry import ENTRY as FLIGHT
from retro3d.scenes.maze.entry import ENTRY as MAZE
from retro3d.scenes.radar.entry import ENTRY as RADAR
from retro3d.scenes.space.entry import ENTRY as SPACE
from retro3d.scenes.user.entry import ENTRY as USER_SCENE
from retro3d.scenes.viewer.entry import ENTRY as VIEWER

SCENES = {entry.name: entry for entry in (MAZE, FLIGHT, SPACE, RADAR, BOIDS, VIEWER)}
#: This adds `run`, which executes a user's code and so may be opened only from the command line.
COMMANDS = SCENES | {USER_SCENE.name: USER_SCENE}
#: This maps a file suffix to its scene. No entry lists the last few, which outputs may have.
OPENERS = {suffix: entry for entry in SCENES.values() for suffix in entry.suffixes}
OPENERS |= dict.fromkeys((".png", ".zip", ".gz"), FLIGHT)
OPENERS |= dict.fromkeys((".jpg", ".jpeg", ".webp"), VIEWER)  # Lossy files make poor heightmaps.


def build_default(name: str, **options: Any) -> Scene:
    """Build a scene with seed 0, and with the default of each option that is not given."""
    defaults = {option.name: option.default for option in SCENES[name].options}
    return SCENES[name].build(seed=0, source=Files(), **defaults | options)


def entry_for(path: str) -> SceneEntry:
    """Return the entry that opens a file. Radar scripts have any suffix, so they get the rest."""
    return OPENERS.get(Path(path).suffix.lower(), RADAR)


def open_file(path: str, others: Sequence[str] = (), **settings: Any) -> Scene:
    """Build the scene for a file, passing on those `settings` that it has options for.

    `others` were dropped with it. Any tiles among them all are joined, and their sidecars skipped.
    """
    tiles = [
        p for p in (*others, path) if entry_for(p) is FLIGHT and not p.lower().endswith(".png")
    ]
    entry = FLIGHT if tiles and Path(path).suffix.lower() not in OPENERS else entry_for(path)
    options = {each.name: settings[each.name] for each in entry.options if each.name in settings}
    options |= {"heightmap": tiles or path} if entry is FLIGHT else {"files": (path,)}
    return build_default(entry.name, **options)
