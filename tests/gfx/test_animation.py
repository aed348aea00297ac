"""Posing glTF models, against known values and a naive version."""

import copy
import csv
import pickle
import re
from functools import cache

import numpy as np
import pytest

import retro3d
from retro3d import Mesh, Model
from tests.formats.gltf_support import TRIANGLE, Gltf, about_z, puppet
from tests.support import ROOT

CORPUS = ROOT.parent / "shared/corpus/animated"


def picture(*models):
    frame, camera = retro3d.Framebuffer(64, 64), retro3d.Camera(60, (0, 1, 6))
    for model in models:
        retro3d.draw_model(frame, model, camera, sun=(1, 2, 3))
    return frame.to_rgb().astype(int)


def moving(*channels, **node):
    """A triangle with one clip for each channel, named "0", "1" and so on."""
    file = Gltf()
    clips = [file.clip(str(n), (0, *channel)) for n, channel in enumerate(channels)]
    return Model.load(file.save(file.mesh(), nodes=[{"mesh": 0} | node], animations=clips))


def angle(model):
    x, y, _ = model.meshes[0].vertices[1]
    return np.degrees(np.arctan2(y, x))


def along_x(*values):
    return [(x, 0, 0) for x in values]


@pytest.mark.parametrize(
    ("how", "values", "expected"),
    [
        ("STEP", [2, 6, 0], [2, 2, 2, 6, 6, 0]),
        ("LINEAR", [2, 6, 0], [2, 2, 3, 6, 3, 0]),
        # The first piece is 2 + t³ / 2, where t counts from its start.
        ("CUBICSPLINE", [9, 2, 0, 6, 6, 4, 0, 0, 9], [2, 2, 2.0625, 6, 3.5, 0]),
    ],
)
def test_interpolations(how, values, expected):
    model = moving(("translation", [1, 3, 4], along_x(*values), how))
    assert model.animations == {"0": 4}
    found = [model.pose("0", t).bounds[0, 0] for t in (0, 1, 1.5, 3, 3.5, 4)]
    assert found == pytest.approx(expected)


def test_a_clip_loops_or_holds():
    model = moving(("translation", [0, 2], along_x(0, 2), "LINEAR"))
    for loop, expected in (True, [1.5, 2, 0.5]), (False, [0, 2, 2]):
        assert [model.pose("0", t, loop=loop).bounds[0, 0] for t in (-0.5, 2, 6.5)] == expected


@pytest.mark.parametrize("sign", [1, -1])
def test_a_rotation_takes_the_shorter_arc_at_a_steady_speed(sign):
    model = moving(("rotation", [0, 1], [about_z(0), np.multiply(about_z(160), sign)], "LINEAR"))
    assert angle(model.pose("0", 0.25)) == pytest.approx(40, abs=1e-3)


def test_a_blend_turns_joints_and_what_a_clip_leaves_alone_is_at_rest():
    turn = "rotation", [0], [about_z(140)], "STEP"
    model = moving(turn, ("scale", [0, 2], [(1, 1, 1), (9, 9, 9)], "LINEAR"), rotation=about_z(20))
    with pytest.raises(TypeError, match=r"blend must be \(clip, seconds, weight\)"):
        model.pose("0", 0, blend=("1", 0.25))
    blended = model.pose("0", 0, blend=("1", 1, 0.25))
    assert angle(blended) == pytest.approx(110, abs=1e-3)
    assert np.linalg.norm(blended.meshes[0].vertices[1]) == pytest.approx(2)


def random_matrix(random):
    matrix = np.eye(4)
    matrix[:3] += random.uniform(-0.3, 0.3, (3, 4))
    return matrix


