"""Model files as exporters write them, and as they get damaged."""

import base64
import csv
import io
import json
import socket
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retro3d
from retro3d import FileError, Model, limits
from retro3d.formats.models.reader import read_model
from tests.support import ROOT, save_picture

RED, GREEN, BLUE, YELLOW = 0xFF0000, 0x00FF00, 0x0000FF, 0xFFFF00
QUARTERS = [[RED, GREEN], [BLUE, YELLOW]]
SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
PAINTED = f"mtllib a.mtl\n{SQUARE}usemtl paint\nf 1/1 2/2 3/3 4/4\n"
CORPUS = ROOT.parent / "shared/corpus/models"


def quarters(model, z=3):
    """The unlit colors at the middle of each quarter of the square from -1 to 1."""
    frame, camera = retro3d.Framebuffer(60, 60), retro3d.Camera(90, (0, 0, z))
    camera.look_at((0, 0, 0))
    retro3d.draw_model(frame, model, camera, light=None)
    return frame.pixels[25:36:10, 25:36:10].tolist()


def obj(text=PAINTED, mtl="newmtl paint\nmap_Kd a.png\n", **how):
    save_picture("a.png", QUARTERS)
    Path("a.mtl").write_text(mtl, **how)
    Path("a.obj").write_text(text, **how)
    return "a.obj"


def gltf(name="a.gltf", material=None, uvs=None, colors=None, **changes):
    arrays = {
        "indices": np.array([0, 1, 2, 0, 2, 3], "u4")[:, None],
        "POSITION": np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], "f4"),
        "TEXCOORD_0": np.array([(0, 1), (1, 1), (1, 0), (0, 0)], "f4") if uvs is None else uvs,
        **({} if colors is None else {"COLOR_0": colors}),
    }
    data, views, accessors = b"", [], []
    for array in arrays.values():
        kind = {"f4": 5126, "u4": 5125, "u2": 5123, "u1": 5121}[array.dtype.str[1:]]
        shape = "SCALAR" if array.shape[1] == 1 else f"VEC{array.shape[1]}"
        accessor = {"bufferView": len(views), "componentType": kind, "type": shape}
        accessors.append(accessor | {"count": len(array), "normalized": array.itemsize < 4})
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        data += array.tobytes()
    save_picture("a b.png", QUARTERS)
    attributes = {key: number for number, key in enumerate(arrays) if number}
    tree = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": views,
        "accessors": accessors,
        "images": [{"uri": "a%20b.png"}],
        "textures": [{"source": 0}],
        "materials": [material or base_color(baseColorTexture={"index": 0})],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": 0, "material": 0}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    } | changes
    if name.endswith(".glb"):
        text = json.dumps(tree | {"buffers": [{}]}).encode()
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(data), b"BIN\0") + data
        Path(name).write_bytes(struct.pack("<4s2I", b"glTF", 2, 12 + len(body)) + body)
    else:
        Path(name).write_text(json.dumps(tree))
    return name


def base_color(**fields):
    return {"pbrMetallicRoughness": fields}


@pytest.mark.parametrize("write", [obj, gltf, lambda: gltf("a.glb")])
def test_a_texture_lies_the_right_way_up(write):
    model = Model.load(write())
    assert (model.triangles, model.bounds.tolist()) == (2, [[-1, -1, 0], [1, 1, 0]])
    assert quarters(model) == QUARTERS


@pytest.mark.parametrize(
    ("text", "how"),
    [
        (PAINTED, {"encoding": "utf-8-sig", "newline": "\r\n"}),
        (PAINTED, {"newline": "\r"}),
        ("# café, no mtllib or usemtl here\n" + PAINTED, {"encoding": "cp1252"}),
        (PAINTED.replace(" ", "\t").replace("\n", " \n  "), {}),
        (PAINTED.replace("3/3 ", "3/3 \\\n").replace("v 1 1 0", "v 1 1 0 # a corner"), {}),
        (PAINTED.replace("1/1 2/2 3/3 4/4", "-4/-4 -3/-3 -2/-2 -1/-1") + "v 0 0 0\nvt 5 5\n", {}),
        (PAINTED.replace("usemtl", "o thing\ng side\ns 1\nl 1 2\nusemtl"), {}),
    ],
)
def test_an_obj_as_people_save_it(text, how):
    assert quarters(Model.load(obj(text, **how))) == QUARTERS


