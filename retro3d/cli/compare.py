"""The `retro3d compare SCENE` and `retro3d bench` commands, which measure video modes."""

import json
import shutil
import sys
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from retro3d import limits
from retro3d.app.video_mode import VideoMode, command_line, parse_res, within_limits
from retro3d.cli import options
from retro3d.cli.request import Request
from retro3d.cli.terminal import announce, print_table
from retro3d.comparison import plan as planning
from retro3d.comparison.advice import Column, conditions, summary
from retro3d.comparison.api import check_ending, save_results
from retro3d.comparison.plan import DEFAULT_FRAMES, DISPLAYS, display_name, parse_display
from retro3d.comparison.ranking import mean, reads, slowest
from retro3d.errors import printable
from retro3d.formats.palette import PALETTE_NAMES
from retro3d.geometry.placement import Size
from retro3d.gfx.post.effects import EFFECTS
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.options import Number
from retro3d.scenes.registry import COMMANDS

if TYPE_CHECKING:
    from retro3d.app.run import Run
    from retro3d.comparison.results import Results, Subject
    from retro3d.gfx.framebuffer import Framebuffer

_EXAMPLE = "retro3d compare {} --rows 240 --window 1080p,deck --budget 4 --save report.html"
_SAVE_HELP = "Headless: write a report (.html), a contact sheet (.png) or the moving grid (.gif)."
_SWITCHES = [effect.option for effect in EFFECTS if effect.is_switch]
_TYPED, _WORDS = "retro3d.compare.typed", "retro3d.compare.words"  # keys of Context.meta


def _save_name(text: str) -> str:
    try:
        return check_ending(text)
    except ValueError as error:
        raise ValueError(f"{error}. An input file goes before this option") from None


_SHARED_PARAMS = [
    *options.video_options(many=True),
    click.Option(
        ["--window", "--screen", "--screens"],
        type=options.Parsed("WxH|NAME", parse_display, many=True),
        help=f"The window, or with no window the screens: sizes, or {', '.join(DISPLAYS)}.",
    ),
    options.FULLSCREEN,
    click.Option(
        ["--rows"],
        type=click.IntRange(1, limits.FRAME_HEIGHT),
        metavar="N",
        help="Add the sizes of about N rows that scale evenly on every screen.",
    ),
    click.Option(
        ["--distance"],
        type=Number(*planning.DISTANCES),
        metavar="HEIGHTS",
        help=f"The viewing distance, in screen heights; {planning.DEFAULT_DISTANCE:g} by default.",
    ),
    *options.run_options(_SAVE_HELP, 1, options.Parsed("[FILE]", _save_name)),
    click.Option(
        ["--budget"],
        type=Number(0, 1e6),
        metavar="MS",
        help="Headless: recommend only a setting whose 99th percentile fits.",
    ),
    options.JSON,
]


class _Compare(click.Group):
    """This group lists the options, but hands even those before the scene's name to its command."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_TYPED] = command_line(["retro3d", "compare", *args])
        named = [n for n, word in enumerate(args) if word in COMMANDS][:1]
        if not named and not {*args} & {*ctx.help_option_names}:
            ctx.fail(f"name the scene to compare: one of {', '.join(COMMANDS)}.")
        moved = [args[n] for n in named] + [word for n, word in enumerate(args) if n not in named]
        return super().parse_args(ctx, _with_switch_values(moved))


class _CompareScene(click.Command):
    """This command keeps each option's words, to repeat them as they were typed."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_WORDS], _, _ = self.make_parser(ctx).parse_args(list(args))
        return super().parse_args(ctx, args)


def _scene_words(entry: SceneEntry) -> list[str]:
    """Return the typed files and options that are needed to repeat the run."""
    ctx = click.get_current_context()
    words: list[str] = []
    for name in [*(option.name for option in entry.options), "seed", "replay"]:
        typed, flag = ctx.meta[_WORDS].get(name), f"--{name.replace('_', '-')}"
        if isinstance(typed, tuple):  # the files
            words += typed
        elif isinstance(typed, str | list):
            for value in [typed] if isinstance(typed, str) else typed:
                words += flag, value
        elif typed is True:
            words.append(flag)
    return words


