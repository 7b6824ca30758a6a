// The sections of the page. It shows one search at a time, the one that the address names after "#".
const data = document.getElementById("data"),
  searches = JSON.parse(data.textContent);
// What the reader has chosen. The browser keeps it through a reload.
const state = history.state ?? { choices: {}, scrolls: [] };
const METRIC_TITLES = new Map([
  ["time", "time (ms)"],
  ["error", "error"],
  ["energy", "energy (J)"],
  ["build_time", "build time (ms)"],
  ["local_memory", "local memory (bytes)"],
]);

// Completes the metrics. The file does not say which way a named one is better, unless it is an objective; it is
// taken to be the way in which the best configuration differs from most.
function prepare(search) {
  const objectives = search.objectives ?? [];
  for (const metric of search.metrics) {
    const best = metric.values[search.top[0]?.row],
      isNamed = !METRIC_TITLES.has(metric.name);
    const lead = metric.values.reduce((sum, value) => sum + (Math.sign(best - (value ?? best)) || 0), 0);
    metric.title = METRIC_TITLES.get(metric.name) ?? metric.name;
    metric.objective = objectives.findIndex((text) => text.replace(/^max:/, "") === metric.name);
    metric.sign = (metric.objective < 0 ? isNamed && lead > 0 : objectives[metric.objective] !== metric.name)
      ? -1
      : 1;
    metric.isListed = metric.name !== "time" && (isNamed || metric.objective >= 0);
  }
  search.times = search.metrics.find((metric) => metric.name === "time")?.values ?? [];
  search.metrics = search.metrics.filter(
    (metric) => metric.name === "time" || metric.isListed || new Set([null, ...metric.values]).size > 2,
  );
  search.excluded = new Set(search.excluded);
}
const objectiveOf = (search, place) => search.metrics.find((metric) => metric.objective === place);
const eligible = (search, metric) =>
  metric.values.map((value, row) => (search.excluded.has(row) ? null : value));
const listed = (search) => search.metrics.filter((metric) => metric.isListed);

const valueAt = (parameter, row) => parameter.values[parameter.choices[row] ?? 0];
const varied = (search) => search.parameters.filter((parameter) => parameter.values.length > 1);
const defaultTime = (search) => search.times[search.default_row] ?? null;
const speedUp = (search, row) =>
  defaultTime(search) ? (defaultTime(search) / search.times[row]).toFixed(2) + "×" : "–";
const evidence = (search, entry) =>
  search.is_imported ? "imported" : entry.is_remeasured ? "re-measured" : "searched";
const pairsText = (pairs) =>
  pairs
    .filter(([, value]) => value !== "")
    .map((pair) => pair.join("="))
    .join(",");
const configText = (search, row) =>
  pairsText(search.parameters.map((parameter) => [parameter.name, valueAt(parameter, row)]));
const describe = (search, row, ...metrics) =>
  metrics.map((metric) => `${metric.title} ${number(metric.values[row])}, `).join("") +
  configText(search, row);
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

function select(title, texts, chosen, onChange) {
  const menu = html(
    "select",
    { "aria-label": title },
    texts.map((text) => html("option", {}, text)),
  );
  menu.selectedIndex = chosen;
  menu.addEventListener("change", () => onChange(menu.selectedIndex));
  return menu;
}

// The item that the reader has chosen under this title, else `usual`; and the menu to choose another.
function choice(title, items, usual) {
  const texts = items.map((item) => item.title ?? item.name);
  const item = items[texts.indexOf(state.choices[title])] ?? usual;
  const menu = select(title, texts, items.indexOf(item), (index) => {
    state.choices[title] = texts[index];
    redraw();
    [...document.querySelectorAll("select")].find((one) => one.getAttribute("aria-label") === title).focus();
  });
  return [item, menu];
}

const labelled = (text, ...menus) => html("label", {}, text, menus);

