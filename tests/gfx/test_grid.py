"""Grid and draw_grid, as a game uses them."""

import copy
import math
import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retro3d as r
from retro3d.bundled import MAPS
from retro3d.gfx.raycast import depth, per_pixel
from retro3d.kernels.threads import parallel_for
from tests.support import ROOT

ROOM = ["#######", "#..#..#", "#*.D.~#", "#..#..#", "#######"]
SIZE = 61, 40
RED, GREEN, BLUE, PINK = 0xFF0000, 0x00FF00, 0x0000FF, 0xFF00FF
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
seeds = st.integers(0, 10**6)


def camera_at(position, heading=0, pitch=0, roll=0, fov=80):
    """A heading of 0 is north, and 90 is east."""
    turn = r.Quaternion().turned(0, heading, 0).turned(pitch, 0, 0).turned(0, 0, roll)
    return r.Camera(fov, tuple(position), turn)


EAST = camera_at((1.5, 0.5, 2.5), 90)


def drawn(grid, camera=EAST, size=SIZE, **options):
    frame = r.Framebuffer(*size)
    r.draw_grid(frame, grid, camera, **options)
    return frame


def flat(rows=ROOM, **options):
    """Walls are red, doors blue and the floor green."""
    options = {"walls": {"#": RED}, "doors": {"D": BLUE}, "floor": GREEN, "falloff": 0} | options
    return r.Grid(rows, **options)


def random_rows(rng):
    inside = rng.choice(list("#D.*~"), (7, 8), p=[0.15, 0.1, 0.6, 0.05, 0.1])
    inside[3, 3] = "."
    return ["".join(row) for row in np.pad(inside, 1, constant_values="#")]


def with_doors_ajar(grid, rng):
    for door in grid.find("D"):
        grid.move_door(*door, rng.uniform(-0.2, 1.2))
    return grid


def random_camera(rng):
    """Half of them are level or indoors, and the rest are anywhere."""
    low, high = ((4, 0.05, 4), (5, 0.95, 5)) if rng.random() < 0.5 else ((-3, 1.1, -3), (12, 5, 12))
    tilt = rng.uniform((-90, -180), (90, 180)) * (rng.random() < 0.6)
    return camera_at(rng.uniform(low, high), rng.uniform(0, 360), *tilt, rng.uniform(30, 120))


def quads(corners):
    faces = [np.add(each, 4 * n) for n in range(len(corners)) for each in ((0, 1, 2), (0, 2, 3))]
    return r.Mesh(np.reshape(corners, (-1, 3)), faces, PINK, two_sided=True)


@given(seeds)
def test_depth_is_that_of_the_same_map_drawn_as_triangles(seed):
    rng = np.random.default_rng(seed)
    rows = [row.replace("D", ".") for row in random_rows(rng)]
    grid, camera = flat(rows, **({"sky": 0} if seed % 2 else {})), random_camera(rng)
    camera.near = 1e-4
    has_ceiling = not seed % 2 and camera.position[1] < 1
    corners = [[(x, y, z) for x, z in SQUARE * 400 - 200] for y in range(1 + has_ceiling)]
    for column, row in grid.find("#"):
        for n in 0, 1:
            corners.append([(column + n, y, row + z) for y, z in SQUARE])
            corners.append([(column + x, y, row + n) for x, y in SQUARE])
        corners.append([(column + x, 1, row + z) for x, z in SQUARE])
    expected = r.Framebuffer(*SIZE, pixel_aspect=0.8)
    frame = copy.deepcopy(expected)
    r.draw_mesh(expected, quads(corners), camera)
    r.draw_grid(frame, grid, camera)
    assert (~np.isclose(frame.depth, expected.depth, rtol=5e-3, atol=0.012)).sum() <= 6


