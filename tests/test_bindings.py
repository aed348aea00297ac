import pytest

from retro3d import Action, Axis, Space, keys
from retro3d.controls import describe
from retro3d.sdl.library import sdl2


@pytest.mark.parametrize(
    ("kind", "arguments", "message"),
    [
        (Axis, ("foward", ("W", "S"), ""), "did you mean 'forward'"),
        (Axis, ("zoom", ("W", "S"), ""), "forward, strafe, rise, turn, pitch, roll"),
        (Axis, ("turn", ("Rihgt", "Left"), ""), "did you mean 'Right'"),
        (Axis, ("turn", ("+", "-"), ""), "not a key of a US keyboard"),
        (Axis, ("turn", ("D", "A"), "", "-left_x"), "did you mean 'leftx'"),
        (Axis, ("turn", ("D", "A"), "", "righttrigger leftriger"), "did you mean 'lefttrigger'"),
        (Axis, ("turn", ("D", "A"), "", "a b x"), "one gamepad control or two"),
        (Action, ("go", ("E", "Spacebar"), ""), "did you mean 'Space'"),
        (Action, ("go", ("Enter",), ""), "did you mean 'Return'"),
        (Action, ("go", ("Shift",), ""), "did you mean 'Left Shift'"),
        (Action, ("go", ("E",), "", "strat"), "did you mean 'start'"),
        (Action, ("go", ("E",), "", "leftx"), "not a gamepad button"),
    ],
)
def test_a_misspelled_name_is_refused_with_the_nearest(kind, arguments, message):
    with pytest.raises(ValueError, match=message):
        kind(*arguments)


@pytest.mark.parametrize("wrong", ["Up", ("W",), ("W", "S", "X"), ("W", 5)])
def test_an_axis_takes_two_names(wrong):
    with pytest.raises(TypeError):
        Axis("forward", wrong, "")


def test_other_spellings_mean_the_same_key():
    assert Axis("rise", ["w", "left option"], "").keys == ("W", "Left Alt")
    assert Action("go", "space", "", "A") == Action("go", ("Space",), "", "a")


def test_our_names_are_sdls():
    names = {sdl2.SDL_GetScancodeName(code).decode() for code in range(sdl2.SDL_NUM_SCANCODES)}
    assert {keys.SYSTEM_NAMES.get(name, name) for name in names} - {""} == set(keys.PHYSICAL_KEYS)
    buttons = map(sdl2.SDL_GameControllerGetStringForButton, range(sdl2.SDL_CONTROLLER_BUTTON_MAX))
    assert {name.decode() for name in buttons} == set(keys.BUTTONS)
    axes = map(sdl2.SDL_GameControllerGetStringForAxis, range(sdl2.SDL_CONTROLLER_AXIS_MAX))
    assert tuple(name.decode() for name in axes) == keys.STICKS + keys.TRIGGERS


def test_help_leaves_out_a_missing_key():
    assert ("Space/C, Ctrl", "rise, sink") in describe(Space.bindings)


def test_the_help_names_the_mouse_for_an_axis_that_it_drives():
    axes = (Axis("turn", ("D", "A"), "turn", mouse=True), Axis("rise", ("W", "S"), "rise"))
    assert [label for _, label in describe(axes)] == ["turn (or the mouse)", "rise"]
