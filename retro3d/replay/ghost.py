"""Rebuilding the scene of a recording, for a race against its ghost."""

from retro3d.errors import FileError, shorten
from retro3d.formats.source import FilePath, UnreadableError
from retro3d.replay.files import ReplayedFiles
from retro3d.replay.model import Recording
from retro3d.replay.storage import load_recording
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry


def load_recorded_scene(path: FilePath, entry: SceneEntry) -> tuple[Recording, Scene]:
    """Return a recording, with every option filled in, and its scene at the first step."""
    recording = load_recording(path, entry.name)
    try:
        options = {o.name: o.check(recording.options.get(o.name, o.default)) for o in entry.options}
        recording.options, source = options, ReplayedFiles(recording)
        scene = entry.build(seed=recording.seed, source=source, **options | {"ghost": None})
    except FileError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise UnreadableError(path, f"is damaged: {shorten(str(error))}") from None
    return recording, scene
