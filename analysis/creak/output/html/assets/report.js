// Names and messages come from the analyzed code, so they are inserted only as text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const PAGE_SIZE = 15;
// More tiles than this are too small to read, so the rest are merged until zoomed into.
const MAX_CLASS_TILES = 2000;
const BANDS = [
  { minRisk: 4, fillColor: "#a50f15", textColor: "#fff", label: "4× or more" },
  { minRisk: 3, fillColor: "#d94801", textColor: "#fff", label: "3–4×" },
  { minRisk: 2, fillColor: "#fd9e53", textColor: "#1f2328", label: "2–3×" },
  { minRisk: 1, fillColor: "#fee0b6", textColor: "#1f2328", label: "1–2×" },
  { minRisk: 0, fillColor: "#c6dbef", textColor: "#1f2328", label: "below typical" },
];
const UNRATED = { fillColor: "#e4e7eb", textColor: "#59636e", label: "not rated" };

const getElement = (id) => document.getElementById(id);
const formatNumber = (value) => value.toLocaleString("en");
const formatCount = (count, singular, plural) =>
  `${formatNumber(count)} ${count === 1 ? singular : plural}`;
const formatClassCount = (rows) => formatCount(rows.length, "class", "classes");
const formatRisk = (risk) => (risk === null ? "–" : `${risk.toFixed(1)}×`);
const getBand = (risk) => (risk === null ? UNRATED : BANDS.find(({ minRisk }) => risk >= minRisk));

