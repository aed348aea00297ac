import numpy as np
import pytest

from retro3d import Camera, Framebuffer, Quaternion
from retro3d.gfx.particles import PARTICLE, SPRITE_SIZE, Haze, draw_particles, particle_atlas

SOLID = np.full((SPRITE_SIZE, SPRITE_SIZE), 0xFFFF, np.uint32)
UPPER_HALF = SOLID * (np.arange(SPRITE_SIZE)[:, None] < SPRITE_SIZE // 2)
ATLAS = particle_atlas(np.hstack([SOLID, UPPER_HALF]))


def particle(position, radius=2.0, color=0xFFFFFF, sprite=0):
    return position, radius, 1.0, sprite, 0, color


def drawn(*particles, wall=np.inf, roll=0, haze=Haze(), pixel_aspect=1.0):  # noqa: B008
    """The focal length is 50 pixels."""
    frame = Framebuffer(100, 80, pixel_aspect)
    frame.depth.fill(1 / wall)
    camera = Camera(90, orientation=Quaternion(1, 0, 0, 0).turned(0, 0, roll))
    inside = draw_particles(frame, camera, ATLAS, np.array(list(particles), PARTICLE), haze)
    return frame.to_rgb(), inside


@pytest.mark.parametrize("pixel_aspect", [1.0, 0.5])
def test_a_particle_is_centered_on_its_position_and_as_tall_as_perspective_says(pixel_aspect):
    rows, columns = np.nonzero(drawn(particle((4, 2, -10)), pixel_aspect=pixel_aspect)[0][..., 0])
    assert rows.mean() == pytest.approx(40 - 10 * pixel_aspect, abs=1)
    assert np.ptp(rows) == pytest.approx(20 * pixel_aspect, abs=1.5)
    assert columns.min() == pytest.approx(60, abs=1)


def test_the_nearer_particle_covers_the_farther_in_either_order():
    near, far = particle((0, 0, -10), color=0xFF0000), particle((0, 0, -20), color=0x0000FF)
    assert (
        drawn(near, far)[0][40, 50].tolist() == drawn(far, near)[0][40, 50].tolist() == [255, 0, 0]
    )


def test_land_hides_a_particle_by_degrees():
    levels = [drawn(particle((0, 0, -10)), wall=wall)[0][40, 50, 0] for wall in (8, 10, 11, 13)]
    assert 0 == levels[0] < levels[1] < levels[2] < levels[3] == 255


def test_a_sprite_stays_upright_in_the_world():
    level, banked = (
        drawn(particle((0, 0, -10), sprite=1), roll=roll)[0][..., 0] for roll in (0, 90)
    )
    assert (level[35, 50], level[45, 50]) == (255, 0)
    up = Quaternion(1, 0, 0, 0).turned(0, 0, 90).right.y  # 1 if the world's up is to the right
    assert (banked[40, 50 + 5 * round(up)], banked[40, 50 - 5 * round(up)]) == (255, 0)


def test_particles_repeat_and_fade_with_distance():
    haze = Haze(100.0, 1000.0)
    near = drawn(particle((0, 0, -10)), haze=haze)[0]
    assert np.array_equal(near, drawn(particle((3000, 0, 990)), haze=haze)[0])
    assert 0 < drawn(particle((0, 0, -90), 9), haze=haze)[0].max() < 60 < near.max()


def test_the_camera_knows_when_it_is_inside():
    assert [drawn(particle((0, 0, z)))[1] for z in (-3, -1, 0.5)] == [0, 0.5, 0.75]


@pytest.mark.parametrize("wild", [np.nan, np.inf, -np.inf, 1e300, -1e300, 0.0, -1.0])
def test_wild_particles_do_no_harm(wild):
    for bad in (
        particle((wild, 0, -10)),
        particle((0, wild, -10)),
        particle((0, 0, -10), wild),
        particle((0, 0, -9), sprite=99),
    ):
        picture, _ = drawn(bad, particle((0, 0, -4), 0.5, 0x00FF00))
        assert picture[40, 50].tolist() == [0, 255, 0]
