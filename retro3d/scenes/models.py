"""Load the models that ship with retro3d."""

from functools import cache
from pathlib import Path

from retro3d.bundled import ASSETS
from retro3d.gfx.mesh.model import Model


def bundled_path(name: str) -> Path:
    return ASSETS / "models" / f"{name}.glb"


@cache
def bundled_model(name: str) -> Model:
    return Model.load(bundled_path(name))
