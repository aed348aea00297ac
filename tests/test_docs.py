"""The manual's examples run, and its lists match the product."""

import re
import shlex
import shutil
from functools import partial
from pathlib import Path

import pytest

import retro3d
from retro3d.app.video_mode import PRESETS, size_name
from retro3d.scenes.registry import SCENES
from tests.support import ROOT, render

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [text for kind, text in found if kind == language]


def page_id(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page).lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=page_id)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_index_lists_every_page():
    index = prose(ROOT / "docs/README.md")
    for page in ROOT.glob("docs/*/*.md"):
        assert f"({page.parent.name}/{page.name})" in index


def test_the_pages_that_the_code_names_exist():
    for folder in ("retro3d", "examples", "tools"):
        for source in (ROOT / folder).rglob("*.py"):
            for page in re.findall(r"(?<!/)docs/[\w/-]+\.md", source.read_text("utf-8")):
                assert (ROOT / page).exists(), source


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_commands_run(page, cli):
    for line in "".join(blocks(page, "sh")).splitlines():
        # zsh takes no comments at its prompt, and Windows PowerShell no && or trailing backslash.
        assert not re.search(r"\s#|&&|\\$", line)
        program, *words = shlex.split(line)
        if page == PAGES[0] and "--save" not in words:  # it would open a window
            words += ["--headless", "--frames", "1"]
        if program == "retro3d":
            assert cli(*words).code == 0, line


@pytest.mark.parametrize("name", SCENES)
def test_the_examples_in_help_run(name, cli):
    assert cli(*SCENES[name].example.split()[1:], "--headless", "--frames", 1).code == 0


def test_python_examples_run(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(retro3d, "run", partial(retro3d.run, frames=3))
    names = {}
    for page in "reference/api.md", "developers/first-game.md":
        for example in blocks(ROOT / "docs" / page, "python"):
            exec(example, names)
    assert render(names["Gem"]())[32, 46] not in (0x101028, 0xFFFFFF)


def test_the_readmes_model_is_shown(monkeypatch):
    shown = []
    monkeypatch.setattr("PIL.Image.Image.show", lambda image: shown.append(image))
    monkeypatch.chdir(ROOT)
    exec(blocks(PAGES[0], "python")[0], {})
    assert len(shown[0].getcolors(2**16)) > 1000


def test_sample_files_are_valid(cli):
    shutil.copytree(ROOT / "maps" / "textures", "textures")
    Path("a.cub").write_text(blocks(ROOT / "docs/reference/cub-format.md", "")[0])
    Path("a.rdr").write_text(blocks(ROOT / "docs/students/radar.md", "")[0])
    assert cli("check", "a.cub").out == "a.cub: ok\n"
    assert "Crashed aircraft: 2" in cli("radar", "a.rdr", "--headless").out


def test_every_preset_and_public_name_is_documented():
    controls, api = (
        (ROOT / "docs/reference" / name).read_text("utf-8") for name in ("controls.md", "api.md")
    )
    assert all(
        f"| `{name}` | {size_name(preset.size)} |" in controls for name, preset in PRESETS.items()
    )
    assert all(f"`{name}" in api and getattr(retro3d, name) for name in retro3d.__all__)


def test_every_package_goes_into_the_wheel():
    """setup.py finds only the folders that have an __init__.py."""
    assert all(path.with_name("__init__.py").exists() for path in ROOT.glob("retro3d/**/*.py"))
