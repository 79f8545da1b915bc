// The sections that are lists: tables, pending pods and trees.

const MOST_UNFILTERED = 20;
const QUANTITY_ORDER = ["peak", "used", "guaranteed", "max"];

const USUAL_ROWS = 50;

/**
 * A row is an array of cells, which `decorate` may change. Columns that are empty in every row are left out. On a
 * narrow screen the style turns each row of a wide table into a card, for which each cell carries its heading.
 */
function grid(columns, rows, decorate = (cell) => cell) {
  const used = [...columns.keys()].filter((at) => rows.some((row) => row[at]));
  const style = (at) => (columns[at].numeric ? { class: "numeric" } : {});
  const head = html("thead", {}, html("tr", {}, used.map((at) => html("th", style(at), columns[at].heading))));
  const body = html("tbody");
  const more = expanding(body, rows, USUAL_ROWS, (row) => {
    const cells = used.map((at) => html("td", { ...style(at), "data-heading": columns[at].heading }, decorate(row[at], at)));
    return html("tr", row[0] ? {} : { class: "continued" }, cells);
  });
  return html("div", { class: "scroll" }, html("table", used.length > 2 ? { class: "wide" } : {}, head, body), more);
}

/** Percentages get a bar, pods and nodes open their details, and a long table gets a box to filter its rows. */
function drawTable({ columns, rows, note: text }, cluster) {
  const decorate = (cell, at) => {
    if (columns[at].numeric && /^\d+%$/.test(cell)) return [bar(parseInt(cell) / 100), html("span", { class: "share" }, cell)];
    if (columns[at].heading === "OUTCOME") return html("b", { class: cell === "stuck" ? "alarm" : "" }, cell);
    if (columns[at].heading === "POD") return cluster.podLink(cell);
    return columns[at].heading === "NODE" ? cluster.nodeLink(cell) : cell;
  };
  const table = html("div", {}, grid(columns, rows, decorate));
  if (rows.length <= MOST_UNFILTERED || !rows.every((row) => row[0])) return [table, note(text)];
  const box = html("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the rows" });
  box.addEventListener("input", () => {
    const kept = rows.filter((row) => row.some((cell) => cell.includes(box.value.trim())));
    table.replaceChildren(kept.length ? grid(columns, kept, decorate) : note("No row has that text."));
  });
  return [html("div", { class: "controls" }, box), table, note(text)];
}

function drawPending({ groups }, cluster) {
  const drawGroup = ({ message, count, pods }) => {
    const [cause, ...rest] = message.split(/ (?=preemption: )/);
    const first = pods.slice(0, 3);
    const names = first.join(", ") + (count > first.length ? ` and ${figure(count - first.length)} more` : "");
    const asks = [...new Set(pods.map(cluster.asksOf))].filter(Boolean);
    const choices = asks.length > 3 ? [...asks.slice(0, 3), "other amounts"] : asks;
    const asked = asks.length > 0 && `${count > 1 ? "Each asks" : "Asks"} for ${choices.join("; or ")}.`;
    const why = html("span", {}, html("b", {}, names), asked && html("div", {}, asked), html("div", {}, cause), rest.map(note));
    const summary = html("summary", {}, html("b", { class: "numeric" }, figure(count)), bar(count / groups[0].count), why);
    const list = html("div", { class: "names" });
    const more = expanding(list, pods, USUAL_ROWS, (name) => html("span", {}, cluster.podLink(name)));
    return html("details", {}, summary, list, more, note(count > pods.length && "-o json lists the others."));
  };
  const holder = html("div");
  return [html("div", { class: "scroll" }, holder, expanding(holder, groups, USUAL_ROWS, drawGroup))];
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
