"""The calls that draw triangles. Each checks its arguments and adds an entry to the frame's list.

A game makes hundreds of these calls a frame, so the common case is kept to a few steps.
"""

import operator
import struct
from sys import getrefcount
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from retro3d.argument_errors import public, raise_for_bad_argument
from retro3d.errors import check_flag, check_range
from retro3d.geometry.camera import Camera, Pose, half_width_of
from retro3d.geometry.quaternion import NO_TURN, Quaternion
from retro3d.geometry.vector import ORIGIN, Vector
from retro3d.gfx.color import WHITE, Color, parse_color, parse_colors
from retro3d.gfx.draw2d.sprites import one_or_each
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh import commands
from retro3d.gfx.mesh.clusters import Geometry
from retro3d.gfx.mesh.commands import CALL, CALL_AND_POSE, POSE, Packed, by_value
from retro3d.gfx.mesh.environment import (
    NO_FOG,
    NO_LIGHT,
    Fog,
    Light,
    pack_fog,
    pack_light,
    shoulder_light,
)
from retro3d.gfx.mesh.mesh import Mesh, pack_mesh, rows_of
from retro3d.gfx.mesh.model import Model
from retro3d.gfx.mesh.pipeline import execute
from retro3d.gfx.mesh.setup import UV_MARGIN
from retro3d.gfx.mesh.texture import Texture
from retro3d.kernels.records import Records

Blend = Literal["opaque", "add", "multiply"]
_BLENDS = {"opaque": commands.OPAQUE, "add": commands.ADD, "multiply": commands.MULTIPLY}
#: A frame's list is carried out at once past these, which bounds its memory.
_MAX_COMMANDS, _MAX_PENDING_COPIES = 3 * 4096, 256
MAX_SHEET_FRAMES = 2**14
_SQUARE = np.array([(-0.5, 0.5, 0), (-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0)])

#: The last call's camera, light, fog and options, and what they were packed as.
_last_settings: tuple[Any, Packed] = None, NO_LIGHT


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
    light: Light | None = None,
    fog: Fog | None = None,
    opacity: float = 1.0,
    snap: bool = False,
    affine: bool = False,
) -> None:
    """Draw a mesh: scaled, turned and then moved. `sun=v` is short for `light=Light(v)`."""
    try:
        settings = _settings(camera, sun, light, fog, blend, opacity, snap, affine)
        x, y, z = position
        w, i, j, k = orientation
        if type(scale) is float or not hasattr(scale, "__len__"):
            wide = high = deep = scale
        else:
            wide, high, deep = scale  # type: ignore[misc]
        color = tint & WHITE if type(tint) is int else parse_color(tint)
        call = len(frame._pending.commands)
        pose = CALL_AND_POSE.pack(1, call, x, y, z, w, i, j, k, wide, high, deep, color, 0)
        if isinstance(mesh, Mesh):
            _record(frame, (mesh._packed, settings, pose))
        else:
            _record(
                frame, [each for part in mesh.meshes for each in (part._packed, settings, pose)]
            )
    except Exception as error:
        raise_for_bad_argument(draw_mesh, error, locals())
        raise


def draw_model(
    frame: Framebuffer,
    model: Model,
    camera: Camera,
    position: Vector = ORIGIN,
    orientation: Quaternion = NO_TURN,
    sun: Vector | None = None,
    **options: Any,
) -> None:
    """Draw as `draw_mesh` does, but lit from over the camera's shoulder unless a light is given."""
    try:
        if sun is None and "light" not in options:
            options["light"] = shoulder_light(camera)
        draw_mesh(frame, model, camera, position, orientation, sun, **options)
    except Exception as error:
        raise_for_bad_argument(draw_model, error, locals())
        raise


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
    light: Light | None = None,
    fog: Fog | None = None,
    opacity: float = 1.0,
    snap: bool = False,
    affine: bool = False,
) -> None:
    """Draw a mesh at each of (n, 3) positions. The rest are one value, or one for each copy."""
    settings = _settings(camera, None, light, fog, blend, opacity, snap, affine)
    poses = _poses(positions, tints)
    turns, sizes, count = np.asarray(orientations, float), np.asarray(scales) * 1.0, len(poses)
    if count and turns.shape not in ((4,), (count, 4)):
        raise ValueError(f"orientations must be one Quaternion or {count}, not {turns.shape}")
    if count and sizes.shape not in ((), (count,), (1, 3), (count, 3)):
        raise ValueError(f"scales must have the shape (), ({count},), (1, 3) or ({count}, 3)")
    if count:
        poses["orientation"], poses["scale"] = turns, sizes[:, None] if sizes.ndim == 1 else sizes
    parts = [mesh] if isinstance(mesh, Mesh) else mesh.meshes
    _record_copies(frame, [part._packed for part in parts], settings, poses)


