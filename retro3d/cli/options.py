"""The options that every scene takes."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from retro3d import limits
from retro3d.app.video_mode import MAX_SUPERSAMPLING, PRESETS, parse_aspect, parse_res, parse_size
from retro3d.errors import shorten
from retro3d.formats.palette import FILE_KINDS, PALETTE_NAMES
from retro3d.geometry.placement import SCALE_MODES
from retro3d.scenes.entry import OutputFile

PRESET_LIST = "\b\nPresets for --res:\n" + "\n".join(f"  {n:9}{p}" for n, p in PRESETS.items())
PRESET_LIST += "\n  native   the window's own size"
SWITCH_WORDS = {"off": (False,), "on": (True,), "both": (False, True)}


class Parsed(click.ParamType):
    """A value that a function reads, or with `many` a list of them between commas."""

    def __init__(self, name: str, parse: Callable[[str], Any], many: bool = False) -> None:
        self.name, self._parse, self._many = name + ",..." * many, parse, many

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            if self._many:
                return [self._parse(word.strip()) for word in value.split(",")]
            return self._parse(value)
        except ValueError as error:
            self.fail(f"{error}.", param, ctx)


def _palette(text: str) -> str:
    if text.lower() in (*PALETTE_NAMES, "none"):
        return text.lower()
    if not (Path(text).suffix or os.path.lexists(text)):
        raise ValueError(
            f"'{shorten(text)}' is not a file or one of {', '.join(PALETTE_NAMES)}, none"
        )
    return text


def _scale(text: str) -> str:
    if text not in SCALE_MODES:
        raise ValueError(f"'{shorten(text)}' is not one of {', '.join(SCALE_MODES)}")
    return text


def _supersample(text: str) -> int:
    if text not in map(str, range(1, MAX_SUPERSAMPLING + 1)):
        raise ValueError(f"'{shorten(text)}' is not a number from 1 to {MAX_SUPERSAMPLING}")
    return int(text)


def _aspect(text: str) -> str:
    parse_aspect(text)
    return text


def _states(text: str) -> tuple[bool, ...]:
    if text.lower() not in SWITCH_WORDS:
        raise ValueError(f"'{shorten(text)}' is not one of {', '.join(SWITCH_WORDS)}")
    return SWITCH_WORDS[text.lower()]


def _switch(name: str, meaning: str, many: bool) -> click.Option:
    if not many:
        return click.Option([f"--{name}/--no-{name}"], default=None, help=meaning)
    return click.Option(
        [f"--{name}"],
        type=Parsed("on|off", _states, many),
        multiple=True,
        metavar="[off,on]",
        help=f"{meaning} With off,on both are compared.",
    )


def look_options(many: bool = False) -> list[click.Parameter]:
    """The options of a `VideoMode`. With `many`, those that `compare` varies take lists."""
    return [
        click.Option(
            ["--res"],
            type=Parsed("WxH|PRESET", parse_res, many),
            help="Internal resolution: a size, a preset (below) or native.",
        ),
        click.Option(
            ["--aspect"],
            type=Parsed("W:H", _aspect),
            help="Shape of the picture on screen; square pixels by default.",
        ),
        click.Option(
            ["--palette"],
            type=Parsed("NAME|FILE", _palette, many),
            help=f"{', '.join(PALETTE_NAMES)}, none, or a {FILE_KINDS} file.",
        ),
        click.Option(
            ["--scale"],
            type=Parsed("MODE", _scale, many),
            help="How the window enlarges: sharp (the default), integer, nearest, linear"
            " or scale2x.",
        ),
        click.Option(
            ["--supersample"],
            type=Parsed("N", _supersample, many),
            help=f"Smooth the edges with N by N samples a pixel, up to {MAX_SUPERSAMPLING}.",
        ),
        _switch("dither", "Dither the palette.", many),
        _switch("crt", "Scanlines and a soft beam.", many),
    ]


def window_options() -> list[click.Parameter]:
    return [
        click.Option(
            ["--window"],
            type=Parsed("WxH", parse_size),
            help="Window size; by default the largest whole multiple that fits.",
        ),
        FULLSCREEN,
    ]


def sound_options() -> list[click.Parameter]:
    return [
        click.Option(
            ["--volume"],
            type=click.IntRange(0, 100),
            metavar="N",
            help="For this run. The pause menu sets the one that is kept.",
        ),
        click.Option(["--mute"], is_flag=True, help="No sound."),
    ]


def chosen_volume(values: dict[str, Any]) -> int | None:
    return 0 if values["mute"] else values["volume"]


FULLSCREEN = click.Option(["--fullscreen"], is_flag=True, help="Fill the screen.")
HEADLESS = click.Option(["--headless"], is_flag=True, help="No window and no pacing.")
JSON = click.Option(["--json", "as_json"], is_flag=True, help="Print the results as JSON.")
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
