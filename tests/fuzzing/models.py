"""Damaged models."""

import warnings
from functools import partial
from pathlib import Path

import retro3d
from tests.formats.gltf_support import puppet
from tests.formats.test_model_exports import RGB, binary_stl, ply, text_stl
from tests.formats.test_models import gltf, obj
from tests.fuzzing import damaged, read


def _show(path):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model = retro3d.Model.load(path)
    camera = retro3d.Camera()
    camera.fit(model.bounds)
    poses = [model.pose(clip, 0.3, blend=(clip, 7, 0.5)) for clip in model.animations]
    for each in model, model.pose(hide=model.parts[:1]), *poses:
        retro3d.draw_model(retro3d.Framebuffer(33, 21), each, camera)


def fuzz_model(write, rng):
    name = write()
    if name == "a.obj" and rng.random() < 0.5:
        Path("a.mtl").write_bytes(damaged(rng, b"newmtl paint\nKd 1 0 0\nd 1\nmap_Kd -s 2 2 a.png"))
    read(name, Path(name).read_bytes(), _show, rng)


TARGETS = {
    "obj": partial(fuzz_model, obj),
    "gltf": partial(fuzz_model, gltf),
    "gltf-animated": partial(fuzz_model, puppet),
    "glb": partial(fuzz_model, partial(gltf, "a.glb")),
    "ply": partial(fuzz_model, partial(ply, ["4 0 1 2 3 255 0 0", "3 0 1 2 0 9 0"], RGB)),
    "stl": lambda rng: fuzz_model(rng.choice([binary_stl, text_stl]), rng),
}
