"""Turn a scene command's options into runs: first the options, then the files, then the scene.

The replay package is imported only for `--record`, `--replay` and `--ghost`.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from retro3d.app.run import Run
from retro3d.app.video_mode import VideoMode
from retro3d.bundled import ASSETS
from retro3d.cli.options import as_usage_error
from retro3d.cli.signals import saving_on_exit
from retro3d.cli.terminal import announce
from retro3d.errors import FileError, printable
from retro3d.formats.output import check_writable
from retro3d.formats.source import Files, protecting_inputs, watching_reads
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry, SceneSetup
from retro3d.scenes.registry import SCENES

if TYPE_CHECKING:
    from retro3d.replay.model import Recording


class Request:
    """A Request is a scene command with its options resolved. It can start any number of runs."""

    def __init__(
        self, entry: SceneEntry, values: dict[str, Any], outputs: list[str | None]
    ) -> None:
        """Check the outputs now, so that a bad one does not fail at the end of a long run."""
        self._entry, self._values = entry, values
        self.replay, self._setup = _resolve_options(entry, values)
        self.options = self._setup.options
        for option in entry.options:
            if option.derive and self.options[option.name] is None:
                self.options[option.name] = option.derive(self.options)
        self._outputs = [path for path in (*outputs, values["record"]) if path is not None]
        _check_output_names(self._outputs)
        with protecting_inputs(self._known_inputs()):
            self._check_writable()
        if (path := values["record"]) and Path(path).exists():
            from retro3d.replay.storage import is_recording

            if not is_recording(path):
                raise FileError(printable(f"{path}: exists and is not a recording, so it is kept"))
        self._has_warned = self._has_exited = False
        if entry.name not in SCENES:  # A user's scene reads its files in its own ways.
            watch = watching_reads(self._outputs, values["record"])
            click.get_current_context().with_resource(watch)

    def _known_inputs(self) -> list[str | Path]:
        """Return the files that no output may replace, apart from those that the scene loads."""
        if not any(map(os.path.exists, self._outputs)):
            return []
        from retro3d.app.settings import settings_path

        palette = self._values["palette"]
        palettes = palette if isinstance(palette, list) else [palette]
        names = [*self._entry.input_files(self.options), *palettes, self._values["replay"]]
        return [*filter(None, names), settings_path(), *ASSETS.rglob("*")]

    def _check_writable(self) -> None:
        for path in self._outputs:
            check_writable(path)

    def start(self, frames: int | None, is_recorded: bool = False) -> Run:
        """Return a new run at its first step. `--record` stores the one that `is_recorded`."""
        if is_recorded and self._values["record"]:
            from retro3d.replay.setup import start_recording

            record, files = start_recording(self._entry, self._setup)
            return Run(self._build(files), frames, self.replay, record)
        return Run(self._build(), frames, self.replay, None, self._build)

    def _build(self, files: Files | None = None) -> Scene:
        """Build the scene. The first time, also print its notes and warnings."""
        setup = self._setup
        files = files or setup.make_files()
        with as_usage_error(), protecting_inputs(), self._explaining_exit():
            scene = self._entry.build(seed=setup.seed, source=files, **setup.options)
            self._check_writable()  # Only now is it known which textures a map names.
        if not self._has_warned:
            for note in scene.notes:
                click.echo(note, err=True)
            for warning in [*setup.warnings, *scene.warnings]:
                announce("Warning", warning)
        self._has_warned = True
        return scene

    @contextmanager
    def _explaining_exit(self, run: Run | None = None) -> Iterator[None]:
        """Say what `sys.exit` has cut short. The exit code is 0 only if no output is missing."""
        try:
            yield
        except SystemExit as request:
            recorded = self._values["record"] if run and run.steps else None
            missing = ", ".join(path for path in self._outputs if path != recorded)
            if not self._has_exited and (missing or not request.code):
                loss = f", so it did not write {missing}" if missing else ""
                announce("Warning", printable(f"the scene ended the command with sys.exit{loss}"))
            self._has_exited = True
            raise SystemExit(request.code or bool(missing)) from None

    @contextmanager
    def recorded(self, run: Run) -> Iterator[None]:
        """Save the run's recording, if it has one, however the run ends.

        A run that never got to its first step leaves an older recording alone.
        """
        is_complete = False

        def save() -> None:
            if run.record is not None and (run.steps or is_complete):
                from retro3d.replay.storage import save_recording

                run.record_checkpoint()
                save_recording(run.record, self._values["record"])

        with saving_on_exit(save), self._explaining_exit(run):
            try:
                yield
                is_complete = run.is_over(watched=False)
            finally:
                save()


def _resolve_options(
    entry: SceneEntry, values: dict[str, Any]
) -> tuple["Recording | None", SceneSetup]:
    """Return the recording to replay, if any, and the seed, options and files to build with."""
    options = {option.name: values[option.name] for option in entry.options}
    origin = click.get_current_context().get_parameter_source
    typed = {
        name: value
        for name, value in options.items()
        if origin(name) == ParameterSource.COMMANDLINE and value != ()
    }
    if values["replay"]:
        from retro3d.replay.setup import replay_setup

        return replay_setup(values["replay"], entry, typed, values["seed"])
    if typed.get("ghost"):
        from retro3d.replay.setup import ghost_setup

        return None, ghost_setup(entry, typed, values["seed"])
    return None, SceneSetup(values["seed"] or 0, options)


def _check_output_names(outputs: list[str]) -> None:
    """Refuse an output that is named like an input, or that is named twice."""
    taken = set()
    for path in outputs:
        # Compare in lower case, since many disks take RACE.PNG and race.png for one file.
        resolved = os.path.realpath(path).lower()
        # `radar --record my.rdr` is easily typed for `radar my.rdr --record FILE`.
        for entry in SCENES.values():
            if path.lower().endswith(entry.suffixes) or resolved.endswith(entry.suffixes):
                raise FileError(printable(f"{path}: is named like a map or script, not an output"))
        if resolved in taken:
            raise FileError(printable(f"{path}: is written by this run already"))
        taken.add(resolved)


def chosen_mode(values: dict[str, Any], for_window: bool) -> VideoMode:
    """Return the video mode that the options ask for. A window starts from the saved default."""
    mode = VideoMode()
    if for_window:
        from retro3d.app.settings import load_saved_mode

        try:
            mode = load_saved_mode()
        except FileError as error:
            announce("Warning", str(error))
    if values["res"]:
        mode = replace(mode, aspect=None)  # The saved aspect ratio suits only the saved size.
        if VideoMode(values["res"]).palette_name:
            mode = replace(mode, palette=None)
    typed = {name: values[name] for name in vars(mode) if values[name] is not None}
    mode = replace(mode, **typed)
    if values["dither"] and not mode.palette_name:
        announce("Warning", "--dither changes nothing in full color; add --palette, such as vga")
    return mode