@given(seeds)
def test_a_ray_ends_on_what_its_pixel_shows(seed):
    rng = np.random.default_rng(seed)
    grid = with_doors_ajar(flat(random_rows(rng), **({"sky": 0} if seed % 2 else {})), rng)
    camera = random_camera(rng)
    frame, axes, wrong = drawn(grid, camera), camera.orientation, 0
    for x, y in rng.integers(SIZE, size=(40, 2)):
        right, up = np.array([x + 0.5 - 30.5, 20 - y - 0.5]) / 30.5 * camera.half_width()
        ray = axes.forward + axes.right * right + axes.up * up
        hit = grid.ray(camera.position, ray)
        inv_depth = ray.length() / hit.distance if hit else 0
        wrong += not math.isclose(frame.depth[y, x], inv_depth, rel_tol=2e-3, abs_tol=1e-4)
    assert wrong <= 1


@given(seeds)
def test_the_image_does_not_jump_when_the_camera_starts_to_tilt(seed):
    rng = np.random.default_rng(seed)
    water = r.Texture(rng.integers(100, 140, (64, 64, 3), np.uint8))
    grid = r.Grid(random_rows(rng), lamps={"*": r.Lamp()}, floors={"~": water})
    with_doors_ajar(grid, rng)
    pose = rng.uniform((4.2, 0.45, 4.2), (4.8, 0.55, 4.8)), rng.uniform(0, 360)
    level, tilted = (drawn(grid, camera_at(*pose, pitch), (200, 120)) for pitch in (0, 1e-3))
    assert np.abs(level.to_rgb().astype(int) - tilted.to_rgb()).mean() < 1.5


def test_a_level_camera_indoors_takes_no_ray_for_each_pixel(monkeypatch):
    monkeypatch.setattr(per_pixel, "draw_per_pixel", None)
    assert drawn(flat()).to_rgb()[20, 30].argmax() == 2


@pytest.mark.parametrize("pitch", [0, -20, 10])
def test_a_door_hides_a_billboard_until_it_opens(pitch):
    grid, camera = flat(), camera_at((1.5, 0.5, 2.5), 90, pitch)
    dot = r.Texture(np.full((1, 1, 3), (255, 0, 255), np.uint8))

    def shown():
        frame = drawn(grid, camera)
        r.draw_billboards(frame, dot, camera, [(4.5, 0.5, 2.5)], 0.5)
        return np.count_nonzero(frame.pixels & 0xFFFFFF == PINK)

    counts = []
    for amount in 0, 0.5, 0.5:
        grid.move_door(3, 2, amount)
        counts.append(shown())
    assert counts[0] == 0 < counts[1] < counts[2]


@pytest.mark.parametrize("pitch", [0, 5])
def test_changed_cells_look_as_if_the_map_had_been_written_so(pitch):
    options = {"lamps": {"*": BLUE}, "floors": {"~": RED}}
    grid, camera = r.Grid(ROOM, **options), camera_at((1.1, 0.5, 2.5), 90, pitch)
    drawn(grid, camera)
    grid.move_door(3, 2, 0.5)
    rows = ["#######", "#*#.#.#", "#?~.D.#", "#.#.#..", "#######"]
    for row, line in enumerate(rows):
        for column, char in enumerate(line):
            grid[column, row] = char
    assert np.array_equal(drawn(grid, camera).pixels, drawn(r.Grid(rows, **options), camera).pixels)
    assert (grid[1, 2], grid.find("D"), grid.find("!"), grid.size) == ("?", [(4, 2)], [], (7, 5))


@pytest.mark.parametrize("pitch", [0, 1])
@pytest.mark.parametrize("heading", [0, 90, 180, 270])
def test_a_texture_is_upright_and_reads_left_to_right(heading, pitch):
    texels = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 255)]], np.uint8)
    grid = r.Grid(["###", "#.#", "###"], {"#": r.Texture(texels)})
    image = drawn(grid, camera_at((1.5, 0.5, 1.5), heading, pitch)).to_rgb().argmax(axis=2)
    assert (image[10, 20], image[10, 40], image[30, 30]) == (0, 1, 2)


