// Elements and figures. Text from the input enters the page only through `append`, and so never as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const note = (text) => text && html("p", { class: "faint" }, text);
const bar = (share) => html("span", { class: "bar" }, share > 0 && html("i", { style: `width: ${100 * share}%` }));
const swatch = (attributes, text) => [html("i", attributes), text];

function button(text, onClick, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", onClick);
  return element;
}

/** Draws the first `usual` items into `holder`, and returns a button that draws more. */
function expanding(holder, items, usual, draw) {
  const MOST_AT_ONCE = 1000;
  let shown = 0;
  const more = button("", () => show(MOST_AT_ONCE), { class: "more" });
  function show(count) {
    holder.append(...items.slice(shown, shown + count).map(draw));
    shown = Math.min(items.length, shown + count);
    const rest = items.length - shown;
    more.hidden = rest === 0;
    more.textContent = rest > MOST_AT_ONCE ? `Show ${figure(MOST_AT_ONCE)} more of ${figure(rest)}` : `Show ${figure(rest)} more`;
  }
  holder.replaceChildren();
  show(usual);
  return more;
}

/** A labelled menu. `onChange` gets the number of the choice. */
function menu(label, choices, chosen, onChange) {
  const select = html("select", {}, choices.map((choice) => html("option", {}, choice)));
  select.selectedIndex = chosen;
  select.addEventListener("change", () => onChange(select.selectedIndex));
  return html("label", {}, `${label} `, select);
}

/** `describe` gives the lines to show for a pointer's event, or nothing. */
function addTip(element, describe) {
  const tip = document.getElementById("tip");
  element.addEventListener("pointerleave", () => (tip.hidden = true));
  element.addEventListener("pointermove", (event) => {
    const lines = describe(event);
    tip.hidden = !lines;
    if (!lines) return;
    tip.textContent = lines.join("\n");
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.max(0, Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4))}px`;
  });
}

const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
const figure = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Only all is 100%, and only nothing is 0%. */
function percent(share) {
  const rounded = Math.round(100 * share);
  return `${share > 0 && share < 1 ? Math.min(99, Math.max(1, rounded)) : rounded}%`;
}

function amount(resource, units) {
  if (resource === "cpu") return figure(units / 1000);
  if (!/^memory$|storage$|^hugepages-/.test(resource) || units < 1024) return figure(units);
  const power = Math.min(6, Math.floor(Math.log2(units) / 10));
  return `${figure(units / 1024 ** power)}${"KMGTPE"[power - 1]}i`;
}

/** A Map from each key to its items, in the order in which they came. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
