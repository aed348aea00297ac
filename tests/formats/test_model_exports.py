"""The quirks of real exporters: n-gons, mixed face forms, scans and glowing materials."""

import struct
from pathlib import Path

import numpy as np
import pytest

from retro3d import FileError, Model
from retro3d.formats.models.reader import read_model
from tests.formats.test_models import (
    BLUE,
    GREEN,
    PAINTED,
    QUARTERS,
    RED,
    SQUARE,
    base_color,
    cut,
    gltf,
    obj,
    quarters,
)
from tests.support import save_picture

CORNERS = ["-1 -1 0", "1 -1 0", "1 1 0", "-1 1 0"]
RGB = ["uchar red", "uchar green", "uchar blue"]
# Walls around a window, which SketchUp joins to the outside by a slit.
WINDOW = [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)]
COMB = [(0, 0), (1, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2), (0, 1)]


def star(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(5, 30)
    points = rng.uniform(0.2, 1, count) * np.exp(2j * np.pi * np.arange(count) / count)
    return np.column_stack([points.real, points.imag])


@pytest.mark.parametrize(
    "outline", [[(0, 0), (2, 1), (0, 2), (1, 1)], COMB, WINDOW, *map(star, range(4))]
)
def test_a_concave_face_covers_its_own_area_from_any_first_corner(outline):
    x, y = np.array(outline, float).T
    area, count = (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2, len(x)
    lines = [f"v {a} 5 {b}" for a, b in outline]
    for first in range(count):
        ring = [str((first + n) % count + 1) for n in range(count)]
        lines += ["f " + " ".join(ring), "f " + " ".join(ring[::-1])]
    (part,) = read_model(obj("\n".join(lines))).parts
    a, b, c = part.vertices[part.faces.T]
    areas = np.cross(c - a, b - a)[:, 1].reshape(count, 2, -1) / 2 * [[1], [-1]]
    assert areas.min() > -1e-9
    assert areas.sum(axis=2) == pytest.approx(np.full((count, 2), area))


@pytest.mark.parametrize("other", ["f 1//1 2//1 3//1", "f 1 2 3"])
def test_faces_without_places_leave_the_others_their_texture(other):
    parts, warnings = read_model(obj(f"{PAINTED}vn 0 0 1\n{other}\n"))
    assert {len(part.faces): part.uvs is not None for part in parts} == {2: True, 1: False}
    assert "have no UVs" in warnings[0]


def test_an_object_keeps_its_vertex_colors_beside_one_with_none():
    colored = "".join(f"v {corner} 0 1 0\n" for corner in CORNERS)
    assert quarters(Model.load(obj(f"v 9 9 9\n{colored}f 2 3 4 5"))) == [[GREEN] * 2] * 2


def test_materials_that_are_not_named_or_not_described():
    with pytest.warns(UserWarning, match="so they take 'paint'"):
        assert quarters(Model.load(obj(PAINTED.replace("usemtl paint", "")))) == QUARTERS
    assert "'paint' is missing" in read_model(obj(PAINTED.replace("mtllib a.mtl", ""))).warnings[0]
    assert quarters(Model.load(obj(mtl="newmtl paint\nKd 200 100 0")))[0][0] == 0xC86400
    assert quarters(Model.load(obj(mtl="newmtl paint\nmap_Kd a.png # bricks"))) == QUARTERS


@pytest.mark.parametrize(("normal", "is_kept"), [("0 0 1", 1), ("0 0 0", 0), ("nan nan nan", 0)])
def test_empty_normals_are_dropped(normal, is_kept):
    (part,) = read_model(obj(f"{SQUARE}vn {normal}\nf 1//1 2//1 3//1")).parts
    assert (part.normals is not None) == is_kept


def test_a_black_material_shows_what_it_emits_and_glass_is_see_through():
    glow = {"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}
    path = gltf(material=base_color(baseColorFactor=[0, 0, 0, 1]) | glow)
    assert quarters(Model.load(path)) == QUARTERS
    glass = {"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}
    assert read_model(gltf(material=glass)).parts[0].material.opacity == pytest.approx(0.3)


def ply(faces, of_face=(), of_vertex=(), values="", comment="by hand"):
    lines = ["ply", "format ascii 1.0", f"comment {comment}", "element vertex 4"]
    lines += [f"property {each}" for each in ("float x", "float y", "float z", *of_vertex)]
    lines += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    lines += [*(f"property {each}" for each in of_face), "end_header"]
    lines += [*(f"{corner} {values}" for corner in CORNERS), *faces]
    Path("a.ply").write_text("\n".join(lines), encoding="cp1252")
    return "a.ply"


@pytest.mark.parametrize(
    "write",
    [
        lambda: ply(["4 0 1 2 3"], (), RGB, "255 0 0", comment="pièce"),
        lambda: ply(["4 0 1 2 3"], (), [c.replace(" ", " diffuse_") for c in RGB], "255 0 0"),
        lambda: ply(["3 0 1 2", "3 0 2 3"], (), ["float s", "float t", *RGB], "0 0 255 0 0"),
        lambda: ply(["4 0 1 2 3 255 0 0"], RGB),
        lambda: ply(["4 0 1 2 3"], (), [channel.title() for channel in RGB], "255 0 0"),
    ],
)
def test_a_plys_colors(write):
    assert quarters(Model.load(write())) == [[RED] * 2] * 2


def test_a_plys_faces_have_their_own_colors_or_a_texture():
    shown = quarters(Model.load(ply(["3 0 1 2 255 0 0", "3 0 2 3 0 0 255"], RGB)))
    assert (shown[0][0], shown[1][1]) == (BLUE, RED)
    save_picture("a b.png", QUARTERS)
    faces = ["3 0 1 2 6 0 0 1 0 1 1", "3 0 2 3 6 0 0 1 1 0 1"]
    path = ply(faces, ["list uchar float texcoord"], comment="TextureFile a b.png")
    assert quarters(Model.load(path)) == QUARTERS


def written(name, data):
    Path(name).write_bytes(data)
    return name


def binary_stl(counted=1, held=1, tail=b""):
    face = struct.pack("<12fH", 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0)
    return written("a.stl", b"solid".ljust(80) + struct.pack("<I", counted) + face * held + tail)


def text_stl():
    facet = (
        "facet normal 0 0 -1.#IND\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 1 1 0\nendloop\n"
    )
    return written("a.stl", f"solid pièce\n{facet}endfacet\nendsolid pièce\r\n".encode("cp1252"))


def test_an_stl_with_padding_a_wrong_count_or_a_foreign_name(caplog):
    assert Model.load(binary_stl(tail=b"\0\0")).triangles == Model.load(text_stl()).triangles == 1
    assert "the rest is left out" in read_model(binary_stl(held=2)).warnings[0]
    assert not caplog.records


def test_a_file_name_given_to_the_class_points_to_load():
    with pytest.raises(TypeError, match=r"Model\.load"):
        Model(obj())


def without_last_line(path):
    return written(path, Path(path).read_bytes().rpartition(b"\n")[0])


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda: binary_stl(counted=2), "ends before its last triangle"),
        (lambda: cut(text_stl()), "ends before its last triangle"),
        (lambda: without_last_line(ply(["3 0 1 2"] * 3)), "ends before its last face"),
        (lambda: written("a.stl", b""), "holds no triangles"),
        (lambda: written("a.stl", b"Exported".ljust(84, b"\0")), "holds no triangles"),
        (lambda: written("a.stl", b"solid a\nendsolid a\n"), "holds no triangles"),
        (lambda: ply([]), "a cloud of points"),
        (lambda: gltf(meshes=[]), "holds no triangles"),
        (lambda: written("a.glb", b"PK\3\4\x99"), "not a glTF or GLB file"),
    ],
)
def test_a_bad_file_names_its_fault(write, cause):
    with pytest.raises(FileError, match=cause):
        Model.load(write())


@pytest.mark.parametrize("write", [text_stl, lambda: ply(["3 0 1 2", "3 0 2 3"])])
def test_lines_may_end_in_cr_alone(write):
    path = Path(write())
    (clean,) = read_model(path).parts
    path.write_bytes(b"\r".join(path.read_bytes().splitlines()) + b"\r")
    (part,) = read_model(path).parts
    assert np.array_equal(part.vertices[part.faces], clean.vertices[clean.faces])


def test_ply_faces_with_under_three_corners_are_said_to_be_left_out():
    (part,), (warning,) = read_model(ply(["3 0 1 2", "2 0 3"]))
    assert len(part.faces) == 1 and "under three corners" in warning


def test_a_mask_is_said_to_be_left_out_unless_it_is_the_texture():
    mtl = "newmtl paint\nmap_Kd a.png\nmap_d "
    assert not read_model(obj(mtl=mtl + "a.png")).warnings
    assert "'alpha.png' is left out" in read_model(obj(mtl=mtl + "alpha.png")).warnings[0]


def test_a_text_ply_may_have_blank_lines():
    path = Path(ply(["3 0 1 2", "", "3 0 2 3"]))
    path.write_text(path.read_text().replace("face 3", "face 2").replace("header\n", "header\n \n"))
    assert read_model(path).parts[0].faces.tolist() == [[0, 1, 2], [0, 2, 3]]


def test_an_empty_material_file_is_named():
    assert "'a.mtl' is empty" in read_model(obj(mtl="")).warnings[0]
