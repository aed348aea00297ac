"""A whole triangle rasterizer in plain NumPy: slow, short, and the oracle for retro3d's own.

It asks of every pixel where its ray meets each triangle, so it needs no clipping. Run it to write
naive_rasterizer.png. docs/how-it-works/triangles.md goes on from here to the fast one.
"""

import math

import numpy as np
from PIL import Image


def rasterize(vertices, faces, shade, size, fov=60, near=0.01):
    """The camera is at the origin and looks along -z. Returns (height, width, 3) colors.

    `shade(face, weights)` gives the colors of some pixels of a face, from each one's three weights
    for the face's corners.
    """
    width, height = size
    focal = width / 2 / math.tan(math.radians(fov) / 2)
    ys, xs = np.indices((height, width)) + 0.5
    rays = np.stack([xs - width / 2, height / 2 - ys, np.full_like(xs, -focal)], axis=-1) / focal
    picture, nearest = np.zeros((height, width, 3)), np.full((height, width), np.inf)
    for face, (a, b, c) in enumerate(np.asarray(vertices, float)[faces]):
        volume = a @ np.cross(b, c)
        if volume >= 0:  # its corners run clockwise, so it faces away
            continue
        # A ray is a mix of the three corners. The amounts are each corner's weight over depth.
        amounts = rays @ np.array([np.cross(b, c), np.cross(c, a), np.cross(a, b)]).T / volume
        with np.errstate(divide="ignore"):
            depth = 1 / amounts.sum(axis=-1)
        shows = (amounts > 0).all(axis=-1) & (depth > near) & (depth < nearest)
        picture[shows] = shade(face, amounts[shows] * depth[shows, None])
        nearest[shows] = depth[shows]
    return picture


def nearest_texels(texture, uvs):
    """The texture repeats, and v = 0 is its first row."""
    height, width = texture.shape[:2]
    columns, rows = np.floor(uvs * (width, height)).astype(int).T
    return texture[rows % height, columns % width]


def main():
    floor = [(-4, -1, 1), (4, -1, 1), (4, -1, -9), (-4, -1, -9)]
    sail = [(-1.2, -1, -4), (1.4, -1, -5), (0.2, 1.3, -4.5)]
    vertices, faces = np.array(floor + sail), np.array([(0, 1, 2), (0, 2, 3), (4, 5, 6)])
    corner_colors = np.array([(255, 70, 60), (70, 230, 90), (70, 110, 255)])
    checks = np.array([[(225, 220, 205), (70, 75, 95)], [(70, 75, 95), (225, 220, 205)]])

    def shade(face, weights):
        if face == 2:
            return weights @ corner_colors
        return nearest_texels(checks, weights @ vertices[faces[face]][:, ::2] / 2)

    picture = rasterize(vertices, faces, shade, (320, 200))
    Image.fromarray(picture.round().astype(np.uint8)).save("naive_rasterizer.png")


if __name__ == "__main__":
    main()
