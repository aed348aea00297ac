"""An entry describes a scene to the command line, the launcher and recordings.

A scene's entry module imports neither Numba nor NumPy until `build` is called, so that `--help`
answers at once.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import click

from retro3d.formats.output import image_format, is_sound_file
from retro3d.formats.source import Files
from retro3d.scenes.base import Scene
from retro3d.scenes.options import FileName, FileNames, Option


@dataclass(frozen=True)
class SceneEntry:
    """A SceneEntry holds a scene's command name, its help, its options and how to build it."""

    name: str
    label: str  # in the launcher
    summary: str
    example: str
    #: This is called with `seed`, each of `options` by name, and `source`, the `Files` to load
    #: through. It raises FileError for a bad file and ValueError for a bad setting.
    build: Callable[..., Scene]
    #: Recordings store the values of these options, so the values must survive JSON.
    options: Sequence[Option] = ()
    #: These are the options of `report`, and giving one runs the scene headless. Those of type
    #: OutputFile are checked before the run starts.
    report_params: Sequence[click.Parameter] = ()
    #: This is called with the scene and each of `report_params` by name when the run stops.
    report: Callable[..., None] | None = None
    #: `--help` prints this under the options.
    epilog: str = ""
    #: The launcher opens files with these suffixes in this scene.
    suffixes: tuple[str, ...] = ()
    #: If given, this exit code replaces 1 for a bad file and 2 for a bad option.
    failure_code: int | None = None

    @property
    def params(self) -> list[click.Parameter]:
        return [option.parameter() for option in self.options]

    def input_files(self, values: Mapping[str, Any]) -> list[str]:
        """Return the files that these option values name, except for merely cosmetic ones."""
        names: list[str] = []
        for option in self.options:
            value = values.get(option.name)
            if value and isinstance(option.type, FileName | FileNames):
                names += [value] if isinstance(value, str) else value
        return names


class SceneSetup(NamedTuple):
    """A SceneSetup holds the final arguments of `SceneEntry.build`, for any number of runs."""

    seed: int
    options: dict[str, Any]
    make_files: Callable[[], Files] = Files
    #: Loading the files may add to these, so they are shown once the scene is built.
    warnings: Sequence[str] = ()


class OutputFile(click.ParamType):
    """This parameter type is the name of a file to write."""

    name = "file"

    def __init__(self, image: bool = False, sound: bool = False) -> None:
        """With `image`, the file must be an image. With `sound` too, it may be a sound instead."""
        self._image, self._sound = image, sound

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            if self._image and not (self._sound and is_sound_file(value)):
                image_format(value)
        except ValueError as error:
            cause = f"{error}, .wav" if self._sound else error
            self.fail(f"{cause}. An input file goes before this option.", param, ctx)
        return value
