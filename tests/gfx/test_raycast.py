"""The raycaster by itself, with no map file and no game."""

import copy
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.naive_raycaster import nearest_wall
from retro3d import Framebuffer
from retro3d.gfx.raycast.billboards import SPRITE
from retro3d.gfx.raycast.camera import Viewpoint
from retro3d.gfx.raycast.cells import BLOCK, EMPTY, PROP, Cells
from retro3d.gfx.raycast.materials import Material, Materials
from retro3d.gfx.raycast.raycaster import Raycaster

COLORS = range(1, 9)
WALL = np.zeros((1, 1), np.uint32)
IMAGES = [np.full((2, 4), 0xFF000000 | color, np.uint32) for color in COLORS]
MATERIALS = Materials([Material(prop=IMAGES[:1])], [WALL] * 4, 0, 0, sprites=IMAGES)
MIDDLE = Viewpoint(5.5, 5.5, 0, half_width=1)


def grid_of(inside):
    shapes = np.pad(inside, 1, constant_values=BLOCK).astype(np.uint8)
    return Cells(shapes, np.zeros_like(shapes), np.zeros_like(shapes))


def room(shape=EMPTY):
    return grid_of(np.full((9, 9), shape))


def drawn(grid, sprites=(), viewpoint=MIDDLE, size=(61, 40)):
    frame = Framebuffer(*size)
    Raycaster(grid, MATERIALS).draw(
        frame, viewpoint, np.array([(*row, 0) for row in sprites], SPRITE)
    )
    return frame.pixels


def naive_sprites(walls, sprites, viewpoint, width, height):
    x, y, angle, half_width, shear, camera_height, _ = viewpoint
    ahead = np.array([math.cos(math.radians(angle)), -math.sin(math.radians(angle))])
    right, focal = np.array([-ahead[1], ahead[0]]), width / 2 / half_width
    across = (np.arange(width) + 0.5 - width / 2) / focal
    up = shear + (height / 2 - np.arange(height)[:, None] - 0.5) / focal
    depths = np.tile(
        [nearest_wall(walls, (x, y), ahead + right * s)[0] for s in across], (height, 1)
    )
    image = np.zeros((height, width), np.uint32)
    for sprite_x, sprite_y, lift, scale, number in sprites:
        depth, sideways = np.array([ahead, right]) @ (sprite_x - x, sprite_y - y)
        rise = camera_height + up * depth - lift
        shows = (abs(across * depth - sideways) < scale / 2) & (rise > 0) & (rise < scale / 2)
        shows &= (depth > 0.15) & (depth < depths)
        image[shows], depths[shows] = COLORS[number], depth
    return image


@given(st.integers(0, 10**6))
def test_sprites_anywhere_match_naive_ones(seed):
    rng = np.random.default_rng(seed)
    grid = grid_of((rng.random((9, 9)) < 0.15) * BLOCK)
    grid.shapes[5, 5] = EMPTY
    viewpoint = Viewpoint(*rng.uniform((5, 5, 0, 0.4, -0.3, 0.2), (6, 6, 360, 1.5, 0.3, 0.8)))
    positions = rng.uniform((0, 0, -0.2, 0.3), (11, 11, 1, 2.5), (40, 4))
    sprites = [(*position, rng.integers(len(COLORS))) for position in positions]
    naive = naive_sprites(grid.shapes == BLOCK, sprites, viewpoint, 61, 40)
    assert (drawn(grid, sprites, viewpoint) != naive).sum() <= 2


def test_a_sprite_shows_though_its_middle_is_behind_a_wall_or_out_of_the_frame():
    grid = room()
    grid.shapes[5, 7] = BLOCK
    assert 2 in drawn(grid, [(9.5, 6.7, 0, 1, 1)])
    assert 2 not in drawn(grid, [(9.5, 5.5, 0, 1, 1)])
    assert 2 in drawn(grid, [(6.5, 6.9, 0, 1, 1)])[:, -1]


def test_a_prop_is_a_sprite_in_the_middle_of_its_cell():
    sprites = [(x + 0.5, y + 0.5, 0, 1, 0) for x in range(1, 10) for y in range(1, 10)]
    viewpoint = Viewpoint(1.2, 1.3, -40, height=0.9)
    props = drawn(room(PROP), viewpoint=viewpoint, size=(200, 120))
    assert 1 in props
    assert np.array_equal(props, drawn(room(), sprites, viewpoint, (200, 120)))


def test_the_nearest_of_a_crowd_shows():
    crowd = [(9.5 - number / 1000, 5.5, 0, 2, 0) for number in range(3000)]
    assert drawn(room(), [*crowd, (6, 5.5, 0, 2, 4)])[20, 30] == COLORS[4]


