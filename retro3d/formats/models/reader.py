"""Read a model file of any known format."""

import os
import warnings
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retro3d import limits
from retro3d.errors import FileError, printable, shorten
from retro3d.formats.models.gltf import read_gltf
from retro3d.formats.models.obj import read_obj
from retro3d.formats.models.parts import Part, UnsupportedError, check_size, merge_parts, validate
from retro3d.formats.models.ply import read_ply
from retro3d.formats.models.resources import Resources
from retro3d.formats.models.stl import read_stl
from retro3d.formats.source import UnreadableError, read_bytes

_READERS = {".obj": read_obj, ".gltf": read_gltf, ".glb": read_gltf}
_READERS |= {".stl": read_stl, ".ply": read_ply}
_MAX_WARNINGS = 6


class ModelFile(NamedTuple):
    parts: list[Part]
    warnings: list[str]


def read_model(path: str | PathLike[str], is_retextured: bool = False) -> ModelFile:
    """Read a model, choosing the format by its extension, or raise FileError.

    If the caller has a texture for it, the file's own are not read, and all UVs are kept.
    """
    resources = Resources(Path(path), is_retextured)
    suffix = Path(path).suffix.lower()
    if suffix not in _READERS:
        read_bytes(path, limits.MODEL_BYTES)  # Report a missing file or a folder first.
        kinds = ", ".join(_READERS)
        raise UnreadableError(path, f"is not a model that can be read; export it as one of {kinds}")
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            parts = [validate(p) for p in _READERS[suffix](Path(path), resources) if len(p.faces)]
            check_size(sum(len(part.faces) for part in parts))
    except FileError:
        raise
    except UnsupportedError as error:
        raise UnreadableError(path, str(error)) from None
    except MemoryError:
        raise UnreadableError(path, "is too large for this computer's free memory") from None
    except Exception as error:  # Damaged data can make a reader fail in many ways.
        cause = str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"
        raise UnreadableError(path, f"is damaged or cut off ({shorten(cause, 80)})") from None
    if not parts:
        raise UnreadableError(path, "holds no triangles")
    if not is_retextured:
        parts = [p._replace(uvs=None) if p.material.texture is None else p for p in parts]
    elif all(part.uvs is None for part in parts):
        raise UnreadableError(path, "has no texture coordinates, so it can't take a texture")
    notes = resources.warnings
    if len(notes) > _MAX_WARNINGS:
        notes[_MAX_WARNINGS - 1 :] = [f"and {len(notes) - _MAX_WARNINGS + 1} more like these"]
    messages = [printable(f"{os.fspath(path)}: {note}") for note in notes]
    return ModelFile(merge_parts(parts), messages)
