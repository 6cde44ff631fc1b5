// Pointing at a word lights its cell, and the reverse: by mouse, touch or keyboard.
// A cell is [record, field]; a null field stands for the record as a whole.

const links = new Map(); // element -> { cells, note }
const detail = byId("example");
const tip = byId("tip");
let lit = [];
let pinned = null;

/** Make an element pointable. `note` gives the lines that the tip shows for it. */
function link(element, cells, note) {
  links.set(element, { cells, note });
  element.classList.add("linked");
  element.setAttribute("tabindex", -1);
  return element;
}

function forgetLinks() {
  pinned = null;
  light([]);
  links.clear();
}

/** Light what shares a cell with `cells`, and more faintly the rest of a record that is named as a whole. */
function light(cells, source = null) {
  for (const element of lit) element.classList.remove("lit", "near");
  lit = [];
  tip.hidden = true;
  for (const [element, other] of cells.length ? links : []) {
    const pairs = cells.flatMap(([record, field]) => other.cells.filter(([r]) => r === record).map(([, f]) => [field, f]));
    const same = element === source || pairs.some(([field, f]) => field === f);
    if (same || pairs.some(([field]) => field === null)) {
      element.classList.add(same ? "lit" : "near");
      lit.push(element);
    }
  }
  for (const pane of detail.querySelectorAll("#records, .text")) {
    const target = pane.querySelector("td.lit") ?? pane.querySelector(".lit, .near");
    if (target && !pane.contains(source)) reveal(target, pane);
  }
}

/** Scroll a pane, and not the page, to an element; a table's headings stay in front of its cells. */
function reveal(element, pane) {
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  const cell = element.matches(".frame:not(.single) td");
  const top = cell ? element.closest("table").querySelector("thead").offsetHeight : 0;
  const left = cell ? element.parentNode.firstChild.offsetWidth : 0;
  if (inner.top < outer.top + top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 2;
  if (inner.left < outer.left + left || inner.right > outer.right) pane.scrollLeft += inner.right - outer.right + 24;
}

/** The tip of a cell goes above it, where it hides none of the texts. */
function showTip(lines, box, above) {
  tip.replaceChildren(...lines.filter(Boolean).map((line) => make("div", {}, line)));
  tip.hidden = !tip.firstChild;
  const left = Math.min(box.left + box.width / 2 - tip.offsetWidth / 2, document.documentElement.clientWidth - tip.offsetWidth - 8);
  const below = above ? box.top < tip.offsetHeight + 16 : box.bottom + tip.offsetHeight + 16 < innerHeight;
  tip.style.left = `${Math.max(8, left)}px`;
  tip.style.top = `${below ? box.bottom + 8 : box.top - tip.offsetHeight - 8}px`;
}

function point(element) {
  const target = links.get(element);
  light(target?.cells ?? [], element);
  if (target) showTip(target.note(), element.getBoundingClientRect(), element.closest("#records"));
}

/** The columns whose texts are lit now. */
function litColumns() {
  const columns = lit.map((element) => element.closest(".text")?.closest(".column")?.dataset.name);
  return [...new Set(columns.filter(Boolean))];
}

/** Each group is one stop for the Tab key; the arrow keys move inside it. */
function startGroups(root) {
  for (const group of root.querySelectorAll("[data-group]")) group.querySelector(".linked")?.setAttribute("tabindex", 0);
}

function neighbour(element, key) {
  const items = [...element.closest("[data-group]").querySelectorAll(".linked")].filter((item) => item.checkVisibility());
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[key];
  const row = element.closest("tr");
  if (row && (key === "ArrowDown" || key === "ArrowUp")) {
    const next = step > 0 ? row.nextElementSibling : row.previousElementSibling;
    if (next) return next.cells[element.cellIndex];
    return items[items.indexOf(step > 0 ? row.lastChild : row.firstChild) + step];
  }
  return { Home: items[0], End: items.at(-1) }[key] ?? items[items.indexOf(element) + step];
}

detail.addEventListener("pointerover", (event) => point(event.target.closest(".linked") ?? pinned));
detail.addEventListener("pointerleave", () => point(pinned));
detail.addEventListener("focusin", (event) => point((pinned = event.target.closest(".linked"))));
detail.addEventListener("focusout", () => point((pinned = null)));
detail.addEventListener("keydown", (event) => {
  if (event.key === "Escape") point((pinned = null));
  const next = links.has(event.target) && neighbour(event.target, event.key);
  if (!next || event.altKey || event.metaKey) return;
  event.preventDefault();
  event.target.setAttribute("tabindex", -1);
  next.setAttribute("tabindex", 0);
  next.focus();
});
addEventListener("scroll", () => (document.activeElement === pinned ? point(pinned) : (tip.hidden = true)));
