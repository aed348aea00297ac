"""The bundled sheets and strips keep the layout that the view counts on."""

import numpy as np
import pytest
from PIL import Image

from retro3d.bundled import ASSETS
from retro3d.formats.cub.cells import ENEMY_KINDS


def frames(name, rows, columns):
    """Which pixels show, as (rows, columns, size, size)."""
    shows = np.asarray(Image.open(ASSETS / "maze" / f"{name}.png"))[..., 3] > 0
    size = len(shows) // rows
    return shows.reshape(rows, size, columns, size).swapaxes(1, 2)


@pytest.mark.parametrize("enemy_type", ENEMY_KINDS)
def test_an_enemy_stands_on_the_floor_and_fits_its_frames(enemy_type):
    sheet = frames(enemy_type, 8, 8)
    assert sheet[:, :, -2:].any(axis=(2, 3)).all()
    for edge in sheet[:, :, 0], sheet[..., 0], sheet[..., -1]:
        assert not edge.any()


@pytest.mark.parametrize("enemy_type", ENEMY_KINDS)
def test_an_enemy_strikes_the_way_it_faces_and_lies_low_when_dead(enemy_type):
    sheet = frames(enemy_type, 8, 8)
    size = sheet.shape[-1]
    right, left = (np.nonzero(sheet[5, way, : -size // 4])[1].mean() for way in (2, 6))
    assert left < size / 2 < right
    assert not sheet[7, 7, : int(0.6 * size)].any()


@pytest.mark.parametrize("name", ["blade", "pistol", "launcher"])
def test_a_weapon_leaves_its_frames_only_at_the_bottom(name):
    strip = frames(name, 1, 4)[0]
    assert strip[:, -1].any(axis=1).all()
    assert not (strip[:, 0].any() or strip[..., 0].any() or strip[..., -1].any())
