"""What a draw costs whatever its size, and what the HUD adds."""

import time

import numpy as np

import retro3d
from retro3d.scenes.registry import build_default
from tests.bench.timing import heading, ms, row


def medians(name, size):
    """Of a draw and of its HUD, over ten seconds of the scene's demo."""
    scene, frame, laps = build_default(name), retro3d.Framebuffer(*size), []
    for step in range(600):
        scene.update(scene.demo_controls(step), 1 / 60)
        start = time.perf_counter()
        scene.draw(frame)
        frame.pixels  # noqa: B018  # Reading them finishes the draws.
        drawn = time.perf_counter()
        scene.draw_hud(frame)
        laps.append((drawn - start, time.perf_counter() - drawn))
    return np.median(laps, axis=0)


def run(folder):
    heading("Scene", "Draw at 16x9, ms", "At 640x360", "Share", "At 320x180", "Its HUD")
    for name in "play", "fly", "space":
        tiny, large, small = (medians(name, size) for size in ((16, 9), (640, 360), (320, 180)))
        row(name, ms(tiny[0]), ms(large[0]), f"{tiny[0] / large[0]:.0%}", *map(ms, small))
