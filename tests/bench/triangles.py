"""Flat triangles beside Panda3D's software renderer, on the same scenes and views."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

import retro3d
from tests.bench import triangle_peer
from tests.bench.timing import SIZES, Results, agreement, race, threads_used, with_one_thread

REPEATS = 20
SCENES = {
    "hills": partial(triangle_peer.hills, 70),
    "fine hills": partial(triangle_peer.hills, 255),
    "flat room": lambda: replace(triangle_peer.room(), texture=None),
    "flat ring": lambda: replace(triangle_peer.ring(), texture=None),
}


def mesh_of(scene):
    """A flat face's color is its number, from 1, so that the picture tells which face is where."""
    return retro3d.Mesh(scene.vertices, scene.faces, 1 + np.arange(len(scene.faces)))


def ours(scene, frame):
    mesh, camera = mesh_of(scene), retro3d.Camera(scene.fov, near=triangle_peer.NEAR)
    poses = [
        (offset, retro3d.Quaternion.about((0, 1, 0), math.degrees(turn)))
        for turn, offset in scene.views
    ]

    def draw(view):
        frame.clear()
        retro3d.draw_mesh(frame, mesh, camera, *poses[view % len(poses)])
        return frame.pixels  # which is what has them drawn

    return draw


def likeness(scene, pixels, theirs):
    """Panda3D rounds vertices to whole pixels, and gives a flat face the color of
    whichever corner it likes."""
    corners = np.vstack([(0, 0, 0), scene.colors[scene.faces]])[pixels]
    is_a_corners = (corners == theirs[..., None]).any(axis=2)
    return agreement(np.where(is_a_corners, theirs, corners[..., 0]), theirs, 0.6)


def every_view(draw):
    for view in range(REPEATS):
        draw(view)


def run(folder):
    results = Results("Panda3D")
    for name, make in SCENES.items():
        scene = make()
        for size in SIZES:
            theirs, their_picture = triangle_peer.panda(scene, *size)
            frame = retro3d.Framebuffer(*size)
            turn = partial(every_view, ours(scene, frame))
            laps = race(partial(every_view, theirs), partial(with_one_thread, turn), turn)
            same = likeness(scene, frame.pixels, their_picture())
            seconds = [lap / REPEATS for lap in laps]
            label = f"{name}, {len(scene.faces):,} triangles"
            results.add("Flat triangles", label, size, seconds, threads_used(turn), same)
    results.print_worst()
