"""Draw a model over its turntable."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import shorten
from retro3d.formats.models.parts import Part, bounding_box
from retro3d.geometry.camera import Pose
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gradient
from retro3d.gfx.draw2d.text import LINE_HEIGHT
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import draw_model
from retro3d.gfx.mesh.environment import Light
from retro3d.gfx.mesh.lines import draw_lines_3d, draw_wireframe
from retro3d.gfx.mesh.mesh import Mesh
from retro3d.gfx.mesh.model import Model, mesh_maker, model_of
from retro3d.scenes.viewer.camera import Framing, Orbit, find_framing
from retro3d.ui.layout import BOTTOM, BOTTOM_LINE, LEFT, MARGIN, RIGHT, TOP, anchor, height_in_dots

_BACKDROP = {0.0: 0x141A38, 0.6: 0x34508C, 1.0: 0x6C78A8}
_TURNTABLE, _WIRE, _BEHIND_WIRE, _LABEL = 0x182028, 0x90F0C0, 0x101828, 0xD8E4FF
_OTHER_CLIP = 0x8090C0
_MAX_LISTED_CLIPS = 7
_FRAMING_POSES = 12  # A clip is framed by this many of its poses.
_SUN = Vector(-0.5, 0.65, 0.57)  # in view space
_Z_UP_TO_Y_UP = np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)])


class Shown(NamedTuple):
    """This says how the model is shown."""

    style: str
    up: str
    clip: str | None
    hidden: frozenset[str]


class ModelView:
    """A ModelView draws one file's parts, and keeps the meshes that each style and axis need."""

    def __init__(self, parts: list[Part], bilinear: bool) -> None:
        self._parts, self._bilinear = parts, bilinear
        self._models: dict[tuple[bool, str], Model] = {}
        self._prepared: dict[Shown, tuple[Model, Framing, NDArray[np.float64]]] = {}

    def prepare(self, shown: Shown) -> tuple[Model, Framing, NDArray[np.float64]]:
        """Return the model, its framing and the lines of its turntable."""
        if shown not in self._prepared:
            model = self._model(shown.style == "textured", shown.up)
            model = model.pose(hide=shown.hidden) if shown.hidden else model
            poses = [model]
            if shown.clip is not None:
                times = np.linspace(0, model.animations[shown.clip], _FRAMING_POSES)
                poses = [model.pose(shown.clip, seconds) for seconds in times]
            vertices = [mesh.vertices for pose in poses for mesh in pose.meshes]
            framing = find_framing(np.nan_to_num(np.concatenate(vertices or [np.zeros((1, 3))])))
            self._prepared[shown] = model, framing, _turntable(framing)
        return self._prepared[shown]

    def _model(self, is_textured: bool, up: str) -> Model:
        if (is_textured, up) not in self._models:
            parts = _normalized(self._parts, up)
            make_mesh = mesh_maker(parts, self._bilinear) if is_textured else _flat_shaded
            self._models[is_textured, up] = model_of(parts, make_mesh)
        return self._models[is_textured, up]

    def draw(self, frame: Framebuffer, shown: Shown, orbit: Orbit, seconds: float) -> None:
        model, framing, turntable = self.prepare(shown)
        if shown.clip is not None:
            model = model.pose(shown.clip, seconds)
        camera = orbit.camera(framing, frame.aspect)
        frame.pixels[:] = _backdrop(frame.height)
        frame.clear_depth()
        draw_lines_3d(frame, turntable, _TURNTABLE, camera, additive=True)
        if shown.style == "wireframe":  # The faces are still filled, for hidden-line removal.
            draw_model(frame, model, camera, light=None, tint=_BEHIND_WIRE)
            draw_wireframe(frame, model, camera, Pose(), _WIRE)
        else:
            light = Light(camera.orientation.rotate(_SUN), 0xA8A090, 0x70788C)
            draw_model(frame, model, camera, light=light)


