"""Keep the global random numbers of a user's simulation apart from those of its drawing."""

import itertools
import random
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

from retro3d.controls import Controls
from retro3d.scenes.base import Scene
from retro3d.sound.mixer import Mixer
from retro3d.sound.sound import Sound, generate_if_user_defined

# These methods only observe. How often they are called depends on the display and the command.
_OBSERVERS = ("draw", "draw_hud", "play_sounds", "demo_controls", "summarize_state")
_SPARE_GENERATOR = np.random.MT19937()
_SCENE_NUMBERS = itertools.count()


def random_restorer() -> Callable[[], None]:
    """Return a function that puts `random` and `numpy.random` back in their current state."""
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002

    def restore() -> None:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002

    return restore


def seed_random(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002


def _observe(
    moment: tuple[int, ...], method: Callable[..., Any], *arguments: Any, **keywords: Any
) -> Any:
    """Call `method` with random numbers seeded by `moment`, and then restore the simulation's."""
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002
    generator = get_bit_generator()
    set_bit_generator(_SPARE_GENERATOR)  # Swapping is quicker to undo than setting a state.
    seed_random(hash((random.random(), *moment)) % 2**32)
    try:
        return method(*arguments, **keywords)
    finally:
        random.setstate(python_state)
        set_bit_generator(generator)
        if numpy_state["has_gauss"]:  # Normal numbers come in pairs, and the swap drops the second.
            np.random.set_state(numpy_state)  # noqa: NPY002


class _EagerMixer:
    """This synthesizes a user's `Sound` at once, while the simulation's random state is saved."""

    def __init__(self, mixer: Mixer) -> None:
        self._mixer = mixer

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._mixer, name)

        def play(sound: Sound, *arguments: Any, **keywords: Any) -> None:
            member(generate_if_user_defined(sound), *arguments, **keywords)

        return play if name in ("play", "loop") else member


class IsolatedScene:
    """This proxy keeps a scene's drawing and sound from using the simulation's random numbers.

    Their own numbers are seeded by the step, so one moment looks the same at every resolution.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._number = next(_SCENE_NUMBERS)
        self._steps = 0

    def update(self, controls: Controls, dt: float) -> None:
        self._steps += 1
        self._scene.update(controls, dt)

    def update_many(self, controls: Controls, max_steps: int) -> int:
        steps = self._scene.update_many(controls, max_steps)
        self._steps += steps
        return steps

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._scene, name)
        if name not in _OBSERVERS or getattr(member, "__func__", None) is getattr(Scene, name):
            return member
        moment = self._number, self._steps, _OBSERVERS.index(name)
        observe = partial(_observe, moment, member)
        return (lambda mixer: observe(_EagerMixer(mixer))) if name == "play_sounds" else observe
