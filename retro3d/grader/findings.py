"""Turning the runs of the parser's cases into a few results, one for each likely cause."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from retro3d.errors import shorten
from retro3d.grader.checklist import (
    ACCEPT,
    EITHER,
    REJECT,
    Item,
    Result,
    Status,
    count,
    not_checked,
)
from retro3d.grader.memory_reports import without_reports
from retro3d.grader.trial import Run
from retro3d.grader.verdicts import CRASH, HANG, NO_ERROR_LINE

_READS_LATE = (
    "It keeps a window open even for a file that does not exist. It may read the map only after a "
    "menu, so its window tells nothing about the map."
)
_MAX_REASONS = 3
_MAX_SEPARATE_ITEMS = 3  # A symptom that shows under more items than this is one habit.


def group_runs(runs: list[Run]) -> list[Result]:
    """Return the faults and notes, and a pass for each item that has no fault."""
    results = [*_failures(runs), *_wrong_verdicts(runs), *_error_messages(runs), *_choices(runs)]
    faulty = {result.item for result in results if result.status == Status.FAULT}
    if runs and Item.CRASHES not in faulty:
        results.append(Result(Item.CRASHES, Status.PASSED, f"{count(len(runs), 'case')} ran."))
    for item, group in _by_item(runs).items():
        failed = [run for run in group if run.outcome.got in (CRASH, HANG)]
        judged = sum(run.case.expect != EITHER for run in group)
        if failed and item not in faulty:
            text = f"It crashes or hangs on {len(failed)} of these {len(group)} cases."
            results.append(Result(item, Status.FAULT, text))
        elif judged and item not in faulty:
            results.append(Result(item, Status.PASSED, f"{count(judged, 'case')} passed."))
    if any(run.case.name == "file-missing" and _shows_window(run) for run in runs):
        unsure = {run.case.item for run in runs} - {Item.ARGUMENTS}
        results = [result for result in results if result.item not in unsure]
        results += not_checked(unsure, _READS_LATE)
    return results


def _shows_window(run: Run) -> bool:
    return run.outcome.got == ACCEPT and run.outcome.has_window


def _failures(runs: list[Run]) -> Iterator[Result]:
    """Yield the crashes and hangs. Those with one symptom and one item likely have one cause."""
    symptoms = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.outcome.got):
        if run.outcome.got in (CRASH, HANG):
            is_late = run.outcome.got == CRASH and _error_line(run) is not None
            symptoms[run.outcome.detail + " after its error message" * is_late].append(run)
    for symptom, alike in symptoms.items():
        groups = list(_by_item(alike).values())
        for group in [alike] if len(groups) > _MAX_SEPARATE_ITEMS else groups:
            text = f"On {count(len(group), 'case')} {symptom}: {_reasons(group)}."
            yield _result(Item.CRASHES, Status.FAULT, text, group)


def _wrong_verdicts(runs: list[Run]) -> Iterator[Result]:
    for item, group in _by_item(runs).items():
        if bad := [r for r in group if r.case.expect == REJECT and r.outcome.got == ACCEPT]:
            text = f"It accepts {count(len(bad), 'bad case')}: {_reasons(bad)}."
            yield _result(item, Status.FAULT, text, bad)
        if good := [run for run in group if run.case.expect == ACCEPT and run.is_refused]:
            text = f"It refuses {count(len(good), 'good case')}: {_reasons(good)}."
            yield _result(item, Status.FAULT, text, good)


def _error_messages(runs: list[Run]) -> Iterator[Result]:
    item = Item.ERROR_MESSAGE
    refused = [run for run in runs if run.is_refused and run.case.expect == REJECT]
    wrong = [run for run in refused if run.outcome.got == NO_ERROR_LINE]
    if wrong:
        said = without_reports(wrong[0].outcome.output).strip()
        example = (
            f"'{shorten(_error_line(wrong[0]) or said.splitlines()[-1])}'" if said else "nothing"
        )
        text = (
            f"{len(wrong)} of {count(len(refused), 'refusal')} lack a line of just 'Error', which "
            f"the subject asks for. On the first it prints {example}."
        )
        yield _result(item, Status.FAULT, text, wrong)
    elif refused:
        yield Result(item, Status.PASSED, f"{count(len(refused), 'refusal')} passed.")
    else:
        yield Result(item, Status.NOT_CHECKED, "It refused no bad map.")
    if bare := [run for run in refused if without_reports(run.outcome.output).strip() == "Error"]:
        text = f"On {count(len(bare), 'case')} no message follows 'Error' to say what is wrong."
        yield _result(item, Status.NOTE, text, bare)


def _choices(runs: list[Run]) -> Iterator[Result]:
    """Yield what the program does where it is free to choose."""
    for item, group in _by_item([run for run in runs if run.case.expect == EITHER]).items():
        refused = [run for run in group if run.is_refused]
        accepted = [run for run in group if run.outcome.got == ACCEPT]
        if item == Item.OWN_MAPS:
            if refused:
                text = f"It refuses {len(refused)} of your good maps, but perhaps with reason"
                yield _result(item, Status.NOTE, f"{text}: {_reasons(refused, 1)}.", refused)
            if accepted:
                text = f"It accepts {len(accepted)} of your bad maps, but so does `check --strict`."
                yield _result(item, Status.NOTE, text, accepted)
        elif item == Item.TEXTURE_SIZES and refused:
            text = f"It refuses some sizes, which the subject allows it to: {_reasons(refused)}."
            yield _result(item, Status.NOTE, text, refused)
        elif item == Item.LEFT_OPEN:
            text = f"It accepts {len(accepted)} and refuses {len(refused)}. Either is fine."
            yield Result(item, Status.PASSED, text)


def _by_item(runs: list[Run]) -> dict[Item, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[run.case.item].append(run)
    return groups


def _error_line(run: Run) -> str | None:
    lines = without_reports(run.outcome.output).splitlines()
    return next((line for line in lines if "error" in line.lower()), None)


def _reasons(runs: list[Run], most: int = _MAX_REASONS) -> str:
    reasons = Counter(shorten(run.case.reason, 120) for run in runs)
    shown = [reason for reason, _ in reasons.most_common(most)]
    return ("; ".join(shown) + "; and more" * (len(reasons) > most)).removesuffix(".")


def _result(item: Item, status: Status, text: str, runs: list[Run]) -> Result:
    names = tuple(run.case.name for run in runs)
    return Result(item, status, text, cases=names, output=runs[0].outcome.output)
