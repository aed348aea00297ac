"""Where the student's tools choose among several, the right one wins a contest."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from retro3d.grader.screenshot import fit


@pytest.mark.parametrize(("costs", "is_told"), [((5, 5), True), ((5, 1), False), ((1, 5), False)])
def test_a_field_of_view_is_told_only_if_wider_and_narrower_both_fit_worse(
    monkeypatch, costs, is_told
):
    others = (SimpleNamespace(cost=cost) for cost in costs)
    monkeypatch.setattr(fit, "measure", lambda *_: next(others))
    monkeypatch.setattr(fit, "_moved", lambda lens, move: lens)
    best = SimpleNamespace(pose=None, lens=None, cost=1, areas=np.ones(1))
    assert fit.determines_fov(None, best) == is_told


def test_a_rescan_keeps_the_field_of_view_that_fits_best(monkeypatch):
    others = (SimpleNamespace(cost=abs(number - 5)) for number in range(100))
    monkeypatch.setattr(fit, "measure", lambda *_: next(others))
    monkeypatch.setattr(fit, "_moved", lambda lens, move: lens)
    assert fit.rescan(None, SimpleNamespace(pose=None, lens=None)).cost == 0


@pytest.mark.skipif(sys.platform == "win32", reason="programs are tried on Linux and macOS only")
@pytest.mark.parametrize(
    ("age", "queued", "is_judged"), [(2, 0, True), (2, 1.5, False), (11, 10.9, True)]
)
def test_waiting_for_a_core_stretches_the_wait_but_only_tenfold(age, queued, is_judged):
    from retro3d.grader.processes import ACCEPT, Usage, judge

    process = SimpleNamespace(age=age, output="", has_error_line=False, poll=lambda: None)
    process.usage = lambda: Usage(queued=queued)
    assert (judge(process, ACCEPT, wait=1, plain=None) is not None) == is_judged
