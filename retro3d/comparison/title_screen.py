"""Telling whether a scripted run ever gets past a game's title screen."""

from collections.abc import Callable, Sequence
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from retro3d.app.run import Run
from retro3d.comparison.sharing import advance
from retro3d.controls import Action, Axis, Controls
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import STEP

# Only actions on these keys are tried, since another might quit the game or save over a file.
_START_KEYS = {"Return", "Space", "Mouse Left"}
_STEER = Controls(forward=1, strafe=1, turn=1)
_TRIAL_STEPS = 45  # This is long enough for a title to fade.
_TRIAL_SIZE = 160, 90
_MOST = 0.5  # of the pixels. Starting a game changes more than this, and a jump or a shot less.
Pixels = NDArray[np.uint32]


class Activity(Enum):
    MOVING = auto()
    STILL = auto()  # It shows a world, in which nothing happens.
    UNSURE = auto()  # It moves, but ignores its steering, and some untried key may start it.
    WAITING = auto()  # It shows only a title screen.


def find_activity(start: Callable[[], Run]) -> Activity:
    """Play on from the end of the script in a few ways, and see what the scene responds to."""

    def after(*inputs: Controls) -> Pixels:
        return _play_on(start(), inputs)

    run = start()
    actions = [each for each in run.scene.bindings if isinstance(each, Action)]
    starters = frozenset(each.name for each in actions if _START_KEYS & {*each.keys})
    worlds = []
    for share in 0.1, 0.37, 1:  # Uneven steps keep a motion that repeats from seeming still.
        advance(run, max(round(share * (run.length or 0)), 1))
        worlds.append(_draw(run, has_hud=False))
    idle = _play_on(run, [Controls()])
    is_still = all((world == _draw(run, has_hud=False)).all() for world in worlds)
    activity = Activity.STILL if is_still else Activity.MOVING
    if is_still and not np.ptp(worlds[0]):
        return Activity.WAITING  # There is one flat color to judge.
    if not actions or (after(_STEER) != idle).any():
        return activity  # Nothing could start it, or the player already has control.
    if starters:
        press = Controls(pressed=starters, held=starters)
        started = after(press, Controls())
        if (after(press, _STEER) != started).any():
            return Activity.WAITING
        # A key that switches between views changes the picture again at a second press.
        if (
            (started != idle).mean()
            > _MOST
            > (after(press, Controls(), press, Controls()) != started).mean()
        ):
            return Activity.WAITING
    if len(starters) == len(actions):
        return activity  # Every action has been tried.
    if is_still:
        return Activity.WAITING
    # A simulation that is only watched has no steering to ignore.
    has_steering = any(isinstance(each, Axis) for each in run.scene.bindings)
    return Activity.UNSURE if has_steering else activity


def _play_on(run: Run, inputs: Sequence[Controls]) -> Pixels:
    """Finish the script, give each input for one step and hold the last, and return the frame."""
    advance(run, run.length or 0)
    for step in range(_TRIAL_STEPS):
        run.scene.update(inputs[min(step, len(inputs) - 1)], STEP)
    return _draw(run, has_hud=True)


def _draw(run: Run, has_hud: bool) -> Pixels:
    frame = Framebuffer(*_TRIAL_SIZE)
    run.scene.draw(frame, 1.0)
    if has_hud:
        run.scene.draw_hud(frame)
    return frame.pixels & np.uint32(0xFFFFFF)
