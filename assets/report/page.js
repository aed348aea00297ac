// Connecting the page's controls. Names from users' files reach the page through textContent alone.
const CHOICES = [...document.querySelectorAll("[data-choice]")];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP = 0.02; // of the screen
const DRAG_THRESHOLD = 4; // CSS pixels
const valueName = (control) => (control.type === "checkbox" ? "checked" : "value");
let press = null; // This holds where a button or a finger went down, until it is lifted.

function drawAll() {
  for (const side of SIDES) {
    const row = data.rows[rowNumber(byId(side).value)];
    const { still, loop } = sourceOf(side);
    const write = (kind, text) => {
      for (const node of document.querySelectorAll(`[data-text="${side}-${kind}"]`)) node.textContent = text;
    };
    write("name", row.name);
    write("facts", row.facts);
    byId(`${side}-still-cut`).hidden = !still.is_cut;
    if (data.loop) byId(`${side}-loop-cut`).hidden = !loop.is_cut;
  }
  drawPanes();
  drawDivider();
  drawMagnifiers();
  drawLoops();
  const points = range(data.rows.length / data.screens.length).map((setting) => data.rows[rowNumber(setting)]);
  byId("key").hidden = drawChart(byId("chart"), points, data.costTitle, data.budget);
  byId("chart-screen").textContent = byId("screen").selectedOptions[0].text;
}

// The address keeps the choices, so that Back, Reload and a shared link all bring them back.
function remember() {
  const choices = CHOICES.map((control) => [control.id, control[valueName(control)]]);
  const [x, y] = spot.map((fraction) => fraction.toFixed(4));
  history.replaceState(null, "", `#${new URLSearchParams([...choices, ["x", x], ["y", y]])}`);
}

function recall() {
  const saved = new URLSearchParams(location.hash.slice(1));
  for (const control of CHOICES) {
    const value = saved.get(control.id);
    // The address may come from an earlier report, which had other settings.
    const isKnown = control.options ? [...control.options].some((option) => option.value === value) : value;
    if (isKnown) control[valueName(control)] = control.type === "checkbox" ? value === "true" : value;
  }
  spot = ["x", "y"].map((axis, n) => clamp(Number(saved.get(axis) ?? spot[n]) || 0, 0, 1));
  drawAll();
  scrollToSpot();
}

function choose(event) {
  drawAll();
  if (["screen", "true-pixels", "wipe-on"].includes(event.target.id)) scrollToSpot();
  remember();
}

function moveSpot(fractions, isPinned) {
  spot = fractions.map((fraction) => clamp(fraction, 0, 1));
  byId("pinned").checked = isPinned;
  drawMagnifiers();
}

function pointAt(screen, event, isPinned) {
  const box = screen.getBoundingClientRect();
  moveSpot([(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height], isPinned);
}

function onPointerDown(event) {
  const target = event.target.closest(".screen, #handle");
  if (!target || event.button) return;
  press = { target, x: event.clientX, y: event.clientY, isDrag: target.id === "handle" };
  target.setPointerCapture(event.pointerId);
}

// Pointing moves the magnifier. Dragging moves the divider, or the view, or else the pin.
function onPointerMove(event) {
  if (!press) {
    const screen = event.target.closest(".screen");
    if (screen && !byId("pinned").checked) pointAt(screen, event, false);
    return;
  }
  const [dx, dy] = [event.clientX - press.x, event.clientY - press.y];
  const isTouch = event.pointerType === "touch";
  const isTruePixels = byId("true-pixels").checked;
  press.isDrag ||= Math.hypot(dx, dy) > DRAG_THRESHOLD;
  if (!press.isDrag) return;
  // The browser scrolls for a finger: up and down the page, and any way over true pixels.
  if (isTouch && press.target.id !== "handle" && (isTruePixels || Math.abs(dy) > Math.abs(dx))) return;
  if (byId("wipe-on").checked) {
    const box = stage.getBoundingClientRect();
    byId("divider").value = (100 * (event.clientX - box.left)) / box.width;
    drawDivider();
  } else if (isTruePixels) {
    press.target.parentNode.scrollBy(-dx, -dy);
  } else {
    pointAt(press.target, event, true);
  }
  if (!isTouch) Object.assign(press, { x: event.clientX, y: event.clientY });
}

function onPointerUp(event) {
  if (!press) return;
  if (!press.isDrag) pointAt(press.target, event, true);
  press = null;
  remember();
}

function onKeyDown(event) {
  if (event.target.closest("select, input") || event.altKey || event.ctrlKey || event.metaKey) return;
  const arrow = ARROWS[event.key];
  if (arrow) {
    const step = (axis) => (event.shiftKey ? 1 / screenSize()[axis] : KEY_STEP);
    moveSpot(spot.map((fraction, axis) => fraction + arrow[axis] * step(axis)), true);
    scrollToSpot();
  } else if (["Enter", " ", "Escape"].includes(event.key)) {
    moveSpot(spot, event.key !== "Escape" && !byId("pinned").checked);
  } else {
    return;
  }
  event.preventDefault();
}

// The two panes scroll as one. A pane's own echo is ignored, or it would stop a smooth scroll.
function follow(leader, follower) {
  const position = (pane) => `${pane.scrollLeft},${pane.scrollTop}`;
  if (leader.dataset.followed === position(leader)) return;
  delete leader.dataset.followed;
  follower.scrollTo(leader.scrollLeft, leader.scrollTop);
  follower.dataset.followed = position(follower);
}

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // A page that is served without TLS has only the older way. The text stays selected.
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function show(button) {
  const { side, setting, screen } = button.dataset;
  byId(side).value = setting;
  if (screen) byId("screen").value = screen;
  byId(side).dispatchEvent(new Event("change"));
  byId("top").scrollIntoView({ block: "end" });
  stage.focus({ preventScroll: true });
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const order = (a, b) => "order" in a.dataset
    ? a.dataset.order - b.dataset.order
    : a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
  const column = heading.cellIndex;
  body.append(...[...body.rows].sort((a, b) => sign * order(a.cells[column], b.cells[column])));
}

function start() {
  const onEach = (selector, action) => {
    for (const node of document.querySelectorAll(selector)) node.onclick = () => action(node);
  };
  onEach(".copy", copy);
  onEach(".show", show);
  onEach("th", sortBy);
  for (const control of CHOICES) control.onchange = choose;
  byId("divider").oninput = drawDivider;
  byId("divider").onchange = remember;
  stage.onpointerdown = onPointerDown;
  stage.onpointermove = onPointerMove;
  stage.onpointerup = onPointerUp;
  stage.onpointercancel = () => (press = null);
  for (const area of [stage, byId("glasses")]) Object.assign(area, { onkeydown: onKeyDown, onkeyup: remember });
  const [left, right] = SIDES.map(paneOf);
  left.onscroll = () => follow(left, right);
  right.onscroll = () => follow(right, left);
  onresize = drawAll;
  onhashchange = recall;
  if (data.loop) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) byId("rate").value = "0";
    requestAnimationFrame(animate);
  }
  document.body.classList.add("scripted");
  recall();
}

loadImages().then(start);
