"""Run slow jobs, such as loading a file or saving a GIF, on other threads than the window's."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from retro3d.app.precompile import stop_worker

Result = TypeVar("Result")

_running: dict[Future[Any], bool] = {}  # The value says whether the job must finish before exit.


def start(job: Callable[[], Result], must_finish: bool = False) -> Future[Result]:
    """Run a job on a new thread, and return its future."""
    future: Future[Result] = Future()

    def work() -> None:
        try:
            future.set_result(job())
        except BaseException as error:  # Include SystemExit, or the caller would wait forever.
            future.set_exception(error)
        finally:
            del _running[future]

    _running[future] = must_finish
    threading.Thread(target=work, name="retro3d-background").start()
    return future


def finish(everything: bool = False, timeout: float | None = None) -> bool:
    """Stop the compile worker, and wait for the jobs that must finish, or for `everything`.

    `timeout` is a timeout in seconds. Return whether any job is still running.
    """
    stop_worker()
    jobs = _running.copy()
    wait([future for future, must_finish in jobs.items() if must_finish or everything], timeout)
    return not all(future.done() for future in jobs)
