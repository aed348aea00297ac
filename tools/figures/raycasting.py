"""Draw docs/images/raycasting.png: a map with its rays, beside the image that they make."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))
from examples.naive_raycaster import MAP, checks, nearest_wall, render  # noqa: E402

CELL, SIZE, COLUMN = 96, (1008, 672), 800  # in pixels, before the figure is halved
CAMERA, ANGLE, FOV = np.array([1.5, 5.2]), 35, 70
WHITE, GOLD, BLUE = "#F0F0F0", "#FFD040", "#60C0FF"


def main() -> None:
    walls = np.array([list(line) for line in MAP.split()]) == "#"
    textures = dict.fromkeys(("north", "south"), checks(0xA04030, 0xC86040))
    textures |= dict.fromkeys(("east", "west"), checks(0x703028, 0x904430))
    textures |= {"floor": checks(0x384048, 0x485058), "ceiling": checks(0x182030, 0x202C40)}
    image = render(walls, textures, CAMERA, ANGLE, SIZE, FOV)
    left, (width, height) = walls.shape[1] * CELL + 24, SIZE
    figure = Image.new("RGB", (left + width, height), "#14181F")
    channels = np.dstack([image >> 16, image >> 8, image]).astype(np.uint8)
    figure.paste(Image.fromarray(channels), (left, 0))
    pen, font = ImageDraw.Draw(figure), ImageFont.load_default(30)

    def line(start, end, color, thickness=5):
        pen.line([*(start * CELL), *(end * CELL)], color, thickness)

    def label(position, text, color):
        pen.text(tuple(position), text, color, font, "mm", stroke_width=4, stroke_fill="#14181F")

    for (y, x), is_wall in np.ndenumerate(walls):
        box = x * CELL, y * CELL, (x + 1) * CELL, (y + 1) * CELL
        pen.rectangle(box, "#904430" if is_wall else None, "#303844", 2)
    forward = np.array([np.cos(np.radians(ANGLE)), -np.sin(np.radians(ANGLE))])
    right, focal = np.array([-forward[1], forward[0]]), width / 2 / np.tan(np.radians(FOV) / 2)

    def cast(column):
        ray = forward + right * (column + 0.5 - width / 2) / focal
        depth, _ = nearest_wall(walls, CAMERA, ray)
        return depth, CAMERA + depth * ray

    for column in np.linspace(0, width - 1, 25):
        line(CAMERA, cast(column)[1], "#48505C", 2)
    depth, hit = cast(COLUMN)
    foot, half_plane = CAMERA + depth * forward, right * width / 2 / focal
    line(CAMERA, foot, BLUE)
    line(foot, hit, BLUE, 2)
    line(CAMERA, hit, GOLD)
    line(CAMERA + forward - half_plane, CAMERA + forward + half_plane, WHITE)
    pen.circle(tuple(CAMERA * CELL), 10, WHITE)
    label((CAMERA + np.array([0.1, 0.35])) * CELL, "camera", WHITE)
    label((CAMERA + forward - 1.35 * half_plane) * CELL, "screen", WHITE)
    label((CAMERA + 0.7 * depth * forward - 0.4 * right) * CELL, "depth", BLUE)
    label((CAMERA + 0.7 * (hit - CAMERA) + 0.3 * right) * CELL, "ray", GOLD)

    x, middle, half = left + COLUMN, height / 2, focal / depth / 2
    pen.line([left, middle, left + width, middle], WHITE, 2)
    pen.line([x, middle - half, x, middle + half], GOLD, 7)
    label((left + 70, middle - 24), "horizon", WHITE)
    label((x, middle + half + 30), "focal / depth", GOLD)
    figure.reduce(2).save(ROOT / "docs" / "images" / "raycasting.png", optimize=True)


if __name__ == "__main__":
    main()