def test_each_material_keeps_its_faces():
    faces = "usemtl Material #1\nf 1 2 3\nusemtl glass\nf 1 3 4\nusemtl Material #1\nf 1 2 4\n"
    mtl = "newmtl Material #1\nKd 1 0 0\nTr 1\n\nnewmtl glass\nKd 0,0 0,0 1,0\nd 0.5\n"
    parts = read_model(obj(f"mtllib a.mtl\n{SQUARE}{faces}", mtl)).parts
    found = {(p.material.color, p.material.opacity, len(p.faces)) for p in parts}
    assert found == {(RED, 1, 2), (BLUE, 0.5, 1)}


def test_a_maps_options_move_it_and_a_black_kd_does_not_hide_it():
    mtl = "newmtl paint\nKd 0 0 0\nmap_Kd -blendu on -o 0.5 0 0 a.png\n"
    assert quarters(Model.load(obj(mtl=mtl))) == [[GREEN, RED], [YELLOW, BLUE]]


@pytest.mark.parametrize(
    "name", ["A.PNG", r"C:\Users\me\a.png", "/home/me/a.png", r"\\nas\x\a.png"]
)
def test_a_texture_from_another_disk_is_found_beside_the_model_and_it_says_so(name):
    obj(mtl=f"newmtl paint\nmap_Kd {name}\n")
    if Path(name).exists():
        pytest.skip("this disk ignores letter case")
    with pytest.warns(UserWarning, match="took 'a.png' for"):
        assert quarters(Model.load("a.obj")) == QUARTERS


def test_a_missing_or_bad_texture_is_a_warning(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    Path("wall.png").write_text("%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 4 4\n")
    for name, cause in (
        ("https://example.invalid/x.png", "is missing"),
        ("wall.png", "not a usable"),
    ):
        for path in obj(mtl=f"newmtl paint\nmap_Kd {name}"), gltf(images=[{"uri": name}]):
            with pytest.warns(UserWarning, match=cause):
                assert Model.load(path).triangles == 2
    obj()
    Path("a.mtl").unlink()
    assert read_model("a.obj").warnings == ["a.obj: the material file 'a.mtl' is missing"]


def test_vertex_colors():
    text = "v -1 -1 0 0 1 0\nv 1 -1 0 0 1 0\nv 1 1 0 0 1 0\nv -1 1 0 0 1 0\nf 1 2 3 4\n"
    shorts = np.full((4, 4), (0, 65535, 0, 65535), "u2")
    for path in obj(text), gltf(material={"name": "white"}, colors=shorts):
        assert quarters(Model.load(path)) == [[GREEN] * 2] * 2


def test_a_factor_is_linear_light_and_tints_the_texture():
    plain = gltf(material=base_color(baseColorFactor=[0.5, 0, 1, 0.2]))
    assert quarters(Model.load(plain))[0][0] == 0xBC00FF
    tinted = gltf(material=base_color(baseColorFactor=[1, 0, 0, 1], baseColorTexture={"index": 0}))
    assert quarters(Model.load(tinted)) == [[RED, 0], [0, RED]]


def test_texture_transforms_short_uvs_and_mirrored_wrapping():
    shorts = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], "u2") * np.uint16(65535)
    use = {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [1, 0]}}}
    mirrored = {"textures": [{"source": 0, "sampler": 0}], "samplers": [{"wrapS": 33648}]}
    path = gltf(material=base_color(baseColorTexture=use), uvs=shorts, **mirrored)
    assert quarters(Model.load(path)) == [[GREEN, RED], [YELLOW, BLUE]]


