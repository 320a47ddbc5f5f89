"use strict";
// Draws the lines that chart.py packed. Users' text goes in through textContent and Option alone.
const GAP = 65535, MOST_OPTIONS = 300;
const data = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(`#forecast ${selector}`);
const [select, search, svg] = ["select", "input", "svg"].map(find);
const bytes = atob(data.values);

let offset = 0;
const lines = data.lines.map(([name, axis, rows, columns, low, high], number) => {
  const times = data.axes[axis], line = { name, number, times, rows, columns, low, high, offset };
  offset += rows + columns * (times.length - rows);
  return line;
});

function unpack({ times, rows, columns, low, high, offset }) {
  const read = (from, length) => Array.from({ length }, (_, at) => {
    const place = 2 * (offset + from + at), code = bytes.charCodeAt(place) + 256 * bytes.charCodeAt(place + 1);
    return code === GAP ? NaN : low + (code / (GAP - 1)) * (high - low);
  });
  const steps = times.length - rows;
  const [forecast, lower, upper] = [0, 1, 2].map((at) => (at < columns ? read(rows + at * steps, steps) : []));
  return { past: read(0, rows), forecast, lower, upper };
}

function amount(value, { low, high }) {
  const size = Math.max(Math.abs(low), Math.abs(high)) || 1;
  const digits = Math.min(Math.max(2 - Math.floor(Math.log10(Math.min(high - low || size, size))), 0), 20);
  return Number.isFinite(value) ? value.toLocaleString("en", { maximumFractionDigits: digits }) : "-";
}

const when = (time) => time.replace("T", " ").replace(/( \d\d:\d\d):00/, "$1");
const brief = (time) => when(time).replace(/[+-]\d\d:\d\d$/, "");

function add(tag, attributes, text = "") {
  const element = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return svg.appendChild(element);
}

function ticks({ low, high }) {
  const from = low > 0 && low < high / 2 ? 0 : low, rough = (high - from || Math.abs(high) || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((each) => each * power >= rough), first = Math.floor(from / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - first, 1) + 1 }, (_, at) => (first + at) * step);
}

function draw() {
  const line = lines[select.value];
  if (!line) return;
  const { past, forecast, lower, upper } = unpack(line), { times, rows } = line;
  const { width, height } = svg.getBoundingClientRect(), levels = ticks(line);
  const labels = levels.map((level) => level.toLocaleString("en", { maximumSignificantDigits: 9 }));
  const left = 10 + 7.5 * Math.max(...labels.map((label) => label.length)), bottom = height - 26;
  const stride = (width - left - 6) / Math.max(times.length - 1, 1), x = (at) => left + at * stride;
  const y = (value) => bottom - ((value - levels[0]) / (levels.at(-1) - levels[0])) * (bottom - 10);
  const points = (values, from) => values.flatMap((value, at) => (isNaN(value) ? [] : `${x(from + at)},${y(value)}`));
  const path = (kind, through) => through.length && add("path", { class: kind, d: `M${through.join("L")}h0` });

  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  levels.forEach((level, at) => {
    add("path", { class: "grid", d: `M${left},${y(level)}H${width}` });
    add("text", { x: left - 8, y: y(level) + 4, "text-anchor": "end" }, labels[at]);
  });
  const room = Math.max(Math.floor((width - left) / (7 * brief(times[0]).length + 70)), 1);
  const count = Math.min(room, times.length - 1);
  for (let mark = 0; mark <= count; mark++) {
    const at = Math.round((mark * (times.length - 1)) / (count || 1));
    const anchor = mark === 0 ? "start" : mark === count ? "end" : "middle";
    add("text", { x: x(at), y: height - 6, "text-anchor": anchor }, brief(times[at]));
  }
  const last = points(past, 0).slice(-1);
  if (rows) add("path", { class: "now", d: `M${x(rows - 1)},4V${bottom}` });
  if (upper.length) path("band", [...last, ...points(upper, rows), ...points(lower, rows).reverse()]);
  path("actual", points(past, 0));
  path("model", [...last, ...points(forecast, rows)]);

  const cursor = add("path", { class: "cursor" });
  svg.onpointermove = svg.onpointerdown = (event) => {
    const near = Math.round((event.clientX - svg.getBoundingClientRect().left - left) / stride);
    const at = Math.min(Math.max(near, 0), times.length - 1), step = at - rows;
    const range = isNaN(lower[step]) ? "" : `, likely ${amount(lower[step], line)} to ${amount(upper[step], line)}`;
    const value = step < 0 ? `actual ${amount(past[at], line)}` : `forecast ${amount(forecast[step], line)}${range}`;
    cursor.setAttribute("d", `M${x(at)},4V${bottom}`);
    find("#point").textContent = `${when(times[at])}: ${value}`;
  };
  find("#point").textContent = "Point at the chart for its values.";
  find(".key.band").hidden = !upper.length;
  describe(line, past, forecast, lower, upper);
}

function describe(line, past, forecast, lower, upper) {
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const steps = forecast.length, ahead = line.times.slice(line.rows).map(when), before = mean(past.slice(-steps));
  const span = steps > 1 ? `${ahead[0]} to ${ahead.at(-1)}: on average` : `${ahead[0]}:`;
  const change = 100 * (mean(forecast) / before - 1), size = Math.abs(change).toFixed(1);
  const earlier = steps > 1 ? `the ${steps} values before` : "the value before";
  const beside = past.length >= steps && before > 0 ? `, ${size}% ${change < 0 ? "below" : "above"} ${earlier}` : "";
  find("#sum").textContent = `${span} ${amount(mean(forecast), line)}${beside}.`;
  find("tbody").replaceChildren();
  ahead.forEach((time, step) => {
    const row = find("tbody").insertRow();
    for (const text of [time, ...[forecast, lower, upper].map((values) => amount(values[step], line))]) {
      row.insertCell().textContent = text;
    }
  });
}

function list() {
  const wanted = search.value.trim().toLowerCase();
  const found = lines.filter((line) => line.name.toLowerCase().includes(wanted));
  select.replaceChildren();
  for (const [label, totals] of [["Totals", true], ["Series, the largest first", false]]) {
    const own = found.filter((line) => line.number < data.totals === totals);
    if (!own.length) continue;
    const group = select.appendChild(Object.assign(document.createElement("optgroup"), { label }));
    group.append(...own.slice(0, MOST_OPTIONS).map((line) => new Option(line.name, line.number)));
    const more = new Option(`${(own.length - MOST_OPTIONS).toLocaleString("en")} more: use Find`, "");
    if (own.length > MOST_OPTIONS) group.append(Object.assign(more, { disabled: true }));
  }
  if (!found.length) select.append(new Option("No name has that", ""));
  svg.style.visibility = find("#sum").style.visibility = find("details").style.visibility = found.length ? "" : "hidden";
  draw();
}

find(".choice").hidden = lines.length < 2;
search.oninput = list;
select.onchange = draw;
list();
window.onresize = window.onbeforeprint = draw;
