"""SDL's names for keys and gamepad controls, so that a binding can be checked without SDL."""

import string
from collections.abc import Sequence
from difflib import get_close_matches

_KEYPAD = (
    "/ * - + . , = 0 1 2 3 4 5 6 7 8 9 00 000 ( ) { } A B C D E F ^ % < > & && | || : # @ ! +/- "
    "Enter Tab Backspace Space XOR Clear ClearEntry Binary Octal Decimal Hexadecimal "
    "MemStore MemRecall MemClear MemAdd MemSubtract MemMultiply MemDivide"
)
_NAMED_KEYS = (
    "Up Down Left Right Space Return Escape Backspace Tab Insert Delete Home End PageUp PageDown "
    "CapsLock Numlock ScrollLock PrintScreen Pause Menu Power Execute Help Select Stop Again Undo "
    "Cut Copy Paste Find Mute VolumeUp VolumeDown AltErase SysReq Cancel Clear Prior Separator Out "
    "Oper CrSel ExSel ThousandsSeparator DecimalSeparator CurrencyUnit CurrencySubUnit ModeSwitch "
    "AudioNext AudioPrev AudioStop AudioPlay AudioMute AudioRewind AudioFastForward MediaSelect "
    "WWW Mail Calculator Computer BrightnessDown BrightnessUp DisplaySwitch KBDIllumToggle "
    "KBDIllumDown KBDIllumUp Eject Sleep App1 App2 SoftLeft SoftRight Call EndCall"
)
_BROWSER = "Search Home Back Forward Stop Refresh Bookmarks"
_MODIFIERS = ("Ctrl", "Shift", "Alt", "GUI")

#: These name physical keys (scancodes) after what a US keyboard has in their position.
PHYSICAL_KEYS = (
    *string.ascii_uppercase,
    *string.digits,
    *"-=[]\\#;'`,./",
    *_NAMED_KEYS.split(),
    *(f"F{number}" for number in range(1, 25)),
    *(f"{side} {name}" for side in ("Left", "Right") for name in _MODIFIERS),
    *(f"Keypad {name}" for name in _KEYPAD.split()),
    *(f"AC {name}" for name in _BROWSER.split()),
    "Keypad = (AS400)",
    "Clear / Again",
)
#: The mouse buttons are in the order of SDL's numbers for them.
MOUSE_BUTTONS = ("Mouse Left", "Mouse Middle", "Mouse Right", "Mouse 4", "Mouse 5")
#: These name keys after their label on any layout (keycodes), and the mouse's buttons.
KEY_LABELS = (*PHYSICAL_KEYS, *string.punctuation, *MOUSE_BUTTONS, "Wheel Up", "Wheel Down")
#: SDL renames a few keys on some systems. We use one name everywhere.
SYSTEM_NAMES = {
    "Application": "Menu",
    "Left Option": "Left Alt",
    "Right Option": "Right Alt",
    "Left Command": "Left GUI",
    "Right Command": "Right GUI",
    "Left Windows": "Left GUI",
    "Right Windows": "Right GUI",
}
#: These common names for keys are too unlike SDL's for a fuzzy match to find.
_ALIASES = {
    "enter": "Return",
    "esc": "Escape",
    "alt": "Left Alt",
    "control": "Left Ctrl",
    "plus": "+",
    "minus": "-",
    " ": "Space",
    "click": "Mouse Left",
    "left click": "Mouse Left",
    "right click": "Mouse Right",
}

STICKS = ("leftx", "lefty", "rightx", "righty")
TRIGGERS = ("lefttrigger", "righttrigger")
BUTTONS = (
    *("a", "b", "x", "y", "back", "guide", "start", "misc1", "touchpad"),
    *("leftstick", "rightstick", "leftshoulder", "rightshoulder"),
    *("dpup", "dpdown", "dpleft", "dpright", "paddle1", "paddle2", "paddle3", "paddle4"),
)


def check_name(name: str, names: Sequence[str], kind: str) -> str:
    """Return the standard spelling of `name`, in any letter case, or raise with the nearest one."""
    if not isinstance(name, str):
        raise TypeError(f"{kind} is named by a string, not by {name!r}")
    spellings = {known.lower(): known for known in names}
    if name.lower() in spellings:
        return spellings[name.lower()]
    meant = _ALIASES.get(name.lower(), name).lower()
    if nearest := get_close_matches(meant, spellings, n=1):
        advice = f"did you mean {spellings[nearest[0]]!r}?"
    else:
        examples = "W, 1, Up, Space, Left Shift" if "space" in spellings else ", ".join(names)
        advice = f"the names include {examples}"
    raise ValueError(f"{name!r} is not {kind}; {advice}")


def check_key(name: str, names: Sequence[str], kind: str) -> str:
    """Return a key's standard name, as `check_name` does. An empty name stands for no key."""
    if name == "":
        return name
    spelled = check_name(name, (*names, *SYSTEM_NAMES), kind)
    return SYSTEM_NAMES.get(spelled, spelled)
