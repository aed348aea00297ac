"""Time the jobs that `frames` sends, in whichever version of retro3d is on the path."""

import io
import statistics
import sys
import time
from functools import cache
from itertools import count

from retro3d.app import video_output
from retro3d.app.video_mode import VideoMode
from retro3d.formats import gif
from retro3d.scenes.registry import build_default

WINDOW = 1920, 1080
#: Each effect's video mode, and the step of the output that it is.
EFFECTS = {
    "palette": ({"palette": "vga"}, "apply_palette"),
    "dither": ({"palette": "vga", "dither": True}, "apply_palette"),
    "gameboy": ({"palette": "gameboy", "dither": True}, "apply_palette"),
    "crt": ({"crt": True}, "filtered"),
    "scale2x": ({"res": "480x270", "scale": "scale2x"}, "filtered"),
    "scale3x": ({"scale": "scale2x"}, "filtered"),
    "supersample": ({"supersample": 2}, None),
    "to_rgb": ({}, None),
    "gif": ({}, None),
    "gif-dithered": ({"palette": "vga", "dither": True}, None),
}


def timed(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


@cache
def demo(name, **mode):
    """Return a function that steps a scene's demo, and its video output."""
    scene, steps = build_default(name), count()
    video = video_output.VideoOutput(VideoMode(**{"res": "640x360"} | mode), WINDOW)
    return scene, lambda: scene.update(scene.demo_controls(next(steps)), 1 / 60), video


def frame(name, size):
    scene, step, video = demo(name, res=size, palette="vga", dither=True)
    return statistics.mean(
        timed(lambda: (step(), video.draw(scene), video.finish().pixels[0, 0])) for _ in range(60)
    )


def write_gif(images):
    if hasattr(gif, "write_gif"):
        return gif.write_gif(io.BytesIO(), ((image, 1 / 30) for image in images))
    writer = gif.GifWriter(io.BytesIO())
    return [writer.add(image, 1 / 30) for image in images]


def effect(name, scene_name):
    mode, method = EFFECTS[name]
    scene, step, video = demo(scene_name, **mode)
    jobs = {
        "supersample": lambda: video_output.downsample(video._samples, video.frame),
        "to_rgb": video.frame.to_rgb,
        "gif": lambda: images.append(video.frame.to_image()),
        "gif-dithered": lambda: images.append(video.finish().to_image()),
    }
    laps, images = [], []
    for _ in range(10):
        step(), step(), video.draw(scene), video.frame.pixels[0, 0]
        laps.append(timed(getattr(video, method) if method else jobs[name]))
    return timed(lambda: write_gif(images)) / len(images) if images else statistics.median(laps)


if __name__ == "__main__":
    for line in sys.stdin:
        kind, *words = line.split()
        print({"frame": frame, "effect": effect}[kind](*words), flush=True)
