"use strict";
// Users' text only ever enters the page as text nodes and attribute values.
const PAGE_SIZE = 20;
const byId = (id) => document.getElementById(id);
const documents = JSON.parse(byId("data").textContent);
const typeRows = new Map();
let page = 0;
let chosen = null;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

const scoreOf = (item) => (item.score == null ? "" : element("span", "score", item.score.toFixed(2)));
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const breakable = (name) => name.split(/(?<=\.)/).flatMap((part) => [part, document.createElement("wbr")]);

/** The text cut at every span's edges, so that overlapping spans each cover whole pieces. */
function drawText(view) {
  const edges = new Map([[view.characters.length, []]]);
  for (const event of view.events) {
    for (const span of [event.trigger, ...(event.arguments ?? [])].filter(Boolean)) {
      const item = { span, event, kind: span === event.trigger ? "trigger" : "argument" };
      for (const at of [span.start, span.end]) edges.set(at, [...(edges.get(at) ?? []), item]);
    }
  }
  const pieces = document.createDocumentFragment();
  const open = new Set();
  let start = 0;
  for (const end of [...edges.keys()].sort((a, b) => a - b)) {
    const text = view.characters.slice(start, end).join("");
    pieces.append(open.size ? drawMark(view, text, [...open], end) : text);
    for (const item of edges.get(end)) open.delete(item) || open.add(item);
    start = end;
  }
  view.text.replaceChildren(pieces);
}

function drawMark(view, text, items, end) {
  const own = items.filter((item) => item.event === chosen?.event);
  const classes = [...items.map((item) => item.kind), ...own.map((item) => `chosen-${item.kind}`)];
  const mark = element("mark", [...new Set(classes)].join(" "), text);
  const roles = own.filter((item) => item.kind === "argument" && item.span.end === end).map((item) => item.span.role);
  if (roles.length) mark.dataset.label = roles.join(", ");
  const events = items.filter((item) => item.kind === "trigger").map((item) => item.event);
  if (events.length) {
    mark.title = events.map((event) => event.event_type).join(", ");
    // Clicking again moves on to the next event on the same words.
    mark.onclick = () => choose(view, events[(events.indexOf(chosen?.event) + 1) % events.length]);
  }
  return mark;
}

function choose(view, event) {
  const earlier = chosen;
  chosen = event ? { view, event } : null;
  earlier?.view.buttons.get(earlier.event).setAttribute("aria-pressed", "false");
  if (earlier && earlier.view !== view) drawText(earlier.view);
  if (!event) return;
  drawText(view);
  view.buttons.get(event).setAttribute("aria-pressed", "true");
  view.buttons.get(event).focus();
  view.text.querySelector(".chosen-trigger, .chosen-argument")?.scrollIntoView({ block: "nearest" });
}

function drawDocument({ source, events, number }) {
  // Offsets count code points, and JavaScript's strings count UTF-16 units.
  const view = { events, characters: Array.from(source.text), text: element("div", "text"), buttons: new Map() };
  const words = (span) => view.characters.slice(span.start, span.end).join("");
  const list = element("div", "events", events.length ? "" : "No events found.");
  for (const event of events) {
    const button = element("button", "event", element("b", "", event.trigger ? words(event.trigger) : "(no trigger)"));
    button.append(scoreOf(event), element("span", "", ...breakable(event.event_type)));
    for (const item of event.arguments ?? []) {
      button.append(element("span", "role", `${item.role}: `, element("b", "", words(item)), scoreOf(item)));
    }
    button.setAttribute("aria-pressed", "false");
    button.onclick = () => choose(view, event);
    view.buttons.set(event, button);
    list.append(button);
  }
  drawText(view);
  const details = Object.entries(source)
    .filter(([key, value]) => !["id", "text", "events"].includes(key) && value != null)
    .map(([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
  const heading = element("h2", "", source.id ?? `Document ${number}`);
  return element("article", "", heading, element("p", "details", details.join("; ")), element("div", "columns", view.text, list));
}

/** The documents that pass the filters. The counts by type follow every filter but their own. */
function filter() {
  const lowest = byId("lowest").valueAsNumber;
  const search = byId("search").value.toLowerCase();
  const ticked = new Set([...typeRows.keys()].filter((name) => typeRows.get(name).box.checked));
  const counts = new Map();
  const shown = [];
  documents.forEach((source, index) => {
    if (search && !source.text.toLowerCase().includes(search)) return;
    const sure = source.events.filter((event) => (event.score ?? 1) >= lowest);
    for (const event of sure) counts.set(event.event_type, (counts.get(event.event_type) ?? 0) + 1);
    const events = sure.filter((event) => !ticked.size || ticked.has(event.event_type));
    if (events.length || !(ticked.size || lowest)) shown.push({ source, events, number: index + 1 });
  });
  byId("lowest-value").value = lowest.toFixed(2);
  typeRows.forEach((row, name) => (row.count.textContent = counts.get(name) ?? 0));
  return shown;
}

function draw(wantedPage) {
  const shown = filter();
  const pages = Math.max(1, Math.ceil(shown.length / PAGE_SIZE));
  page = Math.min(Math.max(wantedPage, 0), pages - 1);
  chosen = null;
  const events = shown.reduce((sum, item) => sum + item.events.length, 0);
  byId("totals").textContent = `${plural(events, "event")} in ${plural(shown.length, "document")}`;
  const articles = shown.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map(drawDocument);
  byId("documents").replaceChildren(...(articles.length ? articles : ["Nothing passes these filters."]));
  byId("pages").hidden = pages === 1;
  byId("page").textContent = `Page ${page + 1} of ${pages}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page === pages - 1;
}

function turn(step) {
  draw(page + step);
  scrollTo(0, 0);
  document.querySelector(".event")?.focus();
}

function drawTypes() {
  const totals = new Map();
  for (const source of documents) {
    for (const event of source.events) totals.set(event.event_type, (totals.get(event.event_type) ?? 0) + 1);
  }
  for (const [name] of [...totals].sort((a, b) => b[1] - a[1])) {
    const row = { box: Object.assign(element("input", ""), { type: "checkbox" }), count: element("span", "count") };
    typeRows.set(name, row);
    byId("types").append(element("label", "", row.box, element("span", "", ...breakable(name)), row.count));
  }
}

document.querySelector("aside").oninput = () => draw(0);
byId("previous").onclick = () => turn(-1);
byId("next").onclick = () => turn(1);
document.onkeydown = (press) => {
  if (press.key === "Escape") choose(null, null);
  const step = { ArrowDown: 1, ArrowUp: -1 }[press.key];
  if (!step || !press.target.matches(".event")) return;
  const buttons = [...document.querySelectorAll(".event")];
  buttons[buttons.indexOf(press.target) + step]?.click();
  press.preventDefault();
};
drawTypes();
draw(0);
