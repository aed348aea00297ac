"""Run a scene with no window, as fast as the machine can, and save its images or its sound."""

from collections.abc import Callable, Iterator

from retro3d import limits
from retro3d.app.run import Run
from retro3d.app.video_mode import VideoMode, within_limits
from retro3d.app.video_output import VideoOutput
from retro3d.controls import Controls
from retro3d.errors import FileError, printable
from retro3d.formats.output import atomic_write, check_writable, image_format
from retro3d.formats.sound_files import write_wav
from retro3d.geometry.placement import Size
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.progress import progress_bar
from retro3d.scenes.base import STEP, Scene
from retro3d.sound.mixer import Mixer, volume_to_gain
from retro3d.sound.synth import RATE, Samples, sample_count

_STEPS_PER_GIF_FRAME = 2  # 30 frames a second: evenly spaced, and under a GIF's limit of 50


def renderer(
    scene: Scene, mode: VideoMode, window: Size, enlarge: bool
) -> Callable[[], Framebuffer]:
    """Return a function that draws the scene. With `enlarge`, it upscales as a window would."""
    video = VideoOutput(mode, within_limits(window))

    def render() -> Framebuffer:
        video.draw(scene)
        if enlarge:
            return video.enlarged(video.finish())
        return video.finish(rows=video.frame.height)

    return render


def run_headless(
    run: Run, mode: VideoMode, window: Size, save: str | None, enlarge: bool = False
) -> None:
    """Take the run to its end, and write its last frame, or a GIF of it all, to `save`."""
    render = renderer(run.scene, mode, window, enlarge)

    def step() -> None:
        run.step(Controls())

    if save and image_format(save) == "GIF":
        save_gif(run, step, render, save)
        return
    if run.length is None and run.record is None:
        _skip_to_the_end(run.scene)
    else:
        may_skip_frames = save or run.is_replay or run.record is not None
        for taken in _steps(run, run.fast_forward if may_skip_frames else step, 1):
            if run.length and taken == 1 and not save:  # Draw too, so that timings count it.
                render()
    if save:
        render().save(save)


def _skip_to_the_end(scene: Scene) -> None:
    with progress_bar("Running") as report:
        while not scene.finished:
            report(scene.skip_ahead())
    scene.update(Controls(), 0)  # This lets the camera catch up.


def save_gif(
    run: Run, step: Callable[[], None], render: Callable[[], Framebuffer], path: str
) -> None:
    """Take the run to its end, and write it as an animated GIF."""
    from retro3d.formats.gif import write_gif

    batches = [1] if run.is_over(watched=False) else _steps(run, step, _STEPS_PER_GIF_FRAME)
    with atomic_write(path) as file:
        write_gif(file, ((render().to_image(), steps * STEP) for steps in batches))
        check_writable(path)  # The scene may have read the file in the meantime.


def save_sound(run: Run, step: Callable[[], None], path: str, volume: int | None = None) -> None:
    """Take the run to its end, and write a WAV file with exactly 1/60 s of sound for each step."""
    mixer = Mixer()
    mixer.gain = volume_to_gain(100 if volume is None else volume)

    def check_length(steps: int) -> None:
        if steps * STEP > limits.SAVED_SOUND_HOURS * 3600:
            cause = f"would be longer than the limit of {limits.SAVED_SOUND_HOURS} hours"
            raise FileError(printable(f"{path}: {cause}; shorten the run with --frames"))

    def blocks() -> Iterator[Samples]:
        for _ in _steps(run, step, 1):
            check_length(run.steps)
            if run.has_just_restarted:
                mixer.stop()
            run.scene.play_sounds(mixer)
            mixer.end_step()
            if run.is_over(watched=False):
                mixer.gain = 0  # Fade out, so that the file does not end on a click.
            yield mixer.mix(sample_count(STEP))
        check_writable(path)  # The scene may have read the file in the meantime.

    if not run.scene.ends_unattended:
        check_length(run.length or 0)
    write_wav(path, blocks(), RATE)


def _steps(run: Run, step: Callable[[], None], batch_size: int) -> Iterator[int]:
    """Take the run to its end in batches, and yield the number of steps in each."""
    with progress_bar("Running") as report:
        while not run.is_over(watched=False):
            before = run.steps
            while run.steps < before + batch_size and not run.is_over(watched=False):
                step()
            report(run.steps / run.length if run.length else 0)
            yield run.steps - before
