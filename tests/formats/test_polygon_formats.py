"""The OBJ, PLY and STL readers give the triangles that were written, or name the bad line."""

import struct
from pathlib import Path

import numpy as np
import pytest

from retro3d import FileError, limits
from retro3d.formats.models import obj as obj_reader
from retro3d.formats.models import ply as ply_reader
from retro3d.formats.models.polygons import MAX_CORNERS
from retro3d.formats.models.reader import read_model
from tests.formats.test_model_exports import COMB, ply, text_stl, written
from tests.formats.test_models import BLUE, GREEN, QUARTERS, RED, SQUARE, obj
from tests.support import save_picture

ENCODINGS = ["ascii", "binary_little_endian", "binary_big_endian"]


@pytest.mark.parametrize("seed", range(8))
def test_an_objs_corners_keep_their_attributes_however_the_lines_are_mixed(seed):
    rng = np.random.default_rng(seed)
    lists, lines, expected, material = {"v": [], "vt": [], "vn": []}, ["mtllib a.mtl"], [], "a"
    for key in [*lists, "usemtl", *rng.choice([*lists, "f", "f", "usemtl", "# f"], 200)]:
        if key in lists:
            lists[key].append(rng.integers(1, 99, 2 if key == "vt" else 3).tolist())
            lines.append(" ".join(map(str, [key, *lists[key][-1]])))
        elif key == "f":
            form = rng.choice(["{0}", "{0}/{1}", "{0}//{2}", "{0}/{1}/{2}", "{0}/{1}/", "{0}//"])
            words, triangle = [], [material]
            for _ in range(3):
                picks = [rng.integers(-len(rows), len(rows)) for rows in lists.values()]
                words.append(form.format(*(n + (n >= 0) for n in picks)))
                v, vt, vn = (rows[n] for rows, n in zip(lists.values(), picks, strict=True))
                triangle += v + [vt[0], 1 - vt[1]] * ("1" in form) + vn * ("2" in form)
            lines.append("f " + " ".join(words))
            expected.append(triangle)
        else:
            material = rng.choice(["a", "b"]) if key == "usemtl" else material
            lines.append(f"{key} {material}")
    mtl = "newmtl a\nmap_Kd a.png\nnewmtl b\nmap_Kd a.png\nd 0.5"
    found = []
    for part in read_model(obj("\n".join(lines), mtl)).parts:
        attributes = part.vertices, part.uvs, part.normals
        rows = np.hstack([each for each in attributes if each is not None])
        name = "a" if part.material.opacity == 1 else "b"
        found += [[name, *rows[face].ravel().tolist()] for face in part.faces]
    assert sorted(found) == sorted(expected)


def test_an_objs_faces_share_vertices_except_along_a_seam():
    for second, count in ("1/1 3/3 4/4", 4), ("1/2 3/3 4/4", 5):
        (part,) = read_model(obj(f"v 9 9 9\n{SQUARE}f 1/1 2/2 3/3\nf {second}")).parts
        assert len(part.vertices) == count


def test_an_obj_may_name_uvs_and_normals_that_it_lacks():
    (part,) = read_model(obj(f"{SQUARE}f 1/9/1 2/9/1 3/9/1")).parts
    assert (len(part.faces), part.uvs, part.normals) == (1, None, None)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("v 1 2", ": a vertex has under three"),
        ("vt 1 x", " has 'x' where a number"),
        ("f 1 2", ": a face has under three"),
        ("f 1 2 5", ": a face names a vertex"),
        ("f 1 2 -5", ": a face names a vertex"),
        ("f 1 2 " + "9" * 30, ": a face names a vertex"),
        ("f 1 2 3.5", " has '3.5' where a corner"),
        ("f 1 2 /3", " has '/3' where a corner"),
        ("f 1 2 - 3", " has '-' where a corner"),
        ("v 0 0 nan\nf 1 2 5", ": a vertex is not a finite"),
    ],
)
def test_an_objs_bad_line_is_named(line, cause):
    with pytest.raises(FileError, match=f"line 12{cause}"):
        read_model(obj(f"{SQUARE}f 1 \\\n2 3\n\n{line}\nf 1 2 3", newline="\r\n"))


