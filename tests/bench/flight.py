"""A whole frame of the flight, the cost of a tiny draw beside a large one, and hitches."""

import time

import numpy as np

import retro3d
from tests.bench.timing import heading, ms, race, row

FLIGHTS = {
    "the default flight": {},
    "low over woods": {"seed": 2, "at": (3000, 500, 900, 200)},
    "among the clouds": {"at": (0, 0, 1600, 0)},
    "at night": {"time_of_day": 0},
    "at 15 km": {"at": (0, 0, 15_000, 0)},
    "on a course": {"course": True},
}


def frame_times(flight, frame, count=1200):
    seconds = []
    for step in range(count + 20):
        start = time.perf_counter()
        flight.update(flight.demo_controls(step), 1 / 60)
        flight.draw(frame)
        flight.draw_hud(frame)
        seconds.append(time.perf_counter() - start)
    return np.percentile(seconds[20:], [50, 99, 100])


def run(folder):
    heading("640x360", "Whole frame, ms", "99th percentile", "Worst", "A draw at 16x9")
    large, tiny = retro3d.Framebuffer(640, 360), retro3d.Framebuffer(16, 9)
    for name, options in FLIGHTS.items():
        whole = frame_times(flight := retro3d.Flight(**options), large)
        draws = [race(lambda s=flight, f=f: s.draw(f), rounds=100)[0] for f in (tiny, large)]
        row(name, *map(ms, whole), f"{draws[0] / draws[1]:.0%}")
    heading("draw_terrain at walking height", "ms")
    land = retro3d.Terrain(seed=2)
    camera = retro3d.Camera(75, land.start + retro3d.Vector(0, 1.7, 0))
    for frame in retro3d.Framebuffer(426, 240), large:
        seconds = race(lambda f=frame: retro3d.draw_terrain(f, land, camera), rounds=100)[0]
        row(f"{frame.width}x{frame.height}", ms(seconds))
