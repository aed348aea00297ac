"""Sprite casting: sprites and props are drawn as billboards, images that face the camera."""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.color import gray
from retro3d.gfx.raycast.camera import GridCamera, project_point
from retro3d.gfx.raycast.cells import MAX_TILES, VisibleProps
from retro3d.gfx.raycast.lightmap import apply_light
from retro3d.gfx.raycast.shading import CastTables, PaintTables, distance_light, mip_level
from retro3d.gfx.texture import HEIGHT, START, WIDTH
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record, Records, record_type
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import (
    LANES,
    any_set,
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

#: A SPRITE stands anywhere on the map. Lengths are in cells.
SPRITE = record_type(
    x=float,
    y=float,
    lift=float,  # from the floor to its bottom edge
    scale=float,  # the length of its longer side
    image=np.int32,  # an index into the `sprites` of `Materials`
    glow=np.float32,  # at 1 it is fullbright: it keeps its own colors in any lamplight
)

#: A BILLBOARD is a projected sprite: its rectangle in pixels, and the strips and rows to paint.
BILLBOARD = record_type(
    *((name, "f8") for name in ("depth", "left", "top", "width", "height", "x", "y", "glow")),
    *((name, "i4") for name in ("first_strip", "stop_strip", "first_row", "stop_row", "texture")),
    ("level", "i4"),  # of the texture's mipmaps
    ("light", "i4"),
)

_NEAR_PLANE = 0.15  # a closer sprite would only be a few huge texels that block the view
_MAX_CELLS = 1e6
_BAD_SPRITE = "a sprite needs an image that exists, a scale of 0 to 1e6, and a position within 1e6"


class _Sprite(NamedTuple):
    """A _Sprite is a prop or a checked SPRITE."""

    x: float
    y: float
    lift: float
    scale: float
    image: np.intp  # an index into `sprite_infos`
    glow: float


@helper
def project_billboards(
    tiles: Array2D[np.uint8],
    camera: GridCamera,
    tables: CastTables,
    props: VisibleProps,
    prop_count: int,
    sprites: Records,
    billboards: Records,
    strips: Records,
) -> int:
    """Make a billboard of each prop and sprite that is visible, and return their count.

    If they don't all fit, the rest overwrite the last one, and the caller needs a longer array.
    """
    count = 0
    for index in range(prop_count + len(sprites)):
        if index < prop_count:
            sprite = _take_prop(tiles, props, index)
        else:
            sprite = _check_sprite(sprites[index - prop_count], tables.sprite_infos)
        board = billboards[min(count, len(billboards) - 1)]
        if _project(board, sprite, tables.sprite_infos[sprite.image], camera, strips):
            # A billboard has one depth, so one mipmap and one light serve all of it.
            texels_per_pixel = tables.levels[HEIGHT, board.texture, 0] / board.height
            board.level = lane(mip_level(floats(texels_per_pixel)), 0)
            board.light = lane(gray(distance_light(floats(board.depth), tables.light_falloff)), 0)
            count += 1
    return count


@helper
def _take_prop(tiles: Array2D[np.uint8], props: VisibleProps, index: int) -> _Sprite:
    """Return a listed prop, and clear its flag for the next frame."""
    cell = props.cells[index]
    props.is_listed[cell] = 0
    x, y = cell % tiles.shape[1], cell // tiles.shape[1]
    return _Sprite(x + 0.5, y + 0.5, 0.0, 1.0, np.intp(tiles[y, x]), 0.0)


@helper
def _check_sprite(sprite: Record, infos: Records) -> _Sprite:
    """Validate a SPRITE here, where that needs no extra pass. NaN fails every test."""
    is_in_range = abs(sprite.x) + abs(sprite.y) + abs(sprite.lift) <= _MAX_CELLS
    has_image = 0 <= sprite.image < len(infos) - MAX_TILES
    if not (is_in_range and has_image and 0.0 <= sprite.scale <= _MAX_CELLS):
        raise ValueError(_BAD_SPRITE)
    image = np.intp(MAX_TILES + sprite.image)
    glow = min(max(0.0, sprite.glow), 1.0)
    return _Sprite(sprite.x, sprite.y, sprite.lift, sprite.scale, image, glow)


@helper
def _project(
    board: Record, sprite: _Sprite, info: Record, camera: GridCamera, strips: Records
) -> bool:
    """Fill in a billboard, and return whether any of it may be visible."""
    # Cull a sprite that is behind the near plane, or so far away that it is under half a pixel.
    depth, column = project_point(camera, sprite.x - camera.x, sprite.y - camera.y)
    if not _NEAR_PLANE < depth < 2 * camera.focal_length * sprite.scale:
        return False

    # Find the strips that its opaque part covers, and cull it if walls hide it in all of them.
    width = info.width * sprite.scale / depth / camera.plane_step
    left = column + 0.5 - width / 2
    columns = len(strips) * LANES
    first_strip = _first_pixel(left + info.left * width, columns) // LANES
    stop_strip = (_first_pixel(left + info.right * width, columns) + LANES - 1) // LANES
    while first_strip < stop_strip and not any_set(load(strips[first_strip].depth, 0) > depth):
        first_strip += 1
    if first_strip >= stop_strip:
        return False

    # Find the rows that its opaque part covers.
    height = info.height * sprite.scale * camera.focal_length / depth
    top = camera.horizon + (camera.height - sprite.lift) * camera.focal_length / depth - height
    board.first_row = _first_pixel(top + info.top * height, 2**30)
    board.stop_row = _first_pixel(top + info.bottom * height, 2**30)
    board.first_strip, board.stop_strip = first_strip, stop_strip
    board.left, board.top, board.width, board.height = left, top, width, height
    board.x, board.y, board.depth = sprite.x, sprite.y, depth
    board.texture, board.glow = info.texture, sprite.glow
    return board.first_row < board.stop_row


@helper
def _first_pixel(edge: float, stop: int) -> int:
    """Return the first pixel whose center is at or past an edge, clamped to 0..stop."""
    pixel = np.ceil(edge - 0.5)
    return 0 if pixel < 0.0 else stop if pixel > stop else int(pixel)


@helper
def paint_billboard(
    pixels: Array2D[np.uint32],
    first_row: int,
    stop_row: int,
    board: Record,
    tables: PaintTables,
    strips: Records,
) -> None:
    """Paint some rows of a billboard, one strip at a time."""
    levels, texture, level = tables.levels, board.texture, board.level
    width, height = levels[WIDTH, texture, level], levels[HEIGHT, texture, level]
    light = ints(board.light)
    has_lightmap = tables.lightmaps[0].columns > 0
    top, v_step = board.top, height / board.height
    frame_width = pixels.shape[1]
    for strip in range(int(board.first_strip), int(board.stop_strip)):
        # Find each column's `u`, in texels, and do the depth test against the walls.
        x = strip * LANES
        u = (floats(ramp() + x) + (0.5 - board.left)) * (width / board.width)
        is_visible = (load(strips[strip].depth, 0) > board.depth) & (u >= 0.0) & (u < width)
        if not any_set(is_visible):
            continue
        first_texel = ints(clamp(u, 0, width - 1)) * (height + 1) + levels[START, texture, level]

        # Go down the strip, and fetch texels only when `v` reaches a new row of the texture.
        fetched_v, colors, mask = -1, ints(0), is_visible
        for y in range(first_row, stop_row):
            # Rounding can put the first or last row just outside the texture.
            v = min(max(int((y + 0.5 - top) * v_step), 0), height - 1)
            if v != fetched_v:
                fetched_v = v
                colors = gather(tables.texels, first_texel + v)
                mask = is_visible & (colors >= 0)  # the alpha test: clear texels are negative
                colors = apply_light(colors, light, has_lightmap)
            offset, count = y * frame_width + x, frame_width - x
            store(pixels, offset, where(mask, colors, load(pixels, offset, count)), count)
