"""Locate the files that ship with retro3d."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel has them inside the package, and a checkout beside it.
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _ROOT / "assets"
MAPS = _ROOT / "maps"


def user_or_bundled_file(name: str, suffix: str) -> str:
    """Expand the bare name of a bundled file, such as "keep", unless a file has that name."""
    is_bundled = name in {path.stem for path in MAPS.glob(f"*{suffix}")}
    return str(MAPS / f"{name}{suffix}") if is_bundled and not Path(name).is_file() else name
