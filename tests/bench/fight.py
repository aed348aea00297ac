"""Whole frames of a fight at 640x360: a small one, and 1,000 awake enemies on a 1000x1000 map."""

import time

import numpy as np

from retro3d import Controls, Framebuffer, Maze
from retro3d.bundled import MAPS
from retro3d.scenes.maze.combat.arena import CHASING, DYING
from tests.bench.timing import heading, ms, row

STEPS = 900
TEXTURES = dict.fromkeys(("NO", "SO", "WE", "EA"), "stone") | {"FT": "flagstone", "CT": "beams"}
LINES = [
    *(f"{word} {MAPS / 'textures' / name}.png" for word, name in TEXTURES.items()),
    *("CELL g enemy guard", "CELL h enemy hound", "CELL m enemy mage"),
    *("AMBIENT 90,90,110", "LIGHT t 255,180,100 5 flicker"),
]


def hall(path, side, enemies, spread):
    """Pillars and lights all over, and the enemies within `spread` cells of the player."""
    random, middle = np.random.default_rng(0), side // 2
    chars = random.choice(list(b"01t"), (side, side), p=(0.94, 0.05, 0.01)).astype(np.uint8)
    places = random.choice((2 * spread) ** 2, enemies, replace=False)
    ys, xs = np.array(divmod(places, 2 * spread)) + middle - spread
    chars[ys, xs] = np.resize(list(b"ghm"), enemies)
    chars[middle + spread, middle] = ord("N")
    chars[[0, -1]] = chars[:, [0, -1]] = ord("1")
    path.write_text("\n".join([*LINES, "", *(line.tobytes().decode() for line in chars)]))
    return Maze(path)


def fight_on(maze):
    """The seconds of each update, picture and HUD. Nobody dies, so that the load stays."""
    frame, fight, laps = Framebuffer(640, 360), maze.level.fight, []
    fight.actors["state"], fight.actors["health"] = CHASING, 1e9
    for step in range(STEPS):
        fight.player.health, fight.arsenal.ammo[fight.arsenal.weapon] = 10**6, 50
        controls = Controls(strafe=np.sin(step / 40), turn=0.2 * np.cos(step / 60), held={"fire"})
        marks = [time.perf_counter()]
        maze.update(controls, 1 / 60)
        fight.player.health = 100
        marks.append(time.perf_counter())
        for draw in maze.draw, maze.draw_hud:
            draw(frame)
            marks.append(time.perf_counter())
        laps.append(np.diff(marks))
    assert (fight.actors["state"] < DYING).all()
    return np.array(laps[10:])


def run(folder):
    heading("Fight", "Update, ms", "Picture, ms", "HUD, ms", "Whole, ms", "Whole at p99, ms")
    for name, *sizes in (
        ("6 enemies in a hall", 24, 6, 5),
        ("1,000 around the player", 1000, 1000, 25),
        ("1,000 all over the map", 1000, 1000, 490),
    ):
        laps = fight_on(hall(folder / "hall.cub", *sizes))
        whole = laps.sum(axis=1)
        row(name, *map(ms, [*np.median(laps, axis=0), *np.percentile(whole, (50, 99))]))
