"""Write the bundled radar scripts."""

import math
import random
from pathlib import Path

MAPS = Path(__file__).parents[1] / "maps"
# Degrees east and north.
CITIES = {
    "New York": (-74, 41), "Los Angeles": (-118, 34), "Mexico City": (-99, 19),
    "Sao Paulo": (-47, -24), "Lima": (-77, -12), "London": (0, 52), "Lagos": (3, 7),
    "Cairo": (31, 30), "Johannesburg": (28, -26), "Moscow": (38, 56), "Delhi": (77, 29),
    "Singapore": (104, 1), "Beijing": (116, 40), "Tokyo": (140, 36), "Sydney": (151, -34),
    "Anchorage": (-150, 61),
}  # fmt: skip
PLACES = [
    (round((east + 180) * 1950 / 360), round((90 - north) * 6)) for east, north in CITIES.values()
]


def flights(count, seconds, seed):
    rng = random.Random(seed)
    for number in range(count):
        start, end = rng.sample(PLACES, 2)
        speed = max(rng.randint(60, 120), round(math.dist(start, end) / 14))
        yield ("A", *start, *end, speed, round(max(seconds * (number / count * 1.15 - 0.15), 0), 1))


def write(name, comment, lines):
    text = "".join(" ".join(map(str, line)) + "\n" for line in lines)
    (MAPS / name).write_text(f"# {comment}\n{text}")


towers = [("T", *place, 75) for place in PLACES]
write("world.rdr", "A minute of flights between sixteen cities.", [*towers, *flights(170, 48, 3)])
write(
    "rush-hour.rdr", "The same cities with far too much traffic.", [*towers, *flights(1500, 30, 4)]
)
ring = [
    (round(480 * math.cos(n * math.tau / 24)), round(480 * math.sin(n * math.tau / 24)))
    for n in range(24)
]
waves = [
    ("A", 975 + x, 540 + y, 975 - x, 540 - y, 120, delay) for delay in (0, 3, 6) for x, y in ring
]
write(
    "air-show.rdr",
    "Three waves cross at one point, safe under its tower.",
    [("T", 975, 540, 120), *waves],
)