function summary(search) {
  const best = search.top[0];
  const figure = (value, text) => html("div", {}, html("b", {}, value), html("span", {}, text));
  const isByTime = (objectiveOf(search, 0)?.name ?? "time") === "time";
  return html(
    "section",
    { id: "summary", class: "wide" },
    html(
      "div",
      { class: "figures" },
      best
        ? [
            figure(
              number(search.times[best.row]) + " ms",
              `${isByTime ? "best time" : "time of the best"}, ${evidence(search, best)}`,
            ),
            defaultTime(search) !== null &&
              figure(speedUp(search, best.row), `over the default, ${number(defaultTime(search))} ms`),
            ...listed(search).map((metric) => figure(number(metric.values[best.row]), metric.title)),
          ]
        : figure("none", "valid configuration"),
      figure(number(search.count), "configurations"),
      figure(number(search.failures.reduce((sum, failure) => sum + failure.count, 0)), "failed"),
      search.excluded.size > 0 &&
        figure(
          number(search.excluded.size),
          search.limits?.length ? "outside the limits" : "lack an objective",
        ),
    ),
    best ? html("code", {}, configText(search, best.row)) : null,
  );
}

function effectsSection(metric) {
  const bestOf = (group) => (metric.sign > 0 ? group.best_ms : group.worst_ms);
  const range = extent(
    metric.effects.flatMap((effect) =>
      effect.values.flatMap((group) => [bestOf(group), group.lower_ms, group.upper_ms]),
    ),
  );
  return section(
    "effects",
    "wide",
    "Which parameters matter",
    `The ${metric.title} at each value: the middle half, the median, and a dot for the best.`,
    html(
      "div",
      { class: "multiples" },
      metric.effects.map((effect) =>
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
          effectChart(effect, range, bestOf),
        ),
      ),
    ),
  );
}

function heatSection(search, metric) {
  const parameters = varied(search);
  const [first, second] = metric.effects
    .slice(0, 2)
    .map((effect) => parameters.find((one) => one.name === effect.name))
    .sort((one, other) => other.values.length - one.values.length);
  const [across, acrossMenu] = choice("Parameter across", parameters, first),
    [up, upMenu] = choice("Parameter up", parameters, second);
  return section(
    "heat",
    "",
    "Two parameters together",
    `The best ${metric.title} for each pair. Yellow is best, grey has no valid result, and the frame holds the winner.`,
    labelled("Across", acrossMenu),
    labelled("Up", upMenu),
    ...heatChart(metric, eligible(search, metric), across, up, search.top[0].row),
  );
}

