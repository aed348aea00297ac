"""Where the files that ship with retro3d are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel has them inside the package, and a checkout beside it.
_HOME = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _HOME / "assets"
MAPS = _HOME / "maps"
