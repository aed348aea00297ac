"""Wavefront OBJ, with its MTL files."""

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
from retro3d.formats.image import Picture
from retro3d.formats.models.parts import (
    UNPAINTED,
    ModelMaterial,
    Part,
    check_size,
    checked,
    packed,
)
from retro3d.formats.models.polygons import MAX_CORNERS, recut_concave
from retro3d.formats.models.references import References
from retro3d.formats.numbers import NUMBER, naming_bad_numbers, with_plain_nans
from retro3d.formats.source import UnreadableError, read_lines

_MAP_OPTION = re.compile(r"-([a-z]+)((?:\s+[-+]?[\d.][-+\d.,de]*(?=\s))+|\s+\w+)\s+", re.IGNORECASE)
_LISTS = "v", "vt", "vn"  # in the order of a corner's indices
_NOT_THERE = "a face names a vertex that is not there"


class _Group(NamedTuple):
    """Faces of one material whose corners have one form, such as v/vt or v//vn."""

    material: str
    fans: list[str]  # each polygon's triangles, as lines
    sizes: list[int]  # how many of them


def read_obj(path: Path, references: References) -> list[Part]:
    from trimesh.exchange.obj import load_obj

    file, groups, libraries = _tidied(read_lines(path, limits.MODEL_TEXT_BYTES))
    materials = _materials([group.material for group in groups], libraries, references)
    # trimesh gets the groups' numbers for materials, and hands them back with the faces.
    numbered = "".join(f"newmtl {number}\n" for number in range(len(groups)))
    try:
        with naming_bad_numbers(_number_rows(file)):
            loaded = load_obj(file, {"numbered": numbered})
    except IndexError:
        raise ValueError(_NOT_THERE) from None
    parts = []
    for mesh in loaded.get("geometry", {}).values():
        group = groups[int(mesh["visual"].material.name)]
        part = checked(_part(mesh, materials.get(group.material, {}), references))
        if not recut_concave(part.vertices, part.faces, np.array(group.sizes)):
            references.warn(f"a concave face of over {MAX_CORNERS:,} corners is drawn wrongly")
        parts.append(part)
    return parts


def _number_rows(file: io.BytesIO) -> Iterator[str]:
    """Each line of the tidied file but the first, without its keyword and slashes."""
    for line in file.getvalue().splitlines()[1:]:
        yield line.decode().partition(" ")[2].replace("/", " ")


def _tidied(lines: list[str]) -> tuple[io.BytesIO, list[_Group], list[str]]:
    """The file as trimesh reads it rightly, its groups, and the names of its material files."""
    lists: dict[str, list[str]] = {key: [] for key in _LISTS}
    groups: dict[tuple[str, int, bool], _Group] = {}
    libraries, material, triangles = [], "", 0
    for key, *words in _statements(lines):
        if key == "usemtl":
            material = " ".join(words)
        elif key == "mtllib":
            libraries.append(" ".join(words))
        elif key in lists:
            if key == "v" and len(words) < 3:  # trimesh would borrow from the next line
                raise ValueError(f"a vertex has under three numbers: '{shorten(' '.join(words))}'")
            lists[key].append(" ".join(words))
            check_size(0, len(lists[key]))
        elif key == "f":
            fan = _fan(words, lists)
            kind = material, words[0].rstrip("/").count("/"), "//" in words[0]
            group = groups.get(kind) or groups.setdefault(kind, _Group(material, [], []))
            group.fans.append(fan)
            group.sizes.append(len(words) - 2)
            check_size(triangles := triangles + len(words) - 2)
    return _written(lists, list(groups.values())), list(groups.values()), libraries


def _statements(lines: list[str]) -> Iterator[list[str]]:
    """The words of each line and those that go on from it. It empties `lines`, to save memory."""
    begun = ""
    lines.reverse()
    while lines:
        line = lines.pop()
        if line.endswith("\\") and not line.startswith("#"):
            begun += line[:-1] + " "
            continue
        words, begun = (begun + line).split(), ""
        if words:
            words[0] = words[0].lower()
        if "#" in line and words[0] not in ("usemtl", "mtllib"):  # as in "Material #1"
            words = _without_comment(" ".join(words)).split()
        if words:
            yield words


def _without_comment(text: str) -> str:
    return with_plain_nans(text).partition("#")[0]


def _fan(corners: list[str], lists: dict[str, list[str]]) -> str:
    text = " ".join(["f", *corners])
    if len(corners) < 3:
        raise ValueError(f"a face has under three corners: '{shorten(text)}'")
    if "-" in text or " 0" in text:
        corners = [_counted_from_the_start(corner, lists) for corner in corners]
    elif len(corners) == 3:
        return text
    return "\n".join(f"f {corners[0]} {b} {c}" for b, c in pairwise(corners[1:]))


def _written(lists: dict[str, list[str]], groups: list[_Group]) -> io.BytesIO:
    """It empties the groups' fans, to save memory."""
    if any(row.count(" ") >= 5 for row in lists["v"]):  # trimesh wants a color on all or none
        lists["v"] = [row + " 1 1 1" * (row.count(" ") == 2) for row in lists["v"]]
    pieces = ["mtllib numbered"]
    for key, rows in lists.items():
        pieces += [f"{key} " + f"\n{key} ".join(rows)] if rows else []
    for number, group in enumerate(groups):
        pieces += [f"usemtl {number}", "\n".join(group.fans)]
        group.fans.clear()
    return io.BytesIO("\n".join(pieces).encode("ascii", "replace"))


