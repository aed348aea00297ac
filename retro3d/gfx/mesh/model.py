"""A model: the meshes of one file, with a mesh for each material."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.argument_errors import public
from retro3d.errors import check_range
from retro3d.formats.models.parts import ModelMaterial, Part, bounding_box
from retro3d.gfx.mesh.animation import (
    AT_REST,
    Rig,
    clip_lengths,
    is_blended,
    part_names,
    unknown_name,
)
from retro3d.gfx.mesh.mesh import Mesh
from retro3d.gfx.mesh.texture import Texture


@public
class Model:
    """A Model is several meshes that are drawn as one."""

    #: The lowest and the highest corner of the box around a loaded model, in the file's units.
    bounds: NDArray[np.float64]
    warnings: Sequence[str] = ()
    _rig: Rig | None = None
    _hidden: frozenset[str] = frozenset()
    _read_only = ("triangles", "bounds")

    def __init__(self, meshes: Iterable[Mesh]) -> None:
        if isinstance(meshes, str | PathLike):
            raise TypeError("a Model is made of meshes; Model.load reads a file")
        self.meshes = sorted(meshes, key=is_blended)

    @classmethod
    def load(
        cls,
        path: str | PathLike[str],
        bilinear: bool = False,
        texture: Texture | str | PathLike[str] | ArrayLike | None = None,
    ) -> "Model":
        """Read an OBJ, glTF, GLB, STL or PLY file. A texture that can't be read is a warning.

        A `texture` takes the place of the file's own, on every face that has texture coordinates.
        """
        from retro3d.formats.models.reader import read_model

        if not isinstance(texture, Texture | None):
            texture = Texture(texture, bilinear)
        parts, notes = read_model(path, is_retextured=texture is not None)
        model = model_of(parts, mesh_maker(parts, bilinear, texture))
        model.warnings = notes
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return model

    @property
    def triangles(self) -> int:
        return sum(mesh.triangles for mesh in self.meshes)

    @property
    def animations(self) -> dict[str, float]:
        """Return the name of each animation clip, with its length in seconds."""
        return clip_lengths(self._rig.parts) if self._rig else {}

    @property
    def parts(self) -> list[str]:
        """Return the names of the parts that `pose` can hide."""
        return part_names(self._rig.parts, self._hidden) if self._rig else []

    def pose(
        self,
        clip: str | None = None,
        seconds: float = 0.0,
        hide: Iterable[str] = (),
        loop: bool = True,
        blend: tuple[str | None, float, float] | None = None,
    ) -> "Model":
        """Return a new model that stands as this one does at a time in a clip, or else at rest.

        Past its end a clip starts again, or holds its last pose if `loop` is false. `blend` is a
        second clip, a time in it, and its weight from 0 to 1. Parts that are hidden stay hidden in
        the poses of the new model.
        """
        rig, hidden = self._rig, self._hidden.union((hide,) if isinstance(hide, str) else hide)
        if blend is not None and not (isinstance(blend, tuple | list) and len(blend) == 3):
            raise TypeError(f"blend must be (clip, seconds, weight), not {blend!r}")
        other_clip, other_seconds, weight = blend or (None, 0.0, 0.0)
        if rig is None:
            for name in {clip, other_clip, *hidden} - {None}:
                raise unknown_name("hide" if name in hidden else "clip", name, ())
            return self
        first, second = rig.moment(clip, seconds, loop), AT_REST
        if blend is not None:
            weight = check_range("blend's weight", weight, 0, 1)
            second = rig.moment(other_clip, other_seconds, loop)
        meshes, bounds = rig.pose(first, second, weight, hidden)
        posed = Model.__new__(Model)
        vars(posed).update(vars(self), meshes=meshes, bounds=bounds, _hidden=hidden)
        return posed


def model_of(parts: Sequence[Part], make_mesh: Callable[[Part], Mesh]) -> Model:
    """Return a model of a file's parts, which can be posed if they are bound to a skeleton."""
    model = Model(map(make_mesh, parts))
    model.bounds = bounding_box(parts)
    model._rig = Rig(parts, make_mesh) if parts[0].bindings else None
    return model


def mesh_maker(
    parts: Sequence[Part], bilinear: bool = False, texture: Texture | None = None
) -> Callable[[Part], Mesh]:
    """Return a function that makes a mesh of any of these parts. The meshes share textures."""
    by_image: dict[tuple[int, tuple[bool, bool]], Texture] = {}
    by_material = {}
    for material in (part.material for part in parts):
        if material.texture is not None:
            key = id(material.texture), material.clamp
            if key not in by_image:
                by_image[key] = Texture._of(material.texture, bilinear, material.clamp)
            by_material[material] = by_image[key]
    return partial(_mesh_of, by_material, texture)


def _mesh_of(textures: dict[ModelMaterial, Texture], default: Texture | None, part: Part) -> Mesh:
    material = part.material
    texture = None if part.uvs is None else textures.get(material, default)
    color = 0xFFFFFF if texture and default else material.color
    shading = color, part.uvs, texture, part.colors, part.normals, material.is_two_sided
    return Mesh(part.vertices, part.faces, *shading, material.opacity, part.opacities)
