"""From whatever a user hands over to a `Scene`, with the usual slips named."""

import inspect
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, cast

from retro3d.controls import Action, Axis, Binding, Controls
from retro3d.scenes.base import Scene, SceneWithView
from retro3d.slips import check_type

if TYPE_CHECKING:
    from retro3d.gfx.framebuffer import Framebuffer

_USUAL_BINDINGS = (
    Axis("forward", ("W", "S"), "forward", "-lefty"),
    Axis("strafe", ("D", "A"), "strafe", "leftx"),
    Axis("turn", ("Right", "Left"), "turn", "rightx"),
    Axis("pitch", ("Down", "Up"), "pitch", "righty"),
    Axis("roll", ("E", "Q"), "roll", "rightshoulder leftshoulder"),
    Action("use", ("Space",), "use", "a"),
)
_SETTINGS = {
    "title": str,
    "window_size": tuple[int, int] | None,
    "loop_steps": int | None,
    "notes": Sequence[str],
    "warnings": Sequence[str],
}
_METHODS = {"update": "update(self, controls, dt)", "draw": "draw(self, frame, blend=1.0)"}


class _PlainScene(Scene):
    """Any object with `update` and `draw`, and perhaps `draw_hud` and `play_sounds`."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner
        self.bindings = getattr(inner, "bindings", _USUAL_BINDINGS)
        for name in ("draw_hud", "play_sounds"):
            if hasattr(inner, name):
                setattr(self, name, getattr(inner, name))

    def update(self, controls: Controls, dt: float) -> None:
        self._inner.update(controls, dt)

    def draw(self, frame: "Framebuffer", blend: float = 1.0) -> None:
        self._inner.draw(frame, blend)


def isolated(scene: Scene) -> Scene:
    """The scene, with a run that is the same however often it is drawn or heard."""
    from retro3d.scenes.own.chance import IsolatedScene

    is_bundled = isinstance(scene, SceneWithView) and type(scene).__module__.startswith("retro3d.")
    return scene if is_bundled else cast(Scene, IsolatedScene(scene))


def as_scene(given: Any) -> Scene:
    """`given` is a scene, an object that works like one, or the class of either."""
    thing = given() if isinstance(given, type) else given
    name = type(thing).__name__
    for method, form in _METHODS.items():
        try:
            inspect.signature(getattr(thing, method)).bind(None, None)
        except (AttributeError, TypeError):
            raise TypeError(f"{name} needs a method {form}") from None
    scene = thing if isinstance(thing, Scene) else _PlainScene(thing)
    bindings = scene.bindings
    if not (isinstance(bindings, Iterable) and all(isinstance(b, Binding) for b in bindings)):
        raise TypeError(f"{name}.bindings must be a tuple of Axis and Action; one needs a comma")
    for setting, annotation in _SETTINGS.items():
        check_type(f"{name}.{setting}", getattr(scene, setting), annotation)
    if callable(scene.finished):
        raise TypeError(f"{name}.finished must be a value or a property, not a method")
    return scene
