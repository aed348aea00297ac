// Turning a stored frame into what the window shows. This follows retro3d/gfx/post/ step by step,
// and the tests hold the two to the same pixels.
//
// A frame has a `size`, and holds the `pixels` of its `crop`, which is [x, y, width, height].
// A color is 0xBBGGRR, as in a canvas.
const GAP_DARKNESS = 0.4;
const BEAM = [0xe0, 0xf0, 0xf0];
const TRAIL = [0x58, 0x48, 0x48];

const clamp = (value, low, high) => Math.max(Math.min(value, high), low);
const multiplied = (level, tint) => (level * tint + 255) >> 8;
const range = (count) => [...Array(count).keys()];

function makeFrame(size, crop, colorAt) {
  const [left, top, width, height] = crop;
  const pixels = new Int32Array(width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) pixels[y * width + x] = colorAt(left + x, top + y) | 0xff000000;
  }
  return { size, crop, pixels };
}

// Return a function that reads a frame's pixels. Beyond the crop, its edge repeats.
function reader({ crop: [left, top, width, height], pixels }) {
  return (x, y) => pixels[clamp(y - top, 0, height - 1) * width + clamp(x - left, 0, width - 1)];
}

// Return where a frame's crop lies when the whole frame is stretched over `rect`.
function stretchedCrop({ size, crop }, rect) {
  const edge = (axis, at) => rect[axis] + Math.round((at * rect[2 + axis]) / size[axis]);
  const [x, y] = [edge(0, crop[0]), edge(1, crop[1])];
  return [x, y, edge(0, crop[0] + crop[2]) - x, edge(1, crop[1] + crop[3]) - y];
}

// Interpolate between two colors, with a weight of 0 to 255. Red and blue share one multiplication.
function mix(first, second, weight) {
  const masked = (mask) => (first & mask) * (255 - weight) + (second & mask) * weight + mask;
  return ((masked(0xff00ff) >>> 8) & 0xff00ff) | ((masked(0xff00) >>> 8) & 0xff00);
}

// For each target pixel, along each axis, return the two source pixels and the second's weight.
function taps(source, target, scaling) {
  const isInteger = target.every((side, axis) => side % source[axis] === 0);
  const isFiltered = scaling === "linear" || !(isInteger || ["integer", "nearest"].includes(scaling));
  return source.map((side, axis) => {
    const factor = scaling === "linear" ? 1 : Math.max(Math.floor(target[axis] / side), 1);
    return range(target[axis]).map((n) => {
      const center = ((n + 0.5) * side) / target[axis];
      if (!isFiltered) return { before: Math.floor(center), after: 0, weight: 0 };
      const position = center * factor - 0.5;
      const index = Math.floor(position);
      const [before, after] = [index, index + 1].map((i) => clamp(Math.floor(i / factor), 0, side - 1));
      return { before, after, weight: before === after ? 0 : Math.round(255 * (position - index)) };
    });
  });
}

// Apply Scale2x or Scale3x.
function scalePixelArt(frame, factor) {
  const at = reader(frame);
  const times = (numbers) => numbers.map((number) => number * factor);
  return makeFrame(times(frame.size), times(frame.crop), (targetX, targetY) => {
    const x = Math.floor(targetX / factor);
    const y = Math.floor(targetY / factor);
    const own = at(x, y);
    // Where opposite neighbors agree, there is no diagonal.
    if (at(x, y - 1) === at(x, y + 1) || at(x - 1, y) === at(x + 1, y)) return own;
    // These are -1 or 1 for the side that the subpixel is on, and 0 in Scale3x's middle.
    const dx = (2 * (targetX % factor)) / (factor - 1) - 1;
    const dy = (2 * (targetY % factor)) / (factor - 1) - 1;
    // A corner takes the color of the two neighbors that it touches, if they agree.
    const isCut = (i, j) => at(x + i, y) === at(x, y + j);
    if (dx && dy) return isCut(dx, dy) ? at(x + dx, y) : own;
    // The middle of an edge joins such a corner, where the diagonal goes on past the pixel.
    const joins = (side) => dx
      ? isCut(dx, side) && own !== at(x + dx, y - side)
      : isCut(side, dy) && own !== at(x - side, y + dy);
    return joins(-1) || joins(1) ? at(x + dx, y + dy) : own;
  });
}

// Return the fraction of a row that lies in the dark gap under a scanline.
function gapCoverage(y, rowsPerScanline) {
  const isWide = rowsPerScanline >= 4;
  const period = isWide ? rowsPerScanline : rowsPerScanline <= 2.5 ? 2 : Math.round(rowsPerScanline);
  const gap = isWide ? Math.max(period / 3, 2) : 1;
  const darkAbove = (row) => {
    const scanlines = Math.floor(row / period);
    return scanlines * gap + Math.max(row - scanlines * period - (period - gap), 0);
  };
  return darkAbove(y + 1) - darkAbove(y);
}

// Stretch a frame to `height` rows, with a soft beam, scanlines and a vignette.
function applyCrt(frame, height, scaling) {
  const [width, scanlines] = frame.size;
  const at = reader(frame);
  const vignette = (n, length) => 1 - 0.2 * ((2 * n) / Math.max(length - 1, 1) - 1) ** 4;
  const columnTints = range(width).map((x) => Math.floor(255 * vignette(x, width)));
  const smeared = reader(makeFrame(frame.size, frame.crop, (x, y) => {
    const trail = at(Math.max(x - 1, 0), y);
    let color = 0;
    for (let channel = 0; channel < 3; channel++) {
      const part = (from, tint) => multiplied((from >> (8 * channel)) & 255, tint[channel]);
      const level = Math.min(part(at(x, y), BEAM) + part(trail, TRAIL), 255);
      color |= multiplied(level, columnTints[x]) << (8 * channel);
    }
    return color;
  }));
  const [, rows] = taps(frame.size, [width, height], scaling);
  const rowTints = rows.map(({ before }, y) => {
    const light = vignette(((before + 0.5) * height) / scanlines - 0.5, height);
    return Math.floor(255 * light * (1 - GAP_DARKNESS * gapCoverage(y, height / scanlines)));
  });
  return makeFrame([width, height], stretchedCrop(frame, [0, 0, width, height]), (x, y) => {
    const { before, after, weight } = rows[y];
    return mix(0, mix(smeared(x, before), smeared(x, after), weight), rowTints[y]);
  });
}

// Filter and enlarge a frame as `output` says. Paint it on a canvas whose corner is at `origin` of
// the screen.
function paint(context, frame, output, origin = [0, 0]) {
  const { rect, scaling } = output;
  if (output.pixelArtFactor > 1) frame = scalePixelArt(frame, output.pixelArtFactor);
  if (output.crt) frame = applyCrt(frame, rect[3], scaling);
  const crop = stretchedCrop(frame, [0, 0, rect[2], rect[3]]);
  if (!crop[2] || !crop[3]) return;
  const at = reader(frame);
  const [columns, rows] = taps(frame.size, rect.slice(2), scaling);
  const along = ({ before, after, weight }, y) =>
    weight ? mix(at(before, y), at(after, y), weight) : at(before, y);
  const { pixels } = makeFrame(rect.slice(2), crop, (x, y) => {
    const { before, after, weight } = rows[y];
    const upper = along(columns[x], before);
    return weight ? mix(upper, along(columns[x], after), weight) : upper;
  });
  const image = new ImageData(new Uint8ClampedArray(pixels.buffer), crop[2], crop[3]);
  context.putImageData(image, rect[0] + crop[0] - origin[0], rect[1] + crop[1] - origin[1]);
}
