"""The viewer scene holds a model, and a camera that orbits it."""

from os import PathLike
from pathlib import Path

from retro3d.argument_errors import public
from retro3d.controls import Action, Axis, Controls
from retro3d.formats.models.reader import read_model
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import STEP, SceneWithView, check_blend, check_dt
from retro3d.scenes.models import bundled_file
from retro3d.scenes.viewer.camera import Orbit
from retro3d.scenes.viewer.options import BILINEAR, STYLE, STYLES, SUFFIXES, UP
from retro3d.scenes.viewer.view import ModelView, draw_labels

_SECONDS_PER_TURN = 8
_DEFAULT = "lighthouse"


@public
class Viewer(SceneWithView[ModelView]):
    """A Viewer shows a model file on a turntable."""

    _read_only = ("triangles", "bilinear")
    loop_steps = round(_SECONDS_PER_TURN / STEP)
    bindings = (
        Action("orbit", ("Mouse Left",), "drag to orbit; the wheel zooms"),
        Action("pan", ("Mouse Right", "Mouse Middle"), "drag to pan"),
        Axis("turn", ("Right", "Left"), "orbit", "leftx"),
        Axis("pitch", ("Down", "Up"), "orbit", "lefty"),
        Axis("forward", ("W", "S"), "zoom in, out", "righttrigger lefttrigger"),
        Axis("strafe", ("A", "D"), "pan", "-rightx"),
        Axis("rise", ("Q", "E"), "pan", "righty"),
        Action("style", ("T",), "textured, flat, wireframe", "x"),
        Action("spin", ("Space",), "turn by itself", "a"),
        Action("up", ("U",), "stand it up: Y or Z", "y"),
        Action("restart", ("R",), "frame it again", "b"),
    )

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        style: str = STYLE.default,
        up: str = UP.default,
        bilinear: bool = BILINEAR.default,
    ) -> None:
        self.style, self.up, self.bilinear = STYLE.check(style), UP.check(up), bool(bilinear)
        self._open(path)

    def _open(self, path: str | PathLike[str] | None) -> None:
        self.parts, self.warnings = bundled_file(_DEFAULT) if path is None else read_model(path)
        self._view = None
        self.name = Path(path or f"{_DEFAULT}.glb").name
        self.title = f"retro3d: {self.name}"
        self.triangles = sum(len(part.faces) for part in self.parts)
        self.restart()

    def restart(self) -> None:
        self.orbit = self.orbit_before = Orbit()
        self.is_spinning = True

    def open_dropped(self, path: str) -> bool:
        if is_model := Path(path).suffix.lower() in SUFFIXES:
            self._open(path)
            self.view.prepare(self.style, self.up)  # Do it while the window says that it is busy.
        return is_model

    def update(self, controls: Controls, dt: float) -> None:
        check_dt(dt)
        if "restart" in controls.pressed:
            self.restart()
        if "style" in controls.pressed:
            self.style = STYLES[(STYLES.index(self.style) + 1) % len(STYLES)]
        if "up" in controls.pressed:
            self.up = "y" if self.up == "z" else "z"
        self.orbit_before, self.orbit = self.orbit, self.orbit.moved(controls, dt)
        is_left_alone = self.orbit.yaw == self.orbit_before.yaw and "orbit" not in controls.held
        self.is_spinning = (self.is_spinning != ("spin" in controls.pressed)) and is_left_alone
        if self.is_spinning:
            self.orbit = self.orbit._replace(yaw=self.orbit.yaw - 360 / _SECONDS_PER_TURN * dt)

    def _make_view(self) -> ModelView:
        return ModelView(self.parts, self.bilinear)

    def draw(self, frame: Framebuffer, blend: float = 1.0) -> None:
        orbit = self.orbit_before.lerp(self.orbit, check_blend(blend))
        self.view.draw(frame, self.style, self.up, orbit)

    def draw_hud(self, frame: Framebuffer) -> None:
        draw_labels(frame, self.name, self.triangles, self.style)

    def summarize_state(self) -> dict[str, float | str]:
        return dict(self.orbit._asdict())
