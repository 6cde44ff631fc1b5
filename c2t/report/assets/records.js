// An example's records, as one table for each type.

/** Names and values of an example's cells, for tips and labels. */
class Cells {
  constructor(tables) {
    this.rows = new Map(tables.flatMap((table) => table.rows.map((row) => [row.record, { ...row, table }])));
  }

  /** A record's entity, or else its type, numbered if several share it. */
  record(record) {
    const row = this.rows.get(record);
    if (!row) return `record ${record}`;
    return row.entity ?? (row.table.rows.length > 1 ? `${row.table.type} #${record}` : row.table.type);
  }

  value([record, field]) {
    const row = this.rows.get(record);
    return row?.values[row.table.fields.indexOf(field)] ?? null;
  }

  name([record, field]) {
    if (field === null || field === index.entity) return this.record(record);
    return this.rows.size === 1 ? field : `${this.record(record)} · ${field}`;
  }

  describe(cell) {
    const value = this.value(cell);
    return value === null ? this.name(cell) : `${this.name(cell)} = ${value}`;
  }
}

function recordsView(example, cells) {
  const mentions = [...example.references, ...example.outputs].flatMap((text) => [...text.spans, ...text.claims]);
  const said = new Set(mentions.map(([, , record, field]) => JSON.stringify([record, field])));
  const note = (cell) => () => {
    const columns = litColumns();
    return [cells.describe(cell), columns.length ? `In ${columns.join(", ")}` : "No word is traced to it"];
  };

  const rowView = (table, { record, entity, values }) => {
    const head = make("th", { scope: "row" }, entity ?? make("span.number", {}, `#${record}`));
    const data = values.map((value, column) => {
      const cell = [record, table.fields[column]];
      const element = make("td", { "data-field": cell[1] }, value);
      element.classList.toggle("said", said.has(JSON.stringify(cell)));
      return link(element, [cell], note(cell));
    });
    return make("tr", {}, link(head, [[record, null], [record, index.entity]], note([record, null])), data);
  };

  return example.tables.map((table) => {
    const fields = table.fields.map((field) => make("th", { scope: "col" }, field));
    const head = make("thead", {}, make("tr", {}, make("th.type", { scope: "col" }, table.type), fields));
    const body = make("tbody", {}, table.rows.map((row) => rowView(table, row)));
    if (table.rows.length > 1) return make("div.frame", {}, make("table", {}, head, body));
    body.querySelector("th").replaceChildren(make("span.type", {}, table.type), table.rows[0].entity ?? "");
    return make("div.frame.single", {}, make("table", {}, body));
  });
}
