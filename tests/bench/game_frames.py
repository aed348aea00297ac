"""Textured frames as games draw them, with a call for each thing, and Panda3D drawing them."""

import math
from dataclasses import dataclass

import numpy as np

import retro3d
from retro3d import Quaternion
from tests.bench import triangle_peer
from tests.bench.triangle_peer import _bricks, _grid, panda_buffer

NEAR, FAR = 0.1, 200.0
HERE, STRAIGHT = (0.0, 0.0, 0.0), Quaternion.about((0, 1, 0), 0)
SUN = tuple(np.array([0.4, 0.6, 0.7]) / np.linalg.norm([0.4, 0.6, 0.7]))


@dataclass
class Shape:
    vertices: np.ndarray
    faces: np.ndarray
    uvs: np.ndarray
    normals: np.ndarray | None = None  # lit by the sun
    grays: np.ndarray | None = None  # or else baked light, 0 to 255 at each vertex


@dataclass
class Workload:
    shapes: list[Shape]
    texture: np.ndarray
    fov: float
    views: list  # (eye, orientation, [(shape's number, position, orientation), ...])


def _turned(degrees):
    return Quaternion.about((0, 1, 0), degrees)


def _knot(along, around, size, rng):
    """A lumpy trefoil of 2 x along x around triangles, which hides part of itself."""
    v, u = np.mgrid[: around + 1, : along + 1] / np.array([around, along])[:, None, None]
    phase = rng.uniform(0, math.tau)

    def spine(t):
        x, y = np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t)
        return np.stack([x, y, -1.4 * np.sin(3 * t)], -1)

    def unit(vectors):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    def surface(u, v):
        a, b = u * math.tau, v * math.tau
        ahead = unit(spine(a + 1e-4) - spine(a))
        side = unit(np.cross([0, 0, 1], ahead))
        radius = 0.62 + 0.08 * np.sin(11 * a + phase) * np.cos(3 * b)
        return (
            (
                spine(a)
                + radius[..., None]
                * (np.cos(b)[..., None] * side + np.sin(b)[..., None] * np.cross(side, ahead))
            )
            * size
            / 7
        )

    points = surface(u, v)
    normals = np.cross(surface(u + 1e-5, v) - points, surface(u, v + 1e-5) - points).reshape(-1, 3)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return Shape(
        points.reshape(-1, 3),
        _grid(around, along),
        np.stack([u, v], -1).reshape(-1, 2) * 0.98 + 0.01,
        normals,
    )


def _room_of_level(x, z, walls, rng):
    """Floor, ceiling, pillars, crates, and walls as (runs along x, offset, has a doorway)."""
    vertices, uvs, faces = [], [], []

    def box(low, high, sides):
        for axis, side in sides:
            a, b = ((axis + 1) % 3, (axis + 2) % 3)[:: 1 if side else -1]
            across, down = (max(1, round((high[k] - low[k]) / 2.6)) for k in (a, b))
            faces.extend(_grid(down, across, len(vertices)))
            for j, i in np.ndindex(down + 1, across + 1):
                point = [(low, high)[side][axis]] * 3
                point[a], point[b] = (
                    low[a] + (high[a] - low[a]) * i / across,
                    low[b] + (high[b] - low[b]) * j / down,
                )
                vertices.append(point)
                uvs.append(((point[a] - low[a]) / 2 + 1, (point[b] - low[b]) / 2 + 1))

    upright, under, top = [(0, 0), (0, 1), (2, 0), (2, 1)], [(1, 0)], [(1, 1)]
    box((x, -1, z), (x + 8, 0, z + 8), top)
    box((x, 3.5, z), (x + 8, 4, z + 8), under)
    for along_x, at, has_doorway in walls:
        door = rng.uniform(1.5, 4.5)
        for start, end, foot in (
            [(0, door, 0), (door, door + 2, 2.5), (door + 2, 8, 0)] if has_doorway else [(0, 8, 0)]
        ):
            low, high = (
                ((start, at - 0.2), (end, at + 0.2))
                if along_x
                else ((at - 0.2, start), (at + 0.2, end))
            )
            box(
                (x + low[0], foot, z + low[1]),
                (x + high[0], 3.5, z + high[1]),
                upright + under * bool(foot),
            )
    for px, pz in (1.6, 1.6), (6.4, 1.6), (1.6, 6.4), (6.4, 6.4):
        box((x + px - 0.25, 0, z + pz - 0.25), (x + px + 0.25, 3.5, z + pz + 0.25), upright)
    for angle, half in zip(rng.uniform(0, math.tau, 5), rng.uniform(0.2, 0.45, 5), strict=False):
        px, pz = x + 4 + 2.9 * math.cos(angle), z + 4 + 2.9 * math.sin(angle)
        box((px - half, 0, pz - half), (px + half, rng.uniform(0.5, 1.3), pz + half), upright + top)
    return Shape(
        np.array(vertices),
        np.array(faces),
        np.array(uvs),
        grays=rng.integers(128, 256, len(vertices)),
    )


