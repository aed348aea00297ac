"""A scanline triangle rasterizer, one pixel at a time: the algorithm of retro3d's own.

It is the step between naive_rasterizer.py and the fast version, and the tests' oracle for it. Run
it to write scanline_rasterizer.png. docs/how-it-works/triangles.md goes on from here.
"""

import math

import numpy as np
from PIL import Image


def clip_to_near(corners, near):
    """Keep the part of a polygon that is in front of the near plane (Sutherland-Hodgman)."""
    kept = []
    for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
        inside_a, inside_b = -a[2] - near, -b[2] - near
        if inside_a >= 0:
            kept.append(a)
        if (inside_a >= 0) != (inside_b >= 0):
            kept.append(a + (b - a) * inside_a / (inside_a - inside_b))
    return kept


def project(corner, size, focal):
    """Return x and y, with pixel centers at whole numbers, then 1 / depth and varyings / depth."""
    inv_depth = -1 / corner[2]
    x = size[0] / 2 - 0.5 + focal * corner[0] * inv_depth
    y = size[1] / 2 - 0.5 - focal * corner[1] * inv_depth
    return np.array([x, y, inv_depth, *corner[3:] * inv_depth])


def draw_triangle(a, b, c, shade, pixels, z_buffer):
    # Backface culling: y points down, so the area is negative if the corners run counter-clockwise.
    ab, ac = b - a, c - a
    double_area = ab[0] * ac[1] - ab[1] * ac[0]
    if not double_area < 0:
        return

    # Setup: all that `project` returns is linear on screen. Find its change per column and per row.
    ddx = (ab * ac[1] - ac * ab[1]) / double_area
    ddy = (ac * ab[0] - ab * ac[0]) / double_area

    # Scan conversion: in each row the triangle covers one span, between two of its edges.
    height, width = z_buffer.shape
    top, middle, bottom = sorted((a, b, c), key=lambda corner: corner[1])
    for y in range(max(math.ceil(top[1]), 0), min(math.ceil(bottom[1]), height)):
        edges = (top, bottom), ((top, middle) if y < middle[1] else (middle, bottom))
        left, right = sorted(p[0] + (y - p[1]) * (q[0] - p[0]) / (q[1] - p[1]) for p, q in edges)
        for x in range(max(math.ceil(left), 0), min(math.ceil(right), width)):
            _, _, inv_depth, *over_depth = a + ddx * (x - a[0]) + ddy * (y - a[1])
            if inv_depth > z_buffer[y, x]:  # the depth test
                z_buffer[y, x] = inv_depth
                pixels[y, x] = shade(np.array(over_depth) / inv_depth)  # perspective-correct


def rasterize(vertices, varyings, faces, shade, size, fov=60, near=0.01):
    """Return (height, width, 3) colors, as seen from the origin along -z.

    Each vertex has a row of varyings. `shade` turns a row that is interpolated into a color.
    """
    focal = size[0] / 2 / math.tan(math.radians(fov) / 2)
    pixels, z_buffer = np.zeros((size[1], size[0], 3)), np.zeros(size[::-1])
    for corners in np.hstack([vertices, varyings], dtype=float)[faces]:
        polygon = [project(corner, size, focal) for corner in clip_to_near(list(corners), near)]
        for n in range(2, len(polygon)):
            draw_triangle(polygon[0], polygon[n - 1], polygon[n], shade, pixels, z_buffer)
    return pixels


def main():
    def shade(varyings):
        u, v, *color = varyings
        return np.multiply(color, 0.4 if (math.floor(u) + math.floor(v)) % 2 else 1)

    floor = [(-4, -1, 1), (4, -1, 1), (4, -1, -9), (-4, -1, -9)]
    sail = [(-1.2, -1, -4), (1.4, -1, -5), (0.2, 1.3, -4.5)]
    varyings = [(x, z, 225, 220, 205) for x, _, z in floor]
    varyings += [(0.5, 0.5, 255, 70, 60), (0.5, 0.5, 70, 230, 90), (0.5, 0.5, 70, 110, 255)]
    faces = np.array([(0, 1, 2), (0, 2, 3), (4, 5, 6)])
    pixels = rasterize(floor + sail, varyings, faces, shade, (320, 200))
    Image.fromarray(pixels.round().astype(np.uint8)).save("scanline_rasterizer.png")


if __name__ == "__main__":
    main()
