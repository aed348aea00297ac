"""Scenes for triangle races, and Panda3D's software renderer as the peer (pip install panda3d).

It is the fastest peer that installs from a package. On textured scenes TinyGL, tgx and DarkPlaces'
rasterizer are up to 1.75 times faster than it is. llvmpipe is 2 to 5 times slower than any of them.
"""

import math
from dataclasses import dataclass

import numpy as np

NEAR, FAR = 0.1, 150.0


@dataclass
class Scene:
    """Seen from the origin along -Z. Each view is (radians about +Y, then an offset)."""

    vertices: np.ndarray
    faces: np.ndarray
    colors: np.ndarray  # 0xRRGGBB at each vertex; with no texture a face has one corner's
    fov: float
    views: list
    uvs: np.ndarray | None = None  # v = 0 is the texture's first row
    texture: np.ndarray | None = None  # (side, side, 3) uint8, nearest texel, repeating


def _grid(rows, columns, first=0):
    k = first + (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).ravel()
    return np.stack(
        [k, k + 1, k + columns + 1, k + 1, k + columns + 2, k + columns + 1], -1
    ).reshape(-1, 3)


def _grays(light):
    return (255 * (0.3 + 0.7 * np.clip(light, 0, 1))).astype(np.uint32) * 0x010101


