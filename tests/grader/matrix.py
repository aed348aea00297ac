"""How often `diff` is right, over seeded programs with no, one or two faults.

python -m tests.grader.matrix ROUNDS MAP.cub...
"""

import random
import sys
from collections import Counter

import numpy as np

from retro3d.formats.cub.lenient import load_cub
from retro3d.grader.screenshot.cropping import without_borders
from retro3d.grader.screenshot.diagnosis import diagnose
from tests.grader.screenshots import FAULTS, random_program, screenshot


def diagnosed(cub, image, at=None):
    packed = np.frombuffer(image.convert("RGBA").tobytes("raw", "BGRA"), "<u4")
    return diagnose(cub, without_borders(packed.reshape(image.height, image.width)), at)


def make_round(seed, paths):
    rng = random.Random(seed)
    path = rng.choice(paths)
    cub, program = load_cub(path)[0], random_program(rng, tuple(rng.sample(FAULTS, seed % 3)))
    x, y = map(int, cub.start[:2])
    # From a corner that touches a wall there is no picture to speak of.
    around = cub.grid[y - 1 : y + 1, x - 1 : x + 1].ravel()
    program.corner &= all(cub.tiles[tile].kind.shape < 2 for tile in around)
    return path, cub, program


def main(rounds, paths):
    counts = Counter()
    for seed in rounds:
        path, cub, program = make_round(seed, paths)
        found = diagnosed(cub, screenshot(cub, program))
        planted, named, notes = set(program.faults), set(found.faults), " ".join(found.notes)
        kind = "faulty" if planted else "right"
        events = [f"{kind} pictures"]
        if named - planted:
            is_hedged = "The same picture" in notes
            events.append(
                f"{kind} pictures with a false fault" + ", beside another reading" * is_hedged
            )
        for fault in planted:
            missed = "said to be untold" if fault in notes or "tell anything" in notes else "missed"
            events += ["faults", f"faults {'named' if fault in named else missed}"]
        if not planted and abs(found.lens.fov - program.fov) < 2:
            events.append("right pictures with the fov within 2°")
        counts.update(events)
        if named != planted:
            print(seed, path[-40:], sorted(planted), sorted(named), events[1:], flush=True)
    for event, count in sorted(counts.items()):
        print(f"{count:5} {event}")


if __name__ == "__main__":
    main(range(int(sys.argv[1])), sys.argv[2:])
