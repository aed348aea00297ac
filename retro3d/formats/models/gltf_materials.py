"""Reduce glTF's physically based materials to a color, an opacity and a texture."""

import math
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d import limits
from retro3d.formats.image import Picture
from retro3d.formats.models.gltf_file import GltfFile, Json, decode_data_uri
from retro3d.formats.models.parts import ModelMaterial, pack_rgb

_CLAMP_TO_EDGE, _MIRRORED_REPEAT = 33071, 33648
_MAX_TRANSMISSION = 0.7  # Without reflections, clearer glass would be invisible.


class Material(NamedTuple):
    """This holds a material, its fallbacks, and how it uses the vertices' attributes."""

    textured: ModelMaterial
    untextured: ModelMaterial  # for faces with no UVs
    vertex_colored: ModelMaterial  # for faces with vertex colors and no UVs
    min_alpha: float | None = 0.0  # for the alpha test; None blends instead
    uv_set: str = "TEXCOORD_0"
    transform: Json = {}  # noqa: RUF012
    repeats: tuple[int, ...] = (1, 1)  # how many copies of the image the texture has, along u and v

    def transform_uvs(self, uvs: NDArray[np.floating]) -> NDArray[np.floating]:
        """Apply KHR_texture_transform, and allow for a mirrored copy of the image."""
        angle = self.transform.get("rotation", 0)
        rotation = [[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]
        uvs = uvs * self.transform.get("scale", 1) @ rotation + self.transform.get("offset", 0)
        return uvs / self.repeats

    def opacities(self, colors: NDArray[np.floating]) -> NDArray[np.floating] | None:
        """Return the opacity that each vertex color gives, or None if none is blended."""
        alphas = vertex_alphas(colors)
        return alphas if self.min_alpha is None and (alphas < 1).any() else None


def vertex_alphas(colors: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.nan_to_num(colors[:, 3]).clip(0, 1) if colors.shape[1] > 3 else np.ones(len(colors))


def linear_to_srgb(linear: ArrayLike) -> NDArray[np.uint32]:
    """Convert glTF's linear colors to packed sRGB."""
    levels = np.nan_to_num(np.asarray(linear, float)).clip(0, 1)
    srgb = np.where(levels < 0.0031308, 12.92 * levels, 1.055 * levels ** (1 / 2.4) - 0.055)
    return pack_rgb(srgb)


def read_material(file: GltfFile, index: int, vertex_alpha: float) -> Material:
    """Read a material, or the default one for a negative index.

    The alpha test takes the texture's alpha times `vertex_alpha`, the highest of the vertices'.
    """
    if index < 0:
        plain = ModelMaterial(is_two_sided=False)
        return Material(plain, plain, replace(plain, color=0xFFFFFF))
    source = file.item("materials", index)
    base, extensions = source.get("pbrMetallicRoughness", {}), source.get("extensions", {})
    legacy = extensions.get("KHR_materials_pbrSpecularGlossiness", {})
    *rgb, alpha = legacy.get("diffuseFactor") or base.get("baseColorFactor", (1, 1, 1, 1))
    info = legacy.get("diffuseTexture") or base.get("baseColorTexture") or {}
    if not any(rgb):  # Scans and hand-painted models are often emissive, to avoid shading.
        rgb, info = source.get("emissiveFactor", rgb), source.get("emissiveTexture", info)

    mode = source.get("alphaMode", "OPAQUE")
    min_alpha = {"OPAQUE": 0, "MASK": source.get("alphaCutoff", 0.5) / (alpha or 1e-9)}.get(mode)
    opacity = min(max(0.0, float(alpha)), 1.0) if min_alpha is None else float(min_alpha <= 1)
    glass = extensions.get("KHR_materials_transmission", {})
    if "transmissionTexture" not in glass:  # With such a texture, most of it may be opaque.
        opacity *= 1 - _MAX_TRANSMISSION * min(max(0.0, glass.get("transmissionFactor", 0)), 1.0)
    plain = ModelMaterial(int(linear_to_srgb(rgb)), opacity, None, bool(source.get("doubleSided")))

    transform = info.get("extensions", {}).get("KHR_texture_transform", {})
    uv_set = f"TEXCOORD_{transform.get('texCoord', info.get('texCoord', 0))}"
    material = Material(plain, plain, plain, min_alpha, uv_set, transform)
    texture = file.item("textures", info["index"]) if info.get("index", -1) >= 0 else {}
    if (image := _load_image(file, texture)) is None:
        return material
    sampler = file.item("samplers", texture["sampler"]) if texture.get("sampler", -1) >= 0 else {}
    wraps = sampler.get("wrapS"), sampler.get("wrapT")
    repeats = tuple(2 if wrap == _MIRRORED_REPEAT else 1 for wrap in wraps)
    cutoff = min_alpha and min_alpha / (vertex_alpha or 1)
    image = file.resources.variant(image, _bake_sampler, cutoff, *repeats)
    clamp = wraps[0] == _CLAMP_TO_EDGE, wraps[1] == _CLAMP_TO_EDGE
    return material._replace(textured=replace(plain, texture=image, clamp=clamp), repeats=repeats)


def _load_image(file: GltfFile, texture: Json) -> Picture | None:
    """Load a texture's image from a buffer view, a data URI or a file."""
    candidates = texture, *texture.get("extensions", {}).values()
    index = next((each["source"] for each in candidates if "source" in each), None)
    if index is None:
        return None
    image = file.item("images", index)
    name, uri = str(image.get("name", f"number {index}")), image.get("uri")
    if not uri:
        return file.resources.texture(name, bytes(file.view(image["bufferView"])))
    if uri.startswith("data:"):
        return file.resources.texture(name, decode_data_uri(uri))
    return file.resources.texture(unquote(uri))


def _bake_sampler(image: Picture, min_alpha: float | None, *repeats: int) -> Picture:
    """Bake the alpha test into an image, and append a flipped copy along each mirrored axis."""
    if min_alpha is not None:
        is_opaque = (image >> 24) >= 255 * min_alpha
        image = np.where(is_opaque, image | 0xFF000000, image & 0xFFFFFF)
    for axis, count in zip((1, 0), repeats, strict=True):
        if count == 2:
            if 2 * image.shape[axis] > limits.IMAGE_SIDE:
                image = image.take(np.arange(0, image.shape[axis], 2), axis)
            image = np.concatenate([image, np.flip(image, axis)], axis)
    return image
