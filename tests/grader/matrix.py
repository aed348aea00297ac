"""How often `diff` is right, over seeded programs with no, one or two faults.

python -m tests.grader.matrix ROUNDS MAP.cub...
"""

import random
import sys
from collections import Counter
from dataclasses import replace

import numpy as np

from retro3d.formats.cub.lenient import load_cub
from retro3d.grader.screenshot.cropping import without_borders
from retro3d.grader.screenshot.diagnosis import diagnose
from tests.grader.screenshots import FAULTS, NAMELESS_FAULTS, draw, random_program, screenshot


def pixels_of(image):
    packed = np.frombuffer(image.convert("RGBA").tobytes("raw", "BGRA"), "<u4")
    return without_borders(packed.reshape(image.height, image.width))


def diagnosed(cub, image, at=None):
    return diagnose(cub, pixels_of(image), at)


def make_round(seed, paths):
    """A map and a program. Every other program is right, and each planted fault shows."""
    rng = random.Random(seed)
    while True:
        path = rng.choice(paths)
        faults = rng.sample(FAULTS + NAMELESS_FAULTS, (0, 1, 0, 1, 0, 2)[seed % 6])
        cub, program = load_cub(path)[0], random_program(rng, tuple(faults))
        x, y = map(int, cub.start[:2])
        # From a corner that touches a wall there is no picture to speak of.
        around = cub.grid[y - 1 : y + 1, x - 1 : x + 1].ravel()
        if program.offset[0] == -0.5 and any(cub.tiles[tile].kind.shape >= 2 for tile in around):
            program.offset = (0, 0)
        small = replace(program, size=(160, 120), strip=1)
        without = (replace(small, faults=tuple(set(faults) - {fault})) for fault in faults)
        gaps = (abs(draw(cub, small).astype(int) - draw(cub, other)) for other in without)
        if all((gap.max(-1) > 24).mean() > 0.01 for gap in gaps):
            return path, cub, program


def outcome(program, found):
    planted, named = set(program.faults), set(found.faults)
    if not planted:
        return f"right: {found.verdict}"
    if found.verdict == "match":
        is_hedged = any(fault in note for fault in planted for note in found.notes)
        return "faulty: match, but can't tell" if is_hedged else "faulty: MATCH"
    if named - planted - {"no-match"}:
        return "faulty: another name"
    if found.verdict == "unsure":
        return "faulty: unsure"
    return "faulty: named" if named >= planted - {*NAMELESS_FAULTS} else "faulty: not all named"


def main(rounds, paths):
    counts = Counter()
    for seed in rounds:
        path, cub, program = make_round(seed, paths)
        found = diagnosed(cub, screenshot(cub, program))
        counts[result := outcome(program, found)] += 1
        if result not in ("right: match", "faulty: named"):
            print(seed, path[-40:], program.faults, [*found.faults], result, flush=True)
    for result, count in sorted(counts.items()):
        print(f"{count:5} {result}")


if __name__ == "__main__":
    main(range(int(sys.argv[1])), sys.argv[2:])