function createElement(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// ---- Directories

function buildDirectoryTree(classes) {
  const createDirectory = (name) => ({ name, children: new Map(), ownRows: [], rows: [] });
  const root = createDirectory("");
  for (const row of classes) {
    let directory = root;
    root.rows.push(row);
    for (const name of row.path.split("/").slice(0, -1)) {
      if (!directory.children.has(name)) directory.children.set(name, createDirectory(name));
      directory = directory.children.get(name);
      directory.rows.push(row);
    }
    directory.ownRows.push(row);
  }
  return Object.assign(summarizeDirectory(root, null), { name: "All", path: "All" });
}

// Joins chains such as src/main/java into one directory.
function summarizeDirectory(directory, parent) {
  const names = [directory.name];
  while (directory.ownRows.length === 0 && directory.children.size === 1) {
    [directory] = directory.children.values();
    names.push(directory.name);
  }
  const name = (names.length > 2 ? [names[0], "…", names.at(-1)] : names).join("/");
  const { rows, ownRows, children } = directory;
  const joined = { ...createGroup(name, rows), path: names.join("/"), ownRows, parent };
  joined.children = [...children.values()].map((child) => summarizeDirectory(child, joined));
  return joined;
}

// One tile for several classes, with their total area and area-weighted mean risk.
function createGroup(name, rows) {
  const sumArea = (subset, weight) => subset.reduce((sum, row) => sum + row.area * weight(row), 0);
  const rated = rows.filter((row) => row.risk !== null);
  const risk = rated.length ? sumArea(rated, (row) => row.risk) / sumArea(rated, () => 1) : null;
  return { name, rows, area: sumArea(rows, () => 1), risk };
}

// ---- Treemap

const treemap = echarts.init(getElement("treemap"));
let tileItems = []; // the directory, group or class of each tile, by id

// The classes that get their own tile. Weighting by risk keeps small, risky classes visible.
function selectProminentClasses(directory) {
  const getWeight = (row) => row.area * Math.max(row.risk ?? 0, 1) ** 2;
  const sorted = [...directory.rows].sort((a, b) => getWeight(b) - getWeight(a));
  return new Set(sorted.slice(0, MAX_CLASS_TILES));
}

// `level` counts the headings above a tile.
function createTile(item, prominent, level) {
  const node = { id: String(tileItems.push(item) - 1), name: item.name, value: item.area };
  const share = item.area / view.directory.area;
  if (item.children && item.rows.some((row) => prominent.has(row))) {
    const children = [...item.children, ...item.ownRows.filter((row) => prominent.has(row))];
    const rest = item.ownRows.filter((row) => !prominent.has(row));
    const restName = formatCount(rest.length, "smaller class", "smaller classes");
    if (rest.length) children.push(createGroup(restName, rest));
    // A directory that fills its parent, such as java in src/main, needs no heading of its own.
    const isDistinct = item !== view.directory && item.area < 0.9 * item.parent.area;
    const hasHeading = isDistinct && share > ([0.01, 0.03][level] ?? 1);
    const font = { color: "#1f2328", fontSize: 11, fontWeight: level ? "normal" : "bold" };
    return {
      ...node,
      children: children.map((child) => createTile(child, prominent, level + isDistinct)),
      upperLabel: { show: hasHeading, height: 18, ...font },
      itemStyle: { borderColor: "#fff", borderWidth: hasHeading ? 1.5 : 0.5, gapWidth: 0.5 },
    };
  }
  const { fillColor, textColor } = getBand(item.risk);
  const label = { color: textColor, show: share > (item.rows ? 0.008 : 0.002) };
  return { ...node, itemStyle: { color: fillColor }, label };
}

function renderTooltip({ data: node }) {
  const item = tileItems[node.id] ?? view.directory;
  const summary = item.rows
    ? `${formatClassCount(item.rows)}, ${formatNumber(item.area)} lines, mean risk`
    : `${formatCount(item.lines, "line", "lines")}, risk`;
  return createElement(
    "div",
    { className: "tooltip" },
    createElement("b", {}, item.symbol ?? item.path ?? item.name),
    createElement("div", {}, `${summary} ${formatRisk(item.risk)}`),
    createElement("div", { className: "muted" }, item.findings?.[0]?.message ?? ""),
  );
}

function drawTreemap() {
  tileItems = [];
  const series = {
    type: "treemap",
    data: createTile(view.directory, selectProminentClasses(view.directory), 0).children,
    ...{ left: 0, top: 0, right: 0, bottom: 0, roam: false, nodeClick: false, visibleMin: 0 },
    animation: false,
    breadcrumb: { show: false },
    label: { fontSize: 11, padding: 2 },
  };
  const tooltip = { formatter: renderTooltip, confine: true };
  treemap.setOption({ tooltip, series }, { notMerge: true });

  const breadcrumbs = [];
  for (let directory = view.directory; directory; directory = directory.parent) {
    const properties = { disabled: directory === view.directory, onclick: () => zoomTo(directory) };
    breadcrumbs.unshift(createElement("button", properties, directory.path));
  }
  getElement("breadcrumbs").replaceChildren(...breadcrumbs);
}

function zoomTo(directory) {
  view.directory = directory;
  getElement("search").value = "";
  drawTreemap();
  filterTable();
}

// A click zooms in by one directory, or selects the row of a class in the current directory.
treemap.on("click", ({ data: node }) => {
  const item = tileItems[node?.id];
  if (!item) return;
  const row = item.rows?.[0] ?? item;
  const directory = view.directory.children.find((child) => child.rows.includes(row));
  if (directory) return zoomTo(directory);
  getElement("search").value = item.symbol ?? "";
  getElement("rule").value = "";
  filterTable();
  getElement("search").scrollIntoView({ block: "center" });
});

// ---- Table

const COMPARATORS = {
  name: (a, b) => a.name.localeCompare(b.name),
  risk: (a, b) => (a.risk ?? -1) - (b.risk ?? -1) || a.lines - b.lines,
  lines: (a, b) => a.lines - b.lines,
  tokens: (a, b) => a.tokens - b.tokens,
  warnings: (a, b) => a.warnings - b.warnings || a.findings.length - b.findings.length,
};

function renderFinding({ rule, severity, line, message }) {
  return createElement(
    "p",
    {},
    createElement("span", { className: `tag ${severity}` }, `${severity} ${rule}`),
    message,
    createElement("span", { className: "muted" }, ` Line ${line}.`),
  );
}

// The first finding (of the selected rule, if any), and the others in a collapsed list.
function renderFindings(findings) {
  const first = findings.find(({ rule }) => rule === getElement("rule").value) ?? findings[0];
  const rest = findings.filter((finding) => finding !== first);
  if (!rest.length) return findings.map(renderFinding);
  const counts = new Map();
  for (const { rule } of rest) counts.set(rule, (counts.get(rule) ?? 0) + 1);
  const label = [...counts].map(([rule, count]) => `${formatNumber(count)} ${rule}`).join(", ");
  const summary = createElement("summary", {}, `Also ${label}`);
  return [renderFinding(first), createElement("details", {}, summary, ...rest.map(renderFinding))];
}

function renderRow(row) {
  const createCell = (...children) => createElement("td", {}, ...children);
  const createNumberCell = (child) => createElement("td", { className: "number" }, child);
  const { fillColor, textColor } = getBand(row.risk);
  const risk = createElement("span", { className: "tag" }, formatRisk(row.risk));
  Object.assign(risk.style, { background: fillColor, color: textColor, margin: 0 });
  const location = createElement("div", { className: "location" }, `${row.path}:${row.line}`);
  return createElement(
    "tr",
    {},
    createCell(createElement("b", { title: row.symbol }, row.name), location),
    createNumberCell(risk),
    createNumberCell(formatNumber(row.lines)),
    createNumberCell(formatNumber(row.tokens)),
    createNumberCell(formatNumber(row.warnings)),
    createCell(...renderFindings(row.findings)),
  );
}

function filterTable() {
  const words = getElement("search").value.toLowerCase().split(/\s+/);
  const rule = getElement("rule").value;
  view.rows = view.directory.rows
    .filter((row) => !rule || row.findings.some((finding) => finding.rule === rule))
    .filter((row) => words.every((word) => row.text.includes(word)))
    .sort((a, b) => view.direction * COMPARATORS[view.sortKey](a, b));
  for (const header of document.querySelectorAll("th[data-sort-key]")) {
    const direction = view.direction > 0 ? "ascending" : "descending";
    header.setAttribute("aria-sort", header.dataset.sortKey === view.sortKey ? direction : "none");
  }
  getElement("rows").replaceChildren();
  appendRows();
}

function appendRows() {
  const start = getElement("rows").children.length;
  const end = Math.min(Math.max(start * 2, PAGE_SIZE), view.rows.length);
  getElement("rows").append(...view.rows.slice(start, end).map(renderRow));
  getElement("count").textContent = `${formatNumber(end)} of ${formatClassCount(view.rows)}`;
  getElement("more").hidden = end === view.rows.length;
}

// ---- Overflow

const overflowChart = echarts.init(getElement("overflow"));

function drawOverflow() {
  const series = Object.entries(data.overflow.counts).map(([name, counts]) => {
    const total = counts.reduce((sum, count) => sum + count, 0) || 1;
    const formatter = (bar) => formatNumber(counts[bar.dataIndex]);
    const shares = counts.map((count) => (100 * count) / total);
    return { name, type: "bar", data: shares, label: { show: true, position: "top", formatter } };
  });
  overflowChart.setOption({
    animation: false,
    aria: { enabled: true },
    color: ["#4a7fb5", "#b5cde6"],
    legend: { top: 0, right: 0 },
    grid: { left: 50, right: 0, top: 36, bottom: 28 },
    xAxis: { type: "category", data: data.overflow.grades },
    yAxis: { axisLabel: { formatter: "{value}%" } },
    series,
  });
}

// ---- Initialization

for (const row of data.classes) {
  const findings = row.findings.map(({ rule, message }) => `${rule} ${message}`);
  row.text = [row.symbol, row.path, ...findings].join(" ").toLowerCase();
  row.warnings = row.findings.filter(({ severity }) => severity === "warning").length;
}
const view = { directory: null, sortKey: "risk", direction: -1, rows: [] };

// Unrated classes are hidden by default, since tests can be half of a code base.
const rated = data.classes.filter((row) => row.risk !== null);
getElement("unrated").checked = rated.length === 0;
getElement("unrated").parentElement.hidden = [0, data.classes.length].includes(rated.length);
const resetZoom = () =>
  zoomTo(buildDirectoryTree(getElement("unrated").checked ? data.classes : rated));

for (const { fillColor, label } of [...BANDS, UNRATED]) {
  const swatch = createElement("i", {});
  swatch.style.background = fillColor;
  getElement("legend").append(createElement("span", {}, swatch, label));
}
for (const header of document.querySelectorAll("th[data-sort-key]")) {
  header.onclick = () => {
    const { sortKey } = header.dataset;
    view.direction = sortKey === view.sortKey ? -view.direction : sortKey === "name" ? 1 : -1;
    view.sortKey = sortKey;
    filterTable();
  };
}
getElement("search").oninput = getElement("rule").onchange = filterTable;
getElement("more").onclick = appendRows;
getElement("unrated").onchange = resetZoom;
window.onresize = () => [treemap, overflowChart].forEach((chart) => chart.resize());
resetZoom();
drawOverflow();
