"""Every scene and every pass, small enough to draw with the compiler off.

`python -m tests.kernels.small_frames FOLDER [NAME...]` saves them. .ci/run measures coverage on it.
"""

import contextlib
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

import retro3d
from retro3d.cli.main import run_command
from retro3d.comparison.flip import flip_error, perceive
from retro3d.geometry.collision import box_triangles
from retro3d.geometry.placement import Rect
from retro3d.geometry.vector import Vector
from retro3d.gfx.mesh.texture import Texture
from retro3d.gfx.post.resample import upscale
from retro3d.gfx.terrain import renderer as terrain_renderer
from retro3d.scenes.land.water import find_lakes
from tests.elevation_files import DEGREES, hills, write_tiff
from tests.formats.gltf_support import puppet
from tests.scenes.fight_support import fight_in
from tests.support import hold, press

SIZE = 61, 35  # no multiple of eight, so rows end in part of a set of lanes
COMMANDS = {
    "play-dither": "play garden --palette vga --dither",
    "play-crt": "play temple --crt",
    "play-plain": "play courtyard --plain --palette ega",
    "space-gameboy": "space --palette gameboy --dither --frames 3",
    "radar": "radar --frames 2",
    "space-smooth": "space --supersample 2 --palette 15bit --dither",
    "space-scale3x": "space --palette ega --scale scale2x --enlarge --window 183x105",
}


def pressed(scene, *actions):
    for action in actions:
        press(scene, action)
    return scene


def half_open_door():
    scene = hold(retro3d.Maze(retro3d.bundled.MAPS / "keep.cub"), 3, rate=10, forward=1)
    return hold(pressed(scene, "use", "map"), 0.3, rate=10, turn=0.2)


def brawl():
    """Every breed wakes, one opens a door, and a rocket sets off a barrel."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        scene = fight_in("Er0000b0B", "00h0000g0", "0D1000m00", "h01000000")
    scene.demo_controls(0)
    hold(scene, 0.1, rate=30, held={"fire"})
    hold(hold(scene, 0.3, rate=30, forward=1), 2, rate=30, held={"fire"})
    return hold(pressed(scene, "pistol"), 0.6, rate=30, held={"fire"})


def placed_file():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        heights = np.where(hills(9, 9) % 11, hills(9, 9), np.nan)
        return retro3d.Flight(heightmap=write_tiff(heights, DEGREES), at=(0, 0, 1900, 0))


SCENES = {
    "maze": half_open_door,
    "fight": brawl,
    "flight": lambda: hold(retro3d.Flight(seed=1, at=(0, 0, 1900, 290), time_of_day=18.5), 0.1),
    "shore": lambda: hold(retro3d.Flight(seed=2, at=(100, -3350, 4, 160)), 0.02),
    "placed-file": placed_file,
    "space": lambda: hold(retro3d.Space(seed=1), 0.5, forward=1, turn=0.06),
    "radar-layers": lambda: hold(pressed(retro3d.Radar(), "hitboxes", "grid"), 4, rate=1),
    "boids": lambda: hold(retro3d.Boids(), 1, rate=5),
}


def shapes_upscaled():
    random = np.random.default_rng(5)
    small, large = retro3d.Framebuffer(*SIZE), retro3d.Framebuffer(170, 100)
    xs, ys, angles = random.uniform(-9, 70, (3, 30))
    soft = retro3d.Sprite(random.integers(256, size=(7, 7, 4), dtype=np.uint8), (5, 4))
    retro3d.draw_sprites(small, soft, xs, ys, tints=0x80FF40, angles=5 * angles)
    retro3d.draw_sprites(small, retro3d.Sprite(np.full((3, 9, 4), 255, np.uint8)), ys, xs)
    for thickness in 1, 3:
        retro3d.draw_line(small, -5, 40 - 9 * thickness, 70, 2, 0xFF8000, thickness)
    upscale(small, large, Rect(3, -2, 160, 99), "sharp")
    return large


def textured_floors():
    """Each runs from behind the camera into the distance, so it is clipped and uses mipmaps."""
    frame, random = retro3d.Framebuffer(*SIZE), np.random.default_rng(6)
    frame.clear_depth()
    corners = np.array([(-1, -1, 1), (1, -1, 1), (1, -1, -9), (-1, -1, -9)])
    for n, (channels, bilinear, blend) in enumerate(
        [(3, False, "opaque"), (4, True, "opaque"), (4, False, "add"), (3, True, "multiply")]
    ):
        texture = Texture(random.integers(256, size=(12, 16, channels), dtype=np.uint8), bilinear)
        mesh = retro3d.Mesh(
            corners + np.array([n - 1.5, 0.1 * n, 0]),
            [(0, 1, 2), (0, 2, 3)],
            uvs=corners[:, ::2],
            texture=texture,
            vertex_colors=random.integers(2**24, size=4),
            normals="smooth",
        )
        retro3d.draw_mesh(frame, mesh, retro3d.Camera(), sun=(0.3, 1.0, 0.2), blend=blend)
    return frame


def shadow_under_a_sky():
    frame, camera = retro3d.Framebuffer(*SIZE), retro3d.Camera(position=(0, 1, 4))
    retro3d.draw_sky(frame, camera)
    retro3d.draw_mesh(frame, retro3d.Mesh.box((3, 0.4, 3)), camera, sun=(1, 2, 1))
    retro3d.draw_shadow(frame, camera, (0, 1, 1), 0.8)
    return frame


def posed_puppet():
    frame = retro3d.Framebuffer(*SIZE)
    with tempfile.TemporaryDirectory() as folder:
        model = retro3d.Model.load(puppet(Path(folder, "puppet.gltf")))
    posed = model.pose("Wave", 0.6, blend=("Lean", 1.5, 0.4))
    lamp = retro3d.Light(points=[retro3d.PointLight((1, 2, 2), 0xFFC080)])
    retro3d.draw_model(frame, posed, retro3d.Camera(60, (0, 1.4, 5)), scale=(1, 1.1, 1), light=lamp)
    return frame


def save_pile_up(path):
    """Many aircraft meet at one point, and the report asks who hit whom."""
    script = path.with_suffix(".rdr")
    ways = np.exp(2j * np.pi * np.arange(130) / 130) * 60
    ends = [(900 + w.real, 500 + w.imag, 900 - w.real, 500 - w.imag) for w in ways.repeat(2)]
    script.write_text("".join("A {:.0f} {:.0f} {:.0f} {:.0f} 90 0\n".format(*e) for e in ends))
    words = ["radar", str(script), "--json", "--res", "61x35", "--frames", "5", "--save", str(path)]
    assert run_command(words) == 0


def flip_map():
    frame, rows = retro3d.Framebuffer(*SIZE), [0, 20]
    frame.pixels = np.random.default_rng(7).integers(2**24, size=SIZE[::-1])
    seen = perceive(frame, 9, rows)
    frame.clear(0x808080)
    frame.pixels[rows] = flip_error(seen, perceive(frame, 9, rows)) * 30
    return frame


def collisions():
    """Show where rays land in a tilted room, and the path of a ball that starts in its wall."""
    corners = box_triangles([(-4, -2, -4), (0, -2, -3)], [(4, 2, 4), (1, -1, -2)]).reshape(-1, 3)
    mesh = retro3d.Mesh(corners, np.arange(len(corners)).reshape(-1, 3))
    room = retro3d.Collider(mesh, orientation=retro3d.Quaternion.about((1, 0, 1), 20))
    frame, camera = retro3d.Framebuffer(*SIZE), retro3d.Camera(fov=100)
    ball = room.ray(camera.position, (0, 0, -1)).point * 0.98
    for x, move in enumerate(np.random.default_rng(8).normal(0, 4, (40, 3))):
        ball = room.slide(ball, 0.5, move)
        frame.pixels[round(15 - 3 * ball.y), x] = 0xFFFFFF
        hit = room.ray(camera.position, camera.pixel_direction(frame, x, 30))
        frame.pixels[30, x] = round(hit.distance * 30)
    return frame


def tilted_grid():
    """The camera is rolled, and sees a door, a lamp, a floor tile, walls' tops and the sky."""
    rows = ["#####", "#*D~#", "#####"]
    grid = retro3d.Grid(rows, sky=0x4080E0, lamps={"*": 0xFFC080}, floors={"~": 0x2040C0})
    frame, camera = retro3d.Framebuffer(*SIZE), retro3d.Camera(110, (1.2, 1.3, 1.6))
    camera.look_at((3, 0.3, 1.5), up=(0, 1, 0.2))
    grid.move_door(2, 1, 0.4)
    retro3d.draw_grid(frame, grid, camera)
    return frame


