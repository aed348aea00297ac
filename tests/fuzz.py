"""Damaged files for every reader, and wild input for every scene.

Run `python -m tests.fuzz SECONDS [FIRST_SEED [TARGET...]]`. Set NUMBA_BOUNDSCHECK=1 to
catch any access out of bounds. The tests run a few rounds of each.
"""

import base64
import itertools
import json
import os
import pkgutil
import random
import sys
import tempfile
import time
import warnings
import zlib
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from importlib import import_module
from io import StringIO
from pathlib import Path

import numpy as np

import retro3d
from retro3d.bundled import MAPS
from retro3d.cli.main import run_command
from retro3d.formats.coordinates import parse_coordinates
from retro3d.formats.image import read_image
from retro3d.formats.palette import load_palette
from retro3d.formats.xpm import encode_xpm
from retro3d.replay.storage import checksum
from retro3d.scenes.registry import SCENES, build_default
from tests import fuzzing
from tests.fuzzing import damaged, drive, read
from tests.support import ROOT, save_picture, write_cub

VALUES = [
    None,
    True,
    -1,
    0,
    1e300,
    float("nan"),
    "",
    "x",
    [],
    [1],
    [[1, 2]],
    ["a", "b"],
    {},
    {"a": 1},
]


def fuzz_cub(rng):
    save_picture("s.png", [[1, -1, 2, 3], [4, 5, -1, 6]])
    extra = "R 400 300\nS s.png\nSKY s.png\nCELL ~ floor s.png 2\nCELL k key s.png 4\nCELL X exit"
    write_cub("1111111\n1N2D~k1\n10o1X01\n1111111", extra)
    read("a.cub", Path("map.cub").read_bytes(), lambda name: drive(retro3d.Maze(name), rng, 3), rng)


def fuzz_radar(rng):
    sample = b"A 0 0 200 0 10 0 // a\nA 121 0 -79 0 10 0.5\nT 60 0 25\n" * 5

    def run(name):
        radar = retro3d.Radar(name)
        while not radar.finished:
            radar.skip_ahead()
        drive(radar, rng, 1)
        json.dumps(radar.fates(), allow_nan=False)

    read("a.rdr", sample, run, rng)


def fuzz_coordinates(rng):
    sample = rng.choice(["45°58'35\"N 7°39'31\"E", "-45.98, 7.66", "N45 58.5 E7 39"])
    with suppress(ValueError):
        latitude, longitude = parse_coordinates(
            damaged(rng, sample.encode()).decode(errors="ignore")[:200]
        )
        assert abs(latitude) <= 90 and abs(longitude) <= 180


def fuzz_palette(rng):
    sample = b"GIMP Palette\n#\n255 0 9 Red\n00FF00\n#123456\n0 0 0\n"
    read(
        "a.gpl",
        sample,
        lambda name: retro3d.gfx.post.palette.Palette(load_palette(name), True),
        rng,
    )


def damage_a_value(rng, part):
    """Somewhere inside, at any depth."""
    key = rng.choice(list(part) if isinstance(part, dict) else range(min(len(part), 8)))
    if isinstance(part[key], dict | list) and part[key] and rng.random() < 0.85:
        damage_a_value(rng, part[key])
    elif key == "data" and part[key]:
        arrays = damaged(rng, zlib.decompress(base64.b64decode(part[key])))
        part[key] = base64.b64encode(zlib.compress(arrays)).decode()
    else:
        part[key] = rng.choice([*VALUES, 1, 4096, 10**400, "\0", "wall"])


def fuzz_recording(rng):
    """Damage behind a correct checksum too, as a hand-edited file would have."""
    stored = [name for name in SCENES if (ROOT / f"tests/recordings/version1/{name}.json").exists()]
    name, folder = rng.choice(stored), rng.choice(["version1", "version2", "version2"])
    data = (ROOT / "tests" / "recordings" / folder / f"{name}.json").read_bytes()
    content = json.loads(data)
    del content["crc32"]
    if "checks" in content and rng.random() < 0.7:
        content["checks"] = []  # or they would stop most damage before it reached a kernel
    files = content.get("files") or content
    damage_a_value(rng, rng.choice([content, files]))
    edited = json.dumps(content | {"crc32": checksum(content)}).encode()
    Path("a.json").write_bytes(rng.choice([edited, edited, edited, damaged(rng, data)]))
    with redirect_stderr(StringIO()), redirect_stdout(StringIO()):
        code = run_command(
            [name, "--replay", "a.json", "--frames", "3", "--res", "8x8", "--headless"]
        )
    assert code in (0, 1, 2, 84)


