"""Each call that docs/reference/api.md shows can be made as shown."""

import ast
import inspect
import re

import pytest

import retro3d
from tests.support import ROOT

PAGE = re.sub(
    r"```.*?```", "", (ROOT / "docs/reference/api.md").read_text(encoding="utf-8"), flags=re.DOTALL
)
CALLS = sorted(set(re.findall(r"`([A-Za-z_][\w.]*)\(([^`]*)\)`", PAGE)))
CLASSES = [getattr(retro3d, name) for name in retro3d.__all__ if name[0].isupper()]


def meant_by(name):
    """A name of the package, or else that method of every class that has one."""
    first, _, method = name.partition(".")
    if hasattr(retro3d, first):
        return [getattr(getattr(retro3d, first), method) if method else getattr(retro3d, first)]
    return [getattr(owner, name) for owner in CLASSES if hasattr(owner, name)]


def shown_parameters(text):
    """The positional ones, each with its default or else `Parameter.empty`."""
    for part in re.split(r",\s+(?![^(]*\))", text):
        if not part or part.startswith("*"):
            return
        name, _, default = part.partition("=")
        yield name, ast.literal_eval(default) if default else inspect.Parameter.empty


def test_the_page_shows_the_calls():
    assert {"run", "draw_text", "Flight", "Radar.load", "look_at"} <= {name for name, _ in CALLS}


@pytest.mark.parametrize(("name", "text"), CALLS, ids=[name for name, _ in CALLS])
def test_arguments_go_by_position_in_the_order_shown(name, text):
    assert meant_by(name)
    for function in meant_by(name):
        parameters = inspect.signature(function).parameters.values()
        real = [p for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD and p.name != "self"]
        shown = dict(shown_parameters(text))
        assert [parameter.name for parameter in real[: len(shown)]] == list(shown)
        for parameter in real[: len(shown)]:
            assert shown[parameter.name] in (parameter.empty, parameter.default)
        assert all(parameter.default is not parameter.empty for parameter in real[len(shown) :])
