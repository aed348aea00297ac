"""The one door for models."""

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
from retro3d.formats.models.parts import Part, RefusedError, check_size, checked, merged
from retro3d.formats.models.references import References
from retro3d.formats.models.scans import read_ply, read_stl
from retro3d.formats.source import UnreadableError, read_bytes

_MAX_WARNINGS = 6


class ModelFile(NamedTuple):
    parts: list[Part]
    warnings: list[str]


def read_model(path: str | PathLike[str]) -> ModelFile:
    """Raises FileError."""
    references, suffix = References(Path(path)), Path(path).suffix.lower()
    if suffix not in _READERS:
        read_bytes(path, limits.MODEL_BYTES)  # a missing file, or a folder, says so
        kinds = ", ".join(_READERS)
        raise UnreadableError(path, f"is not a model that can be read; export it as one of {kinds}")
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            parts = [checked(p) for p in _READERS[suffix](Path(path), references) if len(p.faces)]
            check_size(sum(len(part.faces) for part in parts))
    except FileError:
        raise
    except RefusedError as error:
        raise UnreadableError(path, str(error)) from None
    except MemoryError:
        raise UnreadableError(path, "is too large for this computer's free memory") from None
    except Exception as error:  # trimesh raises many kinds on damaged data
        cause = str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"
        raise UnreadableError(path, f"is damaged or cut off ({shorten(cause, 80)})") from None
    if not parts:
        raise UnreadableError(path, "holds no triangles")
    notes = references.warnings
    if len(notes) > _MAX_WARNINGS:
        notes[_MAX_WARNINGS - 1 :] = [f"and {len(notes) - _MAX_WARNINGS + 1} more like these"]
    return ModelFile(merged(parts), [printable(f"{os.fspath(path)}: {note}") for note in notes])


_READERS = {
    ".obj": read_obj,
    ".gltf": read_gltf,
    ".glb": read_gltf,
    ".stl": read_stl,
    ".ply": read_ply,
}