def _materials(
    names: list[str], libraries: list[str], references: References
) -> dict[str, dict[str, str]]:
    described = _described(libraries, references)
    if len(described) == 1 and not any(names):
        references.warn(f"its faces name no material, so they take '{shorten(min(described))}'")
        return {"": described[min(described)]}
    unknown = [name for name in names if name and name not in described]
    if unknown and (described or not libraries):  # a missing file has had its own warning
        references.warn(f"the material '{shorten(unknown[0])}' is missing, so its faces are plain")
    return described


def _counted_from_the_start(corner: str, lists: dict[str, list[str]]) -> str:
    """A negative index counts back from its own line, where trimesh would count from the last."""
    indices = corner.split("/")
    for place, (index, key) in enumerate(zip(indices, _LISTS, strict=False)):
        if index and int(index) < 1:
            if not 1 <= (counted := len(lists[key]) + 1 + int(index)) <= len(lists[key]):
                raise ValueError(_NOT_THERE)
            indices[place] = str(counted)
    return "/".join(indices)


def _described(libraries: list[str], references: References) -> dict[str, dict[str, str]]:
    """Each material's lines, by their first word."""
    materials: dict[str, dict[str, str]] = {}
    for words in dict.fromkeys(libraries):
        # A space may be part of one name, or lie between two.
        for name in re.split(r"(?<=\.mtl) ", words.replace('"', ""), flags=re.IGNORECASE):
            try:
                lines = read_lines(references.find(name))
            except UnreadableError as error:
                references.warn(f"the material file '{shorten(name)}' {error.cause}")
                continue
            if not any(map(str.strip, lines)):
                references.warn(f"the material file '{shorten(name)}' is empty")
            fields: dict[str, str] = {}
            for line in lines:
                key, rest, *_ = [*line.strip().split(None, 1), "", ""]
                if key.lower() == "newmtl":
                    fields = materials[" ".join(rest.split())] = {}
                fields[key.lower()] = rest
    return materials


def _numbers(key: str, text: str, counts: tuple[int, ...], references: References) -> list[float]:
    """The numbers after `key` in a material file. If they are not sound, it warns and has none."""
    # A comma ends a number or, where the exporter's language has it so, is its decimal point.
    words = [word.rstrip(",").replace(",", ".") for word in _without_comment(text).split()]
    if len(words) in counts and all(re.fullmatch(NUMBER, word) for word in words):
        return [float(word) for word in words]
    if words:
        line = shorten(f"{key} {text.strip()}")
        references.warn(f"the numbers of '{line}' in its material file can't be read")
    return []


def _part(mesh: dict[str, Any], fields: dict[str, str], references: References) -> Part:
    uvs, colors, picture = mesh["visual"].uv, mesh.get("vertex_colors"), None
    name, options = fields.get("map_kd", "").partition(" # ")[0], {"s": [1.0, 1.0], "o": [0.0, 0.0]}
    while option := _MAP_OPTION.match(name):
        if (key := option[1].lower()) in options:
            given = _numbers(f"-{key}", option[2], (1, 2, 3), references)[:2]
            options[key][: len(given)] = given
        name = name[option.end() :]
    if name and uvs is None:
        references.warn(f"the faces of '{shorten(name)}' have no places in it, so they are plain")
    elif name:
        picture = references.picture(name.strip('"'))
    if picture is not None:
        uvs = (uvs * options["s"] + options["o"]) * (1, -1) + (0, 1)  # OBJ counts v upwards
    if (mask := fields.get("map_d")) and not _is_own_mask(picture, name, mask):
        references.warn(f"the mask '{shorten(mask)}' is left out; make it the texture's alpha")
    if colors is not None:  # white all over is how an exporter says that there are none
        colors = None if (colors == 1).all() else _rgb(colors)
    # Exporters write any Kd beside a texture, black too, and mean it to be ignored.
    diffuse = _numbers("Kd", fields.get("kd", ""), (1, 3, 4), references)
    color = int(_rgb(np.resize(diffuse, 3))) if diffuse else UNPAINTED
    is_painted = picture is not None or colors is not None
    opacity = _opacity(fields, references)
    material = ModelMaterial(0xFFFFFF if is_painted else color, opacity, picture)
    normals = mesh.get("vertex_normals")
    return Part(
        material, mesh["vertices"], mesh["faces"], normals, None if picture is None else uvs, colors
    )


def _is_own_mask(picture: Picture | None, name: str, mask: str) -> bool:
    """Exporters name a texture again as `map_d` to say that its alpha counts, as it does here."""
    return picture is not None and name in (mask, *mask.split())


def _rgb(levels: NDArray[np.floating]) -> NDArray[np.uint32]:
    """Some exporters count to 255."""
    return packed(levels / 255 if levels.max() > 2 else levels)


def _opacity(fields: dict[str, str], references: References) -> float:
    """Some exporters mean Tr the other way round, so a wholly clear material is a solid one."""
    given = _numbers("d", fields.get("d", "").removeprefix("-halo"), (1, 3), references)
    given = given or [1 - tr for tr in _numbers("Tr", fields.get("tr", ""), (1, 3), references)]
    return given[0] if given and 0 < given[0] < 1 else 1.0
