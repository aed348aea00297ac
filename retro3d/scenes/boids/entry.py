from typing import TYPE_CHECKING, Any

import click

from retro3d import limits
from retro3d.formats.source import Files
from retro3d.scenes.base import Scene
from retro3d.scenes.boids.constants import CONSTANT_OPTIONS
from retro3d.scenes.entry import OutputFile, SceneEntry
from retro3d.scenes.options import Choice, Number, Numbers, Option, Whole

if TYPE_CHECKING:
    from retro3d.scenes.boids.scene import Boids


class _Speeds(Numbers):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        is_single = isinstance(value, str) and self.separator not in value
        return super().convert((value, value) if is_single else value, param, ctx)

    def check(self, name: str, value: Any) -> tuple[Any, ...]:
        import numpy as np

        return super().check(name, np.broadcast_to(value, 2))


_SPEEDS = _Speeds("V|LOW:HIGH", *[Number(0, 1000)] * 2, separator=":")
COUNT = Option("count", Whole(1, limits.BIRDS), 600, "Birds; {default}.", "N")
SPEED = Option(
    "speed",
    _SPEEDS,
    (3.0, 50.0),
    "Starting speeds in m/s, spread evenly; {default[0]:g}:{default[1]:g}.",
)
HEIGHT = Option("height", Number(0, 1e6), 300.0, "Starting height, m; {default:g}.")
FLAP = Option(
    "flap",
    Choice(["key", "always"]),
    "key",
    "Flap on Space, or as often as allowed; {default} by default.",
)
BIRD = Option(
    "bird",
    Whole(1, limits.BIRDS),
    None,
    "The bird to follow, from 1, the slowest starter; the middle one by default.",
    "N",
    replay_may_change=True,
)


def _build(source: Files, **options: Any) -> Scene:
    from retro3d.scenes.boids.scene import Boids

    return Boids(**options)


def _report(
    boids: "Boids",
    csv: str | None = None,
    plot: str | None = None,
    series: str | None = None,
    series_plot: str | None = None,
) -> None:
    from retro3d.scenes.boids import results

    bird, speeds = boids.leader, boids.flock.start_speeds
    caveat = ""
    if not boids.finished:
        caveat = f"The run was cut short after {boids.seconds:.2f} s, with birds still in the air."
    if csv:
        results.write_csv(boids.flock, csv)
    if plot:
        results.draw_charts(boids.flock, boids.history, bird, caveat).save(plot)
    if series:
        results.write_series(boids.series, series)
    if series_plot:
        results.draw_series(boids.series, boids.followed, caveat).save(series_plot)
    click.echo(
        f"{'Winner' if boids.finished else 'Furthest so far'}: bird {bird + 1} of {len(speeds)}, "
        f"which started at {speeds[bird]:.2f} m/s and flew {boids.distances[bird]:.1f} m "
        f"in {boids.times[bird]:.1f} s"
    )
    if series or series_plot:
        click.echo(
            f"The series is of bird {boids.followed + 1}, "
            f"which started at {speeds[boids.followed]:.2f} m/s"
        )
    if caveat:
        click.echo(caveat)


ENTRY = SceneEntry(
    name="boids",
    label="Gliding boids",
    summary="Race gliding, flapping birds.",
    example="retro3d boids --count 200 --speed 5:40 --csv race.csv --plot race.png",
    build=_build,
    options=(COUNT, SPEED, HEIGHT, FLAP, BIRD, *CONSTANT_OPTIONS),
    report_params=(
        click.Option(["--csv"], type=OutputFile(), help="Headless: write a row for each bird."),
        click.Option(
            ["--plot"], type=OutputFile(image=True), help="Headless: chart the paths and distances."
        ),
        click.Option(
            ["--series"],
            type=OutputFile(),
            help="Headless: write one bird's flight and energy as CSV.",
        ),
        click.Option(
            ["--series-plot"],
            type=OutputFile(image=True),
            help="Headless: chart that bird's flight.",
        ),
    ),
    report=_report,
)