@pytest.mark.parametrize("has_normals", [True, False])
def test_skinning_and_morphing_match_a_naive_version(has_normals):
    random, file, count = np.random.default_rng(3), Gltf(), 300
    points, normals, *changes = random.uniform(-1, 1, (6, count, 3))
    changes[0][random.random(count) < 0.7] = changes[1][:] = 0
    faces = random.permutation(np.tile(np.arange(count), 2)).reshape(-1, 3)
    faces = faces[(np.diff(np.sort(faces)) > 0).all(axis=1)]
    joints = random.integers(5, size=(count, 8))
    weights = random.random((count, 8)) * (random.random((count, 8)) < 0.5)
    weights[:, 7] += 0.1
    local, inverse_binds = ([random_matrix(random) for _ in range(5)] for _ in range(2))
    attributes = {"NORMAL": file.add(normals)} if has_normals else {}
    for n in range(2):
        attributes[f"JOINTS_{n}"] = file.add(joints[:, 4 * n : 4 * n + 4], "u2")
        attributes[f"WEIGHTS_{n}"] = file.add(weights[:, 4 * n : 4 * n + 4])
    targets = [
        {"POSITION": file.add(changes[n]), "NORMAL": file.add(changes[n + 1])} for n in (0, 2)
    ]
    mesh = file.mesh(points, attributes, indices=file.add(faces.ravel(), "u2"), targets=targets)
    # Each joint is the child of the next, so children come first in the file.
    nodes = [{"matrix": m.T.ravel().tolist(), "children": [n - 1][:n]} for n, m in enumerate(local)]
    nodes.append({"mesh": 0, "skin": 0, "weights": [0.5, -0.25], "translation": [9, 9, 9]})
    skin = {"joints": [*range(5)], "inverseBindMatrices": file.add([m.T for m in inverse_binds])}
    clip = file.clip("Morph", (5, "weights", [0, 1], [0, 0, 2, 1], "LINEAR"))
    model = Model.load(file.save(mesh, nodes=nodes, skins=[skin], animations=[clip]))

    world = [np.linalg.multi_dot([np.eye(4), *local[n:][::-1]]) for n in range(5)]
    for posed, (a, b) in (model, (0.5, -0.25)), (model.pose("Morph", 0.5), (1, 0.5)):
        vertices, turned = [], []
        for n in range(count):
            pairs = zip(joints[n], weights[n] / weights[n].sum(), strict=True)
            matrix = sum(weight * world[j] @ inverse_binds[j] for j, weight in pairs)[:3]
            vertices.append(matrix @ [*(points[n] + a * changes[0][n] + b * changes[2][n]), 1])
            turned.append((normals[n] + b * changes[3][n]) @ np.linalg.inv(matrix[:, :3]))
        assert posed.meshes[0].vertices == pytest.approx(np.array(vertices), abs=1e-5)
        assert posed.bounds[1] == pytest.approx(np.max(vertices, axis=0), abs=1e-5)
        naive = Mesh(vertices, faces, 0xD0D0D0, normals=turned if has_normals else None)
        assert (np.abs(picture(posed) - picture(naive)) > 2).mean() < 0.002
        assert picture(posed).any(axis=2).mean() > 0.05


@pytest.mark.parametrize("has_normals", [True, False])
def test_a_mirrored_and_stretched_node_is_lit_as_it_is_at_rest(has_normals):
    file = Gltf()
    mesh = file.mesh(attributes={"NORMAL": file.add([(0.6, 0, 0.8)] * 3)} if has_normals else {})
    model = Model.load(file.save(mesh, nodes=[{"mesh": 0, "scale": [-3, 1, 1]}]))
    assert picture(model).max() > 100
    assert np.abs(picture(model.pose()) - picture(model)).max() <= 1


def test_poses_are_independent_values():
    model = Model.load(puppet())
    rest, first, second = picture(model), model.pose("Wave", 0.5), model.pose("Lean", 2)
    apart = picture(first).any(axis=2), picture(second).any(axis=2)
    assert (apart[0] != apart[1]).any()
    together = picture(*(model.pose(*moment) for moment in [("Wave", 0.5), ("Lean", 2)]))
    assert np.array_equal(together.any(axis=2), apart[0] | apart[1])
    assert np.array_equal(picture(model), rest)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_pose_can_be_copied_and_posed_again(clone):
    posed = Model.load(puppet()).pose("Wave", 0.3)
    twin = clone(posed)
    assert np.array_equal(picture(twin), picture(posed))
    assert np.array_equal(picture(twin.pose("Lean", 1)), picture(posed.pose("Lean", 1)))


