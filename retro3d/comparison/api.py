"""The `retro3d.compare` function, and saving its results, which the command does too."""

import copy
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from retro3d.app.run import Run
from retro3d.app.video_mode import VideoMode
from retro3d.argument_errors import check_type, public
from retro3d.comparison.plan import DEFAULT_FRAMES, make_plan
from retro3d.comparison.ranking import Row
from retro3d.errors import FileError, check_int, printable
from retro3d.formats.output import IMAGE_FORMATS, check_writable
from retro3d.formats.source import protecting_inputs, watching_reads
from retro3d.geometry.placement import Size
from retro3d.gfx.post.effects import EFFECTS
from retro3d.limits import MAX_STEPS
from retro3d.scenes.user.adapter import as_scene, isolated

if TYPE_CHECKING:
    from retro3d.comparison.results import Results

_Sizes = str | Size | Sequence[str | Size] | None
_Palette = str | os.PathLike[str] | None
_ENDINGS = (".html", ".htm", *IMAGE_FORMATS)
_OPTIONS = ("palette", *(effect.name for effect in EFFECTS), "aspect", "rows", "distance")


@public
def compare(
    scene: Any,
    res: _Sizes = None,
    window: _Sizes = None,
    frames: int = DEFAULT_FRAMES,
    budget: float | None = None,
    save: str | os.PathLike[str] | None = None,
    **options: Any,
) -> list[Row]:
    """Measure a scene in several video modes with no display, and return the rows of `--json`.

    `scene` is a class, a function that makes a scene, a scene, which is copied and left as it is,
    or the path of a picture or a model. `res` and `window` take one size or name, or a list. So do
    `palette` and each post effect, such as `scale` or `crt`. The other `options` are `aspect`,
    `rows` and `distance`.
    """
    from retro3d.comparison.results import Subject, measure
    from retro3d.scenes.user.random_state import random_restorer
    from retro3d.scenes.viewer.scene import Viewer, screenshot_of

    if unknown := options.keys() - _OPTIONS:
        raise TypeError(f"compare has no option {min(unknown)!r}; it takes {', '.join(_OPTIONS)}")
    check_type("aspect", options.get("aspect"), str | None)
    check_type("palette", options.get("palette"), _Palette | Sequence[_Palette])
    plan = make_plan(window, res, budget=budget, **options)
    check_int("frames", frames, 1, MAX_STEPS)
    if save is not None:
        with protecting_inputs(mode.palette for mode in plan.modes if mode.palette):
            check_writable(check_ending(os.fspath(save)))
    is_factory = isinstance(scene, type) or (callable(scene) and not hasattr(scene, "draw"))
    name = getattr(scene, "__name__", "")
    if not name.isidentifier():  # An instance, a lambda or a partial has no name to show.
        name = "make_scene" if is_factory else "scene"

    if isinstance(scene, str | os.PathLike):
        name = f"retro3d.Viewer({os.fspath(scene)!r})"
        scene = Viewer(scene)

    restore_random = random_restorer()

    def start(steps: int | None) -> Run:
        restore_random()  # Every mode must be measured on the same run.
        return Run(isolated(as_scene(scene() if is_factory else copy.deepcopy(scene))), steps)

    def command_for(mode: VideoMode) -> str:
        changed = {k: value for k, value in vars(mode).items() if value != getattr(VideoMode, k)}
        return _call("run", f"{name}()" if is_factory else name, changed)

    given = {"res": res, "window": window, "frames": frames, "budget": budget, **options}
    subject = Subject(start, command_for, _call("compare", name, given))
    with watching_reads([save]):
        run = start(frames)
        if screenshot := screenshot_of(run.scene):
            plan = make_plan(window, res, budget=budget, picture=screenshot.frame, **options)
            run.length = 1
            if save is not None:
                with protecting_inputs([screenshot.path]):
                    check_writable(save)
        results = measure(subject, plan, run)
        if save is not None:
            save_results(results, os.fspath(save))
    if results.objection:
        warnings.warn(results.objection, stacklevel=3)
    return results.rows


def _call(function: str, scene: str, arguments: dict[str, Any]) -> str:
    """Return the source text of a call, for the user to copy."""
    named = [f"{name}={value!r}" for name, value in arguments.items() if value is not None]
    return f"retro3d.{function}({', '.join([scene, *named])})"


def check_ending(path: str) -> str:
    if Path(path).suffix.lower() not in _ENDINGS:
        raise FileError(printable(f"{path}: the name must end in one of {', '.join(_ENDINGS)}"))
    return path


def save_results(results: "Results", path: str) -> None:
    """Save an HTML report, an animated grid or a contact sheet, by the file's extension."""
    from retro3d.comparison import report, sheet

    ending = Path(path).suffix.lower()
    if ending not in IMAGE_FORMATS:
        report.save_report(results, path)
    elif ending == ".gif":
        sheet.save_moving_grid(results, path)
    else:
        sheet.draw_sheet(results).save(path)
