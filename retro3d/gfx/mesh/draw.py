"""Drawing meshes and 3D lines: the checked way in to the pipeline."""

from typing import Any, Literal, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.errors import check_range
from retro3d.geometry.camera import Camera, Pose
from retro3d.geometry.quaternion import NO_TURN, Quaternion
from retro3d.geometry.vector import ORIGIN, Vector
from retro3d.gfx.color import WHITE, Color, color_of, colors_for
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh import pipeline
from retro3d.gfx.mesh.copies import (
    COPY_LENGTH,
    ORIENTATION,
    POSITION,
    SCALE,
    TINT,
    Lens,
    Viewport,
)
from retro3d.gfx.mesh.effects import ADDED, MULTIPLIED, OPAQUE, SEE_THROUGH, Effects
from retro3d.gfx.mesh.environment import Fog, Light, shoulder_light
from retro3d.gfx.mesh.light import Surfels
from retro3d.gfx.mesh.lines import Edges
from retro3d.gfx.mesh.mesh import Mesh, columns_of, rows_of
from retro3d.gfx.mesh.model import Model
from retro3d.gfx.mesh.pipeline import Geometry, Lit
from retro3d.slips import public

Blend = Literal["opaque", "add", "multiply"]
_BLENDS = {"opaque": OPAQUE, "add": ADDED, "multiply": MULTIPLIED}
#: Fog hides light that is added, or taken away, by making it do nothing.
_FOG_COLORS = {ADDED: 0, MULTIPLIED: WHITE}
_NO_EFFECTS = Effects()
_WIREFRAME_LIFT = 1.03  # faces of a pixel or two have no slope that the depth test could allow for


class Options(TypedDict, total=False):
    """The keywords that every call which draws triangles takes."""

    light: Light | None
    fog: Fog | None
    opacity: float
    snap: bool
    affine: bool


class _Options(NamedTuple):
    light: Light | None = None
    fog: Fog | None = None
    opacity: float = 1.0
    snap: bool = False
    affine: bool = False


_NO_OPTIONS = _Options()


@public
def draw_mesh(
    frame: Framebuffer,
    mesh: Mesh | Model,
    camera: Camera,
    position: Vector = ORIGIN,
    orientation: Quaternion = NO_TURN,
    sun: Vector | None = None,
    blend: Blend = "opaque",
    scale: float | Vector = 1.0,
    tint: Color = WHITE,
    **options: Unpack[Options],
) -> None:
    """Draw a mesh: scaled, turned and then moved. `sun=way` is short for `light=Light(way)`."""
    if sun is not None:
        if options.get("light"):
            raise ValueError("give sun or light, not both; a Light has a sun of its own")
        options["light"] = Light(sun)
    draw_placed(frame, mesh, camera, one_copy(position, orientation, scale, tint), blend, options)


@public
def draw_model(
    frame: Framebuffer,
    model: Model,
    camera: Camera,
    position: Vector = ORIGIN,
    orientation: Quaternion = NO_TURN,
    sun: Vector | None = None,
    **how: Any,
) -> None:
    """As `draw_mesh`, but given no light it is lit from over the camera's shoulder."""
    if sun is None and "light" not in how:
        how["light"] = shoulder_light(camera)
    draw_mesh(frame, model, camera, position, orientation, sun, **how)


@public
def draw_copies(
    frame: Framebuffer,
    mesh: Mesh | Model,
    camera: Camera,
    positions: ArrayLike,
    orientations: ArrayLike = NO_TURN,
    scales: ArrayLike = 1.0,
    tints: ArrayLike = WHITE,
    blend: Blend = "opaque",
    **options: Unpack[Options],
) -> None:
    """Draw a mesh at each of (n, 3) positions. The rest are one value, or one for each copy."""
    copies = many_copies(positions, orientations, scales, tints)
    draw_placed(frame, mesh, camera, copies, blend, options)


def one_copy(
    position: Vector, orientation: Quaternion, scale: float | Vector = 1.0, tint: Color = WHITE
) -> NDArray[np.float64]:
    sides: Any = scale if hasattr(scale, "__len__") else (float(scale),) * 3
    if (len(position), len(orientation), len(sides)) != (3, 4, 3):
        raise ValueError("a position has 3 numbers, an orientation 4, and a scale 1 or 3")
    return np.array([(*position, *orientation, *sides, color_of(tint))], np.float64)


def many_copies(
    positions: ArrayLike, orientations: ArrayLike, scales: ArrayLike, tints: ArrayLike
) -> NDArray[np.float64]:
    places = rows_of("positions", positions, 3)
    copies, count = np.empty((len(places), COPY_LENGTH)), len(places)
    turns, sizes = np.asarray(orientations, float), np.asarray(scales) * 1.0
    if count and turns.shape not in ((4,), (count, 4)):
        raise ValueError(f"orientations must be one Quaternion or {count}, not {turns.shape}")
    if count and sizes.shape not in ((), (count,), (1, 3), (count, 3)):
        raise ValueError(f"scales must have the shape (), ({count},), (1, 3) or ({count}, 3)")
    if count:
        copies[:, POSITION:ORIENTATION], copies[:, ORIENTATION:SCALE] = places, turns
        copies[:, SCALE:TINT] = sizes[:, None] if sizes.ndim == 1 else sizes
        copies[:, TINT] = colors_for(tints, count)
    return copies


def lens_of(frame: Framebuffer, camera: Camera, snaps: bool = False) -> Lens:
    focal = frame.width / 2 / camera.half_width()
    near = check_range("near", camera.near, 1e-9, 1e9)
    viewport = Viewport(
        focal, focal * frame.pixel_aspect, frame.width, frame.height, near, bool(snaps)
    )
    return Lens(
        Vector(*map(float, camera.position)), Quaternion(*map(float, camera.orientation)), viewport
    )


