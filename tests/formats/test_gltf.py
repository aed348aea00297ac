"""The ways in which glTF stores geometry and alpha."""

import numpy as np
import pytest
from PIL import Image

from retro3d import FileError, Model, Texture, limits
from retro3d.formats.models.reader import read_model
from tests.formats.gltf_support import TRIANGLE, Gltf
from tests.formats.test_model_exports import ply
from tests.formats.test_models import (
    BLUE,
    GREEN,
    QUARTERS,
    RED,
    SQUARE,
    YELLOW,
    base_color,
    gltf,
    obj,
    quarters,
)
from tests.support import save_picture


@pytest.mark.parametrize(
    ("mode", "faces"),
    [
        (4, [[0, 1, 2]]),
        (5, [[0, 1, 2], [1, 3, 2], [2, 3, 4]]),
        (6, [[0, 1, 2], [0, 2, 3], [0, 3, 4]]),
    ],
)
def test_lists_strips_and_fans(mode, faces):
    file = Gltf()
    (part,) = read_model(file.save(file.mesh(np.zeros((5, 3)), mode=mode))).parts
    assert part.faces.tolist() == faces


@pytest.mark.parametrize("has_base", [True, False])
def test_a_sparse_accessor_replaces_some_rows(has_base):
    file = Gltf()
    mesh = file.mesh()
    file.accessors[0]["sparse"] = {
        "count": 1,
        "indices": {"bufferView": file.view(np.uint8([2])), "componentType": 5121},
        "values": {"bufferView": file.view(np.float32([4, 5, 6]))},
    }
    if not has_base:
        del file.accessors[0]["bufferView"]
    (part,) = read_model(file.save(mesh)).parts
    assert part.vertices.tolist() == [[0, 0, 0], [has_base, 0, 0], [4, 5, 6]]


@pytest.mark.parametrize(("normalized", "low", "high"), [(True, -1, 1), (False, -128, 127)])
def test_quantized_positions_with_a_stride(normalized, low, high):
    file = Gltf()
    rows = [(-128, 0, 0, 99), (127, 0, 0, 99), (0, 127, 0, 99)]
    position = file.add(rows, "i1", type="VEC3", normalized=normalized)
    file.views[0]["byteStride"] = 4
    mesh = {"primitives": [{"attributes": {"POSITION": position}}]}
    model = Model.load(file.save(mesh, extensionsRequired=["KHR_mesh_quantization"]))
    assert model.bounds.tolist() == [[low, 0, 0], [high, high, 0]]


def test_the_scene_chooses_the_nodes_and_unigltfs_quirks_pass():
    file = Gltf()
    mesh = file.mesh(attributes={"JOINTS_0": -1, "NORMAL": -1}, material=-1)
    nodes = [{"children": [1], "translation": [9, 9, 9]}, {"mesh": 0}, {"mesh": 0}]
    model = Model.load(file.save(mesh, nodes=nodes, scenes=[{"nodes": [1]}]))
    assert (model.triangles, model.bounds.tolist()) == (1, [[0, 0, 0], [1, 2, 0]])


@pytest.mark.parametrize(
    ("accessor", "tree", "cause"),
    [
        ({}, {"extensionsRequired": ["EXT_new"]}, "needs the extension EXT_new"),
        ({"count": 6}, {}, "past the end"),
        ({"byteOffset": -4}, {}, "past the end"),
        ({"count": 10**12}, {}, "limit"),
        ({}, {"nodes": [{"mesh": 7}]}, "number 7 of its meshes"),
        ({}, {"nodes": [{"mesh": 0, "children": [1]}, {"children": [0]}]}, "own ancestor"),
    ],
)
def test_a_bad_file_names_its_problem(accessor, tree, cause):
    file = Gltf()
    mesh = file.mesh()
    file.accessors[0] |= accessor
    with pytest.raises(FileError, match=cause):
        Model.load(file.save(mesh, **tree))


@pytest.mark.parametrize("limit", ["MODEL_TRIANGLES", "MODEL_PARTS", "MODEL_NUMBERS"])
def test_copies_are_counted_before_anything_is_decoded(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 99)
    file = Gltf()
    mesh = {"primitives": file.mesh(TRIANGLE)["primitives"] * 10}
    path = file.save(mesh, nodes=[{"mesh": 0}] * 10, buffers=[{"uri": "missing.bin"}])
    with pytest.raises(FileError, match="limit of 99 "):
        Model.load(path)


