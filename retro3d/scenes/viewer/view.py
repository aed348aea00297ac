"""Drawing a model over its turntable."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import shorten
from retro3d.formats.models.parts import Part
from retro3d.geometry.camera import Camera, Pose, horizontal_fov
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import RIGHT as X_AXIS
from retro3d.geometry.vector import UP, Vector
from retro3d.gfx.color import gradient
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import draw_model
from retro3d.gfx.mesh.environment import Light
from retro3d.gfx.mesh.lines import draw_lines_3d, draw_wireframe
from retro3d.gfx.mesh.mesh import Mesh
from retro3d.gfx.mesh.model import Model, meshes_of
from retro3d.scenes.viewer.framing import VERTICAL_FOV, ModelOutline, normalized, outline_of
from retro3d.scenes.viewer.orbit import Orbit
from retro3d.ui.layout import BOTTOM, FOOT_LINE, LEFT, MARGIN, RIGHT, TOP, anchor

if TYPE_CHECKING:
    from retro3d.scenes.viewer.scene import Viewer

_BACKDROP = {0.0: 0x141A38, 0.6: 0x34508C, 1.0: 0x6C78A8}
_TURNTABLE, _WIRE, _BEHIND_WIRE, _LABEL = 0x182028, 0x90F0C0, 0x101828, 0xD8E4FF
_SUN = Vector(-0.5, 0.65, 0.57)  # as the camera sees it


class _Prepared(NamedTuple):
    model: Model
    outline: ModelOutline
    turntable: NDArray[np.float64]


class ViewerView:
    def __init__(self) -> None:
        self._prepared: dict[tuple[bool, str], _Prepared] = {}
        self._backdrops: dict[int, NDArray[np.uint32]] = {}

    def model(self, viewer: "Viewer") -> _Prepared:
        key = is_textured, up = viewer.style == "textured", viewer.up
        if key not in self._prepared:
            parts = normalized(viewer.parts, up)
            meshes = meshes_of(parts, viewer.bilinear) if is_textured else map(_faceted, parts)
            outline = outline_of(parts)
            self._prepared[key] = _Prepared(Model(meshes), outline, _turntable(outline))
        return self._prepared[key]

    def draw(self, frame: Framebuffer, viewer: "Viewer", orbit: Orbit) -> None:
        model, outline, turntable = self.model(viewer)
        turn = Quaternion.about(UP, orbit.yaw) * Quaternion.about(X_AXIS, -orbit.pitch)
        distance = outline.distance_for(frame.aspect) * 2**orbit.zoom
        eye = turn.rotate(Vector(orbit.pan_x, orbit.pan_y, distance))
        camera = Camera(horizontal_fov(VERTICAL_FOV, frame.aspect), eye, turn, distance / 100)

        if frame.height not in self._backdrops:
            rows = (np.arange(frame.height) + 0.5) / frame.height
            self._backdrops[frame.height] = gradient(rows, _BACKDROP)[:, None]
        frame.pixels[:] = self._backdrops[frame.height]
        frame.clear_depth()
        draw_lines_3d(frame, turntable, _TURNTABLE, camera, additive=True)
        if viewer.style == "wireframe":  # still filled, so that it hides the lines behind it
            draw_model(frame, model, camera, light=None, tint=_BEHIND_WIRE)
            draw_wireframe(frame, model, camera, Pose(), _WIRE)
        else:
            draw_model(frame, model, camera, light=Light(turn.rotate(_SUN), 0xA8A090, 0x70788C))

    def draw_hud(self, frame: Framebuffer, viewer: "Viewer") -> None:
        room = max(frame.width // (6 * frame.ui_scale) - 2, 4)
        anchor(frame, LEFT, TOP).text(MARGIN, MARGIN, shorten(viewer.name, room), _LABEL)
        count = f"{viewer.triangles:,} triangle{'s' * (viewer.triangles > 1)}"
        anchor(frame, LEFT, BOTTOM).text(MARGIN, FOOT_LINE, count, _LABEL)
        if viewer.style != "textured" and room > 32:
            anchor(frame, RIGHT, BOTTOM).text(-MARGIN, FOOT_LINE, viewer.style, _LABEL)


def _faceted(part: Part) -> Mesh:
    """Each face in the one color that lies at its center."""
    material, faces = part.material, part.faces
    shades = _channels(np.full(len(faces), material.color, np.uint32))
    if part.colors is not None:
        shades = shades * _channels(part.colors)[faces].mean(axis=1) / 255
    if material.picture is not None and part.uvs is not None:
        height, width = material.picture.shape
        centers = np.nan_to_num(part.uvs[faces].mean(axis=1)) % 1
        x, y = (centers * (width, height)).astype(int).T
        shades = shades * _channels(material.picture[y % height, x % width]) / 255
    colors = shades.astype(np.uint32) @ np.array([1, 256, 65536], np.uint32)
    return Mesh(part.vertices, faces, colors, two_sided=material.is_two_sided)


def _channels(colors: NDArray[np.uint32]) -> NDArray[np.float32]:
    return (colors[:, None] >> np.array([0, 8, 16], np.uint32) & 255).astype(np.float32)


def _turntable(outline: ModelOutline) -> NDArray[np.float64]:
    """Rings and spokes under the model, as (n, 2, 3) lines."""
    angles = np.linspace(0, 2 * np.pi, 49)
    rim = np.stack([np.cos(angles), 0 * angles, np.sin(angles)], axis=1)
    ring, spokes = np.stack([rim[:-1], rim[1:]], axis=1), rim[:-1:4, None] * [[1 / 3], [1]]
    lines = np.concatenate([ring, ring * 2 / 3, ring / 3, spokes])
    return lines * max(outline.width * 1.25, 0.45) + (0, outline.bottom, 0)