def test_a_door_turns_to_span_walls_that_are_built_beside_it():
    grid = flat(["...", ".D.", "..."])
    assert grid.ray((0.5, 0.5, 1.4), (1, 0, 0)) is None
    grid[1, 0] = "#"
    assert grid.ray((0.5, 0.5, 1.4), (1, 0, 0)).distance == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("heading", [0, 90, 180, 270])
def test_no_wall_shows_past_the_edge_of_an_open_map(heading):
    frame = drawn(flat(["..."] * 3), camera_at((1.5, 0.5, 1.5), heading))
    assert (frame.to_rgb()[20:].argmax(axis=2) == 1).all()


def test_a_panorama_wraps_once_around_the_horizon():
    texels = np.repeat(np.eye(3, dtype=np.uint8) * 255, 20, axis=0)[None].repeat(8, axis=0)
    grid = r.Grid(["."], sky=r.Texture(texels))
    for degrees in range(5, 360, 10):
        frame = drawn(grid, camera_at((0.5, 0.5, 0.5), 90 + degrees, 20))
        assert frame.to_rgb()[20, 30].argmax() == degrees // 120
        assert frame.depth[20, 30] == 0


@pytest.mark.parametrize("width", [203, 1001])
def test_a_level_cameras_floor_has_the_light_of_each_pixel(width):
    """A level view interpolates the light along its rows, and most coarsely in a large frame."""
    grid = r.Grid(ROOM, floor=0xC0C0C0, ceiling=0xC0C0C0, lamps={"*": r.Lamp()})
    torch, size = r.PointLight((2.5, 0.5, 2.6), 0xFFFFFF, 1.2), (width, width * 3 // 4)
    level, tilted = (
        drawn(grid, camera_at((1.2, 0.5, 2.5), 90, pitch), size, lights=[torch]).to_rgb()
        for pitch in (0, 1e-3)
    )
    floor = slice(size[1] * 3 // 4, None)
    assert np.ptp(tilted[floor]) > 60
    assert np.abs(level[floor].astype(int) - tilted[floor]).mean() < 0.15


def test_light_at_is_the_color_of_a_white_floor_there():
    grid = r.Grid(ROOM, floor=0xFFFFFF, lamps={"*": r.Lamp(0x806020, flickers=True)})
    torch = r.PointLight((5.5, 0.5, 1.5), 0x204080, 3)
    for x, z in (1.5, 2.5), (2.6, 1.4), (4.5, 2.5), (5.5, 1.5), (-9, 40):
        camera = camera_at((x, 3, z), pitch=-90)
        shown = drawn(grid, camera, (9, 9), seconds=0.3, lights=[torch]).to_rgb()[4, 4]
        tint = grid.light_at((x, 0, z), camera)
        assert list(tint.to_bytes(3)) == pytest.approx(shown.tolist(), abs=3)
    assert grid.light_at((5.5, 0, 1.5)) & 255 > grid.light_at((-9, 0, 40)) & 255
    shut = grid.light_at((4.2, 0, 2.5))
    grid.move_door(3, 2, 1)
    assert grid.light_at((4.2, 0, 2.5)) >> 16 > shut >> 16


def test_light_that_is_brighter_than_a_tint_keeps_its_hue():
    grid = r.Grid(["*."], lamps={"*": 0xC06030}, ambient=0xC06030)
    assert list(grid.light_at((1, 0, 0.5)).to_bytes(3)) == pytest.approx([255, 128, 64], abs=4)


def test_a_ball_is_stopped_by_walls_and_shut_doors_at_any_speed():
    grid, start = flat(), (1.5, 0.5, 2.5)
    assert grid.slide(start, 0.25, (500, 0, 0)) == pytest.approx((3.25, 0.5, 2.5), abs=0.01)
    assert grid.slide(start, 0.25, (-1, 0, 1)) == pytest.approx((1.25, 0.5, 3.5), abs=0.01)
    assert grid.slide(start, 0.25, (0, 9, 0)).y == pytest.approx(0.75, abs=0.01)
    assert grid.is_on_ground(grid.slide(start, 0.25, (0, -9, 0)), 0.25)
    assert grid.ray(start, (2, 0, 0)).point == pytest.approx((3.5, 0.5, 2.5))
    grid.move_door(3, 2, 1)
    assert grid.slide(start, 0.25, (500, 0, 0)) == pytest.approx((5.75, 0.5, 2.5), abs=0.01)
    assert grid.slide((1.5, 0.5, 2.9), 0.05, (3, 0, 0)).x == pytest.approx(4.5)
    assert grid.ray(start, (1, 0, 0)) == (4.5, (6, 0.5, 2.5), (-1, 0, 0))
    assert grid.ray(start, (1, 0, 0), reach=4) is None


def test_a_ball_leaves_a_wall_that_appears_around_it():
    grid = flat()
    grid[1, 1] = "#"
    assert grid.slide((1.8, 0.5, 1.5), 0.2, (0, 0, 0)) == pytest.approx((2.2, 0.5, 1.5), abs=0.01)


@given(seeds)
def test_a_ball_never_leaves_a_closed_map_or_enters_a_wall(seed):
    rng = np.random.default_rng(seed)
    grid, at = with_doors_ajar(flat(random_rows(rng)), rng), (4.5, 0.5, 4.5)
    for move in rng.normal(0, 3, (8, 3)):
        x, y, z = at = grid.slide(at, 0.3, move)
        assert 0.29 < y < 0.71
        assert all(grid[int(x + a), int(z + b)] != "#" for a, b in SQUARE * 0.4 - 0.2)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda grid: pickle.loads(pickle.dumps(grid))])
