"""The viewer scene holds a model and a camera that orbits it, or else a picture."""

from os import PathLike
from pathlib import Path

from retro3d.argument_errors import public
from retro3d.controls import Action, Axis, Controls
from retro3d.errors import shorten
from retro3d.formats.models.reader import read_model
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.animation import clip_lengths, part_names, unknown_name
from retro3d.scenes.base import STEP, Scene, SceneWithView, check_blend, check_dt
from retro3d.scenes.models import bundled_path
from retro3d.scenes.viewer.camera import Orbit
from retro3d.scenes.viewer.options import (
    BILINEAR,
    CLIP,
    HIDE,
    NO_CLIP,
    PICTURE_SUFFIXES,
    STYLE,
    STYLES,
    SUFFIXES,
    UP,
)
from retro3d.scenes.viewer.screenshot import Screenshot
from retro3d.scenes.viewer.view import ModelView, Shown, draw_clip_list, draw_labels

_SECONDS_PER_TURN, _MAX_TURNS = 8, 8
_MAX_SPEED_CHANGE = 0.1
_MAX_LISTED_PARTS = 50
_DEFAULT = "lighthouse"


@public
class Viewer(SceneWithView[ModelView]):
    """A Viewer shows a model file on a turntable, and plays its animation clips.

    Given a picture, it shows that, whole and still.
    """

    _read_only = ("triangles", "bilinear", "animations", "clip")
    bindings = (
        Action("orbit", ("Mouse Left",), "drag to orbit; the wheel zooms"),
        Action("pan", ("Mouse Right", "Mouse Middle"), "drag to pan"),
        Axis("turn", ("Right", "Left"), "orbit", "leftx"),
        Axis("pitch", ("Down", "Up"), "orbit", "lefty"),
        Axis("forward", ("W", "S"), "zoom in, out", "righttrigger lefttrigger"),
        Axis("strafe", ("A", "D"), "pan", "-rightx"),
        Axis("rise", ("Q", "E"), "pan", "righty"),
        Action("style", ("T",), "textured, flat, wireframe", "x"),
        Action("next_clip", ("N",), "next animation", "rightshoulder"),
        Action("previous_clip", ("B",), "animation before", "leftshoulder"),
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
        clip: str | None = CLIP.default,
        hide: str | None = HIDE.default,
    ) -> None:
        self.style, self.up, self.bilinear = STYLE.check(style), UP.check(up), bool(bilinear)
        self._open(path, CLIP.check(clip), HIDE.check(hide))

    def _open(
        self, path: str | PathLike[str] | None, clip: str | None = None, hide: str | None = None
    ) -> None:
        source = bundled_path(_DEFAULT) if path is None else path
        is_picture = Path(source).suffix.lower() in PICTURE_SUFFIXES
        screenshot = Screenshot(source) if is_picture else None
        self.parts, self.warnings = ([], []) if screenshot else read_model(source)
        self.screenshot = screenshot
        self.animations = clip_lengths(self.parts) if self.parts else {}
        names = part_names(self.parts) if self.parts else []
        hidden = [hide] if hide in names else (hide or "").split(",")
        self._hidden = frozenset(name if name in names else name.strip() for name in hidden) - {""}
        for name in self._hidden.difference(names):
            raise unknown_name("hide", name, names)
        if clip is None:
            idle = sorted((name for name in self.animations if "idle" in name.lower()), key=len)
            clip = next(iter(idle or self.animations), None)
        elif clip != NO_CLIP and clip not in self.animations:
            raise unknown_name("clip", clip, self.animations)
        self._play(clip if clip in self.animations else None)
        clips = [f"{shorten(name)} ({length:.2f} s)" for name, length in self.animations.items()]
        self.notes = [f"Animations: {', '.join(clips)}"] if clips else []
        if 1 < len(names) <= _MAX_LISTED_PARTS:
            self.notes.append(f"Parts: {', '.join(map(shorten, names))}")
        self.notes += screenshot.notes if screenshot else []
        self._view = None
        self.name = Path(path or f"{_DEFAULT}.glb").name
        self.title = f"retro3d: {self.name}"
        self.triangles = sum(len(part.faces) for part in self.parts)
        self.restart()

    def _play(self, clip: str | None) -> None:
        self.clip = clip
        self._seconds = self._seconds_before = 0.0
        turns, self._speed = _fit_to_turns(0.0 if clip is None else self.animations[clip])
        self.loop_steps = 1 if self.screenshot else round(turns * _SECONDS_PER_TURN / STEP)

    def _shown(self) -> Shown:
        return Shown(self.style, self.up, self.clip, self._hidden)

    def restart(self) -> None:
        self._play(self.clip)
        self.orbit = self.orbit_before = Orbit()
        self.is_spinning = True

    def open_dropped(self, path: str) -> bool:
        suffix = Path(path).suffix.lower()
        # A PNG or a TIFF may be a heightmap, so a picture replaces only another picture.
        is_taken = suffix in SUFFIXES or bool(self.screenshot and suffix in PICTURE_SUFFIXES)
        if is_taken:
            self._open(path)
        if suffix in SUFFIXES:
            self.view.prepare(self._shown())  # Do it while the window says that it is busy.
        return is_taken

    def update(self, controls: Controls, dt: float) -> None:
        check_dt(dt)
        if "restart" in controls.pressed:
            self.restart()
        if "style" in controls.pressed:
            self.style = STYLES[(STYLES.index(self.style) + 1) % len(STYLES)]
        if "up" in controls.pressed:
            self.up = "y" if self.up == "z" else "z"
        if change := ("next_clip" in controls.pressed) - ("previous_clip" in controls.pressed):
            clips = [None, *self.animations]
            self._play(clips[(clips.index(self.clip) + change) % len(clips)])
        self.orbit_before, self.orbit = self.orbit, self.orbit.moved(controls, dt)
        is_left_alone = self.orbit.yaw == self.orbit_before.yaw and "orbit" not in controls.held
        self.is_spinning = (self.is_spinning != ("spin" in controls.pressed)) and is_left_alone
        if self.is_spinning:
            self.orbit = self.orbit._replace(yaw=self.orbit.yaw - 360 / _SECONDS_PER_TURN * dt)
        self._seconds_before = self._seconds
        self._seconds += dt * (self._speed if self.is_spinning else 1.0)

    def _make_view(self) -> ModelView:
        return ModelView(self.parts, self.bilinear)

    def draw(self, frame: Framebuffer, blend: float = 1.0) -> None:
        orbit = self.orbit_before.lerp(self.orbit, check_blend(blend))
        seconds = self._seconds_before + (self._seconds - self._seconds_before) * blend
        if self.screenshot:
            self.screenshot.draw(frame)
        else:
            self.view.draw(frame, self._shown(), orbit, seconds)

    def draw_hud(self, frame: Framebuffer) -> None:
        if self.screenshot:
            return  # A label would cover the picture's own HUD.
        draw_labels(frame, self.name, self.triangles, self.style)
        draw_clip_list(frame, list(self.animations), self.clip)

    def summarize_state(self) -> dict[str, float | str]:
        return dict(self.orbit._asdict())


def screenshot_of(scene: Scene) -> Screenshot | None:
    return scene.screenshot if isinstance(scene, Viewer) else None


def _fit_to_turns(clip_seconds: float) -> tuple[int, float]:
    """Return a number of turns, and the speed at which a clip ends together with the last one."""
    for turns in range(1, _MAX_TURNS + 1):
        plays = turns * _SECONDS_PER_TURN / max(clip_seconds, STEP)
        speed = max(round(plays), 1) / plays
        if abs(speed - 1) <= _MAX_SPEED_CHANGE:
            break
    return turns, speed