@pytest.mark.parametrize(("mode", "corner"), [("OPAQUE", RED), ("MASK", 0), ("BLEND", 0)])
def test_alpha_counts_only_where_the_material_says(mode, corner):
    image, file = Image.new("RGBA", (2, 2), (0, 0, 255, 255)), io.BytesIO()
    image.putpixel((0, 0), (255, 0, 0, 0))
    image.save(file, "PNG")
    images = [{"uri": "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()}]
    material = base_color(baseColorTexture={"index": 0}) | {"alphaMode": mode}
    assert quarters(Model.load(gltf(material=material, images=images))) == [
        [corner, BLUE],
        [BLUE, BLUE],
    ]


def test_nodes_place_their_children_and_a_mirror_keeps_the_front():
    quarter_turn = [0, 0, 0.5**0.5, 0.5**0.5]
    nodes = [
        {"children": [1, 2], "translation": [10, 0, 0], "rotation": quarter_turn, "camera": 0},
        {"mesh": 0, "scale": [2, 1, 1]},
        {"mesh": 0, "translation": [0, 5, 1]},
    ]
    model = Model.load(gltf(nodes=nodes))
    assert (model.triangles, len(model.meshes)) == (4, 1)
    assert model.bounds == pytest.approx(np.array([[4, -2, 0], [11, 2, 1]]))
    mirrored = Model.load(gltf(nodes=[{"mesh": 0, "scale": [-1, 1, 1]}]))
    assert quarters(mirrored) == [[GREEN, RED], [YELLOW, BLUE]]
    assert quarters(mirrored, z=-3) == [[0, 0], [0, 0]]


@pytest.mark.parametrize("ending", ["stl", "ply"])
def test_scans(ending):
    import trimesh

    trimesh.creation.box((1, 2, 3)).export(f"box.{ending}")
    model = Model.load(f"box.{ending}")
    assert (model.triangles, np.ptp(model.bounds, axis=0).tolist()) == (12, [1, 2, 3])


def cut(path):
    Path(path).write_bytes(Path(path).read_bytes()[:-20])
    return path


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda: "none.obj", "No such file|File not found"),
        (lambda: obj() and "a.mtl", "export it as one of .obj"),
        (lambda: obj(SQUARE), "holds no triangles"),
        (lambda: obj(SQUARE + "f 1 2 9"), "damaged"),
        (lambda: obj(SQUARE + "f 0 1 2"), "damaged"),
        (lambda: obj(SQUARE + "f 1 2 -5"), "not there"),
        (lambda: obj(SQUARE + "f 1 2"), "under three corners"),
        (lambda: obj(SQUARE.replace("v 1 1", "v nan 1") + "f 1 2 3"), "not a finite number"),
        (lambda: obj(SQUARE.replace("v 1 1", "v 1,5 1") + "f 1 2 3"), "decimal points"),
        (lambda: obj(encoding="utf-16"), "UTF-16"),
        (lambda: cut(gltf("a.glb")), "cut off after"),
        (lambda: cut(gltf()), "damaged"),
        (lambda: gltf(asset={"version": "1.0"}), "glTF 1"),
        (lambda: gltf(extensionsRequired=["KHR_draco_mesh_compression"]), "without compression"),
        (lambda: gltf(buffers=[{"uri": "http://example.invalid/a.bin"}]), "needs the file"),
        (lambda: gltf(nodes=[{"children": [1, 1]}, {"mesh": 0}]), "two parents"),
    ],
)
def test_a_bad_file_names_its_fault(write, cause):
    with pytest.raises(FileError, match=cause):
        Model.load(write())


def test_the_limit_counts_every_copy_of_a_mesh(monkeypatch):
    monkeypatch.setattr(limits, "MODEL_TRIANGLES", 5)
    copies = gltf(nodes=[{"mesh": 0}] * 3, scenes=[{"nodes": [0, 1, 2]}])
    for path in copies, obj(SQUARE + "f 1 2 3 4\n" * 3):
        with pytest.raises(FileError, match="limit of 5 triangles"):
            Model.load(path)


@pytest.mark.skipif(not CORPUS.is_dir(), reason="../shared/corpus is absent")
def test_real_models():
    for row in csv.DictReader((CORPUS / "MANIFEST.tsv").read_text().splitlines(), delimiter="\t"):
        model = Model.load(CORPUS / row["path"])
        assert (model.triangles, model.warnings) == (int(row["triangles"]), [])
        extents = [float(side) for side in row["extents"].split()]
        assert np.ptp(model.bounds, axis=0) == pytest.approx(extents, rel=0.001)
        assert any(mesh._texture for mesh in model.meshes) == (row["textured"] == "yes")
