import compileall
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from retro3d.kernels import cache as kernel_cache
from tests.support import ROOT, python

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
        fresh = {"__file__": str(package / "kernels" / "cache.py")}
        exec(Path(kernel_cache.__file__).read_text("utf-8"), fresh)
        return fresh["source_digest"]("retro3d.top")

    untouched = digest("nothing")
    assert [name for name in files if digest(name) == untouched] == ["aside.py"]


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files")
def test_it_runs_with_no_room_or_nowhere_to_cache():
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))"
    assert draw(before=full) == "9 compiled"
    shutil.rmtree("cache")
    Path("cache").touch()
    assert draw("cache/inside") == "9 compiled"


@pytest.mark.slow
@pytest.mark.parametrize("has_source", [True, False])
def test_a_moved_package_keeps_its_cache_and_another_version_leaves_it_alone(has_source):
    def draw_from(folder):
        return draw(before=f"import sys; sys.path.insert(0, {folder!r})")

    for version in "old", "new":
        package = Path(version, "retro3d")
        shutil.copytree(ROOT / "retro3d", package, ignore=shutil.ignore_patterns("__pycache__"))
        with (package / "kernels" / "jit.py").open("a") as file:
            file.write(f"VERSION = {version!r}\n")
        if not has_source:
            compileall.compile_dir(package, legacy=True, quiet=1)
            for source in list(package.rglob("*.py")):
                source.unlink()
        assert draw_from(version) == "9 compiled"
    Path("old").rename("moved")
    assert draw_from("moved") == "9 loaded"


def test_only_the_newest_files_of_other_versions_are_kept():
    for version in range(10, 40):
        kernel_cache.write(path := Path(f"kernel-v{version}-x"), None)
        os.utime(path, (version, version))
    assert {path.name for path in Path().iterdir()} == {f"kernel-v{n}-x" for n in range(23, 40)}


def test_folders_out_of_use_are_deleted(monkeypatch):
    days_unused = {
        "kernels-" + digit * 16: days for digit, days in zip("abcde", (1, 2, 3, 4, 99), strict=True)
    }
    shipped = f"kernels-{'a' * 16}-{'b' * 16}"
    for name, days in (days_unused | {"kernels-of-my-own": 99, shipped: 99}).items():
        Path(name).mkdir()
        os.utime(name, (time.time() - days * 86400,) * 2)
    monkeypatch.setenv("NUMBA_CACHE_DIR", ".")
    own = kernel_cache.cache_folder.__wrapped__().name
    kept = {own, shipped, "kernels-of-my-own", *list(days_unused)[:3]}
    assert {path.name for path in Path().iterdir()} == kept
