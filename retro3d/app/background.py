"""Work on other threads while a window is running: compiling kernels and saving captures."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

Result = TypeVar("Result")
# The loop gives up the GIL in every kernel and SDL call, and by default a busy thread would then
# keep it for 5 ms each time.
_BUSY_SWITCH_INTERVAL, _USUAL_SWITCH_INTERVAL = 0.0002, sys.getswitchinterval()

_running: dict[Future[Any], bool] = {}  # and whether each must finish


def start(job: Callable[[], Result], must_finish: bool = False) -> Future[Result]:
    future: Future[Result] = Future()

    def work() -> None:
        try:
            future.set_result(job())
        except BaseException as error:  # even sys.exit, or whoever waits would wait for good
            future.set_exception(error)
        finally:
            del _running[future]
            if not _running:
                sys.setswitchinterval(_USUAL_SWITCH_INTERVAL)

    _running[future] = must_finish
    sys.setswitchinterval(_BUSY_SWITCH_INTERVAL)
    threading.Thread(target=work, name="retro3d-background").start()
    return future


def finish(everything: bool = False, patience: float | None = None) -> bool:
    """Wait for the jobs that must finish, or for all. Returns whether any is still running."""
    jobs = _running.copy()
    wait([future for future, must_finish in jobs.items() if must_finish or everything], patience)
    return not all(future.done() for future in jobs)
