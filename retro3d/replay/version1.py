"""Upgrade version 1 recordings, which hold no files and leave out options at their defaults.

This module is a frozen copy of what they assumed. Never update it to match a change to the
defaults, the bundled maps or the guessing of map characters.
"""

import hashlib
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from retro3d import limits
from retro3d.bundled import ASSETS, MAPS
from retro3d.errors import check_int, printable
from retro3d.formats.cub.elements import Elements
from retro3d.formats.cub.reader import parse_plan
from retro3d.formats.image import read_gray
from retro3d.formats.radar import parse_script
from retro3d.formats.source import read_lines
from retro3d.replay.codecs import Content, HeightmapCodec, ScriptCodec, pack_plan
from retro3d.replay.files import changed_file_error, locate, store
from retro3d.replay.model import Recording

_MOUSE = {"sensitivity": 1.0, "invert_y": False}
DEFAULTS: dict[str, dict[str, Any]] = {
    "play": {"files": [], "fov": None, "plain": False, "at": None, "cell": [], **_MOUSE},
    "fly": {"terrain": "noise", "heightmap": None, "at": None, "time_of_day": 16.0, **_MOUSE},
    "space": {},
    "radar": {"files": [], "rules": "default", "speed_unit": "second", "radius_unit": "pixel"},
    "boids": {
        "count": 600,
        "speed": [3.0, 50.0],
        "height": 300.0,
        "flap": "key",
        "mass": 1.0,
        "area": 50.0,
        "lift_ratio": 15.0,
        "flap_energy": 10.0,
        "flap_rate": 3.0,
        "gravity": 9.81,
        "temperature": 288.15,
        "pressure": 101_325.0,
        "molar_mass": 28.97,
        "density": None,
        "gamma": 1.4,
        "air_height": 30_000.0,
    },
}
_DEFAULT_FILES = {"play": ["keep", "garden", "temple", "station"], "radar": ["world"]}
_SUFFIXES = {"play": ".cub", "radar": ".rdr"}
_BUNDLED_TEXTS = ASSETS / "version1.zip"


class _LoadedFile(NamedTuple):
    path: Path
    content: Content
    identity: bytes  # what it adds to the recording's fingerprint
    is_user_file: bool


def upgrade(recording: Recording, fingerprint: str, file_names: Sequence[str]) -> None:
    """Fill in a recording's options and files. Raise FileError if the files have changed."""
    defaults = DEFAULTS.get(recording.scene, {})
    options = {name: recording.options.get(name, value) for name, value in defaults.items()}
    recording.options = options
    recorded = [options["heightmap"]] if options.get("heightmap") else options.get("files")
    names = file_names or recorded or _DEFAULT_FILES.get(recording.scene, [])
    check_int("the number of files", len(names), 0, limits.RECORDED_FILES)
    # A file with a bundled file's name is either an edited copy or unrelated, so try it both ways.
    for prefers_bundled in (True, False):
        by_name = {name: _read(recording, name, prefers_bundled) for name in dict.fromkeys(names)}
        files = [by_name[name] for name in names]
        identity = b"".join(file.identity for file in files)
        if fingerprint == (hashlib.sha256(identity).hexdigest()[:16] if names else ""):
            break
    else:
        raise changed_file_error(recording)
    recording.files = [store(file.path, file.content) for file in files]
    reloads = any("reload" in controls.pressed for _, controls in recording.spans)
    if reloads and any(file.is_user_file for file in files):
        cause = "reloads a map, and a version 1 recording does not hold what was read"
        risk = "If the map was edited during the run, this replay differs from there on"
        recording.warnings.append(printable(f"{recording.path}: {cause}. {risk}"))


def _read(recording: Recording, name: str, prefers_bundled: bool) -> _LoadedFile:
    """Read one file from disk, or from the archive of the files that version 1 bundled."""
    path = locate(recording, name)
    if recording.scene == "fly":
        gray = read_gray(path)
        identity = gray.tobytes() + str(gray.shape).encode()
        return _LoadedFile(path, HeightmapCodec().pack(gray), identity, True)

    bundled_name = path.name if path.suffix else path.name + _SUFFIXES[recording.scene]
    prefers_disk = path.is_file() and not prefers_bundled
    with zipfile.ZipFile(_BUNDLED_TEXTS) as texts:
        is_user_file = prefers_disk or bundled_name not in texts.namelist()
        lines = read_lines(path) if is_user_file else texts.read(bundled_name).decode().splitlines()
    if not is_user_file and not path.is_file():
        path = MAPS / bundled_name
    # A bundled file that was named by its path is in a checkout, where the user may have edited it.
    is_user_file |= bool(Path(name).suffix)

    if recording.scene == "radar":
        script = parse_script(path, lines)
        identity = script.aircraft.tobytes() + b"T" + script.towers.tobytes()
        return _LoadedFile(path, ScriptCodec().pack(script), identity, is_user_file)
    text = "\n".join(line.rstrip() for line in lines if line.strip())
    identity = hashlib.sha256(text.encode(errors="replace")).hexdigest().encode()
    plan = parse_plan(path, lines, dict(recording.options["cell"]), _legend)
    return _LoadedFile(path, pack_plan(plan), identity, is_user_file)


def _legend(elements: Elements) -> dict[str, str]:
    """Return what each map character meant when no `CELL` line or option defined it."""
    return {
        "1": "wall",
        "2": "sprite" if "sprite texture" in elements.paths else "door",
        **dict.fromkeys("0NSEW", "floor"),
        **dict.fromkeys("3456789", "sprite"),
        **dict.fromkeys("DdCc", "door"),
        **dict.fromkeys("Oo", "open door"),
    }
