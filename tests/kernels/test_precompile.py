"""A first run's second process."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from retro3d.app import precompile
from retro3d.kernels import cache, misses
from tests.support import python

LIST_KERNELS = """
import sys, retro3d
from retro3d.kernels.cache import KernelCache
path = KernelCache._path
KernelCache._path = lambda *given: print(path(*given).name) or path(*given)
name = sys.argv[1]
"""
PARTNER = "from retro3d.app.last_kernels import compile_last_kernels; compile_last_kernels(name)"
FIRST_FRAME = """
from retro3d.scenes.registry import build_default
frame = retro3d.render(build_default(name), frames=1)
"""


@pytest.mark.parametrize("name", precompile.SCENES_WITH_A_PARTNER)
def test_it_compiles_only_what_the_first_frame_needs(name):
    theirs, needed = (
        set(python("-c", LIST_KERNELS + job, name).stdout.split()) for job in (PARTNER, FIRST_FRAME)
    )
    assert any("draw_bands" in name or "paint_in_parts" in name for name in theirs)
    assert theirs <= needed


@pytest.mark.parametrize("is_empty", [False, True])
def test_it_starts_at_the_first_miss_and_leaves_with_its_parent(is_empty, monkeypatch):
    monkeypatch.setattr(precompile, "_has_two_cores", lambda: True)
    monkeypatch.setattr(precompile, "partners", partners := [])
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cold")
    if not is_empty:
        Path("cold/kernels-0").mkdir(parents=True)
    precompile.share_first_run(["compare", "fly"])
    assert len(partners) == is_empty
    for _ in range(2):
        misses.report_miss()
    (partner,) = partners
    partner.stdin.close()
    assert partner.wait(60) == 0
    assert not list(Path("cold").rglob("*draw_bands*"))


@pytest.mark.parametrize("ending", ["delivers", "dies"])
def test_a_promised_kernel_is_waited_for_while_the_partner_lives(ending, monkeypatch):
    path, partner, naps = Path("kernel"), SimpleNamespace(poll=lambda: None), []

    def nap(seconds):
        naps.append(seconds)
        if len(naps) == 3 and ending == "delivers":
            path.write_bytes(b"code")
        elif len(naps) == 3:
            partner.poll = lambda: 1

    monkeypatch.setattr(misses, "time", SimpleNamespace(sleep=nap))
    monkeypatch.setattr(misses, "partners", [partner])
    monkeypatch.setattr(misses, "promised_to", os.getpid())
    misses.promise(path)
    misses.wait_if_promised(path)
    assert len(naps) == 3


def test_a_promise_spares_a_finished_kernel_and_binds_no_other_process(monkeypatch):
    monkeypatch.setattr(misses, "time", SimpleNamespace(sleep=pytest.fail))
    monkeypatch.setattr(misses, "partners", [SimpleNamespace(poll=lambda: None)])
    monkeypatch.setattr(misses, "promised_to", os.getpid() + 1)
    Path("done").write_bytes(b"code")
    for path in Path("done"), Path("begun"):
        misses.promise(path)
        misses.wait_if_promised(path)
    assert Path("done").read_bytes() == b"code"
    assert cache._read(Path("begun")) is None


def test_a_bundled_file_is_read_again_only_when_it_changes(monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", Path.cwd)
    reads, path = [], Path("a.txt")

    def reader(path):
        reads.append(path.read_text())
        return reads[-1]

    reader.__module__ = cache.__name__
    for text in "one", "one", "two":
        path.write_text(text)
        assert cache.read_once(reader, path) == text
    assert reads == ["one", "two"]


def test_a_cache_that_cannot_be_reached_stops_nothing(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "glob", refuse)
    monkeypatch.setattr(precompile, "on_first_miss", waiting := [])
    precompile.share_first_run(["play"])
    assert len(waiting) == 1
