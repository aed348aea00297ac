"""A million triangles, and ten thousand copies."""

import time

import numpy as np
import trimesh
from PIL import Image

import retro3d
from retro3d.bundled import MAPS
from tests.bench.timing import heading, ms, race, row


def torus(side=708):
    u, v = np.mgrid[0 : 1 : side * 1j, 0 : 1 : side * 1j].reshape(2, -1)
    a, b = u * 2 * np.pi, v * 2 * np.pi
    normals = np.c_[np.cos(b) * np.cos(a), np.sin(b), np.cos(b) * np.sin(a)]
    n = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    faces = np.c_[n, n + 1, n + side, n + 1, n + side + 1, n + side].reshape(-1, 3)
    look = trimesh.visual.TextureVisuals(
        np.c_[4 * u, 2 * v], image=Image.open(MAPS / "textures/brick.png")
    )
    vertices = np.c_[np.cos(a), 0 * a, np.sin(a)] + 0.4 * normals
    return trimesh.Trimesh(vertices, faces, vertex_normals=normals, visual=look, process=False)


def run(folder):
    mesh, frame = torus(), retro3d.Framebuffer(640, 360)
    heading("A million triangles", "MB", "Load, s", "Draw at 640x360, ms")
    for ending in "glb", "obj", "stl":
        mesh.export(path := folder / f"torus.{ending}")
        start = time.perf_counter()
        viewer = retro3d.Viewer(path)
        viewer.view.prepare(viewer._shown())
        loaded = time.perf_counter() - start
        drawn = race(lambda viewer=viewer: viewer.draw(frame) or frame.pixels)[0]
        row(ending.upper(), path.stat().st_size // 2**20, f"{loaded:.1f}", ms(drawn))

    box = trimesh.creation.box()
    cube, camera = retro3d.Mesh(box.vertices, box.faces), retro3d.Camera(position=(0, 0, 150))
    places = np.random.default_rng(1).uniform(-40, 40, (10_000, 3))

    def draw_cubes():
        frame.clear()
        retro3d.draw_copies(frame, cube, camera, places, light=retro3d.Light((1, 2, 3)))
        return frame.pixels

    heading("10,000 lit cubes in one call at 640x360, ms")
    row(ms(race(draw_cubes)[0]))
