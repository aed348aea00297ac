"""Finding a map that a program accepts. Until there is one, its refusals prove nothing."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from retro3d.errors import FileError, printable, shorten
from retro3d.formats.source import read_bytes
from retro3d.grader.cases import ODD_NAME, Case, make_cases, plain_case
from retro3d.grader.checklist import ACCEPT, REJECT
from retro3d.grader.dialect import ROOM, TEXTURE_ENDINGS, TEXTURE_FOLDER, Dialect
from retro3d.grader.memory_reports import without_reports
from retro3d.grader.trial import Run, Trial
from retro3d.grader.verdicts import HANG

_MAX_HANGS = 5
_MAX_OWN_MAPS, _MAX_MAP_BYTES = 12, 2**20
_PATIENCE = 1.5  # The first run is the slowest, since nothing is cached yet.


class Setup(NamedTuple):
    dialect: Dialect
    linked: Path | None = None  # the folder whose files the scratch folder has links to
    source: str = ""  # the student's map that the dialect comes from
    is_in_place: bool = False  # It then accepts that map only under its own path.

    @property
    def takes_our_rows(self) -> bool:
        return self.dialect.room == ROOM and not self.is_in_place

    def describe(self) -> str:
        """Return a sentence that says what the program is given."""
        if self.is_in_place:
            return printable(f"It accepts {self.source} but no copy, so only your maps are tried.")
        dialect = self.dialect
        textures = f"{dialect.ending[1:].upper()} textures" if dialect.is_lettered else ""
        parts = [
            textures or "your own textures",
            "the R and S lines of the 2020 subject" * dialect.is_2020,
            "plain file names" * dialect.has_plain_names,
            "no final newline" * (not dialect.has_last_newline),
            "simple names for the maps" * dialect.has_simple_map_names,
            f"the elements of {self.source}" * bool(self.source),
            f"links to the files in {self.linked}" * bool(self.linked),
        ]
        return printable(f"It is tested with {', '.join(filter(None, parts))}.")


class NoMapAcceptedError(FileError):
    """The program accepted none of the maps that it was offered."""

    def __init__(self, message: str, run: Run) -> None:
        super().__init__(message)
        self.run = run


def calibrate(trial: Trial, home: Path, own_maps: list[Path]) -> Setup:
    """Return the first setup that the program accepts, and leave the scratch folder set up so."""
    tried: list[tuple[Setup, Run]] = []
    for setup in _setups(trial, home, own_maps):
        run = _try(trial, setup)
        if run.outcome.got == ACCEPT:
            trial.plain = run.outcome
            return setup if setup.is_in_place else _with_map_names(trial, setup)
        tried.append((setup, run))
        if sum(run.outcome.got == HANG for _, run in tried) == _MAX_HANGS:
            break
    raise NoMapAcceptedError(_explain(trial, tried), tried[0][1])


def _setups(trial: Trial, home: Path, own_maps: list[Path]) -> Iterator[Setup]:
    """Yield the setups to try. Those that differ least from today's subject come first."""
    folders = [None, *dict.fromkeys([home, trial.program.path.parent.resolve(), Path.cwd()])]
    choices = product(folders, (False, True), (False, True), (False, True), TEXTURE_ENDINGS)
    for folder, is_2020, is_plain, is_cut, ending in sorted(choices, key=lambda c: sum(c[1:4])):
        yield Setup(Dialect(ending, is_2020, is_plain, not is_cut), folder)
    for path in own_maps[:_MAX_OWN_MAPS]:
        source = os.path.relpath(path, home)
        with suppress(FileError):
            text = os.fsdecode(read_bytes(path, _MAX_MAP_BYTES))
            yield from (Setup(dialect, home, source) for dialect in Dialect.of_own_map(text))
    for path in own_maps[:_MAX_OWN_MAPS]:
        yield Setup(Dialect(is_lettered=False), home, os.path.relpath(path, home), is_in_place=True)


def _try(trial: Trial, setup: Setup) -> Run:
    plain = plain_case(setup.dialect)
    _prepare_folder(trial.program.folder, setup, plain)
    if setup.is_in_place:
        plain = plain._replace(given=(setup.source,), folder=setup.linked)
    # Wait as long as for a bad map, since every other verdict rests on this one.
    outcome = trial.run(plain._replace(expect=REJECT), _PATIENCE).outcome
    return Run(plain, outcome)


def _with_map_names(trial: Trial, setup: Setup) -> Setup:
    """Return the setup, with simple names for the maps if it is the name that gets one refused."""

    def is_refused(name: str) -> bool:
        case = plain_case(setup.dialect)._replace(name=name)
        case.write(trial.program.folder)
        run = trial.run(case)
        (trial.program.folder / case.file).unlink(missing_ok=True)
        return run.is_refused

    simple = replace(setup.dialect, has_simple_map_names=True)
    if is_refused(ODD_NAME) and not is_refused(simple.map_name(ODD_NAME)):
        return setup._replace(dialect=simple)
    return setup


def _prepare_folder(folder: Path, setup: Setup, plain: Case) -> None:
    shutil.rmtree(folder)
    folder.mkdir(mode=0o700)
    setup.dialect.write_textures(folder)
    plain.write(folder)
    if setup.linked:
        ours = {TEXTURE_FOLDER, *(case.file.rstrip("/") for case in make_cases(setup.dialect))}
        for entry in setup.linked.iterdir():
            with suppress(FileExistsError):
                if entry != folder and entry.name not in ours:
                    (folder / entry.name).symlink_to(entry)


def _explain(trial: Trial, tried: list[tuple[Setup, Run]]) -> str:
    """Return a message that says what was tried, and what the program did with it."""
    dialects = [setup.dialect for setup, _ in tried if not setup.source]
    own = {setup.source for setup, _ in tried} - {""}
    variants = [
        ", ".join(dict.fromkeys(dialect.ending[1:].upper() for dialect in dialects)) + " textures",
        "the R and S lines of the 2020 subject" * any(d.is_2020 for d in dialects),
        "plain file names" * any(d.has_plain_names for d in dialects),
        "no final newline" * any(not d.has_last_newline for d in dialects),
        "links to the project's files" * any(setup.linked for setup, _ in tried),
        f"{len(own)} of your own maps" * bool(own),
    ]
    answers = Counter(
        (run.outcome.detail, shorten(" ".join(without_reports(run.outcome.output).split()), 100))
        for _, run in tried
    )
    lines = [
        f"The program accepted none of {len(tried)} ordinary maps, so nothing can be tested.",
        f"These were tried: {'; '.join(filter(None, variants))}.",
        *(
            f"  On {count}, {detail}." + f" It said: {said}" * bool(said)
            for (detail, said), count in answers.most_common(4)
        ),
    ]
    if trial.why_no_display:
        lines.append(f"{trial.why_no_display} Without it, the program needs a display of yours.")
    lines.append("If it does accept a map of yours, name that map or its folder with --good.")
    return "\n".join(lines)
