// The sections of the page. It shows one search at a time, the one that the address names after "#".
const searches = JSON.parse(document.getElementById("data").textContent);
const METRIC_TITLES = new Map([
  ["time", "time (ms)"],
  ["error", "error"],
  ["energy", "energy (J)"],
  ["build_time", "build time (ms)"],
  ["local_memory", "local memory (bytes)"],
]);
const titleOf = (metric) => METRIC_TITLES.get(metric) ?? metric;

const valueAt = (parameter, row) => parameter.values[parameter.choices[row] ?? 0];
const varied = (search) => search.parameters.filter((parameter) => parameter.values.length > 1);
const defaultTime = (search) => search.metrics.time[search.default_row] ?? null;
const speedUp = (search, row) =>
  defaultTime(search) ? (defaultTime(search) / search.metrics.time[row]).toFixed(2) + "×" : "–";
const evidence = (search, entry) =>
  search.is_imported ? "imported" : entry.is_remeasured ? "re-measured" : "searched";
const pairsText = (pairs) =>
  pairs
    .filter(([, value]) => value !== "")
    .map((pair) => pair.join("="))
    .join(",");
const configText = (search, row) =>
  pairsText(search.parameters.map((parameter) => [parameter.name, valueAt(parameter, row)]));
const describe = (search, row) => `${number(search.metrics.time[row])} ms: ${configText(search, row)}`;
const namedMetrics = (entry) =>
  new Map(Object.entries(entry?.metrics ?? {}).filter(([, value]) => typeof value === "number"));
const nameOf = (search) =>
  [search.problem, search.input, search.device].join(" · ") +
  (search.outdated ? ` (${search.outdated})` : "");

const section = (id, style, title, note, ...body) =>
  html("section", { id, class: style }, html("h2", {}, title), html("p", {}, note), body);
const isShown = (content) => content !== false;
const cell = (content) => (content instanceof HTMLTableCellElement ? content : html("td", {}, content));
const table = (headings, rows, caption = null) =>
  html(
    "div",
    { class: "scroll" },
    html(
      "table",
      {},
      caption && html("caption", {}, caption),
      html(
        "tr",
        {},
        headings.filter(isShown).map((heading) => html("th", {}, heading)),
      ),
      rows.map((row) => html("tr", {}, row.filter(isShown).map(cell))),
    ),
  );

function menu(title, texts, chosen, onChange) {
  const select = html(
    "select",
    { "aria-label": title },
    texts.map((text) => html("option", {}, text)),
  );
  select.selectedIndex = chosen;
  select.addEventListener("change", () => onChange(select.selectedIndex));
  return select;
}

function summary(search) {
  const times = search.metrics.time,
    best = search.top[0];
  const figure = (value, text) => html("div", {}, html("b", {}, value), html("span", {}, text));
  return html(
    "section",
    { id: "summary", class: "wide" },
    html(
      "div",
      { class: "figures" },
      best
        ? figure(number(times[best.row]) + " ms", `best time, ${evidence(search, best)}`)
        : figure("none", "valid configuration"),
      defaultTime(search) !== null &&
        figure(speedUp(search, best.row), `over the default, ${number(defaultTime(search))} ms`),
      [...namedMetrics(best)].map(([name, value]) => figure(number(value), name)),
      figure(number(times.length), "configurations"),
      figure(number(search.failures.reduce((sum, failure) => sum + failure.count, 0)), "failed"),
    ),
    best ? html("code", {}, configText(search, best.row)) : null,
  );
}

function effectsSection(search) {
  const range = extent(
    search.effects.flatMap((effect) => effect.values.flatMap((group) => [group.best_ms, group.upper_ms])),
  );
  return section(
    "effects",
    "wide",
    "Which parameters matter",
    "Time (ms) by value: the middle half, the median, and a dot for the best. The share is of the variation in log(time).",
    html(
      "div",
      { class: "multiples" },
      search.effects.map((effect) =>
        html(
          "div",
          {},
          html(
            "h3",
            {},
            effect.name,
            effect.importance !== null &&
              html("span", {}, `explains ${Math.round(100 * effect.importance)}%`),
          ),
          effectChart(effect, range),
        ),
      ),
    ),
  );
}