def fuzz_scene(name, rng):
    options = {
        "play": {
            "files": [rng.choice(sorted(MAPS.glob("*.cub")))],
            "fov": rng.choice([None, 1, 170]),
            "plain": rng.random() < 0.3,
        },
        "fly": {
            "terrain": rng.choice(["noise", "random"]),
            "aircraft": rng.choice(["jet", "light"]),
            "at": rng.choice([None, (1e9, -1e9, 2e4, 9), (-5e4, 3, 2401, 0)]),
        },
        "boids": {
            "count": rng.choice([1, 2, 99]),
            "height": rng.choice([0, 300, 1e6]),
            "speed": (0, rng.choice([0, 50, 1000])),
        },
    }
    drive(build_default(name, **options.get(name, {})), rng, 25)


def fuzz_shapes(rng):
    numbers = np.random.default_rng(rng.randrange(2**32))

    def wild(*shape):
        odd = numbers.choice([np.nan, np.inf, -1e300, 1e30, -1e9, 1e-30, 0], shape)
        return np.where(
            numbers.random(shape) < 0.1, odd, numbers.normal(0, rng.choice([1, 40]), shape)
        )

    frame = retro3d.Framebuffer(rng.randint(1, 40), rng.randint(1, 40), rng.choice([1, 1e-5, 1e5]))
    camera = retro3d.Camera(
        rng.choice([0.01, 60, 179]), tuple(wild(3).tolist()), near=rng.choice([1e-9, 1])
    )
    mesh = retro3d.Mesh(wild(30, 3), numbers.integers(0, 30, (rng.randrange(50), 3)), 1)
    retro3d.draw_mesh(
        frame, mesh, camera, sun=rng.choice([None, (1, 1, 0)]), blend=rng.choice(["opaque", "add"])
    )
    with np.errstate(invalid="ignore"):
        retro3d.draw_lines_3d(frame, wild(20, 2, 3), 1, camera)
    retro3d.draw_lines(frame, wild(20, 4), 1, rng.randint(1, 9))
    art = numbers.integers(0, 256, (rng.randint(1, 12), rng.randint(1, 12), 4), np.uint8)
    sprite = retro3d.Sprite(art, rng.choice([None, (rng.randint(1, 20), rng.randint(1, 20))]))
    retro3d.draw_sprites(
        frame, sprite, wild(20), wild(20), angles=rng.choice([None, rng.uniform(-999, 999)])
    )
    retro3d.draw_text(frame, *wild(2).tolist(), "wild\n☃", scale=rng.randint(1, 5))
    assert frame.pixels.max() <= 0xFFFFFF


XPM = encode_xpm(np.arange(12, dtype=np.uint32).reshape(3, 4) << 28)
XPM42 = b"!XPM42\n2 2 2 1 c\n. #112233FF\n  #44556600\n. \n .\n"
TARGETS = {
    "cub": fuzz_cub,
    "xpm": partial(read, "a.xpm", XPM, read_image),
    "xpm42": partial(read, "a.xpm42", XPM42, read_image),
    "script": fuzz_radar,
    "coordinates": fuzz_coordinates,
    "palette": fuzz_palette,
    "recording": fuzz_recording,
    "shapes": fuzz_shapes,
    **{name: partial(fuzz_scene, name) for name in SCENES},
}
for _module in pkgutil.iter_modules(fuzzing.__path__):
    TARGETS |= import_module(f"tests.fuzzing.{_module.name}").TARGETS


def fuzz(name, seeds):
    for seed in seeds:
        try:
            TARGETS[name](random.Random(seed))
        except Exception as error:
            error.add_note(f"in {name}, with seed {seed}")
            raise


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    seconds, first, *names = [*sys.argv[1:], 0][: max(len(sys.argv) - 1, 2)]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for target in names or TARGETS:
            end, seeds = time.monotonic() + float(seconds), itertools.count(int(first))
            fuzz(target, itertools.takewhile(lambda _, end=end: time.monotonic() < end, seeds))
            print(f"{target}: {next(seeds) - int(first) - 1} rounds", flush=True)