def test_a_copy_is_a_grid_of_its_own(clone):
    grid = r.Grid(ROOM, lamps={"*": RED})
    before = drawn(grid).pixels
    other = clone(grid)
    assert np.array_equal(drawn(other).pixels, before)
    other[1, 2] = "."
    assert not np.array_equal(drawn(other).pixels, before)
    assert np.array_equal(drawn(grid).pixels, before)


@pytest.mark.parametrize("wild", [math.nan, math.inf, -1e30, 1e6, -1e6, 1e-30, 0, 1, 7])
def test_a_wild_number_is_drawn_or_refused(wild):
    grid, refused = r.Grid(ROOM, lamps={"*": RED}, floors={"~": BLUE}), 0
    for n in range(7):
        values = [1.5, 0.5, 2.5, 1, 0, 0, 0]
        values[n] = wild
        try:
            camera = r.Camera(179, values[:3], values[3:])
            frame = drawn(grid, camera, lights=[r.PointLight(values[:3])])
            grid.light_at(values[:3], camera)
            grid.ray(values[:3], values[3:6])
            grid.slide(values[:3], 0.2, (1, 0, 1))
            assert np.isfinite(frame.depth).all()
        except ValueError:
            refused += 1
    assert (refused == 7) == (not abs(wild) <= 1e6)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: r.Grid([]), "count"),
        (lambda: r.Grid(["#" * 5000]), "4096"),
        (lambda: r.Grid([[1, 0]]), "rows must be"),
        (lambda: r.Grid(["".join(map(chr, range(32, 332)))]), "255 different"),
        (lambda: r.Grid(ROOM, {"##": 0}), "one character"),
        (lambda: r.Grid(ROOM, {"#": "brick.png"}), "a color or a Texture"),
        (lambda: r.Grid(ROOM, {"D": 0}, doors={"D": 0}), "both"),
        (lambda: r.Grid(ROOM, ceiling=0, sky=0), "only one"),
        (lambda: flat()[-1, 0], "outside the 7x5"),
        (lambda: flat()[1.5, 1], "whole numbers"),
        (lambda: flat().__setitem__((1, 1), ""), "one character"),
        (lambda: flat().move_door(0, 0, 1), "not a door"),
        (lambda: flat().slide((1, 1, 1), 99, (0, 0, 0)), "radius"),
    ],
)
def test_a_slip_is_named(slip, message):
    with pytest.raises((TypeError, ValueError, IndexError), match=message):
        slip()


