"""Which files a model may read, and which it takes when several would do."""

import base64
import json
from pathlib import Path

import pytest

from retro3d import FileError
from retro3d.formats.models.reader import read_model
from tests.formats.test_models import BLUE, GREEN, PAINTED, RED, gltf
from tests.support import save_picture

HOME = Path("kit/models/obj")


def texture(path, color=RED):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    save_picture(str(path), [[color]])


def textured(name, home=HOME):
    """The color of the texture that a model gets for this name, and its warnings."""
    home.mkdir(parents=True, exist_ok=True)
    (home / "a.obj").write_text(PAINTED)
    (home / "a.mtl").write_text(f"newmtl paint\nmap_Kd {name}")
    (part,), warnings = read_model(home / "a.obj")
    texels = part.material.texture
    return None if texels is None else texels[0, 0] & 0xFFFFFF, "".join(warnings)


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.symlink_to(Path(target).resolve(), Path(target).is_dir())
    except OSError:
        pytest.skip("this user can't make symbolic links")


@pytest.mark.parametrize(
    "name", ["a/b/c.png", "../obj/c.png", "../textures/c.png", r"..\..\Textures\wood\c.png"]
)
def test_a_kits_textures_are_read(name):
    HOME.mkdir(parents=True)
    texture(HOME / name.replace("\\", "/"))
    assert textured(name) == (RED, "")


@pytest.mark.parametrize(
    "name",
    [
        "../c.png",
        "../obj2/c.png",
        "../../../private/c.png",
        r"..\..\..\private\c.png",
        "../../../textures/c.png",
        "../textures/../c.png",
    ],
)
def test_a_picture_further_away_is_not_read(name):
    HOME.mkdir(parents=True)
    texture(HOME / name.replace("\\", "/"))
    color, warning = textured(name)
    assert (color, "outside the model's folder" in warning) == (None, True)


def test_a_whole_path_is_not_followed():
    texture(path := Path("private/c.png").resolve())
    assert textured(path)[0] is textured(path.as_uri())[0] is None


@pytest.mark.parametrize(
    ("name", "target"),
    [("c.png", "private/c.png"), ("textures", "private"), ("../textures", "private")],
)
def test_a_link_leads_no_further(name, target):
    texture("private/c.png")
    HOME.mkdir(parents=True)
    link(HOME / name, target)
    assert textured("c.png")[0] is None


def test_a_kit_may_be_reached_through_a_link():
    texture(HOME / "c.png")
    link(Path("shortcut"), HOME)
    assert textured("c.png", Path("shortcut")) == (RED, "")


def test_material_files_and_buffers_are_kept_near_too():
    HOME.mkdir(parents=True)
    Path("a.mtl").write_text("newmtl paint\nKd 1 0 0")
    (HOME / "a.obj").write_text(PAINTED.replace("a.mtl", "../../../a.mtl"))
    assert "outside the model's folder" in read_model(HOME / "a.obj").warnings[0]
    uri = json.loads(Path(gltf()).read_text())["buffers"][0]["uri"]
    Path("a.bin").write_bytes(base64.b64decode(uri.partition(",")[2]))
    for name in "../../../a.bin", "%2E%2E%2F..%5C%2e%2e/a.bin":
        with pytest.raises(FileError, match="outside the model's folder"):
            read_model(gltf(str(HOME / "a.gltf"), buffers=[{"uri": name}]))


def test_the_place_that_is_most_like_the_name_wins():
    places = ["../textures/c.png", "textures/c.png", "c.png", "oak/c.png", "wood/oak/c.png"]
    HOME.mkdir(parents=True)
    for color, place in enumerate(places, 1):
        texture(HOME / place, color)
        assert textured(r"C:\art\wood\oak\c.png")[0] == color


def test_a_picture_beside_the_model_stands_in_for_one_too_far_away():
    texture("private/c.png", GREEN)
    texture(HOME / "c.png", BLUE)
    color, warning = textured("../../../private/c.png")
    assert (color, "took 'c.png'" in warning) == (BLUE, True)
