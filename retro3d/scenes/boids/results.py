"""Write the race's outcome as CSV tables, and plot it."""

import numpy as np

from retro3d.formats.output import atomic_write
from retro3d.geometry.placement import Rect
from retro3d.gfx.color import gradient
from retro3d.gfx.draw2d.shapes import fill_rect
from retro3d.gfx.draw2d.text import draw_text
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.boids.flock import FLAPS, MAX_HEIGHT, TIME, Flock, X, Y
from retro3d.scenes.boids.history import History, Series
from retro3d.scenes.boids.hud import HEIGHT_COLOR, SPEED_COLOR
from retro3d.scenes.boids.view import GOLD, PLUMAGE
from retro3d.ui.plot import Plot

_WIDTH, _CHART_HEIGHT = 1280, 420
_BANNER_HEIGHT, _BANNER_COLOR = 40, 0x9C2A20
_PATHS, _CURVE_POINTS = 6, 2000


def write_csv(flock: Flock, path: str) -> None:
    table = np.column_stack([flock.start_speeds, *flock.state[[X, TIME, MAX_HEIGHT, FLAPS]]])
    header = "start_speed,distance,time,max_height,flaps"
    row = "%.9g,%.3f,%.3f,%.3f,%d"
    if not flock.has_landed:
        header, row = f"{header},cut_short", f"{row},1"
    with atomic_write(path) as file:
        np.savetxt(file, table, row, header=header, comments="")


def write_series(series: Series, path: str) -> None:
    with atomic_write(path) as file:
        header = ",".join(series._fields)
        np.savetxt(file, np.column_stack(series), "%.7g", ",", header=header, comments="")


def _blank_page(caveat: str) -> Framebuffer:
    """Return a frame to plot on, with the caveat, if any, on a banner at the bottom."""
    frame = Framebuffer(_WIDTH, 2 * _CHART_HEIGHT + (_BANNER_HEIGHT if caveat else 0))
    if caveat:
        fill_rect(frame, 0, 2 * _CHART_HEIGHT, _WIDTH, _BANNER_HEIGHT, _BANNER_COLOR)
        draw_text(frame, _WIDTH // 2, 2 * _CHART_HEIGHT + 12, caveat, scale=2, align="center")
    return frame


def plot_series(series: Series, bird: int, caveat: str) -> Framebuffer:
    frame = _blank_page(caveat)
    charts = {
        f"bird {bird + 1}: height, m": {HEIGHT_COLOR: series.height},
        "speed, m/s": {SPEED_COLOR: series.speed},
        "energy, J (kinetic blue, potential green, their sum gold)": {
            SPEED_COLOR: series.kinetic_energy,
            HEIGHT_COLOR: series.potential_energy,
            GOLD: series.energy,
        },
    }
    height = 2 * _CHART_HEIGHT // len(charts)
    for row, (title, curves) in enumerate(charts.items()):
        bounds = (0, series.time[-1], 0, max(values.max() for values in curves.values()))
        plot = Plot(frame, Rect(0, row * height, _WIDTH, height), bounds, ("time, s", title))
        for color, values in curves.items():
            plot.curve(np.column_stack([series.time, values]), color, 2)
    return frame


def plot_race(flock: Flock, history: History, caveat: str) -> Framebuffer:
    """Plot a few birds' paths, and below them each bird's distance against its starting speed."""
    frame = _blank_page(caveat)
    speeds, distances, winner = flock.start_speeds, flock.state[X], flock.leader
    fractions = np.linspace(0, 1, min(_PATHS, len(speeds)))
    birds = [*(fractions * (len(speeds) - 1)).round().astype(int), winner]
    paths = [np.array([*history.path(bird), flock.state[[X, Y], bird]]) for bird in birds]
    xs = np.concatenate(paths)[:, 0]
    # A bird that loops passes behind the start. The margin has room for a little of that.
    left = xs.min() if xs.min() < -0.02 * xs.max() else 0
    bounds = (left, xs.max(), 0, flock.state[MAX_HEIGHT].max())
    titles = "distance, m", "height, m (slow starts violet, fast ones pink, the furthest gold)"
    flights = Plot(frame, Rect(0, 0, _WIDTH, _CHART_HEIGHT), bounds, titles)
    for path, color in zip(paths[:-1], gradient(fractions, PLUMAGE), strict=True):
        flights.curve(path, color)
    flights.curve(paths[-1], GOLD, 2)

    bounds = (speeds.min(), speeds.max(), distances.min(), distances.max())
    area = Rect(0, _CHART_HEIGHT, _WIDTH, _CHART_HEIGHT)
    race = Plot(frame, area, bounds, ("starting speed, m/s", "distance, m"))
    stride = len(speeds) // _CURVE_POINTS + 1
    race.curve(np.column_stack([speeds, distances])[::stride], PLUMAGE[0.35], 2)
    race.mark(speeds[winner], distances[winner], f"{distances[winner]:.0f} m", GOLD)
    return frame
