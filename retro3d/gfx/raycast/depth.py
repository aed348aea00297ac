"""Fill a frame's z-buffer from what the raycaster has drawn, so that meshes can be added to it."""

import numpy as np

from retro3d.gfx.raycast.buffers import Buffers
from retro3d.gfx.raycast.camera import GridCamera
from retro3d.gfx.raycast.shading import SKY, PaintTables
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array2D


def write_depth(buffers: Buffers, tables: PaintTables, inv_depth: Array2D[np.float32]) -> None:
    """Write 1 / depth for every pixel of the last frame that these buffers were used for."""
    height, width = inv_depth.shape
    state = buffers.states[0]
    camera = GridCamera(*state.camera.tolist())
    # A wall has one depth in each column, and the floor and the ceiling have one in each row.
    walls = 1 / buffers.strips["depth"].ravel()[:width]
    slopes = (np.arange(height)[:, None] + 0.5 - camera.horizon) / camera.focal_length
    planes = np.maximum(slopes / camera.height, slopes / (camera.height - 1)).astype(np.float32)
    # Each pixel shows the nearer of the two. A sky takes the ceiling's place, infinitely far away.
    np.maximum(walls, planes, out=inv_depth)
    if tables.ceiling_kind == SKY:
        upper = slice(np.count_nonzero(slopes < 0))
        inv_depth[upper] *= walls >= planes[upper]
    for board in buffers.billboards[: state.billboard_count]:
        _write_billboard(inv_depth, board, tables)


def _write_billboard(inv_depth: Array2D[np.float32], board: Record, tables: PaintTables) -> None:
    """Bring the pixels under a billboard's opaque texels forward to its depth."""
    start, width, height = tables.levels[:, board.texture, board.level].tolist()
    u = (np.arange(inv_depth.shape[1]) + 0.5 - board.left) * (width / board.width)
    (columns,) = np.nonzero((u >= 0) & (u < width))
    rows = np.arange(board.first_row, min(board.stop_row, len(inv_depth)))[:, None]
    v = ((rows + 0.5 - board.top) * (height / board.height)).astype(int).clip(0, height - 1)
    is_opaque = tables.texels[start + u[columns].astype(int) * (height + 1) + v] < 2**31
    inv_depth[rows, columns] = np.maximum(inv_depth[rows, columns], is_opaque / board.depth)
