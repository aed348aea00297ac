"""Files appear whole or not at all, on a system that can't delete or rename an open one too."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from retro3d.formats.output import atomic_write, check_writable, remove_unfinished


@pytest.fixture(autouse=True)
def open_files_are_locked(monkeypatch):
    """As they are on Windows. The imitation needs the list of open files that Linux keeps."""
    descriptors = Path("/proc/self/fd")
    if not descriptors.is_dir():
        return

    def locking(call):
        def locked(*paths, **options):
            open_files = {os.path.realpath(each) for each in descriptors.iterdir()}
            if open_files & set(map(os.path.realpath, paths)):
                raise PermissionError(13, "it is being used by another process")
            return call(*paths, **options)

        return locked

    monkeypatch.setattr(os, "unlink", locking(os.unlink))
    monkeypatch.setattr(os, "replace", locking(os.replace))


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_a_finished_file_replaces_the_old_one():
    Path("a").write_bytes(b"old")
    check_writable("a")
    with atomic_write("a") as file:
        file.write(b"new")
    assert contents() == {"a": b"new"}


def test_a_failed_write_leaves_the_old_file_and_no_draft():
    Path("a").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), atomic_write("a"):
        raise KeyboardInterrupt
    assert contents() == {"a": b"old"}


def test_a_process_that_ends_in_the_middle_of_a_write_leaves_no_draft():
    with ExitStack() as stack:
        stack.enter_context(suppress(ValueError))  # a real process never returns to its writers
        for name in "a", "b":
            stack.enter_context(atomic_write(name)).write(b"half")
        assert len(contents()) == 2
        remove_unfinished()
        left = contents()
    assert left == {}
