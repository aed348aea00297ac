"""Adapt a user's object to the `Scene` interface, with clear errors for common mistakes."""

import inspect
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, cast

from retro3d.argument_errors import check_type
from retro3d.controls import Action, Axis, Binding, Controls
from retro3d.scenes.base import Scene, SceneWithView

if TYPE_CHECKING:
    from retro3d.gfx.framebuffer import Framebuffer

_DEFAULT_BINDINGS = (
    Axis("forward", ("W", "S"), "forward", "-lefty"),
    Axis("strafe", ("D", "A"), "strafe", "leftx"),
    Axis("turn", ("Right", "Left"), "turn", "rightx"),
    Axis("pitch", ("Down", "Up"), "pitch", "righty"),
    Axis("roll", ("E", "Q"), "roll", "rightshoulder leftshoulder"),
    Action("use", ("Space",), "use", "a"),
)
_ATTRIBUTE_TYPES = {
    "title": str,
    "window_size": tuple[int, int] | None,
    "loop_steps": int | None,
    "notes": Sequence[str],
    "warnings": Sequence[str],
}
_METHODS = {"update": "update(self, controls, dt)", "draw": "draw(self, frame, blend=1.0)"}


class _SceneAdapter(Scene):
    """This wraps any object with `update` and `draw`, and perhaps `draw_hud` and `play_sounds`."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner
        self.bindings = getattr(inner, "bindings", _DEFAULT_BINDINGS)
        for name in ("draw_hud", "play_sounds"):
            if hasattr(inner, name):
                setattr(self, name, getattr(inner, name))

    def update(self, controls: Controls, dt: float) -> None:
        self._inner.update(controls, dt)

    def draw(self, frame: "Framebuffer", blend: float = 1.0) -> None:
        self._inner.draw(frame, blend)


def isolated(scene: Scene) -> Scene:
    """Wrap a user's scene so that its run is the same however often it is drawn or heard."""
    from retro3d.scenes.user.random_state import IsolatedScene

    is_bundled = isinstance(scene, SceneWithView) and type(scene).__module__.startswith("retro3d.")
    return scene if is_bundled else cast(Scene, IsolatedScene(scene))


def as_scene(given: Any) -> Scene:
    """Return a Scene for a scene, an object that works like one, or the class of either."""
    instance = given() if isinstance(given, type) else given
    name = type(instance).__name__
    for method, signature in _METHODS.items():
        try:
            inspect.signature(getattr(instance, method)).bind(None, None)
        except (AttributeError, TypeError):
            raise TypeError(f"{name} needs a method {signature}") from None
    scene = instance if isinstance(instance, Scene) else _SceneAdapter(instance)
    bindings = scene.bindings
    if not (isinstance(bindings, Iterable) and all(isinstance(b, Binding) for b in bindings)):
        raise TypeError(f"{name}.bindings must be a tuple of Axis and Action; one needs a comma")
    for attribute, annotation in _ATTRIBUTE_TYPES.items():
        check_type(f"{name}.{attribute}", getattr(scene, attribute), annotation)
    if callable(scene.finished):
        raise TypeError(f"{name}.finished must be a value or a property, not a method")
    return scene