def test_a_posed_mesh_can_be_reshaped_without_harm_to_other_poses():
    model = Model.load(puppet())
    posed, before = model.pose("Wave", 0.3), picture(model.pose("Wave", 0.3))
    for mesh in posed.meshes:
        mesh.vertices = mesh.vertices + 99
    assert not picture(posed).any()
    assert np.array_equal(picture(model.pose("Wave", 0.3)), before)


def test_hidden_parts_leave_the_bounds_and_stay_hidden():
    model = Model.load(puppet())
    assert (model.parts, model.triangles, model.bounds[1, 1]) == (["Sword", "Arm"], 5, 3)
    for hide in ["Sword"], "Sword", {"Elbow"}:
        unarmed = model.pose(hide=hide).pose("Wave", 0)
        assert (unarmed.parts, unarmed.triangles, unarmed.bounds[1, 1]) == (["Arm"], 4, 2)
    nothing = model.pose(hide=model.parts)
    assert not (nothing.bounds.any() or picture(nothing).any())


def test_hiding_one_of_two_parts_that_share_a_material():
    file = Gltf()
    nodes = [{"mesh": 0, "name": name, "translation": [x, 0, 0]} for x, name in enumerate("ab")]
    model = Model.load(file.save(file.mesh(TRIANGLE), nodes=nodes))
    assert len(model.meshes) == 1
    assert [model.pose(hide=[name]).bounds[:, 0].tolist() for name in "ab"] == [[1, 2], [0, 1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"clip": "wave"}, "clip names 'wave'.*nearest are 'Wave'"),
        ({"hide": ["Swrod"]}, "hide names 'Swrod'.*nearest are 'Sword'"),
        ({"clip": "Wave", "seconds": np.nan}, "seconds must be"),
        ({"blend": ("Wave", np.inf, 0.5)}, "seconds must be"),
        ({"blend": ("Wave", 0, 2)}, "weight must be between 0 and 1"),
        ({"blend": 0.5}, "blend must be"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Model.load(puppet()).pose(**arguments)


def test_a_model_with_no_skeleton_has_only_its_rest_pose():
    model = Model([Mesh(TRIANGLE, [(0, 1, 2)])])
    assert (model.animations, model.parts, model.pose().triangles) == ({}, [], 1)
    with pytest.raises(ValueError, match="it has none"):
        model.pose("Run", 1)


@pytest.mark.parametrize(("times", "values"), [([0, 1], [1]), ([1, 0], [1, 2]), ([0], [np.nan])])
def test_a_damaged_clip_is_left_out_with_a_warning(times, values):
    good = "translation", [0], along_x(1), "STEP"
    with pytest.warns(UserWarning, match="animation '0' is damaged"):
        assert list(moving(("scale", times, along_x(*values), "LINEAR"), good).animations) == ["1"]


@pytest.mark.parametrize("scale", [0, 1e-30, 3e38])
def test_a_wild_scale_draws_nothing(scale):
    posed = moving(("scale", [0], [(scale,) * 3], "STEP")).pose("0")
    assert np.isfinite(posed.bounds).all()
    assert not picture(posed).any()


def test_the_manuals_example_runs():
    text = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/developers/models.md").read_text("utf-8"), re.S
    )[0]
    for theirs, ours in ("Idle", "Lean"), ("Run", "Wave"), ("Shield", "Sword"):
        text = text.replace(theirs, ours)
    exec(text, names := {})
    frame = retro3d.Framebuffer(32, 32)
    names["draw_knight"](frame, retro3d.Camera(60, (0, 1, 6)), Model.load(puppet()), 0.4, 0.5)
    assert frame.pixels.any()


@pytest.mark.slow
@pytest.mark.skipif(not CORPUS.is_dir(), reason="../shared/corpus is absent")
def test_real_characters_match_three_js():
    load = cache(Model.load)
    for row in csv.DictReader((CORPUS / "MANIFEST.tsv").read_text().splitlines(), delimiter="\t"):
        model, expected = load(CORPUS / row["path"]), np.array(row["bounds"].split(), float)
        posed = model.pose(row["clip"], float(row["seconds"])) if row["clip"] else model
        assert posed.bounds.ravel() == pytest.approx(expected, abs=np.ptp(expected) / 1000)
