"""`compare`: twelve settings on 1080p, and the live view in a 4K window.

The window needs a display of its size: xvfb-run -a -s "-screen 0 3840x2160x24" python -m ...
"""

import statistics
import time

from retro3d.app.run import Run
from retro3d.app.video_mode import VideoMode
from retro3d.comparison.live import Comparison
from retro3d.comparison.plan import default_modes
from retro3d.errors import DisplayError
from retro3d.scenes.registry import build_default
from retro3d.sdl.window import Window
from tests.bench.timing import heading, ms, row
from tests.support import python

TWELVE = "--res 320x180,480x270,640x360,960x540 --palette none,vga,ega --dither --budget 8 --json"
SCENES = "play", "fly"


def whole_command(scene):
    start = time.perf_counter()
    assert python("-m", "retro3d", "compare", scene, *TWELVE.split()).returncode == 0
    return time.perf_counter() - start


def live_frame(window, scene, is_wipe):
    run = Run(build_default(scene))
    screen, laps = Comparison(window, run, default_modes(window.canvas.size, VideoMode())), []
    screen.is_wipe = screen.has_magnifier = is_wipe
    for _ in range(90):
        start = time.perf_counter()
        list(window.events())
        screen.step(run.scripted_controls())
        screen.show(1)
        laps.append(time.perf_counter() - start)
    return statistics.median(laps)


def run(folder):
    heading("Scene", "Twelve settings on 1080p, s")
    for scene in SCENES:
        small = "--res 64x36 --palette none,vga --dither --window 128x72 --frames 1 --json"
        python("-m", "retro3d", "compare", scene, *small.split())  # compiles
        row(scene, f"{whole_command(scene):.1f}")
    try:
        with Window(vsync=False) as window:
            window.show((3840, 2160))
            heading("Scene", "Window", "Grid, ms", "Wipe and magnifier, ms")
            for scene in SCENES:
                frames = [ms(live_frame(window, scene, is_wipe)) for is_wipe in (False, True)]
                row(scene, "{}x{}".format(*window.canvas.size), *frames)
    except DisplayError as error:
        print(f"\nThe live view is not timed: {error}")
