"""What rays, sliding balls, vectors and `look_at` cost."""

from timeit import repeat

import numpy as np

from retro3d import Camera, Collider, Mesh, Vector


def hills(side):
    x, z = np.mgrid[:side, :side].reshape(2, -1) - side / 2
    first = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = first + np.array([0, 1, side, 1, side + 1, side])
    return Mesh(np.stack([x, np.sin(x / 3) * np.cos(z / 4), z], 1), faces.reshape(-1, 3))


def run(folder):
    mesh, camera, vector = hills(225), Camera(), Vector(1.0, 2.0, 3.0)
    solid = Collider(mesh)
    ball = solid.slide((0, 5, 0), 0.5, (0, -9, 0))
    print("| Call, with 100,000 triangles | µs |\n|---|---|")
    for name, call, number in [
        ("Collider", lambda: Collider(mesh), 1),
        ("ray", lambda: solid.ray((0, 5, 0), (1, -0.1, 0.3)), 1000),
        ("slide", lambda: solid.slide(ball, 0.5, (0.1, -0.1, 0)), 1000),
        ("is_on_ground", lambda: solid.is_on_ground(ball, 0.5), 1000),
        ("look_at", lambda: camera.look_at(vector), 1000),
        ("v + v * 2", lambda: vector + vector * 2, 1000),
    ]:
        print(f"| `{name}` | {min(repeat(call, number=number)) / number * 1e6:.1f} |")
