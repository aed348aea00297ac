"""From a scene command's options to runs of that scene: seeds, replays, recordings and outputs."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from retro3d.app.run import Run
from retro3d.app.video_mode import VideoMode
from retro3d.bundled import ASSETS
from retro3d.cli.ending import rescued_by
from retro3d.cli.terminal import announce
from retro3d.errors import FileError, printable, shorten
from retro3d.formats.output import check_writable
from retro3d.formats.source import Files, protecting_inputs, watching_reads
from retro3d.replay.files import GhostFiles, RecordedFiles, ReplayedFiles, locate
from retro3d.replay.migration import rules_version
from retro3d.replay.model import Recording
from retro3d.replay.storage import is_recording, load_recording, save_recording
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.options import CosmeticFileName, FileName, FileNames, Option
from retro3d.scenes.registry import SCENES


class Request:
    def __init__(
        self, entry: SceneEntry, values: dict[str, Any], outputs: list[str | None]
    ) -> None:
        """Refuses now whatever would otherwise fail at the end of a long run."""
        self._entry, self._values = entry, values
        self.options = {option.name: values[option.name] for option in entry.options}
        self._seed = values["seed"] or 0
        self.replay, self._are_files_renamed = None, False
        self._lender: Recording | None = None  # a ghost whose files are not on this disk
        if values["replay"]:
            typed_files = self._file_names()
            self.replay = load_recording(values["replay"], entry.name, typed_files)
            self._follow(self.replay)
        elif self.options.get("ghost"):
            self._join(load_recording(self.options["ghost"], entry.name))
        for option in entry.options:
            if option.derive and self.options[option.name] is None:
                self.options[option.name] = option.derive(self.options)
        self._outputs = [path for path in (*outputs, values["record"]) if path is not None]
        _check_names(self._outputs)
        with protecting_inputs(self._named_inputs()):
            self._check_outputs()
        if (record := values["record"]) and Path(record).exists() and not is_recording(record):
            raise FileError(printable(f"{record}: exists and is not a recording, so it is kept"))
        self._has_warned = self._has_exited = False
        if entry.name not in SCENES:  # the user's own
            click.get_current_context().with_resource(watching_reads(self._outputs))

    def _file_names(self) -> list[str]:
        names = []
        for option in self._entry.options:
            if isinstance(option.type, FileNames):
                names += self.options[option.name]
            elif isinstance(option.type, FileName) and self.options[option.name]:
                names.append(self.options[option.name])
        return names

    def _named_inputs(self) -> list[str | Path]:
        """The files that may be read before the scene is built, or after."""
        if not any(map(os.path.exists, self._outputs)):
            return []
        from retro3d.app.saved_mode import saved_mode_path

        palette = self._values["palette"]
        palettes = palette if isinstance(palette, list) else [palette]
        names = [*self._file_names(), *palettes, self._values["replay"]]
        return [*filter(None, names), saved_mode_path(), *ASSETS.rglob("*")]

    def _check_outputs(self) -> None:
        for path in self._outputs:
            check_writable(path)

    def _follow(self, replay: Recording) -> None:
        """Take the recording's options. One that was typed must agree, unless it is free."""
        path = printable(self._values["replay"])
        if self._values["seed"] not in (None, replay.seed):
            raise click.UsageError(f"{path} was recorded with --seed {replay.seed}.")
        self._seed = replay.seed
        if unknown := replay.options.keys() - self.options.keys():
            name = shorten(min(unknown))
            raise FileError(f"{path}: has the option '{name}', which this retro3d does not know")
        for option in self._entry.options:
            name, stored = option.name, _stored_value(option, replay)
            if not _is_typed(option) or self.options[name] in ((), stored):
                self.options[name] = stored
            elif not option.replay_may_change:
                raise click.UsageError(
                    f"{path} was recorded with {option.flag} {json.dumps(stored)}."
                )
            elif isinstance(option.type, FileName | FileNames):
                self._are_files_renamed = True

    def _join(self, ghost: Recording) -> None:
        """Fly where the ghost did: take its seed and its options, but for those that were typed."""
        if self._values["seed"] is None:
            self._seed = ghost.seed
        for option in self._entry.options:
            if not _is_typed(option):
                stored = _stored_value(option, ghost)
                is_file = stored and isinstance(option.type, CosmeticFileName)
                self.options[option.name] = str(locate(ghost, stored)) if is_file else stored
                if is_file and not Path(self.options[option.name]).is_file():
                    self._lender = ghost
        if any(isinstance(o.type, FileName) and _is_typed(o) for o in self._entry.options):
            self._lender = None

    def start(self, frames: int | None, is_recorded: bool = False) -> Run:
        """A new run from the first step. The one that `is_recorded` is what --record stores."""
        name, record = self._entry.name, None
        if is_recorded and self._values["record"]:
            record = Recording(name, self._seed, self.options, rules_version(name))
        return Run(self._build(record), frames, self.replay, record, self._build)

    def _build(self, record: Recording | None = None) -> Scene:
        source, replay = Files(), self.replay
        if replay is not None:
            source = ReplayedFiles(replay, self._are_files_renamed)
        elif self._lender is not None:
            source = GhostFiles(self._lender)
        if record is not None:
            source = RecordedFiles(source, record)
        try:
            with protecting_inputs(), self._explaining_exit():
                scene = self._entry.build(seed=self._seed, source=source, **self.options)
                self._check_outputs()  # only now is it known which textures a map names
        except FileError:
            raise
        except ValueError as error:
            raise click.UsageError(f"{error}.") from None
        if not self._has_warned:
            for note in scene.notes:
                click.echo(note, err=True)
            recording = self._lender if replay is None else replay
            for warning in [*([] if recording is None else recording.warnings), *scene.warnings]:
                announce("Warning", warning)
        self._has_warned = True
        return scene

    @contextmanager
    def _explaining_exit(self, run: Run | None = None) -> Iterator[None]:
        """Say what `sys.exit` has cut short. The exit code is 0 only if no output is missing."""
        try:
            yield
        except SystemExit as ending:
            recorded = self._values["record"] if run and run.steps else None
            missing = ", ".join(path for path in self._outputs if path != recorded)
            if not self._has_exited and (missing or not ending.code):
                loss = f", so it did not write {missing}" if missing else ""
                announce("Warning", printable(f"the scene ended the command with sys.exit{loss}"))
            self._has_exited = True
            raise SystemExit(ending.code or bool(missing)) from None

    @contextmanager
    def recorded(self, run: Run) -> Iterator[None]:
        """Keep the run's recording, if it has one, however the run ends.

        A run that never got to its first step leaves an older recording alone.
        """
        is_whole = False

        def save() -> None:
            if run.record is not None and (run.steps or is_whole):
                run.note_state()
                save_recording(run.record, self._values["record"])

        with rescued_by(save), self._explaining_exit(run):
            try:
                yield
                is_whole = run.is_over(watched=False)
            finally:
                save()


