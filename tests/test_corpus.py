"""Real files by other authors. These skip where the corpus is not beside the checkout."""

import csv

import numpy as np
import pytest

import retro3d
from retro3d.formats.cub.lenient import load_cub
from retro3d.formats.cub.reader import read_cub
from tests.support import hold, render


def manifest(folder):
    with (folder / "MANIFEST.tsv").open(encoding="utf-8") as file:
        return [(folder / row["path"], row) for row in csv.DictReader(file, delimiter="\t")]


@pytest.mark.slow
def test_every_map_gets_its_verdict(corpus):
    for path, row in manifest(corpus / "cub"):
        if row["expect"] == "play":
            maze = hold(retro3d.Maze.load(path), 0.2, forward=1, turn=1)
            assert len(np.unique(render(maze))) > 1, path
        else:
            codes = [fault.code for fault in read_cub(path)[1].errors]
            assert codes, path
            assert row["cause"] in ("other", codes[0]), path


@pytest.mark.slow
def test_classmates_maps_open_and_most_characters_are_guessed_right(corpus):
    def group(kind):
        return kind if kind in ("wall", "door", "floor") else "thing"

    verdicts = []
    for path, row in manifest(corpus / "wild"):
        if row["expect"] == "private":
            with pytest.raises(retro3d.FileError, match="private format"):
                load_cub(path)
            continue
        cub, warnings = load_cub(path)
        assert len("\n".join(warnings).splitlines()) <= 7, path
        said = "".join(warnings)
        assert all(f"'{char}'" in said for char in cub.guesses if char not in "Dd"), path
        verdicts += [group(cub.legend[cell[0]]) == group(cell[2:]) for cell in row["cells"].split()]
    assert np.mean(verdicts) > 0.93


def test_play_still_refuses_an_open_map_or_one_with_no_start(corpus):
    for path, row in manifest(corpus / "cub"):
        if row["cause"] in ("open-map", "no-player", "no-map"):
            with pytest.raises(retro3d.FileError):
                load_cub(path)


def test_every_script_gives_its_count(corpus):
    for path, row in manifest(corpus / "radar"):
        if row["expect"] == "reject":
            with pytest.raises(retro3d.FileError, match=r":\d+:\d+: "):
                retro3d.Radar.load(path)
            continue
        radar = retro3d.Radar.load(path)
        while not radar.finished:
            radar.skip_ahead()
        assert radar.total == int(row["aircraft"]), path
        assert row["crashed"] in ("", str(radar.crashed)), path
