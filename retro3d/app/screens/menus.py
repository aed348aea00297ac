"""The menu of a paused scene, and the rows that it shares with the launcher's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeVar

from retro3d.app.audio import Audio
from retro3d.app.saved_mode import save_volume
from retro3d.app.video_mode import MAX_SUPERSAMPLING, VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.errors import FileError
from retro3d.events import Event
from retro3d.geometry.placement import SCALE_MODES
from retro3d.ui.menu import Item, Menu, setting

Choice = TypeVar("Choice")
_VOLUME_STEP = 10
_SHADE = 0.88  # enough to hide the HUD under the menu


class HasMode(Protocol):
    mode: VideoMode


def cycle(choices: Sequence[Choice], current: Choice, by: int = 1) -> Choice:
    return choices[(choices.index(current) + by) % len(choices) if current in choices else 0]


def mode_item(
    screen: HasMode, label: str, name: str, choices: Sequence[object], unset: str = "off"
) -> Item:
    def value() -> str:
        current = getattr(screen.mode, name)
        return "on" if current is True else Path(str(current or unset)).name

    def change(by: int) -> None:
        chosen = cycle(choices, getattr(screen.mode, name), by)
        screen.mode = replace(screen.mode, **{name: chosen})  # type: ignore[arg-type]

    return setting(label, value, change)


def look_items(screen: HasMode) -> list[Item]:
    return [
        mode_item(screen, "Dithering", "dither", (False, True)),
        mode_item(screen, "Scaling", "scale", SCALE_MODES),
        mode_item(screen, "CRT", "crt", (False, True)),
        mode_item(screen, "Supersampling", "supersample", range(1, MAX_SUPERSAMPLING + 1))._replace(
            value=lambda: f"{screen.mode.supersample}x" if screen.mode.supersample > 1 else "off"
        ),
    ]


def volume_item(audio: Audio, complain: Callable[[str], None]) -> Item:
    """Left and right change the volume and keep it. Choosing the row mutes, for now, or unmutes."""

    def change(by: int) -> None:
        audio.set_volume(min(max(audio.volume + by * _VOLUME_STEP, 0), 100))
        try:
            save_volume(audio.volume)
        except FileError as error:
            complain(f"The volume is not kept. {error}")

    return Item("Volume", audio.toggle_mute, lambda: str(audio.volume or "off"), change)


def work_menu(menu: Menu, event: Event, video: VideoOutput) -> None:
    """Pass an event on, with the pointer's place in the frame that the menu is drawn in."""
    if event.kind in ("point", "drag", "click"):
        rect, frame = video.rect, video.frame
        x = (event.x - rect.x) * frame.width / rect.width
        y = (event.y - rect.y) * frame.height / rect.height
        menu.point(frame, x, y, click=event.kind == "click")
    else:
        menu.handle(event)


class PauseMenu:
    def __init__(self, above: list[Item], picture: list[Item], below: list[Item]) -> None:
        """`picture` is a page of its own, whose row lies between the others."""
        self._picture = Menu([Item("← Back", self.back), *picture], "Picture", _SHADE)
        self._first = Menu(
            [*above, Item("Picture...", self._show_picture), *below], "Paused", _SHADE
        )
        self.page = self._first

    @property
    def can_go_back(self) -> bool:
        return self.page is not self._first

    def back(self) -> None:
        self.page = self._first

    def _show_picture(self) -> None:
        self.page = self._picture
