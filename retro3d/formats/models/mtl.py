"""MTL files, which describe the materials of a Wavefront OBJ file."""

import re

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import shorten
from retro3d.formats.models.parts import DEFAULT_COLOR, ModelMaterial, Part, pack_rgb
from retro3d.formats.models.resources import Resources
from retro3d.formats.numbers import NUMBER, normalize_nans
from retro3d.formats.source import UnreadableError, read_lines

_MAP_OPTION = re.compile(r"-([a-z]+)((?:\s+[-+]?[\d.][-+\d.,de]*(?=\s))+|\s+\w+)\s+", re.IGNORECASE)


def load_materials(
    names: list[str], libraries: list[str], resources: Resources
) -> dict[str, dict[str, str]]:
    """Return each material's statements, and warn if one of `names` is not among them."""
    materials = _parse_mtl_files(libraries, resources)
    if len(materials) == 1 and not any(names):
        resources.warn(f"its faces name no material, so they take '{shorten(min(materials))}'")
        return {"": materials[min(materials)]}
    unknown = [name for name in names if name and name not in materials]
    if unknown and (materials or not libraries):  # A missing file already has a warning.
        resources.warn(f"the material '{shorten(unknown[0])}' is missing, so its faces are plain")
    return materials


def _parse_mtl_files(libraries: list[str], resources: Resources) -> dict[str, dict[str, str]]:
    """Return each material's statements, by keyword."""
    materials: dict[str, dict[str, str]] = {}
    for words in dict.fromkeys(libraries):
        # A space may be part of one name, or lie between two.
        for name in re.split(r"(?<=\.mtl) ", words.replace('"', ""), flags=re.IGNORECASE):
            try:
                lines = read_lines(resources.find(name))
            except UnreadableError as error:
                resources.warn(f"the material file '{shorten(name)}' {error.cause}")
                continue
            if not any(map(str.strip, lines)):
                resources.warn(f"the material file '{shorten(name)}' is empty")
            fields: dict[str, str] = {}
            for line in lines:
                key, rest, *_ = [*line.strip().split(None, 1), "", ""]
                if key.lower() == "newmtl":
                    fields = materials[" ".join(rest.split())] = {}
                fields[key.lower()] = rest
    return materials


def _mtl_numbers(key: str, text: str, counts: tuple[int, ...], resources: Resources) -> list[float]:
    """Parse the numbers of an MTL statement. If they are invalid, warn and return none."""
    # A comma is either a separator or, in some locales, a decimal point.
    words = normalize_nans(text).partition("#")[0].split()
    words = [word.rstrip(",").replace(",", ".") for word in words]
    if len(words) in counts and all(re.fullmatch(NUMBER, word) for word in words):
        return [float(word) for word in words]
    if words:
        line = shorten(f"{key} {text.strip()}")
        resources.warn(f"the numbers of '{line}' in its material file can't be read")
    return []


def apply_material(part: Part, fields: dict[str, str], resources: Resources) -> Part:
    """Return the part with the material that an MTL file's statements describe."""
    uvs, texture = part.uvs, None
    name = fields.get("map_kd", "").partition(" # ")[0]
    options = {"s": [1.0, 1.0], "o": [0.0, 0.0]}  # the texture's scale and offset
    while option := _MAP_OPTION.match(name):
        if (key := option[1].lower()) in options:
            given = _mtl_numbers(f"-{key}", option[2], (1, 2, 3), resources)[:2]
            options[key][: len(given)] = given
        name = name[option.end() :]
    if name and uvs is None:
        resources.warn(f"the faces of '{shorten(name)}' have no UVs, so they are plain")
    elif name:
        texture = resources.texture(name.strip('"'))
    if uvs is not None:
        uvs = (uvs * options["s"] + options["o"]) * (1, -1) + (0, 1)  # In OBJ, v points up.
    # Exporters repeat the texture as map_d to say that its alpha counts, as it always does here.
    if (mask := fields.get("map_d")) and (texture is None or name not in (mask, *mask.split())):
        resources.warn(f"the mask '{shorten(mask)}' is left out; make it the texture's alpha")
    # Kd is ignored beside a texture, since exporters write arbitrary values there, even black.
    diffuse = _mtl_numbers("Kd", fields.get("kd", ""), (1, 3, 4), resources)
    color = int(pack_levels(np.resize(diffuse, 3))) if diffuse else DEFAULT_COLOR
    has_colors = texture is not None or part.colors is not None
    opacity = _opacity(fields, resources)
    material = ModelMaterial(0xFFFFFF if has_colors else color, opacity, texture)
    return part._replace(material=material, uvs=uvs)


def pack_levels(levels: NDArray[np.floating]) -> NDArray[np.uint32]:
    """Pack colors that run from 0 to 1 or, as some exporters write them, from 0 to 255."""
    return pack_rgb(levels / 255 if levels.max() > 2 else levels)


def _opacity(fields: dict[str, str], resources: Resources) -> float:
    """Return the opacity from `d` or `Tr`. Zero counts as 1, since some exporters invert Tr."""
    given = _mtl_numbers("d", fields.get("d", "").removeprefix("-halo"), (1, 3), resources)
    given = given or [1 - tr for tr in _mtl_numbers("Tr", fields.get("tr", ""), (1, 3), resources)]
    return given[0] if given and 0 < given[0] < 1 else 1.0