function heatSection(search) {
  const parameters = search.effects.map((effect) =>
    search.parameters.find((one) => one.name === effect.name),
  );
  const names = parameters.map((parameter) => parameter.name),
    plot = html("div");
  const axes = parameters[0].values.length >= parameters[1].values.length ? [0, 1] : [1, 0];
  const draw = () =>
    plot.replaceChildren(
      heatChart(search.metrics.time, parameters[axes[0]], parameters[axes[1]], search.top[0].row),
    );
  draw();
  return section(
    "heat",
    "",
    "Two parameters together",
    "The best time (ms) for each pair. Yellow is fast, grey failed, blank untried.",
    ["Across", "Up"].map((title, axis) =>
      menu(title, names, axes[axis], (index) => {
        axes[axis] = index;
        draw();
      }),
    ),
    plot,
  );
}

// The front that the run stored under its own objectives and limits, and time against each other metric.
function frontViews(search) {
  const times = search.metrics.time,
    views = [],
    objectives = search.objectives ?? [];
  const column = (name) => (METRIC_TITLES.has(name) && search.metrics[name]) || times.map(() => null);
  objectives.slice(1).forEach((name, index) => {
    const points = search.front
      .map((point) => ({
        x: point.objectives[0],
        y: point.objectives[index + 1],
        text:
          point.objectives.map((value) => number(value)).join(", ") +
          ": " +
          pairsText(Object.entries(point.config)),
      }))
      .filter((point) => point.x !== null && point.y !== null);
    if (points.length)
      views.push({
        title: `the run's front: ${objectives[0]} and ${name}`,
        draw: () =>
          frontChart(points, column(objectives[0]), column(name), titleOf(objectives[0]), titleOf(name)),
      });
  });
  for (const [name, values] of Object.entries(search.metrics)) {
    if (name === "time") continue;
    const front = () =>
      undominated(
        times.map((x, row) => ({ x, y: values[row], row })).filter((point) => point.y !== null),
      ).map((point) => ({ ...point, text: `${number(point.y)}, ${describe(search, point.row)}` }));
    views.push({
      title: `all results: time and ${titleOf(name)}`,
      draw: () => frontChart(front(), times, values, titleOf("time"), titleOf(name)),
    });
  }
  return views;
}

function frontSection(search) {
  const views = frontViews(search);
  if (!views.length) return null;
  const plot = html("div", {}, views[0].draw());
  return section(
    "front",
    "",
    "Pareto front",
    "The configurations that no other beats on every count.",
    menu(
      "Objectives",
      views.map((view) => view.title),
      0,
      (index) => plot.replaceChildren(views[index].draw()),
    ),
    plot,
  );
}

function topSection(search) {
  const parameters = varied(search),
    first = search.top[0].row;
  const setting = (parameter, row) =>
    html(
      "td",
      valueAt(parameter, row) === valueAt(parameter, first) ? {} : { class: "differs" },
      valueAt(parameter, row),
    );
  const intervals = search.top.some((entry) => entry.low_ms !== null),
    speedUps = defaultTime(search) !== null,
    named = [...new Set(search.top.flatMap((entry) => [...namedMetrics(entry).keys()]))];
  return section(
    "top",
    "wide",
    "Fastest configurations",
    "A run's re-measured winner comes first. Values that differ from the first row are marked.",
    table(
      [
        "time (ms)",
        intervals && "95% interval",
        speedUps && "speed-up",
        ...named,
        "evidence",
        ...parameters.map((one) => one.name),
      ],
      search.top.map((entry) => [
        number(search.metrics.time[entry.row]),
        intervals && (entry.low_ms === null ? "–" : `${number(entry.low_ms)} to ${number(entry.high_ms)}`),
        speedUps && speedUp(search, entry.row),
        ...named.map((name) => (namedMetrics(entry).has(name) ? number(entry.metrics[name]) : "–")),
        evidence(search, entry),
        ...parameters.map((one) => setting(one, entry.row)),
      ]),
    ),
  );
}

