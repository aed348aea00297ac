"""A raycaster with no tricks: test each ray against every wall, and texture each pixel on its own.

    python examples/naive_raycaster.py

It writes naive_raycaster.png. docs/how-it-works/raycasting.md has the math, and the steps from
here to the fast raycaster. The tests check that both draw the same images.
"""

import math

import numpy as np
from PIL import Image

MAP = """
#########
#.......#
#..#..#.#
#.......#
#....#..#
#.......#
#########
"""


def nearest_wall(walls, camera, ray):
    """Return the depth and face of the nearest hit, which is at `camera + depth * ray`."""
    nearest = math.inf, ""
    for y, x in np.argwhere(walls).tolist():
        # This is the slab test: a ray is inside a cell while it is between both pairs of sides.
        enters_x, leaves_x = sorted((side - camera[0]) / (ray[0] or 1e-30) for side in (x, x + 1))
        enters_y, leaves_y = sorted((side - camera[1]) / (ray[1] or 1e-30) for side in (y, y + 1))
        depth = max(enters_x, enters_y)
        if 0 < depth < min(leaves_x, leaves_y, nearest[0]):
            if enters_x > enters_y:
                nearest = depth, "east" if ray[0] > 0 else "west"
            else:
                nearest = depth, "south" if ray[1] > 0 else "north"
    return nearest


def sample(texture, u, v):
    """Return the nearest texel to the texture coordinates (u, v), which run from 0 to 1."""
    height, width = texture.shape
    return texture[int(v * height) % height, int(u * width) % width]


def render(walls, textures, camera, angle, size, fov):
    """Return a (height, width) array of 0xRRGGBB. x grows east and y south, and north is 90°."""
    width, height = size
    image = np.zeros((height, width), np.uint32)
    forward = np.array([math.cos(math.radians(angle)), -math.sin(math.radians(angle))])
    right = np.array([-forward[1], forward[0]])
    focal = width / 2 / math.tan(math.radians(fov) / 2)  # the focal length, in pixels
    for column in range(width):
        # Cast this column's ray. It is not normalized, which avoids the fisheye effect.
        ray = forward + right * (column + 0.5 - width / 2) / focal
        depth, face = nearest_wall(walls, camera, ray)
        # Where the ray hits the face gives the texture's column.
        x, y = (camera + depth * ray) % 1
        u = {"north": x, "south": 1 - x, "east": y, "west": 1 - y}[face]
        for row in range(height):
            slope = (
                row + 0.5 - height / 2
            ) / focal  # how far this pixel's ray falls per unit of depth
            v = 0.5 + slope * depth  # the camera is halfway up the walls
            if 0 <= v < 1:
                image[row, column] = sample(textures[face], u, v)
            else:  # the pixel misses the wall, so intersect its ray with the floor or ceiling
                x, y = (camera + 0.5 / abs(slope) * ray) % 1
                image[row, column] = sample(textures["floor" if slope > 0 else "ceiling"], x, y)
    return image


def checks(dark, light):
    return np.where(np.indices((4, 4)).sum(axis=0) % 2, dark, light)


def main():
    walls = np.array([list(line) for line in MAP.split()]) == "#"
    textures = {
        "north": checks(0xA04030, 0xC86040),
        "south": checks(0xA04030, 0xC86040),
        "east": checks(0x703028, 0x904430),
        "west": checks(0x703028, 0x904430),
        "floor": checks(0x485058, 0x687078),
        "ceiling": checks(0x182030, 0x202C40),
    }
    image = render(walls, textures, camera=(1.5, 5.2), angle=35, size=(320, 200), fov=70)
    channels = np.dstack([image >> 16, image >> 8, image]).astype(np.uint8)
    Image.fromarray(channels).save("naive_raycaster.png")


if __name__ == "__main__":
    main()
