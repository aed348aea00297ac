"""Whole frames and post effects on one thread, beside an earlier commit from git's history."""

import os
import statistics
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.bench.timing import heading, ms, row
from tests.support import ROOT

EARLIER = "0b8844e"
SIZES = "dos", "640x360", "1920x1080"
SCENES = "fly", "space", "play", "radar", "boids"
EFFECTS = [
    "palette",
    "dither",
    "gameboy",
    "crt",
    "scale2x",
    "scale3x",
    "supersample",
    "to_rgb",
    "gif",
    "gif-dithered",
]
ROUNDS = 8


def start_worker(stack, tree):
    environment = os.environ | {"PYTHONPATH": str(tree), "NUMBA_NUM_THREADS": "1"}
    command = sys.executable, Path(__file__).with_name("frames_worker.py")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    return stack.enter_context(subprocess.Popen(command, env=environment, cwd=tree, **pipes))


def cell(workers, *job):
    """The two trees take turns. Each round is the next stretch of the same demo."""
    seconds = [[], []]
    for _ in range(ROUNDS + 1):
        for worker, laps in zip(workers, seconds, strict=True):
            print(*job, file=worker.stdin)
            laps.append(float(worker.stdout.readline()))
    before, now = (statistics.median(laps[1:]) for laps in seconds)
    return f"{ms(before)} / {ms(now)} = **{before / now:.1f}x**"


def run(folder, scenes=SCENES, effects=EFFECTS):
    archive = subprocess.run(["git", "archive", EARLIER], cwd=ROOT, check=True, capture_output=True)
    subprocess.run(["tar", "x", "-C", folder], input=archive.stdout, check=True)
    with ExitStack() as stack:
        workers = [start_worker(stack, tree) for tree in (folder, ROOT)]
        heading(f"Dithered frame, ms: {EARLIER} / now", *SIZES)
        for name in scenes:
            row(name, *(cell(workers, "frame", name, size) for size in SIZES))
        heading(f"Effect, ms: {EARLIER} / now", *(f"On {name}" for name in ("fly", "play")))
        for name in effects:
            row(name, *(cell(workers, "effect", name, scene) for scene in ("fly", "play")))
