// The page's data, and the one way in which elements are made. Nothing here parses users' text as HTML.

const index = JSON.parse(byId("index").textContent);
const chunks = new Map();

function byId(id) {
  return document.getElementById(id);
}

/** An element from "tag.class.class", attributes and children. Strings become text nodes. */
function make(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = ["svg", "path", "text"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

function bytesOf(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

/** Examples stay compressed, a few to a chunk, until they are looked at or searched. */
function loadChunk(number) {
  if (!chunks.has(number)) {
    const packed = new Response(bytesOf(byId(`chunk-${number}`).textContent));
    chunks.set(number, new Response(packed.body.pipeThrough(new DecompressionStream("deflate"))).json());
  }
  return chunks.get(number);
}

async function loadExample(position) {
  return (await loadChunk(Math.floor(position / index.chunk)))[position % index.chunk];
}

let searchable;

/** For each example, its id, records and texts in lower case. */
function loadSearchable() {
  const words = (example, position) =>
    [
      index.rows[position].id,
      ...example.tables.flatMap((table) => [table.type, ...table.rows.map((row) => [row.entity, ...row.values].join("\n"))]),
      ...example.references.map((reference) => reference.text),
      ...example.outputs.map((output) => output.text),
    ]
      .join("\n")
      .toLowerCase();
  searchable ??= Promise.all(index.rows.map(async (_, position) => words(await loadExample(position), position)));
  return searchable;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
