// Elements, scales and charts. Data reaches the page only as text nodes and numbers.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(2)) if (child !== null && child !== false) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const tip = (text) => svg("title", {}, text);
const label = (x, y, anchor, text, more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, text);
const shorten = (text, length) => (text.length > length ? text.slice(0, length - 1) + "…" : text);

function number(value, digits = 4) {
  if (value === null || value === undefined) return "–";
  const size = Math.abs(value);
  if (size > 0 && size < 1e-4) return value.toExponential(Math.min(digits - 1, 2)).replace(/\.?0*e/, "e");
  return size >= 1000 ? Math.round(value).toLocaleString("en") : String(Number(value.toPrecision(digits)));
}

function extent(values) {
  let low = Infinity,
    high = -Infinity;
  for (const value of values) {
    if (value === null) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return [low, high];
}

// A metric is {title, values, sign}: `sign` is -1 where the highest value is the best, and else 1.
const isBetter = (metric, value, other) =>
  value !== null && (other === null || metric.sign * (value - other) < 0);

function linearTicks(low, high, smallestStep) {
  const rough = (high - low) / (innerWidth < 500 ? 4 : 5),
    power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(smallestStep, power * [1, 2, 5, 10].find((factor) => factor * power >= rough));
  const first = Math.ceil(low / step),
    count = Math.floor(high / step) - first + 1;
  return Array.from({ length: Math.min(count, 12) }, (_, index) => (first + index) * step);
}

function logTicks(low, high) {
  const decades = Math.log10(high / low),
    factors = decades < 2 ? [1, 2, 5] : decades < 3.5 ? [1, 3] : [1];
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power += Math.ceil(decades / 7))
    ticks.push(...factors.map((factor) => factor * 10 ** power));
  return ticks.filter((tick) => tick >= low && tick <= high);
}

// Maps values to the range 0 to 1, logarithmically when they span a wide range.
function scale([low, high], { margin = 0.04, isCount = false } = {}) {
  const isLog = !isCount && low > 0 && high > 8 * low;
  const forward = isLog ? Math.log : (value) => value,
    back = isLog ? Math.exp : (value) => value;
  const pad = high > low ? margin * (forward(high) - forward(low)) : Math.abs(low) / 10 || 1;
  const start = forward(low) - pad,
    span = forward(high) + pad - start;
  const share = (value) => (forward(value) - start) / span;
  share.invert = (part) => back(start + part * span);
  share.ticks = isLog
    ? logTicks(back(start), back(start + span))
    : linearTicks(start, start + span, isCount ? 1 : 0);
  return share;
}

// An empty chart. `x` and `y` map a share of each axis to a place.
function frame(
  title,
  {
    width = Math.min(580, innerWidth - 60),
    height = 270,
    left = 54,
    bottom = 38,
    across,
    up,
    xTitle,
    yTitle,
  },
) {
  const root = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title });
  const x = (share) => left + share * (width - left - 10),
    y = (share) => 8 + (1 - share) * (height - bottom - 8);
  const add = (...nodes) => fill(root, {}, nodes);
  for (const tick of up ? up.ticks : [])
    add(
      svg("line", { class: "grid", x1: x(0), x2: x(1), y1: y(up(tick)), y2: y(up(tick)) }),
      label(left - 6, y(up(tick)) + 4, "end", number(tick)),
    );
  for (const tick of across ? across.ticks : [])
    add(label(x(across(tick)), y(0) + 15, "middle", number(tick)));
  if (xTitle) add(label(x(0.5), height - 4, "middle", xTitle));
  if (yTitle) add(label(-y(0.5), 10, "middle", yTitle, { transform: "rotate(-90)" }));
  return { root, x, y, add };
}

// One path, with at most a dot for each few pixels, however many points there are.
function cloud(xs, ys, toX, toY) {
  const places = new Set();
  ys.forEach((value, row) => {
    if (value !== null && xs[row] !== null)
      places.add(Math.round(toX(xs[row]) / 2) * 1000 + Math.round(toY(value) / 2));
  });
  const dots = [...places].map((place) => `M${2 * Math.floor(place / 1000)} ${2 * (place % 1000)}h0`);
  return svg("path", { class: "cloud", "stroke-width": places.size < 1000 ? 6 : 4, d: dots.join("") });
}

const staircase = (points) =>
  svg("path", {
    class: "line",
    d: points.map(([x, y], index) => (index ? `H${x}V${y}` : `M${x} ${y}`)).join(""),
  });

