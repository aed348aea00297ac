"""Where the files that ship with retro3d are, in a checkout or an installed wheel."""

from importlib.resources import files
from pathlib import Path

ASSETS = Path(str(files("retro3d.assets")))
MAPS = Path(str(files("retro3d.maps")))
