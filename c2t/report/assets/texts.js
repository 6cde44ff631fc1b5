// The texts in columns, with their traced words and their faults.
// A span is [start, end, record, field, sources]; a claim is [start, end, record, field, verdict].

const FAULTS = {
  false: { sign: "✗", name: "false" },
  omitted: { sign: "∅", name: "omitted" },
  repeated: { sign: "↻", name: "repeated" },
};
const OMISSIONS_SHOWN = 6;

function badge(fault, count) {
  const { sign, name } = FAULTS[fault];
  const label = `${count} ${name}`;
  return count > 0 && make(`span.badge.${fault}`, { role: "img", title: label, "aria-label": label }, `${sign} ${count}`);
}

function literal(words) {
  return words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

/** Where a pattern matches, in any letter case, counted like spans: in code points. */
function ranges(text, pattern) {
  return [...text.matchAll(new RegExp(pattern, "giu"))].map((match) => {
    const start = [...text.slice(0, match.index)].length;
    return [start, start + [...match[0]].length];
  });
}

/** A text that comes with no spans is still linked to the records whose entities it spells out. */
function names(text, cells) {
  const whole = (name) => `(?<![\\p{L}\\p{N}])${literal(name)}(?![\\p{L}\\p{N}])`;
  const named = [...cells.rows.values()].filter((row) => row.entity);
  return named.flatMap((row) => ranges(text, whole(row.entity)).map((range) => [...range, row.record, index.entity, []]));
}

/** Cut a text wherever a mark starts or ends, so that marks may overlap. */
function textView({ text, spans: traced, claims, repeats }, cells, terms) {
  const characters = [...text];
  const spans = traced.length ? traced : names(text, cells);
  const found = terms.flatMap((term) => ranges(text, literal(term)));
  const edges = [spans, claims, repeats, found].flat().flatMap(([start, end]) => [start, end]);
  const cuts = [...new Set([0, characters.length, ...edges])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, i) => {
    const start = cuts[i];
    const over = (marks) => marks.filter((m) => m[0] <= start && end <= m[1]).sort((a, b) => a[1] - a[0] - (b[1] - b[0]));
    const words = characters.slice(start, end).join("");
    const piece = make("span", {}, over(found).length ? make("mark", {}, words) : words);
    const faults = [...over(claims).map((claim) => [claim[4], claim[1]]), ...over(repeats).map(([, last]) => ["repeated", last])];
    for (const [fault, last] of faults.filter(([verdict]) => verdict in FAULTS)) {
      piece.classList.add(fault);
      if (last === end) piece.dataset.sign = FAULTS[fault].sign;
    }
    return linkWords(piece, over(spans)[0], over(claims), cells);
  });
  return make("p.text", { "data-group": "", dir: "auto" }, text ? pieces : make("em.quiet", {}, "No text."));
}

/** Words point at where the system says they came from, and at what the verifier reads them as stating. */
function linkWords(piece, span, claims, cells) {
  const checked = claims.filter(([, , record]) => record !== null).map(([, , record, field]) => [record, field]);
  const traced = span ? [span.slice(2, 4), ...span[4]] : [];
  if (!span && !claims.length) return piece;
  piece.classList.toggle("value", claims.length > 0 || span[3] !== null);
  const verdicts = claims.map(([, , record, field, verdict]) => {
    const cell = [record, field];
    if (verdict === "false") return `✗ False, as the verifier reads it: ${record === null ? "no record supports it" : falseBecause(cell, cells)}`;
    const label = verdict === "repeated" ? "↻ Said before" : "✓ True";
    return record === null || String(traced[0]) === String(cell) ? label : `${label}: ${cells.describe(cell)}`;
  });
  const origin = span && [
    `From ${cells.describe(traced[0])}`,
    span[4].length && `computed from ${span[4].map((cell) => cells.describe(cell)).join(" and ")}`,
  ];
  const own = span?.[3] === null && checked.length ? [] : traced;
  return link(piece, [...own, ...checked], () => [...(origin || []), ...verdicts]);
}

function falseBecause(cell, cells) {
  return cells.value(cell) === null ? `the records do not say this of ${cells.name(cell)}` : `the records have ${cells.describe(cell)}`;
}

function omissionsView(omitted, cells) {
  const chips = omitted.map((cell) =>
    link(make("span.chip.omitted", {}, `∅ ${cells.describe(cell)}`), [cell], () => ["Stated by the reference, and not here"]),
  );
  const rest = chips.splice(OMISSIONS_SHOWN);
  const more = rest.length && make("details", {}, make("summary", {}, `${rest.length} more`), make("div.chips", {}, rest));
  return omitted.length && make("div.omissions", { "data-group": "" }, make("div.chips", {}, chips), more);
}

function referenceColumn([first, ...others], cells, terms) {
  const more = others.map((reference) => textView(reference, cells, terms));
  const folded = make("details", {}, make("summary", {}, counted(others.length, "more reference")), more);
  folded.open = Boolean(folded.querySelector("mark"));
  const head = make("header", {}, make("h3", {}, "Reference"));
  return make("article.column.reference", { "data-name": "the reference" }, head, textView(first, cells, terms), others.length && folded);
}

function systemColumn(system, output, row, cells, terms) {
  const score = row.bleu && make("span.score", {}, `BLEU ${row.bleu[system].toFixed(1)}`);
  const badges = Object.keys(FAULTS).map((fault) => badge(fault, row[fault][system]));
  const head = make("header", {}, systemName("h3", system), make("div.badges", {}, badges), score);
  const body = [textView(output, cells, terms), omissionsView(output.omitted, cells)];
  return make("article.column", { "data-name": index.systems[system] }, head, body);
}

function systemName(tag, system) {
  return make(`${tag}.system.hue-${system % index.hues}`, {}, index.systems[system]);
}
