"""Work on other threads while a window is running: compiling kernels and saving captures."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")
_THREAD_NAME = "retro3d-background"


def start(job: Callable[[], Result], must_finish: bool = False) -> Future[Result]:
    # The loop gives up the GIL in every kernel and SDL call, and by default a busy thread would
    # then keep it for 5 ms each time.
    sys.setswitchinterval(min(sys.getswitchinterval(), 0.0002))
    future: Future[Result] = Future()

    def work() -> None:
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, name=f"{_THREAD_NAME}-{must_finish}").start()
    return future


def wait_for_saves() -> bool:
    """Let the jobs that must finish do so. Returns whether any other is still running."""
    for thread in threading.enumerate():
        if thread.name == f"{_THREAD_NAME}-True":
            thread.join()
    return any(thread.name.startswith(_THREAD_NAME) for thread in threading.enumerate())
