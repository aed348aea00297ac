"""Real files by other authors. These skip where the corpus is not beside the checkout."""

import csv

import numpy as np
import pytest

import retro3d
from retro3d.formats.cub.reader import read_cub
from tests.support import hold, render


def manifest(folder):
    with (folder / "MANIFEST.tsv").open(encoding="utf-8") as file:
        return [(folder / row["path"], row) for row in csv.DictReader(file, delimiter="\t")]


def test_every_map_gets_its_verdict(corpus):
    for path, row in manifest(corpus / "cub"):
        if row["expect"] == "play":
            maze = hold(retro3d.Maze.load(path), 0.2, forward=1, turn=1)
            assert len(np.unique(render(maze))) > 1, path
        else:
            codes = [fault.code for fault in read_cub(path)[1].errors]
            assert codes, path
            assert row["cause"] in ("other", codes[0]), path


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
