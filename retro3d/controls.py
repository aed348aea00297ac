"""`Controls` is the input from any device, and `Axis` and `Action` bind devices to it."""

from dataclasses import dataclass, field

from retro3d.argument_errors import check_type, public
from retro3d.errors import check_range
from retro3d.keys import BUTTONS, KEY_LABELS, PHYSICAL_KEYS, STICKS, TRIGGERS, check_key, check_name

AXES = ("forward", "strafe", "rise", "turn", "pitch", "roll")
MAX_MOUSE_MOTION = 10_000.0
_NO_ACTIONS: frozenset[str] = frozenset()
_RANGES = {
    **dict.fromkeys(AXES, (-1.0, 1.0)),
    **dict.fromkeys(("mouse_x", "mouse_y", "wheel"), (-MAX_MOUSE_MOTION, MAX_MOUSE_MOTION)),
    **dict.fromkeys(("pointer_x", "pointer_y"), (0.0, 1.0)),
}


@public
@dataclass(frozen=True, slots=True)
class Controls:
    """Controls hold the player's input for one step.

    Axes run from -1 to 1 and are clamped to that. Positive is ahead, right or up: `turn` turns
    right, `pitch` raises the nose and `roll` banks right. The mouse's motion during the step is
    in counts, right and down. `pressed` names the actions that began in this step, and `held`
    those whose key or button is down. The pointer's position runs from 0 at the frame's left or top
    to 1 at its right or bottom. `wheel` is the notches turned away from the user during the step.
    """

    forward: float = 0.0
    strafe: float = 0.0
    rise: float = 0.0
    turn: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    mouse_x: float = 0.0
    mouse_y: float = 0.0
    pressed: frozenset[str] = _NO_ACTIONS
    held: frozenset[str] = _NO_ACTIONS
    pointer_x: float = 0.5
    pointer_y: float = 0.5
    wheel: float = 0.0

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if not (type(value) is float and low <= value <= high):
                clamped = min(max(value, low), high)  # The check below refuses NaN.
                object.__setattr__(self, name, check_range(name, clamped, low, high))
        for name in ("pressed", "held"):
            actions = getattr(self, name)
            if actions is _NO_ACTIONS:
                continue
            actions = frozenset([actions] if isinstance(actions, str) else actions)
            if actions and not all(isinstance(action, str) for action in actions):
                raise TypeError(f"{name} must hold the names of actions, not {set(actions)}")
            object.__setattr__(self, name, actions)


@public
@dataclass(frozen=True)
class Axis:
    """An Axis binds keys and a gamepad to an axis of `Controls`. Several may share an axis.

    `keys` are the positive and the negative key, by their position on a US keyboard ("W", "Up",
    "Left Ctrl"). `pad` is a stick ("leftx", or "-lefty" to flip it) or a positive and a negative
    button or trigger ("righttrigger lefttrigger"), by SDL's game controller names. An empty name
    is no key.
    """

    name: str
    keys: tuple[str, str]
    label: str
    pad: str = ""
    mouse: bool = False  # whether the help says that the mouse drives it too
    #: These are the gamepad controls that `pad` names, each with its sign, 1 or -1.
    pad_controls: list[tuple[int, str]] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if isinstance(self.keys, str) or len(self.keys) != 2:
            raise TypeError(f"an Axis takes a positive and a negative key, not {self.keys!r}")
        check_type("label", self.label, str)
        keys = tuple(check_key(key, PHYSICAL_KEYS, "a key of a US keyboard") for key in self.keys)
        object.__setattr__(self, "name", check_name(self.name, AXES, "an axis"))
        object.__setattr__(self, "keys", keys)
        object.__setattr__(self, "pad_controls", self._read_pad())

    def _read_pad(self) -> list[tuple[int, str]]:
        if not isinstance(self.pad, str | None):
            raise TypeError(f"pad must be a string such as 'leftx', not {self.pad!r}")
        words = (self.pad or "").split()
        if len(words) > 2:
            raise ValueError(f"pad names one gamepad control or two, not {self.pad!r}")
        controls = []
        for index, word in enumerate(words):
            name = check_name(word.lstrip("+-"), STICKS + TRIGGERS + BUTTONS, "a gamepad control")
            controls.append((-1 if index == 1 or word.startswith("-") else 1, name))
        return controls


@public
@dataclass(frozen=True)
class Action:
    """An Action binds keys and a button, and puts `name` in `Controls.pressed` and `held`.

    `keys` go by what is printed on them ("M", "Space", "+"), or are the mouse's ("Mouse Left",
    "Wheel Up"). `pad` is a game controller's button or trigger.
    """

    name: str
    keys: tuple[str, ...]
    label: str
    pad: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise TypeError(f"an Action is named by a string, not by {self.name!r}")
        check_type("label", self.label, str)
        keys = [self.keys] if isinstance(self.keys, str) else self.keys
        object.__setattr__(self, "keys", tuple(check_key(key, KEY_LABELS, "a key") for key in keys))
        if self.pad:
            pad = check_name(self.pad, BUTTONS + TRIGGERS, "a gamepad button")
            object.__setattr__(self, "pad", pad)


Binding = Axis | Action


def describe(bindings: tuple[Binding, ...]) -> list[tuple[str, str]]:
    """Return (keys, label) rows for a help screen. Bindings with the same label share a row."""
    keys_by_label: dict[str, list[str]] = {}
    for binding in bindings:
        names = [
            key.removeprefix("Left ").removeprefix("Right ").removeprefix("Keypad ")
            for key in binding.keys
            if key
        ]
        if isinstance(binding, Axis) and binding.name in ("strafe", "turn", "roll"):
            names.reverse()  # left before right
        has_mouse = isinstance(binding, Axis) and binding.mouse
        label = f"{binding.label} (or the mouse)" if has_mouse else binding.label
        keys_by_label.setdefault(label, []).extend(
            ["/".join(names)] if isinstance(binding, Axis) and names else names
        )
    rows = [(", ".join(dict.fromkeys(keys)), label) for label, keys in keys_by_label.items()]
    return [row for row in rows if row[0]]
