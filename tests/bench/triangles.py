"""`draw_mesh` beside Mesa's llvmpipe, on the same depth-tested terrain."""

import math
import os

import numpy as np

import retro3d
from tests.bench.timing import agreement, heading, ms, race, row

SIZES = [(320, 200), (640, 360), (1920, 1080)]
FOV, NEAR, FAR, REPEATS = 60, 0.5, 400, 10
VERTEX_SHADER = """#version 330
uniform mat4 projection;
in vec3 position; in vec4 color; flat out vec4 face_color;
void main() { gl_Position = projection * vec4(position, 1); face_color = color; }"""
FRAGMENT_SHADER = """#version 330
flat in vec4 face_color; out vec4 pixel;
void main() { pixel = face_color; }"""


def hills(triangles):
    """Rolling hills below the camera, which reach behind it. Each cell has a color of its own."""
    side = round(math.sqrt(triangles / 2)) + 1
    z, x = np.meshgrid(np.linspace(-150, 15, side), np.linspace(-85, 85, side), indexing="ij")
    y = 4 * np.sin(x / 9) * np.cos(z / 11) + 2 * np.sin(x / 4 + z / 5) - 9
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    faces = corner[:, None, None] + [[side, side + 1, 0], [side + 1, 1, 0]]
    colors = np.random.default_rng(1).integers(1, 2**24, side * side, np.uint32)
    return np.stack([x, y, z], axis=-1).reshape(-1, 3).astype("f4"), faces.reshape(-1, 3), colors


def run(folder):
    os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
    import moderngl

    gl = moderngl.create_standalone_context(backend="egl")
    gl.enable(gl.DEPTH_TEST | gl.CULL_FACE)
    program = gl.program(vertex_shader=VERTEX_SHADER, fragment_shader=FRAGMENT_SHADER)
    heading(
        "Triangles", "Size", f"{gl.info['GL_RENDERER']}, ms", "retro3d, ms", "Ratio", "Same pixels"
    )
    for count in (10_000, 130_000):
        vertices, faces, colors = hills(count)
        # OpenGL colors a flat face by its last vertex, which lets it share vertices as we do.
        mesh, camera = (
            retro3d.Mesh(vertices, faces, colors[faces[:, 2]]),
            retro3d.Camera(FOV, near=NEAR),
        )
        buffers = [(gl.buffer(vertices), "3f", "position"), (gl.buffer(colors), "4f1", "color")]
        terrain = gl.vertex_array(program, buffers, gl.buffer(faces.astype("u4")))
        for size in SIZES:
            frame, target = retro3d.Framebuffer(*size), gl.simple_framebuffer(size)
            target.use()
            zoom, depth = 1 / math.tan(math.radians(FOV / 2)), (FAR + NEAR) / (NEAR - FAR)
            matrix = np.diag([zoom, zoom * frame.aspect, depth, 0]).astype("f4")
            matrix[2, 3], matrix[3, 2] = -1, 2 * FAR * NEAR / (NEAR - FAR)
            program["projection"].write(matrix)

            def theirs(target=target, terrain=terrain):
                for _ in range(REPEATS):
                    target.clear()
                    terrain.render()
                    gl.finish()

            def ours(frame=frame, mesh=mesh, camera=camera):
                for _ in range(REPEATS):
                    frame.clear()
                    retro3d.draw_mesh(frame, mesh, camera)

            their_time, our_time = (seconds / REPEATS for seconds in race(theirs, ours))
            picture = np.frombuffer(target.read(components=4), "u4").reshape(size[::-1])[::-1]
            same = agreement(frame.pixels, picture, 0.98)
            ratio = f"**{their_time / our_time:.1f}x**"
            row(
                f"{len(faces):,}",
                f"{size[0]}x{size[1]}",
                ms(their_time),
                ms(our_time),
                ratio,
                f"{same:.1%}",
            )