def _with_switch_values(words: list[str]) -> list[str]:
    """Spell a lone `--dither` as `--dither=on`, so that it never takes a file as its value."""
    spelled = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.replace("--no-", "--", 1) not in _SWITCHES:
            spelled.append(word)
        elif word not in _SWITCHES:
            spelled.append(f"{word.replace('--no-', '--')}=off")
        else:
            has_value = following.lower().split(",")[0] in options.SWITCH_WORDS
            spelled.append(word if has_value else f"{word}=on")
    return spelled


def compare_command() -> click.Command:
    commands = [
        _CompareScene(
            entry.name,
            callback=partial(_compare, entry),
            params=[*entry.params, *_SHARED_PARAMS],
            help=entry.summary,
            epilog=f"{options.PRESET_LIST}\n\n{options.example(_EXAMPLE.format(entry.name))}",
        )
        for entry in COMMANDS.values()
    ]
    return _Compare(
        "compare",
        commands,
        params=_SHARED_PARAMS,
        subcommand_metavar="SCENE [FILE]",
        help="Compare one scene in several video modes, and recommend one.\n\n"
        "The video options take lists, and every combination is compared.",
        epilog=f"{options.PRESET_LIST}\n\n{options.example(_EXAMPLE.format('fly'))}",
    )


def _plan(
    values: dict[str, Any], displays: list[Size] | None, picture: "Framebuffer | None" = None
) -> planning.ComparisonPlan:
    given = {name: values[name] for name in ("rows", "budget", "distance", *vars(VideoMode()))}
    for name in (effect.name for effect in EFFECTS if effect.is_switch):
        # A switch may be repeated, each time with a list, in which "both" is two states.
        given[name] = [state for listed in values[name] for states in listed for state in states]
    with options.as_usage_error():
        return planning.make_plan(displays, picture=picture, **given)


def _picture(run: "Run") -> "Framebuffer | None":
    from retro3d.scenes.viewer.scene import screenshot_of

    screenshot = screenshot_of(run.scene)
    return screenshot.frame if screenshot else None


def _compare(entry: SceneEntry, **values: Any) -> None:
    request, plan = Request(entry, values, [values["save"]]), _plan(values, values["window"])
    if request.replay is not None and not (request.replay or values["frames"]):
        raise click.UsageError("the recording has no steps to measure.")

    from retro3d.comparison.results import Subject, measure

    start = command_line(["retro3d", entry.name, *_scene_words(entry)])
    typed = click.get_current_context().meta[_TYPED]
    subject = Subject(request.start, lambda mode: f"{start} {mode.options()}", typed)
    is_headless = values["headless"] or values["save"] or values["as_json"]
    if is_headless or plan.budget_ms is not None or len(plan.displays) > 1:
        run = request.start(values["frames"] or (None if request.replay else DEFAULT_FRAMES), True)
        if picture := _picture(run):
            plan, run.length = _plan(values, values["window"], picture), 1
        with request.recorded(run):
            results = measure(subject, plan, run)
    elif watched := _watch(request, subject, values):
        results = watched
    else:
        return
    if values["save"]:
        save_results(results, values["save"])
    if values["as_json"]:
        click.echo(json.dumps(results.rows, indent=2))
    else:
        _print(results)
    for warning in results.warnings:
        announce("Warning", warning)
    if plan.budget_ms is not None or results.objection or not values["as_json"]:
        for number, line in enumerate(results.verdict):
            click.echo(printable("  " * (number % 2) + line), err=values["as_json"])


