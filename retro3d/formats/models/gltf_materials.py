"""The base color of a glTF material: its factor, its picture, and how that lies on the faces."""

import base64
import math
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d import limits
from retro3d.formats.image import Picture
from retro3d.formats.models.parts import UNPAINTED, ModelMaterial, packed
from retro3d.formats.models.references import References

Json = dict[str, Any]
_CLAMPED, _MIRRORED = 33071, 33648
_LAST_PLACE = 1 - 2**-15  # 1 itself would wrap round to the first texel
_CLEAREST_GLASS = 0.7  # with no reflections, clearer glass would vanish


class GltfPaint(NamedTuple):
    material: ModelMaterial
    untextured: ModelMaterial  # for faces with no places in the picture
    under_colors: ModelMaterial  # the same, where the vertices have colors
    uv_set: str = ""
    transform: Json = {}  # noqa: RUF012
    wraps: tuple[int, int] = (0, 0)  # across and down

    def place(self, uvs: NDArray[np.floating]) -> NDArray[np.floating]:
        angle = self.transform.get("rotation", 0)
        turn = [[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]
        uvs = uvs * self.transform.get("scale", 1) @ turn + self.transform.get("offset", 0)
        for places, wrap in zip(uvs.T, self.wraps, strict=True):
            if wrap == _CLAMPED:
                places.clip(0, _LAST_PLACE, out=places)
            elif wrap == _MIRRORED:
                places /= 2
        return uvs


def from_linear(light: ArrayLike) -> NDArray[np.uint32]:
    """glTF gives colors as amounts of light, and screens take them in sRGB."""
    levels = np.nan_to_num(np.asarray(light, float)).clip(0, 1)
    return packed(np.where(levels < 0.0031308, 12.92 * levels, 1.055 * levels ** (1 / 2.4) - 0.055))


def paint_of(tree: Json, number: int | None, references: References) -> GltfPaint:
    if number is None:
        plain = ModelMaterial(UNPAINTED, is_two_sided=False)
        return GltfPaint(plain, plain, replace(plain, color=0xFFFFFF))
    given = tree["materials"][number]
    base = given.get("pbrMetallicRoughness", {})
    older = given.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {})
    *light, alpha = older.get("diffuseFactor") or base.get("baseColorFactor", (1, 1, 1, 1))
    mode = given.get("alphaMode", "OPAQUE")
    opacity = min(max(0.0, float(alpha)), 1.0) if mode == "BLEND" else 1.0
    glass = given.get("extensions", {}).get("KHR_materials_transmission", {})
    if "transmissionTexture" not in glass:  # with one, most of the surface may well be solid
        opacity *= 1 - _CLEAREST_GLASS * min(max(0.0, glass.get("transmissionFactor", 0)), 1.0)
    use = older.get("diffuseTexture") or base.get("baseColorTexture")
    if not any(light):  # scans and hand-painted models often glow, so that no light shades them
        light, use = given.get("emissiveFactor", light), given.get("emissiveTexture", use)
    plain = ModelMaterial(int(from_linear(light)), opacity, None, bool(given.get("doubleSided")))
    texture = tree["textures"][use["index"]] if use else {}
    if (picture := _picture(tree, texture, references) if use else None) is None:
        return GltfPaint(plain, plain, plain)
    sampler = tree["samplers"][texture["sampler"]] if "sampler" in texture else {}
    wraps = sampler.get("wrapS", 0), sampler.get("wrapT", 0)
    min_alpha = {"OPAQUE": 0, "MASK": given.get("alphaCutoff", 0.5) / (alpha or 1e-9)}.get(mode)
    picture = references.variant(picture, _as_sampled, min_alpha, *wraps)
    transform = use.get("extensions", {}).get("KHR_texture_transform", {})
    uv_set = f"TEXCOORD_{transform.get('texCoord', use.get('texCoord', 0))}"
    return GltfPaint(replace(plain, picture=picture), plain, plain, uv_set, transform, wraps)


def _picture(tree: Json, texture: Json, references: References) -> Picture | None:
    sources = [
        each["source"]
        for each in (texture, *texture.get("extensions", {}).values())
        if "source" in each
    ]
    if not sources:
        return None
    image = tree["images"][sources[0]]
    name, uri = str(image.get("name", f"number {sources[0]}")), image.get("uri")
    if uri is None:
        view = tree["bufferViews"][image["bufferView"]]
        start, buffer = view.get("byteOffset", 0), tree["buffers"][view["buffer"]]
        return references.picture(name, buffer[start : start + view["byteLength"]])
    if uri.startswith("data:"):
        return references.picture(name, base64.b64decode(uri.partition(",")[2]))
    return references.picture(unquote(uri))


def _as_sampled(picture: Picture, min_alpha: float | None, *wraps: int) -> Picture:
    """Its alpha is all or nothing unless it blends, and one that mirrors is doubled."""
    if min_alpha is not None:
        shows = picture >> 24 >= 255 * min_alpha
        picture = np.where(shows, picture | 0xFF000000, picture & 0xFFFFFF)
    for axis, wrap in zip((1, 0), wraps, strict=True):
        if wrap == _MIRRORED:
            if 2 * picture.shape[axis] > limits.IMAGE_SIDE:
                picture = picture.take(np.arange(0, picture.shape[axis], 2), axis)
            picture = np.concatenate([picture, np.flip(picture, axis)], axis)
    return picture