function frontSection(search) {
  const metrics = search.metrics,
    first = objectiveOf(search, 0) ?? metrics[0];
  const [x, acrossMenu] = choice("Metric across", metrics, first),
    [y, upMenu] = choice(
      "Metric up",
      metrics,
      objectiveOf(search, 1) ?? metrics.find((one) => one !== first),
    );
  const rows = eligible(search, x).flatMap((value, row) =>
    value !== null && y.values[row] !== null ? [row] : [],
  );
  return section(
    "front",
    "",
    "Two metrics together",
    "The Pareto front is marked: the configurations that no other beats on both.",
    labelled("Across", acrossMenu),
    labelled("Up", upMenu),
    frontChart(x, y, rows, (row) => describe(search, row, x, y)),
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
    named = listed(search);
  return section(
    "top",
    "wide",
    "Best configurations",
    `Ranked by ${objectiveOf(search, 0)?.title ?? "time"}, but a finished run's re-measured winner comes first. Values that differ from the first row are marked.`,
    table(
      [
        "time (ms)",
        intervals && "95% interval",
        speedUps && "speed-up",
        ...named.map((metric) => metric.title),
        "evidence",
        ...parameters.map((one) => one.name),
      ],
      search.top.map((entry) => [
        number(search.times[entry.row]),
        intervals && (entry.low_ms === null ? "–" : `${number(entry.low_ms)} to ${number(entry.high_ms)}`),
        speedUps && speedUp(search, entry.row),
        ...named.map((metric) => number(metric.values[entry.row])),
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
        link = html("td", { class: "wraps" }, html("a", { href: "#" + search.run }, search.device));
      if (!best)
        return [link, search.input, search.count && !search.excluded.size ? "all failed" : "none valid"];
      const values = new Map(
        search.parameters.map((parameter) => [parameter.name, valueAt(parameter, best.row)]),
      );
      return [
        link,
        search.input,
        number(search.times[best.row]),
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
  const senses = [
    { name: "lower is better", sign: 1 },
    { name: "higher is better", sign: -1 },
  ];
  for (const metric of search.metrics)
    [{ sign: metric.sign }, metric.menu] = choice(
      "Better " + metric.name,
      senses,
      senses[(1 - metric.sign) / 2],
    );
  const [metric, menu] = choice("Metric", search.metrics, objectiveOf(search, 0) ?? search.metrics[0]);
  const defaultValue = metric.values[search.default_row] ?? null;
  return [
    html("div", { id: "metric", class: "wide" }, labelled("The charts show", menu), metric.menu),
    section(
      "progress",
      "",
      "Progress of the search",
      "Each configuration in the order tried, and the best so far.",
      progressChart(metric, eligible(search, metric), defaultValue, search.top[0].row, (row) =>
        describe(search, row, metric),
      ),
    ),
    section(
      "spread",
      "",
      "Spread of results",
      "How many configurations gave what.",
      spreadChart(metric, defaultValue),
    ),
    metric.effects.length > 0 && effectsSection(metric),
    metric.effects.length > 1 && heatSection(search, metric),
    search.metrics.length > 1 && frontSection(search),
    topSection(search),
  ];
}

function themeButton() {
  const button = html("button", { id: "theme" }, "Light / dark");
  button.addEventListener("click", () => {
    state.theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    redraw();
  });
  return button;
}

function show() {
  document.documentElement.dataset.theme =
    state.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  if (!searches.length)
    return document.body.replaceChildren(
      html("header", {}, html("h1", {}, isLive ? "Waiting for a search" : "No search has started")),
    );
  const newest = searches.reduce((one, other) => (other.run > one.run ? other : one));
  const search = searches.find((one) => "#" + one.run === location.hash) ?? newest;
  const facts = [
    search.driver && "driver " + search.driver,
    search.strategy && "strategy " + search.strategy,
    `run ${search.run}, ${search.started_at.slice(0, 10)}`,
    listed(search).some((metric) => metric.objective >= 0) && "objective " + search.objectives.join(", "),
    search.limits?.length && "limits " + search.limits.join(", "),
    search.is_imported && "imported: not verified here",
  ];
  document.title = nameOf(search) + " – swarmtune";
  document.body.replaceChildren(
    html(
      "header",
      {},
      html("h1", {}, nameOf(search)),
      search.ending === "unfinished" && html("b", { id: "status" }, isLive ? "running" : "unfinished"),
      searches.length > 1 &&
        select(
          "Search",
          ["Other searches", ...searches.map(nameOf)],
          0,
          (index) => (location.hash = searches[index - 1].run),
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

const scrollers = () => [document.scrollingElement, ...document.querySelectorAll(".scroll")];

function save() {
  state.scrolls = scrollers().map((box) => [box.scrollLeft, box.scrollTop]);
  history.replaceState(state, "");
}

function showInPlace() {
  show();
  scrollers().forEach((box, index) => box.scrollTo(...(state.scrolls[index] ?? [0, 0])));
}

function redraw() {
  save();
  showInPlace();
}

// A reload would close a menu or drop a selection, so it waits while the reader is busy.
let timer;
function refreshIn(seconds) {
  clearTimeout(timer);
  timer = setTimeout(() => location.reload(), 1000 * seconds);
}

// The file stops changing if its writer is killed.
const refreshSeconds = Number(data.dataset.refresh);
state.repeats = state.written === data.dataset.written ? state.repeats + 1 : 0;
state.written = data.dataset.written;
const isLive = refreshSeconds > 0 && state.repeats < 30;
if (isLive) {
  refreshIn(refreshSeconds);
  for (const kind of ["pointerdown", "keydown"])
    addEventListener(kind, () => refreshIn(Math.max(refreshSeconds, 15)));
  for (const kind of ["change", "scroll"]) addEventListener(kind, () => refreshIn(refreshSeconds), true);
}

history.scrollRestoration = "manual";
addEventListener("beforeunload", save);
addEventListener("hashchange", () => {
  state.scrolls = [];
  showInPlace();
});
searches.forEach(prepare);
showInPlace();