def test_a_clamped_texture_keeps_its_size_and_its_edge_goes_on():
    uvs = np.array([(0, 1), (4, 1), (4, 0), (0, 0)], "f4")
    clamped = {"textures": [{"source": 0, "sampler": 0}], "samplers": [{"wrapS": 33071}]}
    assert quarters(Model.load(gltf(uvs=uvs, **clamped))) == [[GREEN] * 2, [YELLOW] * 2]


@pytest.mark.parametrize(
    ("mode", "factor", "vertex", "level"),
    [
        ("OPAQUE", 0, 0, 255),
        ("MASK", 0.2, 1, 0),
        ("MASK", 0.4, 1, 255),
        ("MASK", 0.5, 0.5, 0),
        ("MASK", 0.5, 0.7, 255),
        ("BLEND", 1, 0, 0),
        ("BLEND", 0.5, 0.5, 64),
    ],
)
def test_the_alpha_of_a_factor_and_of_vertices(mode, factor, vertex, level):
    material = base_color(baseColorFactor=[0, 0, 1, factor]) | {
        "alphaMode": mode,
        "alphaCutoff": 0.3,
    }
    path = gltf(material=material, colors=np.full((4, 4), (1, 1, 1, vertex), "f4"))
    assert quarters(Model.load(path))[0][0] == pytest.approx(level, abs=2)


@pytest.mark.parametrize(
    "write",
    [
        gltf,
        obj,
        lambda: obj(SQUARE + "f 1/1 2/2 3/3 4/4"),
        lambda: ply(["4 0 1 2 3 8 0 0 1 0 1 1 0 1"], ["list uchar float texcoord"]),
        lambda: gltf(material=base_color(baseColorFactor=[0.1, 0.1, 0.1, 1])),
        lambda: gltf(images=[{"uri": "missing.png"}]),
    ],
)
def test_a_separate_picture_replaces_the_files_own(write):
    save_picture("skin.png", QUARTERS[::-1])
    for texture in "skin.png", Texture("skin.png"):
        model = Model.load(write(), texture=texture)
        assert (quarters(model), model.warnings) == ([[BLUE, YELLOW], [RED, GREEN]], [])


def test_a_picture_needs_texture_coordinates():
    with pytest.raises(FileError, match="no texture coordinates"):
        Model.load(obj(SQUARE + "f 1 2 3"), texture="a.png")


@pytest.mark.parametrize("seed", range(8))
def test_a_mask_cuts_faces_where_the_vertices_alpha_passes_the_cutoff(seed):
    random, file = np.random.default_rng(seed), Gltf()
    points = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)], "f4")
    # Alpha is a plane through 0.5 near the middle, so every pose has a known cut.
    slope, middle = random.uniform(-0.5, 0.5, 2), random.uniform(0.3, 0.7, 2)
    alphas = 0.5 + (points[:, :2] - middle) @ slope
    attributes = {
        "COLOR_0": file.add([(1, 1, 1, alpha) for alpha in alphas]),
        "JOINTS_0": file.add([(x, 0, 0, 0) for x, _, _ in points], "u1"),
        "WEIGHTS_0": file.add([(1, 0, 0, 0)] * 4),
    }
    doubled = [{"POSITION": file.add(points * (0, 1, 0))}]
    mesh = file.mesh(points, attributes, mode=5, material=0, targets=doubled) | {"weights": [1]}
    nodes = [{"mesh": 0, "skin": 0}, {}, {"translation": [0, 0, 3]}]
    skins, materials = [{"joints": [1, 2]}], [{"alphaMode": "MASK"}]
    (cut,) = Model.load(file.save(mesh, nodes=nodes, skins=skins, materials=materials)).meshes
    corners = cut.vertices[cut.faces] / (1, 2, 3)
    assert corners[..., 2] == pytest.approx(corners[..., 0], abs=1e-6)
    assert ((corners[..., :2] - middle) @ slope).min() == pytest.approx(0, abs=1e-6)
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2
    kept = np.mean((random.random((100_000, 2)) - middle) @ slope > 0)
    assert areas.sum() == pytest.approx(kept, abs=0.01)


@pytest.mark.parametrize(("vertex", "color"), [(0.6, 0), (0.9, BLUE)])
def test_a_mask_tests_the_textures_alpha_times_the_vertices(vertex, color):
    Image.new("RGBA", (2, 2), (0, 0, 255, 153)).save("faint.png")
    material = base_color(baseColorTexture={"index": 0}) | {"alphaMode": "MASK"}
    colors = np.full((4, 4), (1, 1, 1, vertex), "f4")
    path = gltf(material=material, colors=colors, images=[{"uri": "faint.png"}])
    assert quarters(Model.load(path))[0][0] == color
