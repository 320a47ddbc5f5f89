// Everything here comes from openapi.json. Text is only ever added as text, never as markup.

const ROWS_SHOWN = 200;
const byId = (id) => document.getElementById(id);
let description;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function table(names, rows) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell ?? "")));
  return element("table", {}, line("th", names), ...rows.map((cells) => line("td", cells)));
}

async function call(path, options = {}) {
  const token = byId("token").value.trim();
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  try {
    const response = await fetch(`.${path}`, { ...options, headers });
    return { status: response.status, content: await response.json() };
  } catch (error) {
    return { content: { detail: `The server did not answer: ${error.message}` } };
  }
}

function chosen() {
  const path = byId("model").value;
  const operation = description.paths[path].post;
  const bodies = operation.requestBody.content;
  const row = bodies["application/json"].schema.properties.rows.items;
  const series = operation.parameters.some(({ name }) => name === "steps");
  return { path, operation, row, kind: "image/*" in bodies ? "images" : series ? "series" : "table" };
}

async function start() {
  const { status, content } = await call("/openapi.json");
  byId("loading").hidden = true;
  byId("login").hidden = status !== 401;
  byId("trouble").hidden = status === 200 || (status === 401 && !byId("token").value);
  byId("trouble").textContent = status === 401 ? "That is not the token." : content.detail;
  if (status !== 200) return;
  description = content;
  const paths = Object.keys(content.paths).filter((path) => content.paths[path].post);
  const options = paths.map((value) => element("option", { value }, decodeURIComponent(value.split("/")[2])));
  byId("model").replaceChildren(...options);
  byId("choice").hidden = document.querySelector("main").hidden = false;
  showModel();
}

function field([name, cell], number) {
  const examples = cell.examples ?? [];
  const input = element("input", { defaultValue: examples[0] ?? "" });
  input.dataset.column = name;
  input.setAttribute("list", `values-${number}`);
  const values = element("datalist", { id: `values-${number}` }, ...examples.map((value) => new Option(value)));
  return element("label", {}, name, input, values, element("small", {}, cell.description ?? ""));
}

function showModel() {
  const { operation, row, kind } = chosen();
  const names = Object.keys(row.properties);
  byId("about").textContent = `${operation.summary}. ${operation.description}`;
  byId("fields").replaceChildren(...(kind === "table" ? Object.entries(row.properties).map(field) : []));
  byId("pasting").hidden = byId("stepping").hidden = kind !== "series";
  byId("forcing").hidden = byId("files").multiple = kind === "images";
  byId("files").accept = kind === "images" ? "image/*" : ".csv,.tsv,.txt";
  byId("asked").textContent = kind === "images" ? "Images" : "Or a CSV file";
  byId("pasted").defaultValue = `${names.map((name) => (/[,"]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name))}\n`;
  byId("try").reset();
  byId("answer").replaceChildren();
  showApi();
}

function showApi() {
  const { path, operation, row, kind } = chosen();
  const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;
  const types = (cell) => (cell.anyOf ?? [cell]).flatMap((each) => each.enum ?? each.type).join(" | ");
  const columns = (schema) => Object.entries(schema.properties);
  const about = (cell) => cell.description ?? cell.examples?.slice(0, 8).join(", ");
  const example = Object.fromEntries(columns(row).map(([name, cell]) => [name, cell.examples?.[0] ?? null]));
  const json = `-H 'Content-Type: application/json' -d ${quoted(JSON.stringify({ rows: [example] }))}`;
  const body = { table: json, series: "-F file=@history.csv", images: "-F file=@image.png" }[kind];
  const token = description.security ? ' -H "Authorization: Bearer $TENSORRAIL_TOKEN"' : "";
  const answer = operation.responses[200].content["application/json"].schema.properties.predictions.items;
  const others = Object.entries(description.paths).filter(([, each]) => each.get);
  const part = (title, names, rows) => (rows.length ? [element("h3", {}, title), table(names, rows)] : []);
  byId("api").replaceChildren(
    element("h2", {}, `POST ${decodeURIComponent(path)}`),
    element("p", {}, `The body is one of ${Object.keys(operation.requestBody.content).join(", ")}.`),
    element("pre", {}, `curl ${quoted(new URL(`.${path}`, location).href)}${token} \\\n  ${body}`),
    ...part("Each of rows", ["Column", "Type", "Required", ""],
      columns(row).map(([name, cell]) => [name, types(cell), row.required.includes(name) ? "yes" : "no", about(cell)])),
    ...part("Each of predictions", ["Column", "Type"], columns(answer).map(([name, cell]) => [name, types(cell)])),
    ...part("Options in the URL", ["Name", "Type", ""],
      operation.parameters.map(({ name, schema }) => [name, types(schema), schema.description])),
    ...part("Statuses", ["Status", ""], Object.entries(operation.responses).map(([code, each]) => [code, each.description])),
    ...part("Other paths", ["Path", ""], others.map(([other, each]) => [`GET ${other}`, each.get.summary])),
  );
}

function request(kind, inputs) {
  const files = [...byId("files").files];
  if (files.length || kind === "images") {
    const body = new FormData();
    for (const file of files) body.append("file", file);
    return { body };
  }
  if (kind === "series") return { body: byId("pasted").value, headers: { "Content-Type": "text/csv" } };
  const row = Object.fromEntries(inputs.map((input) => [input.dataset.column, input.value]));
  return { body: JSON.stringify({ rows: [row] }), headers: { "Content-Type": "application/json" } };
}

async function predict() {
  const { path, kind } = chosen();
  const inputs = [...byId("fields").querySelectorAll("input")];
  const options = new URLSearchParams({ force: byId("force").checked });
  if (byId("steps").value) options.set("steps", byId("steps").value);
  byId("answer").replaceChildren("Predicting…");
  const { status, content } = await call(`${path}?${options}`, { method: "POST", ...request(kind, inputs) });
  for (const input of inputs) input.ariaInvalid = input.dataset.column === content.column ? "true" : null;
  if (status !== 200) return byId("answer").replaceChildren(element("p", { role: "alert" }, content.detail));
  const { predictions, notes, version } = content;
  const short = (value) => (typeof value === "number" && value % 1 ? Number(value.toPrecision(6)) : value);
  const names = Object.keys(predictions[0]);
  const rows = predictions.slice(0, ROWS_SHOWN).map((each) => names.map((name) => short(each[name])));
  const remarks = [`From version ${version}.`, ...notes];
  if (predictions.length > ROWS_SHOWN) remarks.unshift(`The first ${ROWS_SHOWN} of ${predictions.length} rows.`);
  byId("answer").replaceChildren(
    rows.length === 1 ? table([], names.map((name, at) => [name, rows[0][at]])) : table(names, rows),
    element("ul", {}, ...remarks.map((remark) => element("li", {}, remark))),
  );
}

for (const [form, action] of [["login", start], ["try", predict]]) {
  byId(form).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}
byId("model").addEventListener("change", showModel);
start();
