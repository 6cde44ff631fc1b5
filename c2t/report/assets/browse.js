// The list of examples: search, sorting, and the one that is open.

const BATCH = 80; // rows of the list that are drawn at a time
const NARROWEST = 215; // pixels, of a column of text
const list = byId("list");
const view = { order: [], at: 0, terms: [], turn: 0 };

/** The systems that are switched on: only they are shown, and counted when sorting by errors or score. */
function shown() {
  return [...byId("switches").querySelectorAll("input:checked")].map((input) => Number(input.value));
}

function total(values, systems) {
  return systems.reduce((sum, system) => sum + values[system], 0);
}

/** What to sort by: the example with the highest figure comes first. */
const ORDERS = {
  disagreement: (row) => row.disagreement,
  // A false statement outweighs any number of lesser faults.
  errors: (row, systems) => 1e6 * total(row.false, systems) + total(row.repeated, systems) + total(row.omitted, systems),
  omitted: (row, systems) => total(row.omitted, systems),
  repeated: (row, systems) => total(row.repeated, systems),
  worst: (row, systems) => -total(row.bleu, systems),
  best: (row, systems) => total(row.bleu, systems),
  file: () => 0,
};

/** Words and "quoted phrases", all of which must occur. */
function searchTerms() {
  return [...byId("search").value.toLowerCase().matchAll(/"([^"]+)"?|([^\s"]+)/g)].map((match) => match[1] ?? match[2]);
}

/** Search and sort again; `keep` is the position in the file of an example to stay on. */
async function arrange(keep) {
  const turn = ++view.turn;
  const terms = searchTerms();
  const texts = terms.length ? await loadSearchable() : [];
  if (turn !== view.turn) return;
  const systems = shown();
  const figures = index.rows.map((row) => ORDERS[byId("sort").value](row, systems));
  view.terms = terms;
  view.order = [...index.rows.keys()]
    .filter((position) => terms.every((term) => texts[position].includes(term)))
    .sort((a, b) => figures[b] - figures[a]);
  const all = counted(index.rows.length, "example");
  byId("count").textContent = terms.length ? `${view.order.length.toLocaleString("en")} of ${all}` : all;
  list.replaceChildren();
  await openExample(Math.max(0, view.order.indexOf(keep)));
}

function listItem(place, systems) {
  const row = index.rows[view.order[place]];
  const badges = Object.keys(FAULTS).map((fault) => badge(fault, total(row[fault], systems)));
  const scored = ["worst", "best"].includes(byId("sort").value) && systems.length;
  const figure = scored
    ? `BLEU ${(total(row.bleu, systems) / systems.length).toFixed(1)}`
    : index.systems.length > 1 && `${Math.round(100 * row.disagreement)}% apart`;
  const lines = [
    make("div.line", {}, make("b", {}, row.id), make("span.score", {}, figure)),
    make("div.glimpse", { dir: "auto" }, row.glimpse),
    make("div.badges", {}, badges),
  ];
  const item = make("li", { role: "option", id: `place-${place}`, "aria-selected": false }, lines);
  item.onclick = () => openExample(place, true);
  return item;
}

function drawList(count) {
  const systems = shown();
  while (list.children.length < Math.min(count, view.order.length)) list.append(listItem(list.children.length, systems));
}

function selectInList(place) {
  drawList(place + BATCH);
  list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", false);
  const item = list.children[place];
  item.setAttribute("aria-selected", true);
  list.setAttribute("aria-activedescendant", item.id);
  const [inner, outer] = [item.getBoundingClientRect(), list.getBoundingClientRect()];
  list.scrollTop += Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom);
}

/** Open the example at a place of the list. One that the reader chose goes into the address, to be shared. */
async function openExample(place, chosen) {
  const none = !view.order.length;
  byId("nothing").hidden = !none;
  byId("open").hidden = none;
  view.at = Math.max(0, Math.min(view.order.length - 1, place));
  byId("previous").disabled = view.at === 0;
  byId("next").disabled = view.at >= view.order.length - 1;
  if (none) return;
  const position = view.order[view.at];
  selectInList(view.at);
  const example = await loadExample(position);
  if (position !== view.order[view.at]) return;
  drawExample(example, index.rows[position]);
  if (!chosen) return;
  history.replaceState(null, "", `#${position + 1}`);
  if (byId("examples").getBoundingClientRect().top < 0) byId("examples").scrollIntoView();
}

function drawExample(example, row) {
  const refocus = detail.contains(document.activeElement);
  forgetLinks();
  const cells = new Cells(example.tables);
  const systems = shown();
  const reference = example.references.length && referenceColumn(example.references, cells, view.terms);
  const columns = systems.map((system) => systemColumn(system, example.outputs[system], row, cells, view.terms));
  const plans = systems.map((system) => planView(system, example.outputs[system], cells)).filter(Boolean);
  byId("name").textContent = row.id;
  byId("place").textContent = `${view.at + 1} of ${view.order.length.toLocaleString("en")}`;
  byId("records").replaceChildren(...recordsView(example, cells));
  byId("columns").replaceChildren(...[reference, ...columns].filter(Boolean));
  fitColumns();
  byId("plans").replaceChildren(...plans);
  byId("plans-title").hidden = !plans.length;
  startGroups(detail);
  if (refocus) byId("name").focus({ preventScroll: true });
}

/** As few rows of columns as there is room for, filled evenly. */
function fitColumns() {
  const columns = byId("columns");
  const rows = Math.ceil(columns.children.length / Math.max(1, Math.floor(columns.clientWidth / NARROWEST)));
  columns.style.setProperty("--across", Math.ceil(columns.children.length / rows) || 1);
}

function step(by) {
  openExample(view.at + by, true);
}

byId("search").oninput = byId("sort").onchange = () => arrange();
byId("search").onfocus = loadSearchable;
byId("search").addEventListener("keydown", ({ key }) => key === "Enter" && byId("name").focus());
byId("switches").onchange = () => arrange(view.order[view.at]);
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
list.onscroll = () => list.scrollTop + 2 * list.clientHeight > list.scrollHeight && drawList(list.children.length + BATCH);
list.onkeydown = (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -view.at }[event.key];
  if (by === undefined) return;
  event.preventDefault();
  step(by);
};
addEventListener("keydown", (event) => {
  const act = { "/": () => byId("search").focus(), j: () => step(1), k: () => step(-1) }[event.key];
  if (!act || event.target.matches("#search, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
});

async function openAddress() {
  const position = Number(location.hash.slice(1)) - 1;
  await arrange(position);
  if (position in index.rows) byId("examples").scrollIntoView();
}

addEventListener("resize", fitColumns);
addEventListener("hashchange", () => /^#\d+$/.test(location.hash) && openAddress());
openAddress();