def draw_billboards(
    frame: Framebuffer,
    texture: Texture,
    camera: Camera,
    positions: ArrayLike,
    heights: ArrayLike = 1.0,
    tints: ArrayLike = WHITE,
    frames: ArrayLike = 0,
    sheet: tuple[int, int] = (1, 1),
    upright: bool = False,
    blend: Blend = "opaque",
    light: Light | None = None,
    fog: Fog | None = None,
    opacity: float = 1.0,
    snap: bool = False,
    affine: bool = False,
) -> None:
    """Draw an image that faces the camera, centered on each of (n, 3) positions.

    Heights, tints and frames are one value, or one each. A `sheet` of (columns, rows) holds frames
    in reading order. An `upright` billboard turns about the vertical only, as a tree should.
    """
    try:
        settings = _settings(camera, None, light, fog, blend, opacity, snap, affine)
        columns, rows = sheet
        key = (
            columns,
            rows,
            upright is True or (upright is not False and check_flag("upright", upright)),
        )
        quad = texture._billboards.get(key) or _billboard(texture, *key)
        try:  # One billboard, given as plain numbers, needs no arrays.
            one: Any = positions, heights, tints, frames
            ((x, y, z),), size, tint, number = one
            call, number = len(frame._pending.commands), number % (columns * rows)
            pose = CALL_AND_POSE.pack(
                1, call, x, y, z, 1.0, 0.0, 0.0, 0.0, size, size, size, tint & WHITE, number
            )
        except (TypeError, ValueError, struct.error):
            poses = _poses(positions, tints)
            if np.shape(heights) not in ((), (len(poses),)):
                raise ValueError(f"heights must be one number or {len(poses)}") from None
            poses["scale"] = np.reshape(heights, (-1, 1)) * 1.0
            numbers = one_or_each("frames", frames, len(poses)).astype(np.intp)
            poses["sheet_frame"] = numbers % (columns * rows)
            _record_copies(frame, [quad], settings, poses)
        else:
            _record(frame, (quad, settings, pose))
    except Exception as error:
        raise_for_bad_argument(draw_billboards, error, locals())
        raise


def fill(
    frame: Framebuffer, geometry: Geometry, camera: Camera, pose: Pose, blend: Blend = "opaque"
) -> None:
    """Draw geometry that a kernel has made. It is drawn at once, so its arrays may be reused.

    An opaque face keeps all 32 bits of its color, so that it can carry data for a later pass.
    """
    settings = _settings(camera, None, None, None, blend, 1.0, False, False)
    call = CALL_AND_POSE.pack(1, -1, *pose.position, *pose.orientation, 1, 1, 1, 0xFFFFFFFF, 0)
    _record(frame, (pack_mesh(geometry), settings, call))
    frame._flush()


def _record(frame: Framebuffer, entries: Any) -> None:
    """Add to the frame's list. `Pending` explains when that may wait."""
    pending = frame._pending
    pending.commands += entries
    pending.execute = execute
    if (
        getrefcount(pending.memory) > pending.own_references
        or len(pending.commands) > _MAX_COMMANDS
    ):
        frame._flush()


