"""The HTML report, as a reader uses it in a real browser."""

import base64
import html
import io
import os
import re
import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retro3d
from retro3d import compare
from retro3d.app.run import Run
from retro3d.comparison import report, report_pictures
from retro3d.comparison.sharing import advance

NAME = "<!--<script><img src=x onerror=alert(1)> $a &amp; {{ 1 }}"
SIZES = ["32x18", "64x36", "100x60"]
SCREENS = ["480x270", "96x54", "1120x700"]  # Neither this order nor that of the names is by size.
LAPTOP = {"viewport": {"width": 1366, "height": 650}}
PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
slow = pytest.mark.slow


class Blocks(retro3d.Scene):
    """Random blocks of three colors slide by, so that Scale2x has every kind of corner to cut."""

    title = f"</title></script>{NAME}"
    colors = np.array([0xF02010, 0x10C0F0, 0x808040])
    steps = 0

    def update(self, controls, dt):
        self.steps += 1

    def draw(self, frame, blend=1.0):
        blocks = np.random.default_rng(0).choice(self.colors, (36, 64))
        y, x = np.ogrid[: frame.height, : frame.width]
        frame.pixels = blocks[y * 36 // frame.height, (x * 64 // frame.width + self.steps) % 64]


class Noise(Blocks):
    def draw(self, frame, blend=1.0):
        frame.pixels = np.random.default_rng(self.steps).integers(2**24, size=frame.pixels.shape)


def save(path, scene, *arguments, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("retro3d.comparison.results.DEFAULT_FRAMES", 1)
        return compare(scene, *arguments, frames=1, save=path, **options)


def window_shows(scene, size, steps=24, **mode):
    advance(run := Run(scene()), steps)
    picture = retro3d.render(run.scene, window=size, **mode).to_rgb()
    screen = Image.new("RGB", size)
    corner = (size[0] - picture.shape[1]) // 2, (size[1] - picture.shape[0]) // 2
    screen.paste(Image.fromarray(picture), corner)
    return np.asarray(screen).astype(int)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    playwright = pytest.importorskip("playwright.sync_api")
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture(scope="module")
def saved(browser, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    return path, save(path, Blocks, SIZES, SCREENS, palette=["none", "gray"])


@pytest.fixture
def open_page(browser, saved):
    """Open a report. The test fails if the page's script does."""
    pages, errors = [], []

    def open_page(path=saved[0], **device):
        pages.append(page := browser.new_page(**LAPTOP | device, reduced_motion="reduce"))
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(Path(path).resolve().as_uri())
        if device.get("java_script_enabled", True):
            page.wait_for_selector(".scripted")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not errors


def pixels(page, canvas):
    url = page.locator(canvas).evaluate("canvas => canvas.toDataURL()")
    image = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    return np.asarray(image.convert("RGB")).astype(int)


def boxes(page, selector):
    """Return the left, top, right and bottom of each element that is displayed."""
    found = page.locator(selector).evaluate_all("all => all.map(n => n.getBoundingClientRect())")
    return [(b["left"], b["top"], b["right"], b["bottom"]) for b in found if b["width"]]


def middle(page, selector):
    left, top, right, bottom = boxes(page, selector)[0]
    return np.array([left + right, top + bottom]) / 2


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such file name")
def test_names_stay_text_and_nothing_is_fetched():
    Path(f"{NAME}.hex").write_text("000000\nFFFFFF")
    save("a.html", Blocks, "32x18", "64x36", palette=f"{NAME}.hex")
    text = Path("a.html").read_text("utf-8")
    assert f"Best: 32x18 {html.escape(NAME)}.hex" in text
    assert (text.count("<script"), text.count("<img src=x"), text.count("<!--")) == (2, 0, 0)
    assert not re.search(r"https?:|<link|\burl\(", text)


@slow
@pytest.mark.parametrize("has_scripts", [True, False])
def test_a_laptop_shows_the_advice_and_two_whole_pictures_at_once(open_page, saved, has_scripts):
    page = open_page(java_script_enabled=has_scripts)
    best = next(row for row in saved[1] if row["best"])
    assert page.inner_text("h1") == f"Picture settings for {Blocks.title}"
    assert page.inner_text("#verdict .best h2") == f"Best: {best['label']}"
    assert page.inner_text("#verdict .best code") == best["command"]
    shown = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB")).astype(int)
    pictures = page.locator(".screen canvas:visible, .screen img:visible").all()
    assert len(pictures) == 2
    for box in (picture.bounding_box() for picture in pictures):
        assert box["width"] / box["height"] == pytest.approx(16 / 9, abs=0.02)
        assert 450 < box["width"] < 1366 - box["x"]
        assert box["y"] + box["height"] <= 650
        x, y = round(box["x"]), round(box["y"] + box["height"])
        assert shown[y - 4, x : x + 400].std(axis=0).max() > 10  # Its last rows show blocks.
    assert page.locator("dd:visible").count() >= page.locator("#table th.figure").count() > 8


@slow
def test_the_page_scales_and_filters_as_the_window_does(open_page):
    scales, screens = ["sharp", "linear", "integer", "scale2x"], [(192, 108), (160, 90), (300, 190)]
    rows = save("a.html", Blocks, "64x36", screens, scale=scales, crt=[False, True])
    page = open_page("a.html")
    assert page.evaluate("data.sources.length") == 1
    for number, row in enumerate(rows):
        choices = f"left={row['setting']}&screen={number % 3}&true-pixels=true"
        page.evaluate("c => { history.replaceState(null, '', '#' + c); recall(); }", choices)
        mode = {key: row[key] for key in ("res", "scale", "crt")}
        wanted = window_shows(Blocks, screens[number % 3], **mode)
        assert np.abs(pixels(page, "#left-picture") - wanted).max() <= 2, (mode, row["screen"])


@slow
def test_true_pixels_are_one_click_away_and_the_loop_has_them_too(open_page):
    page = open_page()
    page.select_option("#screen", "2")
    page.select_option("#left", "2")
    page.get_by_label("True pixels").click()
    assert page.locator("#left-picture").bounding_box()["width"] == 1120
    first = window_shows(Blocks, (1120, 700), steps=1, res="64x36")
    still = pixels(page, "#left-loop")
    x = (still.shape[1] - 640) // 2
    assert np.abs(still[:, x : x + 640] - first[190:510, 240:880]).max() <= 2
    page.locator("#motion").scroll_into_view_if_needed()
    page.select_option("#rate", "60")
    page.wait_for_function("() => loopFrame > 0")
    page.select_option("#rate", "0")
    later = window_shows(Blocks, (1120, 700), steps=1 + page.evaluate("loopFrame"), res="64x36")
    assert np.abs(pixels(page, "#left-loop")[:, x : x + 640] - later[190:510, 240:880]).max() <= 2


@slow
@pytest.mark.parametrize("has_clipboard_api", [True, False])
def test_a_button_copies_the_command(open_page, saved, has_clipboard_api):
    page = open_page()
    if not has_clipboard_api:
        page.evaluate("delete Navigator.prototype.clipboard")
    setting = 1 + has_clipboard_api
    card = page.locator("#settings .card").nth(setting)
    card.get_by_text("Copy").click()
    card.get_by_text("Copied").wait_for()
    page.goto("data:text/html,<textarea></textarea>")
    page.press("textarea", "ControlOrMeta+V")
    assert page.input_value("textarea") == saved[1][setting * len(SCREENS)]["command"]


@slow
def test_after_back_the_menus_and_the_pictures_agree(open_page, tmp_path):
    page = open_page()
    page.locator("#settings .card").nth(1).get_by_text("Show left").click()
    page.select_option("#screen", "1")
    (tmp_path / "away.html").write_text("Away")
    page.goto((tmp_path / "away.html").as_uri())
    page.go_back()
    page.wait_for_selector(".scripted")
    assert (page.input_value("#left"), page.input_value("#screen")) == ("1", "1")
    wanted = window_shows(Blocks, (96, 54), res="32x18", palette="gray")
    assert (pixels(page, "#left-picture") == wanted).all()


@slow
def test_keys_move_the_magnifier_and_its_mark_and_a_pin_holds_them(open_page):
    page = open_page()
    page.select_option("#left", "2")
    page.select_option("#zoom", "8")
    start = middle(page, ".left .mark")
    page.focus("#screen")
    for key in ["Tab", *["ArrowRight"] * 5, *["ArrowUp"] * 9]:
        page.keyboard.press(key)
    left, top, right, bottom = boxes(page, ".left .screen")[0]
    moved = middle(page, ".left .mark")
    assert (moved - start) / (right - left, bottom - top) == pytest.approx([0.1, -0.18], abs=0.01)
    glass = pixels(page, "#left-glass")[::8, ::8]
    (height, width, _), screen = glass.shape, window_shows(Blocks, (480, 270), res="64x36")
    x, y = int(0.6 * 480 - width / 2 + 0.5), int(0.32 * 270 - height / 2 + 0.5)
    assert np.abs(glass - screen[y : y + height, x : x + width]).max() <= 2

    page.mouse.move(*start)
    assert (middle(page, ".left .mark") == moved).all()
    page.keyboard.press("Escape")
    page.mouse.move(*start + 30)
    assert middle(page, ".left .mark") == pytest.approx(start + 30, abs=2)
    page.mouse.click(*start - 30)
    page.mouse.move(*start)
    assert middle(page, ".left .mark") == pytest.approx(start - 30, abs=2)


@slow
@pytest.mark.parametrize("start", [100, 195], ids=["on the picture", "on the handle"])
def test_a_finger_drags_the_wipe(open_page, start):
    page = open_page(**PHONE)
    page.select_option("#left", "2")
    page.select_option("#right", "3")
    page.get_by_label("Wipe").tap()
    page.locator("#wipe").scroll_into_view_if_needed()
    y, finger = middle(page, "#handle")[1] + 40, page.context.new_cdp_session(page)
    for kind, xs in (
        ("Start", [start]),
        ("Move", [220]),
        ("Move", [260]),
        ("Move", [300]),
        ("End", []),
    ):
        points = [{"x": x, "y": y} for x in xs]
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function("() => !press")
    assert middle(page, "#handle")[0] == pytest.approx(300, abs=1)
    row = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))[int(y)]
    is_gray = np.ptp(row, axis=1) < 8
    assert is_gray[303:375].all() and is_gray[15:297].mean() < 0.3
    assert (row[299:301] == 255).all()  # the divider
    assert page.locator("#wipe span").all_inner_texts() == ["3: 64x36", "4: 64x36 gray"]
    page.press("#divider", "Home")
    assert middle(page, "#handle")[0] < 15


@slow
@pytest.mark.parametrize("device", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_panes_are_equal_and_no_chart_label_overprints(open_page, device):
    page = open_page(**device)
    assert page.evaluate("document.documentElement.scrollWidth") == device["viewport"]["width"]
    for selector in ".screen", "#glasses canvas", "#motion canvas":
        left, right = np.array(boxes(page, selector))
        assert left[2:] - left[:2] == pytest.approx(right[2:] - right[:2], abs=1)
    for copies in 1, 8:  # Copies lie on the same points, which is the worst case.
        page.evaluate(
            "n => drawChart(byId('chart'), Array(n).fill(data.rows.slice(0, 6)).flat(), 'ms', 0)",
            copies,
        )
        assert len(boxes(page, "#chart circle")) == 6 * copies
        labels = boxes(page, "#chart text")
        assert min(bottom - top for _, top, _, bottom in labels) >= 12
        for a, b in combinations(labels, 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


@slow
def test_screens_sort_by_size(open_page):
    page, by_size = open_page(), ["96x54", "480x270", "1120x700"]
    assert page.locator("#screen option").all_inner_texts() == by_size
    assert page.locator("#matrix th").all_inner_texts()[3:] == by_size
    for wanted in by_size, by_size[::-1]:
        page.locator("#table").get_by_role("button", name="screen").press("Enter")
        assert page.locator("#table td:nth-child(4)").all_inner_texts()[::6] == wanted


@slow
def test_noise_is_reduced_to_fit_and_the_page_says_where(open_page, monkeypatch):
    monkeypatch.setattr(report, "MAX_BYTES", 400_000)
    save("a.html", Noise, "32x18,320x180,native", "480x270")
    assert 300_000 < Path("a.html").stat().st_size < 400_000
    page = open_page("a.html")
    page.select_option("#left", "0")
    page.select_option("#right", "2")
    page.check("#true-pixels")
    assert (pixels(page, "#left-picture") == window_shows(Noise, (480, 270), res="32x18")).all()
    notes = page.locator("#top").get_by_text("was reduced").all()
    assert [note.is_visible() for note in notes] == [False, True]
    assert page.is_visible("#right-loop-cut")
    (outline,) = np.array(boxes(page, ".exact")) - boxes(page, ".right .screen")[0][:2] * 2
    left, top, right, bottom = outline.round().astype(int)
    shown, wanted = pixels(page, "#right-picture"), window_shows(Noise, (480, 270), res="native")
    assert right - left > 100
    assert (shown == wanted)[top:bottom, left:right].all()
    assert shown[:top].mean() == pytest.approx(127, abs=5)


@slow
def test_a_pass_that_the_script_lacks_is_stored_in_the_frame(open_page, monkeypatch):
    monkeypatch.setattr(report_pictures, "_PASSES_IN_SCRIPT", ("scale",))
    save("a.html", Blocks, "64x36", "256x144", crt=True, scale="scale2x")
    wanted = window_shows(Blocks, (256, 144), res="64x36", crt=True, scale="scale2x")
    assert (pixels(open_page("a.html"), "#left-picture") == wanted).all()


@slow
def test_warnings_and_no_recommendation_leave_room_for_the_pictures(open_page, monkeypatch):
    warnings = [f"Warning {n} is long. " * 10 for n in range(20)]
    monkeypatch.setattr("retro3d.comparison.results.Results.warnings", warnings)
    save("a.html", Blocks, "32x18,64x36", "128x96", budget=0)
    page = open_page("a.html")
    assert page.locator("#verdict h2").all_inner_texts() == ["No setting fits a budget of 0 ms."]
    assert (pixels(page, "#right-picture") == window_shows(Blocks, (128, 96), res="64x36")).all()
    assert [bottom <= 650 for *_, bottom in boxes(page, ".screen")] == [True, True]
    page.get_by_text("See all 20 warnings").click()
    assert all(warning.strip() in page.inner_text("#top") for warning in warnings)


@slow
def test_a_screenshot_has_no_motion_and_no_times(open_page, cli):
    Image.fromarray(window_shows(Blocks, (128, 72), res="64x36").astype(np.uint8)).save("a.png")
    words = "compare view a.png --res 32x18,64x36 --window 128x72 --save a.html"
    assert cli(*words.split()).code == 0
    page = open_page("a.html")
    text = page.inner_text("body")
    assert "Fidelity against size" in text
    assert not re.search("In motion|shimmer|p99|None", text)
    assert len(boxes(page, "#chart circle")) == 2
