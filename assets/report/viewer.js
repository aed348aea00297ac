// Showing two settings: whole, in true pixels, under the magnifier and in motion.
// The controls hold the reader's choices, and everything is drawn from them.
const SIDES = ["left", "right"];
const USUAL_CANVAS_WIDTH = 640;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const stage = byId("stage");
const paneOf = (side) => stage.querySelector(`.pane.${side}`);
const screens = {}; // For each side, this holds a canvas with all the pixels of the screen.
let spot = [0.5, 0.5]; // This is under the magnifier, as fractions of the screen.
let loopFrame = 0;

const screenSize = () => data.screens[byId("screen").value];
const rowNumber = (setting) => setting * data.screens.length + Number(byId("screen").value);
const outputOf = (side) => data.outputs[rowNumber(byId(side).value)];
const sourceOf = (side) => data.sources[outputOf(side).source];

// Give a canvas a size and paint it black. Shrinking blends pixels, and enlarging repeats them.
function blank(canvas, [width, height], isSmooth = false) {
  const context = Object.assign(canvas, { width, height }).getContext("2d");
  Object.assign(context, { imageSmoothingEnabled: isSmooth, imageSmoothingQuality: "high" });
  context.fillRect(0, 0, width, height);
  return context;
}

// Fill a canvas's parent with it, at one canvas pixel for each pixel of the reader's display.
function blankToFit(canvas) {
  const box = canvas.parentNode.getBoundingClientRect();
  const size = [box.width, box.height].map((side) => Math.max(Math.round(side * devicePixelRatio), 1));
  [canvas.style.width, canvas.style.height] = size.map((side) => `${side / devicePixelRatio}px`);
  return blank(canvas, size);
}

async function loadImages() {
  const load = (src) => new Promise((done) => {
    const image = Object.assign(new Image(), { src, onload: () => done(image) });
  });
  await Promise.all(data.sources.map(async (source) => {
    source.still.image = await load(source.still.url);
    source.loop.image = await load(source.loop.url);
    source.overview &&= await load(source.overview);
  }));
}

// Return the frame that `draw` paints, given a canvas the size of the crop.
function readFrame(size, crop, draw) {
  const context = blank(document.createElement("canvas"), crop.slice(2), true);
  draw(context);
  return { size, crop, pixels: new Int32Array(context.getImageData(0, 0, crop[2], crop[3]).data.buffer) };
}

function paintScreen(side) {
  const output = outputOf(side);
  if (screens[side]?.output === output) return;
  const { size, still, overview } = sourceOf(side);
  const frame = readFrame(size, [0, 0, ...size], (context) => {
    if (overview) context.drawImage(overview, 0, 0, ...size);
    context.drawImage(still.image, still.crop[0], still.crop[1]);
  });
  screens[side] = { output, canvas: document.createElement("canvas") };
  paint(blank(screens[side].canvas, screenSize()), frame, output);
}

// Lay an element over a rectangle of the screen.
function place(element, rect) {
  const [left, top, width, height] = rect.map((value, n) => `${(100 * value) / screenSize()[n % 2]}%`);
  Object.assign(element.style, { left, top, width, height });
}

function drawPanes() {
  const [width, height] = screenSize();
  stage.style.setProperty("--shape", width / height);
  stage.style.setProperty("--true-width", `${width / devicePixelRatio}px`);
  stage.classList.toggle("wipe", byId("wipe-on").checked);
  stage.classList.toggle("true-pixels", byId("true-pixels").checked);
  for (const side of SIDES) {
    paintScreen(side);
    const canvas = byId(`${side}-picture`);
    const shownWidth = Math.max(Math.round(canvas.getBoundingClientRect().width * devicePixelRatio), 1);
    const size = byId("true-pixels").checked || shownWidth >= width
      ? [width, height]
      : [shownWidth, Math.ceil((shownWidth * height) / width)];
    blank(canvas, size, size[0] < width).drawImage(screens[side].canvas, 0, 0, ...size);
    const { size: frameSize, still } = sourceOf(side);
    const outline = paneOf(side).querySelector(".exact");
    outline.hidden = !still.is_cut;
    place(outline, stretchedCrop({ size: frameSize, crop: still.crop }, outputOf(side).rect));
  }
}

function drawDivider() {
  stage.style.setProperty("--split", `${byId("divider").value}%`);
}

// A large, dense display repeats pixels, so that a canvas shows about as much as it does elsewhere.
const density = (canvas) => Math.max(Math.round(canvas.width / USUAL_CANVAS_WIDTH), 1);

// Draw the magnifiers, and mark what they show on the pictures.
function drawMagnifiers() {
  stage.classList.toggle("pinned", byId("pinned").checked);
  for (const side of SIDES) {
    const context = blankToFit(byId(`${side}-glass`));
    const { width, height } = context.canvas;
    const zoom = byId("zoom").value * density(context.canvas);
    const view = [width, height].map((length, axis) => Math.min(Math.ceil(length / zoom), screenSize()[axis]));
    const corner = screenSize().map((length, axis) =>
      Math.round(clamp(spot[axis] * length - view[axis] / 2, 0, length - view[axis])));
    context.drawImage(screens[side].canvas, ...corner, ...view, 0, 0, view[0] * zoom, view[1] * zoom);
    place(paneOf(side).querySelector(".mark"), [...corner, ...view]);
  }
}

function scrollToSpot() {
  for (const pane of SIDES.map(paneOf)) {
    pane.scrollTo(spot[0] * pane.scrollWidth - pane.clientWidth / 2, spot[1] * pane.scrollHeight - pane.clientHeight / 2);
  }
}

function drawLoops() {
  if (!data.loop) return;
  const origin = screenSize().map((length, axis) => Math.round((length - data.loop.view[axis]) / 2));
  for (const side of SIDES) {
    const { size, loop } = sourceOf(side);
    const frame = readFrame(size, loop.crop, (context) => context.drawImage(loop.image, 0, -loopFrame * loop.crop[3]));
    const view = document.createElement("canvas");
    paint(blank(view, data.loop.view), frame, outputOf(side), origin);
    const context = blankToFit(byId(`${side}-loop`));
    const [width, height] = data.loop.view.map((length) => length * density(context.canvas));
    context.drawImage(view, (context.canvas.width - width) >> 1, (context.canvas.height - height) >> 1, width, height);
  }
}

// The loop plays there and back again, so that it has no jump. It rests while it is out of sight.
function animate(milliseconds) {
  const rate = Number(byId("rate").value);
  const last = data.loop.frames - 1;
  const frame = Math.abs((Math.floor((milliseconds * rate) / 1000) % (2 * last)) - last);
  const box = byId("motion").getBoundingClientRect();
  if (rate && frame !== loopFrame && box.bottom > 0 && box.top < innerHeight) {
    loopFrame = frame;
    drawLoops();
  }
  requestAnimationFrame(animate);
}
