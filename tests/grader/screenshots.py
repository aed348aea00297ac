"""Screenshots as students' programs would give, by a raycaster that shares no code with ours."""

import io
import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

FAULTS = (
    *("mirrored", "upside-down", "swapped-faces", "swapped-floor-ceiling"),
    *("swapped-red-blue", "wrong-heading", "fisheye", "fisheye-twice", "stairs"),
    *("transposed", "wrong-texture-column", "squashed-near-wall", "slipped-near-wall"),
)
#: `diff` has no name for these, and must still refuse them the all-clear.
NAMELESS_FAULTS = "sheared", "no-texture", "half-texture", "gaps", "low-side-walls"


@dataclass
class Program:
    faults: tuple = ()
    variant: int = 0  # which of a fault's forms
    size: tuple = (640, 480)
    fov: float = 66
    height: float = 1.0  # of a wall one cell away, in heights of the window
    even_angles: bool = False
    offset: tuple = (0, 0)  # from the middle of the start cell
    turn: float = 0  # degrees
    other_reading: bool = False  # NO is on the wall that faces north
    strip: int = 1  # columns for each ray
    gradient: bool = False  # the floor and ceiling darken toward the horizon
    side_shade: float = 1.0
    fog: float = 0.0
    title_bar: int = 0
    border: int = 0
    minimap: float = 0  # its side, in heights of the window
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
        offset=rng.choice(
            [(0, 0)] * 4 + [(-0.5, -0.5), (rng.uniform(-0.3, 0.3), rng.uniform(-0.3, 0.3))]
        ),
        turn=rng.choice([0, 0, 0, rng.uniform(-2, 2)]),
        other_reading=rng.random() < 0.35,
        strip=rng.choice([1] * 7 + [max(size[0] // 320, 1)]),
        gradient=rng.random() < 0.1,
        side_shade=rng.choice([1, 1, 0.5, 0.75]),
        fog=rng.choice([0, 0, 0, 0.1, 0.4]),
        title_bar=rng.choice([0, 0, 22, 28, 37]),
        border=rng.choice([0, 0, 0, 0, 1, 6]),
        minimap=rng.choice([0, 0, 0, 0.2, 0.3, 0.45]),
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


def misjudged(depth, offset, side, program):
    """The distance that the program takes a wall's height from."""
    if "fisheye" in program.faults:
        depth /= math.cos(offset)
    if "fisheye-twice" in program.faults:
        depth *= math.cos(offset)
    if "stairs" in program.faults:
        depth = max(int(depth + 1e-6) + program.variant % 2, 0.1)
    return depth * 1.3 if "low-side-walls" in program.faults and not side else depth


def draw(cub, program, at=None):
    (width, height), faults, variant = program.size, program.faults, program.variant
    x, y, angle = at or cub.start
    x, y, angle = x + program.offset[0], y + program.offset[1], angle + program.turn
    if "wrong-heading" in faults:
        angle += (90, 180, 270, 180, 90, 40)[variant % 6]
    faces = [rgb(cub.faces[n ^ program.other_reading]) for n in range(4)]
    if "transposed" in faults:
        faces = [face.swapaxes(0, 1) for face in faces]
    if "sheared" in faults:  # as a wrong stride gives
        faces = [np.array([np.roll(row, n, 0) for n, row in enumerate(face)]) for face in faces]
    if "no-texture" in faults:
        faces = [face.mean((0, 1), keepdims=True) for face in faces]
    if "half-texture" in faults:
        faces = [face[: len(face) // 2, : face.shape[1] // 2] for face in faces]
    if "swapped-faces" in faults:
        faces = [
            faces[n] for n in ((3, 2, 0, 1), (1, 0, 2, 3), (0, 1, 3, 2), (2, 3, 0, 1))[variant % 4]
        ]
    is_wall = np.array([tile.kind.shape >= 2 for tile in cub.tiles])[cub.grid].tolist()
    flats = [rgb(np.array(flat)).reshape(-1, 3).mean(0) for flat in (cub.ceiling, cub.floor)]
    picture = np.empty((height, width, 3), np.uint8)
    picture[: height // 2], picture[height // 2 :] = flats[
        :: -1 if "swapped-floor-ceiling" in faults else 1
    ]
    if program.gradient:
        picture[:] = picture * (0.4 + 0.6 * abs(np.linspace(-1, 1, height)))[:, None, None]
    half = math.radians(program.fov / 2)
    for column in range(width):
        if "gaps" in faults and column * 10 // width % 3 == 1:
            continue
        across = 2 * (column - column % program.strip) / width - 1
        if "mirrored" in faults and variant % 3 == 0:
            across = -across
        offset = across * half if program.even_angles else math.atan(across * math.tan(half))
        dx, dy = math.cos(math.radians(angle) - offset), -math.sin(math.radians(angle) - offset)
        distance, side = walk(is_wall, x, y, dx, dy)
        depth = distance * math.cos(offset)
        texture = faces[(dy > 0) if side else 2 + (dx > 0)]
        u = (x + distance * dx if side else y + distance * dy) % 1
        if "wrong-texture-column" in faults:
            u = (u if side else 0, 0 if side else u, u * 2 % 1, u / 2)[variant % 4]
        is_flipped = dy > 0 if side else dx < 0
        if "mirrored" in faults and variant % 3:
            is_flipped = variant % 3 == 1 and not is_flipped
        texels = texture[:, :: -1 if is_flipped else 1][
            :, int(u * texture.shape[1]) % texture.shape[1]
        ]
        tall = max(int(program.height * height / misjudged(depth, offset, side, program)), 1)
        if "squashed-near-wall" in faults:
            tall = min(tall, height)
        top = height // 2 - tall // 2
        if "slipped-near-wall" in faults:
            top = max(top, 0)
        rows = np.arange(max(top, 0), min(top + tall, height))
        texels = texels[:: -1 if "upside-down" in faults else 1][(rows - top) * len(texels) // tall]
        shade = (program.side_shade if side else 1) * min(1.2 / (1 + program.fog * depth), 1)
        picture[rows, column] = texels * shade
    return picture[..., :: -1 if "swapped-red-blue" in faults else 1]


def captured(picture, cub, program):
    """With what a program draws over its view, and what a desktop and a screenshot tool add."""
    image = Image.fromarray(picture)
    (width, height), pen = image.size, ImageDraw.Draw(image)
    if program.minimap:
        cells = np.where(cub.grid[:24, :24, None] == 1, (230, 230, 230), (30, 30, 60))
        side = int(height * program.minimap)
        small = Image.fromarray(cells.astype(np.uint8)).resize((side, side), 0)
        image.paste(small, (8, 8 if program.variant % 4 else height - side - 8))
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
