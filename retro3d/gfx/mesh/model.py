"""A model: the meshes of one file, a mesh for each material."""

import warnings
from collections.abc import Iterable, Sequence
from os import PathLike

import numpy as np
from numpy.typing import NDArray

from retro3d.argument_errors import public
from retro3d.formats.models.parts import Part, bounding_box
from retro3d.gfx.mesh.mesh import Mesh
from retro3d.gfx.mesh.texture import Texture


@public
class Model:
    """A Model is several meshes that are drawn as one."""

    #: The lowest and the highest corner of the box around a loaded model, in the file's units.
    bounds: NDArray[np.float64]
    warnings: Sequence[str] = ()
    _read_only = ("triangles", "bounds")

    def __init__(self, meshes: Iterable[Mesh]) -> None:
        if isinstance(meshes, str | PathLike):
            raise TypeError("a Model is made of meshes; Model.load reads a file")
        # What is opaque must be drawn before what is blended over it.
        self.meshes = sorted(meshes, key=lambda mesh: mesh._is_translucent or mesh._opacity < 1)
        self.triangles = sum(mesh.triangles for mesh in self.meshes)

    @classmethod
    def load(cls, path: str | PathLike[str], bilinear: bool = False) -> "Model":
        """Read an OBJ, glTF, GLB, STL or PLY file. A texture that can't be read is a warning."""
        from retro3d.formats.models.reader import read_model

        parts, notes = read_model(path)
        model = model_of(parts, bilinear)
        model.warnings = notes
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return model


def model_of(parts: Sequence[Part], bilinear: bool = False) -> Model:
    model = Model(meshes_of(parts, bilinear))
    model.bounds = bounding_box(parts)
    return model


def meshes_of(parts: Sequence[Part], bilinear: bool = False) -> list[Mesh]:
    textures: dict[int, Texture] = {}
    meshes = []
    for material, vertices, faces, normals, uvs, colors in parts:
        key = id(material.texture)
        if material.texture is not None and key not in textures:
            textures[key] = Texture._of(material.texture, bilinear)
        shading = material.color, uvs, textures.get(key), colors, normals
        meshes.append(Mesh(vertices, faces, *shading, material.is_two_sided, material.opacity))
    return meshes
