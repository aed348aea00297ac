"""Pictures in the viewer, and comparing settings on them."""

import copy
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from retro3d import FileError, Framebuffer, Viewer, compare, draw_text, render
from retro3d.scenes.registry import open_file


def art(width=160, height=90):
    """Return a frame of a game, with blocks of color and a line of text."""
    frame = Framebuffer(width, height)
    blocks = np.random.default_rng(1).integers(60, 120, (height // 9 + 1, width // 7 + 1))
    frame.pixels = blocks.repeat(9, 0).repeat(7, 1)[:height, :width] * 0x10201
    draw_text(frame, 4, 4, "Score 1200  Lives 3\nFind the red key")
    return frame.to_image()


def saved(image, name="shot.png", **options):
    image.save(name, **options)
    return name


def shown(name, size):
    return render(Viewer(name), res=size).to_rgb()


@pytest.mark.parametrize("size", [(160, 90), (320, 180), (400, 225), (683, 384), (480, 360)])
def test_enlarged_pixel_art_gives_back_its_own_pixels(size):
    viewer = Viewer(saved(art().resize(size, Image.Resampling.NEAREST)))
    frame = viewer.screenshot.frame
    assert (frame.to_rgb() == np.asarray(art())).all()
    assert frame.aspect == pytest.approx(size[0] / size[1], abs=0.01)
    assert viewer.notes == ["The picture is enlarged pixel art of 160x90."] * (size != (160, 90))


def test_a_jpeg_with_black_bars_is_still_pixel_art():
    screen = Image.new("RGB", (800, 360))
    screen.paste(art().resize((640, 360), Image.Resampling.NEAREST), (80, 0))
    frame = open_file(saved(screen, "shot.JPG", quality=85)).screenshot.frame
    assert abs(frame.to_rgb().astype(int) - np.asarray(art())).mean() < 4


def test_a_grid_of_tiles_with_fine_detail_is_left_alone():
    tiles = np.random.default_rng(0).integers(30, 255, (90, 80), np.uint8).repeat(4, 0).repeat(4, 1)
    tiles[101, 50:250:2] = 0
    assert (shown(saved(Image.fromarray(tiles)), (320, 360))[..., 0] == tiles).all()


def test_a_picture_keeps_its_shape_and_its_transparent_parts_are_black():
    image = Image.new("RGBA", (20, 40), (255, 255, 255, 255))
    image.paste((255, 0, 0, 0), (0, 0, 20, 10))
    expected = np.zeros((8, 16, 3))
    expected[2:, 6:10] = 255
    assert (shown(saved(image), (16, 8)) == expected).all()
    assert shown(saved(Image.new("RGBA", (4, 4), (9, 9, 9, 0))), (4, 4)).min() == 9


def test_a_viewer_of_a_picture_can_be_copied_and_takes_dropped_files():
    viewer = Viewer(saved(art()))
    for other in copy.deepcopy(viewer), pickle.loads(pickle.dumps(viewer)):
        assert (render(other, res="160x90").to_rgb() == np.asarray(art())).all()
    Path("bad.png").write_text("no picture")
    with pytest.raises(FileError, match=r"bad\.png: is not a usable image"):
        viewer.open_dropped("bad.png")
    assert viewer.open_dropped(saved(art(80, 45), "other.png"))
    assert viewer.screenshot.frame.width == 80


def test_the_command_and_the_function_compare_a_picture_without_time_or_motion(cli):
    name = saved(art().resize((640, 360), Image.Resampling.NEAREST))
    words = "compare", "view", name, "--res", "80x45,160x90,320x180", "--window", "640x360"
    rows = json.loads(cli(*words, "--json").out)
    assert [(row["smallest"], row["best"]) for row in rows] == [(0, 0), (1, 1), (0, 0)]
    assert {row[key] for row in rows for key in ("shimmer", "median_ms", "p99_ms", "fps")} == {None}
    ours = compare(name, "80x45,160x90,320x180", "640x360")
    assert [row | {"command": ""} for row in ours] == [row | {"command": ""} for row in rows]
    assert "Smallest that reads: 160x90" in cli(*words, "--save", "sheet.png").out
    assert "no draw time" in cli(*words, "--budget", 4).err


def test_a_comparison_never_saves_over_its_picture(cli):
    before = Path(name := saved(art())).read_bytes()
    assert cli("compare", "view", name, "--save", name).code == 1
    for scene in name, lambda: Viewer(name), Viewer(name):
        with pytest.raises(FileError):
            compare(scene, "32x18", "64x36", save=name)
    assert Path(name).read_bytes() == before


def test_default_sizes_have_the_pictures_shape_and_other_shapes_have_bars():
    name = saved(art(120, 90))
    assert [row["res"] for row in compare(name, window="320x180")][-2:] == ["60x45", "120x90"]
    own, wide = compare(name, "60x45,80x45", "320x180")
    assert own["coverage"] == wide["coverage"] == 0.75
    assert own["fidelity"] == pytest.approx(wide["fidelity"], abs=0.01)
    assert {row["evenness"] for row in compare(saved(art(239, 197)), window="320x180")} == {1}
