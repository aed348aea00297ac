import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from retro3d.kernels import cache as kernel_cache
from tests.support import python

DRAW = """
import retro3d
from numba.core import event
frame = retro3d.Framebuffer(3, 3)
with event.install_recorder("numba:compile") as compiles:
    retro3d.fill_rect(frame, 0, 0, 9, 9, 2, opacity=0.5)
print(frame.pixels.sum(), "compiled" if compiles.buffer else "loaded")
"""


def draw(folder="cache", before=""):
    result = python("-c", before + DRAW, NUMBA_CACHE_DIR=str(Path(folder).resolve()))
    assert result.stderr == ""
    return result.stdout.strip()


def test_a_kernels_name_follows_what_its_file_imports_and_nothing_else():
    files = {
        "top.py": "from retro3d.deep import (\n    middle,\n)\n",
        "deep/__init__.py": "",
        "deep/middle.py": "from retro3d.bottom import WHITE\n",
        "bottom.py": "WHITE = 1\n",
        "aside.py": "",
    }

    def digest(changed):
        package = Path(f"with-{Path(changed).stem}").resolve()
        (package / "deep").mkdir(parents=True)
        for name, text in files.items():
            (package / name).write_text(text + "X = 2\n" * (name == changed))
        return kernel_cache.source_digest(package / "top.py", package)

    untouched = digest("nothing")
    assert [name for name in files if digest(name) == untouched] == ["aside.py"]


def test_two_first_runs_at_once_share_a_cache_and_a_damaged_one_is_rebuilt():
    with ThreadPoolExecutor() as pool:
        assert all(run.startswith("9 ") for run in pool.map(draw, ["cache"] * 2))
    assert draw() == "9 loaded"
    (path,) = Path("cache").rglob("*.nbc")
    whole = path.read_bytes()
    for damaged in b"", whole[:4096], whole[:2000] + bytes(64) + whole[2064:]:
        path.write_bytes(damaged)
        assert draw() == "9 compiled"
    assert draw() == "9 loaded"


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files")
def test_it_runs_with_no_room_or_nowhere_to_cache():
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))"
    assert draw(before=full) == "9 compiled"
    shutil.rmtree("cache")
    Path("cache").touch()
    assert draw("cache/inside") == "9 compiled"


def test_folders_out_of_use_are_deleted(monkeypatch):
    days_unused = {
        "kernels-" + digit * 16: days for digit, days in zip("abcde", (1, 2, 3, 4, 99), strict=True)
    }
    for name, days in (days_unused | {"kernels-of-my-own": 99}).items():
        Path(name).mkdir()
        os.utime(name, (time.time() - days * 86400,) * 2)
    monkeypatch.setenv("NUMBA_CACHE_DIR", ".")
    own = kernel_cache.cache_folder.__wrapped__().name
    kept = {own, "kernels-of-my-own", *list(days_unused)[:3]}
    assert {path.name for path in Path().iterdir()} == kept