def _record_copies(
    frame: Framebuffer, meshes: list[Packed], settings: Packed, poses: Records
) -> None:
    call = CALL.pack(len(poses), len(frame._pending.commands)) + poses.tobytes()
    _record(frame, [each for mesh in meshes for each in (mesh, settings, call)])
    if len(poses) > _MAX_PENDING_COPIES:
        frame._flush()


def _poses(positions: ArrayLike, tints: ArrayLike) -> Records:
    points = rows_of("positions", positions, 3)
    poses = np.zeros(len(points), POSE)
    poses["position"], poses["tint"] = points, parse_colors(tints, len(points))
    return poses


def _billboard(texture: Texture, columns: int, rows: int, is_upright: bool) -> Packed:
    """Return a rectangle of height 1 that shows a frame of a sheet. The texture keeps it."""
    width, height = texture.size
    check_range("sheet's columns", operator.index(columns), 1, width)
    check_range("sheet's rows", operator.index(rows), 1, min(height, MAX_SHEET_FRAMES // columns))
    uvs = 0.5 + _SQUARE[:, :2] * (1, -1) * (1 - 4 * UV_MARGIN)
    corners = _SQUARE * (width / columns / (height / rows), 1, 1)
    geometry = Mesh(corners, [(0, 1, 2), (0, 2, 3)], WHITE, uvs, texture, two_sided=True)._geometry
    facing = commands.UPRIGHT if is_upright else commands.FACING_CAMERA
    frames = texture._sheet(columns, rows)
    quad = pack_mesh(geometry, ORIGIN, frames, 1.0, texture._is_translucent, facing)
    texture._billboards[columns, rows, is_upright] = quad
    return quad


def _settings(
    camera: Camera,
    sun: Vector | None,
    light: Light | None,
    fog: Fog | None,
    blend: Blend,
    opacity: float,
    snap: bool,
    affine: bool,
) -> Packed:
    """Return the part of a DRAW that describes the camera, the light, the fog and the options."""
    global _last_settings
    view = camera.position, camera.orientation, camera.fov, camera.near, camera._shear
    lights = None if light is None else (light.sun, light.sun_color, light.ambient, light.points)
    haze = None if fog is None else (fog.color, fog.start, fog.end)
    values = view, sun, lights, haze, blend, opacity, snap, affine
    last_values, packed = _last_settings
    try:
        if values == last_values:
            return packed
    except ValueError:  # One of them is an array.
        pass

    if sun is not None and light is not None:
        raise ValueError("give sun or light, not both; a Light has a sun of its own")
    options = _pack_options(blend, opacity, snap, affine)
    lit = pack_light(light) if light is not None else NO_LIGHT if sun is None else _pack_sun(sun)
    fogged = NO_FOG if haze is None else pack_fog(*haze, _BLENDS[blend])
    packed = Packed(_pack_camera(*view) + lit + fogged + options, lit)
    try:
        hash(values)
        _last_settings = values, packed
    except (
        TypeError
    ):  # A list, an array or a PointLight could change, and still be equal to itself.
        _last_settings = None, packed
    return packed


@by_value
def _pack_sun(sun: Vector) -> Packed:
    return pack_light(Light(sun))


@by_value
def _pack_camera(
    position: Vector, orientation: Quaternion, fov: float, near: float, shear: float
) -> bytes:
    """Check a camera's fields, and return its part of a DRAW."""
    (x, y, z), (w, i, j, k), half_width = position, orientation, half_width_of(fov)
    return commands.CAMERA.pack(
        x, y, z, w, i, j, k, half_width, check_range("near", near, 1e-9, 1e9), shear
    )


@by_value
def _pack_options(blend: Blend, opacity: float, snap: bool, affine: bool) -> bytes:
    if blend not in _BLENDS:
        raise ValueError(f"blend must be one of {', '.join(_BLENDS)}, not {blend!r}")
    flags = check_flag("snap", snap), check_flag("affine", affine)
    return commands.OPTIONS.pack(check_range("opacity", opacity, 0, 1), _BLENDS[blend], *flags)
