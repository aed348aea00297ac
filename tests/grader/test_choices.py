"""Where the student's tools choose among several, the right one wins a contest."""

import sys
from types import SimpleNamespace

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="programs are tried on Linux and macOS only")
@pytest.mark.parametrize(
    ("age", "queued", "is_judged"), [(2, 0, True), (2, 1.5, False), (11, 10.9, True)]
)
def test_waiting_for_a_core_stretches_the_wait_but_only_tenfold(age, queued, is_judged):
    from retro3d.grader.processes import ACCEPT, Usage, judge

    process = SimpleNamespace(age=age, output="", has_error_line=False, poll=lambda: None)
    process.usage = lambda: Usage(queued=queued)
    assert (judge(process, ACCEPT, wait=1, plain=None) is not None) == is_judged
