"""Fifty animated characters, each in its own pose, on one thread."""

from functools import partial

import retro3d
from tests.bench.timing import heading, ms, race, row, with_one_thread
from tests.formats.gltf_support import puppet
from tests.support import ROOT

COUNT = 50


def poses(model):
    clips = list(model.animations)
    return [model.pose(clips[n % len(clips)], n * 0.07) for n in range(COUNT)]


def draw_crowd(frame, model):
    camera = retro3d.Camera(60, (0, 5, 9))
    camera.look_at((0, 0, 0))
    scale = float(1.2 / (model.bounds[1] - model.bounds[0]).max())
    frame.clear()
    for n, posed in enumerate(poses(model)):
        retro3d.draw_model(frame, posed, camera, (n % 10 - 4.5, 0, n // 10 - 2), scale=scale)
    return frame.pixels


def run(folder):
    frame = retro3d.Framebuffer(426, 240)
    heading(f"{COUNT} characters at 426x240", "Triangles each", "One pose, µs", "A frame, ms")
    paths = sorted((ROOT.parent / "shared/corpus/animated").glob("*.gl*"))
    for path in paths or [puppet(folder / "puppet.gltf")]:
        model = retro3d.Model.load(path)
        crowd = partial(with_one_thread, partial(draw_crowd, frame, model))
        posing, whole = race(partial(poses, model), crowd)
        row(path.name, model.triangles, f"{posing / COUNT * 1e6:.0f}", ms(whole))
