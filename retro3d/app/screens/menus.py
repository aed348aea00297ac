"""The pause menu, and the menu items that it shares with the launcher."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from retro3d.app.audio import Audio
from retro3d.app.settings import save_volume
from retro3d.app.video_mode import VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.errors import FileError
from retro3d.events import Event
from retro3d.gfx.post.effects import EFFECTS, Effect
from retro3d.ui.menu import Item, Menu, setting

Choice = TypeVar("Choice")
EFFECT_KEYS = {effect.key: effect for effect in EFFECTS if effect.key}
_VOLUME_STEP = 10
_SHADE = 0.88  # enough to hide the HUD under the menu


class HasMode(Protocol):
    mode: VideoMode


def cycle(choices: Sequence[Choice], current: Choice, by: int = 1) -> Choice:
    """Return the choice `by` steps after the current one, wrapping around."""
    return choices[(choices.index(current) + by) % len(choices) if current in choices else 0]


def _step_field(screen: HasMode, name: str, choices: Sequence[Any], by: int) -> None:
    screen.mode = replace(screen.mode, **{name: cycle(choices, getattr(screen.mode, name), by)})


def mode_item(screen: HasMode, label: str, name: str, choices: Sequence[Any], unset: str) -> Item:
    """Return an item that steps a field of the video mode. It shows `unset` for None."""
    change = partial(_step_field, screen, name, choices)
    return setting(label, lambda: Path(getattr(screen.mode, name) or unset).name, change)


def _effect_item(screen: HasMode, effect: Effect) -> Item:
    change = partial(_step_field, screen, effect.name, effect.values)
    return setting(effect.title, lambda: effect.text(getattr(screen.mode, effect.name)), change)


def effect_items(screen: HasMode) -> list[Item]:
    """Return an item for each post effect."""
    return [_effect_item(screen, effect) for effect in EFFECTS]


def step_effect(screen: HasMode, key: str) -> str:
    """Step the effect that has this key in EFFECT_KEYS, and return a note of its new value."""
    effect = EFFECT_KEYS[key]
    _step_field(screen, effect.name, effect.values, 1)
    return f"{effect.title}: {effect.text(getattr(screen.mode, effect.name))}"


def volume_item(audio: Audio, complain: Callable[[str], None]) -> Item:
    """Return an item whose arrows change and save the volume. Choosing it toggles muting."""

    def change(by: int) -> None:
        audio.set_volume(min(max(audio.volume + by * _VOLUME_STEP, 0), 100))
        try:
            save_volume(audio.volume)
        except FileError as error:
            complain(f"The volume is not kept. {error}")

    return Item("Volume", audio.toggle_mute, lambda: str(audio.volume or "off"), change)


def send_to_menu(menu: Menu, event: Event, video: VideoOutput) -> None:
    """Pass an event to a menu, with the pointer converted from window to frame coordinates."""
    if event.kind in ("point", "drag", "click"):
        rect, frame = video.rect, video.frame
        x = (event.x - rect.x) * frame.width / rect.width
        y = (event.y - rect.y) * frame.height / rect.height
        menu.point(frame, x, y, click=event.kind == "click")
    else:
        menu.handle(event)


class PauseMenu:
    """A PauseMenu has two pages. An item between `above` and `below` opens `picture`, if any."""

    def __init__(self, above: list[Item], picture: list[Item], below: list[Item]) -> None:
        self._picture = Menu([Item("← Back", self.back), *picture], "Picture", _SHADE)
        link = [Item("Picture...", self._show_picture)] if picture else []
        self._first = Menu([*above, *link, *below], "Paused", _SHADE)
        self.page = self._first

    @property
    def can_go_back(self) -> bool:
        return self.page is not self._first

    def back(self) -> None:
        self.page = self._first

    def _show_picture(self) -> None:
        self.page = self._picture
