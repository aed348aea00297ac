"""Set up a scene for `--replay`, `--record` or `--ghost`: first its options, then its files."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import click

from retro3d.errors import FileError, printable, shorten
from retro3d.formats.source import FilePath, Files, UnreadableError
from retro3d.replay.files import GhostFiles, RecordedFiles, ReplayedFiles, locate
from retro3d.replay.model import Recording, rules_version
from retro3d.replay.storage import load_recording
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry, SceneSetup
from retro3d.scenes.options import CosmeticFileName, FileName, FileNames


def replay_setup(
    path: str, entry: SceneEntry, typed: Mapping[str, Any], seed: int | None
) -> tuple[Recording, SceneSetup]:
    """Take a recording's seed and options. Those that the user typed must not change the run."""
    replay = load_recording(path, entry.name, entry.input_files(typed))
    if seed not in (None, replay.seed):
        raise click.UsageError(f"{printable(path)} was recorded with --seed {replay.seed}.")
    options = recorded_options(replay, entry)
    if unknown := replay.options.keys() - options.keys():
        cause = f"has the option '{shorten(min(unknown))}', which this retro3d does not know"
        raise UnreadableError(path, cause)
    changed = [o for o in entry.options if o.name in typed and typed[o.name] != options[o.name]]
    for option in changed:
        if not option.replay_may_change:
            recorded = json.dumps(options[option.name])
            raise click.UsageError(f"{printable(path)} was recorded with {option.flag} {recorded}.")
        options[option.name] = typed[option.name]
    are_renamed = any(isinstance(option.type, FileName | FileNames) for option in changed)
    make_files = partial(ReplayedFiles, replay, are_renamed)
    return replay, SceneSetup(replay.seed, options, make_files, replay.warnings)


def recorded_options(recording: Recording, entry: SceneEntry) -> dict[str, Any]:
    """Return the checked value of each of the scene's options, or its default if it is absent."""
    options = {}
    for option in entry.options:
        stored = recording.options if option.is_recorded else {}
        try:
            options[option.name] = option.check(stored.get(option.name, option.default))
        except (TypeError, ValueError, OverflowError):
            cause = f"is damaged: its value for {option.name} is not valid"
            raise UnreadableError(recording.path, cause) from None
    return options


def start_recording(entry: SceneEntry, setup: SceneSetup) -> tuple[Recording, Files]:
    """Return an empty recording, and the `Files` that store the scene's input in it."""
    files = setup.make_files()
    options = {each.name: setup.options[each.name] for each in entry.options if each.is_recorded}
    # A colormap changes the land past the map's edges, except when it is added to a replay.
    # A copy of such a replay must therefore leave it out.
    if "colormap" in options and files.was_recorded_without("colormap"):
        options = options | {"colormap": None}
    recording = Recording(entry.name, setup.seed, options, rules_version(entry.name))
    return recording, RecordedFiles(files, recording)


def ghost_setup(entry: SceneEntry, typed: Mapping[str, Any], seed: int | None) -> SceneSetup:
    """Take the seed and the options of the `--ghost`, except for those that the user typed."""
    ghost = load_recording(typed["ghost"], entry.name)
    options = recorded_options(ghost, entry) | dict(typed)
    # Files are read differently today, so land under the old rules comes from the recording.
    needs_recording = bool(options.get("old_rules"))
    for option in entry.options:
        name = option.name
        if isinstance(option.type, CosmeticFileName) and options[name] and name not in typed:
            names = [options[name]] if isinstance(options[name], str) else options[name]
            paths = [locate(ghost, each) for each in names]
            options[name] = option.check(paths if len(paths) > 1 else paths[0])
            needs_recording |= not all(map(Path.is_file, paths))
    setup = SceneSetup(ghost.seed if seed is None else seed, options)
    names_a_file = any(isinstance(o.type, FileName) and o.name in typed for o in entry.options)
    if needs_recording and (options.get("old_rules") or not names_a_file):
        make_files = partial(GhostFiles, ghost, names_a_file)
        return setup._replace(make_files=make_files, warnings=ghost.warnings)
    return setup


def old_ghost_files(path: FilePath) -> Files | None:
    """Return the heightmaps as a flight's recording read them, if that was under the old rules."""
    ghost = load_recording(path, "fly")
    return GhostFiles(ghost, are_renamed=True) if ghost.options.get("old_rules") else None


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
