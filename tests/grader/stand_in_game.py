"""A small cub3D with a real window. The variable HABITS names the bugs and habits that it has."""

import math
import os
import signal
import sys
import time
from pathlib import Path

from PIL import Image
from Xlib import XK, X, display

HABITS = os.environ.get("HABITS", "").split()
WIDTH, HEIGHT = 480, 360
STEP, TURN = 0.15, 0.1

header, rows = Path(sys.argv[1]).read_text().split("\n\n")
elements, grid = dict(line.split() for line in header.splitlines()), rows.split()
textures = {face: Image.open(elements[face]).convert("RGB") for face in ("NO", "SO", "WE", "EA")}
if "64-only" in HABITS:
    textures = {face: image.crop((0, 0, 64, 64)) for face, image in textures.items()}
((x, y, angle),) = (
    (column + 0.5, row + 0.5, "ESWN".index(cell) * math.pi / 2)  # Angles grow clockwise.
    for row, cells in enumerate(grid)
    for column, cell in enumerate(cells)
    if cell in "ESWN"
)
is_at_title = "title" in HABITS


def crash():
    os.kill(os.getpid(), signal.SIGSEGV)


def cast(dx, dy):
    """Return the depth of the wall along a ray, its face, and the fraction of its width."""
    column, row = int(x), int(y)
    while True:
        to_x, to_y = (column + (dx > 0) - x) / dx, (row + (dy > 0) - y) / dy
        if to_x < to_y:
            column += 1 if dx > 0 else -1
            hit = to_x, "EA" if dx > 0 else "WE", (y + to_x * dy) * math.copysign(1, dx) % 1
        else:
            row += 1 if dy > 0 else -1
            hit = to_y, "SO" if dy > 0 else "NO", (x + to_y * dx) * math.copysign(1, -dy) % 1
        if grid[row][column] == "1":
            return hit


def draw():
    if is_at_title:
        return Image.linear_gradient("L").rotate(90).resize((WIDTH, HEIGHT)).convert("RGB")
    picture = Image.new("RGB", (WIDTH, HEIGHT), f"rgb({elements['C']})")
    picture.paste(f"rgb({elements['F']})", (0, HEIGHT // 2, WIDTH, HEIGHT))
    for column in range(WIDTH):
        aside = 0.66 * ((2 * column + 1) / WIDTH - 1)
        cos, sin = math.cos(angle), math.sin(angle)
        depth, face, along = cast(cos - aside * sin, sin + aside * cos)
        if "mirrored" in HABITS and face in ("SO", "WE"):
            along = 1 - along
        texture, height = textures[face], round(HEIGHT / max(depth, 0.05))
        left = min(int(along * texture.width), texture.width - 1)
        strip = texture.resize((1, height), Image.NEAREST, (left, 0, left + 1, texture.height))
        picture.paste(strip, (column, (HEIGHT - height) // 2))
    return picture


def press(key):
    global x, y, angle, is_at_title
    walks = dict(zip("zdsq" if "azerty" in HABITS else "wdsa", range(4), strict=True))
    if key == XK.XK_Escape and "escape-crashes" in HABITS:
        crash()
    elif key == XK.XK_Escape:
        sys.exit()
    elif is_at_title:
        is_at_title = key != XK.XK_space
    elif key in (XK.XK_Left, XK.XK_Right):
        angle += TURN if (key == XK.XK_Right) != ("arrows-swapped" in HABITS) else -TURN
    elif chr(key) in walks:
        heading = -math.pi / 2 if "walks-by-the-map" in HABITS else angle
        heading += walks[chr(key)] * math.pi / 2
        new_x, new_y = x + STEP * math.cos(heading), y + STEP * math.sin(heading)
        if grid[int(new_y)][int(new_x)] != "1":
            x, y = new_x, new_y
        elif "wall-crashes" in HABITS:
            crash()
        elif "wall-freezes" in HABITS:
            time.sleep(600)


connection = display.Display()
window = connection.screen().root.create_window(
    0, 0, WIDTH, HEIGHT, 0, X.CopyFromParent, event_mask=X.KeyPressMask
)
window.map()
context, frame, shown = window.create_gc(), window.create_pixmap(WIDTH, HEIGHT, 24), None
while True:
    while connection.pending_events():
        event = connection.next_event()
        if event.type == X.KeyPress:
            press(connection.keycode_to_keysym(event.detail, 0))
        elif event.type == X.ClientMessage and "ignores-close" not in HABITS:
            sys.exit()
    if shown != (state := (x, y, angle, is_at_title)):
        shown, picture = state, draw()
        for top in range(0, HEIGHT, 120):  # A request holds at most 256 KB.
            pixels = picture.crop((0, top, WIDTH, top + 120)).tobytes("raw", "BGRX")
            frame.put_image(context, 0, top, WIDTH, 120, X.ZPixmap, 24, 0, pixels)
    window.copy_area(context, frame, 0, 0, WIDTH, HEIGHT, 0, 0)
    connection.sync()
    time.sleep(0.03)
