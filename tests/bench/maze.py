"""`Maze.draw` beside the C raycaster, on the same maps and views."""

import ctypes
import platform
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import retro3d
from tests.bench.timing import agreement, heading, ms, race, row

SIZES = [(320, 200), (640, 360), (1920, 1080)]
ANGLES = [float(angle) for angle in np.arange(0.5, 360, 5)]
FLOOR, CEILING = 0x504030, 0x203050


class CView(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_void_p) for name in ("pixels", "walls", "faces", "flats")),
        *((name, ctypes.c_int) for name in ("width", "height", "columns", "size")),
        ("floor", ctypes.c_uint32),
        ("ceiling", ctypes.c_uint32),
        ("fov", ctypes.c_double),
    ]


def compile_baseline(folder):
    native = "-march=native" if platform.machine() in ("x86_64", "AMD64") else "-mcpu=native"
    source, library = Path(__file__).with_name("raycaster.c"), folder / "raycaster.so"
    subprocess.run(
        ["cc", "-O3", native, "-shared", "-fPIC", source, "-o", library, "-lm"], check=True
    )
    draw = ctypes.CDLL(str(library)).draw
    draw.argtypes, draw.restype = [ctypes.POINTER(CView), *[ctypes.c_double] * 3], None
    return draw


def hall(side, pillars):
    walls = np.pad(np.random.default_rng(1).random((side - 2,) * 2) < pillars, 1, constant_values=1)
    walls[side // 2, side // 2] = False
    return walls


def corridors(side):
    walls = np.ones((side, side), bool)
    walls[2:-1:2, 1:-1] = walls[1:-1, 4:-1:4] = False
    return walls


def write_map(folder, chars, texture_side, flats):
    """Returns the map's path and its six textures, of random texels."""
    rng = np.random.default_rng(2)
    textures = rng.integers(0, 256, (6, texture_side, texture_side, 3), np.uint8)
    lines = [] if flats else ["F 80,64,48", "C 32,48,80"]
    for word, texture in zip(
        ["NO", "SO", "WE", "EA", "F", "C"][: 6 if flats else 4], textures, strict=False
    ):
        Image.fromarray(texture).save(folder / f"{word}.bmp")
        lines.append(f"{word} {word}.bmp")
    chars[len(chars) // 2, len(chars) // 2] = "E"
    path = folder / "bench.cub"
    path.write_text("\n".join([*lines, "CELL s sprite", *map("".join, chars)]))
    return path, textures.astype(np.uint32) @ np.array([65536, 256, 1], np.uint32)


def turn_on_the_spot(maze, frame, with_hud=False):
    for maze.player.angle in ANGLES:
        maze.draw(frame)
        if with_hud:
            maze.draw_hud(frame)


def beside_c(c_draw, folder, name, walls, texture_side=64, flats=False):
    path, textures = write_map(folder, np.where(walls, "1", "0"), texture_side, flats)
    plain, shaded = (retro3d.Maze.load(path, fov=60, plain=look) for look in (True, False))
    faces = textures[:4].transpose(0, 2, 1).copy()
    x, y = plain.player.x, plain.player.y
    for width, height in SIZES:
        frame, theirs = retro3d.Framebuffer(width, height), np.zeros((height, width), np.uint32)
        pointers = (theirs.ctypes.data, walls.ctypes.data, faces.ctypes.data)
        flat_texels = textures[4:].ctypes.data if flats else None
        view = CView(
            *pointers, flat_texels, width, height, len(walls), texture_side, FLOOR, CEILING, 60
        )

        def c_turn(view=view):
            for angle in ANGLES:
                c_draw(view, x, y, angle)

        times = race(c_turn, *(partial(turn_on_the_spot, maze, frame) for maze in (plain, shaded)))
        c_time, ours, ours_shaded = (seconds / len(ANGLES) for seconds in times)
        plain.draw(frame)
        same = agreement(frame.pixels, theirs, 0.9)
        ratios = f"**{c_time / ours:.1f}x**", f"{ours_shaded / ours:.2f}x"
        row(name, f"{width}x{height}", ms(c_time), ms(ours), *ratios, f"{same:.1%}")


def large_beside_small(folder):
    mazes, loads = [], []
    for side in (24, 1000):
        chars = np.where(hall(side, 0.12), "1", "0")
        things = np.random.default_rng(3).choice(
            np.flatnonzero(chars == "0"), side**2 // 100, False
        )
        chars.flat[things] = np.resize(["s", "D"], len(things))
        path, _ = write_map(folder, chars, 64, flats=True)
        start = time.perf_counter()
        mazes.append(retro3d.Maze.load(path))
        loads.append(time.perf_counter() - start)
    frame = retro3d.Framebuffer(640, 360)
    small, large = race(*(partial(turn_on_the_spot, maze, frame, True) for maze in mazes))
    heading("24x24 map, ms", "1000x1000 map, ms", "Ratio", "Loading the large map, s")
    row(
        ms(small / len(ANGLES)), ms(large / len(ANGLES)), f"{large / small:.2f}x", f"{loads[1]:.2f}"
    )


def run(folder):
    race_on = partial(beside_c, compile_baseline(folder), folder)
    heading("Map", "Size", "C, ms", "retro3d, ms", "Ratio", "Shaded / plain", "Same pixels")
    race_on("hall with pillars", hall(24, 0.12))
    race_on("textured floor and ceiling", hall(24, 0.12), flats=True)
    race_on("open hall", hall(24, 0))
    race_on("corridors", corridors(24))
    race_on("1024-pixel textures", hall(24, 0.12), texture_side=1024)
    large_beside_small(folder)
