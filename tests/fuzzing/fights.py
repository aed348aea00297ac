"""Crowded maps of enemies, barrels, doors and secrets, under wild input."""

import numpy as np

from tests.fuzzing import drive
from tests.scenes.fight_support import fight_in
from tests.support import save_picture


def fuzz_fights(rng):
    width, height = rng.randint(2, 12), rng.randint(1, 9)
    chars = rng.choices("0" * rng.choice([1, 30]) + "1DOLsghmBZbbb+aprk", k=width * height)
    start, other = rng.sample(range(len(chars)), 2)
    chars[start], chars[other] = rng.choice("NSEW"), "Z"
    sides = (rng.choice([1, 2, 200]) for _ in range(2))
    save_picture("own.png", np.full(tuple(sides), rng.choice([-1, 0, 0x804020])))
    maze = fight_in(
        *("".join(chars[row * width :][:width]) for row in range(height)),
        extra="CELL Z enemy hound own.png",
        difficulty=rng.choice(["easy", "hard"]),
    )
    drive(maze, rng, 40)
    if fight := maze.level.fight:
        for things in fight.actors, fight.particles:
            assert ((things["x"] > 1) & (things["x"] < width + 1)).all()
            assert ((things["y"] > 1) & (things["y"] < height + 1)).all()


TARGETS = {"fights": fuzz_fights}
