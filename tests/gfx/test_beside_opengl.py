"""Textured, smooth triangles beside Mesa's llvmpipe. It needs moderngl and EGL."""

import math

import numpy as np
import pytest

from retro3d import Camera, Framebuffer, Mesh, Quaternion, Texture, draw_mesh
from tests.bench import triangle_peer

SIZE, NEAR, FAR = (320, 200), 0.5, 100
VERTEX_SHADER = """#version 330
uniform mat4 matrix; in vec3 position; in vec2 uv; in vec4 color; out vec2 place; out vec4 tint;
void main() { gl_Position = matrix * vec4(position, 1); place = uv; tint = color.bgra; }"""
FRAGMENT_SHADER = """#version 330
uniform sampler2D picture; in vec2 place; in vec4 tint; out vec4 pixel;
void main() { pixel = texture(picture, place) * tint; }"""


@pytest.fixture(scope="module")
def gl():
    moderngl = pytest.importorskip("moderngl")
    try:
        context = moderngl.create_standalone_context(backend="egl")
    except Exception as error:
        pytest.skip(f"there is no OpenGL here: {error}")
    context.enable(context.DEPTH_TEST | context.CULL_FACE)
    yield context
    context.release()


def their_picture(gl, scene, turn, offset, filters):
    program = gl.program(vertex_shader=VERTEX_SHADER, fragment_shader=FRAGMENT_SHADER)
    zoom, depth = 1 / math.tan(math.radians(scene.fov / 2)), (FAR + NEAR) / (NEAR - FAR)
    projection = np.diag([zoom, zoom * SIZE[0] / SIZE[1], depth, 0])
    projection[2, 3], projection[3, 2] = -1, 2 * FAR * NEAR / (NEAR - FAR)
    placing = np.array([(*turn.right, 0), (*turn.up, 0), (*turn.forward * -1, 0), (*offset, 1)])
    program["matrix"].write((placing @ projection).astype("f4"))
    texture = gl.texture(scene.texture.shape[:2], 3, scene.texture.tobytes())
    texture.build_mipmaps()
    texture.filter = filters
    texture.use()
    buffers = [
        (gl.buffer(scene.vertices.astype("f4")), "3f", "position"),
        (gl.buffer(scene.uvs.astype("f4")), "2f", "uv"),
        (gl.buffer(scene.colors), "4f1", "color"),
    ]
    target = gl.simple_framebuffer(SIZE)
    target.use()
    target.clear()
    gl.vertex_array(program, buffers, gl.buffer(scene.faces.astype("u4"))).render()
    return np.frombuffer(target.read(), np.uint8).reshape(*SIZE[::-1], 3)[::-1].astype(int)


@pytest.mark.parametrize(
    ("options", "filters", "levels", "least"),
    [
        ({"mipmaps": False}, ("NEAREST", "NEAREST"), 3, 0.98),
        ({"mipmaps": False, "bilinear": True}, ("LINEAR", "LINEAR"), 5, 0.98),
        ({}, ("NEAREST_MIPMAP_NEAREST", "NEAREST"), 8, 0.9),
    ],
)
@pytest.mark.parametrize(
    ("name", "offset"), [("room", (0, 0.9, 0)), ("ring", (0, 0, -3.2)), ("ring", (0.2, 0, -1.1))]
)
def test_the_pictures_agree_across_the_near_plane(
    gl, name, offset, options, filters, levels, least
):
    scene, turn, frame = (
        getattr(triangle_peer, name)(),
        Quaternion.about((0, 1, 0), 25),
        Framebuffer(*SIZE),
    )
    mesh = Mesh(
        scene.vertices,
        scene.faces,
        uvs=scene.uvs,
        texture=Texture(scene.texture, **options),
        vertex_colors=scene.colors,
    )
    draw_mesh(frame, mesh, Camera(scene.fov, near=NEAR), offset, turn)
    theirs = their_picture(gl, scene, turn, offset, [getattr(gl, word) for word in filters])
    assert theirs.any(axis=2).mean() > 0.2
    assert np.mean(np.abs(frame.to_rgb() - theirs).max(axis=2) <= levels) > least
