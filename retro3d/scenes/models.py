"""Load the models that ship with retro3d."""

from functools import cache

from retro3d.bundled import ASSETS
from retro3d.formats.models.reader import ModelFile, read_model
from retro3d.gfx.mesh.model import Model, model_of
from retro3d.kernels.cache import read_once


def bundled_file(name: str) -> ModelFile:
    """Read a model through the disk cache, since importing trimesh adds a third to start-up."""
    return read_once(read_model, ASSETS / "models" / f"{name}.glb")


@cache
def bundled_model(name: str) -> Model:
    return model_of(bundled_file(name).parts)