function failuresSection(search) {
  return section(
    "failures",
    "wide",
    "Failures",
    `"swarmtune show ${search.run}" gives each reason, with its log.`,
    table(
      ["status", "count", "first reason", "its configuration"],
      search.failures.map((failure) => [
        failure.status,
        number(failure.count),
        html("td", { class: "wraps" }, failure.reason ?? ""),
        html("td", { class: "wraps" }, configText(search, failure.row)),
      ]),
    ),
  );
}

function overviewTable(problem, members) {
  const names = [...new Set(members.flatMap((search) => varied(search).map((parameter) => parameter.name)))];
  const order = new Intl.Collator("en", { numeric: true }).compare;
  members.sort((one, other) => order(one.device, other.device) || order(one.input, other.input));
  return table(
    ["device", "input", "time (ms)", "speed-up", "evidence", ...names],
    members.map((search) => {
      const best = search.top[0],
        link = html("a", { href: "#" + search.run }, search.device);
      if (!best) return [link, search.input, "all failed"];
      const values = new Map(
        search.parameters.map((parameter) => [parameter.name, valueAt(parameter, best.row)]),
      );
      return [
        link,
        search.input,
        number(search.metrics.time[best.row]),
        speedUp(search, best.row),
        evidence(search, best) + (search.outdated ? `, ${search.outdated}` : ""),
        ...names.map((name) => values.get(name) ?? ""),
      ];
    }),
    problem,
  );
}

function overviewSection() {
  const problems = new Map(searches.map((search) => [search.problem, []]));
  for (const search of searches) problems.get(search.problem).push(search);
  return section(
    "overview",
    "wide",
    "Best settings across sizes and devices",
    "A device's name opens that search.",
    [...problems].map(([problem, members]) => overviewTable(problem, members)),
  );
}

function chartSections(search) {
  const times = search.metrics.time;
  return [
    section(
      "progress",
      "",
      "Progress of the search",
      "Each configuration in the order tried, and the best so far.",
      progressChart(times, defaultTime(search), search.top[0].row, (row) => describe(search, row)),
    ),
    section(
      "spread",
      "",
      "Spread of times",
      "How many configurations took how long.",
      spreadChart(times, defaultTime(search)),
    ),
    search.effects.length > 0 && effectsSection(search),
    search.effects.length > 1 && heatSection(search),
    frontSection(search),
    topSection(search),
  ];
}

function themeButton() {
  const button = html("button", { id: "theme" }, "Light / dark"),
    root = document.documentElement.dataset;
  button.addEventListener("click", () => (root.theme = root.theme === "dark" ? "light" : "dark"));
  return button;
}

function show() {
  const newest = searches.reduce((one, other) => (other.run > one.run ? other : one));
  const search = searches.find((one) => "#" + one.run === location.hash) ?? newest;
  const facts = [
    search.driver && "driver " + search.driver,
    search.strategy && "strategy " + search.strategy,
    `run ${search.run}, ${search.started_at.slice(0, 10)}`,
    search.is_imported && "imported: not verified here",
  ];
  document.title = nameOf(search) + " – swarmtune";
  document.body.replaceChildren(
    html(
      "header",
      {},
      html("h1", {}, nameOf(search)),
      searches.length > 1 &&
        menu(
          "Search",
          searches.map(nameOf),
          searches.indexOf(search),
          (index) => (location.hash = searches[index].run),
        ),
      themeButton(),
    ),
    html("p", {}, facts.filter(Boolean).join(" · ")),
    html(
      "main",
      {},
      summary(search),
      search.top.length > 0 && chartSections(search),
      search.failures.length > 0 && failuresSection(search),
      overviewSection(),
    ),
  );
}

document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches
  ? "dark"
  : "light";
addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
});
show();
