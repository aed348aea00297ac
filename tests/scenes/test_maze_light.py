"""Colored light in the maze."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retro3d import Framebuffer, Maze
from retro3d.gfx.raycast.camera import Viewpoint
from retro3d.gfx.raycast.cells import BLOCK, Cells
from retro3d.gfx.raycast.lighting import LampType, Lighting
from retro3d.gfx.raycast.lightmap import SAMPLES_PER_CELL
from retro3d.gfx.raycast.materials import Materials
from retro3d.gfx.raycast.raycaster import Raycaster
from tests.support import HEADER, hold, press, render, write_cub

GRAY = dict.fromkeys(("NO", "SO", "WE", "EA"), 0x808080)
GRAY_HEADER = HEADER.replace("10,20,30", "128,128,128").replace("40,50,60", "128,128,128")
RED_LAMP = "AMBIENT 40,40,40\nLIGHT L 255,0,0 6"
WHITE = np.full((1, 1), 0xFFFFFF, np.uint32)


def maze(rows, extra=RED_LAMP, **options):
    return Maze.load(write_cub(rows.replace(" ", "\n"), extra, GRAY_HEADER, **GRAY), **options)


def redness(scene, rows=slice(None)):
    pixels = render(scene).astype(int)[rows]
    return (pixels >> 16) - (pixels & 255)


def lightmap_of(walls, lamps, flashes=()):
    """The red light at each sample that the view from (1.5, 1.5) needs, and their x and y."""
    shapes = np.pad(walls * BLOCK, 1, constant_values=BLOCK).astype(np.uint8)
    cells = np.zeros_like(shapes)
    for x, y in lamps:
        cells[y, x] = 1
    lighting = Lighting(0, [LampType(0xFF0000, 5)], cells)
    lighting.begin_frame(0, np.array(flashes, float))
    materials = Materials([], [WHITE] * 4, 0, 0, can_be_lit=True, light_falloff=0.01)
    raycaster = Raycaster(Cells(shapes, 0 * shapes, 0 * shapes), materials, None, lighting)
    raycaster.draw(Framebuffer(64, 8), Viewpoint(1.5, 1.5, -45, half_width=1.2))
    left, top, columns, rows, _, samples = lighting.lightmap[0].item()
    ys, xs = (np.mgrid[top : top + rows, left : left + columns] + 0.5) / SAMPLES_PER_CELL
    return np.reshape(samples[: rows * columns], (rows, columns)) >> 16, xs, ys


@given(st.floats(1, 12.9), st.floats(1, 12.9), st.floats(0.5, 16))
def test_in_the_open_light_falls_off_by_the_formula(x, y, radius):
    light, xs, ys = lightmap_of(np.zeros((12, 12)), [], [(x, y, 0xFF0000, radius)])
    naive = 255 * 0.62 * np.maximum(1 - ((xs - x) ** 2 + (ys - y) ** 2) / radius**2, 0) ** 2
    is_floor = (np.minimum(xs, ys) > 1) & (np.maximum(xs, ys) < 13)
    is_clear_of_rim = np.hypot(xs - x, ys - y) < radius - 0.4
    assert np.abs(light - naive)[is_floor & is_clear_of_rim].max(initial=0) <= 2
    assert (light <= naive + 2).all()


@given(st.integers(0, 10**6))
def test_no_light_gets_where_no_walk_towards_it_leads(seed):
    """A sample that is lit can be reached from the lamp by steps that never turn back."""
    rng = np.random.default_rng(seed)
    walls, (x, y) = rng.random((7, 7)) < 0.3, rng.integers(1, 8, 2)
    walls[0, :] = walls[:, 0] = walls[y - 1, x - 1] = False
    light, xs, ys = lightmap_of(walls, [(x, y)])
    is_open, reached = ~np.pad(walls, 1, constant_values=True), {(x, y)}
    for i, j in sorted(
        np.argwhere(is_open.T).tolist(), key=lambda c: abs(c[0] - x) + abs(c[1] - y)
    ):
        if {(i - np.sign(i - x), j), (i, j - np.sign(j - y))} & reached:
            reached.add((i, j))
    lit = {(int(i), int(j)) for i, j in zip(xs[light > 0], ys[light > 0], strict=True)}
    assert {cell for cell in lit if is_open[cell[::-1]]} <= reached


def test_a_lamp_colors_floor_ceiling_and_walls_smoothly():
    red = redness(maze("1111111 1000001 1E00L01 1000001 1111111"))
    assert min(red[2, 48], red[32, 48], red[61, 48]) > 40
    assert np.abs(np.diff(red[56:], axis=1)).max() <= 6


def test_walls_and_shut_doors_block_light_and_an_opening_door_lets_it_through():
    assert not redness(maze("1111111 1E01L01 1111111")).any()
    scene, near_floor = maze("1111111 1E0DL01 1111111"), slice(62, 64)
    amounts = [redness(scene, near_floor).sum()]
    scene.place(2.2, 1.5, 0)
    press(scene, "use")
    scene.place(1.5, 1.5, 0)
    amounts += [redness(hold(scene, 0.3), near_floor).sum() for _ in range(2)]
    assert 0 == amounts[0] < amounts[1] < amounts[2]


@pytest.mark.parametrize("kind", ["floor", "wall"])
@pytest.mark.parametrize("turns", range(4))
def test_no_light_shows_through_a_diagonal_corner(turns, kind):
    rooms = np.array(
        [list(row) for row in ["111111", "1E0111", "100111", "111L01", "111001", "111111"]]
    )
    rows = " ".join(map("".join, np.rot90(rooms, turns)))
    scene = maze(rows, f"{RED_LAMP}\nCELL L {kind}")
    x, y, _ = scene.player.pose
    for aside in -30, 0, 30:
        scene.place(x, y, 315 + 90 * turns + aside)
        assert not redness(scene).any()
    scene.place(6 - x, 6 - y, 135 + 90 * turns)
    assert kind == "wall" or redness(scene)[32, 44:52].min() > 30  # the lamp's side stays lit


def test_no_flash_shows_through_a_diagonal_corner():
    walls = np.zeros((5, 5))
    walls[range(4), range(3, -1, -1)] = 1
    light, xs, ys = lightmap_of(walls, [], [(3.25, 3.25, 0xFF0000, 4)])
    assert light.any() and not light[(xs < 3.2) & (ys < 3.2)].any()


def test_a_wall_can_be_a_lamp_and_a_lamp_behind_the_eye_counts():
    assert redness(maze("111111 LE0001 111111", RED_LAMP + "\nCELL L wall")).max() > 30


def test_sprites_are_lit_and_a_pickup_takes_its_light_along():
    scene = maze("1111111 1E0L001 1111111", RED_LAMP + "\nCELL L pickup")
    assert redness(scene).max() > 100
    hold(scene, 1, forward=1).place(1.5, 1.5, 0)
    assert not redness(scene).any()


@pytest.mark.parametrize("flickers", [False, True])
def test_only_a_torch_flickers(flickers):
    scene = maze("111111 1E0L01 111111", RED_LAMP + " flicker" * flickers)
    amounts = [redness(hold(scene, 0.1)).mean() for _ in range(12)]
    assert (0.05 < np.ptp(amounts) / max(amounts) < 0.3) if flickers else np.ptp(amounts) == 0


def test_a_shot_flashes():
    scene = maze("11111111 1E00001Z1 111111111", "AMBIENT 40,40,40\nCELL Z enemy")
    dark = (render(hold(scene, 1))[:20] >> 16).mean()
    assert (render(hold(scene, 1 / 30, pressed="fire", held="fire"))[:20] >> 16).mean() > 1.5 * dark


def test_white_ambient_and_plain_look_as_without_light():
    rows = "1111111 1000001 1E00L01 1000001 1111111"
    unlit = render(maze(rows.replace("L", "0"), "")).astype(int) & 255
    white = render(maze(rows.replace("L", "0"), "AMBIENT 255,255,255")).astype(int) & 255
    assert np.abs(white - unlit).max() <= 3
    plain = [render(maze(*both, plain=True)) for both in ((rows,), (rows.replace("L", "0"), ""))]
    assert np.array_equal(*plain)


def test_a_map_full_of_lamps_lights_the_nearest():
    rows = " ".join(["1" * 200, *["1" + "L" * 198 + "1"] * 198, "1" * 200])
    scene = maze(rows.replace("L", "E", 1), "AMBIENT 0,0,0\nLIGHT L 255,0,0 16")
    scene.place(100.5, 100.5, 30)
    assert redness(scene)[-1].min() > 100


@pytest.mark.parametrize(("extra", "plain"), [(RED_LAMP, False), (RED_LAMP, True), ("", False)])
def test_doors_have_jambs_where_a_map_is_lit(extra, plain):
    scene = maze("11111 10101 1ED01 10101 11111", extra, plain=plain)
    scene.place(1.7, 2.5, 42)  # the middle column meets the wall beside the door
    assert (len(np.unique(render(scene)[20:44, 48])) > 1) == bool(extra and not plain)


@pytest.mark.parametrize("wild", [np.nan, np.inf, -1e300, -3, 0, 1e-300, 99, 2**40])
def test_wild_flashes_are_safe(wild):
    rows = np.where(np.eye(4), wild, (2, 2, 0xFF0000, 3))
    assert lightmap_of(np.zeros((5, 5)), [], rows)[0].shape == (28, 28)