def _watch(request: Request, subject: "Subject", values: dict[str, Any]) -> "Results | None":
    """Compare live in a window. Return that run's times, with the quality of a scripted run."""
    run = request.start(values["frames"], is_recorded=True)

    from retro3d.app.screens.loop import opened_window
    from retro3d.comparison.live import Comparison
    from retro3d.comparison.results import measure
    from retro3d.comparison.timing import Timing

    screen, asked = None, values["window"] and values["window"][0]
    with request.recorded(run), opened_window(VideoMode(), asked, values["fullscreen"]) as window:
        size = within_limits(window.canvas.size)
        is_own_size = asked or values["fullscreen"] or "native" in (values["res"] or ())
        display = size if is_own_size else planning.standard_display(size)
        plan = _plan(values, [display], _picture(run))
        screen = Comparison(window, run, plan.modes)
        screen.watch()
    if not (screen and run.steps):
        return None
    if screen.videos[0].window != size:  # The user has resized the window.
        plan = replace(plan, displays=[screen.videos[0].window])
    scripted = request.start(1 if _picture(run) else min(run.steps, DEFAULT_FRAMES))
    return measure(subject, plan, scripted, list(map(Timing.of, screen.times)))


def _columns_that_fit(columns: list[Column], label_width: int) -> list[Column]:
    """In a narrow terminal, drop the columns that matter least, so that labels stay whole."""
    room = shutil.get_terminal_size().columns - label_width - 2
    for key in (
        ("memory_bytes", "upscale", "median_ms", "crispness", "shimmer")
        if sys.stdout.isatty()
        else ()
    ):
        if sum(2 + max(len(column.title.split()[0]), 5) for column in columns) > room:
            columns = [column for column in columns if column.key != key]
    return columns


def _print(results: "Results") -> None:
    plan, settings = results.plan, results.settings
    click.echo("\n".join(filter(None, [plan.proposal, conditions(plan)])) + "\n")
    if len(plan.displays) == 1:
        columns = _columns_that_fit(results.columns, max(len(row["label"]) for row in results.rows))
        titles = [column.title.replace(" ", "\n") for column in columns]
        cells = [[column.text(row) for column in columns] for (row,) in settings]
    else:
        titles = [*map(display_name, plan.displays), "score", "reads"]
        cells = [
            [*map(summary, rows), f"{mean(rows, 'score'):.3f}", "yes" if reads(rows) else "no"]
            for rows in settings
        ]
        if not results.is_picture:
            titles.append("p99\nms")
            for line, rows in zip(cells, settings, strict=True):
                line.append(f"{slowest(rows):.2f}")
    print_table(
        ["#", "setting", *titles],
        [[str(n + 1), rows[0]["label"], *cells[n]] for n, rows in enumerate(settings)],
        left=2 if len(plan.displays) == 1 else 2 + len(plan.displays),
    )
    click.echo()
    for number, rows in enumerate(settings, 1):
        click.echo(printable(f"{number}  {rows[0]['command']}"))
    click.echo()


@click.command(
    params=[options.HEADLESS, options.JSON],
    epilog=options.example("retro3d bench --res dos,native"),
)
@click.option(
    "--res",
    type=options.Parsed("WxH|PRESET", parse_res, many=True),
    default="320x180,640x360,1920x1080",
    show_default=True,
    help="The resolutions to time.",
)
@click.option(
    "--palette",
    type=click.Choice([*PALETTE_NAMES, "none"]),
    default="vga",
    show_default=True,
    help="The dithered palette that the post-processing stage (look) applies.",
)
@click.option(
    "--frames", type=click.IntRange(1, 10**6), default=300, metavar="N", help="Frames per row; 300."
)
def bench(res: list[str], palette: str, frames: int, headless: bool, as_json: bool) -> None:
    """Time every scene on this machine."""
    from retro3d.comparison.timing import STAGES, time_scenes

    modes = [VideoMode(size, palette=palette, dither=True) for size in res]
    rows = time_scenes(modes, frames, headless)
    if as_json:
        click.echo(json.dumps(rows, indent=2))
        return
    stages = [stage for stage in STAGES if rows[0][stage]]
    cell = "{median_ms:.2f}/{p99_ms:.2f}".format_map
    table = [[row["scene"], row["res"], *(cell(row[stage]) for stage in stages)] for row in rows]
    print_table(["scene", "res", *stages], table, left=2)
    click.echo("\nMilliseconds per frame, as median/99th percentile. Work excludes present.")
