"""Screenshots as students' programs would give, by a raycaster that shares no code with ours."""

import io
import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

FAULTS = (
    *("mirrored", "upside-down", "swapped-faces", "swapped-floor-ceiling"),
    *("swapped-red-blue", "wrong-heading", "fisheye"),
)


@dataclass
class Program:
    faults: tuple = ()
    variant: int = 0  # which of a fault's forms
    size: tuple = (640, 480)
    fov: float = 66
    height: float = 1.0  # of a wall one cell away, in heights of the window
    even_angles: bool = False
    corner: bool = False
    side_shade: float = 1.0
    fog: float = 0.0
    title_bar: int = 0
    border: int = 0
    minimap: bool = False
    gun: bool = False
    zoom: float = 1
    jpeg: int = 0


def random_program(rng, faults):
    size = rng.choice([(640, 480), (800, 600), (960, 540), (1280, 720), (600, 600), (320, 200)])
    fov = rng.choice([50, 60, 60, 66, 66, 66.8, 75, 90, 100])
    focal = size[0] / 2 / math.tan(math.radians(fov / 2)) / size[1]
    return Program(
        faults,
        rng.randrange(12),
        size,
        fov,
        height=rng.choice([1, 1, focal, focal, rng.uniform(0.6, 1.5)]),
        even_angles=rng.random() < 0.3,
        corner=rng.random() < 0.2,
        side_shade=rng.choice([1, 1, 0.5, 0.75]),
        fog=rng.choice([0, 0, 0, 0.1]),
        title_bar=rng.choice([0, 0, 22, 28, 37]),
        border=rng.choice([0, 0, 0, 0, 1, 6]),
        minimap=rng.random() < 0.4,
        gun=rng.random() < 0.15,
        zoom=rng.choice([1, 1, 1, 2, 1.5]),
        jpeg=rng.choice([0, 0, 0, 70, 90]),
    )


def screenshot(cub, program, at=None):
    return captured(draw(cub, program, at), cub, program)


def rgb(colors):
    return np.stack([colors >> 16 & 255, colors >> 8 & 255, colors & 255], -1).astype(np.uint8)


def walk(is_wall, x, y, dx, dy):
    """The distance in rays to the first wall, and whether that faces north or south."""
    cell_x, cell_y = int(x), int(y)
    gap_x, gap_y = abs(1 / (dx or 1e-30)), abs(1 / (dy or 1e-30))
    next_x = (x - cell_x if dx < 0 else cell_x + 1 - x) * gap_x
    next_y = (y - cell_y if dy < 0 else cell_y + 1 - y) * gap_y
    while True:
        side = next_y <= next_x
        if side:
            distance, next_y, cell_y = next_y, next_y + gap_y, cell_y + (-1 if dy < 0 else 1)
        else:
            distance, next_x, cell_x = next_x, next_x + gap_x, cell_x + (-1 if dx < 0 else 1)
        if is_wall[cell_y][cell_x]:
            return max(distance, 1e-4), side


def draw(cub, program, at=None):
    (width, height), faults, variant = program.size, program.faults, program.variant
    x, y, angle = at or cub.start
    if program.corner:
        x, y = int(x), int(y)
    if "wrong-heading" in faults:
        angle += (90, 180, 270, 180, 90, 40)[variant % 6]
    faces = [rgb(face) for face in cub.faces]
    if "swapped-faces" in faults:
        faces = [
            faces[n] for n in ((1, 0, 3, 2), (1, 0, 2, 3), (0, 1, 3, 2), (2, 3, 0, 1))[variant % 4]
        ]
    is_wall = np.array([tile.kind.shape >= 2 for tile in cub.tiles])[cub.grid].tolist()
    flats = [rgb(np.array(flat)).reshape(-1, 3).mean(0) for flat in (cub.ceiling, cub.floor)]
    picture = np.empty((height, width, 3), np.uint8)
    picture[: height // 2], picture[height // 2 :] = flats[
        :: -1 if "swapped-floor-ceiling" in faults else 1
    ]
    half = math.radians(program.fov / 2)
    for column in range(width):
        across = 2 * column / width - 1
        if "mirrored" in faults and variant % 3 == 0:
            across = -across
        offset = across * half if program.even_angles else math.atan(across * math.tan(half))
        dx, dy = math.cos(math.radians(angle) - offset), -math.sin(math.radians(angle) - offset)
        distance, side = walk(is_wall, x, y, dx, dy)
        depth = distance if "fisheye" in faults else distance * math.cos(offset)
        texture = faces[(dy > 0) if side else 2 + (dx > 0)]
        u = (x + distance * dx if side else y + distance * dy) % 1
        is_flipped = dy > 0 if side else dx < 0
        if "mirrored" in faults and variant % 3:
            is_flipped = variant % 3 == 1 and not is_flipped
        texels = texture[:, :: -1 if is_flipped else 1][
            :, int(u * texture.shape[1]) % texture.shape[1]
        ]
        tall = max(int(program.height * height / depth), 1)
        top = height // 2 - tall // 2
        rows = np.arange(max(top, 0), min(top + tall, height))
        texels = texels[:: -1 if "upside-down" in faults else 1][(rows - top) * len(texels) // tall]
        shade = (program.side_shade if side else 1) * max(1 / (1 + program.fog * depth), 0.55)
        picture[rows, column] = texels * shade
    return picture[..., :: -1 if "swapped-red-blue" in faults else 1]


def captured(picture, cub, program):
    """With what a program draws over its view, and what a desktop and a screenshot tool add."""
    image = Image.fromarray(picture)
    (width, height), pen = image.size, ImageDraw.Draw(image)
    if program.minimap:
        cells = np.where(cub.grid[:24, :24, None] == 1, (230, 230, 230), (30, 30, 60))
        small = Image.fromarray(cells.astype(np.uint8)).resize((width // 4, height // 4), 0)
        image.paste(small, (8, 8 if program.variant % 4 else height * 3 // 4 - 8))
    if program.gun:
        pen.ellipse((width * 0.42, height * 0.7, width * 0.6, height * 1.2), (70, 60, 55))
        pen.line((width / 2 - 8, height / 2, width / 2 + 8, height / 2), "white", 2)
    bar, border = program.title_bar, program.border
    window = Image.new("RGB", (width + 2 * border, height + bar + 2 * border), (90, 90, 96))
    if bar:
        pen = ImageDraw.Draw(window)
        pen.rectangle(
            (0, 0, window.width, bar + border), ("#2c2c2c", "#e4e4e4")[program.variant % 2]
        )
        pen.text((width // 2, bar // 4), "cub3D", "gray")
        pen.ellipse((8, 5, 20, 17), "red")
    window.paste(image, (border, bar + border))
    size = [round(side * program.zoom) for side in window.size]
    window = window.resize(size, Image.Resampling.BILINEAR)
    if program.jpeg:
        file = io.BytesIO()
        window.save(file, "JPEG", quality=program.jpeg)
        window = Image.open(file)
    return window
