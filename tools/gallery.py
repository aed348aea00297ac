"""Remake the README's and the manual's pictures in docs/images. Run `python -m tools.gallery`."""

from contextlib import chdir
from itertools import count, islice
from pathlib import Path

import retro3d
from examples.platformer import Platformer
from examples.snowball import Snowball
from retro3d.bundled import MAPS
from retro3d.cli.main import run_command
from retro3d.formats.gif import write_gif
from tests.bot import Newcomer
from tests.test_platformer_example import autopilot

IMAGES = Path(__file__).parents[1] / "docs" / "images"
VALLEY = {"seed": 1, "at": (3840, -1900, 300, 350), "time_of_day": 17.3}
TOUR_SIZE = 640, 360


def demo(scene):
    """Yield the scene thirty times a second, as `fight` does."""
    for step in count():
        scene.update(scene.demo_controls(step), 1 / 60)
        if step % 2:
            yield scene


def fight(level):
    maze = retro3d.Maze(MAPS / f"{level}.cub")
    return (maze for _ in Newcomer(maze).play())


def hop():
    game = Platformer()
    while game.time < 0.6:
        game.update(autopilot(game), 1 / 60)
    return game


def after(moments, seconds):
    return next(islice(moments, round(30 * seconds), None))


def stills():
    scenes = {
        "play": after(fight("temple"), 83.1),
        "fly": after(demo(retro3d.Flight(seed=1, time_of_day=6.5, at=(0, 0, 900, 90))), 0.6),
        "view": retro3d.Viewer(),
        "snowball": after(demo(Snowball()), 1.5),
        "platformer": hop(),
        "space": after(demo(retro3d.Space()), 1.2),
        "radar": after(demo(retro3d.Radar(MAPS / "rush-hour.rdr")), 3.2),
        "boids": after(demo(retro3d.Boids()), 9),
        "night": after(demo(retro3d.Flight(seed=2, time_of_day=23)), 0.6),
    }
    for name, scene in scenes.items():
        retro3d.render(scene, IMAGES / f"{name}.png", res="480x270")


def clip(moments, start, stop):
    """Yield the scene ten times a second, between two times in seconds."""
    return islice(moments, round(30 * start), round(30 * stop), 3)


def wipe(scene, split):
    """Draw two video modes on either side of a divider, as F7 does in `compare`."""
    left = retro3d.render(scene, res="320x180", palette="gameboy", dither=True, window=TOUR_SIZE)
    frame = retro3d.render(scene, res=TOUR_SIZE, palette="vga")
    frame.pixels[:, :split] = left.pixels[:, :split]
    retro3d.fill_rect(frame, split - 1, 0, 2, frame.height, 0xFFFFFF)
    retro3d.draw_text(frame, split - 8, 90, "320x180\ngameboy", scale=2, align="right")
    retro3d.draw_text(frame, split + 8, 90, "640x360\nvga", scale=2)
    return frame


def tour():
    """Yield each frame of the three main uses, with its command."""
    look = {"res": "320x180", "palette": "vga", "window": TOUR_SIZE}
    for maze in clip(fight("forge"), 4.6, 7.8):
        yield retro3d.render(maze, **look), "retro3d play"
    for flight in clip(demo(retro3d.Flight(**VALLEY)), 0, 3):
        yield retro3d.render(flight, **look), "retro3d fly"
    for number, flight in enumerate(clip(demo(retro3d.Flight(**VALLEY)), 3, 5.6)):
        yield wipe(flight, 160 + 12 * number), "retro3d compare"


def captioned(frame, text):
    """Return the frame as an image, with a line of text under it."""
    page = retro3d.Framebuffer(frame.width, frame.height + 28)
    page.clear()
    page.pixels[: frame.height] = frame.pixels
    retro3d.draw_text(page, page.width // 2, frame.height + 6, text, scale=2, align="center")
    return page.to_image()


def animation():
    with (IMAGES / "tour.gif").open("wb") as file:
        write_gif(file, ((captioned(frame, text), 0.1) for frame, text in tour()))


def sheet():
    with chdir(IMAGES):  # the sheet shows its command
        run_command(
            ["compare", "fly", "--res", "gameboy,dos,640x360", "--dither", "--save", "compare.png"]
        )


if __name__ == "__main__":
    stills()
    animation()
    sheet()
