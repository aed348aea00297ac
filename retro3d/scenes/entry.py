"""How a scene presents itself to the command line, the launcher and recordings.

A scene's entry module imports neither Numba nor NumPy until `build` is called, so that `--help`
answers at once.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import click

from retro3d.formats.output import image_format
from retro3d.scenes.base import Scene


@dataclass(frozen=True)
class SceneEntry:
    name: str
    label: str  # in the launcher
    summary: str
    example: str
    #: Called with `seed` and each of `params` by name. Raises FileError for a bad file and
    #: ValueError for a bad setting.
    build: Callable[..., Scene]
    #: What shapes the run. Recordings store the values, so they must survive JSON. An argument
    #: that names input files is called `files` and holds a sequence of paths.
    params: Sequence[click.Parameter] = ()
    #: The names among `params` that may differ in a replay: those that change only the picture,
    #: and files, whose content the scene's fingerprint checks.
    free_params: frozenset[str] = frozenset()
    #: Options for `report`; giving one runs the scene headless. Those of type OutputFile are
    #: checked before the run starts.
    report_params: Sequence[click.Parameter] = ()
    #: Called with the scene and each of `report_params` by name when the run stops.
    report: Callable[..., None] | None = None
    #: Listed by `--help`, under the options.
    epilog: str = ""
    #: The endings of the files that the scene opens, for the launcher.
    suffixes: tuple[str, ...] = ()
    #: The exit code for a bad file or a bad option, where it is not 1 and 2.
    failure_code: int | None = None


class OutputFile(click.ParamType):
    """The name of a file to write."""

    name = "file"

    def __init__(self, image: bool = False) -> None:
        self._image = image

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            if self._image:
                image_format(value)
        except ValueError as error:
            self.fail(f"{error}. An input file goes before this option.", param, ctx)
        return value


class Number(click.FloatRange):
    """A float within a range. Unlike click's own, it refuses NaN."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


class Numbers(click.ParamType):
    """Several numbers in one word, each with its own type: Numbers("X,Y", Number(), Number())."""

    def __init__(self, name: str, *parts: click.ParamType, separator: str = ",") -> None:
        self.name, self.parts, self.separator = name, parts, separator

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        words = value.lower().split(self.separator) if isinstance(value, str) else value
        if len(words) != len(self.parts):
            self.fail(f"{value!r} is not of the form {self.name}.", param, ctx)
        return tuple(
            part.convert(word, param, ctx) for part, word in zip(self.parts, words, strict=True)
        )


MOUSE_PARAMS = (
    click.Option(
        ["--sensitivity"], type=Number(0.01, 100), default=1.0, help="Mouse speed; 1 by default."
    ),
    click.Option(["--invert-y"], is_flag=True, help="Flip up and down."),
)