def workloads(seed=0):
    rng, found = np.random.default_rng(seed), {}
    for name in "room", "ring":
        scene = getattr(triangle_peer, name)(seed)
        views = [
            (HERE, STRAIGHT, [(0, offset, _turned(math.degrees(turn)))])
            for turn, offset in scene.views
        ]
        found[name] = Workload(
            [Shape(scene.vertices, scene.faces, scene.uvs, grays=scene.colors & 255)],
            scene.texture,
            scene.fov,
            views,
        )

    skin, bricks = _bricks(rng, 1024), _bricks(rng, 256)
    for name, along, around in ("5k model", 156, 16), ("64k model", 560, 56):
        views = [
            (HERE, STRAIGHT, [(0, (0.0, 0.0, -3.6), _turned(angle))])
            for angle in (10, 55, 160, 300)
        ]
        found[name] = Workload([_knot(along, around, 2, rng)], skin, 60, views)

    shapes = [_knot(46, 6, 1.4, rng), _knot(25, 5, 0.7, rng), _knot(25, 5, 2.6, rng)]
    things = [
        (
            int(rng.integers(3)),
            tuple(rng.uniform((-22, 0, -36), (22, 2, 4)).tolist()),
            rng.uniform(0, 360),
        )
        for _ in range(300)
    ]
    found["300 models"] = Workload(
        shapes,
        bricks,
        70,
        [
            (
                (n - 2.0, 7.0, 9.0),
                Quaternion.facing((0.05 * n - 0.1, -0.42, -1), (0, 1, 0)),
                [(k, at, _turned(angle + 9 * n)) for k, at, angle in things],
            )
            for n in range(4)
        ],
    )

    rooms = [
        _room_of_level(
            i * 8 - 40,
            j * 8 - 40,
            [(True, 0, j > 0), (False, 0, i > 0)]
            + [(True, 8, False)] * (j == 9)
            + [(False, 8, False)] * (i == 9),
            rng,
        )
        for i, j in np.ndindex(10, 10)
    ]
    firsts = np.cumsum([0] + [len(room.vertices) for room in rooms])
    whole = Shape(
        np.vstack([room.vertices for room in rooms]),
        np.vstack([room.faces + first for room, first in zip(rooms, firsts, strict=False)]),
        np.vstack([room.uvs for room in rooms]),
        grays=np.hstack([room.grays for room in rooms]),
    )
    eyes = [
        ((x, 1.6, z), _turned(angle))
        for x, z, angle in ((4.3, 3.6, 20), (-4.4, 4.2, 107), (3.7, -4.5, 194), (-3.8, -3.7, 301))
    ]
    found["level"] = Workload([whole], bricks, 90, [(*eye, [(0, HERE, STRAIGHT)]) for eye in eyes])

    def nearest_first(eye):
        return sorted(range(len(rooms)), key=lambda n: math.dist(eye, rooms[n].vertices.mean(0)))

    found["100 rooms"] = Workload(
        rooms,
        bricks,
        90,
        [(*eye, [(n, HERE, STRAIGHT) for n in nearest_first(eye[0])]) for eye in eyes],
    )
    return found


def ours(work, width, height):
    """Returns draw(view number), which clears, draws and gives the pixels."""
    frame, texture = retro3d.Framebuffer(width, height), retro3d.Texture(work.texture)
    light = retro3d.Light(SUN) if work.shapes[0].grays is None else None
    meshes = [
        retro3d.Mesh(
            s.vertices,
            s.faces,
            uvs=s.uvs,
            texture=texture,
            normals=s.normals,
            vertex_colors=None if light else s.grays.astype("u4") * 0x010101,
        )
        for s in work.shapes
    ]
    views = [
        (retro3d.Camera(work.fov, eye, facing, NEAR), things) for eye, facing, things in work.views
    ]

    def draw(view):
        camera, things = views[view]
        frame.clear()
        for number, position, orientation in things:
            retro3d.draw_mesh(frame, meshes[number], camera, position, orientation, light=light)
        return frame.pixels

    return draw


