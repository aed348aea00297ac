"""`retro3d.run` shows a scene in a window, and `retro3d.render` draws one without a display."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from retro3d.app import background
from retro3d.app.headless import renderer, save_gif, save_sound
from retro3d.app.run import Run
from retro3d.app.video_mode import HEADLESS_WINDOW, VideoMode, for_window, parse_size, size_name
from retro3d.argument_errors import check_type, public
from retro3d.controls import Controls
from retro3d.errors import check_int
from retro3d.formats.output import check_writable, image_format, is_sound_file
from retro3d.formats.source import watching_reads
from retro3d.geometry.placement import Size
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.limits import MAX_STEPS
from retro3d.scenes.base import Scene
from retro3d.scenes.user.adapter import as_scene, isolated
from retro3d.scenes.user.program import hand_over

_DEFAULT_CLIP_STEPS = 120


def _mode(res: str | Size | None, video: dict[str, Any]) -> VideoMode:
    if video.get("palette") is not None:
        check_type("palette", video["palette"], str | os.PathLike)
        video["palette"] = os.fspath(video["palette"])
    return VideoMode(res if res is None or isinstance(res, str) else size_name(res), **video)


def _size(window: Size | None) -> Size | None:
    return parse_size(size_name(window)) if window else None


@public
def run(
    scene: Any,
    res: str | Size | None = None,
    window: Size | None = None,
    fullscreen: bool = False,
    frames: int | None = None,
    volume: int | None = None,
    developer_keys: bool = True,
    **video: Any,
) -> None:
    """Open the window on a scene, until it is closed or `frames` steps have passed.

    `video` takes the command line's video options, such as `palette` and `dither`. `volume` is from
    0 to 100. Without `developer_keys`, a player can't change the video mode, capture the screen, or
    open a bundled scene by dropping a file.

    Call this from the main thread. It raises DisplayError if there is no display.
    """
    hand_over(scene)

    from retro3d.app.screens.single_view import play_in_window

    def build() -> Scene:
        return isolated(as_scene(scene))

    frames = None if frames is None else check_int("frames", frames, 0, MAX_STEPS)
    run = Run(build(), frames, rebuild=build if isinstance(scene, type) else None)
    volume = None if volume is None else check_int("volume", volume, 0, 100)
    play_in_window(run, _mode(res, video), _size(window), fullscreen, volume, developer_keys)
    background.finish(everything=True)


@public
def render(
    scene: Any,
    path: str | os.PathLike[str] | None = None,
    frames: int | None = None,
    res: str | Size | None = None,
    window: Size | None = None,
    controls: Controls | Callable[[int], Controls] | None = None,
    **video: Any,
) -> Framebuffer:
    """Take `frames` steps with no display, and return the last frame.

    `path` gets that frame or, if it is a GIF or a WAV, the whole run. By default a still image
    takes no step, and a clip two seconds. A `window` upscales as a window of that size would.
    `controls` is the input of every step, or a function from a step's number to its input.
    """
    with watching_reads([path] if path is not None and Path(path).exists() else []):
        return _render(isolated(as_scene(scene)), path, frames, _mode(res, video), window, controls)


def _render(
    scene: Scene,
    path: str | os.PathLike[str] | None,
    frames: int | None,
    mode: VideoMode,
    window: Size | None,
    controls: Controls | Callable[[int], Controls] | None,
) -> Framebuffer:
    name = "" if path is None else os.fspath(path)
    is_clip = path is not None and (is_sound_file(name) or image_format(name) == "GIF")
    steps = (
        ((scene.loop_steps or _DEFAULT_CLIP_STEPS) if is_clip else 0) if frames is None else frames
    )
    run = Run(scene, check_int("frames", steps, 0, MAX_STEPS))
    run.defers_exit = True
    mode = for_window(mode, scene.window_size)
    size = _size(window) or scene.window_size or HEADLESS_WINDOW
    draw = renderer(run.scene, mode, size, enlarge=bool(window))
    if path is not None:
        check_writable(path)

    def step() -> None:
        given = controls(run.steps) if callable(controls) else controls
        if not isinstance(given, Controls | None):
            raise TypeError(f"controls must be or give a Controls, not {type(given).__name__}")
        run.step(given or Controls())

    if is_sound_file(name):
        save_sound(run, step, name)
    elif is_clip:
        save_gif(run, step, draw, name)
    while not run.is_over(watched=False):
        step()
    frame = draw()
    if path is not None and not is_clip:
        frame.save(path)
    if run.exit:
        raise run.exit
    return frame
