"""Small files and shortcuts that several tests use."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import retro3d

ROOT = Path(__file__).parents[1]
FACE_COLORS = {"NO": 0xC80000, "SO": 0x00C800, "WE": 0x0000C8, "EA": 0xC8C800}
FLOOR, CEILING = 0x0A141E, 0x28323C
HEADER = "NO NO.png\nSO SO.png\nWE WE.png\nEA EA.png\nF 10,20,30\nC 40,50,60\n"
ROOM = "11111\n10001\n10N01\n10001\n11111"


def save_picture(name, pixels):
    """`pixels` is 0xRRGGBB, or negative where transparent."""
    pixels = np.atleast_2d(pixels).astype(np.int64)
    channels = [pixels >> 16 & 255, pixels >> 8 & 255, pixels & 255, 255 * (pixels >= 0)]
    Image.fromarray(np.stack(channels, axis=-1).astype(np.uint8)).save(name)


def write_cub(rows=ROOM, extra="", header=HEADER, name="map.cub", **faces):
    """In the working folder, with a texture for each face."""
    for face, pixels in (FACE_COLORS | faces).items():
        save_picture(f"{face}.png", pixels)
    Path(name).write_text(f"{header}{extra}\n{rows}\n", encoding="utf-8")
    return name


def render(scene, width=96, height=64, pixel_aspect=1, blend=1.0):
    frame = retro3d.Framebuffer(width, height, pixel_aspect)
    scene.draw(frame, blend)
    return frame.pixels


def hold(scene, seconds, rate=60, **controls):
    for _ in range(round(seconds * rate)):
        scene.update(retro3d.Controls(**controls), 1 / rate)
    return scene


def press(scene, action):
    scene.update(retro3d.Controls(pressed={action}), 0)


def python(*words, timeout=300, **variables):
    """Run Python in a process of its own, on this checkout and with no display."""
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
    kept = {name: value for name, value in os.environ.items() if name not in hidden}
    return subprocess.run(
        [sys.executable, *map(str, words)],
        env=kept | {"PYTHONPATH": str(ROOT)} | variables,
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
    )


def everything_reads(run, videos, *others):
    """Stand in for `measure_legibility`, which is slow even on a tiny screen."""
    return [{} for _ in videos]
