// Drawing the chart of fidelity against cost. It is laid out in the page's own pixels, so that its
// text is as large on a phone as anywhere.
const MAX_NAMED_POINTS = 12;
const MIN_NAMED_WIDTH = 700;

// Return round ticks that span `low` to `high`, and a function that places a value between two ends.
function makeAxis(low, high, start, end) {
  const rough = (high - low) / clamp(Math.abs(end - start) / 80, 2, 7);
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((n) => n >= rough);
  const first = Math.floor(low / step);
  const count = Math.ceil(high / step) - first;
  return {
    ticks: range(count + 1).map((n) => Number(((first + n) * step).toPrecision(6))),
    at: (value) => start + ((end - start) * (value / step - first)) / count,
  };
}

const overlaps = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

// Return the box nearest to a point that lies within `area` and overlaps nothing that is `taken`.
function freeBox(point, width, height, area, taken) {
  let best = { distance: Infinity, ...point, width, height };
  for (let y = area.y; y + height <= area.y + area.height; y += 3) {
    for (let x = area.x; x + width <= area.x + area.width; x += 3) {
      // Level with the point reads best.
      const distance = Math.hypot(clamp(point.x, x, x + width) - point.x, y + height / 2 - point.y);
      const box = { distance, x, y, width, height };
      if (distance < best.distance && !taken.some((other) => overlaps(box, other))) best = box;
    }
  }
  return best;
}

// Each point has a `cost`, a `fidelity`, a `number`, a `name` and a `kind`. Return whether they are named.
function drawChart(chart, points, costTitle, budget) {
  const add = (tag, attributes, text = "") => {
    const node = chart.appendChild(document.createElementNS(chart.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    return node;
  };
  const [width, height] = [chart.clientWidth, 420];
  const [left, right, top, bottom] = [56, width - 28, 52, height - 54];
  chart.replaceChildren();
  chart.setAttribute("height", height);

  const fidelities = points.map((point) => point.fidelity);
  const x = makeAxis(0, Math.max(0.001, ...points.map((point) => point.cost)), left, right);
  const y = makeAxis(Math.max(Math.min(...fidelities) - 0.01, 0), Math.min(Math.max(...fidelities) + 0.01, 1), bottom, top);
  for (const tick of x.ticks) {
    add("line", { x1: x.at(tick), x2: x.at(tick), y1: top, y2: bottom });
    add("text", { x: x.at(tick), y: bottom + 22, "text-anchor": "middle" }, tick);
  }
  for (const tick of y.ticks) {
    add("line", { x1: left, x2: right, y1: y.at(tick), y2: y.at(tick) });
    add("text", { x: left - 8, y: y.at(tick) + 4, "text-anchor": "end" }, tick);
  }
  add("text", { x: width / 2, y: height - 12, "text-anchor": "middle" }, costTitle);
  add("text", { x: 12, y: 20 }, "Fidelity");
  if (budget !== null && budget <= x.ticks.at(-1)) {
    add("line", { class: "budget", x1: x.at(budget), x2: x.at(budget), y1: top - 8, y2: bottom });
    add("text", { x: x.at(budget), y: top - 14, "text-anchor": "middle" }, "budget");
  }

  const places = points.map((point) => ({ x: x.at(point.cost), y: y.at(point.fidelity) }));
  const taken = places.map((place) => ({ x: place.x - 6, y: place.y - 6, width: 12, height: 12 }));
  const area = { x: left, y: top - 8, width: width - left - 4, height: bottom - top + 14 };
  const isNamed = points.length <= MAX_NAMED_POINTS && width >= MIN_NAMED_WIDTH
    && points.every((point) => point.name.length <= 40);
  points.forEach(({ number, name, kind }, n) => {
    const place = places[n];
    const label = add("text", { class: kind }, isNamed ? name : number);
    const size = label.getBBox();
    const box = freeBox(place, size.width + 6, size.height + 1, area, taken);
    taken.push(box);
    label.setAttribute("x", box.x + 3);
    label.setAttribute("y", box.y - size.y);
    const [x2, y2] = [clamp(place.x, box.x, box.x + box.width), clamp(place.y, box.y, box.y + box.height)];
    chart.prepend(add("line", { class: "leader", x1: place.x, y1: place.y, x2, y2 }));
    add("circle", { class: kind, cx: place.x, cy: place.y, r: 5 });
  });
  // The advised settings go on top of any others that lie on the same spot.
  chart.append(...chart.querySelectorAll("circle.smallest"), ...chart.querySelectorAll("circle.best"));
  return isNamed;
}
