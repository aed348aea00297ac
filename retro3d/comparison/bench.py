"""Timing every scene on this machine."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from itertools import product
from typing import Any

from retro3d.app.progress import progress_bar
from retro3d.app.run import Run
from retro3d.app.video_mode import HEADLESS_WINDOW, VideoMode, size_name
from retro3d.app.video_output import VideoOutput
from retro3d.comparison.timing import Timing, time_run, total
from retro3d.errors import DisplayError
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.registry import SCENES, build_default

STAGES = ("update", "draw", "hud", "look", "work", "present")


def bench(modes: Sequence[VideoMode], frames: int, headless: bool) -> list[dict[str, Any]]:
    """A row for each scene and setting. `work` is all of a frame but presenting it."""
    rows = []
    cases = list(product(SCENES, modes))
    with ExitStack() as stack, progress_bar("Timing") as report:
        present = None
        with suppress(DisplayError):
            present = None if headless else _open_window(stack)
        for name, mode in cases:
            video = VideoOutput(mode, HEADLESS_WINDOW)
            laps = time_run(Run(build_default(name), frames), video, present)
            timings = {stage: Timing.of(seconds) for stage, seconds in laps.items()}
            timings["work"] = total(laps, "update", "draw", "hud", "look")
            row: dict[str, Any] = {"scene": name, "res": size_name(mode.size(HEADLESS_WINDOW))}
            rows.append(row | {s: timings[s]._asdict() if s in timings else None for s in STAGES})
            report(len(rows) / len(cases))
    return rows


def _open_window(stack: ExitStack) -> Callable[[Framebuffer], None]:
    from retro3d.sdl.window import Window

    window = stack.enter_context(Window(vsync=False))  # waiting for the display is not work
    window.show((1280, 720))

    def present(frame: Framebuffer) -> None:
        if any(event.kind == "close" for event in window.events()):
            raise KeyboardInterrupt
        window.canvas.draw(frame, VideoMode.scale)
        window.canvas.flip()

    return present
