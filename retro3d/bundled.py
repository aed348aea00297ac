"""Where the files that ship with retro3d are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel has them inside the package, and a checkout beside it.
_HOME = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _HOME / "assets"
MAPS = _HOME / "maps"


def own_or_bundled(name: str, suffix: str) -> str:
    """The path as it is, unless there is no such file and it is a bundled one's bare name."""
    is_bundled = name in {path.stem for path in MAPS.glob(f"*{suffix}")}
    return str(MAPS / f"{name}{suffix}") if is_bundled and not Path(name).is_file() else name
