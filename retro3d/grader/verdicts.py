"""Deciding whether a program accepted a map, from how it ends or how it behaves while running."""

import signal
from typing import NamedTuple

from retro3d.grader.cases import ACCEPT, REJECT
from retro3d.grader.processes import Process, Usage

CRASH, HANG, NO_ERROR_LINE = "crash", "hang", "no-error-line"
_FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)
_SANITIZER_REPORTS = ("ERROR: AddressSanitizer", "ERROR: UndefinedBehaviorSanitizer")
_MAX_MEMORY = 2**30
_MAX_LOAD_FACTOR = 10  # how many times longer a wait gets on a machine that is busy
_SUSPECT_FACTOR = 4  # how many times longer it gets before a running program is blamed
_IDLE_LOAD, _BUSY_LOAD = 0.3, 0.8


class Outcome(NamedTuple):
    """An Outcome is the verdict on one run, and the evidence for it."""

    got: str
    detail: str
    output: str
    seconds: float  # without those spent waiting for a core
    usage: Usage | None = None  # of a program that was still running

    @property
    def load(self) -> float:
        return self.usage.running / self.seconds if self.usage else 0.0


def judge(process: Process, expect: str, wait: float, plain: Outcome | None) -> Outcome | None:
    """Return the outcome, or None if it is too early to say. `plain` is that of an ordinary map."""
    code = process.poll()
    if code is not None:
        stays_open = bool(plain and plain.usage)
        return Outcome(*_judge_ending(process, code, stays_open), process.output, process.age)
    usage = process.usage()
    seconds = max(process.age - usage.queued, process.age / _MAX_LOAD_FACTOR)
    now = Outcome(ACCEPT, "it kept running", "", seconds, usage)
    if usage.memory > _MAX_MEMORY:
        now = now._replace(got=HANG, detail="it took more than 1 GB of memory")
    else:
        if symptom := _why_stuck(process, now, plain):
            now = now._replace(got=HANG, detail=symptom)
        if seconds < wait * (_SUSPECT_FACTOR if symptom or expect == REJECT else 1):
            return None
    return now._replace(output=process.output)


def _judge_ending(process: Process, code: int, stays_open: bool) -> tuple[str, str]:
    number = code - 128 if code - 128 in _FATAL_SIGNALS else -code  # a shell adds 128 to a signal
    if number > 0:
        return CRASH, f"it died of signal {number} ({signal.strsignal(number)})"
    if any(report in process.output for report in _SANITIZER_REPORTS):
        return CRASH, "its sanitizer reported an error"
    if process.has_error_line:
        return REJECT, "it printed Error"
    # A parser with no window yet ends quietly on a good map too.
    if code == 0 and not stays_open and not process.output.lower().startswith("error"):
        return ACCEPT, "it ended with code 0"
    return NO_ERROR_LINE, f"it ended with code {code} and no line of just 'Error'"


def _why_stuck(process: Process, now: Outcome, plain: Outcome | None) -> str:
    """Return why a running program seems to hang, or an empty string."""
    if process.has_error_line:
        return "it printed Error and did not end"
    if not (plain and plain.got == ACCEPT and now.usage) or now.usage.has_socket:
        return ""
    if plain.usage is None:
        return "it did not end, as it does on an ordinary map"
    if plain.usage.has_socket:
        return "it neither ended nor opened the display"
    if plain.load < _IDLE_LOAD and now.load > _BUSY_LOAD:
        return "it kept a core busy, and on an ordinary map it rests"
    return ""
