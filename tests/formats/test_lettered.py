from pathlib import Path

import numpy as np
import pytest

from retro3d.formats.cub.generate import lettered_face
from retro3d.formats.cub.reader import read_cub
from retro3d.formats.image import read_image


def test_the_lettered_room_is_mandatory_and_no_flip_or_face_looks_like_another(cli):
    assert cli("generate", "room.cub", "--lettered").code == 0
    cub, _ = read_cub("room.cub", strict=True)
    looks = {
        face[::down, ::across].tobytes()
        for face in cub.faces
        for down in (1, -1)
        for across in (1, -1)
    }
    assert len(looks) == 16
    assert not np.array_equal(cub.grid, cub.grid[:, ::-1])


def test_the_lettered_room_has_no_size_or_seed(cli):
    assert cli("generate", "room.cub", "--lettered", "--seed", 0).code == 2


@pytest.mark.parametrize("kind", ["xpm", "png", "xpm42"])
@pytest.mark.parametrize("folder", [".", "maps/a", "../beside"])
def test_textures_of_each_format_are_found_from_the_working_folder(cli, monkeypatch, kind, folder):
    Path("project").mkdir()
    monkeypatch.chdir("project")
    Path(folder).mkdir(parents=True, exist_ok=True)
    assert cli("generate", f"{folder}/room.cub", "--lettered", "--textures", kind).code == 0
    for line in Path(folder, "room.cub").read_text().splitlines()[:4]:
        word, path = line.split(maxsplit=1)
        assert path.endswith(f".{kind}")
        assert np.array_equal(read_image(Path(path)), lettered_face(word))
    assert read_cub(f"{folder}/room.cub", strict=True)[0]