def sampled_land():
    """A small frame is shaded at each of the rates that large ones get."""
    land, frame = retro3d.Terrain(), retro3d.Framebuffer(35, 11)
    camera = retro3d.Camera(100, (0, 900, 0))
    camera.look_at(Vector(0, 900, 0) + land.light(19).sun - (0, 0.3, 0))
    for rate in (1, 2), (2, 3):
        with mock.patch.object(terrain_renderer, "_RATES", [(0, rate)]):
            retro3d.draw_terrain(frame, land, camera, time_of_day=19)
    return frame


def lake():
    heights = (np.hypot(*np.mgrid[-9:10, -9:10]) * 9).clip(50).astype(np.float32)
    frame = retro3d.Framebuffer(19, 19)
    frame.pixels[:] = heights.astype(np.uint32) + (find_lakes(heights) * np.uint32(0x4000))
    return frame


FRAMES = {
    "animation": posed_puppet,
    "collisions": collisions,
    "flip": flip_map,
    "grid": tilted_grid,
    "lake": lake,
    "sampled": sampled_land,
    "shadow": shadow_under_a_sky,
    "shapes": shapes_upscaled,
    "textures": textured_floors,
}
NAMES = [*COMMANDS, *SCENES, *FRAMES, "pile-up"]


def save(name, folder):
    path = Path(folder, f"{name}.png")
    if name in COMMANDS:
        words = [*COMMANDS[name].split(), "--res", "{}x{}".format(*SIZE), "--save", str(path)]
        assert run_command(words) == 0
    elif name in SCENES:
        scene, frame = SCENES[name](), retro3d.Framebuffer(*SIZE)
        scene.draw(frame)
        scene.draw_hud(frame)
        frame.to_image().save(path)
    elif name in FRAMES:
        FRAMES[name]().to_image().save(path)
    else:
        save_pile_up(path)
    return path


if __name__ == "__main__":
    for name in sys.argv[2:] or NAMES:
        save(name, sys.argv[1])
