"""What the launcher finds to open in a folder."""

from pathlib import Path

from retro3d.app.capture import CAPTURE_PREFIX
from retro3d.scenes.registry import OPENERS

_MAX_LISTED = 500
_SUFFIXES = list(OPENERS)


def _visible(folder: Path) -> list[Path]:
    paths = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(paths, key=lambda path: path.name.casefold())


def files_in(folder: Path) -> list[Path]:
    """Those that a scene opens, kind by kind, so that maps are not lost among their textures."""
    paths = [path for path in _visible(folder) if path.suffix.lower() in _SUFFIXES]
    paths = [path for path in paths if not path.match(f"{CAPTURE_PREFIX}*.png")]  # no heightmaps
    paths.sort(key=lambda path: _SUFFIXES.index(path.suffix.lower()))
    return [path for path in paths if path.is_file()][:_MAX_LISTED]


def folders_in(folder: Path) -> list[Path]:
    return [path for path in _visible(folder) if path.is_dir()][:_MAX_LISTED]
