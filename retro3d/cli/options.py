"""The options that every scene takes."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click

from retro3d import limits
from retro3d.app.video_mode import PRESETS, parse_aspect, parse_res, parse_size
from retro3d.errors import FileError, shorten
from retro3d.formats.palette import FILE_KINDS, PALETTE_NAMES
from retro3d.gfx.post.effects import EFFECTS, Effect
from retro3d.scenes.entry import OutputFile

PRESET_LIST = "\b\nPresets for --res:\n" + "\n".join(f"  {n:9}{p}" for n, p in PRESETS.items())
PRESET_LIST += "\n  native   the window's own size"
_PALETTE_LIST = ", ".join([*PALETTE_NAMES, "none"])
SWITCH_WORDS = {"off": (False,), "on": (True,), "both": (False, True)}


def example(command_line: str) -> str:
    """Format an example for `--help`. The backspace character stops click from wrapping it."""
    return f"\b\nExample:\n  {command_line}"


@contextmanager
def as_usage_error() -> Iterator[None]:
    """Blame a ValueError on the options, unless it is about a file."""
    try:
        yield
    except FileError:
        raise
    except ValueError as error:
        raise click.UsageError(f"{error}.") from None


class Parsed(click.ParamType):
    """A Parsed option is read by a function. With `many` it is a comma-separated list."""

    def __init__(self, name: str, parse: Callable[[str], Any], many: bool = False) -> None:
        self.name, self._parse, self._many = name + ",..." * many, parse, many

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            if self._many and value.endswith(","):
                raise ValueError("a list has no space after its commas, and no comma at its end")
            if self._many:
                return [self._parse(word.strip()) for word in value.split(",")]
            return self._parse(value)
        except ValueError as error:
            self.fail(f"{error}.", param, ctx)


def _palette(text: str) -> str:
    if text.lower() in (*PALETTE_NAMES, "none"):
        return text.lower()
    if not (Path(text).suffix or os.path.lexists(text)):
        raise ValueError(f"'{shorten(text)}' is not a file or one of {_PALETTE_LIST}")
    return text


def _aspect(text: str) -> str:
    parse_aspect(text)
    return text


def _choose(choices: dict[str, Any], text: str) -> Any:
    if text.lower() not in choices:
        raise ValueError(f"'{shorten(text)}' is not one of {', '.join(choices)}")
    return choices[text.lower()]


def _effect_option(effect: Effect, many: bool) -> click.Option:
    if not effect.is_switch:
        choices = {str(value).lower(): value for value in effect.values}
        metavar = "MODE" if isinstance(effect.default, str) else "N"
        return click.Option(
            [effect.option],
            type=Parsed(metavar, partial(_choose, choices), many),
            help=f"{effect.help} One of {', '.join(choices)}; {effect.default} by default.",
        )
    if not many:
        flags = f"{effect.option}/--no-{effect.option[2:]}"
        return click.Option([flags], default=None, help=effect.help)
    return click.Option(
        [effect.option],
        type=Parsed("on|off", partial(_choose, SWITCH_WORDS), many),
        multiple=True,
        metavar="[off,on]",
        help=f"{effect.help} With off,on both are compared.",
    )


def video_options(many: bool = False) -> list[click.Parameter]:
    """Return the options of a `VideoMode`. With `many`, those that `compare` varies take lists."""
    return [
        click.Option(
            ["--res"],
            type=Parsed("WxH|PRESET", parse_res, many),
            help="Internal resolution: a size, a preset (below) or native.",
        ),
        click.Option(
            ["--aspect"],
            type=Parsed("W:H", _aspect),
            help="Aspect ratio on screen; square pixels by default.",
        ),
        click.Option(
            ["--palette"],
            type=Parsed("NAME|FILE", _palette, many),
            help=f"{_PALETTE_LIST}, or a {FILE_KINDS} file.",
        ),
        *(_effect_option(effect, many) for effect in EFFECTS),
    ]


def chosen_volume(values: dict[str, Any]) -> int | None:
    return 0 if values["mute"] else values["volume"]


FULLSCREEN = click.Option(["--fullscreen"], is_flag=True, help="Fill the screen.")
HEADLESS = click.Option(["--headless"], is_flag=True, help="No window and no pacing.")
JSON = click.Option(["--json", "as_json"], is_flag=True, help="Print the results as JSON.")
#: These are the options of a window that shows one video mode.
WINDOW_OPTIONS = [
    *video_options(),
    click.Option(
        ["--window"],
        type=Parsed("WxH", parse_size),
        help="Window size; by default it fills most of the desktop.",
    ),
    FULLSCREEN,
    click.Option(
        ["--volume"],
        type=click.IntRange(0, 100),
        metavar="N",
        help="For this run. The pause menu sets the saved volume.",
    ),
    click.Option(["--mute"], is_flag=True, help="No sound."),
]
ENLARGE = click.Option(
    ["--enlarge"],
    is_flag=True,
    help="With --save: write what a window would show, at the size of --window.",
)
SEED = click.Option(
    ["--seed"], type=click.IntRange(0, limits.SEED), metavar="N", help="0 by default."
)


def run_options(
    save_help: str, min_frames: int = 0, save_type: click.ParamType | None = None
) -> list[click.Parameter]:
    """Return the options that say how long a run is, and what it reads and writes."""
    return [
        HEADLESS,
        click.Option(
            ["--frames"],
            type=click.IntRange(min_frames, 10**9),
            metavar="N",
            help="Stop after N steps of 1/60 s.",
        ),
        click.Option(
            ["--save"],
            type=save_type or OutputFile(image=True),
            metavar="[FILE]",
            is_flag=False,
            flag_value="save.bmp",
            help=save_help,
        ),
        SEED,
        click.Option(["--record"], metavar="FILE", help="Store the run's input."),
        click.Option(["--replay"], metavar="FILE", help="Repeat a stored run."),
    ]
