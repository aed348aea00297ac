"""Keeping the global random numbers of a user's simulation apart from those of its drawing."""

import itertools
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

from retro3d.controls import Controls
from retro3d.scenes.base import Scene
from retro3d.sound.mixer import Mixer
from retro3d.sound.sound import Sound, made_if_users

# How often these are called depends on the display, the speakers and the command.
_OBSERVERS = ("draw", "draw_hud", "play_sounds", "demo_controls", "summarize_state")
_SPARE_GENERATOR = np.random.MT19937()
_SCENE_NUMBERS = itertools.count()


def random_restorer() -> Callable[[], None]:
    """A function that puts `random` and `numpy.random` back to where they are now."""
    of_python, of_numpy = random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002

    def restore() -> None:
        random.setstate(of_python)
        np.random.set_state(of_numpy)  # noqa: NPY002

    return restore


def seed_random(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002


@contextmanager
def _other_random_numbers(moment: tuple[int, ...]) -> Iterator[None]:
    of_python, of_numpy = random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002
    generator = get_bit_generator()
    set_bit_generator(_SPARE_GENERATOR)  # which is quicker to undo than a new state
    seed_random(hash((random.random(), *moment)) % 2**32)
    try:
        yield
    finally:
        random.setstate(of_python)
        set_bit_generator(generator)
        if of_numpy["has_gauss"]:  # normal numbers come in pairs, and the swap drops the second
            np.random.set_state(of_numpy)  # noqa: NPY002


class _PromptMixer:
    """Calls the function of a user's `Sound` as it is played, while the numbers are set aside."""

    def __init__(self, mixer: Mixer) -> None:
        self._mixer = mixer

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._mixer, name)

        def play(sound: Sound, *arguments: Any, **keywords: Any) -> None:
            member(made_if_users(sound), *arguments, **keywords)

        return play if name in ("play", "loop") else member


class IsolatedScene:
    """Stands in for a scene, so that observing it takes none of the simulation's random numbers.

    An observer's own numbers change with each step, and so one moment looks alike at every size.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene, self._number, self._steps = scene, next(_SCENE_NUMBERS), 0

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
        observe = _other_random_numbers(moment)(member)
        return (lambda mixer: observe(_PromptMixer(mixer))) if name == "play_sounds" else observe
