"""The HTML report, in a real browser."""

import base64
import html
import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retro3d
from retro3d import compare
from retro3d.app.run import Run
from retro3d.comparison.sharing import advance

NAME = "<!--<script><img src=x onerror=alert(1)> $a &amp;"
LOOKS = [{"res": "64x36"}, {"res": "100x60"}]
SCREEN = 320, 180
# Works the controls as a reader would, and leaves what it saw in the page.
READER = """<script>addEventListener("load", () => {
  const get = (id) => document.getElementById(id), seen = {};
  const set = (id, property, value, event) => {
    get(id)[property] = value;
    get(id).dispatchEvent(new Event(event));
  };
  set("left", "selectedIndex", 0, "change");
  set("right", "selectedIndex", 1, "change");
  set("divider", "value", 250, "input");
  for (const id of ["wipe", "left-glass", "left-loop"]) seen[id] = get(id).toDataURL();
  set("rate", "value", "60", "change");
  animate(200);
  seen.later = get("left-loop").toDataURL();
  seen.orders = [0, 1].map(() => {
    document.querySelectorAll("#table button")[4].click();
    return [...get("table").tBodies[0].rows].map((row) => +row.cells[4].textContent);
  });
  seen.marks = get("chart").querySelectorAll("circle").length;
  seen.heading = document.querySelector("h1").textContent;
  seen.images = document.images.length;
  document.body.textContent = `SEEN${JSON.stringify(seen)}SEEN`;
});</script>"""


class Named(retro3d.Space):
    title = f"</title></script>{NAME}"


@pytest.fixture
def page(monkeypatch):
    monkeypatch.setattr("retro3d.comparison.results.DEFAULT_FRAMES", 1)
    compare(Named, [look["res"] for look in LOOKS], [SCREEN, "160x90"], 24, save="a.html")
    return Path("a.html").read_text("utf-8")


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such file name")
def test_names_stay_text_and_nothing_is_fetched(cli):
    Path(f"{NAME}.hex").write_text("000000\nFFFFFF")
    words = "--res", "32x18", "--window", "64x36", "--frames", 1, "--save", "a.html"
    assert cli("compare", "space", "--palette", f"{NAME}.hex", *words).code == 0
    text = Path("a.html").read_text("utf-8")
    assert f"Best: 32x18 {html.escape(NAME)}.hex" in text
    assert (text.count("<script"), text.count("<img"), text.count("<!--")) == (2, 0, 0)
    assert not re.search(r"https?:|<link|\burl\(", text)


def pixels_of(url):
    data = io.BytesIO(base64.b64decode(url.partition(",")[2]))
    return np.asarray(Image.open(data).convert("RGB")).astype(int)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_page_shows_true_pixels_and_its_controls_work(page, tmp_path):
    Path("read.html").write_text(page + READER, "utf-8")
    flags = "--headless --disable-gpu --disable-background-networking --no-first-run --dump-dom"
    words = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    words += ["--no-sandbox"] * (os.name == "posix" and os.geteuid() == 0)
    done = subprocess.run(
        [*words, (tmp_path / "read.html").as_uri()], capture_output=True, timeout=120, check=True
    )
    seen = json.loads(html.unescape(re.search("<body>SEEN(.*)SEEN", done.stdout.decode())[1]))
    assert (seen["heading"], seen["images"]) == (f"Picture settings for {Named.title}", 0)
    rising, falling = seen["orders"]
    assert rising == sorted(rising) == falling[::-1] != falling
    assert (len(rising), seen["marks"]) == (4, 2)

    advance(run := Run(Named()), 24)
    left, right = (retro3d.render(run.scene, window=SCREEN, **look).to_rgb() for look in LOOKS)
    wipe = pixels_of(seen["wipe"])
    assert (wipe[:, :70] == left[:, :70]).all()
    assert np.abs(wipe[:, 90:310] - right[:, 80:]).max() <= 4  # between its black bars
    assert (pixels_of(seen["left-glass"])[::4, ::4] == left[64:116, 90:230]).all()
    assert pixels_of(seen["left-loop"]).any()
    assert seen["later"] != seen["left-loop"]
