"""Write a recording, and read one of any version. Nothing in the file is trusted."""

import json
import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from itertools import accumulate
from typing import Any

from retro3d import limits
from retro3d.controls import Controls
from retro3d.errors import FileError, check_int, shorten
from retro3d.formats.output import atomic_write
from retro3d.formats.source import FilePath, UnreadableError, read_bytes
from retro3d.replay.model import Recording, State, StoredFile, migrate, rules_version

FORMAT = "retro3d-recording"
VERSION = 2


def save_recording(recording: Recording, path: FilePath) -> None:
    content = {
        "format": FORMAT,
        "version": VERSION,
        "scene": recording.scene,
        "rules": recording.rules,
        "seed": recording.seed,
        "options": recording.options,
        "files": [asdict(file) for file in recording.files],
        "reloads": [[number, asdict(file)] for number, file in recording.reloads.items()],
        "input": [[steps, _non_default(controls)] for steps, controls in recording.spans],
        "checks": list(recording.checks.items()),
    }
    if recording.tiles:
        content["tiles"] = _tiles_that_fit(recording)
    text = json.dumps(content | {"crc32": checksum(content)}, separators=(",", ":"))
    with atomic_write(path) as file:
        file.write(f"{text}\n".encode())


def _tiles_that_fit(recording: Recording) -> dict[str, str]:
    tiles = recording.tiles.copy()  # Other threads may still be adding to it.
    keys = sorted(tiles, key=lambda key: key not in recording.needed_tiles)
    totals = accumulate(len(tiles[key]) * 3 // 4 for key in keys)
    return {k: tiles[k] for k, n in zip(keys, totals, strict=True) if n <= limits.RECORDED_BYTES}


def checksum(content: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(content, sort_keys=True, separators=(",", ":")).encode())


def _non_default(controls: Controls) -> dict[str, Any]:
    """Return the fields that differ from their defaults, so new fields need no new format."""
    return {
        entry.name: sorted(value) if isinstance(value, frozenset) else value
        for entry in fields(controls)
        if (value := getattr(controls, entry.name)) != entry.default
    }


def is_recording(path: FilePath) -> bool:
    """Return whether `--record` may overwrite a file: it is a recording, or it is empty."""
    data = read_bytes(path, limits.RECORDING_BYTES)
    with suppress(ValueError, RecursionError):
        match json.loads(data):
            case {"format": "retro3d-recording", "version": int(), "input": list(), "crc32": int()}:
                return True
    return not data


def load_recording(
    path: FilePath, scene: str | None = None, file_names: Sequence[str] = ()
) -> Recording:
    """Load a recording and upgrade it. Raise FileError if it is damaged or not of `scene`.

    Version 1 holds no files, so they are read here: `file_names`, or else those that it names.
    """
    content = _read_json(path)
    try:
        if content.pop("crc32") != checksum(content):
            raise ValueError("its checksum does not match")
        recording = Recording(
            scene=_expect(content["scene"], str),
            seed=check_int("the seed", content["seed"], 0, limits.SEED),
            options=_expect(content["options"], dict),
            spans=[_span(*entry) for entry in _expect(content["input"], list)],
            path=os.fspath(path),
        )
        if scene not in (None, recording.scene):
            cause = f"is a recording of '{shorten(recording.scene)}', not '{scene}'"
            raise UnreadableError(path, cause)
        if content["version"] == 1:
            from retro3d.replay.version1 import upgrade

            upgrade(recording, _expect(content["fingerprint"], str), file_names)
        else:
            _read_version2_keys(content, recording)
    except FileError:
        raise
    except KeyError as error:
        raise UnreadableError(path, f"is damaged: it lacks {error}"[:200]) from None
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise UnreadableError(path, f"is damaged: {error}"[:200]) from None
    if recording.rules > rules_version(recording.scene):
        cause = f"follows version {recording.rules} of the scene's rules; it needs a newer retro3d"
        raise UnreadableError(path, cause)
    migrate(recording)
    return recording


def _read_json(path: FilePath) -> dict[str, Any]:
    data = read_bytes(path, limits.RECORDING_BYTES)
    try:
        content: dict[str, Any] = json.loads(data)
    except (ValueError, RecursionError):
        raise UnreadableError(path, "is not a recording, or is damaged or cut off") from None
    match content:
        case {"format": "retro3d-recording", "version": int(version)} if version > VERSION:
            cause = f"is a version {version} recording; this retro3d reads up to version {VERSION}"
            raise UnreadableError(path, cause)
        case {"format": "retro3d-recording", "version": int(version)} if version >= 1:
            return content
    raise UnreadableError(path, "is not a retro3d recording, or is damaged")


def _read_version2_keys(content: dict[str, Any], recording: Recording) -> None:
    length = len(recording)
    recording.rules = check_int("the rules' version", content["rules"], 1, 10**6)
    check_int("the number of files", len(content["files"]), 0, limits.RECORDED_FILES)
    recording.files = [_file(entry) for entry in _expect(content["files"], list)]
    tiles = _expect(content.get("tiles", {}), dict)
    recording.tiles = {key: _expect(png, str) for key, png in tiles.items()}
    # A reload is keyed by its number among the run's reloads, and a checkpoint by its step.
    for number, entry in _expect(content["reloads"], list):
        recording.reloads[check_int("a reload's number", number, 1, length + 1)] = _file(entry)
    for steps, state in _expect(content["checks"], list):
        recording.checks[check_int("a check's step", steps, 0, length)] = _state(state)


def _span(steps: Any, values: Any) -> tuple[int, Controls]:
    controls = Controls(**values)
    for action in controls.pressed | controls.held:
        _expect(action, str)
    return check_int("a number of steps", steps, 1, limits.MAX_STEPS), controls


def _file(entry: Any) -> StoredFile:
    file = StoredFile(**entry)
    for text in (file.name, file.hash, file.error, "" if file.data is None else file.data):
        _expect(text, str)
    _expect(file.details, dict)
    if "\0" in file.name:
        raise ValueError("a file's name is not a possible one")
    return file


def _state(entry: Any) -> State:
    values = _expect(entry, dict).items()
    return {name: value if isinstance(value, str) else float(value) for name, value in values}


def _expect(value: Any, kind: type) -> Any:
    """Return `value`, or raise TypeError if it is not of this type."""
    if not isinstance(value, kind):
        raise TypeError(f"it has a {type(value).__name__} where a {kind.__name__} belongs")
    return value
