"""Damaged tiles, and wild heights for the search for water."""

import random
from functools import cache

import numpy as np

from retro3d.formats.tiles.terrarium import TileKey, open_tiles
from retro3d.scenes.land.water import find_lakes
from tests.fuzzing import read
from tests.tile_server import terrarium_png


@cache
def sample():
    return terrarium_png(np.add.outer(np.arange(256), np.arange(256)))


def fuzz_tile(rng):
    read("0-0-0.png", sample(), lambda _: open_tiles("{z}-{x}-{y}.png").load(TileKey(0, 0, 0)), rng)


def fuzz_lakes(rng: random.Random):
    numbers = np.random.default_rng(rng.randrange(2**32))
    coarse = numbers.choice([0, 0, 1, 0.015, -9e9, np.nan, np.inf], numbers.integers(1, 6, 2))
    heights = np.kron(coarse, np.ones(numbers.integers(1, 12, 2))).astype(np.float32)
    assert find_lakes(heights).max() <= 3


TARGETS = {"tile": fuzz_tile, "lakes": fuzz_lakes}
