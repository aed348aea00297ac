"""Crowds: 10,000 and 100,000 aircraft, and 100,000 birds."""

import time

import numpy as np

import retro3d
from retro3d.app.run import Run
from retro3d.app.video_mode import HEADLESS_WINDOW, VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.comparison.timing import time_run, total
from tests.bench.timing import heading, row


def scripts(count):
    rng = np.random.default_rng(1)
    airports = rng.integers(0, (1950, 1080), (5, 2))
    anywhere = rng.integers(0, (1950, 1080, 1950, 1080), (count, 4))
    between = airports[rng.integers(0, 5, (count, 2))].reshape(count, 4)
    timing = rng.integers((15, 0), (151, 31), (count, 2))
    yield "five airports", np.hstack([between, timing]), [(*place, 12) for place in airports]
    yield "one huge tower", np.hstack([anywhere, timing]), [(975, 540, 5000)]
    yield "a tower over most of it", np.hstack([anywhere, timing]), [(975, 540, 800)]
    yield "all at once, no tower", np.hstack([anywhere, timing * (1, 0)]), []
    lanes = np.array([(500, y, 1900, y, 100, 0) for y in (500, 530)])
    yield "two lanes from one tower", lanes.repeat(count // 2, axis=0), [(500, 500, 200)]
    crowd = [(500, 500, 520, 500, 0.001, 0)] * (count // 2)
    passers = [(0, 560, 1900, 560, 100, n / 4) for n in range(count // 2)]
    yield "a slow crowd beside a lane", np.array(crowd + passers), [(500, 500, 30)]


def frame_times(scene, frames):
    laps = time_run(Run(scene, frames), VideoOutput(VideoMode("650x360"), HEADLESS_WINDOW))
    return [f"{ms:.1f}" for ms in total(laps, *laps)]


def run(folder):
    heading("Script", "Aircraft", "Frame median, ms", "p99, ms", "Headless, s", "Times real time")
    path = folder / "crowd.rdr"
    for count in (10_000, 100_000):
        for name, aircraft, towers in scripts(count):
            lines = [("A", *values) for values in aircraft.tolist()] + [("T", *t) for t in towers]
            path.write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))
            frames = frame_times(retro3d.Radar.load(path), 1800)
            start, radar = time.perf_counter(), retro3d.Radar.load(path)
            while not radar.finished:
                radar.skip_ahead()
            seconds = time.perf_counter() - start
            row(name, f"{count:,}", *frames, f"{seconds:.2f}", f"{radar.time / seconds:.0f}x")
    heading("Birds", "Frame median, ms", "p99, ms")
    row("100,000", *frame_times(retro3d.Boids(count=100_000), 600))
