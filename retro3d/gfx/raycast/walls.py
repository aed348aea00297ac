"""Walls, eight columns at a time: from each ray's hit to the rows and texels that it shows."""

from typing import NamedTuple

from retro3d.gfx.color import gray
from retro3d.gfx.raycast.buffers import ONE_TEXEL, Canvas
from retro3d.gfx.raycast.eye import Eye
from retro3d.gfx.raycast.grid import WEST
from retro3d.gfx.raycast.light import SIDE_LIGHT, light_at, mip_level
from retro3d.gfx.raycast.tables import MIRRORED, CastTables
from retro3d.gfx.texture import HEIGHT, MIP_LEVELS, START, WIDTH
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    ceiling,
    clamp,
    floats,
    gather,
    greatest,
    ints,
    least,
    load,
    ramp,
    store,
    where,
)

_NEAREST = 1e-3  # a wall that touches the eye is drawn this far away


class Contact(NamedTuple):
    """Where eight rays meet their walls."""

    faces_x: Lanes  # whether the face is a west or an east one
    depth: Lanes
    along: Lanes  # how far east or south along the face, from 0 to 1
    toward: Lanes  # how squarely the ray meets the face


@helper
def _intersect(eye: Eye, hits: Record, x: int) -> Contact:
    sideways, faces_x = floats(ramp() + x) * eye.spread + eye.leftmost, load(hits.face, x) >= WEST
    ray_x, ray_y = eye.ahead_x - sideways * eye.ahead_y, eye.ahead_y + sideways * eye.ahead_x
    toward, drift = where(faces_x, ray_x, ray_y), where(faces_x, ray_y, ray_x)
    depth = clamp(load(hits.plane, x) / toward, 0.0, 1e5)
    along = depth * drift - load(hits.edge, x)
    return Contact(faces_x, clamp(depth, _NEAREST, 1e5), along, toward)


@helper
def _choose_texels(
    strip: Record, contact: Contact, texture: Lanes, tall: Lanes, tables: CastTables
) -> Lanes:
    """Find each column's column of texels, and return how many texels high it is."""
    levels = tables.levels
    along = where(texture >= MIRRORED, 1.0 - contact.along, contact.along)
    level = (texture & (MIRRORED - 1)) * MIP_LEVELS
    if tables.gloom:
        # A face seen aslant packs more texels into a pixel sideways than down: go halfway.
        squareness = where(contact.toward < 0.0, 0.0 - contact.toward, contact.toward)
        slant = 0.5 + 0.5 / clamp(squareness, 0.2, 1.0)
        level += mip_level(floats(gather(levels[HEIGHT], level)) * slant / tall)
    width, height = floats(gather(levels[WIDTH], level)), gather(levels[HEIGHT], level)
    texel_column = ints(clamp(along * width, 0.0, width - 1.0))
    store(strip.first_texel, 0, gather(levels[START], level) + texel_column * (height + 1))
    store(strip.last_v, 0, (height - 1) * ONE_TEXEL)
    return floats(height)


@helper
def _stretch_texels(strip: Record, eye: Eye, depth: Lanes, texels_high: Lanes) -> None:
    """Spread each column's texels over the rows of its wall."""
    step = clamp(texels_high * depth * (ONE_TEXEL / eye.focal), 0.0, 2.0**30)
    # The step's rounding adds up away from one row, so start at the horizon, which is in every
    # wall. Going back from there to row 0 may overflow, and coming forward again undoes that.
    anchor = int(eye.horizon)
    v = texels_high * ((1.0 - eye.height) * ONE_TEXEL) + step * (anchor + 0.5 - eye.horizon)
    store(strip.v, 0, ints(v) - ints(step + 0.5) * anchor)
    store(strip.v_step, 0, ints(step + 0.5))
    strip.run = int(ONE_TEXEL / (greatest(ints(step + 0.5)) + 1.0)) + 1


@helper
def _find_rows(strip: Record, eye: Eye, tall: Lanes) -> None:
    """A row shows the wall if its center does."""
    top = ceiling(clamp(eye.horizon - 0.5 - tall * (1.0 - eye.height), -1e6, 1e6))
    bottom = ceiling(clamp(eye.horizon - 0.5 + tall * eye.height, -1e6, 1e6))
    store(strip.top, 0, top)
    store(strip.bottom, 0, bottom)
    strip.some_top, strip.some_bottom = least(top), greatest(bottom)
    strip.all_top, strip.all_bottom = greatest(top), least(bottom)


@helper
def _note_cover(canvas: Canvas, number: int, strip: Record) -> None:
    """The rows in which a strip is all wall, where no floor or ceiling need be painted."""
    shot, top, bottom = canvas.shots[0], strip.all_top, strip.all_bottom
    canvas.covered[0, number], canvas.covered[1, number] = top, bottom
    shot.walls_top, shot.walls_bottom = max(shot.walls_top, top), min(shot.walls_bottom, bottom)
    shot.bare_until, shot.bare_from = min(shot.bare_until, top), max(shot.bare_from, bottom)
    shot.some_top = min(shot.some_top, strip.some_top)
    shot.some_bottom = max(shot.some_bottom, strip.some_bottom)


@helper
def project_walls(eye: Eye, tables: CastTables, canvas: Canvas) -> None:
    shot, hits, rows = canvas.shots[0], canvas.hits[0], len(canvas.pixels)
    shot.walls_top, shot.bare_from, shot.some_bottom = 0, 0, 0
    shot.walls_bottom, shot.bare_until, shot.some_top = rows, rows, rows
    for number in range(len(canvas.strips)):
        strip, x = canvas.strips[number], number * LANES
        contact, texture = _intersect(eye, hits, x), load(hits.texture, x)
        store(strip.depth, 0, contact.depth)
        tall = eye.focal / contact.depth
        _find_rows(strip, eye, tall)
        _note_cover(canvas, number, strip)
        texels_high = _choose_texels(strip, contact, texture, tall, tables)
        _stretch_texels(strip, eye, contact.depth, texels_high)
        if tables.gloom:
            side_light = where(contact.faces_x, SIDE_LIGHT, 1.0)
            store(strip.light, 0, gray(light_at(contact.depth, tables.gloom) * side_light))
