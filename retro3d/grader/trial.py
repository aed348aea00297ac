"""Running a program on test cases, several at once, each on a private display."""

import os
import shlex
import shutil
import textwrap
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from retro3d.errors import DisplayError, printable
from retro3d.grader.cases import Case
from retro3d.grader.checklist import ACCEPT, EITHER, REJECT, Item, excerpt
from retro3d.grader.dialect import write_new
from retro3d.grader.program import Process, Program
from retro3d.grader.verdicts import CRASH, HANG, NO_ERROR_LINE, Outcome, watch
from retro3d.grader.window.display import PrivateDisplay, why_no_display

Answer = TypeVar("Answer")


class Run(NamedTuple):
    """A Run is a case and what the program did with it."""

    case: Case
    outcome: Outcome

    @property
    def is_refused(self) -> bool:
        return self.outcome.got in (REJECT, NO_ERROR_LINE)

    @property
    def ok(self) -> bool:
        """Return whether the verdict is right. The subject allows no crash or hang on any file."""
        got = self.outcome.got
        return got not in (CRASH, HANG) and self.case.expect in (EITHER, got)

    def explain(self) -> str:
        """Return some lines on what was expected, what happened and what the program printed."""
        verb = {ACCEPT: "must accept", REJECT: "must refuse", EITHER: "may accept or refuse"}
        return (
            f"It {verb[self.case.expect]} this, since {printable(self.case.reason)}.\n"
            f"Here {self.outcome.detail}, and its terminal shows:\n"
            f"{textwrap.indent(excerpt(self.outcome.output or '(nothing)'), '    ')}\n"
        )


class Trial:
    """A Trial runs cases in the program's scratch folder. Always `close` it."""

    def __init__(self, program: Program, wait: float, jobs: int) -> None:
        self.program, self.wait, self.jobs = program, wait, jobs
        self.plain: Outcome | None = None  # what the program does with an ordinary map
        self.why_no_display = why_no_display()
        try:
            self._idle_displays = [] if self.why_no_display else [PrivateDisplay()]
        except DisplayError as error:
            self._idle_displays, self.why_no_display = [], str(error)

    @contextmanager
    def started(
        self, case: Case, prefix: Sequence[str] = ()
    ) -> Iterator[tuple[Process, PrivateDisplay | None]]:
        """Start the program on a case, with a display that no other run is using."""
        with self._display() as display:
            env = display.environment if display else {}
            with self.program.start(case.arguments, env, prefix, case.folder) as process:
                yield process, display

    def run(self, case: Case, patience: float = 1) -> Run:
        with self.started(case) as (process, display):
            wait = patience * self.wait
            outcome = watch(process, display, case.expect, wait, self.plain, self.program)
        is_misnamed = case.item == Item.OWN_MAPS and Path(case.name).suffix != ".cub"
        if (case.item == Item.ARGUMENTS or is_misnamed) and outcome.got == NO_ERROR_LINE:
            # The subject asks for "Error" about a file's contents. Here a usage line will do.
            outcome = outcome._replace(got=REJECT)
        return Run(case, outcome)

    def run_all(self, cases: list[Case], on_run: Callable[[], None]) -> list[Run]:
        """Return a run of each case, in their order."""
        bad = [case for case in cases if case.expect == REJECT]
        runs = self.in_parallel(self.run, bad, on_run)
        # A program that is slow to refuse gets as long to refuse a good map.
        times = sorted(run.outcome.seconds for run in runs if run.is_refused)
        if times and self.why_no_display:
            self.wait = max(self.wait, 1.5 * times[len(times) * 9 // 10])
        runs += self.in_parallel(self.run, [case for case in cases if case not in bad], on_run)
        self._confirm_hangs(runs)
        return sorted(runs, key=lambda run: cases.index(run.case))

    def in_parallel(
        self, job: Callable[[Case], Answer], cases: list[Case], on_done: Callable[[], None]
    ) -> list[Answer]:
        answers = []
        with ThreadPoolExecutor(self.jobs) as pool:
            for answer in pool.map(job, cases):
                answers.append(answer)
                on_done()
        return answers

    def keep(self, runs: list[Run], names: set[str]) -> None:
        """Keep the maps with these names, each with a .why file beside it. Delete the others."""
        needed = {word for run in runs if run.case.name in names for word in run.case.arguments}
        for run in (run for run in runs if not run.case.folder):
            file = self.program.folder / run.case.file
            if run.case.name in names:
                self.program.keeps_folder = True
                command = shlex.join([str(self.program.path), *run.case.arguments])
                why = (
                    f"{run.explain()}\n(cd {shlex.quote(str(self.program.folder))} && {command})\n"
                )
                write_new(self.program.folder / f"{run.case.name}.why", os.fsencode(why))
            elif file.name not in needed:
                with suppress(OSError):
                    shutil.rmtree(file) if file.is_dir() else file.unlink()

    def close(self) -> None:
        while self._idle_displays:
            self._idle_displays.pop().close()

    @contextmanager
    def _display(self) -> Iterator[PrivateDisplay | None]:
        if self.why_no_display:
            yield None
            return
        try:
            display = self._idle_displays.pop()
        except IndexError:
            display = PrivateDisplay()
        try:
            display.reset()
            yield display
        finally:
            self._idle_displays.append(display)

    def _confirm_hangs(self, runs: list[Run]) -> None:
        """Repeat hanging cases alone until one hangs again, since a busy machine looks the same."""
        confirmed = set()
        for index, run in enumerate(runs):
            if run.outcome.got == HANG and run.outcome.detail not in confirmed:
                runs[index] = again = self.run(run.case, patience=2)
                confirmed.add(again.outcome.detail)
