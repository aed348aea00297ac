"""The `boids` command and its report."""

from typing import TYPE_CHECKING, Any

import click

from retro3d.formats.source import Files
from retro3d.scenes.base import Scene
from retro3d.scenes.boids.options import BIRD, CONSTANT_OPTIONS, COUNT, FLAP, HEIGHT, SPEED
from retro3d.scenes.entry import OutputFile, SceneEntry

if TYPE_CHECKING:
    from retro3d.scenes.boids.scene import Boids


def _build(source: Files, **options: Any) -> Scene:
    from retro3d.scenes.boids.scene import Boids

    return Boids(**options)


def _report(boids: "Boids", **paths: str | None) -> None:
    """Write the files that were asked for, and print the winner."""
    from retro3d.scenes.boids import results

    flock, winner, followed = boids.flock, boids.leader, boids.followed
    caveat = ""
    if not boids.finished:
        caveat = f"The run was cut short after {flock.seconds:.2f} s, with birds still in the air."
    if path := paths.get("csv"):
        results.write_csv(flock, path)
    if path := paths.get("plot"):
        results.plot_race(flock, boids.history, caveat).save(path)
    if path := paths.get("series"):
        results.write_series(boids.series, path)
    if path := paths.get("series_plot"):
        results.plot_series(boids.series, followed, caveat).save(path)
    speeds = flock.start_speeds
    click.echo(
        f"{'Winner' if boids.finished else 'Furthest so far'}: bird {winner + 1} of {len(speeds)}, "
        f"which started at {speeds[winner]:.2f} m/s and flew {boids.distances[winner]:.1f} m "
        f"in {boids.times[winner]:.1f} s"
    )
    if paths.get("series") or paths.get("series_plot"):
        speed = speeds[followed]
        click.echo(f"The series is of bird {followed + 1}, which started at {speed:.2f} m/s")
    if caveat:
        click.echo(caveat)


def _output(flag: str, action: str, image: bool = False) -> click.Option:
    return click.Option([flag], type=OutputFile(image), help=f"Headless: {action}.")


ENTRY = SceneEntry(
    name="boids",
    label="Gliding boids",
    summary="Race gliding, flapping birds.",
    example="retro3d boids --count 200 --speed 5:40 --csv race.csv --plot race.png",
    build=_build,
    options=(COUNT, SPEED, HEIGHT, FLAP, BIRD, *CONSTANT_OPTIONS),
    report_params=(
        _output("--csv", "write a row for each bird"),
        _output("--plot", "chart the paths and distances", image=True),
        _output("--series", "write one bird's flight and energy as CSV"),
        _output("--series-plot", "chart that bird's flight", image=True),
    ),
    report=_report,
)
