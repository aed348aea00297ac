"""The folders of good and bad maps that a student keeps, as test cases."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from retro3d.errors import FileError, printable
from retro3d.formats.cub.model import FACES
from retro3d.formats.cub.project import project_folders
from retro3d.formats.cub.reader import read_cub
from retro3d.formats.source import read_lines
from retro3d.grader.cases import Case
from retro3d.grader.checklist import ACCEPT, EITHER, REJECT, Item, Result, Status
from retro3d.grader.dialect import Dialect, value_of
from retro3d.grader.trial import Run

MAX_MAPS = 200  # of each kind
_BAD = re.compile(r"\b(bad|[iu]nvalid|incorrect|err|wrong|fail|broken|(not?|non|ko|ng)\b)")
_GOOD = re.compile(r"\b(good|valid|correct|working|ok\b)")


def find_home(program: Path) -> Path:
    """Return the folder that the student runs the program in, where its maps' paths start."""
    folder = program.parent.resolve()
    is_inside = folder.is_relative_to(Path.cwd())
    return Path.cwd() if is_inside and not any(_maps_under(folder)) else folder


def find_maps(home: Path, good: Iterable[str], bad: Iterable[str]) -> dict[Path, str]:
    """Return what is expected of each map: as the options say, or else as its folder is named."""
    named: dict[Path, str] = {}
    for expect, paths in (ACCEPT, good), (REJECT, bad):
        for path in paths:
            target = Path(path).resolve()
            maps = [target] if target.is_file() else sorted(target.rglob("*.cub"))
            if not maps:
                raise FileError(printable(f"{path}: there is no .cub file here"))
            named |= dict.fromkeys(maps, expect)
    found = sorted(_maps_under(home))
    if named:
        return dict.fromkeys(found, EITHER) | named
    return {path: _label(path.parent.relative_to(home)) for path in found}


def likely_good(maps: dict[Path, str]) -> list[Path]:
    """Return the maps that the program may well accept. The likeliest come first."""
    paths = (path for path, expect in maps.items() if expect != REJECT)
    return sorted(paths, key=lambda path: (maps[path] != ACCEPT, "bonus" in str(path).lower()))


def own_cases(home: Path, maps: dict[Path, str]) -> list[Case]:
    cases = []
    for expect, word in (ACCEPT, "good"), (REJECT, "bad"):
        for path in [path for path in maps if maps[path] == expect][:MAX_MAPS]:
            name = str(path.relative_to(home) if path.is_relative_to(home) else path)
            reason = f"you keep it as a {word} map"
            cases.append(Case(name, Item.OWN_MAPS, expect, reason, given=(name,), folder=home))
    return cases


def review(run: Run, dialect: Dialect) -> Run:
    """Return the run, but left open if the program goes against a label that is itself in doubt."""
    case = run.case
    is_against = run.is_refused if case.expect == ACCEPT else run.outcome.got == ACCEPT
    if not (case.folder and is_against):
        return run
    cub, report = read_cub(case.folder / case.name, strict=True)
    cause = report.errors[0].message if report.errors else ""
    if case.expect == REJECT:
        expect, reason = (EITHER, "it seems valid") if cub else (REJECT, cause)
    else:
        cause = cause or _why_unusable("\n".join([*report.lines, ""]), case.folder, dialect)
        expect, reason = (EITHER, cause) if cause else (ACCEPT, case.reason)
    return run._replace(case=case._replace(expect=expect, reason=reason))


def idle_refusals(runs: list[Run]) -> list[Result]:
    """Return a note if several bad maps lack all of their textures, as copied maps often do."""
    idle = 0
    for case in (run.case for run in runs if run.is_refused and run.case.expect == REJECT):
        with suppress(FileError):
            if case.folder:
                text = "\n".join(read_lines(case.folder / case.name))
                paths = [value_of(text, word) for word in FACES]
                idle += all(path and not os.path.isfile(case.folder / path) for path in paths)  # noqa: PTH113
    text = f"{idle} of your bad maps name only missing textures, so their refusal proves little."
    return [Result(Item.OWN_MAPS, Status.NOTE, text)] if idle > 1 else []


def _why_unusable(text: str, home: Path, dialect: Dialect) -> str:
    """Return why a valid map is not one for this program, or an empty string."""
    for path in (value_of(text, word) for word in FACES):
        if not os.path.isfile(home / path):  # noqa: PTH113
            return f"'{path}' is not found from the working folder"
        if dialect.is_lettered and not path.endswith(dialect.ending):
            return f"'{path}' is not a {dialect.ending} file"
    return "it lacks the lines of the 2020 subject" * dialect.is_2020


def _maps_under(root: Path) -> Iterator[Path]:
    for folder, names in project_folders(root):
        if not any(part.startswith("retro3d-test-") for part in folder.relative_to(root).parts):
            yield from (folder / name for name in names if name.endswith(".cub"))


def _label(folder: Path) -> str:
    """Return what the nearest folder with a telling name expects of the maps in it."""
    for name in reversed(folder.parts):
        words = " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+", name)).lower()
        if _BAD.search(words):
            return REJECT
        if _GOOD.search(words):
            return ACCEPT
    return EITHER