def panda(work, width, height):
    """Returns draw(view number), and picture(). Only things that move are placed anew."""
    import panda3d.core as p

    engine, pipe, buffer = panda_buffer(width, height)

    is_lit, are_still = work.shapes[0].grays is None, len(work.shapes) > 3
    layout, root, geoms = p.GeomVertexArrayFormat(), p.NodePath("root"), []
    shading = ("normal", 3, p.Geom.C_normal) if is_lit else ("color", 4, p.Geom.C_color)
    for name, count, kind in (
        ("vertex", 3, p.Geom.C_point),
        shading,
        ("texcoord", 2, p.Geom.C_texcoord),
    ):
        layout.add_column(name, count, p.Geom.NT_float32, kind)
    for shape in work.shapes:
        shade = shape.normals if is_lit else np.maximum(shape.grays[:, None] / 255, (0, 0, 0, 1))
        data = p.GeomVertexData(
            "mesh", p.GeomVertexFormat.register_format(layout), p.Geom.UH_static
        )
        data.modify_array_handle(0).copy_data_from(
            np.hstack([shape.vertices, shade, shape.uvs]).astype("f4").tobytes()
        )
        faces = p.GeomTriangles(p.Geom.UH_static)
        faces.set_index_type(p.Geom.NT_uint32)
        faces.modify_vertices().modify_handle().copy_data_from(shape.faces.astype("u4").tobytes())
        geoms.append(p.Geom(data))
        geoms[-1].add_primitive(faces)

    texture = p.Texture()
    texture.setup_2d_texture(*work.texture.shape[:2], p.Texture.T_unsigned_byte, p.Texture.F_rgb)
    texture.set_ram_image(work.texture[..., ::-1].tobytes())
    texture.minfilter = texture.magfilter = p.SamplerState.FT_nearest
    root.set_texture(texture)
    root.set_depth_test(True)
    root.set_depth_write(True)
    if is_lit:
        ambient, sun = p.AmbientLight("ambient"), p.DirectionalLight("sun")
        ambient.color, sun.color, sun.direction = (
            (0.4, 0.4, 0.4, 1),
            (0.6, 0.6, 0.6, 1),
            tuple(-x for x in SUN),
        )
        for light in ambient, sun:
            root.set_light(root.attach_new_node(light))
    else:
        root.set_attrib(p.ColorAttrib.make_vertex())
    if are_still:
        bins = p.CullBinManager.get_global_ptr()
        if bins.find_bin("nearest first") < 0:
            bins.add_bin("nearest first", p.CullBinManager.BT_front_to_back, 25)
        root.set_bin("nearest first", 0)
    lens = p.PerspectiveLens()
    lens.set_coordinate_system(p.CS_yup_right)
    lens.set_fov(
        work.fov, 2 * math.degrees(math.atan(math.tan(math.radians(work.fov / 2)) * height / width))
    )
    lens.set_near_far(NEAR, FAR)
    camera = buffer.make_display_region().camera = root.attach_new_node(p.Camera("eye", lens))
    nodes = [root.attach_new_node(p.GeomNode("thing")) for _ in work.views[0][2]]
    for node, (number, _, _) in zip(nodes, work.views[0][2], strict=False):
        node.node().add_geom(geoms[number])

    def matrix(position, orientation):
        axes = [(*orientation.rotate(axis), 0) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))]
        return p.LMatrix4f(*np.ravel([*axes, (*position, 1)]))

    views = [
        (matrix(eye, facing), [] if are_still else [matrix(*thing[1:]) for thing in things])
        for eye, facing, things in work.views
    ]

    def draw(view, _alive=pipe):
        camera.set_mat(views[view][0])
        for node, placed in zip(nodes, views[view][1], strict=False):
            node.set_mat(placed)
        engine.render_frame()

    def picture():
        image, shot = p.PNMImage(), p.Texture()
        buffer.get_screenshot(image)
        shot.load(image)
        return np.frombuffer(shot.get_ram_image_as("BGRA"), np.uint32).reshape(height, width)[::-1]

    return draw, picture
