"""The `retro3d test` command, which checks a student's own cub3D."""

import json
import os
import shutil
import textwrap
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from retro3d.cli import options
from retro3d.cli.signals import saving_on_exit
from retro3d.cli.terminal import announce
from retro3d.errors import FileError, printable, shorten
from retro3d.formats.output import check_writable
from retro3d.grader.checklist import Result, Status
from retro3d.progress import progress_bar
from retro3d.scenes.options import Number

if TYPE_CHECKING:
    from retro3d.grader.evaluation import Evaluation
    from retro3d.grader.trial import Run

_COLORS = {Status.FAULT: "red", Status.NOTE: "yellow", Status.PASSED: "green"}
_WIDTH = 100
_FINDINGS_IN_FULL = 8  # Each later one gets a single line, so that the report fits a screen.


@click.command(
    "test", params=[options.JSON], epilog=options.example("retro3d test ./cub3D --leaks --save")
)
@click.argument("program")
@click.option(
    "--save",
    metavar="[FILE]",
    is_flag=False,
    flag_value="evaluation.html",
    help="Write one page with the pictures; to evaluation.html by default.",
)
@click.option("--leaks", is_flag=True, help="Look for leaks under valgrind.")
@click.option("--case", "only", multiple=True, metavar="NAME", help="Run only this case.")
@click.option("--good", multiple=True, metavar="FOLDER", help="Your maps that it must accept.")
@click.option("--bad", multiple=True, metavar="FOLDER", help="Your maps that it must refuse.")
@click.option(
    "--wait",
    type=Number(0.05, 600),
    default=1.0,
    metavar="SECONDS",
    help="Raise this for a program that is slow to start; 1 by default.",
)
@click.option("--jobs", type=click.IntRange(1, 64), metavar="N", help="Cases to run in parallel.")
@click.option("--keep", metavar="FOLDER", help="Make the scratch folder in this one.")
def test_program(
    program: str,
    save: str | None,
    leaks: bool,
    only: tuple[str, ...],
    good: tuple[str, ...],
    bad: tuple[str, ...],
    wait: float,
    jobs: int | None,
    keep: str | None,
    as_json: bool,
) -> None:
    """Check your own cub3D: its parser, picture, keys and memory."""
    if os.name != "posix":
        raise click.UsageError("this needs Linux or macOS, as cub3D does; WSL will do.")
    # NumPy's idle threads would spin, and take a core from the program under test.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from retro3d.grader.calibration import NoMapAcceptedError
    from retro3d.grader.evaluation import Request, evaluate
    from retro3d.grader.page import save_page
    from retro3d.grader.program import Program
    from retro3d.grader.trial import Trial

    if save is not None:
        if not save.lower().endswith((".html", ".htm")):
            raise click.UsageError(f"--save {save}: the name must end in .html.")
        check_writable(save)
    jobs = jobs or min(2 * (os.cpu_count() or 1), 8)  # A case spends half of its time waiting.
    tested = Program(_find(program), keep)
    try:
        with (
            closing(tested),
            saving_on_exit(tested.close),
            closing(Trial(tested, wait, jobs)) as trial,
            progress_bar("Testing") as report,
        ):
            evaluation = evaluate(trial, Request(good, bad, only, leaks), report)
    except NoMapAcceptedError as error:
        if as_json:
            click.echo(json.dumps([_run_as_json(error.run)], indent=2))
        raise
    if as_json:
        _print_json(evaluation)
    else:
        _print_report(evaluation, program)
    if tested.keeps_folder:
        where = f"The failing maps are in {tested.folder}, each with a .why file."
        click.echo(printable(where), err=as_json)
    if save:
        save_page(evaluation, program, save)
        click.echo(printable(f"Wrote {save}"), err=as_json)
    click.get_current_context().exit(int(evaluation.has_fault))


def _find(program: str) -> Path:
    path = Path(program if os.path.lexists(program) else shutil.which(program) or program)
    if not path.is_file():
        cause = "is a folder" if path.is_dir() else "does not exist; build it first"
    elif not os.access(path, os.X_OK):
        cause = "is not executable"
    else:
        return path
    raise FileError(printable(f"{program}: {cause}"))


def _run_as_json(run: "Run") -> dict[str, object]:
    return {"case": run.case.name, "expect": run.case.expect, "got": run.outcome.got, "ok": run.ok}


def _print_json(evaluation: "Evaluation") -> None:
    """Print a row for each run and for each other check. What was not checked goes to stderr."""
    faults = [result for result in evaluation.results if result.status == Status.FAULT]
    rows = {run.case.name: _run_as_json(run) for run in evaluation.runs}
    for result in evaluation.results:
        for name in result.cases if result.status != Status.NOT_CHECKED else ():
            got = "fault" if result in faults else "pass"
            row = rows.setdefault(name, {"case": name, "expect": "pass", "got": got, "ok": True})
            if result in faults:
                row |= {"ok": False, "why": row.get("why", result.text)}
    click.echo(json.dumps(list(rows.values()), indent=2))
    unchecked = [result for result in evaluation.results if result.status == Status.NOT_CHECKED]
    for reason in dict.fromkeys(result.text for result in unchecked):
        items = "; ".join(result.item.value for result in unchecked if result.text == reason)
        announce("Warning", printable(f"Not checked: {items}. {reason}"))


def _print_report(evaluation: "Evaluation", program: str) -> None:
    click.echo(evaluation.setup + "\n")
    for run in () if evaluation.is_whole else evaluation.runs:
        click.echo(f"{printable(run.case.name)}: {run.explain()}")
    for number, finding in enumerate(evaluation.findings):
        _print_finding(finding, program, is_brief=number >= _FINDINGS_IN_FULL)
    click.echo("\n" * bool(evaluation.findings), nl=False)
    _print_checklist(evaluation)
    click.echo(f"\n{evaluation.summary()}")


def _print_checklist(evaluation: "Evaluation") -> None:
    said: list[str] = []
    for item, (worst, *_) in evaluation.checklist().items():
        label = click.style(f"{worst.status.label:<12}", _COLORS.get(worst.status), bold=True)
        doubts = evaluation.doubts(item)
        is_repeated = bool(doubts) and doubts == said
        click.echo(label + item.value + " (for the same reason)" * is_repeated)
        if doubts and not is_repeated:
            click.echo(_wrap(" ".join(said := doubts), 14))


def _print_finding(finding: Result, program: str, is_brief: bool) -> None:
    label = click.style(f"{finding.status.label:<5}", _COLORS[finding.status], bold=True)
    if is_brief:
        case = f" ({finding.cases[0]})"
        click.echo(label + printable(shorten(finding.text, max(40, _WIDTH - 5 - len(case))) + case))
        return
    click.echo(label + _wrap(finding.text, 5).lstrip())
    click.secho(f"     {printable(finding.command(program))}", dim=True)


def _wrap(text: str, indent: int) -> str:
    lines = textwrap.wrap(printable(text), _WIDTH - indent, break_on_hyphens=False)
    return "\n".join(" " * indent + line for line in lines)
