"""Wavefront OBJ and MTL files. An OBJ is rewritten in a form that trimesh reads correctly."""

import io
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.models import parts
from retro3d.formats.models.parts import DEFAULT_COLOR, ModelMaterial, Part, check_size
from retro3d.formats.models.polygons import MAX_CORNERS, retriangulate_concave
from retro3d.formats.models.resources import Resources
from retro3d.formats.numbers import NUMBER, explain_bad_numbers, normalize_nans
from retro3d.formats.source import UnreadableError, read_lines

_MAP_OPTION = re.compile(r"-([a-z]+)((?:\s+[-+]?[\d.][-+\d.,de]*(?=\s))+|\s+\w+)\s+", re.IGNORECASE)
_VERTEX_KEYWORDS = "v", "vt", "vn"  # in the order of a corner's indices
_BAD_INDEX = "a face names a vertex that is not there"


class _Group(NamedTuple):
    """A group holds the faces that share a material and an index form, such as v/vt or v//vn."""

    material: str
    fans: list[str]  # each polygon's triangles, as lines
    sizes: list[int]  # each polygon's triangle count


def read_obj(path: Path, resources: Resources) -> list[Part]:
    from trimesh.exchange.obj import load_obj

    file, groups, libraries = _normalize(read_lines(path, limits.MODEL_TEXT_BYTES))
    materials = _load_materials([group.material for group in groups], libraries, resources)
    # Each group's index serves as its material name, which trimesh returns with the faces.
    numbered = "".join(f"newmtl {number}\n" for number in range(len(groups)))
    try:
        with explain_bad_numbers(_number_rows(file)):
            loaded = load_obj(file, {"numbered": numbered})
    except IndexError:
        raise ValueError(_BAD_INDEX) from None
    result = []
    for mesh in loaded.get("geometry", {}).values():
        group = groups[int(mesh["visual"].material.name)]
        part = parts.validate(_make_part(mesh, materials.get(group.material, {}), resources))
        if not retriangulate_concave(part.vertices, part.faces, np.array(group.sizes)):
            resources.warn(f"a concave face of over {MAX_CORNERS:,} corners is drawn wrongly")
        result.append(part)
    return result


def _number_rows(file: io.BytesIO) -> Iterator[str]:
    """Yield the numbers on each line of the normalized file, for error messages."""
    for line in file.getvalue().splitlines()[1:]:
        yield line.decode().partition(" ")[2].replace("/", " ")


def _normalize(lines: list[str]) -> tuple[io.BytesIO, list[_Group], list[str]]:
    """Return the normalized file, its face groups and the names of its MTL files."""
    lists: dict[str, list[str]] = {key: [] for key in _VERTEX_KEYWORDS}
    groups: dict[tuple[str, int, bool], _Group] = {}
    libraries, material, triangles = [], "", 0
    for key, *words in _statements(lines):
        if key == "usemtl":
            material = " ".join(words)
        elif key == "mtllib":
            libraries.append(" ".join(words))
        elif key in lists:
            if key == "v" and len(words) < 3:  # trimesh would read on into the next line.
                raise ValueError(f"a vertex has under three numbers: '{shorten(' '.join(words))}'")
            lists[key].append(" ".join(words))
            check_size(0, len(lists[key]))
        elif key == "f":
            fan = _triangle_fan(words, lists)
            kind = material, words[0].rstrip("/").count("/"), "//" in words[0]
            group = groups.get(kind) or groups.setdefault(kind, _Group(material, [], []))
            group.fans.append(fan)
            group.sizes.append(len(words) - 2)
            check_size(triangles := triangles + len(words) - 2)
    return _write_obj(lists, list(groups.values())), list(groups.values()), libraries


def _statements(lines: list[str]) -> Iterator[list[str]]:
    """Yield each statement's words, joining continued lines. Empty `lines` to save memory."""
    continued = ""
    lines.reverse()
    while lines:
        line = lines.pop()
        if line.endswith("\\") and not line.startswith("#"):
            continued += line[:-1] + " "
            continue
        words, continued = (continued + line).split(), ""
        if words:
            words[0] = words[0].lower()
        if "#" in line and words[0] not in ("usemtl", "mtllib"):  # A name may be "Material #1".
            words = _without_comment(" ".join(words)).split()
        if words:
            yield words


def _without_comment(text: str) -> str:
    return normalize_nans(text).partition("#")[0]


def _triangle_fan(corners: list[str], lists: dict[str, list[str]]) -> str:
    text = " ".join(["f", *corners])
    if len(corners) < 3:
        raise ValueError(f"a face has under three corners: '{shorten(text)}'")
    if "-" in text or " 0" in text:
        corners = [_absolute_indices(corner, lists) for corner in corners]
    elif len(corners) == 3:
        return text
    return "\n".join(f"f {corners[0]} {b} {c}" for b, c in pairwise(corners[1:]))


