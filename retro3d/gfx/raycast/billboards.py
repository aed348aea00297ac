"""Sprites and props. Each is drawn as a billboard: a flat picture that always faces the eye."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import gray
from retro3d.gfx.raycast.eye import Eye
from retro3d.gfx.raycast.grid import MAX_TILES
from retro3d.gfx.raycast.light import light_at, mip_level
from retro3d.gfx.raycast.lightmap import shaded
from retro3d.gfx.raycast.rays import Sightings
from retro3d.gfx.raycast.tables import CastTables, PaintTables
from retro3d.gfx.texture import HEIGHT, START, WIDTH
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record, Records, record_type
from retro3d.kernels.simd import (
    LANES,
    bits,
    clamp,
    floats,
    gather,
    ints,
    lane,
    load,
    ramp,
    store,
    where,
)

#: A sprite at any place, in cells. `lift` is from the floor to its bottom edge, `scale` is the
#: length of its longer side, and `picture` is a position in the `sprites` of `Materials`.
#: With a `glow` of 1 it shows its own colors in any lamplight.
SPRITE = record_type(
    *((name, "f8") for name in ("x", "y", "lift", "scale")), ("picture", "i4"), ("glow", "f4")
)

#: One on the screen: its rectangle in pixels, and the strips and rows that its figure covers.
BILLBOARD = record_type(
    *((name, "f8") for name in ("depth", "left", "top", "width", "height", "x", "y", "glow")),
    *((name, "i4") for name in ("first_strip", "stop_strip", "first_row", "stop_row", "texture")),
    ("light", "i4"),
)

_NEAREST = 0.15  # closer than this a sprite is a few huge texels in the way
_FARTHEST = 1e6  # from the grid's corner, in cells
_FAULT = "a sprite needs a picture that exists, a scale of 0 to 1e6, and a place within 1e6 cells"


class Standing(NamedTuple):
    """A prop or a sprite."""

    x: float
    y: float
    lift: float
    scale: float
    figure: np.intp
    glow: float


@helper
def _take_prop(tiles: NDArray[np.uint8], sightings: Sightings, number: int) -> Standing:
    """Also clears its mark for the next frame."""
    cell, columns = sightings.cells[number], tiles.shape[1]
    sightings.is_listed[cell] = 0
    x, y = cell % columns, cell // columns
    return Standing(x + 0.5, y + 0.5, 0.0, 1.0, np.intp(tiles[y, x]), 0.0)


@helper
def _take_sprite(sprite: Record, figures: Records) -> Standing:
    """Checked here, where it costs no pass of its own over the array. NaN fails each test."""
    is_near = abs(sprite.x) + abs(sprite.y) + abs(sprite.lift) <= _FARTHEST
    has_picture = 0 <= sprite.picture < len(figures) - MAX_TILES
    if not (is_near and has_picture and 0.0 <= sprite.scale <= _FARTHEST):
        raise ValueError(_FAULT)
    figure, glow = np.intp(MAX_TILES + sprite.picture), min(max(0.0, sprite.glow), 1.0)
    return Standing(sprite.x, sprite.y, sprite.lift, sprite.scale, figure, glow)


@helper
def _pixel_from(edge: float, stop: int) -> int:
    """The first pixel whose center is at or past an edge, held within 0..stop."""
    pixel = np.ceil(edge - 0.5)
    return 0 if pixel < 0.0 else stop if pixel > stop else int(pixel)


@helper
def _project(board: Record, thing: Standing, figure: Record, eye: Eye, strips: Records) -> bool:
    """Fill in a billboard, and return whether any of it is in front of the eye and the walls."""
    dx, dy = thing.x - eye.x, thing.y - eye.y
    depth, sideways = dx * eye.ahead_x + dy * eye.ahead_y, dy * eye.ahead_x - dx * eye.ahead_y
    if not _NEAREST < depth < 2 * eye.focal * thing.scale:  # beyond, it is under half a pixel
        return False
    width = figure.width * thing.scale / depth / eye.spread
    left = (sideways / depth - eye.leftmost) / eye.spread + 0.5 - width / 2
    columns = len(strips) * LANES
    first_strip = _pixel_from(left + figure.left * width, columns) // LANES
    stop_strip = (_pixel_from(left + figure.right * width, columns) + LANES - 1) // LANES
    while first_strip < stop_strip and not bits(load(strips[first_strip].depth, 0) > depth):
        first_strip += 1
    if first_strip >= stop_strip:
        return False

    height = figure.height * thing.scale * eye.focal / depth
    top = eye.horizon + (eye.height - thing.lift) * eye.focal / depth - height
    board.depth, board.texture = depth, figure.texture
    board.left, board.top, board.width, board.height = left, top, width, height
    board.x, board.y, board.glow = thing.x, thing.y, thing.glow
    board.first_strip, board.stop_strip = first_strip, stop_strip
    board.first_row = _pixel_from(top + figure.top * height, 2**30)
    board.stop_row = _pixel_from(top + figure.bottom * height, 2**30)
    return board.first_row < board.stop_row


@helper
def project_billboards(
    tiles: NDArray[np.uint8],
    eye: Eye,
    tables: CastTables,
    sightings: Sightings,
    props: int,
    sprites: Records,
    billboards: Records,
    strips: Records,
) -> int:
    """List the sighted props and the sprites that show, and return how many do.

    If they don't all fit, the rest overwrite the last, and the caller needs a longer array.
    """
    figures, count = tables.figures, 0
    for number in range(props + len(sprites)):
        if number < props:
            thing = _take_prop(tiles, sightings, number)
        else:
            thing = _take_sprite(sprites[number - props], figures)
        board = billboards[min(count, len(billboards) - 1)]
        if _project(board, thing, figures[thing.figure], eye, strips):
            board.light = lane(gray(light_at(floats(board.depth), tables.gloom)), 0)
            count += 1
    return count


@helper
def paint_billboard(
    pixels: NDArray[np.uint32],
    first_row: int,
    stop_row: int,
    board: Record,
    tables: PaintTables,
    strips: Records,
) -> None:
    """Some of its rows, a strip at a time. One read of eight texels serves a run of rows."""
    levels, texture, frame_width, top = tables.levels, board.texture, pixels.shape[1], board.top
    level = lane(mip_level(floats(levels[HEIGHT, texture, 0] / board.height)), 0)
    width, height = levels[WIDTH, texture, level], levels[HEIGHT, texture, level]
    light, is_lit = ints(board.light), tables.lightmaps[0].columns > 0
    texels_per_row = height / board.height
    for number in range(int(board.first_strip), int(board.stop_strip)):
        x = number * LANES
        u = (floats(ramp() + x) + (0.5 - board.left)) * (width / board.width)
        shows = (load(strips[number].depth, 0) > board.depth) & (u >= 0.0) & (u < width)
        if not bits(shows):
            continue
        first_texel = ints(clamp(u, 0, width - 1)) * (height + 1) + levels[START, texture, level]
        last_row, colors, opaque = -1, ints(0), shows
        for y in range(first_row, stop_row):
            # Rounding can put the first or last row just outside the texture.
            texel_row = min(max(int((y + 0.5 - top) * texels_per_row), 0), height - 1)
            if texel_row != last_row:
                last_row, colors = texel_row, gather(tables.texels, first_texel + texel_row)
                opaque = shows & (colors >= 0)
                colors = shaded(colors, light, is_lit)
            at, count = y * frame_width + x, frame_width - x
            store(pixels, at, where(opaque, colors, load(pixels, at, count)), count)