def test_a_lamp_leaves_the_default_wall_and_door_what_they_are():
    grid = r.Grid(ROOM, lamps={"#": RED}, floors={"D": BLUE})
    assert grid.ray((1.5, 0.5, 2.5), (-1, 0, 0)).distance == 0.5
    assert grid.move_door(3, 2, 0.25) == 0.25


def test_depth_is_worked_out_only_if_it_is_used(monkeypatch):
    calls, maze, frame = [], r.Maze(), r.Framebuffer(*SIZE)
    monkeypatch.setattr("retro3d.gfx.raycast.raycaster.write_depth", lambda *_: calls.append(1))
    maze.draw(frame)
    maze.draw_hud(frame)
    frame.to_rgb()
    frame.clear()
    assert not frame.depth.any()
    maze.draw(frame)
    assert not calls
    assert frame.depth.shape == frame.depth.shape
    assert calls == [1]


def test_depth_reaches_a_kept_array_and_a_copy():
    frame = r.Framebuffer(*SIZE)
    kept = frame.depth
    r.draw_grid(frame, flat(), EAST)
    assert kept[20, 30] == pytest.approx(1 / 2)
    assert np.array_equal(copy.deepcopy(drawn(flat())).depth, kept)


@pytest.mark.parametrize("name", ["keep.cub", "garden.cub"])
def test_a_mazes_depth_matches_its_camera(name, monkeypatch):
    monkeypatch.setattr(depth, "_write_billboard", lambda *_: None)
    maze, frame = r.Maze.load(MAPS / name, difficulty="none"), r.Framebuffer(*SIZE)
    maze.update(r.Controls(forward=1, turn=0.37), 0.4)
    maze.draw(frame, 0.5)
    expected = r.Framebuffer(*SIZE)
    camera = maze.camera(frame, 0.5)
    raycaster = maze.view.grid._raycaster
    per_pixel.draw_per_pixel(expected, raycaster, camera.position + r.Vector(1, 0, 1), camera)
    assert (~np.isclose(frame.depth, expected.depth, rtol=1e-3)).sum() <= 2
    assert maze.light_at(camera.position, camera) > 0


@pytest.mark.parametrize("look", [-0.4, 0, 0.3])
def test_meshes_line_up_with_a_maze_that_looks_up_or_down(look, monkeypatch):
    monkeypatch.setattr(depth, "_write_billboard", lambda *_: None)
    maze, frame, meshes = r.Maze(), r.Framebuffer(*SIZE), r.Framebuffer(*SIZE)
    maze.player.look = look
    maze.draw(frame)
    camera = maze.camera(frame)
    r.draw_mesh(meshes, quads([[(x, y, z) for x, z in SQUARE * 99] for y in (0, 1)]), camera)
    assert (meshes.depth < frame.depth * 1.005).all()
    assert np.isclose(meshes.depth, frame.depth, rtol=5e-3).mean() > 0.3
    point = maze.view.grid.ray(camera.position, camera.pixel_direction(frame, 9.5, 37.5)).point
    assert camera.project(frame, point) == pytest.approx((9.5, 37.5))
    inv_depth = 1 / (point - camera.position).dot(camera.orientation.forward)
    assert frame.depth[37, 9] == pytest.approx(inv_depth, rel=1e-3)


@pytest.mark.parametrize("holds_depth", [False, True])
def test_a_mazes_weapon_hides_a_mesh(holds_depth):
    maze, bare, frame = r.Maze(MAPS / "forge.cub"), r.Framebuffer(*SIZE), r.Framebuffer(*SIZE)
    maze.update(r.Controls(forward=1), 0.6)
    held = frame.depth if holds_depth else None
    maze.view.draw(bare, maze._field_of_view, 1, shows_weapon=False)
    maze.draw(frame)
    is_weapon = frame.pixels != bare.pixels
    camera, box = maze.camera(frame), r.Mesh.box(0.1)
    around = r.Mesh(box.vertices, box.faces, 0xFF00FF, two_sided=True)
    r.draw_mesh(frame, around, camera, camera.position)
    is_mesh = frame.pixels & 0xFFFFFF == 0xFF00FF
    assert is_weapon.sum() > 50
    assert (is_mesh == ~is_weapon).mean() > 0.999
    assert held is None or (held == frame.depth).all()