def _bricks(rng, side):
    y, x = np.mgrid[:side, :side] * 256 // side
    x = x + y // 32 % 2 * 32
    brick = rng.integers(-35, 35, (8, 4, 1))[y // 32, x // 64 % 4] + [190, 110, 80]
    mortar = ((y % 32 < 3) | (x % 64 < 3))[..., None]
    return (np.where(mortar, 215, brick) + rng.integers(-6, 7, (side, side, 1))).astype(np.uint8)


def hills(cells=70, seed=0):
    """Flat colors; it covers 63% of the frame and reaches behind the camera."""
    z, x = np.mgrid[: cells + 1, : cells + 1] * (100 / cells)
    y = (
        3 * np.sin(x * 0.21) * np.cos(z * 0.17)
        + 1.5 * np.sin(x * 0.53 + z * 0.41)
        + 0.6 * np.sin(x * 1.3 - z * 1.1)
    )
    vertices = np.stack([x - 50, y - 9 + z * 0.15, 5 - z], -1).reshape(-1, 3)
    colors = np.random.default_rng(seed).integers(1, 1 << 24, len(vertices), np.uint32)
    return Scene(vertices, _grid(cells, cells), colors, 60, [(0.0, (0.0, 0.0, 0.0))])


def ring(seed=0):
    """A lumpy ring of 4,096 triangles under a 1024-pixel texture, like a character's model."""
    v, u = np.mgrid[:33, :65] / np.array([32, 64])[:, None, None]
    a, b = u * math.tau, v * math.tau
    normals = np.stack([np.cos(a) * np.cos(b), np.sin(a) * np.cos(b), np.sin(b)], -1)
    tube = (0.42 + 0.06 * np.sin(7 * a) * np.cos(3 * b))[..., None] * normals
    vertices = np.stack([np.cos(a), np.sin(a), 0 * a], -1) * 0.7 + tube
    views = [(0.3 - 0.25 * n, (0.0, 0.0, -3.2)) for n in range(4)]
    return Scene(
        vertices.reshape(-1, 3),
        _grid(32, 64),
        _grays(normals.reshape(-1, 3) @ [0.4, 0.5, 0.77]),
        60,
        views,
        np.stack([u, v], -1).reshape(-1, 2),
        _bricks(np.random.default_rng(seed), 1024),
    )


def room(seed=0):
    """A hall with pillars and crates in no order: the whole frame, with 1.7 fragments a pixel."""
    rng, vertices, uvs, faces = np.random.default_rng(seed), [], [], []

    def box(low, high, inward=False):
        for axis, side in np.ndindex(3, 2):
            a, b = ((axis + 1) % 3, (axis + 2) % 3)[:: 1 if bool(side) != inward else -1]
            across, down = (max(1, round((high[k] - low[k]) / 2)) for k in (a, b))
            faces.extend(_grid(down, across, len(vertices)))
            for j, i in np.ndindex(down + 1, across + 1):
                point = np.full(3, (low, high)[side][axis], float)
                point[a], point[b] = (
                    np.interp(i / across, (0, 1), (low[a], high[a])),
                    np.interp(j / down, (0, 1), (low[b], high[b])),
                )
                vertices.append(point)
                uvs.append(((point[a] - low[a]) / 2 + 1, (point[b] - low[b]) / 2 + 1))

    box((-11, -1.2, -11), (11, 2.8, 11), inward=True)
    for x, z in rng.permutation(
        [(x, z) for x in range(-9, 10, 3) for z in range(-9, 10, 3) if x or z]
    ):
        x, z, r = x + rng.uniform(-0.4, 0.4), z + rng.uniform(-0.4, 0.4), rng.uniform(0.4, 0.62)
        box(
            (x - r, -1.25, z - r),
            (x + r, 2.85 if rng.random() < 0.6 else rng.uniform(-0.3, 1), z + r),
        )
    views = [(0.35 + 1.45 * n, (0.0, 0.0, 0.0)) for n in range(4)]
    return Scene(
        np.array(vertices),
        np.array(faces),
        _grays(rng.uniform(0.3, 1, len(vertices))),
        90,
        views,
        np.array(uvs),
        _bricks(rng, 256),
    )


def panda_buffer(width, height):
    """Return Panda3D's engine, its software pipe and a black buffer. Keep the pipe alive."""
    import panda3d.core as p

    p.load_prc_file_data("", "notify-level error\ntd-perspective-textures true")
    pipe = p.GraphicsPipeSelection.get_global_ptr().make_pipe(
        "TinyOffscreenGraphicsPipe", "p3tinydisplay"
    )
    engine, wanted = p.GraphicsEngine.get_global_ptr(), p.FrameBufferProperties()
    engine.remove_all_windows()
    wanted.rgb_color, wanted.depth_bits = True, 16
    buffer = engine.make_output(
        pipe,
        "race",
        0,
        wanted,
        p.WindowProperties.size(width, height),
        p.GraphicsPipe.BF_refuse_window,
    )
    buffer.set_clear_color((0, 0, 0, 1))
    return engine, pipe, buffer


def panda(scene, width, height):
    """Returns draw(view number), which clears and draws, and picture(), which gives the pixels."""
    import panda3d.core as p

    engine, pipe, buffer = panda_buffer(width, height)
    shot = p.Texture()
    buffer.add_render_texture(shot, p.GraphicsOutput.RTM_copy_ram)

    layout, is_flat = p.GeomVertexArrayFormat(), scene.texture is None
    for name, count, kind in (
        ("vertex", 3, p.Geom.C_point),
        ("color", 4, p.Geom.C_color),
        ("texcoord", 2, p.Geom.C_texcoord),
    ):
        layout.add_column(name, count, p.Geom.NT_float32, kind)
    rgba = np.minimum(
        ((scene.colors[:, None] | 0xFF000000) >> np.uint32([16, 8, 0, 24]) & 255) / 254.9, 1
    )
    data = p.GeomVertexData("mesh", p.GeomVertexFormat.register_format(layout), p.Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(
        np.hstack([scene.vertices, rgba, rgba[:, :2] if is_flat else scene.uvs])
        .astype("f4")
        .tobytes()
    )
    faces = p.GeomTriangles(p.Geom.UH_static)
    faces.set_index_type(p.Geom.NT_uint32)
    faces.modify_vertices().modify_handle().copy_data_from(scene.faces.astype("u4").tobytes())
    faces.set_shade_model(p.Geom.SM_uniform if is_flat else p.Geom.SM_smooth)
    geom, node, root = p.Geom(data), p.GeomNode("mesh"), p.NodePath("root")
    geom.add_primitive(faces)
    node.add_geom(geom)
    thing = root.attach_new_node(node)
    thing.set_attrib(p.ColorAttrib.make_vertex())
    root.set_depth_test(True)
    root.set_depth_write(True)
    if is_flat:
        thing.set_attrib(p.ShadeModelAttrib.make(p.ShadeModelAttrib.M_flat))
    else:
        texture = p.Texture()
        texture.setup_2d_texture(
            *scene.texture.shape[:2], p.Texture.T_unsigned_byte, p.Texture.F_rgb
        )
        texture.set_ram_image(scene.texture[..., ::-1].tobytes())
        texture.minfilter = texture.magfilter = p.SamplerState.FT_nearest
        thing.set_texture(texture)
    lens = p.PerspectiveLens()
    lens.set_fov(
        scene.fov,
        2 * math.degrees(math.atan(math.tan(math.radians(scene.fov / 2)) * height / width)),
    )
    lens.set_near_far(NEAR, FAR)
    buffer.make_display_region().camera = root.attach_new_node(p.Camera("eye", lens))
    z_up = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
    turns = [
        np.array(
            [
                [math.cos(a), 0, -math.sin(a), 0],
                [0, 1, 0, 0],
                [math.sin(a), 0, math.cos(a), 0],
                [*offset, 1],
            ]
        )
        for a, offset in scene.views
    ]
    matrices = [p.LMatrix4f(*(turn @ z_up).ravel()) for turn in turns]

    def draw(view, _alive=(root, pipe)):
        thing.set_mat(matrices[view % len(matrices)])
        engine.render_frame()

    return (
        draw,
        lambda: (
            np.frombuffer(shot.get_ram_image_as("BGRA"), np.uint32).reshape(height, width)[::-1]
            & 0xFFFFFF
        ),
    )