// `eligible` are the metric's values, with null where a limit is broken.
function progressChart(metric, eligible, defaultValue, bestRow, describe) {
  const values = metric.values,
    across = scale([1, values.length], { margin: 0.015, isCount: true }),
    up = scale(extent(values));
  const chart = frame("Progress", { across, up, xTitle: "configurations tried", yTitle: metric.title });
  const toX = (count) => chart.x(across(count)),
    toY = (value) => chart.y(up(value));
  const records = [];
  eligible.forEach((value, row) => {
    if (isBetter(metric, value, values[records.at(-1)] ?? null)) records.push(row);
  });
  const corners = records.map((row) => [toX(row + 1), toY(values[row])]);
  chart.add(
    cloud(
      values.map((_, row) => row + 1),
      values,
      toX,
      toY,
    ),
  );
  if (defaultValue !== null)
    chart.add(
      svg("line", {
        class: "marker",
        x1: chart.x(0),
        x2: chart.x(1),
        y1: toY(defaultValue),
        y2: toY(defaultValue),
      }),
      label(chart.x(1), toY(defaultValue) - 4, "end", "default"),
    );
  if (corners.length) chart.add(staircase([...corners, [chart.x(1), corners.at(-1)[1]]]));
  const dot = (row, style) =>
    svg("circle", { class: style, cx: toX(row + 1), cy: toY(values[row]), r: 4 }, tip(describe(row)));
  chart.add(
    records.slice(-100).map((row) => dot(row, "strong")),
    values[bestRow] !== null && dot(bestRow, "best"),
  );
  return chart.root;
}

function spreadChart(metric, defaultValue) {
  const valid = metric.values.filter((value) => value !== null),
    across = scale(extent(valid), { margin: 0.01 });
  const counts = new Array(Math.min(50, Math.max(9, Math.round(2 * Math.sqrt(valid.length))))).fill(0);
  for (const value of valid) counts[Math.min(counts.length - 1, Math.floor(across(value) * counts.length))]++;
  const up = scale([0, 1.1 * Math.max(...counts)], { margin: 0, isCount: true });
  const chart = frame("Spread", { across, up, xTitle: metric.title, yTitle: "configurations" });
  counts.forEach((count, bin) => {
    const [from, to] = [bin / counts.length, (bin + 1) / counts.length];
    const height = Math.max(count ? 1.5 : 0, chart.y(0) - chart.y(up(count)));
    chart.add(
      svg(
        "rect",
        {
          class: "strong",
          x: chart.x(from),
          width: chart.x(to) - chart.x(from) - 1,
          y: chart.y(0) - height,
          height,
        },
        tip(`${number(count)} from ${number(across.invert(from))} to ${number(across.invert(to))}`),
      ),
    );
  });
  if (defaultValue !== null) {
    const x = chart.x(across(defaultValue)),
      isLeft = across(defaultValue) < 0.8;
    chart.add(
      svg("line", { class: "marker", x1: x, x2: x, y1: chart.y(0), y2: chart.y(1) }),
      label(x + (isLeft ? 4 : -4), chart.y(1) + 9, isLeft ? "start" : "end", "default"),
    );
  }
  return chart.root;
}

// Labels for equal bands across a chart: as many as fit.
function bandLabels(chart, texts) {
  const width = (chart.x(1) - chart.x(0)) / texts.length,
    longest = extent(texts.map((text) => text.length))[1];
  const stride = Math.ceil((7 * Math.min(longest, 5) + 4) / width);
  return texts.map(
    (text, index) =>
      index % stride === 0 &&
      label(
        chart.x((index + 0.5) / texts.length),
        chart.y(0) + 15,
        "middle",
        shorten(text, Math.max(5, Math.floor((stride * width) / 6.5))),
      ),
  );
}

function effectChart(effect, range, bestOf) {
  const up = scale(range),
    count = effect.values.length;
  const chart = frame(effect.name, { width: 290, height: 140, left: 46, bottom: 20, up });
  const half = Math.min(12, (0.35 * (chart.x(1) - chart.x(0))) / count),
    toY = (value) => chart.y(up(value));
  const stride = Math.ceil(count / 200);
  effect.values.forEach((group, index) => {
    if (group.best_ms === null || index % stride) return;
    const x = chart.x((index + 0.5) / count);
    chart.add(
      svg(
        "g",
        {},
        tip(
          `${effect.name}=${group.value}: best ${number(bestOf(group))}, median ${number(group.median_ms)}; ` +
            `${number(group.tried)} tried, ${number(group.failed)} failed`,
        ),
        svg("rect", {
          class: "soft",
          x: x - half,
          width: 2 * half,
          y: toY(group.upper_ms),
          height: toY(group.lower_ms) - toY(group.upper_ms),
        }),
        svg("line", {
          class: "line",
          x1: x - half,
          x2: x + half,
          y1: toY(group.median_ms),
          y2: toY(group.median_ms),
        }),
        svg("circle", { class: "best", cx: x, cy: toY(bestOf(group)), r: 2.5 }),
      ),
    );
  });
  chart.add(
    bandLabels(
      chart,
      effect.values.map((group) => String(group.value) || "(none)"),
    ),
  );
  return chart.root;
}

// From yellow for the best to dark blue for the worst.
function heatColour(share) {
  const stops = [
    [250, 228, 90],
    [96, 196, 120],
    [36, 138, 148],
    [56, 78, 138],
    [48, 24, 84],
  ];
  const place = Math.min(Math.max(share, 0), 0.999) * (stops.length - 1),
    index = Math.floor(place);
  return `rgb(${stops[index].map((part, channel) => Math.round(part + (place - index) * (stops[index + 1][channel] - part)))})`;
}