def draw_placed(
    frame: Framebuffer,
    mesh: Mesh | Model,
    camera: Camera,
    copies: NDArray[np.float64],
    blend: Blend,
    options: Options,
) -> None:
    if isinstance(mesh, Model):
        for part in mesh.meshes:
            draw_placed(frame, part, camera, copies, blend, options)
        return
    if not isinstance(mesh, Mesh):
        raise TypeError(f"a retro3d.Mesh or Model is needed, not {type(mesh).__name__}")
    chosen = _Options(**options) if options else _NO_OPTIONS
    lens, effects = lens_of(frame, camera, chosen.snap), _effects(mesh, blend, chosen)
    geometry, lit = mesh._geometry, None
    if not (len(copies) and mesh.triangles):
        return
    if chosen.light:
        lit = Lit(chosen.light._seen_from(lens.position), mesh._surfels, mesh._normals is not None)
    if effects and effects.blend == SEE_THROUGH:
        geometry, copies, lit = _far_to_near(mesh, copies, lit, lens.position)
    pipeline.fill(frame, geometry, lens, copies, effects, lit, mesh._owner)


def _effects(mesh: Mesh, blend: Blend, options: _Options) -> Effects | None:
    if mesh._is_plain and blend == "opaque" and options is _NO_OPTIONS:
        return None
    if blend not in _BLENDS:
        raise ValueError(f"blend must be one of {', '.join(_BLENDS)}, not {blend!r}")
    opacity = round(255 * mesh._opacity * check_range("opacity", options.opacity, 0, 1))
    is_see_through = blend == "opaque" and (opacity < 255 or mesh._is_see_through)
    number, fog = SEE_THROUGH if is_see_through else _BLENDS[blend], options.fog
    effects, texture = Effects(number, opacity, is_affine=bool(options.affine)), mesh._texture
    if texture:
        effects = effects._replace(is_cut_out=texture._is_cut_out, is_bilinear=texture._is_bilinear)
    if fog:
        color = _FOG_COLORS.get(number, color_of(fog.color))
        effects = effects._replace(
            fog_color=color, fog_start=float(fog.start), fog_rate=fog._rate()
        )
    return None if effects == _NO_EFFECTS else effects


def _far_to_near(
    mesh: Mesh, copies: NDArray[np.float64], lit: Lit | None, eye: Vector
) -> tuple[Geometry, NDArray[np.float64], Lit | None]:
    """What shows through must be drawn first. Every copy's faces go in the nearest one's order."""
    geometry, faces = mesh._geometry, mesh._face_surfels
    with np.errstate(all="ignore"):
        copies = copies[np.argsort(-np.square(copies[:, POSITION:ORIENTATION] - eye).sum(axis=1))]
        place, turn, scale, _ = np.split(copies[-1], [ORIENTATION, SCALE, TINT])
        own_eye = Quaternion(*turn).inverse().rotate(eye - Vector(*place))
        offsets = faces.points.T * scale - own_eye
        order = np.argsort(-np.einsum("ij,ij->i", offsets, offsets))
    if lit and not lit.at_vertices:
        lit = lit._replace(
            surfels=Surfels(
                faces.points.take(order, 1), faces.normals.take(order, 1), faces.colors[order]
            )
        )
    in_order = geometry._replace(
        faces=geometry.faces.take(order, axis=1), colors=geometry.colors[order]
    )
    return in_order, copies, lit


def fill(
    frame: Framebuffer, geometry: Geometry, camera: Camera, pose: Pose, blend: Blend = "opaque"
) -> None:
    """Draw geometry that a kernel has made, with no checks."""
    effects = None if blend == "opaque" else Effects(_BLENDS[blend])
    pipeline.fill(frame, geometry, lens_of(frame, camera), one_copy(*pose), effects)


def outline(
    frame: Framebuffer, geometry: Geometry, camera: Camera, pose: Pose, is_closed: bool = True
) -> None:
    """Draw the faces' edges in the faces' colors, where nothing nearer has been drawn."""
    edges = Edges(geometry.faces, geometry.colors, False, _WIREFRAME_LIFT, is_closed)
    pipeline.outline(frame, geometry.vertices, edges, lens_of(frame, camera), one_copy(*pose))


def draw_wireframe(
    frame: Framebuffer, model: Model, camera: Camera, pose: Pose, color: Color
) -> None:
    for mesh in model.meshes:
        colors = colors_for(color_of(color), len(mesh._geometry.colors))
        outline(frame, mesh._geometry._replace(colors=colors), camera, pose, is_closed=False)


@public
def draw_lines_3d(
    frame: Framebuffer,
    segments: ArrayLike,
    colors: ArrayLike,
    camera: Camera,
    additive: bool = False,
) -> None:
    """Draw (n, 2, 3) lines, hidden where something nearer has been drawn."""
    ends = np.asarray(segments, np.float64)
    if ends.size and ends.shape[1:] != (2, 3):
        raise ValueError(f"segments must have the shape (n, 2, 3), not {ends.shape}")
    lens, pairs = lens_of(frame, camera), np.arange(2 * len(ends), dtype=np.uint32).reshape(-1, 2)
    edges = Edges(pairs.T.copy(), colors_for(colors, len(ends)), bool(additive), 1.0, True)
    vertices = columns_of(ends.reshape(-1, 3) - lens.position)
    pipeline.outline(frame, vertices, edges, lens, one_copy(lens.position, NO_TURN))
