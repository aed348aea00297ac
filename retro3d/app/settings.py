"""Reading and editing settings.toml, which holds the user's default video mode and volume."""

import json
import re
import tomllib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import platformdirs

from retro3d.app.video_mode import VideoMode
from retro3d.errors import FileError, shorten
from retro3d.formats.output import atomic_write
from retro3d.formats.palette import PALETTE_NAMES, load_palette
from retro3d.formats.source import UnreadableError, read_lines

_TOML_VALUE = r""""(?:\\.|[^"\\])*"|'[^']*'|[^\s#]+"""
DEFAULT_VOLUME = 80


def settings_path() -> Path:
    return platformdirs.user_config_path("retro3d", appauthor=False) / "settings.toml"


def _read() -> tuple[list[str], dict[str, Any]]:
    """Return the file's lines and its values, or raise FileError."""
    path = settings_path()
    lines = read_lines(path, 2**20) if path.exists() else []
    try:
        values = tomllib.loads("\n".join(lines))
        volume = values.get("volume", 0)
        if type(volume) is not int or not 0 <= volume <= 100:
            raise ValueError("volume must be a whole number from 0 to 100")
    except (ValueError, RecursionError) as error:
        raise _ignored(error) from None
    return lines, values


def _ignored(error: Exception) -> FileError:
    return UnreadableError(settings_path(), f"is ignored: {error}"[:300])


def load_saved_volume() -> int:
    return int(_read()[1].get("volume", DEFAULT_VOLUME))


def save_volume(volume: int) -> None:
    _save({"volume": volume})


def load_saved_mode() -> VideoMode:
    return _mode_of(_read()[1])


def _mode_of(settings: dict[str, Any]) -> VideoMode:
    """Return the video mode that the file's values describe, or raise FileError."""
    values = {name: value for name, value in settings.items() if name != "volume"}
    defaults = asdict(VideoMode())
    try:
        for name, value in values.items():
            if name not in defaults:
                raise ValueError(f"'{shorten(name)}' is not a setting")
            if type(value) is not (str if defaults[name] is None else type(defaults[name])):
                raise ValueError(f"{name} has the wrong kind of value")
        mode = VideoMode(**values)
        if mode.palette_name and mode.palette_name not in PALETTE_NAMES:
            load_palette(mode.palette_name)
    except (ValueError, TypeError) as error:
        raise _ignored(error) from None
    return mode


def save_mode(mode: VideoMode) -> Path:
    if mode.palette not in (None, "none", *PALETTE_NAMES):
        mode = replace(mode, palette=str(Path(mode.palette or "").resolve()))
    changes = asdict(mode)
    _mode_of(_merged(_read()[1], changes))  # Refuse to write a file that would be ignored.
    return _save(changes)


def _merged(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in (values | changes).items() if value is not None}


def _save(changes: dict[str, Any]) -> Path:
    """Set these values, or remove those that are None. The rest stays as the user wrote it.

    A damaged file raises FileError and is left alone.
    """
    path, (lines, values) = settings_path(), _read()
    for name, value in reversed(changes.items()):
        if name in values:
            lines = _with_value(lines, name, value)
        elif value is not None:  # At the top, no [table] can claim it.
            lines = [f"{name} = {_as_toml(value)}", *lines]
    text = "".join(f"{line}\n" for line in lines)
    if not _parses_to(text, _merged(values, changes)):
        raise UnreadableError(path, "can't be changed: put each setting on a line of its own")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"{path}: can't be written: {error.strerror}") from None
    with atomic_write(path) as file:
        file.write(text.encode(errors="surrogateescape"))  # A comment may be in any encoding.
    return path


def _with_value(lines: list[str], name: str, value: object) -> list[str]:
    """Change the first line that sets `name`, and keep its comment."""
    setting = re.compile(rf"""(\s*["']?{name}["']?\s*=\s*)(?:{_TOML_VALUE})(\s*(?:#.*)?)""")
    for number, line in enumerate(lines):
        if match := setting.fullmatch(line):
            start, comment = match.groups()
            changed = comment.strip() if value is None else start + _as_toml(value) + comment
            return [*lines[:number], *filter(None, [changed]), *lines[number + 1 :]]
    return lines


def _as_toml(value: object) -> str:
    """Spell a value. JSON writes strings, numbers and booleans as TOML does."""
    return json.dumps(value, ensure_ascii=False)


def _parses_to(text: str, values: dict[str, Any]) -> bool:
    try:
        return tomllib.loads(text) == values
    except ValueError:
        return False