def _write_obj(lists: dict[str, list[str]], groups: list[_Group]) -> io.BytesIO:
    """Write the vertices and groups as OBJ text. This empties the groups' fans to save memory."""
    if any(row.count(" ") >= 5 for row in lists["v"]):  # trimesh needs colors on all or none.
        lists["v"] = [row + " 1 1 1" * (row.count(" ") == 2) for row in lists["v"]]
    pieces = ["mtllib numbered"]
    for key, rows in lists.items():
        pieces += [f"{key} " + f"\n{key} ".join(rows)] if rows else []
    for number, group in enumerate(groups):
        pieces += [f"usemtl {number}", "\n".join(group.fans)]
        group.fans.clear()
    return io.BytesIO("\n".join(pieces).encode("ascii", "replace"))


def _load_materials(
    names: list[str], libraries: list[str], resources: Resources
) -> dict[str, dict[str, str]]:
    materials = _parse_mtl_files(libraries, resources)
    if len(materials) == 1 and not any(names):
        resources.warn(f"its faces name no material, so they take '{shorten(min(materials))}'")
        return {"": materials[min(materials)]}
    unknown = [name for name in names if name and name not in materials]
    if unknown and (materials or not libraries):  # A missing file already has a warning.
        resources.warn(f"the material '{shorten(unknown[0])}' is missing, so its faces are plain")
    return materials


def _absolute_indices(corner: str, lists: dict[str, list[str]]) -> str:
    """Resolve negative indices, which trimesh would wrongly count from the end of the file."""
    indices = corner.split("/")
    for slot, (index, key) in enumerate(zip(indices, _VERTEX_KEYWORDS, strict=False)):
        if index and int(index) < 1:
            if not 1 <= (absolute := len(lists[key]) + 1 + int(index)) <= len(lists[key]):
                raise ValueError(_BAD_INDEX)
            indices[slot] = str(absolute)
    return "/".join(indices)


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
    words = [word.rstrip(",").replace(",", ".") for word in _without_comment(text).split()]
    if len(words) in counts and all(re.fullmatch(NUMBER, word) for word in words):
        return [float(word) for word in words]
    if words:
        line = shorten(f"{key} {text.strip()}")
        resources.warn(f"the numbers of '{line}' in its material file can't be read")
    return []


def _make_part(mesh: dict[str, Any], fields: dict[str, str], resources: Resources) -> Part:
    uvs, colors, texture = mesh["visual"].uv, mesh.get("vertex_colors"), None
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
    if texture is not None:
        uvs = (uvs * options["s"] + options["o"]) * (1, -1) + (0, 1)  # In OBJ, v points up.
    # Exporters repeat the texture as map_d to say that its alpha counts, as it always does here.
    if (mask := fields.get("map_d")) and (texture is None or name not in (mask, *mask.split())):
        resources.warn(f"the mask '{shorten(mask)}' is left out; make it the texture's alpha")
    if colors is not None:  # Exporters write all white when there are no vertex colors.
        colors = None if (colors == 1).all() else _rgb(colors)
    # Kd is ignored beside a texture, since exporters write arbitrary values there, even black.
    diffuse = _mtl_numbers("Kd", fields.get("kd", ""), (1, 3, 4), resources)
    color = int(_rgb(np.resize(diffuse, 3))) if diffuse else DEFAULT_COLOR
    has_colors = texture is not None or colors is not None
    opacity = _opacity(fields, resources)
    material = ModelMaterial(0xFFFFFF if has_colors else color, opacity, texture)
    uvs = None if texture is None else uvs
    return Part(material, mesh["vertices"], mesh["faces"], mesh.get("vertex_normals"), uvs, colors)


def _rgb(levels: NDArray[np.floating]) -> NDArray[np.uint32]:
    """Pack colors that run from 0 to 1 or, as some exporters write them, from 0 to 255."""
    return parts.pack_rgb(levels / 255 if levels.max() > 2 else levels)


def _opacity(fields: dict[str, str], resources: Resources) -> float:
    """Return the opacity from `d` or `Tr`. Zero counts as 1, since some exporters invert Tr."""
    given = _mtl_numbers("d", fields.get("d", "").removeprefix("-halo"), (1, 3), resources)
    given = given or [1 - tr for tr in _mtl_numbers("Tr", fields.get("tr", ""), (1, 3), resources)]
    return given[0] if given and 0 < given[0] < 1 else 1.0