def test_a_tile_with_no_material_is_safe():
    grid = room(PROP)
    grid.tiles[:] = 255
    assert not drawn(grid).any()


@pytest.mark.parametrize(
    ("field", "value"),
    [("x", math.nan), ("lift", math.inf), ("scale", -1), ("image", -1), ("image", len(COLORS))],
)
def test_a_bad_sprite_is_refused_and_the_next_frame_is_correct(field, value):
    raycaster, frame = Raycaster(room(PROP), MATERIALS), Framebuffer(61, 40)
    sprites = np.zeros(1, SPRITE)
    sprites[field] = value
    with pytest.raises(ValueError, match="a sprite needs"):
        raycaster.draw(frame, MIDDLE, sprites)
    raycaster.draw(frame, MIDDLE)
    assert np.array_equal(frame.pixels, drawn(room(PROP)))


@pytest.mark.parametrize(
    "change",
    [{"x": 0.5}, {"y": 10}, {"x": math.nan}, {"angle": math.inf}, {"half_width": 0}, {"height": 1}],
)
def test_a_bad_viewpoint_is_refused(change):
    with pytest.raises(ValueError, match="viewpoint"):
        drawn(room(), viewpoint=MIDDLE._replace(**change))


def test_bad_arrays_are_refused():
    grid, leaky = room(), room()
    leaky.shapes[4, -1] = EMPTY
    for bad in leaky, grid._replace(tiles=grid.tiles[1:]), grid._replace(slides=grid.slides.T):
        with pytest.raises(ValueError, match="grid"):
            Raycaster(bad, MATERIALS)
    with pytest.raises(ValueError, match="SPRITE"):
        Raycaster(grid, MATERIALS).draw(Framebuffer(8, 8), MIDDLE, np.zeros((3, 5)))
    with pytest.raises(ValueError, match="an image"):
        Materials([], [WALL[:0]] * 4, 0, 0)


@pytest.mark.slow
@given(st.integers(0, 10**6))
def test_every_column_has_the_depth_of_its_own_ray(seed):
    rng = np.random.default_rng(seed)
    grid = grid_of((rng.random((19, 19)) < rng.uniform(0, 0.2)) * BLOCK)
    grid.shapes[10, 10] = EMPTY
    x, y, angle, half_width = rng.uniform((10, 10, 0, 0.2), (11, 11, 360, 3))
    raycaster, frame = Raycaster(grid, MATERIALS), Framebuffer(203, 1)
    raycaster.draw(frame, Viewpoint(x, y, angle, half_width))
    ahead = np.array([math.cos(math.radians(angle)), -math.sin(math.radians(angle))])
    rays = ahead + np.outer((2 * np.arange(203) - 202) / 203 * half_width, (-ahead[1], ahead[0]))
    naive = [nearest_wall(grid.shapes == BLOCK, (x, y), ray)[0] for ray in rays]
    depths = raycaster._passes[frame].buffers.strips["depth"].ravel()[:203]
    assert depths == pytest.approx(naive, rel=1e-4, abs=1e-3)


@given(st.integers(0, 10**6))
def test_each_pixel_of_a_tiled_floor_shows_its_own_cell(seed):
    rng, grid = np.random.default_rng(seed), grid_of(np.zeros((39, 39)))
    grid.tiles[:] = rng.random(grid.tiles.shape) < 0.15
    floors = [Material(floor=[np.full((4, 4), color, np.uint32)]) for color in (1, 2)]
    x, y, angle = rng.uniform((20, 20, 0), (21, 21, 360))
    frame = Framebuffer(192, 96)
    Raycaster(grid, Materials(floors, [WALL] * 4, 0, 0)).draw(frame, Viewpoint(x, y, angle, 1))
    ahead = complex(math.cos(math.radians(angle)), -math.sin(math.radians(angle)))
    depths, across = 48 / (np.arange(6, 48)[:, None] + 0.5), (np.arange(192) - 95.5) / 96
    positions = complex(x, y) + depths * ahead * (1 + 1j * across)
    off_the_edges = (
        np.minimum(
            abs(positions.real - positions.real.round()),
            abs(positions.imag - positions.imag.round()),
        )
        > 1e-4
    )
    naive = grid.tiles[positions.imag.astype(int), positions.real.astype(int)] + 1
    assert (frame.pixels[54:] == naive)[off_the_edges].all()


def test_a_copy_draws_its_own_view_after_the_first_is_gone():
    first, frame = Raycaster(room(PROP), MATERIALS), Framebuffer(61, 40)
    first.draw(frame, MIDDLE._replace(angle=50))
    second = copy.deepcopy(first)
    del first
    second.draw(frame, MIDDLE)
    assert np.array_equal(frame.pixels, drawn(room(PROP)))
