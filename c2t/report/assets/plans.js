// Each system's plan: its records sentence by sentence, its plan tree, its dynamic plan and its dependencies.

const HEAT_ROW = 16; // pixels; also the widest that a word's column gets
const HEAT_WORDS = 150; // a longer text has no room for its words under the map
const WORD_FONT = "13px system-ui, sans-serif";

function planView(system, output, cells) {
  const { plan, tree, heat, dependencies } = output;
  const figure = (title, drawing) => make("figure", {}, make("figcaption", {}, title), make("div.scroller", {}, drawing));
  const parts = [
    plan.length && sequenceView(output, cells),
    tree && figure("Plan tree", treeView(tree, plan.flat(), cells)),
    heat && figure("Dynamic plan: the weight of each planned cell at each word", heatView(heat, cells)),
    dependencies && make("details", {}, make("summary", {}, "Dependencies"), make("div.scroller", {}, arcsView(dependencies))),
  ].filter(Boolean);
  return parts.length && make("div.plan", {}, systemName("h4", system), make("div.parts", {}, parts));
}

function cellChip(label, cell, cells) {
  return link(make("span.chip", {}, label), [cell], () => [cells.describe(cell)]);
}

function sequenceView({ plan }, cells) {
  const chip = (cell) => cellChip(cells.name(cell), cell, cells);
  return make("ol.sequence", { "data-group": "" }, plan.map((sentence) => make("li", {}, sentence.map(chip))));
}

/** Nested [label, ...children] lists from "(A (B c) d)". */
function parseTree(bracketed) {
  const open = [[]];
  for (const token of bracketed.match(/[()]|[^\s()]+/g) ?? []) {
    if (token === "(") open.push([]);
    else if (token !== ")") open.at(-1).push(token);
    else if (open.length > 1) open.at(-2).push(open.pop());
  }
  return open[0];
}

/** A leaf names a record's type, or a field of a flat row; it is the next such item of the plan. */
function treeView(bracketed, planned, cells) {
  let next = 0;
  const leaf = (label) => {
    const names = ([record, field]) => [cells.rows.get(record)?.table.type, field].includes(label);
    const found = planned.findIndex((cell, i) => i >= next && names(cell));
    if (found < 0) return make("span.chip", {}, label);
    next = found + 1;
    return cellChip(cells.name(planned[found]), planned[found], cells);
  };
  const node = (tree) => {
    if (!Array.isArray(tree)) return make("li", {}, leaf(tree));
    const [label, ...children] = tree;
    return make("li", {}, make("span.node", { title: label }, `${label}`), children.length && make("ul", {}, children.map(node)));
  };
  return make("ul.tree", { "data-group": "" }, parseTree(bracketed).map(node));
}

/** One pixel for each word and planned cell, stretched. Weights are bytes, word by word. */
function heatView({ items, tokens, weights }, cells) {
  const levels = bytesOf(weights);
  const image = new ImageData(tokens.length, items.length);
  levels.forEach((level, i) => {
    const pixel = (i % items.length) * tokens.length + Math.floor(i / items.length);
    image.data.set([59, 110, 235, 255 * Math.sqrt(level / 255)], 4 * pixel);
  });
  const label = "Heat map of the dynamic plan; the arrow keys step through the words";
  const canvas = make("canvas", { width: tokens.length, height: items.length, tabindex: 0, role: "img", "aria-label": label });
  canvas.getContext("2d").putImageData(image, 0, 0);
  const worded = tokens.length <= HEAT_WORDS;
  const column = Math.max(worded ? 10 : 2, Math.min(HEAT_ROW, Math.floor((detail.clientWidth - 350) / tokens.length)));
  canvas.style.width = `${column * tokens.length}px`;
  canvas.style.height = `${HEAT_ROW * items.length}px`;
  const cursor = make("div.cursor", { hidden: "" });
  cursor.style.width = `${column}px`;

  let word = 0;
  const read = (position, pointed) => {
    word = Math.max(0, Math.min(tokens.length - 1, position));
    const step = levels.subarray(word * items.length, (word + 1) * items.length);
    const item = Math.min(items.length - 1, pointed ?? step.indexOf(Math.max(...step)));
    const context = [...tokens.slice(Math.max(0, word - 4), word), `[${tokens[word]}]`, ...tokens.slice(word + 1, word + 3)];
    const { left, top } = canvas.getBoundingClientRect();
    light([items[item]]);
    cursor.hidden = false;
    cursor.style.left = `${word * column}px`;
    const lines = [context.join(" "), `${Math.round(step[item] / 2.55)}% on ${cells.describe(items[item])}`];
    showTip(lines, new DOMRect(left + word * column, top + item * HEAT_ROW, column, HEAT_ROW));
  };
  canvas.onpointermove = ({ offsetX, offsetY }) => read(Math.floor(offsetX / column), Math.max(0, Math.floor(offsetY / HEAT_ROW)));
  canvas.onpointerleave = canvas.onblur = () => (cursor.hidden = true);
  canvas.onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    read(cursor.hidden ? word : word + step);
  };

  const labels = items.map((cell) => link(make("div", {}, cells.describe(cell)), [cell], () => [cells.describe(cell)]));
  const words = worded && make("div.words", { style: `--column: ${column}px` }, tokens.map((token) => make("span", {}, token)));
  return make("div.heat", {}, make("div.items", { "data-group": "" }, labels), make("div.map", {}, canvas, cursor, words));
}

/** Words on a line, with an arc from each head. A word is [word, tag, head], and a root's head is -1. */
function arcsView(words) {
  const ruler = make("canvas").getContext("2d");
  ruler.font = WORD_FONT;
  let width = 0;
  const centres = words.map(([word, tag]) => {
    const own = Math.max(ruler.measureText(word).width, 0.8 * ruler.measureText(tag).width) + 12;
    return (width += own) - own / 2;
  });
  const rise = (i) => 8 + 12 * Math.sqrt(Math.abs(words[i][2] - i));
  const base = Math.max(16, ...words.map(([, , head], i) => (head < 0 ? 0 : rise(i))));
  const drawn = words.map(([word, tag, head], i) => {
    const x = centres[i];
    const top = base - 1.3 * rise(i);
    const arc = head < 0 ? `M${x} 0V${base}` : `M${centres[head]} ${base}C${centres[head]} ${top} ${x} ${top} ${x} ${base}`;
    return [
      make("path", { d: `${arc}m-3 -5l3 5l3 -5` }),
      make("text", { x, y: base + 15 }, word),
      make("text.tag", { x, y: base + 29 }, tag),
    ];
  });
  const svg = make("svg.arcs", { width, height: base + 34 }, drawn);
  svg.style.font = WORD_FONT;
  return svg;
}