def draw_labels(frame: Framebuffer, name: str, triangles: int, style: str) -> None:
    max_letters = max(frame.width // (6 * frame.ui_scale) - 2, 4)
    anchor(frame, LEFT, TOP).text(MARGIN, MARGIN, shorten(name, max_letters), _LABEL)
    count = f"{triangles:,} triangle{'s' * (triangles > 1)}"
    anchor(frame, LEFT, BOTTOM).text(MARGIN, BOTTOM_LINE, count, _LABEL)
    if style != "textured" and max_letters > 32:
        anchor(frame, RIGHT, BOTTOM).text(-MARGIN, BOTTOM_LINE, style, _LABEL)


def draw_clip_list(frame: Framebuffer, clips: list[str], playing: str | None) -> None:
    """List the clip that is playing among its neighbors, under the file's name."""
    count = min(_MAX_LISTED_CLIPS, height_in_dots(frame) // (3 * LINE_HEIGHT))
    middle = 0 if playing is None else clips.index(playing)
    first = max(min(middle - count // 2, len(clips) - count), 0)
    max_letters = max(frame.width // (18 * frame.ui_scale), 4)
    # Blender puts the armature's name and a bar before each clip's.
    labels = [
        (shorten(clip.rpartition("|")[2], max_letters), _WIRE if clip == playing else _OTHER_CLIP)
        for clip in clips[first : first + count]
    ]
    anchor(frame, LEFT, TOP).stack(MARGIN, 2 * MARGIN + LINE_HEIGHT, labels)


@lru_cache(maxsize=16)
def _backdrop(height: int) -> NDArray[np.uint32]:
    return gradient((np.arange(height) + 0.5) / height, _BACKDROP)[:, None]


def _normalized(parts: list[Part], up: str) -> list[Part]:
    """Return the parts centered, upright and of radius 1. Map coordinates would swamp float32."""
    low, high = bounding_box(parts)
    radius = math.dist(low, high) / 2 or 1
    rotation = _Z_UP_TO_Y_UP if up == "z" else np.eye(3)
    if parts[0].bindings:  # The skeleton's root does the same to every pose.
        skeleton = parts[0].bindings[0].skeleton
        matrices = skeleton.nodes.matrices.copy()
        matrices[0, :3, :3] = rotation.T / radius
        matrices[0, :3, 3] = -(low + high) / 2 @ (rotation / radius)
        skeleton = skeleton._replace(nodes=skeleton.nodes._replace(matrices=matrices))
    return [
        part._replace(
            vertices=(part.vertices - (low + high) / 2) @ (rotation / radius),
            normals=None if part.normals is None else part.normals @ rotation,
            bindings=tuple(binding._replace(skeleton=skeleton) for binding in part.bindings),
        )
        for part in parts
    ]


def _flat_shaded(part: Part) -> Mesh:
    """Return a mesh in which each face has the one color that lies at its center."""
    material, faces = part.material, part.faces
    shades = _channels(np.full(len(faces), material.color, np.uint32))
    if part.colors is not None:
        shades = shades * _channels(part.colors)[faces].mean(axis=1) / 255
    if material.texture is not None and part.uvs is not None:
        height, width = material.texture.shape
        centers = np.nan_to_num(part.uvs[faces].mean(axis=1)) % 1
        x, y = (centers * (width, height)).astype(int).T
        shades = shades * _channels(material.texture[y % height, x % width]) / 255
    colors = shades.astype(np.uint32) @ np.array([1, 256, 65536], np.uint32)
    return Mesh(part.vertices, faces, colors, two_sided=material.is_two_sided)


def _channels(colors: NDArray[np.uint32]) -> NDArray[np.float32]:
    return ((colors[:, None] >> np.array([0, 8, 16], np.uint32)) & 255).astype(np.float32)


def _turntable(framing: Framing) -> NDArray[np.float64]:
    """Return rings and spokes under the model, as (n, 2, 3) lines."""
    angles = np.linspace(0, 2 * np.pi, 49)
    rim = np.stack([np.cos(angles), 0 * angles, np.sin(angles)], axis=1)
    ring, spokes = np.stack([rim[:-1], rim[1:]], axis=1), rim[:-1:4, None] * [[1 / 3], [1]]
    lines = np.concatenate([ring, ring * 2 / 3, ring / 3, spokes])
    return lines * max(framing.radius * 1.25, 0.45) + (0, framing.bottom, 0)