def test_a_mazes_props_hide_what_is_behind_them(monkeypatch):
    maze, frames = r.Maze(MAPS / "garden.cub"), [r.Framebuffer(320, 180) for _ in range(2)]
    raycaster = maze.view.grid._raycaster
    maze.draw(frames[0])
    raycaster.cast_tables.sprite_infos["bottom"] = 0  # No sprite has an opaque part now.
    maze.draw(frames[1])
    is_nearer, differs = frames[0].depth > frames[1].depth, frames[0].pixels != frames[1].pixels
    assert differs.sum() > 100
    assert (is_nearer & differs).sum() > 0.98 * (is_nearer | differs).sum()


def test_the_manuals_programs_run(monkeypatch):
    monkeypatch.setattr(r, "run", lambda scene, res: r.render(scene, res=res, frames=3))
    names = {}
    for text in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/developers/grid.md").read_text("utf-8"), re.S
    ):
        exec(text, names)
    game = names["Dungeon"]()
    game.heading, game.camera.position = -90, (2.5, 0.5, 2.5)
    r.render(game, frames=150, res="32x18", controls=r.Controls(forward=1))
    assert game.camera.position.x > 7


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_map_from_a_file_is_the_same_however_it_was_saved(start, end):
    text = start + "".join(row + end for row in ROOM)
    indented = start + "".join(f"{end}  {row}" for row in [*ROOM, ""])
    for rows in text, text.splitlines(keepends=True), indented:
        grid = r.Grid(rows)
        assert grid.size == (7, 5)
        assert ["".join(grid[column, row] for column in range(7)) for row in range(5)] == ROOM


@pytest.mark.parametrize(("rows", "cause"), [("map.txt", "several lines"), (["#\t#"], "tabs")])
def test_a_file_name_or_a_tab_is_not_taken_for_cells(rows, cause):
    with pytest.raises(ValueError, match=cause):
        r.Grid(rows)


def test_too_many_lights_are_refused_rather_than_dropped():
    lights = [r.PointLight((1.5, 0.5, 2.5))] * 128
    drawn(flat(), lights=lights)
    with pytest.raises(ValueError, match="lights' count"):
        drawn(flat(), lights=[*lights, lights[0]])


def test_cell_at_rounds_down_and_ignores_height():
    assert flat().cell_at((3.9, 7, 2)) == (3, 2)
    assert flat().cell_at((-0.1, 0.5, 0.1)) == (-1, 0)


@pytest.mark.parametrize("seed", range(30))
def test_probing_every_eighth_pixel_gives_what_tracing_each_one_does(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    grid = flat(
        random_rows(rng),
        **({"sky": r.Texture(np.full((8, 8, 3), 99, np.uint8))} if seed % 2 else {}),
    )
    position = np.add((3, 0, 3), rng.uniform(0.05, 0.95, 3))
    camera = camera_at(position, rng.uniform(0, 360), rng.uniform(-30, 30), rng.uniform(-90, 90))
    probed = drawn(grid, camera, (203, 120))
    view = per_pixel._View
    monkeypatch.setattr(
        per_pixel,
        "parallel_for",
        lambda job, *given, **options: parallel_for(
            job, *given[:-1], view(*given[-1][:-1], False), **options
        ),
    )
    traced = drawn(grid, camera, (203, 120))
    assert np.allclose(probed.depth, traced.depth, rtol=1e-4)


def test_a_map_that_begins_beside_its_quotes_is_refused():
    with pytest.raises(ValueError, match="begin it on a new line"):
        r.Grid("###\n        #.#\n        ###\n        ")