// Neighbouring values share a band when there are too many to draw.
function bands(parameter) {
  const size = Math.ceil(parameter.values.length / 40),
    texts = [];
  for (let first = 0; first < parameter.values.length; first += size)
    texts.push((parameter.values[first] || "(none)") + (size > 1 ? "…" : ""));
  return { texts, of: (row) => Math.floor(parameter.choices[row] / size) };
}

// The chart, and a list of the best cells, which it numbers.
function heatChart(metric, eligible, across, up, bestRow) {
  const columns = bands(across),
    rows = bands(up),
    cells = new Map(),
    bestRows = new Map();
  const cellOf = (row) => rows.of(row) * columns.texts.length + columns.of(row);
  eligible.forEach((value, row) => {
    if (cells.has(cellOf(row)) && !isBetter(metric, value, cells.get(cellOf(row)))) return;
    cells.set(cellOf(row), value);
    bestRows.set(cellOf(row), row);
  });
  const [low, high] = extent(cells.values()),
    spread = low > 0 ? Math.log : (value) => value;
  const leaders = [...cells.keys()]
    .filter((cell) => cells.get(cell) !== null)
    .sort((one, other) => metric.sign * (cells.get(one) - cells.get(other)))
    .slice(0, 5);
  const describe = (cell) =>
    [across, up]
      .map((one) => `${one.name}=${one.values[one.choices[bestRows.get(cell)]] || "(none)"}`)
      .join(", ") +
    ": " +
    (cells.get(cell) === null ? "none valid" : number(cells.get(cell)));
  const chart = frame("Heat map", {
    height: Math.max(270, 46 + 12 * rows.texts.length),
    left: 70,
    xTitle: across.name,
    yTitle: up.name,
  });
  const width = (chart.x(1) - chart.x(0)) / columns.texts.length,
    height = (chart.y(0) - chart.y(1)) / rows.texts.length;
  const place = (cell) => ({
    x: chart.x(0) + (cell % columns.texts.length) * width,
    width: width - 1,
    y: chart.y(0) - (Math.floor(cell / columns.texts.length) + 1) * height,
    height: height - 1,
  });
  for (const [cell, value] of cells) {
    const box = place(cell),
      failed = value === null,
      rank = leaders.indexOf(cell) + 1;
    const share =
      high > low
        ? ((spread(value) - spread(metric.sign > 0 ? low : high)) / (spread(high) - spread(low))) *
          metric.sign
        : 0;
    const text = failed ? "×" : number(value, 3);
    const texts = rank ? [`#${rank}: ${text}`, `#${rank}`] : [text];
    const shown = texts.find((one) => width > 6.5 * one.length + 4) ?? (rank ? String(rank) : "");
    const style = failed ? "" : (share < 0.45 ? "on-light" : "on-dark") + (rank ? " leader" : "");
    chart.add(
      svg(
        "g",
        { class: "cell" },
        tip(describe(cell)),
        svg("rect", { ...box, ...(failed ? { class: "failed" } : { fill: heatColour(share) }) }),
        shown !== "" &&
          label(box.x + box.width / 2, box.y + box.height / 2 + 4, "middle", shown, { class: style }),
      ),
    );
  }
  const stride = Math.ceil(13 / height);
  chart.add(
    svg("rect", { class: "winner", ...place(cellOf(bestRow)) }),
    bandLabels(chart, columns.texts),
    rows.texts.map(
      (text, index) =>
        index % stride === 0 &&
        label(chart.x(0) - 6, chart.y(0) - (index + 0.5) * height + 4, "end", shorten(text, 8)),
    ),
  );
  return [
    chart.root,
    html(
      "ol",
      {},
      leaders.map((cell) => html("li", {}, describe(cell))),
    ),
  ];
}

// All results by two metrics, and those of `rows` that no other of them beats on both.
function frontChart(x, y, rows, describe) {
  const across = scale(extent(x.values)),
    up = scale(extent(y.values));
  const chart = frame("Pareto front", { left: 64, across, up, xTitle: x.title, yTitle: y.title });
  const toX = (value) => chart.x(across(value)),
    toY = (value) => chart.y(up(value));
  const by = (metric, one, other) => metric.sign * (metric.values[one] - metric.values[other]),
    front = [];
  for (const row of rows.sort((one, other) => by(x, one, other) || by(y, one, other)))
    if (!front.length || by(y, row, front.at(-1)) < 0) front.push(row);
  const shown = front.filter((_, index) => index % Math.ceil(front.length / 500) === 0);
  chart.add(
    cloud(x.values, y.values, toX, toY),
    staircase(shown.map((row) => [toX(x.values[row]), toY(y.values[row])])),
    shown.map((row) =>
      svg(
        "circle",
        { class: "best", cx: toX(x.values[row]), cy: toY(y.values[row]), r: 4 },
        tip(describe(row)),
      ),
    ),
  );
  return chart.root;
}
