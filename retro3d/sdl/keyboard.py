"""Name a pressed key by its position (scancode) and by its label (keycode), on any layout."""

from typing import Any

from retro3d.keys import SYSTEM_NAMES
from retro3d.sdl.library import sdl2

# SDL tells only what a key gives without Shift, and reads France's top row as digits. So where a
# layout seems to have no key for a sign, these physical keys stand in for it.
_STAND_INS = {
    "-": ("-", "6"),  # US, French
    "+": ("=", "Shift+1", "Shift+3", "Shift+4", "Shift+;"),  # Swiss, Hungarian, Turkish, Japanese
}


def _standard_name(name: bytes) -> str:
    text = name.decode(errors="replace")
    return SYSTEM_NAMES.get(text, text)


def physical_name(keysym: Any) -> str:
    """Return the name of the key that a US keyboard has in this position."""
    return _standard_name(sdl2.SDL_GetScancodeName(keysym.scancode))


def key_name(keysym: Any) -> str:
    """Return a key's label or, on a layout that is not Latin, its physical name."""
    name = _standard_name(sdl2.SDL_GetKeyName(keysym.sym))
    is_digit_key = sdl2.SDL_SCANCODE_1 <= keysym.scancode <= sdl2.SDL_SCANCODE_0
    if not name.isascii() or (is_digit_key and name not in "+-"):  # AZERTY's digits need Shift
        return physical_name(keysym)
    return name


def label_names(keysym: Any) -> set[str]:
    """Return a key's label, and the sign that it stands in for, if any."""
    name, physical = key_name(keysym), physical_name(keysym)
    strokes = {physical, f"Shift+{physical}"} if keysym.mod & sdl2.KMOD_SHIFT else {physical}
    if name not in _STAND_INS:
        for sign, stand_ins in _STAND_INS.items():
            if strokes.intersection(stand_ins) and not _has_key_for(sign):
                return {name, sign}
    if name == "=" and keysym.mod & sdl2.KMOD_SHIFT:
        return {name, "+"}
    return {name}


def _has_key_for(sign: str) -> bool:
    signs = "+=" if sign == "+" else sign  # most layouts have + above =
    return any(sdl2.SDL_GetScancodeFromKey(ord(each)) for each in signs)
