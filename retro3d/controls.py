"""What the player asks for, whatever the device, and how a scene binds devices to it."""

from dataclasses import dataclass

from retro3d.errors import check_range

AXES = ("forward", "strafe", "rise", "turn", "pitch", "roll")
MOUSE_REACH = 10_000.0


@dataclass(frozen=True, slots=True)
class Controls:
    """The input for one step.

    Axes run from -1 to 1 and are clamped to that. Positive is ahead, right or up: `turn` turns
    right, `pitch` raises the nose and `roll` banks right. The mouse's motion during the step is
    in counts, right and down. `pressed` names the actions that began in this step, and `held`
    those whose key or button is down.
    """

    forward: float = 0.0
    strafe: float = 0.0
    rise: float = 0.0
    turn: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    mouse_x: float = 0.0
    mouse_y: float = 0.0
    pressed: frozenset[str] = frozenset()
    held: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for name in (*AXES, "mouse_x", "mouse_y"):
            reach = 1.0 if name in AXES else MOUSE_REACH
            clamped = min(max(getattr(self, name), -reach), reach)  # NaN passes, to be refused
            object.__setattr__(self, name, check_range(name, clamped, -reach, reach))
        for name in ("pressed", "held"):
            actions = getattr(self, name)
            object.__setattr__(
                self, name, frozenset([actions] if isinstance(actions, str) else actions)
            )


@dataclass(frozen=True)
class Axis:
    """Drives one axis of `Controls`. Several may drive the same one.

    `keys` are the positive and the negative key, by their place on a US keyboard ("W", "Up",
    "Left Ctrl"). `pad` is a stick ("leftx", or "-lefty" to flip it) or a positive and a negative
    button or trigger ("righttrigger lefttrigger"), by SDL's game controller names.
    """

    name: str
    keys: tuple[str, str]
    label: str
    pad: str = ""


@dataclass(frozen=True)
class Action:
    """Puts `name` in `Controls.pressed` and `Controls.held`.

    `keys` go by what is printed on them ("M", "Space", "+"); `pad` is a game controller button.
    """

    name: str
    keys: tuple[str, ...]
    label: str
    pad: str = ""


Binding = Axis | Action


def describe(bindings: tuple[Binding, ...]) -> list[tuple[str, str]]:
    """The keys and what they do, as rows for a help screen. Alternatives share a row."""
    keys_by_label: dict[str, list[str]] = {}
    for binding in bindings:
        names = [
            key.removeprefix("Left ").removeprefix("Right ").removeprefix("Keypad ")
            for key in binding.keys
        ]
        if isinstance(binding, Axis) and binding.name in ("strafe", "turn", "roll"):
            names.reverse()  # left before right
        keys_by_label.setdefault(binding.label, []).extend(
            ["/".join(names)] if isinstance(binding, Axis) else names
        )
    return [(", ".join(dict.fromkeys(keys)), label) for label, keys in keys_by_label.items()]
