"""A command imports only what it needs."""

import pytest

from tests.support import python

SCRIPT = """
import sys
from retro3d.cli.main import run_command
assert run_command(sys.argv[1:]) == 0
print(*sys.modules)
"""


def modules_of(*arguments):
    return set(python("-c", SCRIPT, *arguments).stdout.splitlines()[-1].split())


@pytest.mark.parametrize("command", [[], ["fly"], ["compare", "play"]])
def test_help_needs_no_numpy(command):
    assert "numpy" not in modules_of(*command, "--help")


@pytest.mark.slow
def test_only_a_recorded_run_imports_the_replay_package():
    command = ["radar", "--headless", "--frames", "0"]
    assert "retro3d.replay" not in modules_of(*command)
    assert "retro3d.replay" in modules_of(*command, "--record", "run.json")
