"""The whole evaluation of a cub3D: its parser, its window and its memory."""

import difflib
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from retro3d.errors import FileError, printable
from retro3d.grader import own_maps
from retro3d.grader.calibration import Setup, calibrate
from retro3d.grader.cases import Case, make_cases, plain_case, write_textures
from retro3d.grader.checklist import EITHER, Item, Result, Status, not_checked
from retro3d.grader.dialect import Dialect
from retro3d.grader.findings import group_runs
from retro3d.grader.leaks import ENDINGS, check_leaks
from retro3d.grader.trial import Run, Trial
from retro3d.grader.window.checks import CASE_OF, CASES, check_window

_WINDOW_STEPS = 25  # One check of the window takes about as long as this many cases.
_MILDEST = (Item.LEAKS, Item.ERROR_MESSAGE)
_NO_OWN_MAPS = "No folder is named like good or bad. Name yours with --good and --bad."
_NO_WINDOW = "It opens no window, so it is tested as a parser that accepts by ending with code 0."
_UNSEEN = "Its window is not looked at, so a map counts as accepted if it keeps running."
_NO_ROOM = "It accepts your own map, but none with our rows."


class Request(NamedTuple):
    """A Request is what the user asked for, beyond the program itself."""

    good: Sequence[str] = ()
    bad: Sequence[str] = ()
    only: Sequence[str] = ()  # the names of cases
    use_valgrind: bool = False


class Evaluation(NamedTuple):
    """An Evaluation holds all that was found."""

    setup: str  # sentences about the maps that the program was given, and how it accepts them
    runs: list[Run]
    results: list[Result]  # The worst come first.
    is_whole: bool  # If only some cases ran, a pass says little about its item.

    @property
    def findings(self) -> list[Result]:
        """Return the faults and notes. One that has no case only repeats a crash under its item."""
        found = (result for result in self.results if result.status in (Status.FAULT, Status.NOTE))
        return [result for result in found if result.cases]

    @property
    def has_fault(self) -> bool:
        return any(result.status == Status.FAULT for result in self.results)

    def checklist(self) -> dict[Item, list[Result]]:
        """Return the results of each item, in the subject's order. The first is its worst."""
        groups = {item: [result for result in self.results if result.item == item] for item in Item}
        return {item: results for item, results in groups.items() if results}

    def doubts(self, item: Item) -> list[str]:
        """Return what could not be checked of an item, and why."""
        results = [r for r in self.results if r.item == item and r not in self.findings]
        return [r.text for r in results if r.status in (Status.NOT_CHECKED, Status.NOTE)]

    def summary(self) -> str:
        worst = [results[0].status for results in self.checklist().values()]
        failed, unknown = worst.count(Status.FAULT), worst.count(Status.NOT_CHECKED)
        passed = len(worst) - failed - unknown
        tally = f"{passed} passed, {failed} failed, {unknown} not checked."
        return f"The checklist{' of the chosen cases alone' * (not self.is_whole)}: {tally}"


def evaluate(trial: Trial, request: Request, report: Callable[[float], None]) -> Evaluation:
    """Run every check, or those that `request.only` names. Failing maps stay in the folder."""
    home = own_maps.find_home(trial.program.path)
    maps = own_maps.find_maps(home, request.good, request.bad)
    setup = calibrate(trial, home, own_maps.likely_good(maps))
    dialect = setup.dialect
    cases = make_cases(dialect) + own_maps.own_cases(home, maps)
    endings = [plain_case(dialect)._replace(name=name, given=("plain.cub",)) for name in ENDINGS]
    if setup.is_in_place:
        cases, endings = own_maps.own_cases(home, maps), []
    write_textures(trial.program.folder, dialect)
    if request.only:
        _check_names(request.only, [*(case.name for case in cases + endings), *CASES])
        cases, endings = (_select(some, request.only) for some in (cases, endings))
    for case in cases:
        case.write(trial.program.folder)

    steps, total = count(1), len(cases) * (1 + request.use_valgrind) + _WINDOW_STEPS * len(CASE_OF)

    def on_run() -> None:
        report(min(next(steps) / total, 1))

    runs = [own_maps.review(run, dialect) for run in trial.run_all(cases, on_run)]
    results = group_runs(runs) + check_leaks(trial, runs, endings, request.use_valgrind, on_run)
    for result in _check_window(trial, setup, request.only):
        results.append(result)
        for _ in range(_WINDOW_STEPS):
            on_run()
    if not request.only:
        results += _what_is_left(setup, maps, runs)
    folders = (
        *(f"--good={path}" for path in request.good),
        *(f"--bad={path}" for path in request.bad),
    )
    results = [result._replace(options=result.options + folders) for result in results]
    order = list(Item)
    results.sort(key=lambda r: (r.status, r.item in _MILDEST, order.index(r.item)))
    trial.keep(runs, {name for r in results if r.status == Status.FAULT for name in r.cases})
    described = "\n".join([setup.describe(), *_caveats(trial)])
    return Evaluation(described, runs, results, is_whole=not request.only)


def _caveats(trial: Trial) -> list[str]:
    """Return what counts as accepting a map, if that is not a window."""
    if trial.plain and not trial.plain.has_window:
        return [_NO_WINDOW if trial.plain.has_ended else _UNSEEN]
    return []


def _select(cases: list[Case], names: Sequence[str]) -> list[Case]:
    return [case for case in cases if case.name in names]


def _check_names(names: Sequence[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            similar = difflib.get_close_matches(name, known, 1)
            hint = f"Did you mean '{similar[0]}'?" if similar else "--json lists them all."
            raise FileError(printable(f"No case is named '{name}'. {hint}"))


def _check_window(trial: Trial, setup: Setup, only: Sequence[str]) -> Iterator[Result]:
    items = [item for item, name in CASE_OF.items() if name in only or not only]
    if not (trial.plain and trial.plain.has_window):
        reason = trial.why_no_display or _NO_WINDOW
        yield from not_checked([Item.WINDOW] * (not only) + items, reason)
        return
    if not only:
        yield Result(Item.WINDOW, Status.PASSED, "It opens one for an ordinary map.")
    if setup.takes_our_rows:
        yield from check_window(trial.program, setup.dialect, only)
    else:
        yield from not_checked(items, _NO_ROOM)


def _what_is_left(setup: Setup, maps: dict[Path, str], runs: list[Run]) -> list[Result]:
    """Return why each item that has no result, or only a part of one, could not be checked."""
    labeled = sum(expect != EITHER for expect in maps.values())
    tried = sum(run.case.item == Item.OWN_MAPS for run in runs)
    left = not_checked([Item.OWN_MAPS], _NO_OWN_MAPS) if not labeled else []
    if tried < labeled:
        left += not_checked([Item.OWN_MAPS], f"Only {tried} of your {labeled} maps were tried.")
    if not setup.takes_our_rows:
        untried = {case.item for case in make_cases(Dialect())} - {run.case.item for run in runs}
        left += not_checked({Item.MAP_CELLS, Item.MAP_CLOSED, *untried} - {*CASE_OF}, _NO_ROOM)
    return left + own_maps.idle_refusals(runs)
