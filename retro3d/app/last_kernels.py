"""What the second process of a first run does: it draws a little with each kernel in a list.

The first process compiles in the order of its frame. So each list starts with the large kernels
that the frame needs later on, and ends with its very last in reverse, where the two meet.
"""

import gc
import os
import sys
import threading

import numpy as np

import retro3d
from retro3d.bundled import MAPS
from retro3d.geometry.camera import Camera
from retro3d.geometry.vector import Vector
from retro3d.kernels import misses
from retro3d.kernels.threads import Task
from retro3d.render.framebuffer import Framebuffer
from retro3d.render.mesh.assembly import CHUNK, Triangles
from retro3d.render.mesh.bands import WORKSPACE, Target, draw_bands
from retro3d.render.mesh.effects import Effects
from retro3d.render.mesh.sampling import Sampler

_CAMERA = Camera(position=Vector(0.0, 0.0, 12.0))
_CORNERS = [(0, 0, 0), (9, 0, 0), (0, 9, 0)]


def _textured_bands(frame: Framebuffer, effects: Effects | None) -> None:
    """The last and largest stage of drawing a model, without those before it."""
    real, whole = np.zeros((0, 4), np.float32), np.zeros((0, 4), np.int32)
    triangles = Triangles(real, real, whole, whole.ravel(), np.zeros(0, CHUNK))
    sampler = Sampler(frame.pixels.ravel(), whole)
    target = Target(frame.pixels, frame.depth, np.zeros(2, np.int64))
    Task(draw_bands, real, sampler, effects, triangles, target, np.zeros(0, WORKSPACE))


def _flight(frame: Framebuffer) -> None:
    from retro3d.render.post.puffs import draw_puffs
    from retro3d.scenes.flight.effects import wreck
    from retro3d.scenes.flight.heavens import cels

    retro3d.draw_mesh(frame, retro3d.Mesh(_CORNERS, [(0, 1, 2)]), _CAMERA, sun=Vector(0, 0, 1))
    _textured_bands(frame, None)
    draw_puffs(frame, _CAMERA, cels(), wreck(Vector(0.0, 0.0, -90.0), 1.0, False))
    retro3d.draw_text(frame, 0, 0, "A")
    retro3d.draw_line(frame, 0, 0, 9, 9, 0)


def _space(frame: Framebuffer) -> None:
    _textured_bands(frame, None)
    _viewer(frame)


def _viewer(frame: Framebuffer) -> None:
    _textured_bands(frame, Effects())
    retro3d.draw_text(frame, 0, 0, "A")


def _maze(frame: Framebuffer) -> None:
    from retro3d.render.raycast.grid import Grid
    from retro3d.render.raycast.lighting import Lighting
    from retro3d.render.raycast.materials import Materials
    from retro3d.render.raycast.passes import paint
    from retro3d.render.raycast.raycaster import canvas_for

    canvas, cells = canvas_for(frame, 1), np.zeros((1, 1), np.uint8)
    Task(paint, canvas, Materials([], [frame.pixels] * 4, 0, 0).tables_at(0)[1], cells)
    Lighting(0, [], cells).bound_to(Grid(cells, cells, cells), canvas)
    retro3d.draw_sprites(frame, retro3d.Sprite(np.full((1, 1, 4), 255, np.uint8)), [0], [0])
    retro3d.draw_line(frame, 0, 0, 9, 9, 0)
    retro3d.Maze(MAPS / "keep.cub", difficulty="none").draw_hud(frame)


def compile_last_kernels(scene_name: str) -> None:
    lists = {"fly": _flight, "space": _space, "view": _viewer, "play": _maze}
    lists[scene_name](Framebuffer(64, 36))


def _leave_with_the_parent() -> None:
    """However that ends, its end of the pipe closes."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    gc.disable()
    misses.promised_to = int(sys.argv[2])
    threading.Thread(target=_leave_with_the_parent, daemon=True).start()
    compile_last_kernels(sys.argv[1])
    from retro3d.app.warm_up import warm_up_looks

    warm_up_looks(dither=False)  # which a window needs soon after
    os._exit(0)
