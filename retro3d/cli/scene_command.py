"""Build each scene's command from its entry, and run it in a window or headless."""

from functools import partial
from typing import Any

import click

from retro3d.app.precompile import assist_compiling
from retro3d.app.video_mode import HEADLESS_WINDOW, for_window
from retro3d.cli import options
from retro3d.cli.request import Request, chosen_mode
from retro3d.controls import Controls
from retro3d.formats.output import image_format, is_sound_file
from retro3d.scenes.entry import OutputFile, SceneEntry

_SAVE_HELP = (
    "Headless: write the last frame (.png, .bmp), the whole run (.gif) or its sound (.wav). "
    "Default save.bmp."
)


def scene_command(entry: SceneEntry) -> click.Command:
    run_options = options.run_options(_SAVE_HELP, save_type=OutputFile(image=True, sound=True))
    shared = [*options.WINDOW_OPTIONS, *run_options, options.ENLARGE]
    epilog = [entry.epilog, options.PRESET_LIST, options.example(entry.example)]
    return click.Command(
        entry.name,
        callback=partial(_run, entry),
        params=[*entry.params, *entry.report_params, *shared],
        help=entry.summary,
        epilog="\n\n".join(filter(None, epilog)),
    )


def _run(entry: SceneEntry, **values: Any) -> None:
    """Check the options, build the scene, run it, and write what was asked for."""
    assist_compiling()
    reports = {param.name: values[param.name] for param in entry.report_params if param.name}
    files = [values[p.name or ""] for p in entry.report_params if isinstance(p.type, OutputFile)]
    save, frames = values["save"], values["frames"]
    if values["enlarge"] and not save:
        raise click.UsageError("--enlarge changes what --save writes; add --save FILE.")
    saves_sound, volume = bool(save and is_sound_file(save)), options.chosen_volume(values)
    if saves_sound and volume == 0:
        raise click.UsageError("with no volume there is no sound to save.")
    request = Request(entry, values, [save, *files])
    wants_results = any(reports.values())
    is_headless = bool(values["headless"] or save or wants_results)
    run = request.start(frames, is_recorded=True)
    run.defers_exit = True
    scene = run.scene  # A restart replaces `run.scene`.
    if save and run.length is None and not (wants_results or saves_sound):
        # Save one seamless loop if the scene has one, or else just the first step.
        run.length = (image_format(save) == "GIF" and scene.loop_steps) or 1
    if is_headless and run.length is None and not scene.ends_unattended:
        raise click.UsageError("this run would never end; say how long it is with --frames N.")
    mode = for_window(chosen_mode(values, not is_headless), scene.window_size)
    with request.recorded(run):
        if saves_sound:
            from retro3d.app.headless import save_sound

            save_sound(run, lambda: run.step(Controls()), save, volume)
        elif is_headless:
            from retro3d.app.headless import run_headless

            window = values["window"] or scene.window_size or HEADLESS_WINDOW
            run_headless(run, mode, window, save, values["enlarge"])
        else:
            from retro3d.app.screens.single_view import play_in_window

            play_in_window(run, mode, values["window"], values["fullscreen"], volume)
    if entry.report:
        entry.report(run.scene, **reports)
    if run.exit:
        raise run.exit
