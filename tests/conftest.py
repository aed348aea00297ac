import os
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from retro3d.cli.main import run_command

os.environ["RETRO3D_TILES"] = "/no-tiles/{z}/{x}/{y}.png"  # No test reaches the real server.
os.environ["RETRO3D_NO_WORKER"] = "1"  # Only the tests of the compile worker start one.
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its idle threads spin, and slow the other workers.

# Seeded and quick. The first example may wait for a kernel to compile, so there is no deadline.
settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption(
        "--remake-pictures", action="store_true", help="store the reference pictures that differ"
    )


@pytest.fixture(scope="session")
def corpus():
    folder = Path(__file__).parents[2] / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("the corpus of real files is not beside this checkout")
    return folder


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test writes into the checkout, or reads or writes the user's own settings.

    Nor does one play through their speakers.
    """
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_config_path", lambda *_, **__: tmp_path / "config")


@pytest.fixture
def cli(capsys):
    """Run a command line in this process."""

    def run(*words):
        code = run_command([str(word) for word in words])
        return SimpleNamespace(code=code, **capsys.readouterr()._asdict())

    return run


@pytest.fixture
def window(monkeypatch):
    """A real SDL window on the driver that shows nothing."""
    from retro3d.sdl.window import Window

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    with Window() as opened:
        opened.show((500, 300))
        list(opened.events())
        yield opened


@pytest.fixture(autouse=True)
def skip_without_symlinks(monkeypatch):
    """Windows needs a privilege to make one, and Wine reports success but makes none."""
    make = Path.symlink_to

    def make_or_skip(link, *arguments, **options):
        with suppress(OSError):
            make(link, *arguments, **options)
        if not link.is_symlink():
            pytest.skip("symbolic links can't be made here")

    if os.name == "nt":
        monkeypatch.setattr(Path, "symlink_to", make_or_skip)
