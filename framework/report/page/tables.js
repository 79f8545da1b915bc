// The sections that are lists: tables, pending pods and trees.

const MOST_UNFILTERED = 20;
const QUANTITY_ORDER = ["peak", "used", "guaranteed", "max"];

/** A row is an array of cells. Columns that are empty in every row are left out. */
function grid(columns, rows) {
  const used = [...columns.keys()].filter((at) => rows.some((row) => row[at]));
  const cells = (tag, row) => used.map((at) => html(tag, columns[at].numeric ? { class: "numeric" } : {}, row[at]));
  const head = html("thead", {}, html("tr", {}, cells("th", columns.map((column) => column.heading))));
  const body = html("tbody", {}, rows.map((row) => html("tr", row[0] ? {} : { class: "continued" }, cells("td", row))));
  return html("div", { class: "scroll" }, html("table", {}, head, body));
}

/** Percentages get a bar, and a long table a box to filter its rows. */
function drawTable({ columns, rows, note: text }) {
  const gauged = (cell, at) =>
    columns[at].numeric && /^\d+%$/.test(cell) ? [bar(parseInt(cell) / 100), html("span", { class: "share" }, cell)] : cell;
  const table = grid(columns, rows.map((row) => row.map(gauged)));
  if (rows.length <= MOST_UNFILTERED || !rows.every((row) => row[0])) return [table, note(text)];
  const box = html("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the rows" });
  box.addEventListener("input", () => {
    const lines = table.querySelectorAll("tbody tr");
    rows.forEach((row, at) => (lines[at].hidden = !row.some((cell) => cell.includes(box.value.trim()))));
  });
  return [html("div", { class: "controls" }, box), table, note(text)];
}

function drawPending({ groups, reasons }) {
  const names = ({ pods, count }, most) => {
    const shown = pods.slice(0, most);
    return shown.join(", ") + (count > shown.length ? ` and ${figure(count - shown.length)} more` : "");
  };
  const rows = groups.map((group) => {
    const [cause, ...more] = group.message.split(/ (?=preemption: )/);
    const why = html("span", {}, html("b", {}, names(group, 3)), html("div", {}, cause), more.map(note));
    const summary = html("summary", {}, html("b", { class: "numeric" }, figure(group.count)), bar(group.count / groups[0].count), why);
    return html("details", {}, summary, note(names(group, Infinity)));
  });
  const more = reasons > groups.length && `And ${counted(reasons - groups.length, "rarer reason")}. -o json lists all.`;
  return [html("div", { class: "scroll" }, rows), note(more)];
}

/** Use against the max, or else against the guarantee, which a tick marks. */
function drawQuota(use = 0, guaranteed = 0, max = 0) {
  if (!guaranteed && !max) return null;
  const scale = largest([use, guaranteed, max]);
  const gauge = bar(use / scale);
  if (guaranteed) gauge.append(html("u", { style: `left: ${(100 * guaranteed) / scale}%` }));
  const parts = Object.entries({ guarantee: guaranteed, max }).filter(([, limit]) => limit > 0);
  return [gauge, html("span", { class: "faint" }, parts.map(([name, limit]) => `${percent(use / limit)} of ${name}`).join(", "))];
}

/** Dots in names make the hierarchy. */
function drawTree({ subject, measures }) {
  const quantities = [...groupBy(measures, (measure) => measure.quantity).keys()];
  quantities.sort((a, b) => QUANTITY_ORDER.indexOf(a) - QUANTITY_ORDER.indexOf(b));
  const byName = groupBy(measures, (measure) => measure.name);
  const path = (name) => name.replaceAll(".", "\0");
  const rows = [];
  for (const name of [...byName.keys()].sort((a, b) => (path(a) < path(b) ? -1 : 1))) {
    const parts = name.split(".");
    const parents = [...parts.keys()].filter((count) => count > 0 && byName.has(parts.slice(0, count).join(".")));
    const own = parts.slice(parents.at(-1) ?? 0).join(".");
    let title = html("b", { style: `margin-left: ${18 * parents.length}px`, title: name }, own);
    const byResource = [...groupBy(byName.get(name), (measure) => measure.resource)];
    for (const [resource, figures] of byResource.sort((a, b) => (a[0] < b[0] ? -1 : 1))) {
      const of = new Map(figures.map((measure) => [measure.quantity, measure.amount]));
      const use = of.get("peak") ?? of.get("used");
      const gauge = drawQuota(use, of.get("guaranteed"), of.get("max"));
      rows.push([title, resource, ...quantities.map((each) => of.has(each) && amount(resource, of.get(each))), gauge]);
      title = null;
    }
  }
  const numeric = quantities.map((quantity) => ({ heading: quantity.toUpperCase(), numeric: true }));
  return [grid([{ heading: subject.toUpperCase() }, { heading: "RESOURCE" }, ...numeric, { heading: "" }], rows)];
}
