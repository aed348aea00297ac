"""Checking that a program frees its memory, with its own sanitizer or under valgrind."""

import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from retro3d.grader.cases import Case
from retro3d.grader.checklist import Item, Result, Status, count
from retro3d.grader.memory_reports import LOST, MISUSED, REACHABLE, Record, read_records
from retro3d.grader.program import Program
from retro3d.grader.trial import Run, Trial
from retro3d.grader.verdicts import CRASH
from retro3d.grader.window.ending import ask_to_end

#: These cases run the plain map and then end the program.
ENDINGS = {"leaks-after-esc": Item.ESCAPE, "leaks-after-close": Item.CLOSE_BUTTON}
_VALGRIND = ("valgrind", "--leak-check=full", "--show-leak-kinds=all", "--num-callers=40")
_VALGRIND_SECONDS = 60  # After this long, no further case starts.
_START_SECONDS, _END_SECONDS = 60, 30
_MAX_LOG_BYTES = 2**26
_MAX_SITES = 3
_HOW = "Build it with -g -fsanitize=address, or add --leaks to run it under valgrind."


class _Report(NamedTuple):
    name: str  # the case's
    records: list[Record]


def check_leaks(
    trial: Trial,
    runs: list[Run],
    endings: list[Case],
    use_valgrind: bool,
    on_run: Callable[[], None],
) -> list[Result]:
    """Judge the runs that ended by themselves, and those that Esc and the close button end."""
    ended = [run for run in runs if run.outcome.has_ended and run.outcome.got != CRASH]
    reports = [_Report(run.case.name, read_records(run.outcome.output)) for run in ended]
    if trial.program.has_sanitizer or any(report.records for report in reports):
        tool, cases = "its sanitizer", []
    elif not use_valgrind:
        return [Result(Item.LEAKS, Status.NOT_CHECKED, _HOW)]
    elif reason := _why_no_valgrind(trial.program):
        return [Result(Item.LEAKS, Status.NOT_CHECKED, reason)]
    else:
        tool, cases, reports = "valgrind", _most_varied_first(ended), []
    can_end = bool(trial.plain and trial.plain.has_window)
    deadline = time.monotonic() + _VALGRIND_SECONDS

    def measure(case: Case) -> _Report | None:
        is_in_time = time.monotonic() < deadline
        return _measure(trial, case, tool == "valgrind") if is_in_time else None

    reports += filter(None, trial.in_parallel(measure, endings * can_end + cases, on_run))
    options = ("--leaks",) * (tool == "valgrind")
    results = [result._replace(options=options) for result in _findings(reports)]
    measured = {report.name for report in reports}
    missed = {case.name for case in endings} - measured
    if missed and not (trial.plain and trial.plain.has_ended):
        cause = f"It did not end normally under {tool}." if can_end else trial.why_no_display
        text = f"Leaks after Esc or the close button are unknown. {cause}"
        results.append(Result(Item.LEAKS, Status.NOT_CHECKED, text, cases=tuple(sorted(missed))))
    elif not reports:
        results.append(Result(Item.LEAKS, Status.NOT_CHECKED, f"No run ended under {tool}."))
    text = (
        f"{len(reports)} of {count(len(ended + endings * can_end), 'run')} were checked by {tool}."
    )
    is_partial = any(case.name not in measured for case in cases)
    return [*results, Result(Item.LEAKS, Status.NOTE if is_partial else Status.PASSED, text)]


def _why_no_valgrind(program: Program) -> str:
    if not shutil.which("valgrind"):
        return "valgrind is not installed. On Linux, -fsanitize=address finds leaks too."
    if not program.contents.startswith(b"\x7fELF"):
        return "valgrind needs the compiled program itself, and not a script that starts it."
    return ""


def _most_varied_first(runs: list[Run]) -> list[Case]:
    """Order the cases so that each of the program's messages has its turn before time is up."""
    alike: dict[tuple[Item, str], list[Case]] = {}
    for run in runs:
        alike.setdefault((run.case.item, run.outcome.output), []).append(run.case)
    return [case for turn in zip_longest(*alike.values()) for case in turn if case]


def _measure(trial: Trial, case: Case, use_valgrind: bool) -> _Report | None:
    """Run a case to its end, and return what the tool reports. Return None if it does not end."""
    log = trial.program.folder / f"valgrind-{id(case)}.log"
    # Without the first setting, valgrind would download debug symbols for every library.
    prefix = ("env", "DEBUGINFOD_URLS=", *_VALGRIND, f"--log-file={str(log).replace('%', '%%')}")
    with trial.started(case, prefix if use_valgrind else ()) as (process, display):
        if display and case.name in ENDINGS:
            while process.wait(0.2) is None and process.seconds < _START_SECONDS:
                if display.is_drawn():
                    ask_to_end(process, display, ENDINGS[case.name], _END_SECONDS)
                    break
        else:
            process.wait(_START_SECONDS)
        is_normal, text = process.poll() is not None and not process.crash, process.output
    if use_valgrind and log.exists():
        with log.open(errors="replace") as file:
            text = file.read(_MAX_LOG_BYTES)
        log.unlink()
    is_complete = not use_valgrind or "HEAP SUMMARY" in text
    return _Report(case.name, read_records(text)) if is_normal and is_complete else None


def _findings(reports: list[_Report]) -> Iterator[Result]:
    def find(some: list[_Report], kind: str, is_own: bool = True) -> list[_Report]:
        def matches(record: Record) -> bool:
            return record.kind == kind and record.is_own == is_own and not record.is_library

        found = (_Report(name, list(filter(matches, records))) for name, records in some)
        return [report for report in found if report.records]

    def result(item: Item, status: Status, text: str, found: list[_Report]) -> Result:
        most = max(sum(record.size for record in records) for _, records in found)
        text = text.format(cases=count(len(found), "case"), size=count(most, "byte"))
        return Result(item, status, text + _sites(found), cases=tuple(name for name, _ in found))

    if found := find(reports, MISUSED):
        text = "On {cases} valgrind saw it read, write or free memory that is not its own."
        yield result(Item.CRASHES, Status.FAULT, text, found)
    if found := find([report for report in reports if report.name in ENDINGS], LOST):
        yield result(Item.LEAKS, Status.FAULT, "It leaks {size} when its window is closed.", found)
    if found := find([report for report in reports if report.name not in ENDINGS], LOST):
        yield result(Item.LEAKS, Status.FAULT, "On {cases} it leaks up to {size}.", found)
    if found := find(reports, REACHABLE):
        text = "On {cases} up to {size} are still reachable at exit, which some evaluators count."
        yield result(Item.LEAKS, Status.NOTE, text, found)
    if found := find(reports, LOST, is_own=False):
        text = "Up to {size} leak, but the report has no names to tell whose. Build it with -g."
        yield result(Item.LEAKS, Status.NOT_CHECKED, text, found)


def _sites(reports: list[_Report]) -> str:
    sites = Counter(site for _, records in reports for site in {r.site: 0 for r in records} if site)
    names = ", ".join(site for site, _ in sites.most_common(_MAX_SITES))
    more = f" and {len(sites) - _MAX_SITES} more" * (len(sites) > _MAX_SITES)
    return f" Look in {names}{more}." if sites else ""
