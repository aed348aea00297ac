"""The box, the sphere and the plane, and the arrays that a mesh shows."""

import copy
import math

import numpy as np
import pytest

from retro3d import Camera, Framebuffer, Mesh, Texture, draw_mesh


def picture(mesh, **options):
    frame = Framebuffer(48, 48)
    draw_mesh(frame, mesh, Camera(position=(0, 0, 2)), **options)
    return frame.pixels & 0xFFFFFF


@pytest.mark.parametrize(
    ("mesh", "size", "area"),
    [
        (Mesh.box(), (1, 1, 1), 6),
        (Mesh.box((1, 2, 3)), (1, 2, 3), 22),
        (Mesh.sphere(), (1, 1, 1), math.pi),
        (Mesh.plane((2, 5), segments=3), (2, 0, 5), 10),
    ],
)
def test_a_primitive_is_centered_and_its_faces_agree_with_its_normals(mesh, size, area):
    assert 2 * mesh.vertices.max(axis=0) == pytest.approx(size)
    assert -2 * mesh.vertices.min(axis=0) == pytest.approx(size)
    a, b, c = mesh.vertices[mesh.faces.T]
    areas = np.cross(b - a, c - a) / 2
    lengths = np.linalg.norm(areas, axis=1)
    assert lengths.sum() == pytest.approx(area, rel=0.02)
    assert (mesh.normals[mesh.faces.T] * areas / lengths[:, None]).sum(axis=2).min() > 0.95
    assert (mesh.normals * mesh.vertices).sum(axis=1).min() >= 0


def test_a_texture_is_upright_and_not_mirrored_and_can_be_tiled():
    texture = Texture(
        np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (9, 9, 9)]]), False, False
    )
    quarters = [[0xFF0000, 0x00FF00], [0x0000FF, 0x090909]]
    for mesh in Mesh.box(texture=texture), Mesh.sphere(texture=texture):
        assert picture(mesh)[19:30:10, 19:30:10].tolist() == quarters
    row = picture(Mesh.box(texture=texture, tile=0.5))[13, 12:36]
    assert np.count_nonzero(np.diff(row)) == 3


def test_replaced_normals_light_a_mesh_as_if_it_was_made_with_them():
    ball, sun = Mesh.sphere(color=(200, 100, 50)), (1, 1, 1)
    mesh = Mesh(ball.vertices, ball.faces, (200, 100, 50))
    flat = picture(mesh, sun=sun)
    assert mesh.normals is None
    mesh.normals = 3 * ball.normals
    assert mesh.normals == pytest.approx(ball.normals, abs=1e-6)
    assert (picture(copy.deepcopy(mesh), sun=sun) == picture(ball, sun=sun)).all()
    assert (picture(mesh, sun=sun) != flat).any()
    with pytest.raises(ValueError, match="normals must have the shape"):
        mesh.normals = [(0, 1, 0)]
    mesh.normals = None
    assert (picture(mesh, sun=sun) == flat).all()


def test_faces_and_normals_cannot_be_changed_in_place():
    box = Mesh.box()
    for array in box.faces, box.normals:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 99
    with pytest.raises(TypeError, match="faces is read-only"):
        box.faces = box.faces


@pytest.mark.parametrize("size", [0, -1, math.nan, math.inf, (1, 2, 3, 4)])
def test_a_size_must_be_positive(size):
    for make in Mesh.box, Mesh.plane:
        with pytest.raises(ValueError, match="size"):
            make(size)