def _is_typed(option: Option) -> bool:
    source = click.get_current_context().get_parameter_source(option.name)
    return source == ParameterSource.COMMANDLINE


def _stored_value(option: Option, recording: Recording) -> Any:
    try:
        return option.check(recording.options.get(option.name, option.default))
    except (TypeError, ValueError, OverflowError):
        cause = f"is damaged: its value for {option.name} is not valid"
        raise FileError(f"{printable(recording.path)}: {cause}") from None


def _check_names(outputs: list[str]) -> None:
    taken = set()
    for path in outputs:
        # In lower case, since many disks take RACE.PNG and race.png for one file.
        real = os.path.realpath(path).lower()
        # `radar --record my.rdr` is an easy slip for `radar my.rdr --record FILE`.
        for entry in SCENES.values():
            if path.lower().endswith(entry.suffixes) or real.endswith(entry.suffixes):
                raise FileError(printable(f"{path}: is named like a map or script, not an output"))
        if real in taken:
            raise FileError(printable(f"{path}: is written by this run already"))
        taken.add(real)


def chosen_mode(values: dict[str, Any], for_window: bool) -> VideoMode:
    """The options, over the user's kept default if there is a window."""
    mode = VideoMode()
    if for_window:
        from retro3d.app.saved_mode import load_saved_mode

        try:
            mode = load_saved_mode()
        except FileError as error:
            announce("Warning", str(error))
    if values["res"]:
        mode = replace(mode, aspect=None)  # a kept shape belongs to the kept size
        if VideoMode(values["res"]).palette_name:
            mode = replace(mode, palette=None)
    typed = {name: values[name] for name in vars(mode) if values[name] is not None}
    return replace(mode, **typed)