@pytest.mark.parametrize(
    ("write", "old", "new", "cause"),
    [
        (text_stl, b"1 0 0", b"1 0", "line 5: a vertex needs three"),
        (text_stl, b"1 0 0", b"1 0 x", "line 5 has 'x'"),
        (text_stl, b"vertex 1 0 0", b"", "does not have three vertices"),
        (lambda: ply(["3 0 1 2"]), b"3 0 1 2", b"4 0 1 2", "line 15 has too few"),
        (lambda: ply(["3 0 1 2"]), b"3 0 1 2", b"3 0 1 x", "line 15 has 'x'"),
        (lambda: ply(["3 0 1 2"]), b"3 0 1 2", b"3 0 1 -1", "not there"),
        (lambda: ply(["3 0 1 2"]), b"3 0 1 2", b"3 0 1 1.5", "corner of 1.5"),
        (lambda: ply(["3 0 1 2"]), b"float y", b"real y", "line 6 can't be read"),
    ],
)
def test_a_bad_line_of_an_stl_or_ply_is_named(write, old, new, cause):
    path = write()
    with pytest.raises(FileError, match=cause):
        read_model(written(path, Path(path).read_bytes().replace(old, new)))


def colored_ply(encoding, points=COMB, polygons=(range(10), (0, 1, 6)), colors=(RED, BLUE)):
    header = f"ply\nformat {encoding} 1.0\nelement vertex {len(points)}\n"
    header += "property float x\nproperty float64 y\nproperty short z\n"
    header += f"element edge 1\nproperty list uchar int ends\nelement face {len(polygons)}\n"
    header += "property uchar red\nproperty list ushort uint vertex_index\n"
    header += "property uchar green\nproperty uchar blue\nend_header\n"
    rows = [*(("fdh", x, y, -2) for x, y in points), ("Bii", 2, 0, 1)]
    for ring, color in zip(polygons, colors, strict=True):
        red, green, blue = color.to_bytes(3)
        rows.append((f"BH{len(ring)}IBB", red, len(ring), *ring, green, blue))
    if encoding == "ascii":
        body = "\n".join(" ".join(map(str, row[1:])) for row in rows).encode()
    else:
        order = ">" if "big" in encoding else "<"
        body = b"".join(struct.pack(order + row[0], *row[1:]) for row in rows)
    return written("a.ply", header.encode() + body)


def areas(part):
    a, b, c = part.vertices[part.faces.T]
    return np.cross(b - a, c - a)[:, 2] / 2


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    ("polygons", "expected"),
    [
        ([range(10), (0, 1, 6), (0, 1)], [5, 0.5, 0]),
        ([(0, 1, 6), (0, 2, 3), (0, 1, 7)], [0.5, 3, 1]),
        ([(0, 1, 6, 9), (0, 1, 6), (1, 2, 3, 4, 5)], [1, 0.5, 2.5]),
    ],
)
def test_a_plys_polygons_keep_their_areas_and_colors(encoding, polygons, expected):
    path = colored_ply(encoding, COMB, polygons, [RED, GREEN, BLUE])
    (part,) = read_model(path).parts
    assert areas(part).min() >= 0
    assert (part.vertices[:, 2] == -2).all()
    for color, area in zip([RED, GREEN, BLUE], expected, strict=True):
        assert areas(part)[(part.colors[part.faces] == color).all(axis=1)].sum() == area
    with pytest.raises(FileError, match=r"ends before its last face|too few numbers"):
        read_model(written(path, Path(path).read_bytes()[:-4]))


def test_a_plys_vertices_may_hold_its_uvs():
    save_picture("a.png", QUARTERS)
    path = ply(["3 0 1 2"], (), ["float s", "float t"], "0.5 0.25", "TextureFile a.png")
    assert read_model(path).parts[0].uvs.tolist() == [[0.5, 0.75]] * 4


def test_a_concave_face_past_the_limit_gets_a_warning():
    for count in MAX_CORNERS, MAX_CORNERS + 2:
        gear = (2 + np.arange(count) % 2) * np.exp(2j * np.pi * np.arange(count) / count)
        path = colored_ply("ascii", np.c_[gear.real, gear.imag], [range(count)], [RED])
        (part,), warnings = read_model(path)
        assert bool(warnings) == (areas(part).min() < 0) == (count > MAX_CORNERS)


@pytest.mark.parametrize("encoding", [*ENCODINGS, "obj"])
def test_too_many_triangles_are_refused_before_any_is_made(encoding, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_TRIANGLES", 8)
    monkeypatch.setattr(obj_reader, "triangulate", None)
    monkeypatch.setattr(ply_reader, "triangulate", None)
    path = obj(SQUARE + "f" + " 1 2 3" * 4) if encoding == "obj" else colored_ply(encoding)
    with pytest.raises(FileError, match="limit of 8 triangles"):
        read_model(path)
