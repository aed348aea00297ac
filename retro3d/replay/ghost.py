"""Set up a race against a recording, and rebuild the scene that its ghost flies in."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from retro3d.errors import FileError, shorten
from retro3d.formats.source import FilePath, UnreadableError
from retro3d.replay.files import GhostFiles, ReplayedFiles, locate
from retro3d.replay.model import Recording
from retro3d.replay.setup import recorded_options
from retro3d.replay.storage import load_recording
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry, SceneSetup
from retro3d.scenes.options import CosmeticFileName, FileName


def ghost_setup(entry: SceneEntry, typed: Mapping[str, Any], seed: int | None) -> SceneSetup:
    """Take the seed and the options of the `--ghost`, except for those that the user typed."""
    ghost = load_recording(typed["ghost"], entry.name)
    options = recorded_options(ghost, entry) | dict(typed)
    lacks_files = False
    for option in entry.options:
        name = option.name
        if isinstance(option.type, CosmeticFileName) and options[name] and name not in typed:
            options[name] = str(locate(ghost, options[name]))
            lacks_files |= not Path(options[name]).is_file()
    setup = SceneSetup(ghost.seed if seed is None else seed, options)
    names_a_file = any(isinstance(o.type, FileName) and o.name in typed for o in entry.options)
    if lacks_files and not names_a_file:
        return setup._replace(make_files=partial(GhostFiles, ghost), warnings=ghost.warnings)
    return setup


def load_recorded_scene(path: FilePath, entry: SceneEntry) -> tuple[Recording, Scene]:
    """Return a recording, with every option filled in, and its scene at the first step."""
    recording = load_recording(path, entry.name)
    recording.options = recorded_options(recording, entry)
    options = recording.options | {"ghost": None}
    try:
        scene = entry.build(seed=recording.seed, source=ReplayedFiles(recording), **options)
    except FileError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise UnreadableError(path, f"is damaged: {shorten(str(error))}") from None
    return recording, scene
