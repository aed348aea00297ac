import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retro3d import Camera, Framebuffer, Mesh, Quaternion, draw_line, draw_lines_3d, draw_mesh

SIDE = 64
QUAD = [(0, 1, 2), (0, 2, 3)]


def flat(x0, y0, x1, y1, thickness=1, side=SIDE):
    frame = Framebuffer(side, side)
    draw_line(frame, x0, y0, x1, y1, 1, thickness)
    return frame.pixels


def projected(x0, y0, x1, y1):
    frame, half = Framebuffer(SIDE, SIDE), SIDE / 2
    ends = [(x - half, half - y, -half) for x, y in ((x0, y0), (x1, y1))]
    draw_lines_3d(frame, [ends], 1, Camera(90), additive=True)
    return frame.pixels


def test_every_line_from_the_middle_takes_the_nearest_pixel_at_each_step():
    for x, y in itertools.product(range(8, 33), repeat=2):
        lit = np.argwhere(flat(20, 20, x, y))[:, ::-1]
        steps = max(abs(x - 20), abs(y - 20))
        exact = np.linspace((20, 20), (x, y), steps + 1)
        assert len(lit) == steps + 1
        assert np.abs(lit[:, None] - exact).max(axis=2).min(axis=0).max() <= 0.5 + 1e-9


@pytest.mark.parametrize("draw", [flat, projected])
@given(st.integers(0, 10**6), st.sampled_from([2, 6, SIDE]))
def test_a_line_joins_its_ends_with_no_gap_whichever_way_it_runs(draw, seed, reach):
    for ends in np.random.default_rng(seed).uniform(0, reach, (20, 4)):
        pixels, (x0, y0, x1, y1) = draw(*ends), ends.astype(int)
        assert np.array_equal(pixels, draw(*ends[2:], *ends[:2]))
        assert pixels[y0, x0] == pixels[y1, x1] == pixels.max() == 1
        path = np.argwhere(pixels if abs(y1 - y0) > abs(x1 - x0) else pixels.T)
        assert len(path) == max(abs(x1 - x0), abs(y1 - y0)) + 1
        assert np.abs(np.diff(path, axis=0)).max(initial=0) <= 1


@given(st.lists(st.integers(-30, 60), min_size=4, max_size=4), st.integers(1, 6))
def test_clipping_changes_no_pixel(ends, thickness):
    whole = flat(*np.add(ends, 40), thickness, side=128)
    assert (flat(*ends, thickness, side=31) != whole[40:71, 40:71]).sum() == 0


@pytest.mark.parametrize("thickness", [2, 3, 8])
@pytest.mark.parametrize("degrees", [0, 10, 30, 45, 60, 90, 135, 200])
def test_thickness_is_measured_across_the_line(thickness, degrees):
    along = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    dx, dy = (25 * along).round()
    pixels = flat(32 - dx, 32 - dy, 32 + dx, 32 + dy, thickness)
    assert np.array_equal(pixels, flat(32 + dx, 32 + dy, 32 - dx, 32 - dy, thickness))
    length = 2 * math.hypot(dx, dy) + 1
    offsets = np.argwhere(pixels)[:, ::-1] - 32
    assert np.abs(offsets @ (-dy, dx)).max() <= thickness / 2 * math.hypot(dx, dy) + 1e-9
    assert np.abs(offsets @ (dx, dy)).max() <= length / 2 * math.hypot(dx, dy) + 1e-9
    assert pixels.sum() / length == pytest.approx(thickness, abs=0.6)


def lines_on_a_wall(segments, turn, walls):
    """How many pixels the lines have with the walls there, and without."""
    counts, camera = [], Camera(60, (0, 0, 100))
    placed = [[turn.rotate(end) for end in segment] for segment in segments]
    for shown in walls, []:
        frame = Framebuffer(320, 180)
        for corners in shown:
            draw_mesh(frame, Mesh(corners, QUAD, 1), camera, orientation=turn)
        draw_lines_3d(frame, placed, 2, camera)
        counts.append(np.count_nonzero(frame.pixels == 2))
    return counts


@pytest.mark.parametrize(("degrees", "gap"), [(0, 0.05), (20, 0.3), (45, 0.6), (70, 1)])
@pytest.mark.parametrize("axis", [(0, 1, 0), (1, 0, 0), (1, 1, 0)])
def test_a_line_shows_on_a_wall_and_not_just_behind_it(axis, degrees, gap):
    wall, turn = (
        [(-30, -20, 0), (30, -20, 0), (30, 20, 0), (-30, 20, 0)],
        Quaternion.about(axis, degrees),
    )
    ends = np.random.default_rng(degrees).uniform((-22, -13, 0), (22, 13, 0), (9, 2, 3))
    rim = [(wall[n - 1], wall[n]) for n in range(4)]
    shown, whole = lines_on_a_wall([*ends, *rim], turn, [wall])
    assert shown >= 0.99 * whole > 300
    assert lines_on_a_wall(ends - (0, 0, gap), turn, [wall])[0] == 0


def test_a_line_shows_in_a_crease():
    left = [(-20, -20, 20), (0, -20, 0), (0, 20, 0), (-20, 20, 20)]
    right = [(0, -20, 0), (20, -20, 20), (20, 20, 20), (0, 20, 0)]
    shown, whole = lines_on_a_wall([left[1:3]], Quaternion.about((0, 0.3, 1), 25), [left, right])
    assert shown == whole > 50
